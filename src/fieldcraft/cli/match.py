"""`fieldcraft match`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import HideReplaySource, MapReaderFlags, SettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.result_tables import line_counts_as_json, print_line_counts
from fieldcraft.cli.run_status import print_report_path
from fieldcraft.cli.terminal import print_json, print_summary, print_text
from fieldcraft.core.errors import InputError


@expand_flag_groups
def match(
    bots: Annotated[list[str], Argument(metavar="BOT BOT...", help=f"One for each team. {options.BOT_HELP}")],
    maps: Annotated[list[str] | None, Option("--map", metavar="MAP", help=options.MAP_HELP)] = None,
    *,
    map_reader: MapReaderFlags,
    seed: options.Seed = 0,
    game: options.Game = None,
    settings: SettingsFlags,
    explain: Annotated[
        int | None,
        Option(
            metavar="BOT_INDEX", help="Print each change in what one bot does, and why. Bots count from 0."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Store the match and its report there.")
    ] = None,
    replay: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Record it as a page, which opens on the bot of --explain."),
    ] = None,
    hide_source: HideReplaySource = False,
    lines: options.Lines = False,
    json: options.Json = False,
) -> None:
    """Play one match."""
    if maps and len(maps) > 1:
        raise InputError("A match is played on one map. Use `compare` for several.")
    if hide_source and not (replay or out):
        raise InputError("--hide-source is for what is written. Add --replay FILE.html or --out FOLDER.")
    values = settings.merged_settings()
    levels = map_reader.load(maps, game)
    loaded = options.load_bots(bots, game)
    # Imported only now, so that bad input is refused without loading Numba.
    from fieldcraft.games.protocol import as_external
    from fieldcraft.games.results import summarise_match
    from fieldcraft.lab.match import set_up_match
    from fieldcraft.lab.run.single_match import run_match
    from fieldcraft.replay.file import page_path

    page = replay and page_path(replay)  # before anything is played or stored
    with progress_bar("Playing"):
        spec = set_up_match(loaded, levels[0] if levels else None, seed, game, values)
        result, decisions = run_match(spec, explain=explain, out=out, replay=page, hide_source=hide_source)

    if explain is not None and not decisions and as_external(spec.arena.game):
        print_text(f'The game\'s frames give no "line" of a bot file for bot {explain}.', file=sys.stderr)
    if json:
        facts = {"bots": result.bots} | {
            key: value for key, value in asdict(result).items() if key != "fired"
        }
        facts |= {"fired": line_counts_as_json(loaded, result.fired)} if lines else {}
        print_json(facts | ({"decisions": list(map(asdict, decisions))} if decisions else {}))
        return
    for decision in decisions:
        print_text(str(decision))
    if decisions:
        print_text()
    print_summary(summarise_match(result))
    if lines:
        print_line_counts(loaded, result.fired)
    print_report_path(out)
    if replay is not None:
        print_text(f"\nThe replay is {replay}")
