"""What can be seen from a point, exactly, by triangular expansion: a cone of view is followed from triangle
to triangle, and split at each corner that falls inside it. The work is in proportion to what is seen.
"""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, table
from fieldcraft.terrain.boxes import new_stack
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.mesh import HalfEdge, Mesh, holds, is_listed, leftness, locate


class Cone:
    """A view out through a half-edge, between the rays to the starts of two others."""

    edge: int
    right: int
    left: int


class Eye(NamedTuple):
    """Scratch for one thread. `stand` in some triangles, then `look`."""

    triangles: Ints  # that it stands in
    corners: Ints  # that it sees
    walls: Table[Cone]  # that it sees
    cones: Table[Cone]
    trail: Ints
    stack: Ints


def new_eye(mesh: Mesh) -> Eye:
    size = len(mesh.edges) + len(mesh.corners)
    triangles, corners, trail = np.empty((3, size), np.int64)
    return Eye(triangles, corners, table(Cone, size), table(Cone, size), trail, new_stack())


@kernel
def stand(mesh: Mesh, eye: Eye, x: float, y: float) -> int:
    """Returns how many triangles the eye stands in, which is 0 in a wall."""
    return locate(mesh, eye.stack, x, y, eye.triangles)


@kernel
def _put(cones: Table[Cone], place: int, edge: int, right: int, left: int) -> int:
    cones[place].edge, cones[place].right, cones[place].left = edge, right, left
    return place + 1


@kernel
def look(mesh: Mesh, eye: Eye, standing: int, x: float, y: float) -> tuple[int, int]:
    """Returns how many corners and walls are seen. A corner exactly behind another is not."""
    edges = mesh.edges
    waiting = corners = walls = 0
    for place in range(3 * standing):
        edge = 3 * eye.triangles[place // 3] + place % 3
        side = edges[edge]
        eye.corners[corners] = side.corner
        corners += 1
        is_shared = side.twin != NO_EDGE and is_listed(eye.triangles, standing, side.twin // 3)
        if not is_shared and leftness(side, edges[side.following], x, y) > 0:
            waiting = _put(eye.cones, waiting, edge, edge, side.following)

    while waiting > 0:
        waiting -= 1
        edge, right, left = eye.cones[waiting].edge, eye.cones[waiting].right, eye.cones[waiting].left
        while edges[edge].twin != NO_EDGE:
            edge = edges[edges[edge].twin].following  # the right-hand way on
            apex = edges[edge].following
            if leftness(edges[right], edges[apex], x, y) <= 0:
                edge = apex
            elif leftness(edges[apex], edges[left], x, y) > 0:
                eye.corners[corners] = edges[apex].corner
                corners += 1
                waiting = _put(eye.cones, waiting, apex, apex, left)
                left = apex
        walls = _put(eye.walls, walls, edge, right, left)
    return corners, walls


@kernel
def sees(mesh: Mesh, eye: Eye, standing: int, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a line stays on the floor. It may graze a wall, but not pass between two that touch."""
    for place in range(standing):
        if holds(mesh, eye.triangles[place], x1, y1):
            return True
    # Follow every half-edge that the line touches. They never lead round in a ring, since every vertex is
    # on a wall and the line goes round no obstacle.
    waiting = 0
    for place in range(3 * standing):
        edge = 3 * eye.triangles[place // 3] + place % 3
        twin = mesh.edges[edge].twin
        if twin != NO_EDGE and not is_listed(eye.triangles, standing, twin // 3):
            eye.trail[waiting] = edge
            waiting += 1
    while waiting > 0:
        waiting -= 1
        side = mesh.edges[eye.trail[waiting]]
        if side.twin != NO_EDGE and _touches(side, mesh.edges[side.following], x0, y0, x1 - x0, y1 - y0):
            if holds(mesh, side.twin // 3, x1, y1):
                return True
            eye.trail[waiting] = mesh.edges[side.twin].following
            eye.trail[waiting + 1] = mesh.edges[eye.trail[waiting]].following
            waiting += 2
    return False


@kernel
def _touches(start: HalfEdge, end: HalfEdge, x: float, y: float, run: float, rise: float) -> bool:
    """Whether a ray from (x, y) touches a half-edge."""
    start_side = run * (start.y - y) - rise * (start.x - x)
    end_side = run * (end.y - y) - rise * (end.x - x)
    if start_side == 0 or end_side == 0:
        touched = start if start_side == 0 else end
        return run * (touched.x - x) + rise * (touched.y - y) > 0
    return start_side < 0 < end_side


@kernel
def _hit(mesh: Mesh, wall: Cone, ray: int, x: float, y: float) -> tuple[float, float]:
    """Where a ray meets a wall, as seen from the eye."""
    start = mesh.edges[wall.edge]
    end, run, rise = mesh.edges[start.following], mesh.edges[ray].x - x, mesh.edges[ray].y - y
    slant = run * (end.y - start.y) - rise * (end.x - start.x)
    reach = leftness(start, end, x, y) / slant if slant > 0 else 1.0
    return run * reach, rise * reach


@entry_point
def trace_view(mesh: Mesh, eye: Eye, x: float, y: float, ends: Floats) -> int:
    """Write both ends of each wall in view, from the eye, as (wall, end, xy). Returns how many."""
    _, count = look(mesh, eye, stand(mesh, eye, x, y), x, y)
    for index in range(count):
        wall = eye.walls[index]
        ends[index, 0, 0], ends[index, 0, 1] = _hit(mesh, wall, wall.right, x, y)
        ends[index, 1, 0], ends[index, 1, 1] = _hit(mesh, wall, wall.left, x, y)
    return count


@entry_point
def measure_views(mesh: Mesh, eye: Eye, points: Floats, areas: Floats) -> None:
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        _, count = look(mesh, eye, stand(mesh, eye, x, y), x, y)
        areas[index] = 0.0
        for place in range(count):
            wall = eye.walls[place]
            right_x, right_y = _hit(mesh, wall, wall.right, x, y)
            left_x, left_y = _hit(mesh, wall, wall.left, x, y)
            areas[index] += (right_x * left_y - right_y * left_x) / 2


@entry_point
def trace_lines(mesh: Mesh, eye: Eye, starts: Floats, ends: Floats, is_clear: Bools) -> None:
    for index in range(len(starts)):
        x, y = starts[index, 0], starts[index, 1]
        is_clear[index] = sees(mesh, eye, stand(mesh, eye, x, y), x, y, ends[index, 0], ends[index, 1])
