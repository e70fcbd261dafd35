"""A spatial hash: finds the points near a place, in a time that does not depend on the size of the level."""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints

_END = -1  # of a bucket's list
_ROW_STRIDE = 19_349_663  # a large prime, which scatters the rows of cells over the buckets
_LAST_CELL = 1e9  # cells from the origin; farther points share the outermost cells


class SpatialHash(NamedTuple):
    """Numbered points in square cells. Each bucket is a linked list of the points of a few cells."""

    first: Ints  # by bucket; its length is a power of two
    following: Ints  # by point
    cells: Ints  # [point]: the key of its cell
    points: Floats  # [point, xy]
    found: Ints  # the result of `find_near`
    cell_size: float


def new_spatial_hash(count: int, cell_size: float) -> SpatialHash:
    """Room for `count` points. A search may reach up to `cell_size`."""
    first = np.full(1 << (4 * count).bit_length(), _END, np.int64)
    following, cells, found = (np.zeros(count, np.int64) for _ in range(3))
    return SpatialHash(first, following, cells, np.zeros((count, 2)), found, cell_size)


@kernel
def clear(grid: SpatialHash) -> None:
    for bucket in range(len(grid.first)):
        grid.first[bucket] = _END


@kernel
def insert(grid: SpatialHash, point: int, x: float, y: float) -> None:
    key = _cell(grid, y) * _ROW_STRIDE + _cell(grid, x)
    bucket = key & (len(grid.first) - 1)
    grid.points[point, 0], grid.points[point, 1] = x, y
    grid.cells[point] = key
    grid.following[point] = grid.first[bucket]
    grid.first[bucket] = point


@kernel
def find_near(grid: SpatialHash, x: float, y: float, reach: float) -> int:
    """List the points within `reach` of (x, y) in `grid.found`, and count them."""
    count = 0
    for row in range(_cell(grid, y - reach), _cell(grid, y + reach) + 1):
        for column in range(_cell(grid, x - reach), _cell(grid, x + reach) + 1):
            key = row * _ROW_STRIDE + column
            point = grid.first[key & (len(grid.first) - 1)]
            while point != _END:
                dx, dy = grid.points[point, 0] - x, grid.points[point, 1] - y
                if grid.cells[point] == key and dx * dx + dy * dy <= reach * reach:
                    grid.found[count] = point
                    count += 1
                point = grid.following[point]
    return count


@kernel
def _cell(grid: SpatialHash, coordinate: float) -> int:
    return math.floor(min(max(coordinate / grid.cell_size, -_LAST_CELL), _LAST_CELL))
