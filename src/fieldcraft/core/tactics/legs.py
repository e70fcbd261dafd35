"""What the legs of a hidden path cost, and making a path cheaper by dropping and moving its corners.

A leg costs its length, weighted by the ground's travel cost, plus `caution` times the length that any threat
sees. The path is the first rows of `Searches.corners`.
"""

from typing import NamedTuple

from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.searches import Corner, Searches
from fieldcraft.core.tactics.shadows import add_windows, seen_share
from fieldcraft.core.tactics.sight import can_walk, line_cost, sees
from fieldcraft.core.tactics.spaces import contains, on_lattice
from fieldcraft.core.tactics.tables import TacticalTables

_ROUNDING = 1 + 1e-9  # a short cut may cost this many times as much, so that corners in a row are dropped
_MOVES = 4  # the directions in which a corner may move
_MIN_GAIN = 0.02  # steps; a move must save this much
_MAX_SWEEPS = 4  # along the path, with each size of step


class Danger(NamedTuple):
    """What a path avoids."""

    threats: Floats  # (threat, xy)
    caution: float  # the extra cost of each unit of length that a threat sees
    windows: int  # how many of `Searches.windows` are the threats'
    watchers: int  # how many threats see the start


@kernel
def find_danger(
    tables: TacticalTables, searches: Searches, threats: Floats, caution: float, x: float, y: float
) -> Danger:
    """Prepare for paths from a point. A threat in a wall, or whose windows no longer fit, is left out."""
    windows = watchers = 0
    for threat in range(len(threats)):
        threat_x, threat_y = threats[threat, 0], threats[threat, 1]
        if contains(tables.sight, threat_x, threat_y):
            count = add_windows(tables, searches, windows, threat_x, threat_y)
            if count <= len(searches.windows):
                windows = count
                watchers += sees(tables, threat_x, threat_y, x, y)
    list_all_windows(searches, windows)
    return Danger(threats, caution if caution > 0 else 0.0, windows, watchers)


@kernel
def list_all_windows(searches: Searches, windows: int) -> None:
    """Undo `list_windows_near`, since a long leg may cross any window."""
    for index in range(windows):
        searches.near_windows[index] = index


@kernel
def seen_length(
    tables: TacticalTables,
    searches: Searches,
    near: int,
    watchers: int,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
) -> tuple[float, int]:
    """As `seen_share`, but in level coordinates, and as a length."""
    ax, ay = on_lattice(tables.sight, x0, y0)
    bx, by = on_lattice(tables.sight, x1, y1)
    share, watchers = seen_share(searches, near, watchers, ax, ay, bx, by)
    return share * length(x1 - x0, y1 - y0), watchers


@kernel
def improve_path(tables: TacticalTables, searches: Searches, danger: Danger, count: int, step: float) -> int:
    """Make a path of `count` corners cheaper, moving them by `step` and then less. Returns the new count."""
    corners = searches.corners
    corners[0].watchers = danger.watchers
    for index in range(1, count):
        corner = corners[index]
        corner.cost, corner.watchers = _leg(tables, searches, danger, corners[index - 1], corner.x, corner.y)
    while True:
        count = _drop_corners(tables, searches, danger, count)
        if step < tables.detail:
            return count
        for index in range(count):
            corners[index].is_settled = False
        for _ in range(_MAX_SWEEPS):
            for index in range(1, count - 1):
                if not corners[index].is_settled:
                    _move_corner(tables, searches, danger, index, step)
        step /= 2


@kernel
def _leg(
    tables: TacticalTables, searches: Searches, danger: Danger, start: Corner, x: float, y: float
) -> tuple[float, int]:
    """The cost of a leg, whether or not the body can walk it, and the watchers at its end."""
    seen, watchers = seen_length(tables, searches, danger.windows, start.watchers, start.x, start.y, x, y)
    return line_cost(tables, start.x, start.y, x, y) + danger.caution * seen, watchers


@kernel
def _drop_corners(tables: TacticalTables, searches: Searches, danger: Danger, count: int) -> int:
    """Drop each corner that a straight leg can skip at no more cost. Returns how many are left."""
    corners = searches.corners
    kept = 1
    for index in range(1, count):
        x, y, cost = corners[index].x, corners[index].y, corners[index].cost
        while kept > 1:
            start = corners[kept - 2]
            short, _ = _leg(tables, searches, danger, start, x, y)
            if short > (corners[kept - 1].cost + cost) * _ROUNDING:
                break
            if not can_walk(tables, start.x, start.y, x, y):
                break
            cost = short
            kept -= 1
        corners[kept].x, corners[kept].y = x, y
        corners[kept].cost = cost
        corners[kept].watchers = corners[index].watchers
        kept += 1
    return kept


@kernel
def _move_corner(tables: TacticalTables, searches: Searches, danger: Danger, index: int, step: float) -> None:
    """Move a corner one step, if that is cheaper: into its bend, out of it, or along either of its legs."""
    before, corner, after = searches.corners[index - 1], searches.corners[index], searches.corners[index + 1]
    old_x, old_y, old_watchers = corner.x, corner.y, corner.watchers
    limit = corner.cost + after.cost - _MIN_GAIN * step
    back_x, back_y = unit(before.x - old_x, before.y - old_y)
    on_x, on_y = unit(after.x - old_x, after.y - old_y)
    for move in range(_MOVES):
        if move < 2:
            run, rise = unit(back_x + on_x, back_y + on_y)
            if move == 1:
                run, rise = -run, -rise
        else:
            run, rise = (back_x, back_y) if move == 2 else (on_x, on_y)
        corner.x, corner.y = old_x + step * run, old_y + step * rise
        first, corner.watchers = _leg(tables, searches, danger, before, corner.x, corner.y)
        second, _ = _leg(tables, searches, danger, corner, after.x, after.y)
        if (
            first + second < limit
            and can_walk(tables, before.x, before.y, corner.x, corner.y)
            and can_walk(tables, corner.x, corner.y, after.x, after.y)
        ):
            corner.cost, after.cost = first, second
            before.is_settled = after.is_settled = False
            return
    corner.x, corner.y, corner.watchers = old_x, old_y, old_watchers
    corner.is_settled = True
