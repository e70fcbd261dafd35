"""What is wrong with a bot file, and where."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from fieldcraft.core.errors import InputError

_MOST_SHOWN = 100  # characters of a line on each side of the fault
_MOST_ERRORS = 100  # each may search all the names for a cure


@dataclass(frozen=True, order=True)
class Line:
    """Of a bot's source."""

    file: str
    number: int
    text: str

    @property
    def code(self) -> str:
        return " ".join(self.text.partition("#")[0].split())


@dataclass(frozen=True)
class Problem:
    """An error or a warning, and where it is. `str` gives it as `fieldcraft check` does."""

    severity: Literal["error", "warning"]
    message: str
    file: str
    line: int | None = None
    column: int | None = None
    source: str = ""  # the line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        if self.column is None:
            return f"{place}: {self.severity}: {self.message}"
        first = max(self.column - 1 - _MOST_SHOWN, 0)
        shown = "".join(c if c.isprintable() else " " for c in self.source[first : self.column + _MOST_SHOWN])
        pointer = " " * (self.column - 1 - first) + "^"
        return f"{place}: {self.severity}: {self.message}\n    {shown.rstrip()}\n    {pointer}"


class BotError(InputError):
    """A bot file has errors. `problems` lists all of them."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems[0].message, file=problems[0].file, line=problems[0].line)
        self.problems = tuple(problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class LineError(Exception):
    """Ends the reading of one line. The Report records it, and the compiler goes on to the next."""

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.column = column


class Report:
    """Gathers problems, each once, though a named tree is compiled wherever it is used."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}

    def of(self, severity: Literal["error", "warning"]) -> tuple[Problem, ...]:
        chosen = (problem for problem in self._problems if problem.severity == severity)
        return tuple(sorted(chosen, key=lambda problem: (problem.file, problem.line, problem.column)))

    def add(
        self, severity: Literal["error", "warning"], line: Line, message: str, column: int | None = None
    ) -> None:
        column = column or len(line.text) - len(line.text.lstrip()) + 1
        self._problems[Problem(severity, message, line.file, line.number, column, line.text)] = None

    @contextmanager
    def reading(self, line: Line) -> Iterator[None]:
        try:
            yield
        except LineError as error:
            self.add("error", line, error.message, error.column)
            if len(errors := self.of("error")) >= _MOST_ERRORS:
                last = Problem("error", f"Checking stopped at the limit of {_MOST_ERRORS} errors.", line.file)
                raise BotError([*errors, last]) from None
