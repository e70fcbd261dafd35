"""The flags that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fieldcraft.cli.terminal import say
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.brains.vocabulary import Vocabulary
    from fieldcraft.maps.level import Level

BAD_INPUT = 2  # the exit status

BOT_HELP = "A bot file, a bundled bot's name, file.py:Class, or name=file."
MAP_HELP = "A map file, a bundled map's name, or a generated one's such as caves:7."

Game = Annotated[
    str | None, Option("--game", metavar="NAME", help="By default what the bots declare, else ctf.")
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same matches.")]
TeamSize = Annotated[int | None, Option("--team-size", metavar="N", help="Bots in each team.")]
Duration = Annotated[
    float | None, Option("--duration", metavar="SECONDS", help="The time limit, in game seconds.")
]
Bases = Annotated[
    list[str] | None, Option("--base", metavar="X,Y", help="Where a base is. Give it for each team.")
]
Flag = Annotated[str | None, Option("--flag", metavar="X,Y", help="Where the flag starts.")]
SettingsFile = Annotated[
    Path | None, Option("--settings", metavar="FILE", help="Read settings from a TOML file.")
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting; `list settings` shows them."),
]
Walls = Annotated[
    list[str] | None,
    Option(
        "--walls",
        metavar="WHAT",
        help="The map's walls: a layer, class, value, property, colour or tile ids. Repeatable.",
    ),
]
Floor = Annotated[
    list[str] | None,
    Option("--floor", metavar="WHAT", help="The map's only floor, named likewise. Repeatable."),
]
Inside = Annotated[
    str | None, Option("--inside", metavar="X,Y|MARKER", help="Keep only the piece of floor that holds this.")
]
LevelName = Annotated[
    str | None, Option("--level", metavar="NAME", help="A level or world of an LDtk project.")
]
Heightmap = Annotated[
    float | None,
    Option(
        "--heightmap", metavar="HEIGHT", help="Read a picture as heights: black is HEIGHT pixels above white."
    ),
]
VocabularyFile = Annotated[
    Path | None, Option("--vocabulary", metavar="FILE", help="The words of your own game, in TOML.")
]
Lines = Annotated[bool, Option("--lines", help="Show how often each line of each bot fired.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def gather_settings(
    file: Path | None,
    assignments: list[str] | None,
    team_size: int | None,
    duration: float | None,
    bases: list[str] | None,
    flag: str | None,
) -> dict[str, object]:
    """The file's settings, overridden by --set, overridden by the flags of their own."""
    from fieldcraft.core.settings import parse_assignments, read_settings

    if bases and len(bases) != 2:
        raise InputError("Give --base twice: once for each team.")
    flags = {
        "team_size": team_size,
        "duration": duration,
        "bases": [_point("--base", base) for base in bases] if bases else None,
        "flag": None if flag is None else _point("--flag", flag),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    return (read_settings(file) if file else {}) | parse_assignments(assignments or ()) | given


def load_bots(sources: Sequence[str], game: str | None) -> list["Bot"]:
    """Load each bot, and pass on its warnings."""
    from fieldcraft.api import load_bot

    bots = [load_bot(source, game=game) for source in sources]
    for warning in dict.fromkeys(warning for bot in bots for warning in bot.warnings):
        say(str(warning), file=sys.stderr)
    return bots


def load_vocabulary(file: Path | None, game: str | None) -> "Vocabulary | None":
    from fieldcraft.brains.vocabulary import Vocabulary

    if file and game:
        raise InputError("Give --game or --vocabulary, not both.")
    return Vocabulary.load(file) if file else None


def load_maps(
    sources: Sequence[str] | None,
    walls: list[str] | None,
    floor: list[str] | None,
    inside: str | None,
    level: str | None,
    heightmap: float | None,
) -> list["Level"]:
    """Load each map as the flags say. Without a map to apply to, they are an error."""
    from fieldcraft.maps.formats import load_map

    flags: dict[str, Any] = {
        "walls": walls,
        "floor": floor,
        "inside": inside,
        "level": level,
        "heightmap": heightmap,
    }
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    if given and not sources:
        raise InputError(f"--{next(iter(given))} says how to read a map. Name one with --map.")
    return [load_map(source, **given) for source in sources or ()]


def _point(flag: str, text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise InputError(f"{flag} takes X,Y, such as 12,30.5, not '{text}'.") from None
    return x, y
