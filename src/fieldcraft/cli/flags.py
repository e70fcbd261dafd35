"""Groups of flags that several commands take. A command names each group as one parameter:

@expanding
def match(bots: list[str], *, settings: SettingsFlags, json: Json = False) -> None: ...
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fieldcraft.cli import options
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.maps.level import Level


def expanding(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, and hand the command the whole."""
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

    @wraps(command)
    def expanded(**given: Any) -> None:
        gathered = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    expanded.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


@dataclass(frozen=True)
class ReadingFlags:
    """How a map file is read."""

    walls: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT",
            help="The map's walls: a layer, class, value, property, colour or tile ids. Repeatable.",
        ),
    ] = None
    floor: Annotated[
        list[str] | None, Option(metavar="WHAT", help="The map's only floor, named likewise. Repeatable.")
    ] = None
    inside: Annotated[
        str | None, Option(metavar="X,Y|MARKER", help="Keep only the piece of floor that holds this.")
    ] = None
    level: Annotated[str | None, Option(metavar="NAME", help="A level or world of an LDtk project.")] = None
    heightmap: Annotated[
        float | None,
        Option(metavar="HEIGHT", help="Read a picture as heights: black is HEIGHT pixels above white."),
    ] = None

    def load(self, sources: Sequence[str] | None) -> list["Level"]:
        """Without a map to apply to, the flags are an error."""
        from fieldcraft.maps.formats import load_map

        given = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        if given and not sources:
            raise InputError(f"--{next(iter(given))} says how to read a map. Name one with --map.")
        return [load_map(source, **given) for source in sources or ()]


@dataclass(frozen=True)
class BasicSettingsFlags:
    """The settings that a game and a bare network both have."""

    duration: Annotated[float | None, Option(metavar="SECONDS", help="The time limit, in game seconds.")] = (
        None
    )
    link: Annotated[
        str | None,
        Option(metavar="NAME", help="The network's links: lan, regional, global-2011, dsl-2008 or bad-wifi."),
    ] = None
    settings_file: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="Read settings from a TOML file.")
    ] = None
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting; `list settings` shows them."),
    ] = None

    def gather(self) -> dict[str, object]:
        """The file's settings, overridden by --set, overridden by the flags of their own."""
        from fieldcraft.core.settings import parse_assignments, read_settings

        from_file = read_settings(self.settings_file) if self.settings_file else {}
        given = {name: value for name, value in self._own().items() if value is not None}
        return from_file | parse_assignments(self.assignments or ()) | given

    def _own(self) -> dict[str, object]:
        return {"duration": self.duration, "link": self.link}


@dataclass(frozen=True)
class SettingsFlags(BasicSettingsFlags):
    """The game's settings."""

    overlay: Annotated[
        str | None,
        Option(metavar="NAME", help="What bots hear of each other through: psense, bubblestorm or server."),
    ] = None
    team_size: options.TeamSize = None
    bases: Annotated[
        list[str] | None, Option("--base", metavar="X,Y", help="Where a base is. Give it for each team.")
    ] = None
    flag: Annotated[str | None, Option(metavar="X,Y", help="Where the flag starts.")] = None

    def _own(self) -> dict[str, object]:
        if self.bases and len(self.bases) != 2:
            raise InputError("Give --base twice: once for each team.")
        return super()._own() | {
            "overlay": self.overlay,
            "team_size": self.team_size,
            "bases": [_point("--base", base) for base in self.bases] if self.bases else None,
            "flag": None if self.flag is None else _point("--flag", self.flag),
        }


@dataclass(frozen=True)
class ScheduleFlags:
    """Where and how much is played."""

    maps: Annotated[
        list[str] | None, Option("--map", metavar="MAP", help=f"{options.MAP_HELP} Repeatable.")
    ] = None
    generate: Annotated[
        int, Option(metavar="N", help="Play on N generated maps instead.", show_default=False)
    ] = 0
    pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Pairs of matches on each map. By default each bot gets 200, or 20 if generated.",
        ),
    ] = None

    def arguments(self, reading: ReadingFlags) -> dict[str, Any]:
        return {"maps": reading.load(self.maps), "generate": self.generate, "pairs": self.pairs}


@dataclass(frozen=True)
class RunFlags:
    """Where matches are played and stored. The fields are named as the library's arguments are."""

    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Store the run, its table and its report there.")
    ] = None
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out, or start it.")] = False
    hide_source: options.HideSource = False
    workers: Annotated[int | None, Option(metavar="N", help="Threads; by default one for each core.")] = None
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Play on the Dask scheduler there.")] = None

    def arguments(self) -> dict[str, Any]:
        return asdict(self)


def _point(flag: str, text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise InputError(f"{flag} takes X,Y, such as 12,30.5, not '{text}'.") from None
    return x, y
