"""A route table: the way from any cell to any other, in a few look-ups and with no search.

*Hubs* are spread so that every cell is near one. Each hub has a small Field D* field that reaches its
neighbours, and a table holds the cost between every two hubs. A walker heads for whichever hub in reach
makes the whole journey cheapest. That total falls with every step, so it cannot go round in circles.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Int8, Int16, Int32, Ints, Table, columns, table
from fieldcraft.terrain.grid import Room, is_clear
from fieldcraft.terrain.paths.field import Field, FieldSolver, next_cell

_WANTED_HUBS = 900
_MOST_HUBS = 3000  # a maze needs many more hubs than open ground of the same area
_AREA_PER_HUB = 1.4  # squared spacings, on open ground
_COST_SCALE = 32.0  # stored costs are whole numbers, this many to a cell
_MOST_COST = 2**31 - 1


class Signpost:
    """In one cell, the way to one hub. `x` and `y` are as in a Heading."""

    cost: Int32
    hub: Int16
    x: Int8
    y: Int8


class Routes(NamedTuple):
    first: NDArray[np.int32]  # cell c has signposts[first[c]:first[c + 1]], its nearest hub's first
    signposts: Table[Signpost]
    between: NDArray[np.int32]  # [to, from]: the cost between two hubs
    reach: float  # cells; how far a hub's field extends


def build_routes(tolls: Floats, room: Room) -> Routes:
    """Routes over the open cells, which must be connected. `tolls` is as for a FieldSolver."""
    open_cells = np.flatnonzero(room)
    roomiest_first = open_cells[np.argsort(-room.flat[open_cells], kind="stable")]
    plain = FieldSolver(np.where(room > 0, 1.0, math.inf))
    spacing = max(math.sqrt(len(open_cells) / _WANTED_HUBS / _AREA_PER_HUB), 2.0)
    while (fields := _place_hubs(plain, roomiest_first, spacing)) is None:
        spacing *= 2
    if (tolls.flat[open_cells] != 1).any():
        fields = _charge_tolls(fields, tolls)

    counts = np.zeros(room.size + 1, np.int32)
    for cells, _ in fields:
        counts[cells + 1] += 1
    first = np.cumsum(counts, dtype=np.int32)
    signposts, filled = table(Signpost, int(first[-1])), first.copy()
    hubs = np.array([cells[0] for cells, _ in fields])
    while fields:
        _plant(*fields.pop(), first, filled, signposts)
    return Routes(first, signposts, _costs_between(hubs, first, signposts), _reach(spacing))


_HubField = tuple[NDArray[np.int32], Table[Signpost]]  # the hub's own cell comes first


def _reach(spacing: float) -> float:
    """Hubs whose ground touches are at most two spacings and a step apart, so they reach each other."""
    return 2 * spacing + 3


def _place_hubs(solver: FieldSolver, candidates: Ints, spacing: float) -> list[_HubField] | None:
    """Make a hub of each candidate that is not yet within `spacing` of one. None if that takes too many."""
    fields: list[_HubField] = []
    is_served = np.zeros(math.prod(solver.shape), bool)
    for batch in np.array_split(candidates, len(candidates) // 256 + 1):
        for cell in batch[~is_served[batch]].tolist():
            if is_served[cell]:
                continue
            if len(fields) == _MOST_HUBS:
                return None
            field = solver.solve(*_centre(cell, solver), limit=_reach(spacing))
            is_served[field.cells[field.costs <= spacing]] = True
            fields.append(_signposts(field, len(fields)))
    return fields


def _charge_tolls(fields: list[_HubField], tolls: Floats) -> list[_HubField]:
    """Solve each field again over the same cells, so that slow ground does not shrink it."""
    solver = FieldSolver(np.full(tolls.shape, math.inf))
    charged = []
    for hub, (cells, _) in enumerate(fields):
        covered = cells.astype(np.int64)
        solver.set_tolls(covered, tolls.flat[covered])
        charged.append(_signposts(solver.solve(*_centre(int(cells[0]), solver)), hub))
        solver.set_tolls(covered, math.inf)
    return charged


def _centre(cell: int, solver: FieldSolver) -> tuple[float, float]:
    row, column = divmod(cell, solver.shape[1])
    return column + 0.5, row + 0.5


def _signposts(field: Field, hub: int) -> _HubField:
    headings, costs = columns(field.headings), np.round(field.costs * _COST_SCALE)
    signposts = table(Signpost, len(costs), cost=costs, hub=hub, x=headings["x"], y=headings["y"])
    return field.cells.astype(np.int32), signposts


@entry_point
def _plant(
    cells: NDArray[np.int32],
    new: Table[Signpost],
    first: NDArray[np.int32],
    filled: NDArray[np.int32],
    signposts: Table[Signpost],
) -> None:
    """Add one hub's signposts to their cells, keeping each cell's cheapest in front."""
    for index in range(len(cells)):
        cell = cells[index]
        front, back = signposts[first[cell]], signposts[filled[cell]]
        if filled[cell] > first[cell] and new[index].cost < front.cost:
            _copy(front, back)
            back = front
        _copy(new[index], back)
        filled[cell] += 1


@kernel
def _copy(source: Signpost, target: Signpost) -> None:
    target.cost, target.hub, target.x, target.y = source.cost, source.hub, source.x, source.y


def _costs_between(hubs: Ints, first: NDArray[np.int32], signposts: Table[Signpost]) -> NDArray[np.int32]:
    links = columns(signposts)[np.concatenate([np.arange(first[cell], first[cell + 1]) for cell in hubs])]
    origins = np.repeat(np.arange(len(hubs)), first[hubs + 1] - first[hubs])
    graph = sparse.csr_array((links["cost"].astype(float), (links["hub"], origins)), shape=(len(hubs),) * 2)
    return np.minimum(csgraph.dijkstra(graph), _MOST_COST).astype(np.int32)


def least_walks(routes: Routes, cells: Ints) -> Floats:
    """[hub, i]: about the least that it costs to walk from near each hub to each of `cells`."""
    hubs = columns(routes.signposts)["hub"][routes.first[cells]]
    return np.asarray(routes.between[hubs].T / _COST_SCALE - routes.reach / 2)


@kernel
def nearest_hub(routes: Routes, cell: int) -> int:
    return int(routes.signposts[routes.first[cell]].hub)


@kernel
def best_signpost(routes: Routes, cell: int, goal_hub: int) -> Signpost:
    """The signpost to follow from `cell`. Its heading is zero only at the goal's hub itself."""
    best, least = routes.first[cell], math.inf
    for index in range(routes.first[cell], routes.first[cell + 1]):
        signpost = routes.signposts[index]
        total = float(int(signpost.cost) + int(routes.between[goal_hub, signpost.hub]))
        if total < least and (signpost.cost > 0 or signpost.hub == goal_hub):
            best, least = index, total
    return routes.signposts[best]


@kernel
def final_approach(
    routes: Routes, room: Room, x: float, y: float, goal_x: float, goal_y: float
) -> tuple[bool, float, float]:
    """Near the goal, leave the hubs: find the first point in plain view on the goal's own way to its hub."""
    if length(goal_x - x, goal_y - y) > routes.reach:
        return False, 0.0, 0.0
    stride = room.shape[1]
    column, row = int(goal_x), int(goal_y)
    hub = nearest_hub(routes, row * stride + column)
    while not is_clear(room, x, y, goal_x, goal_y):
        index = routes.first[row * stride + column]
        while routes.signposts[index].hub != hub:
            index += 1
        if routes.signposts[index].cost == 0:
            return False, 0.0, 0.0
        column, row = next_cell(routes.signposts[index].x, routes.signposts[index].y, column, row)
        goal_x, goal_y = column + 0.5, row + 0.5
    return True, goal_x, goal_y
