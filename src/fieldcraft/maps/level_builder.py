"""The last step of most readers: building a `Level` from the selected walls and floor."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable

import shapely

from fieldcraft.core.errors import InputWarning
from fieldcraft.maps.geometry.grids import CellSet, Shape, covered_area, dimensions_of, full_grid
from fieldcraft.maps.geometry.polygons import Bounds
from fieldcraft.maps.geometry.shapes import thicken
from fieldcraft.maps.level import CostRegion, Level
from fieldcraft.maps.wall_selection import NOTE_ITEMS, MapPart, WallSelection, format_list, property_text


def build_level(
    selection: WallSelection,
    bounds: Bounds,
    *,
    name: str,
    ground: Shape | None = None,
    cell_size: float | None = 1.0,
    line_width: float = 0.0,
    notes: Iterable[str] = (),
    allow_no_walls: bool = False,
) -> Level:
    """Build the level whose floor is the selected floor, or else `ground`, minus the selected walls.

    `ground` defaults to unit cells from (0, 0) to the far corner of `bounds`. A selected line becomes a strip
    of `line_width`. A map without walls is an error, or only a warning with `allow_no_walls`.
    """

    def solid(shape: Shape) -> Shape:
        return shape if isinstance(shape, CellSet) else thicken(shape, line_width)

    if not (selection.walls or selection.floor):
        if not allow_no_walls:
            raise selection.error("No walls were found.")
        warnings.warn(f"{name} has no walls, only its border.", InputWarning, stacklevel=2)
    if ground is None:
        ground = full_grid(int(bounds[2]), int(bounds[3]))
    walls = [solid(part.shape if part.collider is None else part.collider) for part in selection.walls]
    floor = covered_area([solid(part.shape) for part in selection.floor] or [ground], walls)
    if floor.is_empty:
        raise selection.error(f"The map has no floor: the walls cover all of it. {selection.notes()[0]}")
    ground_area = (shapely.box(*bounds) if isinstance(ground, CellSet) else ground).area
    if selection.walls and not selection.floor and math.isclose(floor.area, ground_area, rel_tol=1e-12):
        raise selection.error("No walls were found inside the map's bounds.")

    costs = _cost_regions([*selection.floor, *selection.others], name)
    all_notes = [*selection.notes(), *notes]
    if costs:
        listed = format_list((f"{region.cost:g}" for region in costs), NOTE_ITEMS)
        all_notes.append(f"Travel costs: {listed}.")
    markers = tuple(part.marker for part in selection.others if part.marker)
    bounds = shapely.GeometryCollection([shapely.box(*bounds), floor.envelope]).bounds
    return Level(floor, bounds, cell_size, costs, markers, name, notes=tuple(all_notes))


def _cost_regions(parts: Iterable[MapPart], name: str) -> tuple[CostRegion, ...]:
    """One region for each "cost" above 1. Games also use "cost" for prices, so a bad value only warns."""
    shapes: dict[float, list[Shape]] = defaultdict(list)
    unusable = []
    for part in parts:
        for key, value in part.properties.items():
            if key.casefold() == "cost" and value is not None and dimensions_of(part.shape) == 2:
                try:
                    shapes[CostRegion(shapely.Polygon(), float(property_text(value))).cost].append(part.shape)
                except ValueError:
                    unusable.append(f"'{property_text(value)}' in {part.source}")
    if unusable:
        cause = f"a travel cost is a number from 1 to 1000. Ignored {format_list(unusable, NOTE_ITEMS)}."
        warnings.warn(f"{name}: {cause}", InputWarning, stacklevel=2)
    return tuple(CostRegion(covered_area(shapes[cost]), cost) for cost in sorted(shapes) if cost > 1)
