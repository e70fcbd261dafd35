"""Sight on a level with see-through ground, such as water, which blocks walking but not sight.

Sight is traced on a mesh of the floor and the see-through ground together. Nobody stands on see-through
ground, so exposure must not count it. A view is a fan of wedges, one for each stretch of wall in view. The
triangles of the see-through ground are clipped to each wedge, by Sutherland and Hodgman's algorithm, and what
is left of them is taken off the area of the view.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.level import Level
from fieldcraft.terrain.bvh import AABB, push_children
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Walls
from fieldcraft.terrain.navmesh import NavMesh, build_navmesh
from fieldcraft.terrain.visibility import SightBuffers, trace_visible_walls

_MAX_CORNERS = 24  # of a clipped triangle: 6 in exact arithmetic, and rounding can at most double each cut's


class _SeeThroughGround(NamedTuple):
    mesh: NavMesh
    is_repeat: Bools  # for each of the mesh's `leaves`, whether it is padding that repeats another
    wedges: Floats  # scratch: the walls in view, as (wall, end, xy) relative to the viewpoint
    polygons: Floats  # scratch: a polygon before and after a cut, as (polygon, corner, xy)


class _Wedge(NamedTuple):
    """The triangle between a viewpoint and a stretch of wall, whose ends are relative to the viewpoint."""

    x: float
    y: float
    right_x: float
    right_y: float
    left_x: float
    left_y: float


class SightSpace(FreeSpace):
    """The floor and the see-through ground together. Exposure is still a share of the floor alone."""

    def __init__(self, level: Level) -> None:
        super().__init__(replace(level, floor=level.sight_area), 0.0)
        self._floor = self.lattice.scaled(level.floor)

    def exposure(self, points: Floats) -> Floats:
        """The share of the floor that can be seen from each point."""
        if self._ground is None:
            return super().exposure(points)
        areas = np.empty(len(points))
        with self._lock:
            _measure_visible_floor(self.mesh, self._buffers, self._ground, self._on_lattice(points), areas)
        return np.clip(areas / self._floor.area, 0, 1)

    @cached_property
    def _ground(self) -> _SeeThroughGround | None:
        """All of this space that is not floor, or None if the floor covers the see-through ground."""
        shape = shapely.difference(self.shape, shapely.set_precision(self._floor, 1.0), grid_size=1.0)
        if shape.area == 0:
            return None
        mesh = build_navmesh(Walls.around(shape))
        is_repeat = np.ones(len(mesh.leaves), bool)
        is_repeat[np.unique(mesh.leaves, return_index=True)[1]] = False
        wedges = np.empty((len(self._buffers.walls), 2, 2))
        return _SeeThroughGround(mesh, is_repeat, wedges, np.empty((2, _MAX_CORNERS, 2)))


@entry_point
def _measure_visible_floor(
    mesh: NavMesh, buffers: SightBuffers, ground: _SeeThroughGround, points: Floats, areas: Floats
) -> None:
    """Write to `areas` the area of each point's visibility polygon, less the see-through ground in it."""
    ends = ground.wedges
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        areas[index] = 0.0
        for wall in range(trace_visible_walls(mesh, buffers, x, y, ends)):
            wedge = _Wedge(x, y, ends[wall, 0, 0], ends[wall, 0, 1], ends[wall, 1, 0], ends[wall, 1, 1])
            area = (wedge.right_x * wedge.left_y - wedge.right_y * wedge.left_x) / 2
            if area > 0:
                areas[index] += area - _area_in_wedge(ground, buffers.stack, wedge)


@kernel
def _area_in_wedge(ground: _SeeThroughGround, stack: Ints, wedge: _Wedge) -> float:
    mesh, polygons = ground.mesh, ground.polygons
    area = 0.0
    stack[0] = 1
    height = 1
    while height > 0:
        height -= 1
        box = stack[height]
        if not _meets_wedge(mesh.boxes[box], wedge):
            continue
        height, first, end = push_children(mesh.boxes, stack, height, box)
        for place in range(first, end):
            if ground.is_repeat[place]:
                continue
            for corner in range(3):
                edge = mesh.edges[3 * mesh.leaves[place] + corner]
                polygons[0, corner, 0], polygons[0, corner, 1] = edge.x - wedge.x, edge.y - wedge.y
            count = _clip(polygons, 0, 3, 0.0, 0.0, wedge.right_x, wedge.right_y)
            count = _clip(polygons, 1, count, wedge.left_x, wedge.left_y, 0.0, 0.0)
            count = _clip(polygons, 0, count, wedge.right_x, wedge.right_y, wedge.left_x, wedge.left_y)
            for corner in range(count):
                before = corner - 1 if corner > 0 else count - 1
                area += polygons[1, before, 0] * polygons[1, corner, 1] / 2
                area -= polygons[1, before, 1] * polygons[1, corner, 0] / 2
    return area


@kernel
def _meets_wedge(box: AABB, wedge: _Wedge) -> bool:
    """Whether a box may overlap a wedge: it reaches the inner side of each of the wedge's three edges."""
    right_x, right_y = wedge.x + wedge.right_x, wedge.y + wedge.right_y
    left_x, left_y = wedge.x + wedge.left_x, wedge.y + wedge.left_y
    return (
        _reaches_left_of(box, wedge.x, wedge.y, right_x, right_y)
        and _reaches_left_of(box, left_x, left_y, wedge.x, wedge.y)
        and _reaches_left_of(box, right_x, right_y, left_x, left_y)
    )


@kernel
def _reaches_left_of(box: AABB, x0: float, y0: float, x1: float, y1: float) -> bool:
    x = box.left if y1 > y0 else box.right
    y = box.bottom if x1 > x0 else box.top
    return (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) >= 0


@kernel
def _clip(polygons: Floats, source: int, count: int, x0: float, y0: float, x1: float, y1: float) -> int:
    """Write to the other polygon the part of `source` that is left of a line. Returns its corner count."""
    target = 1 - source
    kept = 0
    for corner in range(count):
        following = corner + 1 if corner + 1 < count else 0
        x, y = polygons[source, corner, 0], polygons[source, corner, 1]
        next_x, next_y = polygons[source, following, 0], polygons[source, following, 1]
        side = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
        next_side = (x1 - x0) * (next_y - y0) - (y1 - y0) * (next_x - x0)
        if side >= 0:
            polygons[target, kept, 0], polygons[target, kept, 1] = x, y
            kept += 1
        if (side >= 0) != (next_side >= 0):
            share = side / (side - next_side)
            polygons[target, kept, 0] = x + share * (next_x - x)
            polygons[target, kept, 1] = y + share * (next_y - y)
            kept += 1
    return kept
