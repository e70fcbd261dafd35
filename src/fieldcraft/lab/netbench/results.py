"""The result of an overlay's run: its recovery times, its metrics, and their labels and units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fieldcraft.core.report.rows import Row, Rows, choose_rows, columns_to_rows
from fieldcraft.core.report.summary import as_html, format_count
from fieldcraft.net.metric_formats import TOTAL_UPLOAD
from fieldcraft.net.metric_table import metric_table
from fieldcraft.net.settings import NetworkSettings

RECOVERY_TOLERANCE = 0.01  # how close to its earlier recall and precision an overlay must come

_BASELINE_SAMPLES = 5  # before a fault; their mean is the earlier recall and precision
_STEADY_SAMPLES = 10  # for which a recovery must hold
_MIN_STEADY_SAMPLES = 3  # if the run ends, or another fault begins, before then
_MEANS_OVER_FOUND = ("position_error", "update_age", "discovery_time")  # over the neighbours that were found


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

    def rows(self, table: str = "metrics") -> Rows:
        """Flat rows for `pandas.DataFrame`: one for the "metrics", or one for each time in the "series"."""
        return choose_rows(table, {"metrics": lambda: [run_row(self)], "series": lambda: series_rows(self)})

    def __repr__(self) -> str:
        return f"<OverlayRun of {self._title}>"

    def _repr_html_(self) -> str:
        return as_html([self._title, metric_table({key: metric_value(self, key) for key in self.metrics})])

    @property
    def _title(self) -> str:
        return f"{describe_overlay(self.overlay, self.peers, self.settings)}, seed {self.seed}"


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


def describe_overlay(overlay: str, peers: int, settings: Mapping[str, object]) -> str:
    """Such as "psense with 100 peers, uplink=128"."""
    varied = (f"{name}={value}" for name, value in settings.items())
    return ", ".join([f"{overlay} with {format_count(peers, 'peer')}", *varied])


def setting_columns(settings: Mapping[str, object]) -> Row:
    """The columns of the settings that vary between runs."""
    return {f"setting_{name}": value for name, value in settings.items()}


def run_row(run: OverlayRun) -> Row:
    """A run's row in results.csv, with its varied settings and its metrics unrounded."""
    labels = {"overlay": run.overlay, "peers": run.peers, "seed": run.seed, "game_seconds": run.game_seconds}
    recoveries = {f"recovery_{fault}": seconds for fault, seconds in run.recovery.items()}
    return {**labels, **setting_columns(run.settings), **run.metrics, **recoveries}


def series_rows(run: OverlayRun) -> list[Row]:
    """A row for each time at which a run's metrics were sampled."""
    labels = {"overlay": run.overlay, "peers": run.peers, "seed": run.seed, **setting_columns(run.settings)}
    return [labels | sample for sample in columns_to_rows(run.series)]
