"""Write a run's report.html, either just after the run (`write_report`) or from stored results (`report`)."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName, write_atomically
from fieldcraft.core.report.render import render
from fieldcraft.core.settings import shown_settings
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.plan.groups import GroupPatterns, resolve_groups
from fieldcraft.lab.plan.model import RunPlan
from fieldcraft.lab.plan.schedule import count_matches
from fieldcraft.lab.report import charts, matrices
from fieldcraft.lab.report.exposed_source import warn_of_source_beside
from fieldcraft.lab.report.typical_matches import TypicalMatch, record_typical_matches
from fieldcraft.lab.stats.findings import Findings, Standings
from fieldcraft.lab.stats.intervals import Average
from fieldcraft.lab.stats.summary_text import describe_lopsided_maps, tied_for_first
from fieldcraft.lab.stats.totals import MAPS_DRAWN, RunTotals
from fieldcraft.lab.stats.verdicts import compute_findings
from fieldcraft.lab.store.csv_pairing import group_csv_matches
from fieldcraft.lab.store.protected_files import check_unprotected
from fieldcraft.lab.store.results_csv import read_results_csv, write_results_csv
from fieldcraft.lab.store.run_folder import CSV_FILE, DATABASE_FILE, OVERLAYS_FILE, REPORT_FILE, StoredRun
from fieldcraft.maps.level import Level
from fieldcraft.net.metric_formats import metric_formats

MORRIS_TEAM_SIZE = 5

_TEMPLATE = Path(__file__).with_name("templates") / "run_report.html"
_CASES_IN_FULL = 16  # later cases get no charts and no listings, which would make the page slow to open
_MAX_MEETINGS = 200  # listed for one case
_MAX_SIDES = 12  # maps whose side advantage is listed for one case
_DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db")
_ADVICE_BY_SUFFIX = {
    ".html": "Give the run's folder.",
    ".toml": "A study is played by `fieldcraft run`.",
    ".xlsx": "Save it as CSV.",
}


def report(
    source: FileName,
    *,
    groups: GroupPatterns | None = None,
    hide_source: bool = False,
    team_size: int = MORRIS_TEAM_SIZE,
    out: FileName | None = None,
) -> Findings:
    """Compute the findings of stored results, and write their HTML report if `out` is given.

    `source` is a run's folder, finished or not, or a CSV file of matches. `out` is an .html file or a folder;
    in the run's own folder, results.csv is written again too. `groups`, such as {"aware": "*w"}, sorts bots
    into groups by patterns on their names, and adds a comparison of the groups. `hide_source` keeps the bots'
    text out of the report, and warns of files beside it that hold the text. `team_size` is for counting kills
    from a CSV file that gives only survivors. No match is played, except to record the report's few replays.
    """
    path = Path(source)
    if advice := _ADVICE_BY_SUFFIX.get(path.suffix.lower()):
        raise InputError(f"This is neither a run nor a CSV file. {advice}", file=source)
    if not is_run(source):
        plan, match_groups = group_csv_matches(
            path, read_results_csv(path, whole_number("team_size", team_size, least=1))
        )
        totals = _empty_totals(plan, groups, hide_source)
        for match_group in match_groups:
            totals.add_group(match_group)
        findings = compute_findings(totals, totals.matches)
        if out is not None:
            write_report(findings, totals, lambda _: None, prepare_report_path(Path(out), None))
        return findings

    with StoredRun(source) as run:
        if not run.count():
            raise InputError("This run has no matches yet.", file=source)
        totals = _empty_totals(run.plan, groups, hide_source)
        for record in run.records():
            totals.add(record)
        findings = compute_findings(totals, count_matches(run.plan))
        if out is not None:
            page = prepare_report_path(Path(out), run.path)
            typical = record_typical_matches(run, findings, page, hide_source=totals.plan.hide_source)
            write_report(findings, totals, run.level, page, typical)
            if _is_own_file(table := page.with_name(CSV_FILE), CSV_FILE, run.path):
                write_results_csv(run, table)
            if hide_source:
                warn_of_source_beside(page, run)
        return findings


def write_report(
    findings: Findings,
    totals: RunTotals,
    load_map: Callable[[int], Level | None],
    path: Path,
    typical_matches: Sequence[TypicalMatch] = (),
) -> None:
    """Write the report to `path`. `load_map` gives each of the run's maps by its number."""
    plan = totals.plan
    levels = {n: level for n in range(min(len(plan.maps), MAPS_DRAWN)) if (level := load_map(n))}
    begun = [number for number, case in enumerate(totals.cases) if case.scoreboard.matches]
    cases = [
        _case_context(totals, number, standings, levels, in_full=index < _CASES_IN_FULL)
        | {"typical_matches": [match for match in typical_matches if match.case == number]}
        for index, (number, standings) in enumerate(zip(begun, findings.cases, strict=True))
    ]
    page = render(
        _TEMPLATE,
        findings=findings,
        plan=plan,
        planned=count_matches(plan),
        match=totals.single_match,
        cases=cases,
        maps_drawn=MAPS_DRAWN,
        max_meetings=_MAX_MEETINGS,
        max_sides=_MAX_SIDES,
    )
    write_atomically(path, page.encode(errors="replace"))


def is_run(source: FileName) -> bool:
    """Whether `source` names a stored run, and not a CSV file."""
    return Path(source).is_dir() or Path(source).suffix.lower() in _DATABASE_SUFFIXES


def report_path(out: Path) -> Path:
    """The report's file, given that `out` is either that file or its folder."""
    return out if out.suffix.lower() in (".html", ".htm") else out / REPORT_FILE


def prepare_report_path(out: Path, database: Path | None) -> Path:
    """Create the report's folder, and return the report's file. `database` holds what it reports on.

    Of the files that belong to stored results, only the report of that database may be replaced.
    """
    page = report_path(out)
    if not _is_own_file(page, REPORT_FILE, database):
        check_unprotected(page)
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write there: {error.strerror}.", file=page.parent) from None
    return page


def _is_own_file(file: Path, name: str, database: Path | None) -> bool:
    """Whether `file` is the one called `name` in the folder of `database`. A renamed copy owns no files."""
    if database is None or database.name not in (DATABASE_FILE, OVERLAYS_FILE):
        return False
    return file.name == name and file.parent.is_dir() and file.parent.samefile(database.parent)


def _empty_totals(plan: RunPlan, groups: GroupPatterns | None, hide_source: bool) -> RunTotals:
    overrides = {
        "groups": resolve_groups(groups, plan.names) if groups else plan.groups,
        "hide_source": hide_source or plan.hide_source,
    }
    return RunTotals(plan.model_copy(update=overrides))


def _network_rows(match: MatchResult | None, standings: Standings) -> list[tuple[str, Average]]:
    """The label of each figure of the network, if there was one, and its value in the label's unit."""
    figures = (
        {key: Average(value, None) for key, value in match.network.items()} if match else standings.network
    )
    rows = []
    for metric in metric_formats(figures):
        if metric.needs is None or (metric.needs in figures and figures[metric.needs].mean > 0):
            figure = figures[metric.key]
            interval = figure.interval and (
                figure.interval[0] * metric.scale,
                figure.interval[1] * metric.scale,
            )
            rows.append((metric.label, Average(figure.mean * metric.scale, interval)))
    return rows


def _case_context(
    run: RunTotals, number: int, standings: Standings, levels: dict[int, Level], *, in_full: bool
) -> dict[str, object]:
    """The variable `case` of the template case.html."""
    plan, totals = run.plan, run.cases[number]
    names, board = plan.names, totals.scoreboard
    ranked = [names.index(rank.name) for rank in standings.ranking]
    order = list(dict.fromkeys([*ranked, *sorted(board.played)]))
    with_source = order if in_full and not plan.hide_source else []
    params = {
        names[bot]: dict(recipe.overrides) | plan.cases[number].params.get(bot, {})
        for bot in with_source
        if (recipe := plan.entrants[bot].recipe)
    }
    listings = {
        names[bot]: matrices.line_listing(plan.entrants[bot], board.fired[bot])
        for bot in with_source
        if any(board.fired[bot]) or not plan.external_game  # which need not count firings
    }
    return {
        "standings": standings,
        "leaders": tied_for_first(standings.ranking),
        "bots": [names[bot] for bot in order],
        "measure": totals.morris.measure,
        "head_to_head_matrix": matrices.head_to_head_matrix(standings),
        "measure_matrix": matrices.measure_matrix(standings, totals.morris, names),
        "side_matrices": matrices.side_matrices(standings),
        "lopsided_maps": describe_lopsided_maps(standings.side_advantage),
        "map_matrix": matrices.map_matrix(standings),
        "network": _network_rows(run.single_match, standings),
        "series_charts": in_full and charts.draw_series(totals.chart_data, names, order),
        "death_charts": in_full and charts.draw_deaths(totals.chart_data, names, levels),
        "regression_chart": in_full and standings.groups and charts.draw_regression(standings.groups),
        "listings": {name: files for name, files in listings.items() if files},
        "settings": shown_settings(plan.cases[number].settings),
        "params": {name: values for name, values in params.items() if values},
    }
