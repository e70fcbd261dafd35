"""Where Tiled draws an object, and where a tile's collision shapes fall when it is placed."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps import shapes
from fieldcraft.maps.level import merge_areas
from fieldcraft.maps.tiled.library import TileKind
from fieldcraft.maps.tiled.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Object

_LINE_WIDTH = 1 / 16  # of a cell


class Draughtsman:
    """Draws in a map's pixels."""

    def __init__(self, cell: tuple[int, int]) -> None:
        self.cell = cell
        self.thickness = min(cell) * _LINE_WIDTH
        self._bodies: dict[TileKind, BaseGeometry] = {}

    def draw(self, item: Object, kind: TileKind | None, offset: tuple[float, float]) -> tuple[Any, Any]:
        """An object's outline, and its tile's collision shapes or else None."""
        if kind is None:
            outline, body = _outline(item), None
        else:
            size = np.where([item.width, item.height], (item.width, item.height), self._size(kind))
            corner = -_anchor(kind.tileset.objectalignment) * size
            outline = shapes.placed(shapes.rectangle(*size), *corner + self._offset(kind, size))
            # On an object, only the two mirror flips have any effect.
            body = self._fitted(kind, item.gid & ~FLIP_DIAGONAL, size, corner)
        place = item.x + offset[0], item.y + offset[1], item.rotation
        return shapes.placed(outline, *place), body and shapes.placed(body, *place)

    def stamp(self, kind: TileKind, gid: int) -> BaseGeometry | None:
        """A tile's collision shapes, from its cell's top left corner. Tiles stand on its bottom left."""
        size = np.array(self.cell, float) if kind.tileset.tilerendersize == "grid" else self._size(kind)
        height = size[0] if gid & FLIP_DIAGONAL else size[1]
        return self._fitted(kind, gid, size, np.array([0, self.cell[1] - height]))

    def _fitted(self, kind: TileKind, gid: int, size: Floats, corner: Floats) -> BaseGeometry | None:
        """A tile's collision shapes, scaled to a box and flipped within it: diagonally first."""
        if not kind.collision_shapes or (body := self._body(kind)).is_empty:
            return None
        natural = self._size(kind)
        scale = size / natural
        if kind.tileset.fillmode == "preserve-aspect-fit":
            scale[:] = scale.min()
        axes = slice(None, None, -1 if gid & FLIP_DIAGONAL else 1)
        mirror = np.where([gid & FLIP_X, gid & FLIP_Y], -1, 1)
        centre = corner + size[axes] / 2 + self._offset(kind, size)
        return shapely.transform(body, lambda xy: ((xy - natural / 2) * scale)[:, axes] * mirror + centre)

    def _body(self, kind: TileKind) -> BaseGeometry:
        if kind not in self._bodies:
            drawn = (self.draw(item, None, (0, 0))[0] for item in kind.collision_shapes)
            self._bodies[kind] = merge_areas(shapes.thicken(shape, self.thickness) for shape in drawn)
        return self._bodies[kind]

    def _size(self, kind: TileKind) -> Floats:
        tile, tileset = kind.tile, kind.tileset
        width = tile.width or tile.imagewidth or tileset.tilewidth or self.cell[0]
        return np.array([width, tile.height or tile.imageheight or tileset.tileheight or self.cell[1]], float)

    def _offset(self, kind: TileKind, size: Floats) -> Floats:
        return np.asarray(size / self._size(kind) * (kind.tileset.tileoffset.x, kind.tileset.tileoffset.y))


def count_corners(item: Object) -> int:
    """How many an object's outline will have."""
    return len(item.polygon or item.polyline or ()) or (
        shapes.ROUND_EDGES if item.ellipse or item.capsule else 4
    )


def _outline(item: Object) -> BaseGeometry:
    if points := item.polygon or item.polyline:
        corners = [(point.x, point.y) for point in points]
        return shapes.polygon(corners) if item.polygon else shapes.line(corners)
    if item.point:
        return shapely.Point(0, 0)
    if item.ellipse:
        return shapes.ellipse(item.width, item.height)
    return shapes.rectangle(item.width, item.height, np.inf if item.capsule else 0)


def _anchor(alignment: str) -> Floats:
    """The point of a tile object that its x and y give, as shares of its size."""
    alignment = "bottomleft" if alignment in ("", "unspecified") else alignment
    x = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    return np.array([x, 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5])
