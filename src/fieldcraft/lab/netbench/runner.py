"""Running the configurations of a plan with their seeds, on the threads that also play matches."""

import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

from fieldcraft.lab.netbench.bots import arrange_teams, play_live, record_match
from fieldcraft.lab.netbench.plan import LoadedOverlayPlan, Setup, game_settings
from fieldcraft.lab.netbench.results import OverlayRun, fault_times, recovery_times
from fieldcraft.lab.netbench.trace import Trace
from fieldcraft.lab.netbench.workload import MOBILITY_MODELS, TICK_MS, Workload, feed_frame, new_network
from fieldcraft.lab.run.executor import ThreadExecutor

_SERIES = ("recall", "precision", "components", "neighbours", "bytes_up")
_MIN_SAMPLE_TICKS = 1000 // TICK_MS  # between two samples of a series
_MAX_SAMPLES = 600  # in a series
_MAX_PEERS_IN_PARALLEL = 2000  # a larger network takes so much memory that, by default, it runs alone


class RunSlot(NamedTuple):
    """Identifies one run of a plan."""

    configuration: int  # its index
    seed: int


class _Job(NamedTuple):
    slot: RunSlot
    workload: Workload | None  # None if the bots play live


def run_slots(
    loaded: LoadedOverlayPlan, slots: Sequence[RunSlot], workers: int | None
) -> Generator[OverlayRun, None, None]:
    """Yield the run of each slot, in order. No result depends on the number of `workers`."""
    configurations = loaded.plan.configurations
    # The user's Python gains nothing from threads, and its class may keep state that its peers share.
    runs_alone = any(each.python_overlay or each.peers > _MAX_PEERS_IN_PARALLEL for each in configurations)
    executor = ThreadExecutor(1 if workers is None and runs_alone else workers)
    stop = threading.Event()
    return executor.map(lambda job: _run(loaded, job, stop), _jobs(loaded, slots), stop)


def load_workload(loaded: LoadedOverlayPlan, slot: RunSlot) -> Workload:
    """The workload of a run. For bots, this plays and records their match."""
    setup, peers = loaded.setups[slot.configuration], loaded.plan.configurations[slot.configuration].peers
    if loaded.workload in MOBILITY_MODELS:
        return MOBILITY_MODELS[loaded.workload](setup.parsed, peers, slot.seed)
    if loaded.workload == "bots":
        return record_match(arrange_teams(loaded.bots, peers, game_settings(setup, live=False)), slot.seed)
    return loaded.traces[setup.parsed.vision]


def count_ticks(setup: Setup, workload: Workload) -> int:
    """How long a run lasts. A recorded match may have been won early."""
    if not isinstance(workload, Trace):
        return setup.ticks
    return min(setup.ticks, workload.ticks) if setup.parsed.duration else workload.ticks


def _jobs(loaded: LoadedOverlayPlan, slots: Sequence[RunSlot]) -> Iterator[_Job]:
    """Consecutive runs with the same seed, peers and condition share one workload."""
    workload, shared_by = None, None
    for slot in slots:
        configuration = loaded.plan.configurations[slot.configuration]
        if not loaded.live and shared_by != (
            key := (slot.seed, configuration.peers, configuration.condition)
        ):
            workload, shared_by = load_workload(loaded, slot), key
        yield _Job(slot, workload)


def _run(loaded: LoadedOverlayPlan, job: _Job, stop: threading.Event) -> OverlayRun:
    index, seed = job.slot
    configuration, setup = loaded.plan.configurations[index], loaded.setups[index]
    if job.workload is None:
        matchup = arrange_teams(loaded.bots, configuration.peers, game_settings(setup, live=True))
        overlay = None if isinstance(setup.overlay, str) else setup.factory
        warm_up = setup.parsed.network_warm_up
        result, combat = play_live(matchup, configuration.peers, seed, warm_up, stop, overlay)
        metrics = {**result.network, **combat}
        run = OverlayRun(
            configuration.overlay, configuration.peers, result.game_seconds, result.sim_seconds, metrics
        )
    else:
        run = _run_workload(configuration.overlay, setup, job.workload, seed, stop)
    return replace(run, seed=seed, settings=configuration.varied)


def _run_workload(
    name: str, setup: Setup, workload: Workload, seed: int, stop: threading.Event
) -> OverlayRun:
    network = new_network(workload, setup.parsed, seed, setup.factory)
    ticks = count_ticks(setup, workload)
    sample_ticks = max(_MIN_SAMPLE_TICKS, math.ceil(ticks / _MAX_SAMPLES))
    cpu_seconds = 0.0
    series: dict[str, list[float]] = {key: [] for key in ("seconds", *_SERIES)}
    for tick, frame in enumerate(workload.frames(ticks), 1):
        if stop.is_set():
            raise CancelledError
        feed_frame(network, frame)
        began = time.thread_time()
        network.advance(TICK_MS)
        cpu_seconds += time.thread_time() - began
        if tick % sample_ticks == 0 or tick == ticks:
            sample = network.sample() | {"seconds": tick * TICK_MS / 1000}
            for key, values in series.items():
                values.append(sample[key])
    recovery = recovery_times(series, fault_times(setup.parsed))
    peers = len(workload.population)
    return OverlayRun(name, peers, ticks * TICK_MS / 1000, cpu_seconds, network.metrics(), series, recovery)
