"""The event log: shots, hits, deaths and the like, written by a game's engine as they happen.

`Tick.events` and the events of a replay are both read from this log. It is written only while one of them is
wanted, so other matches pay one test for each event.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table, columns
from fieldcraft.games.kit.recording import Sheet, StaticData, TableHistory
from fieldcraft.games.kit.state import NOBODY, Progress
from fieldcraft.games.results import Event


class EventRow:
    """An `Event` as numbers. The game's `EventNames` say what `kind` and `detail` stand for."""

    kind: int
    bot: int
    other: int  # or NOBODY
    detail: int


@kernel
def log_event(log: Table[EventRow], progress: Progress, kind: int, bot: int, other: int, detail: int) -> None:
    if progress.is_logging and progress.event_count < len(log):
        row = log[progress.event_count]
        row.kind = kind
        row.bot = bot
        row.other = other
        row.detail = detail
        progress.event_count += 1


@dataclass(frozen=True)
class EventNames:
    """The words for one game's events."""

    kinds: Sequence[str]
    causes: Sequence[str]  # the details of the kind "death"
    details: Mapping[str, Sequence[object]] = field(default_factory=dict)  # of the other kinds that have any
    not_replayed: Sequence[str] = ()  # kinds that a replay shows in some other way


class EventLog:
    """Reads the log of one match. It is also the `Recorder` of a replay's events."""

    def __init__(self, rows: Table[EventRow], progress: Progress, names: EventNames) -> None:
        self._rows, self._progress, self._names = rows, progress, names
        self._details = {"death": names.causes, **names.details}
        self._history = TableHistory(rows)

    def restart(self) -> None:
        """Empty the log, and have the engine write to it from now on."""
        self._progress.is_logging = True
        self._progress.event_count = 0

    def read(self) -> tuple[Event, ...]:
        """The events since `restart`."""
        events = []
        for number, bot, other, detail in columns(self._rows)[: self._progress.event_count].tolist():
            kind = self._names.kinds[number]
            text = str(self._details[kind][detail]) if kind in self._details else ""
            events.append(Event(kind, bot, None if other == NOBODY else other, text))
        return tuple(events)

    def capture(self) -> None:
        self._history.capture(self._progress.event_count)
        self.restart()

    def collect(self) -> Mapping[str, Sheet]:
        (rows, counts), kinds = self._history.ragged(), self._names.kinds
        is_replayed = np.array([kind not in self._names.not_replayed for kind in kinds])[rows["kind"]]
        frames, rows = np.repeat(np.arange(len(counts)), counts)[is_replayed], rows[is_replayed]
        values = {name: rows[name] for name in ("kind", "bot", "other")}
        values["detail"] = np.where(rows["kind"] == kinds.index("death"), rows["detail"] + 1, 0)
        labels = {"kind": kinds, "detail": ("", *self._names.causes)}
        return {"events": Sheet.sparse(len(counts), frames, values, labels=labels)}

    def static_data(self) -> StaticData:
        return StaticData()
