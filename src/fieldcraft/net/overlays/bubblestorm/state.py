"""The tables and the packets of BubbleStorm.

A peer owns places on a ring. Place p has two ends: 2p leads to the place before it, and 2p + 1 to the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Int32, Table
from fieldcraft.net.state import FIRST_OWN_KIND

# The first four go along links, as RELAYED_CHAT does. Their tag is the end at which they arrive.
SUBSCRIPTION, PUBLICATION, GOSSIP, WALK, ENTRY, RELINK, INTRODUCTION, UPDATE = range(
    FIRST_OWN_KIND, FIRST_OWN_KIND + 8
)

# Payloads. An id takes 4 bytes, as in pSense.
SUBSCRIPTION_BYTES, PUBLICATION_BYTES, GOSSIP_BYTES, WALK_BYTES, RELINK_BYTES = 32, 22, 48, 10, 14
INTRODUCTION_BYTES, UPDATE_BYTES, ID_BYTES = 2, 20, 4

RECENT_CHATS = 64


class Link:
    """One end, as its own peer sees it. The peer at the far end may see things otherwise for a while."""

    peer: int  # NOBODY if the end is loose
    end: int
    heard_at: Int32  # milliseconds
    degree: Int32  # the far peer's, when it last said


class Census:
    """A peer's part in measuring the network; a gossip message is a share of one."""

    epoch: int
    tag: int
    mass: float
    peers: float  # over the mass, these tend to the number of peers,
    degrees: float  # the sum of their degrees,
    squares: float  # and the sum of their squares
    largest: int  # degree
    degree: int  # the sender's own

    # The result of the last epoch, which a newcomer takes from its neighbours.
    population: float  # 0 until there is one
    stored_size: int
    unstored_size: int


class Node:
    """One peer."""

    ends: int
    turn: int  # the end that it last gossiped through
    steady: int  # over how many shares its estimate has stayed near `anchor`
    anchor: float
    epoch_ends: int  # at the latest
    is_doubting: bool  # it has refused the last epoch's estimate
    move_at: int  # when it next gives up a place, to take another
    cast_at: int  # when it next subscribes and publishes
    reach: float  # the radius of its subscription
    stored: int  # subscriptions, ever; its store is a ring
    expired: int
    strangers: int
    chats: int  # heard, ever


class Splice:
    """The body of a WALK or a RELINK."""

    peer: int  # with `end`: where the walk is from, or where the link is to lead
    end: int
    was: int  # a RELINK is ignored unless the link leads to this peer
    is_mending: bool  # the walk looks for a loose end, not for a link to split


class Subscription:
    player: Int32
    expires: Int32  # milliseconds
    x: Float32
    y: Float32
    z: Float32
    radius: Float32


class Tuning:
    certainty: float  # lambda
    period: int  # between subscriptions
    reach: float  # their radius, where there is no crowd
    most_partners: int
    least_ends: int
    link_timeout: int  # milliseconds
    hop_timeout: int  # for each hop of a walk


class Storm(NamedTuple):
    tuning: Table[Tuning]  # one row
    nodes: Table[Node]
    censuses: Table[Census]
    links: Table[Table[Link]]  # [peer, end]
    walking_until: NDArray[np.int64]  # [peer, place]: when it gives up on the place's walk
    stores: Table[Table[Subscription]]  # [peer, i]
    strangers: NDArray[np.int32]  # [peer, i]: whom to greet in the next round
    recent_chats: NDArray[np.int64]  # [peer, i]: serial numbers
    shares: Table[Census]  # these three lie beside the messages
    splices: Table[Splice]
    introduced: NDArray[np.int32]  # [message, i]
