"""Reading a study file: its keys, its sweeps, and the line of each mistake. See docs/studies.md."""

import json
import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import MEGABYTE, FileName, is_file, read_text
from fieldcraft.games.registry import GAMES

STUDY_FORMAT = 1
STUDIES_FOLDER = Path(__file__).parents[1] / "studies"
MAX_CASES = 1000

SweepAxis = tuple[str | None, str]  # a bot and its PARAM, or None and a setting
SweepPoint = dict[SweepAxis, Any]  # one value for each axis

_SYNONYMS = {"seeds": "pairs", "rounds": "pairs", "parameters": "params", "name": "title"}


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_table(value: object) -> object:
    return {"file": value} if isinstance(value, str) else value


_Strings = Annotated[list[str], BeforeValidator(_as_list)]


class _TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class BotTable(_TomlTable):
    """One entry of `bots`."""

    file: str
    name: str | None = None
    params: dict[str, float] = {}


class MapTable(_TomlTable):
    """One entry of `maps`: the arguments of `load_map`."""

    file: str
    walls: Annotated[list[str | int], BeforeValidator(_as_list)] | None = None
    floor: Annotated[list[str | int], BeforeValidator(_as_list)] | None = None
    inside: str | list[float] | None = None
    level: _Strings | None = None
    heightmap: float | None = None
    see_through: Annotated[list[str | int], BeforeValidator(_as_list)] | None = None
    heights: str | list[float] | None = None


class CaseTable(_TomlTable):
    """One [[case]]. Whatever it leaves out comes from the study."""

    name: str = ""
    lineups: list[list[str]] | None = Field(default=None, min_length=1)
    teams: int | None = Field(default=None, ge=2)
    settings: dict[str, Any] = {}
    params: dict[str, dict[str, float]] = {}
    sweep: dict[str, Any] = {}


class StudyTable(_TomlTable):
    """The top level of a study file."""

    format: Literal[1] = 1
    title: str | None = None
    about: str = ""
    game: str | None = None
    bots: list[Annotated[BotTable, BeforeValidator(_as_table)]] = Field(min_length=1)
    maps: Annotated[list[Annotated[MapTable, BeforeValidator(_as_table)]], BeforeValidator(_as_list)] = []
    generate: int = Field(default=0, ge=0)
    family: Literal["standard", "varied"] | None = None
    pairs: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)
    lineups: list[list[str]] | None = Field(default=None, min_length=1)
    teams: int | None = Field(default=None, ge=2)
    challenger: str | None = None
    self_play: bool = False
    forfeit: bool = False
    hide_source: bool = False
    groups: dict[str, _Strings] = {}
    settings: dict[str, Any] = {}
    params: dict[str, dict[str, float]] = {}
    sweep: dict[str, Any] = {}
    case: list[CaseTable] = []


def bundled_studies() -> dict[str, Path]:
    """The file of each bundled study, by name."""
    return {path.stem: path for path in sorted(STUDIES_FOLDER.glob("*.toml"))}


def describe_studies() -> list[dict[str, str | bool]]:
    """The bundled studies, as rows for `fieldcraft list`."""
    return [
        {"name": name, "about": StudyFile(path).table.title or ""} for name, path in bundled_studies().items()
    ]


class StudyFile:
    """A study, read from a path or a bundled name. `table` holds its checked contents."""

    def __init__(self, source: FileName) -> None:
        self.path = _find(source)
        self._text = read_text(self.path, limit=MEGABYTE)
        try:
            document = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            line = int(found[1]) if (found := re.search(r"at line (\d+)", str(error))) else None
            raise InputError(f"This is not valid TOML: {error}.", file=self.path, line=line) from None
        if isinstance(version := document.get("format"), int) and version > STUDY_FORMAT:
            cause = f"This study has format {version}, newer than {STUDY_FORMAT}. Upgrade Fieldcraft."
            raise InputError(cause, file=self.path, line=self._line(["format"]))
        try:
            self.table = StudyTable.model_validate(document)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            raise InputError(_error_message(fault), file=self.path, line=self._line(fault["loc"])) from None

    @contextmanager
    def located_at(self, *keys: str | int) -> Iterator[None]:
        """If an InputError without a line is raised, point it at the value under the nested `keys`."""
        try:
            yield
        except InputError as error:
            if error.line is not None:
                raise
            quoted = re.findall(r"'([^']+)'|^The setting (\w+)", error.cause)
            line = self._line([*keys, *("".join(word) for word in quoted[:1])])
            raise InputError(str(error), file=self.path, line=line) from None

    def _line(self, keys: Sequence[str | int]) -> int | None:
        """tomllib keeps no positions, so find each key after the last. A number is the nth [[table]]."""
        code = re.sub(r"(?m)^\s*?#.*", lambda comment: " " * len(comment[0]), self._text)
        position, previous = None, ""
        for key in keys:
            start, name = position or 0, re.escape(previous if isinstance(key, int) else key)
            if isinstance(key, int):
                tables = [table.start() for table in re.finditer(rf"(?<=\[\[){name}\]\]", code)]
                position = tables[key] if key < len(tables) else position
            elif found := re.compile(rf"""(?<![\w-]){name}(?=["']|\s*[=.\]])""").search(code, start):
                position, previous = found.start(), key
        return None if position is None else self._text.count("\n", 0, position) + 1


def _find(source: FileName) -> Path:
    bundled = bundled_studies()
    if not is_file(Path(source)) and str(source) in bundled:
        return bundled[str(source)]
    if not Path(source).exists():
        known = [*bundled, *map(str, Path(source).parent.glob("*.toml"))]
        raise InputError(f"There is no such file or bundled study.{suggest(str(source), known)}", file=source)
    return Path(source)


def _error_message(fault: Mapping[str, Any]) -> str:
    keys = [key for key in fault["loc"] if isinstance(key, str) and "[" not in key]
    if fault["type"] == "missing":
        return f'The key {".".join(keys)} is missing. A study needs at least: bots = ["rusher", "guard"].'
    if fault["type"] == "extra_forbidden":
        tables: dict[str, type[_TomlTable]] = {"bots": BotTable, "maps": MapTable, "case": CaseTable}
        known = tables.get(keys[0], StudyTable).model_fields if len(keys) > 1 else StudyTable.model_fields
        cure = suggest(meant if (meant := _SYNONYMS.get(keys[-1], "")) in known else keys[-1], known)
        if any(keys[-1] in game.settings.model_fields for game in GAMES.values()):
            cure = " A setting of the game goes under [settings]."
        return f"There is no key '{keys[-1]}' here." + (cure or f" Choose from: {', '.join(known)}.")
    reason = re.sub(r"^\w+ should", "it should", fault["msg"]).partition(" or instance of")[0]
    return f"{'.'.join(keys)} cannot be {fault['input']!r}: {reason.replace('dictionary', 'table')}."


def sweep_axes(table: Mapping[str, object]) -> dict[SweepAxis, list[Any]]:
    """The axes of a [sweep]: `speed = [...]` sweeps a setting, and `dragon.caution = [...]` a PARAM."""
    axes: dict[SweepAxis, list[Any]] = {}
    for key, values in _flattened(table):
        if not isinstance(values, list) or not values:
            raise InputError(f"The sweep of '{key}' takes a list of values, such as [1, 2], not {values!r}.")
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"The sweep of '{key}' has a value twice.")
        bot, _, name = key.rpartition(".")
        axes[bot or None, name] = values
    return axes


def sweep_points(axes: Mapping[SweepAxis, list[Any]]) -> list[SweepPoint]:
    """Every combination of values, the last axis changing fastest. With no axes there is one empty point."""
    check_case_count(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def check_case_count(count: int) -> None:
    """Refuse a study with more than `MAX_CASES` cases."""
    if count > MAX_CASES:
        raise InputError(f"That makes {count:,} cases, over the limit of {MAX_CASES:,}.")


def point_label(point: SweepPoint) -> str:
    """The name of a point's case, such as `speed=2, rusher.dash=40`."""

    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, default=str)

    return ", ".join(f"{'.'.join(filter(None, axis))}={text(value)}" for axis, value in point.items())


def _flattened(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", values) for inner, values in value.items())
        else:
            yield key, value
