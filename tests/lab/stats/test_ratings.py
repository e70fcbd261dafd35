from itertools import combinations

import choix
import numpy as np
import pytest
from scipy import special

from fieldcraft.lab.stats.ratings import PRIOR_DEVIATION, LineupScores, fit_ratings

PENALTY = 1 / (2 * PRIOR_DEVIATION**2)  # our prior, in choix's terms


def round_robin(random, strengths, teams, pairs, maps=1, map_effect=0.0):
    """Simulate a round robin. Return its line-ups' scores, and each match as a winner and the losers."""
    map_strengths = strengths + random.normal(0, map_effect, (maps, len(strengths)))
    lineups, matches = [], []
    for bots in map(np.array, combinations(range(len(strengths)), teams)):
        pair_maps = np.repeat(np.arange(maps), pairs)
        wins = random.multinomial(teams, special.softmax(map_strengths[pair_maps][:, bots], axis=1))
        lineups.append(LineupScores(bots, np.ones(teams, int), teams, pair_maps, wins / teams))
        for bot, count in zip(bots, wins.sum(axis=0), strict=True):
            matches += [(bot, [other for other in bots if other != bot])] * count
    return lineups, matches


def test_ratings_of_two_teams_agree_with_choix():
    lineups, matches = round_robin(np.random.default_rng(0), np.linspace(-2, 2, 7), teams=2, pairs=6)
    expected = choix.opt_pairwise(7, [(winner, loser) for winner, (loser,) in matches], PENALTY, tol=1e-10)
    assert fit_ratings(lineups, 7, generated=False).strengths == pytest.approx(expected, abs=1e-5)


def test_ratings_of_three_teams_agree_with_choix():
    lineups, matches = round_robin(np.random.default_rng(1), np.linspace(-1, 1, 5), teams=3, pairs=5)
    expected = choix.opt_top1(5, matches, PENALTY, tol=1e-10)
    assert fit_ratings(lineups, 5, generated=False).strengths == pytest.approx(expected, abs=1e-5)


def test_a_bot_with_two_teams_of_three_that_wins_two_thirds_is_no_better():
    scores = np.tile([1 / 3, 2 / 3], (10, 1))
    lineup = LineupScores(np.arange(2), np.array([1, 2]), 3, np.zeros(10, int), scores)
    assert fit_ratings([lineup], 2, generated=False).strengths == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("pairs", [1, 100_000])
def test_a_bot_that_never_loses_has_a_finite_rating_and_an_interval_of_some_width(pairs):
    lineup = LineupScores(
        np.arange(2), np.ones(2, int), 2, np.zeros(pairs, int), np.tile([1.0, 0.0], (pairs, 1))
    )
    ratings = fit_ratings([lineup], 2, generated=False)
    low, high = ratings.interval(0)
    assert 0 < ratings.strengths[0] < 10
    assert 0.2 < high - low < 50


def test_intervals_cover_the_truth_only_if_they_respect_generated_maps():
    random, truth, covered = np.random.default_rng(2), np.linspace(-0.3, 0.3, 4), {True: [], False: []}
    for _ in range(200):
        lineups, _ = round_robin(random, truth, teams=2, pairs=25, maps=8, map_effect=0.35)
        for generated, hits in covered.items():
            low, high = fit_ratings(lineups, 4, generated=generated).interval(0)
            hits.append(low <= truth[0] <= high)
    assert np.mean(covered[True]) > 0.91
    assert np.mean(covered[False]) < 0.7
