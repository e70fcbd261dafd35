"""Obstacles that come and go, as an agent in one Space meets them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Bools, Floats, Ints, Table, columns
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.mesh import Corner, corner_table
from fieldcraft.terrain.paths.corners import link_guests
from fieldcraft.terrain.sight import new_eye
from fieldcraft.terrain.space import ARC_STEP, Space
from fieldcraft.terrain.walls import WallIndex, Walls, directions, index_walls

# A door is this many lattice units bigger than it is drawn, which seals it to the walls that it touches.
# Paths keep as far from it again, so that whether they cross it is never a close call.
_SEAL = 8.0
_NOWHERE = shapely.box(-3 * _SEAL, -3 * _SEAL, -2 * _SEAL, -2 * _SEAL)  # an index cannot be empty


class Door:
    """One obstacle, in lattice units."""

    def __init__(self, space: Space, shape: BaseGeometry) -> None:
        self._space = space
        solid = space.lattice.scaled(shape)
        if space.radius > 0:
            steps = round(math.pi / 2 / ARC_STEP)
            # A buffer rounds its count of steps, so one may be half as long again.
            solid = solid.buffer(space.radius / math.cos(0.75 * ARC_STEP), quad_segs=steps)
        self.solid, self.berth = (
            solid.buffer(margin, join_style="mitre", cap_style="square") for margin in (_SEAL, 2 * _SEAL)
        )
        self.walls = Walls.around(self.solid)

    @cached_property
    def corners(self) -> tuple[Table[Corner], list[Ints]]:
        """Those that a path can bend at, and the corners of the space that each is linked to."""
        walls = Walls.around(self.berth)
        back, on = directions(-walls.vectors[walls.preceding]), directions(walls.vectors)
        corners = columns(corner_table(walls.starts, back, on, NO_EDGE))[walls.turns > 0]
        links = link_guests(self._space.mesh, new_eye(self._space.mesh), corners)
        return corners[[link is not None for link in links]], [link for link in links if link is not None]


@dataclass(frozen=True, eq=False)
class Doors:
    """Those that are closed at one time. Points are in the level's coordinates."""

    space: Space
    closed: tuple[Door, ...] = ()

    @cached_property
    def index(self) -> WallIndex:
        return index_walls(Walls.joining([door.walls for door in self.closed] or [Walls.around(_NOWHERE)]))

    def cover(self, points: Floats) -> Bools:
        is_covered = np.zeros(len(points), bool)
        if self.closed:
            inside, _ = self._tree.query(shapely.points(self.space.lattice.to_lattice(points)), "intersects")
            is_covered[inside] = True
        return is_covered

    def let_through(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each line is clear of both walls and doors."""
        is_clear = self.space.are_clear(starts, ends)
        if self.closed:
            is_clear &= ~self.index.are_crossed(*map(self.space.lattice.to_lattice, (starts, ends)))
            is_clear &= ~self.cover(starts)
        return is_clear

    def nearest_free(self, points: Floats) -> Floats:
        """Each point if the agent can stand there, or else the nearest place where it can; NaN if none."""
        nearest = self.space.nearest(points)
        for index in np.flatnonzero(self.cover(nearest)):
            nearest[index] = self._way_out(points[index], nearest[index])
        return nearest

    @cached_property
    def _tree(self) -> Any:
        return shapely.STRtree([door.solid for door in self.closed])

    def _way_out(self, point: Floats, covered: Floats) -> Floats:
        """Search ever wider circles, starting with one that holds a door which is in the way."""
        lattice = self.space.lattice
        spot = shapely.Point(lattice.to_lattice(point))
        door = self.closed[self._tree.nearest(shapely.Point(lattice.to_lattice(covered)))]
        reach = shapely.hausdorff_distance(spot, door.berth)
        while True:
            nearby = self.space.triangles_near(spot, reach)
            area = shapely.union_all(nearby)
            free = area.difference(
                shapely.union_all([self.closed[at].berth for at in self._tree.query(area)])
            )
            is_everything = len(nearby) == len(self.space.triangles)
            if not free.is_empty and (is_everything or free.distance(spot) <= reach):
                return lattice.to_level(shapely.get_coordinates(shapely.shortest_line(free, spot))[0])
            if is_everything:
                return np.full(2, np.nan)
            reach *= 2
