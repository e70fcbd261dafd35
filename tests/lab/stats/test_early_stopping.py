import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.lab.stats.early_stopping import EARLY_ALPHA, SequentialTest, estimate_sequential


def stopping_time(scores, margin=None):
    sequential_test = SequentialTest(margin)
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


def test_a_stop_at_the_margin_has_its_interval_within_the_margin():
    random = np.random.default_rng(2)
    for _ in range(20):
        scores = random.binomial(2, 0.5, 1000) / 2
        count = stopping_time(scores, margin=0.1)
        estimate = estimate_sequential([scores[:count]], generated=False, stopped=True)
        assert estimate.verdict != "undecided" or 0.4 < estimate.interval[0] < estimate.interval[1] < 0.6


def test_a_margin_stops_equal_bots_and_is_stored_with_the_run(here, interrupt_at):
    options = {"pairs": 60, "stop_early": True, "out": "run", "resume": True}
    with pytest.raises(KeyboardInterrupt):
        fc.compare("rusher", "rusher", margin=0.1, progress=interrupt_at(7), **options)
    with pytest.raises(fc.InputError, match=r"--margin was 0\.1, not left out"):
        fc.compare("rusher", "rusher", **options)
    result = fc.compare("rusher", "rusher", margin=0.1, **options)
    assert (result.verdict, result.within_margin, result.stopped_early) == ("undecided", True, True)
    assert str(result).startswith("rusher (A) and rusher (B) are evenly matched on lanes")
    assert str(result).endswith("within the margin of 40% to 60%.")
    assert (str(fc.report("run")), fc.report("run").finished) == (str(result), True)


def test_without_a_margin_equal_bots_play_every_pair():
    result = fc.compare("rusher", "rusher", pairs=60, stop_early=True)
    assert (result.matches, result.within_margin) == (120, False)


def test_a_margin_does_not_change_a_clear_verdict(run):
    command = "compare", "wanderer", "rusher", "--stop-early", "--fail-if-worse"
    plain, with_margin = run(*command), run(*command, "--margin", 0.05)
    assert with_margin.status == plain.status == 1
    assert with_margin.out.splitlines()[:3] == plain.out.splitlines()[:3]
