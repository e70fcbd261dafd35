"""Godot's 2D transforms, collision shapes, navigation polygons and curves, as shapely geometry."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.godot import schema
from fieldcraft.maps.file_formats.godot.project import Resource
from fieldcraft.maps.geometry import shapes
from fieldcraft.maps.geometry.polygons import Bounds, merge_areas
from fieldcraft.maps.limits import MAX_COORDINATE, check_wall_edges

LINE_WIDTH = 1.0  # pixels: the thickness of a collision shape that is only a line

_ANGLE_ROUNDING = 1e-5  # radians: Godot saves six digits, so that a right angle is 1.5708
_CAPSULE_HEIGHT = 30.0  # Godot's default


class Transform(NamedTuple):
    """An affine map, as Godot's Transform2D stores it: where the x axis, the y axis and the origin go."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def __matmul__(self, inner: "Transform") -> "Transform":
        """The transform that applies `inner`, and then this one."""
        product = Transform(
            self.xx * inner.xx + self.yx * inner.xy,
            self.xy * inner.xx + self.yy * inner.xy,
            self.xx * inner.yx + self.yx * inner.yy,
            self.xy * inner.yx + self.yy * inner.yy,
            self.xx * inner.x + self.yx * inner.y + self.x,
            self.xy * inner.x + self.yy * inner.y + self.y,
        )
        if max(map(abs, product)) > MAX_COORDINATE:
            raise InputError(
                f"Nested positions and scales pass the limit of {MAX_COORDINATE:g}. Reduce them."
            )
        return product

    @property
    def is_flat(self) -> bool:
        """Whether it squashes every area into a line or a point."""
        return self.xx * self.yy == self.xy * self.yx

    def of_points(self, points: Floats) -> Floats:
        """Move an array of (x, y) rows. Equal points stay equal, which a matrix product does not promise."""
        return np.asarray(points[:, :1] * self[0:2] + points[:, 1:] * self[2:4] + self[4:6])

    def of(self, shape: Any) -> Any:
        """Move a geometry, or an array of them."""
        return shapely.transform(shape, self.of_points)


def local_transform(item: schema.CanvasItem) -> Transform:
    """The transform from a node's coordinates to its parent's."""
    if item.transform:
        return Transform(*item.transform)
    rotation = item.rotation if item.rotation_degrees is None else math.radians(item.rotation_degrees)
    cos, sin = _direction(rotation)
    skewed_cos, skewed_sin = _direction(rotation + item.skew)
    width, height = item.scale
    pivot_x, pivot_y = item.pivot_offset
    x = item.position[0] + item.offset_left + pivot_x
    y = item.position[1] + item.offset_top + pivot_y
    turned = Transform(cos * width, sin * width, -skewed_sin * height, skewed_cos * height, x, y)
    return turned @ Transform(x=-pivot_x, y=-pivot_y)


def _direction(angle: float) -> tuple[float, float]:
    """The cosine and sine of an angle, exact for what was a right angle before Godot rounded it."""
    cos, sin = math.cos(angle), math.sin(angle)
    return (round(cos), round(sin)) if min(abs(cos), abs(sin)) < _ANGLE_ROUNDING else (cos, sin)


class HalfPlane(NamedTuple):
    """What a WorldBoundaryShape2D blocks: all that lies behind a line."""

    point: Floats  # on the line
    along: Floats  # the line's direction, of length 1
    behind: Floats  # of length 1, at right angles to the line

    def within(self, bounds: Bounds) -> BaseGeometry:
        """The part inside a rectangle that holds `point`."""
        reach = 2 * math.dist(bounds[:2], bounds[2:])
        ends = self.point + np.outer([-reach, reach], self.along)
        return shapely.box(*bounds) & shapely.Polygon([*ends, *(ends[::-1] + reach * self.behind)])


def half_plane(resource: Resource, transform: Transform) -> HalfPlane | None:
    """A WorldBoundaryShape2D in the level's coordinates; None if its normal or its scale is zero."""
    shape = resource.read(schema.Shape2D)
    normal = np.array(shape.normal)
    if not (squared := normal @ normal):
        return None
    start = normal * shape.distance / squared
    point, ahead, back = transform.of_points(
        np.array([start, start + normal[::-1] * (1, -1), start - normal])
    )
    if not (length := math.dist(point, ahead)):
        return None
    along = (ahead - point) / length
    across = along[::-1] * (1, -1)
    return HalfPlane(point, along, across if across @ (back - point) > 0 else -across)


def collision_shape(resource: Resource) -> BaseGeometry:
    """Any Shape2D but a world boundary, in its own coordinates. It may be a line, or empty."""
    shape = resource.read(schema.Shape2D)
    match resource.type:
        case "RectangleShape2D":
            width, height = 2 * np.array(shape.extents) if shape.extents else shape.size
            return shapes.place(shapes.rectangle(width, height), -width / 2, -height / 2)
        case "CircleShape2D":
            return shapes.place(
                shapes.ellipse(2 * shape.radius, 2 * shape.radius), -shape.radius, -shape.radius
            )
        case "CapsuleShape2D":
            height = max(_CAPSULE_HEIGHT, 2 * shape.radius) if shape.height is None else shape.height
            radius = min(shape.radius, height / 2)
            return shapes.place(shapes.rectangle(2 * radius, height, radius), -radius, -height / 2)
        case "SegmentShape2D":
            return shapes.line([shape.a, shape.b])
        case "SeparationRayShape2D":
            return shapes.line([(0, 0), (0, shape.length)])
        case "ConvexPolygonShape2D":
            return filled(shape.points)
        case "ConcavePolygonShape2D" if len(shape.segments) % 2 == 0:
            check_wall_edges(len(shape.segments))
            return shapely.MultiLineString(list(shape.segments.reshape(-1, 2, 2)))
    raise resource.error(f"This {resource.type} is not a valid 2D collision shape. Replace it in Godot.")


def collision_polygon(node: schema.CollisionShape2D) -> BaseGeometry:
    """A CollisionPolygon2D, in its own coordinates: an area, or only its outline."""
    if node.build_mode == 0 or not len(node.polygon):
        return filled(node.polygon)
    check_wall_edges(len(node.polygon))
    return shapes.line([*node.polygon, node.polygon[0]])


def filled(points: Floats) -> BaseGeometry:
    """The area inside a ring of points, which is empty if they enclose none."""
    check_wall_edges(len(points))
    area = shapes.polygon(points) if len(points) >= 3 else shapely.Polygon()
    return area if area.area else shapely.Polygon()


def navigation_area(resource: Resource) -> BaseGeometry:
    """A NavigationPolygon's baked polygons, or else its outlines, of which an inner one is a hole."""
    mesh = resource.read(schema.NavigationPolygon)
    check_wall_edges(sum(map(len, mesh.polygons or mesh.outlines)))
    if not mesh.polygons:
        outlines = [outline for outline in mesh.outlines if len(outline) >= 3]
        return merge_areas([shapes.polygon(*outlines)] if outlines else [])
    if any(((indices < 0) | (indices >= len(mesh.vertices))).any() for indices in mesh.polygons):
        raise resource.error("A navigation polygon uses a vertex that it lacks. Bake it again in Godot.")
    return merge_areas(filled(mesh.vertices[indices.astype(int)]) for indices in mesh.polygons)


def curve(resource: Resource) -> BaseGeometry:
    """A Curve2D as a line, or a point if it has no length."""
    rows = resource.read(schema.Curve2D).data.points
    check_wall_edges(len(rows) * shapes.CURVE_EDGES // 3)
    if len(rows) < 3:
        return shapely.Point(0, 0)
    knots = rows[: len(rows) // 3 * 3].reshape(-1, 3, 2)
    points = [knots[0, 2]]
    for (_, leaving, start), (arriving, _, end) in pairwise(knots):
        is_straight = not (leaving.any() or arriving.any())
        points += [end] if is_straight else list(shapes.bezier([start, start + leaving, end + arriving, end]))
    return shapes.line(points)
