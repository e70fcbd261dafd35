"""Bubblecast, and what the peers in a bubble do with it: store a subscription, or match against those stored.

A subscription names an area, a team and a squad. So the same stored bubble serves publications and chat.
"""

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.chat import CHAT_BYTES, hear, tell
from fieldcraft.net.links import send
from fieldcraft.net.overlays.bubblestorm.state import (
    ID_BYTES,
    INTRODUCTION,
    INTRODUCTION_BYTES,
    PUBLICATION,
    PUBLICATION_BYTES,
    RECENT_CHATS,
    SUBSCRIPTION,
    SUBSCRIPTION_BYTES,
    Storm,
)
from fieldcraft.net.overlays.bubblestorm.topology import random_end, send_along
from fieldcraft.net.port import TO_SQUAD
from fieldcraft.net.sightings import squared, squared_distance
from fieldcraft.net.state import MILLISECOND, NOBODY, NOTHING, Net, Packet
from fieldcraft.net.wheel import new_message, raise_event, widen

LIFETIME = 2.5  # of a subscription, in periods

_READ_AHEAD = 32  # subscriptions


@kernel
def begin_bubble(net: Net, peer: int, kind: int, message: int, weight: int) -> None:
    """Begin a bubble, as though its message had reached this peer by no link."""
    if message != NOTHING:
        event = net.packets[raise_event(net, kind, peer, message)]
        event.tag, event.hops = NOBODY, weight


@kernel
def bubblecast(net: Net, storm: Storm, packet: Packet) -> None:
    """Process a message here, and split the rest of its weight between two other links."""
    peer, kind, message = packet.receiver, packet.kind, packet.message
    if kind == SUBSCRIPTION:
        _store(net, storm, peer, message)
        payload = SUBSCRIPTION_BYTES
    elif kind == PUBLICATION:
        _introduce(net, storm, peer, message)
        payload = PUBLICATION_BYTES
    else:
        _pass_on_chat(net, storm, peer, message)
        payload = CHAT_BYTES + net.messages[message].payload
    rest, taken = packet.hops - 1, NOBODY
    for branches in range(2, 0, -1):
        end = random_end(net, storm, peer, packet.tag, taken) if rest > 0 else NOBODY
        if end != NOBODY:
            weight = (rest + branches - 1) // branches
            send_along(net, peer, storm.links[peer][end], kind, message, payload).hops = weight
            rest, taken = rest - weight, end


@kernel
def _store(net: Net, storm: Storm, peer: int, message: int) -> None:
    """The store is a ring, in order of arrival and so of expiry."""
    node, store, cast = storm.nodes[peer], storm.stores[peer], net.messages[message]
    now, kept = net.clock[0].now, store[node.stored % len(store)]
    if node.stored - node.expired == len(store):
        node.expired += 1
        net.ledger[0].crowded_out += int(kept.expires > now // MILLISECOND)
    kept.player, kept.expires = cast.player, (now + int(LIFETIME * storm.tuning[0].period)) // MILLISECOND
    kept.x, kept.y, kept.z, kept.radius = cast.x, cast.y, cast.z, cast.radius
    node.stored += 1


@kernel
def expire_subscriptions(net: Net, storm: Storm, peer: int) -> None:
    node, store, now = storm.nodes[peer], storm.stores[peer], net.clock[0].now // MILLISECOND
    while node.expired < node.stored and store[node.expired % len(store)].expires <= now:
        node.expired += 1


@kernel
def _introduce(net: Net, storm: Storm, peer: int, message: int) -> None:
    """Tell a publisher, in one packet, of the subscribers whose area it is in; the newest first."""
    node, store, publisher = storm.nodes[peer], storm.stores[peer], net.messages[message]
    answer, count = new_message(net), 0
    introduced, place = storm.introduced[answer], node.stored % len(store)
    for _ in range(node.stored - node.expired):
        place = (place if place > 0 else len(store)) - 1
        prefetch(store, place - _READ_AHEAD, 1)
        kept = store[place]
        if squared_distance(kept, publisher) <= squared(kept.radius) and kept.player != publisher.player:
            if count == len(introduced):
                net.ledger[0].crowded_out += 1
                break
            introduced[count] = kept.player
            count += 1
    if count > 0:
        net.messages[answer].entries = count
        send(net, peer, widen(publisher.player), INTRODUCTION, answer, INTRODUCTION_BYTES + ID_BYTES * count)


@kernel
def _pass_on_chat(net: Net, storm: Storm, peer: int, message: int) -> None:
    node, store, speaker = storm.nodes[peer], storm.stores[peer], net.avatars[net.messages[message].player]
    is_for_squad = net.messages[message].audience == TO_SQUAD
    for index in range(node.expired, node.stored):
        listener = net.avatars[store[index % len(store)].player]  # for its roster alone
        is_with = listener.squad == speaker.squad if is_for_squad else listener.team == speaker.team
        if is_with and listener.player != speaker.player:
            tell(net, peer, widen(listener.player), message)


@kernel
def hear_once(net: Net, storm: Storm, peer: int, message: int) -> None:
    """Chat comes from every peer at which the bubbles met."""
    node, serial = storm.nodes[peer], net.messages[message].serial
    for recent in storm.recent_chats[peer]:
        if recent == serial:
            return
    storm.recent_chats[peer, node.chats % RECENT_CHATS] = serial
    node.chats += 1
    hear(net, peer, message)
