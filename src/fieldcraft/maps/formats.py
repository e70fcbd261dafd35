"""Finding a map by file or name, and choosing its reader or writer."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, TypeAlias

from fieldcraft.core.errors import InputError, InputWarning, blaming, suggest
from fieldcraft.core.files import FileName, is_file, write_whole
from fieldcraft.maps.choice import Choice
from fieldcraft.maps.dia.reader import read_dia
from fieldcraft.maps.documents import read_json
from fieldcraft.maps.geojson import read_geojson, write_geojson
from fieldcraft.maps.grids import as_grid, is_mostly_cells
from fieldcraft.maps.image import read_image, write_png
from fieldcraft.maps.inside import keep_piece
from fieldcraft.maps.ldtk.reader import read_ldtk
from fieldcraft.maps.level import Level
from fieldcraft.maps.ros import read_ros
from fieldcraft.maps.text import read_grid, write_moving_ai, write_text
from fieldcraft.maps.tiled.reader import read_tiled
from fieldcraft.maps.tiled.tmx import read_tmx

Words: TypeAlias = str | int | Iterable[str | int] | None
_Reader: TypeAlias = Callable[[Path, Choice], Level]


def _read_json_map(path: Path, choice: Choice) -> Level:
    """Three formats are JSON, and any of them may be called .json."""
    document, suffix = read_json(path), path.suffix.lower()
    members = document.keys() if isinstance(document, dict) else set[str]()
    if suffix == ".tmj" or "tilewidth" in members:
        return read_tiled(document, path, choice)
    if suffix.startswith(".ldtk") or members & {"jsonVersion", "layerInstances"}:
        return read_ldtk(document, path, choice)
    return read_geojson(document, path, choice)


_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".map", ".txt", ""), read_grid),
    ".tmx": lambda path, choice: read_tiled(read_tmx(path), path, choice),
    **dict.fromkeys((".tmj", ".ldtk", ".ldtkl", ".geojson", ".json"), _read_json_map),
    ".dia": read_dia,
    **dict.fromkeys((".yaml", ".yml"), read_ros),
    **dict.fromkeys((".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif"), read_image),
    **dict.fromkeys((".jpg", ".jpeg", ".tif", ".tiff", ".webp"), read_image),
}
_GRID_WRITERS = {".txt": write_text, ".map": write_moving_ai, ".png": write_png}
_HIGHEST = 1e6  # pixels, for a heightmap

BUNDLED_MAPS = {
    "lanes": "Symmetric, with a narrow, a middling and a wide lane between the bases",
    "keep": "Lopsided: a walled keep with rooms and a yard, in open ground",
    "marsh": "Symmetric and drawn as polygons, with slow ground on the direct route",
}


def load_map(
    source: FileName,
    *,
    walls: Words = None,
    floor: Words = None,
    inside: str | int | Sequence[float] | None = None,
    level: str | None = None,
    heightmap: float | None = None,
    units: Literal["file", "cells"] = "file",
    y_up: bool = False,
) -> Level:
    """Read a level from a file, a bundled map's name, or a generated map's name such as "caves:7".

    `walls` names what is a wall, in place of the format's default, and `floor` names the only ground that
    can be walked on. Each takes one or several of: a layer, class, value, property, colour or tile ids.
    `inside` keeps only the piece of floor that holds a point or a marker. `level` chooses a level or a world
    of an LDtk project. `heightmap` reads a picture as heights, with black that many pixels above white.

    Coordinates are the file's own, unless `units="cells"` measures them in cells or `y_up=True` flips a
    level whose y runs down. A point given as `inside` is in the coordinates that result.
    """
    if not isinstance(source, str | os.PathLike):
        cure = "Make a level with Level.from_grid or Level.from_shape."
        raise InputError(f"A map is named by a path or a string, not {type(source).__name__}. {cure}")
    if units not in ("file", "cells"):
        raise InputError(f"There are no units '{units}'.{suggest(str(units), ('file', 'cells'))}")
    if heightmap is not None and not (isinstance(heightmap, Real) and 0 < heightmap <= _HIGHEST):
        raise InputError(
            f"--heightmap takes a height in pixels, above 0 and up to {_HIGHEST:g}, not {heightmap!r}."
        )
    name = None if level is None else str(level)
    choice = Choice(_words("walls", walls), _words("floor", floor), name, heightmap)
    with blaming(source):
        found = _find(source, choice)
        if units == "cells":
            if found.cell_size is None:
                raise InputError("This map is drawn geometry, with no cells to measure in.")
            found = found.transformed((1 / found.cell_size, 1 / found.cell_size))
        if y_up and not found.y_up:
            found = found.transformed((1.0, -1.0), (0.0, found.bounds[1] + found.bounds[3]))
        if inside is not None:
            found = keep_piece(found, inside)
    if found.cell_size is None or is_mostly_cells(found):
        return found
    return replace(
        found, cell_size=None, notes=(*found.notes, "Most walls are off the grid, so none is smoothed.")
    )


def as_level(source: Level | FileName) -> Level:
    return source if isinstance(source, Level) else load_map(source)


def save_map(level: Level, path: FileName) -> None:
    """Write a level as .geojson, which keeps everything, or one of cells as .txt, .map or .png.

    Those three keep only which cells are floor; an `InputWarning` says what that leaves out.
    """
    suffix = Path(path).suffix.lower()
    with blaming(path):
        if suffix in (".geojson", ".json"):
            write_whole(Path(path), write_geojson(level))
        elif suffix in _GRID_WRITERS:
            walkable, losses = as_grid(level)
            write_whole(Path(path), _GRID_WRITERS[suffix](walkable))
            if losses:
                message = f"{path} loses {'; '.join(losses)}. A .geojson file keeps everything."
                warnings.warn(message, InputWarning, stacklevel=2)
        else:
            raise InputError(
                f"End the name in .geojson, or for a map of cells in {', '.join(_GRID_WRITERS)}."
            )


def _words(option: str, given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(word, str | Integral) for word in words):
        raise InputError(f"{option} takes names or ids, or a list of them, not {given!r}.")
    return tuple(map(str, words))


def _find(source: FileName, choice: Choice) -> Level:
    path, name = Path(source), str(source)
    if name in BUNDLED_MAPS and not is_file(path):
        path = next(Path(__file__).with_name("bundled").glob(f"{name}.*"))
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return _generate(name, choice)
    if (reader := _READERS.get(path.suffix.lower())) is None:
        known = ", ".join(filter(None, _READERS))
        raise InputError(f"Fieldcraft cannot read {path.suffix} files as maps. It reads {known}.")
    return reader(path, choice)


def _generate(name: str, choice: Choice) -> Level:
    from fieldcraft.maps.generator import KINDS, generate_map  # slow to import, and files do not need it

    if generated := re.fullmatch(r"([a-z]+):([0-9]{1,19})", name):
        choice.allow("a generated map")
        return generate_map(generated[1], seed=int(generated[2]))
    folder = Path(name).parent
    files = folder.glob("*.*") if os.path.isdir(folder) else ()  # noqa: PTH112
    known = [*BUNDLED_MAPS, *(str(file) for file in files if file.suffix.lower() in _READERS)]
    cure = f" To generate one, add a seed: {name}:1." if name in KINDS else suggest(name, known)
    raise InputError(f"There is no such file or bundled map.{cure}")
