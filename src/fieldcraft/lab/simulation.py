"""Stepping a match from Python."""

import time
from collections.abc import Iterator, Mapping, Sequence

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import Match, Tick
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.matches import arrange
from fieldcraft.maps.level import Level


def simulate(
    bots: Sequence[BotLike],
    *,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    realtime: bool = False,
) -> Iterator[Tick]:
    """Each tick of the match that `play` gives, played as it is asked for. The last has the result.

    With `realtime`, ticks are held back to keep pace with the clock, which starts with the first.
    """
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise InputError("Give the bots as a list, one for each team, such as ['dragon', 'fsm'].")
    contest, seed = arrange(bots, game, settings), whole_number("seed", seed, least=0)
    return _ticks(contest.arena(contest.level(map)).start(contest.bots, seed), realtime)


def _ticks(match: Match, realtime: bool) -> Iterator[Tick]:
    began = time.monotonic()
    while True:
        tick = match.step()
        if realtime:
            time.sleep(max(began + tick.game_seconds - time.monotonic(), 0))
        yield tick
        if tick.result is not None:
            return
