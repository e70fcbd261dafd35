"""Measuring how often BubbleStorm's bubbles meet, independently of the overlay, by watching its packets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fieldcraft.core.tables import columns
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.bubblestorm.overlay import BubbleStormOverlay
from fieldcraft.net.overlays.bubblestorm.state import PUBLICATION, SUBSCRIPTION
from fieldcraft.net.state import IN_TRANSIT

_SPREAD_MS = 1000  # for the last bubbles to finish spreading


class RendezvousRate(NamedTuple):
    share: float  # that met, of all pairs of a subscription and another peer's publication
    error: float  # the standard error of `share`, over the publications


def measure_rendezvous(network: Network, milliseconds: int, poll_ms: int) -> RendezvousRate:
    """Run on for `milliseconds`, looking every `poll_ms` ms. Links must be slower than that."""
    start = network.now_ms
    visited: dict[int, dict[tuple[int, int], set[int]]] = {
        SUBSCRIPTION: defaultdict(set),
        PUBLICATION: defaultdict(set),
    }
    assert isinstance(network.overlay, BubbleStormOverlay)
    publish_at, polls = columns(network.overlay.storm.peers)["publish_at"], milliseconds // poll_ms
    for poll in range(polls + _SPREAD_MS // poll_ms):
        before = publish_at.copy()
        network.advance(poll_ms)
        for origin in np.flatnonzero(publish_at != before).tolist() if poll < polls else ():
            for bubbles in visited.values():  # a bubble counts even if its first packets are lost
                bubbles[origin, poll].add(origin)
        for kind, origin, sent_at, receiver in _bubbles_in_flight(network):
            if 0 <= (began := (sent_at - start) // poll_ms) < polls:
                visited[kind][origin, began].add(receiver)

    holders = np.zeros((len(network.interface.players), len(visited[SUBSCRIPTION])), np.bool_)
    for index, peers in enumerate(visited[SUBSCRIPTION].values()):
        holders[list(peers), index] = True
    subscribers = np.array([origin for origin, _ in visited[SUBSCRIPTION]])
    shares = [
        holders[list(peers)][:, subscribers != origin].any(axis=0).mean()
        for (origin, _), peers in visited[PUBLICATION].items()
    ]
    return RendezvousRate(float(np.mean(shares)), float(np.std(shares) / np.sqrt(len(shares))))


def _bubbles_in_flight(network: Network) -> Iterator[tuple[int, int, int, int]]:
    packets = columns(network.net.packets)[: network.net.clock[0].packets_used]
    is_bubble = np.isin(packets["kind"], (SUBSCRIPTION, PUBLICATION))
    packets = packets[is_bubble & (packets["stage"] == IN_TRANSIT)]
    messages = columns(network.net.messages)[packets["message"]]
    fields = packets["kind"], messages["player"], messages["sent_at"], packets["receiver"]
    return zip(*(field.tolist() for field in fields), strict=True)
