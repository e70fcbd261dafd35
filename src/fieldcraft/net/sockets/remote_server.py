"""The overlay of a load test: each player is a `GameClient` of a real server."""

import socket
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import starmap
from numbers import Real
from random import Random
from typing import Any, cast

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Ints, Table, columns, table
from fieldcraft.net.game_interface import Population, StateUpdate
from fieldcraft.net.overlays.protocol import star_edges
from fieldcraft.net.overlays.user_classes import callback_error, own_settings
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sockets.address import ServerAddress
from fieldcraft.net.sockets.client import GameClient
from fieldcraft.net.sockets.real_time import LARGEST_DATAGRAM, PACKED_STATE, RealTimeNodes, TickScript
from fieldcraft.net.sockets.replies import BAD_NUMBER, Reply, ReplyTotals, store_replies
from fieldcraft.net.sockets.scripted_overlay import ScriptedOverlay
from fieldcraft.net.state import HEADER_BYTES, MISSING, NetState

CLIENT_PREFIX = "client_"  # of a client's own settings and metrics
MAX_SENDS_PER_BOT = 10  # datagrams in a tick
MAX_SENDS = 5000  # in a tick, of all bots together

_IPV6_HEADER_BYTES = 48  # with UDP's
_OLDEST_AGE = 60_000  # milliseconds, in the histogram of ages
_LONGEST_TIMEOUT = 3_600_000  # milliseconds
_SAMPLE_BYTES = 16  # that are shown of a reply which cannot be decoded


@dataclass
class DatagramCounts:
    """Totals over all bots, since the start."""

    sent: int = 0
    received: int = 0
    undecodable: int = 0  # of those received
    capped: int = 0  # not sent, to keep within the limits on sending
    refused: int = 0  # the times that the server's host answered that nothing listens on that port
    failed: int = 0  # any other error of a socket


class Clients(RealTimeNodes[GameClient]):
    """Every bot's `GameClient`, with a socket that exchanges datagrams with the server and nobody else."""

    def __init__(
        self,
        client: type[GameClient],
        given: Mapping[str, object],
        server: ServerAddress,
        players: Population,
    ) -> None:
        _check_class(client)
        self._settings = own_settings(client, given, CLIENT_PREFIX)
        super().__init__(players.radius)
        self.client_class = client
        self.counts = DatagramCounts()
        self.first_undecodable = ""  # a description of the first reply that could not be decoded
        self.first_failure = ""  # the system's words for the first error in `counts.failed`
        self.last_arrival: int | None = None  # of any datagram, in milliseconds
        self.bytes_up = [0] * len(players)
        self.bytes_down = [0] * len(players)
        self._header = HEADER_BYTES if server.family == socket.AF_INET else _IPV6_HEADER_BYTES
        self._replies: list[tuple[int, int, int, int]] = []  # the rows of a table of Reply
        self._states_received = bytearray()
        self._renew_allowances()
        try:
            self._open_sockets(range(len(players)), server.family)
            for each in self._sockets.values():
                each.connect(server.destination)
        except OSError as error:
            self.close()
            raise InputError(f"Cannot send to {server.text}: {error.strerror}.") from None
        except InputError:
            self.close()
            raise

    def play(self, script: TickScript) -> None:
        self._renew_allowances()
        super().play(script)

    def take_replies(self) -> tuple[Table[Reply], Table[StateUpdate]]:
        """What has been decoded since the last call."""
        replies = np.array(self._replies, columns(table(Reply, 0)).dtype)
        states = np.frombuffer(self._states_received, columns(table(StateUpdate, 0)).dtype)
        self._replies, self._states_received = [], bytearray()
        return cast("Table[Reply]", replies), cast("Table[StateUpdate]", states)

    def leave(self) -> None:
        """Let every client take its leave of the server."""
        self._renew_allowances()
        while self.online:
            self.online.popitem()[1].on_leave()

    def send_to_server(self, client: int, data: bytes) -> None:
        if not (self._allowance and self._allowances[client]):
            self.counts.capped += 1
            return
        self._allowance -= 1
        self._allowances[client] -= 1
        try:
            self._sockets[client].send(data)
        except OSError as error:
            self._count_error(error)
        else:
            self.counts.sent += 1
            self.bytes_up[client] += self._header + len(data)

    def forget(self, client: int, player: int) -> None:
        if 0 <= player < len(self._sockets):
            self._replies.append((client, self._now, 0, player))

    def _renew_allowances(self) -> None:
        self._allowance = MAX_SENDS
        self._allowances = [MAX_SENDS_PER_BOT] * len(self.bytes_up)

    def _new_node(self, id: int, seed: int) -> GameClient:
        client = self.client_class(self, id, Random(seed))
        client.settings = dict(self._settings)
        return client

    def _play_round(self, node: GameClient, is_update_due: bool) -> None:
        if is_update_due and (data := node.encode(self._states[node.id])) is not None:
            GameClient.send(node, data)

    def _receive(self, node: int, source: socket.socket) -> None:
        try:
            data = source.recv(LARGEST_DATAGRAM)
        except BlockingIOError:
            return
        except OSError as error:
            self._count_error(error)
            return
        if (client := self.online.get(node)) is None:
            return
        self.counts.received += 1
        self.bytes_down[node] += self._header + len(data)
        self.last_arrival = self._now
        try:
            states = client.decode(data)
            packed = b"" if states is None else _pack(states)
        except Exception as error:
            self._count_undecodable(data, error)
        else:
            self._states_received += packed
            self._replies.append((node, self._now, len(packed) // PACKED_STATE.size, MISSING))

    def _count_undecodable(self, data: bytes, error: Exception) -> None:
        self.counts.undecodable += 1
        if not self.first_undecodable:
            sample = data[:_SAMPLE_BYTES].hex(" ") + " ..." * (len(data) > _SAMPLE_BYTES)
            where = callback_error(error, "client", self.client_class)
            self.first_undecodable = f"The first had {len(data):,} bytes ({sample or 'none'}). {where}"

    def _count_error(self, error: OSError) -> None:
        if isinstance(error, ConnectionRefusedError | ConnectionResetError):  # the second is Windows' word
            self.counts.refused += 1
        else:
            self.counts.failed += 1
            self.first_failure = self.first_failure or str(error.strerror)


class RemoteServerOverlay(ScriptedOverlay):
    """What the server has told a bot by the end of a tick is what the bot sees in the next."""

    metric_prefix = CLIENT_PREFIX

    def __init__(self, clients: Clients, net: NetState, settings: NetworkSettings) -> None:
        super().__init__(net, settings, has_server=False)
        self.clients = clients
        self.own_metrics = clients.own_metrics
        self.totals = ReplyTotals(
            verdicts=np.zeros(BAD_NUMBER + 1, np.int64),
            ages=np.zeros(_OLDEST_AGE + 1, np.int64),
            heard_at=np.full(self.peers, MISSING, np.int64),
        )
        self._timeout = round(clients.client_class.timeout)
        self._store_replies = specialised(store_replies, net, *clients.take_replies(), self.totals, 0)

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, self.peers)

    def leave(self) -> None:
        try:
            self.clients.leave()
        except Exception as error:
            raise callback_error(error, "client", self.clients.client_class) from error

    def _play_script(self, script: TickScript) -> None:
        try:
            self.clients.play(script)
        except Exception as error:
            raise callback_error(error, "client", self.clients.client_class) from error
        self._store_replies(self._net, *self.clients.take_replies(), self.totals, self._timeout)
        hosts = columns(self._net.hosts)[: self.peers]
        hosts["bytes_up"], hosts["bytes_down"] = self.clients.bytes_up, self.clients.bytes_down


def _check_class(client: type[GameClient]) -> None:
    for method in ("encode(self, state)", "decode(self, data)"):
        name = method.partition("(")[0]
        if getattr(client, name) is getattr(GameClient, name):
            raise InputError(f"The client {client.__name__} needs a method {method}.")
    if not (isinstance(client.timeout, Real) and 1 <= client.timeout <= _LONGEST_TIMEOUT):
        limits = f"from 1 to {_LONGEST_TIMEOUT:,} milliseconds"
        raise InputError(f"The timeout of {client.__name__} must be {limits}, not {client.timeout!r}.")


def _pack(states: Any) -> bytes:
    states = list(states)  # so that an error in a generator is not taken for one of the next line
    try:
        return b"".join(starmap(PACKED_STATE.pack, states))
    except (struct.error, TypeError, OverflowError) as error:
        raise TypeError(f"decode must return a list of PlayerStates, or None ({error}).") from None
