"""Joining, leaving and respawning at the start of each tick, and the directory from which peers bootstrap.

The directory stands for a tracker outside the network. It knows addresses but no positions, costs no bytes,
and learns of a crash only when the peer's lease expires.
"""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Bools, Table
from fieldcraft.net.chat import count_audience
from fieldcraft.net.contacts import drop_contact, new_update, refresh_avatar
from fieldcraft.net.events import JOIN, LEAVE, RESPAWN, SAY, post_event
from fieldcraft.net.game_interface import OutgoingChat
from fieldcraft.net.state import MISSING, NULL_ROW, SECOND, NetState

_LEASE = 10 * SECOND  # how long the directory goes on listing a crashed peer


@entry_point
def begin_tick(net: NetState, online: Bools, said: Table[OutgoingChat], duration: int) -> None:
    """Turn what the game has written into local events, and refresh the directory. `duration` is in ns."""
    clock = net.clock[0]
    clock.tick_end = clock.now + duration
    clock.listed = 0
    for peer in range(len(online)):
        _sync_membership(net, peer, net.players[peer].present and online[peer])
        host = net.hosts[peer]
        if host.is_up:
            host.uptime += duration
            host.listed_until = clock.tick_end + _LEASE
        if host.listed_until > clock.now:
            net.directory[clock.listed] = peer
            clock.listed += 1
    for index in range(net.chat_counts[0].said):
        if net.hosts[said[index].sender].is_up:
            _submit_chat(net, said[index])
    net.chat_counts[0].said = 0


@kernel
def bootstrap_peer(net: NetState, peer: int) -> int:
    """A random other peer from the directory, or MISSING."""
    listed = net.clock[0].listed
    if listed < 2:
        return MISSING
    other = int(net.directory[random_index(net.avatars[peer], listed - 1)])
    return int(net.directory[listed - 1]) if other == peer else other


@kernel
def _sync_membership(net: NetState, peer: int, is_playing: bool) -> None:
    """Post a JOIN, LEAVE or RESPAWN event if the peer's player has changed since the last tick."""
    host, player = net.hosts[peer], net.players[peer]
    if is_playing == host.is_up and (not is_playing or player.life == net.avatars[peer].life):
        return
    kind = LEAVE if not is_playing else RESPAWN if host.is_up else JOIN
    index = post_event(net, kind, peer, NULL_ROW)
    if index == NULL_ROW:
        return  # the pool is full; try again in the next tick
    host.is_up = is_playing
    if is_playing:
        host.has_crashed = False
        net.last_updates[peer].life = MISSING  # so that an update is due
        return
    if not host.has_crashed:
        net.packets[index].tag = 1  # a graceful leave
        host.listed_until = 0
    for row in range(net.known_counts[peer] - 1, -1, -1):
        drop_contact(net, peer, row)


@kernel
def _submit_chat(net: NetState, chat: OutgoingChat) -> None:
    counters = net.counters[0]
    counters.chats_said += 1
    counters.chats_expected += count_audience(net, chat)
    refresh_avatar(net, chat.sender)
    message = new_update(net, net.avatars[chat.sender], net.params[0].radius)
    body = net.messages[message]
    body.serial = counters.chats_said
    body.chat_id = chat.chat_id
    body.payload = chat.payload
    body.is_combat = False
    body.audience, body.addressee = chat.audience, chat.addressee
    if message != NULL_ROW:
        post_event(net, SAY, chat.sender, message)
