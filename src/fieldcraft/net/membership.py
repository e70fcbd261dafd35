"""The start of a step: who has joined, left, jumped or spoken, and the directory that newcomers consult.

The directory stands for a tracker outside the network. It knows addresses but no positions, costs no bytes,
and learns of a crash only when the peer's lease runs out.
"""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Table
from fieldcraft.net.chat import count_audience
from fieldcraft.net.contacts import forget
from fieldcraft.net.port import Chat
from fieldcraft.net.sightings import compose, locate
from fieldcraft.net.state import JOIN, JUMP, LEAVE, NOBODY, NOTHING, SAY, SECOND, Net
from fieldcraft.net.wheel import raise_event

_LEASE = 10 * SECOND


@entry_point
def begin_step(net: Net, online: Bools, said: Table[Chat], duration: int) -> None:
    clock = net.clock[0]
    clock.until = clock.now + duration
    clock.listed = 0
    for peer in range(len(online)):
        _follow_player(net, peer, net.players[peer].present and online[peer])
        host = net.hosts[peer]
        if host.is_up:
            host.time_up += duration
            host.listed_until = clock.until + _LEASE
        if host.listed_until > clock.now:
            net.directory[clock.listed] = peer
            clock.listed += 1
    for index in range(net.tally[0].said):
        if net.hosts[said[index].sender].is_up:
            _hand_over(net, said[index])
    net.tally[0].said = 0


@kernel
def bootstrap_peer(net: Net, peer: int) -> int:
    """A random other peer from the directory, or NOBODY."""
    listed = net.clock[0].listed
    if listed < 2:
        return NOBODY
    other = int(net.directory[pick(net.avatars[peer], listed - 1)])
    return int(net.directory[listed - 1]) if other == peer else other


@kernel
def _follow_player(net: Net, peer: int, plays: bool) -> None:
    host, player = net.hosts[peer], net.players[peer]
    if plays == host.is_up and (not plays or player.life == net.avatars[peer].life):
        return
    kind = LEAVE if not plays else JUMP if host.is_up else JOIN
    index = raise_event(net, kind, peer, NOTHING)
    if index == NOTHING:
        return  # to try again in the next step
    host.is_up = plays
    if plays:
        host.has_crashed = False
        return
    if not host.has_crashed:
        net.packets[index].tag = 1
        host.listed_until = 0
    for place in range(net.known_counts[peer] - 1, -1, -1):
        forget(net, peer, place)


@kernel
def _hand_over(net: Net, chat: Chat) -> None:
    ledger = net.ledger[0]
    ledger.chats_said += 1
    ledger.chats_meant += count_audience(net, chat)
    locate(net, chat.sender)
    message = compose(net, net.avatars[chat.sender], net.rules[0].radius)
    letter = net.messages[message]
    letter.serial, letter.letter, letter.payload = ledger.chats_said, chat.letter, chat.payload
    letter.audience, letter.addressee = chat.audience, chat.addressee
    if message != NOTHING:
        raise_event(net, SAY, chat.sender, message)
