"""Bubblecast: the sizes of bubbles, how they spread, and how a peer stores and matches what they carry.

A subscription names an area, a team and a squad, so one stored bubble serves both publications and chat.
"""

import math

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.chat import CHAT_BYTES, deliver_chat, send_chat
from fieldcraft.net.contacts import squared, squared_distance
from fieldcraft.net.events import new_message, post_event, to_int64
from fieldcraft.net.game_interface import TO_SQUAD
from fieldcraft.net.links import send
from fieldcraft.net.overlays.bubblestorm import state
from fieldcraft.net.overlays.bubblestorm.state import StormState
from fieldcraft.net.overlays.bubblestorm.topology import random_end, send_on_edge
from fieldcraft.net.state import MILLISECOND, MISSING, NULL_ROW, NetState, Packet

_MAX_BUBBLE_SIZE = 8192.0  # copies
_HALVINGS = 12
SUBSCRIPTION_LIFETIME = 2.5  # in units of bubble_period
_READ_AHEAD = 32  # how many subscriptions ahead to prefetch


@kernel
def _saturation(x: float) -> float:
    """1 - exp(-x), by a short series and repeated doubling, since exp() differs between platforms."""
    x /= 1 << _HALVINGS
    value = x * (1 - x / 2 * (1 - x / 3))
    for _ in range(_HALVINGS):
        value *= 2 - value
    return value


@kernel
def bubble_sizes(
    degree_sum: float, square_sum: float, max_degree: float, certainty: float
) -> tuple[int, int]:
    """The unstored and the stored bubble size that meet with a chance of at least 1 - exp(-certainty).

    `degree_sum` and `square_sum` are the sums, over all peers, of the degrees and of their squares.
    """
    needed = math.sqrt(_saturation(certainty * max_degree * max_degree / square_sum))
    low, high = 0.0, _MAX_BUBBLE_SIZE
    while high - low > 1e-6:
        middle = (low + high) / 2
        if _saturation(middle * max_degree / degree_sum) < needed:
            low = middle
        else:
            high = middle
    # Copies follow edges, so they are not independent. The correction is at most 2, for a broken graph.
    return math.ceil(high), math.ceil(high * square_sum / max(square_sum - 2 * degree_sum, square_sum / 2))


@kernel
def start_bubble(net: NetState, peer: int, kind: int, message: int, weight: int) -> None:
    """Start a bubble of `weight` copies, by a local event that looks like a packet from no edge."""
    if message != NULL_ROW:
        event = net.packets[post_event(net, kind, peer, message)]
        event.tag, event.hops = MISSING, weight


@kernel
def bubblecast(net: NetState, storm: StormState, packet: Packet) -> None:
    """Process a bubble's message here, and split the remaining weight (`hops`) between two other edges."""
    peer, kind, message = packet.receiver, packet.kind, packet.message
    if kind == state.SUBSCRIPTION:
        _store_subscription(net, storm, peer, message)
        payload = state.SUBSCRIPTION_BYTES
    elif kind == state.PUBLICATION:
        _match_publication(net, storm, peer, message)
        payload = state.PUBLICATION_BYTES
    else:
        _match_chat(net, storm, peer, message)
        payload = CHAT_BYTES + net.messages[message].payload
    rest = packet.hops - 1
    taken = MISSING
    for branches in range(2, 0, -1):
        end = random_end(net, storm, peer, packet.tag, taken) if rest > 0 else MISSING
        if end != MISSING:
            weight = (rest + branches - 1) // branches
            send_on_edge(net, peer, storm.edges[peer][end], kind, message, payload).hops = weight
            rest, taken = rest - weight, end


@kernel
def _store_subscription(net: NetState, storm: StormState, peer: int, message: int) -> None:
    """Append to the peer's ring buffer, which is in order of arrival and so of expiry."""
    local, store, body = storm.peers[peer], storm.stores[peer], net.messages[message]
    now, subscription = net.clock[0].now, store[local.stored % len(store)]
    if local.stored - local.expired == len(store):
        local.expired += 1
        net.counters[0].crowded_out += int(subscription.expires > now // MILLISECOND)
    subscription.player = body.player
    subscription.expires = (now + int(SUBSCRIPTION_LIFETIME * storm.params[0].period)) // MILLISECOND
    subscription.x, subscription.y, subscription.z, subscription.radius = body.x, body.y, body.z, body.radius
    local.stored += 1


@kernel
def expire_subscriptions(net: NetState, storm: StormState, peer: int) -> None:
    local = storm.peers[peer]
    store = storm.stores[peer]
    now = net.clock[0].now // MILLISECOND
    while local.expired < local.stored and store[local.expired % len(store)].expires <= now:
        local.expired += 1


@kernel
def _match_publication(net: NetState, storm: StormState, peer: int, message: int) -> None:
    """Tell a publisher, in one packet, which stored subscriptions cover its position, newest first."""
    local, store, publisher = storm.peers[peer], storm.stores[peer], net.messages[message]
    reply = new_message(net)
    count = 0
    matches = storm.matches[reply]
    row = local.stored % len(store)
    for _ in range(local.stored - local.expired):
        row = (row if row > 0 else len(store)) - 1
        prefetch(store, row - _READ_AHEAD, 1)
        subscription = store[row]
        is_covered = squared_distance(subscription, publisher) <= squared(subscription.radius)
        if is_covered and subscription.player != publisher.player:
            if count == len(matches):
                net.counters[0].crowded_out += 1
                break
            matches[count] = subscription.player
            count += 1
    if count > 0:
        net.messages[reply].entries = count
        send(
            net,
            peer,
            to_int64(publisher.player),
            state.MATCH,
            reply,
            state.MATCH_BYTES + state.ID_BYTES * count,
        )


@kernel
def _match_chat(net: NetState, storm: StormState, peer: int, message: int) -> None:
    """Send chat to each stored subscriber in the speaker's squad or team."""
    local, store, speaker = storm.peers[peer], storm.stores[peer], net.avatars[net.messages[message].player]
    is_for_squad = net.messages[message].audience == TO_SQUAD
    for index in range(local.expired, local.stored):
        listener = net.avatars[store[index % len(store)].player]  # only its team and squad are read
        is_in_audience = listener.squad == speaker.squad if is_for_squad else listener.team == speaker.team
        if is_in_audience and listener.player != speaker.player:
            send_chat(net, peer, to_int64(listener.player), message)


@kernel
def deliver_chat_once(net: NetState, storm: StormState, peer: int, message: int) -> None:
    """Deliver chat unless it is a duplicate: a copy comes from every peer at which the bubbles met."""
    local, serial = storm.peers[peer], net.messages[message].serial
    if net.messages[message].is_combat:  # which is never bubblecast
        deliver_chat(net, peer, message)
        return
    for recent in storm.recent_chats[peer]:
        if recent == serial:
            return
    storm.recent_chats[peer, local.chats % state.RECENT_CHATS] = serial
    local.chats += 1
    deliver_chat(net, peer, message)
