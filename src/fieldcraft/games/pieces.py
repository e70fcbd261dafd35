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


@runtime_checkable
class Furnishing(Protocol):
    def pieces(self, level: Level, settings: Any) -> tuple[Piece, ...]:
        """Where they would stand in a match. Raises InputError if none can be played on this level."""
