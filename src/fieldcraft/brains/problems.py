"""Errors and warnings about a bot file, and where in the file they are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from fieldcraft.core.errors import InputError, display_width

_MAX_SHOWN = 100  # characters of a line on each side of the column
_MAX_ERRORS = 100  # because each error may search all the names for a hint


@dataclass(frozen=True, order=True)
class Line:
    """One line of a bot's source, and the file that it is in."""

    file: str  # the path of the bot's file
    number: int  # from 1
    text: str  # as written, with its indentation and comment

    @property
    def code(self) -> str:
        """The line without its comment, and with single spaces between its words."""
        return " ".join(self.text.partition("#")[0].split())


@dataclass(frozen=True)
class Problem:
    """An error or a warning in a bot file. `str(problem)` formats it as `fieldcraft check` does."""

    severity: Literal["error", "warning"]  # "error" or "warning"
    message: str  # what is wrong, and often how to mend it
    file: str  # the path of the bot's file
    line: int | None = None  # from 1; None if the problem is with the whole file
    column: int | None = None  # from 1
    source: str = ""  # the text of the line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        if self.column is None:
            return f"{place}: {self.severity}: {self.message}"
        first = max(self.column - 1 - _MAX_SHOWN, 0)
        shown = "".join(c if c.isprintable() else " " for c in self.source[first : self.column + _MAX_SHOWN])
        before = shown[: self.column - 1 - first].ljust(self.column - 1 - first)
        pointer = " " * display_width(before) + "^"
        return f"{place}: {self.severity}: {self.message}\n    {shown.rstrip()}\n    {pointer}"


class BotError(InputError):
    """Raised when a bot file has errors. `problems` lists all of them."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems[0].message, file=problems[0].file, line=problems[0].line)
        self.problems = tuple(problems)  # every error, each with its place

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class OnlyDefinitionsError(InputError):
    """Raised for a file that has no errors but is no bot, since it only defines things for others to USE."""

    def __init__(self, file: str, game: str, warnings: Sequence[Problem]) -> None:
        cure = "A bot can USE it. To make it a bot, add a rule: IF condition THEN action target."
        super().__init__(f"This is a file of definitions, so it has nothing to do. {cure}", file=file)
        self.game = game  # whose vocabulary it was checked against
        self.warnings = tuple(warnings)


class LineError(Exception):
    """Aborts the compilation of one line. The ProblemLog records it, and the compiler goes on."""

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.column = column


class ProblemLog:
    """Collects problems. Each is kept once, although a named tree is compiled wherever it is used."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}

    def with_severity(self, severity: Literal["error", "warning"]) -> tuple[Problem, ...]:
        """The errors or the warnings, in the order of their places."""
        chosen = (problem for problem in self._problems if problem.severity == severity)
        return tuple(sorted(chosen, key=lambda problem: (problem.file, problem.line, problem.column)))

    def add(
        self, severity: Literal["error", "warning"], line: Line, message: str, column: int | None = None
    ) -> None:
        """Record a problem. The column defaults to the start of the line's code."""
        column = column or len(line.text) - len(line.text.lstrip()) + 1
        self._problems[Problem(severity, message, line.file, line.number, column, line.text)] = None

    @contextmanager
    def catching(self, line: Line) -> Iterator[None]:
        """Record a LineError that is raised inside the block as an error in `line`."""
        try:
            yield
        except LineError as error:
            self.add("error", line, error.message, error.column)
            if len(errors := self.with_severity("error")) >= _MAX_ERRORS:
                last = Problem("error", f"Checking stopped at the limit of {_MAX_ERRORS} errors.", line.file)
                raise BotError([*errors, last]) from None
