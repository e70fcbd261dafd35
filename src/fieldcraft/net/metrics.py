"""The network's metrics: accuracy (recall, precision and staleness), bandwidth, packets and components.

To measure accuracy, a fixed random sample of observers is compared with every player by brute force. So the
cost is linear in the population however it crowds, and no code is shared with the overlays' own searches.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Ints, Table, as_dicts, columns, table
from fieldcraft.net.contacts import squared_distance
from fieldcraft.net.game_interface import GameInterface
from fieldcraft.net.state import DOWNLINK, OUTBOX, SECOND, NetState

_OUTSIDE, _FOUND = 0, -1  # in `unknown_since`: not a neighbour; a neighbour that has been discovered
_TRAFFIC = ("bytes_up", "bytes_down", "chat_bytes_up", "uptime")
_UNLISTED = (
    "chats",
    "updates_due",
    "combat",
    "server_combat",
)  # counters that are reported as shares or rates


class AccuracySums:
    """Totals over observers and ticks. A neighbour is truly in range; a belief is a contact seen in range."""

    observations: int
    neighbours: int
    beliefs: int
    matches: int  # neighbours that were also beliefs
    error: float  # in the positions of the matches
    age: int  # of the matches' updates, in milliseconds
    discoveries: int
    discovery_time: int  # milliseconds
    misses: int  # neighbours that left the range before they were discovered


class TruePosition:
    x: float  # infinite for a player that is out of the game
    y: float
    z: float


class AccuracyProbe(NamedTuple):
    sums: Table[AccuracySums]  # one row
    observers: Ints  # the sampled peers
    unknown_since: NDArray[np.int32]  # [observer, player]: when an undiscovered neighbour came in range
    truth: Table[TruePosition]  # scratch: a compact copy of the true positions
    believed: Ints  # scratch: each player's row among the observer's contacts, or -1


def new_accuracy_probe(peers: int, max_observers: int, seed: int) -> AccuracyProbe:
    random = np.random.default_rng(derive_key("observers", seed))
    observers = np.sort(random.permutation(peers)[:max_observers])
    unknown_since = np.zeros((len(observers), peers), np.int32)
    believed = np.full(peers, -1, np.int64)
    return AccuracyProbe(
        table(AccuracySums, 1), observers, unknown_since, table(TruePosition, peers), believed
    )


@entry_point
def measure_accuracy(probe: AccuracyProbe, interface: GameInterface, radius: float, now: int) -> None:
    """Compare the observers' contacts with the true positions at `now` (ms), and add to the totals."""
    for index in range(len(interface.players)):
        player, position = interface.players[index], probe.truth[index]
        position.x = player.x if player.present and interface.online[index] else math.inf
        position.y, position.z = player.y, player.z
    for observer in range(len(probe.observers)):
        if probe.truth[probe.observers[observer]].x < math.inf:
            _observe(probe, interface, observer, radius * radius, now)
        else:
            for index in range(len(interface.players)):
                probe.unknown_since[observer, index] = _OUTSIDE


@kernel
def _observe(probe: AccuracyProbe, interface: GameInterface, observer: int, limit: float, now: int) -> None:
    """Measure one observer. `limit` is the squared radius of vision."""
    sums, peer, unknown_since = probe.sums[0], probe.observers[observer], probe.unknown_since[observer]
    own_position, known = probe.truth[peer], interface.known[peer]
    sums.observations += 1
    for row in range(interface.known_counts[peer]):
        if squared_distance(own_position, known[row]) <= limit:
            probe.believed[known[row].player] = row
            sums.beliefs += 1

    for other in range(len(probe.truth)):
        if squared_distance(own_position, probe.truth[other]) > limit or other == peer:
            if unknown_since[other] != _OUTSIDE:
                sums.misses += int(unknown_since[other] != _FOUND)
                unknown_since[other] = _OUTSIDE
            continue
        sums.neighbours += 1
        if unknown_since[other] == _OUTSIDE:
            unknown_since[other] = now
        if probe.believed[other] >= 0:
            update = known[probe.believed[other]]
            sums.matches += 1
            sums.error += math.sqrt(squared_distance(probe.truth[other], update))
            sums.age += now - int(update.sent_at)
            if unknown_since[other] != _FOUND:
                sums.discoveries += 1
                sums.discovery_time += now - int(unknown_since[other])
                unknown_since[other] = _FOUND

    for row in range(interface.known_counts[peer]):
        probe.believed[known[row].player] = -1


@dataclass(frozen=True, eq=False)
class MetricTotals:
    """The running totals at one moment. Metrics are computed from the difference between two moments."""

    seconds: float
    counts: dict[str, Any]
    traffic: dict[str, NDArray[Any]]  # for each host


def read_totals(net: NetState, probe: AccuracyProbe) -> MetricTotals:
    [sums] = as_dicts(probe.sums)
    [counters] = as_dicts(net.counters)
    traffic = {name: columns(net.hosts)[name].copy() for name in _TRAFFIC}
    return MetricTotals(int(net.clock[0].now) / SECOND, sums | counters, traffic)


def accuracy_metrics(start: MetricTotals, end: MetricTotals, radius: float) -> dict[str, float]:
    """How well peers knew their neighbours. Recall is 1 with no neighbours, and precision with no beliefs."""
    sums = {name: total - start.counts[name] for name, total in end.counts.items()}
    return {
        "neighbours": _ratio(sums["neighbours"], sums["observations"]),
        "recall": _ratio(sums["matches"], sums["neighbours"], 1),
        "precision": _ratio(sums["matches"], sums["beliefs"], 1),
        "position_error": _ratio(sums["error"] / radius, sums["matches"]),
        "update_age": _ratio(sums["age"], sums["matches"]),
        "discovery_time": _ratio(sums["discovery_time"], sums["discoveries"]),
        "never_found": _ratio(sums["misses"], sums["misses"] + sums["discoveries"]),
        "chat_reach": min(_ratio(sums["chats_heard"], sums["chats_expected"], 1), 1.0),
    }


def bandwidth_metrics(start: MetricTotals, end: MetricTotals) -> dict[str, float]:
    """Bytes per second, with headers, over the time that each peer was up."""
    used = {name: totals - start.traffic[name] for name, totals in end.traffic.items()}
    seconds = used.pop("uptime")[:-1] / SECOND
    # A peer that was up for under a second shows a burst, not a rate, so the peak figures leave it out.
    stayed = seconds >= min(1.0, end.seconds - start.seconds) if seconds.any() else seconds > 0
    metrics = {}
    for name, amounts in used.items():
        metrics[name] = _ratio(amounts[:-1].sum(), seconds.sum())
        metrics[f"server_{name}"] = _ratio(amounts[-1], end.seconds - start.seconds)
        if not name.startswith("chat"):
            rates = amounts[:-1][stayed] / seconds[stayed] if stayed.any() else np.zeros(1)
            metrics |= {f"{name}_p95": float(np.quantile(rates, 0.95)), f"{name}_max": float(rates.max())}
    return metrics


def update_rate(start: MetricTotals, end: MetricTotals) -> float:
    """The updates per second that passed the threshold, for each peer that was up."""
    return _ratio(end.counts["updates_due"] - start.counts["updates_due"], _peer_seconds(start, end))


def combat_bandwidth(start: MetricTotals, end: MetricTotals) -> dict[str, float]:
    """The part of `bytes_up` and of `server_bytes_up` that shots and verdicts took."""
    spans = {
        "combat_bytes_up": _peer_seconds(start, end),
        "server_combat_bytes_up": end.seconds - start.seconds,
    }
    return {name: _ratio(end.counts[name] - start.counts[name], seconds) for name, seconds in spans.items()}


def _peer_seconds(start: MetricTotals, end: MetricTotals) -> float:
    return float((end.traffic["uptime"] - start.traffic["uptime"]).sum() / SECOND)


def packet_metrics(net: NetState) -> dict[str, float]:
    """What became of every packet since the start. Packets in flight are counted, not deduced."""
    [counters] = as_dicts(net.counters)
    stages = columns(net.packets)["stage"][: net.clock[0].packets_used]
    counters["packets_in_flight"] = np.count_nonzero((stages >= OUTBOX) & (stages <= DOWNLINK))
    return {name: int(count) for name, count in counters.items() if not name.startswith(_UNLISTED)}


def count_components(net: NetState, starts: Ints, ends: Ints) -> int:
    """The connected components among the peers that are up, over the overlay's edges that still work."""
    hosts = columns(net.hosts)
    is_up, is_cut_off = hosts["is_up"], hosts["is_cut_off"]
    works = is_up[starts] & is_up[ends] & (is_cut_off[starts] == is_cut_off[ends])
    starts, ends = starts[works], ends[works]
    roots = np.arange(len(hosts))
    while (apart := roots[starts] != roots[ends]).any():
        # Union-find on whole arrays: link each root to the smallest adjacent root, then compress the paths.
        ones, others = roots[starts[apart]], roots[ends[apart]]
        np.minimum.at(roots, np.maximum(ones, others), np.minimum(ones, others))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return len(np.unique(roots[:-1][is_up[:-1]]))


def _ratio(part: float, whole: float, otherwise: float = 0) -> float:
    return float(part / whole if whole else otherwise)
