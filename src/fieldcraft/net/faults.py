"""Fault injection: churn, mass crashes and partitions."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, Table, columns
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import Host


class FaultInjector:
    """Takes peers down and splits the network, at the start of the first tick at or after each fault's time.

    Times are in seconds. It has its own random stream, so every overlay meets the same faults.
    """

    def __init__(self, settings: NetworkSettings, hosts: Table[Host], online: Bools, seed: int) -> None:
        self._settings = settings
        self._hosts = hosts
        self._online = online
        self._random = Random(derive_key("churn", seed))
        self._schedule: list[tuple[float, int, Callable[[float], None]]] = []
        self._order = count()
        self._crashed: set[int] = set()  # in the mass crash; these peers never come back
        self.next_at = math.inf  # the time of the next fault
        if settings.crash_at is not None:
            self._add(settings.crash_at, self._crash)
        if settings.partition_at is not None:
            self._add(settings.partition_at, self._partition)
        if settings.churn:
            for peer in range(len(online)):
                self._join(peer, 0.0)

    def inject_due(self, now: float) -> None:
        while self.next_at <= now:
            _, _, fault = heapq.heappop(self._schedule)
            self.next_at = self._schedule[0][0] if self._schedule else math.inf
            fault(now)

    def _add(self, when: float, fault: Callable[[float], None]) -> None:
        heapq.heappush(self._schedule, (when, next(self._order), fault))
        self.next_at = self._schedule[0][0]

    def _join(self, peer: int, now: float) -> None:
        if peer not in self._crashed:
            self._online[peer] = True
            session = self._random.weibullvariate(self._settings.churn_scale, self._settings.churn_shape)
            self._add(now + session, partial(self._leave, peer))

    def _leave(self, peer: int, now: float) -> None:
        self._take_down(peer, has_crashed=self._random.random() < self._settings.churn_crashes)
        self._add(now + self._settings.churn_gap, partial(self._join, peer))

    def _crash(self, now: float) -> None:
        self._crashed = set(self._choose(self._settings.crash_share))
        for peer in self._crashed:
            self._take_down(peer, has_crashed=True)

    def _partition(self, now: float) -> None:
        columns(self._hosts)["is_cut_off"][self._choose(self._settings.partition_share)] = True
        self._add(now + self._settings.partition_for, self._heal)

    def _heal(self, now: float) -> None:
        columns(self._hosts)["is_cut_off"] = False

    def _take_down(self, peer: int, *, has_crashed: bool) -> None:
        self._online[peer] = False
        self._hosts[peer].has_crashed = has_crashed

    def _choose(self, share: float) -> list[int]:
        peers = len(self._online)
        return self._random.sample(range(peers), round(share * peers))
