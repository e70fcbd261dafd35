"""BubbleStorm's event loop, and our publish/subscribe scheme for finding neighbours with it.

In each period a peer bubblecasts a subscription to an area wider than its vision, and a publication of its
position. A peer at which the two meet names the subscriber to the publisher, which sends it an update. The
two are then partners, and exchange updates directly until they are far apart.
"""

import math
from functools import partial
from typing import cast

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, prefetch, specialised
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Ints, Table, columns, table
from fieldcraft.net import contacts, events
from fieldcraft.net.chat import unicast_chat
from fieldcraft.net.contacts import believed_distance, new_update, squared
from fieldcraft.net.dead_reckoning import repeat_last_update
from fieldcraft.net.events import to_int64
from fieldcraft.net.game_interface import TO_SQUAD, TO_TEAM, Population
from fieldcraft.net.links import current_event, next_event, send, upcoming_event
from fieldcraft.net.overlays.bubblestorm import measurement, state, topology
from fieldcraft.net.overlays.bubblestorm.bubblecast import (
    SUBSCRIPTION_LIFETIME,
    bubble_sizes,
    bubblecast,
    deliver_chat_once,
    expire_subscriptions,
    start_bubble,
)
from fieldcraft.net.overlays.bubblestorm.state import StormState
from fieldcraft.net.overlays.protocol import Overlay
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import MILLISECOND, MISSING, SECOND, NetState, Packet

_SILENT_CYCLES = 3  # cycles of gossip with no packet, after which an edge is cut
_MIN_HOP_TIMEOUT = 10  # milliseconds
_SUBSCRIBE_AHEAD = 1.0  # seconds of movement that a subscription covers beyond its period, for delays
_PARTNER_SHARE = 0.75  # of max_contacts: the most partners within a subscription
_MAX_MATCHES = 32  # in one packet
_STORE_MARGIN = 2  # times the subscriptions that a peer of the largest degree can expect to hold
_DROP_DISTANCE = 1.2  # at which a partner is dropped, in radii of the subscription


class BubbleStormOverlay(Overlay):
    def __init__(self, net: NetState, settings: NetworkSettings, population: Population) -> None:
        self.storm = _new_state(net, settings, population)
        self._net = net
        self.run = partial(specialised(_run, net, self.storm), net, self.storm)

    def edges(self) -> tuple[Ints, Ints]:
        others = columns(self.storm.edges)["peer"]
        peers, ends = np.nonzero(others != MISSING)
        return peers, others[peers, ends]

    def metrics(self) -> dict[str, float]:
        """The current medians over the peers that are up."""
        online = columns(self.storm.measurements)[columns(self._net.hosts)["is_up"][:-1]]
        names = ("population", "degree", "stored_size", "unstored_size")
        return {f"bubble_{name}": float(np.median(online[name])) if len(online) else 0.0 for name in names}


def _new_state(net: NetState, settings: NetworkSettings, population: Population) -> StormState:
    peers, max_contacts = net.contact_ids.shape
    byte_times, round_trip = columns(net.hosts)["up_byte_time"][:-1], settings.slow_round_trip
    ends = settings.bubble_degree * np.rint(byte_times.max() / byte_times).astype(np.int64)
    max_degree = int(ends.max())
    _, size = bubble_sizes(int(ends.sum()), int((ends * ends).sum()), max_degree, settings.bubble_certainty)
    store_size = math.ceil(_STORE_MARGIN * SUBSCRIPTION_LIFETIME * size * max_degree / ends.mean())
    silent_rounds = _SILENT_CYCLES * measurement.ROUNDS_PER_CYCLE + 1
    params = table(
        state.StormParams,
        1,
        certainty=settings.bubble_certainty,
        period=settings.bubble_period * SECOND,
        radius=population.radius + 2 * population.top_speed * (settings.bubble_period + _SUBSCRIBE_AHEAD),
        max_partners=_PARTNER_SHARE * settings.max_contacts,
        base_degree=settings.bubble_degree,
        edge_timeout=silent_rounds * settings.network_round + round_trip,
        hop_timeout=(round_trip / 2 + _MIN_HOP_TIMEOUT) * MILLISECOND,
    )
    return StormState(
        params=params,
        peers=table(state.StormPeer, peers, ends=ends),
        measurements=table(state.Measurement, peers),
        edges=cast("Table[Table[state.EdgeEnd]]", table(state.EdgeEnd, (peers, max_degree), peer=MISSING)),
        walk_deadlines=np.zeros((peers, max_degree // 2), np.int64),
        stores=cast("Table[Table[state.Subscription]]", table(state.Subscription, (peers, store_size))),
        new_partners=np.zeros((peers, max_contacts), np.int32),
        recent_chats=np.zeros((peers, state.RECENT_CHATS), np.int64),
        shares=table(state.Measurement, len(net.messages)),
        splices=table(state.SpliceBody, len(net.messages)),
        matches=np.zeros((len(net.messages), _MAX_MATCHES), np.int32),
    )


@entry_point
def _run(net: NetState, storm: StormState) -> None:
    while next_event(net):
        event = current_event(net)
        peer = event.receiver
        _prefetch_for(net, storm, upcoming_event(net))
        if event.kind == state.UPDATE:
            _receive_update(net, storm, event)
        elif events.RELAYED_CHAT <= event.kind <= state.PUBLICATION:
            topology.mark_alive(net, storm, event)
            bubblecast(net, storm, event)
        elif event.kind == state.MATCH:
            _receive_matches(net, storm, event)
        elif event.kind == events.CHAT:
            deliver_chat_once(net, storm, peer, event.message)
        elif event.kind == state.GOSSIP:
            topology.mark_alive(net, storm, event)
            measurement.receive_gossip(net, storm, event)
        elif state.WALK <= event.kind <= state.ENTRY:
            topology.continue_walk(net, storm, event)
        elif event.kind == state.RELINK:
            topology.relink(net, storm, event)
        elif event.kind == events.ROUND:
            topology.maintain_topology(net, storm, peer)
            measurement.gossip(net, storm, peer)
            expire_subscriptions(net, storm, peer)
            _send_updates(net, storm, peer)
            _subscribe_and_publish(net, storm, peer)
        elif event.kind == events.SAY:
            _say(net, storm, peer, event.message)
        elif event.kind == events.RESPAWN:
            storm.peers[peer].publish_at = net.clock[0].now
        elif event.kind == events.JOIN:
            _join(net, storm, peer)
        elif event.kind == events.LEAVE:
            _leave(net, storm, event)


@kernel
def _prefetch_for(net: NetState, storm: StormState, packet: Packet) -> None:
    prefetch(net.messages, packet.message, 1)
    prefetch(storm.peers, packet.receiver, 2)
    if packet.kind == state.UPDATE:
        prefetch(net.contact_ids, packet.receiver, 4)
        prefetch(net.contacts, packet.receiver, 18)
    elif packet.kind == state.MATCH:
        prefetch(net.contact_ids, packet.receiver, 4)
        prefetch(storm.matches, packet.message, 1)
    else:
        prefetch(storm.edges, packet.receiver, 7)


@kernel
def _say(net: NetState, storm: StormState, peer: int, message: int) -> None:
    if TO_SQUAD <= net.messages[message].audience <= TO_TEAM:
        start_bubble(net, peer, events.RELAYED_CHAT, message, storm.measurements[peer].unstored_size)
    else:
        unicast_chat(net, peer, message)


@kernel
def _join(net: NetState, storm: StormState, peer: int) -> None:
    """Reset a peer. Until it has an estimate, it sizes bubbles as if it and its neighbours were everyone."""
    local, measured, params = storm.peers[peer], storm.measurements[peer], storm.params[0]
    now = net.clock[0].now
    local.move_at = now + int((0.5 + uniform(net.avatars[peer])) * topology.MOVE_PERIOD)
    local.publish_at = now + int(uniform(net.avatars[peer]) * params.period)
    local.radius = params.radius
    local.expired = local.stored
    local.new_partners = 0
    measurement.join_measurement(net, storm, peer)
    degree_sum = (local.ends + 1.0) * local.ends
    measured.unstored_size, measured.stored_size = bubble_sizes(
        degree_sum, degree_sum * local.ends, local.ends, params.certainty
    )


@kernel
def _leave(net: NetState, storm: StormState, event: Packet) -> None:
    peer = event.receiver
    for location in range(storm.peers[peer].ends // 2):
        if event.tag:
            topology.leave_location(net, storm, peer, location)
        storm.edges[peer][2 * location].peer = storm.edges[peer][2 * location + 1].peer = MISSING
        storm.walk_deadlines[peer, location] = 0


@kernel
def _subscribe_and_publish(net: NetState, storm: StormState, peer: int) -> None:
    """Start the period's two bubbles. In a crowd, the subscription shrinks to hold at most max_partners."""
    local, measured, params = storm.peers[peer], storm.measurements[peer], storm.params[0]
    if net.clock[0].now < local.publish_at or measured.degree == 0:
        return
    local.publish_at += ((net.clock[0].now - local.publish_at) // params.period + 1) * params.period
    local.radius = contacts.shrink_radius(net, peer, params.max_partners, params.radius)
    message = new_update(net, net.avatars[peer], local.radius)
    start_bubble(net, peer, state.SUBSCRIPTION, message, measured.stored_size)
    start_bubble(net, peer, state.PUBLICATION, message, measured.unstored_size)


@kernel
def _receive_matches(net: NetState, storm: StormState, packet: Packet) -> None:
    peer = packet.receiver
    local, new_partners = storm.peers[peer], storm.new_partners[peer]
    for entry in range(net.messages[packet.message].entries):
        other = to_int64(storm.matches[packet.message, entry])
        if contacts.find_contact(net, peer, other) != MISSING:
            continue
        row = 0
        while row < local.new_partners and new_partners[row] != other:
            row += 1
        if row == len(new_partners):
            net.counters[0].crowded_out += 1
        elif row == local.new_partners:
            new_partners[row] = other
            local.new_partners += 1


@kernel
def _send_updates(net: NetState, storm: StormState, peer: int) -> None:
    """Update every partner. One that has moved too far gets a last update, so that it can drop this peer.

    If no update is due, only new partners are sent the last one.
    """
    local = storm.peers[peer]
    avatar = net.avatars[peer]
    payload = state.UPDATE_BYTES + net.params[0].update_bytes
    contacts.expire_contacts(net, peer)
    is_due = avatar.is_update_due
    message = new_update(net, avatar, local.radius) if is_due else repeat_last_update(net, peer, local.radius)
    for row in range(net.known_counts[peer] - 1, -1, -1):
        partner, contact = net.known[peer][row], net.contacts[peer][row]
        if is_due or not contact.is_informed:
            send(net, peer, to_int64(partner.player), state.UPDATE, message, payload)
            contact.is_informed = True
        if is_due and believed_distance(net, peer, partner) > squared(_DROP_DISTANCE * local.radius):
            contacts.drop_contact(net, peer, row)
    for row in range(local.new_partners):
        send(net, peer, to_int64(storm.new_partners[peer, row]), state.UPDATE, message, payload)
    local.new_partners = 0


@kernel
def _receive_update(net: NetState, storm: StormState, packet: Packet) -> None:
    """Store an update, unless it is from a distant non-partner: last updates would answer each other."""
    peer, update = packet.receiver, net.messages[packet.message]
    limit = _DROP_DISTANCE * _DROP_DISTANCE * max(squared(storm.peers[peer].radius), squared(update.radius))
    is_close = believed_distance(net, peer, update) <= limit
    if is_close or contacts.find_contact(net, peer, to_int64(update.player)) != MISSING:
        contacts.store_update(net, peer, update)
