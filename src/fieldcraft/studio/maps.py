"""Maps by the names that a page uses: a file in the folder, a bundled map, or one such as "caves:7".

The page holds a map's unsaved edits and sends them with its name, so the server has nothing to lose. The
same name and edits give the same Level object, by which all that is slow to work out is cached.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path

from fieldcraft import maps
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file, read_bytes
from fieldcraft.maps.formats import BUNDLED_MAPS, load_map
from fieldcraft.maps.generator import generate_map
from fieldcraft.maps.geojson import write_geojson
from fieldcraft.maps.level import Level
from fieldcraft.maps.references import files_of_map
from fieldcraft.studio.cautions import gathering_cautions
from fieldcraft.studio.editing import edited
from fieldcraft.studio.folder import Folder, stamp_of
from fieldcraft.studio.messages import MOST_EDITS, MapDraft

SAVED_AS = (".geojson",)  # the one format that keeps markers and costs
SUFFIXES = (
    *SAVED_AS,
    ".txt",
    ".map",
    ".tmx",
    ".tmj",
    ".ldtk",
    ".json",
    ".dia",
    ".yaml",
    ".yml",
    ".png",
    ".pgm",
)

_MOST_KEPT = 8  # files' levels


@dataclass(frozen=True)
class Original:
    """A map before any edit."""

    level: Level
    stamp: str | None = None  # only of a file that Fieldcraft wrote, and so can rewrite without loss
    sources: tuple[tuple[Path, tuple[int, int] | None], ...] = ()  # each file that it came from, as it was
    cautions: tuple[str, ...] = ()


class Maps:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._read: dict[Path, Original] = {}

    def listing(self) -> list[str]:
        return self._folder.names(SUFFIXES)

    def original(self, name: str) -> Original:
        if name in BUNDLED_MAPS or re.fullmatch(r"[a-z]+:[0-9]{1,19}", name):
            return _built_in(name)
        path = self._folder.existing(name, SUFFIXES)
        known = self._read.get(path)
        if known is None or any(_look_at(file) != seen for file, seen in known.sources):
            known = self._load(path)
            self._read = dict([*self._read.items()][-_MOST_KEPT:]) | {path: known}
        return known

    def level(self, draft: MapDraft) -> Level:
        if len(draft.edits) > MOST_EDITS:
            raise InputError(f"A map is limited to {MOST_EDITS} unsaved edits. Save it, and go on.")
        return reduce(edited, draft.edits, self.original(draft.name).level)

    def save(self, name: str, draft: MapDraft, stamp: str | None) -> str:
        level = replace(self.level(draft), name=Path(name).stem)
        return self._folder.write(name, SAVED_AS, write_geojson(level), stamp)

    def _vet(self, file: Path, reference: str) -> None:
        if not self._folder.holds(file):
            cause = f"It needs {reference}, which is outside the studio's folder."
            raise InputError(f"{cause} Start the studio in a folder that holds both.")

    def _load(self, path: Path) -> Original:
        sources = tuple((file, _look_at(file)) for file in files_of_map(path, self._vet))
        data = read_bytes(path) if path.suffix.lower() in SAVED_AS else b""
        is_ours = data.startswith(b'{"type": "FeatureCollection", "fieldcraft":')
        try:
            with gathering_cautions() as cautions:
                level = load_map(path)
        except InputError as error:
            if re.search(r" --\w", error.cause):
                error.cause += " `fieldcraft map` takes such flags, and writes a .geojson to open here."
            raise
        return Original(level, stamp_of(data) if is_ours else None, sources, tuple(cautions))


@lru_cache(maxsize=_MOST_KEPT)
def _built_in(name: str) -> Original:
    """`load_map` would prefer a file of that name in the current folder, which may not be the studio's."""
    if name in BUNDLED_MAPS:
        return Original(load_map(next(Path(maps.__file__).with_name("bundled").glob(f"{name}.*"))))
    kind, _, seed = name.partition(":")
    return Original(generate_map(kind, seed=int(seed)))


def _look_at(file: Path) -> tuple[int, int] | None:
    if not is_file(file):
        return None
    status = file.stat()
    return status.st_mtime_ns, status.st_size
