"""Printing what `tournament`, `run` and `report` found."""

from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcraft.cli.running import say_stored
from fieldcraft.cli.terminal import counted, figure, say, say_json, say_table, say_wide_table

if TYPE_CHECKING:
    from fieldcraft.lab.analysis.findings import Contrast, Findings, Standings
    from fieldcraft.lab.analysis.morris import GroupAnalysis, Spread

_MOST_IN_MATRIX = 12


def present(findings: "Findings", out: Path | None, *, as_json: bool) -> None:
    """After a run, which is stored in `out` if that is given."""
    if as_json:
        say_json(findings_as_json(findings))
    else:
        say_findings(findings)
        say_stored(out)


def findings_as_json(findings: "Findings") -> dict[str, Any]:
    """The first case's ranking and ANOVA are also at the top, since most runs have only one."""
    facts = asdict(findings)
    first = facts["cases"][0]
    return (
        {"ranking": first["ranking"]}
        | ({"anova": first["groups"]["anova"]} if first["groups"] else {})
        | facts
    )


def say_findings(findings: "Findings") -> None:
    say(str(findings))
    if not findings.finished:
        say("The run is unfinished, so this is provisional.")
    for case in findings.cases:
        if case.name:
            say(f"\n{case.name}")
        if findings.cases[1:]:
            say(f"  {case}")
        _say_case(case, is_alone=not findings.cases[1:])
    for (bot, baseline), contrasts in groupby(findings.contrasts, attrgetter("bot", "baseline")):
        say(f"\nChanges of score for {bot}, in percentage points, from {baseline}")
        say_table(map(_contrast_row, contrasts), right_from=1)
    if findings.forfeits:
        say("\nForfeits")
        say_table([(name, reason.partition("\n")[0]) for name, reason in findings.forfeits.items()])
    work = f" in {findings.sim_seconds:.2f} CPU seconds; digest {findings.digest}" if findings.digest else ""
    say(f"\n  {findings.matches:,} match{'es' * (findings.matches != 1)}{work}")


def _contrast_row(contrast: "Contrast") -> tuple[str, ...]:
    change, low, high = (f"{100 * share:+.1f}" for share in (contrast.difference, *contrast.interval))
    return (
        contrast.case,
        change,
        f"({low} to {high})",
        {"a": "higher", "b": "lower"}.get(contrast.verdict, "undecided"),
    )


def _say_case(case: "Standings", *, is_alone: bool) -> None:
    if case.meetings[1:]:
        rows = [
            (
                *(place, rank.name, f"{round(rank.rating):+}"),
                *("{:+} to {:+}".format(*map(round, rank.interval)), f"{rank.score:.1%}"),
                *(f"{count:,}" for count in (rank.wins, rank.draws, rank.matches - rank.wins - rank.draws)),
                counted(len(rank.above), "bot"),
            )
            for place, rank in enumerate(case.ranking, 1)
        ]
        say()
        say_table(
            [("", "Bot", "Rating", "95% interval", "Score", "Won", "Drawn", "Lost", "Surely above"), *rows],
            right_from=2,
        )
        if is_alone:
            _say_matrix(case)
    for a, b, c in case.cycles:
        say(f"\n  A cycle: {a} beats {b}, {b} beats {c}, and {c} beats {a}.")
    if case.leaders and not case.meetings:
        _say_leaders(case)
    if case.groups:
        _say_groups(case.groups)


def _say_matrix(case: "Standings") -> None:
    cells = {}
    for meeting in case.meetings:
        if len(meeting.against) == 1:
            mark = " " if meeting.verdict == "undecided" else "*"
            cells[meeting.bot, meeting.against[0]] = f"{meeting.score:.0%}{mark}"
            cells[meeting.against[0], meeting.bot] = f"{1 - meeting.score:.0%}{mark}"
    names = [rank.name for rank in case.ranking]
    if cells and len(names) <= _MOST_IN_MATRIX and not case.challenge:
        header = ("", "Against", *(f"{place} " for place in range(1, len(names) + 1)))
        rows = [(place, a, *(cells.get((a, b), "") for b in names)) for place, a in enumerate(names, 1)]
        say()
        say_table([header, *rows], right_from=2)
        say("  * marks a verdict, corrected for the number of comparisons.")


def _say_leaders(case: "Standings") -> None:
    """Where a bot plays only itself, what is left to learn is what wins."""
    bot, columns = next(iter(case.columns.items()))
    rows = [
        (
            name.replace("_", " "),
            figure(columns[name].mean),
            "{:.0%} ({:.0%} to {:.0%})".format(case.leaders[name].score, *case.leaders[name].interval),
        )
        for name in columns
        if name in case.leaders
    ]
    say()
    say_wide_table([(bot, "Mean", "The team with most won"), *rows])


def _say_groups(analysis: "GroupAnalysis") -> None:
    def cells(spread: "Spread | None") -> tuple[str, ...]:
        if spread is None:
            return "", "", ""
        return (
            f"{spread.mean:.2f}",
            "" if spread.deviation is None else f"{spread.deviation:.2f}",
            f"{spread.count:,}",
        )

    rows = []
    for group, spread in analysis.groups.items():
        rows.append((group, *cells(spread)))
        rows += [
            (f"  {name}", *cells(bot.as_first_team))
            for name, bot in analysis.bots.items()
            if bot.group == group
        ]
    say()
    say_table([(f"{analysis.measure} as first team", "Mean", "Deviation", "Matches"), *rows], right_from=1)
    anova, totals = analysis.anova, enumerate(analysis.mean_totals)
    test = "no score varies within a group"
    if anova.p is not None:
        test = f"F{anova.freedom} = {anova.f:.3f}, p {'< 0.001' if anova.p < 0.001 else f'= {anova.p:.3f}'}"
    facts = [
        ("ANOVA", test),
        ("Mean total per bot", ", ".join(f"{total:.2f} as team {side}" for side, total in totals)),
    ]
    if slopes := [f"{group} {slope:+.2f}" for group, (slope, _) in analysis.regressions.items()]:
        facts.append(("Score per condition", ", ".join(slopes)))
    if share := analysis.first_against_rest:
        points = "{:.1%} of the points (95% interval {:.1%} to {:.1%})".format(share.score, *share.interval)
        facts.append(("Head to head", f"{next(iter(analysis.groups))} takes {points}"))
    say()
    say_table(facts)
