"""One workload over one overlay."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fieldcraft.core.tables import columns
from fieldcraft.lab.overlays.workload import STEP, Frame, Workload
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.protocol import OverlayMaker
from fieldcraft.net.settings import NetworkSettings

SERIES = ("recall", "precision", "components", "neighbours", "bytes_up")
TOLERANCE = 0.01  # how close to its earlier recall and precision an overlay must come to have recovered

_LEAST_SAMPLE, _MOST_SAMPLES = 1000 // STEP, 600  # steps in one; samples in a run
_EARLIER = 5  # samples that give the earlier quality
_STEADY, _LEAST_STEADY = 10, 3  # samples for which a recovery must hold; if the run ends first


@dataclass(frozen=True)
class OverlayRun:
    overlay: str
    peers: int
    game_seconds: float
    sim_seconds: float = field(compare=False)  # CPU time in the network, and in the game if that is live
    metrics: Mapping[str, float]  # docs/networks.md lists them
    series: Mapping[str, Sequence[float]] = field(default_factory=dict)  # "seconds", and figures up to each
    recovery: Mapping[str, float | None] = field(default_factory=dict)  # seconds after each mishap, or never


def connect(
    workload: Workload, settings: NetworkSettings, seed: int, overlay: OverlayMaker | None = None
) -> Network:
    return Network(settings, **vars(workload.population), seed=seed, overlay=overlay)


def feed(network: Network, frame: Frame) -> None:
    """Do as a game would before a step."""
    port = network.port
    players, truth = columns(port.players), columns(frame.players)
    for name in ("x", "y", "z", "vx", "vy", "vz", "health", "life", "present"):
        players[name] = truth[name]
    said = min(len(frame.chats), len(port.said))
    columns(port.said)[:said] = columns(frame.chats)[:said]
    port.tally[0].said, port.tally[0].heard = said, 0


def run_overlay(
    label: str, overlay: OverlayMaker, workload: Workload, settings: NetworkSettings, steps: int, seed: int
) -> OverlayRun:
    network = connect(workload, settings, seed, overlay)
    every, seconds = max(_LEAST_SAMPLE, math.ceil(steps / _MOST_SAMPLES)), 0.0
    series: dict[str, list[float]] = {name: [] for name in ("seconds", *SERIES)}
    for step, frame in enumerate(workload.frames(steps), 1):
        feed(network, frame)
        began = time.thread_time()
        network.advance(STEP)
        seconds += time.thread_time() - began
        if step % every == 0 or step == steps:
            sample = network.sample() | {"seconds": step * STEP / 1000}
            for figure, values in series.items():
                values.append(sample[figure])
    recovery = _recoveries(series, mishap_times(settings))
    return OverlayRun(
        label, len(workload.population), steps * STEP / 1000, seconds, network.metrics(), series, recovery
    )


def mishap_times(settings: NetworkSettings) -> dict[str, tuple[float, float]]:
    """When each begins and ends."""
    times = {}
    if settings.crash_at is not None:
        times["crash"] = settings.crash_at, settings.crash_at
    if settings.partition_at is not None:
        times["partition"] = settings.partition_at, settings.partition_at + settings.partition_for
    return times


def recovery_time(
    series: Mapping[str, Sequence[float]], start: float, end: float, until: float = math.inf
) -> float | None:
    """The seconds from `end` until there is one component, with the quality of before `start`, to stay.

    Samples after `until` are not looked at. The quality that stays is a mean: among a few dozen peers, one
    sample in ten falls short by chance.
    """
    times, is_whole = np.array(series["seconds"]), np.array(series["components"]) == 1
    quality = np.transpose([series["recall"], series["precision"]])
    earlier = quality[times <= start][-_EARLIER:]
    goal = (earlier.mean(axis=0) if len(earlier) else 1) - TOLERANCE
    after = np.flatnonzero((times > end) & (times <= until))
    for place in range(len(after) - _LEAST_STEADY + 1):
        steady = after[place : place + _STEADY]
        worst = np.minimum(quality[steady[0]], quality[steady].mean(axis=0))
        if is_whole[steady].all() and (worst >= goal).all():
            return round(float(times[steady[0]]) - end, 3)
    return None


def _recoveries(
    series: Mapping[str, Sequence[float]], mishaps: Mapping[str, tuple[float, float]]
) -> dict[str, float | None]:
    """Of those that end within the run. None is blamed for the harm that a later one does."""
    recoveries = {}
    for mishap, (start, end) in mishaps.items():
        if 0 < start <= end < series["seconds"][-1]:
            until = min((later for later, _ in mishaps.values() if later > end), default=math.inf)
            recoveries[mishap] = recovery_time(series, start, end, until)
    return recoveries
