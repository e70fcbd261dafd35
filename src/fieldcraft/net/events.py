"""Events: their kinds, the queue that orders them, and the pools of packets and messages.

The queue is a timing wheel (Varghese and Lauck). Packets that are due in the same slot keep the order in
which they were scheduled. Each slot is a chain of blocks, so a block's packets can be prefetched together.
"""

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.tables import Table, table
from fieldcraft.net.state import LOCAL, NULL_ROW, UNUSED, NetState, Packet, PacketQueue

# The first five kinds are local events. An overlay numbers its own kinds of packet from FIRST_OVERLAY_KIND.
ROUND, JOIN, LEAVE, RESPAWN, SAY, CHAT, RELAYED_CHAT, FIRST_OVERLAY_KIND = range(8)

SLOT = 100_000  # nanoseconds
SLOTS = 8192  # in the wheel; a power of two
OUTBOX_QUEUE = SLOTS  # holds the packets sent during the current event

_BLOCK = 16  # entries in a block; a power of two
_LINK = _BLOCK - 1  # a block's last entry, which points to the next block
FIRST_SPARE_ENTRY = (SLOTS + 2) * _BLOCK


def new_wheel(packets: int) -> tuple[Table[PacketQueue], NDArray[np.int32]]:
    """The wheel's queues, each with one empty block, and their storage. Block 0 is never used."""
    starts = np.arange(_BLOCK, FIRST_SPARE_ENTRY, _BLOCK)
    blocks = 2 * (SLOTS + 1) + packets // _LINK + 1
    return table(PacketQueue, SLOTS + 1, head=starts, tail=starts), np.zeros(blocks * _BLOCK, np.int32)


@kernel
def to_int64(number: int) -> int:
    """Widen a narrow field. Compiled, int() keeps 32 bits, and each width would compile a kernel again."""
    return int(number) + 0


@kernel
def is_empty(net: NetState, queue: int) -> bool:
    return net.wheel[queue].head == net.wheel[queue].tail


@kernel
def enqueue(net: NetState, queue: int, index: int) -> None:
    """Append packet `index` to a queue, and chain a new block if the last one is full."""
    fifo, clock = net.wheel[queue], net.clock[0]
    net.entries[fifo.tail] = index
    fifo.tail += 1
    if fifo.tail & _LINK == _LINK:
        block = clock.free_entries
        if block != NULL_ROW:
            clock.free_entries = net.entries[block]
            prefetch(net.entries, clock.free_entries, 1)
        else:
            block = clock.entries_used
            clock.entries_used += _BLOCK
        net.entries[fifo.tail] = block
        fifo.tail = block


@kernel
def dequeue(net: NetState, queue: int) -> int:
    """Remove and return the first packet of a queue, which must not be empty."""
    fifo, clock = net.wheel[queue], net.clock[0]
    head = to_int64(fifo.head)
    index = to_int64(net.entries[head])
    fifo.head = head + 1
    if fifo.head & _LINK == _LINK:
        fifo.head = net.entries[head + 1]
        block = head + 1 - _LINK
        net.entries[block] = clock.free_entries
        clock.free_entries = block
        _prefetch_block(net, fifo)
    return index


@kernel
def _prefetch_block(net: NetState, fifo: PacketQueue) -> None:
    head, tail = to_int64(fifo.head), to_int64(fifo.tail)
    link = head | _LINK
    for entry in range(head, tail if tail | _LINK == link else link):
        prefetch(net.packets, net.entries[entry], 1)
    prefetch(net.entries, net.entries[link], 1)


@kernel
def schedule(net: NetState, index: int, due: int) -> None:
    """Queue a packet for `due`. Beyond the wheel's reach, it waits in the last slot and is queued again."""
    net.packets[index].due = due
    enqueue(net, min(due // SLOT, net.clock[0].slot + SLOTS - 1) & (SLOTS - 1), index)


@kernel
def dequeue_due(net: NetState) -> int:
    """Advance the wheel to the next packet and return it, or NULL_ROW at the end of the tick."""
    clock = net.clock[0]
    slot = clock.slot
    end = clock.tick_end // SLOT
    while slot < end and is_empty(net, slot & (SLOTS - 1)):
        slot += 1
    has_turned = slot != clock.slot
    clock.slot = slot
    queue = slot & (SLOTS - 1)
    if slot >= end:
        return NULL_ROW
    if has_turned:
        _prefetch_block(net, net.wheel[queue])
        prefetch(net.entries, net.wheel[(slot + 1) & (SLOTS - 1)].head, 1)
    index = dequeue(net, queue)
    clock.upcoming = NULL_ROW if is_empty(net, queue) else net.entries[net.wheel[queue].head]
    return index


@kernel
def new_packet(net: NetState, kind: int, receiver: int, message: int) -> int:
    """Allocate a packet that retains `message`. Returns NULL_ROW if the pool is full."""
    clock = net.clock[0]
    index = clock.free_packets
    if index != NULL_ROW:
        clock.free_packets = net.packets[index].next
        prefetch(net.packets, clock.free_packets, 1)
    elif clock.packets_used < len(net.packets):
        index = clock.packets_used
        clock.packets_used += 1
    else:
        return NULL_ROW
    packet = net.packets[index]
    packet.kind = kind
    packet.stage = LOCAL
    packet.receiver = receiver
    packet.message = message
    packet.tag = packet.hops = 0
    retain(net, message)
    return index


@kernel
def post_event(net: NetState, kind: int, peer: int, message: int) -> int:
    """Schedule a local event on a peer for now. Returns its packet, or NULL_ROW if the pool is full."""
    index = new_packet(net, kind, peer, message)
    if index != NULL_ROW:
        schedule(net, index, net.clock[0].now)
    return index


def start_round_timer(net: NetState, host: int, phase: int) -> Packet:
    """Send a host a ROUND event at `phase` and once a round after that. The event reuses one packet."""
    index = new_packet(net, ROUND, host, NULL_ROW)
    schedule(net, index, phase)
    return net.packets[index]


@kernel
def free_packet(net: NetState, index: int) -> None:
    """Return a packet to the pool, and release its message."""
    packet = net.packets[index]
    release(net, packet.message)
    packet.stage, packet.next = UNUSED, net.clock[0].free_packets
    net.clock[0].free_packets = index


@kernel
def new_message(net: NetState) -> int:
    """Allocate a message, which lives until the end of this event and for as long as it is retained.

    If the pool is full this returns NULL_ROW, which may be written like any row but is never delivered.
    """
    clock = net.clock[0]
    index = clock.free_messages
    if index != NULL_ROW:
        clock.free_messages = net.messages[index].next
    elif clock.messages_used < len(net.messages):
        index = clock.messages_used
        clock.messages_used += 1
    message = net.messages[index]
    message.entries = 0
    if index != NULL_ROW:
        message.ref_count, message.next = 1, clock.new_messages
        clock.new_messages = index
    return index


@kernel
def retain(net: NetState, message: int) -> None:
    """Add a reference to a message."""
    if message != NULL_ROW:
        net.messages[message].ref_count += 1


@kernel
def release(net: NetState, message: int) -> None:
    """Drop a reference to a message. The last release returns the message to the pool."""
    if message != NULL_ROW:
        body = net.messages[message]
        body.ref_count -= 1
        if body.ref_count == 0:
            body.next = net.clock[0].free_messages
            net.clock[0].free_messages = message


@kernel
def release_new_messages(net: NetState) -> None:
    """Drop the reference that each message made during this event began with."""
    clock = net.clock[0]
    while clock.new_messages != NULL_ROW:
        message = clock.new_messages
        clock.new_messages = net.messages[message].next
        release(net, message)
