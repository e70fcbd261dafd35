import math

import numpy as np
import pytest

from fieldcraft.core.tables import columns
from fieldcraft.lab.overlays.meetings import count_meetings
from fieldcraft.net.overlays.bubblestorm.sizes import bubble_sizes, walk_length


@pytest.mark.parametrize(("peers", "sizes"), [(100, (23, 26)), (1000, (66, 75))])
def test_bubbles_have_the_known_sizes_at_degree_16(peers, sizes):
    assert bubble_sizes(16 * peers, 256 * peers, 16, 4) == sizes


@pytest.mark.parametrize("peers", [1, 100, 54321])
def test_a_walk_grows_with_the_logarithm_of_the_population(peers):
    assert walk_length(peers) == math.ceil(4 * math.log(200 * peers) / math.log(4))


@pytest.mark.parametrize("values", [{}, {"fast_hosts": 0.2}, {"bubble_certainty": 1}])
def test_bubbles_meet_as_often_as_promised_and_gossip_counts_the_peers(world, values):
    game = world("bubblestorm", 100, link="regional", packet_loss=0, neighbours=2, **values)
    game.run(30)
    assert columns(game.network.overlay.storm.censuses)["population"] == pytest.approx(100, rel=0.05)
    meetings = count_meetings(game.network, 2000, glimpse=3)
    miss = math.exp(-game.settings.bubble_certainty)
    assert miss / 20 < 1 - meetings.share < miss + 2 * meetings.error


def test_both_ends_agree_on_the_links_and_fast_hosts_have_more(world):
    game = world("bubblestorm", 60, fast_hosts=0.25, neighbours=2)
    game.run(14)
    links = columns(game.network.overlay.storm.links)
    peers, ends = np.nonzero(links["peer"] >= 0)
    far = links[links["peer"][peers, ends], links["end"][peers, ends]]
    assert np.mean((far["peer"] == peers) & (far["end"] == ends)) > 0.995
    assert np.sort(np.bincount(peers)) == pytest.approx([16] * 45 + [64] * 15, abs=2)


def test_leavers_join_their_neighbours_but_links_to_the_crashed_must_time_out(world):
    def links_to_the_gone(game):
        others = columns(game.network.overlay.storm.links)["peer"]
        is_up = columns(game.net.hosts)["is_up"]
        return np.count_nonzero(~is_up[others[is_up[:-1]]] & (others[is_up[:-1]] >= 0))

    polite = world("bubblestorm", 100).place([(index, 0) for index in range(100)])
    rude = world("bubblestorm", 100, neighbours=2, crash_at=10, crash_share=0.5)
    for game in (polite, rude):
        game.run(10)
    polite.players["present"][0] = False
    for game in (polite, rude):
        game.run(0.5)
    assert links_to_the_gone(polite) == 0
    assert links_to_the_gone(rude) > 300
    rude.run(20)
    assert links_to_the_gone(rude) == 0
    assert rude.network.metrics()["bubble_degree"] == 16
    assert rude.network.metrics()["bubble_population"] == pytest.approx(50, rel=0.05)


def test_peers_that_come_after_the_founders_are_counted_in_the_next_epoch(world):
    game = world("bubblestorm", 40).place([(index, 0) for index in range(40)])
    game.players["present"][1:] = False
    game.run(3)
    game.players["present"] = True
    game.run(25)
    assert game.network.metrics()["bubble_population"] == pytest.approx(40, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_neither_newcomers_nor_bursts_of_loss_send_the_estimate_wild(world, seed):
    game = world("bubblestorm", 100, seed=seed, link="bad-wifi", neighbours=2, churn=True, churn_scale=60)
    game.run(30)
    estimates = []
    for _ in range(16):
        game.run(5)
        estimates.append(game.network.metrics()["bubble_population"])
    assert 20 < min(estimates) <= max(estimates) < 500
    assert np.median(estimates) == pytest.approx(100, rel=0.25)
