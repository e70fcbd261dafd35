import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.lab.stats.early_stopping import EARLY_ALPHA, SequentialTest, estimate_sequential


def stopping_time(scores):
    sequential_test = SequentialTest()
    return next((count for count, score in enumerate(scores, 1) if sequential_test.update([score])), None)


def test_looking_after_every_pair_seldom_stops_equal_bots():
    random = np.random.default_rng(0)
    stops = [stopping_time(random.integers(0, 2, 100).tolist()) for _ in range(300)]  # the largest variance
    assert np.mean([count is not None for count in stops]) <= EARLY_ALPHA


def test_the_interval_at_a_stop_agrees_with_the_verdict_and_covers_the_truth():
    random, covered = np.random.default_rng(1), []
    for chance, verdict in [(0.7, "a"), (0.3, "b")] * 50:
        scores = random.binomial(2, chance, 400) / 2
        estimate = estimate_sequential([scores[: stopping_time(scores)]], generated=False, stopped=True)
        assert estimate.verdict_at(estimate.p) == verdict
        covered.append(estimate.interval[0] <= chance <= estimate.interval[1])
    assert np.mean(covered) >= 0.95


def test_a_clean_sweep_stops_soon_with_an_interval_of_some_width():
    count = stopping_time([1.0] * 100)
    low, high = estimate_sequential([np.ones(count)], generated=False, stopped=True).interval
    assert count < 15
    assert 0.5 < low < 0.6 < high == 1


def test_a_comparison_stops_after_a_whole_round_of_its_maps_for_any_number_of_workers():
    one, other = (
        fc.compare("rusher", "wanderer", maps=["lanes", "keep"], stop_early=True, workers=count)
        for count in (1, 3)
    )
    assert (one.verdict, one.stopped_early, len(one.maps), one.matches % 4) == ("a", True, 2, 0)
    assert one.matches < 60
    assert (one.digest, one.interval) == (other.digest, other.interval)


def test_a_comparison_that_does_not_stop_pays_with_a_slightly_wider_interval():
    plain, sequential = (fc.compare("rusher", "guard", pairs=8, stop_early=early) for early in (False, True))
    assert (sequential.digest, sequential.stopped_early) == (plain.digest, False)
    assert np.ptp(sequential.interval) == pytest.approx(1.15 * np.ptp(plain.interval), rel=0.05)
