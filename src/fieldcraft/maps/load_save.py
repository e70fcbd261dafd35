"""`load_map` and `save_map`: choosing a format by file suffix, and the options that apply to every format."""

import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import shapely

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file, suggest
from fieldcraft.core.files import FileName, is_file, write_atomically
from fieldcraft.core.tables import Bools
from fieldcraft.maps.floor_pieces import keep_connected_piece, note_on_outside
from fieldcraft.maps.geometry.grids import polygons_to_cells
from fieldcraft.maps.geometry.polygons import edges_of, polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import MAX_HEIGHT, check_grid_size
from fieldcraft.maps.wall_selection import ReadOptions

Selectors: TypeAlias = str | int | Iterable[str | int] | None
_Reader: TypeAlias = Callable[[Path, ReadOptions], Level]

BUNDLED_MAPS = {  # the maps in the folder `bundled`, with a summary of each
    "lanes": "Symmetric, with a narrow, a middling and a wide lane between the bases",
    "keep": "Asymmetric: a walled keep with rooms and a yard, in open ground",
    "marsh": "Symmetric and drawn as polygons, with slow ground on the direct route",
}

_TOLERANCE = 1e-4  # cells by which a wall may miss the grid and still count as on it


def _lazily(module: str, function: str) -> Callable[..., Any]:
    """A function in `file_formats` whose module is imported only when a file needs it."""
    return lambda *given: getattr(import_module(f"fieldcraft.maps.file_formats.{module}"), function)(*given)


def _read_tmx_map(path: Path, options: ReadOptions) -> Any:
    return _read_tiled(_lazily("tiled.schema", "read_tmx")(path), path, options)


def _read_json_map(path: Path, options: ReadOptions) -> Any:
    """Read Tiled, LDtk or GeoJSON. Any of the three may be named .json, so the content decides."""
    from fieldcraft.maps.parsing import read_json

    document, suffix = read_json(path), path.suffix.lower()
    members = document.keys() if isinstance(document, dict) else set[str]()
    if suffix == ".tmj" or "tilewidth" in members:
        return _read_tiled(document, path, options)
    if suffix.startswith(".ldtk") or members & {"jsonVersion", "layerInstances"}:
        return _lazily("ldtk", "read_ldtk")(document, path, options)
    return _lazily("geojson", "read_geojson")(document, path, options)


_read_tiled, _read_image = _lazily("tiled.reader", "read_tiled"), _lazily("image", "read_image")
_READERS: dict[str, _Reader] = {  # by file suffix
    **dict.fromkeys((".map", ".txt", ""), _lazily("text_grid", "read_text_grid")),
    ".tmx": _read_tmx_map,
    **dict.fromkeys((".tmj", ".ldtk", ".ldtkl", ".geojson", ".json"), _read_json_map),
    **dict.fromkeys((".tscn", ".scn", ".tres", ".res"), _lazily("godot.reader", "read_godot")),
    **dict.fromkeys((".obj", ".gltf", ".glb"), _lazily("navigation_mesh", "read_navigation_mesh")),
    ".dia": _lazily("dia", "read_dia"),
    **dict.fromkeys((".yaml", ".yml"), _lazily("ros", "read_ros")),
    **dict.fromkeys((".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif"), _read_image),
    **dict.fromkeys((".jpg", ".jpeg", ".tif", ".tiff", ".webp"), _read_image),
}
_GRID_WRITERS = {
    ".txt": _lazily("text_grid", "write_text_grid"),
    ".map": _lazily("text_grid", "write_moving_ai"),
    ".png": _lazily("image", "write_png"),
}


def load_map(
    source: FileName,
    *,
    walls: Selectors = None,
    floor: Selectors = None,
    inside: str | int | Sequence[float] | None = None,
    level: str | Iterable[str] | None = None,
    heightmap: float | None = None,
    see_through: Selectors = None,
    heights: str | Sequence[float] | None = None,
    units: Literal["file", "cells"] = "file",
    y_up: bool = False,
) -> Level:
    """Load a level from a file, a bundled map's name, or a generated map's name such as "caves:7".

    `walls` selects the walls, in place of the format's default. `floor` selects the only walkable ground.
    Each takes one selector or a list: a layer, class, value, property, colour or tile ids. `inside` keeps
    only the connected piece of floor that holds a point or a marker. `level` chooses from an LDtk project: a
    world, one level or a list of them, or all the levels at one depth, as in "depth=0". With `heightmap=N`,
    an image is read as heights, with black N pixels above white, and steep ground becomes wall. `see_through`
    selects ground that blocks walking but not sight, such as water. `heights=(low, high)` keeps the part of
    a navigation mesh that lies between those heights.

    Coordinates are the file's own, unless `units="cells"` measures them in cells or `y_up=True` flips a
    level whose y runs down. A point given as `inside` is in the converted coordinates.
    """
    if not isinstance(source, str | os.PathLike):
        cure = "Make a level with Level.from_grid or Level.from_shape."
        raise InputError(f"A map is named by a path or a string, not {type(source).__name__}. {cure}")
    if units not in ("file", "cells"):
        raise InputError(f"There are no units '{units}'.{suggest(str(units), ('file', 'cells'))}")
    if heightmap is not None and not (isinstance(heightmap, Real) and 0 < heightmap <= MAX_HEIGHT):
        allowed = f"above 0 and up to {MAX_HEIGHT:g}"
        raise InputError(f"--heightmap takes a height in pixels, {allowed}, not {heightmap!r}.")
    levels = _as_selectors("level", level)
    options = ReadOptions(
        walls=_as_selectors("walls", walls),
        floor=_as_selectors("floor", floor),
        level=",".join(levels) if levels else None,
        heightmap=heightmap,
        see_through=_as_selectors("see_through", see_through),
        heights=None if heights is None else _as_height_range(heights),
    )
    with errors_in_file(source):
        loaded = _read_or_generate(source, options)
        if units == "cells":
            if loaded.cell_size is None:
                raise InputError("This map is drawn geometry, with no cells to measure in.")
            loaded = loaded.transformed((1 / loaded.cell_size, 1 / loaded.cell_size))
        if y_up and not loaded.y_up:
            loaded = loaded.transformed((1.0, -1.0), (0.0, loaded.bounds[1] + loaded.bounds[3]))
        if inside is not None:
            loaded = keep_connected_piece(loaded, inside)
        elif not options.floor and (note := note_on_outside(loaded)):
            loaded = replace(loaded, notes=(*loaded.notes, note))
    if loaded.cell_size is None or is_grid_aligned(loaded):
        return loaded
    note = "Most walls are off the grid, so none is smoothed."
    return replace(loaded, cell_size=None, notes=(*loaded.notes, note))


def as_level(source: Level | FileName) -> Level:
    """Return `source` if it is already a level, and otherwise load it."""
    return source if isinstance(source, Level) else load_map(source)


def save_map(level: Level, path: FileName) -> None:
    """Save a level in the format that the suffix of `path` names: .geojson, .txt, .map or .png.

    GeoJSON keeps all but the notes. The other formats need a level with a `cell_size`, and keep only which
    cells are floor; an `InputWarning` says what is lost.
    """
    suffix = Path(path).suffix.lower()
    with errors_in_file(path):
        if suffix in (".geojson", ".json"):
            write_atomically(Path(path), _lazily("geojson", "write_geojson")(level))
        elif suffix in _GRID_WRITERS:
            walkable, losses = level_to_grid(level)
            write_atomically(Path(path), _GRID_WRITERS[suffix](walkable))
            if losses:
                message = f"{path} loses {'; '.join(losses)}. A .geojson file keeps everything."
                warnings.warn(message, InputWarning, stacklevel=2)
        else:
            grid_suffixes = ", ".join(_GRID_WRITERS)
            raise InputError(f"End the name in .geojson, or for a map of cells in {grid_suffixes}.")


def _as_selectors(option: str, given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(word, str | Integral) for word in words):
        raise InputError(f"{option} takes names or ids, or a list of them, not {given!r}.")
    return tuple(map(str, words))


def _as_height_range(given: str | Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        raise InputError(f"--heights takes two numbers, LOW,HIGH, not {given!r}.") from None
    if not low <= high:
        raise InputError(f"--heights takes the lower height first, not {low:g},{high:g}.")
    return low, high


def _read_or_generate(source: FileName, options: ReadOptions) -> Level:
    path, name = Path(source), str(source)
    if name in BUNDLED_MAPS and not is_file(path):
        path = next(Path(__file__).with_name("bundled").glob(f"{name}.*"))
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return _generate(name, options)
    if (reader := _READERS.get(path.suffix.lower())) is None:
        known = ", ".join(filter(None, _READERS))
        raise InputError(f"Fieldcraft cannot read {path.suffix} files as maps. It reads {known}.")
    return reader(path, options)


def _generate(name: str, options: ReadOptions) -> Level:
    """Generate the map that a name such as "caves:7" stands for. Any other name is an error, with a hint."""
    from fieldcraft.maps.generator import MAP_KINDS, generate_map

    if generated := re.fullmatch(r"([a-z]+):([0-9]{1,19})", name):
        options.check_supported("a generated map")
        return generate_map(generated[1], seed=int(generated[2]))
    folder = Path(name).parent
    files = folder.glob("*.*") if os.path.isdir(folder) else ()  # noqa: PTH112
    known = [*BUNDLED_MAPS, *(str(file) for file in files if file.suffix.lower() in _READERS)]
    cure = f" To generate one, add a seed: {name}:1." if name in MAP_KINDS else suggest(name, known)
    raise InputError(f"There is no such file or bundled map.{cure}")


def is_grid_aligned(level: Level) -> bool:
    """Whether edges a whole number of cells long make up half the walls' length, not counting the border."""
    if level.cell_size is None:
        return False
    edges = edges_of(polygons_of(level.floor))
    low, high = np.reshape(level.bounds, (2, 2))
    on_border = ((edges == low).all(axis=1) | (edges == high).all(axis=1)).any(axis=1)
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)[~on_border] / level.cell_size
    return bool(2 * lengths[np.abs(lengths - lengths.round()) < _TOLERANCE].sum() >= lengths.sum())


def level_to_grid(level: Level) -> tuple[Bools, list[str]]:
    """Rasterize a level, top row first. Returns the mask of floor cells and a list of what the mask loses."""
    if level.cell_size is None:
        raise InputError("This map is drawn geometry, with no cells to write. Save it as .geojson.")
    left, top, right, bottom = level.bounds
    size = level.cell_size
    columns, rows = (math.ceil(length / size - _TOLERANCE) for length in (right - left, bottom - top))
    check_grid_size(columns, rows)
    corner, scale = ((left, bottom), (size, -size)) if level.y_up else ((left, top), (size, size))
    floor = shapely.transform(level.floor, lambda points: (points - corner) / scale)
    walkable = polygons_to_cells(floor, columns, rows)
    if not walkable.any():
        raise InputError("No cell of this map has floor at its centre. Save it as .geojson.")

    edges = edges_of(polygons_of(floor))
    on_grid_points = np.abs(edges - edges.round()).max() < _TOLERANCE
    is_exact = on_grid_points and np.ptp(edges, axis=1).min(axis=1).max() < _TOLERANCE
    losses = {
        "the exact outline of walls that are off the grid": not is_exact,
        "the coordinates, which become cells from the top left": (*corner, *scale) != (0, 0, 1, 1),
        "the markers": level.markers,
        "the travel costs": level.costs,
        "the see-through ground, which becomes wall": not level.see_through.is_empty,
    }
    return walkable, [loss for loss, applies in losses.items() if applies]
