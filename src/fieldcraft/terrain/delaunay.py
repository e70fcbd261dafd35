"""Constrained Delaunay triangulation: Lawson's edge flips, then more flips until every wall is an edge.

Orientation tests are exact, in integers, so the collinear and touching walls of real levels cannot upset
them. (GEOS's triangulation fails on some, and takes quadratic time in the number of holes.) Triangle t is the
half-edges 3t, 3t + 1 and 3t + 2, each with the triangle on its left.
"""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints

NO_EDGE = -1

_IN_CIRCLE_MARGIN = 1e-9  # relative; the in-circle test is inexact, but affects only triangles' shapes


class Triangulation(NamedTuple):
    """Points, and the half-edges that join them."""

    x: Ints
    y: Ints
    origin: Ints  # for each half-edge, the point at its start
    twin: Ints  # for each half-edge, its reverse or NO_EDGE
    leaving: Ints  # for each point, a half-edge that starts there


def triangulate(points: Ints, walls: Ints, nearby: Ints) -> tuple[Triangulation, Ints]:
    """Triangulate distinct `points`, from 0 to 2 ** 30, inside a square frame.

    `walls` are pairs of points. Also returns each wall's half-edge, or NO_EDGE if a point lies on the wall.
    `nearby` lists each point once, in an order that keeps neighbours close.
    """
    count = len(points)
    low, high = points.min() - 1, points.max() + 1
    x, y = np.vstack([points, [[low, low], [high, low], [high, high], [low, high]]]).T.copy()
    origin, twin = np.full((2, 6 * count + 6), NO_EDGE)
    mesh = Triangulation(x, y, origin, twin, np.zeros(count + 4, np.int64))
    mesh.origin[:6] = count + np.array([0, 1, 2, 0, 2, 3])
    mesh.twin[[2, 3]] = 3, 2

    # Insert points from coarse to fine, for few flips, and neighbours in turn, for short walks.
    places = np.arange(1, count + 1)
    order = nearby[np.argsort(-(places & -places), kind="stable")]
    edges = np.empty(len(walls), np.int64)
    _build(mesh, order, np.ascontiguousarray(walls), np.empty(len(mesh.origin), np.int64), edges)
    return mesh, edges


@kernel
def _following(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


@kernel
def _preceding(edge: int) -> int:
    return edge + 2 if edge % 3 == 0 else edge - 1


@kernel
def _side(mesh: Triangulation, a: int, b: int, c: int) -> int:
    """1 if c is left of the line from a to b, -1 if it is right of it, and otherwise 0."""
    x, y = mesh.x, mesh.y
    area = (x[b] - x[a]) * (y[c] - y[a]) - (y[b] - y[a]) * (x[c] - x[a])
    return int(area > 0) - int(area < 0)


@kernel
def _quad(mesh: Triangulation, edge: int) -> tuple[int, int, int, int]:
    """An inner edge's start and end, and the points to its left and right."""
    origin, twin = mesh.origin, mesh.twin[edge]
    return origin[edge], origin[twin], origin[_preceding(edge)], origin[_preceding(twin)]


@kernel
def _set(mesh: Triangulation, edge: int, origin: int, twin: int) -> None:
    mesh.origin[edge], mesh.twin[edge], mesh.leaving[origin] = origin, twin, edge
    if twin != NO_EDGE:
        mesh.twin[twin] = edge


@kernel
def _flip(mesh: Triangulation, edge: int) -> None:
    """Swap an edge for its quadrilateral's other diagonal. `edge` then runs from `right` to `end`."""
    start, end, left, right = _quad(mesh, edge)
    twin = mesh.twin[edge]
    beyond_left, beyond_right = mesh.twin[_preceding(edge)], mesh.twin[_preceding(twin)]
    _set(mesh, edge, right, beyond_right)
    _set(mesh, twin, left, beyond_left)
    _set(mesh, _preceding(edge), left, _preceding(twin))
    mesh.leaving[start], mesh.leaving[end] = _following(twin), _following(edge)


@kernel
def _can_flip(mesh: Triangulation, edge: int) -> bool:
    start, end, left, right = _quad(mesh, edge)
    return _side(mesh, left, right, start) * _side(mesh, left, right, end) < 0


@kernel
def _should_flip(mesh: Triangulation, edge: int) -> bool:
    """Whether the triangle to the left has no area, or the point to the right is inside its circle."""
    start, end, left, right = _quad(mesh, edge)
    ax, ay = float(mesh.x[start] - mesh.x[right]), float(mesh.y[start] - mesh.y[right])
    bx, by = float(mesh.x[end] - mesh.x[right]), float(mesh.y[end] - mesh.y[right])
    cx, cy = float(mesh.x[left] - mesh.x[right]), float(mesh.y[left] - mesh.y[right])
    a = (ax * ax + ay * ay) * (bx * cy - by * cx)
    b = (bx * bx + by * by) * (cx * ay - cy * ax)
    c = (cx * cx + cy * cy) * (ax * by - ay * bx)
    is_inside = a + b + c > _IN_CIRCLE_MARGIN * (abs(a) + abs(b) + abs(c))
    return (is_inside or _side(mesh, start, end, left) == 0) and _can_flip(mesh, edge)


@kernel
def _locate(mesh: Triangulation, edge: int, point: int) -> int:
    """Walk from `edge` to a half-edge of the triangle that holds `point`. Random turns prevent cycles."""
    passed = 0
    random = point
    while passed < 3:
        if _side(mesh, mesh.origin[edge], mesh.origin[_following(edge)], point) < 0:
            random = (random * 75 + 74) % 65537
            edge, passed = mesh.twin[edge], 0
            edge = _following(edge) if random & 8 else _preceding(edge)
        else:
            edge, passed = _following(edge), passed + 1
    return edge


@kernel
def _insert_point(mesh: Triangulation, first: int, point: int, new: int, unchecked: Ints) -> None:
    """Split the triangle of the half-edge `first` in three, using six half-edges from `new` on."""
    second, third = _following(first), _preceding(first)
    a, b, c = mesh.origin[first], mesh.origin[second], mesh.origin[third]
    _set(mesh, new, b, mesh.twin[second])
    _set(mesh, new + 3, c, mesh.twin[third])
    mesh.origin[new + 2] = mesh.origin[new + 5] = mesh.origin[third] = point
    _set(mesh, second, b, new + 2)
    _set(mesh, new + 1, c, new + 5)
    _set(mesh, new + 4, a, third)
    mesh.leaving[point] = third

    unchecked[0], unchecked[1], unchecked[2] = first, new, new + 3
    count = 3
    while count > 0:
        count -= 1
        edge = unchecked[count]
        twin = mesh.twin[edge]
        if twin != NO_EDGE and _should_flip(mesh, edge):
            _flip(mesh, edge)
            unchecked[count + 1] = _following(twin)
            count += 2


@kernel
def _edge_towards(mesh: Triangulation, start: int, end: int) -> int:
    """The half-edge from `start` that leads to `end`, or whose triangle opens towards it, or NO_EDGE."""
    edge = mesh.leaving[start]
    while True:
        right, left = mesh.origin[_following(edge)], mesh.origin[_preceding(edge)]
        if right == end or (_side(mesh, start, end, right) < 0 < _side(mesh, start, end, left)):
            return int(edge)
        edge = mesh.twin[_preceding(edge)]
        if edge == mesh.leaving[start]:
            return NO_EDGE


@kernel
def _insert_wall(mesh: Triangulation, start: int, end: int, queue: Ints) -> None:
    """Flip the edges that cross a wall, in turn, until none does. They are queued as pairs of points."""
    edge = _edge_towards(mesh, start, end)
    points = len(mesh.x)
    if edge == NO_EDGE or mesh.origin[_following(edge)] == end:
        return
    edge = _following(edge)
    head = tail = 0
    while True:
        right, left, _, ahead = _quad(mesh, edge)
        queue[tail] = right * points + left
        tail += 1
        if ahead == end:
            break
        if _side(mesh, start, end, ahead) == 0:
            return
        twin = mesh.twin[edge]
        edge = _following(twin) if _side(mesh, start, end, ahead) > 0 else _preceding(twin)

    while head < tail:
        one, other = divmod(queue[head % len(queue)], points)
        head += 1
        edge = _edge_towards(mesh, min(one, other), max(one, other))  # not from a frame corner
        if _can_flip(mesh, edge):
            _, _, one, other = _quad(mesh, edge)
            _flip(mesh, edge)
        if _side(mesh, start, end, one) * _side(mesh, start, end, other) < 0:
            queue[tail % len(queue)] = one * points + other
            tail += 1


@entry_point
def _build(mesh: Triangulation, order: Ints, walls: Ints, scratch: Ints, edges: Ints) -> None:
    edge = 0
    for index in range(len(order)):
        _insert_point(mesh, _locate(mesh, edge, order[index]), order[index], 6 * index + 6, scratch)
        edge = mesh.leaving[order[index]]
    for wall in range(len(walls)):
        _insert_wall(mesh, walls[wall, 0], walls[wall, 1], scratch)
    for wall in range(len(walls)):
        edge = _edge_towards(mesh, walls[wall, 0], walls[wall, 1])
        edges[wall] = edge if edge != NO_EDGE and mesh.origin[_following(edge)] == walls[wall, 1] else NO_EDGE
