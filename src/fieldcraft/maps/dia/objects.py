"""The geometry and the other attributes of Dia's objects. Lengths are in centimetres, and y runs down."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.maps import shapes
from fieldcraft.maps.choice import colour_of

WHITE = "#ffffff"

_FARTHEST = 1e9
_FILL = 2  # the bit of a path's "stroke_or_fill"
_LINES = ("poly_points", "orth_points", "conn_endpoints")


class Item:
    """An object or a group."""

    def __init__(self, node: Any) -> None:
        self.line: int = node.line
        self.id: str | None = node.get("id")
        self.kind: str = node.get("type", "").removeprefix("Standard - ")
        self._attributes = {
            child.get("name"): child for child in node if child.tag == "attribute" and len(child)
        }

    def geometry(self) -> BaseGeometry | None:
        """None for an object whose outline is not in the file, such as a flowchart symbol."""
        match self.kind:
            case "Polygon":
                return shapes.polygon(self._points("poly_points"))
            case "Box" | "Ellipse":
                return self._element()
            case "Beziergon":
                points = self._points("bez_points")
                return shapes.polygon(_curve(np.vstack([points, points[:1]])))
            case "BezierLine":
                return shapes.line(_curve(self._points("bez_points")))
            case "Path":
                return self._path()
            case "Arc":
                return self._arc()
            case "Line" | "PolyLine" | "ZigZagLine":
                return shapes.line(self._points(next(filter(self._attributes.get, _LINES), _LINES[0])))
            case "Text":
                return shapely.Point(self._points("obj_pos")[0])
        return None

    def count_corners(self) -> int:
        """About how many its geometry will have."""
        controls = self._attributes.get("bez_points", ())
        curves = sum("p3" in step.attrib for step in controls) if self.kind == "Path" else len(controls) // 3
        is_round = self.kind in ("Ellipse", "Arc") or self._number("corner_radius", 0) > 0
        straight = sum(len(self._attributes.get(name, ())) for name in _LINES) + 4 * (self.kind == "Box")
        return straight + len(controls) + curves * shapes.CURVE_EDGES + is_round * shapes.ROUND_EDGES

    def fill(self) -> str:
        """Its colour inside, if it is drawn with one. Dia leaves out the defaults: filled, and white."""
        if (
            self._value("show_background") == "false"
            or not int(self._number("stroke_or_fill", _FILL)) & _FILL
        ):
            return ""
        text = self._value("inner_color") or self._value("fill_colour") or WHITE
        if (colour := colour_of(text)) is None:
            raise InputError(f"'{text[:40]}' is not a colour. Write it as #rrggbb.", line=self.line)
        return colour

    def text(self) -> str:
        return _string(self._attributes["text"]) if "text" in self._attributes else ""

    def properties(self) -> dict[str, str]:
        """What its Meta tab holds."""
        entries = self._attributes["meta"][0] if "meta" in self._attributes else ()
        return {entry.get("name", ""): _string(entry) for entry in entries}

    def matrix(self) -> Floats:
        """A group's transformation, for row vectors (x, y, 1)."""
        if "matrix" not in self._attributes:
            return np.eye(3)
        node = self._attributes["matrix"][0]
        terms = {"xx": "1", "yx": "0", "xy": "0", "yy": "1", "x0": "0", "y0": "0"}
        numbers = _numbers(",".join(node.get(*term) for term in terms.items()), 6, node.line)
        return np.column_stack([np.reshape(numbers, (3, 2)), (0, 0, 1)])

    def _element(self) -> BaseGeometry:
        (x, y), width, height = (
            self._points("elem_corner")[0],
            self._number("elem_width"),
            self._number("elem_height"),
        )
        radius = self._number("corner_radius", 0)
        outline = (
            shapes.rectangle(width, height, radius) if self.kind == "Box" else shapes.ellipse(width, height)
        )
        if angle := self._number("angle", 0):
            return shapes.placed(
                shapes.placed(outline, -width / 2, -height / 2), x + width / 2, y + height / 2, angle
            )
        return shapes.placed(outline, x, y)

    def _path(self) -> BaseGeometry:
        runs: list[list[Any]] = []
        for step in self._attribute("bez_points"):
            names = ("p1", "p2", "p3") if step.get("type") == "curveto" else ("p1",)
            points = [_numbers(step.get(name, ""), 2, step.line) for name in names]
            if step.get("type") == "moveto" or not runs:
                runs.append(points[-1:])
            else:
                runs[-1].extend(
                    shapes.bezier([runs[-1][-1], *points]).tolist() if len(points) > 1 else points
                )
        if self.fill() or all(run[0] == run[-1] for run in runs):
            return shapes.polygon(*runs)
        return shapely.union_all([shapes.line(run) for run in runs])

    def _arc(self) -> BaseGeometry:
        """A circular arc whose middle stands "curve_distance" from its chord's."""
        start, end = (self._points("conn_endpoints") @ (1, 1j))[[0, -1]]
        rise, chord = self._number("curve_distance", 0), end - start
        sweep = 4 * math.atan2(2 * rise, abs(chord))
        shares = np.linspace(0, 1, shapes.ROUND_EDGES if abs(sweep) > 1e-6 and chord else 2)
        if len(shares) > 2:
            shares = np.expm1(-1j * sweep * shares) / np.expm1(-1j * sweep)
        points = start + chord * shares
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
        return _numbers(self._value(name), 1, self._attribute(name).line)[0]

    def _points(self, name: str) -> Floats:
        return np.array([_numbers(point.get("val", ""), 2, point.line) for point in self._attribute(name)])


def _curve(controls: Floats) -> Floats:
    """The points along Bézier curves that share their ends."""
    spans = pairwise(range(0, len(controls), 3))
    return np.vstack([controls[:1], *(shapes.bezier(controls[start : end + 1]) for start, end in spans)])


def _numbers(text: str, count: int, line: int) -> list[float]:
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) <= _FARTHEST for number in numbers):
        wanted = "a number" if count == 1 else f"{count} numbers between commas"
        raise InputError(f"'{text[:40]}' must be {wanted}, within {_FARTHEST:g} of zero.", line=line)
    return numbers


def _string(attribute: Any) -> str:
    """Dia writes a string between two #s."""
    return str(attribute.findtext(".//string") or "").strip().removeprefix("#").removesuffix("#")
