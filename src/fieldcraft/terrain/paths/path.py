"""A way from one point to another."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import CostRegion
from fieldcraft.terrain.walls import norm


@dataclass(frozen=True, eq=False)
class Path:
    points: Floats  # (n, 2), from the start to the goal
    _costs: tuple[CostRegion, ...] = field(default=(), repr=False)  # where they overlap, the last holds

    @property
    def length(self) -> float:
        return float(norm(np.diff(self.points, axis=0)).sum())

    @cached_property
    def cost(self) -> float:
        """The length, with each stretch over costly ground multiplied by the cost that the ground had."""
        cost = self.length
        left: BaseGeometry = shapely.LineString(self.points)
        for region in reversed(self._costs):
            if region.geometry.intersects(left):
                inside = left.intersection(region.geometry).difference(region.geometry.boundary)
                cost += (region.cost - 1) * inside.length
                left = left.difference(region.geometry)
        return cost
