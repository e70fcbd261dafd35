"""The random multigraph: a peer joins the ring by splitting the edge at the end of a random walk.

Unlike the paper's, our splices are neither atomic nor acknowledged. A failed splice leaves a one-sided edge,
which times out like an edge to a crashed peer. A location with no edges then joins again, and a location with
no successor walks in search of one with no predecessor. So the ring may become several rings, which leaves
the graph as random as before. Each peer also moves one location from time to time, which heals partitions.
"""

import math

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.net.events import new_message
from fieldcraft.net.links import send
from fieldcraft.net.membership import bootstrap_peer
from fieldcraft.net.overlays.bubblestorm import state
from fieldcraft.net.overlays.bubblestorm.state import EdgeEnd, StormState
from fieldcraft.net.state import MILLISECOND, MISSING, SECOND, NetState, Packet

MOVE_PERIOD = 30 * SECOND
_SPARE_HOPS = 32  # how far a walk may go past its length, in search of an edge to split or repair


@kernel
def walk_length(population: float) -> int:
    """The hops after which a walk's end is random: 4 ln(200 n) / ln 4 for n peers, rounded up."""
    hops, reach = 0, 1.0
    while reach < 200 * max(population, 1.0):
        hops, reach = hops + 1, reach * math.sqrt(2.0)
    return hops


@kernel
def degree_of(storm: StormState, peer: int) -> int:
    """How many of the peer's ends are connected."""
    degree = 0
    for end in range(storm.peers[peer].ends):
        degree += int(storm.edges[peer][end].peer != MISSING)
    return degree


@kernel
def random_end(net: NetState, storm: StormState, peer: int, skip: int, also_skip: int) -> int:
    """A random connected end of the peer, other than `skip` and `also_skip`; or MISSING."""
    ends = storm.peers[peer].ends
    end = 0
    for attempt in range(2 * ends):  # at random, and then in turn
        end = random_index(net.avatars[peer], ends) if attempt < ends else (end + 1) % ends
        if storm.edges[peer][end].peer != MISSING and end != skip and end != also_skip:
            return end
    return MISSING


@kernel
def send_on_edge(net: NetState, peer: int, edge: EdgeEnd, kind: int, message: int, payload: int) -> Packet:
    """Send a packet along an edge, tagged with the end at which it arrives."""
    packet = send(net, peer, edge.peer, kind, message, payload)
    packet.tag = edge.end
    return packet


@kernel
def mark_alive(net: NetState, storm: StormState, packet: Packet) -> None:
    """Record that the edge along which a packet came is alive."""
    edges = storm.edges[packet.receiver]
    if packet.tag != MISSING and edges[packet.tag].peer == packet.sender:
        edges[packet.tag].heard_at = net.clock[0].now // MILLISECOND


@kernel
def maintain_topology(net: NetState, storm: StormState, peer: int) -> None:
    """Once a round: cut silent edges, leave a location if one is due to move, and start at most one walk."""
    local, edges, now = storm.peers[peer], storm.edges[peer], net.clock[0].now
    for end in range(local.ends):
        if edges[end].heard_at < now // MILLISECOND - storm.params[0].edge_timeout:
            edges[end].peer = MISSING
    if now >= local.move_at:
        local.move_at += MOVE_PERIOD
        leave_location(net, storm, peer, random_index(net.avatars[peer], local.ends // 2))
    for location in range(local.ends // 2):
        if edges[2 * location + 1].peer == MISSING and storm.walk_deadlines[peer, location] <= now:
            _start_walk(net, storm, peer, location)
            return


@kernel
def leave_location(net: NetState, storm: StormState, peer: int, location: int) -> None:
    """Give up a location, and ask its two neighbours on the ring to connect to each other."""
    edges = storm.edges[peer]
    for end in range(2 * location, 2 * location + 2):
        edge, other = edges[end], edges[end ^ 1]
        if edge.peer != MISSING:
            _send_relink(net, storm, peer, edge.peer, edge.end, peer, other.peer, other.end)
    edges[2 * location].peer = edges[2 * location + 1].peer = MISSING


@kernel
def _send_relink(
    net: NetState, storm: StormState, peer: int, owner: int, end: int, old_peer: int, to: int, to_end: int
) -> None:
    """Ask `owner` to connect its `end` to `to_end` of peer `to`, if that end still leads to `old_peer`."""
    message = new_message(net)
    splice = storm.splices[message]
    splice.peer, splice.end, splice.old_peer = to, to_end, old_peer
    send(net, peer, owner, state.RELINK, message, state.RELINK_BYTES).tag = end


@kernel
def relink(net: NetState, storm: StormState, packet: Packet) -> None:
    """Handle a RELINK packet."""
    edge, splice = storm.edges[packet.receiver][packet.tag], storm.splices[packet.message]
    if edge.peer == splice.old_peer:
        _attach(net, storm, edge, splice.peer, splice.end)
        if packet.tag % 2 == 1:
            storm.walk_deadlines[packet.receiver, packet.tag // 2] = 0


@kernel
def _attach(net: NetState, storm: StormState, edge: EdgeEnd, peer: int, end: int) -> None:
    edge.peer, edge.end, edge.degree = peer, end, storm.params[0].base_degree
    edge.heard_at = net.clock[0].now // MILLISECOND


@kernel
def _start_walk(net: NetState, storm: StormState, peer: int, location: int) -> None:
    first_hop = bootstrap_peer(net, peer)
    if first_hop == MISSING:
        return
    message = new_message(net)
    walk = storm.splices[message]
    walk.peer, walk.end = peer, 2 * location + 1
    walk.is_repair = storm.edges[peer][2 * location].peer != MISSING
    send(net, peer, first_hop, state.ENTRY, message, state.WALK_BYTES)
    hops = walk_length(storm.measurements[peer].population) + _SPARE_HOPS
    storm.walk_deadlines[peer, location] = net.clock[0].now + hops * storm.params[0].hop_timeout


@kernel
def continue_walk(net: NetState, storm: StormState, packet: Packet) -> None:
    """End a walk here or pass it on. The first hop sets its length, since a newcomer has no estimate."""
    peer, walk = packet.receiver, storm.splices[packet.message]
    hops = walk_length(storm.measurements[peer].population) if packet.kind == state.ENTRY else packet.hops - 1
    end = random_end(net, storm, peer, MISSING, MISSING)
    if peer != walk.peer:
        if walk.is_repair:
            if _repair_edge(net, storm, peer, packet.message):
                return
        elif (hops <= 0 or end == MISSING) and _split_edge(net, storm, peer, packet.message):
            return
    if end != MISSING and hops > -_SPARE_HOPS:
        send_on_edge(
            net, peer, storm.edges[peer][end], state.WALK, packet.message, state.WALK_BYTES
        ).hops = hops


@kernel
def _split_edge(net: NetState, storm: StormState, peer: int, message: int) -> bool:
    """Insert the walker's location after one of this peer's, skipping any that has a walk under way."""
    walk = storm.splices[message]
    locations = storm.peers[peer].ends // 2
    first = random_index(net.avatars[peer], locations)
    for turn in range(locations):
        location = (first + turn) % locations
        if storm.walk_deadlines[peer, location] <= net.clock[0].now:
            edge = storm.edges[peer][2 * location + 1]
            before = walk.end - 1
            _send_relink(net, storm, peer, walk.peer, before, MISSING, peer, 2 * location + 1)
            _send_relink(net, storm, peer, walk.peer, walk.end, MISSING, edge.peer, edge.end)
            if edge.peer != MISSING:
                _send_relink(net, storm, peer, edge.peer, edge.end, peer, walk.peer, walk.end)
            _attach(net, storm, edge, walk.peer, before)
            return True
    return False


@kernel
def _repair_edge(net: NetState, storm: StormState, peer: int, message: int) -> bool:
    """Make the walker the predecessor of a location of this peer that lacks one, if there is any."""
    walk, edges = storm.splices[message], storm.edges[peer]
    for end in range(0, storm.peers[peer].ends, 2):
        if edges[end].peer == MISSING and edges[end + 1].peer != MISSING:
            _send_relink(net, storm, peer, walk.peer, walk.end, MISSING, peer, end)
            _attach(net, storm, edges[end], walk.peer, walk.end)
            return True
    return False
