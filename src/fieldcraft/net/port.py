"""Where a game and a network meet: a few tables that each side reads and writes between the other's steps.

So neither is compiled into the other. Player i is at the controls of peer i. Time is in milliseconds.
"""

from typing import NamedTuple, cast

import numpy as np

from fieldcraft.core.tables import Bools, Float32, Int32, Ints, Table, table

TO_SQUAD, TO_TEAM, TO_AREA, TO_ONE = range(4)


class Player:
    """The truth, which the game writes. A peer may read its own row, and the roster of teams and squads."""

    x: float
    y: float
    z: float
    vx: float  # per second
    vy: float
    vz: float
    health: float  # from 1 down to 0
    life: int  # counts its spawns, so a change means that it has jumped
    present: bool  # it has joined the game, and has not left
    team: int
    squad: int  # numbered across all teams


class Sighting:
    """What one peer last received of one player."""

    player: Int32
    life: Int32
    sent_at: Int32
    x: Float32
    y: Float32
    z: Float32
    vx: Float32
    vy: Float32
    vz: Float32
    health: Float32


class Chat:
    sender: int
    audience: int
    addressee: int  # of TO_ONE
    letter: int  # the game's name for what was said. The network carries it, and charges for the payload
    payload: int  # bytes


class Delivery:
    receiver: int
    letter: int


class Tally:
    """The rows in use. The side that reads a table sets its count back to 0."""

    said: int
    heard: int


class Port(NamedTuple):
    players: Table[Player]
    online: Bools  # the network clears it while churn or a crash keeps a player out of the game
    known: Table[Table[Sighting]]  # [peer, i]; some may be beyond its vision
    known_counts: Ints
    said: Table[Chat]  # since the network's last step
    heard: Table[Delivery]  # during it
    tally: Table[Tally]  # one row


def new_port(players: int, *, known: int, said: int, heard: int) -> Port:
    """With room for `known` sightings at each peer, and for so many rows of chat in all."""
    return Port(
        players=table(Player, players),
        online=np.ones(players, np.bool_),
        known=cast("Table[Table[Sighting]]", table(Sighting, (players, known))),
        known_counts=np.zeros(players, np.int64),
        said=table(Chat, said),
        heard=table(Delivery, heard),
        tally=table(Tally, 1),
    )
