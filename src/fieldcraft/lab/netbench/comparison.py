"""`compare_overlays`: running overlays on the same workload, with several populations, settings and seeds."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from fieldcraft.core.errors import InputError, InputWarning, whole_number
from fieldcraft.core.files import FileName, write_atomically
from fieldcraft.core.report.rows import Rows, choose_rows
from fieldcraft.core.report.summary import as_html, as_text
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.netbench.averages import OverlayAverage, average_row, group_runs
from fieldcraft.lab.netbench.plan import LoadedOverlayPlan, OverlayLike, OverlayPlan, load_plan
from fieldcraft.lab.netbench.results import OverlayRun, fault_times, run_row, series_rows
from fieldcraft.lab.netbench.runner import RunSlot, count_ticks, load_workload, run_slots
from fieldcraft.lab.netbench.store import StoredComparison, open_comparison, write_runs_csv
from fieldcraft.lab.netbench.summary import summarise
from fieldcraft.lab.netbench.trace import Trace, record_trace, refuse_if_too_long, write_trace
from fieldcraft.lab.netbench.workload import BenchmarkSettings
from fieldcraft.lab.run.executor import ProgressCallback, RunOptions
from fieldcraft.lab.store.run_folder import CSV_FILE, OVERLAYS_FILE, REPORT_FILE

MAX_RUNS = 100_000  # in one comparison, all of which are kept in memory


@dataclass(frozen=True)
class OverlayComparison:
    """The result of `compare_overlays`. `str()` is the summary."""

    runs: tuple[OverlayRun, ...] = field(repr=False)  # ordered as `averages`, and then by seed
    workload: str  # its name, the trace's file name, or "live bots"
    seed: int  # the first seed, which fixed the workload, the links and the faults
    settings: BenchmarkSettings = field(repr=False)  # of the network and the workload, before any sweep
    averages: tuple[OverlayAverage, ...] = field(repr=False)  # by peers, swept conditions, overlay and tuning
    summary: str = field(repr=False, compare=False)  # the tables and the verdict that the command line prints
    _plan: OverlayPlan = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        from fieldcraft.lab.netbench.report import main_charts  # Matplotlib is slow to import

        conditions = group_runs(self._plan, self.runs)
        return as_html([*summarise(self._plan, conditions), *main_charts(conditions[-1])])

    def rows(self, table: str = "runs") -> Rows:
        """Flat rows for `pandas.DataFrame`: of the "runs", of their "averages", or of their "series"."""
        return choose_rows(
            table,
            {
                "runs": lambda: map(run_row, self.runs),
                "averages": lambda: map(average_row, self.averages),
                "series": lambda: (row for run in self.runs for row in series_rows(run)),
            },
        )

    def save_report(self, path: FileName) -> None:
        """Write the tables and charts to `path`, as one HTML page."""
        from fieldcraft.lab.netbench.report import render_report  # Matplotlib is slow to import

        write_atomically(Path(path), render_report(self._plan, group_runs(self._plan, self.runs)).encode())


def compare_overlays(
    *overlays: OverlayLike,
    peers: int | Sequence[int] | None = None,
    workload: FileName = "waypoint",
    bots: BotLike | Sequence[BotLike] = (),
    live: bool = False,
    seed: int = 0,
    seeds: int | Sequence[int] = 1,
    settings: Mapping[str, object] | None = None,
    sweep: Mapping[str, object] | None = None,
    save_trace: FileName | None = None,
    workers: int | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: ProgressCallback | None = None,
) -> OverlayComparison:
    """Run each overlay with each number of `peers` (100 by default) on the same workload.

    An overlay is a name, a .py file or a `Peer` class; by default they are server, psense and bubblestorm.
    "fast=server" gives one another name. `workload` is waypoint, poi, crowd, bots or a trace file, and
    `save_trace` is a CSV file to write it to. `bots` gives each team's bot. Their match is recorded once for
    all overlays, unless they play `live` over each. `settings` are the network's and the workload's or, with
    bots, the game's. `sweep` gives lists of values for settings, and every combination is run. In both, a key
    such as "server.network_round", or a mapping under the key "server", is for that overlay alone. Everything
    runs with `seeds` seeds, from `seed` up; a list gives their number for each of `peers`. The runs and their
    report are stored in the folder `out`, and `resume` continues the comparison there. No result depends on
    the number of threads, `workers`. `progress` is called with the number of runs done and their total.
    """
    options = RunOptions(workers=workers, out=out, resume=resume, progress=progress)
    peers = list(peers) if isinstance(peers, Iterable) else peers
    loaded = load_plan(
        overlays,
        peers=peers,
        workload=str(workload),
        bots=bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots],
        live=live,
        seed=seed,
        settings=settings or {},
        sweep=sweep or {},
    )
    slots = _schedule(loaded.plan, _count_seeds(loaded.plan, peers, seeds))
    if save_trace:
        _save_trace(loaded, slots, Path(save_trace))
    with ExitStack() as stack:
        stored = None
        if out is not None:
            stored = stack.enter_context(open_comparison(Path(out), loaded.plan, resume=resume))
        runs = _run_missing(loaded, slots, stored, options)
        _warn_of_late_faults(loaded, runs)
        comparison = _conclude(loaded.plan, loaded.common_settings, runs)
        if stored:
            stored.commit()
            write_runs_csv(comparison.runs, stored.path.with_name(CSV_FILE))
            comparison.save_report(stored.path.with_name(REPORT_FILE))
    return comparison


def read_comparison(folder: Path) -> OverlayComparison:
    """The comparison in a folder, without running anything. Only the seeds that are complete count."""
    with StoredComparison(folder / OVERLAYS_FILE) as stored:
        plan, runs = stored.plan, stored.runs()
    seeds: dict[int, int] = {}
    for index, configuration in enumerate(plan.configurations):
        done = next(number for number in count() if RunSlot(index, plan.seed + number) not in runs)
        seeds[configuration.peers] = min(done, seeds.get(configuration.peers, done))
    cure = "Repeat its command with --resume."
    if not all(seeds.values()):
        raise InputError(f"This comparison has not finished its first seed. {cure}", file=folder)
    slots = _schedule(plan, seeds)
    if len(slots) < len(runs):
        cause = f"This comparison is unfinished, so the runs of its last seed are left out. {cure}"
        warnings.warn(cause, InputWarning, stacklevel=2)
    return _conclude(plan, plan.common_settings, {slot: runs[slot] for slot in slots})


def _count_seeds(plan: OverlayPlan, peers: object, seeds: int | Sequence[int]) -> dict[int, int]:
    """The number of seeds for each number of peers."""
    given = [
        whole_number("seeds", each, least=1) for each in (seeds if isinstance(seeds, Iterable) else [seeds])
    ]
    if len(given) == 1:
        return {configuration.peers: given[0] for configuration in plan.configurations}
    if not (isinstance(peers, list) and len(peers) == len(given)):
        cure = "Give one number, or one for each number of peers. --seed chooses the first seed."
        raise InputError(f"seeds says how many seeds to run, not which. {cure}")
    return dict(zip(peers, given, strict=True))


def _schedule(plan: OverlayPlan, seeds: Mapping[int, int]) -> list[RunSlot]:
    """Every run, one seed after another, so that an unfinished comparison has whole seeds to report."""
    counts = [seeds[configuration.peers] for configuration in plan.configurations]
    if sum(counts) > MAX_RUNS:
        raise InputError(f"That makes {sum(counts):,} runs, over the limit of {MAX_RUNS:,}.")
    slots = (
        RunSlot(index, plan.seed + number) for index, size in enumerate(counts) for number in range(size)
    )
    return sorted(slots, key=lambda slot: slot.seed)


def _run_missing(
    loaded: LoadedOverlayPlan, slots: Sequence[RunSlot], stored: StoredComparison | None, options: RunOptions
) -> dict[RunSlot, OverlayRun]:
    """The run of every slot: a stored one if there is one, and otherwise a new one, which is then stored."""
    runs = stored.runs() if stored else {}
    missing = [slot for slot in slots if slot not in runs]
    if stored and missing:
        _check_reproducible(loaded, stored, runs, options.workers)
    first_number = stored.count() if stored else 0
    with closing(run_slots(loaded, missing, options.workers)) as new_runs:
        for done, (slot, run) in enumerate(zip(missing, new_runs, strict=True)):
            runs[slot] = run
            if stored:
                stored.add(first_number + done, slot, run)
            if options.progress:
                options.progress(len(slots) - len(missing) + done + 1, len(slots))
    return {slot: runs[slot] for slot in slots}


def _check_reproducible(
    loaded: LoadedOverlayPlan,
    stored: StoredComparison,
    runs: Mapping[RunSlot, OverlayRun],
    workers: int | None,
) -> None:
    """After an upgrade, repeat the runs of the first seed, and refuse to go on if any comes out otherwise."""
    old, new = stored.plan, loaded.plan
    if (old.fieldcraft, old.rules_version) == (new.fieldcraft, new.rules_version):
        return
    slots = [slot for slot in runs if slot.seed == old.seed]
    with closing(run_slots(loaded, slots, workers)) as repeats:
        for slot, repeat in zip(slots, repeats, strict=True):
            if not runs[slot].metrics.items() <= repeat.metrics.items():
                cause = (
                    f"Fieldcraft {old.fieldcraft} began this comparison, and its runs now come out otherwise."
                )
                cure = "`fieldcraft report` still reads it. Give --out another folder."
                raise InputError(f"{cause} {cure}", file=stored.path.parent)


def _conclude(
    plan: OverlayPlan, settings: BenchmarkSettings, runs: Mapping[RunSlot, OverlayRun]
) -> OverlayComparison:
    ordered = tuple(runs[slot] for slot in sorted(runs))
    conditions = group_runs(plan, ordered)
    averages = tuple(average for condition in conditions for average in condition.averages())
    summary = as_text(summarise(plan, conditions))
    return OverlayComparison(ordered, plan.workload, plan.seed, settings, averages, summary, plan)


def _save_trace(loaded: LoadedOverlayPlan, slots: Sequence[RunSlot], path: Path) -> None:
    first, last = loaded.plan.configurations[0], loaded.plan.configurations[-1]
    if loaded.live or (first.peers, first.condition, slots[0].seed) != (
        last.peers,
        last.condition,
        slots[-1].seed,
    ):
        cure = "Save it with one number of peers, one seed and no sweep of the conditions, and not live."
        raise InputError(f"A trace is one recording. {cure}")
    if path.resolve() == Path(loaded.workload).resolve():
        raise InputError("That is the trace being played. Choose another name.", file=path)
    if not loaded.traces:
        refuse_if_too_long(first.peers, loaded.setups[0].ticks)
    workload = load_workload(loaded, slots[0])
    if not isinstance(workload, Trace):
        frames, players = workload.frames(count_ticks(loaded.setups[0], workload)), workload.population
        workload = record_trace(frames, players.teams, players.squads, players.radius)
    write_trace(workload, path)


def _warn_of_late_faults(loaded: LoadedOverlayPlan, runs: Mapping[RunSlot, OverlayRun]) -> None:
    causes = {}
    for slot, run in runs.items():
        for fault, (start, end) in fault_times(loaded.setups[slot.configuration].parsed).items():
            if end >= (seconds := run.game_seconds):
                event = f"begins at {start:g}" if start >= seconds else f"heals at {end:g}"
                causes[fault] = f"The run ends at {seconds:g} s, but the {fault} {event} s."
    for cause in causes.values():
        warnings.warn(f"{cause} Give a longer duration.", InputWarning, stacklevel=3)
