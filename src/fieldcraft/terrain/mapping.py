"""From any point of the floor to its place on the skeleton (Morris 2009, sections 4.2.3 to 4.2.5).

Each side of each axis edge, with the stretch of wall that it faces, bounds a polygon, and these polygons
tile the floor. A point's mapping line runs through it from the nearest place on a wall. So rather than
search polygons, we measure how far round the perimeter that line starts and look the polygon up in a
sorted list. A point on an edge, on a vertex or just outside the smoothed outline needs no special case,
and no point is mapped through a wall.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.axis import Axis, feet
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.outline import Outline
from fieldcraft.terrain.skeleton import NO_NODE
from fieldcraft.terrain.walls import Nearest, cross, directions, dot, index_walls


class _Site:
    """A wall or a corner. A point's measure is where its mapping line starts, along or round the site."""

    x: float
    y: float
    axis_x: float
    axis_y: float
    juts: bool  # of a corner
    following: int  # of a wall: the corner at its end
    first: int  # its polygons are first to end - 1
    end: int


class _Polygon:
    start: float  # measures
    finish: float
    start_node: int
    finish_node: int


class _Atlas(NamedTuple):
    sites: Table[_Site]
    polygons: Table[_Polygon]


class Mapping:
    def __init__(self, outline: Outline, axis: Axis, nodes: Ints) -> None:
        """`nodes` gives the skeleton node that stands for each point of the axis."""
        self._outline, self._axis, self._nodes = outline, axis, nodes
        walls = outline.walls
        self._index = index_walls(walls)
        tangents = directions(directions(walls.vectors) + directions(walls.vectors)[walls.preceding])
        axes = np.stack(
            [tangents, walls.vectors / dot(walls.vectors, walls.vectors)[:, None]], axis=1
        ).reshape(-1, 2)
        site, ends = axis.sites.ravel(), np.repeat(axis.edges, 2, axis=0)
        first, _ = group_by(site, len(axes))
        x, y = np.repeat(walls.starts, 2, axis=0).T
        sites = table(
            _Site, len(axes), x=x, y=y, axis_x=axes[:, 0], axis_y=axes[:, 1], first=first[:-1], end=first[1:]
        )
        columns(sites)["juts"][::2], columns(sites)["following"][1::2] = walls.turns < 0, 2 * walls.following

        spans = np.empty(ends.shape)
        _measure_all(sites, np.repeat(site, 2), axis.points[ends.ravel()], spans.ravel())
        is_backward = spans[:, 0] > spans[:, 1]
        spans[is_backward], ends[is_backward] = spans[is_backward, ::-1], ends[is_backward, ::-1]
        order = np.lexsort((spans[:, 1], spans[:, 0], site))
        (start, finish), (start_node, finish_node) = spans[order].T, nodes[ends[order]].T
        polygons = table(
            _Polygon, len(order), start=start, finish=finish, start_node=start_node, finish_node=finish_node
        )
        self._atlas = _Atlas(sites, polygons)

    def read(self, values: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Interpolate `values`, one for each skeleton node, at the place that each point maps to.

        Also gives each point's distance from the outline in grains, which is negative outside it.
        """
        points = np.ascontiguousarray(self._outline.lattice.to_lattice(points))
        nearest, answers = self._index.nearest(points), np.empty(len(points))
        _read(self._atlas, values, points, nearest, answers)
        return answers, nearest.distance / self._outline.lattice.grain

    def polygons(self) -> Floats:
        """The mapping polygons, as (polygon, corner, xy): two corners on the axis, then two on the wall."""
        ends = self._axis.points[np.repeat(self._axis.edges, 2, axis=0).ravel()]
        wall = feet(self._outline.walls, np.repeat(self._axis.sites.ravel(), 2), ends)
        return self._outline.lattice.to_level(
            np.hstack([ends.reshape(-1, 2, 2), wall.reshape(-1, 2, 2)[:, ::-1]])
        )

    def areas(self) -> Floats:
        """For each node of the skeleton, the area of the floor that maps to it."""
        corners = self.polygons()
        areas = np.abs(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])) / 2
        nodes = self._nodes[np.repeat(self._axis.edges, 2, axis=0).ravel()]
        return np.bincount(nodes - NO_NODE, np.repeat(areas / 2, 2), self._nodes.max() + 2)[1:].astype(float)


@kernel
def _measure(sites: Table[_Site], index: int, x: float, y: float) -> float:
    site = sites[index]
    dx, dy = x - site.x, y - site.y
    if index & 1 == 0:  # at a corner the lines fan out
        dx, dy = unit(dx, dy)
    return dx * site.axis_x + dy * site.axis_y


@entry_point
def _measure_all(sites: Table[_Site], indices: Ints, points: Floats, measures: Floats) -> None:
    for place in range(len(points)):
        measures[place] = _measure(sites, indices[place], points[place, 0], points[place, 1])


@entry_point
def _read(atlas: _Atlas, values: Floats, points: Floats, nearest: Nearest, answers: Floats) -> None:
    for place in range(len(points)):
        index, along = 2 * nearest.wall[place] + 1, nearest.along[place]
        corner = atlas.sites[index].following if along == 1 else index - 1
        if (
            along in (0.0, 1.0)
            and atlas.sites[corner].juts
            and atlas.sites[corner].first < atlas.sites[corner].end
        ):
            index = corner
        measure = _measure(atlas.sites, index, points[place, 0], points[place, 1])

        low, high = min(atlas.sites[index].first, len(atlas.polygons) - 1), atlas.sites[index].end
        while high - low > 1:
            middle = (low + high) >> 1
            if atlas.polygons[middle].start <= measure:
                low = middle
            else:
                high = middle
        polygon = atlas.polygons[low]
        share = min(max((measure - polygon.start) / max(polygon.finish - polygon.start, 1e-12), 0.0), 1.0)
        first, second = values[polygon.start_node], values[polygon.finish_node]
        answers[place] = math.nan if polygon.start_node == NO_NODE else first + (second - first) * share
