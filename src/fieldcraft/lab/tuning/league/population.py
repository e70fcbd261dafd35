"""The bots of a league, their scores against each other, and the mixture that the next round plays."""

import math
from collections.abc import Sequence

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats
from fieldcraft.lab.tuning.evaluation import Training, Trial
from fieldcraft.lab.tuning.league.local_search import Mixture

# The equilibrium alone is often a single bot, and a search against one bot learns that bot's faults.
_EQUILIBRIUM_SHARE, _HARD_SHARE, _GIVEN_SHARE = 0.15, 0.5, 0.35
_LATEST_ALLOWANCE = 1.0  # over the root of its pairs: by how much an earlier bot must be safer, to lead
_REGRET_STEPS = 300


class Population:
    """The opponents that were given, and the league's own bots, each of which has played all before it."""

    def __init__(self, training: Training) -> None:
        self._training = training
        self._bots = list(training.opponents)
        self._scores: dict[tuple[int, int], float] = {}  # of one bot against another, by their indices
        self._own: list[int] = []  # the indices of the league's own bots
        self._contenders: list[int] = []  # and of those among them that may lead
        self._leader = 0

    def add(self, bot: Bot, pairs: int, *, may_lead: bool = True) -> Bot:
        """Let `bot` in, spending about `pairs` pairs on its scores, and return the league's leader.

        The best answer to a mixture may beat most of it and always lose to the rest. Such a bot is a useful
        opponent, but a poor result. So the leader is the bot whose losses have the least root mean square.
        """
        training = self._training
        each = min(max(pairs // len(self._bots), 1), training.pairs_left // len(self._bots))
        if any(self._bots[index].source == bot.source for index in self._contenders):
            return self._bots[self._leader]
        if not each:
            return bot if may_lead else self._bots[self._leader]
        new, arenas = len(self._bots), training.arenas
        trials = [
            Trial(
                arenas[(new * each + pair) % len(arenas)], other, derive_key(training.key, new, index, pair)
            )
            for index, other in enumerate(self._bots)
            for pair in range(each)
        ]
        [evaluation] = training.play([bot], trials)
        for index, score in enumerate(evaluation.scores.reshape(new, each).mean(axis=1).tolist()):
            score = (score * each + 0.5) / (each + 1)  # as if one more pair were drawn: few pairs say little
            self._scores[new, index] = score
            self._scores[index, new] = 1 - score
        self._scores[new, new] = 0.5
        self._bots.append(bot)
        self._own.append(new)
        if not may_lead:
            return self._bots[self._leader]
        self._contenders.append(new)
        given = len(training.opponents)
        squares = (1 - self._scores_of(self._contenders)) ** 2
        risks = np.sqrt(
            _GIVEN_SHARE * squares[:, :given].mean(axis=1)
            + (1 - _GIVEN_SHARE) * squares[:, given:].mean(axis=1)
        )
        risks[-1] -= _LATEST_ALLOWANCE / math.sqrt(len(trials))
        self._leader = self._contenders[int(risks.argmin())]
        return self._bots[self._leader]

    def mixture(self) -> Mixture:
        """A blend of the opponents that hold the league's bots lowest, and those that trouble the leader."""
        count, given = len(self._bots), len(self._training.opponents)
        if not self._own:
            return [(bot, 1 / count) for bot in self._bots]
        scores = self._scores_of(self._own)
        hard = (1 - scores[self._own.index(self._leader)]) ** 2
        weights = _EQUILIBRIUM_SHARE * minimax_mixture(scores) + _HARD_SHARE * hard / hard.sum()
        weights[:given] += _GIVEN_SHARE * hard[:given] / hard[:given].sum()
        return list(zip(self._bots, weights.tolist(), strict=True))

    def _scores_of(self, rows: Sequence[int]) -> Floats:
        """The scores of some of the league's own bots, against each bot."""
        return np.array([[self._scores[row, column] for column in range(len(self._bots))] for row in rows])


def minimax_mixture(scores: Floats) -> Floats:
    """The weights of the columns that hold the best row lowest, by regret matching+ (Tammelin, 2014)."""
    row_regrets, column_regrets = (np.zeros(size) for size in scores.shape)
    total = np.zeros(scores.shape[1])
    for step in range(1, _REGRET_STEPS + 1):
        gains = (scores * _normalised(column_regrets)).sum(axis=1)
        row_regrets = np.maximum(row_regrets + gains - (gains * _normalised(row_regrets)).sum(), 0)
        losses = (scores.T * _normalised(row_regrets)).sum(axis=1)
        column_regrets = np.maximum(column_regrets + (losses * _normalised(column_regrets)).sum() - losses, 0)
        total += step * _normalised(column_regrets)
    return _normalised(total)


def _normalised(weights: Floats) -> Floats:
    total = weights.sum()
    return weights / total if total > 0 else np.full(len(weights), 1 / len(weights))
