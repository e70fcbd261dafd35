"""The table [run] of a vocabulary file: the command, its time limit, the default map and the settings."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import ConfigDict

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.settings import Settings

DEFAULT_TIMEOUT_SECONDS = 60

_KEYS = ("command", "timeout", "map", "settings")
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a text",
    list: "a list",
    dict: "a table",
}


class PassedSettings(Settings):
    """Settings that only the game understands. If it declares no defaults, any name is passed on."""

    model_config = ConfigDict(extra="allow")

    _defaults: ClassVar[Mapping[str, Any] | None] = None

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """The defaults, and `values` in place of them. Each value must be of its default's kind."""
        chosen = dict(cls._defaults or {})
        for name, given in values.items():
            value = _as_json(name, given)
            if cls._defaults is not None:
                if name not in cls._defaults:
                    cure = suggest(name, cls._defaults) or " Declare it under [run.settings]."
                    raise InputError(f"There is no setting '{name}'.{cure}")
                value = _of_kind(name, value, type(cls._defaults[name]))
            chosen[name] = value
        return cls.model_validate(chosen)

    @classmethod
    def describe(cls) -> list[tuple[str, str, str, str, str]]:
        """As for any settings, but only names and defaults are known."""
        return [(name, json.dumps(default), "", "", "") for name, default in (cls._defaults or {}).items()]

    def __eq__(self, other: object) -> bool:
        """To Python 1 equals True, but to a game it does not."""
        return isinstance(other, PassedSettings) and repr(self.model_extra) == repr(other.model_extra)

    def __hash__(self) -> int:
        return hash(repr(self.model_extra))


@dataclass(frozen=True)
class RunTable:
    """The checked contents of [run]."""

    command: tuple[str, ...]
    timeout: float  # seconds for one match
    map: str | None  # as it is written
    settings: type[PassedSettings]


def read_run_table(table: object) -> RunTable:
    """Check the value of the key `run`."""
    example = 'command = ["node", "headless.js"]'
    if not isinstance(table, Mapping):
        raise InputError(f"To be played, a game needs a table [run] that says how to start it: {example}.")
    for key in table:
        if key not in _KEYS:
            raise InputError(f"run.{key}: there is no such key.{suggest(key, _KEYS)}")
    command = table.get("command")
    is_list = isinstance(command, list) and all(
        isinstance(word, str) and "\0" not in word for word in command
    )
    if not (is_list and command and command[0]):
        raise InputError(f"run.command: list the program and its arguments, as no shell is used: {example}.")
    timeout = table.get("timeout", DEFAULT_TIMEOUT_SECONDS)
    if type(timeout) not in (int, float) or not timeout > 0:
        raise InputError(f"run.timeout: this must be a number of seconds above 0, not {timeout!r}.")
    if not isinstance(default_map := table.get("map"), str | None):
        raise InputError(f"run.map: this must be the path of one map, not {default_map!r}.")
    if not isinstance(defaults := table.get("settings"), dict | None):
        raise InputError("run.settings: this must be a table of names and their defaults.")

    class DeclaredSettings(PassedSettings):
        _defaults: ClassVar[Mapping[str, Any] | None] = defaults and {
            name: _as_json(name, value) for name, value in defaults.items()
        }

    return RunTable(tuple(command), float(timeout), default_map, DeclaredSettings)


def find_program(name: str, folder: Path) -> str:
    """The absolute path of a command's program: from `folder` if `name` has a folder, or else on the PATH.

    Systems differ in where they look when a process starts in another folder, so it is not left to them.
    """
    has_folder = "/" in name or os.sep in name
    if found := shutil.which(folder / name if has_folder else name):
        return os.path.abspath(found)  # noqa: PTH100 - a link's own name may matter to the program
    if os.name == "nt" and has_folder and (found := shutil.which(f"{folder / name}.exe")):
        return found  # before Python 3.12, `which` adds no suffix to a path
    if (folder / name).is_file():
        cure = "Make it executable, or put its interpreter first." if has_folder else f'Write "./{name}".'
        raise InputError(f"run.command: cannot start '{name}'. {cure}")
    where = "in this file's folder" if has_folder else "on the PATH"
    cure = " Give each argument as a text of its own." if " " in name else ""
    raise InputError(f"run.command: there is no program '{name}' {where}.{cure}")


def _as_json(name: object, value: object) -> Any:
    """`value` as it will reach the game."""
    try:
        if not isinstance(name, str):
            raise TypeError
        return json.loads(json.dumps(value, allow_nan=False, default=_as_number))
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"The setting {name} cannot be {value!r}: JSON has no such value.") from None


def _as_number(value: Any) -> object:
    """NumPy's scalars and arrays, which a sweep written in Python is likely to give."""
    if not hasattr(value, "tolist"):
        raise TypeError
    return value.tolist()


def _of_kind(name: str, value: Any, kind: type) -> object:
    if type(value) is kind:
        return value
    if type(value) in (int, float) and (kind is float or (kind is int and value % 1 == 0)):
        return kind(value)
    raise InputError(
        f"The setting {name} cannot be {value!r}: it should be {_KINDS[kind]}, as its default is."
    )
