"""Searching a bot's PARAMs with CMA-ES (Hansen, 2016), from the `cmaes` package.

A race of points sampled over the whole ranges chooses the starting point, since a badly tuned bot loses
whichever way it is nudged. A final race keeps the original unless a candidate has outplayed it.
"""

import math
from collections.abc import Mapping

import numpy as np
from cmaes import CMA

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.lab.tuning.evaluation import Training, race
from fieldcraft.lab.tuning.source_editor import SourceEditor

_SAMPLING_SHARE = 0.2  # of the budget
_FINAL_RACE_SHARE = 0.2
_MAX_SAMPLES = 32
_PAIRS_PER_SAMPLE = 5
_POPULATION = 12  # about twice the usual, for a noisy objective
_MAX_GENERATIONS = 20
_MIN_PAIRS = 4  # for each candidate; a small budget buys fewer generations instead
_INITIAL_SIGMA = 0.2  # of each range
_FINALISTS = 5  # the means of the last generations
_MIN_DISTINCT_VALUES = 50  # values are rounded to the fewest decimals that leave this many in a range


def tunable_ranges(editor: SourceEditor) -> dict[str, tuple[float, float]]:
    """The range of each PARAM that can be searched."""
    bot = editor.bot
    limits = {name: bot.parameters[name].limits for name in editor.parameter_lines}
    ranges = {name: span for name, span in limits.items() if span and 0 < span[1] - span[0] < math.inf}
    if not ranges:
        raise InputError(
            f"{bot.name} has no PARAM with a range in its own file. Declare one, as in "
            "PARAM low = 0.3 IN 0.1..0.6, or search its rules with --rules N."
        )
    return ranges


def search_parameters(editor: SourceEditor, training: Training, key: int) -> Bot:
    """The bot with the best values that the search found. `key` seeds the search."""
    ranges = tunable_ranges(editor)
    random = np.random.RandomState(key % 2**32)
    budget = training.pairs_left
    original = editor.bot

    def bot_at(point: Floats) -> Bot:
        return editor.compile(editor.with_values(_values_at(ranges, point)))

    given = [(original.parameters[name].value - low) / (high - low) for name, (low, high) in ranges.items()]
    count = min(int(_SAMPLING_SHARE * budget) // _PAIRS_PER_SAMPLE, _MAX_SAMPLES) - 1
    strata = np.array([random.permutation(count) for _ in ranges]).T  # a Latin hypercube
    points = np.vstack([given, (strata + 0.5) / count])
    samples = [original, *map(bot_at, points[1:])]
    best = race(training, samples, int(_SAMPLING_SHARE * budget), seeded=1)[0].index

    optimiser = CMA(
        mean=points[best],
        sigma=_INITIAL_SIGMA,
        bounds=np.tile([0.0, 1.0], (len(ranges), 1)),
        seed=random.randint(2**31),
        population_size=_POPULATION,
    )
    share = (training.pairs_left - int(_FINAL_RACE_SHARE * budget)) // _POPULATION
    pairs = max(share // _MAX_GENERATIONS, _MIN_PAIRS)
    means = []
    for _ in range(min(share // pairs, _MAX_GENERATIONS)):
        asked = [optimiser.ask() for _ in range(_POPULATION)]
        results = training.evaluate([bot_at(point) for point in asked], pairs)
        optimiser.tell([(point, -e.fitness.mean()) for point, e in zip(asked, results, strict=True)])
        means.append(optimiser.mean.copy())
        if optimiser.should_stop():
            break

    versions = [original, samples[best], *map(bot_at, means[-_FINALISTS:])]
    finalists = list({bot.source: bot for bot in versions}.values())
    return finalists[race(training, finalists, training.pairs_left)[0].index]


def _values_at(ranges: Mapping[str, tuple[float, float]], point: Floats) -> dict[str, float]:
    """Map a point of the unit cube to PARAM values, rounded so that they read well."""
    values = {}
    for (name, (low, high)), share in zip(ranges.items(), point.tolist(), strict=True):
        decimals = math.ceil(math.log10(_MIN_DISTINCT_VALUES / (high - low)))
        values[name] = min(max(round(low + share * (high - low), decimals), low), high)
    return values
