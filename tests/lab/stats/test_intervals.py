import numpy as np
import pytest
from scipy import special, stats

from fieldcraft.lab.stats.intervals import (
    StratifiedSample,
    estimate_on_generated_maps,
    estimate_on_listed_maps,
    holm_adjust,
)

TRIALS = 2000


def pair_scores(random, chances, count):
    """The scores of `count` pairs on each map, where A wins a match with that map's chance."""
    return list(random.binomial(2, np.reshape(chances, (-1, 1)), (np.size(chances), count)) / 2)


@pytest.mark.parametrize(("maps", "count"), [(1, 3), (1, 10), (1, 200), (8, 50), (20, 1)])
def test_equal_bots_are_seldom_told_apart_on_listed_maps(maps, count):
    random = np.random.default_rng(0)
    chances = np.linspace(0.3, 0.7, maps) if maps > 1 else 0.5
    verdicts = [estimate_on_listed_maps(pair_scores(random, chances, count)).verdict for _ in range(TRIALS)]
    assert 1 - verdicts.count("undecided") / TRIALS < 0.062


def test_bots_that_are_equal_on_average_are_seldom_told_apart_on_generated_maps():
    random = np.random.default_rng(0)
    studies = [pair_scores(random, special.expit(random.normal(0, 0.5, 8)), 50) for _ in range(TRIALS)]
    rates = [
        np.mean([estimate(study).verdict != "undecided" for study in studies])
        for estimate in (estimate_on_generated_maps, estimate_on_listed_maps)
    ]
    assert rates[0] < 0.062
    assert rates[1] > 0.3  # the wrong interval: it holds for these eight maps, not for their kind


@pytest.mark.parametrize("chance", [0.55, 0.8, 0.97])
def test_the_interval_covers_the_truth_about_as_often_as_it_says(chance):
    random = np.random.default_rng(1)
    intervals = [estimate_on_listed_maps(pair_scores(random, chance, 100)).interval for _ in range(TRIALS)]
    assert 0.935 < np.mean([low <= chance <= high for low, high in intervals]) < 0.995


def test_the_interval_on_map_means_is_students():
    scores = pair_scores(np.random.default_rng(2), np.linspace(0.2, 0.9, 12), 20)
    expected = stats.ttest_1samp(np.mean(scores, axis=1), 0.5).confidence_interval()
    assert estimate_on_generated_maps(scores).interval == pytest.approx(expected)


@pytest.mark.parametrize("score", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("count", [1, 2, 200])
def test_identical_results_still_give_an_interval_of_some_width(score, count):
    for estimate in (estimate_on_listed_maps, estimate_on_generated_maps):
        low, high = estimate([np.full(count, score)] * 2).interval
        assert 0 <= low <= score <= high <= 1
        assert high - low > 0.005


def test_one_pair_decides_nothing():
    assert estimate_on_listed_maps([np.ones(1)]).verdict == "undecided"


def test_telling_55_percent_from_50_takes_about_785_matches():
    study = np.repeat([0.0, 0.5, 1.0], [10, 25, 15])  # 55%, with the spread of independent matches
    assert 2 * (50 + estimate_on_listed_maps([study]).more_needed) == pytest.approx(785, rel=0.1)


def test_a_tiny_lead_gets_no_sample_size():
    assert estimate_on_listed_maps([np.repeat([0.0, 0.5, 1.0], [50, 99, 51])]).more_needed is None


def test_holms_correction_on_a_worked_example():
    assert holm_adjust([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_the_average_of_one_stratum_is_students():
    values = np.random.default_rng(3).normal(40, 9, 15)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert StratifiedSample.of([values]).estimate_mean(generated=False).interval == pytest.approx(expected)
    assert StratifiedSample.of([np.full(9, 0.1)]).estimate_mean(generated=False).interval is None
