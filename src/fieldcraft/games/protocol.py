"""What a game offers to the rest of Fieldcraft. Nothing above this layer knows one game from another."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.settings import Settings
from fieldcraft.maps.level import Level

if TYPE_CHECKING:
    from fieldcraft.brains.explaining import Reason

Columns: TypeAlias = Mapping[str, NDArray[Any]]  # by name, with a row for each bot, first team first


@dataclass(frozen=True)
class BrainCost:
    """What one team's brains took. The times are sampled, and vary from run to run."""

    steps: int
    seconds_per_step: float
    bytes_per_bot: int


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
    deaths_at: tuple[tuple[int, float, float], ...] = ()  # team, x and y, in a game that has a map
    series_seconds: tuple[float, ...] = ()  # when the series were sampled
    series: Mapping[str, tuple[tuple[float, ...], ...]] = field(default_factory=dict)  # [name][team][sample]
    network: Mapping[str, float] = field(default_factory=dict)  # how the overlay did, if there was one
    costs: tuple[BrainCost, ...] = field(default=(), compare=False)  # for each team, if the game measures it


@dataclass(frozen=True)
class Event:
    """Something that a bot did or underwent. Each game's page lists its kinds."""

    kind: str
    bot: int
    other: int | None = None  # the other bot in it, such as the killer
    detail: str = ""  # such as the cause of a death


@dataclass(frozen=True, eq=False)
class Tick:
    """One tick: the controls that the bots gave, what came of them, and how that left the bots."""

    number: int  # from 1
    game_seconds: float  # at its end
    states: Columns  # at least team, alive, health, x, y, vx and vy
    controls: Columns
    events: tuple[Event, ...]
    result: MatchResult | None  # in the last tick


class Match(Protocol):
    """One world, used by one thread."""

    def advance(self, ticks: int | None = None) -> bool:
        """Play this many ticks, or to the end. Returns whether the match goes on."""

    def step(self) -> Tick:
        """Play one tick of a match that goes on, and describe it. It plays as `advance` would."""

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
    def rules_version(self) -> int:
        """Raised whenever the same bots, settings and seed may come to give a different match."""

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
    def default_map(self) -> str | None:
        """None if the game takes no map. Its level is then None too, and each seed draws its own world."""

    def prepare(self, level: Level | None, settings: Any) -> Arena:
        """Do all the slow work, compiling included. `settings` is an instance of `self.settings`."""
