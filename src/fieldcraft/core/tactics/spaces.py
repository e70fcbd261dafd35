"""Exact tests of points and straight lines against a `Space`.

The ends of a line are rounded to the lattice, as `Terrain.line_of_sight` rounds them. Differences are then
exact, and so a cross product is exactly zero for points in a row. A line may graze a corner or run along a
wall, but not pass between two walls that touch. It may not touch a closed door.
"""

import math

import numpy as np

from fieldcraft.core.geometry import project
from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.grids import column_at, grid_line, is_on_grid, row_at, share_on_leaving
from fieldcraft.core.tactics.tables import PROBE_X, PROBE_Y, DoorBox, Space

NO_EDGE = -1
TOLERANCE = 1.0  # lattice units; a point this near an edge is on it, since rounding may have moved either


@kernel
def is_clear(space: Space, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a straight line stays inside a space. The answer is the same from either end."""
    if x1 < x0 or (x1 == x0 and y1 < y0):
        x0, y0, x1, y1 = x1, y1, x0, y0
    ax, ay = on_lattice(space, x0, y0)
    bx, by = on_lattice(space, x1, y1)
    return (
        is_on_grid(space.grid, ax, ay)
        and is_on_grid(space.grid, bx, by)
        and exit_edge(space, ax, ay, bx, by) == NO_EDGE
        and _starts_inside(space, ax, ay, bx, by)
        and not meets_door(space, x0, y0, x1, y1)
    )


@kernel
def contains(space: Space, x: float, y: float) -> bool:
    """Whether a point is inside a space or on its outline."""
    ax, ay = on_lattice(space, x, y)
    return (
        is_on_grid(space.grid, ax, ay)
        and _starts_inside(space, ax, ay, ax, ay)
        and not meets_door(space, x, y, x, y)
    )


@kernel
def meets_door(space: Space, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a straight line touches a closed door, or lies inside one."""
    if len(space.doors) == 0:
        return False
    ax, ay = to_lattice(space, x0, y0)
    bx, by = to_lattice(space, x1, y1)
    for index in range(len(space.doors)):
        door = space.doors[index]
        is_apart = max(ax, bx) < door.left or min(ax, bx) > door.right
        is_apart = is_apart or max(ay, by) < door.top or min(ay, by) > door.bottom
        if not is_apart and _meets_one_door(space, door, ax, ay, bx, by):
            return True
    return False


@kernel
def nearest_on_outline(space: Space, x: float, y: float) -> tuple[float, float]:
    """The nearest point of a space's outline. A point off the grid is first moved to the grid's border."""
    grid = space.grid
    x, y = to_lattice(space, x, y)
    x = min(x, grid.left + grid.columns * grid.side) if x > grid.left else grid.left
    y = min(y, grid.top + grid.rows * grid.side) if y > grid.top else grid.top
    least, nearest_x, nearest_y = math.inf, x, y
    reach = grid.side / 4
    while least > reach * reach:
        reach *= 2
        for row in range(row_at(grid, y - reach), row_at(grid, y + reach) + 1):
            first = space.cells[row * grid.columns + column_at(grid, x - reach)].first_edge
            end = space.cells[row * grid.columns + column_at(grid, x + reach) + 1].first_edge
            for place in range(first, end):
                px, py = vertex_at(space, int(space.edges[place]))
                qx, qy = vertex_at(space, int(space.edges[place]) + 1)
                along, squared = project(x, y, px, py, qx, qy)
                if squared < least:
                    least = squared
                    nearest_x, nearest_y = px + along * (qx - px), py + along * (qy - py)
    return to_level(space, nearest_x, nearest_y)


@kernel
def to_lattice(space: Space, x: float, y: float) -> tuple[float, float]:
    """Convert level coordinates to lattice coordinates, without rounding."""
    return (x - space.origin_x) / space.unit, (y - space.origin_y) / space.unit


@kernel
def to_level(space: Space, x: float, y: float) -> tuple[float, float]:
    """Convert lattice coordinates to level coordinates."""
    return x * space.unit + space.origin_x, y * space.unit + space.origin_y


@kernel
def vertex_at(space: Space, index: int) -> tuple[float, float]:
    """A vertex of the outline, in lattice units."""
    vertex = space.vertices[index]
    return float(vertex.x), float(vertex.y)


@kernel
def side_of(x0: float, y0: float, x1: float, y1: float, x: float, y: float) -> float:
    """Positive if (x, y) is to the left of the line from (x0, y0) to (x1, y1), and zero if it is on it."""
    return (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)


@kernel
def on_lattice(space: Space, x: float, y: float) -> tuple[float, float]:
    """Convert level coordinates to the nearest point of the lattice."""
    x, y = to_lattice(space, x, y)
    return float(np.floor(x + 0.5)), float(np.floor(y + 0.5))


@kernel
def exit_edge(space: Space, ax: float, ay: float, bx: float, by: float) -> int:
    """An edge by which a line between two lattice points on the grid goes outside, or NO_EDGE."""
    line = grid_line(space.grid, ax, ay, bx, by)
    share = 0.0
    while share < 1:
        column, row = int(line.x + share * line.run), int(line.y + share * line.rise)
        cell = row * space.grid.columns + column
        for place in range(space.cells[cell].first_edge, space.cells[cell + 1].first_edge):
            if exits_by(space, int(space.edges[place]), ax, ay, bx, by):
                return int(space.edges[place])
        share = max(share, share_on_leaving(line, column, row, int(space.cells[cell].skip))) + line.overshoot
    return NO_EDGE


@kernel
def exits_by(space: Space, edge: int, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether a line between lattice points goes outside through an edge, or through its first corner."""
    px, py = vertex_at(space, edge)
    qx, qy = vertex_at(space, edge + 1)
    p_side = side_of(ax, ay, bx, by, px, py)
    if p_side == 0:
        is_between = (px - ax) * (bx - px) + (py - ay) * (by - py) > 0
        return is_between and _is_in_wedge(space, edge, ax, ay) != _is_in_wedge(space, edge, bx, by)
    return (
        ((p_side < 0) & (side_of(ax, ay, bx, by, qx, qy) > 0))  # one branch, which is seldom taken
        and side_of(px, py, qx, qy, bx, by) < 0 <= side_of(px, py, qx, qy, ax, ay)
        and not is_on_edge(px, py, qx, qy, bx, by)
    )


@kernel
def _starts_inside(space: Space, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether a is inside the outline, or is on it and the line to b does not head straight out.

    It counts the edges between a and its cell's probe, of which the tables say whether it is inside.
    """
    grid = space.grid
    column, row = column_at(grid, ax), row_at(grid, ay)
    cell = row * grid.columns + column
    probe_x, probe_y = grid.left + (column + PROBE_X) * grid.side, grid.top + (row + PROBE_Y) * grid.side
    is_inside = bool(space.cells[cell].is_inside)
    is_on_outline = False
    for place in range(space.cells[cell].first_edge, space.cells[cell + 1].first_edge):
        edge = int(space.edges[place])
        px, py = vertex_at(space, edge)
        qx, qy = vertex_at(space, edge + 1)
        if is_on_edge(px, py, qx, qy, ax, ay):
            if _heads_inside(space, edge, ax, ay, bx, by):
                return True
            is_on_outline = True
        is_inside ^= _do_cross(px, py, qx, qy, ax, ay, probe_x, probe_y)
    return is_inside and not is_on_outline


@kernel
def _heads_inside(space: Space, edge: int, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether a line from a, which is on the edge from p to q, runs along that edge or to its inner side."""
    px, py = vertex_at(space, edge)
    qx, qy = vertex_at(space, edge + 1)
    if is_on_edge(px, py, qx, qy, bx, by):
        return True
    if ax == px and ay == py:
        return _is_in_wedge(space, edge, bx, by)
    if ax == qx and ay == qy:  # the next edge answers for this corner
        return False
    if side_of(px, py, qx, qy, ax, ay) < 0:  # rounding put a just outside, so it must come in by this edge
        return side_of(ax, ay, bx, by, qx, qy) <= 0 <= side_of(ax, ay, bx, by, px, py)
    return side_of(px, py, qx, qy, bx, by) >= 0


@kernel
def _is_in_wedge(space: Space, corner: int, x: float, y: float) -> bool:
    """Whether the direction from a corner to a point is on the inner side of the corner's two edges."""
    ox, oy = vertex_at(space, corner - 1)
    px, py = vertex_at(space, corner)
    qx, qy = vertex_at(space, corner + 1)
    is_left_of_first = side_of(px, py, ox, oy, x, y) <= 0
    is_left_of_second = side_of(px, py, qx, qy, x, y) >= 0
    if side_of(ox, oy, px, py, qx, qy) > 0:
        return is_left_of_first and is_left_of_second
    return is_left_of_first or is_left_of_second


@kernel
def is_on_edge(px: float, py: float, qx: float, qy: float, x: float, y: float) -> bool:
    """Whether (x, y) is within TOLERANCE of the edge from p to q."""
    return (
        abs(side_of(px, py, qx, qy, x, y)) <= TOLERANCE * (abs(qx - px) + abs(qy - py))
        and min(px, qx) - TOLERANCE <= x <= max(px, qx) + TOLERANCE
        and min(py, qy) - TOLERANCE <= y <= max(py, qy) + TOLERANCE
    )


@kernel
def _do_cross(px: float, py: float, qx: float, qy: float, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether two segments cross. A line through the corner between two edges crosses just one of them."""
    parts_edge = (side_of(ax, ay, bx, by, px, py) > 0) != (side_of(ax, ay, bx, by, qx, qy) > 0)
    return parts_edge & ((side_of(px, py, qx, qy, ax, ay) > 0) != (side_of(px, py, qx, qy, bx, by) > 0))


@kernel
def _meets_one_door(space: Space, door: DoorBox, ax: float, ay: float, bx: float, by: float) -> bool:
    is_inside = False
    for index in range(door.first_edge, door.end_edge):
        edge = space.door_edges[index]
        if _do_cross(edge.x0, edge.y0, edge.x1, edge.y1, ax, ay, bx, by):
            return True
        if (edge.y0 > ay) != (edge.y1 > ay):
            is_inside ^= (side_of(edge.x0, edge.y0, edge.x1, edge.y1, ax, ay) > 0) == (edge.y1 > ay)
    return is_inside
