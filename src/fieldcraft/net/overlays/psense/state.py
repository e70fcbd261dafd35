"""The tables and the packets of pSense."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Int8, Int32, Table
from fieldcraft.net.overlays.psense.chart import Chart
from fieldcraft.net.state import FIRST_OWN_KIND

UPDATE, REQUEST, SUGGESTION = range(FIRST_OWN_KIND, FIRST_OWN_KIND + 3)

# With headers. An update also has its payload, and an id for each peer on its receiver list.
UPDATE_BYTES, FORWARDED_BYTES, REQUEST_BYTES, SUGGESTION_BYTES = 48, 54, 49, 57
ID_BYTES = 4


class Node:
    """One peer."""

    is_joining: bool  # it has just joined or jumped, or has been alone too long
    radius: float  # of vision, or less in a crowd
    lonely_rounds: int
    probe_at: int  # when it next asks a stranger for a sensor, in case the network has come apart
    requests: int  # waiting for an answer
    owed: int  # the bytes of its actions since the last round


class Arrival:
    """What is kept of a packet until it is read."""

    message: Int32
    kind: Int8
    tag: Int8
    hops: Int8


class Request:
    """A peer's call for a better sensor."""

    player: Int32
    sector: Int32
    x: Float32
    y: Float32
    z: Float32
    radius: Float32


class Sector:
    x: float  # its bisector, a unit vector
    y: float
    z: float
    depth: float  # 1 in space, and 0 where the sectors are level
    sensor: int  # scratch: a place among the contacts


class Draft:
    """An update that is to go out in this round."""

    message: int
    hops: int
    length: int  # bytes, before its own addressees are listed
    copies: int


class Copy:
    draft: int
    addressee: int


class Plan:
    """The limits on every round, and the state of the one that is being played."""

    hops: int
    most_near: int  # which leaves room among the contacts for sensors and strangers
    budget: int  # bytes
    drafts: int
    copies: int


class Swarm(NamedTuple):
    nodes: Table[Node]
    inboxes: Table[Table[Arrival]]  # [peer, i]
    unread: NDArray[np.int16]
    requests: Table[Table[Request]]  # [peer, i]
    receivers: NDArray[np.int32]  # [message, i]: the receiver list
    sectors: Table[Sector]
    plan: Table[Plan]  # one row
    drafts: Table[Draft]  # this and the rest are scratch
    copies: Table[Copy]
    chart: Chart
