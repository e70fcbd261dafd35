"""Picking the best of some bots by successive halving (Karnin, Koren and Somekh, 2013).

Each round has an equal share of the matches and the worse half drop out, so little is spent on the hopeless.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.tables import Ints
from fieldcraft.lab.tuning.trials import Practice

_SURE_OF_TWINS = 4  # pairs that two bots must play move for move alike, to count as one


@dataclass(eq=False)
class Runner:
    index: int  # among the bots that were entered
    fired: Ints
    merit: float = 0.0  # in all its trials


def race(
    practice: Practice, bots: Sequence[Bot], pairs: int, *, places: int = 1, seeded: int = 0
) -> list[Runner]:
    """The best `places` of `bots`, best first, for at most `pairs` in all. Ties go to the earlier bot.

    The first `seeded` have proved themselves already, and pass the first round, which is mostly luck.
    """
    field = [Runner(index, np.zeros(len(bot.lines), np.int64)) for index, bot in enumerate(bots)]
    rounds = max(math.ceil(math.log2(len(field) / places)), 1)
    for lap in range(rounds):
        each = max(pairs // (rounds - lap) // len(field), 1)
        if each * len(field) > pairs:
            break
        pairs -= each * len(field)
        distinct: dict[object, Runner] = {}
        for runner, record in zip(field, practice.play([bots[r.index] for r in field], each), strict=True):
            runner.merit += float(record.merits.sum())
            runner.fired += record.fired
            distinct.setdefault(record.digest if lap == 0 and each >= _SURE_OF_TWINS else runner, runner)
        safe = seeded if lap == 0 else 0
        ranked = sorted(distinct.values(), key=lambda r: (r.index >= safe, -r.merit, r.index))
        field = ranked[: max(math.ceil(len(field) / 2), places)]
    return sorted(field, key=lambda r: (-r.merit, r.index))[:places]
