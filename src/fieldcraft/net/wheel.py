"""Where packets wait: a timing wheel (Varghese and Lauck), and the pools of packets and messages.

Packets that are due within the same tenth of a millisecond keep the order in which they were scheduled.
A queue lists them in a chain of blocks, so that a whole block's can be fetched from memory at once.
"""

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.tables import Table, table
from fieldcraft.net.state import LOCAL, NOTHING, ROUND, UNUSED, Net, Packet, Queue

SLOT = 100_000  # nanoseconds
SLOTS = 8192  # a power of two
OUTBOX_QUEUE = SLOTS

_BLOCK = 16  # entries, a power of two. The last says where the next block begins
_LINK = _BLOCK - 1
FIRST_SPARE_ENTRY = (SLOTS + 2) * _BLOCK


def new_wheel(packets: int) -> tuple[Table[Queue], NDArray[np.int32]]:
    """The queues, each with an empty block, and the entries. Block 0 is never used."""
    starts = np.arange(_BLOCK, FIRST_SPARE_ENTRY, _BLOCK)
    blocks = 2 * (SLOTS + 1) + packets // _LINK + 1
    return table(Queue, SLOTS + 1, head=starts, tail=starts), np.zeros(blocks * _BLOCK, np.int32)


@kernel
def widen(number: int) -> int:
    """Compiled, int() keeps a number 32 bits wide, and a kernel is compiled anew for each width."""
    return int(number) + 0


@kernel
def is_empty(net: Net, queue: int) -> bool:
    return net.wheel[queue].head == net.wheel[queue].tail


@kernel
def append(net: Net, queue: int, index: int) -> None:
    waiting, clock = net.wheel[queue], net.clock[0]
    net.entries[waiting.tail] = index
    waiting.tail += 1
    if waiting.tail & _LINK == _LINK:
        block = clock.free_entries
        if block != NOTHING:
            clock.free_entries = net.entries[block]
            prefetch(net.entries, clock.free_entries, 1)
        else:
            block = clock.entries_used
            clock.entries_used += _BLOCK
        net.entries[waiting.tail] = block
        waiting.tail = block


@kernel
def take(net: Net, queue: int) -> int:
    """The first packet of a queue that has one."""
    waiting, clock = net.wheel[queue], net.clock[0]
    head = widen(waiting.head)
    index, waiting.head = widen(net.entries[head]), head + 1
    if waiting.head & _LINK == _LINK:
        waiting.head, block = net.entries[head + 1], head + 1 - _LINK
        net.entries[block], clock.free_entries = clock.free_entries, block
        _prefetch_block(net, waiting)
    return index


@kernel
def _prefetch_block(net: Net, waiting: Queue) -> None:
    head, tail = widen(waiting.head), widen(waiting.tail)
    link = head | _LINK
    for entry in range(head, tail if tail | _LINK == link else link):
        prefetch(net.packets, net.entries[entry], 1)
    prefetch(net.entries, net.entries[link], 1)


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
    while slot < end and is_empty(net, slot & (SLOTS - 1)):
        slot += 1
    has_turned, clock.slot, queue = slot != clock.slot, slot, slot & (SLOTS - 1)
    if slot >= end:
        return NOTHING
    if has_turned:
        _prefetch_block(net, net.wheel[queue])
        prefetch(net.entries, net.wheel[(slot + 1) & (SLOTS - 1)].head, 1)
    index = take(net, queue)
    clock.upcoming = NOTHING if is_empty(net, queue) else net.entries[net.wheel[queue].head]
    return index


@kernel
def new_packet(net: Net, kind: int, receiver: int, message: int) -> int:
    """A packet that holds `message`, or NOTHING if there is no room."""
    clock = net.clock[0]
    index = clock.free_packets
    if index != NOTHING:
        clock.free_packets = net.packets[index].next
        prefetch(net.packets, clock.free_packets, 1)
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


def start_rounds(net: Net, host: int, phase: int) -> Packet:
    """Start a timer that goes off once a round. Its event is the same packet every time."""
    index = new_packet(net, ROUND, host, NOTHING)
    schedule(net, index, phase)
    return net.packets[index]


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
