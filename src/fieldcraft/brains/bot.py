"""A bot that has been read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fieldcraft.brains.problems import Problem
from fieldcraft.brains.program import Program


@dataclass(frozen=True)
class Parameter:
    """A number that a bot declares with PARAM, and the range that it may be tuned in."""

    value: float
    limits: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Bot:
    """Make one with `load_bot`."""

    name: str
    game: str
    source: str = field(repr=False)
    parameters: Mapping[str, Parameter] = field(repr=False)
    terrain_words: frozenset[str] = field(repr=False)  # the terrain senses and targets that it uses
    warnings: tuple[Problem, ...] = field(repr=False)
    _program: Program = field(repr=False)

    @property
    def aware(self) -> bool:
        """Whether it uses any knowledge of the terrain. A bot that does not is blind."""
        return bool(self.terrain_words)


def program_of(bot: Bot) -> Program:
    """For games. How a bot is compiled is no part of the public API."""
    return bot._program
