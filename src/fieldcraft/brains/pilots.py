"""Bots that are Python classes.

A game runs one as a small program that obeys its variables, which the class sets. So a game needs to know
only when to stop and ask.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from fieldcraft.brains.explaining import Reason
from fieldcraft.brains.language.compiler import compile_program
from fieldcraft.brains.language.library import Copies
from fieldcraft.brains.obedience import CARRY_ON, STOP, Command, Menu
from fieldcraft.brains.problems import Line
from fieldcraft.brains.program import Program
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.evaluation import distance
from fieldcraft.brains.runtime.model import Brains, Memory
from fieldcraft.brains.scripts import failure, file_of
from fieldcraft.brains.shortlist import Shortlist, choose
from fieldcraft.brains.vocabulary import Layout, Vocabulary, layout_of
from fieldcraft.core.chance import uniform
from fieldcraft.core.errors import BotCrash, suggest
from fieldcraft.core.tables import Floats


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

    def __init__(
        self,
        make: type,
        program: Program,
        brains: Brains,
        memory: Memory,
        whereabouts: Callable[[], str],
        team: int,
    ) -> None:
        self._team = team
        self._make, self._whereabouts, self._brains, self._memory = make, whereabouts, brains, memory
        self._senses, self._slots = Senses(program, memory), [variable.slot for variable in program.variables]
        self._menu = _menu_of(make, program.vocabulary)
        self._commands: list[Command] = []
        self._instance = self._blamed(make)

    def decide(self) -> None:
        self._blamed(self._decide)

    def explain(self) -> tuple[Reason, ...]:
        """Only its orders are known, and not why it gave them."""
        return tuple(
            Reason(Line(self._make.__name__, 0, command.text), command.arguments)
            for command in self._commands
            if self._memory.channels[command.channel].node != model.NONE
        )

    def _decide(self) -> None:
        menu, values, slots = self._menu, self._memory.values, self._slots
        answer = self._instance.decide(self._senses)
        if isinstance(menu, Shortlist):
            self._commands = menu.commands[answer]
            choose(self._brains, self._memory, menu.nodes[answer])
        elif answer is None:
            values[slots[0]] = CARRY_ON
        else:
            self._commands = menu.read(answer)
            values[slots[:: menu.width]] = STOP
            for command in self._commands:
                for part, value in enumerate((command.number, *command.arguments.values())):
                    values[slots[command.channel * menu.width + part]] = value

    def _blamed(self, job: Callable[[], Any]) -> Any:
        try:
            return job()
        except (Exception, SystemExit) as error:
            fault = failure(error, file_of(self._make), f"{self._whereabouts()} raised")
            crash = BotCrash(fault.cause, file=fault.file, line=fault.line)
            crash.team = self._team
            raise crash from error


def program_for(make: type, vocabulary: Vocabulary) -> Program:
    """The program through which a Python bot gives its orders."""
    if isinstance(menu := _menu_of(make, vocabulary), Shortlist):
        return menu.program
    return compile_program(menu.source(), make.__name__, vocabulary, Copies({}), {})[0]


def values_of(senses: Senses) -> Floats:
    """For learners: the row of numbers behind the senses. It is no part of the public API."""
    return senses._memory.values


def _menu_of(make: type, vocabulary: Vocabulary) -> Menu | Shortlist:
    """What it may answer. A learner brings a shortlist, and answers with numbers."""
    if isinstance(shortlist := getattr(make, "shortlist", None), Shortlist):
        return shortlist
    return _menu(layout_of(vocabulary), getattr(make, "aware", True))


@lru_cache(maxsize=8)
def _menu(layout: Layout, is_aware: bool) -> Menu:
    return Menu(layout, is_aware=is_aware)
