"""Finding a map by file or name, and choosing its reader."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from fieldcraft.core.errors import InputError, blaming, suggest
from fieldcraft.core.files import FileName, write_whole
from fieldcraft.maps.generator import generate_map
from fieldcraft.maps.geojson import read_geojson, write_geojson
from fieldcraft.maps.level import Level
from fieldcraft.maps.text import read_grid

_READERS: dict[str, Callable[[Path], Level]] = {
    ".map": read_grid,
    ".txt": read_grid,
    "": read_grid,
    ".geojson": read_geojson,
    ".json": read_geojson,
}

BUNDLED_MAPS = {
    "lanes": "Symmetric, with a narrow, a middling and a wide lane between the bases",
    "keep": "Lopsided: a walled keep with rooms and a yard, in open ground",
    "marsh": "Symmetric and drawn as polygons, with slow ground on the direct route",
}


def load_map(source: FileName, *, units: Literal["file", "cells"] = "file", y_up: bool = False) -> Level:
    """Read a level from a file, a bundled map's name, or a generated map's name such as "caves:7".

    Coordinates are the file's own, unless `units="cells"` measures them in cells or `y_up=True` flips a
    level whose y runs down.
    """
    level = _find(source)
    if units not in ("file", "cells"):
        raise InputError(f"There are no units '{units}'.{suggest(units, ('file', 'cells'))}")
    if units == "cells":
        if level.cell_size is None:
            raise InputError("This map is drawn geometry, with no cells to measure in.", file=source)
        level = level.transformed((1 / level.cell_size, 1 / level.cell_size))
    if y_up and not level.y_up:
        level = level.transformed((1.0, -1.0), (0.0, level.bounds[1] + level.bounds[3]))
    return level


def as_level(source: Level | FileName) -> Level:
    return source if isinstance(source, Level) else load_map(source)


def save_map(level: Level, path: FileName) -> None:
    """Write a level as GeoJSON, which `load_map` reads back the same."""
    if _READERS.get(Path(path).suffix.lower()) is not read_geojson:
        raise InputError("Maps are saved as GeoJSON: end the name in .geojson.", file=path)
    write_whole(Path(path), write_geojson(level))


def _find(source: FileName) -> Level:
    path, name = Path(source), str(source)
    if not path.is_file():
        if name in BUNDLED_MAPS:
            return _read(next(Path(__file__).with_name("bundled").glob(f"{name}.*")))
        if generated := re.fullmatch(r"([a-z]+):([0-9]{1,19})", name):
            return generate_map(generated[1], seed=int(generated[2]))
    if not path.exists():
        neighbours = [str(file) for file in path.parent.glob("*.*") if file.suffix.lower() in _READERS]
        cure = suggest(name, [*BUNDLED_MAPS, *neighbours])
        raise InputError(f"There is no such file or bundled map.{cure}", file=source)
    return _read(path)


def _read(path: Path) -> Level:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        known = ", ".join(filter(None, _READERS))
        raise InputError(f"Fieldcraft cannot read {path.suffix} maps. It reads {known}.", file=path)
    with blaming(path):
        return reader(path)
