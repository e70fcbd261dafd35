"""Drawings from Dia, in which Morris (2009) drew her levels. Lengths are in centimetres, with y down."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import MAX_FILE_BYTES, MEGABYTE, read_bytes
from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry import shapes
from fieldcraft.maps.geometry.polygons import merge_areas
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import MAX_COORDINATE, MAX_FILE_NUMBER, check_wall_edges
from fieldcraft.maps.parsing import XmlElement, decompress, parse_xml
from fieldcraft.maps.wall_selection import MapPart, ReadOptions, WallSelection, format_list, parse_colour

_WHITE = "#ffffff"
_FILL_BIT = 2  # set in a path's "stroke_or_fill" if the path is filled
_POINT_LISTS = ("poly_points", "orth_points", "conn_endpoints")  # the attributes that list a line's points
_LINE_WIDTH_CM = 0.1  # Dia's default
_WELD_TOLERANCE = 2e-5  # as a fraction of the largest coordinate, since Dia writes only six digits
_CLOSED = "closed shapes"


class _DiaObject:
    """An <object> or <group> element, with methods that read its geometry and other attributes."""

    def __init__(self, element: Any) -> None:
        self.line: int = element.line
        self.id: str | None = element.get("id")
        self.kind: str = element.get("type", "").removeprefix("Standard - ")
        self._attributes = {
            child.get("name"): child for child in element if child.tag == "attribute" and len(child)
        }

    def geometry(self) -> BaseGeometry | None:
        """The object's outline, or None if the file does not hold it, as for a flowchart symbol."""
        match self.kind:
            case "Polygon":
                return shapes.polygon(self._points("poly_points"))
            case "Box" | "Ellipse":
                return self._box_or_ellipse()
            case "Beziergon":
                points = self._points("bez_points")
                return shapes.polygon(_bezier_chain(np.vstack([points, points[:1]])))
            case "BezierLine":
                return shapes.line(_bezier_chain(self._points("bez_points")))
            case "Path":
                return self._path()
            case "Arc":
                return self._arc()
            case "Line" | "PolyLine" | "ZigZagLine":
                name = next(filter(self._attributes.get, _POINT_LISTS), _POINT_LISTS[0])
                return shapes.line(self._points(name))
            case "Text":
                return shapely.Point(self._points("obj_pos")[0])
        return None

    def count_corners(self) -> int:
        """Estimate how many corners `geometry()` will have, without building it."""
        controls = self._attributes.get("bez_points", ())
        curves = sum("p3" in step.attrib for step in controls) if self.kind == "Path" else len(controls) // 3
        is_round = self.kind in ("Ellipse", "Arc") or self._number("corner_radius", 0) > 0
        straight = sum(len(self._attributes.get(name, ())) for name in _POINT_LISTS) + 4 * (
            self.kind == "Box"
        )
        return straight + len(controls) + curves * shapes.CURVE_EDGES + is_round * shapes.ROUND_EDGES

    def fill(self) -> str:
        """The fill colour, or "" if unfilled. Dia leaves out the defaults, which are filled and white."""
        if self._value("show_background") == "false":
            return ""
        if not int(self._number("stroke_or_fill", _FILL_BIT)) & _FILL_BIT:
            return ""
        text = self._value("inner_color") or self._value("fill_colour") or _WHITE
        if (colour := parse_colour(text)) is None:
            raise InputError(f"'{text[:40]}' is not a colour. Write it as #rrggbb.", line=self.line)
        return colour

    def text(self) -> str:
        return _parse_string(self._attributes["text"]) if "text" in self._attributes else ""

    def properties(self) -> dict[str, str]:
        """The entries of the object's Meta tab."""
        entries = self._attributes["meta"][0] if "meta" in self._attributes else ()
        return {entry.get("name", ""): _parse_string(entry) for entry in entries}

    def matrix(self) -> Floats:
        """A group's transformation, for row vectors (x, y, 1)."""
        if "matrix" not in self._attributes:
            return np.eye(3)
        element = self._attributes["matrix"][0]
        terms = {"xx": "1", "yx": "0", "xy": "0", "yy": "1", "x0": "0", "y0": "0"}
        numbers = _floats(",".join(element.get(*term) for term in terms.items()), 6, element.line)
        return np.column_stack([np.reshape(numbers, (3, 2)), (0, 0, 1)])

    def _box_or_ellipse(self) -> BaseGeometry:
        x, y = self._points("elem_corner")[0]
        width, height = self._number("elem_width"), self._number("elem_height")
        radius = self._number("corner_radius", 0)
        is_box = self.kind == "Box"
        outline = shapes.rectangle(width, height, radius) if is_box else shapes.ellipse(width, height)
        if angle := self._number("angle", 0):
            centred = shapes.place(outline, -width / 2, -height / 2)
            return shapes.place(centred, x + width / 2, y + height / 2, angle)
        return shapes.place(outline, x, y)

    def _path(self) -> BaseGeometry:
        subpaths: list[list[Any]] = []
        for step in self._attribute("bez_points"):
            names = ("p1", "p2", "p3") if step.get("type") == "curveto" else ("p1",)
            points = [_floats(step.get(name, ""), 2, step.line) for name in names]
            if step.get("type") == "moveto" or not subpaths:
                subpaths.append(points[-1:])
            elif len(points) > 1:
                subpaths[-1] += shapes.bezier([subpaths[-1][-1], *points]).tolist()
            else:
                subpaths[-1] += points
        if self.fill() or all(subpath[0] == subpath[-1] for subpath in subpaths):
            return shapes.polygon(*subpaths)
        return shapely.union_all([shapes.line(subpath) for subpath in subpaths])

    def _arc(self) -> BaseGeometry:
        """A circular arc whose midpoint is "curve_distance" away from the midpoint of its chord."""
        start, end = (self._points("conn_endpoints") @ (1, 1j))[[0, -1]]
        rise = self._number("curve_distance", 0)
        chord = end - start
        sweep = 4 * math.atan2(2 * rise, abs(chord))
        fractions = np.linspace(0, 1, shapes.ROUND_EDGES if abs(sweep) > 1e-6 and chord else 2)
        if len(fractions) > 2:
            fractions = np.expm1(-1j * sweep * fractions) / np.expm1(-1j * sweep)
        points = start + chord * fractions
        return shapes.line(np.column_stack([points.real, points.imag]))

    def _attribute(self, name: str) -> Any:
        if name not in self._attributes:
            raise InputError(f"This {self.kind} has no '{name}'. Save the drawing again.", line=self.line)
        return self._attributes[name]

    def _value(self, name: str) -> str:
        return str(self._attributes[name][0].get("val", "")) if name in self._attributes else ""

    def _number(self, name: str, default: float | None = None) -> float:
        if name not in self._attributes and default is not None:
            return default
        return _floats(self._value(name), 1, self._attribute(name).line)[0]

    def _points(self, name: str) -> Floats:
        return np.array([_floats(point.get("val", ""), 2, point.line) for point in self._attribute(name)])


def _bezier_chain(controls: Floats) -> Floats:
    """The points along a chain of Bézier curves, each of which starts where the last one ends."""
    spans = pairwise(range(0, len(controls), 3))
    return np.vstack([controls[:1], *(shapes.bezier(controls[start : end + 1]) for start, end in spans)])


def _floats(text: str, count: int, line: int) -> list[float]:
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) <= MAX_FILE_NUMBER for number in numbers):
        wanted = "a number" if count == 1 else f"{count} numbers between commas"
        raise InputError(f"'{text[:40]}' must be {wanted}, within {MAX_FILE_NUMBER:g} of zero.", line=line)
    return numbers


def _parse_string(attribute: Any) -> str:
    """The text of a string attribute, without the # that Dia writes at each end."""
    return str(attribute.findtext(".//string") or "").strip().removeprefix("#").removesuffix("#")


class _DrawnShape(NamedTuple):
    item: _DiaObject
    layer: str
    shape: BaseGeometry
    fill: str


def read_dia(path: Path, options: ReadOptions) -> Level:
    """Read a drawing. Closed shapes are walls, unless their fill colour is named as the floor's."""
    options.check_supported("a Dia drawing", "walls", "floor", "see_through")
    drawn, notes = _read_shapes(_read_diagram(path), options)
    outlines = [entry.shape for entry in drawn if entry.item.kind != "Text"]
    if not outlines:
        cure = "Draw walls as Dia's standard boxes, ellipses or polygons."
        raise InputError(f"The drawing has no shapes. {cure}")
    ground: BaseGeometry = shapely.box(*shapely.total_bounds(outlines))
    if not options.floor and (border := _find_border(drawn)):
        drawn = [entry for entry in drawn if entry is not border]
        ground = border.shape
        notes.append("The shape that encloses all the others is the border.")

    parts = {_part(entry): entry for entry in drawn}
    selection = WallSelection(list(parts), options)
    if options.floor and not options.walls:
        selection.walls = _visible_walls(selection, parts)
    return build_level(
        selection,
        ground.bounds,
        name=path.stem,
        ground=ground,
        cell_size=None,
        line_width=_LINE_WIDTH_CM,
        notes=notes,
    )


def _read_diagram(path: Path) -> XmlElement:
    data: bytes | bytearray = read_bytes(path)
    if data.startswith(b"\x1f\x8b"):
        data = decompress(bytes(data), "gzip", MAX_FILE_BYTES)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"Unzipped, the file is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
    check_wall_edges(data.count(b":point ") - data.count(b'"obj_pos"'))  # before the cost of parsing them
    root = parse_xml(data)
    if root.tag != "diagram":
        raise InputError(f"This is not a Dia drawing: it starts with <{root.tag}>.", line=root.line)
    return root


def _read_shapes(root: XmlElement, options: ReadOptions) -> tuple[list[_DrawnShape], list[str]]:
    """The shapes from back to front, and notes on what was left out. A hidden layer counts only if named."""
    named = {word.casefold() for word in options.selectors}
    items = []
    hidden = []
    for layer in root.findall("layer"):
        name = layer.get("name", "")
        if layer.get("visible") == "false" and name.casefold() not in named:
            hidden.append(f"'{name}'")
        else:
            items += [(name, *entry) for entry in _flatten_groups(layer, np.eye(3))]
    check_wall_edges(sum(item.count_corners() for _, item, _ in items))
    drawn = []
    unknown = []
    for name, item, matrix in items:
        if (shape := item.geometry()) is None:
            unknown.append(f"'{item.kind}'")
        else:
            fill = item.fill() if shapely.get_dimensions(shape) == 2 else ""
            drawn.append(_DrawnShape(item, name, _transformed(shape, matrix), fill))
    if drawn:
        welded = _weld_vertices([entry.shape for entry in drawn])
        drawn = [entry._replace(shape=shape) for entry, shape in zip(drawn, welded, strict=True)]
    notes = [f"Ignored hidden layers: {format_list(hidden)}."] * bool(hidden)
    if unknown:
        notes.append(f"Ignored objects whose outline the file does not hold: {format_list(unknown)}.")
        warnings.warn(notes[-1], InputWarning, stacklevel=2)
    return drawn, notes


def _flatten_groups(parent: Any, matrix: Floats) -> Iterator[tuple[_DiaObject, Floats]]:
    for element in parent:
        if element.tag == "object":
            yield _DiaObject(element), matrix
        elif element.tag == "group":
            combined = _DiaObject(element).matrix() @ matrix
            if np.abs(combined).max() > MAX_COORDINATE:
                cause = "This group is scaled or moved too far. Reset its transformation."
                raise InputError(cause, line=element.line)
            yield from _flatten_groups(element, combined)


def _transformed(shape: BaseGeometry, matrix: Floats) -> BaseGeometry:
    return shapely.transform(shape, lambda points: points @ matrix[:2, :2] + matrix[2, :2])


def _find_border(drawn: list[_DrawnShape]) -> _DrawnShape | None:
    """The white or unfilled shape that encloses all the others, if any: the level's edge, not a wall."""
    closed = [entry for entry in drawn if entry.shape.area > 0]
    if len(closed) < 2:
        return None
    largest = max(closed, key=lambda entry: entry.shape.area)
    encloses = shapely.covers(largest.shape, [entry.shape for entry in closed]).all()
    return largest if encloses and largest.fill in ("", _WHITE) else None


def _part(entry: _DrawnShape) -> MapPart:
    item = entry.item
    properties = item.properties()
    name = properties.get("name") or item.text()
    is_closed = entry.shape.area > 0
    return MapPart(
        entry.shape,
        _CLOSED if is_closed else "lines and text",
        _CLOSED if is_closed and "cost" not in map(str.casefold, properties) else "",
        {entry.layer: "layers", entry.fill: "fill colours", item.kind: "types", name: "objects"},
        properties=properties,
        marker=Marker(entry.shape, name, item.kind, item.id, properties),
    )


def _visible_walls(selection: WallSelection, parts: dict[MapPart, _DrawnShape]) -> list[MapPart]:
    """The walls when only the floor is named: each filled shape, minus any floor that is drawn over it."""
    depth = {part: place for place, part in enumerate(parts)}
    floors = shapely.STRtree([parts[part].shape for part in selection.floor])
    walls = []
    for wall in selection.walls:
        if parts[wall].fill:
            near = (selection.floor[index] for index in floors.query(parts[wall].shape))
            above = merge_areas(parts[floor].shape for floor in near if depth[floor] > depth[wall])
            walls.append(replace(wall, collider=parts[wall].shape.difference(above)))
    return walls


def _weld_vertices(geometries: Sequence[BaseGeometry]) -> list[BaseGeometry]:
    """Close the hairline cracks that rounding leaves: merge nearby vertices, then snap edges to them."""
    tolerance = _WELD_TOLERANCE * np.abs(shapely.total_bounds(geometries)).max() or _WELD_TOLERANCE
    points, uses = np.unique(shapely.get_coordinates(geometries), axis=0, return_inverse=True)
    corners = np.asarray(shapely.points(points))
    corner, neighbour = shapely.STRtree(corners).query_nearest(corners, tolerance, exclusive=True)
    merged_into = np.arange(len(points))
    np.minimum.at(merged_into, corner, neighbour)
    np.minimum.at(merged_into, neighbour, corner)
    while (merged_into[merged_into] != merged_into).any():
        merged_into = merged_into[merged_into]
    welded: Any = shapely.transform(np.array(geometries), lambda _: points[merged_into[uses.ravel()]])

    corners = corners[np.unique(merged_into)]
    areas = np.flatnonzero(shapely.get_dimensions(welded) == 2)
    if len(areas):
        area, corner = shapely.STRtree(corners).query(shapely.boundary(welded[areas]), "dwithin", tolerance)
        targets = shapely.multipoints(corners[corner], indices=area)
        welded[areas] = shapely.snap(welded[areas], targets, tolerance)
    pairs = zip(welded, geometries, strict=True)
    return [shape if shape.is_valid else original for shape, original in pairs]
