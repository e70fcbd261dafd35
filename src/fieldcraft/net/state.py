"""The tables that every overlay runs on. Times are in nanoseconds, unless they say otherwise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Floats, Int8, Int32, Ints, Table
from fieldcraft.net.port import Delivery, Player, Sighting, Tally

MILLISECOND = 1_000_000
SECOND = 1000 * MILLISECOND
NOBODY = -1
NOTHING = 0  # row 0 of the packets and of the messages is never in use, so it can end a list
HEADER_BYTES = 28  # UDP and IPv4

# What happens to a peer. The first five come from its own machine, and an overlay numbers its own kinds on.
ROUND, JOIN, LEAVE, JUMP, SAY, CHAT, RELAYED_CHAT, FIRST_OWN_KIND = range(8)
# Where a packet is.
UNUSED, OUTBOX, TRAVELLING, DOWNLINK, LOCAL = range(5)


class Packet:
    """A datagram, or else an event on the receiver's own machine. It fills one line of the cache."""

    due: int
    sender: int
    receiver: int
    message: int
    kind: int
    tag: int  # this and `hops` mean what the overlay likes. In a LEAVE, the tag is 0 after a crash
    hops: Int32
    next: Int32  # among the free
    length: Int32  # bytes, with the header
    stage: Int8


class Message(Sighting):
    """What packets carry. Copies share one, and an overlay may keep more in tables with the same rows."""

    holders: Int32
    next: Int32
    radius: Float32
    entries: Int32  # how much of such a row is in use

    # Of chat alone.
    serial: int  # unique
    letter: int
    audience: int
    addressee: int
    payload: int  # bytes


class Host:
    """A machine and its link. The last host is the server."""

    is_up: bool
    is_cut_off: bool  # by a partition
    is_losing: bool  # in a burst of losses
    has_crashed: bool  # or, if it is still up, is about to
    x: Float32  # on the unit square, in which distance is delay
    y: Float32
    down_pace: float  # nanoseconds a byte
    down_free_at: int
    bytes_down: int
    up_pace: float
    up_free_at: int
    bytes_up: int
    chat_bytes_up: int
    key: int  # with `draws`, the luck of its packets
    draws: int
    time_up: int
    listed_until: int  # in the directory


class Avatar(Sighting):
    """What a peer knows of its own player, as of the last event on its machine."""

    team: Int32
    squad: Int32
    next_in_team: Int32  # the rosters are rings
    next_in_squad: Int32
    key: int  # with `draws`, the overlay's random numbers
    draws: int


class Contact:
    """What a peer keeps beside a sighting."""

    sent_at: Int32  # the sighting's, so that a newer one can replace it without fetching it from memory
    stamp: Int32  # the overlay's own
    radius: Float32  # within which that player wants news, as far as the overlay has noted
    held: Int32  # a message, which is released when the contact is forgotten
    hops: Int8  # that the message has left
    is_pinned: bool  # it does not make way for a nearer one


class Queue:
    """Packets, listed among the wheel's entries."""

    head: Int32  # the next entry to read
    tail: Int32  # and to write


class Clock:
    """The time, and the lists that change with every event."""

    now: int
    until: int  # the end of this step, which is when the game's truth holds
    slot: int  # of the wheel, counted from the start
    event: int  # the packet that the overlay is handling
    upcoming: int  # the one that is likely to be next
    drafts: int  # the messages that it has composed meanwhile
    free_packets: int
    packets_used: int  # rows from here on have never been touched, and so take no memory
    free_messages: int
    messages_used: int
    free_entries: int  # the start of a block
    entries_used: int
    listed: int  # peers in the directory


class Ledger:
    """Counts since the start. Each packet sent is in flight, delivered or dropped for one cause."""

    packets_sent: int
    packets_delivered: int
    dropped_uplink: int
    dropped_loss: int
    dropped_partition: int
    dropped_downlink: int
    dropped_offline: int
    dropped_no_room: int  # in the simulator's own tables
    updates_capped: int  # never sent, to keep within a budget of bytes
    crowded_out: int  # sightings, requests and the like that a peer had no room for
    chats_said: int
    chats_meant: int  # one for each player that should hear one
    chats_heard: int


class Rules:
    """The settings, in the units that kernels use."""

    radius: float
    round_time: int
    patience: int  # milliseconds: the age at which a sighting is forgotten
    update_bytes: int
    byte_cap: float
    last_hops: float  # the delay of both together
    crossing: float  # the delay across the unit square
    start_losing: float  # the chance that a packet is lost if the last one was not
    keep_losing: float  # and if it was


class Candidate:
    player: int
    distance: float  # squared


class Net(NamedTuple):
    clock: Table[Clock]  # one row
    rules: Table[Rules]  # one row
    ledger: Table[Ledger]  # one row
    hosts: Table[Host]
    packets: Table[Packet]
    messages: Table[Message]
    wheel: Table[Queue]  # one for each slot, and then the outbox
    entries: NDArray[np.int32]  # of those queues
    jitter: Floats  # equally likely factors of a delay
    directory: Ints  # the peers that a newcomer may be told of
    avatars: Table[Avatar]
    contacts: Table[Table[Contact]]  # beside `known`
    contact_ids: NDArray[np.int32]  # its column of players again, close together for searching
    shortlist: Table[Candidate]  # scratch

    # The part of the port that peers use. Kernels compile faster for every table that they are not given.
    players: Table[Player]
    known: Table[Table[Sighting]]
    known_counts: Ints
    heard: Table[Delivery]
    tally: Table[Tally]
