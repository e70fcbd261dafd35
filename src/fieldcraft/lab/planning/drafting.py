"""Checking the terms that every kind of run shares, and drawing up its plan."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.lab.matches import Contest, check_game, check_teams
from fieldcraft.lab.planning.entrants import Field, describe, describe_game, describe_overlay, distinct_names
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.plan import Case, Lineup, Plan
from fieldcraft.maps.generator import KINDS
from fieldcraft.maps.level import Level

PAIRS_ON_LISTED_MAP = 200
PAIRS_ON_GENERATED_MAP = 20  # there the map is the unit, so more maps tell more than more pairs
MAX_PAIRS = 50_000_000  # in all
MAX_GENERATED_MAPS = 100_000
MAX_SEED = 2**63 - 1  # which SQLite can hold

_MAP_SEEDS = 10**6  # keeps the names of generated maps short enough to type

Maps = Iterable[Level | FileName] | Level | FileName


def draft_case(
    field: Field,
    lineups: Sequence[Lineup],
    settings: Mapping[str, object] | None,
    *,
    params: Mapping[int, Mapping[str, float]] | None = None,
    name: str = "",
) -> Case:
    game = field.game
    for size in set(map(len, lineups)):
        check_teams(game, size)
    for bot, values in (params or {}).items():
        field.bots[bot].with_parameters(values)  # which refuses bad ones before anything is played
    parsed = game.settings.parse(settings or {}).model_dump(mode="json")
    return Case(
        name=name,
        lineups=tuple(lineups),
        settings=parsed,
        params={bot: dict(values) for bot, values in (params or {}).items()},
        python_overlay=describe_overlay(parsed.get("overlay")),
    )


def draft(
    field: Field,
    cases: Sequence[Case],
    *,
    maps: Maps,
    generate: int,
    pairs: int | None,
    seed: int,
    **rest: Any,
) -> Experiment:
    """`rest` are further fields of the Plan. By default a bot's line-ups share the usual pairs."""
    game = field.game
    for bot in field.bots:
        check_game(game, bot)
    seed, generate = whole_number("seed", seed, least=0), whole_number("generate", generate, least=0)
    if seed > MAX_SEED:
        raise InputError(f"seed must be at most {MAX_SEED}.")
    sources: list[Level | FileName | None] = (
        [maps] if isinstance(maps, Level | str | os.PathLike) else list(maps or ())
    )
    if generate > MAX_GENERATED_MAPS:
        raise InputError(f"That makes {generate:,} maps, over the limit of {MAX_GENERATED_MAPS:,}.")
    if sources and generate:
        raise InputError("Give maps or generate them, not both: the two support different claims.")
    if generate and game.default_map is None:
        raise InputError(f"The game '{field.bots[0].game}' has no maps to generate: each seed draws a world.")

    contest = Contest(game, field.bots, game.settings.parse(cases[0].settings))
    levels = [] if generate else list(filter(None, map(contest.level, sources or [None])))
    if pairs is None:
        usual = PAIRS_ON_GENERATED_MAP if generate else PAIRS_ON_LISTED_MAP
        pairs = -(-usual // max(sum(0 in lineup for lineup in case.lineups) or 1 for case in cases))
    pairs = whole_number("pairs", pairs, least=1)
    total = (generate or len(levels) or 1) * pairs * sum(len(case.lineups) for case in cases)
    if total > MAX_PAIRS:
        raise InputError(f"That makes {total:,} pairs, over the limit of {MAX_PAIRS:,}.")

    plan = Plan(
        game=field.bots[0].game,
        python_game=describe_game(game),
        rules_version=game.rules_version,
        entrants=tuple(map(describe, field.bots)),
        withdrawals=field.withdrawals,
        cases=tuple(cases),
        maps=tuple(_generated(generate, seed) or distinct_names([level.name for level in levels])),
        generated=generate > 0,
        pairs=pairs,
        seed=seed,
        **rest,
    )
    return Experiment(plan, field.bots, tuple(levels))


def _generated(count: int, seed: int) -> list[str]:
    """The names of maps of each kind in turn."""
    first = derive_key("maps", seed) % _MAP_SEEDS
    return [f"{kind}:{first + index}" for index, kind in zip(range(count), cycle(KINDS))]
