"""Churn, mass crashes and partitions. They draw their own random numbers, so every overlay meets the same."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random

from fieldcraft.core.chance import derive_key
from fieldcraft.core.tables import Bools, Table, columns
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import Host


class Mishaps:
    """Times are in seconds. Each mishap takes effect at the start of the first step that is not before it."""

    def __init__(self, settings: NetworkSettings, hosts: Table[Host], online: Bools, seed: int) -> None:
        self._settings, self._hosts, self._online = settings, hosts, online
        self._random = Random(derive_key("churn", seed))
        self._agenda: list[tuple[float, int, Callable[[float], None]]] = []
        self._order = count()
        self._lost: set[int] = set()  # to the mass crash
        self.next_at = math.inf
        if settings.crash_at is not None:
            self._plan(settings.crash_at, self._crash)
        if settings.partition_at is not None:
            self._plan(settings.partition_at, self._split)
        if settings.churn:
            for peer in range(len(online)):
                self._arrive(peer, 0.0)

    def strike(self, now: float) -> None:
        while self.next_at <= now:
            _, _, mishap = heapq.heappop(self._agenda)
            self.next_at = self._agenda[0][0] if self._agenda else math.inf
            mishap(now)

    def _plan(self, when: float, mishap: Callable[[float], None]) -> None:
        heapq.heappush(self._agenda, (when, next(self._order), mishap))
        self.next_at = self._agenda[0][0]

    def _arrive(self, peer: int, now: float) -> None:
        if peer not in self._lost:
            self._online[peer] = True
            stay = self._random.weibullvariate(self._settings.churn_scale, self._settings.churn_shape)
            self._plan(now + stay, partial(self._depart, peer))

    def _depart(self, peer: int, now: float) -> None:
        self._take_down(peer, has_crashed=self._random.random() < self._settings.churn_crashes)
        self._plan(now + self._settings.churn_gap, partial(self._arrive, peer))

    def _crash(self, now: float) -> None:
        self._lost = set(self._choose(self._settings.crash_share))
        for peer in self._lost:
            self._take_down(peer, has_crashed=True)

    def _split(self, now: float) -> None:
        columns(self._hosts)["is_cut_off"][self._choose(self._settings.partition_share)] = True
        self._plan(now + self._settings.partition_for, self._heal)

    def _heal(self, now: float) -> None:
        columns(self._hosts)["is_cut_off"] = False

    def _take_down(self, peer: int, *, has_crashed: bool) -> None:
        self._online[peer] = False
        self._hosts[peer].has_crashed = has_crashed

    def _choose(self, share: float) -> list[int]:
        peers = len(self._online)
        return self._random.sample(range(peers), round(share * peers))
