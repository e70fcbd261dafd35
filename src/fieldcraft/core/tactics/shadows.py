"""How much of a straight walk some threats can see, exactly, with no line of sight to any point of it.

Along a walk, a threat's view begins or ends only at a *window*: the segment that carries on from a corner
which the threat sees in silhouette, as far as the next wall. Crossing a window adds or removes one *watcher*,
so it is enough to know how many threats see the start. A point exactly on a window is seen, as in `sees`.
Unless a docstring says otherwise, points here are on the lattice of `tables.sight`.
"""

import math

from fieldcraft.core.geometry import length, project, unit
from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.grids import clamped_index, grid_line, share_on_leaving
from fieldcraft.core.tactics.searches import Searches, Window
from fieldcraft.core.tactics.sight import sees
from fieldcraft.core.tactics.spaces import (
    NO_EDGE,
    exit_edge,
    exits_by,
    is_on_edge,
    on_lattice,
    side_of,
    to_level,
    vertex_at,
)
from fieldcraft.core.tactics.tables import Space, TacticalTables

_INTO_WALL = 4.0  # lattice units; how far a window reaches into the wall at each end, so no walk slips round
_SHORT_OF_DOOR = 4.0  # lattice units; sight may not touch a door, so its corner is tested from this far off


@kernel
def add_windows(tables: TacticalTables, searches: Searches, count: int, x: float, y: float) -> int:
    """Append to `count` windows those of a threat, which is in level coordinates and not in a wall.

    Returns the new count. It is more than `searches.windows` can hold if they did not all fit.
    """
    space = tables.sight
    x, y = on_lattice(space, x, y)
    walls = len(tables.reflex_corners)
    screen = int(space.edges[0])  # the edge that hid the latest corner, and may well hide the next
    for index in range(walls + len(space.door_edges)):
        if index < walls:
            corner = int(tables.reflex_corners[index])
            ox, oy = vertex_at(space, corner - 1)
            px, py = vertex_at(space, corner)
            qx, qy = vertex_at(space, corner + 1)
        else:  # a door's outline runs the other way round
            edge = space.door_edges[index - walls]
            before = space.door_edges[edge.preceding]
            ox, oy, px, py, qx, qy = edge.x1, edge.y1, edge.x0, edge.y0, before.x0, before.y0
        shadow_side = _shadow_side(x, y, ox, oy, px, py, qx, qy)
        if shadow_side == 0:
            continue
        short = 0.0
        if index >= walls:
            short = _SHORT_OF_DOOR / length(px - x, py - y)
        elif exits_by(space, screen, x, y, px, py):
            continue
        else:
            found = exit_edge(space, x, y, px, py)
            if found != NO_EDGE:
                screen = found
                continue
        eye_x, eye_y = to_level(space, x, y)
        near_x, near_y = to_level(space, px - short * (px - x), py - short * (py - y))
        if not sees(tables, eye_x, eye_y, near_x, near_y):
            continue
        if count < len(searches.windows):
            window = searches.windows[count]
            window.eye_x, window.eye_y = x, y
            window.run, window.rise = shadow_side * (px - x), shadow_side * (py - y)
            back_x, back_y = unit(ox - px, oy - py)
            on_x, on_y = unit(qx - px, qy - py)
            window.x0, window.y0 = px + _INTO_WALL * (back_x + on_x), py + _INTO_WALL * (back_y + on_y)
            _end_at_wall(space, window, px, py, shadow_side)
        count += 1
    return count


@kernel
def list_windows_near(
    searches: Searches, windows: int, x: float, y: float, reach: float
) -> tuple[int, float]:
    """List in `near_windows` those within `reach` of a point. Returns how many, and the least distance."""
    count, least = 0, math.inf
    for index in range(windows):
        window = searches.windows[index]
        _, squared = project(x, y, window.x0, window.y0, window.x1, window.y1)
        least = min(least, squared)
        searches.near_windows[count] = index
        count += squared <= reach * reach
    return count, math.sqrt(least)


@kernel
def seen_share(
    searches: Searches, near: int, watchers: int, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, int]:
    """The share of a straight walk that any threat sees, and the watchers at its end.

    It starts with `watchers`, and may cross only the first `near` of `near_windows`.
    """
    crossings = searches.crossings
    count = 0
    for place in range(near):
        window = searches.windows[searches.near_windows[place]]
        before, after = _depth(window, x0, y0), _depth(window, x1, y1)
        first = side_of(x0, y0, x1, y1, window.x0, window.y0)
        last = side_of(x0, y0, x1, y1, window.x1, window.y1)
        if ((before > 0) != (after > 0)) & ((first > 0) != (last > 0)):
            share = before / (before - after)
            slot = count
            while slot > 0 and crossings[slot - 1].share > share:
                crossings[slot].share = crossings[slot - 1].share
                crossings[slot].change = crossings[slot - 1].change
                slot -= 1
            crossings[slot].share = share
            crossings[slot].change = 1 if before > 0 else -1
            count += 1
    seen = start = 0.0
    for slot in range(count):
        seen += (crossings[slot].share - start) * (watchers > 0)
        start = crossings[slot].share
        watchers += crossings[slot].change
    return seen + (1 - start) * (watchers > 0), watchers


@kernel
def _depth(window: Window, x: float, y: float) -> float:
    """Positive on the side of a window's line where the shadow is."""
    return window.run * (y - window.eye_y) - window.rise * (x - window.eye_x)


@kernel
def _shadow_side(x: float, y: float, ox: float, oy: float, px: float, py: float, qx: float, qy: float) -> int:
    """From (x, y), 1 if the corner o, p, q casts a shadow to the left, -1 if to the right, or 0 if neither.

    One of its edges must face the eye, or be seen end on, and the other must face away.
    """
    faces_first = side_of(ox, oy, px, py, x, y) >= 0 or is_on_edge(ox, oy, px, py, x, y)
    faces_second = side_of(px, py, qx, qy, x, y) >= 0 or is_on_edge(px, py, qx, qy, x, y)
    return (int(faces_second) - int(faces_first)) * (side_of(ox, oy, px, py, qx, qy) < 0)


@kernel
def _end_at_wall(space: Space, window: Window, x: float, y: float, shadow_side: int) -> None:
    """Set a window's far end, where the ray from its corner at (x, y) first meets a wall or a door."""
    grid = space.grid
    scale = (grid.columns + grid.rows) * grid.side / length(window.run, window.rise)
    run, rise = shadow_side * scale * window.run, shadow_side * scale * window.rise
    hit = 1.0
    for index in range(len(space.door_edges)):
        edge = space.door_edges[index]
        hit = min(hit, _share_at_edge(window, x, y, run, rise, edge.x1, edge.y1, edge.x0, edge.y0))
    line = grid_line(grid, x, y, x + run, y + rise)
    share = 0.0
    while share < hit:
        column = clamped_index(line.x + share * line.run, grid.columns)
        row = clamped_index(line.y + share * line.rise, grid.rows)
        cell = row * grid.columns + column
        for place in range(space.cells[cell].first_edge, space.cells[cell + 1].first_edge):
            px, py = vertex_at(space, int(space.edges[place]))
            qx, qy = vertex_at(space, int(space.edges[place]) + 1)
            hit = min(hit, _share_at_edge(window, x, y, run, rise, px, py, qx, qy))
        leaving = share_on_leaving(line, column, row, int(space.cells[cell].skip))
        if leaving < share - line.overshoot:  # it has left the grid
            break
        share = max(share, leaving) + line.overshoot
    hit += _INTO_WALL / length(run, rise)
    window.x1, window.y1 = x + hit * run, y + hit * rise


@kernel
def _share_at_edge(
    window: Window, x: float, y: float, run: float, rise: float, px: float, py: float, qx: float, qy: float
) -> float:
    """The share of a window's ray at which it goes out through the edge from p to q, or else infinity."""
    ahead = side_of(px, py, qx, qy, x, y)
    slant = (qy - py) * run - (qx - px) * rise
    is_hit = ((_depth(window, px, py) > 0) != (_depth(window, qx, qy) > 0)) & (ahead > 0) & (slant > 0)
    return ahead / slant if is_hit else math.inf
