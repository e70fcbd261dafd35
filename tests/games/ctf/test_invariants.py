"""What holds in every match."""

import numpy as np
import pytest
import shapely
from scipy.spatial import distance

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.maps.standard_kinds import STANDARD_KINDS

from support import real_file

MAPS = ["lanes", "keep", "marsh", *(f"{kind}:1" for kind in STANDARD_KINDS)]


def arena_on(name, **settings):
    level = fc.load_map(real_file(f"movingai/{name}") if name.endswith(".map") else name)
    parsed = CtfSettings.parse(settings)
    return level, CtfArena(bake(level, parsed), parsed)


@pytest.mark.parametrize(
    ("name", "player"),
    [("lanes", "rusher"), ("marsh", "tactician"), ("rooms:2", "rusher"), ("caves:2", "tactician")],
)
def test_neither_side_of_a_symmetric_map_has_an_advantage(name, player):
    _, arena = arena_on(name)
    bots, winners = [fc.load_bot(player)] * 2, []
    for seed in range(4000):
        match = arena.start(bots, seed)
        match.advance()
        winners.append(match.result().winner)
    assert winners.count(None) < 400
    assert 0.47 < winners.count(0) / (winners.count(0) + winners.count(1)) < 0.53


@pytest.mark.parametrize("name", ["lanes", "marsh", "caves:2"])
def test_on_a_symmetric_map_the_two_teams_take_mirrored_routes(scene, name):
    play = scene(
        *["VAR there: point\nSET there = enemyBase\nMove there\nWAIT"] * 2, fc.load_map(name), bot_size=None
    )
    total = play.arena.baked.landmarks[:2].sum(axis=0)

    def image(x, y):
        return [total[0] - x, total[1] - y if 0 in play.arena.baked.mirror else y]

    one, other = play.bots
    other.x, other.y = image(one.x, one.y)
    other.face_x, other.face_y = np.subtract(image(one.face_x, one.face_y), image(0, 0))
    start = one.x
    play.play(80)
    assert one.x > start + 5
    assert [other.x, other.y] == pytest.approx(image(one.x, one.y), abs=0.01)


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("settings", [{}, {"speed": 5, "team_size": 15, "flocking": "particles"}])
def test_bots_stay_on_the_floor_keep_to_their_speed_and_seldom_overlap(name, settings):
    level, arena = arena_on(name, **settings)
    rules, overlaps = arena.baked.rules[0], []
    for seed in range(6):
        match = arena.start([fc.load_bot("rusher"), fc.load_bot("guard")], seed)
        bots, trail = columns(match.world.bots), []
        while match.advance(1):
            trail.append(np.column_stack([bots["x"], bots["y"]]))
            overlaps.append(
                (distance.pdist(trail[-1][bots["alive"]]) < 0.9 * rules.diameter).sum() / len(bots)
            )
        walks = shapely.linestrings(arena.baked.grid.to_level(np.swapaxes(trail, 0, 1)))
        assert shapely.covers(level.floor, walks).all()
        assert np.linalg.norm(np.diff(trail, axis=0), axis=2).max() < 1.25 * rules.speed  # a wall may nudge
    assert np.mean(overlaps) < (0.12 if settings else 0.03)  # those that squeeze past


@pytest.mark.parametrize("name", [*MAPS, "maze-100-1.map", "den312d.map"])
@pytest.mark.parametrize("flocking", ["none", "boids", "particles"])
def test_no_bot_gets_stuck_even_head_on_in_a_corridor(name, flocking):
    _, arena = arena_on(name, flocking=flocking, team_size=8, duration=400, speed=5)
    crossing = fc.compile_bot("ELSE Move enemyBase")
    for seed in range(3):
        match = arena.start([crossing, crossing], seed)
        match.advance()
        bots = columns(match.world.bots)
        goals = arena.baked.landmarks[1 - bots["team"]]
        gaps = np.hypot(bots["x"] - goals[:, 0], bots["y"] - goals[:, 1])
        assert gaps.max() < 8 * arena.baked.rules[0].diameter


def test_the_rules_of_the_game_never_read_the_terrain_senses():
    _, arena = arena_on("lanes")

    def digests(*names):
        matches = [arena.start([fc.load_bot(name) for name in names], seed) for seed in range(10)]
        return [match.advance() or match.result().digest for match in matches]

    blind, aware = digests("rusher", "guard"), digests("rusher", "tactician")
    np.random.default_rng(0).shuffle(columns(arena.baked.tables.terrain))
    assert digests("rusher", "guard") == blind
    assert digests("rusher", "tactician") != aware


def test_each_class_of_terrain_covers_a_real_share_of_generated_maps():
    levels = [arena_on(f"{kind}:{seed}")[1].baked.tables for kind in STANDARD_KINDS for seed in range(3)]
    for feature in ("width_class", "curvature_class"):
        classes = [columns(tables.terrain)[feature][tables.floor] for tables in levels]
        shares = np.mean([np.bincount(cells, minlength=3) / len(cells) for cells in classes], axis=0)
        assert shares.min() > 0.15
