"""From a file's parts and the user's choice to a level: the same rules for every format."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.maps.cells import Cells, Shape, cover
from fieldcraft.maps.choice import DEFAULT, Choice, candidates, listed, pick
from fieldcraft.maps.level import Bounds, CostRegion, Level
from fieldcraft.maps.parts import Part, spell
from fieldcraft.maps.shapes import thicken

_MOST_NOTED = 8


class Roles:
    """Which parts are wall and which floor. `walls` replaces the default; `floor` excuses parts from it."""

    def __init__(self, parts: Sequence[Part], choice: Choice) -> None:
        self.parts, self.choice = parts, choice
        self._areas = areas = [part for part in parts if _dimensions(part.shape) > 0]
        floor = pick(areas, "floor", choice.floor)
        named = pick(areas, "walls", [word for word in choice.walls if word != DEFAULT])
        if not choice.walls or DEFAULT in choice.walls:
            named |= {part for part in areas if part.wall_because and part not in floor}
        if DEFAULT in choice.walls and not any(part.wall_because for part in areas):
            raise InputError(f"--walls '{DEFAULT}' matches nothing in this map. {candidates(areas)}")
        self.walls = [part for part in areas if part in named]
        self.floor = [part for part in areas if part in floor]
        self.rest = [part for part in parts if part not in named and part not in floor]

    def refusal(self, cause: str) -> InputError:
        cure = "Name the walls with --walls, or the floor with --floor. " if self._areas else ""
        return InputError(f"{cause} {cure}{candidates(self._areas)}")

    def notes(self) -> list[str]:
        choice, used = self.choice, {part.source for part in (*self.walls, *self.floor)}
        walls = [f"'{word}'" for word in choice.walls if word != DEFAULT]
        if not choice.walls or DEFAULT in choice.walls:
            walls += [part.wall_because for part in self.walls if part.wall_because]
        unused = [part for part in self.rest if not part.marker]
        topics = {
            "Floor": [f"'{word}'" for word in choice.floor],
            "Walls": walls or ["everything else" if choice.floor else "only the border"],
            "Not walls": [part.source for part in self.rest if not choice.floor and part.source not in used],
            "Ignored properties": [
                f"'{name}'" for part in unused for name in part.properties if name.casefold() != "cost"
            ],
        }
        return [f"{topic}: {listed(items, _MOST_NOTED)}." for topic, items in topics.items() if items]


def assemble(
    roles: Roles,
    ground: Shape,
    bounds: Bounds,
    *,
    name: str,
    cell_size: float | None,
    thickness: float = 0.0,
    notes: Iterable[str] = (),
    may_be_open: bool = False,
) -> Level:
    """The level whose floor is the chosen one, or else `ground`, less the walls.

    A line is `thickness` wide. Finding no wall is an error, or only a warning if the map `may_be_open`.
    """

    def solid(shape: Shape) -> Shape:
        return shape if isinstance(shape, Cells) else thicken(shape, thickness)

    if not (roles.walls or roles.floor):
        if not may_be_open:
            raise roles.refusal("No walls were found.")
        warnings.warn(f"{name} has no walls, only its border.", InputWarning, stacklevel=2)
    walls = [solid(part.shape if part.body is None else part.body) for part in roles.walls]
    floor = cover([solid(part.shape) for part in roles.floor] or [ground], walls)
    if floor.is_empty:
        raise roles.refusal(f"The map has no floor: the walls cover all of it. {' '.join(roles.notes()[:1])}")
    if roles.walls and not roles.floor and math.isclose(floor.area, _area(ground, bounds), rel_tol=1e-12):
        raise roles.refusal("No walls were found inside the map's bounds.")

    costs = _costs([*roles.floor, *roles.rest], name)
    said = [*roles.notes(), *notes]
    if costs:
        said.append(f"Travel costs: {listed((f'{region.cost:g}' for region in costs), _MOST_NOTED)}.")
    markers = tuple(part.marker for part in roles.rest if part.marker)
    bounds = shapely.GeometryCollection([shapely.box(*bounds), floor.envelope]).bounds
    return Level(floor, bounds, cell_size, costs, markers, name, notes=tuple(said))


def _costs(parts: Iterable[Part], name: str) -> tuple[CostRegion, ...]:
    """Games also use "cost" for prices, so one that cannot be a travel cost does not stop the map loading."""
    shapes: dict[float, list[Shape]] = defaultdict(list)
    unusable = []
    for part in parts:
        for key, value in part.properties.items():
            if key.casefold() == "cost" and value is not None and _dimensions(part.shape) == 2:
                try:
                    shapes[CostRegion(shapely.Polygon(), float(spell(value))).cost].append(part.shape)
                except ValueError:
                    unusable.append(f"'{spell(value)}' in {part.source}")
    if unusable:
        message = (
            f"{name}: a travel cost is a number from 1 to 1000. Ignored {listed(unusable, _MOST_NOTED)}."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return tuple(CostRegion(cover(shapes[cost]), cost) for cost in sorted(shapes) if cost > 1)


def _dimensions(shape: Shape) -> int:
    return 2 if isinstance(shape, Cells) else int(shapely.get_dimensions(shape))


def _area(ground: Shape, bounds: Bounds) -> float:
    return (ground if isinstance(ground, BaseGeometry) else shapely.box(*bounds)).area
