"""The result of an overlay's run: its recovery times, its metrics, and their labels and units."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fieldcraft.net.settings import NetworkSettings

RECOVERY_TOLERANCE = 0.01  # how close to its earlier recall and precision an overlay must come
TOTAL_UPLOAD = "total_bytes_up"  # the key of the mean upload of a player plus its share of the server's

_BASELINE_SAMPLES = 5  # before a fault; their mean is the earlier recall and precision
_STEADY_SAMPLES = 10  # for which a recovery must hold
_MIN_STEADY_SAMPLES = 3  # if the run ends, or another fault begins, before then
_KILO = 1e-3


@dataclass(frozen=True)
class OverlayRun:
    """The result of running one overlay with one number of peers, one choice of settings and one seed."""

    overlay: str  # its name, or that of its file or class
    peers: int  # the number of peers
    game_seconds: float  # the simulated time, including the warm-up
    sim_seconds: float = field(compare=False)  # CPU time in the network, and in the game if it is live
    metrics: Mapping[str, float]  # by key, such as "recall"; docs/networks.md lists the keys
    series: Mapping[str, Sequence[float]] = field(default_factory=dict)  # "seconds", and metrics over time
    recovery: Mapping[str, float | None] = field(default_factory=dict)  # seconds, by fault; None if never
    seed: int = 0  # which fixed the workload, the links and the faults
    settings: Mapping[str, object] = field(default_factory=dict)  # those swept, or for this overlay alone


class MetricFormat(NamedTuple):
    key: str
    label: str
    decimals: int = 0  # at most
    scale: float = 1.0
    needs: str | None = None  # tables show the metric only if the metric with this key is above 0 in some run


def _unless_zero(key: str, label: str, decimals: int = 0, scale: float = 1.0) -> MetricFormat:
    return MetricFormat(key, label, decimals, scale, needs=key)


METRIC_FORMATS = (
    MetricFormat("neighbours", "Neighbours", 1),
    MetricFormat("recall", "Recall", 3),
    MetricFormat("precision", "Precision", 3),
    MetricFormat("position_error", "Position error (% of V)", 1, 100),
    MetricFormat("update_age", "Age of updates (ms)"),
    MetricFormat("update_rate", "Updates per player and second", 2),
    MetricFormat("discovery_time", "Time to find a neighbour (ms)"),
    MetricFormat("never_found", "Neighbours never found (%)", 1, 100),
    MetricFormat("components", "Components at the end"),
    MetricFormat("bytes_up", "Up, mean (kB/s)", 2, _KILO),
    MetricFormat("bytes_up_p95", "Up, 95th percentile (kB/s)", 2, _KILO),
    MetricFormat("bytes_up_max", "Up, most (kB/s)", 2, _KILO),
    MetricFormat("bytes_down", "Down, mean (kB/s)", 2, _KILO),
    MetricFormat("bytes_down_p95", "Down, 95th percentile (kB/s)", 2, _KILO),
    MetricFormat("bytes_down_max", "Down, most (kB/s)", 2, _KILO),
    _unless_zero("server_bytes_up", "Server up (kB/s)", 1, _KILO),
    _unless_zero("server_bytes_down", "Server down (kB/s)", 1, _KILO),
    MetricFormat(TOTAL_UPLOAD, "Up in all, per player (kB/s)", 2, _KILO, needs="server_bytes_up"),
    _unless_zero("combat_bytes_up", "Of a player's up, shots and verdicts (kB/s)", 2, _KILO),
    _unless_zero("server_combat_bytes_up", "Of the server's up, shots and verdicts (kB/s)", 1, _KILO),
    _unless_zero("chat_bytes_up", "Chat up, mean (kB/s)", 2, _KILO),
    _unless_zero("server_chat_bytes_up", "Server's chat up (kB/s)", 1, _KILO),
    MetricFormat("chat_reach", "Chat heard (%)", 1, 100, needs="chat_bytes_up"),
    MetricFormat("packets_sent", "Packets sent"),
    _unless_zero("dropped_uplink", "Dropped by a full uplink"),
    _unless_zero("dropped_loss", "Lost on the way"),
    _unless_zero("dropped_partition", "Stopped by the partition"),
    _unless_zero("dropped_downlink", "Dropped by a full downlink"),
    _unless_zero("dropped_offline", "Sent to a peer that was gone"),
    _unless_zero("dropped_no_room", "Dropped by the simulator"),
    _unless_zero("updates_capped", "Updates held back by a cap"),
    _unless_zero("crowded_out", "Entries crowded out"),
    _unless_zero("bubble_population", "Peers, as gossip has it"),
    MetricFormat("kill_rate", "Kills per player and minute", 2),
    MetricFormat("hit_rate", "Shots that hit (%)", 1, 100),
    MetricFormat("steady_hit_rate", "Shots that hit after the warm-up (%)", 1, 100),
    MetricFormat("hit_disagreement", "Hits on which peers disagree (%)", 1, 100),
    MetricFormat("rejected_hits", "Shooter's hits that did no damage (%)", 1, 100),
    MetricFormat("phantom_hits", "Damage that the target saw miss (%)", 1, 100),
    MetricFormat("hit_delay", "Time from a hit to its damage (ms)"),
)

_FORMATS = {metric.key: metric for metric in METRIC_FORMATS}
_NOT_IN_TABLES = (
    "packets_delivered",
    "packets_in_flight",
    "bubble_degree",
    "bubble_stored_size",
    "bubble_unstored_size",
)
_OWN_METRIC_DECIMALS = 4
_MEANS_OVER_FOUND = ("position_error", "update_age", "discovery_time")  # over the neighbours that were found


def fault_times(settings: NetworkSettings) -> dict[str, tuple[float, float]]:
    """The start and end, in seconds, of the crash and the partition that the settings ask for."""
    times = {}
    if settings.crash_at is not None:
        times["crash"] = settings.crash_at, settings.crash_at
    if settings.partition_at is not None:
        times["partition"] = settings.partition_at, settings.partition_at + settings.partition_for
    return times


def recovery_time(
    series: Mapping[str, Sequence[float]], start: float, end: float, until: float = math.inf
) -> float | None:
    """Seconds from a fault's `end` until one component lasts, with the accuracy from before its `start`.

    Samples after `until` are ignored. Lasting accuracy is judged by the mean, because with a few dozen peers
    one sample in ten falls short by chance.
    """
    times = np.array(series["seconds"])
    is_connected = np.array(series["components"]) == 1
    accuracy = np.transpose([series["recall"], series["precision"]])
    baseline = accuracy[times <= start][-_BASELINE_SAMPLES:]
    goal = (baseline.mean(axis=0) if len(baseline) else 1) - RECOVERY_TOLERANCE
    after = np.flatnonzero((times > end) & (times <= until))
    for first in range(len(after) - _MIN_STEADY_SAMPLES + 1):
        steady = after[first : first + _STEADY_SAMPLES]
        worst = np.minimum(accuracy[steady[0]], accuracy[steady].mean(axis=0))
        if is_connected[steady].all() and (worst >= goal).all():
            return round(float(times[steady[0]]) - end, 3)
    return None


def recovery_times(
    series: Mapping[str, Sequence[float]], faults: Mapping[str, tuple[float, float]]
) -> dict[str, float | None]:
    """The recovery time of each fault that ends within the run, judged only until the next fault begins."""
    recoveries = {}
    for fault, (start, end) in faults.items():
        if 0 < start <= end < series["seconds"][-1]:
            until = min((later for later, _ in faults.values() if later > end), default=math.inf)
            recoveries[fault] = recovery_time(series, start, end, until)
    return recoveries


def metric_value(run: OverlayRun, key: str) -> float | None:
    """A run's metric, or None if there was nothing to measure, since an age of 0 would look best."""
    metrics = run.metrics
    if key in _MEANS_OVER_FOUND and not (metrics.get("recall") and metrics.get("neighbours")):
        return None
    if key == TOTAL_UPLOAD and "bytes_up" in metrics:
        return metrics["bytes_up"] + metrics["server_bytes_up"] / run.peers
    value = metrics.get(key)
    return value if value is not None and math.isfinite(value) else None


def metric_format(key: str) -> MetricFormat:
    """How a metric is shown. An overlay's own metric is labelled with its key."""
    return _FORMATS.get(key) or MetricFormat(key, key, _OWN_METRIC_DECIMALS)


def metric_formats(keys: Iterable[str]) -> list[MetricFormat]:
    """The formats of those `keys` that tables show: the known ones in order, then the overlays' own."""
    given = dict.fromkeys(keys)
    return [metric_format(key) for key in _FORMATS | given if key in given and key not in _NOT_IN_TABLES]
