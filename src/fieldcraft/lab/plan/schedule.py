"""The matches of a plan, in the order in which they are played, counted and stored.

Resuming relies on this order, so it is part of the stored format.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.protocol import EXTERNAL_SEEDS
from fieldcraft.lab.plan.model import Lineup, RunPlan

# A line-up plays this many pairs before the next line-up starts. More would save linking its bots again;
# fewer keeps the line-ups of an unfinished run more even.
_PAIRS_PER_ROUND = 10


class MatchSlot(NamedTuple):
    """One match of a plan. Consecutive slots that agree in their first four fields make a pair."""

    case: int  # an index into `RunPlan.cases`
    map: int  # an index into `RunPlan.maps`
    pair: int
    lineup: int  # an index into `Case.lineups`
    bots: Lineup  # that line-up, in one of its rotations
    seed: int


def rotations(lineup: Lineup) -> list[Lineup]:
    """The distinct rotations of a line-up. A bot against itself has only one."""
    return list(dict.fromkeys(lineup[turn:] + lineup[:turn] for turn in range(len(lineup))))


def schedule(plan: RunPlan) -> Iterator[MatchSlot]:
    """Every match of the plan. Each line-up has its own seeds, which are the same in every case."""
    if plan.kind == "match":
        yield MatchSlot(0, 0, 0, 0, plan.cases[0].lineups[0], plan.seed)
        return
    rotated = [list(map(rotations, case.lineups)) for case in plan.cases]
    for map_index, case, pairs in _rounds(plan):
        for (lineup, orders), pair in product(enumerate(rotated[case]), pairs):
            seed = derive_key("pair", plan.seed, map_index, pair * len(rotated[case]) + lineup)
            if plan.external_game:  # so that the run stores the seed that the game gets
                seed %= EXTERNAL_SEEDS
            for bots in orders:
                yield MatchSlot(case, map_index, pair, lineup, bots, seed)


def count_matches(plan: RunPlan) -> int:
    """The length of the plan's schedule."""
    if plan.kind == "match":
        return 1
    each = sum(len(rotations(lineup)) for case in plan.cases for lineup in case.lineups)
    return each * plan.map_count * plan.pairs


def _rounds(plan: RunPlan) -> Iterator[tuple[int, int, range]]:
    """The map, case and pairs of each round. Preparing a map is slow, so maps usually come one by one."""
    maps_and_cases = list(product(range(plan.map_count), range(len(plan.cases))))
    pairs = range(plan.pairs)
    if plan.takes_maps_in_turn:
        return ((*where, pairs[pair : pair + 1]) for pair in pairs for where in maps_and_cases)
    firsts = pairs[::_PAIRS_PER_ROUND]
    return ((*where, pairs[first : first + _PAIRS_PER_ROUND]) for where in maps_and_cases for first in firsts)
