"""What a CALL instruction does: each function of places that needs the tactical map."""

import math

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import NONE, SCALE, TacticalFunction
from fieldcraft.brains.vm.tactics.queries import ask
from fieldcraft.brains.vm.tactics.state import Tactics
from fieldcraft.brains.vm.tactics.team_memory import recall
from fieldcraft.brains.vm.teams import write_place
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.places import overlooks, vantage
from fieldcraft.core.tactics.sight import sees
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalSpot
from fieldcraft.core.tactics.walking import nearest_spot, search_from, walk_to, walk_to_spot


@entry_point
def answer_call(tactics: Tactics, row: int, function: int, stack: int) -> float:
    """The result of a TacticalFunction for an agent, whose operands are on its stack from the slot `stack`.

    With a missing place, a distance is infinite, a place is missing, and any other result is 0.
    """
    values = tactics.pool.values[row]
    first = int(values[stack])
    match function:
        case TacticalFunction.QUERY:
            return float(ask(tactics, row, first, stack + 1))
        case TacticalFunction.SEES:
            other = int(values[stack + 1])
            if not (is_known(values, first) and is_known(values, other)):
                return 0.0
            is_seen = sees(tactics.tables, values[first], values[first + 1], values[other], values[other + 1])
            return 1.0 if is_seen else 0.0
        case TacticalFunction.WALK:
            return _walk(tactics, values, first, int(values[stack + 1])) * float(values[SCALE])
        case TacticalFunction.DETOUR:
            detour = _detour(tactics, values, first, int(values[stack + 1]), int(values[stack + 2]))
            return detour * float(values[SCALE])
        case TacticalFunction.VANTAGE:
            return float(_vantage(tactics, values, first, int(values[stack + 1]), int(values[stack + 2])))
    if not is_known(values, first):
        return 0.0
    spot = _candidate_at(tactics, values, first)
    if spot == NO_SPOT:
        spot = nearest_spot(tactics.tables, values[first], values[first + 1])
    match function:
        case TacticalFunction.OVERLOOKS:
            return _overlooks(tactics, values, spot, int(values[stack + 1]), int(values[stack + 2]))
        case TacticalFunction.BELIEF | TacticalFunction.SIGHTINGS | TacticalFunction.LOSSES:
            return recall(tactics, tactics.members[row].team, function, spot)
    return _measure(tactics.tables.spots[spot], function)


@kernel
def _candidate_at(tactics: Tactics, values: Floats, place: int) -> int:
    """The spot of the query's candidate if the place is there, which saves looking for it. Else NO_SPOT."""
    spot = tactics.search[0].spot
    if spot == NO_SPOT:
        return NO_SPOT
    there = tactics.tables.spots[spot]
    return spot if there.x == values[place] and there.y == values[place + 1] else NO_SPOT


@kernel
def _walk(tactics: Tactics, values: Floats, start: int, end: int) -> float:
    if not (is_known(values, start) and is_known(values, end)):
        return math.inf
    tables, searches = tactics.tables, tactics.searches
    search = search_from(tables, searches, values[start], values[start + 1])
    spot = _candidate_at(tactics, values, end)
    if spot != NO_SPOT:
        return walk_to_spot(tables, searches, search, spot)
    return walk_to(tables, searches, search, values[end], values[end + 1])


@kernel
def _detour(tactics: Tactics, values: Floats, place: int, start: int, end: int) -> float:
    route = tactics.route[0]
    x0, y0, x1, y1 = values[start], values[start + 1], values[end], values[end + 1]
    is_measured = route.x0 == x0 and route.y0 == y0 and route.x1 == x1 and route.y1 == y1
    by_place = 0.0
    for leg in range(2 if is_measured else 3):  # a loop, so that `_walk` is compiled once
        cost = _walk(tactics, values, end if leg == 1 else start, end if leg == 2 else place)
        if leg == 2:
            route.x0, route.y0, route.x1, route.y1 = x0, y0, x1, y1
            route.cost = cost
        else:
            by_place += cost
    return max(by_place - float(route.cost), 0.0) if max(by_place, route.cost) < math.inf else math.inf


@kernel
def _overlooks(tactics: Tactics, values: Floats, spot: int, start: int, end: int) -> float:
    if not (is_known(values, start) and is_known(values, end)):
        return 0.0
    x0, y0, x1, y1 = values[start], values[start + 1], values[end], values[end + 1]
    return overlooks(tactics.tables, tactics.searches, spot, x0, y0, x1, y1)


@kernel
def _vantage(tactics: Tactics, values: Floats, cover: int, threat: int, result: int) -> int:
    values[result] = math.inf
    if is_known(values, cover) and is_known(values, threat):
        x, y = values[cover], values[cover + 1]
        spot = vantage(tactics.tables, tactics.searches, x, y, values[threat], values[threat + 1])
        if spot != NO_SPOT:
            found = tactics.tables.spots[spot]
            write_place(values, result, (found.x, found.y, values[cover + 2]), NONE)
    return result


@kernel
def _measure(spot: TacticalSpot, function: int) -> float:
    match function:
        case TacticalFunction.WIDTH:
            return float(spot.width)
        case TacticalFunction.CURVATURE:
            return float(spot.curvature)
        case TacticalFunction.CLEARANCE:
            return float(spot.clearance)
        case TacticalFunction.EXPOSURE:
            return float(spot.exposure)
        case TacticalFunction.TRAFFIC:
            return float(spot.traffic)
    raise ValueError("The bytecode calls an unknown function.")
