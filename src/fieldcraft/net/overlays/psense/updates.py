"""Updates: a peer's own, those that it forwards, and the cap on their bytes.

They are drafted first and sent last, because each copy lists who is getting one. An addressee whom the cap
drops is left off that list, so that other peers will forward the update to it.
"""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.contacts import remember
from fieldcraft.net.links import send
from fieldcraft.net.overlays.psense.chart import SCORE, count_within, lowest, score_by_distance, strike_out
from fieldcraft.net.overlays.psense.state import (
    FORWARDED_BYTES,
    ID_BYTES,
    UPDATE,
    UPDATE_BYTES,
    Arrival,
    Draft,
    Swarm,
)
from fieldcraft.net.sightings import compose, squared
from fieldcraft.net.state import HEADER_BYTES, NOBODY, NOTHING, Net
from fieldcraft.net.wheel import hold, release, widen


@kernel
def receive_update(net: Net, peer: int, packet: Arrival) -> None:
    """Store it, and hold it for the next round if it is the newest of its originator's to forward.

    The contact's stamp tracks that apart from the sighting, which a suggestion may have brought first.
    """
    update = net.messages[packet.message]
    place = remember(net, peer, update)
    if place == NOBODY:
        return
    contact = net.contacts[peer][place]
    contact.radius = update.radius
    if packet.hops > 0 and update.sent_at > contact.stamp:
        release(net, widen(contact.held))
        hold(net, widen(packet.message))
        contact.stamp, contact.held, contact.hops = update.sent_at, packet.message, packet.hops


@kernel
def draft_own_update(net: Net, swarm: Swarm, peer: int, message: int) -> None:
    """Begin the round's drafts with this one. Its addressees are still to be added."""
    plan, draft = swarm.plan[0], swarm.drafts[0]
    plan.drafts, plan.copies = 1, 0
    swarm.receivers[message, 0], net.messages[message].entries = peer, 1
    draft.message, draft.hops, draft.copies = message, plan.hops, 0
    draft.length = UPDATE_BYTES + net.rules[0].update_bytes + ID_BYTES


@kernel
def address(swarm: Swarm, draft: int, addressee: int) -> None:
    plan = swarm.plan[0]
    swarm.copies[plan.copies].draft, swarm.copies[plan.copies].addressee = draft, addressee
    swarm.drafts[draft].copies += 1
    plan.copies += 1


@kernel
def is_addressed(swarm: Swarm, player: int) -> bool:
    """Whether any copy so far is for this player."""
    found = False
    for index in range(swarm.plan[0].copies):
        found |= swarm.copies[index].addressee == player
    return found


@kernel
def prefetch_held(net: Net, swarm: Swarm, peer: int) -> None:
    for place in range(net.known_counts[peer]):
        prefetch(net.messages, net.contacts[peer][place].held)
        prefetch(swarm.receivers, net.contacts[peer][place].held, 4)


@kernel
def draft_forwards(net: Net, swarm: Swarm, peer: int) -> None:
    for place in range(net.known_counts[peer]):
        contact = net.contacts[peer][place]
        if contact.held != NOTHING:
            _draft_forward(net, swarm, peer, widen(contact.held), contact.hops - 1)
            release(net, widen(contact.held))
            contact.held = NOTHING


@kernel
def _draft_forward(net: Net, swarm: Swarm, peer: int, held: int, hops: int) -> None:
    """To those in the originator's radius that it missed; if nobody is in there, to someone closer to it.

    A peer whose own radius has shrunk short of the originator would not answer. So it would never be listed,
    and all its neighbours would forward to it in every round.
    """
    plan, chart, update, count = swarm.plan[0], swarm.chart, net.messages[held], net.known_counts[peer]
    draft, listed, reach = swarm.drafts[plan.drafts], widen(update.entries), squared(update.radius)
    score_by_distance(chart, count + 1, update)
    strike_out(chart, update.player)
    is_anyone_inside = count_within(chart, count, reach) > 0
    for receiver in swarm.receivers[held, :listed]:
        strike_out(chart, receiver)

    draft.copies, room = 0, swarm.receivers.shape[1] - listed
    if not is_anyone_inside:
        closest = lowest(chart, count + 1)
        if closest != count and room > 0:
            address(swarm, plan.drafts, widen(net.contact_ids[peer, closest]))
    elif count_within(chart, count, reach) > 0:
        for place in range(count):
            mutual_reach = min(reach, squared(net.contacts[peer][place].radius))
            if chart.columns[SCORE, place] <= mutual_reach and draft.copies < room:
                address(swarm, plan.drafts, widen(net.contact_ids[peer, place]))

    if draft.copies > 0:
        draft.message, draft.hops = compose(net, update, update.radius), hops
        draft.length = FORWARDED_BYTES + net.rules[0].update_bytes + ID_BYTES * listed
        net.messages[draft.message].entries = listed
        for entry in range(listed):
            swarm.receivers[draft.message, entry] = swarm.receivers[held, entry]
        plan.drafts += 1


@kernel
def _copy_bytes(draft: Draft) -> int:
    return draft.length + ID_BYTES * draft.copies


@kernel
def apply_cap(net: Net, swarm: Swarm, peer: int) -> None:
    """Drop copies at random until the rest fit the budget."""
    plan, total = swarm.plan[0], 0
    for index in range(plan.drafts):
        total += swarm.drafts[index].copies * _copy_bytes(swarm.drafts[index])
    while total > plan.budget:
        dropped, last = swarm.copies[pick(net.avatars[peer], plan.copies)], swarm.copies[plan.copies - 1]
        draft = swarm.drafts[dropped.draft]
        total -= _copy_bytes(draft) + ID_BYTES * (draft.copies - 1)
        draft.copies -= 1
        dropped.draft, dropped.addressee = last.draft, last.addressee
        plan.copies -= 1
        net.ledger[0].updates_capped += 1


@kernel
def send_drafts(net: Net, swarm: Swarm, peer: int) -> None:
    for index in range(swarm.plan[0].copies):
        addressee, draft = swarm.copies[index].addressee, swarm.drafts[swarm.copies[index].draft]
        if draft.message != NOTHING:
            update = net.messages[draft.message]
            swarm.receivers[draft.message, update.entries] = addressee
            update.entries += 1
        send(net, peer, addressee, UPDATE, draft.message, _copy_bytes(draft) - HEADER_BYTES).hops = draft.hops
