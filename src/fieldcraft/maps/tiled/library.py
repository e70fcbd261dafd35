"""The tilesets and templates that a map uses, each read once."""

import warnings
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, InputWarning, blaming
from fieldcraft.core.files import MAX_FILE_BYTES, beside, is_file
from fieldcraft.maps.documents import ModelT, read_json, validate
from fieldcraft.maps.limits import check_total
from fieldcraft.maps.tiled.model import ID_BITS, Map, Object, Template, Tile, Tileset
from fieldcraft.maps.tiled.tmx import read_tmx


@dataclass(eq=False)
class Shelf:
    """A tileset, with its tiles by id."""

    tileset: Tileset

    @cached_property
    def tiles(self) -> dict[int, Tile]:
        return {tile.id: tile for tile in self.tileset.tiles}


@dataclass(frozen=True)
class TileKind:
    shelf: Shelf
    id: int  # within its tileset

    @property
    def tileset(self) -> Tileset:
        return self.shelf.tileset

    @cached_property
    def tile(self) -> Tile:
        return self.shelf.tiles.get(self.id) or Tile.model_validate({"id": self.id})

    @property
    def collision_shapes(self) -> list[Object]:
        return self.tile.objectgroup.objects if self.tile.objectgroup else []


class Library:
    def __init__(self, document: Map, path: Path, *, needs_tilesets: bool) -> None:
        """A missing tileset is an error if the map `needs_tilesets` to tell its walls, else a warning."""
        self.notes: list[str] = []
        self._path, self._needs_tilesets, self._bytes = path, needs_tilesets, 0
        self._shelves: dict[Path, Shelf] = {}
        self._templates: dict[str, tuple[Object, TileKind | None]] = {}
        self._entries = sorted(document.tilesets, key=lambda entry: entry.firstgid)
        self._own = [self._shelf(entry, path) for entry in self._entries]

    def kind_of(self, gid: int) -> TileKind | None:
        if not (number := gid & ID_BITS):
            return None
        place = bisect_right(self._entries, number, key=lambda entry: entry.firstgid) - 1
        if place < 0:  # maps that scripts write often have no tileset at all
            return TileKind(Shelf(Tileset()), number - 1)
        return TileKind(self._own[place], number - self._entries[place].firstgid)

    def complete(self, item: Object) -> tuple[Object, TileKind | None]:
        """An object with all that its template gives it, and its tile if it has one."""
        kind = self.kind_of(item.gid)
        if not item.template:
            return item, kind
        if item.template not in self._templates:
            self._templates[item.template] = self._template(item)
        original, original_kind = self._templates[item.template]
        own: dict[str, Any] = {name: getattr(item, name) for name in item.model_fields_set}
        own["properties"] = original.properties | item.properties if item.properties else original.properties
        return original.model_copy(update=own), kind or original_kind

    def _template(self, item: Object) -> tuple[Object, TileKind | None]:
        if not is_file(path := beside(self._path, item.template)):
            raise InputError(f"The template {path} is missing. Put it there, or detach it.", line=item.line)
        template = self._read(path, Template)
        number, entry = template.object.gid & ID_BITS, template.tileset
        kind = (
            TileKind(self._shelf(entry, path), max(number - entry.firstgid, 0)) if number and entry else None
        )
        return template.object, kind

    def _shelf(self, entry: Tileset, owner: Path) -> Shelf:
        if not entry.source:
            return Shelf(entry)
        if (path := beside(owner, entry.source)) in self._shelves:
            return self._shelves[path]
        if is_file(path):
            tileset = self._read(path, Tileset)
        elif self._needs_tilesets:
            cause = f"The tileset {path} is missing, and it may say which tiles are walls."
            raise InputError(
                f"{cause} Put it there, or name the walls with --walls.", file=owner, line=entry.line
            )
        else:
            self.notes.append(f"The tileset {path} is missing, so its shapes and properties were ignored.")
            warnings.warn(self.notes[-1], InputWarning, stacklevel=2)
            tileset = Tileset(name=path.stem)
        return self._shelves.setdefault(path, Shelf(tileset))

    def _read(self, path: Path, model: type[ModelT]) -> ModelT:
        self._bytes += path.stat().st_size
        check_total(self._bytes, MAX_FILE_BYTES, "bytes of tilesets and templates")
        kind = model.__name__.lower()
        with blaming(path):
            is_json = path.suffix.lower() in (".json", ".tsj", ".tj")
            return validate(model, read_json(path) if is_json else read_tmx(path, kind), f"Tiled {kind}")
