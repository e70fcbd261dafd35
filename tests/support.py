"""What several test modules share: real files, and shapes with known answers."""

import os
from pathlib import Path

import numpy as np
import pytest
import shapely

import fieldcraft as fc

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"

# Other people's files, which may not be redistributed. docs/architecture.md lists them.
_DATA = Path(os.environ.get("FIELDCRAFT_TEST_DATA") or ROOT.parent / "shared" / "data")

# Walkable cells, components and loops of Moving AI's maps.
MOVING_AI = {
    "arena": (2054, 1, 5),
    "den312d": (2445, 1, 4),
    "den520d": (28178, 1, 39),
    "lak303d": (14784, 1, 43),
    "maze-100-1": (4999, 1, 0),
    "Berlin_0_256": (48147, 31, 18),
    "AR0011SR": (120458, 2, 19),
    "battleground": (92268, 2, 12),
    "Aftershock": (166076, 6, 36),
    "32room_000": (240671, 1, 145),
    "random512-10-0": (235900, 1, 16541),
    "TheFrozenSea": (754304, 254, 164),
}


def real_file(name):
    """The path of a real file. Skips the test where there are none."""
    if not _DATA.is_dir():
        pytest.skip("the real test files are absent; set FIELDCRAFT_TEST_DATA to their folder")
    return _DATA / name


def grid(picture, **options):
    """A level from rows of '#' and '.'."""
    return fc.Level.from_grid([[cell != "#" for cell in row] for row in picture.split()], **options)


def tiled(shape):
    """A level of the unit cells whose centres lie in `shape`, which must have positive coordinates."""
    _, _, right, bottom = shape.bounds
    y, x = np.mgrid[: int(bottom) + 2, : int(right) + 2] + 0.5
    return fc.Level.from_grid(shapely.contains_xy(shape, x, y))


def random_obstacles(seed):
    """A 40 x 30 room. Its obstacles overlap, and their whole-numbered corners make many of them touch."""
    random = np.random.default_rng(seed)
    obstacles = []
    for _ in range(random.integers(5, 30)):
        corners = random.integers((0, 0), (41, 31)) + random.integers(-5, 6, (random.integers(3, 6), 2))
        hull = shapely.MultiPoint(corners).convex_hull
        obstacles.append(hull.envelope if random.random() < 0.5 else hull)
    solid = shapely.union_all([obstacle for obstacle in obstacles if obstacle.area > 0])
    return fc.Level.from_shape(shapely.box(0, 0, 40, 30) - solid)


def two_rooms(door=3.0, wall=2.0, room=20.0):
    """Two square rooms, side by side from the origin, and a door in the middle of the wall between them."""
    rooms = shapely.box(0, 0, room, room) | shapely.box(room + wall, 0, 2 * room + wall, room)
    return rooms | shapely.box(room - 1, (room - door) / 2, room + wall + 1, (room + door) / 2)
