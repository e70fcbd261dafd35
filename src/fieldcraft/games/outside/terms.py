"""What passes between Fieldcraft and a game from outside the package."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.games.protocol import Event
from fieldcraft.maps.level import Level

if TYPE_CHECKING:
    from fieldcraft.brains.agents.crowd import Crowd


@dataclass(frozen=True, eq=False)
class Setup:
    """All that your game's `play` needs for one match."""

    teams: Sequence["Crowd"]  # each has `team_size` agents of one bot
    settings: Mapping[str, Any]
    level: Level | None  # if the game has a `default_map`
    random: np.random.Generator  # take all chance from it, or matches will not repeat
    dt: float  # the game seconds in a tick


@dataclass(frozen=True, eq=False)
class Snapshot:
    """How one tick left a match. Your game's `play` yields one after each."""

    bots: Mapping[str, ArrayLike]  # at least x and y: a number for each bot, first team first
    teams: Mapping[str, ArrayLike]  # at least score: a number for each team. The highest at the end wins
    ending: str | None = None  # ends the match before its time, as in "wins by knockout"
    events: Sequence[Event] = ()


class OwnRules(Protocol):
    """The least that a user's game has. Threads may call `play` at once."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def play(self, setup: Setup) -> Iterable[Snapshot]: ...
