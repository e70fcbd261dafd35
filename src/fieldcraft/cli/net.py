"""`fieldcraft net`: compare overlays on one workload."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fieldcraft.cli import options
from fieldcraft.cli.options import BasicSettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.lab.netbench.comparison import OverlayComparison

_OVERLAY_HELP = (
    "psense, bubblestorm, server, ideal or file.py:Class, or name=any. By default the first three."
)
_WORKLOAD_HELP = "waypoint, poi, crowd, bots or a trace in CSV."
_BOT_HELP = "A team's bot, for the workload bots; dragon by default. Repeatable."
_SEEDS_HELP = "How many seeds to run, from --seed up, for intervals; or that number for each of --peers."
_SWEEP_HELP = "Run with each of these values of a setting. Repeatable: every combination runs."
_OUT_HELP = "Store the runs, results.csv and report.html in a folder, or write only the report."
_WORKERS_HELP = "Threads. Default: one per core, or 1 with a Python overlay or over 2,000 peers."
_RUN_FIELDS = ("overlay", "peers", "seed", "settings", "game_seconds", "sim_seconds", "recovery")
_COMMON_KEYS = dict.fromkeys(
    ("recall", "precision", "neighbours", "bytes_up")
)  # JSON keys; null with no network


@expand_flag_groups
def net(
    overlay: Annotated[list[str] | None, Option(metavar="A,B,...", help=_OVERLAY_HELP)] = None,
    peers: Annotated[list[str] | None, Option(metavar="N,N,...", help="Populations; 100 by default.")] = None,
    workload: Annotated[str, Option(metavar="NAME|FILE", help=_WORKLOAD_HELP)] = "waypoint",
    bot: Annotated[list[str] | None, Option("--bot", metavar="BOT", help=_BOT_HELP)] = None,
    live: Annotated[
        bool, Option("--live", help="Let the bots play over each overlay, and not replay one recorded match.")
    ] = False,
    *,
    seed: options.Seed = 0,
    seeds: Annotated[str, Option(metavar="N|N,N,...", help=_SEEDS_HELP)] = "1",
    settings: BasicSettingsFlags,
    sweep: Annotated[list[str] | None, Option(metavar="NAME=A,B,...", help=_SWEEP_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="FOLDER|FILE.html", help=_OUT_HELP)] = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue the comparison in --out, or start it.")
    ] = False,
    workers: Annotated[int | None, Option(metavar="N", help=_WORKERS_HELP)] = None,
    save_trace: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the workload as a trace.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Run overlays on the same workload, and compare what peers know and what that costs.

    In --set and --sweep, a name such as server.network_round is for that overlay alone.
    """
    values = settings.merged_settings()
    links = [f"link={values.pop('link')}"] if "," in (settings.link or "") else []
    axes = _parse_sweeps([*links, *(sweep or ())])
    counts = _parse_counts("--peers", peers, "100,1000") if peers else None
    page = out if out and out.suffix.casefold() == ".html" else None
    folder = None if page else out
    if folder and folder.suffix[1:].isalpha() and not folder.is_dir():
        raise InputError("--out takes a folder, or a name that ends in .html.", file=out)
    if save_trace and save_trace.suffix.casefold() != ".csv":
        raise InputError("--save-trace takes a name that ends in .csv.", file=save_trace)
    for path in filter(None, (page, save_trace)):
        if not path.parent.is_dir():
            raise InputError("Its folder does not exist. Make that first.", file=path)

    from fieldcraft.lab.netbench.comparison import compare_overlays
    from fieldcraft.lab.store.run_folder import REPORT_FILE

    with progress_bar("Simulating", "Run") as progress:
        comparison = compare_overlays(
            *_split_commas(overlay),
            peers=counts,
            workload=workload,
            bots=options.load_bots(bot or (), None),
            live=live,
            seed=seed,
            seeds=_parse_counts("--seeds", [seeds], "10"),
            settings=values,
            sweep=axes,
            save_trace=save_trace,
            workers=workers,
            out=folder,
            resume=resume,
            progress=progress,
        )
        if page:
            comparison.save_report(page)
    print_comparison(comparison, [folder / REPORT_FILE if folder else page, save_trace], json=json)


def print_comparison(comparison: "OverlayComparison", written: list[Path | None], *, json: bool) -> None:
    """Print a comparison as JSON, or else its summary and the files that were `written`."""
    if json:
        print_json(_as_json(comparison))
        return
    print_text(comparison.summary)
    for index, path in enumerate(filter(None, written)):
        print_text("\n" * (index == 0) + f"Wrote {path}")


def _split_commas(flags: list[str] | None) -> list[str]:
    return [item.strip() for flag in flags or () for item in flag.split(",") if item.strip()]


def _parse_counts(flag: str, texts: list[str], example: str) -> list[int]:
    for text in _split_commas(texts) or [""]:
        if not text.isdecimal() or text.startswith("0"):  # "1,000" splits into "1" and "000"
            raise InputError(f"{flag} takes whole numbers from 1, such as {example}, not '{text}'.")
    return list(map(int, _split_commas(texts)))


def _parse_sweeps(texts: list[str]) -> dict[str, list[object]]:
    """The values in texts such as `uplink=128,256`. Each is read as --set would read it."""
    from fieldcraft.core.settings import parse_assignments

    axes: dict[str, list[object]] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        items = _split_commas([listed.strip().removeprefix("[").removesuffix("]")])
        if not (name.strip() and items):
            raise InputError(f"A sweep is given as NAME=A,B,..., such as uplink=128,256, not '{text}'.")
        for item in items:
            [(key, value)] = parse_assignments([f"{name}={item}"]).items()
            axes.setdefault(key, []).append(value)
    return axes


def _as_json(comparison: "OverlayComparison") -> dict[str, Any]:
    runs = [
        {name: getattr(run, name) for name in _RUN_FIELDS} | _COMMON_KEYS | dict(run.metrics)
        for run in comparison.runs
    ]
    return {
        "workload": comparison.workload,
        "link": comparison.settings.link,
        "seed": comparison.seed,
        "runs": runs,
        "averages": list(map(asdict, comparison.averages)),
    }
