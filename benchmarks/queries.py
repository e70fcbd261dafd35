"""Queries on real levels: python benchmarks/queries.py speed|cover MAP[,OPTION=VALUE]...

`speed` times the query below beside the same in NumPy. `cover` checks its answers in random fights.
"""

import sys

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.terrain.tactical.tactical_map import tables_of

from measuring import figure, head, seconds_each, show

FIGHTS = 1000
SPOTS = 100  # about, in the timed query
VOCABULARY = fc.Vocabulary({"senses": {"threat": "point"}, "actions": {"Move": {"target": "point"}}})
COVER = """
QUERY Cover(threat: point) WITHIN {reach}
  WHERE NOT sees(threat, spot)
  SCORE -walk(spot)
  CLAIM {room}
Move Cover(threat)
"""
SCORED = COVER.replace("-walk(spot)", "distance(threat, spot) / 2 - walk(spot)")


def load(source: str) -> tuple[fc.Terrain, float]:
    """The terrain for a body that fits a gap of one tile, and the side of a tile."""
    path, *options = source.split(",")
    level = fc.load_map(path, **dict(option.split("=") for option in options))
    tile = level.cell_size or 1.0
    return fc.analyze(level, radius=0.4 * tile), tile


def random_fights(terrain: fc.Terrain, tile: float) -> tuple[np.ndarray, np.ndarray]:
    """Soldiers anywhere on the floor, each seen by a threat from 3 to 25 tiles away.

    The rules for placing spots were tuned on the fights of seed 0, so these are others.
    """
    random, (low, high) = np.random.default_rng(1), np.reshape(terrain.level.floor.bounds, (2, 2))
    soldiers = random.uniform(low, high, (200 * FIGHTS, 2))
    angles, distances = random.uniform((0, 3 * tile), (2 * np.pi, 25 * tile), (len(soldiers), 2)).T
    threats = soldiers + distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    fits = np.minimum(terrain.clearance(soldiers), terrain.clearance(threats)) > terrain.radius
    chosen = np.flatnonzero(fits & terrain.line_of_sight(soldiers, threats))[:FIGHTS]
    return soldiers[chosen], threats[chosen]


def soldiers_on(tactical: fc.TacticalMap, reach: float, tile: float, source: str = COVER) -> fc.Crowd:
    """Each is a team of one, so no claim is in its way."""
    bot = fc.compile_bot(source.format(reach=reach, room=2 * tile), vocabulary=VOCABULARY)
    return bot.spawn_many(FIGHTS, team=np.arange(FIGHTS), tactical_map=tactical)


def speed(source: str) -> None:
    """Ours includes the brain's whole step. The peer either is given the walks, or finds them with SciPy."""
    terrain, tile = load(source)
    tactical, (soldiers, threats) = terrain.tactical_map(), random_fights(terrain, tile)
    spots, tables = tactical.spots, tables_of(tactical)
    walks = np.array([tactical.walk(soldier, spots) for soldier in soldiers])
    reach = float(np.quantile(walks, SPOTS / walks.shape[1]))
    nearby = [(spots[walk <= reach], walk[walk <= reach]) for walk in walks]
    links, starts = columns(tables.links), walks.argmin(axis=1)
    firsts = np.append(columns(tables.spots)["first_link"], len(links))
    graph = sparse.csr_array(
        (links["cost"].astype(float), links["spot"].astype(np.int32), firsts.astype(np.int32))
    )

    def given_walks() -> None:
        for threat, (places, walk) in zip(threats, nearby, strict=True):
            np.argmin(np.where(terrain.line_of_sight(threat, places), np.inf, walk))

    def finding_walks() -> None:
        for threat, start in zip(threats, starts, strict=True):
            walk = csgraph.dijkstra(graph, indices=start, limit=reach)
            near = np.flatnonzero(walk <= reach)
            np.argmin(np.where(terrain.line_of_sight(threat, spots[near]), np.inf, walk[near]))

    nearest, scored = (soldiers_on(tactical, reach, tile, query) for query in (COVER, SCORED))
    senses = {"position": soldiers, "threat": threats}
    seconds = seconds_each(
        lambda: nearest.step(1, senses), lambda: scored.step(1, senses), finding_walks, given_walks
    )
    ours, scoring, whole, sight_only = (1e6 * each / FIGHTS for each in seconds)
    job = f"`Cover` over {SPOTS} spots of {terrain.level.name}"
    figure(job, ours, "µs", "SciPy's Dijkstra and `terrain.line_of_sight`", whole)
    figure("The same", ours, "µs", "`terrain.line_of_sight`, given the walks", sight_only)
    figure(
        "With a score that needs every spot",
        scoring,
        "µs",
        "SciPy's Dijkstra and `terrain.line_of_sight`",
        whole,
    )


def cover(source: str) -> None:
    """Brute force tries the centre of every tile where the body fits, by exact paths."""
    terrain, tile = load(source)
    (soldiers, threats), reach = random_fights(terrain, tile), 12 * tile
    crowd = soldiers_on(terrain.tactical_map(), reach, tile)
    answers = crowd.step(1, {"position": soldiers, "threat": threats})["movement"].position
    has_answer = ~np.isnan(answers[:, 0])
    is_hidden = ~terrain.line_of_sight(threats[has_answer], answers[has_answer])

    low, high = np.reshape(terrain.level.floor.bounds, (2, 2))
    axes = (np.arange(start + tile / 2, end, tile) for start, end in zip(low, high, strict=True))
    tiles = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    tiles = tiles[terrain.clearance(tiles) >= terrain.radius]

    def has_cover(soldier: np.ndarray, threat: np.ndarray) -> bool:
        distances = np.linalg.norm(tiles - soldier, axis=1)
        near = tiles[np.argsort(distances)[: np.count_nonzero(distances <= reach)]]
        paths = (
            terrain.path(soldier, place, method="shortest")
            for place in near[~terrain.line_of_sight(threat, near)]
        )
        return any(path and path.length <= reach for path in paths)

    possible = np.array(list(map(has_cover, soldiers, threats)))
    found = f"{(has_answer & possible).sum()} of {possible.sum()}, {has_answer[possible].mean():.1%}"
    show(terrain.level.name, f"{is_hidden.sum()} of {has_answer.sum()}", found)


if __name__ == "__main__":
    part, *maps = sys.argv[1:]
    if part == "cover":
        head("Level", "Answers that are hidden", "Found, where brute force finds cover")
    for name in maps or ["lanes"]:
        {"speed": speed, "cover": cover}[part](name)
