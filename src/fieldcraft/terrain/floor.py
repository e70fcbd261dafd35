"""A level's true floor: which points are on it, and how far from a wall."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.level import Bounds, polygons_of
from fieldcraft.terrain.walls import Nearest, Walls, index_walls

_HAIRLINE = 1e-6  # of the floor's extent


class Floor:
    """Points are (n, 2) and finite. One that is on a wall, but for rounding, is on the floor."""

    def __init__(self, shape: shapely.Polygon | shapely.MultiPolygon) -> None:
        self._shape, self.walls = shape, Walls.around(shape)
        self.index = index_walls(self.walls)
        (left, top, right, bottom), slack = shape.bounds, self.index.slack
        self.bounds: Bounds = (left - slack, top - slack, right + slack, bottom + slack)

    def nearest(self, points: Floats) -> Nearest:
        """The nearest wall says which side a point is on, unless a hairline puts another just as near."""
        found = self.index.nearest(points)
        if self._has_hairlines:
            is_inside = shapely.intersects_xy(self._shape, points[:, 0], points[:, 1])
            found.distance[is_inside == (found.distance < 0)] *= -1
            found.distance[found.distance == 0] = 0.0  # not minus zero
        return found

    def clearance(self, points: Floats) -> Floats:
        """NaN in a wall."""
        distance = self.nearest(points).distance
        return np.where(distance >= 0, distance, np.nan)

    def piece_at(self, points: Floats) -> Ints:
        """A number for the connected piece that each point is in, or else nearest to."""
        return np.asarray(self._ring_pieces[self.walls.ring[self.index.nearest(points).wall]])

    @cached_property
    def _has_hairlines(self) -> bool:
        """Whether it has a crack or a wall of next to no thickness, as rounding leaves between shapes."""
        left, top, right, bottom = self.bounds
        return bool(shapely.minimum_clearance(self._shape) < _HAIRLINE * max(right - left, bottom - top))

    @cached_property
    def _ring_pieces(self) -> Any:
        return shapely.get_rings(polygons_of(self._shape), return_index=True)[1]
