"""A level: the floor that can be walked on, and what else its file said. Nothing here knows a format."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats
from fieldcraft.maps.limits import check_crossings, check_grid_size, check_wall_edges, count_edges
from fieldcraft.maps.tracing import trace_cells

Bounds: TypeAlias = tuple[float, float, float, float]

MAX_COORDINATE = 1e12  # beyond it, a float64 cannot place a wall to a thousandth of a unit


@dataclass(frozen=True)
class Marker:
    """Something in a level that is neither floor nor wall: a spawn point, a door, a patrol line."""

    geometry: BaseGeometry
    name: str = ""
    class_name: str = ""
    id: int | str | None = None
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.geometry, BaseGeometry):
            cause = f"A marker's geometry must be shapely's, not {type(self.geometry).__name__}."
            raise InputError(f"{cause} For a place, give shapely.Point(x, y).")

    @property
    def position(self) -> tuple[float, float]:
        """A point on it, such as the middle of a box or of a line; NaN if its geometry is empty."""
        if self.geometry.is_empty:
            return math.nan, math.nan
        is_line = isinstance(self.geometry, shapely.LineString)
        point = (
            self.geometry.interpolate(0.5, normalized=True) if is_line else self.geometry.point_on_surface()
        )
        return point.x, point.y


@dataclass(frozen=True)
class CostRegion:
    """Ground that takes `cost` times as long to cross. Where regions overlap, the highest cost holds."""

    geometry: BaseGeometry
    cost: float

    def __post_init__(self) -> None:
        if not 1 <= self.cost <= 1000:
            raise InputError(f"A travel cost must be from 1 (plain ground) to 1000, not {self.cost:g}.")
        if not isinstance(self.geometry, BaseGeometry):
            raise InputError(f"Costly ground must be a shapely polygon, not {type(self.geometry).__name__}.")
        if not (isinstance(self.geometry, Polygon | MultiPolygon) and self.geometry.is_valid):
            object.__setattr__(self, "geometry", merge_areas([self.geometry]))
            if self.geometry.is_empty:
                raise InputError("Only something with an area can have a cost.")


@dataclass(frozen=True, eq=False)
class Level:
    """Make one with `load_map`, `generate_map`, `Level.from_grid` or `Level.from_shape`."""

    floor: Polygon | MultiPolygon
    bounds: Bounds  # of the whole map, walls included: left, least y, right, greatest y
    cell_size: float | None = None  # None for drawn geometry, which is never smoothed
    costs: tuple[CostRegion, ...] = ()
    markers: tuple[Marker, ...] = ()
    name: str = "level"
    y_up: bool = False  # which way up to draw it
    notes: tuple[str, ...] = ()  # sentences from its reader: what counted as wall, and what was ignored

    def __post_init__(self) -> None:
        for items, kind in ((self.costs, CostRegion), (self.markers, Marker)):
            for item in items:
                if not isinstance(item, kind):
                    raise InputError(f"A {kind.__name__} is needed, not {repr(item)[:60]}.")

    def __repr__(self) -> str:
        return f"<Level {self.name!r}: floor of area {self.floor.area:g}>"

    @classmethod
    def from_grid(
        cls,
        walkable: ArrayLike,
        *,
        cell_size: float = 1.0,
        costs: Iterable[CostRegion] = (),
        markers: Iterable[Marker] = (),
        name: str = "level",
    ) -> Self:
        """A level of square cells. `walkable[y][x]` spans x to x + 1 and y to y + 1 cells, with y down."""
        try:
            cells = np.asarray(walkable)
        except ValueError:
            raise InputError("The rows of a grid must be equally long.") from None
        if cells.ndim != 2 or cells.dtype.kind not in "biuf":
            raise InputError("A grid is a 2D array of booleans or numbers, true where there is floor.")
        if not 0 < cell_size < math.inf:
            raise InputError(f"The cell size must be a positive number, not {cell_size}.")
        rows, columns = cells.shape
        check_grid_size(columns, rows)
        if cells.dtype.kind == "f" and np.isnan(cells).any():
            raise InputError("The grid holds NaN, which is neither floor nor wall. Make it 1 or 0.")
        if not cells.any():
            raise InputError("The map has no floor: every cell is a wall.")
        floor = trace_cells(cells.astype(bool, copy=False), cell_size)
        bounds = (0.0, 0.0, columns * cell_size, rows * cell_size)
        return cls(floor, bounds, float(cell_size), tuple(costs), tuple(markers), name)

    @classmethod
    def from_shape(
        cls,
        floor: BaseGeometry,
        *,
        costs: Iterable[CostRegion] = (),
        markers: Iterable[Marker] = (),
        name: str = "level",
    ) -> Self:
        """A level whose floor is the area of a shapely geometry, with y up. Its parts may overlap."""
        if not isinstance(floor, BaseGeometry):
            raise InputError(f"The floor must be a shapely polygon, not {type(floor).__name__}.")
        area = merge_areas([floor])
        if area.is_empty:
            raise InputError("The map has no floor: it holds no polygon with an area.")
        return cls(area, area.bounds, None, tuple(costs), tuple(markers), name, y_up=True)

    def transformed(self, scale: tuple[float, float], shift: tuple[float, float] = (0.0, 0.0)) -> Self:
        """The level with every point at `point * scale + shift`. The two scales differ in sign at most."""
        if np.shape(scale) != (2,) or not 0 < abs(scale[0]) == abs(scale[1]) < math.inf:
            raise InputError(f"The scale must be (s, s), or (s, -s) to flip y, and not zero: not {scale!r}.")
        if np.shape(shift) != (2,) or not np.isfinite(shift).all():
            raise InputError(f"The shift must be two finite numbers, not {shift!r}.")

        def moved(geometry: Any) -> Any:
            return shapely.transform(geometry, lambda points: points * scale + shift)

        return replace(
            self,
            floor=moved(self.floor),
            bounds=moved(shapely.box(*self.bounds)).bounds,
            cell_size=self.cell_size and self.cell_size * abs(scale[0]),
            costs=tuple(replace(region, geometry=moved(region.geometry)) for region in self.costs),
            markers=tuple(replace(marker, geometry=moved(marker.geometry)) for marker in self.markers),
            y_up=self.y_up != (scale[1] < 0),
        )


def merge_areas(shapes: Iterable[BaseGeometry]) -> Polygon | MultiPolygon:
    """The valid union of the polygons among `shapes`, which may overlap, touch or cross themselves."""
    polygons = polygons_of(shapely.GeometryCollection(list(shapes)))
    check_wall_edges(count_edges(polygons))
    if not (np.abs(shapely.get_coordinates(polygons)) <= MAX_COORDINATE).all():
        raise InputError(f"Coordinates must be finite numbers within {MAX_COORDINATE:g} of zero.")
    check_crossings(polygons)
    for index in np.flatnonzero(~shapely.is_valid(polygons)):
        reason = shapely.is_valid_reason(polygons[index])
        warnings.warn(f"A polygon was repaired: {reason}.", InputWarning, stacklevel=2)
        polygons[index] = repaired(polygons[index])
    return area_of(shapely.union_all(shapely.force_2d(polygons)))


def repaired(polygon: Polygon) -> Polygon | MultiPolygon:
    """What the outer ring encloses and no hole does, each by the even-odd rule.

    GEOS's own "structure" repair can lose the whole of a polygon that has two nearly equal vertices.
    """
    outer, *holes = (area_of(shapely.make_valid(Polygon(ring))) for ring in shapely.get_rings(polygon))
    return area_of(outer - shapely.union_all(holes)) if holes else outer


def area_of(shape: BaseGeometry) -> Polygon | MultiPolygon:
    """A valid geometry without its points and lines."""
    parts = polygons_of(shape)
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def polygons_of(shape: BaseGeometry) -> Any:
    """An array of the polygons in a geometry, however deeply they are nested."""
    parts = shapely.get_parts(shape)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def sample_area(shape: Polygon | MultiPolygon, count: int = 20_000) -> Floats:
    """About `count` points spread evenly over an area, and at least one."""
    left, top, right, bottom = shape.bounds
    tries = int(min(count * (right - left) * (bottom - top) / shape.area, 50 * count))
    # Roberts's additive sequence: unlike a grid, it cannot fall into step with a pattern of tiles.
    shares = np.arange(1, tries + 1)[:, None] * np.array([0.7548776662466927, 0.5698402909980532]) % 1
    points = (left, top) + shares * (right - left, bottom - top)
    inside = shapely.contains_xy(shape, points[:, 0], points[:, 1])
    return np.vstack([points[inside], shape.representative_point().coords])
