"""Results as the terminal shows them: the findings of a run, and the line counts of `--lines`."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcraft.cli.run_status import print_report_path
from fieldcraft.cli.terminal import (
    print_json,
    print_summary,
    print_table,
    print_text,
)

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.lab.architectures import BotMeasures
    from fieldcraft.lab.stats.findings import Findings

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
    from fieldcraft.lab.stats.findings import summarise_findings

    print_summary(summarise_findings(findings))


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
