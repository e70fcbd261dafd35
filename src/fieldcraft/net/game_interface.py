"""The tables through which a game and a network exchange data.

Each side reads and writes them between the other's ticks, so neither is compiled into the other.
Player i runs on peer i. Times are in milliseconds.
"""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from fieldcraft.core.tables import Bools, Float32, Int32, Ints, Table, table

TO_SQUAD, TO_TEAM, TO_AREA, TO_ONE = range(4)  # the audiences of chat
EVERYONE_NEAR = -1  # as the addressee of a combat message


@dataclass(frozen=True, eq=False)
class Population:
    """What a network must know about the players before the game starts."""

    teams: Ints  # for each player
    squads: Ints  # for each player, numbered across all teams
    radius: float  # of vision
    top_speed: float  # world units per second
    is_flat: bool  # whether z hardly varies

    def __len__(self) -> int:
        return len(self.teams)


class TrueState:
    """A player's true state, which the game writes. A peer may read its own row, and any team and squad."""

    x: float
    y: float
    z: float
    vx: float  # world units per second
    vy: float
    vz: float
    health: float  # from 1 down to 0
    life: int  # counts the player's spawns, so a change means a respawn
    present: bool  # whether the player has joined the game and not left
    team: int
    squad: int  # numbered across all teams


class StateUpdate:
    """A player's state as it travels over the network, and as a peer stores it."""

    player: Int32
    life: Int32
    sent_at: Int32  # when the player's own peer read this state
    x: Float32
    y: Float32
    z: Float32
    vx: Float32
    vy: Float32
    vz: Float32
    health: Float32


class OutgoingChat:
    sender: int
    audience: int  # TO_SQUAD, TO_TEAM, TO_AREA or TO_ONE
    addressee: int  # the receiver, if the audience is TO_ONE
    chat_id: int  # the game's id for the text. The network carries only this id
    payload: int  # the bytes to charge for the text


class IncomingChat:
    receiver: int
    chat_id: int  # as in OutgoingChat


class OutgoingCombat:
    """A shot or a verdict. The server, as a sender or a receiver, has the number after the last player's."""

    sender: int
    addressee: int  # a player, or EVERYONE_NEAR, which includes a server that relays the message
    message_id: int  # the game's id for the contents. The network carries only this id
    payload: int  # the bytes to charge for the contents


class IncomingCombat:
    receiver: int
    message_id: int
    received_at: int


class ChatCounts:
    """The rows in use in each table of messages. The side that reads a table resets its count to 0."""

    said: int
    heard: int
    combat_sent: int
    combat_received: int


class GameInterface(NamedTuple):
    """The tables that a game shares with its network."""

    players: Table[TrueState]
    online: Bools  # for each player; false while churn or a crash keeps the player out of the game
    known: Table[Table[StateUpdate]]  # [peer, row]: the contacts' believed states, some beyond vision
    known_counts: Ints  # how many rows of `known` each peer uses
    said: Table[OutgoingChat]  # chat to send, since the network's last tick
    heard: Table[IncomingChat]  # chat delivered during that tick
    chat_counts: Table[ChatCounts]  # one row
    combat_sent: Table[OutgoingCombat]  # like `said` and `heard`; empty if a referee decides hits
    combat_received: Table[IncomingCombat]


def new_game_interface(
    players: int, *, known: int, said: int, heard: int, combat_sent: int = 0, combat_received: int = 0
) -> GameInterface:
    """`known` is the number of rows for each peer; the others are the rows of those tables for all peers."""
    return GameInterface(
        players=table(TrueState, players),
        online=np.ones(players, np.bool_),
        known=cast("Table[Table[StateUpdate]]", table(StateUpdate, (players, known))),
        known_counts=np.zeros(players, np.int64),
        said=table(OutgoingChat, said),
        heard=table(IncomingChat, heard),
        chat_counts=table(ChatCounts, 1),
        combat_sent=table(OutgoingCombat, combat_sent),
        combat_received=table(IncomingCombat, combat_received),
    )
