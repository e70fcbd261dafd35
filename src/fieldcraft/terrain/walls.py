"""The edges of a floor, and an index that finds the nearest one to a point."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.geometry import length, project
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, table
from fieldcraft.maps.level import polygons_of

_LEAF = 4  # walls in a leaf of the index
_ROUNDING = 1e-12  # relative; a point on a wall counts as floor even if arithmetic puts it just outside


@dataclass(frozen=True)
class Walls:
    """Directed edges in closed rings, with the floor on their left. Wall i starts at `starts[i]`."""

    starts: Floats
    ring: Ints
    following: Ints
    preceding: Ints

    @classmethod
    def around(cls, floor: BaseGeometry) -> Self:
        rings = shapely.get_rings(shapely.orient_polygons(polygons_of(floor)))
        points, ring = shapely.get_coordinates(rings, return_index=True)
        is_start = np.append((ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1), False)
        return cls.linking(points[is_start], ring[is_start])

    @classmethod
    def linking(cls, points: Floats, ring: Ints) -> Self:
        """Join each ring's points in order, and the last to the first."""
        following = np.arange(1, len(ring) + 1)
        following[np.diff(ring, append=-1) != 0] = np.flatnonzero(np.diff(ring, prepend=-1))
        return cls(points, ring, following, np.argsort(following))

    @property
    def vectors(self) -> Floats:
        return self.starts[self.following] - self.starts

    @property
    def turns(self) -> Floats:
        """At each wall's start: 1 at a corner of a room, -1 at a corner that juts into it, 0 if straight."""
        return np.sign(cross(self.vectors[self.preceding], self.vectors))


def cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def dot(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1]


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def directions(vectors: Floats) -> Floats:
    """Unit vectors; zero stays zero."""
    return vectors / np.maximum(norm(vectors), np.finfo(float).tiny)[:, None]


class _Edge:
    x0: float
    y0: float
    x1: float
    y1: float
    wall: int


class _Box:
    left: float
    top: float
    right: float
    bottom: float


class Nearest(NamedTuple):
    """For each of some points, the nearest place on any wall."""

    wall: Ints
    along: Floats  # 0 at the wall's start, 1 at its end
    distance: Floats  # negative for a point that is not on the floor


class WallIndex(NamedTuple):
    """A balanced tree of boxes, stored like a heap: the root is box 1, and box n holds 2n and 2n + 1."""

    boxes: Table[_Box]
    edges: Table[_Edge]
    slack: float

    def nearest(self, points: Floats) -> Nearest:
        """`points` is (n, 2) and finite."""
        found = Nearest(np.empty(len(points), np.int64), np.empty(len(points)), np.empty(len(points)))
        _find_nearest(self.boxes, self.edges, np.array(points, order="C"), new_stack(), found)
        found.distance[np.abs(found.distance) <= self.slack] = 0.0
        return found


def new_stack() -> Ints:
    """Scratch for a walk through a WallIndex."""
    return np.empty(64, np.int64)


def index_walls(walls: Walls) -> WallIndex:
    """Halve the walls again and again, each time across the longer side of their box."""
    starts, ends = walls.starts, walls.starts[walls.following]
    depth = max(math.ceil(math.log2(len(starts) / _LEAF)), 0)
    order = np.arange(_LEAF << depth) * len(starts) // (_LEAF << depth)  # repeats fill the leaves
    middles = starts + ends
    for level in range(depth):
        groups = order.reshape(1 << level, -1)
        x, y = middles[groups, 0], middles[groups, 1]
        keys = np.where((np.ptp(x, axis=1) > np.ptp(y, axis=1))[:, None], x, y)
        order = np.take_along_axis(groups, np.argsort(keys, axis=1, kind="stable"), axis=1).ravel()

    def extremes(outermost: np.ufunc) -> Floats:
        levels = [outermost.reduce(outermost(starts, ends)[order].reshape(-1, _LEAF, 2), axis=1)]
        while len(levels[0]) > 1:
            levels.insert(0, outermost(levels[0][::2], levels[0][1::2]))
        return np.vstack([np.zeros(2), *levels])

    (left, top), (right, bottom) = extremes(np.minimum).T, extremes(np.maximum).T
    (x0, y0), (x1, y1) = starts[order].T, ends[order].T
    return WallIndex(
        table(_Box, len(left), left=left, top=top, right=right, bottom=bottom),
        table(_Edge, len(order), x0=x0, y0=y0, x1=x1, y1=y1, wall=order),
        _ROUNDING * float(np.abs(starts).max()),
    )


@kernel
def _squared_gap(box: _Box, x: float, y: float) -> float:
    dx = max(box.left - x, x - box.right, 0.0)
    dy = max(box.top - y, y - box.bottom, 0.0)
    return dx * dx + dy * dy


@kernel
def _project(edge: _Edge, x: float, y: float) -> tuple[float, float]:
    return project(x, y, edge.x0, edge.y0, edge.x1, edge.y1)


@kernel
def _leftness(edge: _Edge, x: float, y: float) -> float:
    """The signed distance from the edge's line."""
    run, rise = edge.x1 - edge.x0, edge.y1 - edge.y0
    return (run * (y - edge.y0) - rise * (x - edge.x0)) / length(run, rise)


@entry_point
def _find_nearest(
    boxes: Table[_Box], edges: Table[_Edge], points: Floats, stack: Ints, found: Nearest
) -> None:
    first_leaf = len(boxes) // 2
    best = 0  # the last answer is a good first guess, since points often come in order
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        along, least = _project(edges[best], x, y)
        stack[0] = 1
        height = 1
        while height > 0:
            height -= 1
            node = stack[height]
            if _squared_gap(boxes[node], x, y) > least:
                continue
            if node < first_leaf:
                far_first = _squared_gap(boxes[2 * node], x, y) < _squared_gap(boxes[2 * node + 1], x, y)
                stack[height] = 2 * node + int(far_first)
                stack[height + 1] = stack[height] ^ 1
                height += 2
                continue
            for edge in range((node - first_leaf) * _LEAF, (node - first_leaf + 1) * _LEAF):
                place, squared = _project(edges[edge], x, y)
                # Edges that share the nearest corner tie. The one seen most squarely knows the side.
                if squared < least or (
                    squared == least and abs(_leftness(edges[edge], x, y)) > abs(_leftness(edges[best], x, y))
                ):
                    best, along, least = edge, place, squared
        found.wall[index] = edges[best].wall
        found.along[index] = along
        found.distance[index] = math.sqrt(least) if _leftness(edges[best], x, y) >= 0 else -math.sqrt(least)


@kernel
def grazes_corner(
    walls: WallIndex, stack: Ints, x0: float, y0: float, x1: float, y1: float, radius: float
) -> bool:
    """Whether a segment passes nearer than `radius` to the end of any wall."""
    first_leaf = len(walls.boxes) // 2
    stack[0] = 1
    height = 1
    while height > 0:
        height -= 1
        node = stack[height]
        box = walls.boxes[node]
        _, squared = project((box.left + box.right) / 2, (box.top + box.bottom) / 2, x0, y0, x1, y1)
        if math.sqrt(squared) >= radius + length(box.right - box.left, box.bottom - box.top) / 2:
            continue
        if node < first_leaf:
            stack[height], stack[height + 1] = 2 * node, 2 * node + 1
            height += 2
            continue
        for edge in range((node - first_leaf) * _LEAF, (node - first_leaf + 1) * _LEAF):
            if project(walls.edges[edge].x0, walls.edges[edge].y0, x0, y0, x1, y1)[1] < radius * radius:
                return True
    return False
