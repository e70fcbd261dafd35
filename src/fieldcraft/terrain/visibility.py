"""Line of sight and visibility on the navigation mesh. `nav_grid.py` has the quicker test by cells.

Exact visibility is by triangular expansion: a view cone is followed from triangle to triangle, and split at
each corner inside it, so the work is in proportion to what is seen. A query starts from the *seed* triangles,
which contain the viewpoint. They are the first `seeds` entries of `SightBuffers.triangles`.
"""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, table
from fieldcraft.terrain.bvh import new_stack
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.navmesh import (
    HalfEdge,
    NavMesh,
    is_listed,
    locate_point,
    orientation,
    triangle_contains,
)


class ViewCone:
    """A view out through the half-edge `edge`, between the rays to the starts of `right` and `left`."""

    edge: int
    right: int
    left: int


class SightBuffers(NamedTuple):
    """One thread's scratch arrays and results. Call `locate_viewpoint`, then a query."""

    triangles: Ints  # the seed triangles
    corners: Ints  # the corners in view
    walls: Table[ViewCone]  # the stretches of wall in view
    cones: Table[ViewCone]  # the cones still to follow
    pending: Ints  # the half-edges still to follow
    stack: Ints  # for traversing a bounding volume hierarchy


def new_sight_buffers(mesh: NavMesh) -> SightBuffers:
    """Buffers that are big enough for any query on `mesh`."""
    size = len(mesh.edges) + len(mesh.corners)
    triangles, corners, pending = np.empty((3, size), np.int64)
    walls, cones = table(ViewCone, size), table(ViewCone, size)
    return SightBuffers(triangles, corners, walls, cones, pending, new_stack())


@kernel
def locate_viewpoint(mesh: NavMesh, buffers: SightBuffers, x: float, y: float) -> int:
    """Find the seed triangles of a viewpoint. Returns how many, which is 0 in a wall."""
    return locate_point(mesh, buffers.stack, x, y, buffers.triangles)


@kernel
def _push_cone(cones: Table[ViewCone], place: int, edge: int, right: int, left: int) -> int:
    cones[place].edge, cones[place].right, cones[place].left = edge, right, left
    return place + 1


@kernel
def expand_view(mesh: NavMesh, buffers: SightBuffers, seeds: int, x: float, y: float) -> tuple[int, int]:
    """List the corners and walls in view, and return both counts. A corner behind another is hidden."""
    edges = mesh.edges
    waiting = corners = walls = 0
    for place in range(3 * seeds):
        edge = 3 * buffers.triangles[place // 3] + place % 3
        side = edges[edge]
        buffers.corners[corners] = side.corner
        corners += 1
        is_shared = side.twin != NO_EDGE and is_listed(buffers.triangles, seeds, side.twin // 3)
        if not is_shared and orientation(side, edges[side.following], x, y) > 0:
            waiting = _push_cone(buffers.cones, waiting, edge, edge, side.following)

    while waiting > 0:
        waiting -= 1
        cone = buffers.cones[waiting]
        edge, right, left = cone.edge, cone.right, cone.left
        while edges[edge].twin != NO_EDGE:
            edge = edges[edges[edge].twin].following  # the next triangle's right-hand exit
            apex = edges[edge].following
            if orientation(edges[right], edges[apex], x, y) <= 0:
                edge = apex
            elif orientation(edges[apex], edges[left], x, y) > 0:
                buffers.corners[corners] = edges[apex].corner
                corners += 1
                waiting = _push_cone(buffers.cones, waiting, apex, apex, left)
                left = apex
        walls = _push_cone(buffers.walls, walls, edge, right, left)
    return corners, walls


@kernel
def has_line_of_sight(
    mesh: NavMesh, buffers: SightBuffers, seeds: int, x0: float, y0: float, x1: float, y1: float
) -> bool:
    """Whether a segment stays on the floor. It may graze a wall, but not pass between walls that touch."""
    for place in range(seeds):
        if triangle_contains(mesh, buffers.triangles[place], x1, y1):
            return True
    # Follow every half-edge that the line touches. They never lead round in a ring, since every vertex is
    # on a wall and the line goes round no obstacle.
    waiting = 0
    for place in range(3 * seeds):
        edge = 3 * buffers.triangles[place // 3] + place % 3
        twin = mesh.edges[edge].twin
        if twin != NO_EDGE and not is_listed(buffers.triangles, seeds, twin // 3):
            buffers.pending[waiting] = edge
            waiting += 1
    while waiting > 0:
        waiting -= 1
        side = mesh.edges[buffers.pending[waiting]]
        if side.twin != NO_EDGE and _touches(side, mesh.edges[side.following], x0, y0, x1 - x0, y1 - y0):
            if triangle_contains(mesh, side.twin // 3, x1, y1):
                return True
            buffers.pending[waiting] = mesh.edges[side.twin].following
            buffers.pending[waiting + 1] = mesh.edges[buffers.pending[waiting]].following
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
def _ray_hit(mesh: NavMesh, wall: ViewCone, ray: int, x: float, y: float) -> tuple[float, float]:
    """Where the ray from (x, y) through the start of half-edge `ray` meets a wall, relative to (x, y)."""
    start = mesh.edges[wall.edge]
    end, run, rise = mesh.edges[start.following], mesh.edges[ray].x - x, mesh.edges[ray].y - y
    slant = run * (end.y - start.y) - rise * (end.x - start.x)
    reach = orientation(start, end, x, y) / slant if slant > 0 else 1.0
    return run * reach, rise * reach


@entry_point
def trace_visible_walls(mesh: NavMesh, buffers: SightBuffers, x: float, y: float, ends: Floats) -> int:
    """Write the walls in view to `ends`, as (wall, end, xy) relative to (x, y). Returns how many."""
    _, count = expand_view(mesh, buffers, locate_viewpoint(mesh, buffers, x, y), x, y)
    for index in range(count):
        wall = buffers.walls[index]
        ends[index, 0, 0], ends[index, 0, 1] = _ray_hit(mesh, wall, wall.right, x, y)
        ends[index, 1, 0], ends[index, 1, 1] = _ray_hit(mesh, wall, wall.left, x, y)
    return count


@entry_point
def measure_visible_areas(mesh: NavMesh, buffers: SightBuffers, points: Floats, areas: Floats) -> None:
    """Write to `areas` the area of each point's visibility polygon."""
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        _, count = expand_view(mesh, buffers, locate_viewpoint(mesh, buffers, x, y), x, y)
        areas[index] = 0.0
        for place in range(count):
            wall = buffers.walls[place]
            right_x, right_y = _ray_hit(mesh, wall, wall.right, x, y)
            left_x, left_y = _ray_hit(mesh, wall, wall.left, x, y)
            areas[index] += (right_x * left_y - right_y * left_x) / 2


@entry_point
def trace_lines_of_sight(
    mesh: NavMesh, buffers: SightBuffers, starts: Floats, ends: Floats, is_clear: Bools
) -> None:
    """Write to `is_clear` whether there is a line of sight from each start to its end."""
    for index in range(len(starts)):
        x, y = starts[index, 0], starts[index, 1]
        seeds = locate_viewpoint(mesh, buffers, x, y)
        is_clear[index] = has_line_of_sight(mesh, buffers, seeds, x, y, ends[index, 0], ends[index, 1])
