"""Loading the tilesets and object templates that a Tiled map uses, and looking up its tiles."""

import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.files import MAX_FILE_BYTES, is_file, resolve_reference
from fieldcraft.maps.file_formats.tiled import schema
from fieldcraft.maps.file_formats.tiled.classes import TiledClasses, with_members
from fieldcraft.maps.file_formats.tiled.schema import GID_MASK, TiledObject, TiledTile, TiledTileset
from fieldcraft.maps.limits import check_total
from fieldcraft.maps.parsing import SchemaT, validate
from fieldcraft.maps.wall_selection import is_passable

_SHAPE_FIELDS = ("point", "ellipse", "capsule", "polygon", "polyline", "text")  # of a `TiledObject`


@dataclass(eq=False)
class _IndexedTileset:
    """A tileset, with its tiles by id."""

    tileset: TiledTileset
    file: Path  # the tileset's own file, or the map or template that holds it

    @cached_property
    def tiles(self) -> dict[int, TiledTile]:
        return {tile.id: tile for tile in self.tileset.tiles}

    @cached_property
    def terrains(self) -> dict[int, list[str]]:
        """For each tile, the terrains that have at least half of its marked corners and edges."""
        found: dict[int, list[str]] = defaultdict(list)
        for terrain_set in self.tileset.wangsets:
            names = {str(number): terrain.name for number, terrain in enumerate(terrain_set.colors, 1)}
            for tile in terrain_set.wangtiles:
                marks = tile.wangid if isinstance(tile.wangid, list) else str(tile.wangid).split(",")
                counts = Counter(names[mark] for mark in map(str, marks) if mark in names)
                found[tile.tileid] += [name for name, count in counts.items() if 2 * count >= counts.total()]
        return dict(found)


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
    def terrains(self) -> list[str]:
        return self.indexed.terrains.get(self.id, [])

    @property
    def drawn_shapes(self) -> list[TiledObject]:
        """The objects drawn on the tile in Tiled's collision editor, as the file has them."""
        return self.tile.objectgroup.objects if self.tile.objectgroup else []


class TiledAssets:
    """The tilesets, templates and classes of one map. Each file is read only once."""

    def __init__(self, document: schema.TiledMap, path: Path, *, needs_tilesets: bool) -> None:
        """A missing tileset is an error if `needs_tilesets` is true, and otherwise a warning and a note."""
        self.notes: list[str] = []
        self.classes = TiledClasses(path)
        self._path = path
        self._needs_tilesets = needs_tilesets
        self._bytes_read = 0
        self._tilesets: dict[Path, _IndexedTileset] = {}
        self._templates: dict[tuple[Path, str], tuple[TiledObject, TileRef | None]] = {}
        self._collision_shapes: dict[TileRef, list[TiledObject]] = {}
        self._no_tileset = _IndexedTileset(TiledTileset(), path)
        self._entries = sorted(document.tilesets, key=lambda entry: entry.firstgid)
        self._map_tilesets = [self._load_tileset(entry, path) for entry in self._entries]

    def tile_of(self, gid: int) -> TileRef | None:
        """The tile that a global tile id stands for, or None for an empty cell."""
        if not (number := gid & GID_MASK):
            return None
        index = bisect_right(self._entries, number, key=lambda entry: entry.firstgid) - 1
        if index < 0:  # maps that scripts write often have no tileset at all
            return TileRef(self._no_tileset, number - 1)
        return TileRef(self._map_tilesets[index], number - self._entries[index].firstgid)

    def collision_shapes(self, ref: TileRef) -> list[TiledObject]:
        """The shapes drawn on a tile that block, which sensors do not, filled in from their templates."""
        if ref not in self._collision_shapes:
            drawn = (self.resolve_object(item, ref.indexed.file)[0] for item in ref.drawn_shapes)
            self._collision_shapes[ref] = [
                item for item in drawn if not is_passable(item.class_name, with_members(item.properties))
            ]
        return self._collision_shapes[ref]

    def resolve_object(self, item: TiledObject, owner: Path) -> tuple[TiledObject, TileRef | None]:
        """Fill in an object of the file `owner`, and return it with its tile if it has one.

        As in Tiled, a property comes from the object, or else its template, its tile or its class.
        """
        ref = self.tile_of(item.gid)
        if item.template:
            if (key := (owner, item.template)) not in self._templates:
                self._templates[key] = self._load_template(item, owner)
            original, original_ref = self._templates[key]
            item = original.model_copy(update=_overrides(item, original))
            ref = ref or original_ref
        class_name = item.class_name or (ref.tile.class_name if ref else "")
        inherited = ref.tile.properties | item.properties if ref else item.properties
        uses = ("object",) if item.class_name else ("object", "tile")
        properties = self.classes.resolve(inherited, class_name, *uses)
        if properties is item.properties and class_name == item.class_name:
            return item, ref
        return item.model_copy(update={"class_name": class_name, "properties": properties}), ref

    def _load_template(self, item: TiledObject, owner: Path) -> tuple[TiledObject, TileRef | None]:
        if not is_file(path := resolve_reference(owner, item.template)):
            cause = f"The template {path} is missing. Put it there, or detach it."
            raise InputError(cause, file=owner, line=item.line)
        template = self._read(path, schema.TiledTemplate, "template")
        gid = template.object.gid & GID_MASK
        if not (gid and (entry := template.tileset)):
            return template.object, None
        return template.object, TileRef(self._load_tileset(entry, path), max(gid - entry.firstgid, 0))

    def _load_tileset(self, entry: TiledTileset, owner: Path) -> _IndexedTileset:
        if not entry.source:
            return _IndexedTileset(entry, owner)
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
        return self._tilesets.setdefault(path, _IndexedTileset(tileset, path))

    def _read(self, path: Path, model: type[SchemaT], kind: str) -> SchemaT:
        self._bytes_read += path.stat().st_size
        check_total(self._bytes_read, MAX_FILE_BYTES, "bytes of tilesets and templates")
        with errors_in_file(path):
            return validate(model, schema.read_asset(path, kind), f"Tiled {kind}")


def _overrides(instance: TiledObject, template: TiledObject) -> dict[str, Any]:
    """The fields in which an instance differs from its template, by Tiled's rules.

    An empty name, class or size overrides nothing. A shape replaces the template's shape, of whatever kind.
    """
    names = ["id", "line", "template", "x", "y"]
    names += [name for name in ("name", "class_name", "gid") if getattr(instance, name)]
    if "rotation" in instance.model_fields_set:
        names.append("rotation")
    if instance.width > 0 and instance.height > 0:
        names += ["width", "height"]
    if any(getattr(instance, name) for name in _SHAPE_FIELDS):
        names += _SHAPE_FIELDS
    properties = template.properties | instance.properties if instance.properties else template.properties
    return {name: getattr(instance, name) for name in names} | {"properties": properties}
