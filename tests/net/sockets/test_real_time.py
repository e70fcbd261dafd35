"""Pacing, on a clock that the test sets."""

from types import SimpleNamespace

import pytest

from fieldcraft.net.overlays.timers import Timers
from fieldcraft.net.sockets import real_time


def test_a_late_tick_is_counted_once_and_sets_the_clock_back(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 10.0)
    monkeypatch.setattr(real_time, "time", clock)
    pacer = real_time.Pacer()
    assert pacer.origin == 10
    for end, seconds in [(100, 10.1), (200, 10.24), (300, 10.8), (400, 10.9)]:
        clock.monotonic = lambda seconds=seconds: seconds
        pacer.end_tick(end)
    assert pacer.lags == pytest.approx([0, 40, 500, 0], abs=1e-6)
    assert (pacer.late_ticks, pacer.origin, pacer.seconds) == pytest.approx((1, 10.5, 0.9))


def test_a_repeating_timer_skips_the_periods_that_a_late_alarm_missed():
    alarms = []
    timers = Timers(lambda node, time: alarms.append(time))
    timers.start(0, "beat", 10, 10)
    assert list(timers.fire(0, 47)) == ["beat"]
    assert alarms == [10, 50]
