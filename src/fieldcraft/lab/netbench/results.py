"""The result of an overlay's run: its recovery times, and its metrics as tables for the CLI and report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fieldcraft.net.settings import NetworkSettings

RECOVERY_TOLERANCE = 0.01  # how close to its earlier recall and precision an overlay must come

_BASELINE_SAMPLES = 5  # before a fault; their mean is the earlier recall and precision
_STEADY_SAMPLES = 10  # for which a recovery must hold
_MIN_STEADY_SAMPLES = 3  # if the run ends, or another fault begins, before then
_KILO = 1e-3


@dataclass(frozen=True)
class OverlayRun:
    """The result of running one overlay with one number of peers."""

    overlay: str  # its name, or that of its file or class
    peers: int  # the number of peers
    game_seconds: float  # the simulated time, including the warm-up
    sim_seconds: float = field(compare=False)  # CPU time in the network, and in the game if it is live
    metrics: Mapping[str, float]  # by key, such as "recall"; docs/networks.md lists the keys
    series: Mapping[str, Sequence[float]] = field(default_factory=dict)  # "seconds", and metrics over time
    recovery: Mapping[str, float | None] = field(default_factory=dict)  # seconds, by fault; None if never


class MetricFormat(NamedTuple):
    key: str
    label: str
    spec: str = ",.0f"
    scale: float = 1.0
    hide_zero: bool = False  # show the metric only if it is above 0 in some run


METRIC_FORMATS = (
    MetricFormat("neighbours", "Neighbours", ".1f"),
    MetricFormat("recall", "Recall", ".3f"),
    MetricFormat("precision", "Precision", ".3f"),
    MetricFormat("position_error", "Position error (% of V)", ".1f", 100),
    MetricFormat("update_age", "Age of updates (ms)"),
    MetricFormat("discovery_time", "Time to find a neighbour (ms)"),
    MetricFormat("never_found", "Neighbours never found (%)", ".1f", 100),
    MetricFormat("components", "Components at the end"),
    MetricFormat("bytes_up", "Up, mean (kB/s)", ",.2f", _KILO),
    MetricFormat("bytes_up_p95", "Up, 95th percentile (kB/s)", ",.2f", _KILO),
    MetricFormat("bytes_up_max", "Up, most (kB/s)", ",.2f", _KILO),
    MetricFormat("bytes_down", "Down, mean (kB/s)", ",.2f", _KILO),
    MetricFormat("bytes_down_p95", "Down, 95th percentile (kB/s)", ",.2f", _KILO),
    MetricFormat("bytes_down_max", "Down, most (kB/s)", ",.2f", _KILO),
    MetricFormat("server_bytes_up", "Server up (kB/s)", ",.0f", _KILO, hide_zero=True),
    MetricFormat("server_bytes_down", "Server down (kB/s)", ",.0f", _KILO, hide_zero=True),
    MetricFormat("chat_bytes_up", "Chat up, mean (kB/s)", ",.2f", _KILO, hide_zero=True),
    MetricFormat("server_chat_bytes_up", "Server's chat up (kB/s)", ",.0f", _KILO, hide_zero=True),
    MetricFormat("chat_reach", "Chat heard (%)", ".1f", 100),
    MetricFormat("packets_sent", "Packets sent"),
    MetricFormat("dropped_uplink", "Dropped by a full uplink", hide_zero=True),
    MetricFormat("dropped_loss", "Lost on the way", hide_zero=True),
    MetricFormat("dropped_partition", "Stopped by the partition", hide_zero=True),
    MetricFormat("dropped_downlink", "Dropped by a full downlink", hide_zero=True),
    MetricFormat("dropped_offline", "Sent to a peer that was gone", hide_zero=True),
    MetricFormat("dropped_no_room", "Dropped by the simulator", hide_zero=True),
    MetricFormat("updates_capped", "Updates held back by a cap", hide_zero=True),
    MetricFormat("crowded_out", "Entries crowded out", hide_zero=True),
    MetricFormat("bubble_population", "Peers, as gossip has it", hide_zero=True),
    MetricFormat("kill_rate", "Kills per player and minute", ".2f"),
    MetricFormat("hit_rate", "Shots that hit (%)", ".1f", 100),
)

_ABSENT = "-"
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
    if key in _MEANS_OVER_FOUND and not (run.metrics.get("recall") and run.metrics.get("neighbours")):
        return None
    return run.metrics.get(key)


def metric_rows(runs: Sequence[OverlayRun]) -> list[list[str]]:
    """A table with a row for each metric: its label, and then a cell for each run."""
    has_chat = any(run.metrics.get("chat_bytes_up") for run in runs)
    rows = []
    for metric in METRIC_FORMATS:
        values = [metric_value(run, metric.key) for run in runs]
        is_shown = any(values) if metric.hide_zero else any(value is not None for value in values)
        if is_shown and (has_chat or metric.key != "chat_reach"):
            cells = (
                _ABSENT if value is None else format(value * metric.scale, metric.spec) for value in values
            )
            rows.append([metric.label, *cells])
    for fault in runs[0].recovery:
        times = [run.recovery[fault] for run in runs]
        recoveries = ("not yet" if time is None else f"{time:g}" for time in times)
        rows.append([f"Recovery from the {fault} (s)", *recoveries])
    speeds = (run.game_seconds / max(run.sim_seconds, 1e-9) for run in runs)
    rows.append(["Times real time", *(f"{speed:,.1f}" for speed in speeds)])
    return rows


def by_population(runs: Sequence[OverlayRun]) -> dict[int, list[OverlayRun]]:
    populations = dict.fromkeys(run.peers for run in runs)
    return {peers: [run for run in runs if run.peers == peers] for peers in populations}


def describe_span(runs: Sequence[OverlayRun], warm_up: float) -> str:
    """Say how long the runs lasted and which part was measured. Lengths differ if bots can win early."""
    lengths = sorted({run.game_seconds for run in runs})
    span = f"{lengths[0]:g} to {lengths[-1]:g} s" if lengths[1:] else f"{lengths[0]:g} s"
    if lengths[-1] <= warm_up:
        return f"{span}, all within the warm-up and so measured from a cold start"
    exception = " or, if shorter, from a cold start" if lengths[0] <= warm_up else ""
    return f"{span}, measured after {warm_up:g} s{exception}"
