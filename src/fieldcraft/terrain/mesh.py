"""A floor as linked triangles, in lattice units, and finding the triangles under a point."""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table, table
from fieldcraft.terrain.boxes import Box, build_tree, open_box, squared_gap
from fieldcraft.terrain.delaunay import NO_EDGE, triangulate
from fieldcraft.terrain.graphs import label_pieces
from fieldcraft.terrain.walls import Walls, cross, directions

BITS = 30  # of the lattice
TOLERANCE = 1.0  # lattice units; rounding may have moved a wall this far

_FLAT = 1e-9  # radians
_HAIR = 1e-3  # lattice units


class HalfEdge:
    """One side of a triangle, which lies to its left. Triangle t has the half-edges 3t to 3t + 2."""

    x: float  # of its start
    y: float
    following: int
    twin: int  # NO_EDGE along a wall
    corner: int  # at its start


class Corner:
    """Where one wall ends and the next begins. Walls that touch at a point make a corner on each side."""

    x: float
    y: float
    back_x: float  # unit vectors along the two walls
    back_y: float
    on_x: float
    on_y: float
    juts: bool  # into the room, or is flat; only then can a shortest path touch it
    edge: int  # the wall that starts here


class Mesh(NamedTuple):
    edges: Table[HalfEdge]
    corners: Table[Corner]
    pieces: Ints  # of each triangle: which connected piece of floor it is in
    boxes: Table[Box]
    leaves: Ints  # triangles


def build_mesh(walls: Walls) -> Mesh:
    """`walls` are on the lattice, and meet only end to end."""
    places, point = np.unique(walls.starts @ (1, 1j), return_inverse=True)
    points = np.column_stack([places.real, places.imag])
    whole, wall_edges = triangulate(points.astype(np.int64), np.column_stack([point, point[walls.following]]))
    if (wall_edges == NO_EDGE).any():
        raise InputError("The floor has slivers too thin to trace. Snap its vertices to a coarser grid.")

    twin = whole.twin.copy()
    twin[twin[wall_edges]] = twin[wall_edges] = NO_EDGE
    inner = np.flatnonzero(twin != NO_EDGE)
    pieces = label_pieces(inner // 3, twin[inner] // 3, len(twin) // 3)
    is_floor = np.isin(pieces, pieces[wall_edges // 3])
    is_kept = np.repeat(is_floor, 3)
    twin = np.where(twin == NO_EDGE, NO_EDGE, (np.cumsum(is_kept) - 1)[twin])[is_kept]
    starts = points[whole.origin[is_kept]]
    following = np.arange(len(twin)) + np.tile([1, 1, -2], len(twin) // 3)

    # The half-edges that fan out from one corner include just one wall.
    inner, outer = np.flatnonzero(twin != NO_EDGE), np.flatnonzero(twin == NO_EDGE)
    corner = label_pieces(inner, following[twin[inner]], len(twin))
    leaving, arriving = outer[np.argsort(corner[outer])], outer[np.argsort(corner[following[outer]])]
    at = starts[leaving]
    back, on = directions(starts[arriving] - at), directions(starts[following[leaving]] - at)
    triangles = starts.reshape(-1, 3, 2)
    return Mesh(
        table(
            HalfEdge, len(twin), x=starts[:, 0], y=starts[:, 1], following=following, twin=twin, corner=corner
        ),
        corner_table(at, back, on, edge=leaving),
        pieces[is_floor],
        *build_tree(triangles.min(axis=1), triangles.max(axis=1)),
    )


def corner_table(at: Floats, back: Floats, on: Floats, edge: Ints | int) -> Table[Corner]:
    return table(
        Corner,
        len(at),
        **dict(zip(("x", "y", "back_x", "back_y", "on_x", "on_y"), np.hstack([at, back, on]).T, strict=True)),
        juts=cross(on, back) <= _FLAT,
        edge=edge,
    )


@kernel
def leftness(start: HalfEdge, end: HalfEdge, x: float, y: float) -> float:
    """Twice the area of the triangle; negative if the point is right of the line from `start` to `end`."""
    return (start.x - x) * (end.y - y) - (start.y - y) * (end.x - x)


@kernel
def holds(mesh: Mesh, triangle: int, x: float, y: float) -> bool:
    a, b, c = mesh.edges[3 * triangle], mesh.edges[3 * triangle + 1], mesh.edges[3 * triangle + 2]
    return (
        _is_within(a, b, x, y)
        and _is_within(b, c, x, y)
        and _is_within(c, a, x, y)
        and min(a.x, b.x, c.x) - TOLERANCE
        <= x
        <= max(a.x, b.x, c.x) + TOLERANCE  # else a sliver's tip is long
        and min(a.y, b.y, c.y) - TOLERANCE <= y <= max(a.y, b.y, c.y) + TOLERANCE
    )


@kernel
def _is_within(start: HalfEdge, end: HalfEdge, x: float, y: float) -> bool:
    return leftness(start, end, x, y) >= -TOLERANCE * (abs(end.x - start.x) + abs(end.y - start.y))


@kernel
def locate(mesh: Mesh, stack: Ints, x: float, y: float, found: Ints) -> int:
    """List the triangles that hold a point: several on an edge, none in a wall. Returns how many."""
    stack[0] = 1
    height, count = 1, 0
    while height > 0:
        height -= 1
        node = stack[height]
        if not squared_gap(mesh.boxes[node], x, y) <= 2 * TOLERANCE * TOLERANCE:
            continue
        height, first, end = open_box(mesh.boxes, stack, height, node)
        for place in range(first, end):
            triangle = mesh.leaves[place]
            if holds(mesh, triangle, x, y) and not is_listed(found, count, triangle):
                found[count] = triangle
                count += 1
    return count


@kernel
def step_inside(mesh: Mesh, found: Ints, count: int, x: float, y: float) -> tuple[float, float]:
    """Move a point that `locate` placed only by its tolerance out of the wall, which would hide corners."""
    for place in range(3 * count):
        start = mesh.edges[3 * found[place // 3] + place % 3]
        end = mesh.edges[start.following]
        side = length(end.x - start.x, end.y - start.y)
        depth = -leftness(start, end, x, y) / side
        if start.twin == NO_EDGE and depth > 0:
            share = (depth + _HAIR) / side
            x, y = x - share * (end.y - start.y), y + share * (end.x - start.x)
    return x, y


@kernel
def fan(mesh: Mesh, corner: Corner, found: Ints) -> int:
    """List the triangles round a corner. Returns how many."""
    edge, count = corner.edge, 0
    while edge != NO_EDGE:
        found[count] = edge // 3
        count += 1
        edge = mesh.edges[mesh.edges[mesh.edges[edge].following].following].twin
    return count


@kernel
def is_listed(items: Ints, count: int, item: int) -> bool:
    is_found = False
    for index in range(count):
        is_found |= items[index] == item
    return is_found
