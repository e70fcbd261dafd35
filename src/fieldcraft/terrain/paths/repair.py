"""A Field D* plan that outlives changes: to the start, which costs nothing, and to tolls.

A change withdraws the cost of each node that was derived through a changed cell, and the nodes round the
gap are expanded again. Costs have one right value, so a repaired plan is the one a fresh search finds.
"""

import math

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.terrain.paths.field import (
    NO_CELL,
    Search,
    cross_square,
    enqueue,
    forget,
    new_search,
    spread,
    square_toll,
)

_TIE = 1e-6  # ways that differ by less are equal, and the first is taken


class Plan:
    """It serves one goal at a time. Cells are numbered row by row."""

    def __init__(self, tolls: Floats) -> None:
        self._search = new_search(tolls)
        self._goal = NO_CELL
        self.tolls = columns(self._search.nodes)["toll"]

    @property
    def expansions(self) -> int:
        """All the work done so far."""
        return int(self._search.tally[0].expansions)

    def change(self, cells: Ints, tolls: Floats) -> None:
        changed = cells[self.tolls[cells] != tolls]
        self.tolls[cells] = tolls
        _withdraw(self._search, changed, np.empty(len(self.tolls), np.int64))

    def trail(self, start: int, goal: int) -> Ints | None:
        """Cells from `start` to `goal`, each beside the last, or None if there is no way."""
        if goal != self._goal:
            forget(self._search)
            self._goal = goal
        row, column = divmod(goal, self._search.stride)
        listed = spread(self._search, column + 0.5, row + 0.5, math.inf, start)
        if self._search.nodes[start].cost == math.inf:
            return None
        trail = np.empty(2 * listed + 1, np.int64)
        return trail[: _follow(self._search, start, goal, trail)]


@kernel
def _lose_cost(search: Search, cell: int, lost: Ints, count: int) -> int:
    node = search.nodes[cell]
    if node.cost == math.inf:
        return count
    node.cost, node.settled, lost[count] = math.inf, False, cell
    return count + 1


@entry_point
def _withdraw(search: Search, changed: Ints, lost: Ints) -> None:
    count = 0
    for cell in changed:
        for near in range(9):
            count = _lose_cost(search, cell + (near // 3 - 1) * search.stride + near % 3 - 1, lost, count)

    done = 0
    while done < count:
        for near in range(9):
            dx, dy = near % 3 - 1, near // 3 - 1
            cell = lost[done] - dy * search.stride - dx
            x, y = int(search.nodes[cell].heading_x), int(search.nodes[cell].heading_y)
            along = x * dx + y * dy
            if along > 0 and 2 * along * along >= (x * x + y * y) * (dx * dx + dy * dy):  # within 45 degrees
                count = _lose_cost(search, cell, lost, count)
        done += 1

    for place in range(count):
        for near in range(9):
            cell = lost[place] + (near // 3 - 1) * search.stride + near % 3 - 1
            if search.nodes[cell].settled:
                enqueue(search, cell)


@kernel
def _way_on(search: Search, cell: int) -> tuple[int, int, float]:
    """The cheapest way on: a step, a step across it, and the share of the second that is taken.

    The stored heading would do, but which of two equal ones is stored depends on the plan's history.
    """
    nodes, here = search.nodes, search.nodes[cell]
    least, way = math.inf, (0, 0, 0.0)
    for step in (1, search.stride, -1, -search.stride):
        ahead = nodes[cell + step]
        if ahead.cost + (here.toll + ahead.toll) / 2 < least - _TIE:
            least, way = ahead.cost + (here.toll + ahead.toll) / 2, (step, 0, 0.0)
        for side in (-1, 1):
            across = side * (search.stride + 1 - abs(step))
            opposite = nodes[cell + step + across]
            toll = square_toll(here, ahead, opposite, nodes[cell + across])
            if toll < math.inf and opposite.cost < ahead.cost:
                cost, share = cross_square(toll, ahead.cost, opposite.cost)
                if cost < least - _TIE:
                    least, way = cost, (step, across, share)
    return way


@entry_point
def _follow(search: Search, cell: int, goal: int, trail: Ints) -> int:
    """Parts of a step across are saved up until they make one, as in drawing a line."""
    trail[0] = cell
    count, saved, saving_for = 1, 0.0, 0
    while cell != goal:
        step, across, share = _way_on(search, cell)
        saved, saving_for = share + (saved if across == saving_for else 0.0), across
        cell += step
        trail[count] = cell
        count += 1
        if share == 1 or saved >= 0.5:
            cell, saved = cell + across, saved - 1
            trail[count] = cell
            count += 1
    return count
