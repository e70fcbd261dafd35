"""`fieldcraft report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.findings import findings_as_json, say_findings
from fieldcraft.cli.terminal import say, say_json, working


def report(
    source: Annotated[Path, Argument(metavar="RUN_OR_CSV", help="A run's folder, or a CSV file of matches.")],
    groups: options.Groups = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE|FOLDER", help="Where the HTML goes; by default, a run's own folder."),
    ] = None,
    hide_source: options.HideSource = False,
    team_size: Annotated[int, Option(metavar="N", help="Bots in each team, to score a CSV file by.")] = 5,
    json: options.Json = False,
) -> None:
    """Give the statistics and the report of stored results."""
    patterns = options.parse_groups(groups)
    from fieldcraft.lab.reporting import reports

    if out is None and reports.is_run(source):
        out = source if source.is_dir() else source.parent
    with working("Reading"):
        findings = reports.report(
            source, groups=patterns, hide_source=hide_source, team_size=team_size, out=out
        )
    if json:
        say_json(findings_as_json(findings))
    else:
        say_findings(findings)
        say(
            f"\nThe report is {reports.page_in(out)}"
            if out
            else "\nFor a report with more, add --out report.html"
        )
