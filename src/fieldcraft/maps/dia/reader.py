"""From a Dia drawing to a level: closed shapes are walls, unless their colour is named as the floor's."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import MAX_FILE_BYTES, MEGABYTE, read_bytes
from fieldcraft.core.tables import Floats
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.choice import Choice, listed
from fieldcraft.maps.dia.objects import WHITE, Item
from fieldcraft.maps.dia.welding import weld
from fieldcraft.maps.documents import Node, inflate, parse_xml
from fieldcraft.maps.level import MAX_COORDINATE, Level, Marker, merge_areas
from fieldcraft.maps.limits import check_wall_edges
from fieldcraft.maps.parts import Part

_LINE_WIDTH = 0.1  # centimetres, Dia's default
_ROUNDING = 2e-5  # of the largest coordinate: Dia writes six digits
_CLOSED = "closed shapes"


class _Drawn(NamedTuple):
    item: Item
    layer: str
    shape: BaseGeometry
    fill: str


def read_dia(path: Path, choice: Choice) -> Level:
    choice.allow("a Dia drawing", "walls", "floor")
    drawn, notes = _read_shapes(_read_diagram(path), choice)
    outlines = [entry.shape for entry in drawn if entry.item.kind != "Text"]
    if not outlines:
        raise InputError(
            "The drawing has no shapes. Draw walls as Dia's standard boxes, ellipses or polygons."
        )
    ground: BaseGeometry = shapely.box(*shapely.total_bounds(outlines))
    if not choice.floor and (border := _border(drawn)):
        drawn, ground = [entry for entry in drawn if entry is not border], border.shape
        notes.append("The shape that encloses all the others is the border.")

    parts = {_part(entry): entry for entry in drawn}
    roles = Roles(list(parts), choice)
    if choice.floor and not choice.walls:
        roles.walls = _painted_over(roles, parts)
    return assemble(
        roles, ground, ground.bounds, name=path.stem, cell_size=None, thickness=_LINE_WIDTH, notes=notes
    )


def _read_diagram(path: Path) -> Node:
    data: bytes | bytearray = read_bytes(path)
    if data.startswith(b"\x1f\x8b"):
        data = inflate(bytes(data), "gzip", MAX_FILE_BYTES)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"Unzipped, the file is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
    check_wall_edges(data.count(b":point ") - data.count(b'"obj_pos"'))  # before the cost of parsing them
    root = parse_xml(data)
    if root.tag != "diagram":
        raise InputError(f"This is not a Dia drawing: it starts with <{root.tag}>.", line=root.line)
    return root


def _read_shapes(root: Node, choice: Choice) -> tuple[list[_Drawn], list[str]]:
    """What is drawn, from back to front, and notes of what is left out. A hidden layer counts if named."""
    named = {word.casefold() for word in (*choice.walls, *choice.floor)}
    items, hidden, unknown, drawn = [], [], [], []
    for layer in root.findall("layer"):
        name = layer.get("name", "")
        if layer.get("visible") == "false" and name.casefold() not in named:
            hidden.append(f"'{name}'")
        else:
            items += [(name, *entry) for entry in _ungrouped(layer, np.eye(3))]
    check_wall_edges(sum(item.count_corners() for _, item, _ in items))
    for name, item, matrix in items:
        if (shape := item.geometry()) is None:
            unknown.append(f"'{item.kind}'")
        else:
            fill = item.fill() if shapely.get_dimensions(shape) == 2 else ""
            drawn.append(_Drawn(item, name, _transformed(shape, matrix), fill))
    if drawn:
        shapes = [entry.shape for entry in drawn]
        shapes = weld(shapes, _ROUNDING * np.abs(shapely.total_bounds(shapes)).max() or _ROUNDING)
        drawn = [entry._replace(shape=shape) for entry, shape in zip(drawn, shapes, strict=True)]
    notes = [f"Ignored hidden layers: {listed(hidden)}."] * bool(hidden)
    if unknown:
        notes.append(f"Ignored objects whose outline the file does not hold: {listed(unknown)}.")
        warnings.warn(notes[-1], InputWarning, stacklevel=2)
    return drawn, notes


def _ungrouped(parent: Any, matrix: Floats) -> Iterator[tuple[Item, Floats]]:
    for node in parent:
        if node.tag == "object":
            yield Item(node), matrix
        elif node.tag == "group":
            combined = Item(node).matrix() @ matrix
            if np.abs(combined).max() > MAX_COORDINATE:
                raise InputError(
                    "This group is scaled or moved too far. Reset its transformation.", line=node.line
                )
            yield from _ungrouped(node, combined)


def _transformed(shape: BaseGeometry, matrix: Floats) -> BaseGeometry:
    return shapely.transform(shape, lambda points: points @ matrix[:2, :2] + matrix[2, :2])


def _border(drawn: list[_Drawn]) -> _Drawn | None:
    """A blank shape round all the others is the edge of the level, not a wall that fills it."""
    closed = [entry for entry in drawn if entry.shape.area > 0]
    if len(closed) < 2:
        return None
    largest = max(closed, key=lambda entry: entry.shape.area)
    encloses = shapely.covers(largest.shape, [entry.shape for entry in closed]).all()
    return largest if encloses and largest.fill in ("", WHITE) else None


def _part(entry: _Drawn) -> Part:
    item, properties = entry.item, entry.item.properties()
    name, is_closed = properties.get("name") or item.text(), entry.shape.area > 0
    return Part(
        entry.shape,
        _CLOSED if is_closed else "lines and text",
        _CLOSED if is_closed and "cost" not in map(str.casefold, properties) else "",
        {entry.layer: "layers", entry.fill: "fill colours", item.kind: "types", name: "objects"},
        properties=properties,
        marker=Marker(entry.shape, name, item.kind, item.id, properties),
    )


def _painted_over(roles: Roles, parts: dict[Part, _Drawn]) -> list[Part]:
    """With the floor named, another shape is a wall only where it is filled and no floor is drawn over it."""
    depth = {part: place for place, part in enumerate(parts)}
    floors = shapely.STRtree([parts[part].shape for part in roles.floor])
    walls = []
    for wall in roles.walls:
        if parts[wall].fill:
            near = (roles.floor[index] for index in floors.query(parts[wall].shape))
            above = merge_areas(parts[floor].shape for floor in near if depth[floor] > depth[wall])
            walls.append(replace(wall, body=parts[wall].shape.difference(above)))
    return walls
