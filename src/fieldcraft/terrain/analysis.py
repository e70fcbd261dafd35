"""`analyze`, and the Terrain that it returns."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName
from fieldcraft.core.tables import Floats
from fieldcraft.maps.formats import as_level
from fieldcraft.maps.level import Level
from fieldcraft.terrain.axis import medial_axis
from fieldcraft.terrain.features import measure_features
from fieldcraft.terrain.mapping import Mapping
from fieldcraft.terrain.outline import trace_outline
from fieldcraft.terrain.paths import FieldPlanner, Path
from fieldcraft.terrain.skeleton import build_skeleton
from fieldcraft.terrain.walls import Walls, index_walls

_BATCH = 1 << 16  # points at a time, to bound the memory that a query takes


class Terrain:
    """What the shape of a level means for an agent of some radius. Make one with `analyze`.

    Each feature takes a point and gives a float, or an array of shape (..., 2) and gives an array. Lengths
    are in the level's units. A point in a wall gives NaN.
    """

    def __init__(self, level: Level, radius: float = 0.0) -> None:
        if not 0 <= radius < math.inf:
            raise InputError(f"The radius must be zero or more, not {radius}.")
        self.level = level
        self.radius = float(radius)
        outline = trace_outline(level)
        axis = medial_axis(outline)
        self._skeleton, nodes = build_skeleton(outline, axis, radius)
        self._features = measure_features(self._skeleton, is_tiled=level.cell_size is not None)
        self._mapping = Mapping(outline, axis, nodes)
        self._walls = index_walls(Walls.around(level.floor))

    def __repr__(self) -> str:
        return f"<Terrain of {self.level.name!r}: components={self.components}, loops={self.loops}>"

    @property
    def components(self) -> int:
        """How many separate pieces the skeleton has."""
        return self._skeleton.components

    @property
    def loops(self) -> int:
        """How many independent cycles the skeleton has: one for each obstacle that can be walked round."""
        return self._skeleton.loops

    @property
    def skeleton(self) -> Floats:
        """The skeleton as short segments: an array of (segment, end, xy)."""
        return self._skeleton.points[self._skeleton.edges]

    def clearance(self, xy: ArrayLike) -> Any:
        """The distance to the nearest wall."""
        return self._query(xy, lambda _, clearance: clearance)

    def width(self, xy: ArrayLike, *, raw: bool = False) -> Any:
        """The distance from wall to wall, averaged over one width of skeleton unless `raw`."""
        return self._on_skeleton(xy, self._features.raw_width if raw else self._features.width)

    def curvature(self, xy: ArrayLike) -> Any:
        """1 / the radius of the circle through three points of the skeleton, one width apart."""
        return self._on_skeleton(xy, self._features.curvature)

    def bend(self, xy: ArrayLike) -> Any:
        """Morris's curvature: the mean of 1 - a.b over adjacent unit normals, half a width apart."""
        return self._on_skeleton(xy, self._features.bend)

    def path(self, start: ArrayLike, goal: ArrayLike, *, method: Literal["field"] = "field") -> Path | None:
        """A cheap way from `start` to `goal` by Field D*, or None if the agent has none."""
        if method != "field":
            raise InputError(f"There is no path method '{method}'.{suggest(method, ['field'])}")
        ends = [_as_points(start), _as_points(goal)]
        if any(end.ndim != 1 or not np.isfinite(end).all() for end in ends):
            raise InputError("The start and the goal must each be one point of finite (x, y).")
        return self._planner.path(*ends)

    def save_picture(self, path: FileName) -> None:
        """Draw the skeleton, width and curvature to a .png or .svg file."""
        from fieldcraft.terrain.picture import save_picture  # Matplotlib is slow to import

        save_picture(self, path)

    @cached_property
    def _planner(self) -> FieldPlanner:
        return FieldPlanner(self.level, self.clearance, self.radius)

    def _on_skeleton(self, xy: ArrayLike, values: Floats) -> Any:
        return self._query(xy, lambda points, _: self._mapping.read(values, points))

    def _query(self, xy: ArrayLike, read: Callable[[Floats, Floats], Floats]) -> Any:
        """Answer with `read(points, clearance)` for the points that are on the floor."""
        given = _as_points(xy)
        points = given.reshape(-1, 2)
        answers = np.full(len(points), np.nan)
        low, high = np.reshape(self.level.floor.bounds, (2, 2))
        candidates = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))
        for start in range(0, len(candidates), _BATCH):
            batch = candidates[start : start + _BATCH]
            clearance = self._walls.nearest(points[batch]).distance
            on_floor = batch[clearance >= 0]
            answers[on_floor] = read(points[on_floor], clearance[clearance >= 0])
        return float(answers[0]) if given.ndim == 1 else answers.reshape(given.shape[:-1])


def analyze(level: Level | FileName, *, radius: float = 0.0) -> Terrain:
    """Analyse a level for an agent of `radius`. With 0, every gap is open."""
    return Terrain(as_level(level), radius)


def _as_points(xy: ArrayLike) -> Floats:
    try:
        points = np.asarray(xy, dtype=np.float64)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape[-1:] != (2,):
        raise InputError("Give a point as (x, y), or several as an array of shape (n, 2).")
    return points
