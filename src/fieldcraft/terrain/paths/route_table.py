"""A precomputed route table: the way from any cell to any other, in a few look-ups and with no search.

*Hubs* are spread so that every cell is near one. Each hub has a small flow field that reaches the
neighbouring hubs, and a table holds the cost between every two hubs. An agent heads for whichever hub in
reach makes the whole journey cheapest. That total falls with every move, so the agent cannot go round in
circles.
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
from fieldcraft.terrain.nav_grid import WallDistances
from fieldcraft.terrain.paths.flow_field import FlowField, FlowFieldSolver, next_cell
from fieldcraft.terrain.visibility import grid_line_of_sight

_WANTED_HUBS = 900
_MAX_HUBS = 3000  # a maze needs many more hubs than open ground of the same area
_AREA_PER_HUB = 1.4  # squared spacings, on open ground
_COST_SCALE = 32.0  # stored costs are whole numbers, this many to a cell
_MAX_COST = 2**31 - 1


class RouteEntry:
    """The cost and the heading from one cell to one hub. `x` and `y` are as in a `Heading`."""

    cost: Int32
    hub: Int16
    x: Int8
    y: Int8


class RouteTable(NamedTuple):
    """Every cell's entries for the hubs in reach, and the costs between hubs."""

    first: NDArray[np.int32]  # cell c has entries[first[c]:first[c + 1]], its nearest hub's first
    entries: Table[RouteEntry]
    hub_costs: NDArray[np.int32]  # [to, from]: the cost between two hubs
    reach: float  # cells; how far a hub's field extends


def build_route_table(weights: Floats, distances: WallDistances) -> RouteTable:
    """Build the table over the open cells, which must be connected. `weights` is as for a flow field."""
    open_cells = np.flatnonzero(distances)
    candidates = open_cells[np.argsort(-distances.flat[open_cells], kind="stable")]
    plain = FlowFieldSolver(np.where(distances > 0, 1.0, math.inf))
    spacing = max(math.sqrt(len(open_cells) / _WANTED_HUBS / _AREA_PER_HUB), 2.0)
    while (fields := _place_hubs(plain, candidates, spacing)) is None:
        spacing *= 2
    if (weights.flat[open_cells] != 1).any():
        fields = _apply_weights(fields, weights)

    counts = np.zeros(distances.size + 1, np.int32)
    for cells, _ in fields:
        counts[cells + 1] += 1
    first = np.cumsum(counts, dtype=np.int32)
    entries = table(RouteEntry, int(first[-1]))
    filled = first.copy()
    hubs = np.array([cells[0] for cells, _ in fields])
    while fields:
        _insert_entries(*fields.pop(), first, filled, entries)
    return RouteTable(first, entries, _costs_between(hubs, first, entries), _reach(spacing))


_HubField = tuple[NDArray[np.int32], Table[RouteEntry]]  # the hub's own cell comes first


def _reach(spacing: float) -> float:
    """How far a hub's field extends: adjacent hubs are at most two spacings and a step apart."""
    return 2 * spacing + 3


def _place_hubs(solver: FlowFieldSolver, candidates: Ints, spacing: float) -> list[_HubField] | None:
    """Make a hub of each candidate that is not yet within `spacing` of a hub. None if there are too many."""
    fields: list[_HubField] = []
    is_served = np.zeros(math.prod(solver.shape), bool)
    for batch in np.array_split(candidates, len(candidates) // 256 + 1):
        for cell in batch[~is_served[batch]].tolist():
            if is_served[cell]:
                continue
            if len(fields) == _MAX_HUBS:
                return None
            field = solver.solve(*_centre(cell, solver), limit=_reach(spacing))
            is_served[field.cells[field.costs <= spacing]] = True
            fields.append(_entries_of(field, len(fields)))
    return fields


def _apply_weights(fields: list[_HubField], weights: Floats) -> list[_HubField]:
    """Solve each field again over the same cells, so that slow ground does not shrink it."""
    solver = FlowFieldSolver(np.full(weights.shape, math.inf))
    weighted = []
    for hub, (cells, _) in enumerate(fields):
        covered = cells.astype(np.int64)
        solver.set_weights(covered, weights.flat[covered])
        weighted.append(_entries_of(solver.solve(*_centre(int(cells[0]), solver)), hub))
        solver.set_weights(covered, math.inf)
    return weighted


def _centre(cell: int, solver: FlowFieldSolver) -> tuple[float, float]:
    row, column = divmod(cell, solver.shape[1])
    return column + 0.5, row + 0.5


def _entries_of(field: FlowField, hub: int) -> _HubField:
    headings, costs = columns(field.headings), np.round(field.costs * _COST_SCALE)
    entries = table(RouteEntry, len(costs), cost=costs, hub=hub, x=headings["x"], y=headings["y"])
    return field.cells.astype(np.int32), entries


@entry_point
def _insert_entries(
    cells: NDArray[np.int32],
    new: Table[RouteEntry],
    first: NDArray[np.int32],
    filled: NDArray[np.int32],
    entries: Table[RouteEntry],
) -> None:
    """Add one hub's entries to their cells, keeping each cell's cheapest in front."""
    for index in range(len(cells)):
        cell = cells[index]
        front, back = entries[first[cell]], entries[filled[cell]]
        if filled[cell] > first[cell] and new[index].cost < front.cost:
            _copy(front, back)
            back = front
        _copy(new[index], back)
        filled[cell] += 1


@kernel
def _copy(source: RouteEntry, target: RouteEntry) -> None:
    target.cost, target.hub, target.x, target.y = source.cost, source.hub, source.x, source.y


def _costs_between(hubs: Ints, first: NDArray[np.int32], entries: Table[RouteEntry]) -> NDArray[np.int32]:
    links = columns(entries)[np.concatenate([np.arange(first[cell], first[cell + 1]) for cell in hubs])]
    origins = np.repeat(np.arange(len(hubs)), first[hubs + 1] - first[hubs])
    graph = sparse.csr_array((links["cost"].astype(float), (links["hub"], origins)), shape=(len(hubs),) * 2)
    return np.minimum(csgraph.dijkstra(graph), _MAX_COST).astype(np.int32)


def min_costs_from_hubs(routes: RouteTable, cells: Ints) -> Floats:
    """An array [hub, i] of about the least cost from anywhere near each hub to each of `cells`."""
    hubs = columns(routes.entries)["hub"][routes.first[cells]]
    return np.asarray(routes.hub_costs[hubs].T / _COST_SCALE - routes.reach / 2)


@kernel
def nearest_hub(routes: RouteTable, cell: int) -> int:
    """The hub that is cheapest to reach from an open cell."""
    return int(routes.entries[routes.first[cell]].hub)


@kernel
def best_route_entry(routes: RouteTable, cell: int, goal_hub: int) -> RouteEntry:
    """The entry to follow from `cell` towards `goal_hub`. Its heading is zero only at that hub."""
    best, least = routes.first[cell], math.inf
    for index in range(routes.first[cell], routes.first[cell + 1]):
        entry = routes.entries[index]
        total = float(int(entry.cost) + int(routes.hub_costs[goal_hub, entry.hub]))
        if total < least and (entry.cost > 0 or entry.hub == goal_hub):
            best, least = index, total
    return routes.entries[best]


@kernel
def final_approach(
    routes: RouteTable, distances: WallDistances, x: float, y: float, goal_x: float, goal_y: float
) -> tuple[bool, float, float]:
    """Near the goal, find a point to walk straight to. Returns whether there is one, and its x and y.

    The point is the goal if that is in sight, or else the first cell in sight on the way from the goal to its
    hub.
    """
    if length(goal_x - x, goal_y - y) > routes.reach:
        return False, 0.0, 0.0
    stride = distances.shape[1]
    column, row = int(goal_x), int(goal_y)
    hub = nearest_hub(routes, row * stride + column)
    while not grid_line_of_sight(distances, x, y, goal_x, goal_y):
        index = routes.first[row * stride + column]
        while routes.entries[index].hub != hub:
            index += 1
        if routes.entries[index].cost == 0:
            return False, 0.0, 0.0
        column, row = next_cell(routes.entries[index].x, routes.entries[index].y, column, row)
        goal_x, goal_y = column + 0.5, row + 0.5
    return True, goal_x, goal_y
