"""Putting the report together."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fieldcraft.core.files import write_whole
from fieldcraft.lab.analysis.findings import Findings, Standings
from fieldcraft.lab.analysis.scenes import MAPS_DRAWN
from fieldcraft.lab.analysis.tally import CaseTally, Tally
from fieldcraft.lab.pages.rendering import render
from fieldcraft.lab.planning.plan import Case, Plan
from fieldcraft.lab.planning.schedule import count_matches
from fieldcraft.lab.reporting import pictures, tables
from fieldcraft.lab.reporting.exhibits import Exhibit
from fieldcraft.maps.level import Level

CASES_IN_FULL = 16  # later ones get no pictures and no listings, which would make the page slow to open
MOST_MEETINGS = 200  # listed for one case

_TEMPLATE = Path(__file__).with_name("templates") / "report.html"


def write_report(
    findings: Findings,
    tally: Tally,
    atlas: Callable[[int], Level | None],
    path: Path,
    exhibits: Sequence[Exhibit] = (),
) -> None:
    plan = tally.plan
    levels = {number: level for number in range(min(len(plan.maps), MAPS_DRAWN)) if (level := atlas(number))}
    begun = [
        (number, case, counts)
        for number, (case, counts) in enumerate(zip(plan.cases, tally.cases, strict=True))
        if counts.scoreboard.matches
    ]
    cases = [
        _view(plan, standings, case, counts, levels, in_full=place < CASES_IN_FULL)
        | {"exhibits": [shown for shown in exhibits if shown.case == number]}
        for place, (standings, (number, case, counts)) in enumerate(zip(findings.cases, begun, strict=True))
    ]
    page = render(
        _TEMPLATE,
        findings=findings,
        plan=plan,
        planned=count_matches(plan),
        match=tally.only,
        cases=cases,
        maps_drawn=MAPS_DRAWN,
        most_meetings=MOST_MEETINGS,
    )
    write_whole(path, page.encode(errors="replace"))


def _view(
    plan: Plan,
    standings: Standings,
    case: Case,
    counts: CaseTally,
    levels: dict[int, Level],
    *,
    in_full: bool,
) -> dict[str, object]:
    names, board = plan.names, counts.scoreboard
    order = list(
        dict.fromkeys([*(names.index(rank.name) for rank in standings.ranking), *sorted(board.played)])
    )
    shown = order if in_full and not plan.hide_source else []
    overrides = {
        names[bot]: dict(recipe.overrides) | case.params.get(bot, {})
        for bot in shown
        if (recipe := plan.entrants[bot].recipe)
    }
    return {
        "standings": standings,
        "bots": [names[bot] for bot in order],
        "measure": counts.sheet.measure,
        "wins": tables.win_matrix(standings),
        "scores": tables.score_matrix(standings, counts.sheet, names),
        "sides": tables.side_matrices(standings),
        "maps": tables.map_matrix(standings),
        "series": in_full and pictures.draw_series(counts.scenes, names, order),
        "deaths": in_full and pictures.draw_deaths(counts.scenes, names, levels),
        "regression": in_full and standings.groups and pictures.draw_regression(standings.groups),
        "listings": {
            names[bot]: files
            for bot in shown
            if (files := tables.listing(plan.entrants[bot], board.fired[bot]))
        },
        "settings": case.settings,
        "params": {name: values for name, values in overrides.items() if values},
    }
