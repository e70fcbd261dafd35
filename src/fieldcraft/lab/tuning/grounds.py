"""Where a bot is tuned and where it is then judged, kept apart."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, cycle, islice
from typing import Literal, TypeAlias

from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.lab.matches import Contest
from fieldcraft.lab.planning.drafting import Maps
from fieldcraft.maps.generator import KINDS, generate_map
from fieldcraft.maps.level import Level

GENERATED_MAPS = 20  # by default, to tune on; and as many others to judge on
MOST_GENERATED_MAPS = 200  # a search holds all of its own in memory

_MAP_SEEDS = 10**6

Unseen: TypeAlias = Literal["generated maps", "listed maps", "seeds"]


@dataclass(frozen=True)
class Grounds:
    tuning: tuple[Level | None, ...]
    test: tuple[Level | None, ...]
    unseen: Unseen  # what is new in the test. The seeds always are


def choose_grounds(contest: Contest, maps: Maps, test_maps: Maps, generate: int | None, seed: int) -> Grounds:
    tuning, test = _listed(contest, maps), _listed(contest, test_maps)
    if tuning and generate is not None:
        raise InputError("Give maps to tune on or generate them, not both.")
    if tuning or (contest.game.default_map is None and generate is None):
        tuning = tuning or (contest.level(None),)
    else:
        wanted = GENERATED_MAPS if generate is None else whole_number("generate", generate, least=2)
        if wanted > MOST_GENERATED_MAPS:
            raise InputError(f"A search is limited to {MOST_GENERATED_MAPS} generated maps, not {wanted:,}.")
        fresh = map(contest.level, fresh_maps(derive_key("tuning maps", seed)))
        tuning = tuple(islice(fresh, wanted))
        if not test:
            return Grounds(tuning, tuple(islice(fresh, wanted)), "generated maps")

    for level in filter(None, test):
        if any(level.floor.equals(other.floor) for other in filter(None, tuning)):
            raise InputError(f"{level.name} is among the maps to tune on, so it is no test. Name another.")
    return Grounds(tuning, test or tuning, "listed maps" if test else "seeds")


def fresh_maps(key: int, *, skip: int = 0) -> Iterator[Level]:
    """Generated maps of each kind in turn, no two alike."""
    recipes = zip(cycle(KINDS), count(key % _MAP_SEEDS))
    return (generate_map(kind, seed=seed) for kind, seed in islice(recipes, skip, None))


def _listed(contest: Contest, maps: Maps) -> tuple[Level | None, ...]:
    return tuple(map(contest.level, [maps] if isinstance(maps, Level | str | os.PathLike) else maps))
