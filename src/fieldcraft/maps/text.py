"""Grids as text: Moving AI's .map (Sturtevant 2012), and the same rows without a header."""

import re
import warnings
from pathlib import Path

import numpy as np

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import read_text
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import check_grid_size

FLOOR = b".GS"

_HEADER_WORDS = ("type", "height", "width")


def read_grid(path: Path) -> Level:
    text = read_text(path)
    first_line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    check_grid_size(0, max(text.strip().count("\n") - len(_HEADER_WORDS), 0))
    lines = [line.rstrip() for line in text.rstrip().split("\n")][first_line - 1 :]
    if not any(lines):
        raise InputError("The file is empty.")
    if lines[0].split()[0].casefold() in _HEADER_WORDS:
        return _read_moving_ai(lines, first_line, path.stem)
    check_grid_size(len(lines[0]), len(lines))
    return _read_rows(lines, first_line, len(lines[0]), "the first row has", path.stem)


def _read_moving_ai(lines: list[str], first_line: int, name: str) -> Level:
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
    rows = lines[count + 1 :]
    if len(rows) < height:
        cause = (
            f"The map is cut short: the header promises {height} rows, and the file ends at row {len(rows)}."
        )
        raise InputError(cause, line=number + len(rows))
    level = _read_rows(rows[:height], number + 1, width, "the header promises", name)
    if len(rows) > height:
        cause = f"The header promises {height} rows, but there are {len(rows)}. Correct the height."
        raise InputError(cause, line=number + height + 1)
    return level


def _read_rows(rows: list[str], first_line: int, width: int, authority: str, name: str) -> Level:
    for number, row in enumerate(rows, first_line):
        if len(row) != width:
            fault = "is cut short" if len(row) < width else "is too long"
            raise InputError(
                f"This row {fault}: it has {len(row)} cells, and {authority} {width}.", line=number
            )
    is_floor = np.zeros(256, bool)
    is_floor[list(FLOOR)] = True
    walkable = is_floor[np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8)]
    if not walkable.any():
        raise InputError("The map has no floor. Write floor as '.', 'G' or 'S'; anything else is a wall.")
    if walkable.all():
        warnings.warn(
            f"{name} has no walls, only its border. Write walls as '#'.", InputWarning, stacklevel=2
        )
    return Level.from_grid(walkable.reshape(len(rows), width), name=name)
