"""Carrying out a plan: playing what is not yet stored, storing it, and counting all of it."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, tee
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName
from fieldcraft.lab.analysis.findings import Findings
from fieldcraft.lab.analysis.judging import judge
from fieldcraft.lab.analysis.tally import Tally
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.schedule import count_matches, schedule
from fieldcraft.lab.runs.cluster import connected
from fieldcraft.lab.runs.export import write_table
from fieldcraft.lab.runs.rebuilding import Trusted
from fieldcraft.lab.runs.records import Record
from fieldcraft.lab.runs.stages import Stage, Threads
from fieldcraft.lab.runs.store import REPORT, TABLE
from fieldcraft.lab.runs.writing import RunWriter, writing
from fieldcraft.maps.level import Level

Progress = Callable[[int, int], None]  # called with the matches played and their total


@dataclass(frozen=True)
class Logistics:
    """How a plan is carried out. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    out: FileName | None = None
    resume: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.resume and self.out is None:
            raise InputError("--resume goes on with the run in a folder. Name the folder with --out.")
        if self.cluster is not None and self.workers is not None:
            raise InputError("Give --workers or --cluster, not both: a cluster has workers of its own.")


def conduct(experiment: Experiment, logistics: Logistics) -> tuple[Findings, Tally]:
    """With `out`, the folder also gets its table and its report."""
    plan, total = experiment.plan, count_matches(experiment.plan)
    tally = Tally(plan, in_detail=plan.kind != "comparison" or logistics.out is not None)
    with ExitStack() as stack:
        stage: Stage = Threads(experiment, logistics.workers)
        if logistics.cluster is not None:
            stage = stack.enter_context(connected(logistics.cluster, experiment))
        run = None
        if logistics.out is not None:
            run = stack.enter_context(writing(Path(logistics.out), experiment, resume=logistics.resume))

        with closing(_records(experiment, stage, run)) as records:
            for record in records:
                tally.add(record)
                if logistics.progress:
                    logistics.progress(tally.matches, total)
                if tally.is_settled:
                    break
        findings = judge(tally, total)

        if run:
            from fieldcraft.lab.reporting.exhibits import exhibit
            from fieldcraft.lab.reporting.page import write_report  # Matplotlib is slow to import

            run.commit()
            write_table(run, run.path.with_name(TABLE))
            page, atlas = run.path.with_name(REPORT), run.level if plan.generated else experiment.level
            overlays = {str(case.settings["overlay"]) for case in plan.cases if case.python_overlay}
            trusted = Trusted(experiment.bots, experiment.game, overlays)
            shown = exhibit(run, findings, page, hide_source=plan.hide_source, atlas=atlas, trusted=trusted)
            write_report(findings, tally, run.level, page, shown)
    return findings, tally


def _records(experiment: Experiment, stage: Stage, run: RunWriter | None) -> Generator[Record, None, None]:
    """Every match of the plan: first those that are stored, and then the rest as they are played."""

    @lru_cache(maxsize=1)
    def atlas(number: int) -> Level | None:
        if not (run and experiment.plan.generated):
            return experiment.level(number)
        if (level := run.level(number)) is None and (level := experiment.level(number)):
            run.add_level(number, level)
        return level

    stored = run.count() if run else 0
    if run:
        yield from run.records()
    to_play, to_record = tee(islice(schedule(experiment.plan), stored, None))
    with closing(stage.play(to_play, atlas)) as outcomes:
        for record in map(Record, to_record, outcomes):
            if run:
                run.add(record)
            yield record
