"""Recording a match for a replay: the sheets of numbers that a game's recorders produce.

A game with a viewer of its own implements `HasViewer` and `Recordable`. Any other game is recorded from
`Tick.states` and shown from above. docs/replays.md lists the sheets that the player itself reads.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Ints, Table, columns
from fieldcraft.games.results import Columns
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class Sheet:
    """Rows of numbers, frame after frame. Columns may have any shape, and are read row by row."""

    columns: Columns
    counts: Ints | None = None  # the rows in each frame; None for what never changes
    steps: Mapping[str, float] = field(default_factory=dict)  # rounding steps; other floats are float32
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
class StaticData:
    """The part of a replay that does not change from frame to frame."""

    facts: Mapping[str, Any] = field(default_factory=dict)  # plain data, for JSON
    sheets: Mapping[str, Sheet] = field(default_factory=dict)


@dataclass(frozen=True)
class RecordOptions:
    """What to record."""

    level: Level | None
    focus: int | None = None  # a bot that must be among any that are recorded in more detail
    hide_source: bool = False  # keep out every word that a bot's author chose
    is_live: bool = False  # a person is playing: record the scene, but no explanations


class Recorder(Protocol):
    """Records one aspect of a match. It only copies data in each tick, and converts many frames at once."""

    def capture(self) -> None:
        """Take a frame. It is called before the first tick, and after each."""

    def collect(self) -> Mapping[str, Sheet]:
        """The frames since the last call, of which there is at least one."""

    def static_data(self) -> StaticData:
        """All that is needed to read the frames that have been collected."""


@runtime_checkable
class HasViewer(Protocol):
    """A Game with a viewer of its own. Its matches are Recordable."""

    @property
    def viewer(self) -> Path:
        """A folder of ES modules, whose viewer.js exports `createScene`."""


@runtime_checkable
class Recordable(Protocol):
    """A Match of a game that has a viewer."""

    @property
    def min_ticks(self) -> int:
        """The fewest ticks that it can last, so that a match too long to record is refused at once."""

    def recorders(self, options: RecordOptions) -> Sequence[Recorder]:
        """Call this before the first tick. Recording must not change the match."""


class TableHistory:
    """Copies of a table's rows, kept as bytes: NumPy copies records field by field, ten times more slowly."""

    def __init__(self, rows: Table[Any]) -> None:
        self._rows, self._copies = columns(rows), list[bytes]()

    def capture(self, count: int | None = None) -> None:
        """All the rows, or the first `count`."""
        self._copies.append((self._rows if count is None else self._rows[:count]).tobytes())

    def ragged(self) -> tuple[NDArray[Any], Ints]:
        """Empty the history. Returns the rows of all the copies, and how many rows each copy had."""
        copies, self._copies, dtype = self._copies, [], self._rows.dtype
        return np.frombuffer(b"".join(copies), dtype), np.array(list(map(len, copies))) // dtype.itemsize

    def stacked(self) -> NDArray[Any]:
        """Empty a history of whole copies. Returns them as [frame, row]."""
        rows, counts = self.ragged()
        return rows.reshape(len(counts), len(self._rows))


_STEPS_ACROSS = 2**18  # of a level


def position_step(level: Level) -> float:
    """The step to which positions are rounded: a power of two, so that the corners of cells stay exact."""
    left, top, right, bottom = level.floor.bounds
    return float(2 ** np.floor(np.log2(max(right - left, bottom - top) / _STEPS_ACROSS)))


def level_outline(level: Level) -> StaticData:
    """The outlines of a level's floor and costly ground, for a viewer to draw."""
    facts: dict[str, Any] = {"name": level.name, "bounds": level.floor.bounds, "y_up": level.y_up}
    rough = [region.geometry for region in level.costs if region.cost > 1]
    step = position_step(level)
    return StaticData({"level": facts}, {"floor": _rings([level.floor], step), "rough": _rings(rough, step)})


def _rings(areas: Sequence[BaseGeometry], step: float) -> Sheet:
    """Each ring ends where it began, and has its area on the side to which x turns into y."""
    polygons = shapely.orient_polygons(shapely.get_parts(np.array(areas, object)))
    points, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    return Sheet({"ring": ring, "x": points[:, 0], "y": points[:, 1]}, steps={"x": step, "y": step})
