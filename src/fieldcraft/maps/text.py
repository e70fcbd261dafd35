"""Grids as text: Moving AI's .map (Sturtevant 2012), and the same rows without a header."""

import re
from pathlib import Path

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE, read_text
from fieldcraft.core.tables import Bools
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.cells import Block, Cells, Sheet, whole_grid
from fieldcraft.maps.choice import Choice
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import MAX_SIDE, check_grid_size
from fieldcraft.maps.parts import Part

FLOOR = ".GS"

_HEADER_WORDS = ("type", "height", "width")
_MAX_BYTES = 72 * MEGABYTE  # the largest grid, and some to spare


def read_grid(path: Path, choice: Choice) -> Level:
    choice.allow("a text grid", "walls", "floor")
    rows = _read_rows(read_text(path, limit=_MAX_BYTES))
    width, height = len(rows[0]), len(rows)
    sheet = _sheet_of(rows)
    parts = []
    for value in sheet.values():
        label = f"'{chr(value)}'"
        reason = "" if chr(value) in FLOOR else label
        parts.append(Part(Cells(sheet, value), label, reason, {chr(value): "characters"}))
    roles = Roles(parts, choice)
    if not (roles.floor or roles.rest or choice.walls):
        raise roles.refusal("The map has no floor, which is written as '.', 'G' or 'S'.")
    bounds = (0, 0, width, height)
    return assemble(roles, whole_grid(width, height), bounds, name=path.stem, cell_size=1.0, may_be_open=True)


def write_text(walkable: Bools) -> bytes:
    return _write_rows(walkable, "#")


def write_moving_ai(walkable: Bools) -> bytes:
    height, width = walkable.shape
    return f"type octile\nheight {height}\nwidth {width}\nmap\n".encode() + _write_rows(walkable, "@")


def _write_rows(walkable: Bools, wall: str) -> bytes:
    characters = np.where(walkable, np.uint8(ord(".")), np.uint8(ord(wall)))
    return np.pad(characters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes()


def _sheet_of(rows: list[str]) -> Sheet:
    """Each character's code point, in one byte where that will do."""
    text = "".join(rows)
    codes = (
        np.frombuffer(text.encode(), "u1")
        if text.isascii()
        else np.frombuffer(text.encode("utf-32-le"), "<u4")
    )
    return Sheet([Block(0, 0, codes.reshape(len(rows), -1))])


def _read_rows(text: str) -> list[str]:
    first_line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    if (height := text.strip().count("\n") + 1) > 2 * MAX_SIDE:  # too many lines even to split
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
        cause = (
            f"The map is cut short: the header promises {height} rows, and the file ends at row {len(rows)}."
        )
        raise InputError(cause, line=number + len(rows))
    _check_widths(rows[:height], number + 1, width, "the header promises")
    if len(rows) > height:
        cause = f"The header promises {height} rows, but there are {len(rows)}. Correct the height."
        raise InputError(cause, line=number + height + 1)
    return rows


def _check_widths(rows: list[str], first_line: int, width: int, authority: str) -> None:
    for number, row in enumerate(rows, first_line):
        if len(row) != width:
            fault = "is cut short" if len(row) < width else "is too long"
            raise InputError(
                f"This row {fault}: it has {len(row)} cells, and {authority} {width}.", line=number
            )
