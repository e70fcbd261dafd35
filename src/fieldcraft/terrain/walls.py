"""The edges of a floor, and an index that finds the nearest one to a point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.geometry import length, project
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, table
from fieldcraft.maps.level import polygons_of
from fieldcraft.terrain.boxes import LEAF, Box, build_tree, meets_segment, new_stack, open_box, squared_gap

_TIE = 1 + 1e-9  # squared distances within this ratio are equal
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

    @classmethod
    def joining(cls, parts: Sequence["Walls"]) -> Self:
        offsets = np.cumsum([0, *(part.ring[-1] + 1 for part in parts[:-1])])
        rings = [part.ring + offset for part, offset in zip(parts, offsets, strict=True)]
        return cls.linking(np.concatenate([part.starts for part in parts]), np.concatenate(rings))

    @cached_property
    def vectors(self) -> Floats:
        return self.starts[self.following] - self.starts

    @property
    def turns(self) -> Floats:
        """At each wall's start: 1 at a corner of a room, -1 at a corner that juts into it, 0 if straight."""
        return np.sign(cross(self.vectors[self.preceding], self.vectors))

    def at(self, wall: Ints, along: Floats) -> Floats:
        """The point that is a share of the way `along` each wall."""
        return np.asarray(self.starts[wall] + self.vectors[wall] * along[:, None])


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


class Nearest(NamedTuple):
    """For each of some points, the nearest place on any wall."""

    wall: Ints
    along: Floats  # 0 at the wall's start, 1 at its end
    distance: Floats  # negative for a point that is not on the floor


class WallIndex(NamedTuple):
    boxes: Table[Box]
    edges: Table[_Edge]  # in the order of the leaves
    slack: float

    def nearest(self, points: Floats) -> Nearest:
        """`points` is (n, 2) and finite."""
        found = Nearest(np.empty(len(points), np.int64), np.empty(len(points)), np.empty(len(points)))
        _find_nearest(self.boxes, self.edges, np.array(points, order="C"), new_stack(), found)
        found.distance[np.abs(found.distance) <= self.slack] = 0.0
        return found

    def are_crossed(self, starts: Floats, ends: Floats) -> Bools:
        found = np.empty(len(starts), bool)
        _find_crossings(self, np.array(starts, order="C"), np.array(ends, order="C"), new_stack(), found)
        return found


def index_walls(walls: Walls) -> WallIndex:
    starts, ends = walls.starts, walls.starts[walls.following]
    boxes, order = build_tree(np.minimum(starts, ends), np.maximum(starts, ends))
    (x0, y0), (x1, y1) = starts[order].T, ends[order].T
    edges = table(_Edge, len(order), x0=x0, y0=y0, x1=x1, y1=y1, wall=order)
    return WallIndex(boxes, edges, _ROUNDING * float(np.abs(starts).max()))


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
    boxes: Table[Box], edges: Table[_Edge], points: Floats, stack: Ints, found: Nearest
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
            if squared_gap(boxes[node], x, y) > least * _TIE:
                continue
            if node < first_leaf:
                far_first = squared_gap(boxes[2 * node], x, y) < squared_gap(boxes[2 * node + 1], x, y)
                stack[height] = 2 * node + int(far_first)
                stack[height + 1] = stack[height] ^ 1
                height += 2
                continue
            for edge in range((node - first_leaf) * LEAF, (node - first_leaf + 1) * LEAF):
                place, squared = _project(edges[edge], x, y)
                # Edges that share the nearest corner tie. The one seen most squarely knows the side.
                if squared * _TIE < least or (
                    squared <= least * _TIE
                    and abs(_leftness(edges[edge], x, y)) > abs(_leftness(edges[best], x, y))
                ):
                    best, along, least = edge, place, squared
        found.wall[index] = edges[best].wall
        found.along[index] = along
        found.distance[index] = math.sqrt(least) if _leftness(edges[best], x, y) >= 0 else -math.sqrt(least)


@kernel
def crosses(walls: WallIndex, stack: Ints, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment crosses or touches any wall, other than by running along its line."""
    stack[0] = 1
    height = 1
    while height > 0:
        height -= 1
        node = stack[height]
        if not meets_segment(walls.boxes[node], x0, y0, x1, y1):
            continue
        height, first, end = open_box(walls.boxes, stack, height, node)
        for place in range(first, end):
            edge = walls.edges[place]
            one = (x1 - x0) * (edge.y0 - y0) - (y1 - y0) * (edge.x0 - x0)
            other = (x1 - x0) * (edge.y1 - y0) - (y1 - y0) * (edge.x1 - x0)
            if one != other and one * other <= 0 and _leftness(edge, x0, y0) * _leftness(edge, x1, y1) <= 0:
                return True
    return False


@entry_point
def _find_crossings(walls: WallIndex, starts: Floats, ends: Floats, stack: Ints, found: Bools) -> None:
    for index in range(len(starts)):
        found[index] = crosses(
            walls, stack, starts[index, 0], starts[index, 1], ends[index, 0], ends[index, 1]
        )
