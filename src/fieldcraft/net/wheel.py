"""Where packets wait: a timing wheel (Varghese and Lauck), and the pools of packets and messages.

Packets that are due within the same tenth of a millisecond keep the order in which they were scheduled.
"""

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.state import LOCAL, NOTHING, UNUSED, Net

SLOT = 100_000  # nanoseconds
SLOTS = 8192  # a power of two


@kernel
def widen(number: int) -> int:
    """Compiled, int() keeps a number 32 bits wide, and a kernel is compiled anew for each width."""
    return int(number) + 0


@kernel
def append(net: Net, queue: int, index: int) -> None:
    waiting = net.wheel[queue]
    net.packets[index].next = NOTHING
    if waiting.first == NOTHING:
        waiting.first = index
    else:
        net.packets[waiting.last].next = index
    waiting.last = index


@kernel
def take(net: Net, queue: int) -> int:
    """The first packet of a queue, or NOTHING."""
    index = widen(net.wheel[queue].first)
    if index != NOTHING:
        net.wheel[queue].first = net.packets[index].next
    return index


@kernel
def schedule(net: Net, index: int, due: int) -> None:
    """A packet that is due beyond the wheel's reach goes in its furthest slot, to be scheduled again."""
    net.packets[index].due = due
    append(net, min(due // SLOT, net.clock[0].slot + SLOTS - 1) & (SLOTS - 1), index)


@kernel
def take_due(net: Net) -> int:
    """Turn the wheel to the next packet in it. Returns NOTHING at the end of the step."""
    clock = net.clock[0]
    slot, end = clock.slot, clock.until // SLOT
    while slot < end and net.wheel[slot & (SLOTS - 1)].first == NOTHING:
        slot += 1
    clock.slot = slot
    return take(net, slot & (SLOTS - 1)) if slot < end else NOTHING


@kernel
def new_packet(net: Net, kind: int, receiver: int, message: int) -> int:
    """A packet that holds `message`, or NOTHING if there is no room."""
    clock = net.clock[0]
    index = clock.free_packets
    if index != NOTHING:
        clock.free_packets = net.packets[index].next
        prefetch(net.packets, clock.free_packets)
    elif clock.packets_used < len(net.packets):
        index = clock.packets_used
        clock.packets_used += 1
    else:
        return NOTHING
    packet = net.packets[index]
    packet.kind, packet.stage, packet.receiver, packet.message = kind, LOCAL, receiver, message
    packet.tag = packet.hops = 0
    hold(net, message)
    return index


@kernel
def raise_event(net: Net, kind: int, peer: int, message: int) -> int:
    """Make something happen on a peer's own machine, now. Returns its packet, or NOTHING."""
    index = new_packet(net, kind, peer, message)
    if index != NOTHING:
        schedule(net, index, net.clock[0].now)
    return index


@kernel
def discard(net: Net, index: int) -> None:
    packet = net.packets[index]
    release(net, packet.message)
    packet.stage, packet.next = UNUSED, net.clock[0].free_packets
    net.clock[0].free_packets = index


@kernel
def new_message(net: Net) -> int:
    """A message, which lasts until the next event and while anything holds it.

    If there is no room it is NOTHING: a row that may be written like any other, but is never delivered.
    """
    clock = net.clock[0]
    index = clock.free_messages
    if index != NOTHING:
        clock.free_messages = net.messages[index].next
    elif clock.messages_used < len(net.messages):
        index = clock.messages_used
        clock.messages_used += 1
    message = net.messages[index]
    message.entries = 0
    if index != NOTHING:
        message.holders, message.next = 1, clock.drafts
        clock.drafts = index
    return index


@kernel
def hold(net: Net, message: int) -> None:
    if message != NOTHING:
        net.messages[message].holders += 1


@kernel
def release(net: Net, message: int) -> None:
    if message != NOTHING:
        held = net.messages[message]
        held.holders -= 1
        if held.holders == 0:
            held.next = net.clock[0].free_messages
            net.clock[0].free_messages = message


@kernel
def release_drafts(net: Net) -> None:
    clock = net.clock[0]
    while clock.drafts != NOTHING:
        draft = clock.drafts
        clock.drafts = net.messages[draft].next
        release(net, draft)
