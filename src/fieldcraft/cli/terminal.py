"""Printing text and tables. Their layout is imported only when it is used, so that `--help` is quick."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from fieldcraft.core.report.summary import Block


def print_text(text: str = "", *, file: TextIO | None = None) -> None:
    """Print text that may come from a user. Control characters and unencodable characters become "?"."""
    print_summary([text], file=file)


def print_summary(blocks: Iterable["Block"], *, file: TextIO | None = None) -> None:
    """Print a result's sentences and tables, as `print_text` prints text."""
    from fieldcraft.core.report.summary import as_text

    file = file or sys.stdout
    print(as_text(blocks, file.encoding or "utf-8"), file=file)


def print_table(rows: Iterable[Sequence[object]], *, right_from: int | None = None) -> None:
    """Print an indented table. The columns from index `right_from` on are aligned right."""
    from fieldcraft.core.report.summary import SummaryTable

    if cells := list(rows):
        print_summary([SummaryTable(cells, right_from)])


def print_json(value: object) -> None:
    """Print a value as indented JSON."""
    print(json.dumps(value, indent=2, allow_nan=False))
