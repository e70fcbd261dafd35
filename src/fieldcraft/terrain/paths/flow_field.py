"""Flow fields: the cost and the heading from every cell to one goal, with the interpolation of Field D*.

As in Ferguson and Stentz (2005), a path may leave a cell's centre for any point on the far side of a square
of four centres, where the cost is interpolated between that side's two centres. Using centres keeps a body
off the walls, and a square can be crossed only if all four of its cells are open. A cell's *weight* is its
cost for a unit of distance. `field_d_star.py` repairs a search when weights change.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Int8, Ints, Table, columns, table

HEADING_SCALE = 127.0  # the size of the longer component of a Heading
NO_CELL = -1

_ROOT_2 = math.sqrt(2.0)
_MIN_SAVING = 1e-9  # a smaller fall in cost is only rounding
# A cell costs at least 1 / sqrt(2) more than the cells that it is interpolated from, so a heuristic of this
# much a cell never has it expanded before them.
_HEURISTIC = 0.7


class Heading:
    """The direction in which to leave a cell's centre. Both components are zero at the goal."""

    x: Int8
    y: Int8


@dataclass(frozen=True)
class FlowField:
    """The cells that a search reached, cheapest first, with the cost and heading of each."""

    cells: Ints  # numbered row by row
    costs: Floats
    headings: Table[Heading]


class CellState:
    """What a search knows of one cell."""

    weight: float  # infinite in a blocked cell
    cost: float  # of reaching the goal
    heading_x: Int8
    heading_y: Int8
    settled: bool  # the cell has been expanded at this cost
    listed: bool  # the cell is in `FieldSearch.listed`


class SearchCounters:
    """The scalar state of a search, kept in a table so that kernels can change it."""

    waiting: int  # cells in the frontier
    listed: int  # cells in `FieldSearch.listed`
    expansions: int
    focus: int  # the cell that the heuristic aims at and the search stops at, or NO_CELL


class FieldSearch(NamedTuple):
    """The state of a search outward from a goal."""

    states: Table[CellState]
    stride: int  # cells in a row
    frontier: Heap
    listed: Ints  # the cells that have ever been settled
    counters: Table[SearchCounters]  # one row


def new_field_search(weights: Floats) -> FieldSearch:
    """An empty search. `weights[y, x]` is at least 1, and infinite in blocked and outermost cells."""
    states = table(CellState, weights.size, weight=weights.ravel(), cost=math.inf)
    listed = np.empty(weights.size, np.int64)
    return FieldSearch(states, weights.shape[1], new_heap(weights.size), listed, table(SearchCounters, 1))


class FlowFieldSolver:
    """Solves one flow field after another on a grid, each in time proportional to the area it covers."""

    def __init__(self, weights: Floats) -> None:
        self.shape = weights.shape
        self._search = new_field_search(weights)

    def set_weights(self, cells: Ints, weights: Floats | float) -> None:
        """Change the weights of `cells` for later fields."""
        columns(self._search.states)["weight"][cells] = weights

    def solve(self, x: float, y: float, *, limit: float = math.inf) -> FlowField:
        """The field towards a goal in an open cell, as far out as a cost of `limit`."""
        count = propagate(self._search, float(x), float(y), float(limit), NO_CELL)
        field = FlowField(self._search.listed[:count].copy(), np.empty(count), table(Heading, count))
        _copy_results(self._search.states, field.cells, field.costs, field.headings)
        reset_search(self._search)
        return field

    def cost_map(self, x: float, y: float) -> Floats:
        """The cost of reaching a goal from each cell [y, x]; infinite where it cannot be reached."""
        field = self.solve(x, y)
        costs = np.full(self.shape, math.inf)
        costs.flat[field.cells] = field.costs
        return costs


@kernel
def next_cell(heading_x: int, heading_y: int, column: int, row: int) -> tuple[int, int]:
    """The neighbour that a heading points at most nearly, which is always cheaper than the cell itself."""
    return column + _nearest_step(int(heading_x)), row + _nearest_step(int(heading_y))


@kernel
def _nearest_step(part: int) -> int:
    return int(2 * part > HEADING_SCALE) - int(2 * part < -HEADING_SCALE)


@kernel
def square_weight(a: CellState, b: CellState, c: CellState, d: CellState) -> float:
    """The mean weight of four cells round a square, summed so that it rounds alike from any of them."""
    return ((a.weight + c.weight) + (b.weight + d.weight)) / 4


@kernel
def cross_square(weight: float, straight: float, diagonal: float) -> tuple[float, float]:
    """The least cost by way of a square's far side, and where to cross that side, from 0 to 1.

    `straight` and `diagonal` are the costs at the side's two ends.
    """
    saving = straight - diagonal
    if saving * _ROOT_2 >= weight:
        return diagonal + weight * _ROOT_2, 1.0
    crossing = math.sqrt(weight * weight - max(saving, 0.0) * max(saving, 0.0))
    return straight + crossing, max(saving, 0.0) / crossing


@kernel
def enqueue(search: FieldSearch, cell: int) -> None:
    """Put a cell in the frontier, keyed by its cost plus the heuristic."""
    counters = search.counters[0]
    key = search.states[cell].cost
    if counters.focus != NO_CELL:
        row, column = divmod(cell, search.stride)
        focus_row, focus_column = divmod(counters.focus, search.stride)
        key += _HEURISTIC * length(column - focus_column, row - focus_row)
    counters.waiting = push(search.frontier, counters.waiting, cell, key)


@kernel
def _relax(search: FieldSearch, cell: int, cost: float, x: float, y: float) -> None:
    """Give `cell` this cost and the heading (x, y), if the cost is its lowest yet."""
    state = search.states[cell]
    if cost < state.cost - _MIN_SAVING:
        state.cost, state.settled = cost, False
        state.heading_x, state.heading_y = int(x * HEADING_SCALE), int(y * HEADING_SCALE)
        enqueue(search, cell)


@kernel
def _seed(search: FieldSearch, x: float, y: float) -> None:
    """Start from the goal's cell, and from any cell whose edge the goal is on, to favour no side."""
    states, stride = search.states, search.stride
    for row in range(math.ceil(y) - 1, int(y) + 1):
        for column in range(math.ceil(x) - 1, int(x) + 1):
            weight = states[row * stride + column].weight
            # A cell that touches the goal's cell only diagonally, between two walls, is not connected.
            between = min(states[row * stride + int(x)].weight, states[int(y) * stride + column].weight)
            if max(weight, between) < math.inf:
                cost = length(column + 0.5 - x, row + 0.5 - y) * weight
                _relax(search, row * stride + column, cost, 0.0, 0.0)


@kernel
def _refocus(search: FieldSearch, focus: int) -> None:
    """Rebuild the frontier for a new heuristic, without the cells that have lost their cost."""
    counters = search.counters[0]
    waiting = counters.waiting
    counters.waiting = 0
    counters.focus = focus
    for place in range(waiting):
        cell = search.frontier.items[place]
        search.frontier.places[cell] = ABSENT
        if search.states[cell].cost < math.inf:
            enqueue(search, cell)


@kernel
def _expand(search: FieldSearch, cell: int) -> None:
    """Relax each neighbour with the moves that lead through this cell."""
    states, here = search.states, search.states[cell]
    dx, dy = 1, 0
    for _ in range(4):
        dx, dy = -dy, dx
        step = dy * search.stride + dx
        ahead = states[cell + step]
        if ahead.weight == math.inf:
            continue
        best, lean = here.cost + (here.weight + ahead.weight) / 2, 0.0
        for side in (-1, 1):
            across = side * (dx * search.stride - dy)
            beside, opposite = states[cell + across], states[cell + step + across]
            weight = square_weight(here, ahead, opposite, beside)
            if weight == math.inf:
                continue
            if beside.settled and ahead.cost > here.cost:
                cost, share = cross_square(weight, here.cost, beside.cost)
                if cost < best:
                    best, lean = cost, side * share
            if opposite.cost > here.cost:
                cost, share = cross_square(weight, ahead.cost if ahead.settled else math.inf, here.cost)
                _relax(search, cell + step + across, cost, side * dy - share * dx, -side * dx - share * dy)
        _relax(search, cell + step, best, -dx - lean * dy, -dy + lean * dx)


@kernel
def search_from(search: FieldSearch, x: float, y: float, limit: float, focus: int) -> int:
    """Settle cells up to a cost of `limit`, or until `focus` is settled. Returns how many are listed."""
    counters, frontier = search.counters[0], search.frontier
    _refocus(search, focus)
    _seed(search, x, y)
    while counters.waiting > 0 and frontier.keys[0] <= (
        limit if focus == NO_CELL else search.states[focus].cost
    ):
        cell, counters.waiting = pop(frontier, counters.waiting)
        here = search.states[cell]
        if not here.listed:
            search.listed[counters.listed] = cell
            counters.listed += 1
        here.settled = here.listed = True
        counters.expansions += 1
        _expand(search, cell)
    return counters.listed


@kernel
def clear_search(search: FieldSearch) -> None:
    """Ready a search for another goal, clearing only the cells that the last goal reached."""
    counters = search.counters[0]
    for place in range(counters.waiting):
        search.states[search.frontier.items[place]].cost = math.inf
        search.frontier.places[search.frontier.items[place]] = ABSENT
    for place in range(counters.listed):
        state = search.states[search.listed[place]]
        state.cost, state.settled, state.listed = math.inf, False, False
    counters.waiting = counters.listed = 0


# The same two, for Python to call.
propagate = entry_point(search_from)
reset_search = entry_point(clear_search)


@entry_point
def _copy_results(states: Table[CellState], cells: Ints, costs: Floats, headings: Table[Heading]) -> None:
    for index in range(len(cells)):
        state = states[cells[index]]
        costs[index] = state.cost
        headings[index].x, headings[index].y = state.heading_x, state.heading_y
