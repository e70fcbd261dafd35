"""`fieldcraft compare`."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Exit, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import MapReaderFlags, RunFlags, ScheduleFlags, SettingsFlags, expand_flag_groups
from fieldcraft.cli.result_tables import (
    line_counts_as_json,
    print_line_counts,
)
from fieldcraft.cli.run_status import print_report_path, showing_progress
from fieldcraft.cli.terminal import print_json, print_summary


@expand_flag_groups
def compare(
    a: Annotated[str, Argument(metavar="A", help=options.BOT_HELP)],
    b: Annotated[str, Argument(metavar="B", help="The bot to compare it with.")],
    *,
    schedule: ScheduleFlags,
    stop_early: Annotated[bool, Option("--stop-early", help="Stop as soon as the verdict is sure.")] = False,
    margin: Annotated[
        float | None,
        Option(
            metavar="M",
            help="With --stop-early, also stop once A surely scores within M of 0.5, such as 0.05.",
        ),
    ] = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 1 if A is surely worse than B, as a check for CI.")
    ] = False,
    seed: options.Seed = 0,
    game: options.Game = None,
    settings: SettingsFlags,
    map_reader: MapReaderFlags,
    run: RunFlags,
    lines: options.Lines = False,
    json: options.Json = False,
) -> None:
    """Find out which of two bots is better, by how much and how surely."""
    arguments = dict[str, Any](
        settings=settings.merged_settings(), **schedule.arguments(map_reader, game), **run.arguments()
    )
    first, second = options.load_bots([a, b], game)
    from fieldcraft.lab import comparison  # only now, so that bad input is refused without loading Numba

    with showing_progress(run.out) as progress:
        result = comparison.compare(
            first,
            second,
            seed=seed,
            game=game,
            stop_early=stop_early,
            margin=margin,
            progress=progress,
            **arguments,
        )
    if json:
        facts = {key: value for key, value in asdict(result).items() if key != "fired"}
        print_json(facts | ({"fired": line_counts_as_json([first, second], result.fired)} if lines else {}))
    else:
        print_summary(comparison.summarise_comparison(result))
        if lines:
            print_line_counts([first, second], result.fired)
        print_report_path(run.out)
    if fail_if_worse and result.verdict == "b":
        raise Exit(options.WORSE)
