"""The link model, and the stream of events that an overlay handles.

A packet queues on the sender's uplink; may be lost, in bursts, by a two-state (Gilbert) chain; crosses the
distance between the hosts, with log-normal jitter; and queues on the receiver's downlink.
"""

import numpy as np

from fieldcraft.core.chance import pick, uniform
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.sightings import locate
from fieldcraft.net.state import (
    CHAT,
    DOWNLINK,
    HEADER_BYTES,
    LOCAL,
    MILLISECOND,
    NOTHING,
    OUTBOX,
    RELAYED_CHAT,
    ROUND,
    TRAVELLING,
    Net,
    Packet,
)
from fieldcraft.net.wheel import (
    OUTBOX_QUEUE,
    SLOT,
    append,
    discard,
    is_empty,
    new_packet,
    release_drafts,
    schedule,
    take,
    take_due,
)

MAX_BACKLOG = 250 * MILLISECOND


@kernel
def send(net: Net, sender: int, receiver: int, kind: int, message: int, payload: int) -> Packet:
    """Send `payload` bytes. The packet leaves when this event is over, so it may still be written to."""
    net.ledger[0].packets_sent += 1
    index = NOTHING if message == NOTHING else new_packet(net, kind, receiver, message)
    packet = net.packets[index]
    if index == NOTHING:
        net.ledger[0].dropped_no_room += 1
    else:
        packet.sender, packet.length, packet.stage = sender, payload + HEADER_BYTES, OUTBOX
        append(net, OUTBOX_QUEUE, index)
        prefetch(net.hosts, receiver, 1)
    return packet


@kernel
def next_event(net: Net) -> bool:
    """Finish the last event and go on to the next, which `current_event` gives, if this step has one."""
    clock = net.clock[0]
    _finish_event(net)
    while True:
        index = take_due(net)
        if index == NOTHING:
            clock.now = clock.until
            return False
        packet = net.packets[index]
        prefetch(net.hosts, upcoming_event(net).receiver, 1)
        if packet.due >= (clock.slot + 1) * SLOT:
            schedule(net, index, packet.due)
        elif _happens(net, index) if packet.stage == LOCAL else _arrives(net, index):
            clock.event = index
            return True


@kernel
def upcoming_event(net: Net) -> Packet:
    """What is likely to be next, so that an overlay can prefetch for it. It may be a blank."""
    return net.packets[net.clock[0].upcoming]


@kernel
def current_event(net: Net) -> Packet:
    return net.packets[net.clock[0].event]


@kernel
def _finish_event(net: Net) -> None:
    clock = net.clock[0]
    while not is_empty(net, OUTBOX_QUEUE):
        index = take(net, OUTBOX_QUEUE)
        if not _departs(net, index):
            discard(net, index)
    release_drafts(net)
    if clock.event != NOTHING and current_event(net).kind != ROUND:
        discard(net, clock.event)
    clock.event = NOTHING


@kernel
def _happens(net: Net, index: int) -> bool:
    """An event on a host's own machine. Its timer keeps running while it is down, to keep its phase."""
    event = net.packets[index]
    net.clock[0].now = event.due
    if event.receiver < len(net.avatars):
        locate(net, event.receiver)
    if event.kind != ROUND:
        return True
    schedule(net, index, event.due + net.rules[0].round_time)
    return net.hosts[event.receiver].is_up


@kernel
def _departs(net: Net, index: int) -> bool:
    packet, rules, ledger, now = net.packets[index], net.rules[0], net.ledger[0], net.clock[0].now
    source, target = net.hosts[packet.sender], net.hosts[packet.receiver]
    if source.up_free_at - now > MAX_BACKLOG:
        ledger.dropped_uplink += 1
        return False
    source.up_free_at = max(source.up_free_at, now) + int(packet.length * source.up_pace)
    if _is_chat(packet):
        source.chat_bytes_up += packet.length
    else:
        source.bytes_up += packet.length

    source.is_losing = uniform(source) < (rules.keep_losing if source.is_losing else rules.start_losing)
    if source.is_losing:
        ledger.dropped_loss += 1
        return False
    if source.is_cut_off != target.is_cut_off:
        ledger.dropped_partition += 1
        return False
    distance = length(np.float64(source.x - target.x), np.float64(source.y - target.y))
    delay = (rules.last_hops + rules.crossing * distance) * net.jitter[pick(source, len(net.jitter))]
    packet.stage = TRAVELLING
    schedule(net, index, source.up_free_at + int(delay))
    return True


@kernel
def _arrives(net: Net, index: int) -> bool:
    """Whether the packet is through the downlink. If not, it has been dropped or is waiting there."""
    packet, ledger = net.packets[index], net.ledger[0]
    target = net.hosts[packet.receiver]
    if not target.is_up:
        ledger.dropped_offline += 1
        discard(net, index)
        return False
    if packet.stage == TRAVELLING:
        if target.down_free_at - packet.due > MAX_BACKLOG:
            ledger.dropped_downlink += 1
            discard(net, index)
            return False
        target.down_free_at = max(target.down_free_at, packet.due) + int(packet.length * target.down_pace)
        packet.stage, packet.due = DOWNLINK, target.down_free_at
        if packet.due >= (net.clock[0].slot + 1) * SLOT:
            schedule(net, index, packet.due)
            return False
    if not _is_chat(packet):
        target.bytes_down += packet.length
    ledger.packets_delivered += 1
    net.clock[0].now = packet.due
    return True


@kernel
def _is_chat(packet: Packet) -> bool:
    return CHAT <= packet.kind <= RELAYED_CHAT
