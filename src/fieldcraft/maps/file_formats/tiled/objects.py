"""The outlines of Tiled's objects and the collision shapes of its tiles, placed as Tiled draws them."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.tiled.schema import FLIP_DIAGONAL, FLIP_X, FLIP_Y, TiledObject
from fieldcraft.maps.file_formats.tiled.tilesets import TileRef
from fieldcraft.maps.geometry import shapes
from fieldcraft.maps.geometry.polygons import merge_areas

_LINE_WIDTH_TILES = 1 / 16  # the thickness of a wall that is drawn as a line


class TiledGeometry:
    """Builds the shapes of one map, in its pixels. `cell` is the width and height of the map's grid cells."""

    def __init__(self, cell: tuple[int, int]) -> None:
        self.cell = cell
        self.line_width = min(cell) * _LINE_WIDTH_TILES
        self._colliders: dict[TileRef, BaseGeometry] = {}

    def object_shapes(
        self, item: TiledObject, ref: TileRef | None, offset: tuple[float, float]
    ) -> tuple[Any, Any]:
        """An object's outline and its tile's collider, or None for no collider. `offset` is its layer's."""
        if ref is None:
            outline, collider = _outline(item), None
        else:
            size = np.where([item.width, item.height], (item.width, item.height), self._size(ref))
            corner = -_anchor(ref.tileset.objectalignment) * size
            outline = shapes.place(shapes.rectangle(*size), *corner + self._offset(ref, size))
            # On an object, only the two mirror flips have any effect.
            collider = self._fit_collider(ref, item.gid & ~FLIP_DIAGONAL, size, corner)
        pose = item.x + offset[0], item.y + offset[1], item.rotation
        return shapes.place(outline, *pose), collider and shapes.place(collider, *pose)

    def tile_collider(self, ref: TileRef, gid: int) -> BaseGeometry | None:
        """A tile's collider, relative to its cell's top left. A tile is anchored at the bottom left."""
        size = np.array(self.cell, float) if ref.tileset.tilerendersize == "grid" else self._size(ref)
        height = size[0] if gid & FLIP_DIAGONAL else size[1]
        return self._fit_collider(ref, gid, size, np.array([0, self.cell[1] - height]))

    def _fit_collider(self, ref: TileRef, gid: int, size: Floats, corner: Floats) -> BaseGeometry | None:
        """A tile's collider, scaled to the box of `size` at `corner` and flipped in it, diagonally first."""
        if not ref.collision_shapes or (collider := self._merged_collider(ref)).is_empty:
            return None
        natural = self._size(ref)
        scale = size / natural
        if ref.tileset.fillmode == "preserve-aspect-fit":
            scale[:] = scale.min()
        axes = slice(None, None, -1 if gid & FLIP_DIAGONAL else 1)
        mirror = np.where([gid & FLIP_X, gid & FLIP_Y], -1, 1)
        centre = corner + size[axes] / 2 + self._offset(ref, size)
        return shapely.transform(collider, lambda xy: ((xy - natural / 2) * scale)[:, axes] * mirror + centre)

    def _merged_collider(self, ref: TileRef) -> BaseGeometry:
        """The union of a tile's collision shapes, in the tile's own pixels."""
        if ref not in self._colliders:
            drawn = (self.object_shapes(item, None, (0, 0))[0] for item in ref.collision_shapes)
            self._colliders[ref] = merge_areas(shapes.thicken(shape, self.line_width) for shape in drawn)
        return self._colliders[ref]

    def _size(self, ref: TileRef) -> Floats:
        tile, tileset = ref.tile, ref.tileset
        width = tile.width or tile.imagewidth or tileset.tilewidth or self.cell[0]
        return np.array([width, tile.height or tile.imageheight or tileset.tileheight or self.cell[1]], float)

    def _offset(self, ref: TileRef, size: Floats) -> Floats:
        return np.asarray(size / self._size(ref) * (ref.tileset.tileoffset.x, ref.tileset.tileoffset.y))


def count_corners(item: TiledObject) -> int:
    """How many corners an object's outline will have."""
    points = item.polygon or item.polyline or ()
    return len(points) or (shapes.ROUND_EDGES if item.ellipse or item.capsule else 4)


def _outline(item: TiledObject) -> BaseGeometry:
    if points := item.polygon or item.polyline:
        corners = [(point.x, point.y) for point in points]
        return shapes.polygon(corners) if item.polygon else shapes.line(corners)
    if item.point:
        return shapely.Point(0, 0)
    if item.ellipse:
        return shapes.ellipse(item.width, item.height)
    return shapes.rectangle(item.width, item.height, np.inf if item.capsule else 0)


def _anchor(alignment: str) -> Floats:
    """The point of a tile object that its x and y refer to, as fractions of its width and height."""
    alignment = "bottomleft" if alignment in ("", "unspecified") else alignment
    x = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    return np.array([x, 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5])
