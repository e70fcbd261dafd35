"""The shapes that editors draw, as valid geometry made of straight edges."""

from typing import cast

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import area_of
from fieldcraft.maps.limits import check_crossings

ROUND_EDGES = 64  # round an ellipse, which then falls short of its true area by 0.16%
CURVE_EDGES = ROUND_EDGES // 4  # along a Bézier curve

_TURN = np.arange(ROUND_EDGES) * 2 * np.pi / ROUND_EDGES
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)]).round(15)


def line(points: ArrayLike) -> BaseGeometry:
    """A line through one point or more; a point, if they are all the same."""
    path = np.asarray(points, float)
    return shapely.LineString(path) if (path != path[0]).any() else shapely.Point(path[0])


def polygon(*rings: ArrayLike) -> BaseGeometry:
    """What editors fill, by the even-odd rule, within rings that may cross. A line, if that is nothing."""
    areas = np.array([shapely.Polygon(ring) for ring in map(np.asarray, rings) if len(ring) >= 3])
    if len(areas) == 1 and areas[0].is_valid:
        return cast(BaseGeometry, areas[0])
    if len(areas):
        check_crossings(areas)
    filled: BaseGeometry = shapely.Polygon()
    for area in areas:
        filled = area_of(filled ^ area_of(shapely.make_valid(area)))
    return line(rings[0]) if filled.is_empty else filled


def rectangle(width: float, height: float, radius: float = 0.0) -> BaseGeometry:
    """From (0, 0), with corners rounded by at most `radius`."""
    if width == 0 or height == 0:
        return line([(0, 0), (width, height)])
    if radius <= 0:
        return shapely.box(0, 0, width, height)
    low, high = np.sort([(0, 0), (width, height)], axis=0)
    radius = min(radius, *(high - low) / 2)
    centres = shapely.get_coordinates(shapely.box(*low + radius, *high - radius))
    return shapely.MultiPoint((centres[:, None] + radius * _CIRCLE).reshape(-1, 2)).convex_hull


def ellipse(width: float, height: float) -> BaseGeometry:
    """The one that fills `rectangle(width, height)`."""
    return polygon((_CIRCLE + 1) / 2 * (width, height)) if width and height else rectangle(width, height)


def bezier(controls: ArrayLike) -> Floats:
    """Points along the cubic curve of four control points, after its start."""
    t = np.linspace(0, 1, CURVE_EDGES + 1)[1:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(weights @ np.asarray(controls))


def placed(shape: BaseGeometry, x: float, y: float, degrees: float = 0.0) -> BaseGeometry:
    """Turned about (0, 0), clockwise where y is down, then moved. Right angles are exact."""
    if not degrees:
        return shapely.transform(shape, lambda points: np.add(points, (x, y)))
    cos, sin = np.round([np.cos(np.radians(degrees % 360)), np.sin(np.radians(degrees % 360))], 15)
    return shapely.transform(shape, lambda points: points @ np.array([[cos, sin], [-sin, cos]]) + (x, y))


def thicken(shape: BaseGeometry, thickness: float) -> BaseGeometry:
    """A line as a strip that reaches just past its ends, so that it seals what it touches."""
    if shapely.get_dimensions(shape) != 1:
        return shape
    if len(points := shapely.get_coordinates(shape)) > 3:
        check_crossings([shapely.Polygon(points)])
    return shape.buffer(thickness / 2, cap_style="square", join_style="mitre", mitre_limit=2)
