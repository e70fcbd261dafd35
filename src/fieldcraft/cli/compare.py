"""`fieldcraft compare`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.firings import firings_as_json, say_firings
from fieldcraft.cli.terminal import counted, say, say_json, say_table, working

if TYPE_CHECKING:
    from fieldcraft.lab.comparison import Comparison

_MOST_MAPS_SHOWN = 16


def compare(
    a: Annotated[str, Argument(metavar="A", help=options.BOT_HELP)],
    b: Annotated[str, Argument(metavar="B", help="The bot to compare it with.")],
    maps: Annotated[
        list[str] | None, Option("--map", metavar="MAP", help=f"{options.MAP_HELP} Repeatable.")
    ] = None,
    walls: options.Walls = None,
    floor: options.Floor = None,
    inside: options.Inside = None,
    level: options.LevelName = None,
    heightmap: options.Heightmap = None,
    generate: Annotated[
        int, Option(metavar="N", help="Play on N generated maps instead.", show_default=False)
    ] = 0,
    pairs: Annotated[
        int | None, Option(metavar="N", help="Pairs of matches on each map: 200, or 20 if generated.")
    ] = None,
    seed: options.Seed = 0,
    game: options.Game = None,
    team_size: options.TeamSize = None,
    duration: options.Duration = None,
    bases: options.Bases = None,
    flag: options.Flag = None,
    settings_file: options.SettingsFile = None,
    assignments: options.Assignments = None,
    workers: Annotated[int | None, Option(metavar="N", help="Threads; by default one for each core.")] = None,
    lines: options.Lines = False,
    json: options.Json = False,
) -> None:
    """Find out which of two bots is better, by how much and how surely."""
    settings = options.gather_settings(settings_file, assignments, team_size, duration, bases, flag)
    levels = options.load_maps(maps, walls, floor, inside, level, heightmap)
    first, second = options.load_bots([a, b], game)
    from fieldcraft.lab import comparison  # only now, so that bad input is refused without loading Numba

    with working("Analysing the map") as progress:
        result = comparison.compare(
            first,
            second,
            maps=levels,
            generate=generate,
            pairs=pairs,
            seed=seed,
            game=game,
            settings=settings,
            workers=workers,
            progress=progress,
        )
    if json:
        facts = {key: value for key, value in asdict(result).items() if key != "fired"}
        say_json(facts | ({"fired": firings_as_json([first, second], result.fired)} if lines else {}))
        return
    _report(result)
    if lines:
        say_firings([first, second], result.fired)


def _report(result: "Comparison") -> None:
    (a, b), (first, second) = result.bots, result.side_wins
    say(f"{result}\n")
    say_table(
        [
            (
                "Matches",
                f"{result.matches:,} on {counted(len(result.maps), 'map')}, in pairs with the sides swapped",
            ),
            ("Wins", f"{a} {result.wins[0]:,}, {b} {result.wins[1]:,}, drawn {result.draws:,}"),
            ("By side", f"first {first:,}, second {second:,}"),
            ("Endings", ", ".join(f"{ending} {count:,}" for ending, count in result.endings.items())),
            ("Work", f"{result.bot_ticks:,} bot-ticks in {result.sim_seconds:.2f} CPU seconds"),
            ("Digest", result.digest),
        ]
    )
    if 1 < len(result.maps) <= _MOST_MAPS_SHOWN:
        say()
        say_table([("Map", a), *((row.name, f"{row.score:.1%}") for row in result.maps)], right_from=1)
