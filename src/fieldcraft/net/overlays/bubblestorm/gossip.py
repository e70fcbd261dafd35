"""Measuring the network by gossip, which also keeps the links alive.

Every peer starts an epoch with its own sums, a mass of 1 and a random tag, and hands out shares. Sums always
add, but only the mass with the largest tag survives. So sums over mass tend to the totals of the network.
"""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import kernel
from fieldcraft.net.overlays.bubblestorm.sizes import bubble_sizes
from fieldcraft.net.overlays.bubblestorm.state import GOSSIP, GOSSIP_BYTES, Census, Node, Storm
from fieldcraft.net.overlays.bubblestorm.topology import degree_of, send_along
from fieldcraft.net.state import NOBODY, SECOND, Net, Packet
from fieldcraft.net.wheel import new_message

ROUNDS_PER_CYCLE = 8  # in which a peer has gossiped through each of its ends
_TOLERANCE = 0.01  # an estimate that moves by less is steady
_SETTLED = 24  # shares that leave it steady, after which a peer opens a new epoch
_USABLE = 6  # and after which it trusts its estimate if another peer opens one
_LEAP = 2.5  # times the last estimate; a healed partition may double it
_LONGEST_EPOCH = 200  # rounds, in case all of the mass is lost
_NO_EPOCH = -2  # from which any is joined late
_TAGS = 1 << 31


@kernel
def begin_census(net: Net, storm: Storm, peer: int) -> None:
    """Only those who found the network are in time for its first epoch."""
    is_founder = net.clock[0].now < SECOND
    _open_epoch(net, storm, peer, 0 if is_founder else _NO_EPOCH, storm.nodes[peer].ends if is_founder else 0)
    storm.censuses[peer].population, storm.nodes[peer].is_doubting = 0.0, False


@kernel
def _open_epoch(net: Net, storm: Storm, peer: int, epoch: int, degree: int) -> None:
    """With a degree of 0, the peer is not counted, and only passes shares on."""
    census, node, weight = storm.censuses[peer], storm.nodes[peer], min(degree, 1)
    census.epoch, census.tag, census.mass = epoch, weight * (1 + pick(net.avatars[peer], _TAGS)), weight
    census.peers, census.degrees, census.squares, census.largest = weight, degree, degree * degree, degree
    node.steady, node.epoch_ends = 0, net.clock[0].now + _LONGEST_EPOCH * net.rules[0].round_time


@kernel
def gossip(net: Net, storm: Storm, peer: int) -> None:
    node, census = storm.nodes[peer], storm.censuses[peer]
    census.degree = degree_of(storm, peer)
    if node.steady >= _SETTLED or net.clock[0].now >= node.epoch_ends:
        _close_epoch(net, storm, peer, census.epoch + 1)
    for _ in range((node.ends + ROUNDS_PER_CYCLE - 1) // ROUNDS_PER_CYCLE):
        node.turn = (node.turn + 1) % node.ends
        if storm.links[peer][node.turn].peer != NOBODY:
            _hand_out(net, storm, peer, node.turn)


@kernel
def _close_epoch(net: Net, storm: Storm, peer: int, following: int) -> None:
    node, census = storm.nodes[peer], storm.censuses[peer]
    if node.steady >= _USABLE:
        _adopt_estimate(node, census, storm.tuning[0].certainty)
    # Loss drains an epoch's sums and mass alike, so a latecomer's full share would outweigh everyone's.
    is_late = following > census.epoch + 1
    _open_epoch(net, storm, peer, following, 0 if is_late else max(census.degree, 1))


@kernel
def _adopt_estimate(node: Node, census: Census, certainty: float) -> None:
    """Ours: a leap must come twice running, since losing the winning mass early inflates one epoch's."""
    estimate = census.peers / census.mass
    node.is_doubting = not node.is_doubting and 0 < _LEAP * census.population < estimate
    if not node.is_doubting:
        degrees, squares = census.degrees / census.mass, census.squares / census.mass
        census.population = estimate
        census.unstored_size, census.stored_size = bubble_sizes(degrees, squares, census.largest, certainty)


@kernel
def _hand_out(net: Net, storm: Storm, peer: int, end: int) -> None:
    census, link, message = storm.censuses[peer], storm.links[peer][end], new_message(net)
    share, part = storm.shares[message], int(link.degree) / (census.degree + int(link.degree))
    share.mass, share.peers = part * census.mass, part * census.peers
    share.degrees, share.squares = part * census.degrees, part * census.squares
    census.mass -= share.mass
    census.peers -= share.peers
    census.degrees -= share.degrees
    census.squares -= share.squares
    share.epoch, share.tag, share.largest, share.degree = (
        census.epoch,
        census.tag,
        census.largest,
        census.degree,
    )
    share.population = census.population
    share.stored_size, share.unstored_size = census.stored_size, census.unstored_size
    send_along(net, peer, link, GOSSIP, message, GOSSIP_BYTES)


@kernel
def receive_gossip(net: Net, storm: Storm, packet: Packet) -> None:
    peer = packet.receiver
    census, share = storm.censuses[peer], storm.shares[packet.message]
    storm.links[peer][packet.tag].degree = share.degree
    if census.population == 0 and share.population > 0:
        census.population = share.population
        census.stored_size, census.unstored_size = share.stored_size, share.unstored_size
    if share.epoch > census.epoch:
        _close_epoch(net, storm, peer, share.epoch)
    if share.epoch < census.epoch:
        return
    census.peers += share.peers
    census.degrees += share.degrees
    census.squares += share.squares
    census.largest = max(census.largest, share.largest)
    if share.tag > census.tag:
        census.tag, census.mass = share.tag, share.mass
    elif share.tag == census.tag:
        census.mass += share.mass
    _note_steadiness(storm.nodes[peer], census)


@kernel
def _note_steadiness(node: Node, census: Census) -> None:
    """It is counted in shares received, not in time, or a peer that hears nothing would be surest of all."""
    estimate = census.peers / census.mass if census.mass > 0 else 0.0
    if abs(estimate - node.anchor) < _TOLERANCE * node.anchor:
        node.steady += 1
    else:
        node.steady, node.anchor = 0, estimate
