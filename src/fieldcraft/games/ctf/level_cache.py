"""Keeping baked levels, in memory and on disk. A level that is found here needs no analysis, nor SciPy."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import shapely
from numpy.typing import NDArray

from fieldcraft.core.disk_cache import ArrayCache, fingerprint
from fieldcraft.core.errors import holding_warnings, warn_or_hold
from fieldcraft.core.files import MEGABYTE
from fieldcraft.core.tables import arrays_in, columns, table
from fieldcraft.games.ctf.baked_level import BakedLevel, empty_tables, word_tables
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim.state import Rules
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level
from fieldcraft.terrain.nav_grid import NavGrid

MAX_MEMORY_BYTES = 64 * MEGABYTE  # of tables; the level that was used last is kept whatever its size
MAX_DISK_BYTES = 1024 * MEGABYTE

_files = ArrayCache("maps", MAX_DISK_BYTES)
_recent: "OrderedDict[str, _CachedLevel]" = OrderedDict()  # by key, least recently used first
_recent_lock = threading.Lock()


def baked_level(level: Level, settings: CtfSettings) -> BakedLevel:
    """The level as baked with fair places, with the same warnings whether it was cached or not."""
    key = _key(level, settings)
    cached = _recent.get(key) or _CachedLevel(key, level, settings)
    with _recent_lock:
        _recent[key] = cached
        _recent.move_to_end(key)
        while len(_recent) > 1 and sum(each.bytes for each in _recent.values()) > MAX_MEMORY_BYTES:
            _recent.popitem(last=False)
    for message in cached.warnings:
        warn_or_hold(message)
    return cached.baked


def _key(level: Level, settings: CtfSettings) -> str:
    return f"{_code_version()} {hashlib.sha256(pack_level(level)).hexdigest()} {settings.model_dump_json()}"


def _bake_with_fair_places(level: Level, settings: CtfSettings) -> BakedLevel:
    """Places that took trial matches to find have a file of their own, which other settings share."""
    from fieldcraft.games.ctf.baking import LevelBaker
    from fieldcraft.games.ctf.fairness import find_fair_places, needs_trials, placement_settings

    baker = LevelBaker(level, settings)
    if not needs_trials(baker):
        return baker.bake(baker.landmarks, settings)
    tried = placement_settings(settings)
    smallest_team = min(tried.team_size, settings.team_size)  # which trials use if there is little room
    key = f"{_key(level, tried)} places {smallest_team}"
    if not (arrays := _files.read(key)):
        with holding_warnings() as warnings:
            arrays = [find_fair_places(baker, level, settings)]
        arrays.append(np.array(warnings, str))
        _files.write(key, arrays)
    for message in arrays[1].tolist():
        warn_or_hold(message)
    return baker.bake(arrays[0], settings)


@cache
def _code_version() -> str:
    """A hash of the code that bakes a level, of the libraries that it calls, and of the trials' bots."""
    bots = [path.read_bytes() for path in sorted(Path(__file__).with_name("bots").glob("*.bot"))]
    libraries = np.__version__, scipy.__version__, shapely.__version__, shapely.geos_version
    return fingerprint(f"{__package__}.fairness", repr((fingerprint(__name__, ""), bots, libraries)))


class _CachedLevel:
    """One level under one set of settings. The level has a file, and so has each word that has been baked."""

    def __init__(self, key: str, level: Level, settings: CtfSettings) -> None:
        self._key, self._level, self._settings = key, level, settings
        self._fresh: BakedLevel | None = None  # baked by this process, and so able to bake more words
        self._lock = threading.Lock()
        if arrays := _files.read(key):
            self.warnings: list[str] = arrays.pop().tolist()
            self.baked = self._from_arrays(iter(arrays))
        else:
            with holding_warnings() as self.warnings:
                self._fresh = _bake_with_fair_places(level, settings)
            self.baked = replace(self._fresh, bake_words=self._bake_words)
            _files.write(key, [*self._to_arrays(), np.array(self.warnings, str)])
        self.bytes = sum(array.nbytes for array in self._to_arrays())
        self._unbaked = word_tables(self.baked.tables)

    def _bake_words(self, words: Iterable[str]) -> None:
        with self._lock:
            for word in sorted(self._unbaked.keys() & words):
                key, target = f"{self._key} {word}", self._unbaked[word]
                if not (arrays := _files.read(key)):
                    arrays = [self._bake_word(word)]
                    _files.write(key, arrays)
                target[...] = arrays[0]
                del self._unbaked[word]

    def _bake_word(self, word: str) -> NDArray[Any]:
        if self._fresh is None:
            from fieldcraft.games.ctf.baking import LevelBaker

            with holding_warnings():  # they have been given already
                self._fresh = LevelBaker(self._level, self._settings).bake(
                    self.baked.landmarks, self._settings
                )
        self._fresh.bake_words([word])
        return word_tables(self._fresh.tables)[word]

    def _to_arrays(self) -> list[NDArray[Any]]:
        baked, grid = self.baked, self.baked.grid
        parts = grid.origin, grid.cell_size, grid.clearance, grid.cost, baked.tables, baked.rules
        return [*arrays_in(parts), baked.landmarks, np.array(baked.mirror, np.int64)]

    def _from_arrays(self, arrays: Iterator[NDArray[Any]]) -> BakedLevel:
        return BakedLevel(
            grid=NavGrid(next(arrays), float(next(arrays)), next(arrays), next(arrays)),
            tables=_typed_like(empty_tables(), arrays),
            rules=_typed_like(table(Rules, 0), arrays),
            landmarks=next(arrays),
            mirror=tuple(next(arrays).tolist()),
            bake_words=self._bake_words,
        )


def _typed_like(example: Any, arrays: Iterator[NDArray[Any]]) -> Any:
    """Undo `arrays_in`: take enough of `arrays` to make a table, a number or a named tuple like `example`."""
    if isinstance(example, tuple):
        return type(example)(*[_typed_like(part, arrays) for part in example])
    return float(next(arrays)) if isinstance(example, float) else next(arrays).view(columns(example).dtype)
