"""From a Tiled map to a level: a part for each object, and for each kind of tile in each layer."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.cells import Cells, Sheet, whole_grid
from fieldcraft.maps.choice import DEFAULT, Choice
from fieldcraft.maps.documents import validate
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.limits import MAX_ELEMENTS, check_grid_size, check_total, check_wall_edges
from fieldcraft.maps.parts import Part, wall_name, wall_property
from fieldcraft.maps.tiled.geometry import Draughtsman, count_corners
from fieldcraft.maps.tiled.layers import Leaf, check_declared_sizes, decode, leaves_of
from fieldcraft.maps.tiled.library import Library, TileKind
from fieldcraft.maps.tiled.model import ID_BITS, Map, Object

_SHAPES = "tiles' collision shapes"


def read_tiled(members: Any, path: Path, choice: Choice) -> Level:
    choice.allow("a Tiled map", "walls", "floor")
    if isinstance(members, dict) and "layers" not in members and {"tilecount", "tiles"} & members.keys():
        raise InputError("This is a Tiled tileset, not a map. Open a map that uses it.")
    document = validate(Map, members, "Tiled map")
    if document.orientation != "orthogonal":
        raise InputError(f"This map is {document.orientation}. Fieldcraft reads only orthogonal Tiled maps.")
    if not document.infinite:
        check_grid_size(document.width, document.height)
    leaves = list(leaves_of(document.layers))
    check_declared_sizes((leaf.layer for leaf in leaves), document.infinite)
    library = Library(
        document, path, needs_tilesets=DEFAULT in choice.walls or not (choice.walls or choice.floor)
    )
    objects = _complete_objects(leaves, library)

    cell = document.tilewidth, document.tileheight
    draughtsman, parts, sheets = Draughtsman(cell), list[Part](), []
    for leaf in leaves:
        sheets.append(Sheet(decode(leaf.layer, document.infinite), cell, leaf.offset))
        parts += _tile_parts(leaf, sheets[-1], library, draughtsman)
    parts += [_object_part(*entry, draughtsman) for entry in objects]
    roles = Roles(parts, choice)

    left, top, columns, rows = 0, 0, document.width, document.height
    if document.infinite:
        left, top, columns, rows = _cells_in_use(sheets, [*roles.walls, *roles.floor], cell)
    bounds = (left * cell[0], top * cell[1], (left + columns) * cell[0], (top + rows) * cell[1])
    pictures = [leaf.source for leaf in leaves if leaf.layer.type == "imagelayer"]
    return assemble(
        roles,
        whole_grid(columns, rows, cell, bounds[:2]),
        bounds,
        name=path.stem,
        cell_size=float(math.gcd(*cell)),  # the largest squares that an oblong tile divides into
        thickness=draughtsman.thickness,
        notes=library.notes + [f"Ignored pictures: {', '.join(pictures)}."] * bool(pictures),
    )


def _complete_objects(leaves: list[Leaf], library: Library) -> list[tuple[Leaf, Object, TileKind | None]]:
    """Templates and tiles let a few bytes stand for a big object, so count as each is filled in."""
    objects, corners, properties = [], 0, 0
    for leaf in leaves:
        for entry in leaf.layer.objects:
            item, kind = library.complete(entry)
            corners += sum(map(count_corners, (kind and kind.collision_shapes) or [item]))
            properties += (
                len(item.properties) + len(leaf.properties) + (len(kind.tile.properties) if kind else 0)
            )
            check_wall_edges(corners)
            check_total(properties, MAX_ELEMENTS, "properties")
            objects.append((leaf, item, kind))
    return objects


def _tile_parts(leaf: Leaf, sheet: Sheet, library: Library, draughtsman: Draughtsman) -> Iterator[Part]:
    square = shapely.box(0, 0, *draughtsman.cell)
    for gid in sheet.values():
        if kind := library.kind_of(gid):
            stamp, properties = draughtsman.stamp(kind, gid), leaf.properties | kind.tile.properties
            yield Part(
                Cells(sheet, gid),
                leaf.source,
                _wall_because(leaf, kind.tile.class_name, properties, stamp),
                leaf.names | {kind.tile.class_name: "classes", kind.tileset.name: "tilesets"},
                {kind.tileset.name: kind.id} | dict.fromkeys(("", leaf.layer.name), gid & ID_BITS),
                properties,
                body=None if stamp is None or stamp.equals(square) else Cells(sheet, gid, stamp),
            )


def _object_part(leaf: Leaf, item: Object, kind: TileKind | None, draughtsman: Draughtsman) -> Part:
    outline, body = draughtsman.draw(item, kind, leaf.offset)
    class_name, own, ids = item.class_name, item.properties, {}
    if kind:
        class_name, own = class_name or kind.tile.class_name, kind.tile.properties | own
        ids = {kind.tileset.name: kind.id} | ({} if item.template else {"": item.gid & ID_BITS})
    if is_text := isinstance(item.text, dict):
        own = {"text": item.text.get("text", "")} | own
    properties = leaf.properties | own
    return Part(
        outline,
        leaf.source,
        "" if is_text else _wall_because(leaf, class_name, properties, body),
        leaf.names | {item.name: "objects", class_name: "classes"},
        ids,
        properties,
        body,
        Marker(outline, item.name, class_name, item.id, own),
    )


def _wall_because(leaf: Leaf, class_name: str, properties: dict[str, Any], body: BaseGeometry | None) -> str:
    named = leaf.wall_because or wall_name("class", class_name) or wall_property(properties)
    return named or ("" if body is None else _SHAPES)


def _cells_in_use(sheets: list[Sheet], parts: list[Part], cell: tuple[int, int]) -> tuple[int, int, int, int]:
    """An infinite map ends with its tiles, walls and floor: the first column and row, and how many."""
    corners = [
        shapely.get_coordinates(part.shape.envelope) for part in parts if not isinstance(part.shape, Cells)
    ]
    for sheet in sheets:
        for column, row, values in sheet.blocks:
            columns, rows = np.flatnonzero(values.any(axis=0)), np.flatnonzero(values.any(axis=1))
            if len(rows):
                ends = [(column + columns[0], row + rows[0]), (column + columns[-1] + 1, row + rows[-1] + 1)]
                corners.append(np.multiply(ends, cell) + sheet.lattice.origin)
    if not corners:
        return 0, 0, 0, 0
    points = np.vstack(corners) / cell
    left, top = map(math.floor, points.min(axis=0))
    right, bottom = map(math.ceil, points.max(axis=0))
    check_grid_size(right - left, bottom - top)
    return left, top, right - left, bottom - top
