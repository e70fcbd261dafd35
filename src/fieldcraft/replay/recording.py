"""Playing a match in front of its cameras."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.highlighting import colouring
from fieldcraft.core.errors import InputError
from fieldcraft.games.filming import Brief, Camera, Filmable, Viewable
from fieldcraft.games.protocol import Game, Match, MatchResult
from fieldcraft.replay.container import MOST_VALUES, Reel
from fieldcraft.replay.plain import PlainCamera

_ROWS_AT_ONCE = 2000  # bots times frames; more would only spill out of the processor's cache


@dataclass(frozen=True)
class Billing:
    """What a replay says of its match, besides what happened."""

    game: Game
    bots: Sequence[Bot]
    seed: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def describe(self, brief: Brief) -> dict[str, Any]:
        name = self.game.vocabulary.game
        return {
            "game": name,
            "rules_version": self.game.rules_version,
            "viewer": name if isinstance(self.game, Viewable) else None,
            "teams": [bot.name for bot in self.bots],
            "map": brief.level.name if brief.level else None,
            "seed": None if self.seed is None else str(self.seed),  # JavaScript would round it
            "settings": self.settings,
            "focus": brief.focus,
            "hide_source": brief.hide_source,
            "colouring": colouring(self.game.vocabulary),
        }


def film(match: Match, billing: Billing, brief: Brief) -> tuple[bytes, MatchResult]:
    """Play a match that has not begun, to its end."""
    if brief.focus is not None:
        match.explain(brief.focus)  # which refuses a bot that is not there
    if isinstance(billing.game, Viewable) and isinstance(match, Filmable):
        cameras, least_ticks = match.cameras(brief), match.least_ticks
        play_tick, goes_on = partial(match.advance, 1), True
    else:
        plain, least_ticks = PlainCamera(match, billing.bots, brief), 1
        cameras, play_tick, goes_on = [plain], partial(plain.play_tick), plain.play_tick()

    reel, start, frames, collect_at = Reel(), match.game_seconds, 0, 1
    while True:
        for camera in cameras:
            camera.capture()
        frames += 1
        if frames == collect_at or not goes_on:
            collect_at += math.ceil(_ROWS_AT_ONCE / _collect(cameras, reel))
            _check_size(reel.values * (least_ticks if frames == 1 else 1))
        if not goes_on:
            break
        goes_on = play_tick()

    result, interval = match.result(), (match.game_seconds - start) / max(frames - 1, 1)
    about = billing.describe(brief) | {"start": start, "interval": interval or 1, "result": _plain(result)}
    return pack(cameras, reel, about), result


def pack(cameras: Sequence[Camera], reel: Reel, about: dict[str, Any]) -> bytes:
    facts: dict[str, Any] = {}
    for scenery in (camera.scenery() for camera in cameras):
        reel.add(scenery.sheets)
        facts |= scenery.facts
    return reel.pack(about | {"facts": facts})


def _check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(
            f"This match is over a replay's limit of {MOST_VALUES:,} values, which is about six minutes of "
            "1,000 ships. Use a shorter --duration or a smaller --team-size."
        )


def _collect(cameras: Sequence[Camera], reel: Reel) -> int:
    """Returns the number of bots."""
    sheets = {name: sheet for camera in cameras for name, sheet in camera.collect().items()}
    reel.add(sheets)
    counts = sheets["bots"].counts
    return 1 if counts is None else max(int(counts[-1]), 1)


def _plain(result: MatchResult) -> dict[str, Any]:
    """What happened, and nothing that varies from run to run. JSON has no word for what is not finite."""
    facts = {name: getattr(result, name) for name in ("winner", "ending", "ticks", "game_seconds", "digest")}
    *teams, network = (
        {name: float(value) if math.isfinite(value) else None for name, value in figures.items()}
        for figures in (*result.teams, result.network)
    )
    return facts | {"bot_ticks": result.bot_ticks, "teams": teams, "network": network}
