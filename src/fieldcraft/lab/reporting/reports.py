"""Findings and a report from results that were stored earlier."""

from collections.abc import Iterable
from pathlib import Path

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName, is_file
from fieldcraft.lab.analysis.findings import Findings
from fieldcraft.lab.analysis.judging import judge
from fieldcraft.lab.analysis.tally import Tally
from fieldcraft.lab.planning.groups import Patterns, resolve_groups
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.lab.planning.schedule import count_matches
from fieldcraft.lab.reporting.exhibits import exhibit
from fieldcraft.lab.reporting.page import write_report
from fieldcraft.lab.runs.export import write_table
from fieldcraft.lab.runs.importing import read_matches
from fieldcraft.lab.runs.pairing import as_run
from fieldcraft.lab.runs.records import Record
from fieldcraft.lab.runs.store import DATABASE, REPORT, TABLE, StoredRun

MORRIS_TEAM_SIZE = 5

_DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db")
_NOT_RESULTS = {
    ".html": "Give the run's folder.",
    ".toml": "A study is played by `fieldcraft run`.",
    ".xlsx": "Save it as CSV.",
}


def report(
    source: FileName,
    *,
    groups: Patterns | None = None,
    hide_source: bool = False,
    team_size: int = MORRIS_TEAM_SIZE,
    out: FileName | None = None,
) -> Findings:
    """The findings of a stored run, finished or not, or of a CSV file such as Morris's.

    Nothing is played, except the few matches that the report links to, if their replays are not there.
    `out` is an .html file for the report, or a folder. A run's own also gets its table. `groups`, such as
    {"aware": "*w"}, adds Morris's analysis. `team_size` is for scoring a CSV file that gives only survivors.
    """
    if cure := _NOT_RESULTS.get(Path(source).suffix.lower()):
        raise InputError(f"This is neither a run nor a CSV file. {cure}", file=source)
    if not is_run(source):
        plan, records = as_run(
            Path(source), read_matches(Path(source), whole_number("team_size", team_size, least=1))
        )
        tally = _tally(plan, records, groups, hide_source)
        findings = judge(tally, len(records))
        if out is not None:
            write_report(findings, tally, lambda _: None, _make_room(Path(out), None))
        return findings

    with StoredRun(source) as run:
        if not run.count():
            raise InputError("This run has no matches yet.", file=source)
        tally = _tally(run.plan, run.records(), groups, hide_source)
        findings = judge(tally, count_matches(run.plan))
        if out is not None:
            page = _make_room(Path(out), run.path)
            shown = exhibit(run, findings, page, hide_source=tally.plan.hide_source)
            write_report(findings, tally, run.level, page, shown)
            if page.parent.samefile(run.path.parent):
                write_table(run, page.with_name(TABLE))
        return findings


def is_run(source: FileName) -> bool:
    """Rather than a CSV file."""
    return Path(source).is_dir() or Path(source).suffix.lower() in _DATABASE_SUFFIXES


def page_in(out: Path) -> Path:
    return out if out.suffix.lower() in (".html", ".htm") else out / REPORT


def _tally(plan: Plan, records: Iterable[Record], groups: Patterns | None, hide_source: bool) -> Tally:
    wishes = {
        "groups": resolve_groups(groups, plan.names) if groups else plan.groups,
        "hide_source": hide_source or plan.hide_source,
    }
    tally = Tally(plan.model_copy(update=wishes))
    for record in records:
        tally.add(record)
    return tally


def _make_room(out: Path, database: Path | None) -> Path:
    """Where the page goes. Another run's files are never overwritten."""
    page = page_in(out)
    neighbour = page.with_name(DATABASE)
    if page.name == REPORT and is_file(neighbour) and not (database and neighbour.samefile(database)):
        raise InputError("This folder holds another run. Give --out another name.", file=page.parent)
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write there: {error.strerror}.", file=page.parent) from None
    return page
