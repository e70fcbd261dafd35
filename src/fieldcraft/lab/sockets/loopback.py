"""`run_loopback`: an overlay in Python over real UDP between processes, beside its simulation."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from fieldcraft.core.errors import InputError, suggest, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.report.rows import Rows, flat_rows
from fieldcraft.core.report.summary import Block, SummaryTable, as_html, as_text
from fieldcraft.lab.netbench.workload import (
    MOBILITY_MODELS,
    TICK_MS,
    BenchmarkSettings,
    benchmark_settings,
    feed_frame,
    new_network,
)
from fieldcraft.lab.sockets.pacing import MAX_LATE_SHARE, is_out_of_time, short_collections, tick_metrics
from fieldcraft.net.overlays.registry import find_overlay
from fieldcraft.net.settings import OWN_PREFIX, PYTHON_OVERLAY, LinkModel
from fieldcraft.net.sockets.loopback_overlay import LoopbackOverlay, PeerProcesses

MAX_PEERS = 500
MAX_PROCESSES = 16
MAX_DURATION = 600  # seconds
RECALL_TOLERANCE = 0.02
BYTES_TOLERANCE = 0.1  # as a share of the simulated figure

_DEFAULTS = {"duration": 30, "network_warm_up": 10}
_TICKS_PER_SECOND = 1000 // TICK_MS
_LINK_SETTINGS = (
    *("link", *LinkModel._fields, "jitter", "mtu", "latency_matrix", "latency_unit", "server_bandwidth"),
    *("partition_at", "partition_for", "partition_share"),
)
_TRAFFIC = {
    "bytes_up": "The peers sent",
    "bytes_down": "The peers received",
    "server_bytes_up": "The server sent",
    "server_bytes_down": "The server received",
}
_ROWS = (
    ("neighbours", "Neighbours", ".1f"),
    ("recall", "Recall", ".3f"),
    ("precision", "Precision", ".3f"),
    ("update_age", "Age of updates (ms)", ",.0f"),
    ("bytes_up", "Up, per peer (B/s)", ",.0f"),
    ("bytes_down", "Down, per peer (B/s)", ",.0f"),
    ("server_bytes_up", "Server up (B/s)", ",.0f"),
    ("server_bytes_down", "Server down (B/s)", ",.0f"),
    ("packets_sent", "Packets sent", ",.0f"),
    ("packets_delivered", "Packets delivered", ",.0f"),
)


@dataclass(frozen=True)
class LoopbackCheck:
    """The result of `run_loopback`. `str()` is the report that the command prints."""

    overlay: str  # the name of its file
    peers: int  # the number of peers
    processes: int  # among which the peers were shared
    seed: int  # which fixed the movement, the faults and the simulated run
    game_seconds: float  # the length of each run, including the warm-up
    simulated: Mapping[str, float]  # the metrics of the run on the simulated link `lan`
    real: Mapping[str, float]  # those of the run on real sockets, and its `ticks` and `late_ticks`
    disagreements: tuple[str, ...]  # in words: where the runs differ by over 0.02 in recall or 10% in bytes

    def rows(self) -> Rows:
        """Flat rows for `pandas.DataFrame`: the metrics of the simulated run, and those of the real one."""
        labels = {"overlay": self.overlay, "peers": self.peers, "seed": self.seed}
        runs = {"simulated": self.simulated, "real": self.real}
        return flat_rows({**labels, "run": name, **metrics} for name, metrics in runs.items())

    def __str__(self) -> str:
        return as_text(self._summary())

    def __repr__(self) -> str:
        verdict = "disagree" if self.disagreements else "agree"
        return f"<LoopbackCheck of {self.overlay} with {self.peers} peers: the runs {verdict}>"

    def _repr_html_(self) -> str:
        return as_html(self._summary())

    def _summary(self) -> list[Block]:
        own = [(key, key, ",.4g") for key in {**self.simulated, **self.real} if key.startswith(OWN_PREFIX)]
        rows = [("", "Simulated", "Real")]
        for key, label, spec in (*_ROWS, *own):
            one, other = (
                format(run[key], spec) if key in run else "-" for run in (self.simulated, self.real)
            )
            if self.simulated.get(key) or not key.startswith("server"):
                rows.append((label, one, other))
        rows.append(("Late ticks", "", f"{self.real['late_ticks']:,} of {self.real['ticks']:,}"))
        agreement = f"The runs agree, within {RECALL_TOLERANCE} in recall and {BYTES_TOLERANCE:.0%} in bytes."
        verdict = list(self.disagreements or [agreement])
        if self.real["late_ticks"] >= MAX_LATE_SHARE * self.real["ticks"]:
            verdict.append("This machine did not keep up with real time. Use fewer peers, or a quieter one.")
        processes = f"{self.processes} process{'es' * (self.processes > 1)}"
        title = f"{self.overlay}: {self.peers} peers in {processes}, for {self.game_seconds:g} s"
        return [title, "", SummaryTable(rows, right_from=1), "", *verdict]


def run_loopback(
    overlay: FileName,
    *,
    peers: int = 50,
    processes: int = 2,
    workload: str = "waypoint",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> LoopbackCheck:
    """Run an overlay in Python over real UDP on 127.0.0.1, and then simulate the same run on the link `lan`.

    `overlay` is "file.py" or "file.py:Class". Its `peers` are shared among `processes`, with a socket each.
    `workload` is waypoint, poi or crowd. `settings` are the workload's and the overlay's, such as `duration`
    (30 s by default). `progress` is called with the seconds of the real run that are over, and their total.
    """
    peers = whole_number("peers", peers, least=2, most=MAX_PEERS)
    processes = min(whole_number("processes", processes, least=1, most=MAX_PROCESSES), peers)
    seed = whole_number("seed", seed, least=0)
    if not (python := PYTHON_OVERLAY.fullmatch(str(overlay))):
        cause = "Only an overlay in a Python file can run in other processes."
        raise InputError(f"{cause} Give it as file.py or file.py:Class, not as {overlay}.")
    if workload not in MOBILITY_MODELS:
        raise InputError(f"The workload cannot be '{workload}' here.{suggest(workload, MOBILITY_MODELS)}")
    parsed = _parse_settings(settings or {}, workload)
    duration = cast(float, parsed.duration)
    movement = MOBILITY_MODELS[workload](parsed, peers, seed)
    simulated = new_network(movement, parsed, seed, find_overlay(str(overlay)))

    with closing(PeerProcesses(Path(python[1]), python[2], processes)) as children:
        real = new_network(movement, parsed, seed, partial(LoopbackOverlay, children))
        pacer = cast(LoopbackOverlay, real.overlay).pacer
        with short_collections():
            for tick, frame in enumerate(movement.frames(round(duration * _TICKS_PER_SECOND)), 1):
                feed_frame(real, frame)
                real.advance(TICK_MS)
                if progress and tick % _TICKS_PER_SECOND == 0:
                    progress(tick // _TICKS_PER_SECOND, int(duration))
                if is_out_of_time(pacer, duration):
                    break
    for frame in movement.frames(len(pacer.lags)):
        feed_frame(simulated, frame)
        simulated.advance(TICK_MS)
    expected, found = simulated.metrics(), real.metrics() | tick_metrics(pacer)
    return LoopbackCheck(
        overlay=Path(str(overlay)).name,
        peers=peers,
        processes=processes,
        seed=seed,
        game_seconds=real.now_ms / 1000,
        simulated=expected,
        real=found,
        disagreements=tuple(_disagreements(expected, found)),
    )


def _parse_settings(given: Mapping[str, object], workload: str) -> BenchmarkSettings:
    for name in given:
        if name in _LINK_SETTINGS:
            raise InputError(
                f"The setting {name} is for simulated links, but one of these runs has real ones."
            )
        if name == "overlay":
            raise InputError("The overlay is the first argument, and not a setting.")
    parsed = benchmark_settings({**_DEFAULTS, **given, "link": "lan"}, workload)
    if parsed.duration is None or parsed.duration > MAX_DURATION:
        raise InputError(f"Give a duration of up to {MAX_DURATION} s for a run over real sockets.")
    return parsed


def _disagreements(simulated: Mapping[str, float], real: Mapping[str, float]) -> Iterator[str]:
    if abs(real["recall"] - simulated["recall"]) > RECALL_TOLERANCE:
        yield f"Recall was {real['recall']:.3f}, but {simulated['recall']:.3f} in the simulator."
    for key, subject in _TRAFFIC.items():
        if abs(real[key] - simulated[key]) > BYTES_TOLERANCE * simulated[key]:
            is_undercharged = real[key] > simulated[key] and key.endswith("up")
            cause = " The messages may be larger than the sizes that `send` is given." * is_undercharged
            yield f"{subject} {real[key]:,.0f} B/s, but {simulated[key]:,.0f} in the simulator.{cause}"
