"""Whole-numbered coordinates, on which geometric tests are exact."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level

_GRAINS_ACROSS = 1024  # a drawn level, at least


@dataclass(frozen=True)
class Lattice:
    origin: Floats
    unit: float  # its length in the level
    grain: float  # lattice units; detail smaller than this means nothing

    @classmethod
    def over(cls, level: Level, bits: int) -> Self:
        """At most 2 ** `bits` units across. Corners of cells, or else whole numbers, fall on it exactly."""
        origin = np.array(level.floor.bounds[:2])
        extent = float(np.max(level.floor.bounds[2:] - origin))
        step = level.cell_size or 1.0
        unit = step / 2.0 ** math.floor(math.log2(2**bits * step / extent))
        return cls(origin, unit, (level.cell_size or extent / _GRAINS_ACROSS) / unit)

    def to_lattice(self, points: Floats) -> Floats:
        return (points - self.origin) / self.unit

    def rounded(self, points: Floats) -> Floats:
        """As GEOS rounds walls, so that a point given at a corner is exactly at it."""
        return np.ascontiguousarray(np.floor(self.to_lattice(points) + 0.5))

    def to_level(self, points: Floats) -> Floats:
        return points * self.unit + self.origin

    def scaled(self, shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, self.to_lattice)
