"""What a game stands on a level, for a map editor to show and move. It is optional, like a seat."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class Piece:
    """Markers with `word` in their name fix where such pieces stand, first team first."""

    word: str
    team: int | None
    x: float
    y: float


@dataclass(frozen=True)
class Arrangement:
    pieces: tuple[Piece, ...]
    bot_size: float  # in the level's units; bots sense lengths as multiples of it


@runtime_checkable
class Furnishing(Protocol):
    def arrangement(self, level: Level, settings: Any) -> Arrangement:
        """How a match would be set out. Raises InputError if none can be played on this level."""
