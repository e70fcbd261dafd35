"""From the scores of pairs to an interval and a verdict. docs/statistics.md gives the reasons.

A pair is one map and seed played with the teams in every rotation. A bot's score in it, from 0 to 1, is its
mean over those matches.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special

from fieldcraft.core.tables import Floats

CONFIDENCE = 0.95
RISK = 1 - CONFIDENCE
POWER = 0.8  # the chance that the suggested number of further pairs gives a verdict
EVEN = 0.5

_MOST_MORE = 20  # times what was played; a difference that needs more is mostly noise, and sizes nothing

Verdict = Literal["a", "b", "undecided"]
Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    score: float
    interval: Interval
    more_needed: int | None  # pairs or maps, to settle an undecided difference of this size; None if tiny
    p: float  # two-sided, against the score being `even`
    even: float = EVEN  # what a bot would score if it were as good as the others

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        return "a" if low > self.even else "b" if high < self.even else "undecided"

    def verdict_at(self, corrected_p: float) -> Verdict:
        """Its verdict as one comparison among several."""
        return self.verdict if corrected_p < RISK else "undecided"


@dataclass(frozen=True)
class Average:
    mean: float
    interval: Interval | None  # None if every value was the same, which says nothing about the next


class Sample:
    """One value for each pair, kept as running sums for each stratum, such as a map."""

    def __init__(self) -> None:
        self._strata: dict[Hashable, list[float]] = {}  # the count, the sum and the sum of squares

    @classmethod
    def of(cls, strata: Iterable[Floats]) -> Self:
        sample = cls()
        for place, values in enumerate(map(np.asarray, strata)):
            sample._strata[place] = [len(values), float(values.sum()), float(values @ values)]
        return sample

    def add(self, stratum: Hashable, value: float) -> None:
        sums = self._strata.get(stratum) or self._strata.setdefault(stratum, [0, 0.0, 0.0])
        sums[0] += 1
        sums[1] += value
        sums[2] += value * value

    def __len__(self) -> int:
        return int(sum(count for count, _, _ in self._strata.values()))

    def share(self, *, generated: bool, even: float = EVEN, confidence: float = CONFIDENCE) -> Estimate:
        """For values from 0 to 1. If the strata are `generated` maps, it speaks for maps of their kind."""
        count, mean, squares, freedom = self._spread(generated)
        if generated and len(self._strata) > 1:
            # A few maps can agree by luck, so allow that the next could differ from them by half the scale.
            centre, error = mean, math.sqrt(max(squares / freedom, (EVEN / count) ** 2) / count)
        else:
            # As in Agresti and Coull's interval, two even pairs are added, as unlike each other as can be,
            # so that a clean sweep or a run of draws is not taken for certainty.
            centre = (count * mean + 2 * even) / (count + 2)
            squares += count * (mean - centre) ** 2 + 2 * (even * (1 - even) + (centre - even) ** 2)
            error = math.sqrt(squares / (freedom + 2) / (count + 2))

        margin = t_quantile(freedom, confidence) * error
        low, high = max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0)
        more = None
        if low <= even <= high and not math.isclose(mean, even):
            reach = float(special.ndtri((1 + confidence) / 2) + special.ndtri(POWER))
            needed = max(math.ceil(count * (reach * error / (mean - even)) ** 2) - count, count)
            more = needed if needed <= _MOST_MORE * count else None
        return Estimate(mean, (low, high), more, t_test((centre - even) / error, freedom), even)

    def average(self, *, generated: bool) -> Average:
        """For values of any size: Student's interval."""
        count, mean, squares, freedom = self._spread(generated)
        if freedom == 0 or math.isclose(count * mean**2 + squares, count * mean**2, rel_tol=1e-12):
            return Average(mean, None)
        margin = t_quantile(freedom) * math.sqrt(squares / freedom / count)
        return Average(mean, (mean - margin, mean + margin))

    def _spread(self, generated: bool) -> tuple[int, float, float, int]:
        """The number of units, their mean, and their squared deviations with the degrees of freedom."""
        counts, sums, squares = np.array(list(self._strata.values())).T
        if (generated and len(counts) > 1) or counts.max() == 1:  # one pair a map shows no spread within maps
            means = sums / counts
            return len(means), float(means.mean()), float(means.var() * len(means)), len(means) - 1
        count, within = int(counts.sum()), float((squares - sums**2 / counts).sum())
        return count, float(sums.sum() / count), max(within, 0.0), count - len(counts)


def estimate_on_these_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval stratified by map. It claims nothing about other maps."""
    return Sample.of(scores).share(generated=False)


def estimate_on_such_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval on the means of at least two maps drawn at random. It speaks for maps of their kind."""
    return Sample.of(scores).share(generated=True)


def t_quantile(freedom: float, confidence: float = CONFIDENCE) -> float:
    """How many standard errors an interval reaches to each side."""
    return float(special.stdtrit(max(freedom, 1), (1 + confidence) / 2))


def t_test(statistic: float, freedom: float) -> float:
    return 2 * float(special.stdtr(max(freedom, 1), -abs(statistic)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjusted p-values: if those under 5% are believed, all are right 95% of the time."""
    order = np.argsort(p_values).astype(int)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]
