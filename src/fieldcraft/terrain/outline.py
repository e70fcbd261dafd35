"""The outline that the skeleton is drawn from: whole-numbered, free of contacts and of staircases.

Boost's Voronoi diagram needs integer segments that meet only end to end, and is silently wrong otherwise.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.maps.level import Level, polygons_of
from fieldcraft.terrain.lattice import Lattice
from fieldcraft.terrain.walls import Walls, dot, norm

ROUNDING = 64  # lattice units; snapping and plugging move a wall less than this

_BITS = 26  # of the lattice: products of two differences stay exact in a float64
_SNAP = 32  # lattice units; gaps narrower than this count as closed
_PLUG = 16  # lattice units; the radius of the wall put where two walls touch
_MOST_PLUGGINGS = 5
_TOLERANCE = 0.45  # cells; under half a cell, so that a one-cell corridor or pillar keeps its shape


@dataclass(frozen=True)
class Outline:
    walls: Walls  # on the lattice
    lattice: Lattice
    components: int
    loops: int

    def least_clearance(self, radius: float) -> float:
        """For an agent to fit, on the lattice. A gap exactly as wide as it is stays open after rounding."""
        return radius / self.lattice.unit - ROUNDING


def trace_outline(level: Level) -> Outline:
    lattice = Lattice.over(level, _BITS)
    floor = shapely.set_precision(lattice.scaled(level.floor), _SNAP)
    if floor.is_empty:
        raise InputError("The floor is nowhere wider than a millionth of its extent. Analyse a part of it.")
    floor = _plug_contacts(floor)
    parts = polygons_of(floor)
    walls = Walls.around(floor)
    if level.cell_size:
        walls = _smooth(walls, lattice.grain)
    is_corner = walls.turns != 0
    walls = Walls.linking(walls.starts[is_corner], walls.ring[is_corner])
    return Outline(walls, lattice, len(parts), int(shapely.get_num_interior_rings(parts).sum()))


def _plug_contacts(floor: BaseGeometry) -> BaseGeometry:
    """Nothing passes between walls that touch at a point, so join them with a speck of wall.

    A needle of wall is still a point where it leaves its speck. Later rounds thicken it from end to end.
    """
    diamond = _PLUG * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    for attempt in range(_MOST_PLUGGINGS):
        walls = Walls.around(floor)
        _, corner, uses = np.unique(walls.starts @ (1, 1j), return_inverse=True, return_counts=True)
        contacts = np.flatnonzero(uses[corner] > 1)
        if len(contacts) == 0:
            break
        ends = np.column_stack([contacts, walls.following[contacts] if attempt else contacts])
        plugs = shapely.convex_hull(
            shapely.multipoints((walls.starts[ends, None] + diamond).reshape(-1, 8, 2))
        )
        floor = shapely.difference(floor, shapely.union_all(plugs), grid_size=1)
    return floor


def _smooth(walls: Walls, cell: float) -> Walls:
    """Turn staircases back into the slopes that they stand for, and keep true corners square.

    A step is an edge one cell long between a left turn and a right. The slope passes through its middle.
    One with no like step before or after it, such as a jog in a wall or a door's jamb, is no staircase.
    """
    turns, vectors = walls.turns, walls.vectors
    is_step = (turns * turns[walls.following] < 0) & (np.abs(norm(vectors) - cell) <= 2 * _PLUG)
    is_stair = np.zeros_like(is_step)
    for neighbour in (walls.preceding[walls.preceding], walls.following[walls.following]):
        is_stair |= is_step[neighbour] & (dot(vectors, vectors[neighbour]) > cell * cell / 2)
    is_step &= is_stair
    is_kept = is_step | ~is_step[walls.preceding]
    points = np.where(is_step[:, None], np.round(walls.starts + vectors / 2), walls.starts)
    rings = shapely.multilinestrings(
        np.asarray(shapely.linearrings(points[is_kept], indices=walls.ring[is_kept]))
    )
    for smoothed in (shapely.simplify(rings, _TOLERANCE * cell, preserve_topology=True), rings):
        if shapely.is_simple(smoothed):  # shapes drawn off the grid can be too close for smoothing
            points, ring = shapely.get_coordinates(shapely.get_parts(smoothed), return_index=True)
            is_start = np.diff(ring, append=-1) == 0
            return Walls.linking(points[is_start], ring[is_start])
    return walls
