"""A floor sampled on square cells, for paths and for games, and the straight-line test on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Bools, Floats
from fieldcraft.maps.level import Level

# For each cell, how many king's moves away the nearest blocked cell is: 0 in a blocked one, at most 127.
Room: TypeAlias = NDArray[np.int8]

MAX_CELLS = 4_500_000  # in a grid, walls included
MAX_FLOOR_CELLS = 1_200_000

_FRACTION_BITS = 40
_ONE = float(1 << _FRACTION_BITS)
_TOUCHING = 1e-6  # cells; a body that just touches a wall still fits


@dataclass(frozen=True)
class Grid:
    """Cell (x, y) spans x to x + 1 and y to y + 1 in grid coordinates. The outermost cells are all wall."""

    origin: Floats  # of grid coordinates, in the level
    cell: float  # the side of a cell, in the level
    clearance: Floats  # [y, x] of each centre, in cells; 0 in walls
    cost: Floats  # [y, x] of crossing a cell

    @classmethod
    def sample(cls, level: Level, clearance: Callable[[Floats], Floats], cell: float) -> Self:
        """Centred on the floor, so that a symmetric level has a symmetric grid and tiles line up."""
        low, high = np.reshape(level.floor.bounds, (2, 2))
        shape = np.ceil((high - low) / cell - _TOUCHING).astype(np.int64) + 2
        origin = (low + high - shape * cell) / 2
        y, x = np.indices(shape[::-1].tolist())
        centres = origin + (np.column_stack([x.ravel(), y.ravel()]) + 0.5) * cell
        cost = np.ones(len(centres))
        for region in level.costs:
            inside = shapely.intersects_xy(region.geometry, centres[:, 0], centres[:, 1])
            cost[inside] = np.maximum(cost[inside], region.cost)
        return cls(
            origin, cell, np.nan_to_num(clearance(centres)).reshape(x.shape) / cell, cost.reshape(x.shape)
        )

    def fits(self, radius: float) -> Bools:
        """The cells whose centre can hold a body of `radius` cells. No wall passes between two of them."""
        return self.clearance >= max(radius, 0.5) - _TOUCHING

    def to_grid(self, points: Floats) -> Floats:
        return (points - self.origin) / self.cell

    def to_level(self, points: Floats) -> Floats:
        return points * self.cell + self.origin


def cell_size_near(level: Level, wanted: float) -> float:
    """A cell size that keeps the grid affordable and, on a tiled level, is a multiple or part of a tile."""
    left, top, right, bottom = level.floor.bounds
    least = math.sqrt(max((right - left) * (bottom - top) / MAX_CELLS, level.floor.area / MAX_FLOOR_CELLS))
    tile = level.cell_size
    if tile is None:
        return max(wanted, least)
    if max(wanted, least) >= tile:
        return tile * math.ceil(max(wanted, least) / tile - _TOUCHING)
    return tile / min(math.floor(tile / wanted + _TOUCHING), math.floor(tile / least))


def centres_of(cells: Bools) -> Floats:
    """The grid coordinates of the true cells, row by row."""
    return np.argwhere(cells)[:, ::-1].astype(np.float64) + 0.5


def measure_room(is_open: Bools) -> Room:
    return np.asarray(ndimage.distance_transform_cdt(is_open, metric="chessboard").clip(max=127), np.int8)


@kernel
def is_clear(room: Room, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment crosses open cells only. It never slips between cells that touch at a corner.

    It steps along the longer axis in fixed point, striding over the empty square round each cell. The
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
        reach = int(room[column, row] if is_steep else room[row, column])
        if reach == 0:
            return False
        if column + reach - 1 > last_column:
            return True
        stride = max(reach - 1, 1)
        height += stride * rise
        row = height >> _FRACTION_BITS if column < last_column else int(y1)
        if reach == 1 and (room[column, row] if is_steep else room[row, column]) == 0:
            return False
        column += stride
        if column > last_column:
            return True
