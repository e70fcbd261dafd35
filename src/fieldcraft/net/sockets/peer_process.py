"""A process that runs some of an overlay's nodes, with a UDP socket each on 127.0.0.1. It loads no Numba.

Its parent writes pickles to its standard input, and reads one in answer to each from its standard output.
First comes an `Assignment`, answered with the nodes' ports; then all nodes' ports, answered with None; and
then a `Turn` for each tick, answered with a `TurnReport`. Any answer may be an InputError instead. The
process ends when its input does. No pickle crosses a socket.
"""

import os
import pickle
import signal
import socket
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from fieldcraft.core.errors import InputError
from fieldcraft.net.overlays.own_metrics import OwnMetrics
from fieldcraft.net.overlays.peer import Peer, PlayerState, ServerNode
from fieldcraft.net.overlays.user_classes import (
    PeerFactory,
    callback_error,
    pick_class,
    run_file,
    seen_states,
)
from fieldcraft.net.sockets.real_time import LARGEST_DATAGRAM, RealTimeNodes, TickScript
from fieldcraft.net.sockets.wire import Wire

_LOOPBACK = "127.0.0.1"
_RECEIVE_BUFFER = 1 << 21  # bytes for each socket, if the system allows that much
_MAX_SENDS = 20_000  # datagrams from one process in a tick


class Assignment(NamedTuple):
    file: Path
    class_name: str | None
    settings: Mapping[str, object]  # the overlay's own
    nodes: list[int]  # that this process runs
    peers: int  # in all processes
    radius: float
    dead_reckoning: bool
    max_contacts: int
    uplinks: list[float]  # of every node


class Turn(NamedTuple):
    script: TickScript  # with the events of this process's nodes only
    listed: list[int]  # the directory


@dataclass
class TurnReport:
    """What happened in one process in one tick. Bytes are those of the datagrams, without headers."""

    known: dict[int, tuple[list[PlayerState], int]] = field(default_factory=dict)  # as from `seen_states`
    sent: Counter[int] = field(default_factory=Counter)  # datagrams, by node
    received: Counter[int] = field(default_factory=Counter)
    bytes_sent: Counter[int] = field(default_factory=Counter)
    bytes_received: Counter[int] = field(default_factory=Counter)
    sent_to_offline: int = 0  # datagrams that came for a node that had left
    unsent: int = 0  # datagrams that the system refused, or that were over the limit for a tick
    own_metrics: OwnMetrics = field(default_factory=OwnMetrics)


class _Peers(RealTimeNodes[Peer | ServerNode]):
    """Provides the `OverlayServices` over real sockets."""

    def __init__(self, assignment: Assignment) -> None:
        values = run_file(assignment.file, "overlay")
        peer = pick_class(values, assignment.file, assignment.class_name, Peer, "overlay")
        self._factory = PeerFactory(peer, assignment.settings)
        super().__init__(assignment.radius)
        self.peers = assignment.peers
        self.has_server = self._factory.server is not None
        self.dead_reckoning = assignment.dead_reckoning
        self._assignment = assignment
        self._wire = Wire(values.values())
        self._report = TurnReport()
        self._allowance = _MAX_SENDS
        self._listed: list[int] = []
        self._updates_due: dict[int, bool] = {}
        self._addresses: dict[int, tuple[str, int]] = {}
        self._senders: dict[tuple[str, int], int] = {}

    def bind(self) -> dict[int, int]:
        """Open the sockets, and return each node's port."""
        self._open_sockets(self._assignment.nodes, socket.AF_INET)
        for each in self._sockets.values():
            with suppress(OSError):
                each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
            each.bind((_LOOPBACK, 0))
        return {node: each.getsockname()[1] for node, each in self._sockets.items()}

    def learn_ports(self, ports: Mapping[int, int]) -> None:
        self._addresses = {node: (_LOOPBACK, port) for node, port in ports.items()}
        self._senders = {address: node for node, address in self._addresses.items()}

    def take_turn(self, turn: Turn) -> TurnReport:
        self._listed = turn.listed
        self._allowance = _MAX_SENDS
        self._report = TurnReport()
        self.own_metrics = self._report.own_metrics
        try:
            self.play(turn.script)
            for id, node in self.online.items():
                if isinstance(node, Peer):
                    self._report.known[id] = seen_states(node, self.peers, self._assignment.max_contacts)
        except Exception as error:
            raise callback_error(error, "overlay", self._factory.peer, self._factory.server) from error
        return self._report

    def is_update_due(self, peer: int) -> bool:
        return self._updates_due.get(peer, True)

    def uplink_of(self, node: int) -> float:
        return self._assignment.uplinks[node]

    def listed(self) -> list[int]:
        return self._listed

    def post(self, sender: int, receiver: int, body: object, size: int) -> None:
        data = self._wire.encode(body, size)
        self._allowance -= 1
        if self._allowance >= 0:
            with suppress(OSError):
                self._report.bytes_sent[sender] += self._sockets[sender].sendto(
                    data, self._addresses[receiver]
                )
                self._report.sent[sender] += 1
                return
        self._report.unsent += 1

    def _new_node(self, id: int, seed: int) -> Peer | ServerNode:
        return self._factory.new_node(self, id, Random(seed))

    def _play_round(self, node: Peer | ServerNode, is_update_due: bool) -> None:
        self._updates_due[node.id] = is_update_due
        node.on_round()

    def _receive(self, node: int, source: socket.socket) -> None:
        try:
            data, address = source.recvfrom(LARGEST_DATAGRAM)
        except OSError:
            return
        if (sender := self._senders.get(address)) is None:
            return  # from some other program
        if node not in self.online:
            self._report.sent_to_offline += 1
            return
        self._report.received[node] += 1
        self._report.bytes_received[node] += len(data)
        self.online[node].on_message(sender, self._wire.decode(data))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that the overlay may print
    with suppress(EOFError, BrokenPipeError), answers:
        for answer in _answers():
            pickle.dump(answer, answers)
            answers.flush()


def _answers() -> Iterator[Any]:
    try:
        with closing(_Peers(pickle.load(sys.stdin.buffer))) as peers:
            yield peers.bind()
            peers.learn_ports(pickle.load(sys.stdin.buffer))
            yield None
            while True:
                yield peers.take_turn(pickle.load(sys.stdin.buffer))
    except InputError as error:
        yield error
