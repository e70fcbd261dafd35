"""`play`, `simulate` and `explain`: one match, played to its end, tick by tick, or following one bot."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import Match
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.games.results import MatchResult, Tick
from fieldcraft.lab.match import Decision, MatchSpec, set_up_match, trace_decisions
from fieldcraft.lab.stats.summary_text import describe_match
from fieldcraft.maps.level import Level


def play(
    *bots: BotLike,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
) -> MatchResult:
    """Play one match, with one bot for each team. The same arguments always give the same match.

    `game` defaults to the game that the bots declare, and `map` to that game's default map. `settings`
    overrides the game's settings by name.
    """
    spec = set_up_match(bots, map, seed, game, settings)
    return described(spec.play(), spec)


def simulate(
    bots: Sequence[BotLike],
    *,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    realtime: bool = False,
) -> Iterator[Tick]:
    """Iterate over the ticks of the match that `play` gives. The last tick holds the result.

    Each tick is played when it is asked for. With `realtime`, ticks are delayed to keep pace with the clock.
    """
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise InputError("Give the bots as a list, one for each team, such as ['dragon', 'fsm'].")
    spec = set_up_match(bots, map, seed, game, settings)
    return _ticks(spec, spec.start(), realtime)


def explain(
    *bots: BotLike,
    index: int = 0,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[Decision]:
    """List the decisions of bot `index` in the match that `play` gives. Bots count from 0, team by team."""
    return trace_decisions(set_up_match(bots, map, seed, game, settings), index)


def described(result: MatchResult, spec: MatchSpec) -> MatchResult:
    """The result of the match `spec` as a user gets it: with its `bots` and its `summary`."""
    names = tuple(bot.name for bot in spec.bots)
    return replace(result, bots=names, summary=describe_match(names, result))


def _ticks(spec: MatchSpec, match: Match, realtime: bool) -> Iterator[Tick]:
    began = time.monotonic()
    while True:
        tick = match.step()
        if realtime:
            time.sleep(max(began + tick.game_seconds - time.monotonic(), 0))
        if tick.result is not None:
            yield replace(tick, result=described(tick.result, spec))
            return
        yield tick
