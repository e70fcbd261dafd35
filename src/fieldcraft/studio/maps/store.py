"""Opening and saving maps by the page's names: a file in the folder, a bundled map, or one such as "caves:7".

The page holds a map's unsaved edits and sends them with its name, so the server has no edits to lose. The
same name and edits give the same Level object, which is the key of every cached analysis.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path
from warnings import catch_warnings, simplefilter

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
from fieldcraft.studio.folder import Folder, stamp_of
from fieldcraft.studio.maps.edits import apply_edit
from fieldcraft.studio.maps.messages import MAX_EDITS, MapDraft

SAVED_AS = (".geojson",)  # the one format that keeps markers and costs
_READ_ONLY = (
    *(".txt", ".map", ".tmx", ".tmj", ".ldtk", ".json", ".dia", ".yaml", ".yml", ".png", ".pgm"),
    *(".tscn", ".obj", ".gltf", ".glb"),
)
SUFFIXES = (*SAVED_AS, *_READ_ONLY)

_CACHE_SIZE = 8  # loaded maps
_warnings_lock = threading.Lock()  # Python catches warnings for the whole process


@dataclass(frozen=True)
class LoadedMap:
    """A map before any edit."""

    level: Level
    stamp: str | None = None  # set only if Fieldcraft wrote the file, and so can rewrite it without loss
    sources: tuple[tuple[Path, tuple[int, int] | None], ...] = ()  # each file read, with its time and size
    warnings: tuple[str, ...] = ()


class MapStore:
    def __init__(self, folder: Folder, games: Iterable[Game]) -> None:
        self._folder = folder
        self._cache: dict[Path, LoadedMap] = {}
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
        """A map without its edits. It is read again if any of the files that it needs has changed."""
        if name in self._game_maps:
            return _game_map(self._game_maps[name])
        if _is_built_in(name):
            return _built_in(name)
        path = self._folder.existing(name, SUFFIXES)
        known = self._cache.get(path)
        if known is None or any(_time_and_size(file) != seen for file, seen in known.sources):
            with projects_only_in(self._folder.root):
                known = self._load(path)
            self._cache = dict([*self._cache.items()][-_CACHE_SIZE:]) | {path: known}
        return known

    def level(self, draft: MapDraft) -> Level:
        if len(draft.edits) > MAX_EDITS:
            raise InputError(f"A map is limited to {MAX_EDITS} unsaved edits. Save it, and go on.")
        return reduce(apply_edit, draft.edits, self.original(draft.name).level)

    def save(self, name: str, draft: MapDraft, stamp: str | None) -> str:
        level = replace(self.level(draft), name=Path(name).stem)
        return self._folder.write(name, SAVED_AS, write_geojson(level), stamp)

    def _check_inside(self, file: Path, reference: str) -> None:
        if not self._folder.holds(file):
            cause = f"It needs {reference}, which is outside the studio's folder."
            raise InputError(f"{cause} Start the studio in a folder that holds both.")

    def _load(self, path: Path) -> LoadedMap:
        sources = tuple((file, _time_and_size(file)) for file in files_of_map(path, self._check_inside))
        data = read_bytes(path) if path.suffix.lower() in SAVED_AS else b""
        is_from_fieldcraft = data.startswith(b'{"type": "FeatureCollection", "fieldcraft":')
        try:
            with collecting_warnings() as warnings:
                level = load_map(path)
        except InputError as error:
            if re.search(r" --\w", error.cause):
                error.cause += " `fieldcraft map` takes such flags, and writes a .geojson to open here."
            raise
        return LoadedMap(level, stamp_of(data) if is_from_fieldcraft else None, sources, tuple(warnings))


def _is_built_in(name: str) -> bool:
    return name in BUNDLED_MAPS or bool(re.fullmatch(r"[a-z]+:[0-9]{1,19}", name))


@lru_cache(maxsize=1)
def _game_map(path: Path) -> LoadedMap:
    with collecting_warnings() as warnings:
        level = load_map(path)
    return LoadedMap(level, warnings=tuple(warnings))


@lru_cache(maxsize=_CACHE_SIZE)
def _built_in(name: str) -> LoadedMap:
    """A bundled or generated map. `load_map` would prefer a file of that name in the current folder."""
    if name in BUNDLED_MAPS:
        return LoadedMap(load_map(next(Path(maps.__file__).with_name("bundled").glob(f"{name}.*"))))
    kind, _, seed = name.partition(":")
    return LoadedMap(generate_map(kind, seed=int(seed)))


def _time_and_size(file: Path) -> tuple[int, int] | None:
    if not is_file(file):
        return None
    status = file.stat()
    return status.st_mtime_ns, status.st_size


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Collect input warnings for the page, in place of printing them. The list fills as the block ends."""
    warnings: list[str] = []
    with _warnings_lock, catch_warnings(record=True) as caught:
        simplefilter("always", InputWarning)
        yield warnings
    warnings += dict.fromkeys(str(warning.message) for warning in caught if warning.category is InputWarning)
