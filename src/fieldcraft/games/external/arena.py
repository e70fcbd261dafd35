"""The matches of an external game on one map with one set of settings. The game plays each whole."""

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldcraft.brains.bot import Bot, origin_of
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.problems import Line
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.games.external.answers import WrongAnswerError, read_result
from fieldcraft.games.external.frames import Frames, read_frames
from fieldcraft.games.external.session import Request, Session
from fieldcraft.games.protocol import EXTERNAL_SEEDS
from fieldcraft.games.results import Columns, MatchResult, Tick
from fieldcraft.maps.level import Level


class ExternalArena:
    """An `Arena` and a `BatchArena`. `running` gives the game's session for as long as it is needed."""

    def __init__(
        self,
        running: Callable[[], AbstractContextManager[Session]],
        file: Path,
        level: Level | None,
        settings: dict[str, Any],
    ) -> None:
        self._running = running
        self._file = file
        self._level = level
        self._settings = settings

    def start(self, bots: Sequence[Bot], seed: int) -> "RecordedMatch":
        """A match to step through, which needs the game's frames."""
        return RecordedMatch(partial(self._record, self._request(bots, seed)), bots)

    def play(self, bots: Sequence[Bot], seed: int, stop: threading.Event | None = None) -> MatchResult:
        """The result of one match."""
        request = self._request(bots, seed)
        with self._running() as session:
            return session.play(request, partial(_read, session, request), stop)

    def prepare_for(self, bots: Sequence[Bot]) -> None:
        """There is nothing to do: a bot is exported when it first plays."""

    def play_batch(
        self, bots: Sequence[Bot], seeds: Sequence[int], stop: threading.Event | None = None
    ) -> list[MatchResult]:
        """The result for each seed. A few matches are played twice as a check, and the first play counts."""
        results = []
        with self._running() as session:
            for seed in seeds:
                request = self._request(bots, seed)
                read = partial(_read, session, request)
                results.append(result := session.play(request, read, stop))
                if session.is_due_for_repeat() and session.play(request, read, stop).digest != result.digest:
                    session.warn_once(
                        "repeat",
                        f"The game is not deterministic: {request} gave two different results. Verdicts "
                        "still hold if its matches are independent of each other, but a run will not repeat, "
                        "and its matches cannot be replayed. Draw all random numbers from the seed, use a "
                        "fixed time step, and keep nothing from one match to the next.",
                    )
        return results

    def counts_firings(self, bots: Sequence[Bot]) -> bool:
        """Play a match to see whether the game sends firing counts for the first of `bots`."""
        request = self._request(bots, 0)
        with self._running() as session:

            def read(answer: Any, seconds: float) -> bool:
                _read(session, request, answer, seconds)
                return answer.get("fired") is not None and answer["fired"][0] is not None

            return session.play(request, read)

    def _request(self, bots: Sequence[Bot], seed: int) -> Request:
        return Request(bots, seed % EXTERNAL_SEEDS, self._level, self._settings)

    def _record(self, request: Request) -> tuple[MatchResult, Frames]:
        with self._running() as session:

            def read(answer: Any, seconds: float) -> tuple[MatchResult, Frames | None]:
                result, frames = _read(session, request, answer, seconds), answer.get("frames")
                return result, None if frames is None else read_frames(frames, result)

            result, frames = session.play(replace(request, wants_frames=True), read)
        if frames is None:
            cure = 'When a request has "frames": true, add "frames" to the answer.'
            raise InputError(
                f"The game sends no frames, so a match cannot be watched. {cure}", file=self._file
            )
        return result, frames


def _read(session: Session, request: Request, answer: Any, seconds: float) -> MatchResult:
    """A column that came and went would be averaged over only some matches, so that is refused."""
    result = read_result(answer, request.bots, request.seed, seconds)
    names = sorted(result.teams[0].keys() - {"score"})
    if (usual := session.column_names.setdefault(repr(request.settings), names)) != names:
        wanted = f"those of earlier matches ({', '.join(usual) or 'none'})"
        raise WrongAnswerError('the keys of "columns"', wanted, names)
    return result


class RecordedMatch:
    """A `Match` whose ticks are the game's frames. The game plays all of it when the first is needed."""

    def __init__(self, record: Callable[[], tuple[MatchResult, Frames]], bots: Sequence[Bot]) -> None:
        self._record = record
        self._lines = list(map(_lines_by_number, bots))
        self._shown = 0  # the number of frames that have been stepped through

    def advance(self, ticks: int | None = None) -> bool:
        total = len(self._frames.events)
        self._shown = total if ticks is None else min(self._shown + ticks, total)
        return self._shown < total

    def step(self) -> Tick:
        result = None if self.advance(1) else self.result()
        states = {name: column[self._frame].copy() for name, column in self._frames.states.items()}
        return Tick(self._shown, self.game_seconds, states, {}, self._frames.events[self._frame], result)

    @property
    def game_seconds(self) -> float:
        return self._shown * self._frames.seconds_each

    @property
    def tallies(self) -> Columns:
        """The teams' scores as they stand."""
        return {"score": self._frames.scores[self._frame]}

    @property
    def changed(self) -> list[int]:
        """The bots whose line is not that of the frame before. In the first frame, that is all of them."""
        lines, frame = self._frames.lines, self._frame
        return list(np.flatnonzero((lines[frame] != lines[frame - 1]) | (frame == 0)).tolist())

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        """The line that the frame gives for the bot. The values that it read are not known.

        It is None for good if the game never gives the bot a line, so that no replay says it had no plan.
        """
        frames = self._frames
        index = whole_number("The bot's index", index, least=0, most=frames.lines.shape[1] - 1)
        lines = self._lines[frames.states["team"][0, index]]
        if not (
            lines and frames.lines[:, index].any() and frames.states["alive"][self._frame :, index].any()
        ):
            return None
        line = lines.get(int(frames.lines[self._frame, index]))
        return (Reason(line, {}),) if line else ()

    def result(self) -> MatchResult:
        return self._recording[0]

    @cached_property
    def _recording(self) -> tuple[MatchResult, Frames]:
        return self._record()

    @property
    def _frames(self) -> Frames:
        return self._recording[1]

    @property
    def _frame(self) -> int:
        return max(self._shown - 1, 0)


def _lines_by_number(bot: Bot) -> dict[int, Line]:
    """An order has only its line's number. If several of a bot's files have it, the bot's own is taken."""
    source = origin_of(bot)
    own = Path(source.file) if isinstance(source, BotSource) else None
    return {line.number: line for line in sorted(bot.lines, key=lambda line: Path(line.file) == own)}
