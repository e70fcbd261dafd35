"""What a game offers to the rest of Fieldcraft. Nothing above this layer knows one game from another."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.settings import Settings
from fieldcraft.maps.level import Level

if TYPE_CHECKING:
    from fieldcraft.brains.explaining import Reason


@dataclass(frozen=True)
class MatchResult:
    """How one match ended. Teams are numbered in the order in which their bots were given."""

    winner: int | None  # None for a draw
    ending: str  # in the game's own word, such as "capture"
    ticks: int
    game_seconds: float
    teams: tuple[Mapping[str, float], ...]  # the game's columns, which include "kills" and "deaths"
    fired: tuple[tuple[int, ...], ...]  # for each team, how often each of its `Bot.lines` did
    bot_ticks: int  # of living bots
    sim_seconds: float  # CPU time
    digest: str  # of what happened: no names, paths or times


class Match(Protocol):
    """One world, used by one thread."""

    def advance(self, ticks: int | None = None) -> bool:
        """Play this many ticks, or to the end. Returns whether the match goes on."""

    @property
    def game_seconds(self) -> float: ...

    def explain(self, index: int) -> "tuple[Reason, ...] | None":
        """Why one bot is doing what it does, or None if it is out of the match."""

    def result(self) -> MatchResult: ...


class Arena(Protocol):
    """All that the matches on one level with one set of settings share. Threads may use it at once."""

    def start(self, bots: Sequence[Bot], seed: int) -> Match:
        """A match with one bot for each team. The same bots and seed always give the same match."""


class Game(Hashable, Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def summary(self) -> str: ...

    @property
    def settings(self) -> type[Settings]: ...

    @property
    def team_counts(self) -> range: ...

    @property
    def bundled_bots(self) -> Mapping[str, Path]: ...

    @property
    def starters(self) -> Mapping[str, Path]:
        """For `fieldcraft new`, by style."""

    @property
    def baseline(self) -> str:
        """The bundled bot for a new one to beat."""

    @property
    def default_map(self) -> str: ...

    def prepare(self, level: Level, settings: Any) -> Arena:
        """Do all the slow work, compiling included. `settings` is an instance of `self.settings`."""
