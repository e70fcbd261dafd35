"""Paths that keep out of sight.

A path costs its length, weighted by the ground's travel cost, plus `caution` times the length that any threat
sees. A* finds the cheapest way along the links, and `legs.py` then improves it.
"""

import math
from typing import NamedTuple

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, pop, push
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.joining import join, nearest_spot
from fieldcraft.core.tactics.legs import Danger, find_danger, improve_path, list_all_windows, seen_length
from fieldcraft.core.tactics.searches import OWN_SEARCH, Searches
from fieldcraft.core.tactics.shadows import list_windows_near
from fieldcraft.core.tactics.sight import can_walk, line_cost, sees
from fieldcraft.core.tactics.spaces import contains, nearest_on_outline, to_lattice
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables
from fieldcraft.core.tactics.walking import clear_search, heap_of, list_promising_links, trace_back

_GREED = 1.1  # A* multiplies its estimates by this; it settles fewer spots, and may find a slightly worse way
_NEAR_SLACK = 1.01  # a window counts as near a spot within this many times its longest link, for rounding


class _Goal(NamedTuple):
    x: float
    y: float
    in_sight: float  # all the ground this near to it is seen


@kernel
def find_hidden_path(
    tables: TacticalTables,
    searches: Searches,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    threats: Floats,
    caution: float,
    points: Floats,
) -> int:
    """Write a path's corners, from its start to its goal, to `points`, as many as fit. Returns how many.

    There are none if there is no path. An end at which the body does not fit is moved to where it does, so
    the body can walk every leg. `threats` and `points` are arrays of shape (n, 2).
    """
    if len(tables.spots) == 0:
        return 0
    x0, y0 = _where_body_fits(tables, x0, y0)
    x1, y1 = _where_body_fits(tables, x1, y1)
    danger = find_danger(tables, searches, threats, caution, x0, y0)
    straight = math.inf
    if can_walk(tables, x0, y0, x1, y1):
        seen, _ = seen_length(tables, searches, danger.windows, danger.watchers, x0, y0, x1, y1)
        straight = line_cost(tables, x0, y0, x1, y1) + danger.caution * seen
    clear_search(searches, OWN_SEARCH, x0, y0)
    last = NO_SPOT
    if straight > length(x1 - x0, y1 - y0):
        last = _search(
            tables, searches, danger, _describe_goal(tables, searches, danger, threats, x1, y1), straight
        )
    if last == NO_SPOT and straight == math.inf:
        return 0
    count = trace_back(tables, searches, OWN_SEARCH, last, x1, y1)
    count = min(improve_path(tables, searches, danger, count, tables.spacing / 2), len(points))
    for corner in range(count):
        points[corner, 0], points[corner, 1] = searches.corners[corner].x, searches.corners[corner].y
    return count


@kernel
def _where_body_fits(tables: TacticalTables, x: float, y: float) -> tuple[float, float]:
    if contains(tables.body, x, y):
        return x, y
    near_x, near_y = nearest_on_outline(tables.body, x, y)
    spot = tables.spots[nearest_spot(tables, x, y)]
    is_nearer = length(near_x - x, near_y - y) <= length(spot.x - x, spot.y - y)
    return (near_x, near_y) if is_nearer and contains(tables.body, near_x, near_y) else (spot.x, spot.y)


@kernel
def _search(tables: TacticalTables, searches: Searches, danger: Danger, goal: _Goal, least: float) -> int:
    """A* from the origin of OWN_SEARCH. Returns the last spot of a way cheaper than `least`, or NO_SPOT."""
    state, heap = searches.states[OWN_SEARCH], heap_of(searches, OWN_SEARCH)
    costs, arrivals = searches.distances[OWN_SEARCH], searches.arrivals
    x1, y1 = goal.x, goal.y
    for place in range(join(tables, searches, state.x, state.y)):
        index = searches.joined[place]
        spot, arrival = tables.spots[index], arrivals[index]
        seen, arrival.watchers = seen_length(
            tables, searches, danger.windows, danger.watchers, state.x, state.y, spot.x, spot.y
        )
        arrival.margin = 0.0
        costs[index] = searches.join_costs[place] + danger.caution * seen
        searches.parents[OWN_SEARCH, index] = NO_SPOT
        state.waiting = push(
            heap, state.waiting, index, costs[index] + _estimate(tables, danger, goal, index)
        )
    exits = join(tables, searches, x1, y1)
    for place in range(exits):
        arrivals[searches.joined[place]].exit_cost = searches.join_costs[place]

    last = NO_SPOT
    while state.waiting > 0 and heap.keys[0] < least:
        index, state.waiting = pop(heap, state.waiting)
        searches.order[OWN_SEARCH, state.settled] = index
        state.settled += 1
        spot, arrival = tables.spots[index], arrivals[index]
        if arrival.exit_cost < math.inf:
            list_all_windows(searches, danger.windows)
            seen, _ = seen_length(tables, searches, danger.windows, arrival.watchers, spot.x, spot.y, x1, y1)
            cost = costs[index] + arrival.exit_cost + danger.caution * seen
            if cost < least:
                last, least = index, cost
        if spot.end_link > spot.first_link:
            _follow_links(tables, searches, danger, goal, index)
    for place in range(exits):
        arrivals[searches.joined[place]].exit_cost = math.inf
    list_all_windows(searches, danger.windows)
    return last


@kernel
def _describe_goal(
    tables: TacticalTables, searches: Searches, danger: Danger, threats: Floats, x: float, y: float
) -> _Goal:
    is_seen = False
    for threat in range(len(threats)):
        is_seen = is_seen or sees(tables, threats[threat, 0], threats[threat, 1], x, y)
    lattice_x, lattice_y = to_lattice(tables.sight, x, y)
    _, margin = list_windows_near(searches, danger.windows, lattice_x, lattice_y, math.inf)
    return _Goal(x, y, margin * tables.sight.unit if is_seen else 0.0)


@kernel
def _estimate(tables: TacticalTables, danger: Danger, goal: _Goal, index: int) -> float:
    """The cost from a spot to the goal is about the straight walk, with its last stretch in sight."""
    walk = length(goal.x - tables.spots[index].x, goal.y - tables.spots[index].y)
    return _GREED * (walk + danger.caution * min(walk, goal.in_sight))


@kernel
def _follow_links(
    tables: TacticalTables, searches: Searches, danger: Danger, goal: _Goal, index: int
) -> None:
    """Reach out from a spot that has been settled. Far from every window, its links are all seen or hidden."""
    state, heap = searches.states[OWN_SEARCH], heap_of(searches, OWN_SEARCH)
    costs, spots, links = searches.distances[OWN_SEARCH], tables.spots, tables.links
    spot, arrival = spots[index], searches.arrivals[index]
    farthest = spots[links[spot.end_link - 1].spot]
    reach = _NEAR_SLACK * length(farthest.x - spot.x, farthest.y - spot.y)
    near, margin = 0, arrival.margin
    if margin <= reach:
        x, y = to_lattice(tables.sight, spot.x, spot.y)
        near, margin = list_windows_near(searches, danger.windows, x, y, reach / tables.sight.unit)
        margin *= tables.sight.unit
    cost_here, waiting = costs[index], state.waiting
    for place in range(list_promising_links(tables, searches, OWN_SEARCH, index)):
        link = links[searches.promising[place]]
        other, cost = int(link.spot), cost_here + float(link.cost)
        if (costs[other] < math.inf) & (heap.places[other] == ABSENT):  # it is settled
            continue
        end = spots[other]
        distance = length(end.x - spot.x, end.y - spot.y)
        seen, watchers = distance * (arrival.watchers > 0), arrival.watchers
        if near > 0:
            seen, watchers = seen_length(tables, searches, near, watchers, spot.x, spot.y, end.x, end.y)
        cost += danger.caution * seen
        if cost < costs[other]:
            costs[other] = cost
            searches.parents[OWN_SEARCH, other] = index
            searches.arrivals[other].watchers = watchers
            searches.arrivals[other].margin = margin - distance
            waiting = push(heap, waiting, other, cost + _estimate(tables, danger, goal, other))
    state.waiting = waiting
