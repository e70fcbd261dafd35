"""Free space: where the centre of an agent can be. With a radius of 0, it is the whole floor."""

import math
import threading
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, columns
from fieldcraft.maps.geometry.polygons import repair_polygon
from fieldcraft.maps.level import Level
from fieldcraft.terrain import visibility
from fieldcraft.terrain.clearance import WallIndex, build_wall_index
from fieldcraft.terrain.geometry import Lattice, Walls, cross, directions, dot
from fieldcraft.terrain.graphs import enumerate_groups
from fieldcraft.terrain.navmesh import NAVMESH_BITS, build_navmesh

ARC_STEP = math.pi / 8  # radians; the widest turn in the polygon that approximates an arc round a corner

_SLACK = 2.0  # lattice units off the radius, so that a gap exactly as wide as the agent stays open
_FAR = 16.0 * 2**NAVMESH_BITS  # lattice units; from farther, the index cannot tell which wall is nearest
_FARTHEST = 1e100  # lattice units; products of longer lengths could overflow


class FreeSpace:
    """The floor shrunk by an agent's radius, with its navigation mesh. Points are in level coordinates."""

    def __init__(self, level: Level, radius: float) -> None:
        self.lattice = lattice = Lattice.over(level, NAVMESH_BITS)
        self.radius = max(radius / lattice.unit - _SLACK, 0.0)  # lattice units
        floor = lattice.scaled(level.floor)
        if self.radius > 0:
            margins = _wall_margins(Walls.around(floor), self.radius)
            floor = shapely.difference(floor, shapely.union_all(margins))
        floor = shapely.set_precision(floor, 1.0)
        if floor.is_empty:
            raise InputError(f"An agent of radius {radius:g} fits nowhere.")
        self.shape = floor  # in lattice units
        self._walls = Walls.around(floor)
        self._area = floor.area
        self.mesh = build_navmesh(self._walls)
        self._buffers = visibility.new_sight_buffers(self.mesh)
        self._lock = threading.Lock()  # guards the buffers

        # Give corners back as the level had them, not as the lattice rounded them.
        corners = columns(self.mesh.corners)
        rounded, exact = corners["x"] + 1j * corners["y"], shapely.get_coordinates(level.floor)
        known, first = np.unique(lattice.rounded(exact) @ (1, 1j), return_index=True)
        match = np.searchsorted(known, rounded).clip(max=len(known) - 1)
        fallback = lattice.to_level(np.column_stack([rounded.real, rounded.imag]))
        self.corners: Floats = np.where((known[match] == rounded)[:, None], exact[first[match]], fallback)

    @cached_property
    def triangles(self) -> Floats:
        """The navigation mesh, as an array of (triangle, corner, xy)."""
        return np.reshape(self.corners[columns(self.mesh.edges)["corner"]], (-1, 3, 2))

    def line_of_sight(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each segment from `starts` to `ends` stays inside the free space."""
        is_clear = np.empty(len(starts), bool)
        starts, ends = self.lattice.rounded(starts), self.lattice.rounded(ends)
        with self._lock:
            visibility.trace_lines_of_sight(self.mesh, self._buffers, starts, ends, is_clear)
        return is_clear

    def nearest(self, points: Floats) -> Floats:
        """The nearest point of the free space to each of `points`, which may be the point itself."""
        if (is_far := self.are_far(points)).any():
            nearest = np.empty_like(points)
            nearest[is_far] = [self.nearest_from_afar(point, self._walls) for point in points[is_far]]
            nearest[~is_far] = self.nearest(points[~is_far])
            return nearest
        wall, along, distance = self._index.nearest(self._on_lattice(points))
        return np.where((distance >= 0)[:, None], points, self.lattice.to_level(self._walls.at(wall, along)))

    def are_far(self, points: Floats) -> Bools:
        """Whether each point is many times the level's size away, and so needs `nearest_from_afar`."""
        return np.asarray((np.abs(points - self.lattice.origin) > _FAR * self.lattice.unit).any(axis=-1))

    def nearest_from_afar(self, point: Floats, walls: Walls) -> Floats:
        """The place on `walls`, which are in lattice units, that is nearest to one far point."""
        lattice = self.lattice
        entry = np.clip(point, *lattice.to_level(np.array([[0.0], [2.0**NAVMESH_BITS]])))
        away = point - entry
        away *= min(_FARTHEST * lattice.unit / np.abs(away).max(), 1.0)
        return lattice.to_level(walls.nearest_from_afar(lattice.to_lattice(entry + away)))

    def triangles_near(self, spot: shapely.Point, reach: float) -> Any:
        """The triangles within `reach` of `spot`, as Shapely polygons. All are in lattice units."""
        return self._tree.geometries[self._tree.query(spot, "dwithin", reach)]

    def exposure(self, points: Floats) -> Floats:
        """The share of the free space that can be seen from each point."""
        areas = np.empty(len(points))
        with self._lock:
            visibility.measure_visible_areas(self.mesh, self._buffers, self._on_lattice(points), areas)
        return np.clip(areas / self._area, 0, 1)

    def visibility_polygon(self, point: Floats) -> BaseGeometry:
        """All that can be seen from a point; empty if the point is in a wall."""
        x, y = self.lattice.to_lattice(point).tolist()
        ends = np.empty((len(self._buffers.walls), 2, 2))
        with self._lock:
            ends = ends[: visibility.trace_visible_walls(self.mesh, self._buffers, x, y, ends)]
        if len(ends) == 0:
            return shapely.Polygon()
        middles = directions(ends[:, 0]) + directions(ends[:, 1])
        ends = ends[np.argsort(np.arctan2(middles[:, 1], middles[:, 0]))]
        # Between one wall and the next the outline runs along a ray, unless the viewpoint is on a wall.
        gaps = directions(ends[:, 1]) - directions(np.roll(ends[:, 0], -1, axis=0))
        is_used = np.column_stack([np.ones((len(ends), 2), bool), dot(gaps, gaps) > 1e-18])
        outline = np.concatenate([ends, np.zeros((len(ends), 1, 2))], axis=1)[is_used]
        return repair_polygon(shapely.Polygon(point + outline * self.lattice.unit))

    @cached_property
    def _index(self) -> WallIndex:
        return build_wall_index(self._walls)

    @cached_property
    def _tree(self) -> Any:
        edges = columns(self.mesh.edges)
        corners = np.column_stack([edges["x"], edges["y"]]).reshape(-1, 3, 2)
        return shapely.STRtree(np.asarray(shapely.polygons(corners)))

    def _on_lattice(self, points: Floats) -> Floats:
        return np.ascontiguousarray(self.lattice.to_lattice(points))


def _wall_margins(walls: Walls, radius: float) -> Any:
    """For each wall, a polygon of the floor within `radius` of the wall and of a reflex first corner.

    Arcs are drawn outside their circles. Shapely's buffer draws them inside, which lets an agent clip walls.
    """
    vectors, before = walls.vectors, walls.vectors[walls.preceding]
    normals = directions(vectors) @ (1j, -1)  # as complex numbers
    turns = np.where(walls.turns < 0, np.arctan2(cross(vectors, before), dot(vectors, before)), 0)
    steps = np.ceil(turns / ARC_STEP - 1e-9).astype(np.int64)

    counts = steps + 4 + (steps > 0)
    wall, place = enumerate_groups(counts)
    step = (turns / np.maximum(steps, 1))[wall]
    offsets = np.select(
        [place < 2, place < 4, place < 4 + steps[wall]],
        [0, normals[wall], normals[wall] * np.exp(1j * step * (place - 3.5)) / np.cos(step / 2)],
        normals[walls.preceding[wall]],
    )
    anchors = walls.starts[np.where((place == 1) | (place == 2), walls.following[wall], wall)]
    points = anchors + radius * np.column_stack([offsets.real, offsets.imag])
    return shapely.polygons(shapely.linearrings(points, indices=wall))
