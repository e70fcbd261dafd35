"""Field D* paths over costly ground: an incremental plan on a grid, smoothed by string pulling.

`flow_field.py` propagates the costs. When a weight changes, each cost that was derived through the changed
cell is invalidated, and the cells round them are expanded again. Every cost has one right value, so a
repaired plan equals a fresh one. Moving the start invalidates nothing.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.maps.level import Level
from fieldcraft.terrain.clearance import WallIndex, intersects_wall
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.nav_grid import NavGrid, choose_cell_size
from fieldcraft.terrain.navmesh import NavMesh
from fieldcraft.terrain.paths import flow_field
from fieldcraft.terrain.paths.doors import ClosedDoors
from fieldcraft.terrain.paths.flow_field import NO_CELL, FieldSearch
from fieldcraft.terrain.visibility import SightBuffers, has_line_of_sight, locate_viewpoint, new_sight_buffers

_TIE = 1e-6  # steps whose costs differ by less are equal, and the first is taken
_CELLS_ACROSS = 512  # of the grid, where the level's own cells do not say otherwise
_JOIN_OFFSETS = np.mgrid[-3:4, -3:4].reshape(2, -1).T  # cells by which a path's end may enter the grid
_CORNERS = 0.49 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])  # of a cell, from its centre
# How many points each pass of string pulling may skip. A staircase is so much longer than its slope that a
# long first pass would spend the saving on a short cut through costly ground.
_MAX_SKIPS = (3, 3, 4, 4, 2**31, 2**31, 2**31, 2**31)
_MAX_DETOUR = 1.05  # times the shortest path's cost; a costlier path has missed a gap too narrow for the grid
_BISECTIONS = 10  # to find how far along a segment a line stays clear


class IncrementalPlan:
    """The costs to one goal at a time, repaired as weights change. Cells are numbered row by row."""

    def __init__(self, weights: Floats) -> None:
        self._search = flow_field.new_field_search(weights)
        self._goal = NO_CELL
        self.weights = columns(self._search.states)["weight"]

    @property
    def expansions(self) -> int:
        """How many cells have been expanded so far, which measures the work done."""
        return int(self._search.counters[0].expansions)

    def set_weights(self, cells: Ints, weights: Floats) -> None:
        """Change the weights of `cells`, and invalidate the costs that depended on them."""
        changed = cells[self.weights[cells] != weights]
        self.weights[cells] = weights
        _invalidate(self._search, changed, np.empty(len(self.weights), np.int64))

    def cell_path(self, start: int, goal: int) -> Ints | None:
        """The adjacent cells that lead from `start` to `goal`, or None if there is no path."""
        if goal != self._goal:
            flow_field.reset_search(self._search)
            self._goal = goal
        row, column = divmod(goal, self._search.stride)
        listed = flow_field.propagate(self._search, column + 0.5, row + 0.5, math.inf, start)
        if self._search.states[start].cost == math.inf:
            return None
        cells = np.empty(2 * listed + 1, np.int64)
        return cells[: _extract_path(self._search, start, goal, cells)]


@kernel
def _invalidate_cell(search: FieldSearch, cell: int, lost: Ints, count: int) -> int:
    state = search.states[cell]
    if state.cost == math.inf:
        return count
    state.cost, state.settled = math.inf, False
    lost[count] = cell
    return count + 1


@entry_point
def _invalidate(search: FieldSearch, changed: Ints, lost: Ints) -> None:
    count = 0
    for cell in changed:
        for near in range(9):
            neighbour = cell + (near // 3 - 1) * search.stride + near % 3 - 1
            count = _invalidate_cell(search, neighbour, lost, count)

    done = 0
    while done < count:
        for near in range(9):
            dx, dy = near % 3 - 1, near // 3 - 1
            cell = lost[done] - dy * search.stride - dx
            x, y = int(search.states[cell].heading_x), int(search.states[cell].heading_y)
            along = x * dx + y * dy
            if along > 0 and 2 * along * along >= (x * x + y * y) * (dx * dx + dy * dy):  # within 45 degrees
                count = _invalidate_cell(search, cell, lost, count)
        done += 1

    for place in range(count):
        for near in range(9):
            cell = lost[place] + (near // 3 - 1) * search.stride + near % 3 - 1
            if search.states[cell].settled:
                flow_field.enqueue(search, cell)


@kernel
def _best_step(search: FieldSearch, cell: int) -> tuple[int, int, float]:
    """The cheapest move from a cell: a straight step, a step across it, and the share of the second taken.

    The stored heading is not used, because which of two equal headings is stored depends on the plan's
    history.
    """
    states, here = search.states, search.states[cell]
    least, way = math.inf, (0, 0, 0.0)
    for step in (1, search.stride, -1, -search.stride):
        ahead = states[cell + step]
        if ahead.cost + (here.weight + ahead.weight) / 2 < least - _TIE:
            least, way = ahead.cost + (here.weight + ahead.weight) / 2, (step, 0, 0.0)
        for side in (-1, 1):
            across = side * (search.stride + 1 - abs(step))
            opposite = states[cell + step + across]
            weight = flow_field.square_weight(here, ahead, opposite, states[cell + across])
            if weight < math.inf and opposite.cost < ahead.cost:
                cost, share = flow_field.cross_square(weight, ahead.cost, opposite.cost)
                if cost < least - _TIE:
                    least, way = cost, (step, across, share)
    return way


@entry_point
def _extract_path(search: FieldSearch, cell: int, goal: int, cell_path: Ints) -> int:
    """Follow the best steps to the goal, adding up part steps as Bresenham does. Returns the length."""
    cell_path[0] = cell
    count, saved, saving_for = 1, 0.0, 0
    while cell != goal:
        step, across, share = _best_step(search, cell)
        saved, saving_for = share + (saved if across == saving_for else 0.0), across
        cell += step
        cell_path[count] = cell
        count += 1
        if share == 1 or saved >= 0.5:
            cell, saved = cell + across, saved - 1
            cell_path[count] = cell
            count += 1
    return count


def planning_grid(level: Level, clearance: Callable[[Floats], Floats], radius: float) -> NavGrid:
    """The grid to plan on. A tile is an odd number of cells across, so a one-tile gap has a middle."""
    wanted = float(np.ptp(np.reshape(level.floor.bounds, (2, 2)), axis=0).max()) / _CELLS_ACROSS
    if tile := level.cell_size:
        wanted = tile / max(min((int(tile / wanted) - 1) | 1, 5), 3 if radius > 0 else 1)
    return NavGrid.sample(level, clearance, choose_cell_size(level, wanted))


class _Obstacles(NamedTuple):
    """The walls, doors and costs that string pulling tests a short cut against, in lattice units."""

    mesh: NavMesh
    buffers: SightBuffers
    doors: WallIndex
    costs: Floats  # [y, x]
    is_plain: bool  # all costs are 1
    left: float  # the grid's origin
    top: float
    cell: float  # the side of a cell


class FieldDStarPlanner:
    """Finds cheap paths, and repairs its last plan as doors and costs change. For one thread at a time."""

    def __init__(self, grid: NavGrid, space: FreeSpace) -> None:
        self._grid = grid
        self._space = space
        self._buffers = new_sight_buffers(space.mesh)
        # In cells. If two adjacent centres have this clearance, the agent fits all the way between them.
        self._min_clearance = math.hypot(space.radius * space.lattice.unit / grid.cell_size, 0.5)
        self._blockers = (~grid.fits(self._min_clearance)).astype(np.int32)  # walls and doors over each cell
        self._costs: Floats = np.ones_like(grid.cost)
        self._is_plain = True
        self._corner_costs = np.zeros((grid.cost.size, len(_CORNERS)), np.float32)  # each cost minus 1
        self._plan = IncrementalPlan(np.where(self._blockers, math.inf, self._costs))

    def obstruct(self, shape: BaseGeometry, change: int) -> None:
        """Close a door with a `change` of 1, or open it with -1."""
        # A door exactly this far from two centres lies beside them if it is a polygon, or else between them.
        margin = 1 - 1e-6 if shape.geom_type.endswith("Polygon") else 1 + 1e-6
        reach = self._min_clearance * self._grid.cell_size * margin
        cells = self._cells_round(shape, self._min_clearance)
        cells = cells[np.flatnonzero(shapely.dwithin(shape, shapely.points(self._centres(cells)), reach))]
        self._blockers.flat[cells] += change
        self._update(cells)

    def set_cost(self, shape: BaseGeometry, cost: float) -> None:
        """Set the cost of an area. A cell costs as much as its costliest corner, so no path skims it."""
        cells = self._cells_round(shape, 1)
        for corner, offset in enumerate(_CORNERS * self._grid.cell_size):
            is_inside = shapely.intersects_xy(shape, *(self._centres(cells) + offset).T)
            self._corner_costs[cells[np.flatnonzero(is_inside)], corner] = cost - 1
        self._costs.flat[cells] = 1 + self._corner_costs[cells].max(axis=1)
        self._is_plain &= cost == 1
        self._update(cells)

    def improve(self, shortest: Floats, doors: ClosedDoors) -> Floats:
        """A cheap path between the ends of `shortest`; or `shortest`, if the grid misses a useful gap."""
        ends = shortest[[0, -1]]
        first, last = self._entry_cell(ends[0], doors), self._entry_cell(ends[1], doors)
        if first is None or last is None or (cell_path := self._plan.cell_path(first, last)) is None:
            return shortest
        grid, lattice = self._grid, self._space.lattice
        placement = *lattice.to_lattice(grid.origin).tolist(), grid.cell_size / lattice.unit
        obstacles = _Obstacles(
            self._space.mesh, self._buffers, doors.index, self._costs, self._is_plain, *placement
        )
        points = lattice.to_lattice(np.vstack([ends[0], self._centres(cell_path), ends[1]]))
        for max_skip in _MAX_SKIPS:  # from each end in turn
            taut = np.empty_like(points)
            count = _string_pull(obstacles, points, max_skip, _costs_along(obstacles, points), taut)
            points = taut[:count][::-1].copy()
        shortest_cost = _costs_along(obstacles, lattice.to_lattice(shortest))[-1]
        if _costs_along(obstacles, points)[-1] > _MAX_DETOUR * shortest_cost:
            return shortest
        return np.vstack([ends[0], lattice.to_level(points[1:-1]), ends[1]])

    def _update(self, cells: Ints) -> None:
        self._plan.set_weights(cells, np.where(self._blockers.flat[cells], math.inf, self._costs.flat[cells]))

    def _centres(self, cells: Ints) -> Floats:
        return self._grid.to_level(np.column_stack(np.divmod(cells, self._costs.shape[1])[::-1]) + 0.5)

    def _cells_round(self, shape: BaseGeometry, reach: float) -> Ints:
        """The cells within `reach` cells of a shape's bounds. Readies the shape for many tests."""
        rows, columns = self._costs.shape
        corners = self._grid.to_grid(np.reshape(shape.bounds, (2, 2))) + np.array([[-reach], [reach + 1]])
        (left, top), (right, bottom) = corners.clip(0, (columns, rows)).astype(np.int64)
        shapely.prepare(shape)
        return np.ravel(np.add.outer(np.arange(top, bottom) * columns, np.arange(left, right)))

    def _entry_cell(self, point: Floats, doors: ClosedDoors) -> int | None:
        """The nearest open cell whose centre the body can reach from `point` in a straight line."""
        rows, columns = self._costs.shape
        nearby = (np.floor(self._grid.to_grid(point)) + _JOIN_OFFSETS).clip(0, (columns - 1, rows - 1))
        cells = (nearby @ (1, columns)).astype(np.int64)
        cells = cells[self._blockers.flat[cells] == 0]
        centres = self._centres(cells)
        is_clear = doors.is_unobstructed(np.broadcast_to(point, centres.shape), centres)
        return int(cells[is_clear][np.argmin(norm(centres[is_clear] - point))]) if is_clear.any() else None


@kernel
def _cost_of_line(obstacles: _Obstacles, x0: float, y0: float, x1: float, y1: float) -> float:
    """The sum, over the cells that a segment crosses, of the cell's cost times the length inside it."""
    distance = length(x1 - x0, y1 - y0)
    if obstacles.is_plain:
        return distance
    x, y = (x0 - obstacles.left) / obstacles.cell, (y0 - obstacles.top) / obstacles.cell
    run, rise = (x1 - x0) / obstacles.cell, (y1 - y0) / obstacles.cell
    column, row, done, total = int(x), int(y), 0.0, 0.0
    while done < 1:
        across = (column + int(run > 0) - x) / run if run != 0 else math.inf
        down = (row + int(rise > 0) - y) / rise if rise != 0 else math.inf
        total += obstacles.costs[row, column] * (min(across, down, 1.0) - done)
        done = min(across, down)
        if across < down:
            column += 1 if run > 0 else -1
        else:
            row += 1 if rise > 0 else -1
    return distance * total


def _costs_along(obstacles: _Obstacles, points: Floats) -> Floats:
    """What it costs to reach each point of a path."""
    spent = np.zeros(len(points))
    _add_up_costs(obstacles, points, spent)
    return spent


@entry_point
def _add_up_costs(obstacles: _Obstacles, points: Floats, spent: Floats) -> None:
    for index in range(1, len(points)):
        x, y = points[index - 1, 0], points[index - 1, 1]
        spent[index] = spent[index - 1] + _cost_of_line(obstacles, x, y, points[index, 0], points[index, 1])


@kernel
def _is_shortcut(
    obstacles: _Obstacles, seeds: int, x0: float, y0: float, x1: float, y1: float, cost: float
) -> bool:
    return (
        has_line_of_sight(obstacles.mesh, obstacles.buffers, seeds, x0, y0, x1, y1)
        and not intersects_wall(obstacles.doors, obstacles.buffers.stack, x0, y0, x1, y1)
        and _cost_of_line(obstacles, x0, y0, x1, y1) <= cost * (1 + 1e-9)
    )


@entry_point
def _string_pull(obstacles: _Obstacles, points: Floats, max_skip: int, spent: Floats, taut: Floats) -> int:
    """From each bend, go straight to the furthest place on the path that is in sight and costs no more.

    Writes the new path to `taut`, and returns how many points it has.
    """
    x, y, paid = points[0, 0], points[0, 1], 0.0
    taut[0, 0], taut[0, 1] = x, y
    count, reached = 1, 0
    while reached < len(points) - 1:
        seeds = locate_viewpoint(obstacles.mesh, obstacles.buffers, x, y)
        last = min(reached + max_skip, len(points) - 1)
        reached += 1
        stride = 1
        while stride > 0:  # double the stride while the short cut holds, then halve it
            ahead = reached + stride
            if ahead <= last and _is_shortcut(
                obstacles, seeds, x, y, points[ahead, 0], points[ahead, 1], spent[ahead] - paid
            ):
                reached, stride = ahead, 2 * stride
            else:
                stride //= 2

        bend_x, bend_y, due = points[reached, 0], points[reached, 1], spent[reached]
        if reached < len(points) - 1:
            run, rise = points[reached + 1, 0] - bend_x, points[reached + 1, 1] - bend_y
            for _ in range(_BISECTIONS):
                run, rise = run / 2, rise / 2
                more = _cost_of_line(obstacles, bend_x, bend_y, bend_x + run, bend_y + rise)
                if _is_shortcut(obstacles, seeds, x, y, bend_x + run, bend_y + rise, due + more - paid):
                    bend_x, bend_y, due = bend_x + run, bend_y + rise, due + more
        x, y, paid = bend_x, bend_y, due
        taut[count, 0], taut[count, 1] = x, y
        count += 1
    return count
