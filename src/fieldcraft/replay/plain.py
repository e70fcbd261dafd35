"""Filming any game from its ticks alone, for the viewer that looks down on dots."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.games.filming import Brief, Scenery, Sheet
from fieldcraft.games.outlines import level_scenery
from fieldcraft.games.protocol import Columns, Match, Tick
from fieldcraft.replay.reasons import ReasonBook

_NOBODY = -1
_BOTS_PER_TICK = 4  # that are asked for their reasons, which is slow


@runtime_checkable
class Tallied(Protocol):
    """A Match that can say how the teams stand, which a Tick does not."""

    @property
    def tallies(self) -> Columns: ...


class PlainCamera:
    """A Camera that must play the match itself. Its first frame is of the first tick."""

    def __init__(self, match: Match, bots: Sequence[Bot], brief: Brief) -> None:
        self._match, self._level, self._teams = match, brief.level, len(bots)
        self._books = [] if brief.hide_source else [ReasonBook(bot) for bot in bots]
        self._ticks: list[Tick] = []
        self._tallied, self._tallies = match if isinstance(match, Tallied) else None, list[Columns]()
        self._words: dict[str, dict[str, int]] = {"kind": {}, "detail": {"": 0}}
        self._deaths = np.zeros(len(bots), np.int64)
        self._frames = 0

    def play_tick(self) -> bool:
        self._tick = self._match.step()
        return self._tick.result is None

    def capture(self) -> None:
        self._ticks.append(self._tick)
        self._tallies.append(self._tallied.tallies if self._tallied else {})
        teams = self._tick.states["team"].tolist() if self._books else []
        period = math.ceil(len(teams) / _BOTS_PER_TICK) or 1
        for bot in range(self._frames % period, len(teams), period):
            if (reasons := self._match.explain(bot)) is not None:
                self._books[teams[bot]].note(self._frames, bot, reasons)
        self._frames += 1

    def collect(self) -> Mapping[str, Sheet]:
        ticks, tallies, self._ticks, self._tallies = self._ticks, _stacked(self._tallies), [], []
        states = _stacked([tick.states for tick in ticks])
        is_ours = states["team"][..., None] == np.arange(self._teams)
        died = np.zeros(states["team"].shape, np.int64)
        events = [(frame, event) for frame, tick in enumerate(ticks) for event in tick.events]
        for frame, event in events:
            died[frame, event.bot] += event.kind == "death"
        deaths = self._deaths + (died[..., None] * is_ours).sum(axis=1).cumsum(axis=0)
        alive, self._deaths = (states["alive"].astype(bool)[..., None] & is_ours).sum(axis=1), deaths[-1]
        rows = {
            "kind": self._numbered("kind", (event.kind for _, event in events)),
            "bot": _whole(event.bot for _, event in events),
            "other": _whole(_NOBODY if event.other is None else event.other for _, event in events),
            "detail": self._numbered("detail", (event.detail for _, event in events)),
        }
        labels = {name: list(words) for name, words in self._words.items()}
        return {
            "bots": Sheet.dense(states),
            "teams": Sheet.dense({"alive": alive, "deaths": deaths} | tallies),
            "events": Sheet.sparse(len(ticks), _whole(frame for frame, _ in events), rows, labels=labels),
        }

    def scenery(self) -> Scenery:
        """Thoughts come only now, since their columns are not known until the end."""
        level = level_scenery(self._level) if self._level else Scenery()
        brains = {"brains": [book.describe() for book in self._books], "brain_of_team": [*range(self._teams)]}
        thoughts = {f"thoughts/{team}": book.sheet(self._frames) for team, book in enumerate(self._books)}
        return Scenery({**level.facts, **(brains if self._books else {})}, {**level.sheets, **thoughts})

    def _numbered(self, column: str, words: Iterable[str]) -> Any:
        known = self._words[column]
        return _whole(known.setdefault(word, len(known)) for word in words)


def _stacked(frames: Sequence[Columns]) -> dict[str, Any]:
    """As [frame, row]."""
    return {
        name: np.stack([frame[name] for frame in frames])
        for name, column in frames[0].items()
        if column.ndim == 1 and column.dtype.kind in "biuf"
    }


def _whole(numbers: Iterable[int]) -> Any:
    return np.fromiter(numbers, np.int64)
