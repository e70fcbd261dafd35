"""The user's files that a game is given as they are: entrants that are not bot files, and maps.

Each is a `Bot` or a `Level` as far as the lab can tell, and has a `passed_file` besides.
"""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

import shapely

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.compile import empty_program
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, holding_warnings
from fieldcraft.core.files import FileName, is_file
from fieldcraft.games.protocol import PassedFile
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import load_map


@dataclass(frozen=True, eq=False)
class FileEntrant(Bot):
    """An entrant that only the game can read. It has no lines and no PARAMs."""

    passed_file: PassedFile = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileEntrant, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def _runnable(self) -> NoReturn:
        raise InputError(f"{self.name} is no bot file, so only its game can run it.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MapFile(Level):
    """A map that the game reads itself. The floor is only for replays, and is empty if it is not known."""

    passed_file: PassedFile


def file_entrant(file: PassedFile, vocabulary: Vocabulary, name: str) -> FileEntrant:
    """The entrant that stands for `file`."""
    return FileEntrant(name, "", (), empty_program(vocabulary, ()), BotSource(file.path.name, ""), file)


def load_map_file(source: FileName, options: Mapping[str, Any]) -> Level:
    """A `MapFile`, or a plain level for a bundled or generated map. `options` are those of `load_map`."""
    if not is_file(Path(source)):
        return load_map(source, **options)
    file = describe_file(Path(source))
    try:
        with holding_warnings():  # they are about a reading of the map that decides no match
            level = load_map(source, **options)
    except InputError:
        if any(value is not None for value in options.values()):
            raise
        level = Level(shapely.Polygon(), (0.0, 0.0, 0.0, 0.0), name=Path(source).stem)
    return with_file(level, file)


def with_file(level: Level, file: PassedFile) -> MapFile:
    """`level`, as the picture of the map in `file`."""
    return MapFile(**{each.name: getattr(level, each.name) for each in fields(Level)}, passed_file=file)


def describe_file(path: Path) -> PassedFile:
    """The absolute path and the hash of a file. A link is not followed, since its name may matter."""
    try:
        with path.open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=path) from None
    return PassedFile(Path(os.path.abspath(path)), sha256)  # noqa: PTH100


def unchanged_path(file: PassedFile) -> str:
    """The file's path, after a quick check that it still has its hash."""
    try:
        status = file.path.stat()
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=file.path) from None
    _check_hash(file, (status.st_mtime_ns, status.st_size))
    return str(file.path)


@lru_cache(maxsize=1024)
def _check_hash(file: PassedFile, version: object) -> None:
    if describe_file(file.path) != file:
        cause = "This file has changed since it was loaded, so its matches would be of two versions."
        raise InputError(f"{cause} Put it back, or start again.", file=file.path)
