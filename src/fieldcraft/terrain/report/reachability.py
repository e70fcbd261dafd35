"""Where an agent stands to use a marker, and which floor and markers it can never get to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import Point, norm
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.report.places import Place

_CELLS_ACROSS = 64  # a level without cells is treated as a square of the same area with this many a side
_ROUNDING = 4  # lattice units; a point this near to the free space is in it
_OVERLAP = 1.05  # times the radius; growing free space by this much leaves no sliver along the walls


@dataclass(frozen=True)
class Patch:
    """A connected piece of ground."""

    geometry: shapely.Polygon

    @property
    def area(self) -> float:
        return self.geometry.area

    @property
    def position(self) -> Point:
        """A point inside it."""
        point = self.geometry.point_on_surface()
        return point.x, point.y


@dataclass(frozen=True)
class UnreachableFloor(Patch):
    cause: Literal["disconnected", "too narrow"]  # no floor leads there, or the agent does not fit on the way


@dataclass(frozen=True)
class UnreachablePlace:
    place: Place
    cause: Literal["off the floor", "too narrow", "no path"]


def cell_size_of(level: Level) -> float:
    """The side of a cell, or a length that stands in for one on a level that is drawn as shapes."""
    return level.cell_size or math.sqrt(level.floor.area) / _CELLS_ACROSS


class Reachability:
    """The pieces of one terrain's free space, in the level's coordinates."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._space = space = pipeline.navigation.agent_space
        self._free = shapely.transform(space.shape, space.lattice.to_level)
        self._pieces = shapely.STRtree(polygons_of(self._free))
        self._cell = cell_size_of(pipeline.level)

    def standing_points(self, places: Sequence[Place]) -> Floats:
        """For each place, the nearest point at which the agent fits, or NaN if that is not beside the place.

        A marker may be up to a cell inside a wall, as a chest or a switch often is.
        """
        wanted = np.reshape([self._usable_point(place) for place in places], (-1, 2))
        nearest = self._space.nearest(wanted)
        is_near = norm(nearest - wanted) <= math.sqrt(2) * self._pipeline.radius + self._cell
        is_in_wall = np.isnan(self._pipeline.floor.clearance(wanted))
        is_same_side = is_in_wall | self._pipeline.navigation.floor_space.line_of_sight(wanted, nearest)
        return np.where((is_near & is_same_side)[:, None], nearest, np.nan)

    def pieces_in_play(self, spawns: Floats, places: Sequence[Place]) -> list[shapely.Polygon]:
        """The pieces that hold a spawn. Without any, the piece with most places, or else the largest."""
        pieces = self._pieces.geometries
        if len(standing := spawns[np.isfinite(spawns[:, 0])]):
            return list(pieces[np.unique(self._pieces.nearest(shapely.points(standing)))])
        points = shapely.points(np.reshape([place.position for place in places], (-1, 2)))
        held = np.bincount(self._pieces.query(points, "intersects")[1], minlength=len(pieces))
        return [pieces[np.lexsort((shapely.area(pieces), held))[-1]]]

    def unreachable_floor(self, in_play: list[shapely.Polygon]) -> list[UnreachableFloor]:
        """The floor that the agent cannot touch, largest first. The tips of rooms' corners are left out."""
        radius = self._pipeline.radius
        floors = polygons_of(self._pipeline.level.floor)
        entered = shapely.STRtree(floors).nearest(shapely.point_on_surface(in_play))
        patches = [UnreachableFloor(piece, "disconnected") for piece in np.delete(floors, entered)]
        if radius > 0:
            touched = shapely.MultiPolygon(in_play).buffer(_OVERLAP * radius, quad_segs=4)
            left = polygons_of(shapely.MultiPolygon(list(floors[np.unique(entered)])) - touched)
            least = max(2 * radius, self._cell) ** 2
            patches += [UnreachableFloor(piece, "too narrow") for piece in left if piece.area >= least]
        return sorted(patches, key=lambda patch: -patch.area)

    def unreachable_places(
        self, places: Sequence[Place], in_play: list[shapely.Polygon]
    ) -> list[UnreachablePlace]:
        """The places that the agent cannot get to from any of the pieces `in_play`."""
        reachable: BaseGeometry = shapely.MultiPolygon(in_play)
        shapely.prepare(reachable)
        found = []
        for place, point in zip(places, self.standing_points(places), strict=True):
            if np.isnan(point[0]):
                is_on_floor = self._pipeline.level.floor.intersects(place.marker.geometry)
                found.append(UnreachablePlace(place, "too narrow" if is_on_floor else "off the floor"))
            elif not reachable.dwithin(shapely.Point(point), _ROUNDING * self._space.lattice.unit) and (
                place.role != "marker" or not reachable.intersects(place.marker.geometry)  # as a zone may
            ):
                found.append(UnreachablePlace(place, "no path"))
        return found

    def _usable_point(self, place: Place) -> Point:
        """A place's position. If that is not free, the nearest point of an area or a line is taken."""
        geometry = place.marker.geometry
        shapely.prepare(self._free)
        if isinstance(geometry, shapely.Point) or shapely.intersects_xy(self._free, *place.position):
            return place.position
        piece = self._pieces.geometries[self._pieces.nearest(geometry)]
        x, y = shapely.get_coordinates(shapely.shortest_line(geometry, piece))[0].tolist()
        return x, y
