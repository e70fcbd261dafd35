import re

import numpy as np
import pytest
from scipy.spatial import KDTree

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.lab.netbench.bots import arrange_teams
from fieldcraft.lab.netbench.results import recovery_time
from fieldcraft.lab.netbench.workload import MOBILITY_MODELS, BenchmarkSettings


def simulate_mobility(name, peers, steps, **values):
    """Positions by [step, player, axis], in units of the radius."""
    workload = MOBILITY_MODELS[name](BenchmarkSettings(**values), peers, seed=0)
    positions = [[columns(frame.players)[axis].copy() for axis in "xyz"] for frame in workload.frames(steps)]
    return np.transpose(positions, (0, 2, 1)) / workload.population.radius


def neighbours(positions):
    return 2 * len(KDTree(positions).query_pairs(1)) / len(positions)


@pytest.mark.parametrize("flat", [True, False])
def test_random_waypoint_has_its_neighbours_and_its_pace_from_the_start(flat):
    positions = simulate_mobility("waypoint", 1500, 300, flat=flat, pace=0.5)
    assert [neighbours(positions[0]), neighbours(positions[-1])] == pytest.approx([20, 20], rel=0.08)
    assert np.allclose(np.linalg.norm(np.diff(positions, axis=0), axis=2), 0.05)


def test_players_gather_at_points_of_interest_and_most_of_all_in_a_crowd():
    ends = [
        simulate_mobility(name, 400, 300, pace=1, network_warm_up=1)[-1]
        for name in ("waypoint", "poi", "crowd")
    ]
    scattered, gathered, crowded = map(neighbours, ends)
    assert 1.5 * scattered < gathered < crowded / 2


def test_recovery_must_last_and_takes_one_component_and_the_earlier_quality():
    series = {"seconds": range(1, 11), "recall": [0.9] * 10, "precision": [1.0] * 10, "components": [1] * 10}
    assert recovery_time(series, 2, 3) == 1
    assert recovery_time(series | {"components": [1, 1, 2, 2, 2, 1, 1, 1, 1, 1]}, 2, 3) == 3
    assert recovery_time(series | {"recall": [0.9, 0.9, 0.5, 0.9, 0.9, 0.8, 0.9, 0.9, 0.9, 0.9]}, 2, 3) == 4
    assert recovery_time(series | {"precision": [1, 1, *[0.9] * 7, 1]}, 2, 3) is None


def test_one_poor_sample_by_chance_does_not_put_off_a_recovery():
    recall = [0.99, 0.99, 0.5, 0.99, 0.99, 0.99, 0.975, 0.99, 0.99, 0.99]
    series = {"seconds": range(1, 11), "recall": recall, "precision": [1.0] * 10, "components": [1] * 10}
    assert recovery_time(series, 2, 2) == 2


def test_a_crash_is_not_blamed_for_a_later_partition():
    settings = {"duration": 30, "network_warm_up": 2, "crash_at": 8}
    alone, followed = (
        fc.compare_overlays("psense", peers=30, settings=settings | more).runs[0].recovery["crash"]
        for more in ({}, {"partition_at": 16, "partition_for": 5})
    )
    assert alone == followed < 8


@pytest.mark.parametrize(
    ("fault", "warning"),
    [({"crash_at": 5}, "crash begins at 5 s"), ({"partition_at": 1}, "partition heals at 21 s")],
)
def test_a_fault_that_outlasts_the_run_gets_a_warning(fault, warning):
    with pytest.warns(fc.InputWarning, match=warning):
        fc.compare_overlays("psense", peers=4, settings={"duration": 2} | fault)


@pytest.mark.filterwarnings("error")
def test_an_overlay_that_finds_nobody_is_shown_no_age_and_still_charted(tmp_path):
    comparison = fc.compare_overlays("psense", "ideal", peers=6, settings={"duration": 2, "packet_loss": 1})
    assert "Age of updates (ms) - 0" in " ".join(comparison.summary.split())
    comparison.save_report(tmp_path / "r.html")


def test_one_bot_needs_no_list():
    terms = {"peers": 4, "workload": "bots", "settings": {"duration": 1}}
    alone, listed = (fc.compare_overlays("psense", bots=bots, **terms) for bots in ("fsm", ["fsm", "fsm"]))
    assert alone.runs == listed.runs


def test_a_match_that_is_won_early_does_not_cut_the_next_population_short(monkeypatch):
    def arrange_short_match(bots, peers, rules):
        return arrange_teams(bots, peers, rules | {"duration": 0.5} if peers == 2 else rules)

    monkeypatch.setattr("fieldcraft.lab.netbench.runner.arrange_teams", arrange_short_match)
    runs = fc.compare_overlays("psense", peers=[2, 4], workload="bots", settings={"duration": 1}).runs
    assert [run.game_seconds for run in runs] == [0.5, 1]


def test_recorded_bots_load_every_overlay_alike_and_again_from_their_file(tmp_path):
    settings, file = {"duration": 20, "network_warm_up": 5}, tmp_path / "dragons.csv"
    runs = fc.compare_overlays(
        "psense", "server", peers=12, workload="bots", settings=settings, save_trace=file
    ).runs
    assert runs[0].metrics["neighbours"] == runs[1].metrics["neighbours"] > 1
    assert runs[0].metrics["chat_bytes_up"] > 0
    assert all(f",{event}," in file.read_text() for event in ("join", "move", "shot", "chat"))
    assert fc.compare_overlays("psense", "server", workload=file, settings=settings).runs == runs


def test_the_report_charts_each_population_and_keeps_names_as_text(tmp_path):
    quiet = type("<b>&", (fc.Peer,), {})
    settings = {"duration": 12, "network_warm_up": 1, "crash_at": 4}
    fc.compare_overlays("psense", quiet, peers=[10, 20], settings=settings).save_report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    labels = re.findall(r'aria-label="(.*?)"', page)
    assert labels[0] == "Recall against bandwidth, with 20 peers"
    assert {"Recall against the number of peers", "Recall over time, with 10 peers"} <= set(labels)
    assert "Recovery from the crash" in page
    assert "<b>&" not in page
    assert "&lt;b&gt;&amp;" in page


def test_live_bots_that_get_no_packets_hit_nobody():
    def play(**settings):
        settings |= {"duration": 30, "network_warm_up": 2}
        return fc.compare_overlays(
            "ideal", "psense", peers=12, workload="bots", live=True, settings=settings
        ).runs

    (ideal, connected), (_, cut_off) = play(), play(packet_loss=1)
    assert (ideal.metrics["recall"], ideal.metrics["bytes_up"]) == (1, 0)
    assert ideal.metrics["neighbours"] > 0
    assert min(ideal.metrics["hit_rate"], connected.metrics["hit_rate"]) > 0
    assert connected.metrics["recall"] > 0.9
    assert cut_off.metrics["recall"] == cut_off.metrics["hit_rate"] == 0


def test_the_steady_hit_rate_leaves_out_the_shots_of_the_warm_up():
    def totals(seconds):
        teams = fc.play("dragon", "dragon", settings={"overlay": "psense", "duration": seconds}).teams
        return np.sum([(team["hits"], team["shots"]) for team in teams], axis=0)

    settings = {"duration": 30, "network_warm_up": 15}
    [run] = fc.compare_overlays("psense", peers=10, workload="bots", live=True, settings=settings).runs
    hits, shots = totals(30) - totals(15)
    assert run.metrics["steady_hit_rate"] == hits / shots != run.metrics["hit_rate"]


def test_each_run_of_a_sweep_equals_that_run_made_alone():
    settings = {"duration": 3, "neighbours": 4}
    runs = fc.compare_overlays(
        "server",
        "slow=psense",
        peers=[12, 8],
        seed=5,
        seeds=[1, 2],
        settings=settings | {"slow": {"uplink": 20}},
        sweep={"pace": np.array([0.1, 1]), "server.network_round": range(100, 300, 100)},
        workers=2,
    ).runs
    assert [(run.peers, run.seed) for run in runs] == [(8, 5), (8, 6)] * 6 + [(12, 5)] * 6
    assert [(run.overlay, run.settings) for run in runs[-3:]] == [
        ("server", {"pace": 1, "network_round": 100}),
        ("server", {"pace": 1, "network_round": 200}),
        ("slow", {"pace": 1, "uplink": 20}),
    ]
    for run in runs:
        overlay = run.overlay.replace("slow", "psense")
        alone = fc.compare_overlays(overlay, peers=run.peers, seed=run.seed, settings=settings | run.settings)
        assert alone.runs[0].metrics == run.metrics


def test_an_overlays_own_value_takes_it_out_of_a_sweep():
    terms = {"peers": 4, "settings": {"duration": 1, "psense.network_round": 70}}
    runs = fc.compare_overlays("server", "psense", sweep={"network_round": [50, 100]}, **terms).runs
    assert [run.settings["network_round"] for run in runs] == [50, 100, 70]


def test_a_mistake_in_the_last_value_of_a_sweep_is_found_before_any_run():
    with pytest.raises(fc.InputError, match="uplink cannot be -1"):
        fc.compare_overlays(sweep={"uplink": [100, -1]}, progress=lambda done, total: pytest.fail("it ran"))


def test_each_overlay_may_have_its_own_judge_of_hits_and_every_metric_has_a_label():
    settings = {"duration": 15, "network_warm_up": 1, "update_threshold": 0.01}
    settings |= {"server.hit_authority": "server", "psense.hit_authority": "target"}
    comparison = fc.compare_overlays(
        "server", "psense", peers=10, workload="bots", live=True, settings=settings
    )
    assert [run.metrics["server_combat_bytes_up"] > 0 for run in comparison.runs] == [True, False]
    assert "Hits on which peers disagree" in comparison.summary
    assert [
        key for key in comparison.runs[0].metrics if f"  {key} " in comparison.summary and "_" in key
    ] == []
