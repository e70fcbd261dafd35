"""`fieldcraft report`: analyse a stored run or a CSV file, and write its HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.result_tables import findings_as_json, print_findings
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.files import is_file


def report(
    source: Annotated[
        Path,
        Argument(metavar="RUN_OR_CSV", help="The folder of a run or of `net`, or a CSV file of matches."),
    ],
    groups: options.Groups = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE|FOLDER", help="Where to write the report. Default: the run's folder."),
    ] = None,
    hide_source: options.HideSource = False,
    team_size: Annotated[int, Option(metavar="N", help="Bots per team in a CSV file of survivors.")] = 5,
    json: options.Json = False,
) -> None:
    """Print the statistics of stored results, and write their HTML report."""
    patterns = options.parse_groups(groups)
    from fieldcraft.lab.report import run_report
    from fieldcraft.lab.store.run_folder import OVERLAYS_FILE

    folder = source.parent if source.name == OVERLAYS_FILE else source
    if is_file(folder / OVERLAYS_FILE):
        _report_overlays(folder, out or folder, json)
        return
    if out is None and run_report.is_run(source):
        out = source if source.is_dir() else source.parent
    with progress_bar("Reading"):
        findings = run_report.report(
            source, groups=patterns, hide_source=hide_source, team_size=team_size, out=out
        )
    if json:
        print_json(findings_as_json(findings))
    else:
        print_findings(findings)
        page = out and run_report.report_path(out)
        print_text(f"\nThe report is {page}" if page else "\nFor a report with more, add --out report.html")


def _report_overlays(folder: Path, out: Path, json: bool) -> None:
    """Report on a folder that `fieldcraft net` wrote."""
    from fieldcraft.cli.net import print_comparison
    from fieldcraft.lab.netbench.comparison import read_comparison
    from fieldcraft.lab.report.run_report import prepare_report_path
    from fieldcraft.lab.store.run_folder import OVERLAYS_FILE

    comparison = read_comparison(folder)
    page = prepare_report_path(out, folder / OVERLAYS_FILE)
    comparison.save_report(page)
    print_comparison(comparison, [page], json=json)
