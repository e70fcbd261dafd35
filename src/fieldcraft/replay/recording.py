"""Recording a match: to its end for a replay, or frame by frame while a person plays it."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.debug.highlighting import scope_patterns
from fieldcraft.core.errors import InputError
from fieldcraft.games.kit.recording import (
    HasViewer,
    Recordable,
    Recorder,
    RecordOptions,
    Sheet,
    _rings,
    position_step,
)
from fieldcraft.games.protocol import Game, Match
from fieldcraft.games.results import MatchResult
from fieldcraft.maps.level import Level
from fieldcraft.replay.default_recorder import DefaultRecorder, RecordsDecisions
from fieldcraft.replay.format import MAX_VALUES, ReplayWriter

_ROWS_PER_BATCH = 4000  # bots times frames; more takes memory, and saves little time
_DECIMALS = 4  # of each number in a live frame


@dataclass(frozen=True)
class MatchInfo:
    """What a replay's header says about how its match was set up."""

    game: Game
    bots: Sequence[Bot]
    seed: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def describe(self, options: RecordOptions) -> dict[str, Any]:
        name = self.game.vocabulary.game
        return {
            "game": name,
            "rules_version": self.game.rules_version,
            "viewer": name if isinstance(self.game, HasViewer) else None,
            "teams": [bot.name for bot in self.bots],
            "map": options.level.name if options.level else None,
            "seed": None if self.seed is None else str(self.seed),  # JavaScript would round it
            "settings": self.settings,
            "focus": options.focus,
            "hide_source": options.hide_source,
            "colouring": scope_patterns(self.game.vocabulary),
        }


def record_match(match: Match, info: MatchInfo, options: RecordOptions) -> tuple[bytes, MatchResult]:
    """Play a match from its start to its end. Returns the replay's bytes and the result."""
    if options.focus is not None:
        match.explain(options.focus)  # raises if there is no such bot
    if isinstance(info.game, HasViewer) and isinstance(match, Recordable):
        recorders = match.recorders(options)
        min_ticks = match.min_ticks
        play_tick = partial(match.advance, 1)
        is_running = True
    else:
        recorders = [default := DefaultRecorder(match, info.bots, options)]
        if isinstance(match, RecordsDecisions) and not options.hide_source:
            recorders = [default, *match.decision_recorders(options)]
        min_ticks = 1
        play_tick = partial(default.play_tick)
        is_running = play_tick()

    writer = ReplayWriter()
    start = match.game_seconds
    frames = 0
    collect_at = 1
    while True:
        for recorder in recorders:
            recorder.capture()
        frames += 1
        if frames == collect_at or not is_running:
            collect_at += math.ceil(_ROWS_PER_BATCH / _collect(recorders, writer))
            _check_size(writer.values * (min_ticks if frames == 1 else 1))
        if not is_running:
            break
        is_running = play_tick()

    result = match.result()
    interval = (match.game_seconds - start) / max(frames - 1, 1)
    about = info.describe(options) | {
        "start": start,
        "interval": interval or 1,
        "result": _result_as_json(result),
    }
    return _pack(recorders, writer, about, options.level), result


def _pack(
    recorders: Sequence[Recorder], writer: ReplayWriter, about: dict[str, Any], level: Level | None
) -> bytes:
    facts: dict[str, Any] = {}
    for static in (recorder.static_data() for recorder in recorders):
        writer.add(static.sheets)
        facts |= static.facts
    if level and not level.see_through.is_empty:
        writer.add({"sight_area": _rings([level.sight_area], position_step(level))})
    return writer.pack(about | {"facts": facts})


def _check_size(values: int) -> None:
    if values > MAX_VALUES:
        raise InputError(
            f"This match is over a replay's limit of {MAX_VALUES:,} values, which is about six minutes of "
            "1,000 ships. Use a shorter --duration or a smaller --team-size."
        )


def _collect(recorders: Sequence[Recorder], writer: ReplayWriter) -> int:
    """Move the recorders' frames to the writer. Returns the number of bots."""
    sheets = {name: sheet for recorder in recorders for name, sheet in recorder.collect().items()}
    writer.add(sheets)
    counts = sheets["bots"].counts
    return 1 if counts is None else max(int(counts[-1]), 1)


def _result_as_json(result: MatchResult) -> dict[str, Any]:
    """The result without its timings, which vary from run to run. What is not finite becomes null."""
    facts = {name: getattr(result, name) for name in ("winner", "ending", "ticks", "game_seconds", "digest")}
    *teams, network = (
        {name: float(value) if math.isfinite(value) else None for name, value in figures.items()}
        for figures in (*result.teams, result.network)
    )
    return facts | {"bot_ticks": result.bot_ticks, "teams": teams, "network": network}


class LiveStream:
    """The frames of a match as it is played, for web/live.js. Make it before the first tick."""

    def __init__(self, game: Game, match: Match, bots: Sequence[Bot], level: Level | None) -> None:
        if not (isinstance(game, HasViewer) and isinstance(match, Recordable)):
            raise InputError(f"The game '{game.vocabulary.game}' cannot be watched live.")
        options = RecordOptions(level, hide_source=True, is_live=True)
        self._match = match
        self._recorders = match.recorders(options)
        writer = ReplayWriter()
        writer.add(self._record_frame())
        about = MatchInfo(game, bots).describe(options) | {"start": 0, "interval": 1, "result": None}
        self.opening = _pack(self._recorders, writer, about, level)  # a replay of the first frame

    def frame(self) -> str:
        """The newest frame, as JSON. Call this once after each tick."""
        sheets = {
            name: {
                key: column.astype(np.float64).ravel().round(_DECIMALS).tolist()
                for key, column in sheet.columns.items()
            }
            for name, sheet in self._record_frame().items()
        }
        return json.dumps({"seconds": self._match.game_seconds, "sheets": sheets}, separators=(",", ":"))

    def _record_frame(self) -> dict[str, Sheet]:
        for recorder in self._recorders:
            recorder.capture()
        return {name: sheet for recorder in self._recorders for name, sheet in recorder.collect().items()}
