import numpy as np
import pytest
from scipy.optimize import linprog

import fieldcraft as fc
from fieldcraft.lab.tuning.league.population import Population, minimax_mixture


def test_the_mixture_of_rock_paper_scissors_with_unequal_stakes():
    """Each choice is played in proportion to the stake between the other two."""
    gains = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])
    assert minimax_mixture(0.5 + gains / 10) == pytest.approx([3 / 6, 2 / 6, 1 / 6], abs=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_the_mixture_holds_the_best_row_as_low_as_a_linear_program_does(seed):
    scores = np.random.default_rng(seed).random((6, 9))
    least = linprog([0] * 9 + [1], np.c_[scores, -np.ones(6)], np.zeros(6), [[1] * 9 + [0]], [1]).fun
    weights = minimax_mixture(scores)
    assert (weights.sum(), (scores @ weights).max()) == pytest.approx((1, least), abs=0.002)


def test_the_strongest_bot_leads_and_a_beaten_opponent_is_not_forgotten(fishing, training):
    source = fc.load_bot("angler").source
    poor, fair, best = (fc.compile_bot(source.replace("360", least)) for least in ("900", "500", "300"))
    population = Population(training(fishing, [poor], 200))
    assert population.mixture() == [(poor, 1)]
    assert [population.add(bot, 30) for bot in (best, fair, fair)] == [best] * 3  # the leader
    bots, weights = zip(*population.mixture(), strict=True)
    assert (bots, sum(weights)) == ((poor, best, fair), pytest.approx(1))
    assert weights[1] > 0.45 > 0.05 > weights[2]
    assert weights[0] >= 0.35


def test_an_exploiter_is_played_most_but_does_not_lead(fishing, training):
    source = fc.load_bot("angler").source
    poor, fair, best = (fc.compile_bot(source.replace("360", least)) for least in ("900", "500", "300"))
    population = Population(training(fishing, [poor], 200))
    assert population.add(fair, 30) == fair
    assert population.add(best, 30, may_lead=False) == fair
    assert max(population.mixture(), key=lambda entry: entry[1])[0] == best
