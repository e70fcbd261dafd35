"""The shapes that editors draw (rectangles, ellipses, curves), as valid geometry with straight edges."""

from typing import cast

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.polygons import check_crossings, polygonal_part

ROUND_EDGES = 64  # edges in an ellipse, which then falls short of its true area by 0.16%
CURVE_EDGES = ROUND_EDGES // 4  # edges in one Bézier curve

_ANGLES = np.arange(ROUND_EDGES) * 2 * np.pi / ROUND_EDGES
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(15)


def line(points: ArrayLike) -> BaseGeometry:
    """A polyline through `points`, or a point if they are all equal."""
    path = np.asarray(points, float)
    return shapely.LineString(path) if (path != path[0]).any() else shapely.Point(path[0])


def polygon(*rings: ArrayLike) -> BaseGeometry:
    """The area inside `rings`, which may cross, by the even-odd rule. Rings with no area give a line."""
    areas = np.array([shapely.Polygon(ring) for ring in map(np.asarray, rings) if len(ring) >= 3])
    if len(areas) == 1 and areas[0].is_valid:
        return cast(BaseGeometry, areas[0])
    if len(areas):
        check_crossings(areas)
    filled: BaseGeometry = shapely.Polygon()
    for area in areas:
        filled = polygonal_part(filled ^ polygonal_part(shapely.make_valid(area)))
    return line(rings[0]) if filled.is_empty else filled


def rectangle(width: float, height: float, radius: float = 0.0) -> BaseGeometry:
    """A rectangle from (0, 0) to (width, height), with its corners rounded by at most `radius`."""
    if width == 0 or height == 0:
        return line([(0, 0), (width, height)])
    if radius <= 0:
        return shapely.box(0, 0, width, height)
    low, high = np.sort([(0, 0), (width, height)], axis=0)
    radius = min(radius, *(high - low) / 2)
    centres = shapely.get_coordinates(shapely.box(*low + radius, *high - radius))
    return shapely.MultiPoint((centres[:, None] + radius * _UNIT_CIRCLE).reshape(-1, 2)).convex_hull


def ellipse(width: float, height: float) -> BaseGeometry:
    """The ellipse inscribed in `rectangle(width, height)`."""
    return polygon((_UNIT_CIRCLE + 1) / 2 * (width, height)) if width and height else rectangle(width, height)


def bezier(controls: ArrayLike) -> Floats:
    """Points along the cubic Bézier curve of four control points, without the starting point."""
    t = np.linspace(0, 1, CURVE_EDGES + 1)[1:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(weights @ np.asarray(controls))


def place(shape: BaseGeometry, x: float, y: float, degrees: float = 0.0) -> BaseGeometry:
    """Rotate a shape about (0, 0), clockwise if y is down, then move it by (x, y). Right angles are exact."""
    if not degrees:
        return shapely.transform(shape, lambda points: np.add(points, (x, y)))
    cos, sin = np.round([np.cos(np.radians(degrees % 360)), np.sin(np.radians(degrees % 360))], 15)
    return shapely.transform(shape, lambda points: points @ np.array([[cos, sin], [-sin, cos]]) + (x, y))


def thicken(shape: BaseGeometry, width: float) -> BaseGeometry:
    """Widen a line into a strip that overshoots its ends, to leave no gap. Other shapes are unchanged."""
    if shapely.get_dimensions(shape) != 1:
        return shape
    if len(points := shapely.get_coordinates(shape)) > 3:
        check_crossings([shapely.Polygon(points)])
    return shape.buffer(width / 2, cap_style="square", join_style="mitre", mitre_limit=2)
