"""The measurement protocol: gossip that estimates the network's size and degrees, and keeps edges alive.

Each peer starts an epoch with its own sums, a mass of 1 and a random tag, and sends shares to its neighbours.
Sums always add up, but only the mass with the largest tag survives. So sum / mass tends to the true total.
"""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.net.events import new_message
from fieldcraft.net.overlays.bubblestorm.bubblecast import bubble_sizes
from fieldcraft.net.overlays.bubblestorm.state import GOSSIP, GOSSIP_BYTES, Measurement, StormPeer, StormState
from fieldcraft.net.overlays.bubblestorm.topology import degree_of, send_on_edge
from fieldcraft.net.state import MISSING, SECOND, NetState, Packet

ROUNDS_PER_CYCLE = 8  # the rounds that a peer takes to gossip through all its ends
_TOLERANCE = 0.01  # an estimate that changes by less than this share is steady
_CONVERGED = 24  # a peer opens a new epoch once its estimate has been steady for this many shares
_USABLE = 6  # when an epoch ends, an estimate is used if it has been steady for this many shares
_JUMP_FACTOR = 2.5  # growth beyond this factor is suspect; a healed partition may double the estimate
_MAX_EPOCH_ROUNDS = 200  # an epoch's time limit, in case all its mass is lost
_NO_EPOCH = -2  # a newcomer's epoch, so that it counts as late for any real one
_TAGS = 1 << 31


@kernel
def join_measurement(net: NetState, storm: StormState, peer: int) -> None:
    """Start measuring. Only peers that join in the network's first second are counted in epoch 0."""
    is_founder = net.clock[0].now < SECOND
    _open_epoch(net, storm, peer, 0 if is_founder else _NO_EPOCH, storm.peers[peer].ends if is_founder else 0)
    storm.measurements[peer].population = 0.0
    storm.peers[peer].rejected_jump = False


@kernel
def _open_epoch(net: NetState, storm: StormState, peer: int, epoch: int, degree: int) -> None:
    """Start an epoch. With a `degree` of 0 the peer is not counted, and only passes shares on."""
    measured = storm.measurements[peer]
    local = storm.peers[peer]
    weight = min(degree, 1)
    measured.epoch = epoch
    measured.tag = weight * (1 + random_index(net.avatars[peer], _TAGS))
    measured.mass = weight
    measured.peers = weight
    measured.degree_sum = measured.max_degree = degree
    measured.square_sum = degree * degree
    local.steady = 0
    local.epoch_deadline = net.clock[0].now + _MAX_EPOCH_ROUNDS * net.params[0].round_time


@kernel
def gossip(net: NetState, storm: StormState, peer: int) -> None:
    """Once a round: end the epoch if it is over, and send shares through the next few ends."""
    local, measured = storm.peers[peer], storm.measurements[peer]
    measured.degree = degree_of(storm, peer)
    if local.steady >= _CONVERGED or net.clock[0].now >= local.epoch_deadline:
        _close_epoch(net, storm, peer, measured.epoch + 1)
    for _ in range((local.ends + ROUNDS_PER_CYCLE - 1) // ROUNDS_PER_CYCLE):
        local.turn = (local.turn + 1) % local.ends
        if storm.edges[peer][local.turn].peer != MISSING:
            _send_share(net, storm, peer, local.turn)


@kernel
def _close_epoch(net: NetState, storm: StormState, peer: int, next_epoch: int) -> None:
    local, measured = storm.peers[peer], storm.measurements[peer]
    if local.steady >= _USABLE:
        _adopt_estimate(local, measured, storm.params[0].certainty)
    # Loss drains an epoch's sums and mass alike, so a latecomer's full share would outweigh everyone's.
    is_late = next_epoch > measured.epoch + 1
    _open_epoch(net, storm, peer, next_epoch, 0 if is_late else max(measured.degree, 1))


@kernel
def _adopt_estimate(local: StormPeer, measured: Measurement, certainty: float) -> None:
    """Use the epoch's result. Our addition: accept a large jump only when two epochs in a row report it.

    Losing the winning mass early in an epoch inflates that epoch's estimate.
    """
    estimate = measured.peers / measured.mass
    local.rejected_jump = not local.rejected_jump and 0 < _JUMP_FACTOR * measured.population < estimate
    if not local.rejected_jump:
        degree_sum, square_sum = measured.degree_sum / measured.mass, measured.square_sum / measured.mass
        measured.population = estimate
        measured.unstored_size, measured.stored_size = bubble_sizes(
            degree_sum, square_sum, measured.max_degree, certainty
        )


@kernel
def _send_share(net: NetState, storm: StormState, peer: int, end: int) -> None:
    measured = storm.measurements[peer]
    edge = storm.edges[peer][end]
    message = new_message(net)
    share = storm.shares[message]
    part = int(edge.degree) / (measured.degree + int(edge.degree))
    share.mass = part * measured.mass
    share.peers = part * measured.peers
    share.degree_sum = part * measured.degree_sum
    share.square_sum = part * measured.square_sum
    measured.mass -= share.mass
    measured.peers -= share.peers
    measured.degree_sum -= share.degree_sum
    measured.square_sum -= share.square_sum
    share.epoch, share.tag = measured.epoch, measured.tag
    share.max_degree, share.degree = measured.max_degree, measured.degree
    share.population = measured.population
    share.stored_size, share.unstored_size = measured.stored_size, measured.unstored_size
    send_on_edge(net, peer, edge, GOSSIP, message, GOSSIP_BYTES)


@kernel
def receive_gossip(net: NetState, storm: StormState, packet: Packet) -> None:
    """Add a neighbour's share to the peer's sums, moving on to the share's epoch if that is later."""
    peer = packet.receiver
    measured, share = storm.measurements[peer], storm.shares[packet.message]
    storm.edges[peer][packet.tag].degree = share.degree
    if measured.population == 0 and share.population > 0:
        measured.population = share.population
        measured.stored_size, measured.unstored_size = share.stored_size, share.unstored_size
    if share.epoch > measured.epoch:
        _close_epoch(net, storm, peer, share.epoch)
    if share.epoch < measured.epoch:
        return
    measured.peers += share.peers
    measured.degree_sum += share.degree_sum
    measured.square_sum += share.square_sum
    measured.max_degree = max(measured.max_degree, share.max_degree)
    if share.tag > measured.tag:
        measured.tag, measured.mass = share.tag, share.mass
    elif share.tag == measured.tag:
        measured.mass += share.mass
    _track_convergence(storm.peers[peer], measured)


@kernel
def _track_convergence(local: StormPeer, measured: Measurement) -> None:
    """Count steadiness in shares received. By time, a peer that hears nothing would seem converged."""
    estimate = measured.peers / measured.mass if measured.mass > 0 else 0.0
    if abs(estimate - local.anchor) < _TOLERANCE * local.anchor:
        local.steady += 1
    else:
        local.steady, local.anchor = 0, estimate
