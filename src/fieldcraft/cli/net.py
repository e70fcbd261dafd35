"""`fieldcraft net`: compare overlays on one workload."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fieldcraft.cli import options
from fieldcraft.cli.options import BasicSettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import format_count, print_json, print_table, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.lab.netbench.comparison import OverlayComparison

_OVERLAY_HELP = "psense, bubblestorm, server, ideal or file.py:Class. By default the first three."
_WORKLOAD_HELP = "waypoint, poi, crowd, bots or a trace in CSV."
_BOT_HELP = "A team's bot, for the workload bots; dragon by default. Repeatable."
_COMMON_KEYS = dict.fromkeys(
    ("recall", "precision", "neighbours", "bytes_up")
)  # JSON keys; null with no network


@expand_flag_groups
def net(
    overlay: Annotated[list[str] | None, Option(metavar="A,B,...", help=_OVERLAY_HELP)] = None,
    peers: Annotated[list[str] | None, Option(metavar="N,N,...", help="Populations; 100 by default.")] = None,
    workload: Annotated[str, Option(metavar="NAME|FILE", help=_WORKLOAD_HELP)] = "waypoint",
    bot: Annotated[list[str] | None, Option("--bot", metavar="BOT", help=_BOT_HELP)] = None,
    live: Annotated[bool, Option("--live", help="Let the bots play over each overlay, unrecorded.")] = False,
    *,
    seed: options.Seed = 0,
    settings: BasicSettingsFlags,
    out: Annotated[Path | None, Option(metavar="FILE.html", help="Write a report with charts.")] = None,
    save_trace: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the workload as a trace.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Run overlays on the same workload, and compare what peers know and what that costs."""
    values = settings.merged_settings()
    counts = [_parse_peers(text) for text in _split_commas(peers)] if peers else None
    for flag, path, ending in (("--out", out, ".html"), ("--save-trace", save_trace, ".csv")):
        if path and path.suffix.casefold() != ending:
            raise InputError(f"{flag} takes a name that ends in {ending}.", file=path)
        if path and not path.parent.is_dir():
            raise InputError("Its folder does not exist. Make that first.", file=path)

    from fieldcraft.lab.netbench.comparison import compare_overlays

    with progress_bar("Simulating"):
        comparison = compare_overlays(
            *_split_commas(overlay),
            peers=counts,
            workload=workload,
            bots=options.load_bots(bot or (), None),
            live=live,
            seed=seed,
            settings=values,
            save_trace=save_trace,
        )
        if out:
            comparison.save_report(out)
    if json:
        print_json(_summarise(comparison))
        return
    _print_tables(comparison)
    for index, path in enumerate(filter(None, (out, save_trace))):
        print_text("\n" * (index == 0) + f"Wrote {path}")


def _split_commas(flags: list[str] | None) -> list[str]:
    return [item.strip() for flag in flags or () for item in flag.split(",") if item.strip()]


def _parse_peers(text: str) -> int:
    if not text.isdecimal() or text.startswith("0"):  # "1,000" splits into "1" and "000"
        raise InputError(f"--peers takes whole numbers from 1, such as 100,1000, not '{text}'.")
    return int(text)


def _summarise(comparison: "OverlayComparison") -> dict[str, Any]:
    runs = [
        {name: getattr(run, name) for name in ("overlay", "peers", "game_seconds", "sim_seconds", "recovery")}
        | _COMMON_KEYS
        | dict(run.metrics)
        for run in comparison.runs
    ]
    return {
        "workload": comparison.workload,
        "link": comparison.settings.link,
        "seed": comparison.seed,
        "runs": runs,
    }


def _print_tables(comparison: "OverlayComparison") -> None:
    from fieldcraft.lab.netbench.results import by_population, describe_span, metric_rows

    span = describe_span(comparison.runs, comparison.settings.network_warm_up)
    print_text(f"{comparison.workload} on {comparison.settings.link}: {span}")
    for peers, runs in by_population(comparison.runs).items():
        print_text()
        print_table(
            [[format_count(peers, "peer"), *(run.overlay for run in runs)], *metric_rows(runs)], right_from=1
        )
