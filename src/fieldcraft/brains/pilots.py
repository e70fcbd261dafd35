"""Bots that are Python classes.

A game runs one as a small program that obeys its variables, which the class sets. So a game needs to know
only when to stop and ask.
"""

import importlib.util
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from fieldcraft.brains.explaining import Reason
from fieldcraft.brains.obedience import CARRY_ON, STOP, Command, Menu
from fieldcraft.brains.problems import Line
from fieldcraft.brains.program import Program
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.evaluation import distance
from fieldcraft.brains.runtime.model import Memory
from fieldcraft.brains.vocabulary import Layout, layout_of
from fieldcraft.core.chance import derive_key, uniform
from fieldcraft.core.errors import InputError, suggest


class Senses:
    """What a Python bot knows. Each sense is an attribute: a number, a bool, a set of labels, or for a place
    whether it is known. It is good only during the call that it is given to.
    """

    def __init__(self, program: Program, memory: Memory) -> None:
        self._layout, self._allowed, self._memory = layout_of(program.vocabulary), program.senses, memory

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        type = self._layout.senses[self._checked(name)].type
        if type is None:
            return self.labels(name)
        value = float(self._memory.values[self._layout.slot(name)])
        return value if type == "number" else bool(value) if type == "fact" else value < math.inf

    def labels(self, name: str) -> frozenset[str]:
        """Those that hold: one from each of the sense's groups."""
        groups = self._layout.senses[self._checked(name)].labels
        return frozenset(
            group[int(self._memory.values[self._layout.slot(name, group[0])])] for group in groups
        )

    def distance(self, place: str) -> float:
        """Infinite if it is missing."""
        if self._checked(place) not in self._layout.places:
            raise AttributeError(f"'{place}' is not a place.{suggest(place, self._layout.places)}")
        return distance(self._memory.values, model.SELF, self._layout.slot(place))

    def random(self) -> float:
        """From 0 to 1. Unlike Python's own random numbers, these repeat with the match's seed."""
        return float(uniform(self._memory.mind[0]))

    def _checked(self, name: str) -> str:
        if name not in self._layout.senses:
            raise AttributeError(f"There is no sense '{name}'.{suggest(name, self._layout.senses)}")
        if name not in self._allowed:
            raise AttributeError(f"'{name}' is a terrain sense, and this bot says that it is not aware.")
        return name


class Pilot:
    """One instance of a Python bot, at the controls of one agent."""

    def __init__(self, make: type, program: Program, memory: Memory, whereabouts: Callable[[], str]) -> None:
        self._make, self._whereabouts, self._memory = make, whereabouts, memory
        self._senses, self._slots = Senses(program, memory), [variable.slot for variable in program.variables]
        self._menu = _menu(layout_of(program.vocabulary), getattr(make, "aware", True))
        self._commands: list[Command] = []
        with self._blamed():
            self._instance = make()

    def decide(self) -> None:
        values, slots, width = self._memory.values, self._slots, self._menu.width
        with self._blamed():
            if (answer := self._instance.decide(self._senses)) is None:
                values[slots[0]] = CARRY_ON
                return
            self._commands = self._menu.read(answer)
        values[slots[::width]] = STOP
        for command in self._commands:
            for part, value in enumerate((command.number, *command.arguments.values())):
                values[slots[command.channel * width + part]] = value

    def explain(self) -> tuple[Reason, ...]:
        """Only its orders are known, and not why it gave them."""
        return tuple(
            Reason(Line(self._make.__name__, 0, command.text), command.arguments)
            for command in self._commands
            if self._memory.channels[command.channel].node != model.NONE
        )

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        file = getattr(sys.modules.get(self._make.__module__), "__file__", None)
        try:
            yield
        except (Exception, SystemExit) as error:
            raise _failure(error, file, f"{self._whereabouts()} raised") from error


@lru_cache(maxsize=8)
def _menu(layout: Layout, is_aware: bool) -> Menu:
    return Menu(layout, is_aware=is_aware)


def obedient_source(layout: Layout, *, is_aware: bool) -> str:
    return _menu(layout, is_aware).source()


def import_class(path: Path, name: str | None) -> type:
    """Run a file, and find the bot in it. With no `name`, it must define just one class that can decide."""
    module_name = f"fieldcraft_bot_{derive_key(path.resolve()):x}"
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or not path.is_file():
        raise InputError("There is no such file.", file=path)
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, folder := str(path.parent))  # so that it can import its neighbours, as a script can
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise _failure(error, str(path), "Running it raised") from error
    finally:
        sys.path.remove(folder)
    module.__file__ = str(path)

    bots = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and hasattr(value, "decide")
    }
    if name in bots or (name is None and len(bots) == 1):
        return bots[name or next(iter(bots))]
    if name is None and bots:
        raise InputError(f"Name one of its bots, as in {path.name}:{next(iter(bots))}.", file=path)
    what = "class" if name is None else f"class '{name}'"
    raise InputError(
        f"It has no {what} with a method decide(self, senses).{suggest(name or '', bots)}", file=path
    )


def _failure(error: BaseException, file: str | None, opening: str) -> InputError:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
    return InputError(f"{opening} {type(error).__name__}: {error}", file=file, line=line)
