"""How much of a straight walk some threats can see, exactly.

Along a walk, the view from a threat begins or ends only at a *window*: the ray that carries on past a corner
which the threat sees in silhouette. So a walk is cut where it crosses windows, and one line of sight to the
middle of each piece answers for the whole piece.
"""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.searches import Searches
from fieldcraft.core.tactics.sight import sees
from fieldcraft.core.tactics.spaces import side_of, to_lattice, to_level, vertex_at
from fieldcraft.core.tactics.tables import TacticalTables

_SHORT_OF_DOOR = 4.0  # lattice units; sight may not touch a door, so its corner is tested from this far off
_GRAZE = -1e-6  # of the distance from the threat; a window starts this early, for walks that touch its corner


@kernel
def is_in_view(tables: TacticalTables, threats: Floats, x: float, y: float) -> bool:
    """Whether any of `threats`, an array of (threat, xy), sees a point."""
    for threat in range(len(threats)):  # noqa: SIM110 - a kernel cannot hold a generator
        if sees(tables, threats[threat, 0], threats[threat, 1], x, y):
            return True
    return False


@kernel
def find_windows(tables: TacticalTables, searches: Searches, threats: Floats) -> int:
    """Write the threats' windows to `searches.windows`, as many as fit. Returns how many."""
    space = tables.sight
    count = 0
    for threat in range(len(threats)):
        threat_x, threat_y = threats[threat, 0], threats[threat, 1]
        x, y = to_lattice(space, threat_x, threat_y)
        for index in range(len(tables.reflex_corners)):
            corner = int(tables.reflex_corners[index])
            ox, oy = vertex_at(space, corner - 1)
            px, py = vertex_at(space, corner)
            qx, qy = vertex_at(space, corner + 1)
            if side_of(x, y, px, py, ox, oy) * side_of(x, y, px, py, qx, qy) >= 0:
                count = _add_window(tables, searches, count, threat_x, threat_y, px, py, 0.0)
        for index in range(len(space.door_edges)):
            edge = space.door_edges[index]
            count = _add_window(tables, searches, count, threat_x, threat_y, edge.x0, edge.y0, _SHORT_OF_DOOR)
    return count


@kernel
def seen_length(
    tables: TacticalTables,
    searches: Searches,
    threats: Floats,
    windows: int,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
) -> float:
    """The length of a straight walk that any threat sees. `windows` is the count from `find_windows`."""
    crossings = searches.crossings
    run, rise = x1 - x0, y1 - y0
    count = 0
    for index in range(windows):
        window = searches.windows[index]
        before = window.run * (y0 - window.y) - window.rise * (x0 - window.x)
        after = window.run * (y1 - window.y) - window.rise * (x1 - window.x)
        if before * after >= 0:
            continue
        share = before / (before - after)
        beyond = (x0 + share * run - window.x) * window.run + (y0 + share * rise - window.y) * window.rise
        if beyond >= _GRAZE * (window.run * window.run + window.rise * window.rise):
            place = count
            while place > 0 and crossings[place - 1] > share:
                crossings[place] = crossings[place - 1]
                place -= 1
            crossings[place] = share
            count += 1
    crossings[count] = 1.0
    seen = start = 0.0
    for piece in range(count + 1):
        middle = (start + crossings[piece]) / 2
        if is_in_view(tables, threats, x0 + middle * run, y0 + middle * rise):
            seen += crossings[piece] - start
        start = crossings[piece]
    return seen * length(run, rise)


@kernel
def _add_window(
    tables: TacticalTables,
    searches: Searches,
    count: int,
    threat_x: float,
    threat_y: float,
    corner_x: float,
    corner_y: float,
    short: float,
) -> int:
    """Add the window at a corner, which is in lattice units, if the threat sees to `short` of the corner."""
    x, y = to_level(tables.sight, corner_x, corner_y)
    run, rise = x - threat_x, y - threat_y
    back = short * tables.sight.unit / length(run, rise) if short > 0 and (run != 0 or rise != 0) else 0.0
    if count == len(searches.windows) or not sees(
        tables, threat_x, threat_y, x - back * run, y - back * rise
    ):
        return count
    window = searches.windows[count]
    window.x, window.y = x, y
    window.run, window.rise = run, rise
    return count + 1
