"""The speed of terrain analysis and of paths, beside peers measured in the same run.

    python benchmarks/terrain.py [MAP...]

Give it maps of cells, such as Moving AI's; the queries of MAP.scen are used if there is one. Run nothing
else meanwhile.
"""

import sys
import time
from pathlib import Path

import numpy as np
import shapely
from skimage.morphology import medial_axis
from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

import fieldcraft as fc
from fieldcraft.maps.standard_kinds import STANDARD_KINDS

from measuring import figure, run_alone, seconds_each

QUERIES = 200  # at most, evenly spread over a scenario


def walkable_cells(level: fc.Level) -> np.ndarray:
    y, x = np.mgrid[: int(level.bounds[3]), : int(level.bounds[2])] + 0.5
    return shapely.contains_xy(level.floor, x, y)


def queries_for(name: str, cells: np.ndarray) -> np.ndarray:
    """Pairs of cells, as (query, end, xy)."""
    if Path(f"{name}.scen").is_file():
        pairs = np.loadtxt(f"{name}.scen", skiprows=1, usecols=(4, 5, 6, 7), dtype=int).reshape(-1, 2, 2)
        return pairs[:: -(-len(pairs) // QUERIES)]
    return np.random.default_rng(0).choice(np.argwhere(cells)[:, ::-1], (QUERIES, 2))


def analysis(level: fc.Level, megabytes: float) -> None:
    cells, terrain = walkable_cells(level), fc.analyze(level)
    points = np.random.default_rng(0).choice(np.argwhere(cells)[:, ::-1], 10**6) + np.random.default_rng(
        1
    ).random((10**6, 2))

    def analyse() -> object:
        fresh = fc.analyze(level)
        return fresh.width(points[0]), fresh.curvature(points[0]), fresh.regions, fresh.chokepoints

    ours, theirs, widths = seconds_each(analyse, lambda: medial_axis(cells), lambda: terrain.width(points))
    figure(f"Analysing {level.name}", ours, "s", "scikit-image's `medial_axis`", theirs)
    figure("The memory of `analyze`", megabytes, "MB")
    figure("The width at a million points", widths, "s")


def generated_maps() -> None:
    """What `compare --generate` needs of each map."""
    levels = [fc.generate_map(kind, seed=seed) for kind in STANDARD_KINDS for seed in range(3)]
    centres = [np.argwhere(walkable_cells(level))[:, ::-1] + 0.5 for level in levels]

    def analyse(level: fc.Level, points: np.ndarray) -> object:
        fresh = fc.analyze(level)
        measures = (fresh.width, fresh.curvature, fresh.clearance, fresh.exposure)
        return [measure(points) for measure in measures], fresh.chokepoints, fresh.cover_spots

    [seconds] = seconds_each(lambda: list(map(analyse, levels, centres)))
    figure(
        "A generated map: four measures at every cell, chokepoints and cover",
        1000 * seconds / len(levels),
        "ms",
    )


def paths(name: str, level: fc.Level) -> None:
    cells, terrain = walkable_cells(level), fc.analyze(level)
    queries = queries_for(name, cells)
    centres, pairs = (queries + 0.5).tolist(), [tuple(map(tuple, pair)) for pair in queries.tolist()]
    began = time.process_time()
    terrain.path(*centres[0])
    preparing = time.process_time() - began
    grid = Grid(
        np.where(cells, 1.0, -1.0).tolist(),
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=2**0.5,
    )
    finder, navigator = AStar(grid), terrain.navigator()

    def with_a_door(method: str) -> None:
        """Close a door halfway along a path, find the new path, open the door, and find the old one."""
        door = (
            shapely.LineString(terrain.path(*longest).points).interpolate(0.5, normalized=True).buffer(2, 1)
        )
        for change in (navigator.block, navigator.unblock):
            change(door)
            navigator.path(*longest, method=method)

    longest = max(centres, key=lambda pair: getattr(terrain.path(*pair), "length", 0))
    ours, theirs, field = (
        1000 * seconds / len(queries)
        for seconds in seconds_each(
            lambda: [terrain.path(*pair) for pair in centres],
            lambda: [finder.find_path(*pair) for pair in pairs],
            lambda: [terrain.path(*pair, method="field") for pair in centres],
        )
    )
    doors = [
        500 * seconds
        for seconds in seconds_each(lambda: with_a_door("shortest"), lambda: with_a_door("field"))
    ]
    job = f"Shortest paths, after {1000 * preparing:.0f} ms of preparing"
    figure(job, 1000 / ours, "paths/s", "w9-pathfinding's A\\*", 1000 / theirs)
    figure("A path by Field D\\*", field, "ms")
    figure(
        "Closing or opening a door, and finding the new shortest path",
        doors[0],
        "ms",
        "By Field D\\*",
        doors[1],
    )


def main(maps: list[str]) -> None:
    run_alone("-m", "fieldcraft", "analyze", "lanes")  # compiles, if need be
    peaks = [run_alone("-m", "fieldcraft", "analyze", name)[1] for name in maps]
    fc.analyze("lanes").path((7, 22), (90, 22))
    generated_maps()
    for name, peak in zip(maps, peaks, strict=True):
        level = fc.load_map(name)
        analysis(level, peak)
        paths(name, level)


if __name__ == "__main__":
    main(sys.argv[1:] or ["lanes", "caves:1"])
