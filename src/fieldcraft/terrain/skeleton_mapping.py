"""Mapping any point of the floor to its place on the skeleton (Morris 2009, sections 4.2.3 to 4.2.5).

Each side of each axis edge, with the stretch of wall that it faces, bounds a *mapping polygon*, and these
tile the floor. To find a point's polygon, we take the nearest wall or corner, compute the point's *parameter*
(its position along the wall or round the corner), and binary-search that site's polygons. A point on an edge,
on a vertex or just outside the smoothed outline needs no special case, and no point is mapped through a wall.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.clearance import NearestWalls, build_wall_index
from fieldcraft.terrain.geometry import cross, directions, dot
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.medial_axis import MedialAxis, Outline, foot_points
from fieldcraft.terrain.skeleton import NO_VERTEX


class _Site:
    """A wall or a corner. A point's parameter is its offset from (x, y), projected on the site's axis."""

    x: float
    y: float
    axis_x: float
    axis_y: float
    is_reflex: bool  # of a corner
    following: int  # of a wall: the corner at its end
    first: int  # its polygons are first to end - 1
    end: int


class _MappingPolygon:
    start: float  # the range of the site's parameter that the polygon covers
    finish: float
    tail: int  # the skeleton vertices at `start` and at `finish`
    head: int


class _MappingTables(NamedTuple):
    sites: Table[_Site]
    polygons: Table[_MappingPolygon]


class SkeletonMapping:
    """The mapping polygons of a floor. `vertices` is the skeleton vertex for each point of the axis."""

    def __init__(self, outline: Outline, axis: MedialAxis, vertices: Ints) -> None:
        self._outline = outline
        self._axis = axis
        self._vertices = vertices
        walls = outline.walls
        self._index = build_wall_index(walls)
        tangents = directions(walls.headings + walls.headings.take(walls.preceding, axis=0))
        along_walls = walls.vectors / dot(walls.vectors, walls.vectors)[:, None]
        axes = np.stack([tangents, along_walls], axis=1).reshape(-1, 2)
        site = axis.sites.ravel()
        ends = np.repeat(axis.edges, 2, axis=0)
        first, order = group_by(site, len(axes))
        x, y = np.repeat(walls.starts, 2, axis=0).T
        sites = table(
            _Site, len(axes), x=x, y=y, axis_x=axes[:, 0], axis_y=axes[:, 1], first=first[:-1], end=first[1:]
        )
        columns(sites)["is_reflex"][::2] = walls.turns < 0
        columns(sites)["following"][1::2] = 2 * walls.following

        spans = np.empty(ends.shape)
        _parameters(sites, np.repeat(site, 2), axis.points.take(ends.ravel(), axis=0), spans.ravel())
        is_backward = spans[:, 0] > spans[:, 1]
        start, finish = np.where(is_backward, spans.T[::-1], spans.T)
        tail, head = np.where(is_backward, ends.T[::-1], ends.T)
        for key in (finish, start):  # as np.lexsort would, but quicker, since the sites are already in order
            order = order[np.argsort((site + 1j * key)[order], kind="stable")]
        start, finish, tail, head = start[order], finish[order], vertices[tail[order]], vertices[head[order]]
        polygons = table(_MappingPolygon, len(order), start=start, finish=finish, tail=tail, head=head)
        self._tables = _MappingTables(sites, polygons)

    def interpolate(self, values: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Interpolate `values`, one for each skeleton vertex, at the place that each point maps to.

        Also returns each point's signed distance from the outline, in multiples of `Lattice.min_detail`.
        """
        points = np.ascontiguousarray(self._outline.lattice.to_lattice(points))
        nearest = self._index.nearest(points)
        results = np.empty(len(points))
        _interpolate(self._tables, values, points, nearest, results)
        return results, nearest.distance / self._outline.lattice.min_detail

    def polygons(self) -> Floats:
        """The mapping polygons, as (polygon, corner, xy): two corners on the axis, then two on the wall."""
        ends = self._axis.points.take(np.repeat(self._axis.edges, 2, axis=0).ravel(), axis=0)
        wall = foot_points(self._outline.walls, np.repeat(self._axis.sites.ravel(), 2), ends)
        corners = np.hstack([ends.reshape(-1, 2, 2), wall.reshape(-1, 2, 2)[:, ::-1]])
        return self._outline.lattice.to_level(corners)

    def areas(self) -> Floats:
        """For each vertex of the skeleton, the area of the floor that maps to it."""
        corners = self.polygons()
        areas = np.abs(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])) / 2
        vertices = self._vertices[np.repeat(self._axis.edges, 2, axis=0).ravel()]
        totals = np.bincount(vertices - NO_VERTEX, np.repeat(areas / 2, 2), self._vertices.max() + 2)
        return totals[1:].astype(float)


@kernel
def _parameter(sites: Table[_Site], index: int, x: float, y: float) -> float:
    site = sites[index]
    dx, dy = x - site.x, y - site.y
    if index & 1 == 0:  # round a corner, only the direction counts
        dx, dy = unit(dx, dy)
    return dx * site.axis_x + dy * site.axis_y


@entry_point
def _parameters(sites: Table[_Site], indices: Ints, points: Floats, parameters: Floats) -> None:
    for place in range(len(points)):
        parameters[place] = _parameter(sites, indices[place], points[place, 0], points[place, 1])


@entry_point
def _interpolate(
    tables: _MappingTables, values: Floats, points: Floats, nearest: NearestWalls, results: Floats
) -> None:
    for place in range(len(points)):
        index, along = 2 * nearest.wall[place] + 1, nearest.along[place]
        corner = tables.sites[index].following if along == 1 else index - 1
        site = tables.sites[corner]
        if along in (0.0, 1.0) and site.is_reflex and site.first < site.end:
            index = corner
        parameter = _parameter(tables.sites, index, points[place, 0], points[place, 1])

        low, high = min(tables.sites[index].first, len(tables.polygons) - 1), tables.sites[index].end
        while high - low > 1:
            middle = (low + high) >> 1
            if tables.polygons[middle].start <= parameter:
                low = middle
            else:
                high = middle
        polygon = tables.polygons[low]
        share = min(max((parameter - polygon.start) / max(polygon.finish - polygon.start, 1e-12), 0.0), 1.0)
        first, second = values[polygon.tail], values[polygon.head]
        results[place] = math.nan if polygon.tail == NO_VERTEX else first + (second - first) * share
