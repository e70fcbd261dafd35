"""Finding neighbours with bubbles, which is our own design.

Each period a peer casts a stored subscription to an area wider than its vision, and a publication of its
position. A peer at which two meet names the subscriber to the publisher, who sends it an update. From then
on they are partners, and exchange updates directly until they are far apart.
"""

from fieldcraft.core.jit import kernel
from fieldcraft.net.contacts import find, forget, forget_silent, radius_holding, remember
from fieldcraft.net.links import send
from fieldcraft.net.overlays.bubblestorm.bubbles import begin_bubble
from fieldcraft.net.overlays.bubblestorm.state import PUBLICATION, SUBSCRIPTION, UPDATE, UPDATE_BYTES, Storm
from fieldcraft.net.sightings import compose, squared, squared_distance
from fieldcraft.net.state import NOBODY, Net, Packet
from fieldcraft.net.wheel import widen

_PARTING = 1.2  # times the radius of a subscription


@kernel
def advertise(net: Net, storm: Storm, peer: int) -> None:
    """In a crowd, the subscription shrinks to hold no more partners than the peer can keep."""
    node, census, tuning = storm.nodes[peer], storm.censuses[peer], storm.tuning[0]
    if net.clock[0].now < node.cast_at or census.degree == 0:
        return
    node.cast_at += ((net.clock[0].now - node.cast_at) // tuning.period + 1) * tuning.period
    node.reach = radius_holding(net, peer, tuning.most_partners, tuning.reach)
    message = compose(net, net.avatars[peer], node.reach)
    begin_bubble(net, peer, SUBSCRIPTION, message, census.stored_size)
    begin_bubble(net, peer, PUBLICATION, message, census.unstored_size)


@kernel
def note_introduction(net: Net, storm: Storm, packet: Packet) -> None:
    peer = packet.receiver
    node, strangers = storm.nodes[peer], storm.strangers[peer]
    for entry in range(net.messages[packet.message].entries):
        other = widen(storm.introduced[packet.message, entry])
        if find(net, peer, other) != NOBODY:
            continue
        place = 0
        while place < node.strangers and strangers[place] != other:
            place += 1
        if place == len(strangers):
            net.ledger[0].crowded_out += 1
        elif place == node.strangers:
            strangers[place] = other
            node.strangers += 1


@kernel
def send_updates(net: Net, storm: Storm, peer: int) -> None:
    """A partner that has gone out of reach gets one last update, from which it can tell as much."""
    node, me, payload = storm.nodes[peer], net.avatars[peer], UPDATE_BYTES + net.rules[0].update_bytes
    forget_silent(net, peer)
    message = compose(net, me, node.reach)
    for place in range(net.known_counts[peer] - 1, -1, -1):
        partner = net.known[peer][place]
        send(net, peer, widen(partner.player), UPDATE, message, payload)
        if squared_distance(me, partner) > squared(_PARTING * node.reach):
            forget(net, peer, place)
    for place in range(node.strangers):
        send(net, peer, widen(storm.strangers[peer, place]), UPDATE, message, payload)
    node.strangers = 0


@kernel
def receive_update(net: Net, storm: Storm, packet: Packet) -> None:
    """A stranger that is out of both their reaches is ignored, or last updates would answer each other."""
    peer, update = packet.receiver, net.messages[packet.message]
    limit = _PARTING * _PARTING * max(squared(storm.nodes[peer].reach), squared(update.radius))
    if (
        squared_distance(net.avatars[peer], update) <= limit
        or find(net, peer, widen(update.player)) != NOBODY
    ):
        remember(net, peer, update)
