"""Telling a better child from a lucky one, in as few matches as can be.

Most children are worse than their champion, a few are much better, and there is no end of new ones. So each
child gets a sequential test (Wald, 1945) that gives up early: losing a good child by bad luck costs less than
finding out about every bad one. The few that keep ahead play on, until their gain is clear.

Children play the champion's own trials, which the champion plays only once. A match with the champion's
digest is the same match, so a child that changes few matches is measured with little noise.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.tables import Ints
from fieldcraft.lab.tuning.evaluation import SIDES, Training, Trial
from fieldcraft.lab.tuning.league.mutation import Child

# The pairs that a child has played by the end of each stage.
STAGES = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)

# Gains are in fitness, for a child that changes every match. For other children they shrink with the noise.
_PACE = 0.03  # the gain in each pair that a child must keep up: half of the gain that a race looks for
_SLACK = 0.25  # how far its total may fall behind that pace
_PAIR_VARIANCE = 0.09  # of a bot's fitness in one pair
_SURE = 2.4  # standard errors above zero, at which a gain wins the race
_LIKELY = 1.6  # the same, when the race cannot go on
_MIN_PAIRS_TO_WIN = 16

_MARGIN_WEIGHT = 0.25  # in the fitness, of the margin of kills, which is less noisy than the score
_CHAOS = 0.8  # the share of the champion's luck in a match that is lost when the match goes differently
_PRIOR_PAIRS = 4  # how many pairs' worth of evidence says that an opponent is an average one

# Every child is compared with the champion's mean, so an error in that mean would mislead every test.
_CHAMPION_PAIRS = 32  # at least
_CHAMPION_SHARE = 0.08  # of the pairs that its children have played
_CHAMPION_BUDGET_SHARE = 0.2  # of the pairs left, at most, unless a child needs more trials


@dataclass(eq=False)
class Player:
    """A bot, and its results on the champion's trials."""

    child: Child
    bot: Bot
    fired: Ints  # how often each of the bot's lines has fired
    fitness: dict[int, float] = field(default_factory=dict)  # by the trial's index
    digests: dict[int, tuple[str, ...]] = field(default_factory=dict)  # of each trial's matches
    differing: float = 0.0  # the share of its matches that are not the champion's
    gain: float = 0.0  # in fitness, over the champion
    noise: float = 1.0  # in one pair, beside that of a child that changes every match
    error: float = 1.0  # the standard error of `gain`

    @property
    def pairs(self) -> int:
        return len(self.fitness)

    @property
    def keeps_pace(self) -> bool:
        return self.differing > 0 and self.pairs * (self.gain / self.noise - _PACE) > -_SLACK


class Race:
    """Tests children against one champion, on as many of the endless `trials` as that takes."""

    def __init__(self, champion: Player, training: Training, trials: Iterator[Trial]) -> None:
        champion.fitness, champion.digests = {}, {}  # it won its old trials partly by luck
        self.champion = champion
        self._training = training
        self._new_trials = trials
        self._trials: list[Trial] = []  # that the champion has played
        self._expected: dict[Bot, float] = {}  # the champion's fitness against each opponent
        self._children_pairs = 0
        self._next_trial = 0  # at which the next heat starts, so that no trial decides every first stage

    def run(self, children: Sequence[Player]) -> Player | None:
        """Play one heat. Returns the child that has shown itself better than the champion, if one has."""
        wanted = _CHAMPION_PAIRS + int(_CHAMPION_SHARE * self._children_pairs)
        affordable = len(self._trials) + int(_CHAMPION_BUDGET_SHARE * self._training.pairs_left)
        self._extend(min(wanted, affordable))
        known = len(self._trials)
        first = self._next_trial if self._next_trial < known else 0
        self._next_trial = first + STAGES[1]
        order = [*range(first, known), *range(first), *range(known, STAGES[-1])]
        racing = list(children)
        for pairs in STAGES:
            while racing and not self.play(racing, order[:pairs]):
                if len(racing) == 1:
                    return _winner(racing, _LIKELY)
                racing.pop()
            # Of children that play alike, the first goes on.
            distinct = {tuple(p.digests.values()): p for p in reversed(racing) if p.keeps_pace}
            racing = sorted(distinct.values(), key=lambda player: -player.gain)
            if winner := _winner(racing, _SURE):
                return winner
        return _winner(racing, _LIKELY)

    def play(self, players: Sequence[Player], trials: Sequence[int]) -> bool:
        """Have `players` and the champion finish `trials`, and compare them. False if the budget is short."""
        new = [trial for trial in trials if trial not in players[0].fitness]
        needed = max(trials) + 1
        if len(players) * len(new) + max(needed - len(self._trials), 0) > self._training.pairs_left:
            return False
        self._extend(needed)
        self._record(players, new)
        self._children_pairs += len(players) * len(new)
        for player in players:
            self._compare(player)
        return True

    def replace_champion(self, player: Player) -> None:
        """Go on with a player that has played the first trials, and repeated the champion's matches."""
        self.champion = player
        del self._trials[player.pairs :]

    def _extend(self, count: int) -> None:
        """Have the champion play new trials, until it has played `count`."""
        if not (new := range(len(self._trials), count)):
            return
        self._trials += (next(self._new_trials) for _ in new)
        self._record([self.champion], new)
        by_opponent = defaultdict[Bot, list[float]](list)
        for index, fitness in self.champion.fitness.items():
            by_opponent[self._trials[index].opponent].append(fitness)
        mean = math.fsum(self.champion.fitness.values()) / count
        self._expected = {
            opponent: (math.fsum(each) + _PRIOR_PAIRS * mean) / (len(each) + _PRIOR_PAIRS)
            for opponent, each in by_opponent.items()
        }

    def _record(self, players: Sequence[Player], trials: Sequence[int]) -> None:
        """Play `trials`. Those with one opponent go together, since a game links each new pair of bots."""
        opponents = list(dict.fromkeys(self._trials[index].opponent for index in trials))
        trials = sorted(trials, key=lambda index: opponents.index(self._trials[index].opponent))
        evaluations = self._training.play([p.bot for p in players], [self._trials[n] for n in trials])
        for player, evaluation in zip(players, evaluations, strict=True):
            fitness = (1 - _MARGIN_WEIGHT) * evaluation.scores + _MARGIN_WEIGHT * evaluation.margins
            player.fired += evaluation.fired
            for index, trial in enumerate(trials):
                player.fitness[trial] = float(fitness[index])
                player.digests[trial] = evaluation.digests[SIDES * index : SIDES * (index + 1)]

    def _compare(self, player: Player) -> None:
        """Estimate the player's gain. The more its matches differ, the less it shares the champion's luck."""
        champion, pairs = self.champion, player.pairs
        different = sum(
            ours != theirs
            for trial, digests in player.digests.items()
            for ours, theirs in zip(digests, champion.digests[trial], strict=True)
        )
        player.differing = different / (SIDES * pairs)
        here = math.fsum(champion.fitness[trial] for trial in player.fitness)
        luck = here - math.fsum(self._expected[self._trials[trial].opponent] for trial in player.fitness)
        player.gain = (math.fsum(player.fitness.values()) - here + _CHAOS * player.differing * luck) / pairs
        player.noise = math.sqrt((different + 1) / (SIDES * pairs + 1))
        shared = player.differing / champion.pairs + (1 - player.differing) / pairs
        player.error = player.noise * math.sqrt(_PAIR_VARIANCE * (1 / pairs + shared))


def new_player(child: Child, bot: Bot) -> Player:
    return Player(child, bot, np.zeros(len(bot.lines), np.int64))


def _winner(racing: Sequence[Player], errors: float) -> Player | None:
    """The first player whose gain is over that many standard errors."""
    return next((p for p in racing if p.pairs >= _MIN_PAIRS_TO_WIN and p.gain > errors * p.error), None)
