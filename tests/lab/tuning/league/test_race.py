"""The race, on coins: bots that win a known share of their matches."""

from collections import namedtuple
from itertools import count

import numpy as np

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.lab.tuning.evaluation import Evaluation, Training, Trial
from fieldcraft.lab.tuning.league.race import STAGES, Race, new_player

# Coins with one name toss alike. A coin also wins every nth trial outright, if `bonus` is n.
Coin = namedtuple("Coin", "name chance bonus lines", defaults=(0, ()))


class Tosses:
    """Stands in for an `Evaluator`."""

    def evaluate(self, bots, trials):
        return [self._evaluation(bot, trials) for bot in bots]

    def _evaluation(self, coin, trials):
        scores, digests = [], []
        for trial in trials:
            is_bonus = coin.bonus and trial.seed % coin.bonus == 0
            wins = sum(derive_key(coin.name, trial.seed, side) % 100 < 100 * coin.chance for side in range(2))
            scores.append(1 if is_bonus else wins / 2)
            digests += [f"{coin.name} {bool(is_bonus)}"] * 2
        scores = np.array(scores, float)
        return Evaluation(scores, scores, np.zeros(0, np.int64), tuple(digests))


def heat(champion, children, pairs=100_000):
    """The coin that wins, and the players."""
    trials = (Trial(None, "opponent", seed) for seed in count())
    race = Race(new_player(None, champion), Training(Tosses(), [], [], pairs, key=0), trials)
    players = [new_player(None, coin) for coin in children]
    winner = race.run(players)
    return winner and winner.bot, players


def winning_share(chance):
    return np.mean([heat(Coin(2 * n, 0.5), [Coin(2 * n + 1, chance)])[0] is not None for n in range(200)])


def test_a_better_child_often_wins_an_equal_one_seldom_and_a_worse_one_hardly_ever():
    assert winning_share(0.65) > 0.5
    assert winning_share(0.5) < 0.05
    assert winning_share(0.45) < 0.015


def test_a_bad_child_costs_few_pairs():
    _, players = heat(Coin(0, 0.5), [Coin(name, 0.2) for name in range(1, 100)])
    assert np.mean([player.pairs for player in players]) < 5


def test_a_child_that_repeats_the_champion_or_a_sibling_leaves_at_once():
    winner, (copy, first, twin) = heat(Coin(0, 0.5), [Coin(0, 0.5), Coin(1, 1), Coin(1, 1)])
    assert (winner, copy.pairs, twin.pairs) == (Coin(1, 1), STAGES[0], STAGES[0])
    assert first.pairs > STAGES[0]


def test_a_small_gain_is_found_if_the_other_matches_are_the_champions():
    """Winning one trial in 12 outright is worth 4 points."""
    assert np.mean([heat(Coin(name, 0.5), [Coin(name, 0.5, 12)])[0] is not None for name in range(40)]) > 0.6


def test_a_race_keeps_to_a_budget_that_ends_at_any_stage():
    """`Training.play` asserts it."""
    children = [Coin(name, 1) for name in range(1, 5)]
    winners = [heat(Coin(0, 0.2), children, pairs)[0] for pairs in range(120)]
    assert winners[0] is None
    assert winners[-1] in children
