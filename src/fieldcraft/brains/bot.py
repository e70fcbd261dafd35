"""A bot that has been read and checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fieldcraft.brains.diagram import draw_diagram
from fieldcraft.brains.language.compiler import compile_program
from fieldcraft.brains.language.library import Copies, Disk, read_source
from fieldcraft.brains.linking import Linked, link
from fieldcraft.brains.problems import Line, Problem
from fieldcraft.brains.program import Parameter, Program
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName

if TYPE_CHECKING:
    from fieldcraft.brains.agents.agent import Agent
    from fieldcraft.brains.agents.crowd import Crowd


@dataclass(frozen=True)
class Recipe:
    """All that makes a bot, as plain data that can be stored or sent to another machine."""

    file: str
    text: str
    used: tuple[tuple[str, str], ...] = ()  # the path and text of each file that it USEs
    overrides: tuple[tuple[str, float], ...] = ()  # of its PARAMs


@dataclass(frozen=True, eq=False)
class Bot:
    """Make one with `load_bot` or `compile_bot`."""

    name: str
    source: str = field(repr=False)
    warnings: tuple[Problem, ...] = field(repr=False)
    _program: Program = field(repr=False)
    _origin: Recipe | type = field(repr=False)

    @property
    def game(self) -> str:
        return self._program.vocabulary.game

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self._program.parameters

    @cached_property
    def terrain_words(self) -> frozenset[str]:
        """The terrain senses and targets that it uses."""
        senses = layout_of(self._program.vocabulary).senses
        return frozenset(name for name in self._program.senses if senses[name].terrain)

    @property
    def aware(self) -> bool:
        """Whether it uses any knowledge of the terrain. A bot that does not is blind."""
        return bool(self.terrain_words)

    @property
    def lines(self) -> tuple[Line, ...]:
        """The lines that can fire. Counts of firings come in this order."""
        return () if isinstance(self._origin, type) else self._program.lines

    def with_parameters(self, values: Mapping[str, float]) -> "Bot":
        """The same bot with other values for some of its PARAMs. They may lie outside its tuning ranges."""
        spellings = {name.casefold(): name for name in self.parameters}
        for name, value in values.items():
            if name.casefold() not in spellings:
                raise InputError(f"{self.name} has no PARAM '{name}'.{suggest(name, self.parameters)}")
            if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(f"The PARAM '{name}' of {self.name} must be a number, not {value!r}.")
        if isinstance(self._origin, type) or not values:
            return self
        changes = {spellings[name.casefold()]: float(value) for name, value in values.items()}
        overrides = tuple(sorted((dict(self._origin.overrides) | changes).items()))
        return follow_recipe(replace(self._origin, overrides=overrides), self._program.vocabulary, self.name)

    def diagram(self) -> str:
        """A Mermaid flowchart."""
        return draw_diagram(self._runnable, self.name)

    def spawn(
        self, *, seed: int = 0, ally: "Agent | None" = None, state: Mapping[str, Any] | None = None
    ) -> "Agent":
        """One agent for your own game loop. It joins the team of `ally`, and carries on from `state`."""
        from fieldcraft.brains.agents.agent import spawn  # checking a bot needs no Numba

        return spawn(self._runnable, self._linked, seed, ally, state)

    def spawn_many(self, count: int, *, seed: int = 0, team: ArrayLike = 0) -> "Crowd":
        """Agents that are stepped together, from arrays. `team` is one number for all, or one for each."""
        from fieldcraft.brains.agents.crowd import Crowd

        crowd = Crowd(self._runnable, self._linked, seed)
        crowd.add(count, team=team)
        return crowd

    @property
    def _runnable(self) -> Program:
        if isinstance(self._origin, type):
            raise InputError(f"{self.name} is a Python class, which only a bundled game can run.")
        return self._program

    @cached_property
    def _linked(self) -> Linked:
        return link([self._program])


def compile_text(source: str, vocabulary: Vocabulary, *, name: str, file: str) -> Bot:
    """Raises BotError with all the errors. `file` is named in them, and is where USE starts from."""
    disk = Disk(file)
    program, warnings = compile_program(source, file, vocabulary, disk, {})
    return Bot(
        name, source, warnings, program, Recipe(Path(file).as_posix(), source, tuple(disk.copies.items()))
    )


def follow_recipe(recipe: Recipe, vocabulary: Vocabulary, name: str) -> Bot:
    """Make a bot again, without reading any file."""
    copies, overrides = Copies(dict(recipe.used)), dict(recipe.overrides)
    program, warnings = compile_program(recipe.text, str(Path(recipe.file)), vocabulary, copies, overrides)
    return Bot(name, recipe.text, warnings, program, recipe)


def read_bot(path: Path, vocabulary: Vocabulary) -> Bot:
    return compile_text(read_source(path), vocabulary, name=path.stem, file=str(path))


def named(source: FileName, load: Callable[[FileName], Bot]) -> Bot:
    """Load a source, which may be written `name=source`."""
    name, rest = split_name(source)
    return replace(load(rest), name=name) if name else load(source)


def split_name(source: FileName) -> tuple[str | None, str]:
    """The two parts of `name=source`. A file whose own name holds an equals sign is not split."""
    name, equals, rest = str(source).partition("=")
    return (name, rest) if equals and name and rest and not Path(source).exists() else (None, str(source))


def python_bot(make: type, vocabulary: Vocabulary) -> Bot:
    from fieldcraft.brains.pilots import program_for

    if not callable(getattr(make, "decide", None)):
        raise InputError(f"The class {make.__name__} needs a method decide(self, senses).")
    return Bot(make.__name__, "", (), program_for(make, vocabulary), make)


def parts_of(bot: Bot) -> tuple[Program, type | None]:
    """For games: its program, and its class if it is written in Python. Neither is part of the public API."""
    return bot._program, bot._origin if isinstance(bot._origin, type) else None


def origin_of(bot: Bot) -> Recipe | type:
    """For storing it: its recipe, or its class if it is written in Python."""
    return bot._origin
