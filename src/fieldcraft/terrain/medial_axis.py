"""The medial axis of a floor: the part of its walls' Voronoi diagram that lies on the floor.

Boost's Voronoi diagram needs integer segments that meet only end to end, and is silently wrong otherwise, so
the walls are first cleaned into an `Outline`. Each edge of the axis is equally far from two *sites*: site 2i
is the corner at the start of wall i, and site 2i + 1 is the wall itself. Lengths are in lattice units.
"""

from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyvoronoi
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import Lattice, Walls, cross, directions, dot, norm
from fieldcraft.terrain.graphs import enumerate_groups

OUTLINE_ROUNDING = 64  # lattice units; snapping and plugging move a wall less than this

_OUTLINE_BITS = 26  # of the lattice: products of two differences stay exact in a float64
_SNAP = 32  # lattice units; gaps narrower than this count as closed
_PLUG_RADIUS = 16  # lattice units; the radius of the wall put where two walls touch
_MAX_PLUG_ROUNDS = 5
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


def trace_outline(level: Level) -> Outline:
    """Clean a level's walls into the outline from which its medial axis is built."""
    lattice = Lattice.over(level, _OUTLINE_BITS)
    floor = shapely.set_precision(lattice.scaled(level.floor), _SNAP)
    if floor.is_empty:
        raise InputError("The floor is nowhere wider than a millionth of its extent. Analyse a part of it.")
    floor = _plug_contacts(floor)
    parts = polygons_of(floor)
    true_walls = Walls.around(floor)
    walls = _smooth_staircases(true_walls, lattice.min_detail) if level.cell_size else true_walls
    is_corner = walls.turns != 0
    walls = Walls.from_rings(walls.starts[is_corner], walls.ring[is_corner])
    loops = int(shapely.get_num_interior_rings(parts).sum())
    return Outline(walls, true_walls, lattice, len(parts), loops, level.cell_size is not None)


def _plug_contacts(floor: BaseGeometry) -> BaseGeometry:
    """Join walls that touch at a point with a tiny plug of wall, since nothing may pass between them.

    A needle-thin wall still makes a contact where it leaves its plug, so later rounds thicken the whole wall.
    """
    diamond = _PLUG_RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    for attempt in range(_MAX_PLUG_ROUNDS):
        walls = Walls.around(floor)
        _, corner, uses = np.unique(walls.starts @ (1, 1j), return_inverse=True, return_counts=True)
        contacts = np.flatnonzero(uses[corner] > 1)
        if len(contacts) == 0:
            break
        ends = np.column_stack([contacts, walls.following[contacts] if attempt else contacts])
        corners = (walls.starts[ends, None] + diamond).reshape(-1, 8, 2)
        plugs = shapely.convex_hull(shapely.multipoints(corners))
        floor = shapely.difference(floor, shapely.union_all(plugs), grid_size=1)
    return floor


def find_steps(walls: Walls, cell: float) -> Bools:
    """Which walls are steps of a tile staircase: edges one cell long between a left turn and a right turn.

    Such an edge with no similar one next to it, as at a jog in a wall or a door's jamb, is not a step.
    """
    turns, vectors = walls.turns, walls.vectors
    is_step = (turns * turns[walls.following] < 0) & (np.abs(norm(vectors) - cell) <= 2 * _PLUG_RADIUS)
    is_stair = np.zeros_like(is_step)
    for neighbour in (walls.preceding[walls.preceding], walls.following[walls.following]):
        is_stair |= is_step[neighbour] & (dot(vectors, vectors[neighbour]) > cell * cell / 2)
    return np.asarray(is_step & is_stair)


def _smooth_staircases(walls: Walls, cell: float) -> Walls:
    """Turn tile staircases back into slopes through the middles of their steps. True corners stay square."""
    is_step, vectors = find_steps(walls, cell), walls.vectors
    is_kept = is_step | ~is_step[walls.preceding]
    points = np.where(is_step[:, None], np.round(walls.starts + vectors / 2), walls.starts)
    closed = shapely.linearrings(points[is_kept], indices=walls.ring[is_kept])
    rings = shapely.multilinestrings(np.asarray(closed))
    for smoothed in (shapely.simplify(rings, _SIMPLIFY_TOLERANCE * cell, preserve_topology=True), rings):
        if shapely.is_simple(smoothed):  # shapes drawn off the grid can be too close for smoothing
            points, ring = shapely.get_coordinates(shapely.get_parts(smoothed), return_index=True)
            is_start = np.diff(ring, append=-1) == 0
            return Walls.from_rings(points[is_start], ring[is_start])
    return walls


@dataclass(frozen=True)
class MedialAxis:
    """The unpruned medial axis, as a graph of short straight edges on the outline's lattice."""

    points: Floats  # (point, xy)
    clearance: Floats  # for each point, the distance to the outline
    edges: Ints  # (edge, end): indices of points
    sites: Ints  # (edge, side): the two sites that the edge lies between

    @property
    def lengths(self) -> Floats:
        """The length of each edge."""
        return norm(self.points[self.edges[:, 1]] - self.points[self.edges[:, 0]])


def medial_axis(outline: Outline) -> MedialAxis:
    """Build the whole medial axis, with a point at every local minimum of the clearance."""
    walls = outline.walls
    points, edges, sites = _voronoi_edges(walls)
    middles = points[edges].mean(axis=1)
    on_floor = _is_on_floor(walls, middles, sites[:, 0]) & _is_on_floor(walls, middles, sites[:, 1])
    used, edges = np.unique(edges[on_floor], return_inverse=True)
    axis = _with_clearance(walls, points[used], edges.reshape(-1, 2), sites[on_floor])

    minima = _clearance_minima(walls, axis)
    has_minimum = (minima > 0.01) & (minima < 0.99)
    axis = _split_edges(walls, axis, np.flatnonzero(has_minimum), minima[has_minimum])

    clearance = np.maximum(axis.clearance[axis.edges].mean(axis=1), outline.lattice.min_detail)
    cuts = (axis.lengths / (_MAX_EDGE_LENGTH * clearance)).astype(np.int64)
    cut_edges, ordinals = enumerate_groups(cuts)
    return _split_edges(walls, axis, cut_edges, (ordinals + 1) / (cuts[cut_edges] + 1))


def foot_points(walls: Walls, sites: Ints, points: Floats) -> Floats:
    """For each point, the nearest place on its site."""
    corners, heading = walls.starts[sites >> 1], directions(walls.vectors)[sites >> 1]
    along = dot(points - corners, heading) * (sites & 1)
    return np.asarray(corners + heading * along[:, None])


def _voronoi_edges(walls: Walls) -> tuple[Floats, Ints, Ints]:
    """The diagram's points, and the ends and sites of its finite primary edges."""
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
    """Floor lies to the left of a wall, and round a reflex corner."""
    wall = sites >> 1
    is_left = cross(walls.vectors[wall], points - walls.starts[wall]) > 0
    return np.where(sites & 1, is_left, walls.turns[wall] < 0)


def _with_clearance(walls: Walls, points: Floats, edges: Ints, sites: Ints) -> MedialAxis:
    site = np.empty(len(points), np.int64)
    site[edges] = sites[:, :1]
    return MedialAxis(points, norm(points - foot_points(walls, site, points)), edges, sites)


def _clearance_minima(walls: Walls, axis: MedialAxis) -> Floats:
    """How far along each edge it passes closest to a corner site; 0 for an edge between two walls."""
    corner, other = _corner_first(axis.sites)
    focus = walls.starts[corner >> 1]
    start, end = axis.points[axis.edges[:, 0]], axis.points[axis.edges[:, 1]]
    heading = np.where((other & 1)[:, None], walls.vectors[other >> 1], end - start)
    span = dot(end - start, heading)
    has_corner = (corner & 1 == 0) & (span != 0)
    return np.divide(dot(focus - start, heading), span, out=np.zeros(len(span)), where=has_corner)


def _corner_first(sites: Ints) -> tuple[Ints, Ints]:
    is_wall = sites[:, 0] & 1
    return np.where(is_wall, sites[:, 1], sites[:, 0]), np.where(is_wall, sites[:, 0], sites[:, 1])


def _split_edges(walls: Walls, axis: MedialAxis, cut_edges: Ints, shares: Floats) -> MedialAxis:
    """Add a point at each share of the way along each of `cut_edges`. Both come in ascending order."""
    start, end = axis.points[axis.edges[cut_edges, 0]], axis.points[axis.edges[cut_edges, 1]]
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
