"""Extrapolating contacts, and sending only when the others' prediction is off."""

import numpy as np
import pytest

from fieldcraft.core.tables import columns

OVERLAYS = ["server", "psense", "bubblestorm"]
SPARING = {"dead_reckoning": True, "update_threshold": 0.02}


def believed_x(bed, peer):
    assert bed.interface.known_counts[peer] == 1
    return float(columns(bed.interface.known)["x"][peer, 0])


def drift(bed, seconds, speed):
    """Move player 1 along x, at `speed` times V a second."""
    bed.players["vx"][1] = speed * bed.radius
    for _ in range(round(seconds * 10)):
        bed.players["x"][1] += speed * bed.radius / 10
        bed.network.advance(100)


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_a_steady_course_is_predicted_exactly_however_late_the_update(testbed, overlay):
    errors = []
    for dead_reckoning in (False, True):
        bed = testbed(overlay, 2, round_trip=300, dead_reckoning=dead_reckoning).place([(0, 0), (-0.5, 0)])
        drift(bed, 10, 0.1)
        errors.append(abs(believed_x(bed, 0) - bed.players["x"][1]) / bed.radius)
    assert errors[0] > 0.005
    assert errors[1] < 1e-4  # an update's time is in whole milliseconds


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_a_threshold_saves_bytes_and_keeps_the_neighbours(testbed, overlay):
    beds = [testbed(overlay, 40, neighbours=8, **SPARING | {"update_threshold": each}) for each in (0, 0.02)]
    for bed in beds:
        bed.run(12)
    always, sparing = (bed.run(8) for bed in beds)
    assert sparing["bytes_up"] < 0.7 * always["bytes_up"]
    assert sparing["server_bytes_up"] <= 0.5 * always["server_bytes_up"]
    assert min(sparing["recall"], sparing["precision"]) > 0.97
    assert "update_rate" not in always


@pytest.mark.parametrize("overlay", ["server", "bubblestorm"])
def test_a_turn_is_announced_at_the_threshold_and_not_before(testbed, overlay):
    """Not over pSense, where a sensor's suggestion of itself also brings its state."""
    bed = testbed(overlay, 2, heartbeat=60_000, network_round=100, **SPARING).place([(0, 0), (0.2, 0)])
    bed.run(10)
    drift(bed, 0.3, 0.04)
    assert believed_x(bed, 0) == pytest.approx(0.2 * bed.radius)
    drift(bed, 0.6, 0.04)
    assert believed_x(bed, 0) == pytest.approx(bed.players["x"][1], abs=0.01)


@pytest.mark.parametrize(
    ("settings", "speed", "rate"),
    [({}, 0, 1), ({"heartbeat": 2000}, 0, 0.5), ({"dead_reckoning": False}, 0.06, (1 + 2.5) / 2)],
)
def test_the_heartbeat_and_the_threshold_set_the_update_rate(testbed, settings, speed, rate):
    """Without dead reckoning, the moving player is 0.024 V off in every second round."""
    bed = testbed("server", 2, **SPARING | settings).place([(0, 0), (-0.5, 0)])
    drift(bed, 2, speed)
    bed.network.sample()
    drift(bed, 10, speed)
    assert bed.network.sample()["update_rate"] == pytest.approx(rate)


def test_the_server_tells_of_players_that_come_and_go_between_heartbeats(testbed):
    bed = testbed("server", 2, heartbeat=60_000, **SPARING).place([(0, 0), (-1.5, 0)])
    seen = []
    for _ in range(3):
        drift(bed, 3, 0.3)
        seen.append((bed.known(0), bed.known(1)))
    assert seen == [({1}, {0}), ({1}, {0}), (set(), set())]


def test_a_client_that_joins_again_is_told_everything_again(testbed):
    bed = testbed("server", 3, heartbeat=60_000, **SPARING).place([(0, 0), (0.1, 0), (0.2, 0)])
    bed.run(1)
    bed.net.hosts[0].has_crashed, bed.interface.online[0] = True, False
    bed.run(1)
    bed.interface.online[0] = True
    bed.run(1)
    assert bed.known(0) == {1, 2}


def test_the_servers_changes_keep_within_a_clients_downlink(testbed):
    bed = testbed("server", 30, downlink=8, **SPARING).place(np.random.default_rng(0).random((30, 2)) / 2)
    metrics = bed.run(5)
    assert 500 < metrics["bytes_down_max"] <= 0.9 * 1000
    assert bed.network.metrics()["updates_capped"] > 0
