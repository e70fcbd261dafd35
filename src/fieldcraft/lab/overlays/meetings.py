"""Checking BubbleStorm's promise from outside, by watching its packets go by."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fieldcraft.core.tables import columns
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.bubblestorm.state import PUBLICATION, SUBSCRIPTION
from fieldcraft.net.state import TRAVELLING

_SETTLING = 1000  # milliseconds for the last bubbles to spread


class Meetings(NamedTuple):
    share: float  # of the pairs of a subscription and another peer's publication
    error: float  # its standard error, over the publications


def count_meetings(network: Network, milliseconds: int, glimpse: int) -> Meetings:
    """Run on for this long. The links must lose nothing, and take longer than a `glimpse` (ms) to cross."""
    start = network.milliseconds
    visited: dict[int, dict[tuple[int, int], set[int]]] = {
        SUBSCRIPTION: defaultdict(set),
        PUBLICATION: defaultdict(set),
    }
    while network.milliseconds < start + milliseconds + _SETTLING:
        network.advance(glimpse)
        for kind, origin, sent_at, receiver in _bubbles_in_flight(network):
            if start <= sent_at < start + milliseconds:
                visited[kind][origin, sent_at] |= {origin, receiver}

    holders = np.zeros((len(network.port.players), len(visited[SUBSCRIPTION])), np.bool_)
    for index, peers in enumerate(visited[SUBSCRIPTION].values()):
        holders[list(peers), index] = True
    subscribers = np.array([origin for origin, _ in visited[SUBSCRIPTION]])
    shares = [
        holders[list(peers)][:, subscribers != origin].any(axis=0).mean()
        for (origin, _), peers in visited[PUBLICATION].items()
    ]
    return Meetings(float(np.mean(shares)), float(np.std(shares) / np.sqrt(len(shares))))


def _bubbles_in_flight(network: Network) -> Iterator[tuple[int, int, int, int]]:
    packets = columns(network.net.packets)[: network.net.clock[0].packets_used]
    packets = packets[
        (packets["stage"] == TRAVELLING) & np.isin(packets["kind"], (SUBSCRIPTION, PUBLICATION))
    ]
    messages = columns(network.net.messages)[packets["message"]]
    fields = packets["kind"], messages["player"], messages["sent_at"], packets["receiver"]
    return zip(*(field.tolist() for field in fields), strict=True)
