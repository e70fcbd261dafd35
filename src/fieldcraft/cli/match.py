"""`fieldcraft match`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import say, say_json, say_table, working
from fieldcraft.core.errors import InputError


def match(
    bots: Annotated[list[str], Argument(metavar="BOT BOT...", help=f"One for each team. {options.BOT_HELP}")],
    maps: Annotated[list[str] | None, Option("--map", metavar="MAP", help=options.MAP_HELP)] = None,
    walls: options.Walls = None,
    floor: options.Floor = None,
    inside: options.Inside = None,
    level: options.LevelName = None,
    heightmap: options.Heightmap = None,
    seed: options.Seed = 0,
    game: options.Game = None,
    team_size: options.TeamSize = None,
    duration: options.Duration = None,
    bases: options.Bases = None,
    flag: options.Flag = None,
    settings_file: options.SettingsFile = None,
    assignments: options.Assignments = None,
    json: options.Json = False,
) -> None:
    """Play one match."""
    from fieldcraft.lab.matches import play

    if maps and len(maps) > 1:
        raise InputError("A match is played on one map. Use `compare` for several.")
    settings = options.gather_settings(settings_file, assignments, team_size, duration, bases, flag)
    loaded = options.load_bots(bots, game)
    levels = options.load_maps(maps, walls, floor, inside, level, heightmap)
    with working("Playing"):
        result = play(*loaded, map=levels[0] if levels else None, seed=seed, game=game, settings=settings)

    names = [bot.name for bot in loaded]
    if json:
        say_json({"bots": names} | asdict(result))
        return
    outcome = "A draw" if result.winner is None else f"{names[result.winner]} (team {result.winner}) wins"
    say(f"{outcome} by {result.ending} after {result.game_seconds:g} s.\n")
    rows = [(team, name, *result.teams[team].values()) for team, name in enumerate(names)]
    say_table([("team", "bot", *result.teams[0]), *rows], right_from=2)
    say(f"\n  Digest {result.digest}")
