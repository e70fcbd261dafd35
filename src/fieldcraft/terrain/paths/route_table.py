"""A precomputed route table: the way from any cell to any other, in a few look-ups and with no search.

*Hubs* are spread so that every cell is near one. Each hub has a small flow field that reaches the
neighbouring hubs, and a table holds the cost between every two hubs. An agent heads for whichever hub in
reach makes the whole journey cheapest. That total falls with every move, so the agent cannot go round in
circles.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Int8, Int16, Int32, Ints, Table, columns, table
from fieldcraft.terrain.nav_grid import WallDistances, grid_line_of_sight
from fieldcraft.terrain.paths.flow_field import (
    NO_CELL,
    FieldSearch,
    FlowFieldSolver,
    clear_search,
    new_field_search,
    next_cell,
    search_from,
)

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
    plain = new_field_search(np.where(distances > 0, 1.0, math.inf))
    spacing = max(math.sqrt(len(open_cells) / _WANTED_HUBS / _AREA_PER_HUB), 2.0)
    while (fields := _place_hubs(plain, candidates, spacing)) is None:
        spacing *= 2
    if (weights.flat[open_cells] != 1).any():
        _apply_weights(fields, weights)

    first = np.cumsum(np.bincount(fields.cells + 1, minlength=distances.size + 1), dtype=np.int32)
    routes = RouteTable(
        first=first,
        entries=table(RouteEntry, len(fields.cells)),
        hub_costs=np.full((len(fields.starts) - 1,) * 2, _MAX_COST, np.int32),
        reach=_reach(spacing),
    )
    _sort_by_cell(fields, first.copy(), routes)
    np.fill_diagonal(routes.hub_costs, 0)
    links, orders = _links_between_hubs(fields, routes), _sweep_orders(fields, distances.shape[1])
    _find_hub_costs(links, orders, np.zeros_like(orders[0]), routes.hub_costs)
    return routes


class _HubFields(NamedTuple):
    """The flow fields of all hubs, one after another. Each begins with the hub's own cell."""

    starts: Ints  # hub h has the rows from starts[h] up to starts[h + 1]
    cells: NDArray[np.int32]
    entries: Table[RouteEntry]


class _HubLinks(NamedTuple):
    """A graph of hubs: the hubs in each hub's field, and their costs."""

    starts: Ints  # as in `_HubFields`
    hubs: Ints
    costs: Ints


def _reach(spacing: float) -> float:
    """How far a hub's field extends: adjacent hubs are at most two spacings and a step apart."""
    return 2 * spacing + 3


def _place_hubs(search: FieldSearch, candidates: Ints, spacing: float) -> _HubFields | None:
    """Make a hub of each candidate that is not yet within `spacing` of a hub. None if there are too many."""
    reach = _reach(spacing)
    room = _MAX_HUBS * min(
        (2 * math.ceil(reach) + 1) ** 2, len(candidates)
    )  # rows never written cost no memory
    starts, cells, entries = (
        np.zeros(_MAX_HUBS + 1, np.int64),
        np.empty(room, np.int32),
        table(RouteEntry, room),
    )
    is_served = np.zeros(len(search.states), bool)
    hubs = _solve_fields(search, candidates, spacing, reach, is_served, _HubFields(starts, cells, entries))
    if not is_served[candidates].all():
        return None
    return _HubFields(starts[: hubs + 1], cells[: starts[hubs]], cast(Any, entries)[: starts[hubs]])


@entry_point
def _solve_fields(
    search: FieldSearch, candidates: Ints, spacing: float, reach: float, is_served: Bools, fields: _HubFields
) -> int:
    """Place hubs for `_place_hubs` until all candidates are served or there is no room. Returns how many."""
    hub = 0
    for candidate in candidates:
        if not is_served[candidate] and hub < _MAX_HUBS:
            row, column = divmod(candidate, search.stride)
            count = search_from(search, column + 0.5, row + 0.5, reach, NO_CELL)
            for place in range(count):
                cell = search.listed[place]
                state, entry = search.states[cell], fields.entries[fields.starts[hub] + place]
                is_served[cell] |= state.cost <= spacing
                fields.cells[fields.starts[hub] + place] = cell
                entry.cost, entry.hub = round(state.cost * _COST_SCALE), hub
                entry.x, entry.y = state.heading_x, state.heading_y
            clear_search(search)
            fields.starts[hub + 1] = fields.starts[hub] + count
            hub += 1
    return hub


def _apply_weights(fields: _HubFields, weights: Floats) -> None:
    """Solve each field again over the same cells, so that slow ground does not shrink it."""
    solver = FlowFieldSolver(np.full(weights.shape, math.inf))
    for start, end in pairwise(fields.starts.tolist()):
        covered, entries = fields.cells[start:end].astype(np.int64), columns(fields.entries)[start:end]
        row, column = divmod(int(covered[0]), weights.shape[1])
        solver.set_weights(covered, weights.flat[covered])
        field = solver.solve(column + 0.5, row + 0.5)
        solver.set_weights(covered, math.inf)
        fields.cells[start:end] = field.cells
        entries["cost"] = np.round(field.costs * _COST_SCALE)
        entries[["x", "y"]] = columns(field.headings)


@entry_point
def _sort_by_cell(fields: _HubFields, filled: NDArray[np.int32], routes: RouteTable) -> None:
    """Give each cell its entries, last hub first, but with the cheapest in front."""
    for index in range(len(fields.cells) - 1, -1, -1):
        cell, new = fields.cells[index], fields.entries[index]
        front, back = routes.entries[routes.first[cell]], routes.entries[filled[cell]]
        if filled[cell] > routes.first[cell] and new.cost < front.cost:
            _copy(front, back)
            back = front
        _copy(new, back)
        filled[cell] += 1


@kernel
def _copy(source: RouteEntry, target: RouteEntry) -> None:
    target.cost, target.hub, target.x, target.y = source.cost, source.hub, source.x, source.y


def _links_between_hubs(fields: _HubFields, routes: RouteTable) -> _HubLinks:
    hub_at = np.full(len(routes.first), -1)
    hub_at[fields.cells[fields.starts[:-1]]] = np.arange(len(routes.hub_costs))
    rows = np.flatnonzero((hub_at >= 0)[fields.cells])
    costs = columns(fields.entries)["cost"][rows].astype(np.int64)
    return _HubLinks(np.searchsorted(rows, fields.starts), hub_at[fields.cells[rows]], costs)


def _sweep_orders(fields: _HubFields, stride: int) -> Ints:
    """The hubs in the order of each diagonal direction."""
    y, x = np.divmod(fields.cells[fields.starts[:-1]], stride)
    return np.argsort([x + y, x - y, -x - y, y - x], axis=1, kind="stable")


@entry_point
def _find_hub_costs(links: _HubLinks, orders: Ints, changed_in: Ints, hub_costs: NDArray[np.int32]) -> None:
    """Bellman and Ford's method on whole rows, which is several times quicker than a search from each hub.

    A sweep follows every route for as long as it keeps to one direction. `changed_in` starts as zeros, and
    holds the last sweep that changed each row.
    """
    sweep = last_change = 0
    while sweep <= last_change:
        sweep += 1
        for hub in orders[sweep % len(orders)]:
            row = hub_costs[hub]
            for link in range(links.starts[hub], links.starts[hub + 1]):
                other, cost = links.hubs[link], links.costs[link]
                if other != hub and changed_in[other] >= sweep - 1:
                    known, is_changed = hub_costs[other], False
                    for start in range(len(row)):
                        is_changed |= known[start] + cost < row[start]
                        row[start] = min(known[start] + cost, row[start])
                    if is_changed:
                        changed_in[hub] = last_change = sweep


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
