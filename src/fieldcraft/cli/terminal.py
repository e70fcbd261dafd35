"""Output. Results go to standard output and progress to standard error; users' names stay plain text."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

WIDTH = 110  # columns


def say(text: str = "", *, file: TextIO | None = None) -> None:
    """Print text that may hold users' names, less anything that a terminal would obey or could not show."""
    file = file or sys.stdout
    encoding = file.encoding or "utf-8"
    plain = "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
    print(plain.encode(encoding, "replace").decode(encoding), file=file)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(rows: Iterable[Sequence[object]], *, right_from: int | None = None) -> None:
    """Columns under an indent. Those from `right_from` on are aligned right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            cell.rjust(width) if right_from is not None and place >= right_from else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        say(f"  {'  '.join(padded)}".rstrip())


def say_wide_table(rows: Sequence[Sequence[object]]) -> None:
    """Labels, and then figures. Columns that do not fit continue below, with the labels again."""
    labels, *columns = zip(*rows, strict=True)
    room = WIDTH - max(len(str(label)) for label in labels) - 2
    across = max(room // (max(len(str(cell)) for column in columns for cell in column) + 2), 1)
    for first in range(0, len(columns), across):
        if first:
            say()
        say_table(zip(labels, *columns[first : first + across], strict=True), right_from=1)


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}", file=sys.stderr)


@contextmanager
def working(task: str) -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar on a terminal, and say so if kernels are compiled. Gives the bar's callback."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        row = bar.add_task(task, total=None)

        class Notice(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                say("Compiling once; later runs start at once.", file=sys.stderr)
                log.removeHandler(self)

        log, notice = logging.getLogger("fieldcraft"), Notice()
        log.setLevel(logging.INFO)
        log.addHandler(notice)
        try:
            yield lambda done, total: bar.update(
                row, completed=done, total=total, description=f"Match {done:,} of {total:,}"
            )
        finally:
            log.removeHandler(notice)
