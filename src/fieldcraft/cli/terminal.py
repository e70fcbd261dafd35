"""Printing text, tables and progress. Results go to standard output, and progress to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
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


@contextmanager
def progress_bar(task: str) -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar, and a notice if kernels are compiled. Yields a callback for (done, total)."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        row = bar.add_task(task, total=None)

        class CompileNotice(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                print_text("Compiling once; later runs start at once.", file=sys.stderr)
                log.removeHandler(self)

        log = logging.getLogger("fieldcraft")
        notice = CompileNotice()
        log.setLevel(logging.INFO)
        log.addHandler(notice)
        try:
            yield lambda done, total: bar.update(
                row, completed=done, total=total, description=f"Match {done:,} of {total:,}"
            )
        finally:
            log.removeHandler(notice)
