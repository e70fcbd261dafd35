"""The doors that go into a `.tactics` file: choosing them by name, and baking their outlines."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TypeAlias

import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.limits import MAX_COORDINATE
from fieldcraft.terrain.paths.doors import Door
from fieldcraft.terrain.paths.navigator import Area, as_shape
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.tactical.baking import DoorOutlines, free_spaces

Doors: TypeAlias = (
    Mapping[str, Area] | Sequence[str] | str
)  # areas by name, or selectors as --door takes them


def bake_doors(pipeline: Pipeline, doors: Doors) -> dict[str, DoorOutlines]:
    """The outlines that `TacticalMap.block` would give each door."""
    areas = doors if isinstance(doors, Mapping) else _select(pipeline.level, doors)
    baked = {}
    for name, area in areas.items():
        if not (isinstance(name, str) and name and name.isprintable()):
            raise InputError(f"A door's name must be a line of text, not {name!r}.")
        shape = as_shape(area)
        if max(map(abs, shape.bounds)) > MAX_COORDINATE:
            raise InputError(f"The door '{name}' must lie within {MAX_COORDINATE:g} of zero.")
        baked[name] = DoorOutlines(*(Door(space, shape).walls for space in free_spaces(pipeline)))
        if not all(len(walls.starts) for walls in baked[name]):
            raise InputError(f"The door '{name}' is too small for how far it is from the level.")
    return baked


def _select(level: Level, selectors: Sequence[str] | str) -> dict[str, BaseGeometry]:
    """Each selector is "[NAME=]WHAT". All the shapes that get one name make one door."""
    selectors = [selectors] if isinstance(selectors, str) else selectors
    if not (isinstance(selectors, Sequence) and all(isinstance(each, str) for each in selectors)):
        raise InputError("Give doors as a dict from names to areas, or as a list of markers' names.")
    markers = [marker for marker in level.markers if not marker.geometry.is_empty]
    shapes: dict[str, list[BaseGeometry]] = {}
    for selector in selectors:
        name, what = "", selector
        if "=" in selector and not _matching(selector, markers):  # a marker's own name may hold one
            name, what = (part.strip() for part in selector.split("=", 1))
        found = _matching(what, markers) or _box(what)
        if not found:
            known = [word for marker in markers for word in (marker.name, marker.class_name) if word]
            cause = f"The door '{what}' is neither a marker nor a box LEFT,TOP,RIGHT,BOTTOM."
            raise InputError(cause + (suggest(what, known) if markers else " The map has no markers."))
        for marker in found:
            if not (own_name := name or marker.name or _id_of(marker)):
                raise InputError(f"The door '{what}' needs a name, as in 'gate={what}'.")
            shapes.setdefault(own_name, []).append(as_shape(marker))
    return {name: shapely.union_all(parts) for name, parts in shapes.items()}


def _matching(what: str, markers: list[Marker]) -> list[Marker]:
    """The markers whose name, class or id is `what`, in which * stands for any text."""
    pattern = what.casefold().replace("[", "[[]")
    return [
        marker
        for marker in markers
        if any(
            word and fnmatchcase(word.casefold(), pattern)
            for word in (marker.name, marker.class_name, _id_of(marker))
        )
    ]


def _box(what: str) -> list[Marker]:
    """A marker for "LEFT,TOP,RIGHT,BOTTOM", or none for any other text."""
    try:
        left, top, right, bottom = map(float, what.strip("()[] ").split(","))
    except ValueError:
        return []
    return [Marker(as_shape((left, top, right, bottom)))]


def _id_of(marker: Marker) -> str:
    return "" if marker.id is None else str(marker.id)
