"""The start of a step: who has joined, left, jumped or spoken, and the directory that newcomers consult.

The directory stands for a tracker outside the network. It knows addresses but no positions, costs no bytes,
and learns of a crash only when the peer's lease runs out.
"""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.net.chat import count_audience
from fieldcraft.net.contacts import forget
from fieldcraft.net.port import Chat
from fieldcraft.net.sightings import compose, locate
from fieldcraft.net.state import JOIN, JUMP, LEAVE, NOBODY, NOTHING, SAY, SECOND, Net
from fieldcraft.net.wheel import new_packet, schedule

_LEASE = 10 * SECOND


@entry_point
def begin_step(net: Net, duration: int) -> None:
    clock, port = net.clock[0], net.port
    clock.until = clock.now + duration
    clock.listed = 0
    for peer in range(len(port.players)):
        _follow_player(net, peer)
        host = net.hosts[peer]
        if host.is_up:
            host.time_up += duration
            host.listed_until = clock.until + _LEASE
        if host.listed_until > clock.now:
            net.directory[clock.listed] = peer
            clock.listed += 1
    for index in range(port.tally[0].said):
        if net.hosts[port.said[index].sender].is_up:
            _hand_over(net, port.said[index])
    port.tally[0].said = 0


@kernel
def bootstrap_peer(net: Net, peer: int) -> int:
    """A random other peer from the directory, or NOBODY."""
    listed = net.clock[0].listed
    if listed < 2:
        return NOBODY
    other = int(net.directory[pick(net.avatars[peer], listed - 1)])
    return int(net.directory[listed - 1]) if other == peer else other


@kernel
def _follow_player(net: Net, peer: int) -> None:
    host, player = net.hosts[peer], net.port.players[peer]
    plays = player.present and net.port.online[peer]
    if plays == host.is_up and (not plays or player.life == net.avatars[peer].life):
        return
    kind = LEAVE if not plays else JUMP if host.is_up else JOIN
    index = new_packet(net, kind, peer, NOTHING)
    if index == NOTHING:
        return  # to try again in the next step
    schedule(net, index, net.clock[0].now)
    host.is_up = plays
    if plays:
        host.has_crashed = False
        return
    if not host.has_crashed:
        net.packets[index].tag = 1
        host.listed_until = 0
    for place in range(net.port.known_counts[peer] - 1, -1, -1):
        forget(net, peer, place)


@kernel
def _hand_over(net: Net, chat: Chat) -> None:
    ledger = net.ledger[0]
    ledger.chats_said += 1
    ledger.chats_meant += count_audience(net, chat)
    locate(net, chat.sender)
    message = compose(net, net.avatars[chat.sender], net.rules[0].radius)
    letter = net.letters[message]
    letter.serial, letter.letter, letter.payload = ledger.chats_said, chat.letter, chat.payload
    letter.audience, letter.addressee = chat.audience, chat.addressee
    index = NOTHING if message == NOTHING else new_packet(net, SAY, chat.sender, message)
    if index != NOTHING:
        schedule(net, index, net.clock[0].now)
