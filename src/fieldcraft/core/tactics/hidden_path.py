"""Paths that keep out of sight.

A path costs its length, weighted by the ground's travel cost, plus `caution` times the length that any threat
sees. A* finds the cheapest way along the links. Then corners are dropped and moved wherever that makes the
path cheaper, by exact lines of sight.
"""

import math
from typing import NamedTuple

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, pop, push
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.joining import join, nearest_spot
from fieldcraft.core.tactics.searches import OWN_SEARCH, UNKNOWN, Searches
from fieldcraft.core.tactics.shadows import find_windows, is_in_view, seen_length
from fieldcraft.core.tactics.sight import can_walk, line_cost
from fieldcraft.core.tactics.spaces import contains, nearest_on_outline
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables
from fieldcraft.core.tactics.walking import clear_search, heap_of, trace_back

_ROUNDING = 1 + 1e-9  # a short cut may cost this many times as much, so that corners in a row are dropped


class Danger(NamedTuple):
    """What a path avoids."""

    threats: Floats  # (threat, xy)
    caution: float  # the extra cost of each unit of length that a threat sees
    windows: int  # how many of `Searches.windows` are the threats'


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
    danger = Danger(threats, caution if caution > 0 else 0.0, find_windows(tables, searches, threats))
    straight = _leg_cost(tables, searches, danger, x0, y0, x1, y1, math.inf)
    clear_search(searches, OWN_SEARCH, x0, y0)
    last = NO_SPOT
    if straight > length(x1 - x0, y1 - y0):
        last = _search(tables, searches, danger, x1, y1, straight)
    if last == NO_SPOT and straight == math.inf:
        return 0
    count = trace_back(tables, searches, OWN_SEARCH, last, x1, y1)
    count = min(_improve(tables, searches, danger, count), len(points))
    for corner in range(count):
        points[corner, 0], points[corner, 1] = searches.corners[corner, 0], searches.corners[corner, 1]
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
def _leg_cost(
    tables: TacticalTables,
    searches: Searches,
    danger: Danger,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    limit: float,
) -> float:
    """The exact cost of a straight walk. It is infinite if blocked, and may be if it is over `limit`."""
    cost = line_cost(tables, x0, y0, x1, y1)
    if cost > limit or not can_walk(tables, x0, y0, x1, y1):
        return math.inf
    return cost + danger.caution * seen_length(
        tables, searches, danger.threats, danger.windows, x0, y0, x1, y1
    )


@kernel
def _is_seen(tables: TacticalTables, searches: Searches, danger: Danger, spot: int) -> int:
    if searches.is_seen[spot] == UNKNOWN:
        searches.is_seen[spot] = is_in_view(
            tables, danger.threats, tables.spots[spot].x, tables.spots[spot].y
        )
    return int(searches.is_seen[spot])


@kernel
def _search(
    tables: TacticalTables, searches: Searches, danger: Danger, x1: float, y1: float, least: float
) -> int:
    """A* from the origin of OWN_SEARCH. Returns the last spot of a way cheaper than `least`, or NO_SPOT."""
    state, heap = searches.states[OWN_SEARCH], heap_of(searches, OWN_SEARCH)
    costs, parents = searches.distances[OWN_SEARCH], searches.parents[OWN_SEARCH]
    spots, links = tables.spots, tables.links
    for index in range(len(spots)):
        searches.is_seen[index] = UNKNOWN
    waiting = 0
    for place in range(join(tables, searches, state.x, state.y)):
        index = searches.joined[place]
        spot = spots[index]
        costs[index] = _leg_cost(tables, searches, danger, state.x, state.y, spot.x, spot.y, math.inf)
        parents[index] = NO_SPOT
        waiting = push(heap, waiting, index, costs[index] + length(x1 - spot.x, y1 - spot.y))
    exits = join(tables, searches, x1, y1)
    last = NO_SPOT
    while waiting > 0 and heap.keys[0] < least:
        index, waiting = pop(heap, waiting)
        searches.order[OWN_SEARCH, state.settled] = index
        state.settled += 1
        spot = spots[index]
        for place in range(exits):
            if searches.joined[place] == index:
                cost = costs[index] + _leg_cost(tables, searches, danger, spot.x, spot.y, x1, y1, math.inf)
                if cost < least:
                    last, least = index, cost
        is_seen = _is_seen(tables, searches, danger, index)
        for link in range(spot.first_link, spot.end_link):
            other = int(links[link].spot)
            cost = costs[index] + float(links[link].cost)
            if cost >= costs[other] or (costs[other] < math.inf and heap.places[other] == ABSENT):
                continue
            end = spots[other]
            seen = (is_seen + _is_seen(tables, searches, danger, other)) / 2
            cost += danger.caution * seen * length(end.x - spot.x, end.y - spot.y)
            if cost < costs[other]:
                costs[other] = cost
                parents[other] = index
                waiting = push(heap, waiting, other, cost + length(x1 - end.x, y1 - end.y))
    state.waiting = waiting
    return last


@kernel
def _improve(tables: TacticalTables, searches: Searches, danger: Danger, count: int) -> int:
    """Drop each of `searches.corners` that a cheaper straight leg can skip. Returns how many are left."""
    corners, costs = searches.corners, searches.leg_costs
    kept = 1
    for corner in range(1, count):
        x, y = corners[corner, 0], corners[corner, 1]
        cost = _leg_cost(tables, searches, danger, corners[kept - 1, 0], corners[kept - 1, 1], x, y, math.inf)
        while kept > 1:
            limit = (costs[kept - 1] + cost) * _ROUNDING
            short = _leg_cost(
                tables, searches, danger, corners[kept - 2, 0], corners[kept - 2, 1], x, y, limit
            )
            if short > limit:
                break
            cost = short
            kept -= 1
        corners[kept, 0], corners[kept, 1] = x, y
        costs[kept] = cost
        kept += 1
    return kept
