"""The navigation mesh: a floor as linked triangles in lattice units, and point location in it."""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table, table
from fieldcraft.terrain.bvh import AABB, build_bvh, push_children, spatial_order, squared_distance
from fieldcraft.terrain.delaunay import NO_EDGE, triangulate
from fieldcraft.terrain.geometry import TOO_THIN, Walls, cross, directions
from fieldcraft.terrain.graphs import label_components

NAVMESH_BITS = 30  # the mesh's lattice is at most 2 ** this many units across
TOLERANCE = 1.0  # lattice units; rounding may have moved a wall this far

_FLAT = 1e-9  # radians; a corner that turns less than this is flat
_NUDGE = 1e-3  # lattice units; how far inside the floor `nudge_inside` puts a point


class HalfEdge:
    """One side of a triangle, which lies to its left. Triangle t has the half-edges 3t to 3t + 2."""

    x: float  # of its start
    y: float
    following: int  # the next half-edge of the same triangle
    twin: int  # the reverse half-edge, or NO_EDGE along a wall
    corner: int  # at its start


class Corner:
    """Where one wall ends and the next begins. Walls that touch at a point make a corner on each side."""

    x: float
    y: float
    back_x: float  # the unit vector back along the wall that ends here
    back_y: float
    on_x: float  # the unit vector along the wall that starts here
    on_y: float
    is_reflex: bool  # it juts into the room, or is flat; only then can a shortest path touch it
    edge: int  # the half-edge of the wall that starts here


class NavMesh(NamedTuple):
    """The triangles of a floor, with a bounding volume hierarchy over them."""

    edges: Table[HalfEdge]
    corners: Table[Corner]
    components: Ints  # for each triangle, the connected component of floor that it is in
    boxes: Table[AABB]
    leaves: Ints  # the triangles, in the order of the hierarchy's leaves


def build_navmesh(walls: Walls) -> NavMesh:
    """Triangulate the floor inside `walls`, which are on the lattice and meet only end to end."""
    places, point = np.unique(walls.starts @ (1, 1j), return_inverse=True)
    points = np.column_stack([places.real, places.imag])
    nearby = spatial_order(points)
    nearby = nearby[np.sort(np.unique(nearby, return_index=True)[1])]
    pairs = np.column_stack([point, point[walls.following]])
    whole, wall_edges = triangulate(points.astype(np.int64), pairs, nearby)
    if (wall_edges == NO_EDGE).any():
        raise InputError(TOO_THIN)

    twin = whole.twin.copy()
    twin[twin[wall_edges]] = twin[wall_edges] = NO_EDGE
    inner = np.flatnonzero(twin != NO_EDGE)
    components = label_components(inner // 3, twin[inner] // 3, len(twin) // 3)
    is_floor = np.isin(components, components[wall_edges // 3])
    is_kept = np.repeat(is_floor, 3)
    twin = np.where(twin == NO_EDGE, NO_EDGE, (np.cumsum(is_kept) - 1)[twin])[is_kept]
    starts = points[whole.origin[is_kept]]
    following = np.arange(len(twin)) + np.tile([1, 1, -2], len(twin) // 3)

    # Group half-edges by the corner that they start at. Each group has exactly one wall in it.
    inner, outer = np.flatnonzero(twin != NO_EDGE), np.flatnonzero(twin == NO_EDGE)
    corner = label_components(inner, following[twin[inner]], len(twin))
    leaving, arriving = outer[np.argsort(corner[outer])], outer[np.argsort(corner[following[outer]])]
    at = starts[leaving]
    back, on = directions(starts[arriving] - at), directions(starts[following[leaving]] - at)
    triangles = starts.reshape(-1, 3, 2)
    edges = table(
        HalfEdge, len(twin), x=starts[:, 0], y=starts[:, 1], following=following, twin=twin, corner=corner
    )
    boxes, leaves = build_bvh(triangles.min(axis=1), triangles.max(axis=1))
    return NavMesh(edges, corner_table(at, back, on, edge=leaving), components[is_floor], boxes, leaves)


def corner_table(at: Floats, back: Floats, on: Floats, edge: Ints | int) -> Table[Corner]:
    """A table of corners, from their positions and the unit vectors along their two walls."""
    fields = dict(
        zip(("x", "y", "back_x", "back_y", "on_x", "on_y"), np.hstack([at, back, on]).T, strict=True)
    )
    return table(Corner, len(at), **fields, is_reflex=cross(on, back) <= _FLAT, edge=edge)


@kernel
def orientation(start: HalfEdge, end: HalfEdge, x: float, y: float) -> float:
    """Twice the area of the triangle; negative if the point is right of the line from `start` to `end`."""
    return (start.x - x) * (end.y - y) - (start.y - y) * (end.x - x)


@kernel
def triangle_contains(mesh: NavMesh, triangle: int, x: float, y: float) -> bool:
    """Whether a point is within TOLERANCE of a triangle. Its box is tested too, for slivers' sake."""
    a, b, c = mesh.edges[3 * triangle], mesh.edges[3 * triangle + 1], mesh.edges[3 * triangle + 2]
    return (
        _is_left_or_on(a, b, x, y)
        and _is_left_or_on(b, c, x, y)
        and _is_left_or_on(c, a, x, y)
        and min(a.x, b.x, c.x) - TOLERANCE <= x <= max(a.x, b.x, c.x) + TOLERANCE
        and min(a.y, b.y, c.y) - TOLERANCE <= y <= max(a.y, b.y, c.y) + TOLERANCE
    )


@kernel
def _is_left_or_on(start: HalfEdge, end: HalfEdge, x: float, y: float) -> bool:
    return orientation(start, end, x, y) >= -TOLERANCE * (abs(end.x - start.x) + abs(end.y - start.y))


@kernel
def locate_point(mesh: NavMesh, stack: Ints, x: float, y: float, found: Ints) -> int:
    """Put in `found` the triangles that hold a point: several on an edge, none in a wall. Returns a count."""
    stack[0] = 1
    height, count = 1, 0
    while height > 0:
        height -= 1
        box = stack[height]
        if not squared_distance(mesh.boxes[box], x, y) <= 2 * TOLERANCE * TOLERANCE:
            continue
        height, first, end = push_children(mesh.boxes, stack, height, box)
        for place in range(first, end):
            triangle = mesh.leaves[place]
            if triangle_contains(mesh, triangle, x, y) and not is_listed(found, count, triangle):
                found[count] = triangle
                count += 1
    return count


@kernel
def nudge_inside(mesh: NavMesh, found: Ints, count: int, x: float, y: float) -> tuple[float, float]:
    """Move a point that is within TOLERANCE outside the floor onto it, or the wall would hide corners."""
    for place in range(3 * count):
        start = mesh.edges[3 * found[place // 3] + place % 3]
        end = mesh.edges[start.following]
        side = length(end.x - start.x, end.y - start.y)
        depth = -orientation(start, end, x, y) / side
        if start.twin == NO_EDGE and depth > 0:
            share = (depth + _NUDGE) / side
            x, y = x - share * (end.y - start.y), y + share * (end.x - start.x)
    return x, y


@kernel
def triangles_around(mesh: NavMesh, corner: Corner, found: Ints) -> int:
    """Put in `found` the triangles that meet at a corner. Returns how many."""
    edge = corner.edge
    count = 0
    while edge != NO_EDGE:
        found[count] = edge // 3
        count += 1
        edge = mesh.edges[mesh.edges[mesh.edges[edge].following].following].twin
    return count


@kernel
def is_listed(items: Ints, count: int, item: int) -> bool:
    """Whether `item` is among the first `count` of `items`."""
    is_found = False
    for index in range(count):
        is_found |= items[index] == item
    return is_found
