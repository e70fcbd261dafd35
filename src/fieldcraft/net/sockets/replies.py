"""Storing what a real server has told the bots. Nothing in a reply is trusted."""

import math
from typing import NamedTuple

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints, Table
from fieldcraft.net.contacts import drop_contact, find_contact, store_update
from fieldcraft.net.events import to_int64
from fieldcraft.net.game_interface import StateUpdate
from fieldcraft.net.state import MILLISECOND, MISSING, NetState

# Why a state is refused. VALID is none of them.
VALID, UNKNOWN_PLAYER, BAD_TIME, BAD_LIFE, BAD_NUMBER = range(5)

MAX_COORDINATE = 1e7  # of a position or a velocity; the game's arithmetic is safe up to here


class Reply:
    """A datagram that a client has decoded, or else a call of its `forget`."""

    client: int
    received_at: int  # milliseconds
    states: int  # how many it has; they follow those of the previous reply
    forgotten: int  # the player to forget, or MISSING in a datagram


class ReplyTotals(NamedTuple):
    verdicts: Ints  # the states that were VALID, and that were refused for each cause
    ages: Ints  # a histogram of the valid states' ages on arrival, in milliseconds; the last bin has the rest
    heard_at: Ints  # for each client, the time of its last reply that was of any use, or MISSING


@entry_point
def store_replies(
    net: NetState, replies: Table[Reply], states: Table[StateUpdate], totals: ReplyTotals, timeout: int
) -> None:
    """Store a tick's replies, and drop the contacts of which there has been no news for `timeout` ms."""
    now, first = net.clock[0].now // MILLISECOND, 0
    for reply in replies:
        if reply.forgotten != MISSING:
            row = find_contact(net, reply.client, reply.forgotten)
            if row != MISSING:
                drop_contact(net, reply.client, row)
            continue
        is_useful = reply.states == 0
        for index in range(first, first + reply.states):
            verdict = _judge(states[index], len(net.avatars), now)
            totals.verdicts[verdict] += 1
            if verdict == VALID:
                is_useful = True
                _store(net, reply, states[index], totals.ages)
        first += reply.states
        if is_useful:
            totals.heard_at[reply.client] = reply.received_at
    for client in range(len(net.avatars)):
        for row in range(net.known_counts[client] - 1, -1, -1):
            if now - to_int64(net.contacts[client][row].stamp) > timeout or not net.hosts[client].is_up:
                drop_contact(net, client, row)


@kernel
def _judge(state: StateUpdate, players: int, now: int) -> int:
    if not 0 <= state.player < players:
        return UNKNOWN_PLAYER
    if not 0 <= state.sent_at <= now:  # a state from the future would shut out every true one
        return BAD_TIME
    if state.life < 0:
        return BAD_LIFE
    for value in (state.x, state.y, state.z, state.vx, state.vy, state.vz):
        if not abs(value) <= MAX_COORDINATE:
            return BAD_NUMBER
    return VALID if math.isfinite(state.health) else BAD_NUMBER


@kernel
def _store(net: NetState, reply: Reply, state: StateUpdate, ages: Ints) -> None:
    """Store a valid state, unless it is the client's own. The contact's `stamp` is the time of its news."""
    if state.player == reply.client:
        return
    ages[min(max(reply.received_at - to_int64(state.sent_at), 0), len(ages) - 1)] += 1
    row = store_update(net, reply.client, state)
    if row != MISSING:
        net.contacts[reply.client][row].stamp = reply.received_at
        stored = net.known[reply.client][row]
        stored.health = min(max(stored.health, 0.0), 1.0)
