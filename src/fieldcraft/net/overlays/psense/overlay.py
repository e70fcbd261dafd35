"""pSense's event loop, and what a peer does in each round. "Near peers" are the paper's near nodes.

Our additions to pSense: sectors in three dimensions; a radius that shrinks in a crowd; after a respawn, a new
bootstrap and a last update to the old neighbours; and a periodic request to a random peer, to heal splits.
"""

from functools import partial
from typing import cast

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, prefetch, specialised
from fieldcraft.core.random_numbers import random_index, uniform
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net import contacts, events
from fieldcraft.net.chat import deliver_chat, unicast_chat
from fieldcraft.net.contacts import believed_distance, new_update
from fieldcraft.net.dead_reckoning import repeat_last_update
from fieldcraft.net.events import FIRST_OVERLAY_KIND, release, to_int64
from fieldcraft.net.game_interface import Population
from fieldcraft.net.links import current_event, next_event
from fieldcraft.net.membership import bootstrap_peer
from fieldcraft.net.overlays.protocol import Overlay, contact_edges
from fieldcraft.net.overlays.psense import multicast, sensors, state
from fieldcraft.net.overlays.psense.state import PSenseState, load_contacts, new_ranking, unload_contacts
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import MISSING, NULL_ROW, SECOND, NetState, Packet

_BOOTSTRAP_PEERS = 8  # the random peers that a joining peer contacts
_MAX_ISOLATED_ROUNDS = 5  # with no contact, after which a peer bootstraps again
_PROBE_PERIOD = 10 * SECOND
_NEAR_SHARE = 0.75  # of max_contacts: the most near peers
_WIDEN_BELOW = 0.95  # a shrunken radius widens while it holds less than this share of the most near peers
_WIDENING = 1.03  # the factor by which it widens in a round
_MAX_REQUESTS = 64  # waiting at one peer
_INBOX_SIZE = 40  # packets; a full inbox is read at once


class PSenseOverlay(Overlay):
    def __init__(self, net: NetState, settings: NetworkSettings, population: Population) -> None:
        peers, max_contacts = net.contact_ids.shape
        longest_list = 1 + max_contacts + _BOOTSTRAP_PEERS
        requests = table(state.SensorRequest, (peers, _MAX_REQUESTS))
        max_near = _NEAR_SHARE * settings.max_contacts
        psense = PSenseState(
            peers=table(state.PSensePeer, peers),
            inboxes=cast("Table[Table[state.InboxEntry]]", table(state.InboxEntry, (peers, _INBOX_SIZE))),
            unread=np.zeros(peers, np.int16),
            requests=cast("Table[Table[state.SensorRequest]]", requests),
            receivers=np.zeros((len(net.messages), longest_list), np.int32),
            sectors=sensors.new_sectors(is_flat=population.is_flat),
            plan=table(state.RoundPlan, 1, hops=settings.psense_hops, max_near=max_near),
            multicasts=table(state.Multicast, 1 + max_contacts),
            copies=table(state.MulticastCopy, (1 + max_contacts) * longest_list),
            ranking=new_ranking(peers, max_contacts),
        )
        self.run = partial(specialised(_run, net, psense), net, psense)
        self.psense = psense
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return contact_edges(self._net)


@entry_point
def _run(net: NetState, psense: PSenseState) -> None:
    """Handle one tick's events. A peer's packets wait in its inbox until it acts, or the tick ends.

    With thousands of peers, every packet would otherwise miss the cache on its receiver's tables.
    """
    while next_event(net):
        event = current_event(net)
        peer = event.receiver
        if event.kind == events.CHAT:
            deliver_chat(net, peer, event.message)
            continue
        if event.kind >= FIRST_OVERLAY_KIND and _add_to_inbox(psense, event):
            continue
        _prefetch_inbox(net, psense, peer)
        _read_inbox(net, psense, peer)
        local = psense.peers[peer]
        if event.kind == events.ROUND:
            _run_round(net, psense, peer)
        elif event.kind == events.SAY:
            local.chat_bytes += unicast_chat(net, peer, event.message)
        elif event.kind == events.RESPAWN:
            local.is_joining = True
        elif event.kind == events.JOIN:
            local.is_joining = True
            local.requests = 0
            local.chat_bytes = 0
            local.probe_at = net.clock[0].now + int(uniform(net.avatars[peer]) * _PROBE_PERIOD)
    _read_all_inboxes(net, psense)


@kernel
def _run_round(net: NetState, psense: PSenseState, peer: int) -> None:
    params, plan, local = net.params[0], psense.plan[0], psense.peers[peer]
    cap = int(params.byte_cap * params.round_time / net.hosts[peer].up_byte_time)
    plan.budget = max(cap - local.chat_bytes, 0)
    local.chat_bytes = 0

    multicast.prefetch_pending(net, psense, peer)
    contacts.expire_contacts(net, peer)
    radius = _fit_radius(net, local, peer, plan.max_near)
    load_contacts(net, psense.ranking, peer)
    sensors.choose_sensors(net, psense, peer, radius)
    own_state = new_update(net, net.avatars[peer], radius)

    _address_own_update(net, psense, peer, own_state, radius)
    for index in range(len(psense.sectors)):
        if psense.sectors[index].sensor != MISSING:
            sensor = to_int64(net.contact_ids[peer, psense.sectors[index].sensor])
            sensors.request_sensor(net, psense, peer, sensor, own_state, index)
    _contact_random_peers(net, psense, peer, own_state)
    sensors.answer_requests(net, psense, peer, own_state)
    multicast.plan_forwards(net, psense, peer)
    multicast.apply_cap(net, psense, peer)
    multicast.send_multicasts(net, psense, peer)
    unload_contacts(net, psense.ranking, peer)

    for row in range(net.known_counts[peer] - 1, -1, -1):
        # A contact may be a threshold nearer than it seems, and then would not say so again for a while.
        if not _is_near_or_sensor(net, peer, row, radius + params.update_threshold):
            contacts.drop_contact(net, peer, row)


@kernel
def _address_own_update(net: NetState, psense: PSenseState, peer: int, own_state: int, radius: float) -> None:
    """Plan a due update for the near peers and the sensors. If none is due, newly near peers get the last."""
    is_joining = psense.peers[peer].is_joining
    is_due = is_joining or net.avatars[peer].is_update_due
    multicast.plan_own_update(
        net, psense, peer, own_state if is_due else repeat_last_update(net, peer, radius)
    )
    if not is_due:
        psense.multicasts[0].hops = 0  # or it would be forwarded to all the near peers that it does not list
    for row in range(net.known_counts[peer]):
        contact = net.contacts[peer][row]
        is_near = believed_distance(net, peer, net.known[peer][row]) <= radius * radius
        if is_joining | is_near | contact.is_pinned if is_due else is_near and not contact.is_informed:
            multicast.add_receiver(psense, 0, to_int64(net.contact_ids[peer, row]))
        contact.is_informed = is_near


@kernel
def _fit_radius(net: NetState, local: state.PSensePeer, peer: int, max_near: int) -> float:
    """Shrink the radius at once but widen it slowly, since dozens of peers forward to each new near peer."""
    widest = net.params[0].radius
    if local.is_joining:
        local.radius = widest
    elif (
        local.radius < widest
        and contacts.count_contacts_within(net, peer, local.radius) < _WIDEN_BELOW * max_near
    ):
        local.radius = min(local.radius * _WIDENING, widest)
    local.radius = contacts.shrink_radius(net, peer, max_near, local.radius)
    return local.radius


@kernel
def _is_near_or_sensor(net: NetState, peer: int, row: int, radius: float) -> bool:
    is_near = believed_distance(net, peer, net.known[peer][row]) <= radius * radius
    return is_near | net.contacts[peer][row].is_pinned


@kernel
def _contact_random_peers(net: NetState, psense: PSenseState, peer: int, own_state: int) -> None:
    """Bootstrap if the peer is joining or isolated. Otherwise probe one random peer from time to time."""
    local, now = psense.peers[peer], net.clock[0].now
    local.isolated_rounds = local.isolated_rounds + 1 if net.known_counts[peer] == 0 else 0
    is_joining = local.is_joining or local.isolated_rounds > _MAX_ISOLATED_ROUNDS
    if not is_joining and now < local.probe_at:
        return
    for _ in range(_BOOTSTRAP_PEERS if is_joining else 1):
        other = bootstrap_peer(net, peer)
        if other != MISSING and not multicast.is_receiver(psense, other):
            sensors.request_sensor(
                net, psense, peer, other, own_state, random_index(net.avatars[peer], len(psense.sectors))
            )
            if is_joining:
                multicast.add_receiver(psense, 0, other)
    if now >= local.probe_at:
        local.probe_at += _PROBE_PERIOD
    if is_joining:
        local.is_joining, local.isolated_rounds = False, 0


@kernel
def _add_to_inbox(psense: PSenseState, packet: Packet) -> bool:
    """Move a packet's reference to its message into the inbox. Returns whether the inbox still has room."""
    inbox, count = psense.inboxes[packet.receiver], psense.unread[packet.receiver]
    entry = inbox[count]
    entry.message, entry.kind = packet.message, packet.kind
    entry.tag, entry.hops = packet.tag, packet.hops
    packet.message = NULL_ROW
    psense.unread[packet.receiver] = count + 1
    return bool(count + 1 < len(inbox))


@kernel
def _prefetch_inbox(net: NetState, psense: PSenseState, peer: int) -> None:
    contacts.prefetch_contacts(net, peer)
    prefetch(psense.requests, peer, 3)
    for index in range(psense.unread[peer]):
        prefetch(net.messages, psense.inboxes[peer][index].message, 1)


@kernel
def _read_inbox(net: NetState, psense: PSenseState, peer: int) -> None:
    for index in range(psense.unread[peer]):
        entry = psense.inboxes[peer][index]
        if entry.kind == state.UPDATE:
            multicast.receive_update(net, peer, entry)
        elif entry.kind == state.SENSOR_REQUEST:
            sensors.queue_request(net, psense, peer, entry)
        else:
            contacts.store_update(net, peer, net.messages[entry.message])
        release(net, to_int64(entry.message))
    psense.unread[peer] = 0


@kernel
def _read_all_inboxes(net: NetState, psense: PSenseState) -> None:
    for peer in range(len(psense.unread)):
        prefetch(psense.inboxes, peer + 2, 3)
        _prefetch_inbox(net, psense, min(peer + 1, len(psense.unread) - 1))
        _read_inbox(net, psense, peer)
