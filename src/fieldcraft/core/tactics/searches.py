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

_MAX_WINDOWS = 16_384  # of all the threats to one path. A threat has tens, or hundreds among many pillars
_SPARE_CORNERS = 64  # of a path, and samples of a route, beyond one for each spot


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


class Corner:
    """A corner of a path that is being improved."""

    x: float
    y: float
    cost: float  # of the leg that ends here
    watchers: int  # how many threats see it
    is_settled: bool  # whether no move of the present size helps


class Arrival:
    """What the search for a hidden path knows about a spot that it has reached."""

    watchers: int  # how many threats see it
    margin: float  # no window is nearer than this
    exit_cost: float  # of going straight on to the goal, threats aside; infinite unless the goal joins here


class Window:
    """An edge of a shadow, on the lattice of `TacticalTables.sight`. `shadows.py` explains it."""

    x0: float  # its ends, each just inside a wall
    y0: float
    x1: float
    y1: float
    eye_x: float  # the threat
    eye_y: float
    run: float  # along the line through the threat and the corner, with the shadow on the left
    rise: float


class Crossing:
    """Where a walk crosses a window."""

    share: float  # of the walk
    change: int  # in the number of watchers: 1 or -1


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
    promising: Ints  # the links of the spot in hand that may be a better way to where they lead
    corners: Table[Corner]
    route: Table[Route]  # one row
    route_spots: NDArray[np.int32]  # the spots nearest to evenly spaced points of the route
    arrivals: Table[Arrival]  # one for each spot
    windows: Table[Window]
    near_windows: Ints  # the windows that the walk in hand may cross
    crossings: Table[Crossing]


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
        promising=np.zeros(count, np.int64),
        corners=table(Corner, count + _SPARE_CORNERS),
        route=table(Route, 1, x0=math.nan),
        route_spots=np.zeros(count + _SPARE_CORNERS, np.int32),
        arrivals=table(Arrival, count, exit_cost=math.inf),
        windows=table(Window, _MAX_WINDOWS),
        near_windows=np.zeros(_MAX_WINDOWS, np.int64),
        crossings=table(Crossing, _MAX_WINDOWS),
    )


def forget_searches(searches: Searches) -> None:
    """Drop all that has been found. Call it when a door has opened or closed."""
    columns(searches.states)["x"] = math.nan
    columns(searches.route)["x0"] = math.nan
