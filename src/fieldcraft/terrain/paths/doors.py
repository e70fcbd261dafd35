"""Doors: obstacles that are added and removed while a game runs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Bools, Floats, columns
from fieldcraft.terrain.clearance import WallIndex, build_wall_index
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.free_space import ARC_STEP, FreeSpace
from fieldcraft.terrain.geometry import Walls, directions
from fieldcraft.terrain.navmesh import corner_table
from fieldcraft.terrain.paths.any_angle import LinkedCorners, link_extra_corners

# A door is grown by this many lattice units, which seals it to the walls that it touches. Paths keep twice
# as far from it, so that whether a path crosses a door never depends on rounding.
_SEAL = 8.0
_NOWHERE = shapely.box(-3 * _SEAL, -3 * _SEAL, -2 * _SEAL, -2 * _SEAL)  # an index cannot be empty


class Door:
    """One obstacle in one free space, grown by the agent's radius. Shapes are in lattice units."""

    def __init__(self, space: FreeSpace, shape: BaseGeometry) -> None:
        self._space = space
        solid = space.lattice.scaled(shape)
        if space.radius > 0:
            steps = round(math.pi / 2 / ARC_STEP)
            # Shapely rounds the number of steps in an arc, so allow for a step 1.5 times as long.
            solid = solid.buffer(space.radius / math.cos(0.75 * ARC_STEP), quad_segs=steps)
        self.solid = solid.buffer(_SEAL, join_style="mitre", cap_style="square")  # what blocks paths
        self.padded = solid.buffer(2 * _SEAL, join_style="mitre", cap_style="square")  # what paths go round
        self.walls = Walls.around(self.solid)

    @cached_property
    def corners(self) -> LinkedCorners:
        """The door's corners at which a path can bend, with their links to the mesh's corners."""
        walls = Walls.around(self.padded)
        back, on = directions(-walls.vectors[walls.preceding]), directions(walls.vectors)
        corners = columns(corner_table(walls.starts, back, on, NO_EDGE))[walls.turns > 0]
        links = link_extra_corners(self._space.mesh, corners)
        return corners[[link is not None for link in links]], [link for link in links if link is not None]


@dataclass(frozen=True, eq=False)
class ClosedDoors:
    """The doors that are closed at one time. Points are in the level's coordinates."""

    space: FreeSpace
    closed: tuple[Door, ...] = ()

    @cached_property
    def index(self) -> WallIndex:
        """A spatial index of the doors' edges, in lattice units."""
        parts = [door.walls for door in self.closed] or [Walls.around(_NOWHERE)]
        return build_wall_index(Walls.concatenate(parts))

    def covers(self, points: Floats) -> Bools:
        """Whether each point is inside a door."""
        is_covered = np.zeros(len(points), bool)
        if self.closed:
            inside, _ = self._tree.query(shapely.points(self.space.lattice.to_lattice(points)), "intersects")
            is_covered[inside] = True
        return is_covered

    def is_unobstructed(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each line is clear of both walls and doors."""
        is_clear = self.space.line_of_sight(starts, ends)
        if self.closed:
            is_clear &= ~self.index.intersects(*map(self.space.lattice.to_lattice, (starts, ends)))
            is_clear &= ~self.covers(starts)
        return is_clear

    def nearest_free(self, points: Floats) -> Floats:
        """The nearest place to each point where the agent can stand, or NaN if there is none."""
        nearest = self.space.nearest(points)
        for index in np.flatnonzero(self.covers(nearest)):
            nearest[index] = self._nearest_uncovered(points[index], nearest[index])
        return nearest

    @cached_property
    def _tree(self) -> Any:
        return shapely.STRtree([door.solid for door in self.closed])

    @cached_property
    def _free_walls(self) -> Walls | None:
        """The boundary of all the free space that no door covers, in lattice units. None if there is none."""
        free = self.space.shape.difference(shapely.union_all([door.padded for door in self.closed]))
        return None if free.is_empty else Walls.around(free)

    def _nearest_uncovered(self, point: Floats, covered: Floats) -> Floats:
        """Search ever wider circles round `point`. The first holds the whole door that is over `covered`."""
        lattice = self.space.lattice
        if self.space.are_far(point):
            walls = self._free_walls
            return np.full(2, np.nan) if walls is None else self.space.nearest_from_afar(point, walls)
        spot = shapely.Point(lattice.to_lattice(point))
        door = self.closed[self._tree.nearest(shapely.Point(lattice.to_lattice(covered)))]
        reach = shapely.hausdorff_distance(spot, door.padded)
        while True:
            nearby = self.space.triangles_near(spot, reach)
            area = shapely.union_all(nearby)
            doors = shapely.union_all([self.closed[at].padded for at in self._tree.query(area)])
            free = area.difference(doors)
            is_everything = len(nearby) == len(self.space.triangles)
            if not free.is_empty and (is_everything or free.distance(spot) <= reach):
                return lattice.to_level(shapely.get_coordinates(shapely.shortest_line(free, spot))[0])
            if is_everything:
                return np.full(2, np.nan)
            reach *= 2
