"""Opening and saving maps by the page's names: a file in the folder, a bundled map, or one such as "caves:7".

The page holds a map's unsaved edits and sends them with its name and version, so the server has no edits to
lose. The same version and edits give the same Level object, which is the key of every cached analysis.
"""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from warnings import catch_warnings, simplefilter

import numpy as np

from fieldcraft import maps
from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import is_file, read_bytes
from fieldcraft.games.protocol import Game
from fieldcraft.maps.file_formats.geojson import write_geojson
from fieldcraft.maps.file_formats.tiled.classes import projects_only_in
from fieldcraft.maps.generator import generate_map
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import BUNDLED_MAPS, load_map
from fieldcraft.maps.referenced_files import files_of_map
from fieldcraft.studio.folder import ConflictError, Folder, stamp_of
from fieldcraft.studio.maps.edits import apply_edits
from fieldcraft.studio.maps.losses import lost_by_rewriting, lost_markers
from fieldcraft.studio.maps.messages import MapDraft
from fieldcraft.studio.maps.versions import MapVersions

SAVED_AS = (".geojson",)  # the one format that keeps markers and costs
_READ_ONLY = (
    *(".txt", ".map", ".tmx", ".tmj", ".ldtk", ".json", ".dia", ".yaml", ".yml", ".png", ".pgm"),
    *(".tscn", ".obj", ".gltf", ".glb"),
)
SUFFIXES = (*SAVED_AS, *_READ_ONLY)

_CHANGED = "It has changed on disk since it was opened here."
_CACHE_SIZE = 8  # loaded maps
_warnings_lock = threading.Lock()  # Python catches warnings for the whole process


@dataclass(frozen=True)
class LoadedMap:
    """A map before any edit."""

    level: Level
    version: str | None = None  # see `MapVersions`; a bundled or generated map never changes, and has none
    warnings: tuple[str, ...] = ()
    stamp: str | None = None  # of its file, if that is GeoJSON
    loss: str | None = None  # what rewriting that file would lose, if anything


@dataclass(frozen=True)
class _Reading:
    """What came of reading a map's files. A failure is kept too, because the page asks again and again."""

    outcome: LoadedMap | InputError
    sources: dict[Path, tuple[int, ...] | None]  # each file that was needed, with its `_status_of`


class MapStore:
    def __init__(self, folder: Folder, games: Iterable[Game]) -> None:
        self._folder = folder
        self._readings: dict[Path, _Reading] = {}
        self._versions = MapVersions(folder.root)
        self._game_maps = {  # a game's own map file is the one map that may be outside the folder
            f"{game.vocabulary.game}:map": Path(game.default_map)
            for game in games
            if game.default_map and not _is_built_in(str(game.default_map))
        }

    def default_name(self, game: Game) -> str | None:
        """The page's name for a game's default map, or None if the game takes no map."""
        if path := self._game_maps.get(name := f"{game.vocabulary.game}:map"):
            return self._folder.name_of(path, SUFFIXES) or name
        return str(game.default_map) if game.default_map else None

    def listing(self) -> list[str]:
        return self._folder.names(SUFFIXES)

    def original(self, name: str) -> LoadedMap:
        """A map as it is on disk. It is read again if any of the files that it needs has changed."""
        if _is_built_in(name):
            return LoadedMap(_built_in(name))
        path = self._game_maps.get(name) or self._folder.existing(name, SUFFIXES)
        known = self._readings.get(path)
        if known is None or any(_status_of(file) != seen for file, seen in known.sources.items()):
            if name in self._game_maps:
                known = self._read(path, files_of_map(path))
            else:
                with projects_only_in(self._folder.root):
                    known = self._read(path, files_of_map(path, self._check_inside))
            self._readings = dict([*self._readings.items()][-_CACHE_SIZE:]) | {path: known}
        if isinstance(known.outcome, InputError):
            raise known.outcome.with_traceback(None)
        return known.outcome

    def has_version(self, version: str) -> bool:
        return self._versions.get(version) is not None

    def unedited(self, draft: MapDraft) -> LoadedMap:
        """The map that a draft's edits apply to, even if its file has since changed or gone."""
        if draft.version is None:
            return self.original(draft.name)
        with suppress(InputError):
            if (loaded := self.original(draft.name)).version == draft.version:
                return loaded
        if level := self._versions.get(draft.version):
            return LoadedMap(level, draft.version)
        raise ConflictError(_CHANGED, file=draft.name)

    def level(self, draft: MapDraft) -> Level:
        return apply_edits(self.unedited(draft).level, draft.edits)[0]

    def create(self, name: str, width: int, height: int) -> None:
        """Write a new map of this many cells, which is all floor but for a wall round its edge."""
        level = Level.from_grid(np.pad(np.ones((height - 2, width - 2), bool), 1), name=Path(name).stem)
        self._folder.write(name, SAVED_AS, write_geojson(level), None)

    def save(self, name: str, draft: MapDraft, stamp: str | None) -> str:
        """Write a new file, or replace the one that has this stamp. Returns the new stamp.

        Raises ConflictError if the file holds anything but the map that the edits were made on.
        """
        level = self.level(draft)
        if stamp is None or not is_file(self._folder.path(name, SAVED_AS)):
            level = replace(level, name=Path(name).stem)
        else:
            old = self.original(name)
            if old.stamp != stamp or draft.version not in (None, old.version):
                raise ConflictError(_CHANGED, file=name)
            if loss := old.loss or lost_markers(old.level, level):
                raise ConflictError(f"Saving over it would lose {loss}.", file=name)
        return self._folder.write(name, SAVED_AS, write_geojson(level), stamp)

    def _check_inside(self, file: Path, reference: str) -> None:
        if not self._folder.holds(file):
            cause = f"It needs {reference}, which is outside the studio's folder."
            raise InputError(f"{cause} Start the studio in a folder that holds both.")

    def _read(self, path: Path, files: Iterable[Path]) -> _Reading:
        sources = {file: _status_of(file) for file in files}
        data = read_bytes(path) if path.suffix.lower() in SAVED_AS else None
        try:
            with _collecting_warnings() as warnings:
                level = load_map(path)
        except InputError as error:
            if re.search(r" --\w", error.cause):
                error.cause += " `fieldcraft map` takes such flags, and writes a .geojson to open here."
            return _Reading(error, sources)
        relative = tuple(warning.replace(f"{self._folder.root}{os.sep}", "") for warning in warnings)
        loaded = LoadedMap(level, self._versions.add(level), relative)
        if data is not None:
            loaded = replace(loaded, stamp=stamp_of(data), loss=lost_by_rewriting(data, level))
        return _Reading(loaded, sources)


def _is_built_in(name: str) -> bool:
    return name in BUNDLED_MAPS or bool(re.fullmatch(r"[a-z]+:[0-9]{1,19}", name))


@lru_cache(maxsize=_CACHE_SIZE)
def _built_in(name: str) -> Level:
    """A bundled or generated map. `load_map` would prefer a file of that name in the current folder."""
    if name in BUNDLED_MAPS:
        return load_map(next(Path(maps.__file__).with_name("bundled").glob(f"{name}.*")))
    kind, _, seed = name.partition(":")
    return generate_map(kind, seed=int(seed))


def _status_of(file: Path) -> tuple[int, ...] | None:
    """Figures that change with a file, even if a copy with the same size and time is put in its place."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@contextmanager
def _collecting_warnings() -> Iterator[list[str]]:
    """Collect input warnings for the page, in place of printing them. The list fills as the block ends."""
    warnings: list[str] = []
    with _warnings_lock, catch_warnings(record=True) as caught:
        simplefilter("always", InputWarning)
        yield warnings
    warnings += dict.fromkeys(str(warning.message) for warning in caught if warning.category is InputWarning)
