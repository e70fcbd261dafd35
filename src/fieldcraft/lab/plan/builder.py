"""Building a plan, with the checks and defaults that every kind of run shares."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.protocol import Game, as_external
from fieldcraft.games.registry import game_of
from fieldcraft.lab.match import Matchup, check_game, check_team_count
from fieldcraft.lab.plan.entrants import (
    EntryList,
    describe_bot,
    describe_external_game,
    describe_game,
    describe_map_files,
    describe_overlay,
    distinct_names,
)
from fieldcraft.lab.plan.model import Case, Lineup, RunPlan
from fieldcraft.maps.generator import generate_map, kinds_and_seeds
from fieldcraft.maps.level import Level

PAIRS_ON_LISTED_MAP = 200
PAIRS_ON_GENERATED_MAP = 20  # each generated map is one sample, so more maps tell more than more pairs
MAX_PAIRS = 50_000_000  # in one run
MAX_GENERATED_MAPS = 100_000
MAX_SEED = 2**63 - 1  # the largest integer that SQLite holds
MAX_LINEUPS = 200_000
MAP_SEEDS = 10**6  # a bound on the seeds of generated maps, which keeps their names short enough to type

MapsLike = Iterable[Level | FileName] | Level | FileName


@dataclass(frozen=True)
class LoadedPlan:
    """A plan, with the loaded bots and levels that it describes."""

    plan: RunPlan
    bots: tuple[Bot, ...]  # one for each entrant
    listed: tuple[Level, ...]  # the maps that the user named; empty if they are generated

    @property
    def game(self) -> Game:
        """The game that the bots play."""
        return game_of(self.bots[0])

    def level(self, number: int) -> Level | None:
        """Map `number` of the plan. A generated map is made anew each time, so that few are in memory."""
        if not self.plan.generated:
            return self.listed[number] if self.listed else None
        kind, _, seed = self.plan.maps[number].partition(":")
        return generate_map(kind, seed=int(seed))


def round_robin(
    entries: EntryList, teams: int, challenger: int | None, *, self_play: bool = False
) -> list[Lineup]:
    """Every choice of `teams` bots, or only those with the `challenger`. `self_play` adds mirror matches."""
    count = len(entries.bots)
    if count < teams:
        broken = "".join(f"\n{withdrawal.reason}" for withdrawal in entries.withdrawals)
        raise InputError(f"Matches of {teams} teams need {teams} bots at least, not {count}.{broken}")
    fixed = () if challenger is None else (challenger,)
    others = [bot for bot in range(count) if bot != challenger]
    if (size := math.comb(len(others), teams - len(fixed))) > MAX_LINEUPS:
        raise InputError(f"That makes {size:,} line-ups, over the limit of {MAX_LINEUPS:,}. Use fewer teams.")
    mirrors = [(bot,) * teams for bot in fixed or others] if self_play else []
    return [(*fixed, *chosen) for chosen in combinations(others, teams - len(fixed))] + mirrors


def build_case(
    entries: EntryList,
    lineups: Sequence[Lineup],
    settings: Mapping[str, object] | None,
    *,
    params: Mapping[int, Mapping[str, float]] | None = None,
    name: str = "",
) -> Case:
    """Check and describe one case. `params` overrides PARAMs, by the index of the bot."""
    game = entries.game
    for size in set(map(len, lineups)):
        check_team_count(game, size)
    for bot, values in (params or {}).items():
        entries.bots[bot].with_parameters(values)  # refuses bad values before anything is played
    parsed = game.settings.parse(settings or {}).model_dump(mode="json")
    return Case(
        name=name,
        lineups=tuple(lineups),
        settings=parsed,
        params={bot: dict(values) for bot, values in (params or {}).items()},
        python_overlay=describe_overlay(parsed.get("overlay")),
    )


def build_plan(
    entries: EntryList,
    cases: Sequence[Case],
    *,
    maps: MapsLike,
    generate: int,
    pairs: int | None,
    seed: int,
    family: str | None = None,
    **rest: Any,
) -> LoadedPlan:
    """Load the maps and make the plan. `rest` are more fields of `RunPlan`."""
    game, name = entries.game, entries.bots[0].game
    for bot in entries.bots:
        check_game(game, bot)
    seed = whole_number("seed", seed, least=0)
    generate = whole_number("generate", generate, least=0)
    if seed > MAX_SEED:
        raise InputError(f"seed must be at most {MAX_SEED}.")
    sources = map_list(maps)
    if generate > MAX_GENERATED_MAPS:
        raise InputError(f"That makes {generate:,} maps, over the limit of {MAX_GENERATED_MAPS:,}.")
    if sources and generate:
        raise InputError("Give maps or generate them, not both: the two support different claims.")
    generated = _generated_map_names(generate, family, seed)
    if family and not generate:
        raise InputError("A family is for generated maps. Say how many, as in --generate 20.")
    if generate and game.default_map is None and not as_external(game):
        raise InputError(f"The game '{name}' has no maps to generate: each seed draws a world.")

    matchup = Matchup(game, entries.bots, game.settings.parse(cases[0].settings))
    levels = [] if generate else list(filter(None, map(matchup.level, sources or [None])))
    if pairs is None:  # the default is divided among the line-ups of each bot, rounding up
        usual = PAIRS_ON_GENERATED_MAP if generate else PAIRS_ON_LISTED_MAP
        pairs = -(-usual // max(sum(0 in lineup for lineup in case.lineups) or 1 for case in cases))
    pairs = whole_number("pairs", pairs, least=1)
    total = (generate or len(levels) or 1) * pairs * sum(len(case.lineups) for case in cases)
    if total > MAX_PAIRS:
        raise InputError(f"That makes {total:,} pairs, over the limit of {MAX_PAIRS:,}.")

    plan = RunPlan(
        game=name,
        python_game=describe_game(game),
        external_game=describe_external_game(game),
        rules_version=game.rules_version,
        entrants=tuple(map(describe_bot, entries.bots)),
        withdrawals=entries.withdrawals,
        cases=tuple(cases),
        maps=tuple(generated or distinct_names([level.name for level in levels])),
        map_files=describe_map_files(game, levels),
        generated=generate > 0,
        pairs=pairs,
        seed=seed,
        **rest,
    )
    return LoadedPlan(plan, entries.bots, tuple(levels))


def map_list(maps: MapsLike) -> list[Level | FileName | None]:
    """One map or several, as a list."""
    return [maps] if isinstance(maps, Level | str | os.PathLike) else list(maps or ())


def _generated_map_names(count: int, family: str | None, seed: int) -> list[str]:
    """Names such as `caves:7`, taking each kind of map in the family in turn."""
    first = derive_key("maps", seed) % MAP_SEEDS
    return [f"{kind}:{number}" for kind, number in islice(kinds_and_seeds(family, first), count)]
