"""Running a user's `Peer` class on the same compiled links as the bundled overlays."""

from random import Random

import numpy as np

from fieldcraft.core.errors import warn_or_hold
from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.tables import Ints, columns
from fieldcraft.net import events
from fieldcraft.net.chat import deliver_chat, unicast_chat
from fieldcraft.net.events import FIRST_OVERLAY_KIND, new_message, new_packet, schedule
from fieldcraft.net.game_interface import Population
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.own_metrics import OwnMetrics
from fieldcraft.net.overlays.peer import OverlayNode, Peer, PlayerState, ServerNode
from fieldcraft.net.overlays.protocol import Overlay, contact_edges, star_edges
from fieldcraft.net.overlays.timers import Timers
from fieldcraft.net.overlays.user_classes import PeerFactory, callback_error, seen_states
from fieldcraft.net.settings import OWN_PREFIX, NetworkSettings
from fieldcraft.net.state import MILLISECOND, NULL_ROW, SECOND, NetState

END_OF_TICK = -1

_USER_PACKET, _ALARM = range(FIRST_OVERLAY_KIND, FIRST_OVERLAY_KIND + 2)
_BYTE_AT_ONE_KILOBIT = 8 * MILLISECOND  # the time to send a byte at 1 kbit/s
_ROUNDS_TO_ASK = 10  # within which an overlay that heeds a threshold will have called `update_due`


class NodeOverlay(Overlay):
    """What the overlays that run a user's nodes share, whether their packets are simulated or real."""

    metric_prefix = OWN_PREFIX

    def __init__(self, net: NetState, settings: NetworkSettings, *, has_server: bool) -> None:
        self.peers = len(net.avatars)
        self.has_server = has_server
        self.own_metrics = OwnMetrics()
        self._net = net
        self._states = columns(net.avatars)[list(PlayerState._fields)]
        self._updates_due = columns(net.avatars)["is_update_due"]
        self._next_event = specialised(_next_python_event, net)
        self._warm_up = round(settings.network_warm_up * 1000)  # milliseconds, or 0 once it is over
        self._uptime = self._uptime_at_warm_up = 0  # of all peers together, at the end of the last tick
        if has_server:
            net.hosts[self.peers].is_up = True
            events.post_event(net, events.JOIN, self.peers, NULL_ROW)
            events.start_round_timer(net, self.peers, int(net.params[0].round_time) // 2)

    def run(self) -> None:
        if 0 < self._warm_up <= self.now():
            self.own_metrics.restart()
            self._uptime_at_warm_up = self._uptime
            self._warm_up = 0
        self._play_tick()
        self._uptime = int(columns(self._net.hosts)["uptime"].sum())

    def edges(self) -> tuple[Ints, Ints]:
        starts, ends = contact_edges(self._net)
        if not self.has_server:
            return starts, ends
        peers, server = star_edges(self._net, self.peers)
        return np.append(starts, peers), np.append(ends, server)

    def metrics(self) -> dict[str, float]:
        return self.own_metrics.report(self.metric_prefix, (self._uptime - self._uptime_at_warm_up) / SECOND)

    def now(self) -> int:
        return int(self._net.clock[0].now) // MILLISECOND

    def state_of(self, peer: int) -> PlayerState:
        return PlayerState(*self._states[peer].item())

    def uplink_of(self, node: int) -> float:
        return round(_BYTE_AT_ONE_KILOBIT / float(self._net.hosts[node].up_byte_time), 6)

    def listed(self) -> list[int]:
        return list(self._net.directory[: self._net.clock[0].listed].tolist())

    def _play_tick(self) -> None:
        raise NotImplementedError

    def _seed_of(self, node: int) -> int:
        """For the generator of a node that joins now."""
        owner = self._net.avatars[node] if node < self.peers else self._net.hosts[node]
        return int(owner.key) + self.now()

    def _publish_known(self, peer: int, states: list[PlayerState], crowded_out: int) -> None:
        """Write what a peer knows to the table that the game reads."""
        known = columns(self._net.known)
        known[peer, : len(states)] = np.array(states, known.dtype)
        self._net.known_counts[peer] = len(states)
        if crowded_out:
            self._net.counters[0].crowded_out += crowded_out


class PythonOverlay(NodeOverlay):
    """Passes each event to the instance of its peer or of the server, and provides the `OverlayServices`."""

    def __init__(
        self, peer: type[Peer], net: NetState, settings: NetworkSettings, population: Population
    ) -> None:
        self._peer_class = peer
        self._factory = PeerFactory(peer, settings.model_extra or {})
        super().__init__(net, settings, has_server=self._factory.server is not None)
        self.radius = population.radius
        self.dead_reckoning = settings.dead_reckoning
        self.timers = Timers(self._set_alarm)
        self._online: dict[int, OverlayNode] = {}
        self._bodies: dict[int, object] = {}  # the objects in flight, by their message's row
        self._post = specialised(_post, net, 0, 0, 0)
        self._schedule_alarm = specialised(_schedule_alarm, net, 0, 0)
        self._rounds_unasked = 0 if settings.update_threshold else None  # None once `update_due` is called

    def is_update_due(self, peer: int) -> bool:
        self._rounds_unasked = None
        return bool(self._updates_due[peer])

    def post(self, sender: int, receiver: int, body: object, size: int) -> None:
        self._bodies[self._post(self._net, sender, receiver, size)] = body

    def _play_tick(self) -> None:
        room = self._net.contact_ids.shape[1]
        try:
            while (event := self._next_event(self._net))[0] != END_OF_TICK:
                self._handle(*event)
            for node in self._online.values():
                if isinstance(node, Peer):
                    self._publish_known(node.id, *seen_states(node, self.peers, room))
        except Exception as error:
            raise callback_error(error, "overlay", self._peer_class, self._factory.server) from error
        if (self._rounds_unasked or 0) > _ROUNDS_TO_ASK * self.peers:
            self._rounds_unasked = None
            name = self._peer_class.__name__
            warn_or_hold(f"{name} does not call update_due(), so update_threshold saves it no packets.")

    def _handle(self, kind: int, receiver: int, sender: int, message: int, tag: int) -> None:
        if kind == events.JOIN:
            joined = self._factory.new_node(self, receiver, Random(self._seed_of(receiver)))
            self._online[receiver] = joined
            if isinstance(joined, ServerNode):
                joined.on_start()
            else:
                joined.on_join()
        elif (node := self._online.get(receiver)) is None:
            return
        elif kind == _USER_PACKET:
            node.on_message(sender, self._bodies.pop(message))
        elif kind == events.ROUND:
            if self._rounds_unasked is not None:
                self._rounds_unasked += 1
            node.on_round()
        elif kind == _ALARM:
            for name in self.timers.fire(receiver, self.now()):
                node.on_timer(name)
        elif kind == events.RESPAWN and isinstance(node, Peer):
            node.on_respawn()
        elif kind == events.LEAVE and isinstance(node, Peer):
            del self._online[receiver]
            if tag:
                node.on_leave()
            self.timers.cancel_all(receiver)

    def _set_alarm(self, node: int, time: int) -> None:
        if not self._schedule_alarm(self._net, node, time * MILLISECOND):
            raise RuntimeError("The simulator has no room for a timer. Keep fewer packets in flight.")


@entry_point
def _next_python_event(net: NetState) -> tuple[int, int, int, int, int]:
    """Handle chat, and return the kind, receiver, sender, message and tag of the next other event."""
    while next_event(net):
        event = current_event(net)
        if event.kind == events.SAY:
            unicast_chat(net, event.receiver, event.message)
        elif event.kind == events.CHAT:
            deliver_chat(net, event.receiver, event.message)
        else:
            return event.kind, event.receiver, event.sender, event.message, event.tag
    return END_OF_TICK, 0, 0, 0, 0


@entry_point
def _post(net: NetState, sender: int, receiver: int, size: int) -> int:
    message = new_message(net)
    send(net, sender, receiver, _USER_PACKET, message, size)
    return message


@entry_point
def _schedule_alarm(net: NetState, host: int, due: int) -> bool:
    """Returns False if the pool of packets is full."""
    index = new_packet(net, _ALARM, host, NULL_ROW)
    if index != NULL_ROW:
        schedule(net, index, due)
    return index != NULL_ROW
