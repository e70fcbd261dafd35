"""The public face of pathfinding: the `Navigator`, which tracks doors and costs, and its `Path`."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import CostRegion, Level, Marker
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import as_floats, as_point_pairs, as_points, norm, reshape_result
from fieldcraft.terrain.nav_grid import NavGrid
from fieldcraft.terrain.paths.any_angle import AnyAnglePlanner, VisibilityGraph, build_visibility_graph
from fieldcraft.terrain.paths.doors import ClosedDoors, Door
from fieldcraft.terrain.paths.field_d_star import FieldDStarPlanner, planning_grid
from fieldcraft.terrain.see_through import SightSpace

Area: TypeAlias = BaseGeometry | Marker | Sequence[float]
Method: TypeAlias = Literal["shortest", "field"]

_METHODS = ("shortest", "field")


@dataclass(frozen=True, eq=False)
class Path:
    """A path from a start to a goal, as a polyline."""

    points: Floats  # an array of shape (n, 2), from the start to the goal
    _costs: tuple[CostRegion, ...] = field(default=(), repr=False)  # where they overlap, the last holds

    @property
    def length(self) -> float:
        """The distance along the path, in the level's units."""
        return float(norm(np.diff(self.points, axis=0)).sum())

    @cached_property
    def cost(self) -> float:
        """The length, with each stretch weighted by the ground's travel cost when the path was found."""
        cost = self.length
        left: BaseGeometry = shapely.LineString(self.points)
        for region in reversed(self._costs):
            if region.geometry.intersects(left):
                inside = left.intersection(region.geometry).difference(region.geometry.boundary)
                cost += (region.cost - 1) * inside.length
                left = left.difference(region.geometry)
        return cost


class NavigationData:
    """The unchanging data that all navigators of one terrain share. Each part is built on first use."""

    def __init__(self, level: Level, radius: float, clearance: Callable[[Floats], Floats]) -> None:
        self.level = level
        self._radius = radius
        self._clearance = clearance

    def __reduce__(self) -> tuple[Any, ...]:
        """The parts hold locks and typed tables, which cannot be pickled, so they are built again."""
        return NavigationData, (self.level, self._radius, self._clearance)

    def __deepcopy__(self, memo: object) -> Self:
        """It never changes, so copies of a navigator share it."""
        return self

    @cached_property
    def floor_space(self) -> FreeSpace:
        """The whole floor, whatever the agent's radius."""
        return FreeSpace(self.level, 0.0)

    @cached_property
    def sight_space(self) -> FreeSpace:
        """All that sight crosses: the whole floor, and any see-through ground."""
        return self.floor_space if self.level.see_through.is_empty else SightSpace(self.level)

    @cached_property
    def agent_space(self) -> FreeSpace:
        """Where the agent's centre can be."""
        return FreeSpace(self.level, self._radius) if self._radius else self.floor_space

    @cached_property
    def visibility_graph(self) -> VisibilityGraph:
        """The graph for any-angle paths."""
        return build_visibility_graph(self.agent_space.mesh)

    @cached_property
    def grid(self) -> NavGrid:
        """The grid for Field D*."""
        return planning_grid(self.level, self._clearance, self._radius)


class Navigator:
    """Paths and sight on a terrain whose doors and travel costs change. Make one with `Terrain.navigator`.

    A change affects only this navigator. An `area` is a Shapely geometry, a `Marker`, or a box given as
    (left, least y, right, greatest y).
    """

    def __init__(self, navigation: NavigationData) -> None:
        self._data = navigation
        self._lock = threading.RLock()
        self._blocked: dict[BaseGeometry, dict[FreeSpace, Door]] = {}
        self._doors: dict[FreeSpace, ClosedDoors] = {}
        costs = (region for region in navigation.level.costs if not region.geometry.is_empty)
        self._costs = tuple(sorted(costs, key=lambda region: region.cost))
        self._any_angle: AnyAnglePlanner | None = None
        self._field: FieldDStarPlanner | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same doors and costs, and makes its own plans."""
        with self._lock:
            return type(self), (self._data,), (tuple(self._blocked), self._costs)

    def __setstate__(self, state: tuple[tuple[BaseGeometry, ...], tuple[CostRegion, ...]]) -> None:
        doors, self._costs = state
        self._blocked = {shape: {} for shape in doors}

    def block(self, area: Area) -> None:
        """Close a door: neither paths nor sight cross `area`, which may be a line, until it is unblocked."""
        with self._lock:
            if (shape := as_shape(area)) not in self._blocked:
                self._blocked[shape] = {}
                self._door_changed(shape, 1)

    def unblock(self, area: Area) -> None:
        """Open a door. `area` must be the same area that was given to `block`."""
        with self._lock:
            if self._blocked.pop(shape := as_shape(area), None) is not None:
                self._door_changed(shape, -1)
            elif any(shape.intersection(door).area > 0 for door in self._blocked):
                cause = "That area was not blocked, but overlaps one that was. Unblock the same area."
                raise InputError(cause)

    def set_cost(self, area: Area, cost: float) -> None:
        """Make `area` take `cost` times as long to cross as plain ground, replacing its earlier cost."""
        region = CostRegion(as_shape(area), cost)
        with self._lock:
            self._costs = (*(old for old in self._costs if old.geometry != region.geometry), region)
            if self._field:
                self._field.set_cost(region.geometry, cost)

    def path(
        self, start: ArrayLike, goal: ArrayLike, *, method: Method | None = None, snap: bool = False
    ) -> Any:
        """The `Path` from `start` to `goal`, or None if there is none. Arrays of points give a list.

        The `method` "shortest" is exact and ignores travel costs. "field" is Field D*, which honours them,
        and is the default if there are any. `snap` moves an end at which the agent does not fit to the
        nearest place where it does.
        """
        if method is None:
            method = "field" if any(region.cost > 1 for region in self._costs) else "shortest"
        elif method not in _METHODS:
            raise InputError(f"There is no path method '{method}'.{suggest(str(method), _METHODS)}")
        ends = as_point_pairs(start, goal)
        if ends.ndim > 3:
            raise InputError("Give the starts and the goals as arrays of shape (n, 2).")
        with self._lock:
            doors = self._doors_in(self._data.agent_space)
            if snap:
                ends = doors.nearest_free(ends.reshape(-1, 2)).reshape(ends.shape)
            if ends.ndim == 2:
                return self._path(ends, doors, method)
            return [self._path(pair, doors, method) for pair in ends]

    def line_of_sight(self, start: ArrayLike, end: ArrayLike) -> Any:
        """Whether no wall or closed door lies between `start` and `end`. Arrays of points give an array.

        Sight crosses the level's see-through ground.
        """
        ends = as_point_pairs(start, end)
        starts, finishes = ends.reshape(-1, 2, 2).swapaxes(0, 1)
        with self._lock:
            doors = self._doors_in(self._data.sight_space)
            return reshape_result(doors.is_unobstructed(starts, finishes), ends.shape[:-2])

    def nearest_floor(self, xy: ArrayLike) -> Floats:
        """The nearest place to `xy` where the agent fits, or NaN if closed doors cover all the floor."""
        points = as_points(xy, finite=True)
        with self._lock:
            doors = self._doors_in(self._data.agent_space)
            return doors.nearest_free(points.reshape(-1, 2)).reshape(points.shape)

    def _path(self, ends: Floats, doors: ClosedDoors, method: Method) -> Path | None:
        if doors.closed and doors.covers(ends).any():
            return None
        if self._any_angle is None:
            corners = [door.corners for door in doors.closed]
            self._any_angle = AnyAnglePlanner(doors.space, self._data.visibility_graph, corners, doors.index)
        points = self._any_angle.path(ends)  # first even for "field", to spare it a hopeless search
        if points is not None and method == "field":
            points = self._field_planner().improve(points, doors)
        return None if points is None else Path(points, self._costs)

    def _field_planner(self) -> FieldDStarPlanner:
        if self._field is None:
            self._field = FieldDStarPlanner(self._data.grid, self._data.agent_space)
            for shape in self._blocked:
                self._field.obstruct(shape, 1)
            for region in self._costs:
                self._field.set_cost(region.geometry, region.cost)
        return self._field

    def _door_changed(self, shape: BaseGeometry, change: int) -> None:
        self._doors = {}
        self._any_angle = None
        if self._field:
            self._field.obstruct(shape, change)

    def _doors_in(self, space: FreeSpace) -> ClosedDoors:
        if space not in self._doors:
            for shape, made in self._blocked.items():
                made[space] = made.get(space) or Door(space, shape)
            self._doors[space] = ClosedDoors(space, tuple(made[space] for made in self._blocked.values()))
        return self._doors[space]


def as_shape(area: Area) -> BaseGeometry:
    """Check a user's area, and give it one form, so that equal areas are equal shapes."""
    if isinstance(area, Marker):
        area = area.geometry
    if not isinstance(area, BaseGeometry):
        try:
            corners = as_floats(area).reshape(2, 2)
        except (TypeError, ValueError):
            cause = "An area is a shapely geometry, a marker or (left, top, right, bottom)."
            raise InputError(cause) from None
        area = shapely.MultiPoint(corners).envelope if np.isfinite(corners).all() else shapely.Point()
    if area.is_empty or not np.isfinite(shapely.get_coordinates(area)).all():
        raise InputError("An area needs coordinates, and they must be finite.")
    return shapely.normalize(shapely.make_valid(shapely.force_2d(area)))
