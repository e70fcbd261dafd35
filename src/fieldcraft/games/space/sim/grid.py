"""A uniform grid for neighbour queries. The belt is thin, so one layer of square cells covers it.

The items are stored sorted by cell, row after row, so the candidates in one row are adjacent:

    for row in rows_near(grid, place, reach):
        for index in items_near(grid, row, place, reach):
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.games.space.sim.vectors import Vector

_CELLS_PER_ITEM = 2


class Grid(NamedTuple):
    starts: Ints  # the first item in each cell, and then the number of items
    side: int  # cells along each side
    half_width: float
    scale: float  # cells per metre


def empty_grid(items: int, half_width: float) -> Grid:
    side = max(math.isqrt(_CELLS_PER_ITEM * items), 1)
    return Grid(np.zeros(side * side + 1, np.int64), side, half_width, side / (2 * half_width))


def filled_grid(places: Floats, half_width: float) -> tuple[Grid, Ints]:
    """A grid for items that never move, and the order in which to store them."""
    grid = empty_grid(len(places), half_width)
    column, row = ((places[:, :2] + half_width) * grid.scale).astype(np.int64).clip(0, grid.side - 1).T
    cells = row * grid.side + column
    np.cumsum(np.bincount(cells, minlength=grid.side**2), out=grid.starts[1:])
    return grid, np.argsort(cells, kind="stable")


@kernel
def _line(grid: Grid, coordinate: float) -> int:
    return min(max(int((coordinate + grid.half_width) * grid.scale), 0), grid.side - 1)


@kernel
def cell_of(grid: Grid, place: Vector) -> int:
    return _line(grid, place[1]) * grid.side + _line(grid, place[0])


@kernel
def rows_near(grid: Grid, place: Vector, reach: float) -> range:
    """The rows of the grid that come within `reach` of a place."""
    return range(_line(grid, place[1] - reach), _line(grid, place[1] + reach) + 1)


@kernel
def items_near(grid: Grid, row: int, place: Vector, reach: float) -> range:
    """The items in those cells of one row that come within `reach` of a place."""
    left, right = _line(grid, place[0] - reach), _line(grid, place[0] + reach)
    return range(grid.starts[row * grid.side + left], grid.starts[row * grid.side + right + 1])
