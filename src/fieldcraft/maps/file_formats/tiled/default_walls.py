"""Which tiles and objects of a Tiled map are walls if the user selects none, and notes on each guess.

Tiled has no notion of a wall, so the evidence is ranked: what a thing says of itself comes before the name of
its layer, and a collision layer comes before a layer whose name only suggests walls.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldcraft.core.errors import InputWarning
from fieldcraft.maps.geometry.grids import covered_area, dimensions_of
from fieldcraft.maps.wall_selection import (
    NOTE_ITEMS,
    MapPart,
    WallSelection,
    format_list,
    is_actor_name,
    is_wall_name,
    wall_by_name,
    wall_by_property,
)


class TiledPart(NamedTuple):
    """A part that has no `wall_reason` yet, with the evidence for one."""

    part: MapPart
    layer_reason: str  # the `wall_reason` that its layer or a group gives, if any
    class_name: str
    is_tile: bool  # a tile in a layer or as an object, which the game draws
    has_collider: bool  # whether it is a tile with collision shapes that block
    is_passable: bool  # whether it says that it blocks nothing, as a sensor does

    @property
    def labels(self) -> list[str]:
        """An object's name and class. A tile in a layer has none."""
        marker = self.part.marker
        return [label for label in (marker.name, marker.class_name) if label] if marker else []

    @property
    def is_labelled_wall(self) -> bool:
        return any(map(is_wall_name, self.labels))


class DefaultWalls:
    """Gives each part its `wall_reason`. The results are in `parts`."""

    def __init__(self, candidates: Sequence[TiledPart]) -> None:
        self.parts: list[MapPart] = []
        self._passable: list[MapPart] = []
        self._actors: dict[MapPart, str] = {}  # with their labels
        self._art: dict[MapPart, str] = {}  # with the reasons that were overruled
        self._walls_by_layer: dict[MapPart, TiledPart] = {}  # named objects, walls only by their layer's name
        self._collisions = [
            candidate.part
            for candidate in candidates
            if candidate.part.only_blocks_walking
            and dimensions_of(candidate.part.shape) > 0
            and not (candidate.is_passable or _is_actor(candidate))
        ]
        self._layers_with_labelled_walls = {one.part.source for one in candidates if one.is_labelled_wall}
        for candidate in candidates:
            self.parts.append(self._judged(candidate))

    def _judged(self, candidate: TiledPart) -> MapPart:
        part, by_layer = candidate.part, candidate.layer_reason
        stated = wall_by_name("class", candidate.class_name) or wall_by_property(part.properties)
        own = stated or "tiles' collision shapes" * candidate.has_collider
        if candidate.is_passable and (by_layer or own or candidate.is_tile):
            self._passable.append(part)
            return part
        if not (by_layer or own) or dimensions_of(part.shape) == 0:
            return part
        if not stated and _is_actor(candidate):
            self._actors[part] = candidate.labels[0]
            return part
        if candidate.is_tile and self._collisions and not part.only_blocks_walking:
            if not own:
                self._art[part] = by_layer
                return part
            by_layer = ""
        wall = replace(part, wall_reason=by_layer or own)
        if candidate.labels and not (own or candidate.is_labelled_wall):
            self._walls_by_layer[wall] = candidate
        return wall

    def notes(self, selection: WallSelection, name: str) -> list[str]:
        """Notes on the guesses that the user's options left standing. The most doubtful also warn."""
        others, walls = set(selection.others), set(selection.walls)
        notes = []
        doubts = []
        if art := [part for part in self._art if part in others]:
            layers = _listed(part.source for part in self._collisions)
            overruled = _listed(self._art[part] for part in art)
            cause = f"Taken for art, since the collisions are in {layers}: {overruled}."
            notes.append(f"{cause} To block it too, name it with --walls, and add --walls default.")
            if not self._is_mostly_blocked(art):
                doubts.append(notes[-1])
        if passable := [part.source for part in self._passable if part in others]:
            notes.append(f"Sensors and other things that block nothing are in {_listed(passable)}.")
        if actors := [f"'{label}'" for part, label in self._actors.items() if part in others]:
            notes.append(f"Taken for markers and not walls, by their names: {_listed(actors)}.")
        if named := [candidate for part, candidate in self._walls_by_layer.items() if part in walls]:
            labels = _listed(f"'{candidate.labels[0]}'" for candidate in named)
            cause = f"Objects that are walls only by the name of their layer: {labels}."
            notes.append(f"{cause} If any is a marker, move it to another layer, or select with --walls.")
            if any(candidate.part.source in self._layers_with_labelled_walls for candidate in named):
                doubts.append(notes[-1])
        for doubt in doubts:
            warnings.warn(f"{name}: {doubt}", InputWarning, stacklevel=2)
        return notes

    def _is_mostly_blocked(self, art: list[MapPart]) -> bool:
        """Whether the collision layers cover half of the art, as they do if the art only pictures them."""
        painted = covered_area(part.shape for part in art)
        blocked = covered_area(part.shape for part in self._collisions)
        return bool(2 * (painted & blocked).area >= painted.area)


def _is_actor(candidate: TiledPart) -> bool:
    return any(map(is_actor_name, candidate.labels)) and not candidate.is_labelled_wall


def _listed(items: Iterable[str]) -> str:
    return format_list(items, NOTE_ITEMS)
