"""Reading the results of matches from their tables: of one match, or of a whole batch at once."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.sim.state import CAPTURED, TIME_UP, WIPEOUT, World
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.protocol import MatchResult
from fieldcraft.terrain.nav_grid import NavGrid

_ENDINGS = {PLAYING: "unfinished", CAPTURED: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so any difference in a match shows in its final state


def result_tables(world: World) -> list[NDArray[Any]]:
    """The tables of a world from which its result is read."""
    return [columns(world.progress), columns(world.teams), columns(world.bots), world.pool.fired]


def read_results(
    tables: Sequence[NDArray[Any]],
    grid: NavGrid,
    linked: LinkedPrograms,
    brains: Sequence[Bot],
    seconds: float,
) -> list[MatchResult]:
    """The result of each match, from `result_tables` that have a first axis for the match.

    The CPU time `seconds` is shared among the matches in proportion to their bot-ticks.
    """
    progress, teams, bots, fired = tables
    team_size = bots.shape[1] // 2
    final_states = np.stack([bots[name] for name in _DIGESTED], axis=1)
    deaths = _deaths(bots, grid)
    lines = [fired[:, span][:, : len(bot.lines)] for bot, span in zip(brains, linked.counters, strict=True)]
    rows = zip(
        progress[["winner", "ending", "tick", "bot_ticks"]][:, 0].tolist(),
        teams[["alive", "shots", "hits"]].tolist(),
        zip(*(map(tuple, counts.tolist()) for counts in lines), strict=True),
        final_states,
        strict=True,
    )
    results, all_bot_ticks = [], int(progress["bot_ticks"].sum())
    for (winner, ending, ticks, bot_ticks), (first, second), counts, final_state in rows:
        digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
        digest.update(final_state)
        first_kills, second_kills = team_size - second[0], team_size - first[0]
        results.append(
            MatchResult(
                winner=None if winner == NOBODY else winner,
                ending=_ENDINGS[ending],
                ticks=ticks,
                game_seconds=ticks / TICKS_PER_SECOND,
                teams=(
                    _team_columns(winner == 0, first_kills, second_kills, *first),
                    _team_columns(winner == 1, second_kills, first_kills, *second),
                ),
                fired=counts,
                bot_ticks=bot_ticks,
                sim_seconds=seconds * bot_ticks / all_bot_ticks if all_bot_ticks else seconds,
                digest=digest.hexdigest(),
                deaths_at=tuple(islice(deaths, first_kills + second_kills)),
            )
        )
    return results


def _team_columns(
    has_won: bool, kills: int, deaths: int, alive: int, shots: int, hits: int
) -> dict[str, int]:
    return {
        "kills": kills,
        "deaths": deaths,
        "alive": alive,
        "shots": shots,
        "hits": hits,
        "morris_score": kills + alive + _WIN_BONUS * has_won,
    }


def _deaths(bots: NDArray[Any], grid: NavGrid) -> Iterator[tuple[int, float, float]]:
    """The team and position of each dead bot, match by match. A bot stays where it died."""
    is_dead = ~bots["alive"]
    x, y = grid.to_level(np.column_stack([bots["x"][is_dead], bots["y"][is_dead]])).T.tolist()
    return zip(bots["team"][is_dead].tolist(), x, y, strict=True)
