"""Text grids: Moving AI's .map format (Sturtevant 2012), and the same rows of characters with no header."""

import re
from pathlib import Path

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_text
from fieldcraft.core.tables import Bools
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet
from fieldcraft.maps.level import Level
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import MAX_GRID_SIDE, MAX_TEXT_GRID_BYTES, check_grid_size
from fieldcraft.maps.wall_selection import MapPart, ReadOptions, WallSelection

_FLOOR_CHARACTERS = ".GS"
_HEADER_WORDS = ("type", "height", "width")


def read_text_grid(path: Path, options: ReadOptions) -> Level:
    """Read a text grid, with or without a Moving AI header. By default all but ".", "G" and "S" is wall."""
    options.check_supported("a text grid", "walls", "floor", "see_through")
    rows = _read_rows(read_text(path, limit=MAX_TEXT_GRID_BYTES))
    layer = _layer_of(rows)
    parts = []
    for value in layer.distinct_values():
        label = f"'{chr(value)}'"
        reason = "" if chr(value) in _FLOOR_CHARACTERS else label
        parts.append(MapPart(CellSet(layer, value), label, reason, {chr(value): "characters"}))
    selection = WallSelection(parts, options)
    if not (selection.floor or selection.others or options.walls):
        raise selection.error("The map has no floor, which is written as '.', 'G' or 'S'.")
    return build_level(selection, (0, 0, len(rows[0]), len(rows)), name=path.stem, allow_no_walls=True)


def write_text_grid(walkable: Bools) -> bytes:
    """Encode a mask of floor cells as rows of "." and "#"."""
    return _write_rows(walkable, "#")


def write_moving_ai(walkable: Bools) -> bytes:
    """Encode a mask of floor cells as a Moving AI map."""
    height, width = walkable.shape
    return f"type octile\nheight {height}\nwidth {width}\nmap\n".encode() + _write_rows(walkable, "@")


def _write_rows(walkable: Bools, wall: str) -> bytes:
    characters = np.where(walkable, np.uint8(ord(".")), np.uint8(ord(wall)))
    return np.pad(characters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes()


def _layer_of(rows: list[str]) -> CellLayer:
    """A layer of each character's code point. ASCII text takes only one byte a cell."""
    text = "".join(rows)
    encoding, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    codes = np.frombuffer(text.encode(encoding), dtype)
    return CellLayer([CellBlock(0, 0, codes.reshape(len(rows), -1))])


def _read_rows(text: str) -> list[str]:
    first_line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    if (height := text.strip().count("\n") + 1) > 2 * MAX_GRID_SIDE:  # too many lines even to split
        check_grid_size(len(text.lstrip().partition("\n")[0]), height)
    lines = [line.rstrip() for line in text.rstrip().split("\n")][first_line - 1 :]
    if not any(lines):
        raise InputError("The file is empty.")
    if lines[0].split()[0].casefold() in _HEADER_WORDS:
        return _read_moving_ai(lines, first_line)
    check_grid_size(len(lines[0]), len(lines))
    _check_widths(lines, first_line, len(lines[0]), "the first row has")
    return lines


def _read_moving_ai(lines: list[str], first_line: int) -> list[str]:
    """Parse the header and return the rows after it. `first_line` is the line number of `lines[0]`."""
    sizes: dict[str, int] = {}
    for count, line in enumerate(lines):
        number = first_line + count
        match line.casefold().split():
            case [] | ["type", "octile"]:
                pass
            case ["type", *kind]:
                cause = f"Moving AI maps of type '{' '.join(kind)}' are not supported, only 'octile'."
                raise InputError(cause, line=number)
            case ["height" | "width" as side, size] if re.fullmatch(r"[0-9]{1,18}", size):
                sizes[side] = int(size)
            case ["map"] if len(sizes) == 2:
                break
            case _:
                cause = "The header needs 'height' and 'width', each with a whole number, and then 'map'."
                raise InputError(f"{cause} This line reads '{line[:40]}'.", line=number)
    else:
        raise InputError("The file ends inside its header: it is cut short.", line=number)

    height, width = sizes["height"], sizes["width"]
    check_grid_size(width, height)
    if not (width and height):
        raise InputError("The header's height and width must be 1 or more.", line=number)
    rows = lines[count + 1 :]
    if len(rows) < height:
        cause = f"the header promises {height} rows, and the file ends at row {len(rows)}"
        raise InputError(f"The map is cut short: {cause}.", line=number + len(rows))
    _check_widths(rows[:height], number + 1, width, "the header promises")
    if len(rows) > height:
        cause = f"The header promises {height} rows, but there are {len(rows)}. Correct the height."
        raise InputError(cause, line=number + height + 1)
    return rows


def _check_widths(rows: list[str], first_line: int, width: int, expected_by: str) -> None:
    for number, row in enumerate(rows, first_line):
        if len(row) != width:
            fault = "is cut short" if len(row) < width else "is too long"
            cause = f"This row {fault}: it has {len(row)} cells, and {expected_by} {width}."
            raise InputError(cause, line=number)
