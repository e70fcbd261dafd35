"""The link model, measured from outside by peers that number their packets."""

from functools import partial
from itertools import groupby

import numpy as np
import pytest

from fieldcraft.core.errors import InputError
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.settings import LINKS, NetworkSettings
from fieldcraft.net.state import HEADER_BYTES


@pytest.fixture
def probe(testbed):
    """Each round every peer sends `burst` packets. Gives the arrivals: sender, number, sent and received."""

    def probe(peers, seconds, *, burst, size=0, to=None, **values):
        arrivals = []

        class Prober(Peer):
            sent = 0

            def on_round(self):
                for _ in range(burst if self.id != to else 0):
                    other = (self.id + self.random.randrange(1, peers)) % peers if to is None else to
                    self.send(other, (self.sent, milliseconds()), size)
                    self.sent += 1

            def on_message(self, sender, message):
                arrivals.append((sender, *message, milliseconds()))

        def milliseconds():
            return probed.net.clock[0].now / 1e6

        probed = testbed("ideal", peers, factory=partial(PythonOverlay, Prober), **values)
        probed.run(seconds)
        return np.array(arrivals).reshape(-1, 4), probed.network.metrics()

    return probe


@pytest.mark.parametrize("link", LINKS)
def test_the_median_round_trip_is_the_presets(probe, link):
    arrivals, _ = probe(400, 2, burst=1, link=link, uplink=1e8, downlink=1e8)
    assert 2 * np.median(arrivals[:, 3] - arrivals[:, 2]) == pytest.approx(LINKS[link].round_trip, rel=0.06)


def test_a_delay_may_be_longer_than_the_wheel_and_its_jitter_is_log_normal(probe):
    arrivals, _ = probe(2, 20, burst=30, to=0, round_trip=5000, jitter=0.2)
    delays = (arrivals[:, 3] - arrivals[:, 2])[arrivals[:, 2] < 10_000]
    assert np.median(delays) > 1000
    assert np.log(delays).std() == pytest.approx(0.2, rel=0.08)


@pytest.mark.parametrize(("loss", "burst", "measured"), [(0.05, 5, 5), (0.2, 2, 2), (0.2, 1, 1), (0.8, 2, 5)])
def test_losses_have_the_share_and_the_bursts_that_were_set(probe, loss, burst, measured):
    """Bursts of 2 cannot lose 80%, so those losses are independent."""
    arrivals, metrics = probe(2, 30, burst=200, to=0, packet_loss=loss, loss_burst=burst, uplink=1e8)
    is_lost = ~np.isin(np.arange(metrics["packets_sent"] - 200), arrivals[:, 1])
    assert is_lost.mean() == pytest.approx(loss, rel=0.15)
    assert np.mean([len(list(run)) for lost, run in groupby(is_lost) if lost]) == pytest.approx(
        measured, rel=0.15
    )


@pytest.mark.parametrize(("size", "fragments"), [(1472, 1), (1473, 2), (2952, 2), (2953, 3), (60_000, 41)])
def test_a_packet_over_the_mtu_is_lost_if_any_of_its_fragments_is(probe, size, fragments):
    """Bursts of 1 / 0.98 packets make a loss of 2% independent."""
    link = {"packet_loss": 0.02, "loss_burst": 1 / 0.98, "uplink": 1e8, "downlink": 1e8}
    _, metrics = probe(2, 10, burst=100, size=size, to=0, **link)
    sent = metrics["packets_sent"]
    assert metrics["dropped_loss"] / sent == pytest.approx(1 - 0.98**fragments, rel=0.25)
    assert metrics["bytes_up"] * 2 * 10 == pytest.approx(sent * (size + 8 + 20 * fragments))


@pytest.mark.parametrize("end", ["uplink", "downlink"])
def test_a_full_link_carries_its_rate_and_drops_past_its_backlog(probe, end):
    arrivals, metrics = probe(2, 11, burst=100, size=100, to=0, **{end: 128})
    assert (arrivals[:, 3] > 1000).sum() * (100 + HEADER_BYTES) * 8 / 10 == pytest.approx(128_000, rel=0.01)
    assert 245 < (arrivals[:, 3] - arrivals[:, 2]).max() < 262
    assert metrics[f"dropped_{end}"] > len(arrivals)


def test_every_packet_is_delivered_dropped_or_in_flight(probe):
    faults = {"crash_at": 2, "crash_share": 0.2, "partition_at": 3, "partition_for": 1}
    arrivals, metrics = probe(20, 5, burst=40, size=100, link="dsl-2008", downlink=100, **faults)
    drops = {name: count for name, count in metrics.items() if name.startswith("dropped")}
    assert [name for name, count in drops.items() if count == 0] == ["dropped_no_room"]
    assert metrics["packets_delivered"] == len(arrivals)
    assert metrics["packets_sent"] == len(arrivals) + sum(drops.values()) + metrics["packets_in_flight"]


def test_packets_beyond_the_simulators_room_are_counted(probe):
    arrivals, metrics = probe(2, 2, burst=30_000, to=0, uplink=1e8, downlink=1e8, network_round=2000)
    assert metrics["dropped_no_room"] > 0
    assert (
        metrics["packets_sent"] == len(arrivals) + metrics["dropped_no_room"] + metrics["packets_in_flight"]
    )


def test_a_setting_replaces_only_its_part_of_a_preset():
    assert NetworkSettings(link="bad-wifi", uplink=64).link_model == LINKS["bad-wifi"]._replace(uplink=64)


def test_a_misspelt_overlay_is_named_with_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'psense'"):
        NetworkSettings.parse({"overlay": "psens"})
