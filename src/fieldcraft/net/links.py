"""The link model (bandwidth, queues, loss, latency and jitter), and the event loop that overlays run.

A packet queues on the sender's uplink; may be lost, in bursts, by a two-state Gilbert model; is delayed by
the distance between the hosts or by a latency matrix, with log-normal jitter; and then queues on the
receiver's downlink. A packet over the MTU travels as IP fragments, and is lost if any of them is.
"""

import numpy as np

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.random_numbers import random_index, uniform
from fieldcraft.net import events
from fieldcraft.net.contacts import refresh_avatar
from fieldcraft.net.dead_reckoning import check_threshold
from fieldcraft.net.state import (
    DOWNLINK,
    HEADER_BYTES,
    IN_TRANSIT,
    IP_HEADER_BYTES,
    LOCAL,
    MILLISECOND,
    NULL_ROW,
    OUTBOX,
    Host,
    NetState,
    Packet,
)

MAX_BACKLOG = 250 * MILLISECOND  # a link drops packets while its queue is longer than this

_FRAGMENT_STEP = 8  # bytes: what a fragment carries is a multiple of this, except in the last


@kernel
def send(net: NetState, sender: int, receiver: int, kind: int, message: int, payload: int) -> Packet:
    """Send `payload` bytes. The packet leaves after this event, so the caller may still set its fields."""
    net.counters[0].packets_sent += 1
    index = NULL_ROW if message == NULL_ROW else events.new_packet(net, kind, receiver, message)
    packet = net.packets[index]
    if index == NULL_ROW:
        net.counters[0].dropped_no_room += 1
    else:
        packet.sender = sender
        packet.length = payload + HEADER_BYTES
        packet.stage = OUTBOX
        events.enqueue(net, events.OUTBOX_QUEUE, index)
        prefetch(net.hosts, receiver, 1)
    return packet


@kernel
def next_event(net: NetState) -> bool:
    """Finish the current event and move to the next. Returns False when this tick has no more."""
    clock = net.clock[0]
    _finish_event(net)
    while True:
        index = events.dequeue_due(net)
        if index == NULL_ROW:
            clock.now = clock.tick_end
            return False
        packet = net.packets[index]
        prefetch(net.hosts, upcoming_event(net).receiver, 1)
        if packet.due >= (clock.slot + 1) * events.SLOT:
            events.schedule(net, index, packet.due)
        elif _fire_local_event(net, index) if packet.stage == LOCAL else _receive(net, index):
            clock.event = index
            return True


@kernel
def upcoming_event(net: NetState) -> Packet:
    """The event that is likely to be next, so that an overlay can prefetch for it. It may be the null row."""
    return net.packets[net.clock[0].upcoming]


@kernel
def current_event(net: NetState) -> Packet:
    """The packet or local event that the overlay is handling."""
    return net.packets[net.clock[0].event]


@kernel
def _finish_event(net: NetState) -> None:
    clock = net.clock[0]
    while not events.is_empty(net, events.OUTBOX_QUEUE):
        index = events.dequeue(net, events.OUTBOX_QUEUE)
        if not _transmit(net, index):
            events.free_packet(net, index)
    events.release_new_messages(net)
    if clock.event != NULL_ROW and current_event(net).kind != events.ROUND:
        events.free_packet(net, clock.event)
    clock.event = NULL_ROW


@kernel
def _fire_local_event(net: NetState, index: int) -> bool:
    """Whether the overlay should see a local event. A host that is down keeps its timer, and so its phase."""
    event = net.packets[index]
    net.clock[0].now = event.due
    if event.receiver < len(net.avatars):
        refresh_avatar(net, event.receiver)
    if event.kind != events.ROUND:
        return True
    events.schedule(net, index, event.due + net.params[0].round_time)
    is_up = net.hosts[event.receiver].is_up
    if net.params[0].update_threshold > 0 and is_up and event.receiver < len(net.avatars):
        check_threshold(net, event.receiver)
    return is_up


@kernel
def _transmit(net: NetState, index: int) -> bool:
    """Put a packet through the uplink and schedule its arrival. Returns False if it is dropped."""
    packet, params, counters, now = net.packets[index], net.params[0], net.counters[0], net.clock[0].now
    source, target = net.hosts[packet.sender], net.hosts[packet.receiver]
    if source.up_free_at - now > MAX_BACKLOG:
        counters.dropped_uplink += 1
        return False
    fragments = 1
    if packet.length > params.mtu:
        carried = (params.mtu - IP_HEADER_BYTES) // _FRAGMENT_STEP * _FRAGMENT_STEP
        fragments += (packet.length - params.mtu + carried - 1) // carried
        packet.length += (fragments - 1) * IP_HEADER_BYTES
    source.up_free_at = max(source.up_free_at, now) + int(packet.length * source.up_byte_time)
    _charge_sender(net, packet)

    is_lost = _draw_loss(net, source)
    for _ in range(1, fragments):
        is_lost |= _draw_loss(net, source)
    if is_lost:
        counters.dropped_loss += 1
        return False
    if source.is_cut_off != target.is_cut_off:
        counters.dropped_partition += 1
        return False
    delay = _base_delay(net, source, target) * net.jitter[random_index(source, len(net.jitter))]
    packet.stage = IN_TRANSIT
    events.schedule(net, index, source.up_free_at + int(delay))
    return True


@kernel
def _charge_sender(net: NetState, packet: Packet) -> None:
    source = net.hosts[packet.sender]
    if _is_chat(net, packet):
        source.chat_bytes_up += packet.length
        return
    source.bytes_up += packet.length
    if _travels_as_chat(packet):
        if packet.sender < len(net.avatars):
            net.counters[0].combat_bytes_up += packet.length
        else:
            net.counters[0].server_combat_bytes_up += packet.length


@kernel
def _draw_loss(net: NetState, source: Host) -> bool:
    """Whether a host's next packet or fragment is lost."""
    params = net.params[0]
    loss = params.loss_after_loss if source.in_loss_burst else params.loss_after_success
    source.in_loss_burst = uniform(source) < loss
    return source.in_loss_burst


@kernel
def _base_delay(net: NetState, source: Host, target: Host) -> float:
    """The delay one way, before jitter."""
    if len(net.delays) > 0:
        return np.float64(net.delays[source.site, target.site])
    distance = length(np.float64(source.x - target.x), np.float64(source.y - target.y))
    return net.params[0].access_delay + net.params[0].core_delay * distance


@kernel
def _receive(net: NetState, index: int) -> bool:
    """Put a packet through the downlink. Returns False if it is dropped, or must wait in the queue."""
    packet, counters = net.packets[index], net.counters[0]
    target = net.hosts[packet.receiver]
    if not target.is_up:
        counters.dropped_offline += 1
        events.free_packet(net, index)
        return False
    if packet.stage == IN_TRANSIT:
        if target.down_free_at - packet.due > MAX_BACKLOG:
            counters.dropped_downlink += 1
            events.free_packet(net, index)
            return False
        start = max(target.down_free_at, packet.due)
        target.down_free_at = start + int(packet.length * target.down_byte_time)
        packet.stage, packet.due = DOWNLINK, target.down_free_at
        if packet.due >= (net.clock[0].slot + 1) * events.SLOT:
            events.schedule(net, index, packet.due)
            return False
    if not _is_chat(net, packet):
        target.bytes_down += packet.length
    counters.packets_delivered += 1
    net.clock[0].now = packet.due
    return True


@kernel
def _is_chat(net: NetState, packet: Packet) -> bool:
    return _travels_as_chat(packet) and not net.messages[packet.message].is_combat


@kernel
def _travels_as_chat(packet: Packet) -> bool:
    return events.CHAT <= packet.kind <= events.RELAYED_CHAT
