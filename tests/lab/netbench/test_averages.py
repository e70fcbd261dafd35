import pytest
from scipy import stats

import fieldcraft as fc
from fieldcraft.lab.netbench.averages import Condition, Sample, pareto_front
from fieldcraft.lab.netbench.plan import Configuration
from fieldcraft.lab.netbench.summary import format_average, headline, metric_table
from fieldcraft.lab.stats.intervals import Average
from fieldcraft.net.metric_formats import metric_format


def sample(overlay, network_round, recall, up, server_up=0, recoveries=(1, 1), **more):
    """Two runs of ten peers with the same metrics."""
    tuning = {"network_round": network_round}
    configuration = Configuration(
        overlay=overlay, peers=10, condition={}, tuning=tuning, own={}, settings=tuning
    )
    metrics = {"recall": recall, "bytes_up": up, "server_bytes_up": server_up, **more}
    return Sample(
        configuration, [fc.OverlayRun(overlay, 10, 1, 1, metrics, {}, {"crash": t}) for t in recoveries]
    )


SWEEP = Condition(
    10,
    {},
    [
        sample("server", 50, 0.95, 900, 80_000),
        sample("server", 200, 0.8, 250, 20_000),
        sample("mesh", 20, 0.9, 90_000),  # its uplink is full
        sample("mesh", 50, 0.99, 25_000),
        sample("mesh", 200, 0.85, 2800),
    ],
)


def test_intervals_are_scipys_and_differences_are_paired_by_seed():
    comparison = fc.compare_overlays(
        "server", "psense", peers=25, seeds=5, settings={"duration": 3, "neighbours": 6}
    )
    server, psense = comparison.averages
    recalls = [run.metrics["recall"] for run in comparison.runs]
    theirs, ours = recalls[:5], recalls[5:]
    assert server.metrics["recall"].interval == pytest.approx(
        stats.ttest_1samp(theirs, 0).confidence_interval()
    )
    assert psense.differences["recall"].interval == pytest.approx(
        stats.ttest_rel(ours, theirs).confidence_interval()
    )
    assert psense.metrics["neighbours"].interval
    assert psense.differences["neighbours"] == Average(0, None)
    assert server.differences == {}


@pytest.mark.parametrize(
    ("key", "mean", "margin", "seeds", "text"),
    [
        ("hit_rate", 0.443, 0.087, 6, "44 ± 9"),
        ("hit_rate", 0.443, 0.0142, 6, "44.3 ± 1.4"),
        ("hit_rate", 0.443, 0.26, 6, "40 ± 30"),
        ("hit_rate", 0.443, None, 1, "44"),
        ("hit_rate", 0.443, None, 6, "44.3"),
        ("recall", 0.99312, 0.00004, 6, "0.993"),
        ("recall", 0.9968, None, 1, "0.997"),
        ("recall", 0.634, None, 1, "0.63"),
        ("bytes_up", 32_617, None, 1, "33"),
        ("bytes_up", 380, None, 1, "0.38"),
        ("packets_sent", 149_312, 3120, 6, "149,000 ± 3,000"),
        ("update_age", -0.2, 4, 6, "0 ± 4"),
    ],
)
def test_a_figure_has_only_the_digits_that_its_interval_supports(key, mean, margin, seeds, text):
    value = Average(mean, margin and (mean - margin, mean + margin))
    assert format_average(value, metric_format(key), seeds) == text


def test_a_budget_takes_the_best_settings_that_fit_with_or_without_the_servers_share():
    def rounds(cost):
        return {
            budget: [each and each.configuration.tuning["network_round"] for each in best.values()]
            for budget, best in SWEEP.at_equal_cost(cost)
        }

    assert rounds("bytes_up") == {300: [200, None], 1000: [50, None], 3000: [50, 200], 30_000: [50, 50]}
    assert rounds("total_bytes_up") == {3000: [200, 200], 10_000: [50, 200], 30_000: [50, 50]}


def test_a_curve_leaves_out_settings_that_cost_more_and_give_less():
    assert [each.mean("recall") for each in pareto_front(SWEEP.overlays["mesh"], "bytes_up", "recall")] == [
        0.85,
        0.99,
    ]


def test_a_sample_is_paired_with_the_first_overlay_at_the_same_settings():
    assert [SWEEP.baseline(each) for each in SWEEP.samples] == [None, None, None, *SWEEP.samples[:2]]


def test_the_headline_names_the_quality_and_the_cost_of_each_overlays_best():
    assert headline([SWEEP]) == (
        "With 10 peers, recall is at best 0.950 over server, for 0.90 kB/s from each player and 80.0 kB/s "
        "from the server; 0.990 over mesh, for 25.00 kB/s"
    )


def test_the_table_shows_an_overlays_own_metric_and_a_recovery_that_failed_once():
    samples = [sample("a", 50, 1, 1, recoveries=(2, None)), sample("b", 50, 1, 1, elections=0.25)]
    rows = {label: cells[:2] for label, *cells in metric_table(Condition(10, {}, samples)).rows}
    assert rows["elections"] == ["-", "0.2500"]
    assert rows["Recovery from the crash (s)"] == ["not yet in 1 of 2", "1"]
