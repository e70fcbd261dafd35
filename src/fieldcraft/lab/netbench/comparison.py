"""`compare_overlays`: running several overlays, with several numbers of peers, on the same workload."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from fieldcraft.core.errors import InputError, InputWarning, suggest, whole_number
from fieldcraft.core.files import FileName, is_file, write_atomically
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.netbench.bots import DEFAULT_BOTS, arrange_teams, combat_metrics, play_live, record_match
from fieldcraft.lab.netbench.results import OverlayRun, fault_times, recovery_times
from fieldcraft.lab.netbench.trace import Trace, read_trace, record_trace, refuse_if_too_long, write_trace
from fieldcraft.lab.netbench.workload import (
    MAX_PEERS,
    MOBILITY_MODELS,
    TICK_MS,
    BenchmarkSettings,
    Workload,
    benchmark_settings,
    feed_frame,
    new_network,
)
from fieldcraft.lab.run.executor import ThreadExecutor
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.overlays.registry import find_overlay
from fieldcraft.net.settings import NetworkSettings

OverlayLike: TypeAlias = str | type[Peer]
_Job = TypeVar("_Job")

DEFAULT_OVERLAYS = ("server", "psense", "bubblestorm")
WORKLOADS = (*MOBILITY_MODELS, "bots")

_DEFAULT_PEERS = 100
_DEFAULT_SECONDS = 60.0
_SERIES = ("recall", "precision", "components", "neighbours", "bytes_up")
_MIN_SAMPLE_TICKS = 1000 // TICK_MS  # between two samples of a series
_MAX_SAMPLES = 600  # in a series


@dataclass(frozen=True)
class OverlayComparison:
    """The result of `compare_overlays`."""

    runs: tuple[OverlayRun, ...]  # ordered by the number of peers, and then by overlay
    workload: str  # its name, the trace's file name, or "live bots"
    seed: int  # which fixed the workload, the links and the faults
    settings: BenchmarkSettings = field(repr=False)  # of the network and the workload

    def save_report(self, path: FileName) -> None:
        """Write the tables and charts to `path`, as one HTML page."""
        from fieldcraft.lab.netbench.report import render_report  # Matplotlib is slow to import

        write_atomically(
            Path(path), render_report(self.runs, self.workload, self.seed, self.settings).encode()
        )


class _WorkloadJob(NamedTuple):
    label: str
    overlay: OverlayFactory
    workload: Workload
    settings: NetworkSettings
    ticks: int
    seed: int


class _LiveJob(NamedTuple):
    label: str
    peers: int
    bots: Sequence[BotLike]
    settings: Mapping[str, object]  # the game's, which name the overlay
    seed: int


def compare_overlays(
    *overlays: OverlayLike,
    peers: int | Sequence[int] | None = None,
    workload: FileName = "waypoint",
    bots: BotLike | Sequence[BotLike] = (),
    live: bool = False,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    save_trace: FileName | None = None,
) -> OverlayComparison:
    """Run each overlay with each number of `peers` (100 by default) on the same workload.

    An overlay is a name, a .py file or a `Peer` class; by default they are server, psense and bubblestorm.
    `workload` is waypoint, poi, crowd, bots or a trace file, and `save_trace` is a CSV file to write it to.
    `bots` gives each team's bot. Their match is recorded once for all overlays, unless they play `live` over
    each. `settings` are the network's and the workload's or, with bots, the game's. `seed` fixes the result.
    """
    values = dict(settings or {})
    name = str(workload)
    seed = whole_number("seed", seed, least=0)
    overlays = overlays or ((str(values["overlay"]),) if "overlay" in values else DEFAULT_OVERLAYS)
    bots = bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    factories = _find_overlays(overlays)
    counts = _populations(peers, name)
    parsed = benchmark_settings(values, name)
    _refuse_conflicts(name, counts, overlays, bool(bots), live, save_trace)
    ticks = math.ceil((parsed.duration or _DEFAULT_SECONDS) * 1000 / TICK_MS - 1e-9)
    values["duration"] = ticks * TICK_MS / 1000

    bots = bots or DEFAULT_BOTS
    if live:
        live_jobs = [
            _LiveJob(label, size, bots, values | {"overlay": overlay}, seed)
            for size in counts
            for label, overlay in zip(factories, overlays, strict=True)
        ]
        runs = _run_jobs(_run_live, live_jobs)
        _warn_of_late_faults(parsed, runs)
        return OverlayComparison(tuple(runs), "live bots", seed, parsed)

    runs = []
    for size in counts:
        if name == "bots" or (save_trace and name in MOBILITY_MODELS):
            refuse_if_too_long(size, ticks)
        played = _load_workload(name, size, parsed, bots, values, seed)
        length = ticks
        if isinstance(played, Trace):  # a match may be won early
            length = min(ticks, played.ticks) if parsed.duration else played.ticks
        if save_trace:
            write_trace(_as_trace(played, length), Path(save_trace))
        jobs = [_WorkloadJob(*overlay, played, parsed, length, seed) for overlay in factories.items()]
        runs += _run_jobs(_run_workload, jobs)
    _warn_of_late_faults(parsed, runs)
    return OverlayComparison(tuple(runs), Path(name).name, seed, parsed)


def _run_jobs(run: Callable[[_Job, threading.Event], OverlayRun], jobs: Sequence[_Job]) -> list[OverlayRun]:
    """Run the jobs one at a time, since the network of a large population takes much memory."""
    stop = threading.Event()
    return list(ThreadExecutor(workers=1).map(lambda job: run(job, stop), jobs, stop))


def _run_workload(job: _WorkloadJob, stop: threading.Event) -> OverlayRun:
    network = new_network(job.workload, job.settings, job.seed, job.overlay)
    sample_ticks = max(_MIN_SAMPLE_TICKS, math.ceil(job.ticks / _MAX_SAMPLES))
    cpu_seconds = 0.0
    series: dict[str, list[float]] = {name: [] for name in ("seconds", *_SERIES)}
    for tick, frame in enumerate(job.workload.frames(job.ticks), 1):
        if stop.is_set():
            raise CancelledError
        feed_frame(network, frame)
        began = time.thread_time()
        network.advance(TICK_MS)
        cpu_seconds += time.thread_time() - began
        if tick % sample_ticks == 0 or tick == job.ticks:
            sample = network.sample() | {"seconds": tick * TICK_MS / 1000}
            for name, values in series.items():
                values.append(sample[name])
    peers = len(job.workload.population)
    recovery = recovery_times(series, fault_times(job.settings))
    game_seconds = job.ticks * TICK_MS / 1000
    return OverlayRun(job.label, peers, game_seconds, cpu_seconds, network.metrics(), series, recovery)


def _run_live(job: _LiveJob, stop: threading.Event) -> OverlayRun:
    result = play_live(arrange_teams(job.bots, job.peers, job.settings), job.seed, stop)
    metrics = {**result.network, **combat_metrics(result, job.peers)}
    return OverlayRun(job.label, job.peers, result.game_seconds, result.sim_seconds, metrics)


def _warn_of_late_faults(settings: NetworkSettings, runs: Sequence[OverlayRun]) -> None:
    seconds = min(run.game_seconds for run in runs)
    for fault, (start, end) in fault_times(settings).items():
        if end >= seconds:
            event = f"begins at {start:g}" if start >= seconds else f"heals at {end:g}"
            cause = f"The run ends at {seconds:g} s, but the {fault} {event} s. Give a longer duration."
            warnings.warn(cause, InputWarning, stacklevel=3)


def _load_workload(
    name: str,
    peers: int,
    parsed: BenchmarkSettings,
    bots: Sequence[BotLike],
    values: dict[str, object],
    seed: int,
) -> Workload:
    if name in MOBILITY_MODELS:
        return MOBILITY_MODELS[name](parsed, peers, seed)
    if name == "bots":
        rules = {key: value for key, value in values.items() if key not in NetworkSettings.model_fields}
        return record_match(arrange_teams(bots, peers, rules), seed)
    return read_trace(Path(name), parsed.vision)


def _as_trace(workload: Workload, ticks: int) -> Trace:
    if isinstance(workload, Trace):
        return workload
    population = workload.population
    return record_trace(workload.frames(ticks), population.teams, population.squads, population.radius)


def _find_overlays(overlays: Sequence[OverlayLike]) -> dict[str, OverlayFactory]:
    factories: dict[str, OverlayFactory] = {}
    for overlay in overlays:
        factory: OverlayFactory
        if isinstance(overlay, type) and issubclass(overlay, Peer):
            label = overlay.__name__
            factory = partial(PythonOverlay, overlay)
        else:
            label = Path(str(overlay)).name
            factory = find_overlay(NetworkSettings.parse({"overlay": str(overlay)}).overlay)
        if label in factories:
            raise InputError(f"Two of the overlays are called {label}. Drop or rename one.")
        factories[label] = factory
    return factories


def _populations(peers: int | Sequence[int] | None, workload: str) -> list[int]:
    if workload not in WORKLOADS:
        if not is_file(Path(workload)):
            raise InputError(
                f"There is no workload or trace file '{workload}'.{suggest(workload, WORKLOADS)}"
            )
        if peers is not None:
            raise InputError("A trace has its own players. Give no number of peers with it.")
    given = [_DEFAULT_PEERS] if peers is None else peers if isinstance(peers, Iterable) else [peers]
    counts = sorted({whole_number("peers", size, least=1) for size in given})
    if not counts or counts[-1] > MAX_PEERS:
        raise InputError(f"Give a number of peers from 1 to the limit of {MAX_PEERS:,}.")
    return counts


def _refuse_conflicts(
    workload: str,
    counts: list[int],
    overlays: Sequence[OverlayLike],
    has_bots: bool,
    live: bool,
    save_trace: FileName | None,
) -> None:
    if (has_bots or live) and workload != "bots":
        raise InputError(
            f"The workload '{workload}' has no bots to choose or to play live. Use the workload bots."
        )
    if live and not all(isinstance(overlay, str) for overlay in overlays):
        raise InputError("A game takes an overlay by name. Give the class as 'file.py:Class'.")
    if save_trace and (live or len(counts) > 1):
        raise InputError("A trace is one recording. Save it with one number of peers, and not live.")
    if save_trace and Path(save_trace).resolve() == Path(workload).resolve():
        raise InputError("That is the trace being played. Choose another name.", file=save_trace)
