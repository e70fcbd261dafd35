"""Results as the terminal shows them: the findings of a run, and the line counts of `--lines`."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcraft.cli.run_status import print_report_path
from fieldcraft.cli.terminal import (
    format_count,
    format_number,
    print_json,
    print_table,
    print_text,
    print_wide_table,
)

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.lab.architectures import BotMeasures
    from fieldcraft.lab.stats.findings import Contrast, Findings, SideAdvantage, Standings
    from fieldcraft.lab.stats.morris_anova import GroupAnalysis, Spread

_MAX_BOTS_IN_MATRIX = 12
_ARCHITECTURES_HEADER = (
    "",
    "Microseconds",
    "Agent bytes",
    "Shared bytes",
    "Lines",
    "Tokens",
    "Score",
    "95% interval",
)
_RANKING_HEADER = ("", "Bot", "Rating", "95% interval", "Score", "Won", "Drawn", "Lost", "Surely above")


def print_run_result(findings: "Findings", out: Path | None, *, as_json: bool) -> None:
    """Print the findings of a run that has just been played, and where its report is if `out` is given."""
    if as_json:
        print_json(findings_as_json(findings))
    else:
        print_findings(findings)
        print_report_path(out)


def print_architectures(findings: "Findings", out: Path | None, *, as_json: bool) -> None:
    """Print the findings of the study `wulffert-table`, and then its table of architectures."""
    from fieldcraft.lab.architectures import measure_architectures

    architectures = measure_architectures(findings)
    if as_json:
        print_json(findings_as_json(findings) | {"architectures": list(map(asdict, architectures))})
        return
    print_findings(findings)
    for title, bots in (
        ("The strategy", [each.before for each in architectures]),
        ("With the new ability", [each.after for each in architectures]),
    ):
        print_text(f"\n{title}")
        rows = [(each.name, *_bot_cells(bot)) for each, bot in zip(architectures, bots, strict=True)]
        print_table([_ARCHITECTURES_HEADER, *rows], right_from=1)
    print_text("\nThe edit that adds the ability")
    edits = [(each.name, *map(str, astuple(each.edit))) for each in architectures]
    print_table([("", "Places", "Lines", "Tokens"), *edits], right_from=1)
    print_report_path(out)


def _bot_cells(bot: "BotMeasures") -> tuple[str, ...]:
    sizes = (f"{size:,}" for size in (bot.agent_bytes, bot.workspace_bytes, bot.lines, bot.tokens))
    low, high = bot.interval
    return f"{bot.microseconds.mean:.2f}", *sizes, f"{bot.score:.1%}", f"{100 * low:.1f} to {100 * high:.1f}"


def findings_as_json(findings: "Findings") -> dict[str, Any]:
    """The findings for --json. The first case's ranking and ANOVA are repeated at the top level."""
    facts = asdict(findings)
    first = facts["cases"][0]
    anova = {"anova": first["groups"]["anova"]} if first["groups"] else {}
    return {"ranking": first["ranking"]} | anova | facts


def print_findings(findings: "Findings") -> None:
    """Print the verdict, each case's tables, the differences between cases, and any forfeits."""
    print_text(str(findings))
    if not findings.finished:
        print_text("The run is unfinished, so this is provisional.")
    for case in findings.cases:
        if case.name:
            print_text(f"\n{case.name}")
        if findings.cases[1:]:
            print_text(f"  {case}")
        _print_case(case, with_matrix=not findings.cases[1:])
    for (bot, baseline), contrasts in groupby(findings.contrasts, attrgetter("bot", "baseline")):
        print_text(f"\nChanges of score for {bot}, in percentage points, from {baseline}")
        print_table(map(_contrast_row, contrasts), right_from=1)
    if findings.forfeits:
        print_text("\nForfeits")
        print_table([(name, reason.partition("\n")[0]) for name, reason in findings.forfeits.items()])
    seconds = format_work_time(findings.sim_seconds, findings.bot_ticks)
    work = f" in {seconds}; digest {findings.digest}" if findings.digest else ""
    print_text(f"\n  {findings.matches:,} match{'es' * (findings.matches != 1)}{work}")


def print_lopsided_maps(sides: Sequence["SideAdvantage"]) -> None:
    """Point out the maps that significantly favour one side, if there are any."""
    from fieldcraft.lab.stats.summary_text import describe_lopsided_maps

    if sentences := describe_lopsided_maps(sides):
        print_text()
        for sentence in (*sentences, "Every bot plays both sides, so that favours no bot."):
            print_text(f"  {sentence}")


def format_work_time(seconds: float, bot_ticks: int) -> str:
    """An external game counts no bot-ticks, and is timed by the clock."""
    return f"{seconds:.2f} CPU seconds" if bot_ticks or not seconds else f"{seconds:.2f} seconds of matches"


def line_counts_as_json(
    bots: Sequence["Bot"], fired: Sequence[Sequence[int]]
) -> list[list[dict[str, object]]]:
    """For --json: how often each line of each bot fired."""
    return [
        [
            {"file": line.file, "line": line.number, "count": count}
            for line, count in zip(bot.lines, counts, strict=True)
        ]
        for bot, counts in zip(bots, fired, strict=True)
    ]


def print_line_counts(bots: Sequence["Bot"], fired: Sequence[Sequence[int]]) -> None:
    """Print each bot's lines, with how often each fired."""
    from fieldcraft.games.protocol import as_external
    from fieldcraft.games.registry import game_of

    for bot, counts in zip(bots, fired, strict=True):
        file = None
        if bot.lines and not any(counts) and as_external(game_of(bot)):
            print_text(f'\n{bot.name}: no line fired, or the game does not send "fired".')
            continue
        for line, count in zip(bot.lines, counts, strict=True):
            if file != (file := line.file):
                print_text(f"\n{bot.name} ({Path(file).name})\n  {'fired':>9}  line")
            text = line.text.partition("#")[0].expandtabs(4).rstrip()
            print_text(f"  {f'{count:,}' if count else 'never':>9}  {line.number:>4}  {text}")


def _contrast_row(contrast: "Contrast") -> tuple[str, ...]:
    change, low, high = (f"{100 * share:+.1f}" for share in (contrast.difference, *contrast.interval))
    verdict = {"a": "higher", "b": "lower"}.get(contrast.verdict, "undecided")
    return contrast.case, change, f"({low} to {high})", verdict


def _print_case(case: "Standings", *, with_matrix: bool) -> None:
    if case.meetings[1:]:
        rows = [
            (
                *(place, rank.name, f"{round(rank.rating):+}"),
                *("{:+} to {:+}".format(*map(round, rank.interval)), f"{rank.score:.1%}"),
                *(f"{count:,}" for count in (rank.wins, rank.draws, rank.matches - rank.wins - rank.draws)),
                format_count(len(rank.above), "bot"),
            )
            for place, rank in enumerate(case.ranking, 1)
        ]
        print_text()
        print_table([_RANKING_HEADER, *rows], right_from=2)
        if with_matrix:
            _print_head_to_head(case)
    for a, b, c in case.cycles:
        print_text(f"\n  A cycle: {a} beats {b}, {b} beats {c}, and {c} beats {a}.")
    print_lopsided_maps(case.side_advantage)
    if case.leaders and not case.meetings:
        _print_leaders(case)
    if case.groups:
        _print_anova(case.groups)


def _print_head_to_head(case: "Standings") -> None:
    cells = {}
    for meeting in case.meetings:
        if len(meeting.against) == 1:
            mark = " " if meeting.verdict == "undecided" else "*"
            cells[meeting.bot, meeting.against[0]] = f"{meeting.score:.0%}{mark}"
            cells[meeting.against[0], meeting.bot] = f"{1 - meeting.score:.0%}{mark}"
    names = [rank.name for rank in case.ranking]
    if cells and len(names) <= _MAX_BOTS_IN_MATRIX and not case.challenge:
        header = ("", "Against", *(f"{place} " for place in range(1, len(names) + 1)))
        rows = [(place, a, *(cells.get((a, b), "") for b in names)) for place, a in enumerate(names, 1)]
        print_text()
        print_table([header, *rows], right_from=2)
        print_text("  * marks a verdict, corrected for the number of comparisons.")


def _print_leaders(case: "Standings") -> None:
    """For self-play, which has no verdict: how well each result column predicts the winner."""
    bot, columns = next(iter(case.columns.items()))
    rows = [
        (
            name.replace("_", " "),
            format_number(columns[name].mean),
            "{:.0%} ({:.0%} to {:.0%})".format(case.leaders[name].score, *case.leaders[name].interval),
        )
        for name in columns
        if name in case.leaders
    ]
    print_text()
    print_wide_table([(bot, "Mean", "The team with most won"), *rows])


def _print_anova(analysis: "GroupAnalysis") -> None:
    def cells(spread: "Spread | None") -> tuple[str, ...]:
        if spread is None:
            return "", "", ""
        deviation = "" if spread.deviation is None else f"{spread.deviation:.2f}"
        return f"{spread.mean:.2f}", deviation, f"{spread.count:,}"

    rows = []
    for group, spread in analysis.groups.items():
        rows.append((group, *cells(spread)))
        rows += [
            (f"  {name}", *cells(bot.as_first_team))
            for name, bot in analysis.bots.items()
            if bot.group == group
        ]
    print_text()
    print_table([(f"{analysis.measure} as first team", "Mean", "Deviation", "Matches"), *rows], right_from=1)
    anova = analysis.anova
    test = "no score varies within a group"
    if anova.p is not None:
        test = f"F{anova.freedom} = {anova.f:.3f}, p {'< 0.001' if anova.p < 0.001 else f'= {anova.p:.3f}'}"
    totals = ", ".join(f"{total:.2f} as team {side}" for side, total in enumerate(analysis.mean_totals))
    facts = [("ANOVA", test), ("Mean total per bot", totals)]
    if slopes := [f"{group} {slope:+.2f}" for group, (slope, _) in analysis.regressions.items()]:
        facts.append(("Score per condition", ", ".join(slopes)))
    if share := analysis.first_against_rest:
        points = "{:.1%} of the points (95% interval {:.1%} to {:.1%})".format(share.score, *share.interval)
        facts.append(("Head to head", f"{next(iter(analysis.groups))} takes {points}"))
    print_text()
    print_table(facts)
