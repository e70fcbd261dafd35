"""The speed and the quality of the tactical map, beside peers measured in the same run.

    python benchmarks/tactical_map.py [MAP...]

Give it maps of cells, such as Moving AI's or Tiled's. Run nothing else meanwhile.
"""

import sys
import time

import numpy as np
import shapely
from scipy import sparse, spatial
from scipy.sparse import csgraph

import fieldcraft as fc
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import arrays_in
from fieldcraft.core.tactics.hidden_path import find_hidden_path
from fieldcraft.core.tactics.sight import sees
from fieldcraft.core.tactics.walking import new_searches, search_from, spots_within
from fieldcraft.terrain.tactical.tactical_map import DEFAULT_CAUTION, tables_of

from measuring import figure, seconds_each

TRIPS = 100
PEER_STRIDE = 10  # SciPy is timed on one trip in this many
LINES = 100_000
LINE_REACH = 12  # cells, along each axis
CANDIDATES = 100  # spots, of a query
SAMPLES_PER_CELL = 16  # along a path whose exposure is measured


class CellGraph:
    """The level's cells, each linked to those of its eight neighbours that cut no corner."""

    def __init__(self, terrain: fc.Terrain) -> None:
        level = terrain.level
        left, top, right, bottom = level.bounds
        side = level.cell_size
        y, x = np.mgrid[top + side / 2 : bottom : side, left + side / 2 : right : side]
        is_floor = np.pad(shapely.contains_xy(level.floor, x, y), 1)
        self.centres = np.column_stack([x[is_floor[1:-1, 1:-1]], y[is_floor[1:-1, 1:-1]]])
        number = np.cumsum(is_floor).reshape(is_floor.shape) - 1
        rows, columns = np.nonzero(is_floor)
        pairs = []
        for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
            sides = is_floor[rows + down, columns] & is_floor[rows, columns + across]
            ends = np.column_stack([number[rows, columns], number[rows + down, columns + across]])
            pairs.append(ends[sides & is_floor[rows + down, columns + across]])
        pairs = np.concatenate(pairs)
        shapely.prepare(level.floor)
        pairs = pairs[shapely.covers(level.floor, shapely.linestrings(self.centres[pairs]))]  # thin walls
        self._pairs = np.concatenate([pairs, pairs[:, ::-1]])
        self._lengths = np.linalg.norm(np.diff(self.centres[self._pairs], axis=1)[:, 0], axis=1)
        self._terrain = terrain

    def route(self, graph: sparse.csr_array, start: int, goal: int) -> tuple[fc.Path, float]:
        """The cheapest way through a weighted graph, and its cost."""
        costs, parents = csgraph.dijkstra(graph, indices=goal, return_predecessors=True)
        cells = [start]
        while cells[-1] != goal:
            cells.append(parents[cells[-1]])
        return fc.Path(self.centres[cells]), costs[start]

    def weighted(self, threats: np.ndarray) -> sparse.csr_array:
        """The graph in which a step costs more for each of its ends that a threat sees."""
        is_seen = self._terrain.line_of_sight(threats[:, None], self.centres).any(axis=0)
        costs = self._lengths * (1 + DEFAULT_CAUTION * is_seen[self._pairs].mean(axis=1))
        return sparse.csr_array((costs, tuple(self._pairs.T.astype(np.int32))), (len(is_seen),) * 2)


def seen_length(terrain: fc.Terrain, path: fc.Path, threats: np.ndarray) -> float:
    """The length of a path that any threat sees, by `Terrain.line_of_sight` to many points along it."""
    count = int(SAMPLES_PER_CELL * path.length / terrain.level.cell_size) + 1
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(path.points, axis=0), axis=1)))
    places = (np.arange(count) + 0.5) * path.length / count
    samples = np.column_stack([np.interp(places, along, axis) for axis in path.points.T])
    return path.length * terrain.line_of_sight(threats[:, None], samples).any(axis=0).mean()


def random_trips(terrain: fc.Terrain, centres: np.ndarray) -> list[tuple[int, int, np.ndarray]]:
    """A start, a goal and one to three threats, all on cells. The threats see some of the shortest path."""
    random = np.random.default_rng(0)
    trips = []
    while len(trips) < TRIPS:
        start, goal = random.choice(len(centres), 2, replace=False)
        threats = random.choice(centres, random.integers(1, 4))
        path = terrain.path(centres[start], centres[goal])
        if path and seen_length(terrain, path, threats) > 0:
            trips.append((start, goal, threats))
    return trips


@entry_point
def count_clear_lines(tables, starts, ends):
    clear = 0
    for line in range(len(starts)):
        clear += sees(tables, starts[line, 0], starts[line, 1], ends[line, 0], ends[line, 1])
    return clear


@entry_point
def gather_candidates(tables, searches, origins, found):
    for origin in range(len(origins)):
        search = search_from(tables, searches, origins[origin, 0], origins[origin, 1])
        spots_within(tables, searches, search, np.inf, found)


@entry_point
def find_paths(tables, searches, ends, threats, counts, points):
    for trip in range(len(ends)):
        x0, y0, x1, y1 = ends[trip, 0, 0], ends[trip, 0, 1], ends[trip, 1, 0], ends[trip, 1, 1]
        avoid = threats[trip, : counts[trip]]
        find_hidden_path(tables, searches, x0, y0, x1, y1, avoid, DEFAULT_CAUTION, points)


def baking(level: fc.Level) -> fc.Terrain:
    """The analysis is timed as in terrain.py. Whatever else the tactical map needs counts as baking."""
    began = time.process_time()
    terrain = fc.analyze(level)
    terrain.width((0, 0)), terrain.curvature((0, 0)), terrain.regions, terrain.chokepoints
    analysed = time.process_time()
    tactical = terrain.tactical_map()
    seconds, allowed = time.process_time() - analysed, 2 * (analysed - began) + 1
    job = f"Baking {level.name} into {len(tactical.spots):,} spots"
    figure(job, seconds, "s", "Twice its analysis, plus a second", allowed)
    sizes = {id(array): array.nbytes for array in arrays_in(tables_of(tactical))}
    figure("Its tables", sum(sizes.values()) / 1e6, "MB")
    return terrain


def kernels(terrain: fc.Terrain, centres: np.ndarray) -> None:
    random, side = np.random.default_rng(0), terrain.level.cell_size
    tables = tables_of(terrain.tactical_map())
    searches, found = new_searches(tables), np.empty(CANDIDATES, np.int64)
    origins = random.choice(centres, LINES // CANDIDATES)
    origins += side * random.uniform(-0.5, 0.5, origins.shape)
    starts = origins.repeat(CANDIDATES, axis=0)
    ends = starts + side * random.uniform(-LINE_REACH, LINE_REACH, starts.shape)
    nearby = spatial.KDTree(centres).query(origins, 2 * LINE_REACH**2)[1][:, -1]
    threats = centres[nearby].repeat(CANDIDATES, axis=0)
    spots = terrain.tactical_map().spots
    candidates = spots[spatial.KDTree(spots).query(origins, CANDIDATES)[1].ravel()]
    in_query, ours, theirs, gathering = seconds_each(
        lambda: count_clear_lines(tables, threats, candidates),
        lambda: count_clear_lines(tables, starts, ends),
        lambda: terrain.line_of_sight(starts, ends),
        lambda: gather_candidates(tables, searches, origins, found),
    )
    figure("A line of sight from one threat to each candidate", 1e9 * in_query / LINES, "ns")
    figure(
        "A random line of sight", 1e9 * ours / LINES, "ns", "`Terrain.line_of_sight`", 1e9 * theirs / LINES
    )
    figure(f"The {CANDIDATES} spots nearest by walking", 1e6 * gathering / len(origins), "µs")


def hidden_paths(terrain: fc.Terrain, cells: CellGraph) -> None:
    tactical, centres = terrain.tactical_map(), cells.centres
    trips = random_trips(terrain, centres)
    costs, exposures = [], []
    for start, goal, threats in trips:
        on_grid, optimum = cells.route(cells.weighted(threats), start, goal)
        hidden = tactical.path(centres[start], centres[goal], avoid=threats)
        shortest = terrain.path(centres[start], centres[goal])
        seen = [seen_length(terrain, path, threats) for path in (hidden, shortest, on_grid)]
        exposures.append(seen[:2])
        costs.append(
            [hidden.length + DEFAULT_CAUTION * seen[0], optimum, on_grid.length + DEFAULT_CAUTION * seen[2]]
        )
    ours, optimum, remeasured = np.transpose(costs)
    excess = 100 * (ours / optimum - 1)

    tables = tables_of(tactical)
    ends = np.array([centres[[start, goal]] for start, goal, _ in trips])
    padded = np.array([np.resize(threats, (3, 2)) for _, _, threats in trips])
    counts = np.array([len(threats) for _, _, threats in trips])
    searches, points = new_searches(tables), np.empty((len(tables.spots), 2))
    graph = cells.weighted(trips[0][2])  # Dijkstra's time hardly depends on the weights
    some = trips[::PEER_STRIDE]
    in_kernel, in_python, searching, whole = seconds_each(
        lambda: find_paths(tables, searches, ends, padded, counts, points),
        lambda: [tactical.path(*pair, avoid=trip[2]) for pair, trip in zip(ends, trips, strict=True)],
        lambda: [csgraph.dijkstra(graph, indices=start) for start, _, _ in some],
        lambda: [cells.route(cells.weighted(threats), start, goal) for start, goal, threats in some],
    )
    alone = "SciPy's Dijkstra, given the weighted grid", 1e6 * searching / len(some)
    with_sight = "The same, with finding the cells in sight", 1e6 * whole / len(some)
    figure("A hidden path, called from a kernel", 1e6 * in_kernel / TRIPS, "µs", *alone)
    figure("A hidden path, called from Python", 1e6 * in_python / TRIPS, "µs", *alone)
    figure("A hidden path, called from Python", 1e6 * in_python / TRIPS, "µs", *with_sight)
    figure("Its cost over the grid's optimum: the median", np.median(excess), "%")
    figure("The worst", max(excess), "%")
    figure("Paths within 10% of the optimum", 100 * np.mean(excess <= 10), "%")
    figure("The worst, if the grid's path is measured as finely", 100 * (ours / remeasured - 1).max(), "%")
    hidden_seen, shortest_seen = np.transpose(exposures)
    error = 2 * terrain.level.cell_size / SAMPLES_PER_CELL
    figure("Paths more exposed than the shortest", 100 * np.mean(hidden_seen > shortest_seen + error), "%")
    figure("The length in sight", hidden_seen.mean(), "units", "The shortest path", shortest_seen.mean())


def main(maps: list[str]) -> None:
    fc.analyze("keep").tactical_map()  # compiles, if need be
    for name in maps:
        terrain = baking(fc.load_map(name))
        cells = CellGraph(terrain)
        kernels(terrain, cells.centres)
        hidden_paths(terrain, cells)


if __name__ == "__main__":
    main(sys.argv[1:] or ["lanes", "caves:1"])
