"""Who meets whom."""

import math
from itertools import combinations

from fieldcraft.core.errors import InputError
from fieldcraft.lab.planning.entrants import Field
from fieldcraft.lab.planning.plan import Lineup

MAX_LINEUPS = 200_000


def round_robin(field: Field, teams: int, challenger: int | None, *, self_play: bool = False) -> list[Lineup]:
    """Every choice of `teams` bots, or those that hold the `challenger`."""
    count = len(field.bots)
    if count < teams:
        broken = "".join(f"\n{withdrawal.reason}" for withdrawal in field.withdrawals)
        raise InputError(f"Matches of {teams} teams need {teams} bots at least, not {count}.{broken}")
    fixed = () if challenger is None else (challenger,)
    others = [bot for bot in range(count) if bot != challenger]
    if (size := math.comb(len(others), teams - len(fixed))) > MAX_LINEUPS:
        raise InputError(f"That makes {size:,} line-ups, over the limit of {MAX_LINEUPS:,}. Use fewer teams.")
    mirrors = [(bot,) * teams for bot in fixed or others] if self_play else []
    return [(*fixed, *chosen) for chosen in combinations(others, teams - len(fixed))] + mirrors
