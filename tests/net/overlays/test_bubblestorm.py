import math

import numpy as np
import pytest

from fieldcraft.core.tables import columns
from fieldcraft.lab.netbench.rendezvous import measure_rendezvous
from fieldcraft.net.overlays.bubblestorm.bubblecast import bubble_sizes
from fieldcraft.net.overlays.bubblestorm.topology import walk_length


@pytest.mark.parametrize(("peers", "sizes"), [(100, (23, 26)), (1000, (66, 75))])
def test_bubbles_have_the_known_sizes_at_degree_16(peers, sizes):
    assert bubble_sizes(16 * peers, 256 * peers, 16, 4) == sizes


@pytest.mark.parametrize("peers", [1, 100, 54321])
def test_a_walk_grows_with_the_logarithm_of_the_population(peers):
    assert walk_length(peers) == math.ceil(4 * math.log(200 * peers) / math.log(4))


@pytest.mark.parametrize("values", [{}, {"fast_hosts": 0.2}, {"bubble_certainty": 1}])
def test_bubbles_meet_as_often_as_promised_and_gossip_counts_the_peers(testbed, values):
    bed = testbed("bubblestorm", 100, link="regional", packet_loss=0, neighbours=2, **values)
    bed.run(30)
    assert columns(bed.network.overlay.storm.measurements)["population"] == pytest.approx(100, rel=0.05)
    rendezvous = measure_rendezvous(bed.network, 2000, poll_ms=3)
    miss = math.exp(-bed.settings.bubble_certainty)
    assert miss / 20 < 1 - rendezvous.share < miss + 2 * rendezvous.error


def test_both_ends_agree_on_the_edges_and_fast_hosts_have_more(testbed):
    bed = testbed("bubblestorm", 60, fast_hosts=0.25, neighbours=2)
    bed.run(14)
    edges = columns(bed.network.overlay.storm.edges)
    peers, ends = np.nonzero(edges["peer"] >= 0)
    far = edges[edges["peer"][peers, ends], edges["end"][peers, ends]]
    assert np.mean((far["peer"] == peers) & (far["end"] == ends)) > 0.995
    assert np.sort(np.bincount(peers)) == pytest.approx([16] * 45 + [64] * 15, abs=2)


def test_leavers_join_their_neighbours_but_edges_to_the_crashed_must_time_out(testbed):
    def edges_to_offline_peers(bed):
        others = columns(bed.network.overlay.storm.edges)["peer"]
        is_up = columns(bed.net.hosts)["is_up"]
        return np.count_nonzero(~is_up[others[is_up[:-1]]] & (others[is_up[:-1]] >= 0))

    graceful = testbed("bubblestorm", 100).place([(index, 0) for index in range(100)])
    crashed = testbed("bubblestorm", 100, neighbours=2, crash_at=10, crash_share=0.5)
    for bed in (graceful, crashed):
        bed.run(10)
    graceful.players["present"][0] = False
    for bed in (graceful, crashed):
        bed.run(0.5)
    assert edges_to_offline_peers(graceful) == 0
    assert edges_to_offline_peers(crashed) > 300
    crashed.run(20)
    assert edges_to_offline_peers(crashed) == 0
    assert crashed.network.metrics()["bubble_degree"] == 16
    assert crashed.network.metrics()["bubble_population"] == pytest.approx(50, rel=0.05)


def test_peers_that_come_after_the_founders_are_counted_in_the_next_epoch(testbed):
    bed = testbed("bubblestorm", 40).place([(index, 0) for index in range(40)])
    bed.players["present"][1:] = False
    bed.run(3)
    bed.players["present"] = True
    bed.run(25)
    assert bed.network.metrics()["bubble_population"] == pytest.approx(40, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_neither_newcomers_nor_bursts_of_loss_throw_the_estimate_far_off(testbed, seed):
    bed = testbed("bubblestorm", 100, seed=seed, link="bad-wifi", neighbours=2, churn=True, churn_scale=60)
    bed.run(30)
    estimates = []
    for _ in range(16):
        bed.run(5)
        estimates.append(bed.network.metrics()["bubble_population"])
    assert 20 < min(estimates) <= max(estimates) < 500
    assert np.median(estimates) == pytest.approx(100, rel=0.25)
