"""How bad input is reported: one message that names the file, the line, the cause and the cure."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from os import PathLike
from typing import Any

_MOST_CHOICES_LISTED = 16


class InputError(ValueError):
    """A file, argument or setting that cannot be used. The command line prints the error and exits with 2."""

    def __init__(self, cause: str, *, file: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(cause)
        self.cause = cause  # what is wrong and how to mend it, without the file and line
        self.file = None if file is None else str(file)  # the file at fault, if there is one
        self.line = line  # the line in that file, if it is known

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause

    def __reduce__(self) -> tuple[Any, ...]:
        """Python would call the class with `args`, which fails for a subclass that takes other arguments."""
        return _new_error, (type(self), self.args), vars(self)


def _new_error(kind: type[InputError], args: tuple[object, ...]) -> InputError:
    return kind.__new__(kind, *args)


class BotCrashError(InputError):
    """A Python bot raised an exception in a match. `team` is the number of the team that it played for."""

    team: int


class InputWarning(UserWarning):
    """Input was accepted, but may not be what its author meant."""


_held_warnings: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


def warn_or_hold(message: str) -> None:
    """Give an `InputWarning`, unless this thread is inside `holding_warnings`."""
    if (held := _held_warnings.get()) is None:
        warnings.warn(message, InputWarning, stacklevel=2)
    else:
        held.append(message)


@contextmanager
def holding_warnings() -> Iterator[list[str]]:
    """Collect this thread's messages from `warn_or_hold`, so that they can be cached with a result.

    The standard `catch_warnings` would take those of every thread.
    """
    held: list[str] = []
    token = _held_warnings.set(held)
    try:
        yield held
    finally:
        _held_warnings.reset(token)


@contextmanager
def errors_in_file(file: str | PathLike[str]) -> Iterator[None]:
    """Set `file` on any InputError that is raised inside, unless the error already names a file."""
    try:
        yield
    except InputError as error:
        error.file = error.file or str(file)
        raise


def whole_number(name: str, value: object, *, least: int, most: int | None = None) -> int:
    """`value` as an int, or an InputError that calls it `name`."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        limits = f", {least} or more" if most is None else f" from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number{limits}, not {value!r}.")
    return int(value)


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint to put after an error about an unknown word: the nearest known word, or else all of them."""
    spellings = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word.casefold(), spellings, n=1, cutoff=0.65):
        return f" Did you mean '{spellings[nearest[0]]}'?"
    if 0 < len(spellings) <= _MOST_CHOICES_LISTED:
        return f" Choose from: {', '.join(spellings.values())}."
    return ""


def display_width(text: str) -> int:
    """The columns that text takes in a terminal, where a Chinese character takes two and an accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # slow to import

    return cell_len(text)
