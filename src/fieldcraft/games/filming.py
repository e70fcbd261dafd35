"""What a game may offer besides `Game`, to be replayed with a viewer of its own.

A game that offers none of this is replayed from above, from `Tick.states`. docs/replays.md lists the sheets
that the player itself reads.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Ints, Table, columns
from fieldcraft.games.protocol import Columns
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class Sheet:
    """Rows of numbers, frame after frame. Columns may have any shape, and are read row by row."""

    columns: Columns
    counts: Ints | None = None  # the rows in each frame; None for what never changes
    steps: Mapping[str, float] = field(default_factory=dict)  # to round to; other floats become float32
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what whole numbers stand for

    @classmethod
    def dense(cls, values: Columns, **details: Any) -> "Sheet":
        """From columns of [frame, row]."""
        frames, rows = next(iter(values.values())).shape
        return cls(values, np.full(frames, rows), **details)

    @classmethod
    def sparse(cls, frames: int, frame_of_row: Ints, values: Columns, **details: Any) -> "Sheet":
        """From rows in any order."""
        order = np.argsort(frame_of_row, kind="stable")
        ordered = {name: column[order] for name, column in values.items()}
        return cls(ordered, np.bincount(frame_of_row, minlength=frames), **details)


@dataclass(frozen=True)
class Scenery:
    """What holds for a whole match."""

    facts: Mapping[str, Any] = field(default_factory=dict)  # plain data, for JSON
    sheets: Mapping[str, Sheet] = field(default_factory=dict)


@dataclass(frozen=True)
class Brief:
    """What is to be filmed."""

    level: Level | None
    focus: int | None = None  # a bot that must be among any that are filmed more closely
    hide_source: bool = False  # keep out every word that a bot's author chose
    is_live: bool = False  # a person is playing: film the scene, and nothing that explains it


class Camera(Protocol):
    """Films one side of one match. It only copies in each tick, and does its work on many frames at once."""

    def capture(self) -> None:
        """Take a frame. It is called before the first tick, and after each."""

    def collect(self) -> Mapping[str, Sheet]:
        """The frames since the last call, of which there is at least one."""

    def scenery(self) -> Scenery:
        """All that is needed to read the frames that have been collected."""


@runtime_checkable
class Viewable(Protocol):
    """A Game whose matches are Filmable."""

    @property
    def viewer(self) -> Path:
        """A folder of ES modules, whose viewer.js exports `createScene`."""


@runtime_checkable
class Filmable(Protocol):
    """A Match of a Viewable game."""

    @property
    def least_ticks(self) -> int:
        """How long it is sure to last, so that one too long to replay is refused at once."""

    def cameras(self, brief: Brief) -> Sequence[Camera]:
        """Ask before the first tick. Filming must not change the match."""


class Roll:
    """Copies of a table's rows, kept as bytes: NumPy copies records field by field, ten times more slowly."""

    def __init__(self, rows: Table[Any]) -> None:
        self._rows, self._copies = columns(rows), list[bytes]()

    def capture(self, count: int | None = None) -> None:
        """All the rows, or the first `count`."""
        self._copies.append((self._rows if count is None else self._rows[:count]).tobytes())

    def ragged(self) -> tuple[NDArray[Any], Ints]:
        """Take out the rows of all the copies, and say how many each had."""
        copies, self._copies, dtype = self._copies, [], self._rows.dtype
        return np.frombuffer(b"".join(copies), dtype), np.array(list(map(len, copies))) // dtype.itemsize

    def stacked(self) -> NDArray[Any]:
        """Take out whole copies, as [frame, row]."""
        rows, counts = self.ragged()
        return rows.reshape(len(counts), len(self._rows))
