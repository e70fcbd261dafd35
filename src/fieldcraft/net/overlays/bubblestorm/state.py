"""BubbleStorm's packet kinds and tables.

Each peer owns several locations on a ring. Location p has two edge ends: end 2p leads to the previous
location on the ring, and end 2p + 1 to the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Int32, Table
from fieldcraft.net.events import FIRST_OVERLAY_KIND

# The first four travel along edges, as RELAYED_CHAT does. Their tag is the end at which they arrive.
# ENTRY is the first hop of a walk. MATCH tells a publisher of the subscribers whose area it is in.
SUBSCRIPTION, PUBLICATION, GOSSIP, WALK, ENTRY, RELINK, MATCH, UPDATE = range(
    FIRST_OVERLAY_KIND, FIRST_OVERLAY_KIND + 8
)

# Payload sizes. An id takes 4 bytes, as in pSense.
SUBSCRIPTION_BYTES = 32
PUBLICATION_BYTES = 22
GOSSIP_BYTES = 48
WALK_BYTES = 10
RELINK_BYTES = 14
MATCH_BYTES = 2
UPDATE_BYTES = 20
ID_BYTES = 4

RECENT_CHATS = 64  # how many serial numbers a peer remembers, to drop duplicate chat


class EdgeEnd:
    """One end of an edge, as its own peer sees it. The peer at the far end may disagree for a while."""

    peer: int  # at the far end, or MISSING if this end is loose
    end: int  # the far end's number at that peer
    heard_at: Int32  # when a packet last came along the edge, in milliseconds
    degree: Int32  # the far peer's degree, as last reported


class Measurement:
    """A peer's part of the network-wide sums. A gossip message carries a share of them in the same form."""

    epoch: int
    tag: int  # random; only the mass with the largest tag survives
    mass: float
    peers: float  # divided by `mass`, this tends to the number of peers
    degree_sum: float  # likewise, to the sum of their degrees
    square_sum: float  # likewise, to the sum of their squared degrees
    max_degree: int  # the largest seen in this epoch
    degree: int  # the peer's own or, in a message, the sender's

    # The result of the last epoch, which a newcomer takes from its neighbours.
    population: float  # the estimated number of peers; 0 until there is an estimate
    stored_size: int  # copies in a bubble of subscriptions
    unstored_size: int  # copies in a bubble of publications or chat


class StormPeer:
    ends: int  # the peer's desired degree
    turn: int  # the end through which it last gossiped
    steady: int  # for how many shares its estimate has stayed near `anchor`
    anchor: float  # an earlier estimate of the population
    epoch_deadline: int  # when the epoch ends even if it has not converged
    rejected_jump: bool  # it rejected the last epoch's estimate as too large a jump
    move_at: int  # when it next leaves a location to join at another
    publish_at: int  # when it next subscribes and publishes
    radius: float  # of its subscription
    stored: int  # subscriptions ever stored: the write position of its ring buffer
    expired: int  # subscriptions ever removed: the read position
    new_partners: int  # entries in use, of its row of StormState.new_partners
    chats: int  # ever heard: the write position in StormState.recent_chats


class SpliceBody:
    """The body of a WALK or a RELINK."""

    peer: int  # with `end`: where the walk began, or where the edge is to lead
    end: int
    old_peer: int  # a RELINK is ignored unless the edge still leads to this peer
    is_repair: bool  # the walk looks for a loose end, not for an edge to split


class Subscription:
    player: Int32
    expires: Int32  # milliseconds
    x: Float32
    y: Float32
    z: Float32
    radius: Float32


class StormParams:
    certainty: float  # lambda: two bubbles fail to meet with a chance of at most exp(-lambda)
    period: int  # between a peer's subscriptions
    radius: float  # of a subscription outside a crowd
    max_partners: int
    base_degree: int  # of a peer that is not a fast host
    edge_timeout: int  # milliseconds of silence after which an edge is cut
    hop_timeout: int  # the time allowed for each hop of a walk


class StormState(NamedTuple):
    params: Table[StormParams]  # one row
    peers: Table[StormPeer]
    measurements: Table[Measurement]
    edges: Table[Table[EdgeEnd]]  # [peer, end]
    walk_deadlines: NDArray[np.int64]  # [peer, location]: when the location's walk counts as lost
    stores: Table[Table[Subscription]]  # [peer, i]: ring buffers
    new_partners: NDArray[np.int32]  # [peer, i]: matched players, to update in the next round
    recent_chats: NDArray[np.int64]  # [peer, i]: serial numbers
    shares: Table[Measurement]  # this and the next two tables are parallel to the messages
    splices: Table[SpliceBody]
    matches: NDArray[np.int32]  # [message, i]: the subscribers named in a MATCH
