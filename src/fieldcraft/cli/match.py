"""`fieldcraft match`."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.firings import firings_as_json, say_firings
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
    explain: Annotated[
        int | None,
        Option(metavar="BOT_INDEX", help="Trace one bot's plans. Bots count from 0, first team first."),
    ] = None,
    lines: options.Lines = False,
    json: options.Json = False,
) -> None:
    """Play one match."""
    if maps and len(maps) > 1:
        raise InputError("A match is played on one map. Use `compare` for several.")
    settings = options.gather_settings(settings_file, assignments, team_size, duration, bases, flag)
    levels = options.load_maps(maps, walls, floor, inside, level, heightmap)
    loaded = options.load_bots(bots, game)
    from fieldcraft.lab import tracing  # only now, so that bad input is refused without loading Numba
    from fieldcraft.lab.matches import play

    terms: dict[str, Any] = {
        "map": levels[0] if levels else None,
        "seed": seed,
        "game": game,
        "settings": settings,
    }
    with working("Playing"):
        decisions = None if explain is None else tracing.explain(*loaded, index=explain, **terms)
        result = play(*loaded, **terms)

    names = [bot.name for bot in loaded]
    if json:
        facts = {"bots": names} | {key: value for key, value in asdict(result).items() if key != "fired"}
        facts |= {"fired": firings_as_json(loaded, result.fired)} if lines else {}
        say_json(facts | ({"decisions": list(map(asdict, decisions))} if decisions else {}))
        return
    for decision in decisions or ():
        for place, reason in enumerate(decision.reasons or ["no plan"]):
            say(f"{'' if place else f'{decision.game_seconds:.1f} s':>8}  {reason}")
    if decisions:
        say()
    outcome = "A draw" if result.winner is None else f"{names[result.winner]} (team {result.winner}) wins"
    say(f"{outcome} by {result.ending} after {result.game_seconds:g} s.\n")
    rows = [(team, name, *result.teams[team].values()) for team, name in enumerate(names)]
    say_table([("team", "bot", *result.teams[0]), *rows], right_from=2)
    say(f"\n  Digest {result.digest}")
    if lines:
        say_firings(loaded, result.fired)
