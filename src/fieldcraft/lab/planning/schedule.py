"""The matches of a plan, in the one order in which they are counted and stored.

Resuming relies on that order, so it is part of the stored format.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from fieldcraft.core.chance import derive_key
from fieldcraft.lab.planning.plan import Lineup, Plan

# The pairs that a line-up plays before the next has its turn. Its bots are linked once for all of them, and
# an unfinished run is still about level.
_ROUND = 10


class Slot(NamedTuple):
    """One match. Those that agree in `case`, `map`, `pair` and `lineup` make a pair, and come together."""

    case: int
    map: int
    pair: int
    lineup: int
    bots: Lineup  # that line-up, in one of its rotations
    seed: int


def rotations(lineup: Lineup) -> list[Lineup]:
    """Those that differ: a bot against itself would only play the same match again."""
    return list(dict.fromkeys(lineup[turn:] + lineup[:turn] for turn in range(len(lineup))))


def schedule(plan: Plan) -> Iterator[Slot]:
    """Line-ups have seeds of their own, so that they are independent. Cases share them, to compare well."""
    if plan.kind == "match":
        yield Slot(0, 0, 0, 0, plan.cases[0].lineups[0], plan.seed)
        return
    seatings = [list(map(rotations, case.lineups)) for case in plan.cases]
    for place, case, pairs in _rounds(plan):
        for (lineup, turns), pair in product(enumerate(seatings[case]), pairs):
            seed = derive_key("pair", plan.seed, place, pair * len(seatings[case]) + lineup)
            for bots in turns:
                yield Slot(case, place, pair, lineup, bots, seed)


def count_matches(plan: Plan) -> int:
    if plan.kind == "match":
        return 1
    each = sum(len(rotations(lineup)) for case in plan.cases for lineup in case.lineups)
    return each * plan.map_count * plan.pairs


def _rounds(plan: Plan) -> Iterator[tuple[int, int, range]]:
    """The map, case and pairs. As a rule a map is done with before the next, since it is slow to prepare."""
    places, pairs = list(product(range(plan.map_count), range(len(plan.cases)))), range(plan.pairs)
    if plan.takes_maps_in_turn:
        return ((place, case, pairs[pair : pair + 1]) for pair in pairs for place, case in places)
    return (
        (place, case, pairs[first : first + _ROUND]) for place, case in places for first in pairs[::_ROUND]
    )
