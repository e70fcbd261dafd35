"""Printing text and tables."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from fieldcraft.core.errors import display_width

WIDTH = 110  # columns


def print_text(text: str = "", *, file: TextIO | None = None) -> None:
    """Print text that may come from a user. Control characters and unencodable characters become "?"."""
    file = file or sys.stdout
    print(_printable(text, file), file=file)


def _printable(text: str, file: TextIO) -> str:
    encoding = file.encoding or "utf-8"
    plain = "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
    return plain.encode(encoding, "replace").decode(encoding)


def _width(cell: object) -> int:
    """The columns that a table's cell takes once it is printed."""
    return display_width(_printable(str(cell), sys.stdout))


def print_json(value: object) -> None:
    """Print a value as indented JSON."""
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Iterable[Sequence[object]], *, right_from: int | None = None) -> None:
    """Print an indented table. The columns from index `right_from` on are aligned right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            gap + cell if right_from is not None and index >= right_from else cell + gap
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        print_text(f"  {'  '.join(padded)}".rstrip())


def print_wide_table(rows: Sequence[Sequence[object]]) -> None:
    """Print a table whose first column is labels. Columns that do not fit continue below, labelled again."""
    labels, *columns = zip(*rows, strict=True)
    room = WIDTH - max(map(_width, labels)) - 2
    per_table = max(room // (max(_width(cell) for column in columns for cell in column) + 2), 1)
    for first in range(0, len(columns), per_table):
        if first:
            print_text()
        print_table(zip(labels, *columns[first : first + per_table], strict=True), right_from=1)


def format_number(value: float) -> str:
    """Format a number to four significant figures, or as a whole number from 1,000 up."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def format_count(count: int, noun: str) -> str:
    """A count with its noun, such as "1 map" or "2 maps"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
