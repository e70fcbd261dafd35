"""Finding what is near a place. The belt is thin, so one layer of square cells covers it.

The things themselves are sorted by cell, row after row, so those in one row of a search lie together:

    for row in rows(grid, place, reach):
        for index in strip(grid, row, place, reach):
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.games.space.vectors import Vector

_CELLS_PER_THING = 2


class Grid(NamedTuple):
    starts: Ints  # the first thing in each cell, and then the number of things
    side: int  # cells
    half_width: float
    scale: float  # cells per metre


def empty_grid(things: int, half_width: float) -> Grid:
    side = max(math.isqrt(_CELLS_PER_THING * things), 1)
    return Grid(np.zeros(side * side + 1, np.int64), side, half_width, side / (2 * half_width))


def filled_grid(places: Floats, half_width: float) -> tuple[Grid, Ints]:
    """A grid for things that never move, and the order in which to keep them."""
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
def rows(grid: Grid, place: Vector, reach: float) -> range:
    return range(_line(grid, place[1] - reach), _line(grid, place[1] + reach) + 1)


@kernel
def strip(grid: Grid, row: int, place: Vector, reach: float) -> range:
    left, right = _line(grid, place[0] - reach), _line(grid, place[0] + reach)
    return range(grid.starts[row * grid.side + left], grid.starts[row * grid.side + right + 1])
