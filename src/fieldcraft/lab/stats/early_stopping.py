"""The sequential test behind `--stop-early`, which stays valid however often the results are looked at.

This is testing by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
betting"). In every pair a fixed fraction of some wealth is bet on bot A, at odds that are fair if the bots
are equal. The mean wealth over several fractions is then a martingale, so by Ville's inequality it ever grows
k-fold with probability at most 1/k. A second martingale bets on B. The rest of the 5% significance level goes
to an ordinary test after the last pair, so a comparison that does not stop early loses little power.

With a margin, two more martingales test for equivalence, as two one-sided tests: one bets on A at odds that
are fair if A scores 0.5 - margin, and the other does the same for B. When both have grown enough, the
confidence interval lies within the margin. Such a stop names no better bot, so it adds no false verdicts.

Listed maps are played in turn, and the test looks only after a whole round of them. So a bot that wins on one
map what it loses on another gains no wealth: a product of n factors is at most their mean to the power n.
"""

import math
from collections.abc import Sequence

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.stats.intervals import ALPHA, CONFIDENCE, EVEN_SCORE, Estimate, StratifiedSample

EARLY_ALPHA = 0.02  # the probability of a false verdict before the last pair
FINAL_CONFIDENCE = CONFIDENCE + EARLY_ALPHA  # of the interval after the last pair

_BET_FRACTIONS = 0.9 / 2 ** np.arange(5)  # large bets detect a large lead soon, and small bets a small lead
_WEALTH_THRESHOLD = 2 / EARLY_ALPHA  # half of EARLY_ALPHA is spent on each bot
_NEAR_ZERO = 1e-9


class SequentialTest:
    """A two-sided test that two bots are equal. Give it bot A's scores in the order of the schedule."""

    def __init__(self, margin: float | None = None) -> None:
        """With a `margin`, the test also stops when A's score is surely within that much of 0.5."""
        self._margin = margin
        self._log_wealth = np.zeros((2, len(_BET_FRACTIONS)))  # [bot that is bet on, fraction]
        self._log_wealth_at_margin = np.zeros_like(self._log_wealth)

    def update(self, scores: Sequence[float]) -> bool:
        """Add one pair's score for each listed map, or one generated map's mean. Return whether to stop."""
        by_bot = np.array([scores, np.subtract(1, scores)])
        self._log_wealth += _log_gain(by_bot, EVEN_SCORE)
        if self._margin is not None:
            self._log_wealth_at_margin += _log_gain(by_bot, EVEN_SCORE - self._margin)
            if _log_mean(self._log_wealth_at_margin).min() > math.log(_WEALTH_THRESHOLD):
                return True
        return bool(_log_mean(self._log_wealth).max() > math.log(_WEALTH_THRESHOLD))


def estimate_sequential(scores: Sequence[Floats], *, generated: bool, stopped: bool) -> Estimate:
    """Estimate the score in a run that might stop early, whether or not it `stopped`. `scores` are by map."""
    if not stopped:
        return StratifiedSample.of(scores).estimate_score(generated=generated, confidence=FINAL_CONFIDENCE)
    units = np.array([row.mean() for row in scores]) if generated else np.concatenate(scores)
    log_wealth = float(_log_mean(_log_gain(np.array([units, 1 - units]), EVEN_SCORE)).max())
    p = min(math.exp(-log_wealth) * _WEALTH_THRESHOLD * ALPHA, 1.0)
    return Estimate(float(units.mean()), (_lower_limit(units), 1 - _lower_limit(1 - units)), None, p)


def _lower_limit(scores: Floats) -> float:
    """The lower confidence limit: the test would have rejected any lower mean."""
    from scipy import optimize  # slow to import, and most comparisons do not stop early

    def excess(mean: float) -> float:
        return float(_log_mean(_log_gain(scores, mean))) - math.log(_WEALTH_THRESHOLD)

    return float(optimize.brentq(excess, _NEAR_ZERO, 1)) if excess(_NEAR_ZERO) > 0 else 0.0


def _log_gain(scores: Floats, mean: float) -> Floats:
    """The log growth of wealth for each bet fraction over the last axis of `scores`, at odds of `mean`."""
    return np.asarray(np.log1p(_BET_FRACTIONS[:, None] * (scores[..., None, :] / mean - 1)).sum(axis=-1))


def _log_mean(log_wealth: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(log_wealth, axis=-1) - math.log(len(_BET_FRACTIONS)))
