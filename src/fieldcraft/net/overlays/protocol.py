"""The interface between an overlay and the network.

An overlay handles a stream of events, each for one peer: a join, leave, respawn, chat, round or packet. In
response it may read that peer's avatar and tables, send packets, and change that peer's contacts, which are
what the peer's player sees.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from fieldcraft.core.tables import Ints, columns
from fieldcraft.net.game_interface import Population
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import NetState


class Overlay(Protocol):
    run: Callable[[], None]  # handles events until `next_event` has no more in this tick

    def edges(self) -> tuple[Ints, Ints]:
        """Two arrays of hosts: each in the first holds the address of its partner in the second."""

    def metrics(self) -> dict[str, float]:
        """The overlay's own metrics, if it has any."""
        return {}


OverlayFactory: TypeAlias = Callable[[NetState, NetworkSettings, Population], Overlay]


def contact_edges(net: NetState) -> tuple[Ints, Ints]:
    """An edge from each peer to each of its contacts."""
    players = columns(net.known)["player"]
    peers, rows = np.nonzero(np.arange(players.shape[1]) < net.known_counts[:, None])
    return peers, players[peers, rows].astype(np.int64)


def star_edges(net: NetState, centre: int) -> tuple[Ints, Ints]:
    """An edge from each peer to the host `centre`."""
    peers = np.arange(len(net.avatars))
    return peers, np.full_like(peers, centre)
