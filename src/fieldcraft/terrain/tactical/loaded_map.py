"""A tactical map that comes from a `.tactics` file. It has no level, so it answers from its tables alone."""

import pathlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from fieldcraft.core.errors import InputError, errors_in_file, suggest
from fieldcraft.core.files import FileName, read_bytes
from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.hidden_path import find_hidden_path
from fieldcraft.core.tactics.searches import Searches, forget_searches
from fieldcraft.core.tactics.sight import line_cost
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.terrain.paths.navigator import Area, Path
from fieldcraft.terrain.tactical.baking import close_doors
from fieldcraft.terrain.tactical.file_format import TacticsFile, read_tactics, write_tactics
from fieldcraft.terrain.tactical.named_doors import Doors
from fieldcraft.terrain.tactical.tactical_map import TacticalMap


def load_tactical_map(path: FileName) -> TacticalMap:
    """Read a `.tactics` file, which `TacticalMap.save` wrote. Every door is open.

    The map needs no level. Its doors are those that were saved, by name, and its paths follow its spots.
    """
    with errors_in_file(path):
        return LoadedMap(read_tactics(read_bytes(pathlib.Path(path))))


class LoadedMap(TacticalMap):
    """Replaces each part of `TacticalMap` that needs the level. It answers as the ports in runtimes/ do."""

    def __init__(self, file: TacticsFile) -> None:
        self._file = file
        self._tables = file.tables
        self._closed: frozenset[str] = frozenset()
        self._lock = threading.RLock()

    def __copy__(self) -> Self:
        twin = type(self)(self._file)
        with self._lock:
            twin._tables, twin._closed = self._tables, self._closed
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (write_tactics(self._file), tuple(self._closed))

    def __repr__(self) -> str:
        return f"<TacticalMap from a file: spots={len(self._tables.spots)}, spacing={self.spacing:g}>"

    def _repr_html_(self) -> None:
        """There is no level to draw, so a notebook shows the repr."""

    @property
    def radius(self) -> float:
        return self._file.radius

    @property
    def doors(self) -> tuple[str, ...]:
        return tuple(self._file.doors)

    def block(self, area: Area | str) -> None:
        with self._lock:
            self._set_closed(self._closed | {self._door_name(area)})

    def unblock(self, area: Area | str) -> None:
        with self._lock:
            self._set_closed(self._closed - {self._door_name(area)})

    def _contents(self, doors: Doors) -> TacticsFile:
        if doors:
            raise InputError("A map from a file cannot get new doors. Save it again from its level.")
        return self._file

    def _path(self, ends: Floats, threats: Floats, caution: float) -> Path | None:
        points = np.empty((len(self._searches.corners), 2))
        arguments = self._tables, self._searches, np.array(ends, order="C"), threats, caution, points
        count, cost = specialised(_find_path, *arguments)(*arguments)
        return _PathOnSpots(points[:count].copy(), _cost=cost) if count else None

    def _door_name(self, name: object) -> str:
        if isinstance(name, str) and name in self._file.doors:
            return name
        if not self.doors:
            raise InputError("This map was saved without doors. Name them with `doors`, or with --door.")
        if not isinstance(name, str):
            raise InputError(
                f"A map from a file takes a door's name, such as '{self.doors[0]}', not an area."
            )
        raise InputError(f"This map has no door '{name}'.{suggest(name, self.doors)}")

    def _set_closed(self, names: Iterable[str]) -> None:
        """The doors go into the tables in the file's order, so that the order of closing changes no bit."""
        if (closed := frozenset(names)) != self._closed:
            outlines = [door for name, door in self._file.doors.items() if name in closed]
            self._tables, self._closed = close_doors(self._file.tables, outlines), closed
            forget_searches(self._searches)


@dataclass(frozen=True, eq=False)
class _PathOnSpots(Path):
    """A path whose cost was measured on the grid of travel costs, since a file has no regions."""

    _cost: float = field(default=0.0, repr=False)

    @property
    def cost(self) -> float:
        return self._cost


def _load_again(data: bytes, closed: tuple[str, ...]) -> LoadedMap:
    loaded = LoadedMap(read_tactics(data))
    loaded._set_closed(closed)
    return loaded


@entry_point
def _find_path(
    tables: TacticalTables, searches: Searches, ends: Floats, threats: Floats, caution: float, points: Floats
) -> tuple[int, float]:
    """Write a hidden path to `points`. Returns its number of corners, and its weighted length."""
    x0, y0, x1, y1 = ends[0, 0], ends[0, 1], ends[1, 0], ends[1, 1]
    count = find_hidden_path(tables, searches, x0, y0, x1, y1, threats, caution, points)
    cost = 0.0
    for leg in range(1, count):
        cost += line_cost(tables, points[leg - 1, 0], points[leg - 1, 1], points[leg, 0], points[leg, 1])
    return count, cost
