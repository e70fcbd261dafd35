"""Field D* (Ferguson and Stentz 2005): the cost of reaching a goal from every cell, at any heading.

A path may leave a node for any point on the far side of a neighbouring square, where the cost is
interpolated between that side's two nodes. Nodes stand at the centres of cells, which keeps a body off the
walls, and a square can be crossed only if all four of its nodes are open.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Int8, Ints, Table, columns, table

HEADING_SCALE = 127.0
NO_CELL = -1

_ROOT_2 = math.sqrt(2.0)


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


class _Node:
    toll: float  # for a unit of distance; infinite where blocked
    cost: float
    heading_x: Int8
    heading_y: Int8
    settled: bool


class _Search(NamedTuple):
    nodes: Table[_Node]
    stride: int
    frontier: Heap
    settled: Ints


class FieldSolver:
    """Solves one field after another on a grid. Each costs only as much as the area that it covers."""

    def __init__(self, tolls: Floats) -> None:
        """`tolls[y, x]` is at least 1, and infinite in blocked cells, which must include the outermost."""
        self.shape = tolls.shape
        nodes = table(_Node, tolls.size, toll=tolls.ravel(), cost=math.inf)
        self._search = _Search(nodes, tolls.shape[1], new_heap(tolls.size), np.empty(tolls.size, np.int64))

    def set_tolls(self, cells: Ints, tolls: Floats | float) -> None:
        columns(self._search.nodes)["toll"][cells] = tolls

    def solve(self, x: float, y: float, *, limit: float = math.inf, until: int = NO_CELL) -> Field:
        """Spread from a goal in an open cell, as far as a cost of `limit` or the cell `until`."""
        count = _spread(self._search, float(x), float(y), float(limit), int(until))
        field = Field(self._search.settled[:count].copy(), np.empty(count), table(Heading, count))
        _harvest(self._search.nodes, field.cells, field.costs, field.headings)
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
def _offer(search: _Search, waiting: int, cell: int, cost: float, x: float, y: float) -> int:
    """Take this way on from `cell` if it is the cheapest yet. Returns the size of the frontier."""
    node = search.nodes[cell]
    if node.settled or cost >= node.cost:
        return waiting
    node.cost = cost
    node.heading_x, node.heading_y = int(x * HEADING_SCALE), int(y * HEADING_SCALE)
    return push(search.frontier, waiting, cell, cost)


@kernel
def _seed(search: _Search, x: float, y: float) -> int:
    """Start from the goal's cell, and from each that shares the goal on an edge, to favour no side."""
    waiting = 0
    for row in range(math.ceil(y) - 1, int(y) + 1):
        for column in range(math.ceil(x) - 1, int(x) + 1):
            cell = row * search.stride + column
            # A cell that meets the goal's own only across a corner may be in another room.
            beside = (
                search.nodes[row * search.stride + int(x)].toll,
                search.nodes[int(y) * search.stride + column].toll,
            )
            if search.nodes[cell].toll < math.inf and min(beside) < math.inf:
                dx, dy = column + 0.5 - x, row + 0.5 - y
                waiting = _offer(
                    search, waiting, cell, math.sqrt(dx * dx + dy * dy) * search.nodes[cell].toll, 0.0, 0.0
                )
    return waiting


@entry_point
def _spread(search: _Search, x: float, y: float, limit: float, until: int) -> int:
    """Settle cells in order of cost. Returns how many."""
    nodes, frontier = search.nodes, search.frontier
    waiting = _seed(search, x, y)
    count = 0
    while waiting > 0 and frontier.keys[0] <= limit:
        cell, waiting = pop(frontier, waiting)
        here = nodes[cell]
        here.settled = True
        search.settled[count] = cell
        count += 1
        if cell == until:
            break

        dx, dy = 1, 0
        for _ in range(4):
            dx, dy = -dy, dx
            ahead = cell + dy * search.stride + dx
            if nodes[ahead].toll == math.inf:
                continue
            best, lean = here.cost + (here.toll + nodes[ahead].toll) / 2, 0.0
            for side in (-1, 1):
                across = side * (dx * search.stride - dy)
                beside = nodes[cell + across]
                toll = ((here.toll + nodes[ahead + across].toll) + (nodes[ahead].toll + beside.toll)) / 4
                if toll == math.inf:
                    continue
                if side == 1:
                    waiting = _offer(
                        search,
                        waiting,
                        ahead + across,
                        here.cost + toll * _ROOT_2,
                        float(dy - dx),
                        float(-dx - dy),
                    )
                saving = here.cost - beside.cost
                if beside.settled and saving * _ROOT_2 < toll:
                    crossing = math.sqrt(toll * toll - saving * saving)
                    if here.cost + crossing < best:
                        best, lean = here.cost + crossing, side * saving / crossing
            waiting = _offer(search, waiting, ahead, best, -dx - lean * dy, -dy + lean * dx)

    for place in range(waiting):
        nodes[frontier.items[place]].cost = math.inf
        frontier.places[frontier.items[place]] = ABSENT
    return count


@entry_point
def _harvest(nodes: Table[_Node], cells: Ints, costs: Floats, headings: Table[Heading]) -> None:
    """Copy out what a search found, and leave its nodes ready for the next."""
    for index in range(len(cells)):
        node = nodes[cells[index]]
        costs[index], headings[index].x, headings[index].y = node.cost, node.heading_x, node.heading_y
        node.cost, node.settled = math.inf, False
