"""The simulator's tables, which every overlay uses. Times are in nanoseconds unless stated otherwise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Floats, Int8, Int32, Ints, Table
from fieldcraft.net.game_interface import ChatCounts, IncomingChat, IncomingCombat, StateUpdate, TrueState

MILLISECOND = 1_000_000
SECOND = 1000 * MILLISECOND
MISSING = -1  # no such peer, or no such row
NULL_ROW = 0  # row 0 of the packets and of the messages is never in use, so it means "none"
HEADER_BYTES = 28  # UDP and IPv4
IP_HEADER_BYTES = 20  # which every fragment of a packet repeats

# The stages of a packet. LOCAL is an event on a host's own machine, which uses no link.
UNUSED, OUTBOX, IN_TRANSIT, DOWNLINK, LOCAL = range(5)


class Packet:
    """A datagram, or a local event on the receiver's machine. One row fills one cache line."""

    due: int  # when the packet reaches its next stage
    sender: int
    receiver: int
    message: int  # a row of the messages: what the packet carries
    kind: int  # one of those in events.py, or the overlay's own
    tag: int  # free for the overlay's use. In a LEAVE event it is 0 after a crash, and otherwise 1
    hops: Int32  # free for the overlay's use
    next: Int32  # in the free list
    length: Int32  # bytes, with the headers of all its fragments once it has left
    stage: Int8


class MessageBody(StateUpdate):
    """What packets carry. Copies of a packet share one row; an overlay may extend it in a parallel table."""

    ref_count: Int32  # the packets, contacts and inboxes that refer to this message
    next: Int32  # in the free list, or the list of new messages
    radius: Float32  # within which the player wants updates
    entries: Int32  # how much of the parallel table's row is in use

    # For chat only; see OutgoingChat.
    serial: int  # unique, so that duplicates can be dropped
    chat_id: int
    audience: int
    addressee: int
    payload: Int32  # bytes
    is_combat: bool  # it is a shot or a verdict, which travels as chat does


class Host:
    """A machine and its access link. The last host is the server."""

    is_up: bool
    is_cut_off: bool  # by a partition
    in_loss_burst: bool  # the state of the Gilbert loss model
    has_crashed: bool  # or, if the host is still up, will crash at the next tick
    x: Float32  # on the unit square, where distance stands for delay
    y: Float32
    site: Int32  # its row of the latency matrix, if there is one
    down_byte_time: float  # nanoseconds per byte
    down_free_at: int  # when the downlink's queue will be empty
    bytes_down: int
    up_byte_time: float
    up_free_at: int
    bytes_up: int
    chat_bytes_up: int
    key: int  # with `draws`, the random stream for loss and jitter
    draws: int
    uptime: int
    listed_until: int  # when the host's entry in the directory expires


class Avatar(StateUpdate):
    """A peer's copy of its own player's state, as of the last local event."""

    team: Int32
    squad: Int32
    next_in_team: Int32  # the members of a team form a circular list
    next_in_squad: Int32
    is_update_due: bool  # in this round; always, unless there is an update threshold
    key: int  # with `draws`, the overlay's random stream
    draws: int


class Contact:
    """A peer's bookkeeping for one player that it knows. The player's state is in the same row of `known`."""

    sent_at: Int32  # a copy of the state's, so that comparing ages causes no cache miss
    stamp: Int32  # free for the overlay's use
    radius: Float32  # within which that player wants updates, if the overlay records it
    pending: Int32  # a message to forward, which is released if the contact is dropped
    hops: Int8  # how many more hops that message may take
    is_pinned: bool  # a pinned contact is never evicted for a nearer player
    is_informed: bool  # this peer has sent it its last update, if the overlay records that


class PacketQueue:
    """A first-in, first-out queue of packet rows, stored in `NetState.entries`."""

    head: Int32  # the next entry to read
    tail: Int32  # the next entry to write


class NetClock:
    """The simulated time, and the allocators' state, which changes with every event."""

    now: int
    tick_end: int  # the end of this tick, which is the time of the game's true states
    slot: int  # the timing wheel's position, counted from the start
    event: int  # the packet that the overlay is handling
    upcoming: int  # the packet that is likely to be next
    new_messages: int  # the head of the list of messages made during this event
    free_packets: int  # the head of the free list
    packets_used: int  # rows from here on have never been touched, and so take no memory
    free_messages: int
    messages_used: int
    free_entries: int  # the head of the list of free blocks
    entries_used: int
    listed: int  # the number of peers in the directory


class NetCounters:
    """Totals since the start. Every packet sent is in flight, delivered, or dropped for exactly one cause."""

    packets_sent: int
    packets_delivered: int
    dropped_uplink: int
    dropped_loss: int
    dropped_partition: int
    dropped_downlink: int
    dropped_offline: int
    dropped_no_room: int  # the simulator's own tables were full
    updates_capped: int  # never sent, to keep within a byte budget
    crowded_out: int  # contacts, requests and the like for which a peer's table had no room
    updates_due: int  # rounds in which a peer had an update to send; counted only with a threshold
    combat_bytes_up: int  # of shots and verdicts, from all peers
    server_combat_bytes_up: int
    chats_said: int
    chats_expected: int  # one for each player that should hear each chat
    chats_heard: int


class NetParams:
    """The settings, in the units that kernels use."""

    radius: float  # of vision
    round_time: int  # between two updates of a peer
    contact_timeout: int  # milliseconds: the age at which a contact is dropped
    update_bytes: int
    dead_reckoning: bool
    update_threshold: float  # world units, or 0 to send in every round
    heartbeat: int  # milliseconds: the age of its last update at which a peer sends another
    mtu: int  # bytes
    byte_cap: float  # the share of a link that an overlay may fill
    access_delay: float  # of the sender's and the receiver's access links together
    core_delay: float  # per unit of distance between two hosts
    loss_after_success: float  # the chance that a packet is lost if the previous packet was not
    loss_after_loss: float  # the chance if the previous packet was lost


class NearbyPlayer:
    player: int
    distance: float  # squared


class NetState(NamedTuple):
    """All the simulator's tables. Every network kernel takes this as `net`."""

    clock: Table[NetClock]  # one row
    params: Table[NetParams]  # one row
    counters: Table[NetCounters]  # one row
    hosts: Table[Host]
    packets: Table[Packet]
    messages: Table[MessageBody]
    wheel: Table[PacketQueue]  # one queue for each slot of the timing wheel, and then the outbox
    entries: NDArray[np.int32]  # the storage of those queues
    jitter: Floats  # equally likely factors by which to multiply a delay
    delays: Floats  # [site, site]: one way; empty if delays follow from the hosts' places
    directory: Ints  # the peers that a newcomer may be told about
    avatars: Table[Avatar]
    last_updates: Table[StateUpdate]  # that each peer sent, if there is an update threshold
    contacts: Table[Table[Contact]]  # [peer, row], parallel to `known`
    contact_ids: NDArray[np.int32]  # a compact copy of the `player` column of `known`, for searching
    nearest: Table[NearbyPlayer]  # scratch: the result of a search, nearest first

    # The part of the GameInterface that peers use. Every table left out makes kernels compile faster.
    players: Table[TrueState]
    known: Table[Table[StateUpdate]]  # as received; with dead reckoning, the game reads a predicted copy
    known_counts: Ints
    heard: Table[IncomingChat]
    combat_received: Table[IncomingCombat]
    chat_counts: Table[ChatCounts]
