"""The stored format of a comparison of overlays, which is permanent: docs/networks.md describes it."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import Json, TypeAdapter, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import write_atomically
from fieldcraft.lab.netbench.plan import Configuration, OverlayPlan
from fieldcraft.lab.netbench.results import OverlayRun, run_row
from fieldcraft.lab.netbench.runner import RunSlot
from fieldcraft.lab.netbench.workload import BenchmarkSettings
from fieldcraft.lab.run.resume import changed_bots, changed_fields, locked_folder, summarise_changes
from fieldcraft.lab.store.database import MatchDatabase
from fieldcraft.lab.store.results_csv import escape_formula
from fieldcraft.lab.store.run_folder import CSV_FILE, DATABASE_FILE, OVERLAYS_FILE, REPORT_FILE

_FIELDS = {"workload": "the workload", "seed": "--seed"}  # what messages call the fields of a plan
_LEFT_OUT = "left out"
_Metrics = dict[str, int | float]
_Series = dict[str, list[int | float]]
_ROW = TypeAdapter(
    tuple[int, int, int, float, float, Json[_Metrics], Json[_Series], Json[dict[str, float | None]]]
)


class StoredComparison(MatchDatabase):
    """The runs of a comparison so far, in the order in which they were run."""

    NOUN = "comparison of overlays"
    APPLICATION_ID = int.from_bytes(b"FCnt")
    FORMAT = 1
    MATCHES_TABLE = """
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    configuration INTEGER NOT NULL,
    seed_number INTEGER NOT NULL,
    game_seconds REAL NOT NULL,
    sim_seconds REAL NOT NULL,
    metrics TEXT NOT NULL,
    series TEXT NOT NULL,
    recovery TEXT NOT NULL
);
"""

    def add(self, number: int, slot: RunSlot, run: OverlayRun) -> None:
        """Append run `number`. Only the process that has the folder's lock may do so."""
        texts = (json.dumps(part, separators=(",", ":")) for part in (run.metrics, run.series, run.recovery))
        row = (
            number,
            slot.configuration,
            slot.seed - self.plan.seed,
            run.game_seconds,
            run.sim_seconds,
            *texts,
        )
        self.append(row, run.sim_seconds)

    def runs(self) -> dict[RunSlot, OverlayRun]:
        """The runs that are stored now."""
        runs = {}
        for row in self.rows():
            try:
                index, seed_number, seconds, cpu, metrics, series, recovery = _ROW.validate_python(row)[1:]
                if min(index, seed_number) < 0 or not metrics.keys() & {"recall", "hit_rate"}:
                    raise LookupError
                planned = self.plan.configurations[index]
            except (ValidationError, LookupError):
                cause = f"Run {row[0]} is damaged. Restore the file, or give --out another folder."
                raise InputError(cause, file=self.path) from None
            slot = RunSlot(index, self.plan.seed + seed_number)
            runs[slot] = OverlayRun(
                planned.overlay,
                planned.peers,
                seconds,
                cpu,
                metrics,
                series,
                recovery,
                slot.seed,
                planned.varied,
            )
        return runs

    def _load_plan(self, text: str) -> None:
        self.plan = OverlayPlan.model_validate_json(text)


@contextmanager
def open_comparison(folder: Path, plan: OverlayPlan, *, resume: bool) -> Iterator[StoredComparison]:
    """Start a comparison in `folder`, or with `resume` continue the one there, and lock the folder."""
    with locked_folder(folder, OVERLAYS_FILE, CSV_FILE, REPORT_FILE):
        if not _can_resume(folder, plan, resume):
            StoredComparison.create(folder / OVERLAYS_FILE, plan, ())
        with StoredComparison(folder / OVERLAYS_FILE) as stored:
            yield stored


def write_runs_csv(runs: Sequence[OverlayRun], path: Path) -> None:
    """Write a row for each run, with its varied settings and its metrics unrounded."""
    rows = list(map(run_row, runs))
    header = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    for cells in (header, *(map(row.get, header) for row in rows)):
        csv.writer(text).writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in cells)
    write_atomically(path, text.getvalue().encode())


def _can_resume(folder: Path, plan: OverlayPlan, resume: bool) -> bool:
    """Whether the folder has a comparison to continue. A comparison with no runs is simply replaced."""
    if not (folder / OVERLAYS_FILE).exists():
        if any((folder / name).exists() for name in (DATABASE_FILE, CSV_FILE, REPORT_FILE)):
            raise InputError("This folder holds other results. Give --out another folder.", file=folder)
        return False
    with StoredComparison(folder / OVERLAYS_FILE) as stored:
        is_begun, changes = stored.count() > 0, summarise_changes(_changes(stored.plan, plan))
    if is_begun and not resume:
        raise InputError("This folder holds a comparison. Give --resume, or another folder.", file=folder)
    if is_begun and changes:
        cause = f"The comparison here is a different one: {changes}."
        raise InputError(f"{cause} Repeat the first command, or give --out another folder.", file=folder)
    return is_begun


def _changes(old: OverlayPlan, new: OverlayPlan) -> Iterator[str]:
    if old.trace_sha256 and new.trace_sha256:
        yield from ["the trace has changed"] * (old.trace_sha256 != new.trace_sha256)
        old = old.model_copy(update={"workload": new.workload})  # its file may have been renamed
    yield from changed_fields(old, new, _FIELDS)
    if (names := [bot.name for bot in old.bots]) == [bot.name for bot in new.bots]:
        yield from changed_bots(old.bots, new.bots)
    else:
        yield f"the bots were {', '.join(names) or _LEFT_OUT}"
    was, now = _outline(old), _outline(new)
    if was != now:
        yield from (f"the {part} were {was[part]}, not {now[part]}" for part in was if was[part] != now[part])
        return
    for before, after in zip(old.configurations, new.configurations, strict=True):
        yield from _changed_settings(before, after)


def _outline(plan: OverlayPlan) -> dict[str, object]:
    def listed(values: Iterator[object]) -> str:
        return ", ".join(map(str, dict.fromkeys(values))) or "none"

    return {
        "overlays": listed(each.overlay for each in plan.configurations),
        "peers": listed(each.peers for each in plan.configurations),
        "swept settings": listed(
            name for each in plan.configurations for name in each.condition | each.tuning
        ),
        "combinations": len(plan.configurations),
    }


def _changed_settings(old: Configuration, new: Configuration) -> Iterator[str]:
    """Files are compared by content. A setting that Fieldcraft has gained since counts as its default."""
    if old.overlay != new.overlay:
        yield "the overlays' sweeps have changed"
    stored = BenchmarkSettings().model_dump(mode="json") | old.settings
    for name in stored | new.settings:
        was, now = stored.get(name, _LEFT_OUT), new.settings.get(name, _LEFT_OUT)
        if name == "overlay" and (python := old.python_overlay or new.python_overlay):
            if not (python.is_same(old.python_overlay) and python.is_same(new.python_overlay)):
                yield f"the overlay {new.overlay} has changed"
        elif name in old.files and name in new.files:
            if old.files[name] != new.files[name]:
                yield f"the file {now} has changed"
        elif was != now:
            yield f"the setting {name} was {was}, not {now}"
