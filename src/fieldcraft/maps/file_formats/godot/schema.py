"""The properties of Godot's classes that Fieldcraft reads, with the defaults that a file leaves out."""

from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field, InstanceOf, PlainValidator

from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.godot.project import Resource
from fieldcraft.maps.limits import MAX_FILE_NUMBER
from fieldcraft.maps.parsing import Coordinate, FileSchema, PositiveInt, UInt32


def _packed(value: Any, limit: float = 2**32) -> Any:
    numbers = np.asarray(value)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf" or not (np.abs(numbers) <= limit).all():
        raise ValueError(f"it should be a packed array of numbers within {limit:g} of zero")
    return numbers


def _points(value: Any) -> Any:
    numbers = _packed(value, MAX_FILE_NUMBER)
    if len(numbers) % 2:
        raise ValueError("it should hold an x and a y for each point")
    return numbers.astype(float).reshape(-1, 2)


Vector2: TypeAlias = tuple[Coordinate, Coordinate]
Length: TypeAlias = Annotated[Coordinate, Field(ge=0)]
PackedArray: TypeAlias = Annotated[Any, PlainValidator(lambda value: _packed(value))]
Points: TypeAlias = Annotated[Floats, PlainValidator(_points)]  # [point, axis]
OptionalResource: TypeAlias = InstanceOf[Resource] | None

_NO_POINTS = np.empty((0, 2))


class NodeHeader(FileSchema):
    name: str
    type: str = ""  # absent if the node is an instance, or overrides a node of one
    parent: str | None = None  # absent for the root
    groups: list[str] = Field(default_factory=list)
    instance_placeholder: str = ""


class CanvasItem(FileSchema):
    """What places a Node2D, or a Control, in its parent."""

    position: Vector2 = (0, 0)
    rotation: Coordinate = 0
    rotation_degrees: Coordinate | None = None
    scale: Vector2 = (1, 1)
    skew: Coordinate = 0
    transform: Annotated[list[Coordinate], Field(min_length=6, max_length=6)] | None = None
    top_level: bool = False
    offset_left: Coordinate = 0  # the rest are a Control's
    offset_top: Coordinate = 0
    pivot_offset: Vector2 = (0, 0)


class CollisionObject2D(FileSchema):
    collision_layer: UInt32 = 1


class CollisionShape2D(FileSchema):
    """A CollisionShape2D, which has a `shape`, or a CollisionPolygon2D, which has a `polygon`."""

    shape: OptionalResource = None
    polygon: Points = _NO_POINTS
    build_mode: Literal[0, 1] = 0  # solid, or only the outline
    disabled: bool = False
    one_way_collision: bool = False


class Shape2D(FileSchema):
    """The properties of all the kinds of shape."""

    size: tuple[Length, Length] = (20, 20)
    extents: tuple[Length, Length] | None = None  # half of `size`, in a project converted from Godot 3
    radius: Length = 10
    height: Length | None = None
    a: Vector2 = (0, 0)
    b: Vector2 = (0, 10)
    length: Coordinate = 20
    points: Points = _NO_POINTS
    segments: Points = _NO_POINTS
    normal: Vector2 = (0, -1)
    distance: Coordinate = 0


class Polygon2D(FileSchema):
    polygon: Points = _NO_POINTS
    offset: Vector2 = (0, 0)
    internal_vertex_count: UInt32 = 0


class Path2D(FileSchema):
    curve: OptionalResource = None


class _CurveData(FileSchema):
    points: Points = _NO_POINTS  # three for each point of the curve: handle in, handle out, position


class Curve2D(FileSchema):
    data: _CurveData = Field(default_factory=_CurveData, alias="_data")


class NavigationRegion2D(FileSchema):
    navigation_polygon: OptionalResource = None
    enabled: bool = True
    travel_cost: Length = 1


class NavigationPolygon(FileSchema):
    vertices: Points = _NO_POINTS
    polygons: list[PackedArray] = Field(default_factory=list)  # indices of vertices; empty until it is baked
    outlines: list[Points] = Field(default_factory=list)


class TileMapLayer(FileSchema):
    """A TileMapLayer node, or the properties under one `layer_N/` of a TileMap node."""

    name: str = ""
    tile_set: OptionalResource = None
    tile_map_data: PackedArray = ()  # a TileMapLayer's cells
    tile_data: PackedArray = ()  # a TileMap's cells
    enabled: bool = True
    collision_enabled: bool = True
    navigation_enabled: bool = True


class TileSet(FileSchema):
    tile_shape: Literal[0, 1, 2, 3] = 0
    tile_layout: Literal[0, 1, 2, 3, 4, 5] = 0
    tile_offset_axis: Literal[0, 1] = 0
    tile_size: tuple[PositiveInt, PositiveInt] = (16, 16)


class TilePolygon(FileSchema):
    points: Points = _NO_POINTS
    one_way: bool = False
