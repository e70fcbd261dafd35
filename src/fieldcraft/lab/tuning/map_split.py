"""Choosing the training maps, on which the search plays, and the separate test maps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.protocol import passed_file_of
from fieldcraft.lab.match import Matchup
from fieldcraft.lab.plan.builder import MAP_SEEDS, MapsLike, map_list
from fieldcraft.maps.generator import generate_map, kinds_and_seeds
from fieldcraft.maps.level import Level

DEFAULT_GENERATED_MAPS = 20  # for training, and as many again for the test
MAX_TRAINING_MAPS = 200  # a search keeps all of them in memory

Unseen: TypeAlias = Literal["generated maps", "listed maps", "seeds"]


@dataclass(frozen=True)
class MapSplit:
    """The training and test maps. A game without maps has a single None for each."""

    training: tuple[Level | None, ...]
    test: tuple[Level | None, ...]
    unseen: Unseen  # what is new to the bot in the test; the seeds always are


def split_maps(
    matchup: Matchup,
    maps: MapsLike,
    test_maps: MapsLike,
    generate: int | None,
    seed: int,
    *,
    family: str | None = None,
) -> MapSplit:
    """Load or generate the maps that `tune` is asked for, and refuse a map that is in both sets."""
    training, test = _listed(matchup, maps), _listed(matchup, test_maps)
    if training and (generate is not None or family is not None):
        raise InputError("Give maps to tune on or generate them, not both.")
    if training or (matchup.game.default_map is None and generate is None and family is None):
        training = training or (matchup.level(None),)
    else:
        wanted = DEFAULT_GENERATED_MAPS if generate is None else whole_number("generate", generate, least=2)
        if wanted > MAX_TRAINING_MAPS:
            raise InputError(f"A search is limited to {MAX_TRAINING_MAPS} generated maps, not {wanted:,}.")
        fresh = map(matchup.level, generated_maps(derive_key("tuning maps", seed), family=family))
        training = tuple(islice(fresh, wanted))
        if not test:
            return MapSplit(training, tuple(islice(fresh, wanted)), "generated maps")

    for level in filter(None, test):
        if any(_is_same_map(level, other) for other in filter(None, training)):
            raise InputError(f"{level.name} is among the maps to tune on, so it is no test. Name another.")
    return MapSplit(training, test or training, "listed maps" if test else "seeds")


def generated_maps(key: int, *, skip: int = 0, family: str | None = None) -> Iterator[Level]:
    """An endless series of different maps of a family, of each kind in turn, without the first `skip`."""
    series = kinds_and_seeds(family, key % MAP_SEEDS)
    return (generate_map(kind, seed=seed) for kind, seed in islice(series, skip, None))


def _is_same_map(one: Level, other: Level) -> bool:
    """An external game may read more in a map's file than its floor, or be alone in reading it."""
    if (first := passed_file_of(one)) and (second := passed_file_of(other)):
        return first.sha256 == second.sha256
    return bool(one.floor.equals(other.floor))


def _listed(matchup: Matchup, maps: MapsLike) -> tuple[Level | None, ...]:
    return tuple(map(matchup.level, map_list(maps)))
