"""The navigation grid: a floor sampled on square cells, for Field D* and for games."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import scipy  # which loads its slow parts on first use
import shapely
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Bools, Floats
from fieldcraft.maps.level import Level

# For each cell [y, x], the Chebyshev distance to the nearest blocked cell: 0 if blocked, and at most 127.
WallDistances: TypeAlias = NDArray[np.int8]

_MAX_CELLS = 4_500_000  # in a grid, walls included
_MAX_FLOOR_CELLS = 1_200_000
_TOUCHING = 1e-6  # cells; a body that just touches a wall still fits
_FRACTION_BITS = 40  # of the fixed-point numbers in `grid_line_of_sight`
_ONE = float(1 << _FRACTION_BITS)


@dataclass(frozen=True)
class NavGrid:
    """A level as cells. Cell (x, y) spans x to x + 1 and y to y + 1. The outermost cells are all wall."""

    origin: Floats  # the level coordinates of the grid's (0, 0)
    cell_size: float  # the side of a cell, in the level
    clearance: Floats  # [y, x]: at each cell's centre, in cells; 0 in walls
    cost: Floats  # [y, x]: the travel cost, which is 1 on plain ground

    @classmethod
    def sample(cls, level: Level, clearance: Callable[[Floats], Floats], cell: float) -> Self:
        """Sample a level on a grid centred on its floor, which keeps symmetry and lines up with tiles."""
        low, high = np.reshape(level.floor.bounds, (2, 2))
        shape = np.ceil((high - low) / cell - _TOUCHING).astype(np.int64) + 2
        origin = (low + high - shape * cell) / 2
        y, x = np.indices(shape[::-1].tolist())
        centres = origin + (np.column_stack([x.ravel(), y.ravel()]) + 0.5) * cell
        cost = np.ones(len(centres))
        for region in level.costs:
            inside = shapely.intersects_xy(region.geometry, centres[:, 0], centres[:, 1])
            cost[inside] = np.maximum(cost[inside], region.cost)
        in_cells = np.nan_to_num(clearance(centres)).reshape(x.shape) / cell
        return cls(origin, cell, in_cells, cost.reshape(x.shape))

    def fits(self, radius: float) -> Bools:
        """The cells whose centre can hold a body of `radius` cells. No wall parts two adjacent ones."""
        return self.clearance >= max(radius, 0.5) - _TOUCHING

    def to_grid(self, points: Floats) -> Floats:
        """Convert level coordinates to grid coordinates."""
        return (points - self.origin) / self.cell_size

    def to_level(self, points: Floats) -> Floats:
        """Convert grid coordinates to level coordinates."""
        return points * self.cell_size + self.origin


def choose_cell_size(level: Level, wanted: float) -> float:
    """A size near `wanted` that keeps the grid affordable, and is a multiple or a divisor of any tile."""
    left, top, right, bottom = level.floor.bounds
    least = math.sqrt(max((right - left) * (bottom - top) / _MAX_CELLS, level.floor.area / _MAX_FLOOR_CELLS))
    tile = level.cell_size
    if tile is None:
        return max(wanted, least)
    if max(wanted, least) >= tile:
        return tile * math.ceil(max(wanted, least) / tile - _TOUCHING)
    return tile / min(math.floor(tile / wanted + _TOUCHING), math.floor(tile / least))


def cell_centres(cells: Bools) -> Floats:
    """The grid coordinates of the centres of the cells that are True, row by row."""
    return np.argwhere(cells)[:, ::-1].astype(np.float64) + 0.5


def wall_distances(is_open: Bools) -> WallDistances:
    """The distance transform of a grid whose open cells are True."""
    return np.asarray(
        scipy.ndimage.distance_transform_cdt(is_open, metric="chessboard").clip(max=127), np.int8
    )


@kernel
def grid_line_of_sight(distances: WallDistances, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment crosses only open cells of a grid, never slipping between diagonal walls.

    The test steps along the longer axis in fixed point, and skips the empty square round each cell. The
    answer is the same from either end.
    """
    is_steep = abs(y1 - y0) > abs(x1 - x0)
    if is_steep:
        x0, y0, x1, y1 = y0, x0, y1, x1
    if x1 < x0:
        x0, y0, x1, y1 = x1, y1, x0, y0
    column, last_column, row = int(x0), int(x1), int(y0)
    slope = (y1 - y0) / (x1 - x0) if x1 > x0 else 0.0
    rise, height = int(slope * _ONE), int((y0 + (column - x0) * slope) * _ONE)  # at the column's near side
    while True:
        reach = int(distances[column, row] if is_steep else distances[row, column])
        if reach == 0:
            return False
        if column + reach - 1 > last_column:
            return True
        stride = max(reach - 1, 1)
        height += stride * rise
        row = height >> _FRACTION_BITS if column < last_column else int(y1)
        if reach == 1 and (distances[column, row] if is_steep else distances[row, column]) == 0:
            return False
        column += stride
        if column > last_column:
            return True
