"""Several overlays and populations, each on the same workload."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from fieldcraft.core.errors import InputError, InputWarning, suggest, whole_number
from fieldcraft.core.files import FileName, is_file, write_whole
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.overlays.bots import DEFAULT_BOTS, effect_on_play, enlist, play_live, record_match
from fieldcraft.lab.overlays.mobility import MOBILITY
from fieldcraft.lab.overlays.running import OverlayRun, mishap_times, run_overlay
from fieldcraft.lab.overlays.settings import BenchmarkSettings, benchmark_settings
from fieldcraft.lab.overlays.trace import Trace, record, refuse_if_too_long
from fieldcraft.lab.overlays.trace_reader import read_trace
from fieldcraft.lab.overlays.trace_writer import write_trace
from fieldcraft.lab.overlays.workload import MOST_PEERS, STEP, Workload
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.protocol import OverlayMaker
from fieldcraft.net.overlays.registry import find_overlay
from fieldcraft.net.overlays.scripted import Scripted
from fieldcraft.net.settings import NetworkSettings

OverlayLike: TypeAlias = str | type[Peer]

DEFAULT_OVERLAYS = ("server", "psense", "bubblestorm")
WORKLOADS = (*MOBILITY, "bots")

_DEFAULT_PEERS, _DEFAULT_SECONDS = 100, 60.0


@dataclass(frozen=True)
class OverlayComparison:
    runs: tuple[OverlayRun, ...]  # by population, and then by overlay
    workload: str
    seed: int
    settings: BenchmarkSettings = field(repr=False)

    def save_report(self, path: FileName) -> None:
        """Write the tables and charts as one HTML page."""
        from fieldcraft.lab.overlays.report import render_report  # Matplotlib is slow to import

        write_whole(Path(path), render_report(self.runs, self.workload, self.seed, self.settings).encode())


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
    """Run each overlay, which is a name, a .py file or a `Peer` class, with each number of peers.

    `workload` is waypoint, poi, crowd, bots or a trace file. Bots are recorded once for all overlays, unless
    they play `live`; settings that are not the network's go to their game.
    """
    values, name, seed = dict(settings or {}), str(workload), whole_number("seed", seed, least=0)
    overlays = overlays or ((str(values["overlay"]),) if "overlay" in values else DEFAULT_OVERLAYS)
    bots = bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    makers, counts = _find_overlays(overlays), _populations(peers, name)
    own = benchmark_settings(values, name)
    _refuse_conflicts(name, counts, overlays, bool(bots), live, save_trace)
    steps = math.ceil((own.duration or _DEFAULT_SECONDS) * 1000 / STEP - 1e-9)
    values["duration"] = steps * STEP / 1000

    bots = bots or DEFAULT_BOTS
    if live:
        runs = list(_play_live(dict(zip(makers, overlays, strict=True)), counts, bots, values, seed))
        _warn_of_late_mishaps(own, runs)
        return OverlayComparison(tuple(runs), "live bots", seed, own)

    runs = []
    for size in counts:
        if name == "bots" or (save_trace and name in MOBILITY):
            refuse_if_too_long(size, steps)
        played = _load_workload(name, size, own, bots, values, seed)
        length = steps
        if isinstance(played, Trace):  # a match may be won early
            length = min(steps, played.steps) if own.duration else played.steps
        if save_trace:
            write_trace(_as_trace(played, length), Path(save_trace))
        runs += [run_overlay(label, maker, played, own, length, seed) for label, maker in makers.items()]
    _warn_of_late_mishaps(own, runs)
    return OverlayComparison(tuple(runs), Path(name).name, seed, own)


def _warn_of_late_mishaps(settings: NetworkSettings, runs: Sequence[OverlayRun]) -> None:
    seconds = min(run.game_seconds for run in runs)
    for mishap, (start, end) in mishap_times(settings).items():
        if end >= seconds:
            event = f"begins at {start:g}" if start >= seconds else f"heals at {end:g}"
            cause = f"The run ends at {seconds:g} s, but the {mishap} {event} s. Give a longer duration."
            warnings.warn(cause, InputWarning, stacklevel=3)


def _load_workload(
    name: str,
    peers: int,
    own: BenchmarkSettings,
    bots: Sequence[BotLike],
    values: dict[str, object],
    seed: int,
) -> Workload:
    if name in MOBILITY:
        return MOBILITY[name](own, peers, seed)
    if name == "bots":
        rules = {key: value for key, value in values.items() if key not in NetworkSettings.model_fields}
        return record_match(enlist(bots, peers, rules), seed)
    return read_trace(Path(name), own.vision)


def _play_live(
    overlays: dict[str, OverlayLike],
    counts: list[int],
    bots: Sequence[BotLike],
    values: dict[str, object],
    seed: int,
) -> Iterator[OverlayRun]:
    for peers in counts:
        for label, overlay in overlays.items():
            result = play_live(enlist(bots, peers, values | {"overlay": overlay}), seed)
            metrics = {**result.network, **effect_on_play(result, peers)}
            yield OverlayRun(label, peers, result.game_seconds, result.sim_seconds, metrics)


def _as_trace(workload: Workload, steps: int) -> Trace:
    if isinstance(workload, Trace):
        return workload
    population = workload.population
    return record(workload.frames(steps), population.teams, population.squads, population.radius)


def _find_overlays(overlays: Sequence[OverlayLike]) -> dict[str, OverlayMaker]:
    makers: dict[str, OverlayMaker] = {}
    for overlay in overlays:
        maker: OverlayMaker
        if isinstance(overlay, type) and issubclass(overlay, Peer):
            label, maker = overlay.__name__, partial(Scripted, overlay)
        else:
            label = Path(str(overlay)).name
            maker = find_overlay(NetworkSettings.parse({"overlay": str(overlay)}).overlay)
        if label in makers:
            raise InputError(f"Two of the overlays are called {label}. Drop or rename one.")
        makers[label] = maker
    return makers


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
    if not counts or counts[-1] > MOST_PEERS:
        raise InputError(f"Give a number of peers from 1 to the limit of {MOST_PEERS:,}.")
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
