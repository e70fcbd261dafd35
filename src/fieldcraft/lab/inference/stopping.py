"""Stopping a comparison as soon as it is settled, without the false verdicts that peeking brings.

This is testing by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
betting"). Gamblers stake a fixed part of their wealth on A in every pair, at odds that are fair if the bots
are equal. Then, by Ville's inequality, their mean wealth ever grows k-fold with a chance of 1/k at most,
however often we look. Others bet on B. What they leave of the 5% goes to an ordinary test after the last
pair, so a comparison that does not stop early has lost little power.

Listed maps are played in turn, and we look only after whole rounds. A bot that wins on one map what it loses
on another then gains a gambler nothing, since a product of factors is at most their mean to that power.
"""

import math
from collections.abc import Sequence

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.inference.estimates import CONFIDENCE, EVEN, RISK, Estimate, Sample

EARLY_RISK = 0.02  # of a false verdict before the end
LAST_CONFIDENCE = CONFIDENCE + EARLY_RISK

_STAKES = 0.9 / 2 ** np.arange(5)  # bold gamblers find a large difference soon, and timid ones a small one
_GOAL = 2 / EARLY_RISK  # half of the risk is for each bot
_NEAR_ZERO = 1e-9


class Gamblers:
    """They are shown the scores in the order of the schedule."""

    def __init__(self) -> None:
        self._log_wealth = np.zeros((2, len(_STAKES)))  # of those who back A, and B

    def settle(self, scores: Sequence[float]) -> bool:
        """Take one score for each listed map, or one generated map's mean. Returns whether to stop."""
        self._log_wealth += _log_gain(np.array([scores, np.subtract(1, scores)]), EVEN)
        return bool(_log_mean(self._log_wealth).max() > math.log(_GOAL))


def estimate_after_peeking(scores: Sequence[Floats], *, generated: bool, stopped: bool) -> Estimate:
    """For a comparison that was allowed to stop early, whether or not it `stopped`. `scores` are by map."""
    if not stopped:
        return Sample.of(scores).share(generated=generated, confidence=LAST_CONFIDENCE)
    units = np.array([row.mean() for row in scores]) if generated else np.concatenate(scores)
    log_wealth = float(_log_mean(_log_gain(np.array([units, 1 - units]), EVEN)).max())
    p = min(math.exp(-log_wealth) * _GOAL * RISK, 1.0)
    return Estimate(float(units.mean()), (_least_mean(units), 1 - _least_mean(1 - units)), None, p)


def _least_mean(units: Floats) -> float:
    """At the odds of any lower mean, the gamblers would have reached their goal."""
    from scipy import optimize  # slow to import, and most comparisons do not stop early

    def surplus(mean: float) -> float:
        return float(_log_mean(_log_gain(units, mean))) - math.log(_GOAL)

    return float(optimize.brentq(surplus, _NEAR_ZERO, 1)) if surplus(_NEAR_ZERO) > 0 else 0.0


def _log_gain(scores: Floats, mean: float) -> Floats:
    """For each stake, over the last axis of `scores`, at odds that are fair if `mean` is true."""
    gains: Floats = np.log1p(_STAKES[:, None] * (scores[..., None, :] / mean - 1)).sum(axis=-1)
    return gains


def _log_mean(log_wealth: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(log_wealth, axis=-1) - math.log(len(_STAKES)))
