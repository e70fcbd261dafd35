"""Bradley-Terry ratings, with confidence intervals that allow for clustering by pair and by map.

A team wins with a probability proportional to the exponential of its bot's strength. For two teams that is
the Bradley-Terry model, and for more it is Luce's. The covariance is a sandwich estimate: it takes the
variance of the results from the results themselves, so it stays valid where the model is wrong.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.lab.stats.intervals import Interval, t_p_value, t_quantile

PRIOR_DEVIATION = 2.0  # of a strength, in logits; it keeps the rating of a bot that never loses finite
ELO_PER_LOGIT = 400 / math.log(10)

_MAX_NEWTON_STEP = 1.0  # logits
_TOLERANCE = 1e-8  # logits
_MAX_ITERATIONS = 100


@dataclass(frozen=True)
class LineupScores:
    """The scores of all the pairs that one line-up played."""

    bots: Ints  # the different bots in the line-up
    team_counts: Ints  # how many teams each of `bots` controls
    rotations: int  # matches in a pair
    maps: Ints  # the map of each pair
    scores: Floats  # [pair, bot]; each row sums to 1
    # [bot, bot]: sums of products of deviations within maps, beyond those in `scores`. Only the unpaired
    # matches of a CSV file have any, since `scores` holds just their means.
    scatter: Floats | None = None

    def scatter_of(self, columns: Sequence[int]) -> float:
        """The part of the squared deviations that `scores` lacks, for the joint score of some of the bots."""
        return 0.0 if self.scatter is None else float(self.scatter[np.ix_(columns, columns)].sum())


@dataclass(frozen=True)
class Ratings:
    """The fitted strengths of the bots, and their uncertainty."""

    strengths: Floats  # in logits, with a mean of zero
    covariance: Floats  # of `strengths`
    dof: float  # the degrees of freedom of `covariance`

    def interval(self, bot: int) -> Interval:
        """The confidence interval of a bot's strength, in logits."""
        margin = t_quantile(self.dof) * math.sqrt(self.covariance[bot, bot])
        return float(self.strengths[bot] - margin), float(self.strengths[bot] + margin)

    def p_value(self, a: int, b: int) -> float:
        """The two-sided p-value of the hypothesis that bots `a` and `b` are equally strong."""
        variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        return t_p_value((self.strengths[a] - self.strengths[b]) / math.sqrt(variance), self.dof)


def fit_ratings(lineups: Sequence[LineupScores], count: int, *, generated: bool) -> Ratings:
    """Rate `count` bots. If the maps are `generated`, the intervals hold for maps of their kind."""
    model = _Posterior(lineups, count)
    strengths = model.fit()
    maps = np.unique(np.concatenate([lineup.maps for lineup in lineups]))
    by_map = generated and len(maps) > 1
    meat, dof = _between_maps(model, strengths, maps) if by_map else _within_maps(model, strengths)
    bread = (np.eye(count) - 1 / count) @ np.linalg.inv(model.hessian(strengths))
    return Ratings(strengths - strengths.mean(), bread @ (meat + model.prior) @ bread.T, dof)


class _Posterior:
    """The negative log posterior. Each line-up is a row, padded to one width with bots that have no team."""

    def __init__(self, lineups: Sequence[LineupScores], count: int) -> None:
        self.lineups = lineups
        self.count = count
        self.prior = np.eye(count) / PRIOR_DEVIATION**2  # the precision matrix
        self._bots = np.zeros((len(lineups), max(len(lineup.bots) for lineup in lineups)), np.int64)
        self._log_teams = np.full(self._bots.shape, -np.inf)
        self._matches = np.array([lineup.rotations * len(lineup.maps) for lineup in lineups])
        self._points = np.zeros(count)
        for row, lineup in enumerate(lineups):
            self._bots[row, : len(lineup.bots)] = lineup.bots
            self._log_teams[row, : len(lineup.bots)] = np.log(lineup.team_counts)
            self._points[lineup.bots] += lineup.rotations * lineup.scores.sum(axis=0)

    def win_chances(self, strengths: Floats) -> Floats:
        logits = strengths[self._bots] + self._log_teams
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def fit(self) -> Floats:
        """Find the mode by Newton's method. The posterior is log-concave, so limited steps converge."""
        strengths = np.zeros(self.count)
        for _ in range(_MAX_ITERATIONS):
            step = np.linalg.solve(self.hessian(strengths), self.gradient(strengths))
            if (length := float(np.abs(step).max())) < _TOLERANCE:
                break
            strengths -= step * min(1, _MAX_NEWTON_STEP / length)
        return strengths

    def gradient(self, strengths: Floats) -> Floats:
        expected = self._matches[:, None] * self.win_chances(strengths)
        return np.bincount(self._bots.flat, expected.flat, self.count) - self._points + self.prior @ strengths

    def hessian(self, strengths: Floats) -> Floats:
        blocks = self._matches[:, None, None] * self.match_covariances(strengths)
        total = self.prior.copy()
        np.add.at(total, (self._bots[:, :, None], self._bots[:, None, :]), blocks)
        return total

    def match_covariances(self, strengths: Floats) -> Floats:
        """For each line-up, the model's covariance matrix of the bots' points in one match."""
        chances = self.win_chances(strengths)
        return np.asarray(chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :]))


def _within_maps(model: _Posterior, strengths: Floats) -> tuple[Floats, float]:
    """The covariance of the bots' points over new seeds. The model's covariance counts as one more pair."""
    covariance = np.zeros((model.count, model.count))
    dof = 0
    for lineup, assumed in zip(model.lineups, model.match_covariances(strengths), strict=True):
        _, strata, sizes = np.unique(lineup.maps, return_inverse=True, return_counts=True)
        points = lineup.rotations * lineup.scores
        means = np.transpose([np.bincount(strata, column) / sizes for column in points.T])
        deviations = points - means[strata]
        squares = deviations.T @ deviations + lineup.rotations * assumed[: points.shape[1], : points.shape[1]]
        if lineup.scatter is not None:
            squares += lineup.rotations**2 * lineup.scatter
        lineup_dof = len(points) - len(sizes) + 1
        covariance[np.ix_(lineup.bots, lineup.bots)] += len(points) * squares / lineup_dof
        dof += lineup_dof
    return covariance, dof * 2 / model.count  # the difference of two bots depends only on their own pairs


def _between_maps(model: _Posterior, strengths: Floats, maps: Ints) -> tuple[Floats, float]:
    """The covariance of the bots' points over new maps, plus a little, since a few maps can agree by luck."""
    residuals = np.zeros((len(maps), model.count))
    for lineup, chances in zip(model.lineups, model.win_chances(strengths), strict=True):
        residual = lineup.rotations * (lineup.scores - chances[: len(lineup.bots)])
        np.add.at(residuals, (np.searchsorted(maps, lineup.maps)[:, None], lineup.bots), residual)
    assumed = model.hessian(strengths) - model.prior
    return len(maps) * np.cov(residuals.T) + assumed / len(maps), len(maps) - 1
