"""The players that a peer knows of. A full table keeps the nearest."""

import math

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.tables import Table
from fieldcraft.net.port import Sighting
from fieldcraft.net.sightings import copy_sighting, squared_distance
from fieldcraft.net.state import MILLISECOND, NOBODY, NOTHING, Candidate, Net
from fieldcraft.net.wheel import release, widen


@kernel
def prefetch_contacts(net: Net, peer: int) -> None:
    """As much of each table as holds the usual thirty."""
    prefetch(net.contact_ids, peer, 2)
    prefetch(net.contacts, peer, 10)
    prefetch(net.known, peer, 19)


@kernel
def find(net: Net, peer: int, player: int) -> int:
    """The player's place in the peer's table, or NOBODY."""
    for place in range(net.known_counts[peer]):
        if net.contact_ids[peer, place] == player:
            return place
    return NOBODY


@kernel
def remember(net: Net, peer: int, news: Sighting) -> int:
    """Store a sighting, unless a newer one is there. Returns its place, or NOBODY if it was crowded out."""
    place = find(net, peer, widen(news.player))
    if place == NOBODY:
        place = _make_room(net, peer, news)
        if place == NOBODY:
            return NOBODY
        contact = net.contacts[peer][place]
        contact.stamp, contact.held, contact.is_pinned = -1, NOTHING, False
        contact.radius = net.rules[0].radius
        net.contact_ids[peer, place] = news.player
    elif news.sent_at <= net.contacts[peer][place].sent_at:
        return place
    net.contacts[peer][place].sent_at = news.sent_at
    copy_sighting(news, net.known[peer][place])
    return place


@kernel
def _make_room(net: Net, peer: int, news: Sighting) -> int:
    known, count = net.known[peer], int(net.known_counts[peer])
    if count < len(known):
        net.known_counts[peer] += 1
        return count
    net.ledger[0].crowded_out += 1
    me = net.avatars[peer]
    loser, furthest = NOBODY, squared_distance(me, news)
    for place in range(count):
        distance = squared_distance(me, known[place])
        if distance > furthest and not net.contacts[peer][place].is_pinned:
            loser, furthest = place, distance
    if loser != NOBODY:
        release(net, widen(net.contacts[peer][loser].held))
    return loser


@kernel
def forget(net: Net, peer: int, place: int) -> None:
    """The last contact takes the place, so loops that forget must run backwards."""
    net.known_counts[peer] -= 1
    last = net.known_counts[peer]
    gone, moved = net.contacts[peer][place], net.contacts[peer][last]
    release(net, widen(gone.held))
    gone.sent_at, gone.stamp, gone.is_pinned = moved.sent_at, moved.stamp, moved.is_pinned
    gone.held, gone.hops, gone.radius = moved.held, moved.hops, moved.radius
    net.contact_ids[peer, place] = net.contact_ids[peer, last]
    copy_sighting(net.known[peer][last], net.known[peer][place])


@kernel
def forget_silent(net: Net, peer: int) -> None:
    """Go by when a sighting was sent, not heard, or peers could keep a dead one alive by passing it round."""
    oldest = net.clock[0].now // MILLISECOND - net.rules[0].patience
    for place in range(net.known_counts[peer] - 1, -1, -1):
        if net.known[peer][place].sent_at < oldest:
            forget(net, peer, place)


@kernel
def shortlist(nearest: Table[Candidate], count: int, player: int, distance: float) -> int:
    """Insert a player in a sorted list, whose furthest drops off when it is full. Returns the new count."""
    if count == len(nearest):
        if distance >= nearest[count - 1].distance:
            return count
        count -= 1
    place = count
    while place > 0 and nearest[place - 1].distance > distance:
        nearest[place].player, nearest[place].distance = (
            nearest[place - 1].player,
            nearest[place - 1].distance,
        )
        place -= 1
    nearest[place].player, nearest[place].distance = player, distance
    return count + 1


@kernel
def count_inside(net: Net, peer: int, radius: float) -> int:
    count = 0
    for place in range(net.known_counts[peer]):
        count += int(squared_distance(net.avatars[peer], net.known[peer][place]) <= radius * radius)
    return count


@kernel
def radius_holding(net: Net, peer: int, most: int, radius: float) -> float:
    """`radius`, or a smaller one if more than `most` of the peer's contacts are inside it."""
    if net.known_counts[peer] <= most:
        return radius
    count = 0
    for place in range(net.known_counts[peer]):
        distance = squared_distance(net.avatars[peer], net.known[peer][place])
        if distance <= radius * radius:
            count = shortlist(net.shortlist, count, place, distance)
    if count <= most:
        return radius
    return math.sqrt((net.shortlist[most - 1].distance + net.shortlist[most].distance) / 2)
