"""The last step of most readers: building a `Level` from the selected walls and floor."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import shapely

from fieldcraft.core.errors import InputWarning
from fieldcraft.maps.geometry.grids import CellSet, Shape, covered_area, dimensions_of, full_grid
from fieldcraft.maps.geometry.polygons import Bounds, polygonal_part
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
    seam_width: float = 0.0,
) -> Level:
    """Build the level whose floor is the selected floor, or else `ground`, minus all that blocks walking.

    `ground` defaults to unit cells from (0, 0) to the far corner of `bounds`. A selected line becomes a strip
    of `line_width`. A map without walls is an error, or only a warning with `allow_no_walls`. Gaps
    under `seam_width` are closed, for a format that rounds its coordinates more than `close_seams` expects.
    """

    def solid(shape: Shape) -> Shape:
        return shape if isinstance(shape, CellSet) else thicken(shape, line_width)

    def blocked_by(parts: Iterable[MapPart]) -> list[Shape]:
        return [solid(part.shape if part.collider is None else part.collider) for part in parts]

    blocking = [*selection.walls, *selection.see_through]
    if not (blocking or selection.floor):
        if not allow_no_walls:
            raise selection.error("No walls were found.")
        warnings.warn(f"{name} has no walls, only its border.", InputWarning, stacklevel=2)
    if ground is None:
        ground = full_grid(int(bounds[2]), int(bounds[3]))
    chosen_floor = [solid(part.shape) for part in selection.floor]
    floor = covered_area(chosen_floor or [ground], blocked_by(blocking), seam_width)
    if floor.is_empty:
        cause = f"the walls{' and the see-through ground' * bool(selection.see_through)} cover all of it"
        raise selection.error(f"The map has no floor: {cause}. {selection.notes()[0]}")
    whole = covered_area([ground]) if isinstance(ground, CellSet) and ground.layer.layout.stagger else ground
    whole = shapely.box(*bounds) if isinstance(whole, CellSet) else whole
    if blocking and not selection.floor and math.isclose(floor.area, whole.area, rel_tol=1e-12):
        raise selection.error("No walls were found inside the map's bounds.")

    costs = _cost_regions([*selection.floor, *selection.others], name)
    all_notes = [*selection.notes(), *notes]
    if costs:
        listed = format_list((f"{region.cost:g}" for region in costs), NOTE_ITEMS)
        all_notes.append(f"Travel costs: {listed}.")
    markers = tuple(part.marker for part in selection.others if part.marker)
    bounds = shapely.GeometryCollection([shapely.box(*bounds), floor.envelope]).bounds
    level = Level(floor, bounds, cell_size, costs, markers, name, notes=tuple(all_notes))
    if not selection.see_through:
        return level

    opaque = [part for part in selection.walls if not part.only_blocks_walking]
    see_through = covered_area(blocked_by(selection.see_through), blocked_by(opaque), seam_width)
    see_through = polygonal_part(see_through & (shapely.box(*bounds) if selection.floor else whole))
    if see_through.is_empty:
        cause = "--see-through has no effect: all that it selects is under walls, or off the map."
        warnings.warn(f"{name}: {cause} Select those walls as see-through too.", InputWarning, stacklevel=2)
    return replace(level, see_through=see_through)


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
