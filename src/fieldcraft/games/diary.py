"""Filming what bots think: each one's plan whenever it changes, and the values that it read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.linking import Linked
from fieldcraft.brains.runtime.model import NOW, Minds
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.games.filming import Scenery, Sheet
from fieldcraft.games.plans import PlanBook

_BOTS_PER_TICK = 10  # about so many are noted in each tick, though their plans have not changed
_LONGEST_GAP = 20  # ticks between two notes of a bot that keeps thinking
_KEPT_BITS = 0xFFFF_F000  # of a float32: enough for three figures


class Diary:
    """A Camera. Teams are of one size, and `programs` has the number of each one's among the linked."""

    def __init__(self, bots: Sequence[Bot], programs: Sequence[int], linked: Linked, minds: Minds) -> None:
        owners = dict(zip(programs, bots, strict=True))
        self._books = [PlanBook(owners[number], linked, number) for number in range(len(owners))]
        self._programs, count = list(programs), len(minds.values)
        self._program_of_bot = np.repeat(programs, count // len(bots))
        self._period = min(math.ceil(count / _BOTS_PER_TICK), _LONGEST_GAP)

        self._values, self._cells, self._minds = minds.values, columns(minds.cells), columns(minds.minds)
        self._cell_bytes, self._mind_bytes = self._cells.view(np.uint8), self._minds.view(np.uint8)
        self._running, self._clocks = self._cells["running"], minds.values[:, NOW]
        self._was_running, self._noted_at = self._running.copy(), self._clocks.copy()
        self._frame = 0
        self._notes: list[tuple[Ints, Floats, NDArray[np.uint8], NDArray[np.uint8]]] = []

    def capture(self) -> None:
        running = self._running.copy()
        is_due = (running != self._was_running).any(axis=1)
        if self._frame % self._period == 0 and self._frame:
            is_due |= self._clocks > self._noted_at
            self._noted_at = self._clocks.copy()
        (bots,) = is_due.nonzero()
        self._notes.append(
            (bots, self._values.take(bots, 0), self._cell_bytes.take(bots, 0), self._mind_bytes.take(bots, 0))
        )
        self._was_running, self._frame = running, self._frame + 1

    def collect(self) -> Mapping[str, Sheet]:
        notes, self._notes = self._notes, []
        frame = np.repeat(np.arange(len(notes)), [len(bots) for bots, *_ in notes])
        bots, values, cell_bytes, mind_bytes = map(np.concatenate, zip(*notes, strict=True))
        sheets = {}
        for number, book in enumerate(self._books):
            own = self._program_of_bot[bots] == number
            cells, minds = cell_bytes[own].view(self._cells.dtype), mind_bytes[own].view(self._minds.dtype)
            readings = book.readouts.measure(values[own], cells)
            rows: dict[str, Any] = {"bot": bots[own], "plan": book.look_up(cells, minds)}
            for index, (readout, column) in enumerate(zip(book.readouts.all, readings.T, strict=True)):
                rows[str(index)] = column.astype(np.int64) if readout.labels else _rounded(column)
            sheets[f"thoughts/{number}"] = Sheet(rows, np.bincount(frame[own], minlength=len(notes)))
        return sheets

    def scenery(self) -> Scenery:
        return Scenery({"brains": [book.describe() for book in self._books], "brain_of_team": self._programs})


def _rounded(values: Floats) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.uint32)
    half = (~np.uint32(_KEPT_BITS) + 1) // 2
    return ((bits + half) & np.uint32(_KEPT_BITS)).view(np.float32)
