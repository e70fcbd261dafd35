"""Cheap paths over costly ground: a Field D* plan on a grid, pulled taut against the true walls."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.level import Level
from fieldcraft.terrain.grid import Grid, cell_size_near
from fieldcraft.terrain.mesh import Mesh
from fieldcraft.terrain.paths.doors import Doors
from fieldcraft.terrain.paths.repair import Plan
from fieldcraft.terrain.sight import Eye, new_eye, sees, stand
from fieldcraft.terrain.space import Space
from fieldcraft.terrain.walls import WallIndex, crosses, norm

_CELLS_ACROSS = 512  # of the grid, where the level's own cells do not say otherwise
# The cells round an end of a path, by which it may join the grid.
_JOIN = np.mgrid[-3:4, -3:4].reshape(2, -1).T
_CORNERS = 0.49 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])  # of a cell, from its centre
# How many points each pull may skip. A staircase is so much longer than its slope that a long first pull
# would pay for a short cut through dear ground.
_PULLS = (3, 3, 4, 4, 2**31, 2**31, 2**31, 2**31)
_DETOUR = 1.05  # a plan this much dearer than the shortest path has missed a gap too narrow for the grid
_HALVINGS = 10  # to find how far along a segment a line stays clear


def planning_grid(level: Level, clearance: Callable[[Floats], Floats], radius: float) -> Grid:
    """A tile has an odd number of cells across, so that a body can run down the middle of a one-tile gap."""
    wanted = float(np.ptp(np.reshape(level.floor.bounds, (2, 2)), axis=0).max()) / _CELLS_ACROSS
    if tile := level.cell_size:
        wanted = tile / max(min((int(tile / wanted) - 1) | 1, 5), 3 if radius > 0 else 1)
    return Grid.sample(level, clearance, cell_size_near(level, wanted))


class _Ground(NamedTuple):
    """What a line is tested against. Lines are in lattice units."""

    mesh: Mesh
    eye: Eye
    doors: WallIndex
    costs: Floats  # [y, x]
    is_plain: bool  # all costs are 1
    left: float  # of the grid
    top: float
    cell: float


class FieldPlanner:
    """For one thread at a time. It keeps the plan for its last goal, and repairs it after changes."""

    def __init__(self, grid: Grid, space: Space) -> None:
        self._grid, self._space, self._eye = grid, space, new_eye(space.mesh)
        # Two neighbouring centres this clear leave room for the body all the way between them.
        self._berth = math.hypot(space.radius * space.lattice.unit / grid.cell, 0.5)
        self._obstacles = (~grid.fits(self._berth)).astype(np.int32)  # a wall, and each door, count one
        self._costs: Floats = np.ones_like(grid.cost)
        self._is_plain = True
        self._corner_costs = np.zeros((grid.cost.size, len(_CORNERS)), np.float32)  # less 1
        self.plan = Plan(np.where(self._obstacles, math.inf, self._costs))

    def obstruct(self, shape: BaseGeometry, change: int) -> None:
        """Close a door with a `change` of 1, or open it with -1."""
        # A door just so far from two centres is beside them if it has any thickness, or else between them.
        reach = (
            self._berth * self._grid.cell * (1 - 1e-6 if shape.geom_type.endswith("Polygon") else 1 + 1e-6)
        )
        cells = self._cells_round(shape, self._berth)
        cells = cells[np.flatnonzero(shapely.dwithin(shape, shapely.points(self._centres(cells)), reach))]
        self._obstacles.flat[cells] += change
        self._update(cells)

    def set_cost(self, shape: BaseGeometry, cost: float) -> None:
        """A cell costs the most that any of its corners does, so that no path skims dear ground."""
        cells = self._cells_round(shape, 1)
        for corner, offset in enumerate(_CORNERS * self._grid.cell):
            is_inside = shapely.intersects_xy(shape, *(self._centres(cells) + offset).T)
            self._corner_costs[cells[np.flatnonzero(is_inside)], corner] = cost - 1
        self._costs.flat[cells] = 1 + self._corner_costs[cells].max(axis=1)
        self._is_plain &= cost == 1
        self._update(cells)

    def improve(self, shortest: Floats, doors: Doors) -> Floats:
        """The cheap path between the ends of the shortest, or that itself if the grid misses a good gap."""
        ends = shortest[[0, -1]]
        first, last = self._join(ends[0], doors), self._join(ends[1], doors)
        if first is None or last is None or (trail := self.plan.trail(first, last)) is None:
            return shortest
        grid, lattice = self._grid, self._space.lattice
        left, top = lattice.to_lattice(grid.origin).tolist()
        ground = _Ground(
            self._space.mesh,
            self._eye,
            doors.index,
            self._costs,
            self._is_plain,
            left,
            top,
            grid.cell / lattice.unit,
        )
        points = lattice.to_lattice(np.vstack([ends[0], self._centres(trail), ends[1]]))
        for most in _PULLS:  # from each end in turn
            taut = np.empty_like(points)
            points = taut[: _pull_taut(ground, points, most, _costs_along(ground, points), taut)][::-1].copy()
        if (
            _costs_along(ground, points)[-1]
            > _DETOUR * _costs_along(ground, lattice.to_lattice(shortest))[-1]
        ):
            return shortest
        return np.vstack([ends[0], lattice.to_level(points[1:-1]), ends[1]])

    def _update(self, cells: Ints) -> None:
        self.plan.change(cells, np.where(self._obstacles.flat[cells], math.inf, self._costs.flat[cells]))

    def _centres(self, cells: Ints) -> Floats:
        return self._grid.to_level(np.column_stack(np.divmod(cells, self._costs.shape[1])[::-1]) + 0.5)

    def _cells_round(self, shape: BaseGeometry, reach: float) -> Ints:
        """The cells within `reach` cells of a shape's bounds. Readies the shape for many tests."""
        rows, columns = self._costs.shape
        corners = self._grid.to_grid(np.reshape(shape.bounds, (2, 2))) + np.array([[-reach], [reach + 1]])
        (left, top), (right, bottom) = corners.clip(0, (columns, rows)).astype(np.int64)
        shapely.prepare(shape)
        return np.ravel(np.add.outer(np.arange(top, bottom) * columns, np.arange(left, right)))

    def _join(self, point: Floats, doors: Doors) -> int | None:
        """The nearest open cell whose centre the body can reach from `point` in a straight line."""
        rows, columns = self._costs.shape
        cells = (np.floor(self._grid.to_grid(point)) + _JOIN).clip(0, (columns - 1, rows - 1)) @ (1, columns)
        cells = cells.astype(np.int64)[self._obstacles.flat[cells.astype(np.int64)] == 0]
        centres = self._centres(cells)
        is_clear = doors.let_through(np.broadcast_to(point, centres.shape), centres)
        return int(cells[is_clear][np.argmin(norm(centres[is_clear] - point))]) if is_clear.any() else None


@kernel
def _cost_of_line(ground: _Ground, x0: float, y0: float, x1: float, y1: float) -> float:
    """Each cell's cost, times the length of the line inside it."""
    distance = length(x1 - x0, y1 - y0)
    if ground.is_plain:
        return distance
    x, y = (x0 - ground.left) / ground.cell, (y0 - ground.top) / ground.cell
    run, rise = (x1 - x0) / ground.cell, (y1 - y0) / ground.cell
    column, row, done, total = int(x), int(y), 0.0, 0.0
    while done < 1:
        across = (column + int(run > 0) - x) / run if run != 0 else math.inf
        down = (row + int(rise > 0) - y) / rise if rise != 0 else math.inf
        total += ground.costs[row, column] * (min(across, down, 1.0) - done)
        done = min(across, down)
        if across < down:
            column += 1 if run > 0 else -1
        else:
            row += 1 if rise > 0 else -1
    return distance * total


def _costs_along(ground: _Ground, points: Floats) -> Floats:
    """What it costs to reach each point of a path."""
    spent = np.zeros(len(points))
    _add_up_costs(ground, points, spent)
    return spent


@entry_point
def _add_up_costs(ground: _Ground, points: Floats, spent: Floats) -> None:
    for index in range(1, len(points)):
        spent[index] = spent[index - 1] + _cost_of_line(
            ground, points[index - 1, 0], points[index - 1, 1], points[index, 0], points[index, 1]
        )


@kernel
def _is_shortcut(
    ground: _Ground, standing: int, x0: float, y0: float, x1: float, y1: float, cost: float
) -> bool:
    return (
        sees(ground.mesh, ground.eye, standing, x0, y0, x1, y1)
        and not crosses(ground.doors, ground.eye.stack, x0, y0, x1, y1)
        and _cost_of_line(ground, x0, y0, x1, y1) <= cost * (1 + 1e-9)
    )


@entry_point
def _pull_taut(ground: _Ground, points: Floats, most: int, spent: Floats, taut: Floats) -> int:
    """From each bend, go straight to the furthest place on the path that a clear line reaches for no more.

    Returns how many points are left.
    """
    x, y, paid = points[0, 0], points[0, 1], 0.0
    taut[0, 0], taut[0, 1] = x, y
    count, reached = 1, 0
    while reached < len(points) - 1:
        standing = stand(ground.mesh, ground.eye, x, y)
        last = min(reached + most, len(points) - 1)
        reached += 1
        stride = 1
        while stride > 0:  # gallop while that works, then creep
            ahead = reached + stride
            if ahead <= last and _is_shortcut(
                ground, standing, x, y, points[ahead, 0], points[ahead, 1], spent[ahead] - paid
            ):
                reached, stride = ahead, 2 * stride
            else:
                stride //= 2

        bend_x, bend_y, due = points[reached, 0], points[reached, 1], spent[reached]
        if reached < len(points) - 1:
            run, rise = points[reached + 1, 0] - bend_x, points[reached + 1, 1] - bend_y
            for _ in range(_HALVINGS):
                run, rise = run / 2, rise / 2
                more = _cost_of_line(ground, bend_x, bend_y, bend_x + run, bend_y + rise)
                if _is_shortcut(ground, standing, x, y, bend_x + run, bend_y + rise, due + more - paid):
                    bend_x, bend_y, due = bend_x + run, bend_y + rise, due + more
        x, y, paid = bend_x, bend_y, due
        taut[count, 0], taut[count, 1] = x, y
        count += 1
    return count
