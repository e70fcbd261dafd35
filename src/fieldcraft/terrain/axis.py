"""The medial axis of an outline: the part of its walls' Voronoi diagram that lies on the floor.

Each edge of the axis is equally far from two *sites*. Site 2i is the corner at the start of wall i, and
site 2i + 1 is the wall itself. All lengths are in the outline's lattice units.
"""

from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyvoronoi

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.outline import Outline
from fieldcraft.terrain.walls import Walls, cross, directions, dot, norm

_SPACING = 0.5  # the longest edge, as a share of its clearance
_START_POINT, _END_POINT = 1, 2  # Boost's categories of site


@dataclass(frozen=True)
class Axis:
    points: Floats
    clearance: Floats  # of each point
    edges: Ints  # (edge, end): indices of points
    sites: Ints  # (edge, side)

    @property
    def lengths(self) -> Floats:
        return norm(self.points[self.edges[:, 1]] - self.points[self.edges[:, 0]])


def medial_axis(outline: Outline) -> Axis:
    """The whole axis, in short edges, with a point wherever the clearance is least."""
    walls = outline.walls
    points, edges, sites = _voronoi_edges(walls)
    middles = points[edges].mean(axis=1)
    on_floor = _is_on_floor(walls, middles, sites[:, 0]) & _is_on_floor(walls, middles, sites[:, 1])
    used, edges = np.unique(edges[on_floor], return_inverse=True)
    axis = _measured(walls, points[used], edges.reshape(-1, 2), sites[on_floor])

    waists = _waists(walls, axis)
    has_waist = (waists > 0.01) & (waists < 0.99)
    axis = _cut(walls, axis, np.flatnonzero(has_waist), waists[has_waist])

    longest = _SPACING * np.maximum(axis.clearance[axis.edges].mean(axis=1), outline.lattice.grain)
    cuts = (axis.lengths / longest).astype(np.int64)
    cut_edges = np.repeat(np.arange(len(cuts)), cuts)
    ordinals = np.arange(len(cut_edges)) - (np.cumsum(cuts) - cuts)[cut_edges] + 1
    return _cut(walls, axis, cut_edges, ordinals / (cuts[cut_edges] + 1))


def feet(walls: Walls, sites: Ints, points: Floats) -> Floats:
    """The nearest place to each point on its site."""
    corners, heading = walls.starts[sites >> 1], directions(walls.vectors)[sites >> 1]
    along = dot(points - corners, heading) * (sites & 1)
    return np.asarray(corners + heading * along[:, None])


def _voronoi_edges(walls: Walls) -> tuple[Floats, Ints, Ints]:
    """The diagram's points, and the ends and sites of each finite edge that does not part a wall from its
    own corner."""
    diagram = pyvoronoi.Pyvoronoi(1)
    for segment in np.stack([walls.starts, walls.starts[walls.following]], axis=1).tolist():
        diagram.AddSegment(segment)
    diagram.Construct()

    points = _gather(map(diagram.GetVertex, range(diagram.CountVertices())), "X", "Y")
    cells = _gather(map(diagram.GetCell, range(diagram.CountCells())), "site", "source_category")
    halves = _gather(map(diagram.GetEdge, range(diagram.CountEdges())), "start", "end", "cell", "is_primary")
    wall, category = cells.astype(np.int64).T
    corner = np.where(category == _END_POINT, walls.following[wall], wall)
    site = np.where((category == _START_POINT) | (category == _END_POINT), 2 * corner, 2 * wall + 1)

    twins = halves.astype(np.int64).reshape(-1, 2, 4)  # Boost stores the two halves of an edge together
    twins = twins[(twins[:, 0, :2] >= 0).all(axis=1) & (twins[:, 0, 3] == 1)]
    return points, twins[:, 0, :2], site[twins[:, :, 2]]


def _gather(objects: Any, *names: str) -> Floats:
    """Attributes as columns, without holding a million small objects at once."""
    values = chain.from_iterable(map(attrgetter(*names), objects))
    return np.fromiter(values, np.float64).reshape(-1, len(names))


def _is_on_floor(walls: Walls, points: Floats, sites: Ints) -> Bools:
    """Floor is to the left of a wall, and round a corner that juts into the room."""
    wall = sites >> 1
    is_left = cross(walls.vectors[wall], points - walls.starts[wall]) > 0
    return np.where(sites & 1, is_left, walls.turns[wall] < 0)


def _measured(walls: Walls, points: Floats, edges: Ints, sites: Ints) -> Axis:
    site = np.empty(len(points), np.int64)
    site[edges] = sites[:, :1]
    return Axis(points, norm(points - feet(walls, site, points)), edges, sites)


def _waists(walls: Walls, axis: Axis) -> Floats:
    """How far along each edge it passes closest to a corner. Between two walls there is no such place."""
    corner, other = _corner_first(axis.sites)
    focus = walls.starts[corner >> 1]
    start, end = axis.points[axis.edges[:, 0]], axis.points[axis.edges[:, 1]]
    heading = np.where((other & 1)[:, None], walls.vectors[other >> 1], end - start)
    span = dot(end - start, heading)
    return np.divide(
        dot(focus - start, heading), span, out=np.zeros(len(span)), where=(corner & 1 == 0) & (span != 0)
    )


def _corner_first(sites: Ints) -> tuple[Ints, Ints]:
    is_wall = sites[:, 0] & 1
    return np.where(is_wall, sites[:, 1], sites[:, 0]), np.where(is_wall, sites[:, 0], sites[:, 1])


def _cut(walls: Walls, axis: Axis, cut_edges: Ints, shares: Floats) -> Axis:
    """Add a point at each share of the way along each of `cut_edges`. Both come in ascending order."""
    start, end = axis.points[axis.edges[cut_edges, 0]], axis.points[axis.edges[cut_edges, 1]]
    added = start + (end - start) * shares[:, None]

    # Between a corner and a wall the axis is a parabola, so lift the points from the chord onto it.
    corner, wall = _corner_first(axis.sites[cut_edges])
    curved = np.flatnonzero((corner & 1 == 0) & (wall & 1 == 1))
    foot = feet(walls, wall[curved], added[curved])
    normal = directions(walls.vectors[wall[curved] >> 1])[:, ::-1] * (-1, 1)
    to_focus = walls.starts[corner[curved] >> 1] - foot
    added[curved] = foot + normal * (dot(to_focus, to_focus) / (2 * dot(to_focus, normal)))[:, None]

    new = len(axis.points) + np.arange(len(added))
    edges = np.column_stack(
        [np.insert(axis.edges[:, 0], cut_edges + 1, new), np.insert(axis.edges[:, 1], cut_edges, new)]
    )
    sites = np.insert(axis.sites, cut_edges, axis.sites[cut_edges], axis=0)
    return _measured(walls, np.vstack([axis.points, added]), edges, sites)
