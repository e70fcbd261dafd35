import numpy as np
import pytest

from fieldcraft.core.tables import columns
from fieldcraft.net.overlays.psense.state import UPDATE
from fieldcraft.net.state import IN_TRANSIT


@pytest.mark.parametrize(("flat", "sectors"), [(True, 8), (False, 14)])
def test_each_sensor_is_the_closest_player_beyond_the_radius_in_its_sector(testbed, flat, sectors):
    bed = testbed("psense", 150, flat=flat, pace=0, neighbours=10)
    bed.run(8)
    table = columns(bed.network.overlay.psense.sectors)
    directions = np.stack([table[name] for name in "xyz"])
    assert directions.shape == (3, sectors)
    found = []
    for peer, position in enumerate(bed.positions()):
        offsets = bed.positions() - position
        distances, sector_of = np.linalg.norm(offsets, axis=1), (offsets @ directions).argmax(axis=1)
        for sector in range(sectors):
            beyond = np.flatnonzero((sector_of == sector) & (distances > bed.radius))
            if len(beyond):
                found.append(beyond[distances[beyond].argmin()] in bed.known(peer))
    assert np.mean(found) > 0.97


def test_a_pair_costs_what_the_packet_sizes_add_up_to(testbed):
    bed = testbed("psense", 2).place([(0, 0), (0.5, 0)])
    bed.run(1)
    update, requests, suggestions = 48 + 2 * 4 + 32, 8 * 49, 8 * 57
    assert bed.run(10)["bytes_up"] == 5 * (update + requests + suggestions)


def test_the_byte_cap_holds_in_every_round(testbed):
    bed = testbed("psense", 80, link="dsl-2008", neighbours=30)
    most = max(bed.run(0.2)["bytes_up_max"] for _ in range(40))
    assert 0.98 * 0.9 * 16_000 < most <= 0.9 * 16_000 + 1e-6
    assert bed.network.metrics()["updates_capped"] > 0
    assert bed.network.metrics()["dropped_uplink"] == 0


def test_an_update_lists_just_those_who_were_sent_it_in_spite_of_the_cap(testbed):
    bed = testbed("psense", 60, uplink=128, round_trip=4000, psense_hops=0, neighbours=40)
    bed.run(12)
    packets, messages = columns(bed.net.packets), columns(bed.net.messages)
    packets = packets[(packets["stage"] == IN_TRANSIT) & (packets["kind"] == UPDATE)]
    fresh = [message for message in set(packets["message"]) if messages["sent_at"][message] > 11_800]
    assert len(fresh) > 50
    assert bed.network.metrics()["updates_capped"] > 0
    for message in fresh:
        listed = bed.network.overlay.psense.receivers[message, : messages["entries"][message]]
        receivers = packets["receiver"][packets["message"] == message]
        assert sorted(listed) == sorted([messages["player"][message], *receivers])


def test_forwarding_is_how_peers_find_each_other(testbed):
    recalls = []
    for hops in (0, 3):
        bed = testbed("psense", 100, psense_hops=hops)
        bed.run(2)
        recalls.append(bed.run(2)["recall"])
    assert recalls[0] < 0.9 < 0.98 < recalls[1]


def test_a_crowd_sets_off_no_storm_of_forwards(testbed):
    """There is room for 24 near peers, so each radius shrinks, and by a different amount."""
    bed = testbed("psense", 200, neighbours=50, max_contacts=32, pace=0.02)
    bed.run(4)
    metrics = bed.run(2)
    addressees = 24 + 8
    without_forwards = 5 * (addressees * (48 + 4 * (1 + addressees) + 32) + 8 * 49 + 8 * 57)
    assert metrics["bytes_up"] < 1.3 * without_forwards
    assert metrics["recall"] * metrics["neighbours"] > 0.9 * 24


def test_a_radius_widens_again_once_the_crowd_has_gone(testbed):
    bed = testbed("psense", 60, max_contacts=32)
    ring = np.exp(2j * np.pi * np.arange(60) / 60)
    radii = columns(bed.network.overlay.psense.peers)["radius"]
    bed.place(np.c_[ring.real, ring.imag] * 0.4).run(3)
    assert radii.max() < 0.7 * bed.radius
    bed.place(np.c_[ring.real, ring.imag] * 3)
    bed.run(10)
    assert (radii == bed.radius).all()
    assert bed.run(1)["recall"] == 1
