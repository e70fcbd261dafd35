"""The flags that several commands share. A command takes a whole group of flags as one parameter:

@expand_flag_groups
def match(bots: list[str], *, settings: SettingsFlags, json: Json = False) -> None: ...
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Option

from fieldcraft.cli.outputs import check_outputs
from fieldcraft.cli.terminal import print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.brains.vocabulary import Vocabulary
    from fieldcraft.maps.level import Level

WORSE = 1  # the exit status of `compare --fail-if-worse` if the first bot is worse
BAD_INPUT = 2  # the exit status after any mistake in the input

BOT_HELP = "A .bot or .brain file, a bundled bot's name, file.py:Class, or name=file."
MAP_HELP = "A map file, a bundled map's name, or KIND:SEED for a generated map, such as caves:7."

Family = Annotated[
    str | None,
    Option("--family", metavar="NAME", help="The family of generated maps: standard (default) or varied."),
]

Game = Annotated[
    str | None,
    Option(
        "--game",
        metavar="NAME",
        help="A game's name, file.py:Class or file.toml. Default: the bots' game, or ctf.",
    ),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The random seed. The same seed repeats a result.")]
VocabularyFile = Annotated[
    Path | None, Option("--vocabulary", metavar="FILE", help="Your own game's vocabulary, in TOML.")
]
Lines = Annotated[bool, Option("--lines", help="Show how often each line of each bot fired.")]
Groups = Annotated[
    list[str] | None,
    Option("--group", metavar="NAME=PATTERN", help="Group bots for an ANOVA, as in 'aware=*w'. Repeatable."),
]
AllowPython = Annotated[
    bool,
    Option(
        "--allow-python",
        help="Allow Python files, and a study's external game. They run with all your permissions.",
    ),
]
BotTimeout = Annotated[
    float | None,
    Option(
        "--bot-timeout",
        metavar="SECONDS",
        help="The limit on one call of a Python bot. Default: 10 if bots may forfeit, or else none.",
    ),
]
HideSource = Annotated[bool, Option("--hide-source", help="Keep the bots' text out of the report.")]
HideReplaySource = Annotated[
    bool, Option("--hide-source", help="Keep the bots' text and decision traces out of the replay.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


@dataclass(frozen=True)
class MapReaderFlags:
    """The flags that say how to read a map file. The fields are the arguments of `load_map`."""

    walls: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT", help="Walls: a layer, class, value, property, colour or tile ids. Repeatable."
        ),
    ] = None
    floor: Annotated[
        list[str] | None, Option(metavar="WHAT", help="Only this is floor; see --walls. Repeatable.")
    ] = None
    inside: Annotated[
        str | None, Option(metavar="X,Y|MARKER", help="Keep only the floor connected to this place.")
    ] = None
    level: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A level or world of an LDtk project, or depth=N. Repeatable."),
    ] = None
    heightmap: Annotated[
        float | None,
        Option(metavar="HEIGHT", help="Read a picture as heights: black is HEIGHT pixels above white."),
    ] = None
    see_through: Annotated[
        list[str] | None,
        Option(metavar="WHAT", help="Blocks walking but not sight, like water; see --walls. Repeatable."),
    ] = None
    heights: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="Keep the part of a navigation mesh at these heights.")
    ] = None

    def load(self, sources: Sequence[str] | None, game: str | None = None) -> list["Level"]:
        """Load each map with these flags, for the game of --game. A flag without any map is an error."""
        from fieldcraft.maps.load_save import load_map
        from fieldcraft.maps.wall_selection import flag_name

        given = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        if given and not sources:
            raise InputError(f"{flag_name(next(iter(given)))} says how to read a map. Name one with --map.")
        if sources and game:
            from fieldcraft.games.registry import names_external_game

            if names_external_game(game):
                from fieldcraft.games.external.files import load_map_file

                return [load_map_file(source, given) for source in sources]
        return [load_map(source, **given) for source in sources or ()]


@dataclass(frozen=True)
class BasicSettingsFlags:
    """The flags for settings that both a game and a network benchmark have."""

    duration: Annotated[float | None, Option(metavar="SECONDS", help="The limit on game time.")] = None
    link: Annotated[
        str | None,
        Option(metavar="NAME", help="The link model: lan, regional, global-2011, dsl-2008 or bad-wifi."),
    ] = None
    settings_file: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="Read settings from a TOML file.")
    ] = None
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="Change a setting; `list settings --game NAME` shows all."
        ),
    ] = None

    def merged_settings(self) -> dict[str, object]:
        """Merge the settings. Flags such as --duration override --set, which overrides --settings."""
        from fieldcraft.core.settings import parse_assignments, read_settings

        from_file = read_settings(self.settings_file) if self.settings_file else {}
        given = {name: value for name, value in self._dedicated_flags().items() if value is not None}
        return from_file | parse_assignments(self.assignments or ()) | given

    def _dedicated_flags(self) -> dict[str, object]:
        return {"duration": self.duration, "link": self.link}


@dataclass(frozen=True)
class RealTimeSettingsFlags(BasicSettingsFlags):
    """The flags for the settings of a run on real sockets, which has no link model."""

    link: str | None = field(default=None, init=False)


@dataclass(frozen=True)
class SettingsFlags(BasicSettingsFlags):
    """The flags for a game's settings."""

    overlay: Annotated[
        str | None,
        Option(metavar="NAME", help="Play over this overlay: psense, bubblestorm, server or file.py:Class."),
    ] = None
    team_size: Annotated[int | None, Option(metavar="N", help="Bots in each team.")] = None
    bases: Annotated[
        list[str] | None, Option("--base", metavar="X,Y", help="A base's position. Give one per team.")
    ] = None
    flag: Annotated[str | None, Option(metavar="X,Y", help="Where the flag starts.")] = None

    def _dedicated_flags(self) -> dict[str, object]:
        if self.bases and len(self.bases) != 2:
            raise InputError("Give --base twice: once for each team.")
        return super()._dedicated_flags() | {
            "overlay": self.overlay,
            "team_size": self.team_size,
            "bases": [_parse_point("--base", base) for base in self.bases] if self.bases else None,
            "flag": None if self.flag is None else _parse_point("--flag", self.flag),
        }


@dataclass(frozen=True)
class ScheduleFlags:
    """The flags that choose the maps and the number of matches."""

    maps: Annotated[list[str] | None, Option("--map", metavar="MAP", help=f"{MAP_HELP} Repeatable.")] = None
    generate: Annotated[
        int, Option(metavar="N", help="Use N generated maps instead of --map.", show_default=False)
    ] = 0
    family: Family = None
    pairs: Annotated[
        int | None,
        Option(metavar="N", help="Match pairs per map. Default: 200 per bot, or 20 on a generated map."),
    ] = None

    def arguments(self, map_reader: MapReaderFlags, game: str | None) -> dict[str, Any]:
        """The flags as keyword arguments of the library, with the maps loaded."""
        return {
            "maps": map_reader.load(self.maps, game),
            "generate": self.generate,
            "family": self.family,
            "pairs": self.pairs,
        }


@dataclass(frozen=True)
class RunFlags:
    """The flags that say where matches are played and stored."""

    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Store the run, results.csv and report.html here.")
    ] = None
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out, or start it.")] = False
    hide_source: HideSource = False
    workers: Annotated[int | None, Option(metavar="N", help="Threads. Default: one per core.")] = None
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")] = None

    def arguments(self) -> dict[str, Any]:
        """The flags as keyword arguments of the library."""
        return asdict(self)


def expand_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate a command so that Typer sees each dataclass parameter as one flag per field.

    With all the flags at hand, the command's outputs are checked here too, before it starts.
    """
    signature = inspect.signature(command)
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if is_dataclass(parameter.annotation)
    }
    parameters = [
        part.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        for part in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]
    # Only the reader of a map knows all its files, so commands that write maps check those themselves.
    maps = [parameter.name for parameter in parameters if _takes_map(parameter)]

    @wraps(command)
    def expanded(**given: Any) -> None:
        check_outputs({name: value for name, value in given.items() if name not in maps})
        gathered = {
            name: group(**{each.name: given.pop(each.name) for each in fields(group) if each.init})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    expanded.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _takes_map(parameter: inspect.Parameter) -> bool:
    return any(info.metavar in ("MAP", "OLD_MAP") for info in get_args(parameter.annotation)[1:])


def load_bots(sources: Sequence[str], game: str | None) -> list["Bot"]:
    """Load each bot, and print its warnings on standard error."""
    from fieldcraft.api import load_bot

    bots = [load_bot(source, game=game) for source in sources]
    for warning in dict.fromkeys(warning for bot in bots for warning in bot.warnings):
        print_text(str(warning), file=sys.stderr)
    return bots


def load_vocabulary(file: Path | None, game: str | None) -> "Vocabulary | None":
    """Load the file of --vocabulary, if there is one. That flag excludes --game."""
    from fieldcraft.brains.vocabulary import Vocabulary

    if file and game:
        raise InputError("Give --game or --vocabulary, not both.")
    return Vocabulary.load(file) if file else None


def parse_groups(texts: Sequence[str] | None) -> dict[str, list[str]]:
    """Parse the values of --group into each group's patterns."""
    groups: dict[str, list[str]] = {}
    for text in texts or ():
        name, _, patterns = (part.strip() for part in text.partition("="))
        if not (name and patterns):
            raise InputError(f"A group is given as NAME=PATTERN, such as 'aware=*w', not '{text}'.")
        groups.setdefault(name, []).extend(pattern.strip() for pattern in patterns.split(","))
    return groups


def _parse_point(flag: str, text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise InputError(f"{flag} takes X,Y, such as 12,30.5, not '{text}'.") from None
    return x, y
