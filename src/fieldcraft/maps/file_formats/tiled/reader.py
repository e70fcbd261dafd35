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
from fieldcraft.maps.file_formats.tiled.classes import TiledClasses, with_members
from fieldcraft.maps.file_formats.tiled.default_walls import DefaultWalls, TiledPart
from fieldcraft.maps.file_formats.tiled.objects import TiledGeometry, count_corners
from fieldcraft.maps.file_formats.tiled.orientations import CellRange, TiledGrid
from fieldcraft.maps.file_formats.tiled.schema import GID_MASK, TiledChunk, TiledLayer, TiledMap, TiledObject
from fieldcraft.maps.file_formats.tiled.tilesets import TiledAssets, TileRef
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet, cells_from_list
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import MAX_CELLS, MAX_ELEMENTS, check_grid_size, check_total, check_wall_edges
from fieldcraft.maps.parsing import decompress, validate
from fieldcraft.maps.wall_selection import (
    MapPart,
    ReadOptions,
    WallSelection,
    is_collision_name,
    is_passable,
    is_sensor,
    wall_by_name,
)

_CSV = re.compile(r"\s*+(?:[0-9]{1,10}+\s*+(?:,\s*+|\Z))*+", re.ASCII)
_SEAM_WIDTH_TILES = 1 / 1000  # Tiled's XML has six digits, so objects that meet can be a little apart


@dataclass(frozen=True)
class _FlatLayer:
    """A layer taken out of its groups, with everything that it inherits from them."""

    layer: TiledLayer
    offset: tuple[float, float]  # on the screen
    names: dict[str, str]
    properties: dict[str, Any]
    wall_reason: str
    is_collision_layer: bool

    @property
    def source(self) -> str:
        return f"layer '{self.layer.name}'"


def read_tiled(members: Any, path: Path, options: ReadOptions) -> Level:
    """Build a level from a parsed map: a part for each object, and each distinct tile of each layer."""
    options.check_supported("a Tiled map", "walls", "floor", "see_through")
    if isinstance(members, dict) and "layers" not in members and {"tilecount", "tiles"} & members.keys():
        raise InputError("This is a Tiled tileset, not a map. Open a map that uses it.")
    document = validate(TiledMap, members, "Tiled map")
    grid = TiledGrid(document)
    if not document.infinite:
        check_grid_size(document.width, document.height)
    needs_tilesets = options.uses_default_walls if options.walls else not options.floor
    assets = TiledAssets(document, path, needs_tilesets=needs_tilesets)
    layers = list(_flatten_layers(document.layers, assets.classes))
    _check_declared_sizes((flat.layer for flat in layers), document.infinite)
    objects = _resolve_objects(layers, assets, path)

    geometry = TiledGeometry(grid, assets)
    parts: list[TiledPart] = []
    cell_layers = []
    for flat in layers:
        blocks = _decode_tiles(flat.layer, document.infinite)
        cell_layers.append(grid.layer(blocks, grid.offset_in_level(flat.offset)))
        parts += _tile_parts(flat, cell_layers[-1], assets, geometry)
    parts += [_object_part(*entry, assets, geometry) for entry in objects]
    default_walls = DefaultWalls(parts)
    selection = WallSelection(default_walls.parts, options)

    cells = CellRange(0, 0, document.width, document.height)
    if document.infinite:
        cells = _cells_in_use(cell_layers, [*selection.walls, *selection.floor, *selection.see_through], grid)
    notes = default_walls.notes(selection, path.stem) if options.uses_default_walls else []
    return build_level(
        selection,
        grid.bounds(cells),
        name=path.stem,
        ground=grid.all_cells(cells),
        cell_size=None if grid.stagger else float(math.gcd(*grid.pitch)),  # the largest square in a cell
        line_width=geometry.line_width,
        notes=[*notes, *_notes_on_file(layers, assets, grid)],
        seam_width=min(grid.tile_size) * _SEAM_WIDTH_TILES,
    )


def _notes_on_file(layers: list[_FlatLayer], assets: TiledAssets, grid: TiledGrid) -> Iterator[str]:
    yield from assets.notes
    if assets.classes.project and assets.classes.has_given_defaults:
        yield f"The defaults of classes are from {assets.classes.project.name}."
    if images := [flat.source for flat in layers if flat.layer.type == "imagelayer"]:
        yield f"Ignored pictures: {', '.join(images)}."
    if grid.orientation == "isometric":
        yield "Isometric: x runs down to the right on Tiled's screen, and y down to the left."


def _resolve_objects(
    layers: list[_FlatLayer], assets: TiledAssets, path: Path
) -> list[tuple[_FlatLayer, TiledObject, TileRef | None]]:
    """Fill in every object, checking the limits after each: templates let a small file expand hugely."""
    objects = []
    corners = properties = 0
    for flat in layers:
        for entry in flat.layer.objects:
            item, ref = assets.resolve_object(entry, path)
            corners += sum(map(count_corners, (ref and assets.collision_shapes(ref)) or [item]))
            properties += len(with_members(item.properties)) + len(flat.properties)
            check_wall_edges(corners)
            check_total(properties, MAX_ELEMENTS, "properties")
            objects.append((flat, item, ref))
    return objects


def _tile_parts(
    flat: _FlatLayer, cells: CellLayer, assets: TiledAssets, geometry: TiledGeometry
) -> Iterator[TiledPart]:
    whole_cell = geometry.grid.cell_shape
    for gid in cells.distinct_values():
        if ref := assets.tile_of(gid):
            collider = geometry.tile_collider(ref, gid)
            class_name = ref.tile.class_name
            own = with_members(assets.classes.resolve(ref.tile.properties, class_name, "tile"))
            terrains = {f"terrain:{name}": "terrains" for name in ref.terrains if name}
            part = MapPart(
                CellSet(cells, gid),
                flat.source,
                names=flat.names | {class_name: "classes", ref.tileset.name: "tilesets"} | terrains,
                ids={ref.tileset.name: ref.id} | dict.fromkeys(("", flat.layer.name), gid & GID_MASK),
                properties=flat.properties | own,
                collider=None
                if collider is None or collider.equals(whole_cell)
                else CellSet(cells, gid, collider),
                only_blocks_walking=flat.is_collision_layer,
            )
            passable = is_sensor(class_name, own) or _has_only_sensors(ref, assets)
            yield TiledPart(part, flat.wall_reason, class_name, True, collider is not None, passable)


def _object_part(
    flat: _FlatLayer, item: TiledObject, ref: TileRef | None, assets: TiledAssets, geometry: TiledGeometry
) -> TiledPart:
    outline, collider = geometry.object_shapes(item, ref, geometry.grid.offset_in_level(flat.offset))
    own = item.properties
    ids = {}
    if ref:  # a template's tile may have no global id in this map
        ids = {ref.tileset.name: ref.id} | (
            {"": item.gid & GID_MASK} if ref == assets.tile_of(item.gid) else {}
        )
    if is_text := isinstance(item.text, dict):
        own = {"text": item.text.get("text", "")} | own
    properties = with_members(own)
    part = MapPart(
        outline,
        flat.source,
        names=flat.names | {item.name: "objects", item.class_name: "classes"},
        ids=ids,
        properties=flat.properties | properties,
        collider=collider,
        marker=Marker(outline, item.name, item.class_name, item.id, own),
        only_blocks_walking=flat.is_collision_layer,
    )
    passable = is_text or is_passable(item.class_name, properties) or _has_only_sensors(ref, assets)
    return TiledPart(part, flat.wall_reason, item.class_name, ref is not None, collider is not None, passable)


def _has_only_sensors(ref: TileRef | None, assets: TiledAssets) -> bool:
    return bool(ref and ref.drawn_shapes and not assets.collision_shapes(ref))


def _cells_in_use(cell_layers: list[CellLayer], parts: list[MapPart], grid: TiledGrid) -> CellRange:
    """The extent of an infinite map's tiles, and of the shapes among `parts`."""
    drawn = (part.shape for part in parts if not isinstance(part.shape, CellSet))
    corners = [shapely.get_coordinates(shape.envelope) for shape in drawn]
    for cells in cell_layers:
        for column, row, values in cells.blocks:
            columns, rows = np.flatnonzero(values.any(axis=0)), np.flatnonzero(values.any(axis=1))
            if len(rows):
                ends = [(column + columns[0], row + rows[0]), (column + columns[-1] + 1, row + rows[-1] + 1)]
                corners.append(np.multiply(ends, grid.pitch) + cells.layout.origin)
    if not corners:
        return CellRange(0, 0, 0, 0)
    points = np.vstack(corners) / grid.pitch
    left, top = map(math.floor, points.min(axis=0))
    right, bottom = map(math.ceil, points.max(axis=0))
    check_grid_size(right - left, bottom - top)
    return CellRange(left, top, right - left, bottom - top)


def _flatten_layers(
    layers: Iterable[TiledLayer], classes: TiledClasses, group: _FlatLayer | None = None
) -> Iterator[_FlatLayer]:
    group = group or _FlatLayer(TiledLayer.model_validate({}), (0, 0), {}, {}, "", False)
    for layer in layers:
        flat = _FlatLayer(
            layer,
            (group.offset[0] + layer.offsetx, group.offset[1] + layer.offsety),
            group.names | {layer.class_name: "classes", layer.name: "layers"},
            group.properties | with_members(classes.resolve(layer.properties, layer.class_name, "layer")),
            wall_by_name("layer", layer.name) or wall_by_name("class", layer.class_name) or group.wall_reason,
            group.is_collision_layer or any(map(is_collision_name, (layer.name, layer.class_name))),
        )
        yield from _flatten_layers(layer.layers, classes, flat) if layer.type == "group" else [flat]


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
