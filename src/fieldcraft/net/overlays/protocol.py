"""What an overlay offers to the network.

An overlay handles one stream of events, each of which happens to one peer: it joins, leaves, jumps, says
something, has a round in which to publish its state, or receives a packet. In answer it may read that
peer's avatar and tables, send packets, and change that peer's contacts, which are what its player sees.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from fieldcraft.core.tables import Ints, columns
from fieldcraft.net.building import Population
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import Net


class Overlay(Protocol):
    def run(self) -> None:
        """Handle events until `next_event` has no more."""

    def edges(self) -> tuple[Ints, Ints]:
        """Which hosts hold the address of which, for counting components."""

    def metrics(self) -> dict[str, float]:
        """Any figures of its own."""


OverlayMaker: TypeAlias = Callable[[Net, NetworkSettings, Population], Overlay]


def contact_edges(net: Net) -> tuple[Ints, Ints]:
    """From each peer to each of its contacts."""
    players = columns(net.known)["player"]
    peers, places = np.nonzero(np.arange(players.shape[1]) < net.known_counts[:, None])
    return peers, players[peers, places].astype(np.int64)


def star_edges(net: Net, centre: int) -> tuple[Ints, Ints]:
    peers = np.arange(len(net.avatars))
    return peers, np.full_like(peers, centre)
