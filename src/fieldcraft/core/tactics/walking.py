"""Walking distances, by Dijkstra's algorithm on the links. A search goes only as far as it has been asked.

A distance is a length weighted by the ground's travel cost. It is infinite where there is no way.
"""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, pop, push
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Ints
from fieldcraft.core.tactics.joining import JOIN_REACH, join, nearest_spot, spot_at
from fieldcraft.core.tactics.searches import KEPT_SEARCHES, Searches, forget_searches, new_searches
from fieldcraft.core.tactics.sight import line_cost
from fieldcraft.core.tactics.spaces import contains, is_clear
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables

__all__ = [
    "Searches",
    "clear_search",
    "forget_searches",
    "heap_of",
    "last_spot_to",
    "list_promising_links",
    "nearest_spot",
    "new_searches",
    "search_from",
    "settle_next",
    "spot_by_rank",
    "spots_within",
    "start_search",
    "straight_walk",
    "trace_back",
    "walk_to",
    "walk_to_spot",
]


@kernel
def search_from(tables: TacticalTables, searches: Searches, x: float, y: float) -> int:
    """The number of a search from a point. It stays valid while up to three other origins are asked for."""
    states = searches.states
    found = -1
    oldest = latest_use = 0
    for search in range(KEPT_SEARCHES):
        latest_use = max(latest_use, states[search].last_use)
        if states[search].x == x and states[search].y == y:
            found = search
        if states[search].last_use < states[oldest].last_use:
            oldest = search
    if found < 0:
        found = oldest
        start_search(tables, searches, found, x, y)
    states[found].last_use = latest_use + 1
    return found


@kernel
def walk_to_spot(tables: TacticalTables, searches: Searches, search: int, spot: int) -> float:
    """The distance along the links from a search's origin to a spot."""
    state = searches.states[search]
    while state.waiting > 0 and searches.heap_keys[search, 0] < searches.distances[search, spot]:
        settle_next(tables, searches, search)
    return float(searches.distances[search, spot])


@kernel
def walk_to(tables: TacticalTables, searches: Searches, search: int, x: float, y: float) -> float:
    """The distance from a search's origin to any point: straight if it can be, or else along the links.

    The distance to a spot is always along the links, so that it is the same here as in a query.
    """
    state, spot = searches.states[search], spot_at(tables, x, y)
    if spot != NO_SPOT:
        return walk_to_spot(tables, searches, search, spot)
    straight = straight_walk(tables, state.x, state.y, x, y)
    if straight <= length(x - state.x, y - state.y):
        return straight
    return min(straight, last_spot_to(tables, searches, search, x, y)[1])


@kernel
def spots_within(tables: TacticalTables, searches: Searches, search: int, limit: float, found: Ints) -> int:
    """Write to `found` the spots at most `limit` away, nearest first, as many as fit. Returns how many."""
    state = searches.states[search]
    while state.waiting > 0 and state.settled < len(found) and searches.heap_keys[search, 0] <= limit:
        settle_next(tables, searches, search)
    count = 0
    while count < min(state.settled, len(found)):
        spot = searches.order[search, count]
        if not searches.distances[search, spot] <= limit:
            break
        found[count] = spot
        count += 1
    return count


@kernel
def spot_by_rank(tables: TacticalTables, searches: Searches, search: int, rank: int, limit: float) -> int:
    """The nearest spot for rank 0, the next for 1, and so on. NO_SPOT if it is more than `limit` away."""
    state = searches.states[search]
    while state.waiting > 0 and state.settled <= rank and searches.heap_keys[search, 0] <= limit:
        settle_next(tables, searches, search)
    if rank >= state.settled or not searches.distances[search, searches.order[search, rank]] <= limit:
        return NO_SPOT
    return int(searches.order[search, rank])


@kernel
def straight_walk(tables: TacticalTables, x0: float, y0: float, x1: float, y1: float) -> float:
    """The cost of walking straight between two points, or infinity if something is in the way.

    If the body does not fit at one of two nearby points, a line over the floor will do.
    """
    distance = length(x1 - x0, y1 - y0)
    if distance == 0:
        return 0.0
    is_near = distance <= JOIN_REACH * tables.spacing
    is_squeezed = is_near and not (contains(tables.body, x0, y0) and contains(tables.body, x1, y1))
    if is_clear(tables.floor if is_squeezed else tables.body, x0, y0, x1, y1):
        return line_cost(tables, x0, y0, x1, y1)
    return math.inf


@kernel
def last_spot_to(
    tables: TacticalTables, searches: Searches, search: int, x: float, y: float
) -> tuple[int, float]:
    """The last spot on the best way along the links to a point, or NO_SPOT, and the whole way's cost."""
    last, least = NO_SPOT, math.inf
    for place in range(join(tables, searches, x, y)):
        spot = searches.joined[place]
        cost = walk_to_spot(tables, searches, search, spot) + searches.join_costs[place]
        if cost < least:
            last, least = spot, cost
    return last, least


@kernel
def trace_back(tables: TacticalTables, searches: Searches, search: int, last: int, x: float, y: float) -> int:
    """Write to `corners` a search's origin, the spots on its way to `last`, and (x, y). Returns how many."""
    count = 2
    spot = last
    while spot != NO_SPOT:
        count += 1
        spot = int(searches.parents[search, spot])
    corners = searches.corners
    corners[0].x, corners[0].y = searches.states[search].x, searches.states[search].y
    corners[count - 1].x, corners[count - 1].y = x, y
    spot = last
    for place in range(count - 2, 0, -1):
        corners[place].x, corners[place].y = tables.spots[spot].x, tables.spots[spot].y
        spot = int(searches.parents[search, spot])
    return count


@kernel
def heap_of(searches: Searches, search: int) -> Heap:
    """The spots that a search has reached but not settled. Their number is its `waiting`."""
    return Heap(searches.heap_items[search], searches.heap_keys[search], searches.heap_places[search])


@kernel
def clear_search(searches: Searches, search: int, x: float, y: float) -> None:
    """Give a search a new origin and no spots. Only the spots that it had reached are touched."""
    state = searches.states[search]
    for place in range(state.settled):
        searches.distances[search, searches.order[search, place]] = math.inf
    for place in range(state.waiting):
        spot = searches.heap_items[search, place]
        searches.distances[search, spot] = math.inf
        searches.heap_places[search, spot] = ABSENT
    state.x, state.y = x, y
    state.settled = state.waiting = 0


@kernel
def start_search(tables: TacticalTables, searches: Searches, search: int, x: float, y: float) -> None:
    """Begin a search again, from the spots at which a point joins the links."""
    clear_search(searches, search, x, y)
    state, heap = searches.states[search], heap_of(searches, search)
    for place in range(join(tables, searches, x, y)):
        spot, cost = searches.joined[place], searches.join_costs[place]
        searches.distances[search, spot] = cost
        searches.parents[search, spot] = NO_SPOT
        state.waiting = push(heap, state.waiting, spot, cost)


@kernel
def list_promising_links(tables: TacticalTables, searches: Searches, search: int, spot: int) -> int:
    """List in `promising` a spot's links that shorten the way to where they lead. Returns how many.

    Doing this first leaves out a branch for each link, which the processor could not predict.
    """
    distances, links, promising = searches.distances[search], tables.links, searches.promising
    distance = distances[spot]
    count = 0
    for index in range(tables.spots[spot].first_link, tables.spots[spot].end_link):
        promising[count] = index
        count += distance + float(links[index].cost) < distances[links[index].spot]
    return count


@kernel
def settle_next(tables: TacticalTables, searches: Searches, search: int) -> None:
    """One step of Dijkstra's algorithm: settle the nearest waiting spot, and follow its links."""
    state, heap = searches.states[search], heap_of(searches, search)
    distances, parents, links = searches.distances[search], searches.parents[search], tables.links
    spot, waiting = pop(heap, state.waiting)
    searches.order[search, state.settled] = spot
    state.settled += 1
    distance = distances[spot]
    for place in range(list_promising_links(tables, searches, search, spot)):
        link = links[searches.promising[place]]
        other, cost = int(link.spot), distance + float(link.cost)
        distances[other] = cost
        parents[other] = spot
        waiting = push(heap, waiting, other, cost)
    state.waiting = waiting
