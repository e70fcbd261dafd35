"""Bots that are Python classes.

A game runs one as a small program that obeys a variable, which the class sets. So a game needs to know
only when to stop and ask.
"""

import importlib.util
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fieldcraft.brains.explaining import Reason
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
        self._senses, self._layout = Senses(program, memory), layout_of(program.vocabulary)
        self._slot, self._taken = program.variables[0].slot, model.NONE
        self._choices = choices(self._layout, is_aware=getattr(make, "aware", True))
        with self._blamed():
            self._instance = make()

    def decide(self) -> None:
        with self._blamed():
            answer = self._instance.decide(self._senses)
            self._memory.values[self._slot] = number = (
                model.NONE if answer is None else self._number_of(answer)
            )
        self._taken = self._taken if answer is None else number

    def explain(self) -> tuple[Reason, ...]:
        """Only its order is known, and not why it gave it."""
        node = self._memory.channels[0].node
        order = [
            order for order, number in self._choices.items() if number == self._taken and node != model.NONE
        ]
        return tuple(Reason(Line(self._make.__name__, 0, text), {}) for text in order)

    def _number_of(self, answer: object) -> int:
        words = answer.split() if isinstance(answer, str) else answer
        if not isinstance(words, tuple | list) or not all(isinstance(word, str) for word in words):
            raise TypeError(
                f"decide must return an action and a target, such as ('Move', 'myBase'), not {answer!r}"
            )
        order = " ".join(words)
        if order not in self._choices:
            raise ValueError(f"There is no order '{order}'.{suggest(order, self._choices)}")
        return self._choices[order]

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        file = getattr(sys.modules.get(self._make.__module__), "__file__", None)
        try:
            yield
        except (Exception, SystemExit) as error:
            raise _failure(error, file, f"{self._whereabouts()} raised") from error


def choices(layout: Layout, *, is_aware: bool) -> dict[str, int]:
    """Every order that can be given, and its number."""
    places = [place for place in layout.places if is_aware or not layout.senses[place].terrain]
    orders = (
        f"{name} {place}".strip()
        for name, action in layout.actions.items()
        for place in (places if action.target else [""])
    )
    return {order: number for number, order in enumerate(orders)}


def obedient_source(layout: Layout, *, is_aware: bool) -> str:
    """Its last rule never fires, but makes the game supply every sense."""
    tests = [
        f"{name} is known"
        if sense.is_place
        else f"{name} is {sense.labels[0][0]}"
        if sense.labels
        else f"{name} == {name}"
        for name, sense in layout.senses.items()
        if is_aware or not sense.terrain
    ]
    rules = [
        f"IF _choice == {number} THEN {order}" for order, number in choices(layout, is_aware=is_aware).items()
    ]
    return "\n".join(["VAR _choice: number = -1", *rules, f"IF false AND {' AND '.join(tests)} THEN WAIT"])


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
