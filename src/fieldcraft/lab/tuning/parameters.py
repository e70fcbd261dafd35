"""Searching a bot's PARAMs with CMA-ES (Hansen, 2016), as the `cmaes` package implements it.

A scattering of points over all the ranges chooses where it starts, since a badly set bot loses whichever way
it is nudged. A race at the end keeps the original unless something has outplayed it.
"""

import math
from collections.abc import Mapping

import numpy as np
from cmaes import CMA

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.lab.tuning.manuscript import Manuscript
from fieldcraft.lab.tuning.racing import race
from fieldcraft.lab.tuning.trials import Practice

_SCOUTING, _FINAL = 0.2, 0.2  # shares of the budget
_MOST_SCOUTS, _PAIRS_PER_SCOUT = 32, 5
_POPULATION = 12  # about twice the usual, for a noisy objective
_GENERATIONS = 20  # at most
_LEAST_PAIRS = 4  # for each candidate; a small budget buys fewer generations instead
_FIRST_SPREAD = 0.2  # of each range
_FINALISTS = 5  # the means of the last generations
_STEPS = 50  # values are rounded to as few decimals as leave at least this many in the range


def tunable(manuscript: Manuscript) -> dict[str, tuple[float, float]]:
    """The range of each PARAM that can be searched."""
    bot = manuscript.bot
    limits = {name: bot.parameters[name].limits for name in manuscript.parameter_lines}
    ranges = {name: span for name, span in limits.items() if span and 0 < span[1] - span[0] < math.inf}
    if not ranges:
        raise InputError(
            f"{bot.name} has no PARAM with a range in its own file. Declare one, as in "
            "PARAM low = 0.3 IN 0.1..0.6, or search its rules with --rules N."
        )
    return ranges


def search_parameters(manuscript: Manuscript, practice: Practice, key: int) -> Bot:
    ranges, random = tunable(manuscript), np.random.RandomState(key % 2**32)
    budget, original = practice.pairs_left, manuscript.bot

    def bot_at(point: Floats) -> Bot:
        return manuscript.compile(manuscript.with_values(_values(ranges, point)))

    given = [(original.parameters[name].value - low) / (high - low) for name, (low, high) in ranges.items()]
    count = min(int(_SCOUTING * budget) // _PAIRS_PER_SCOUT, _MOST_SCOUTS) - 1
    strata = np.array([random.permutation(count) for _ in ranges]).T  # a Latin hypercube
    points = np.vstack([given, (strata + 0.5) / count])
    scouts = [original, *map(bot_at, points[1:])]
    best = race(practice, scouts, int(_SCOUTING * budget), seeded=1)[0].index

    optimiser = CMA(
        mean=points[best],
        sigma=_FIRST_SPREAD,
        bounds=np.tile([0.0, 1.0], (len(ranges), 1)),
        seed=random.randint(2**31),
        population_size=_POPULATION,
    )
    share = (practice.pairs_left - int(_FINAL * budget)) // _POPULATION
    pairs, means = max(share // _GENERATIONS, _LEAST_PAIRS), []
    for _ in range(min(share // pairs, _GENERATIONS)):
        asked = [optimiser.ask() for _ in range(_POPULATION)]
        records = practice.play([bot_at(point) for point in asked], pairs)
        optimiser.tell([(point, -r.merits.mean()) for point, r in zip(asked, records, strict=True)])
        means.append(optimiser.mean.copy())
        if optimiser.should_stop():
            break

    versions = [original, scouts[best], *map(bot_at, means[-_FINALISTS:])]
    finalists = list({bot.source: bot for bot in versions}.values())
    return finalists[race(practice, finalists, practice.pairs_left)[0].index]


def _values(ranges: Mapping[str, tuple[float, float]], point: Floats) -> dict[str, float]:
    """From a point of the unit cube to numbers that read well."""
    values = {}
    for (name, (low, high)), share in zip(ranges.items(), point.tolist(), strict=True):
        decimals = math.ceil(math.log10(_STEPS / (high - low)))
        values[name] = min(max(round(low + share * (high - low), decimals), low), high)
    return values
