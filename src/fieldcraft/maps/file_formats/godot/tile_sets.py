"""A TileSet: where its cells lie, and what each of its tiles holds."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.file_formats.godot import schema
from fieldcraft.maps.file_formats.godot.project import Project, Resource
from fieldcraft.maps.file_formats.godot.shapes import Transform, filled, navigation_area
from fieldcraft.maps.geometry.polygons import merge_areas

# The bits of a cell's alternative id that turn the tile, and are no part of the id.
_FLIP_H = 1 << 12
_FLIP_V = 1 << 13
_TRANSPOSE = 1 << 14
_BOOL_TYPE = 1  # of a custom data layer


class TileShape(IntEnum):
    SQUARE = 0
    ISOMETRIC = 1
    HALF_OFFSET_SQUARE = 2
    HEXAGON = 3


class TileLayout(IntEnum):
    STACKED = 0
    STACKED_OFFSET = 1
    STAIRS_RIGHT = 2
    STAIRS_DOWN = 3
    DIAMOND_RIGHT = 4
    DIAMOND_DOWN = 5


# The share of a tile's height by which one row reaches into the next.
_ROW_OVERLAP = {TileShape.ISOMETRIC: 0.5, TileShape.HEXAGON: 0.25}
# With a horizontal offset axis: the (tiles across, rows down) of one step in a cell's x, and of one in its y.
_STEPS = {
    TileLayout.STAIRS_RIGHT: ((1, 0), (0.5, 1)),
    TileLayout.STAIRS_DOWN: ((0.5, 1), (0, 2)),
    TileLayout.DIAMOND_RIGHT: ((0.5, -1), (0.5, 1)),
    TileLayout.DIAMOND_DOWN: ((0.5, 1), (-0.5, 1)),
}
# A vertical offset axis swaps x and y, and so swaps "right" and "down".
_TRANSPOSED_LAYOUT = {
    TileLayout.STAIRS_RIGHT: TileLayout.STAIRS_DOWN,
    TileLayout.STAIRS_DOWN: TileLayout.STAIRS_RIGHT,
    TileLayout.DIAMOND_RIGHT: TileLayout.DIAMOND_DOWN,
    TileLayout.DIAMOND_DOWN: TileLayout.DIAMOND_RIGHT,
}


class TileGrid(NamedTuple):
    """The arrangement of a tile set's cells, in the coordinates of a layer."""

    shape: TileShape
    layout: TileLayout
    is_vertical: bool  # whether columns are offset, and not rows
    size: tuple[int, int]

    def centres(self, cells: Ints) -> Floats:
        """The centres of cells, as Godot's `map_to_local` gives them. Both are arrays of (x, y) rows."""
        places = cells.astype(float)
        if self.shape != TileShape.SQUARE:
            axes = slice(None, None, -1 if self.is_vertical else 1)
            layout = _TRANSPOSED_LAYOUT.get(self.layout, self.layout) if self.is_vertical else self.layout
            places = places[:, axes]
            if layout in _STEPS:
                places = places @ np.array(_STEPS[layout])
            else:
                places[:, 0] += (places[:, 1] + (layout == TileLayout.STACKED_OFFSET)) % 2 / 2
            places = (places * (1, 1 - _ROW_OVERLAP.get(self.shape, 0)))[:, axes]
        return np.asarray((places + 0.5) * self.size)

    def corners(self) -> Floats:
        """The outline of a cell whose centre is at (0, 0). It has a corner wherever a neighbour has one."""
        if self.shape == TileShape.SQUARE:
            return np.multiply([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], self.size)
        side = 0.5 - _ROW_OVERLAP.get(self.shape, 0)
        ring = dict.fromkeys([(0, -0.5), (0.5, -side), (0.5, side), (0, 0.5), (-0.5, side), (-0.5, -side)])
        return np.multiply([corner[::-1] if self.is_vertical else corner for corner in ring], self.size)


class TileId(NamedTuple):
    """What a cell holds."""

    source: int
    x: int  # in the source's atlas
    y: int
    alternative: int  # with the bits that turn the tile

    def __str__(self) -> str:
        return f"{self.source}/{self.x}:{self.y}"

    @property
    def turn(self) -> Transform:
        """The cell's transposition and flips, which Godot applies in that order."""
        flips = Transform(-1 if self.alternative & _FLIP_H else 1, yy=-1 if self.alternative & _FLIP_V else 1)
        return flips @ Transform(0, 1, 1, 0) if self.alternative & _TRANSPOSE else flips


class Collider(NamedTuple):
    """A tile's collision polygons in one physics layer."""

    area: BaseGeometry
    collision_layer: int  # a mask
    is_one_way: bool


@dataclass(frozen=True)
class Tile:
    """A tile as a cell has turned it, with the cell's centre at (0, 0)."""

    names: dict[str, str]  # for `MapPart.names`
    custom_data: dict[str, Any] = field(default_factory=dict)
    colliders: list[Collider] = field(default_factory=list)
    navigation: BaseGeometry | None = None
    scene: Resource | None = None  # the scene that a scene tile instances


def numbered(properties: Mapping[str, Any], prefix: str) -> dict[int, dict[str, Any]]:
    """Group the properties that Godot numbers: with the prefix "a_", {"a_2/b": 7} gives {2: {"b": 7}}."""
    pattern = re.compile(rf"{prefix}([0-9]{{1,10}})(?:/(.*))?")
    groups: dict[int, dict[str, Any]] = defaultdict(dict)
    for name, value in properties.items():
        if match := pattern.fullmatch(name):
            groups[int(match[1])][match[2] or ""] = value
    return dict(groups)


class TileSet:
    """A tile set. Its sources and tiles are read when a cell first needs them."""

    def __init__(self, resource: Resource, project: Project) -> None:
        if resource.type != "TileSet":
            raise resource.error(f"A tile map uses this {resource.type} as its TileSet. Replace it in Godot.")
        settings = resource.read(schema.TileSet)
        shape = TileShape(settings.tile_shape)
        layout = TileLayout(settings.tile_layout)
        self.grid = TileGrid(shape, layout, bool(settings.tile_offset_axis), settings.tile_size)
        self._project = project
        self._resource = resource
        self._collision_layers = {
            number: replace(resource, properties=layer).read(schema.CollisionObject2D).collision_layer
            for number, layer in numbered(resource.properties, "physics_layer_").items()
        }
        self._navigation_layers = numbered(resource.properties, "navigation_layer_")
        self._data_layers = numbered(resource.properties, "custom_data_layer_")
        self.data_layer_count = len(self._data_layers)
        self._sources: dict[Resource, dict[tuple[int, int, int], dict[str, Any]]] = {}
        self._tiles: dict[TileId, Tile | None] = {}

    def tile(self, id: TileId) -> Tile | None:
        """The tile that a cell holds, or None if the tile set lacks it."""
        if id not in self._tiles:
            self._tiles[id] = self._read_tile(id)
        return self._tiles[id]

    def _read_tile(self, id: TileId) -> Tile | None:
        if not isinstance(source := self._resource.properties.get(f"sources/{id.source}"), Resource):
            return None
        source = self._project.load(source)
        alternative = id.alternative & ~(_FLIP_H | _FLIP_V | _TRANSPOSE)
        if source.type == "TileSetScenesCollectionSource":
            scene = source.properties.get(f"scenes/{alternative}/scene")
            return Tile({}, scene=scene) if isinstance(scene, Resource) else None
        if source not in self._sources:
            self._sources[source] = _atlas_tiles(source)
        if (data := self._sources[source].get((id.x, id.y, alternative))) is None:
            return None
        terrain = f"terrain_set_{data.get('terrain_set')}/terrain_{data.get('terrain')}/name"
        names = {
            str(id): "tiles",
            _name_of_source(source): "tile sources",
            str(self._resource.properties.get(terrain, "")): "terrains",
        }
        colliders = self._colliders(data, source, id.turn)
        return Tile(names, self._custom_data(data), colliders, self._navigation(data, id.turn))

    def _colliders(self, data: dict[str, Any], source: Resource, turn: Transform) -> list[Collider]:
        colliders = []
        for number, layer in numbered(data, "physics_layer_").items():
            groups = numbered(layer, "polygon_").values()
            polygons = [replace(source, properties=group).read(schema.TilePolygon) for group in groups]
            area = merge_areas(filled(turn.of_points(polygon.points)) for polygon in polygons)
            if number in self._collision_layers and not area.is_empty:
                is_one_way = any(polygon.one_way for polygon in polygons)
                colliders.append(Collider(area, self._collision_layers[number], is_one_way))
        return colliders

    def _navigation(self, data: dict[str, Any], turn: Transform) -> BaseGeometry | None:
        areas = [
            turn.of(navigation_area(self._project.load(layer["polygon"])))
            for number, layer in numbered(data, "navigation_layer_").items()
            if number in self._navigation_layers and isinstance(layer.get("polygon"), Resource)
        ]
        return area if areas and not (area := merge_areas(areas)).is_empty else None

    def _custom_data(self, data: dict[str, Any]) -> dict[str, Any]:
        """A tile's plain custom data, by name. Godot does not save a boolean that is false."""
        values = {}
        for number, layer in self._data_layers.items():
            is_boolean = str(layer.get("type")) == str(_BOOL_TYPE)
            value = data.get(f"custom_data_{number}", False if is_boolean else None)
            if isinstance(value, str | int | float):
                values[str(layer.get("name", f"custom_data_{number}"))] = value
        return values


def _atlas_tiles(source: Resource) -> dict[tuple[int, int, int], dict[str, Any]]:
    """Each tile's properties by (x, y, alternative). An alternative tile inherits none of them."""
    tiles: dict[tuple[int, int, int], dict[str, Any]] = {}
    for name, value in source.properties.items():
        if match := re.fullmatch(r"([0-9]{1,5}):([0-9]{1,5})/(?:([0-9]{1,5})(?:/|$))?(.*)", name):
            x, y = int(match[1]), int(match[2])
            tiles.setdefault((x, y, 0), {})
            if match[3]:
                tiles.setdefault((x, y, int(match[3])), {})[match[4]] = value
    return tiles


def _name_of_source(source: Resource) -> str:
    """The name that Godot's editor shows for an atlas: its own, or else that of its picture."""
    texture = source.properties.get("texture")
    picture = texture.external_path if isinstance(texture, Resource) else None
    return str(source.properties.get("resource_name", PurePosixPath(picture or "").name))
