"""Reading a Tiled map: decoding its layers, and describing its tiles and objects as map parts."""

import base64
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.maps.file_formats.tiled.objects import TiledGeometry, count_corners
from fieldcraft.maps.file_formats.tiled.schema import GID_MASK, TiledChunk, TiledLayer, TiledMap, TiledObject
from fieldcraft.maps.file_formats.tiled.tilesets import TiledAssets, TileRef
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet, cells_from_list, full_grid
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import MAX_CELLS, MAX_ELEMENTS, check_grid_size, check_total, check_wall_edges
from fieldcraft.maps.parsing import decompress, validate
from fieldcraft.maps.wall_selection import MapPart, ReadOptions, WallSelection, wall_by_name, wall_by_property

_CSV = re.compile(r"\s*+(?:[0-9]{1,10}+\s*+(?:,\s*+|\Z))*+", re.ASCII)


@dataclass(frozen=True)
class _FlatLayer:
    """A layer taken out of its groups, with everything that it inherits from them."""

    layer: TiledLayer
    offset: tuple[float, float]
    names: dict[str, str]
    properties: dict[str, Any]
    wall_reason: str

    @property
    def source(self) -> str:
        return f"layer '{self.layer.name}'"


def read_tiled(members: Any, path: Path, options: ReadOptions) -> Level:
    """Build a level from a parsed map: a part for each object, and each distinct tile of each layer."""
    options.check_supported("a Tiled map", "walls", "floor")
    if isinstance(members, dict) and "layers" not in members and {"tilecount", "tiles"} & members.keys():
        raise InputError("This is a Tiled tileset, not a map. Open a map that uses it.")
    document = validate(TiledMap, members, "Tiled map")
    if document.orientation != "orthogonal":
        raise InputError(f"This map is {document.orientation}. Fieldcraft reads only orthogonal Tiled maps.")
    if not document.infinite:
        check_grid_size(document.width, document.height)
    layers = list(_flatten_layers(document.layers))
    _check_declared_sizes((flat.layer for flat in layers), document.infinite)
    needs_tilesets = options.uses_default_walls if options.walls else not options.floor
    assets = TiledAssets(document, path, needs_tilesets=needs_tilesets)
    objects = _resolve_objects(layers, assets)

    cell = document.tilewidth, document.tileheight
    geometry = TiledGeometry(cell)
    parts: list[MapPart] = []
    cell_layers = []
    for flat in layers:
        cell_layers.append(CellLayer(_decode_tiles(flat.layer, document.infinite), cell, flat.offset))
        parts += _tile_parts(flat, cell_layers[-1], assets, geometry)
    parts += [_object_part(*entry, geometry) for entry in objects]
    selection = WallSelection(parts, options)

    left, top, columns, rows = 0, 0, document.width, document.height
    if document.infinite:
        left, top, columns, rows = _cells_in_use(cell_layers, [*selection.walls, *selection.floor], cell)
    bounds = (left * cell[0], top * cell[1], (left + columns) * cell[0], (top + rows) * cell[1])
    images = [flat.source for flat in layers if flat.layer.type == "imagelayer"]
    return build_level(
        selection,
        bounds,
        name=path.stem,
        ground=full_grid(columns, rows, cell, bounds[:2]),
        cell_size=float(math.gcd(*cell)),  # the largest squares that an oblong tile divides into
        line_width=geometry.line_width,
        notes=assets.notes + [f"Ignored pictures: {', '.join(images)}."] * bool(images),
    )


def _resolve_objects(
    layers: list[_FlatLayer], assets: TiledAssets
) -> list[tuple[_FlatLayer, TiledObject, TileRef | None]]:
    """Fill in every object, checking the limits after each: templates let a small file expand hugely."""
    objects = []
    corners = properties = 0
    for flat in layers:
        for entry in flat.layer.objects:
            item, ref = assets.resolve_object(entry)
            corners += sum(map(count_corners, (ref and ref.collision_shapes) or [item]))
            properties += len(item.properties) + len(flat.properties)
            properties += len(ref.tile.properties) if ref else 0
            check_wall_edges(corners)
            check_total(properties, MAX_ELEMENTS, "properties")
            objects.append((flat, item, ref))
    return objects


def _tile_parts(
    flat: _FlatLayer, cells: CellLayer, assets: TiledAssets, geometry: TiledGeometry
) -> Iterator[MapPart]:
    square = shapely.box(0, 0, *geometry.cell)
    for gid in cells.distinct_values():
        if ref := assets.tile_of(gid):
            collider = geometry.tile_collider(ref, gid)
            properties = flat.properties | ref.tile.properties
            yield MapPart(
                CellSet(cells, gid),
                flat.source,
                _wall_reason(flat, ref.tile.class_name, properties, collider is not None),
                flat.names | {ref.tile.class_name: "classes", ref.tileset.name: "tilesets"},
                {ref.tileset.name: ref.id} | dict.fromkeys(("", flat.layer.name), gid & GID_MASK),
                properties,
                None if collider is None or collider.equals(square) else CellSet(cells, gid, collider),
            )


def _object_part(
    flat: _FlatLayer, item: TiledObject, ref: TileRef | None, geometry: TiledGeometry
) -> MapPart:
    outline, collider = geometry.object_shapes(item, ref, flat.offset)
    class_name = item.class_name
    own = item.properties
    ids = {}
    if ref:
        class_name = class_name or ref.tile.class_name
        own = ref.tile.properties | own
        ids = {ref.tileset.name: ref.id} | ({} if item.template else {"": item.gid & GID_MASK})
    if is_text := isinstance(item.text, dict):
        own = {"text": item.text.get("text", "")} | own
    properties = flat.properties | own
    return MapPart(
        outline,
        flat.source,
        "" if is_text else _wall_reason(flat, class_name, properties, collider is not None),
        flat.names | {item.name: "objects", class_name: "classes"},
        ids,
        properties,
        collider,
        Marker(outline, item.name, class_name, item.id, own),
    )


def _wall_reason(flat: _FlatLayer, class_name: str, properties: dict[str, Any], has_collider: bool) -> str:
    named = flat.wall_reason or wall_by_name("class", class_name) or wall_by_property(properties)
    return named or ("tiles' collision shapes" if has_collider else "")


def _cells_in_use(
    cell_layers: list[CellLayer], parts: list[MapPart], cell: tuple[int, int]
) -> tuple[int, int, int, int]:
    """The extent of an infinite map's tiles, walls and floor, in cells: (left, top, columns, rows)."""
    drawn = (part.shape for part in parts if not isinstance(part.shape, CellSet))
    corners = [shapely.get_coordinates(shape.envelope) for shape in drawn]
    for cells in cell_layers:
        for column, row, values in cells.blocks:
            columns, rows = np.flatnonzero(values.any(axis=0)), np.flatnonzero(values.any(axis=1))
            if len(rows):
                ends = [(column + columns[0], row + rows[0]), (column + columns[-1] + 1, row + rows[-1] + 1)]
                corners.append(np.multiply(ends, cell) + cells.layout.origin)
    if not corners:
        return 0, 0, 0, 0
    points = np.vstack(corners) / cell
    left, top = map(math.floor, points.min(axis=0))
    right, bottom = map(math.ceil, points.max(axis=0))
    check_grid_size(right - left, bottom - top)
    return left, top, right - left, bottom - top


def _flatten_layers(layers: Iterable[TiledLayer], group: _FlatLayer | None = None) -> Iterator[_FlatLayer]:
    group = group or _FlatLayer(TiledLayer.model_validate({}), (0, 0), {}, {}, "")
    for layer in layers:
        flat = _FlatLayer(
            layer,
            (group.offset[0] + layer.offsetx, group.offset[1] + layer.offsety),
            group.names | {layer.class_name: "classes", layer.name: "layers"},
            group.properties | layer.properties,
            wall_by_name("layer", layer.name) or wall_by_name("class", layer.class_name) or group.wall_reason,
        )
        yield from _flatten_layers(layer.layers, flat) if layer.type == "group" else [flat]


def _check_declared_sizes(layers: Iterable[TiledLayer], is_infinite: bool) -> None:
    """Check the sizes that the layers declare against the limits, before any tile data is decoded."""
    chunks = [chunk for layer in layers for chunk in _chunks_of(layer, is_infinite)]
    if chunks:
        columns = max(chunk.x + chunk.width for chunk in chunks) - min(chunk.x for chunk in chunks)
        rows = max(chunk.y + chunk.height for chunk in chunks) - min(chunk.y for chunk in chunks)
        check_grid_size(columns, rows)
    check_total(sum(chunk.width * chunk.height for chunk in chunks), MAX_CELLS, "tiles in all its layers")


def _decode_tiles(layer: TiledLayer, is_infinite: bool) -> Iterator[CellBlock]:
    """Yield a layer's global tile ids, flip bits included, as one block for each chunk."""
    for chunk in _chunks_of(layer, is_infinite):
        try:
            gids = cells_from_list(_chunk_gids(chunk, layer), chunk.width, chunk.height)
            yield CellBlock(chunk.x, chunk.y, gids)
        except InputError as error:
            raise InputError(f"Layer '{layer.name}': {error.cause}", line=error.line or chunk.line) from None


def _chunks_of(layer: TiledLayer, is_infinite: bool) -> list[TiledChunk]:
    is_blank = not (layer.data.strip() if isinstance(layer.data, str) else layer.data)
    if layer.type != "tilelayer" or (is_infinite and is_blank and not layer.chunks):
        return []
    return layer.chunks or [layer]


def _chunk_gids(chunk: TiledChunk, layer: TiledLayer) -> Any:
    """Decode a chunk's data (a list, CSV, or base64 that may be compressed) to a flat sequence of ids."""
    if isinstance(chunk.data, list):
        return chunk.data
    if not isinstance(chunk.data, str):
        raise InputError("Its tile data is missing. Save the map again.")
    if layer.encoding == "csv":
        end = match.end() if (match := _CSV.match(chunk.data)) else 0
        if end < len(chunk.data):
            line = chunk.line and chunk.line + chunk.data.count("\n", 0, end)
            found = chunk.data[end : end + 20].split("\n")[0]
            raise InputError(f"Its tiles must be numbers between commas, not '{found}'.", line=line)
        text = chunk.data.strip().rstrip(",")
        return np.fromstring(text, np.int64, sep=",") if text else []
    try:
        data: bytes | bytearray = base64.b64decode("".join(chunk.data.split()), validate=True)
    except ValueError:
        raise InputError("Its base64 text is damaged. Save the map again.") from None
    size = 4 * chunk.width * chunk.height
    if layer.compression:
        data = decompress(bytes(data), layer.compression, size)
    if len(data) != size:
        cause = f"Its data holds {'more' if len(data) > size else 'fewer'} tiles than its size"
        raise InputError(f"{cause} of {chunk.width} x {chunk.height}. Save the map again.")
    return np.frombuffer(data, "<u4")
