"""The `Level` type, with its markers and cost regions. Nothing here depends on a file format."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools
from fieldcraft.maps.geometry.grids import cells_to_polygons
from fieldcraft.maps.geometry.polygons import Bounds, merge_areas, polygons_of
from fieldcraft.maps.limits import check_grid_size

_NO_AREA = Polygon()


@dataclass(frozen=True)
class Marker:
    """Something in a level that is neither floor nor wall: a spawn point, a door, a patrol line."""

    geometry: BaseGeometry  # a shapely point, line or polygon, in the level's coordinates
    name: str = ""  # the object's name in the editor
    class_name: str = ""  # the object's class or type in the editor
    id: int | str | None = None  # the object's id in the file, if it has one
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False)  # custom properties, by name

    def __post_init__(self) -> None:
        if not isinstance(self.geometry, BaseGeometry):
            cause = f"A marker's geometry must be shapely's, not {type(self.geometry).__name__}."
            raise InputError(f"{cause} For a place, give shapely.Point(x, y).")

    @property
    def position(self) -> tuple[float, float]:
        """A point (x, y) on the marker, such as the middle of a box or a line; NaN for an empty geometry."""
        if self.geometry.is_empty:
            return math.nan, math.nan
        if isinstance(self.geometry, shapely.LineString):
            point = self.geometry.interpolate(0.5, normalized=True)
        else:
            point = self.geometry.point_on_surface()
        return point.x, point.y


@dataclass(frozen=True)
class CostRegion:
    """Ground that takes `cost` times as long to cross. Where regions overlap, the highest cost holds."""

    geometry: BaseGeometry  # a shapely polygon or multipolygon, in the level's coordinates
    cost: float  # from 1 (plain ground) to 1000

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
    """A map in memory: the walkable floor, with its travel costs and markers.

    Whatever is neither floor nor see-through ground is wall. Those two never overlap.

    Make a level with `load_map`, `generate_map`, `Level.from_grid` or `Level.from_shape`. `str()` is what
    `fieldcraft map` prints.
    """

    floor: Polygon | MultiPolygon  # the walkable area, as a shapely geometry
    bounds: Bounds  # the whole map, walls included: (min x, min y, max x, max y)
    cell_size: float | None = None  # the side of a grid cell; None for a map that is drawn as shapes
    costs: tuple[CostRegion, ...] = ()  # the ground that is slow to cross
    markers: tuple[Marker, ...] = ()  # the objects that are neither floor nor wall
    name: str = "level"  # shown in results; a loaded level is usually named after its file
    y_up: bool = False  # whether y increases upwards when the level is drawn
    notes: tuple[str, ...] = ()  # sentences that say what the reader counted as wall, and what it ignored
    see_through: Polygon | MultiPolygon = _NO_AREA  # ground that blocks walking but not sight, such as water

    def __post_init__(self) -> None:
        for items, kind in ((self.costs, CostRegion), (self.markers, Marker)):
            for item in items:
                if not isinstance(item, kind):
                    raise InputError(f"A {kind.__name__} is needed, not {repr(item)[:60]}.")

    def __repr__(self) -> str:
        return f"<Level {self.name!r}: floor of area {self.floor.area:g}>"

    def __str__(self) -> str:
        return "\n".join(self._summary())

    def _repr_html_(self) -> str:
        from fieldcraft.core.report.summary import as_html
        from fieldcraft.maps.picture import level_picture  # Matplotlib is slow to import

        headline, *lines = self._summary()
        picture = [] if self.floor.is_empty else [level_picture(self, f"The floor of {self.name}")]
        return as_html([headline, *picture, *lines])

    def _summary(self) -> list[str]:
        from fieldcraft.core.report.summary import format_count

        left, top, right, bottom = self.bounds
        made_of = f"in cells of {self.cell_size:g}" if self.cell_size else "drawn geometry"
        pieces = format_count(len(polygons_of(self.floor)), "piece")
        markers = format_count(len(self.markers), "marker")
        facts = [f"Floor of area {self.floor.area:,.10g} in {pieces}; {markers}."]
        if not self.see_through.is_empty:
            facts.append(f"See-through ground of area {self.see_through.area:,.10g}.")
        headline = f"{self.name}: {right - left:g} x {bottom - top:g}, {made_of}"
        return [headline, "", *(f"  {line}" for line in (*facts, *self.notes))]

    @cached_property
    def sight_area(self) -> Polygon | MultiPolygon:
        """All the ground that sight crosses: the floor and the see-through ground."""
        return self.floor if self.see_through.is_empty else merge_areas([self.floor, self.see_through])

    @classmethod
    def from_grid(
        cls,
        walkable: ArrayLike,
        *,
        cell_size: float = 1.0,
        costs: Iterable[CostRegion] = (),
        markers: Iterable[Marker] = (),
        name: str = "level",
        see_through: ArrayLike | None = None,
    ) -> Self:
        """Make a level from a 2D array that is true where there is floor.

        `walkable[y][x]` is the square from (x, y) to (x + 1, y + 1), times `cell_size`, with y down.
        `see_through` is an array of the same shape, true where a cell blocks walking but not sight.
        """
        cells = _as_mask(walkable)
        if not 0 < cell_size < math.inf:
            raise InputError(f"The cell size must be a positive number, not {cell_size}.")
        rows, columns = cells.shape
        clear: Polygon | MultiPolygon = _NO_AREA
        if see_through is not None:
            if (clear_cells := _as_mask(see_through)).shape != cells.shape:
                cause = f"see_through must have the grid's shape, {cells.shape}, not {clear_cells.shape}."
                raise InputError(cause)
            cells = cells & ~clear_cells
            clear = cells_to_polygons(clear_cells, cell_size)
        if not cells.any():
            raise InputError("The map has no floor: every cell is a wall.")
        floor = cells_to_polygons(cells, cell_size)
        bounds = (0.0, 0.0, columns * cell_size, rows * cell_size)
        return cls(floor, bounds, float(cell_size), tuple(costs), tuple(markers), name, see_through=clear)

    @classmethod
    def from_shape(
        cls,
        floor: BaseGeometry,
        *,
        costs: Iterable[CostRegion] = (),
        markers: Iterable[Marker] = (),
        name: str = "level",
        see_through: BaseGeometry = _NO_AREA,
    ) -> Self:
        """Make a level, with y up, whose floor is a shapely geometry. The geometry's parts may overlap.

        `see_through` is ground that blocks walking but not sight. It is cut out of the floor.
        """
        for shape, what in ((floor, "The floor"), (see_through, "See-through ground")):
            if not isinstance(shape, BaseGeometry):
                raise InputError(f"{what} must be a shapely polygon, not {type(shape).__name__}.")
        area = merge_areas([floor])
        if area.is_empty:
            raise InputError("The map has no floor: it holds no polygon with an area.")
        bounds = area.bounds
        clear: Polygon | MultiPolygon = _NO_AREA
        if not see_through.is_empty:
            if (clear := merge_areas([see_through])).is_empty:
                raise InputError("Only something with an area can be see-through ground.")
            bounds = shapely.GeometryCollection([area, clear]).bounds
            if (area := merge_areas([area - clear])).is_empty:
                raise InputError("The map has no floor: the see-through ground covers all of it.")
        return cls(area, bounds, None, tuple(costs), tuple(markers), name, y_up=True, see_through=clear)

    def transformed(self, scale: tuple[float, float], shift: tuple[float, float] = (0.0, 0.0)) -> Self:
        """A copy with each point moved to `point * scale + shift`. `scale` is (s, s), or (s, -s) to flip."""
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
            see_through=moved(self.see_through),
        )


def _as_mask(grid: ArrayLike) -> Bools:
    """Check a user's grid, and convert it to booleans."""
    try:
        cells = np.asarray(grid)
    except ValueError:
        raise InputError("The rows of a grid must be equally long.") from None
    if cells.ndim != 2 or cells.dtype.kind not in "biuf":
        raise InputError("A grid is a 2D array of booleans or numbers, true where there is floor.")
    rows, columns = cells.shape
    check_grid_size(columns, rows)
    if np.ma.is_masked(grid):
        cause = "The grid has masked cells, which are neither floor nor wall."
        raise InputError(f"{cause} Make them wall with .filled(0), or floor with .filled(1).")
    if cells.dtype.kind == "f" and np.isnan(cells).any():
        raise InputError("The grid holds NaN, which is neither floor nor wall. Make it 1 or 0.")
    return cells.astype(bool, copy=False)
