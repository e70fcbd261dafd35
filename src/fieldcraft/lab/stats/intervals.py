"""Confidence intervals and p-values for scores. docs/statistics.md explains the choice of methods.

The unit of observation is a pair: one map and seed, played with the teams in every rotation. A bot's score in
a pair, from 0 to 1, is the mean of its points in those matches.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal, Self

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.stats import student_t

CONFIDENCE = 0.95
ALPHA = 1 - CONFIDENCE  # the significance level
POWER = 0.8  # the probability that playing `Estimate.more_needed` further pairs gives a verdict
EVEN_SCORE = 0.5  # the expected score of either of two equal bots

_MAX_SAMPLE_GROWTH = 20  # a lead that needs this many times more data is too noisy to estimate a sample size

Verdict = Literal["a", "b", "undecided"]  # significantly above the even score, significantly below, or not
Interval = tuple[float, float]  # the lower and upper confidence limits


@dataclass(frozen=True)
class Estimate:
    """A mean score with its confidence interval, tested against the score of an equal bot."""

    score: float  # the share of the points, from 0 to 1
    interval: Interval  # the confidence interval of `score`
    more_needed: int | None  # further pairs, or generated maps, for a verdict; None if decided or a tiny lead
    p: float  # the two-sided p-value of the hypothesis that the true score is `even`
    even: float = EVEN_SCORE  # the expected score of a bot that is as good as its opponents

    @property
    def verdict(self) -> Verdict:
        """The verdict: "a" if the interval is above `even`, "b" if it is below, and otherwise "undecided"."""
        low, high = self.interval
        return "a" if low > self.even else "b" if high < self.even else "undecided"

    def verdict_at(self, corrected_p: float) -> Verdict:
        """The verdict, or "undecided" if the p-value corrected for multiple comparisons is 5% or more."""
        return self.verdict if corrected_p < ALPHA else "undecided"


@dataclass(frozen=True)
class Average:
    """The mean of a quantity that is not a score, such as kills, with its confidence interval."""

    mean: float  # in the quantity's own unit
    interval: Interval | None  # at 95%; None if all values were equal, which leaves the variance unknown


@dataclass(slots=True)
class RunningSums:
    """The sums that give the mean and variance of a stream of values."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0  # the sum of the squared values

    def add(self, value: float) -> None:
        """Count one more value."""
        self.count += 1
        self.total += value
        self.squares += value * value

    def __add__(self, other: "RunningSums") -> "RunningSums":
        return RunningSums(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        """The mean of the values so far."""
        return self.total / self.count


class StratifiedSample:
    """A sample of one value per pair, kept as running sums for each stratum. A stratum is usually a map."""

    def __init__(self) -> None:
        self.strata = defaultdict[Hashable, RunningSums](RunningSums)
        self.scatter = 0.0  # squared deviations within strata, beyond those of the values themselves

    @classmethod
    def of(cls, strata: Iterable[Floats], scatter: float = 0.0) -> Self:
        """Build a sample from one array of values for each stratum."""
        sample = cls()
        sample.scatter = scatter
        for index, values in enumerate(map(np.asarray, strata)):
            sample.strata[index] = RunningSums(len(values), float(values.sum()), float(values @ values))
        return sample

    def estimate_score(
        self, *, generated: bool, even: float = EVEN_SCORE, confidence: float = CONFIDENCE
    ) -> Estimate:
        """A t-interval for values from 0 to 1, tested against the score `even`.

        If the strata are `generated` maps, the interval is on their means and holds for maps of their kind.
        Otherwise it is a stratified interval on pairs, and holds for these strata only.
        """
        count, mean, squares, dof = self._moments(generated)
        if generated and len(self.strata) > 1:
            # A few maps can agree by luck. The floor on the variance allows for one that differs by 0.5.
            centre = mean
            error = math.sqrt(max(squares / dof, (EVEN_SCORE / count) ** 2) / count)
        else:
            # As in the Agresti-Coull interval, add two pseudo-observations with an even mean and the largest
            # variance, so that all wins or all draws do not give an interval of zero width.
            centre = (count * mean + 2 * even) / (count + 2)
            squares += count * (mean - centre) ** 2 + 2 * (even * (1 - even) + (centre - even) ** 2)
            error = math.sqrt(squares / (dof + 2) / (count + 2))

        margin = t_quantile(dof, confidence) * error
        low, high = max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0)
        more_needed = None
        if low <= even <= high and not math.isclose(mean, even):
            z_sum = sum(map(NormalDist().inv_cdf, ((1 + confidence) / 2, POWER)))
            needed = max(math.ceil(count * (z_sum * error / (mean - even)) ** 2) - count, count)
            more_needed = needed if needed <= _MAX_SAMPLE_GROWTH * count else None
        return Estimate(mean, (low, high), more_needed, t_p_value((centre - even) / error, dof), even)

    def estimate_mean(self, *, generated: bool) -> Average:
        """Student's t-interval, for values of any size. `generated` is as in `estimate_score`."""
        count, mean, squares, dof = self._moments(generated)
        if dof == 0 or math.isclose(count * mean**2 + squares, count * mean**2, rel_tol=1e-12):
            return Average(mean, None)
        margin = t_quantile(dof) * math.sqrt(squares / dof / count)
        return Average(mean, (mean - margin, mean + margin))

    def _moments(self, generated: bool) -> tuple[int, float, float, int]:
        """The sample size, the mean, the sum of squared deviations, and its degrees of freedom."""
        counts, sums, squares = np.array([(s.count, s.total, s.squares) for s in self.strata.values()]).T
        if (generated and len(counts) > 1) or counts.max() == 1:  # one pair per map has no variance within it
            means = sums / counts
            return len(means), float(means.mean()), float(means.var() * len(means)), len(means) - 1
        count = int(counts.sum())
        within = float((squares - sums**2 / counts).sum()) + self.scatter
        return count, float(sums.sum() / count), max(within, 0.0), count - len(counts)


def estimate_on_listed_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval stratified by map, from each map's pair scores. It claims nothing about other maps."""
    return StratifiedSample.of(scores).estimate_score(generated=False)


def estimate_on_generated_maps(scores: Sequence[Floats]) -> Estimate:
    """A t-interval on the mean scores of two or more random maps. It holds for maps of their kind."""
    return StratifiedSample.of(scores).estimate_score(generated=True)


def estimate_side_score(pairs: RunningSums) -> Estimate:
    """Estimate team 0's score on one map, from its score in each pair.

    The p-value is that of a score test, which takes the variance about 0.5. A run may test many maps with a
    few pairs each, and so far out in the tail the interval's own p-value would be too small.
    """
    sample = StratifiedSample()
    sample.strata[0] = pairs
    lead = pairs.total - pairs.count * EVEN_SCORE
    squares = pairs.squares - 2 * EVEN_SCORE * pairs.total + pairs.count * EVEN_SCORE**2
    p = t_p_value(lead / math.sqrt(squares), pairs.count - 1) if squares > 0 else 1.0
    return replace(sample.estimate_score(generated=False), p=p)


def t_quantile(dof: float, confidence: float = CONFIDENCE) -> float:
    """The half-width of a t-interval with `dof` degrees of freedom, in standard errors."""
    return student_t.two_sided_quantile(confidence, max(dof, 1))


def t_p_value(statistic: float, dof: float) -> float:
    """The two-sided p-value of a t statistic with `dof` degrees of freedom."""
    return student_t.two_sided_tail(float(statistic), max(dof, 1))


def holm_adjust(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjusted p-values. Rejecting those under 5% keeps the family-wise error rate at 5%."""
    order = np.argsort(p_values).astype(int)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]
