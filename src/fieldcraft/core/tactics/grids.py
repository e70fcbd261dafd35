"""Kernels for uniform grids: which cell holds a point, and where a line leaves a square of cells."""

import math
from typing import NamedTuple

from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.tables import Grid

OVERSHOOT = 1e-6  # cells; how far past a cell's border a line is followed, to be surely in the next cell


class GridLine(NamedTuple):
    """A line in a grid's own coordinates, where a cell's side is 1. Its shares run from 0 to 1 along it."""

    x: float
    y: float
    run: float
    rise: float
    share_per_column: float  # 1 / |run|, or infinity
    share_per_row: float
    overshoot: float  # OVERSHOOT as a share


@kernel
def clamped_index(place: float, count: int) -> int:
    """The whole part of `place`, kept from 0 to `count` - 1 whatever the number is."""
    return int(min(place, count - 1.0)) if place > 0 else 0


@kernel
def column_at(grid: Grid, x: float) -> int:
    """The column that holds `x`, or else the nearest column."""
    return clamped_index((x - grid.left) / grid.side, grid.columns)


@kernel
def row_at(grid: Grid, y: float) -> int:
    """The row that holds `y`, or else the nearest row."""
    return clamped_index((y - grid.top) / grid.side, grid.rows)


@kernel
def is_on_grid(grid: Grid, x: float, y: float) -> bool:
    """Whether a point is in one of the cells."""
    return 0 <= x - grid.left < grid.columns * grid.side and 0 <= y - grid.top < grid.rows * grid.side


@kernel
def grid_line(grid: Grid, x0: float, y0: float, x1: float, y1: float) -> GridLine:
    """The line between two points, ready for `share_on_leaving`."""
    scale = 1 / grid.side
    run, rise = (x1 - x0) * scale, (y1 - y0) * scale
    # A line that hardly moves sideways could take millions of overshoots to get across a border.
    run, rise = run if abs(run) >= OVERSHOOT else 0.0, rise if abs(rise) >= OVERSHOOT else 0.0
    per_column = 1 / abs(run) if run != 0 else math.inf
    per_row = 1 / abs(rise) if rise != 0 else math.inf
    x, y = (x0 - grid.left) * scale, (y0 - grid.top) * scale
    return GridLine(x, y, run, rise, per_column, per_row, OVERSHOOT * min(per_column, per_row))


@kernel
def share_on_leaving(line: GridLine, column: int, row: int, skip: int) -> float:
    """The share of a line at which it leaves the square of cells within `skip` of a cell that it is in."""
    across = (column + skip + 1) - line.x if line.run >= 0 else line.x - (column - skip)
    down = (row + skip + 1) - line.y if line.rise >= 0 else line.y - (row - skip)
    return min(across * line.share_per_column, down * line.share_per_row)
