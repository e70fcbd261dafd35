"""Loading the tilesets and object templates that a Tiled map uses, and looking up its tiles."""

import warnings
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.files import MAX_FILE_BYTES, is_file, resolve_reference
from fieldcraft.maps.file_formats.tiled import schema
from fieldcraft.maps.file_formats.tiled.schema import GID_MASK, TiledObject, TiledTile, TiledTileset
from fieldcraft.maps.limits import check_total
from fieldcraft.maps.parsing import SchemaT, validate


@dataclass(eq=False)
class _IndexedTileset:
    """A tileset, with its tiles by id."""

    tileset: TiledTileset

    @cached_property
    def tiles(self) -> dict[int, TiledTile]:
        return {tile.id: tile for tile in self.tileset.tiles}


@dataclass(frozen=True)
class TileRef:
    """One tile of one tileset. It is hashable, so that work on a tile can be cached."""

    indexed: _IndexedTileset
    id: int  # within its tileset

    @property
    def tileset(self) -> TiledTileset:
        return self.indexed.tileset

    @cached_property
    def tile(self) -> TiledTile:
        """What the tileset says about the tile; an empty description if it says nothing."""
        return self.indexed.tiles.get(self.id) or TiledTile.model_validate({"id": self.id})

    @property
    def collision_shapes(self) -> list[TiledObject]:
        """The objects drawn on the tile in Tiled's collision editor."""
        return self.tile.objectgroup.objects if self.tile.objectgroup else []


class TiledAssets:
    """The tilesets and templates of one map. Each file is read only once."""

    def __init__(self, document: schema.TiledMap, path: Path, *, needs_tilesets: bool) -> None:
        """A missing tileset is an error if `needs_tilesets` is true, and otherwise a warning and a note."""
        self.notes: list[str] = []
        self._path = path
        self._needs_tilesets = needs_tilesets
        self._bytes_read = 0
        self._tilesets: dict[Path, _IndexedTileset] = {}
        self._templates: dict[str, tuple[TiledObject, TileRef | None]] = {}
        self._entries = sorted(document.tilesets, key=lambda entry: entry.firstgid)
        self._map_tilesets = [self._load_tileset(entry, path) for entry in self._entries]

    def tile_of(self, gid: int) -> TileRef | None:
        """The tile that a global tile id stands for, or None for an empty cell."""
        if not (number := gid & GID_MASK):
            return None
        index = bisect_right(self._entries, number, key=lambda entry: entry.firstgid) - 1
        if index < 0:  # maps that scripts write often have no tileset at all
            return TileRef(_IndexedTileset(TiledTileset()), number - 1)
        return TileRef(self._map_tilesets[index], number - self._entries[index].firstgid)

    def resolve_object(self, item: TiledObject) -> tuple[TiledObject, TileRef | None]:
        """Fill in an object from its template, and return it with its tile if it has one."""
        ref = self.tile_of(item.gid)
        if not item.template:
            return item, ref
        if item.template not in self._templates:
            self._templates[item.template] = self._load_template(item)
        original, original_ref = self._templates[item.template]
        own: dict[str, Any] = {name: getattr(item, name) for name in item.model_fields_set}
        own["properties"] = original.properties | item.properties if item.properties else original.properties
        return original.model_copy(update=own), ref or original_ref

    def _load_template(self, item: TiledObject) -> tuple[TiledObject, TileRef | None]:
        if not is_file(path := resolve_reference(self._path, item.template)):
            raise InputError(f"The template {path} is missing. Put it there, or detach it.", line=item.line)
        template = self._read(path, schema.TiledTemplate, "template")
        gid = template.object.gid & GID_MASK
        if not (gid and (entry := template.tileset)):
            return template.object, None
        return template.object, TileRef(self._load_tileset(entry, path), max(gid - entry.firstgid, 0))

    def _load_tileset(self, entry: TiledTileset, owner: Path) -> _IndexedTileset:
        if not entry.source:
            return _IndexedTileset(entry)
        if (path := resolve_reference(owner, entry.source)) in self._tilesets:
            return self._tilesets[path]
        if is_file(path):
            tileset = self._read(path, TiledTileset, "tileset")
        elif self._needs_tilesets:
            cause = f"The tileset {path} is missing, and it may say which tiles are walls."
            cure = "Put it there, or name the walls with --walls."
            raise InputError(f"{cause} {cure}", file=owner, line=entry.line)
        else:
            self.notes.append(f"The tileset {path} is missing, so its shapes and properties were ignored.")
            warnings.warn(self.notes[-1], InputWarning, stacklevel=2)
            tileset = TiledTileset(name=path.stem)
        return self._tilesets.setdefault(path, _IndexedTileset(tileset))

    def _read(self, path: Path, model: type[SchemaT], kind: str) -> SchemaT:
        self._bytes_read += path.stat().st_size
        check_total(self._bytes_read, MAX_FILE_BYTES, "bytes of tilesets and templates")
        with errors_in_file(path):
            return validate(model, schema.read_asset(path, kind), f"Tiled {kind}")
