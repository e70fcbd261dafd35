"""What a peer knows: its own player's state, and a table of contacts that keeps the nearest when full."""

import math
from typing import Protocol

import numpy as np

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.tables import Table
from fieldcraft.net.events import new_message, release, to_int64
from fieldcraft.net.game_interface import StateUpdate
from fieldcraft.net.state import MILLISECOND, MISSING, NULL_ROW, SECOND, NearbyPlayer, NetState


class Positioned(Protocol):
    x: float
    y: float
    z: float


@kernel
def squared_distance(a: Positioned, b: Positioned) -> float:
    # Compiled, float() would leave a 32-bit number as it is.
    x, y, z = np.float64(b.x - a.x), np.float64(b.y - a.y), np.float64(b.z - a.z)
    return x * x + y * y + z * z


@kernel
def squared(radius: float) -> float:
    return np.float64(radius) * np.float64(radius)


@kernel
def predict(update: StateUpdate, now: int) -> tuple[float, float, float]:
    """Where a player is at `now` (ms) if it has kept the velocity of `update`."""
    age = (np.float64(now) - np.float64(update.sent_at)) / 1000
    return (
        np.float64(update.x) + age * np.float64(update.vx),
        np.float64(update.y) + age * np.float64(update.vy),
        np.float64(update.z) + age * np.float64(update.vz),
    )


@kernel
def believed_position(net: NetState, peer: int, update: StateUpdate) -> tuple[float, float, float]:
    """Where a peer takes the player of `update` to be, at the time of the peer's avatar."""
    if net.params[0].dead_reckoning:
        return predict(update, net.avatars[peer].sent_at)
    return np.float64(update.x), np.float64(update.y), np.float64(update.z)


@kernel
def believed_distance(net: NetState, peer: int, update: StateUpdate) -> float:
    """The squared distance from a peer's own player to `believed_position`."""
    avatar = net.avatars[peer]
    if net.params[0].dead_reckoning:
        x, y, z = predict(update, avatar.sent_at)
        x, y, z = x - np.float64(avatar.x), y - np.float64(avatar.y), z - np.float64(avatar.z)
    else:
        x = np.float64(update.x - avatar.x)
        y = np.float64(update.y - avatar.y)
        z = np.float64(update.z - avatar.z)
    return x * x + y * y + z * z


@kernel
def copy_update(source: StateUpdate, target: StateUpdate) -> None:
    target.player, target.life, target.sent_at = source.player, source.life, source.sent_at
    target.x, target.y, target.z = source.x, source.y, source.z
    target.vx, target.vy, target.vz = source.vx, source.vy, source.vz
    target.health = source.health


@kernel
def refresh_avatar(net: NetState, peer: int) -> None:
    """Copy a player's true state to its peer, moved back along its velocity from the tick's end to now."""
    player, avatar, clock = net.players[peer], net.avatars[peer], net.clock[0]
    early = (clock.tick_end - clock.now) / SECOND
    avatar.life = player.life
    avatar.sent_at = clock.now // MILLISECOND
    avatar.health = player.health
    avatar.x = player.x - early * player.vx
    avatar.y = player.y - early * player.vy
    avatar.z = player.z - early * player.vz
    avatar.vx, avatar.vy, avatar.vz = player.vx, player.vy, player.vz


@kernel
def new_update(net: NetState, state: StateUpdate, radius: float) -> int:
    """Allocate a message with a player's state, and the radius within which that player wants updates."""
    message = new_message(net)
    copy_update(state, net.messages[message])
    net.messages[message].radius = radius
    return message


@kernel
def prefetch_contacts(net: NetState, peer: int) -> None:
    """Prefetch enough cache lines of a peer's tables for thirty contacts, which is the usual number."""
    prefetch(net.contact_ids, peer, 2)
    prefetch(net.contacts, peer, 10)
    prefetch(net.known, peer, 19)


@kernel
def find_contact(net: NetState, peer: int, player: int) -> int:
    """The row of `player` among the peer's contacts, or MISSING."""
    for row in range(net.known_counts[peer]):
        if net.contact_ids[peer, row] == player:
            return row
    return MISSING


@kernel
def store_update(net: NetState, peer: int, update: StateUpdate) -> int:
    """Store an update unless a newer one is stored. Returns the contact's row, or MISSING if none is free."""
    row = find_contact(net, peer, to_int64(update.player))
    if row == MISSING:
        row = _make_room(net, peer, update)
        if row == MISSING:
            return MISSING
        contact = net.contacts[peer][row]
        contact.stamp = -1
        contact.pending = NULL_ROW
        contact.is_pinned = False
        contact.is_informed = False
        contact.radius = net.params[0].radius
        net.contact_ids[peer, row] = update.player
    elif update.sent_at <= net.contacts[peer][row].sent_at:
        return row
    net.contacts[peer][row].sent_at = update.sent_at
    copy_update(update, net.known[peer][row])
    return row


@kernel
def _make_room(net: NetState, peer: int, update: StateUpdate) -> int:
    """A free row, or else that of the furthest unpinned contact if it is further away than `update`."""
    known = net.known[peer]
    count = int(net.known_counts[peer])
    if count < len(known):
        net.known_counts[peer] += 1
        return count
    net.counters[0].crowded_out += 1
    evicted, furthest = MISSING, believed_distance(net, peer, update)
    for row in range(count):
        distance = believed_distance(net, peer, known[row])
        if distance > furthest and not net.contacts[peer][row].is_pinned:
            evicted, furthest = row, distance
    if evicted != MISSING:
        release(net, to_int64(net.contacts[peer][evicted].pending))
    return evicted


@kernel
def drop_contact(net: NetState, peer: int, row: int) -> None:
    """Remove a contact. The last row moves into its place, so a loop that drops must run backwards."""
    net.known_counts[peer] -= 1
    last = net.known_counts[peer]
    dropped, moved = net.contacts[peer][row], net.contacts[peer][last]
    release(net, to_int64(dropped.pending))
    dropped.sent_at, dropped.stamp, dropped.is_pinned = moved.sent_at, moved.stamp, moved.is_pinned
    dropped.pending, dropped.hops, dropped.radius = moved.pending, moved.hops, moved.radius
    dropped.is_informed = moved.is_informed
    net.contact_ids[peer, row] = net.contact_ids[peer, last]
    copy_update(net.known[peer][last], net.known[peer][row])


@kernel
def expire_contacts(net: NetState, peer: int) -> None:
    """Drop old contacts. Age counts from sending, or peers could keep a dead player alive by forwarding."""
    oldest = net.clock[0].now // MILLISECOND - net.params[0].contact_timeout
    for row in range(net.known_counts[peer] - 1, -1, -1):
        if net.known[peer][row].sent_at < oldest:
            drop_contact(net, peer, row)


@kernel
def insert_nearest(nearest: Table[NearbyPlayer], count: int, player: int, distance: float) -> int:
    """Insert a player in a list sorted by distance. A full list loses its furthest. Returns the new count."""
    if count == len(nearest):
        if distance >= nearest[count - 1].distance:
            return count
        count -= 1
    row = count
    while row > 0 and nearest[row - 1].distance > distance:
        nearest[row].player = nearest[row - 1].player
        nearest[row].distance = nearest[row - 1].distance
        row -= 1
    nearest[row].player, nearest[row].distance = player, distance
    return count + 1


@kernel
def count_contacts_within(net: NetState, peer: int, radius: float) -> int:
    """How many of the peer's contacts it believes to be within `radius` of it."""
    count = 0
    for row in range(net.known_counts[peer]):
        count += int(believed_distance(net, peer, net.known[peer][row]) <= radius * radius)
    return count


@kernel
def shrink_radius(net: NetState, peer: int, limit: int, radius: float) -> float:
    """Return `radius`, reduced if need be so that at most `limit` of the peer's contacts are inside it."""
    if net.known_counts[peer] <= limit:
        return radius
    count = 0
    for row in range(net.known_counts[peer]):
        distance = believed_distance(net, peer, net.known[peer][row])
        if distance <= radius * radius:
            count = insert_nearest(net.nearest, count, row, distance)
    if count <= limit:
        return radius
    return math.sqrt((net.nearest[limit - 1].distance + net.nearest[limit].distance) / 2)
