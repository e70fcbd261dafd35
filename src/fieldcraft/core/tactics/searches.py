"""The scratch memory of one thread's searches on a tactical map. No answer depends on what it holds."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.heap import ABSENT
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.core.tactics.tables import TacticalTables

KEPT_SEARCHES = 4  # `search_from` hands out the numbers below this
OWN_SEARCH = KEPT_SEARCHES  # for the kernels that finish with their search before they return
UNKNOWN = -1  # in `Searches.is_seen`

_MAX_WINDOWS = 4096
_SPARE_CORNERS = 64  # of a polyline, beyond one for each spot


class Search:
    """The state of one run of Dijkstra's algorithm, which can be resumed."""

    x: float  # its origin; NaN if it has none
    y: float
    last_use: int  # higher for the search that was asked for more recently
    settled: int  # how many spots have their final distance
    waiting: int  # how many spots are in its heap


class Route:
    """Which route `Searches.route_spots` follows."""

    x0: float  # NaN if none
    y0: float
    x1: float
    y1: float
    samples: int  # how many of `route_spots` are in use


class Window:
    """An edge of a shadow: the ray that carries on from a threat past a corner."""

    x: float  # the corner
    y: float
    run: float  # from the threat to the corner
    rise: float


class Searches(NamedTuple):
    """All that one thread's kernels write. It suits one map, whatever the state of its doors."""

    states: Table[Search]
    distances: Floats  # [search, spot]: the least cost found so far, or infinity
    parents: NDArray[np.int32]  # [search, spot]: the spot before it, or NO_SPOT if it joins the origin
    order: NDArray[np.int32]  # [search]: the settled spots, nearest first
    heap_items: Ints  # [search]: the three arrays of a `Heap`
    heap_keys: Floats
    heap_places: Ints
    joined: Ints  # the spots at which the latest point joined the links
    join_costs: Floats  # beside `joined`
    corners: Floats  # (corner, xy): a polyline that is being improved
    leg_costs: Floats  # for each of `corners`, the cost of the leg that ends there
    route: Table[Route]  # one row
    route_spots: NDArray[np.int32]  # the spots nearest to evenly spaced points of the route
    is_seen: NDArray[np.int8]  # for each spot, whether a threat sees it: 0, 1 or UNKNOWN
    windows: Table[Window]
    crossings: Floats  # the shares of a leg at which it crosses `windows`


def new_searches(tables: TacticalTables) -> Searches:
    """Scratch memory for one thread."""
    count = len(tables.spots)
    shape = (KEPT_SEARCHES + 1, count)
    return Searches(
        states=table(Search, shape[0], x=math.nan),
        distances=np.full(shape, math.inf),
        parents=np.zeros(shape, np.int32),
        order=np.zeros(shape, np.int32),
        heap_items=np.zeros(shape, np.int64),
        heap_keys=np.zeros(shape),
        heap_places=np.full(shape, ABSENT, np.int64),
        joined=np.zeros(count, np.int64),
        join_costs=np.zeros(count),
        corners=np.zeros((count + _SPARE_CORNERS, 2)),
        leg_costs=np.zeros(count + _SPARE_CORNERS),
        route=table(Route, 1, x0=math.nan),
        route_spots=np.zeros(count + _SPARE_CORNERS, np.int32),
        is_seen=np.zeros(count, np.int8),
        windows=table(Window, _MAX_WINDOWS),
        crossings=np.zeros(_MAX_WINDOWS + 1),
    )


def forget_searches(searches: Searches) -> None:
    """Drop all that has been found. Call it when a door has opened or closed."""
    columns(searches.states)["x"] = math.nan
    columns(searches.route)["x0"] = math.nan
