"""`fieldcraft tournament`."""

from typing import Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import MapReaderFlags, RunFlags, ScheduleFlags, SettingsFlags, expand_flag_groups
from fieldcraft.cli.result_tables import print_run_result
from fieldcraft.cli.run_status import showing_progress


@expand_flag_groups
def tournament(
    bots: Annotated[
        list[str], Argument(metavar="BOT...", help=f"{options.BOT_HELP} Or a pattern: 'class/*/team.bot'.")
    ],
    *,
    schedule: ScheduleFlags,
    teams: Annotated[int, Option(metavar="N", help="Teams in each match.")] = 2,
    challenger: Annotated[
        str | None, Option(metavar="BOT", help="Play only this bot against the others.")
    ] = None,
    groups: options.Groups = None,
    forfeit: Annotated[bool, Option("--forfeit", help="Let a broken bot forfeit, and play on.")] = False,
    bot_timeout: options.BotTimeout = None,
    allow_python: options.AllowPython = False,
    seed: options.Seed = 0,
    game: options.Game = None,
    settings: SettingsFlags,
    map_reader: MapReaderFlags,
    run: RunFlags,
    json: options.Json = False,
) -> None:
    """Play every bot against every other, and rate them."""
    arguments = dict[str, Any](
        settings=settings.merged_settings(), **schedule.arguments(map_reader, game), **run.arguments()
    )
    # Imported only now, so that bad input is refused without loading Numba.
    from fieldcraft.lab.tournament import tournament as play_tournament

    with showing_progress(run.out) as progress:
        findings = play_tournament(
            *bots,
            teams=teams,
            challenger=challenger,
            groups=options.parse_groups(groups),
            forfeit=forfeit,
            bot_timeout=bot_timeout,
            allow_python=allow_python,
            seed=seed,
            game=game,
            progress=progress,
            **arguments,
        )
    print_run_result(findings, run.out, as_json=json)
