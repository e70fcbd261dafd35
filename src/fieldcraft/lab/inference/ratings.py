"""Bradley-Terry ratings, with intervals that respect pairs and maps.

A team wins with a chance in proportion to the exponential of its bot's strength. For two teams that is
Bradley and Terry's model, and for more it is Luce's. The covariance is a sandwich: it takes the spread of the
results from the results themselves, so it stays honest where the model is wrong.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.lab.inference.estimates import Interval, t_quantile, t_test

PRIOR_DEVIATION = 2.0  # of a strength, in logits; it keeps the rating of a bot that never loses finite
ELO_PER_LOGIT = 400 / math.log(10)

_LONGEST_STEP, _PRECISION = 1.0, 1e-8  # logits
_MOST_STEPS = 100


@dataclass(frozen=True)
class Meetings:
    """The pairs that one line-up played."""

    bots: Ints  # each once
    seats: Ints  # how many teams each of them has
    rotations: int  # matches in a pair
    maps: Ints  # for each pair
    scores: Floats  # [pair, bot]; each row sums to 1


@dataclass(frozen=True)
class Ratings:
    """In logits, with a mean of zero."""

    strengths: Floats
    covariance: Floats
    freedom: float

    def interval(self, bot: int) -> Interval:
        margin = t_quantile(self.freedom) * math.sqrt(self.covariance[bot, bot])
        return float(self.strengths[bot] - margin), float(self.strengths[bot] + margin)

    def p(self, one: int, other: int) -> float:
        """Against the two being equally strong."""
        variance = self.covariance[one, one] + self.covariance[other, other] - 2 * self.covariance[one, other]
        return t_test((self.strengths[one] - self.strengths[other]) / math.sqrt(variance), self.freedom)


def rate(lineups: Sequence[Meetings], count: int, *, generated: bool) -> Ratings:
    """Rate `count` bots. If the maps are `generated`, the intervals speak for maps of their kind."""
    model = _Model(lineups, count)
    strengths = model.fit()
    maps = np.unique(np.concatenate([lineup.maps for lineup in lineups]))
    by_map = generated and len(maps) > 1
    spread, freedom = _between_maps(model, strengths, maps) if by_map else _within_maps(model, strengths)
    bread = (np.eye(count) - 1 / count) @ np.linalg.inv(model.curvature(strengths))
    return Ratings(strengths - strengths.mean(), bread @ (spread + model.prior) @ bread.T, freedom)


class _Model:
    """The negative log posterior. Line-ups are rows, padded to one width with bots that have no seat."""

    def __init__(self, lineups: Sequence[Meetings], count: int) -> None:
        self.lineups, self.count, self.prior = lineups, count, np.eye(count) / PRIOR_DEVIATION**2
        shape = len(lineups), max(len(lineup.bots) for lineup in lineups)
        self._bots, self._log_seats = np.zeros(shape, np.int64), np.full(shape, -np.inf)
        self._matches = np.array([lineup.rotations * len(lineup.maps) for lineup in lineups])
        self._points = np.zeros(count)
        for row, lineup in enumerate(lineups):
            self._bots[row, : len(lineup.bots)] = lineup.bots
            self._log_seats[row, : len(lineup.bots)] = np.log(lineup.seats)
            self._points[lineup.bots] += lineup.rotations * lineup.scores.sum(axis=0)

    def chances(self, strengths: Floats) -> Floats:
        return np.asarray(special.softmax(strengths[self._bots] + self._log_seats, axis=1))

    def fit(self) -> Floats:
        """Newton's method. The posterior has one peak, and short steps cannot overshoot it for long."""
        strengths = np.zeros(self.count)
        for _ in range(_MOST_STEPS):
            step = np.linalg.solve(self.curvature(strengths), self.slope(strengths))
            if (length := float(np.abs(step).max())) < _PRECISION:
                break
            strengths -= step * min(1, _LONGEST_STEP / length)
        return strengths

    def slope(self, strengths: Floats) -> Floats:
        expected = self._matches[:, None] * self.chances(strengths)
        return np.bincount(self._bots.flat, expected.flat, self.count) - self._points + self.prior @ strengths

    def curvature(self, strengths: Floats) -> Floats:
        blocks = self._matches[:, None, None] * _variances(self.chances(strengths))
        total = self.prior.copy()
        np.add.at(total, (self._bots[:, :, None], self._bots[:, None, :]), blocks)
        return total


def _variances(chances: Floats) -> Floats:
    """Of the points from one match, by the model."""
    variances: Floats = chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])
    return variances


def _within_maps(model: _Model, strengths: Floats) -> tuple[Floats, float]:
    """The covariance of the bots' points over new seeds. The model's own counts as one more pair."""
    spread, freedom = np.zeros((model.count, model.count)), 0
    for lineup, assumed in zip(model.lineups, _variances(model.chances(strengths)), strict=True):
        _, strata, sizes = np.unique(lineup.maps, return_inverse=True, return_counts=True)
        points, width = lineup.rotations * lineup.scores, len(lineup.bots)
        means = np.transpose([np.bincount(strata, column) / sizes for column in points.T])
        deviations, seen = points - means[strata], len(points) - len(sizes)
        squares = deviations.T @ deviations + lineup.rotations * assumed[:width, :width]
        spread[np.ix_(lineup.bots, lineup.bots)] += len(points) * squares / (seen + 1)
        freedom += seen + 1
    return spread, freedom * 2 / model.count  # a difference of two bots rests on their own pairs


def _between_maps(model: _Model, strengths: Floats, maps: Ints) -> tuple[Floats, float]:
    """The covariance of the bots' points over new maps. A little is added, since maps can agree by luck."""
    surprises = np.zeros((len(maps), model.count))
    for lineup, chances in zip(model.lineups, model.chances(strengths), strict=True):
        surprise = lineup.rotations * (lineup.scores - chances[: len(lineup.bots)])
        np.add.at(surprises, (np.searchsorted(maps, lineup.maps)[:, None], lineup.bots), surprise)
    assumed = model.curvature(strengths) - model.prior
    return len(maps) * np.cov(surprises.T) + assumed / len(maps), len(maps) - 1
