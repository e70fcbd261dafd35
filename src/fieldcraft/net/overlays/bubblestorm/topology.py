"""The random graph: places on a ring, each taken by splitting the link at the end of a random walk.

Ours, not the paper's: no splice is atomic or acknowledged. One that goes wrong leaves a link that only one
side believes in, which times out like a link to a crashed peer. A place with no links then joins again, and
one with no successor walks in search of a place with no predecessor. So the ring may become several, which
leaves the graph as random as before. Each peer also moves a place now and then, which heals partitions.
"""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import kernel
from fieldcraft.net.links import send
from fieldcraft.net.membership import bootstrap_peer
from fieldcraft.net.overlays.bubblestorm.sizes import walk_length
from fieldcraft.net.overlays.bubblestorm.state import (
    ENTRY,
    RELINK,
    RELINK_BYTES,
    WALK,
    WALK_BYTES,
    Link,
    Storm,
)
from fieldcraft.net.state import MILLISECOND, NOBODY, SECOND, Net, Packet
from fieldcraft.net.wheel import new_message

MOVE_EVERY = 30 * SECOND
_SPARE_HOPS = 32  # for which a walk goes on, once it is long enough, until it finds what it is after


@kernel
def degree_of(storm: Storm, peer: int) -> int:
    degree = 0
    for end in range(storm.nodes[peer].ends):
        degree += int(storm.links[peer][end].peer != NOBODY)
    return degree


@kernel
def random_end(net: Net, storm: Storm, peer: int, not_this: int, nor_this: int) -> int:
    """One of the peer's other ends that has a link, or NOBODY."""
    ends = storm.nodes[peer].ends
    end = 0
    for attempt in range(2 * ends):  # at random, and then in turn
        end = pick(net.avatars[peer], ends) if attempt < ends else (end + 1) % ends
        if storm.links[peer][end].peer != NOBODY and end != not_this and end != nor_this:
            return end
    return NOBODY


@kernel
def send_along(net: Net, peer: int, link: Link, kind: int, message: int, payload: int) -> Packet:
    packet = send(net, peer, link.peer, kind, message, payload)
    packet.tag = link.end
    return packet


@kernel
def note_traffic(net: Net, storm: Storm, packet: Packet) -> None:
    """Anything that comes along a link shows that it is alive."""
    links = storm.links[packet.receiver]
    if packet.tag != NOBODY and links[packet.tag].peer == packet.sender:
        links[packet.tag].heard_at = net.clock[0].now // MILLISECOND


@kernel
def maintain(net: Net, storm: Storm, peer: int) -> None:
    """Once a round: cut silent links, perhaps give up a place, and start at most one walk."""
    node, links, now = storm.nodes[peer], storm.links[peer], net.clock[0].now
    for end in range(node.ends):
        if links[end].heard_at < now // MILLISECOND - storm.tuning[0].link_timeout:
            links[end].peer = NOBODY
    if now >= node.move_at:
        node.move_at += MOVE_EVERY
        give_up(net, storm, peer, pick(net.avatars[peer], node.ends // 2))
    for place in range(node.ends // 2):
        if links[2 * place + 1].peer == NOBODY and storm.walking_until[peer, place] <= now:
            _start_walk(net, storm, peer, place)
            return


@kernel
def give_up(net: Net, storm: Storm, peer: int, place: int) -> None:
    """Join the place's two neighbours to each other."""
    links = storm.links[peer]
    for end in range(2 * place, 2 * place + 2):
        if links[end].peer != NOBODY:
            _ask_to_relink(
                net,
                storm,
                peer,
                links[end].peer,
                links[end].end,
                peer,
                links[end ^ 1].peer,
                links[end ^ 1].end,
            )
    links[2 * place].peer = links[2 * place + 1].peer = NOBODY


@kernel
def _ask_to_relink(
    net: Net, storm: Storm, peer: int, owner: int, end: int, was: int, to: int, to_end: int
) -> None:
    """Ask `owner` that its `end`, if it leads to `was`, lead to `to` instead."""
    message = new_message(net)
    splice = storm.splices[message]
    splice.peer, splice.end, splice.was = to, to_end, was
    send(net, peer, owner, RELINK, message, RELINK_BYTES).tag = end


@kernel
def relink(net: Net, storm: Storm, packet: Packet) -> None:
    link, splice = storm.links[packet.receiver][packet.tag], storm.splices[packet.message]
    if link.peer == splice.was:
        _attach(net, storm, link, splice.peer, splice.end)
        if packet.tag % 2 == 1:
            storm.walking_until[packet.receiver, packet.tag // 2] = 0


@kernel
def _attach(net: Net, storm: Storm, link: Link, peer: int, end: int) -> None:
    link.peer, link.end, link.degree = peer, end, storm.tuning[0].least_ends
    link.heard_at = net.clock[0].now // MILLISECOND


@kernel
def _start_walk(net: Net, storm: Storm, peer: int, place: int) -> None:
    entrance = bootstrap_peer(net, peer)
    if entrance == NOBODY:
        return
    message = new_message(net)
    walk = storm.splices[message]
    walk.peer, walk.end, walk.is_mending = peer, 2 * place + 1, storm.links[peer][2 * place].peer != NOBODY
    send(net, peer, entrance, ENTRY, message, WALK_BYTES)
    hops = walk_length(storm.censuses[peer].population) + _SPARE_HOPS
    storm.walking_until[peer, place] = net.clock[0].now + hops * storm.tuning[0].hop_timeout


@kernel
def continue_walk(net: Net, storm: Storm, packet: Packet) -> None:
    """The first peer sets its length, which a newcomer cannot know. Any loose end will do for mending."""
    peer, walk = packet.receiver, storm.splices[packet.message]
    hops = walk_length(storm.censuses[peer].population) if packet.kind == ENTRY else packet.hops - 1
    end = random_end(net, storm, peer, NOBODY, NOBODY)
    if peer != walk.peer:
        if walk.is_mending:
            if _mend(net, storm, peer, packet.message):
                return
        elif (hops <= 0 or end == NOBODY) and _split(net, storm, peer, packet.message):
            return
    if end != NOBODY and hops > -_SPARE_HOPS:
        send_along(net, peer, storm.links[peer][end], WALK, packet.message, WALK_BYTES).hops = hops


@kernel
def _split(net: Net, storm: Storm, peer: int, message: int) -> bool:
    """Put the walker's place after one of this peer's, other than one that has a walk of its own out."""
    walk, places = storm.splices[message], storm.nodes[peer].ends // 2
    first = pick(net.avatars[peer], places)
    for turn in range(places):
        place = (first + turn) % places
        if storm.walking_until[peer, place] <= net.clock[0].now:
            link, before = storm.links[peer][2 * place + 1], walk.end - 1
            _ask_to_relink(net, storm, peer, walk.peer, before, NOBODY, peer, 2 * place + 1)
            _ask_to_relink(net, storm, peer, walk.peer, walk.end, NOBODY, link.peer, link.end)
            if link.peer != NOBODY:
                _ask_to_relink(net, storm, peer, link.peer, link.end, peer, walk.peer, walk.end)
            _attach(net, storm, link, walk.peer, before)
            return True
    return False


@kernel
def _mend(net: Net, storm: Storm, peer: int, message: int) -> bool:
    walk, links = storm.splices[message], storm.links[peer]
    for end in range(0, storm.nodes[peer].ends, 2):
        if links[end].peer == NOBODY and links[end + 1].peer != NOBODY:
            _ask_to_relink(net, storm, peer, walk.peer, walk.end, NOBODY, peer, end)
            _attach(net, storm, links[end], walk.peer, walk.end)
            return True
    return False
