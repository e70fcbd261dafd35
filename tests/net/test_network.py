"""What holds for every overlay."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fieldcraft.core.tables import columns
from fieldcraft.net.events import ROUND
from fieldcraft.net.game_interface import TO_AREA, TO_ONE, TO_SQUAD, TO_TEAM
from fieldcraft.net.metrics import count_components
from fieldcraft.net.settings import OVERLAYS
from fieldcraft.net.state import UNUSED

PACKET_OVERLAYS = ["server", "psense", "bubblestorm"]


@pytest.mark.parametrize("flat", [True, False])
@pytest.mark.parametrize("overlay", OVERLAYS)
def test_peers_on_a_lan_know_their_neighbours(testbed, overlay, flat):
    bed = testbed(overlay, 80, neighbours=10, flat=flat)
    bed.run(10)
    metrics = bed.run(3)
    assert min(metrics["recall"], metrics["precision"]) >= (1 if overlay == "ideal" else 0.95)
    assert metrics["components"] == 1


@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_recall_falls_on_a_poor_link_and_is_nothing_without_packets(testbed, overlay):
    recalls = []
    for link in ({}, {"link": "dsl-2008"}, {"packet_loss": 1}):
        bed = testbed(overlay, 50, **link)
        bed.run(8)
        recalls.append(bed.run(4)["recall"])
    assert recalls[0] > recalls[1] > recalls[2] == 0


@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_no_peer_looks_at_the_true_world(testbed, overlay):
    """Scramble all the others. Until a packet can bring the news, a peer knows and does just the same."""
    beds = [testbed(overlay, 30, round_trip=800, jitter=0, network_round=50) for _ in range(2)]
    for bed in beds:
        bed.run(15)
    for name in ("x", "y", "vx", "vy", "health"):
        beds[1].players[name][1:] = np.random.default_rng(0).uniform(0, 300, 29)

    def traces(milliseconds):
        for bed in beds:
            bed.network.advance(milliseconds)
        return [(bed.interface.known[0].tolist(), bed.net.hosts[0].tolist()) for bed in beds]

    same, scrambled = traces(99)  # the access links alone take 100
    assert beds[0].known(0)
    assert same == scrambled
    same, scrambled = traces(4000)
    assert same != scrambled


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_chat_reaches_its_audience_once(testbed, overlay):
    bed = testbed(overlay, 60, neighbours=8)
    bed.run(1)
    bed.place(bed.positions()[:, :2] / bed.radius).run(15)
    for letter, audience in enumerate((TO_SQUAD, TO_TEAM, TO_AREA, TO_ONE)):
        bed.say(0, audience, addressee=33, letter=letter)
    assert bed.run(0.5)["chat_reach"] == 1
    audiences = range(1, 20), [*range(1, 20), *range(40, 60)], bed.near(0), [33]
    assert bed.heard() == sorted((peer, letter) for letter, peers in enumerate(audiences) for peer in peers)


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_in_a_crowd_a_peer_keeps_the_nearest_and_counts_the_rest(testbed, overlay):
    positions = np.random.default_rng(1).uniform(0, 0.5, (120, 2))
    bed = testbed(overlay, 120, max_contacts=32).place(positions)
    bed.run(14)
    nearest = np.argsort(np.linalg.norm(positions[:, None] - positions, axis=2), axis=1)[:, 1:7]
    assert np.mean([other in bed.known(peer) for peer in range(120) for other in nearest[peer]]) > 0.97
    assert bed.network.metrics()["crowded_out"] > 0
    assert bed.network.metrics()["dropped_no_room"] == 0


@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_a_respawned_player_is_found_there_and_not_left_as_a_ghost(testbed, overlay):
    bed = testbed(overlay, 64).place([(0.6 * x, 0.6 * y) for x in range(8) for y in range(8)])
    bed.run(15)
    bed.players["x"][0] = bed.players["y"][0] = 3.9 * bed.radius
    bed.players["life"][0] += 1
    bed.run(0.6)
    assert bed.run(0.1)["precision"] == 1
    bed.run(3)
    assert bed.known(0) >= bed.near(0)
    assert all(0 in bed.known(other) for other in bed.near(0))


@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_players_may_join_one_by_one_from_nobody(testbed, overlay):
    bed = testbed(overlay, 12).place([(0.4 * index, 0) for index in range(12)])
    bed.players["present"] = False
    assert all(map(math.isfinite, bed.run(1).values()))
    for peer in range(12):
        bed.players["present"][peer] = True
        bed.run(3)
    bed.run(3)
    assert bed.run(1)["recall"] == 1


@pytest.mark.parametrize("fault", [{"crash_at": 15}, {"partition_at": 10, "partition_for": 7}])
@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_an_overlay_recovers_from_a_fault(testbed, overlay, fault):
    bed = testbed(overlay, 80, neighbours=12, **fault)
    bed.run(15)
    during = bed.run(1.5)
    assert during["precision"] < 0.7 if "crash_at" in fault else during["components"] > 1
    bed.run(15)
    after = bed.run(3)
    assert after["components"] == 1
    assert min(after["recall"], after["precision"]) > 0.95


@pytest.mark.parametrize("overlay", PACKET_OVERLAYS)
def test_under_churn_no_packet_or_message_is_leaked(testbed, overlay):
    bed = testbed(overlay, 40, link="bad-wifi", churn=True, churn_scale=10)
    bed.run(20)
    metrics = bed.network.metrics()
    dropped = sum(count for name, count in metrics.items() if name.startswith("dropped"))
    assert metrics["packets_sent"] == metrics["packets_delivered"] + dropped + metrics["packets_in_flight"]
    assert metrics["recall"] > 0.5

    bed.place(np.zeros((40, 2))).players["present"] = False
    bed.run(3)
    assert not columns(bed.net.messages)["ref_count"].any()
    packets = columns(bed.net.packets)
    assert set(packets["kind"][packets["stage"] != UNUSED]) == {ROUND}  # the hosts' timers


def test_play_times_are_weibull_and_a_tenth_end_in_a_crash(testbed):
    bed = testbed("ideal", 2000, churn=True, churn_scale=2, churn_gap=100, neighbours=1, network_observers=1)
    bed.run(8)
    assert bed.interface.online.mean() == pytest.approx(math.exp(-math.sqrt(8 / 2)), abs=0.02)
    assert columns(bed.net.hosts)["has_crashed"][:-1][~bed.interface.online].mean() == pytest.approx(
        0.1, abs=0.02
    )


def test_the_metrics_are_those_of_a_brute_force_count(testbed):
    bed = testbed("psense", 40, link="dsl-2008", pace=0.4)
    bed.run(3)
    metrics, truth = bed.run(0.1), bed.positions()
    near, believed, errors, ages = 0, 0, [], []
    for peer in range(40):
        near += len(bed.near(peer))
        for player, _, sent_at, *place in columns(bed.interface.known)[
            peer, : bed.interface.known_counts[peer]
        ].tolist():
            if math.dist(place[:3], truth[peer]) <= bed.radius:
                believed += 1
                if player in bed.near(peer):
                    errors.append(math.dist(place[:3], truth[player]) / bed.radius)
                    ages.append(3100 - sent_at)
    expected = near / 40, len(ages) / near, len(ages) / believed, np.mean(errors), np.mean(ages)
    names = "neighbours", "recall", "precision", "position_error", "update_age"
    assert [metrics[name] for name in names] == pytest.approx(expected)


def test_the_time_to_find_a_neighbour_runs_from_when_it_came_in_range(testbed):
    bed = testbed("server", 2, round_trip=2000).place([(0, 0), (5, 0)])
    bed.run(5)
    bed.place([(0, 0), (0.5, 0)])
    waits = []
    for step in range(40):
        bed.network.advance(100)
        waits += [100 * step] * (len(bed.known(0)) + len(bed.known(1)) - len(waits))
    assert len(waits) == 2
    assert bed.network.metrics()["discovery_time"] == np.mean(waits) > 500


def test_components_are_counted_as_scipy_counts_them(testbed):
    bed = testbed("ideal", 200)
    bed.run(0.1)
    for edges in (0, 80, 150, 400):
        starts, ends = np.random.default_rng(edges).integers(200, size=(2, edges))
        graph = coo_array((np.ones(edges), (starts, ends)), shape=(200, 200))
        assert count_components(bed.net, starts, ends) == connected_components(graph, directed=False)[0]


def test_the_seed_fixes_a_run_whether_compiled_or_not(run):
    flags = "net --overlay server,psense,bubblestorm,ideal --peers 6 --duration 4 --link bad-wifi --json"
    flags += " --set neighbours=2 --set flat=false --set churn=true --set churn_scale=9 --seed"
    command = [sys.executable, "-m", "fieldcraft", *flags.split(), "1"]
    plain = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    printed = plain, run(*flags.split(), 1).out, run(*flags.split(), 2).out
    uncompiled, compiled, other = (
        [row | {"sim_seconds": 0} for row in json.loads(text)["runs"]] for text in printed
    )
    assert uncompiled == compiled != other
