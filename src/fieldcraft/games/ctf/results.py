"""Reading the results of matches from their tables: of one match, or of a whole batch at once."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.core.tables import Ints, columns
from fieldcraft.games.ctf.sim.state import CAPTURED, TIME_UP, WIPEOUT, World
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.results import MatchResult
from fieldcraft.terrain.nav_grid import NavGrid

_ENDINGS = {PLAYING: "unfinished", CAPTURED: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so any difference in a match shows in its final state


def result_tables(world: World) -> list[NDArray[Any]]:
    """The tables of a world from which its result is read."""
    tables = world.progress, world.teams, world.bots, world.two_flags.teams, world.two_flags.deaths
    return [*map(columns, tables), world.pool.fired]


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
    progress, teams, bots, two_flags_teams, deaths, fired = tables
    final_states = np.stack([bots[name] for name in _DIGESTED], axis=1)
    if two_flags_teams.size:
        figures = _two_flags_figures(teams, two_flags_teams)
        is_death = np.arange(deaths.shape[2]) < two_flags_teams["deaths"][..., None]
        deaths_at = _in_level(grid, is_death.nonzero()[1], deaths[is_death])
        history = np.stack([deaths["x"], deaths["y"]], axis=-1).reshape(len(bots), -1)
        final_states = np.hstack([final_states.reshape(len(bots), -1), history, two_flags_teams["captures"]])
    else:
        figures = _classic_figures(teams, progress["winner"], bots.shape[1] // 2)
        dead = bots[~bots["alive"]]  # a bot stays where it died
        deaths_at = _in_level(grid, dead["team"], dead)
    lines = [fired[:, span][:, : len(bot.lines)] for bot, span in zip(brains, linked.counters, strict=True)]
    rows = zip(
        progress[["winner", "ending", "tick", "bot_ticks"]][:, 0].tolist(),
        np.stack(list(figures.values()), axis=-1).tolist(),
        zip(*(map(tuple, counts.tolist()) for counts in lines), strict=True),
        final_states,
        strict=True,
    )
    results, all_bot_ticks = [], int(progress["bot_ticks"].sum())
    for (winner, ending, ticks, bot_ticks), (first_row, second_row), counts, final_state in rows:
        digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
        digest.update(final_state)
        first = dict(zip(figures, first_row, strict=True))
        second = dict(zip(figures, second_row, strict=True))
        results.append(
            MatchResult(
                winner=None if winner == NOBODY else winner,
                ending="score" if ending == TIME_UP and winner != NOBODY else _ENDINGS[ending],
                ticks=ticks,
                game_seconds=ticks / TICKS_PER_SECOND,
                teams=(first, second),
                fired=counts,
                bot_ticks=bot_ticks,
                sim_seconds=seconds * bot_ticks / all_bot_ticks if all_bot_ticks else seconds,
                digest=digest.hexdigest(),
                deaths_at=tuple(islice(deaths_at, first["deaths"] + second["deaths"])),
            )
        )
    return results


def _classic_figures(teams: NDArray[Any], winners: Ints, team_size: int) -> dict[str, Ints]:
    """Each of a team's figures by name, as an array of [match, team]."""
    figures = _common_figures(teams, team_size - teams["alive"])
    has_won = winners == (0, 1)
    return figures | {"morris_score": figures["kills"] + figures["alive"] + _WIN_BONUS * has_won}


def _two_flags_figures(teams: NDArray[Any], two_flags_teams: NDArray[Any]) -> dict[str, Ints]:
    return {"captures": two_flags_teams["captures"], **_common_figures(teams, two_flags_teams["deaths"])}


def _common_figures(teams: NDArray[Any], deaths: Ints) -> dict[str, Ints]:
    return {"kills": deaths[:, ::-1], "deaths": deaths} | {n: teams[n] for n in ("alive", "shots", "hits")}


def _in_level(grid: NavGrid, teams: Ints, places: NDArray[Any]) -> Iterator[tuple[int, float, float]]:
    """The team of each death, and its position in the level's coordinates."""
    x, y = grid.to_level(np.column_stack([places["x"], places["y"]])).T.tolist()
    return zip(teams.tolist(), x, y, strict=True)
