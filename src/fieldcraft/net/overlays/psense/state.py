"""pSense's packet kinds and tables, and the kernels that rank a peer's contacts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Float32, Floats, Int8, Int32, Table
from fieldcraft.net.contacts import Positioned, believed_position
from fieldcraft.net.events import FIRST_OVERLAY_KIND
from fieldcraft.net.state import MISSING, NetState

UPDATE, SENSOR_REQUEST, SENSOR_SUGGESTION = range(FIRST_OVERLAY_KIND, FIRST_OVERLAY_KIND + 3)

# Packet sizes with headers. An update adds its payload, and an id for each peer on its receiver list.
UPDATE_BYTES = 48
FORWARDED_BYTES = 54
REQUEST_BYTES = 49
SUGGESTION_BYTES = 57
ID_BYTES = 4
X, Y, Z, SCORE = range(4)  # the columns of a ContactRanking


class PSensePeer:
    is_joining: bool  # the peer has just joined or respawned, and must bootstrap
    radius: float  # within which contacts are near: the radius of vision, or less in a crowd
    isolated_rounds: int  # consecutive rounds with no contact
    probe_at: int  # when to next ask a random peer for a sensor, in case the network has split
    requests: int  # the number of sensor requests that await an answer
    chat_bytes: int  # spent on area chat since the last round, and taken from the next budget


class InboxEntry:
    """A packet that has arrived but has not been read yet."""

    message: Int32
    kind: Int8
    tag: Int8
    hops: Int8


class SensorRequest:
    """Another peer's request for a better sensor in one of its sectors."""

    player: Int32
    sector: Int32
    x: Float32
    y: Float32
    z: Float32
    radius: Float32


class Sector:
    x: float  # the sector's bisector, a unit vector
    y: float
    z: float
    depth: float  # 1 in three dimensions, and 0 in a flat world
    sensor: int  # scratch: the row of this sector's sensor among the contacts, or MISSING


class Multicast:
    """An update to send in this round, to one or more receivers."""

    message: int
    hops: int  # how many more times the update may be forwarded
    length: int  # bytes, without the ids of this round's receivers
    copies: int  # the number of those receivers


class MulticastCopy:
    multicast: int
    receiver: int


class RoundPlan:
    """The limits on every round, and what has been planned in the current round."""

    hops: int  # how many times an update may be forwarded
    max_near: int  # the most near peers; the other contacts are left for sensors and newcomers
    budget: int  # bytes left
    multicasts: int  # rows in use, of the table with the same name
    copies: int  # likewise


class ContactRanking(NamedTuple):
    """The positions and scores of one peer's contacts, as columns, for the duration of its round.

    A round scores every contact for each sector and each forwarded update. Over columns, and without
    branches, those loops use the processor's vector units.
    """

    columns: Floats  # [column, row]: the contacts, then the peer itself; the last row is a spare
    rows: NDArray[np.int16]  # each player's row; MISSING, which indexes the spare row, if it is no contact


class PSenseState(NamedTuple):
    peers: Table[PSensePeer]
    inboxes: Table[Table[InboxEntry]]  # [peer, i]
    unread: NDArray[np.int16]  # the number of entries in each inbox
    requests: Table[Table[SensorRequest]]  # [peer, i]
    receivers: NDArray[np.int32]  # [message, i]: an update's receiver list
    sectors: Table[Sector]
    plan: Table[RoundPlan]  # one row
    multicasts: Table[Multicast]  # scratch, as are the remaining tables
    copies: Table[MulticastCopy]
    ranking: ContactRanking


def new_ranking(peers: int, contacts: int) -> ContactRanking:
    return ContactRanking(np.zeros((4, contacts + 2)), np.full(peers, MISSING, np.int16))


@kernel
def load_contacts(net: NetState, ranking: ContactRanking, peer: int) -> None:
    """Fill the ranking with the positions of a peer's contacts, and then of the peer itself."""
    count = net.known_counts[peer]
    for row in range(count):
        _load_position(ranking, row, believed_position(net, peer, net.known[peer][row]))
        ranking.rows[net.contact_ids[peer, row]] = row
    _load_position(ranking, count, believed_position(net, peer, net.avatars[peer]))


@kernel
def _load_position(ranking: ContactRanking, row: int, point: tuple[float, float, float]) -> None:
    ranking.columns[X, row], ranking.columns[Y, row], ranking.columns[Z, row] = point


@kernel
def unload_contacts(net: NetState, ranking: ContactRanking, peer: int) -> None:
    """Clear the ranking for the next peer."""
    for row in range(net.known_counts[peer]):
        ranking.rows[net.contact_ids[peer, row]] = MISSING


@kernel
def score_by_distance(ranking: ContactRanking, count: int, centre: Positioned) -> None:
    """Score the first `count` rows by their squared distance from `centre`."""
    xs, ys, zs, scores = ranking.columns[X], ranking.columns[Y], ranking.columns[Z], ranking.columns[SCORE]
    centre_x, centre_y, centre_z = centre.x, centre.y, centre.z
    for row in range(count):
        x, y, z = xs[row] - centre_x, ys[row] - centre_y, zs[row] - centre_z
        scores[row] = x * x + y * y + z * z


@kernel
def exclude(ranking: ContactRanking, player: int) -> None:
    """Give a player the worst score."""
    ranking.columns[SCORE, ranking.rows[player]] = math.inf


@kernel
def count_within(ranking: ContactRanking, count: int, limit: float) -> int:
    """How many of the first `count` rows score at most `limit`."""
    scores = ranking.columns[SCORE]
    within = 0
    for row in range(count):
        within += int(scores[row] <= limit)
    return within


@kernel
def best_row(ranking: ContactRanking, count: int) -> int:
    """The row with the lowest score, or MISSING if every row is excluded."""
    scores = ranking.columns[SCORE]
    best = MISSING
    least = math.inf
    for row in range(count):
        best = row if scores[row] < least else best
        least = scores[row] if scores[row] < least else least
    return best
