"""What a game offers to the rest of Fieldcraft. Nothing above this layer knows one game from another."""

import threading
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast, runtime_checkable

from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings
from fieldcraft.games.results import MatchResult, Tick

if TYPE_CHECKING:
    from fieldcraft.brains.debug.explain import Reason
    from fieldcraft.maps.level import Level
    from fieldcraft.net.network import Network
    from fieldcraft.net.overlays.protocol import OverlayFactory
    from fieldcraft.terrain.nav_grid import NavGrid

EXTERNAL_SEEDS = 2**31  # an external game's seeds are below this, so that they fit any language's integers


class Match(Protocol):
    """One match in play. Only one thread may use it at a time."""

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


class NetworkedMatch(Match, Protocol):
    """A `Match` of a game that can be played over a network."""

    @property
    def network(self) -> "Network | None": ...


class NetworkedArena(Protocol):
    """The `Arena` of a game whose settings include the network's."""

    def start(
        self, bots: Sequence[Bot], seed: int, overlay: "OverlayFactory | None" = None
    ) -> NetworkedMatch:
        """`overlay`, if given, replaces the one that the settings name."""


@runtime_checkable
class BatchArena(Protocol):
    """An `Arena` that plays many matches quicker together than one by one."""

    def prepare_for(self, bots: Sequence[Bot]) -> None:
        """Do the slow work that the first match of these bots would otherwise do."""

    def play_batch(
        self, bots: Sequence[Bot], seeds: Sequence[int], stop: threading.Event | None = None
    ) -> list[MatchResult]:
        """The result for each seed, of bots that are not Python. Raises CancelledError once `stop` is set."""


class Game(Hashable, Protocol):
    """A game's words, settings and bots, and the way to start its matches."""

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
        """The files that `fieldcraft new` copies, by style."""

    @property
    def baseline(self) -> str:
        """The bundled bot for a new one to beat."""

    @property
    def default_map(self) -> str | None:
        """None if the game takes no map. Its level is then None too, and each seed draws its own world."""

    @property
    def prepares_in_parallel(self) -> bool:
        """Whether several threads may call `prepare` at once."""

    def prepare(self, level: "Level | None", settings: Any) -> Arena:
        """Do the slow work that all matches share. `settings` is an instance of `self.settings`."""


@dataclass(frozen=True)
class SpawnPiece:
    """A base, a flag or the like. A map fixes its place by a marker with `word` in its name or class."""

    word: str
    team: int | None
    place: tuple[float, float] | None = None  # where a setting puts it, whatever the map's markers say
    is_in_play: bool = True  # if not, matches have no such piece, but its marker must still suit the others


@dataclass(frozen=True)
class SpawnMarker:
    """Where a `SpawnPiece` stands in a match."""

    word: str
    team: int | None
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class SpawnLayout:
    """How a game sets itself out on a level, for the map editor to show and change."""

    pieces: tuple[SpawnMarker, ...]
    bot_size: float  # in the level's units; bots sense lengths as multiples of it
    grid: "NavGrid"  # on which bots move
    standable: NDArray[Any]  # [y, x]: whether a bot can walk to that cell of the grid


@runtime_checkable
class HasSpawnLayout(Protocol):
    """A Game that places things on its level."""

    def spawn_pieces(self, settings: Any) -> tuple[SpawnPiece, ...]:
        """What it places. Pieces with the same word take that word's markers in order."""

    def spawn_layout(self, level: "Level", settings: Any) -> SpawnLayout:
        """How a match would be set out. Raises InputError if none can be played on this level."""


@runtime_checkable
class HasModes(Protocol):
    """A Game in which some words exist only under some settings."""

    def unused_words(self, settings: Any) -> frozenset[str]:
        """The words of the vocabulary that do not exist under these settings."""


@runtime_checkable
class HasAddedSteps(Protocol):
    """A Game whose actions have gained targets since it was released."""

    @property
    def added_steps(self) -> frozenset[str]:
        """Each such action with its target. Only a league writes them, so other tunings repeat exactly."""


class PassedFile(NamedTuple):
    """An entrant or a map that an external game is given as it is."""

    path: Path  # absolute
    sha256: str


class WholeMatchArena(Arena, Protocol):
    """The Arena of an external game. `start` needs the game to send frames, and these methods do not."""

    def play(self, bots: Sequence[Bot], seed: int, stop: threading.Event | None = None) -> MatchResult:
        """The result of one match. Raises CancelledError once `stop` is set."""

    def counts_firings(self, bots: Sequence[Bot]) -> bool:
        """Play a match to see whether the game sends firing counts. If it does not, they are all 0."""


class External(Game, Protocol):
    """A Game in another process. It reads its maps and entrants from files."""

    file: Path  # that declares it, as the user named it
    folder: Path  # of that file, absolute
    sha256: str  # of all in that file that can change a match

    def running(self) -> AbstractContextManager[object]:
        """Keep its processes between matches while the block lasts. Otherwise each match starts its own."""

    def load_entrant(self, path: Path) -> Bot:
        """The entrant for a file that is passed as it is."""

    def load_map(self, source: "Level | FileName | None", **options: Any) -> "Level | None":
        """The map `source`, or else its default, if it has one. A floor that cannot be read is empty."""

    def restore_map(self, level: "Level", file: PassedFile) -> "Level":
        """The map that a run stored as `level`, and whose file is now `file`."""


def as_external(game: Game | None) -> External | None:
    """`game`, if it is in another process. Asking imports nothing, and is quick enough for every match."""
    return cast(External, game) if getattr(game, "is_external", False) else None


def passed_file_of(item: "Bot | Level | None") -> PassedFile | None:
    """The file behind an entrant or a map, if an external game is given that file as it is."""
    return getattr(item, "passed_file", None)


class GameFolder:
    """The part of `Game` that comes from the folders `bots` and `starters` beside the game's code."""

    folder: Path

    @property
    def bundled_bots(self) -> Mapping[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("bots/*.bot"))}

    @property
    def starters(self) -> Mapping[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("starters/*.*"))}
