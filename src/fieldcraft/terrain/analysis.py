"""`analyze`, and the Terrain that it returns."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName
from fieldcraft.core.tables import Floats
from fieldcraft.maps.formats import as_level
from fieldcraft.maps.level import Level
from fieldcraft.terrain.branches import DeadEnd, Junction
from fieldcraft.terrain.paths.navigator import Method, Navigator
from fieldcraft.terrain.points import as_points, in_batches, shaped
from fieldcraft.terrain.regions import Chokepoint, Region
from fieldcraft.terrain.spots import Spot
from fieldcraft.terrain.stages import Stages


class Terrain:
    """What the shape of a level means for an agent of some radius. Make one with `analyze`.

    Each measure takes a point and gives a float, or an array of shape (..., 2) and gives an array. Lengths
    are in the level's units. A point in a wall gives NaN. What is costly is worked out when first asked for.
    """

    def __init__(self, level: Level, radius: float = 0.0) -> None:
        if not 0 <= radius < math.inf:
            raise InputError(f"The radius must be zero or more, not {radius}.")
        self.level = level
        self.radius = float(radius)
        self._stages = Stages(level, self.radius)

    def __repr__(self) -> str:
        return f"<Terrain of {self.level.name!r}: components={self.components}, loops={self.loops}>"

    @property
    def components(self) -> int:
        """How many separate pieces the skeleton has."""
        return self._stages.skeleton.components

    @property
    def loops(self) -> int:
        """How many independent cycles the skeleton has: one for each obstacle that can be walked round."""
        return self._stages.skeleton.loops

    @property
    def skeleton(self) -> Floats:
        """The skeleton as short segments: an array of (segment, end, xy)."""
        return self._stages.skeleton.points[self._stages.skeleton.edges]

    @property
    def triangles(self) -> Floats:
        """The floor as triangles: an array of (triangle, corner, xy)."""
        return self._stages.chart.sight.triangles.copy()

    @property
    def chokepoints(self) -> tuple[Chokepoint, ...]:
        """Those that the agent fits through, narrowest first."""
        return self._stages.partition.chokepoints

    @property
    def regions(self) -> tuple[Region, ...]:
        """Largest first."""
        return self._stages.partition.regions

    @property
    def junctions(self) -> tuple[Junction, ...]:
        """Roomiest first."""
        return self._stages.branches.junctions

    @property
    def dead_ends(self) -> tuple[DeadEnd, ...]:
        """Deepest first."""
        return self._stages.branches.dead_ends

    @property
    def cover_spots(self) -> tuple[Spot, ...]:
        """Places that are much less exposed than the ground near them, best first."""
        return self._stages.spots[0]

    @property
    def ambush_spots(self) -> tuple[Spot, ...]:
        """Cover with a view of a busy route, best first."""
        return self._stages.spots[1]

    def clearance(self, xy: ArrayLike) -> Any:
        """The distance to the nearest wall."""
        return self._query(xy, self._stages.floor.clearance)

    def width(self, xy: ArrayLike, *, raw: bool = False) -> Any:
        """The distance from wall to wall, averaged over a short stretch of skeleton unless `raw`."""
        return self._on_skeleton(xy, self._stages.features.raw_width if raw else self._stages.features.width)

    def curvature(self, xy: ArrayLike) -> Any:
        """1 / the radius of the circle through three points of the skeleton, one width apart."""
        return self._on_skeleton(xy, self._stages.features.curvature)

    def bend(self, xy: ArrayLike) -> Any:
        """Morris's curvature: the mean of 1 - a.b over adjacent unit normals, half a width apart."""
        return self._on_skeleton(xy, self._stages.features.bend)

    def traffic(self, xy: ArrayLike) -> Any:
        """The share of shortest routes, between any two points of the floor, that pass this way."""
        return self._on_skeleton(xy, self._stages.traffic)

    def exposure(self, xy: ArrayLike) -> Any:
        """The share of the floor from which a point is seen."""
        return self._query(xy, self._stages.exposure)

    def region_at(self, xy: ArrayLike) -> Any:
        """The index in `regions` of the one that holds a point, or -1 in a wall."""
        points = as_points(xy)
        return shaped(self._stages.partition.region_at(points.reshape(-1, 2)), points.shape[:-1])

    def in_dead_end(self, xy: ArrayLike) -> Any:
        """Whether a point is in one of `dead_ends`, clear of its entrance."""
        return self._on_skeleton(xy, self._stages.branches.is_blind.astype(np.float64)) > 0.5

    def visibility(self, xy: ArrayLike) -> BaseGeometry:
        """The polygon that is seen from one point; empty in a wall."""
        if (point := as_points(xy, finite=True)).ndim != 1:
            raise InputError("Give one point, as (x, y).")
        return self._stages.chart.sight.view(point)

    def line_of_sight(self, start: ArrayLike, end: ArrayLike) -> Any:
        """Whether no wall is between two points, or between each pair of two arrays."""
        return self._navigator.line_of_sight(start, end)

    def path(
        self, start: ArrayLike, goal: ArrayLike, *, method: Method | None = None, snap: bool = False
    ) -> Any:
        """The Path from `start` to `goal`, or None if the agent has none. See `Navigator.path`."""
        return self._navigator.path(start, goal, method=method, snap=snap)

    def navigator(self) -> Navigator:
        """A new Navigator, with every door open."""
        return Navigator(self._stages.chart)

    def save(
        self, path: FileName, *, show: Sequence[str] | str = (), resolution: float | None = None
    ) -> None:
        """Write a picture, features, grids or a mesh, as the name ends. docs/terrain.md lists the formats.

        `show` chooses what a picture or the grids hold. `resolution` is the side of a cell of the grids.
        """
        from fieldcraft.terrain.export.formats import prepare  # Matplotlib is slow to import

        prepare(path, show, resolution)(self)

    @cached_property
    def _navigator(self) -> Navigator:
        return self.navigator()

    def _on_skeleton(self, xy: ArrayLike, values: Floats) -> Any:
        return self._query(xy, lambda points: self._stages.on_skeleton(values, points))

    def _query(self, xy: ArrayLike, read: Callable[[Floats], Floats]) -> Any:
        points = as_points(xy)
        return shaped(in_batches(points.reshape(-1, 2), self._stages.floor.bounds, read), points.shape[:-1])


def analyze(level: Level | FileName, *, radius: float = 0.0) -> Terrain:
    """Analyse a level for an agent of `radius`. With 0, every gap is open."""
    return Terrain(as_level(level), radius)


def stages_of(terrain: Terrain) -> Stages:
    """For exports. How a terrain is worked out is no part of the public API."""
    return terrain._stages
