"""The named timers of nodes written in Python."""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple


class _Timer(NamedTuple):
    due: int
    period: int | None  # None if it fires only once


class Timers:
    """The timers of all nodes, in milliseconds. `set_alarm(node, time)` must lead to a call of `fire` then.

    Only a node's earliest timer has an alarm. So a timeout that is put off by every message costs no events.
    """

    def __init__(self, set_alarm: Callable[[int, int], None]) -> None:
        self._set_alarm = set_alarm
        self._timers: dict[int, dict[Hashable, _Timer]] = {}
        self._alarms: dict[int, int] = {}  # each node's earliest alarm; any later one is ignored

    def start(self, node: int, name: Hashable, due: int, period: int | None) -> None:
        self._timers.setdefault(node, {})[name] = _Timer(due, period)
        self._arm(node, due)

    def cancel(self, node: int, name: Hashable) -> None:
        self._timers.get(node, {}).pop(name, None)

    def cancel_all(self, node: int) -> None:
        self._timers.pop(node, None)
        self._alarms.pop(node, None)

    def fire(self, node: int, now: int) -> Iterator[Hashable]:
        """Yield the names of the timers that are due, earliest first. The caller may change any meanwhile."""
        if self._alarms.get(node, math.inf) > now:
            return
        del self._alarms[node]
        timers = self._timers[node]
        ripe = [(name, timer) for name, timer in timers.items() if timer.due <= now]
        for name, timer in sorted(ripe, key=lambda pair: pair[1].due):
            if timers.get(name) is not timer:
                continue
            if timer.period is None:
                del timers[name]
            else:  # in real time an alarm can be late; the periods that it missed are skipped
                periods = (now - timer.due) // timer.period + 1
                timers[name] = _Timer(timer.due + periods * timer.period, timer.period)
            yield name
        if timers:
            self._arm(node, min(timer.due for timer in timers.values()))

    def _arm(self, node: int, due: int) -> None:
        if due < self._alarms.get(node, math.inf):
            self._alarms[node] = due
            self._set_alarm(node, due)
