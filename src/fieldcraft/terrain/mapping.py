"""From any point of the floor to its place on the skeleton (Morris 2009, sections 4.2.3 to 4.2.5).

Each side of each axis edge, with the stretch of wall that it faces, bounds a polygon, and these polygons
tile the floor. A point's mapping line runs through it from the nearest place on a wall. So rather than
search polygons, we measure how far round the perimeter that line starts and look the polygon up in a
sorted list. A point on an edge, on a vertex or just outside the smoothed outline needs no special case,
and no point is mapped through a wall.
"""

import numpy as np

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.terrain.axis import Axis
from fieldcraft.terrain.outline import Outline
from fieldcraft.terrain.skeleton import NO_NODE
from fieldcraft.terrain.walls import directions, dot, index_walls

_SITE_SPAN = 2.0  # of perimeter measure for each site, which uses the first 1 of it


class Mapping:
    def __init__(self, outline: Outline, axis: Axis, nodes: Ints) -> None:
        """`nodes` gives the skeleton node that stands for each point of the axis."""
        self._outline = outline
        self._index = index_walls(outline.walls)
        walls = outline.walls
        self._scaled_vectors = walls.vectors / dot(walls.vectors, walls.vectors)[:, None]
        self._corner_tangents = directions(
            directions(walls.vectors) + directions(walls.vectors)[walls.preceding]
        )
        self._juts = walls.turns < 0

        sites = axis.sites.ravel()
        ends = np.repeat(axis.edges, 2, axis=0)
        spans = np.column_stack([self._measure(sites, axis.points[end]) for end in ends.T])
        is_backward = spans[:, 0] > spans[:, 1]
        spans[is_backward], ends[is_backward] = spans[is_backward, ::-1], ends[is_backward, ::-1]
        order = np.lexsort((spans[:, 1], spans[:, 0]))
        self._starts, self._ends = np.ascontiguousarray(spans[order].T)
        self._nodes = nodes[ends[order]]

    def read(self, values: Floats, points: Floats) -> Floats:
        """Interpolate `values`, one for each skeleton node, at the place that each point maps to."""
        points = self._outline.to_lattice(points)
        wall, along, _ = self._index.nearest(points)
        corner = np.where(along == 1, self._outline.walls.following[wall], wall)
        at_corner = ((along == 0) | (along == 1)) & self._juts[corner]
        measure = self._measure(np.where(at_corner, 2 * corner, 2 * wall + 1), points)

        # The nudge keeps a point at the very start of a site from falling to the site before.
        polygon = np.maximum(np.searchsorted(self._starts, measure + 1e-6) - 1, 0)
        start = self._starts[polygon]
        share = np.clip((measure - start) / np.maximum(self._ends[polygon] - start, 1e-12), 0, 1)
        nodes = self._nodes[polygon]
        first, second = np.where(nodes == NO_NODE, np.nan, values[nodes]).T
        return np.asarray(first + (second - first) * share)

    def _measure(self, sites: Ints, points: Floats) -> Floats:
        """How far round the perimeter each point's mapping line starts. At a corner the lines fan out."""
        wall = sites >> 1
        offsets = points - self._outline.walls.starts[wall]
        on_wall = np.clip(dot(offsets, self._scaled_vectors[wall]), 0, 1)
        round_corner = (1 + dot(directions(offsets), self._corner_tangents[wall])) / 2
        return np.asarray(sites * _SITE_SPAN + np.where(sites & 1, on_wall, round_corner))
