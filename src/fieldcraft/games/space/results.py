"""How a match turned out."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from fieldcraft.core.tables import as_dicts, columns
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.protocol import BrainCost, MatchResult
from fieldcraft.games.space import state
from fieldcraft.games.space.lineup import Lineup
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.state import World

CAUSES = ("enemy_fire", "friendly_fire", "collision", "asteroid")
AUDIENCES = ("squad", "team", "area", "one")

_ENDINGS = {PLAYING: "unfinished", state.CONQUEST: "conquest", state.LAST_STANDING: "knockout"}
_DIGESTED = ("x", "y", "z", "shield", "energy", "life")  # play is chaotic, so the end answers for all of it


def result_of(
    world: World, lineup: Lineup, settings: SpaceSettings, sim_seconds: float, python_seconds: Sequence[float]
) -> MatchResult:
    (progress,), teams = as_dicts(world.ledger.progress), as_dicts(world.ledger.teams)
    ticks, ending = progress["tick"], progress["ending"]
    tallies = tuple(
        _tally(team, losses, settings, ticks)
        for team, losses in zip(teams, world.ledger.losses.tolist(), strict=True)
    )
    winner = _leader(tallies) if ending == state.TIME_UP else progress["winner"]
    samples = columns(world.ledger.samples)[: progress["samples"]].T
    series = {name: samples[name] for name in ("kills", "deaths", "points")}
    series["kills_minus_deaths"] = samples["kills"] - samples["deaths"]

    digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
    for column in (*(columns(world.ships)[name] for name in _DIGESTED), *series.values()):
        digest.update(column.tobytes())
    counters = [lineup.linked.counters[program] for program in lineup.programs]
    return MatchResult(
        winner=None if winner == NOBODY else winner,
        ending=_ENDINGS.get(ending, "score"),
        ticks=ticks,
        game_seconds=ticks / TICKS_PER_SECOND,
        teams=tallies,
        fired=tuple(
            tuple(fired[span][: len(bot.lines)])
            for bot, fired, span in zip(lineup.bots, world.fired.tolist(), counters, strict=True)
        ),
        bot_ticks=sum(team["ship_ticks"] for team in teams),
        sim_seconds=sim_seconds,
        digest=digest.hexdigest(),
        series_seconds=tuple((samples["tick"][0] / TICKS_PER_SECOND).tolist()),
        series={name: tuple(map(tuple, values.tolist())) for name, values in series.items()},
        costs=tuple(map(_cost, teams, lineup.sizes, python_seconds)),
    )


def _tally(
    team: Mapping[str, Any], losses: Sequence[int], settings: SpaceSettings, ticks: int
) -> dict[str, float]:
    scores = {
        "kills": round(team["kills"] - settings.death_penalty * team["deaths"], 9),
        "points": team["point_ticks"] / TICKS_PER_SECOND,
        "knockout": team["points"],
    }
    return {
        "score": scores[settings.victory],
        "kills": team["kills"],
        "deaths": team["deaths"],
        **{f"deaths_by_{cause}": count for cause, count in zip(CAUSES, losses, strict=True)},
        "mean_lifetime": round(team["ship_ticks"] / TICKS_PER_SECOND / max(team["deaths"], 1), 1),
        "points": team["points"],
        "mean_points": round(team["point_ticks"] / max(ticks, 1), 2),
        **{name: team[name] for name in ("captures", "shots", "hits", "messages")},
        "neighbours": round(team["sightings"] / max(team["ship_ticks"], 1), 2),
    }


def _leader(tallies: Sequence[Mapping[str, float]]) -> int:
    """NOBODY, if the lead is shared."""
    scores = [tally["score"] for tally in tallies]
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else NOBODY


def _cost(team: Mapping[str, Any], size: int, python_seconds: float) -> BrainCost:
    compiled = max(team["timed_nanoseconds"], 0) / 1e9 / max(team["timed_steps"], 1)
    return BrainCost(team["steps"], compiled + python_seconds / max(team["steps"], 1), size)
