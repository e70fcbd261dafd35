"""From the scores of pairs to an interval and a verdict. docs/comparing.md gives the reasons.

A pair is one map and seed played twice with the sides swapped; its score, from 0 to 1, is bot A's mean.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from fieldcraft.core.tables import Floats

CONFIDENCE = 0.95
POWER = 0.8  # the chance that the suggested number of further pairs gives a verdict
EVEN = 0.5

Verdict = Literal["a", "b", "undecided"]


@dataclass(frozen=True)
class Estimate:
    score: float
    interval: tuple[float, float]
    more_needed: int | None  # pairs or maps, to settle an undecided difference of this size

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        return "a" if low > EVEN else "b" if high < EVEN else "undecided"


def estimate_on_these_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval stratified by map, each with as many pairs. It claims nothing about other maps.

    As in Agresti and Coull's interval, one won and one lost pair are added, so that a clean sweep or a run
    of draws is not taken for certainty.
    """
    pairs = np.array(scores)
    count, mean = pairs.size, float(pairs.mean())
    strata = pairs if pairs.shape[1] > 1 else pairs.T  # one pair a map shows no variance within maps
    freedom = count - len(strata)
    centre = (count * mean + 1) / (count + 2)
    squares = float(((strata - strata.mean(axis=1, keepdims=True)) ** 2).sum())
    squares += count * (mean - centre) ** 2 + centre**2 + (1 - centre) ** 2
    return _estimate(mean, centre, math.sqrt(squares / (freedom + 2) / (count + 2)), freedom, count)


def estimate_on_such_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval on the means of at least two maps drawn at random. It speaks for maps of their kind."""
    means = np.mean(scores, axis=1)
    count, mean = len(means), float(means.mean())
    # A few maps can agree by luck, so allow that the next could differ from them by half the scale.
    variance = max(float(means.var(ddof=1)), (EVEN / count) ** 2)
    return _estimate(mean, mean, math.sqrt(variance / count), count - 1, count)


def _estimate(score: float, centre: float, error: float, freedom: int, count: int) -> Estimate:
    tail = (1 + CONFIDENCE) / 2
    margin = float(special.stdtrit(max(freedom, 1), tail)) * error
    low, high = max(min(centre - margin, score), 0.0), min(max(centre + margin, score), 1.0)
    more = None
    if low <= EVEN <= high and not math.isclose(score, EVEN):
        needed = count * (float(special.ndtri(tail) + special.ndtri(POWER)) * error / (score - EVEN)) ** 2
        more = max(math.ceil(needed) - count, count)
    return Estimate(score, (low, high), more)
