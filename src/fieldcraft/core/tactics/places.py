"""Questions about one place: how much of a route it overlooks, and where to peek from it."""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.core.tactics.joining import nearest_spot
from fieldcraft.core.tactics.searches import OWN_SEARCH, Corner, Searches
from fieldcraft.core.tactics.sight import line_cost, sees, spots_see
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables
from fieldcraft.core.tactics.walking import last_spot_to, settle_next, start_search, straight_walk, trace_back

PEEK_REACH = 2.5  # spacings of walking; on open ground it takes in the spots a knight's move away

_ROUNDING = 1 + 1e-9  # a short cut may cost this many times as much, so that spots in a row are dropped


@kernel
def overlooks(
    tables: TacticalTables, searches: Searches, spot: int, x0: float, y0: float, x1: float, y1: float
) -> float:
    """The share, 0 to 1, of the shortest route between two points that a spot sees. 0 if there is no route.

    The route is sampled once in each spacing, and a sample counts as seen if its nearest spot is.
    """
    route = searches.route[0]
    if not (route.x0 == x0 and route.y0 == y0 and route.x1 == x1 and route.y1 == y1):
        route.x0, route.y0, route.x1, route.y1 = x0, y0, x1, y1
        route.samples = _sample_route(tables, searches, _find_route(tables, searches, x0, y0, x1, y1))
    seen = 0
    for sample in range(route.samples):
        seen += spots_see(tables, spot, int(searches.route_spots[sample]))
    return seen / max(route.samples, 1)


@kernel
def vantage(
    tables: TacticalTables, searches: Searches, x: float, y: float, threat_x: float, threat_y: float
) -> int:
    """The spot that sees a threat and is the shortest walk from a point, within PEEK_REACH, or NO_SPOT."""
    start_search(tables, searches, OWN_SEARCH, x, y)
    state = searches.states[OWN_SEARCH]
    while state.waiting > 0 and searches.heap_keys[OWN_SEARCH, 0] <= PEEK_REACH * tables.spacing:
        spot = int(searches.heap_items[OWN_SEARCH, 0])
        if sees(tables, tables.spots[spot].x, tables.spots[spot].y, threat_x, threat_y):
            return spot
        settle_next(tables, searches, OWN_SEARCH)
    return NO_SPOT


@kernel
def _find_route(
    tables: TacticalTables, searches: Searches, x0: float, y0: float, x1: float, y1: float
) -> int:
    """Write the route to `corners`, without the zigzags of the links. Returns how many, or 0 for no route."""
    start_search(tables, searches, OWN_SEARCH, x0, y0)
    last, cost = last_spot_to(tables, searches, OWN_SEARCH, x1, y1)
    straight = straight_walk(tables, x0, y0, x1, y1)
    if min(cost, straight) == math.inf or len(tables.spots) == 0:
        return 0
    count = trace_back(tables, searches, OWN_SEARCH, NO_SPOT if straight <= cost else last, x1, y1)
    corners = searches.corners
    kept = 1
    for corner in range(1, count):
        x, y = corners[corner].x, corners[corner].y
        if kept > 1:
            from_x, from_y = corners[kept - 2].x, corners[kept - 2].y
            by_x, by_y = corners[kept - 1].x, corners[kept - 1].y
            bent = line_cost(tables, from_x, from_y, by_x, by_y) + line_cost(tables, by_x, by_y, x, y)
            kept -= straight_walk(tables, from_x, from_y, x, y) <= bent * _ROUNDING
        corners[kept].x, corners[kept].y = x, y
        kept += 1
    return kept


@kernel
def _sample_route(tables: TacticalTables, searches: Searches, count: int) -> int:
    """Fill `route_spots` from the first `count` of `corners`. Returns the number of samples."""
    if count == 0:
        return 0
    corners = searches.corners
    total = 0.0
    for leg in range(1, count):
        total += _leg_length(corners, leg)
    samples = int(min(total / tables.spacing + 1, len(searches.route_spots)))
    leg, passed = 1, 0.0
    for sample in range(samples):
        along = (sample + 0.5) * total / samples
        while leg < count - 1 and passed + _leg_length(corners, leg) < along:
            passed += _leg_length(corners, leg)
            leg += 1
        share = (along - passed) / _leg_length(corners, leg) if along > passed else 0.0
        x = corners[leg - 1].x + share * (corners[leg].x - corners[leg - 1].x)
        y = corners[leg - 1].y + share * (corners[leg].y - corners[leg - 1].y)
        searches.route_spots[sample] = nearest_spot(tables, x, y)
    return samples


@kernel
def _leg_length(corners: Table[Corner], leg: int) -> float:
    return length(corners[leg].x - corners[leg - 1].x, corners[leg].y - corners[leg - 1].y)
