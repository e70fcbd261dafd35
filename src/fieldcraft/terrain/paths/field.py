"""Field D* (Ferguson and Stentz 2005): the cost of reaching a goal from every cell, at any heading.

A path may leave a node for any point on the far side of a neighbouring square, where the cost is
interpolated between that side's two nodes. Nodes stand at the centres of cells, which keeps a body off the
walls, and a square can be crossed only if all four of its nodes are open.

This module spreads costs; `repair` keeps them right as tolls change.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Int8, Ints, Table, columns, table

HEADING_SCALE = 127.0
NO_CELL = -1

_ROOT_2 = math.sqrt(2.0)
_ROUNDING = 1e-9  # a saving smaller than this is none
# A node costs at least 1 / sqrt(2) a cell more than those that it is interpolated from, so a heuristic this
# weak never has a node expanded before them.
_HEURISTIC = 0.7


class Heading:
    """The way on from a cell's centre. The longer part is HEADING_SCALE; both are zero at the goal."""

    x: Int8
    y: Int8


@dataclass(frozen=True)
class Field:
    """The cells that a search reached, nearest first. Cells are numbered row by row."""

    cells: Ints
    costs: Floats
    headings: Table[Heading]


class Node:
    toll: float  # for a unit of distance; infinite where blocked
    cost: float
    heading_x: Int8
    heading_y: Int8
    settled: bool  # it has been expanded at this cost
    listed: bool


class Tally:
    waiting: int  # in the frontier
    listed: int
    expansions: int
    focus: int  # the cell that the search leans towards and stops at, or NO_CELL


class Search(NamedTuple):
    nodes: Table[Node]
    stride: int
    frontier: Heap
    listed: Ints  # the cells that have ever been settled
    tally: Table[Tally]  # one row


def new_search(tolls: Floats) -> Search:
    """`tolls[y, x]` is at least 1, and infinite in blocked cells, which must include the outermost."""
    nodes = table(Node, tolls.size, toll=tolls.ravel(), cost=math.inf)
    return Search(
        nodes, tolls.shape[1], new_heap(tolls.size), np.empty(tolls.size, np.int64), table(Tally, 1)
    )


class FieldSolver:
    """Solves one field after another on a grid. Each costs only as much as the area that it covers."""

    def __init__(self, tolls: Floats) -> None:
        self.shape = tolls.shape
        self._search = new_search(tolls)

    def set_tolls(self, cells: Ints, tolls: Floats | float) -> None:
        columns(self._search.nodes)["toll"][cells] = tolls

    def solve(self, x: float, y: float, *, limit: float = math.inf) -> Field:
        """Spread from a goal in an open cell, as far as a cost of `limit`."""
        count = spread(self._search, float(x), float(y), float(limit), NO_CELL)
        field = Field(self._search.listed[:count].copy(), np.empty(count), table(Heading, count))
        _harvest(self._search.nodes, field.cells, field.costs, field.headings)
        forget(self._search)
        return field

    def cost_map(self, x: float, y: float) -> Floats:
        """The cost of reaching a goal from each cell [y, x]; infinite where it cannot be reached."""
        field = self.solve(x, y)
        costs = np.full(self.shape, math.inf)
        costs.flat[field.cells] = field.costs
        return costs


@kernel
def next_cell(heading_x: int, heading_y: int, column: int, row: int) -> tuple[int, int]:
    """The neighbour that a heading points at most nearly. It is always cheaper than this cell."""
    return column + _nearest_step(int(heading_x)), row + _nearest_step(int(heading_y))


@kernel
def _nearest_step(part: int) -> int:
    return int(2 * part > HEADING_SCALE) - int(2 * part < -HEADING_SCALE)


@kernel
def square_toll(a: Node, b: Node, c: Node, d: Node) -> float:
    """The nodes go round the square. Opposite ones are added first, so that any order rounds alike."""
    return ((a.toll + c.toll) + (b.toll + d.toll)) / 4


@kernel
def cross_square(toll: float, straight: float, diagonal: float) -> tuple[float, float]:
    """The cost of crossing to the side between nodes of these costs, and how far along it, 0 to 1."""
    saving = straight - diagonal
    if saving * _ROOT_2 >= toll:
        return diagonal + toll * _ROOT_2, 1.0
    crossing = math.sqrt(toll * toll - max(saving, 0.0) * max(saving, 0.0))
    return straight + crossing, max(saving, 0.0) / crossing


@kernel
def enqueue(search: Search, cell: int) -> None:
    tally, key = search.tally[0], search.nodes[cell].cost
    if tally.focus != NO_CELL:
        (row, column), (focus_row, focus_column) = (
            divmod(cell, search.stride),
            divmod(tally.focus, search.stride),
        )
        key += _HEURISTIC * length(column - focus_column, row - focus_row)
    tally.waiting = push(search.frontier, tally.waiting, cell, key)


@kernel
def _offer(search: Search, cell: int, cost: float, x: float, y: float) -> None:
    """Take this way on from `cell` if it is the cheapest yet."""
    node = search.nodes[cell]
    if cost < node.cost - _ROUNDING:
        node.cost, node.settled = cost, False
        node.heading_x, node.heading_y = int(x * HEADING_SCALE), int(y * HEADING_SCALE)
        enqueue(search, cell)


@kernel
def _seed(search: Search, x: float, y: float) -> None:
    """Start from the goal's cell, and from each that shares the goal on an edge, to favour no side."""
    nodes, stride = search.nodes, search.stride
    for row in range(math.ceil(y) - 1, int(y) + 1):
        for column in range(math.ceil(x) - 1, int(x) + 1):
            toll = nodes[row * stride + column].toll
            # A cell that meets the goal's own only across a corner may be in another room.
            if (
                max(toll, min(nodes[row * stride + int(x)].toll, nodes[int(y) * stride + column].toll))
                < math.inf
            ):
                _offer(
                    search, row * stride + column, length(column + 0.5 - x, row + 0.5 - y) * toll, 0.0, 0.0
                )


@kernel
def _refocus(search: Search, focus: int) -> None:
    """Rebuild the frontier for a new heuristic, without the nodes that have lost their cost."""
    tally = search.tally[0]
    waiting, tally.waiting, tally.focus = tally.waiting, 0, focus
    for place in range(waiting):
        cell = search.frontier.items[place]
        search.frontier.places[cell] = ABSENT
        if search.nodes[cell].cost < math.inf:
            enqueue(search, cell)


@kernel
def _expand(search: Search, cell: int) -> None:
    """Offer each neighbour the ways that lead through this node."""
    nodes, here = search.nodes, search.nodes[cell]
    dx, dy = 1, 0
    for _ in range(4):
        dx, dy = -dy, dx
        step = dy * search.stride + dx
        ahead = nodes[cell + step]
        if ahead.toll == math.inf:
            continue
        best, lean = here.cost + (here.toll + ahead.toll) / 2, 0.0
        for side in (-1, 1):
            across = side * (dx * search.stride - dy)
            beside, opposite = nodes[cell + across], nodes[cell + step + across]
            toll = square_toll(here, ahead, opposite, beside)
            if toll == math.inf:
                continue
            if beside.settled and ahead.cost > here.cost:
                cost, share = cross_square(toll, here.cost, beside.cost)
                if cost < best:
                    best, lean = cost, side * share
            if opposite.cost > here.cost:
                cost, share = cross_square(toll, ahead.cost if ahead.settled else math.inf, here.cost)
                _offer(search, cell + step + across, cost, side * dy - share * dx, -side * dx - share * dy)
        _offer(search, cell + step, best, -dx - lean * dy, -dy + lean * dx)


@entry_point
def spread(search: Search, x: float, y: float, limit: float, focus: int) -> int:
    """Settle cells until the cost passes `limit` or that of `focus` is sure. Returns how many are listed."""
    tally, frontier = search.tally[0], search.frontier
    _refocus(search, focus)
    _seed(search, x, y)
    while tally.waiting > 0 and frontier.keys[0] <= (limit if focus == NO_CELL else search.nodes[focus].cost):
        cell, tally.waiting = pop(frontier, tally.waiting)
        here = search.nodes[cell]
        if not here.listed:
            search.listed[tally.listed] = cell
            tally.listed += 1
        here.settled = here.listed = True
        tally.expansions += 1
        _expand(search, cell)
    return tally.listed


@entry_point
def forget(search: Search) -> None:
    """Make ready for another goal, touching only what the last one touched."""
    tally = search.tally[0]
    for place in range(tally.waiting):
        search.nodes[search.frontier.items[place]].cost = math.inf
        search.frontier.places[search.frontier.items[place]] = ABSENT
    for place in range(tally.listed):
        node = search.nodes[search.listed[place]]
        node.cost, node.settled, node.listed = math.inf, False, False
    tally.waiting = tally.listed = 0


@entry_point
def _harvest(nodes: Table[Node], cells: Ints, costs: Floats, headings: Table[Heading]) -> None:
    for index in range(len(cells)):
        node = nodes[cells[index]]
        costs[index], headings[index].x, headings[index].y = node.cost, node.heading_x, node.heading_y
