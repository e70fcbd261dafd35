"""Paths and sight in a running game, where doors close and ground changes."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import CostRegion, Level, Marker
from fieldcraft.terrain.grid import Grid
from fieldcraft.terrain.paths.corners import Links, link_corners
from fieldcraft.terrain.paths.doors import Door, Doors
from fieldcraft.terrain.paths.path import Path
from fieldcraft.terrain.paths.planner import FieldPlanner, planning_grid
from fieldcraft.terrain.paths.shortest import ShortestPlanner
from fieldcraft.terrain.points import as_points, paired, shaped
from fieldcraft.terrain.space import Space

Area: TypeAlias = BaseGeometry | Marker | Sequence[float]
Method: TypeAlias = Literal["shortest", "field"]

_METHODS = ("shortest", "field")


class Chart:
    """What never changes, and all the navigators of one terrain share. Each part is made when first used."""

    def __init__(self, level: Level, radius: float, clearance: Callable[[Floats], Floats]) -> None:
        self.level, self._radius, self._clearance = level, radius, clearance

    @cached_property
    def sight(self) -> Space:
        return Space(self.level, 0.0)

    @cached_property
    def walking(self) -> Space:
        return Space(self.level, self._radius) if self._radius else self.sight

    @cached_property
    def links(self) -> Links:
        return link_corners(self.walking.mesh)

    @cached_property
    def grid(self) -> Grid:
        return planning_grid(self.level, self._clearance, self._radius)


class Navigator:
    """Make one with `Terrain.navigator`. What it changes, it changes for itself alone.

    An area is a shapely geometry, a marker, or a box given as (left, least y, right, greatest y).
    """

    def __init__(self, chart: Chart) -> None:
        self._chart, self._lock = chart, threading.RLock()
        self._blocked: dict[BaseGeometry, dict[Space, Door]] = {}
        self._doors: dict[Space, Doors] = {}
        costs = (region for region in chart.level.costs if not region.geometry.is_empty)
        self._costs = tuple(sorted(costs, key=lambda region: region.cost))
        self._shortest: ShortestPlanner | None = None
        self._field: FieldPlanner | None = None

    def block(self, area: Area) -> None:
        """Close a door: neither paths nor sight cross `area`, which may be a line, until it is unblocked."""
        with self._lock:
            if (shape := _as_shape(area)) not in self._blocked:
                self._blocked[shape] = {}
                self._door_moved(shape, 1)

    def unblock(self, area: Area) -> None:
        """Open a door, given as it was to `block`."""
        with self._lock:
            if self._blocked.pop(shape := _as_shape(area), None) is not None:
                self._door_moved(shape, -1)
            elif any(shape.intersection(door).area > 0 for door in self._blocked):
                raise InputError(
                    "That area was not blocked, but overlaps one that was. Unblock the same area."
                )

    def set_cost(self, area: Area, cost: float) -> None:
        """Make `area` take `cost` times as long to cross as plain ground, whatever it took before."""
        region = CostRegion(_as_shape(area), cost)
        with self._lock:
            self._costs = (*(old for old in self._costs if old.geometry != region.geometry), region)
            if self._field:
                self._field.set_cost(region.geometry, cost)

    def path(
        self, start: ArrayLike, goal: ArrayLike, *, method: Method | None = None, snap: bool = False
    ) -> Any:
        """The Path from `start` to `goal`, or None if the agent has none. For arrays of ends, a list.

        "shortest" is exact and ignores costs; "field" is Field D*, which honours them, and is the default
        where there are any. `snap` moves an end at which the agent does not fit to the nearest that it does.
        """
        if method is None:
            method = "field" if any(region.cost > 1 for region in self._costs) else "shortest"
        elif method not in _METHODS:
            raise InputError(f"There is no path method '{method}'.{suggest(str(method), _METHODS)}")
        ends = paired(start, goal)
        if ends.ndim > 3:
            raise InputError("Give the starts and the goals as arrays of shape (n, 2).")
        with self._lock:
            doors = self._doors_in(self._chart.walking)
            if snap:
                ends = doors.nearest_free(ends.reshape(-1, 2)).reshape(ends.shape)
            if ends.ndim == 2:
                return self._path(ends, doors, method)
            return [self._path(pair, doors, method) for pair in ends]

    def line_of_sight(self, start: ArrayLike, end: ArrayLike) -> Any:
        """Whether neither a wall nor a door is between two points, or between each pair of two arrays."""
        ends = paired(start, end)
        starts, finishes = ends.reshape(-1, 2, 2).swapaxes(0, 1)
        with self._lock:
            return shaped(self._doors_in(self._chart.sight).let_through(starts, finishes), ends.shape[:-2])

    def nearest_floor(self, xy: ArrayLike) -> Floats:
        """The nearest place where the agent fits, which may be `xy` itself; NaN if doors cover all."""
        points = as_points(xy, finite=True)
        with self._lock:
            return (
                self._doors_in(self._chart.walking).nearest_free(points.reshape(-1, 2)).reshape(points.shape)
            )

    def _path(self, ends: Floats, doors: Doors, method: Method) -> Path | None:
        if doors.closed and doors.cover(ends).any():
            return None
        if self._shortest is None:
            self._shortest = ShortestPlanner(doors, self._chart.links)
        points = self._shortest.path(ends)  # which also spares the field a hopeless search
        if points is not None and method == "field":
            points = self._field_planner().improve(points, doors)
        return None if points is None else Path(points, self._costs)

    def _field_planner(self) -> FieldPlanner:
        if self._field is None:
            self._field = FieldPlanner(self._chart.grid, self._chart.walking)
            for shape in self._blocked:
                self._field.obstruct(shape, 1)
            for region in self._costs:
                self._field.set_cost(region.geometry, region.cost)
        return self._field

    def _door_moved(self, shape: BaseGeometry, change: int) -> None:
        self._doors, self._shortest = {}, None
        if self._field:
            self._field.obstruct(shape, change)

    def _doors_in(self, space: Space) -> Doors:
        if space not in self._doors:
            for shape, made in self._blocked.items():
                made[space] = made.get(space) or Door(space, shape)
            self._doors[space] = Doors(space, tuple(made[space] for made in self._blocked.values()))
        return self._doors[space]


def _as_shape(area: Area) -> BaseGeometry:
    if isinstance(area, Marker):
        area = area.geometry
    if not isinstance(area, BaseGeometry):
        try:
            corners = np.asarray(area, np.float64).reshape(2, 2)
        except (TypeError, ValueError):
            raise InputError(
                "An area is a shapely geometry, a marker or (left, top, right, bottom)."
            ) from None
        area = shapely.MultiPoint(corners).envelope if np.isfinite(corners).all() else shapely.Point()
    if area.is_empty or not np.isfinite(shapely.get_coordinates(area)).all():
        raise InputError("An area needs coordinates, and they must be finite.")
    return shapely.normalize(shapely.make_valid(shapely.force_2d(area)))
