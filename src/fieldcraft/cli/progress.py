"""Showing on standard error how far a command has come, and what it is compiling."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fieldcraft.cli.terminal import print_text


@contextmanager
def progress_bar(task: str, unit: str = "Match") -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar if standard error is a terminal. Yields a callback for (done, total)."""
    if not (sys.stderr and sys.stderr.isatty()):
        with _noticing_compilation(lambda message: None):
            yield lambda done, total: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        row = bar.add_task(task, total=None)
        with _noticing_compilation(lambda message: bar.update(row, description=message)):
            yield lambda done, total: bar.update(
                row, completed=done, total=total, description=f"{unit} {done:,} of {total:,}"
            )


@contextmanager
def _noticing_compilation(show: Callable[[str], None]) -> Iterator[None]:
    """Explain the wait when the first kernel is compiled, and `show` the message about each."""

    class Notice(logging.Handler):
        is_explained = False

        def emit(self, record: logging.LogRecord) -> None:
            if not self.is_explained:
                print_text("Compiling once; later runs start at once.", file=sys.stderr)
                self.is_explained = True
            show(record.getMessage())

    log, notice = logging.getLogger("fieldcraft"), Notice()
    log.setLevel(logging.INFO)
    log.addHandler(notice)
    try:
        yield
    finally:
        log.removeHandler(notice)
