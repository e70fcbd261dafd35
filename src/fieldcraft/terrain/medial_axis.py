"""The medial axis of a floor: the part of its walls' Voronoi diagram that lies on the floor.

Boost's Voronoi diagram needs integer segments that meet only end to end, and is silently wrong otherwise, so
the walls are first cleaned into an `Outline`. Each edge of the axis is equally far from two *sites*: site 2i
is the corner at the start of wall i, and site 2i + 1 is the wall itself. Lengths are in lattice units.
"""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyvoronoi
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import Lattice, Walls, cross, directions, dot, norm
from fieldcraft.terrain.graphs import enumerate_groups

OUTLINE_ROUNDING = 64  # lattice units; snapping and plugging move a wall less than this

_OUTLINE_BITS = 26  # of the lattice: products of two differences stay exact in a float64
_SNAP = 32  # lattice units; gaps narrower than this count as closed
_PLUG_RADIUS = 16  # lattice units; the radius of the wall put where two walls touch
_MAX_PLUG_ROUNDS = 5
_MANY_WALLS = (
    5000  # with more, tiles skip the overlays. Rings then start elsewhere, which alters smoothing a little
)
_SIMPLIFY_TOLERANCE = 0.45  # cells; under half a cell, so that a one-cell corridor or pillar keeps its shape
_MAX_EDGE_LENGTH = 0.5  # of an edge of the axis, as a share of its clearance
_START_POINT, _END_POINT = 1, 2  # Boost's categories of site


@dataclass(frozen=True)
class Outline:
    """A floor's walls on an integer lattice, with touching walls joined and tile staircases smoothed."""

    walls: Walls  # on the lattice
    true_walls: Walls  # the same rings, before smoothing
    lattice: Lattice
    components: int  # connected components of the floor
    loops: int  # holes in the floor
    is_tiled: bool  # the level is made of cells

    def min_clearance(self, radius: float) -> float:
        """The clearance that an agent needs, less enough that a gap of its exact width stays open."""
        return radius / self.lattice.unit - OUTLINE_ROUNDING


def trace_outline(level: Level, exact: Walls) -> Outline:
    """Clean a level's `exact` walls into the outline from which its medial axis is built."""
    lattice = Lattice.over(level, _OUTLINE_BITS)
    corners = lattice.rounded(exact.starts)
    if len(corners) > _MANY_WALLS and exact.are_axis_aligned and not (corners % lattice.min_detail).any():
        true_walls = _plug_tile_corners(Walls(corners, exact.ring, exact.following, exact.preceding))
    else:
        floor = shapely.set_precision(lattice.scaled(level.floor), _SNAP)
        if floor.is_empty:
            raise InputError(
                "The floor is nowhere wider than a millionth of its extent. Analyse a part of it."
            )
        true_walls = _plug_contacts(floor)
    walls = _smooth_staircases(true_walls, lattice.min_detail) if level.cell_size else true_walls
    is_corner = walls.turns != 0
    walls = Walls.from_rings(walls.starts.compress(is_corner, axis=0), walls.ring[is_corner])
    loops = int(true_walls.are_holes.sum())
    return Outline(
        walls, true_walls, lattice, int(walls.ring[-1]) + 1 - loops, loops, level.cell_size is not None
    )


def _plug_tile_corners(walls: Walls) -> Walls:
    """Do as `_plug_contacts` does, without polygon overlays, for walls that run along the edges of cells.

    Such walls touch only where two cells meet at a corner. Each wall that arrives there turns left, round its
    own cell of floor, and that corner is cut off.
    """
    places = walls.starts @ (1, 1j)
    order = np.argsort(places, kind="stable")
    same = np.flatnonzero(places[order[1:]] == places[order[:-1]])
    leaving, opposite = order[[same, same + 1]].ravel(), order[[same + 1, same]].ravel()
    arriving = walls.preceding[np.where(walls.turns[leaving] > 0, leaving, opposite)]
    points = np.vstack([walls.starts, walls.starts[leaving] - _PLUG_RADIUS * walls.headings[arriving]])
    points[leaving] += _PLUG_RADIUS * walls.headings[leaving]
    following = np.concatenate([walls.following, leaving])
    following[arriving] = len(walls.starts) + np.arange(len(leaving))

    onward, sizes = following.tolist(), []
    traced: list[int] = []
    for point in range(len(onward)):
        before = len(traced)
        while onward[point] >= 0:
            traced.append(point)
            onward[point], point = -1, onward[point]
        if len(traced) > before:
            sizes.append(len(traced) - before)
    return Walls.from_rings(points.take(traced, axis=0), np.repeat(np.arange(len(sizes)), sizes))


def _plug_contacts(floor: BaseGeometry) -> Walls:
    """Join walls that touch at a point with a tiny plug of wall, since nothing may pass between them.

    A needle-thin wall still makes a contact where it leaves its plug, so later rounds thicken the whole wall.
    """
    diamond = _PLUG_RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    for attempt in range(_MAX_PLUG_ROUNDS):
        walls = Walls.around(floor)
        _, corner, uses = np.unique(walls.starts @ (1, 1j), return_inverse=True, return_counts=True)
        contacts = np.flatnonzero(uses[corner] > 1)
        if len(contacts) == 0:
            return walls
        ends = np.column_stack([contacts, walls.following[contacts] if attempt else contacts])
        corners = (walls.starts[ends, None] + diamond).reshape(-1, 8, 2)
        plugs = shapely.convex_hull(shapely.multipoints(corners))
        floor = shapely.difference(floor, shapely.union_all(plugs), grid_size=1)
    return Walls.around(floor)


def find_steps(walls: Walls, cell: float) -> Bools:
    """Which walls are steps of a tile staircase: edges one cell long between a left turn and a right turn.

    Such an edge with no similar one next to it, as at a jog in a wall or a door's jamb, is not a step.
    """
    turns, vectors = walls.turns, walls.vectors
    is_step = (turns * turns[walls.following] < 0) & (np.abs(norm(vectors) - cell) <= 2 * _PLUG_RADIUS)
    is_stair = np.zeros_like(is_step)
    for neighbour in (walls.preceding[walls.preceding], walls.following[walls.following]):
        is_stair |= is_step[neighbour] & (dot(vectors, vectors.take(neighbour, axis=0)) > cell * cell / 2)
    return np.asarray(is_step & is_stair)


def _smooth_staircases(walls: Walls, cell: float) -> Walls:
    """Turn tile staircases back into slopes through the middles of their steps. True corners stay square."""
    is_step, vectors = find_steps(walls, cell), walls.vectors
    is_kept = is_step | ~is_step[walls.preceding]
    points = np.where(is_step[:, None], np.round(walls.starts + vectors / 2), walls.starts)
    closed = shapely.linearrings(points.compress(is_kept, axis=0), indices=walls.ring[is_kept])
    for rings in _simplifications(np.asarray(closed), _SIMPLIFY_TOLERANCE * cell):
        if shapely.is_simple(
            shapely.multilinestrings(rings)
        ):  # shapes off the grid can be too close to smooth
            points, ring = shapely.get_coordinates(rings, return_index=True)
            is_start = np.diff(ring, append=-1) == 0
            return Walls.from_rings(points.compress(is_start, axis=0), ring[is_start])
    return walls


def _simplifications(closed: Any, tolerance: float) -> Iterator[Any]:
    """Rings simplified one by one; then together, which keeps them apart but is slow; then not at all."""
    together = shapely.multilinestrings(closed)
    rings = shapely.get_parts(together)
    yield shapely.simplify(rings, tolerance)
    yield shapely.get_parts(shapely.simplify(together, tolerance))
    yield rings


@dataclass(frozen=True)
class MedialAxis:
    """The unpruned medial axis, as a graph of short straight edges on the outline's lattice."""

    points: Floats  # (point, xy)
    clearance: Floats  # for each point, the distance to the outline
    edges: Ints  # (edge, end): indices of points
    sites: Ints  # (edge, side): the two sites that the edge lies between

    @cached_property
    def lengths(self) -> Floats:
        """The length of each edge."""
        return norm(self.points.take(self.edges[:, 1], axis=0) - self.points.take(self.edges[:, 0], axis=0))


def medial_axis(outline: Outline) -> MedialAxis:
    """Build the whole medial axis, with a point at every local minimum of the clearance."""
    walls = outline.walls
    points, edges, sites = _voronoi_edges(walls)
    middles = (points.take(edges[:, 0], axis=0) + points.take(edges[:, 1], axis=0)) / 2
    on_floor = _is_on_floor(walls, middles, sites[:, 0]) & _is_on_floor(walls, middles, sites[:, 1])
    edges, sites = edges.compress(on_floor, axis=0), sites.compress(on_floor, axis=0)
    is_used = np.bincount(edges.ravel(), minlength=len(points)) > 0
    axis = _with_clearance(walls, points.compress(is_used, axis=0), (np.cumsum(is_used) - 1)[edges], sites)

    minima = _clearance_minima(walls, axis)
    has_minimum = (minima > 0.01) & (minima < 0.99)
    axis = _split_edges(walls, axis, np.flatnonzero(has_minimum), minima[has_minimum])

    clearance = np.maximum(
        (axis.clearance[axis.edges[:, 0]] + axis.clearance[axis.edges[:, 1]]) / 2, outline.lattice.min_detail
    )
    cuts = (axis.lengths / (_MAX_EDGE_LENGTH * clearance)).astype(np.int64)
    cut_edges, ordinals = enumerate_groups(cuts)
    return _split_edges(walls, axis, cut_edges, (ordinals + 1) / (cuts[cut_edges] + 1))


def foot_points(walls: Walls, sites: Ints, points: Floats) -> Floats:
    """For each point, the nearest place on its site."""
    corners, heading = walls.starts.take(sites >> 1, axis=0), walls.headings.take(sites >> 1, axis=0)
    along = dot(points - corners, heading) * (sites & 1)
    return np.asarray(corners + heading * along[:, None])


def _voronoi_edges(walls: Walls) -> tuple[Floats, Ints, Ints]:
    """The diagram's points, and the ends and sites of its finite primary edges."""
    diagram = pyvoronoi.Pyvoronoi(1)
    corners = walls.starts.tolist()
    for start, following in zip(corners, walls.following.tolist(), strict=True):
        diagram.AddSegment([start, corners[following]])
    diagram.Construct()

    vertices = map(attrgetter("X", "Y"), map(diagram.GetVertex, range(diagram.CountVertices())))
    points = np.fromiter(chain.from_iterable(vertices), np.float64).reshape(-1, 2)

    # pyvoronoi makes an object for each thing that is asked for, which is slow. A cell lists its half-edges
    # and the vertex at which each starts, so the half-edges themselves need not be asked for.
    cells, halves, starts = array("q"), array("q"), array("q")
    for cell in map(diagram.GetCell, range(diagram.CountCells())):
        count = len(cell.edges)
        cells.fromlist([cell.site, cell.source_category, count])
        halves.fromlist(cell.edges)
        is_doubled = len(cell.vertices) > count + 1  # pyvoronoi 1.1 lists both ends of every half-edge
        starts.fromlist(cell.vertices[: -1 : 1 + is_doubled])
    wall, category, counts = np.reshape(cells, (-1, 3)).T
    corner = np.where(category == _END_POINT, walls.following[wall], wall)
    site = np.where((category == _START_POINT) | (category == _END_POINT), 2 * corner, 2 * wall + 1)
    ends, sites = np.empty((2, len(halves)), np.int64)  # Boost stores the two halves of an edge together
    ends[np.asarray(halves)], sites[np.asarray(halves)] = starts, np.repeat(site, counts)

    corner, other = _corner_first(sites.reshape(-1, 2))
    is_own_end = (corner >> 1 == other >> 1) | (corner >> 1 == walls.following[other >> 1])
    is_secondary = (corner & 1 == 0) & (other & 1 == 1) & is_own_end  # it parts a wall from its own corner
    kept = np.flatnonzero((ends[::2] >= 0) & (ends[1::2] >= 0) & ~is_secondary)
    return points, ends.reshape(-1, 2).take(kept, axis=0), sites.reshape(-1, 2).take(kept, axis=0)


def _is_on_floor(walls: Walls, points: Floats, sites: Ints) -> Bools:
    """Floor lies to the left of a wall, and round a reflex corner."""
    wall = sites >> 1
    is_left = cross(walls.vectors.take(wall, axis=0), points - walls.starts.take(wall, axis=0)) > 0
    return np.where(sites & 1, is_left, walls.turns[wall] < 0)


def _with_clearance(walls: Walls, points: Floats, edges: Ints, sites: Ints) -> MedialAxis:
    site = np.empty(len(points), np.int64)
    site[edges] = sites[:, :1]
    return MedialAxis(points, norm(points - foot_points(walls, site, points)), edges, sites)


def _clearance_minima(walls: Walls, axis: MedialAxis) -> Floats:
    """How far along each edge it passes closest to a corner site; 0 for an edge between two walls."""
    corner, other = _corner_first(axis.sites)
    focus = walls.starts.take(corner >> 1, axis=0)
    start, end = axis.points.take(axis.edges.T, axis=0)
    heading = np.where((other & 1)[:, None], walls.vectors.take(other >> 1, axis=0), end - start)
    span = dot(end - start, heading)
    has_corner = (corner & 1 == 0) & (span != 0)
    return np.divide(dot(focus - start, heading), span, out=np.zeros(len(span)), where=has_corner)


def _corner_first(sites: Ints) -> tuple[Ints, Ints]:
    is_wall = sites[:, 0] & 1
    return np.where(is_wall, sites[:, 1], sites[:, 0]), np.where(is_wall, sites[:, 0], sites[:, 1])


def _split_edges(walls: Walls, axis: MedialAxis, cut_edges: Ints, shares: Floats) -> MedialAxis:
    """Add a point at each share of the way along each of `cut_edges`. Both come in ascending order."""
    start, end = axis.points.take(axis.edges[cut_edges].T, axis=0)
    added = start + (end - start) * shares[:, None]

    # Between a corner and a wall the axis is a parabola, so lift the points from the chord onto it.
    corner, wall = _corner_first(axis.sites[cut_edges])
    curved = np.flatnonzero((corner & 1 == 0) & (wall & 1 == 1))
    foot = foot_points(walls, wall[curved], added[curved])
    normal = directions(walls.vectors[wall[curved] >> 1])[:, ::-1] * (-1, 1)
    to_focus = walls.starts[corner[curved] >> 1] - foot
    added[curved] = foot + normal * (dot(to_focus, to_focus) / (2 * dot(to_focus, normal)))[:, None]

    new = len(axis.points) + np.arange(len(added))
    tails = np.insert(axis.edges[:, 0], cut_edges + 1, new)
    heads = np.insert(axis.edges[:, 1], cut_edges, new)
    sites = np.insert(axis.sites, cut_edges, axis.sites[cut_edges], axis=0)
    return _with_clearance(walls, np.vstack([axis.points, added]), np.column_stack([tails, heads]), sites)
