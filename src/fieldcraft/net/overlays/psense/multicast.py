"""Localised multicast: sending a peer's own update, forwarding others' updates, and the bandwidth cap.

A round's updates are planned first and sent last, because every copy lists all the receivers. A receiver that
the cap drops is left off that list, so other peers will forward the update to it.
"""

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.random_numbers import random_index
from fieldcraft.net.contacts import new_update, squared, store_update
from fieldcraft.net.events import release, retain, to_int64
from fieldcraft.net.links import send
from fieldcraft.net.overlays.psense import state
from fieldcraft.net.overlays.psense.state import (
    PSenseState,
    best_row,
    count_within,
    exclude,
    score_by_distance,
)
from fieldcraft.net.state import HEADER_BYTES, MISSING, NULL_ROW, NetState


@kernel
def receive_update(net: NetState, peer: int, packet: state.InboxEntry) -> None:
    """Store an update, and keep it to forward in the next round if it is its originator's newest.

    `stamp` is the time of the newest update so kept. The stored state may be newer, from a suggestion.
    """
    update = net.messages[packet.message]
    row = store_update(net, peer, update)
    if row == MISSING:
        return
    contact = net.contacts[peer][row]
    contact.radius = update.radius
    if packet.hops > 0 and update.sent_at > contact.stamp:
        release(net, to_int64(contact.pending))
        retain(net, to_int64(packet.message))
        contact.stamp = update.sent_at
        contact.pending = packet.message
        contact.hops = packet.hops


@kernel
def plan_own_update(net: NetState, psense: PSenseState, peer: int, message: int) -> None:
    """Start the round's plan with the peer's own update, as multicast 0. It has no receivers yet."""
    plan, multicast = psense.plan[0], psense.multicasts[0]
    plan.multicasts, plan.copies = 1, 0
    psense.receivers[message, 0] = peer
    net.messages[message].entries = 1
    multicast.message = message
    multicast.hops = plan.hops
    multicast.copies = 0
    multicast.length = state.UPDATE_BYTES + net.params[0].update_bytes + state.ID_BYTES


@kernel
def add_receiver(psense: PSenseState, multicast: int, receiver: int) -> None:
    """Plan one more copy of a multicast."""
    plan = psense.plan[0]
    psense.copies[plan.copies].multicast, psense.copies[plan.copies].receiver = multicast, receiver
    psense.multicasts[multicast].copies += 1
    plan.copies += 1


@kernel
def is_receiver(psense: PSenseState, player: int) -> bool:
    """Whether any copy planned so far goes to `player`."""
    found = False
    for index in range(psense.plan[0].copies):
        found |= psense.copies[index].receiver == player
    return found


@kernel
def prefetch_pending(net: NetState, psense: PSenseState, peer: int) -> None:
    for row in range(net.known_counts[peer]):
        prefetch(net.messages, net.contacts[peer][row].pending)
        prefetch(psense.receivers, net.contacts[peer][row].pending, 4)


@kernel
def plan_forwards(net: NetState, psense: PSenseState, peer: int) -> None:
    """Plan to forward each update that has been kept since the last round."""
    for row in range(net.known_counts[peer]):
        contact = net.contacts[peer][row]
        if contact.pending != NULL_ROW:
            _plan_forward(net, psense, peer, to_int64(contact.pending), contact.hops - 1)
            release(net, to_int64(contact.pending))
            contact.pending = NULL_ROW


@kernel
def _plan_forward(net: NetState, psense: PSenseState, peer: int, pending: int, hops: int) -> None:
    """Forward to unlisted contacts in the originator's radius or, if it holds none, to a closer contact.

    Skip a contact whose own radius has shrunk short of the originator. That contact would never answer the
    originator, so it would never be listed, and all its neighbours would forward to it in every round.
    """
    plan, ranking = psense.plan[0], psense.ranking
    update, multicast = net.messages[pending], psense.multicasts[plan.multicasts]
    count = net.known_counts[peer]
    listed = to_int64(update.entries)
    radius_squared = squared(update.radius)
    score_by_distance(ranking, count + 1, update)
    exclude(ranking, update.player)
    is_anyone_inside = count_within(ranking, count, radius_squared) > 0
    for receiver in psense.receivers[pending, :listed]:
        exclude(ranking, receiver)

    multicast.copies = 0
    room = psense.receivers.shape[1] - listed
    if not is_anyone_inside:
        closest = best_row(ranking, count + 1)
        if closest != count and room > 0:
            add_receiver(psense, plan.multicasts, to_int64(net.contact_ids[peer, closest]))
    elif count_within(ranking, count, radius_squared) > 0:
        for row in range(count):
            mutual_squared = min(radius_squared, squared(net.contacts[peer][row].radius))
            if ranking.columns[state.SCORE, row] <= mutual_squared and multicast.copies < room:
                add_receiver(psense, plan.multicasts, to_int64(net.contact_ids[peer, row]))

    if multicast.copies > 0:
        multicast.message = new_update(net, update, update.radius)
        multicast.hops = hops
        multicast.length = state.FORWARDED_BYTES + net.params[0].update_bytes + state.ID_BYTES * listed
        net.messages[multicast.message].entries = listed
        for entry in range(listed):
            psense.receivers[multicast.message, entry] = psense.receivers[pending, entry]
        plan.multicasts += 1


@kernel
def _copy_bytes(multicast: state.Multicast) -> int:
    return multicast.length + state.ID_BYTES * multicast.copies


@kernel
def apply_cap(net: NetState, psense: PSenseState, peer: int) -> None:
    """Drop copies at random until the rest fit the budget."""
    plan = psense.plan[0]
    total = 0
    for index in range(plan.multicasts):
        total += psense.multicasts[index].copies * _copy_bytes(psense.multicasts[index])
    while total > plan.budget:
        dropped, last = (
            psense.copies[random_index(net.avatars[peer], plan.copies)],
            psense.copies[plan.copies - 1],
        )
        multicast = psense.multicasts[dropped.multicast]
        total -= _copy_bytes(multicast) + state.ID_BYTES * (multicast.copies - 1)
        multicast.copies -= 1
        dropped.multicast, dropped.receiver = last.multicast, last.receiver
        plan.copies -= 1
        net.counters[0].updates_capped += 1


@kernel
def send_multicasts(net: NetState, psense: PSenseState, peer: int) -> None:
    """Send the planned copies, and add each receiver to its update's receiver list."""
    for index in range(psense.plan[0].copies):
        receiver, multicast = psense.copies[index].receiver, psense.multicasts[psense.copies[index].multicast]
        if multicast.message != NULL_ROW:
            update = net.messages[multicast.message]
            psense.receivers[multicast.message, update.entries] = receiver
            update.entries += 1
        payload = _copy_bytes(multicast) - HEADER_BYTES
        send(net, peer, receiver, state.UPDATE, multicast.message, payload).hops = multicast.hops
