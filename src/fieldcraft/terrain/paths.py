"""Paths between two points: follow a Field D* field, then pull the line taut."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.maps.level import Level
from fieldcraft.terrain.field import FieldSolver, next_cell
from fieldcraft.terrain.grid import Grid, Room, cell_size_near, is_clear, measure_room
from fieldcraft.terrain.walls import WallIndex, Walls, grazes_corner, index_walls, new_stack, norm

_CELLS_ACROSS = 512  # of the grid under a drawn level
_CELLS_PER_TILE = 3  # odd, so that a body can run down the very middle of a one-tile corridor
_JOIN_REACH = 3  # cells from an end of a path to the grid


@dataclass(frozen=True, eq=False)
class Path:
    points: Floats  # (n, 2), from the start to the goal

    @property
    def length(self) -> float:
        return float(norm(np.diff(self.points, axis=0)).sum())


class _Ground(NamedTuple):
    """What a line is tested against, in grid coordinates."""

    room: Room
    cost: Floats
    walls: WallIndex
    radius: float


class FieldPlanner:
    """Finds paths for a body of one radius on one level."""

    def __init__(self, level: Level, clearance: Callable[[Floats], Floats], radius: float) -> None:
        extent = float(np.ptp(np.reshape(level.floor.bounds, (2, 2)), axis=0).max())
        wanted = level.cell_size / _CELLS_PER_TILE if level.cell_size else extent / _CELLS_ACROSS
        self._grid = grid = Grid.sample(level, clearance, cell_size_near(level, wanted))
        self._floor = shapely.transform(level.floor, grid.to_grid)
        radius /= grid.cell

        # Two neighbouring centres this clear leave room for the body all the way between them.
        is_open = grid.fits(math.sqrt(radius * radius + 0.5))
        if radius == 0:  # so may a cell that touches a wall, if it is wholly floor, as a tile's cells are
            y, x = np.nonzero(grid.fits(0) & ~is_open)
            shapely.prepare(self._floor)
            is_open[y, x] = shapely.covers(
                self._floor, shapely.box(x + 1e-6, y + 1e-6, x + 1 - 1e-6, y + 1 - 1e-6)
            )
        self._ground = _Ground(
            measure_room(is_open), grid.cost, index_walls(Walls.around(self._floor)), radius
        )
        self._component, _ = ndimage.label(is_open)
        self._solver = FieldSolver(np.where(is_open, grid.cost, math.inf))
        self._lock = threading.Lock()

    def path(self, start: Floats, goal: Floats) -> Path | None:
        ends = self._grid.to_grid(np.array([start, goal]))
        with self._lock:
            first, last = self._join(ends[0]), self._join(ends[1])
            if first is None or last is None or self._component[first[::-1]] != self._component[last[::-1]]:
                return None
            points = np.vstack([ends[0], self._trail(first, last) + 0.5, ends[1]])
        corners = np.empty(len(points), np.int64)
        count = _pull_taut(self._ground, points, new_stack(), corners)
        return Path(np.vstack([start, self._grid.to_level(points[corners[1 : count - 1]]), goal]))

    def _join(self, point: Floats) -> tuple[int, int] | None:
        """The nearest open cell whose centre the body can reach from `point` in a straight line."""
        room, _, walls, radius = self._ground
        if walls.nearest(point[None]).distance[0] < radius * (1 - 1e-9):
            return None
        offsets = np.mgrid[-_JOIN_REACH : _JOIN_REACH + 1, -_JOIN_REACH : _JOIN_REACH + 1].reshape(2, -1).T
        cells = np.clip(np.floor(point) + offsets, 0, np.subtract(room.shape[::-1], 1)).astype(np.int64)
        centres = cells[room[cells[:, 1], cells[:, 0]] > 0] + 0.5
        shapely.prepare(self._floor)
        for centre in centres[np.argsort(norm(centres - point), kind="stable")]:
            line = shapely.LineString([point + 1e-6 * (centre - point), centre])  # the point may be on a wall
            if shapely.contains_properly(self._floor, line) and not grazes_corner(
                walls, new_stack(), point[0], point[1], centre[0], centre[1], radius * (1 - 1e-9)
            ):
                return int(centre[0]), int(centre[1])
        return None

    def _trail(self, first: tuple[int, int], last: tuple[int, int]) -> Ints:
        """The cells that the field leads through."""
        stride = self._component.shape[1]
        field = self._solver.solve(last[0] + 0.5, last[1] + 0.5, until=first[1] * stride + first[0])
        order = np.argsort(field.cells)
        cells, headings = field.cells[order], columns(field.headings)[order]
        trail = [first]
        while trail[-1] != last:
            column, row = trail[-1]
            heading_x, heading_y = headings[np.searchsorted(cells, row * stride + column)].tolist()
            trail.append(next_cell(heading_x, heading_y, column, row))
        return np.array(trail)


@kernel
def _cost_of_line(cost: Floats, x0: float, y0: float, x1: float, y1: float) -> float:
    distance = length(x1 - x0, y1 - y0)
    samples = 2 * int(distance) + 2
    total = 0.0
    for sample in range(samples):
        share = (sample + 0.5) / samples
        total += cost[int(y0 + (y1 - y0) * share), int(x0 + (x1 - x0) * share)]
    return distance * total / samples


@entry_point
def _pull_taut(ground: _Ground, points: Floats, stack: Ints, corners: Ints) -> int:
    """Skip every point that a clear line, no dearer than the trail, can skip. Returns how many are left."""
    corners[0] = 0
    count = 1
    spent = _cost_of_line(
        ground.cost, points[0, 0], points[0, 1], points[1, 0], points[1, 1]
    )  # since a corner
    for index in range(2, len(points)):
        x0, y0 = points[corners[count - 1], 0], points[corners[count - 1], 1]
        x1, y1 = points[index, 0], points[index, 1]
        step = _cost_of_line(ground.cost, points[index - 1, 0], points[index - 1, 1], x1, y1)
        direct = math.inf
        if is_clear(ground.room, x0, y0, x1, y1) and not grazes_corner(
            ground.walls, stack, x0, y0, x1, y1, ground.radius
        ):
            direct = _cost_of_line(ground.cost, x0, y0, x1, y1)
        if direct <= (spent + step) * (1 + 1e-9):
            spent = direct
        else:
            corners[count] = index - 1
            count += 1
            spent = step
    corners[count] = len(points) - 1
    return count + 1
