"""Copies of the maps that the studio has read, so that unsaved edits outlive a change to a map's file."""

import hashlib
import threading
from pathlib import Path

import numpy as np

from fieldcraft.core.disk_cache import ArrayCache
from fieldcraft.core.files import MEGABYTE
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level, unpack_level

_LEVELS_IN_MEMORY = 16
_MAX_DISK_BYTES = 256 * MEGABYTE


class MapVersions:
    """The levels of one folder, by version. A version is a hash of a level, whichever files it came from.

    The copies are in the user's cache too, because the browser keeps edits while the studio is stopped.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = ArrayCache("map-versions", _MAX_DISK_BYTES)
        self._recent: dict[str, Level] = {}  # the least recently used is first
        self._lock = threading.Lock()

    def add(self, level: Level) -> str:
        """Keep a level, and return its version."""
        data = pack_level(level)
        version = hashlib.sha256(data).hexdigest()
        with self._lock:
            self._files.write(self._key(version), [np.frombuffer(data, np.uint8)])
            self._remember(version, level)
        return version

    def get(self, version: str) -> Level | None:
        """The level of that version, or None if its copy has been removed from the cache."""
        with self._lock:
            level = self._recent.get(version)
            if level is None and (arrays := self._files.read(self._key(version))):
                level = unpack_level(arrays[0].tobytes())
            if level is not None:
                self._remember(version, level)
            return level

    def _key(self, version: str) -> str:
        return f"{self._folder.as_uri()} {version}"

    def _remember(self, version: str, level: Level) -> None:
        self._recent.pop(version, None)
        self._recent[version] = level
        if len(self._recent) > _LEVELS_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
