"""Playing nodes by the wall clock, with a UDP socket each. This module does not load Numba.

The simulator still says what happens on each player's machine and when: its joins, rounds and so on. That is
a `TickScript`. Only the packets between the nodes are real.
"""

import heapq
import math
import selectors
import socket
import struct
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from fieldcraft.core.errors import InputError
from fieldcraft.net.overlays.own_metrics import OwnMetrics
from fieldcraft.net.overlays.peer import Node, PlayerNode, PlayerState, ServerNode
from fieldcraft.net.overlays.timers import Timers

EventKind: TypeAlias = Literal["join", "round", "respawn", "leave", "crash"]
_Node = TypeVar("_Node", bound=Node)

PACKED_STATE = struct.Struct("=3i7f")  # a PlayerState, laid out as a row of StateUpdate
LARGEST_DATAGRAM = 65535  # bytes
LATE = 50  # milliseconds: a tick that ends this long after its time is late

_OVERTIME = 0.04  # seconds of CPU time for which a tick that should have ended goes on reading sockets
_SPARE_FILES = 256  # that a process may need besides its sockets
_MAX_WINDOWS_SOCKETS = 500  # select() takes 512 there


class ScriptedEvent(NamedTuple):
    time: int  # milliseconds
    kind: EventKind
    node: int
    state: PlayerState | None  # of the node's player at that time; None for a server
    is_update_due: bool  # in a round
    seed: int  # in a join, for the node's generator


class TickScript(NamedTuple):
    origin: float  # what `time.monotonic` read at the game's time 0, which all processes agree on
    end: int  # the game's time at the end of the tick, in milliseconds
    events: list[ScriptedEvent]  # in order of time
    final_states: bytes  # every player's at `end`, each as a PACKED_STATE


class Pacer:
    """Ties the game's time to the wall clock, and records how long after its time each tick ended.

    After a late tick the game's clock is set back, so that catching up causes no burst of packets.
    """

    def __init__(self) -> None:
        self.lags: list[float] = []  # milliseconds, for each tick
        self._began: float | None = None
        self._lost = 0.0  # the seconds by which the game's clock has been set back

    @property
    def origin(self) -> float:
        """What `time.monotonic` read at the game's time 0. The first call starts the clock."""
        if self._began is None:
            self._began = time.monotonic()
        return self._began + self._lost

    @property
    def seconds(self) -> float:
        """By the wall clock, since the start."""
        return 0.0 if self._began is None else time.monotonic() - self._began

    @property
    def late_ticks(self) -> int:
        return sum(lag > LATE for lag in self.lags)

    def end_tick(self, end: int) -> None:
        lag = max(1000 * (time.monotonic() - self.origin) - end, 0.0)
        self.lags.append(lag)
        if lag > LATE:
            self._lost += lag / 1000


class RealTimeNodes(ABC, Generic[_Node]):
    """The nodes of one process. It calls them as a script says, as timers fall due, and as packets come."""

    def __init__(self, radius: float) -> None:
        self.radius = radius
        self.own_metrics = OwnMetrics()
        self.timers = Timers(lambda node, time: heapq.heappush(self._alarms, (time, node)))
        self.online: dict[int, _Node] = {}
        self._alarms: list[tuple[int, int]] = []  # a heap of times and nodes
        self._sockets: dict[int, socket.socket] = {}
        self._selector = selectors.DefaultSelector()
        self._states: dict[int, PlayerState] = {}
        self._script = TickScript(0.0, 0, [], b"")
        self._now = 0

    def now(self) -> int:
        return self._now

    def state_of(self, peer: int) -> PlayerState:
        return self._states[peer]

    def play(self, script: TickScript) -> None:
        """Play a tick. It returns at the tick's end by the wall clock, or as soon as it can after that."""
        self._script = script
        for event in script.events:
            self._wait_until(event.time)
            self._handle(event)
        self._wait_until(script.end)
        self._ring_alarms()
        give_up = time.thread_time() + _OVERTIME
        while self._read_sockets(0) and time.thread_time() < give_up:
            pass

    def close(self) -> None:
        for each in self._sockets.values():
            each.close()
        self._selector.close()

    @abstractmethod
    def _new_node(self, id: int, seed: int) -> _Node: ...

    @abstractmethod
    def _play_round(self, node: _Node, is_update_due: bool) -> None: ...

    @abstractmethod
    def _receive(self, node: int, source: socket.socket) -> None:
        """Read one datagram from a node's socket, which seems to have one. The node may be offline."""

    def _open_sockets(self, nodes: range | list[int], family: int) -> None:
        if sys.platform == "win32":
            if len(nodes) > _MAX_WINDOWS_SOCKETS:
                raise InputError(f"On Windows a process can serve up to {_MAX_WINDOWS_SOCKETS} sockets.")
        else:
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            wanted = len(nodes) + _SPARE_FILES
            if 0 <= soft < wanted:
                with suppress(OSError, ValueError):
                    resource.setrlimit(
                        resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard)
                    )
        try:
            for node in nodes:
                self._sockets[node] = opened = socket.socket(family, socket.SOCK_DGRAM)
                opened.setblocking(False)
                self._selector.register(opened, selectors.EVENT_READ, node)
        except OSError as error:
            cause = f"Cannot open {len(nodes):,} sockets: {error.strerror}."
            raise InputError(f"{cause} Use fewer players, or raise the limit with `ulimit -n`.") from None

    def _handle(self, event: ScriptedEvent) -> None:
        if event.state:
            self._states[event.node] = event.state
        if event.kind == "join":
            joined = self.online[event.node] = self._new_node(event.node, event.seed)
            if isinstance(joined, ServerNode):
                joined.on_start()
            elif isinstance(joined, PlayerNode):
                joined.on_join()
        elif (node := self.online.get(event.node)) is None:
            return
        elif event.kind == "round":
            self._play_round(node, event.is_update_due)
        elif event.kind == "respawn" and isinstance(node, PlayerNode):
            node.on_respawn()
        elif isinstance(node, PlayerNode):
            del self.online[event.node]
            if event.kind == "leave":
                node.on_leave()
            self.timers.cancel_all(event.node)

    def _read_clock(self) -> float:
        """The wall clock, in the game's milliseconds. The nodes' clock follows it, up to the tick's end."""
        clock = 1000 * (time.monotonic() - self._script.origin)
        self._now = max(self._now, min(int(clock), self._script.end))
        return clock

    def _wait_until(self, moment: int) -> None:
        while (clock := self._read_clock()) < moment:
            self._ring_alarms()
            self._read_sockets(min(moment, self._alarms[0][0] if self._alarms else math.inf) - clock)

    def _read_sockets(self, patience: float) -> bool:
        """Wait up to `patience` ms, and read a datagram from each socket that has any. False if none has."""
        ready = self._selector.select(max(patience, 0) / 1000)
        self._read_clock()
        for key, _ in ready:
            self._receive(key.data, self._sockets[key.data])
        return bool(ready)

    def _ring_alarms(self) -> None:
        while self._alarms and self._alarms[0][0] <= self._now:
            _, id = heapq.heappop(self._alarms)
            for name in self.timers.fire(id, self._now):
                if id in self._states:
                    self._refresh_state(id)
                self.online[id].on_timer(name)

    def _refresh_state(self, player: int) -> None:
        """As the simulator does: move the player back along its velocity from the tick's end to now."""
        last = PlayerState(*PACKED_STATE.unpack_from(self._script.final_states, player * PACKED_STATE.size))
        early = (self._script.end - self._now) / 1000
        x, y, z = last.x - early * last.vx, last.y - early * last.vy, last.z - early * last.vz
        self._states[player] = last._replace(sent_at=self._now, x=x, y=y, z=z)
