"""Clearance: the distance from a point to the nearest wall, found with a spatial index of the walls."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from fieldcraft.core.geometry import length, project
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, table
from fieldcraft.maps.geometry.polygons import Bounds, polygons_of
from fieldcraft.terrain import bvh
from fieldcraft.terrain.bvh import AABB, LEAF_SIZE
from fieldcraft.terrain.geometry import Walls

_TIE = 1 + 1e-9  # squared distances within this ratio are equal
_ON_WALL = 1e-12  # relative; a point on a wall counts as floor even if arithmetic puts it just outside
_HAIRLINE = 1e-6  # share of the floor's extent; a thinner crack or wall makes the nearest wall unreliable


class _Segment:
    x0: float
    y0: float
    x1: float
    y1: float
    wall: int


class NearestWalls(NamedTuple):
    """For each of several points, the nearest place on any wall."""

    wall: Ints
    along: Floats  # 0 at the wall's start, 1 at its end
    distance: Floats  # negative for a point that is not on the floor


class WallIndex(NamedTuple):
    """A bounding volume hierarchy over wall segments."""

    boxes: Table[AABB]
    edges: Table[_Segment]  # in the order of the leaves
    slack: float  # a point within this distance of a wall is on the wall

    def nearest(self, points: Floats) -> NearestWalls:
        """The nearest place on a wall to each of `points`, which is (n, 2) and finite."""
        found = NearestWalls(np.empty(len(points), np.int64), np.empty(len(points)), np.empty(len(points)))
        _find_nearest(self.boxes, self.edges, np.array(points, order="C"), bvh.new_stack(), found)
        found.distance[np.abs(found.distance) <= self.slack] = 0.0
        return found

    def intersects(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each segment from `starts` to `ends` crosses or touches a wall."""
        found = np.empty(len(starts), bool)
        _find_crossings(self, np.array(starts, order="C"), np.array(ends, order="C"), bvh.new_stack(), found)
        return found


def build_wall_index(walls: Walls) -> WallIndex:
    """Index `walls` for nearest-wall and intersection queries."""
    starts, ends = walls.starts, walls.starts.take(walls.following, axis=0)
    boxes, order = bvh.build_bvh(np.minimum(starts, ends), np.maximum(starts, ends))
    (x0, y0), (x1, y1) = starts.take(order, axis=0).T, ends.take(order, axis=0).T
    edges = table(_Segment, len(order), x0=x0, y0=y0, x1=x1, y1=y1, wall=order)
    return WallIndex(boxes, edges, _ON_WALL * float(np.abs(starts).max()))


@kernel
def _project(edge: _Segment, x: float, y: float) -> tuple[float, float]:
    return project(x, y, edge.x0, edge.y0, edge.x1, edge.y1)


@kernel
def _side_distance(edge: _Segment, x: float, y: float) -> float:
    """The distance from the edge's line: positive on its left, where the floor is."""
    run, rise = edge.x1 - edge.x0, edge.y1 - edge.y0
    return (run * (y - edge.y0) - rise * (x - edge.x0)) / length(run, rise)


@entry_point
def _find_nearest(
    boxes: Table[AABB], edges: Table[_Segment], points: Floats, stack: Ints, found: NearestWalls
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
            box = stack[height]
            if bvh.squared_distance(boxes[box], x, y) > least * _TIE:
                continue
            if box < first_leaf:
                left, right = boxes[2 * box], boxes[2 * box + 1]
                far_first = bvh.squared_distance(left, x, y) < bvh.squared_distance(right, x, y)
                stack[height] = 2 * box + int(far_first)
                stack[height + 1] = stack[height] ^ 1
                height += 2
                continue
            for edge in range((box - first_leaf) * LEAF_SIZE, (box - first_leaf + 1) * LEAF_SIZE):
                place, squared = _project(edges[edge], x, y)
                # Edges that share the nearest corner tie. The edge seen most squarely gives the right side.
                if squared * _TIE < least or (
                    squared <= least * _TIE
                    and abs(_side_distance(edges[edge], x, y)) > abs(_side_distance(edges[best], x, y))
                ):
                    best, along, least = edge, place, squared
        found.wall[index] = edges[best].wall
        found.along[index] = along
        is_on_floor = _side_distance(edges[best], x, y) >= 0
        found.distance[index] = math.sqrt(least) if is_on_floor else -math.sqrt(least)


@kernel
def intersects_wall(walls: WallIndex, stack: Ints, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment crosses or touches any wall, other than by running along its line."""
    stack[0] = 1
    height = 1
    while height > 0:
        height -= 1
        box = stack[height]
        if not bvh.meets_segment(walls.boxes[box], x0, y0, x1, y1):
            continue
        height, first, end = bvh.push_children(walls.boxes, stack, height, box)
        for place in range(first, end):
            edge = walls.edges[place]
            one = (x1 - x0) * (edge.y0 - y0) - (y1 - y0) * (edge.x0 - x0)
            other = (x1 - x0) * (edge.y1 - y0) - (y1 - y0) * (edge.x1 - x0)
            straddles = one != other and one * other <= 0
            if straddles and _side_distance(edge, x0, y0) * _side_distance(edge, x1, y1) <= 0:
                return True
    return False


@entry_point
def _find_crossings(walls: WallIndex, starts: Floats, ends: Floats, stack: Ints, found: Bools) -> None:
    for index in range(len(starts)):
        x, y = starts[index, 0], starts[index, 1]
        found[index] = intersects_wall(walls, stack, x, y, ends[index, 0], ends[index, 1])


class Floor:
    """A level's exact floor. Points are (n, 2) and finite; a point on a wall counts as on the floor."""

    def __init__(self, shape: shapely.Polygon | shapely.MultiPolygon) -> None:
        self._shape = shape
        self.walls = Walls.around(shape)
        self.index = build_wall_index(self.walls)
        (left, top, right, bottom) = shape.bounds
        slack = self.index.slack
        self.bounds: Bounds = (left - slack, top - slack, right + slack, bottom + slack)

    def __reduce__(self) -> tuple[Any, ...]:
        """Typed tables cannot be pickled, so the index is built again."""
        return Floor, (self._shape,)

    def nearest(self, points: Floats) -> NearestWalls:
        """The nearest place on a wall to each point. With hairlines, Shapely decides what is floor."""
        found = self.index.nearest(points)
        if self._has_hairlines:
            is_inside = shapely.intersects_xy(self._shape, points[:, 0], points[:, 1])
            found.distance[is_inside == (found.distance < 0)] *= -1
            found.distance[found.distance == 0] = 0.0  # not minus zero
        return found

    def clearance(self, points: Floats) -> Floats:
        """The distance from each point to the nearest wall, or NaN inside a wall."""
        distance = self.nearest(points).distance
        return np.where(distance >= 0, distance, np.nan)

    def component_at(self, points: Floats) -> Ints:
        """The number of the connected component of floor that each point is in, or is nearest to."""
        if isinstance(self._shape, shapely.Polygon):
            return np.zeros(len(points), np.int64)
        return np.asarray(self._ring_components[self.walls.ring[self.index.nearest(points).wall]])

    @cached_property
    def _has_hairlines(self) -> bool:
        """Whether the floor has a crack or a wall of almost no thickness, as rounding can leave."""
        left, top, right, bottom = self.bounds
        hairline = _HAIRLINE * max(right - left, bottom - top)
        steps = (np.diff(np.unique(values)) for values in self.walls.starts.T)
        if self.walls.are_axis_aligned and all(step.min() >= hairline for step in steps):  # as tiles are
            return False
        return bool(shapely.minimum_clearance(self._shape) < hairline)

    @cached_property
    def _ring_components(self) -> Any:
        return shapely.get_rings(polygons_of(self._shape), return_index=True)[1]
