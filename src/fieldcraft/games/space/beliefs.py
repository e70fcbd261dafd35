"""Filming a network from some of its peers: where each believes the others to be, and its links."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Ints, columns
from fieldcraft.games.kit.recording import Sheet, StaticData
from fieldcraft.net.network import Network

MOST_PEERS = 12  # each knows dozens of others, so all would take dozens of times the room of the truth

_ERROR_STEP = 1.0  # metres


class BeliefCamera:
    def __init__(self, network: Network, overlay: str, focus: int | None) -> None:
        self._network, self._overlay, port = network, overlay, network.interface
        count = len(port.players)
        spread = np.linspace(0, count, min(count, MOST_PEERS), endpoint=False).astype(np.int64)
        self._peers = np.union1d(spread, np.array([] if focus is None else [focus], np.int64))
        self._is_filmed = np.isin(np.arange(count + 1), self._peers)  # the last host is the server
        self._known, self._players = columns(port.known), columns(port.players)
        self._known_bytes = self._known.view(np.uint8).reshape(*self._known.shape, -1)
        self._places = np.arange(self._known.shape[1])
        self._beliefs: list[tuple[Ints, NDArray[np.uint8], bytes, int]] = []
        self._links: list[tuple[Ints, Ints]] = []

    def capture(self) -> None:
        network = self._network
        row, place = (self._places < network.interface.known_counts[self._peers, None]).nonzero()
        peer = self._peers[row]
        news = self._known_bytes[peer, place]
        self._beliefs.append((peer, news, self._players.tobytes(), network.now_ms))
        holder, held = network.overlay.edges()
        is_shown = self._is_filmed[holder]
        self._links.append((holder[is_shown], held[is_shown]))

    def collect(self) -> Mapping[str, Sheet]:
        (peers, sightings, truths, clocks), links = zip(*self._beliefs, strict=True), self._links
        self._beliefs, self._links, counts = [], [], np.array(list(map(len, peers)))
        frame = np.repeat(np.arange(len(counts)), counts)
        news = np.concatenate(sightings).view(self._known.dtype)[:, 0]
        truth = np.frombuffer(b"".join(truths), self._players.dtype).reshape(len(counts), -1)
        rows: dict[str, Any] = {"peer": np.concatenate(peers), "bot": news["player"]}
        rows |= {f"error_{axis}": news[axis] - truth[axis][frame, news["player"]] for axis in "xyz"}
        steps = {f"error_{axis}": _ERROR_STEP for axis in "xyz"} | {"age": 0.01}
        rows |= {"age": (np.array(clocks)[frame] - news["sent_at"]) / 1000, "alive": news["health"] > 0}
        holder, held = map(np.concatenate, zip(*links, strict=True))
        return {
            "beliefs": Sheet(rows, counts, steps),
            "links": Sheet({"peer": holder, "host": held}, np.array([len(ends) for ends, _ in links])),
        }

    def static_data(self) -> StaticData:
        return StaticData({"network": {"overlay": self._overlay, "peers": self._peers.tolist()}})
