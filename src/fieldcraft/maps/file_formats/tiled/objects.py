"""The outlines of Tiled's objects and the collision shapes of its tiles, placed as Tiled draws them."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.tiled.orientations import Projection, TiledGrid
from fieldcraft.maps.file_formats.tiled.schema import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    TURN_60,
    TURN_120,
    TiledObject,
)
from fieldcraft.maps.file_formats.tiled.tilesets import TiledAssets, TileRef
from fieldcraft.maps.geometry import shapes
from fieldcraft.maps.geometry.polygons import merge_areas
from fieldcraft.maps.limits import check_wall_edges

_LINE_WIDTH_TILES = 1 / 16  # the thickness of a wall that is drawn as a line


class TiledGeometry:
    """Builds the shapes of one map. Tiles are pictures, so they are placed on the screen, then converted."""

    def __init__(self, grid: TiledGrid, assets: TiledAssets) -> None:
        self.grid = grid
        self.line_width = min(grid.tile_size) * _LINE_WIDTH_TILES
        self._assets = assets
        self._colliders: dict[TileRef, BaseGeometry] = {}
        self._collider_corners = 0

    def object_shapes(
        self, item: TiledObject, ref: TileRef | None, offset: tuple[float, float]
    ) -> tuple[Any, Any]:
        """An object's outline and its tile's collider, or None for no collider. `offset` is its layer's."""
        projection = self.grid.projection
        collider: Any = None
        if ref is None:
            outline = projection.from_screen(_outline(item)) if item.text else _outline(item)
        else:
            size = np.where([item.width, item.height], (item.width, item.height), self._size(ref))
            corner = -_anchor(ref.tileset.objectalignment, self.grid.orientation) * size
            outline = projection.from_screen(self._footprint(ref, size, corner))
            # On an object, only the two mirror flips have any effect.
            collider = self._fit_collider(ref, item.gid & (FLIP_X | FLIP_Y), size, corner)
        pose = item.x + offset[0], item.y + offset[1], item.rotation
        return projection.place(outline, *pose), collider and projection.place(collider, *pose)

    def tile_collider(self, ref: TileRef, gid: int) -> BaseGeometry | None:
        """A tile's collider, from its cell's corner. A tile stands on the bottom left of its cell's box."""
        size = (
            np.array(self.grid.tile_size, float) if ref.tileset.tilerendersize == "grid" else self._size(ref)
        )
        degrees = 0
        if self.grid.orientation == "hexagonal":
            degrees = 60 * bool(gid & TURN_60) + 120 * bool(gid & TURN_120)
            gid &= FLIP_X | FLIP_Y
        left, _, _, bottom = self.grid.cell_on_screen.bounds
        height = size[0] if gid & FLIP_DIAGONAL else size[1]
        return self._fit_collider(ref, gid, size, np.array([left, bottom - height]), degrees)

    def _footprint(self, ref: TileRef, size: Floats, corner: Floats) -> BaseGeometry:
        """The ground, on the screen, that a tile object covers. Its picture is the box of `size` at `corner`.

        Unless the map is orthogonal, that is the largest cell that stands on the bottom of the picture.
        """
        if self.grid.orientation == "orthogonal":
            return shapes.place(shapes.rectangle(*size), *corner + self._offset(ref, size))
        low, high = np.reshape(self.grid.cell_on_screen.bounds, (2, 2))
        scale = np.abs(size / (high - low)).min()
        foot = np.array([0.5, 1])
        cell_foot, picture_foot = low + foot * (high - low), corner + foot * size
        return shapely.transform(self.grid.cell_on_screen, lambda xy: (xy - cell_foot) * scale + picture_foot)

    def _fit_collider(
        self, ref: TileRef, gid: int, size: Floats, corner: Floats, degrees: int = 0
    ) -> BaseGeometry | None:
        """A tile's collider, scaled to the box of `size` at `corner` on the screen, flipped, then turned."""
        if not ref.drawn_shapes or (collider := self._merged_collider(ref)).is_empty:
            return None
        natural = self._size(ref)
        scale = size / natural
        if ref.tileset.fillmode == "preserve-aspect-fit":
            scale[:] = scale.min()
        axes = slice(None, None, -1 if gid & FLIP_DIAGONAL else 1)
        mirror = np.where([gid & FLIP_X, gid & FLIP_Y], -1, 1)
        x, y = corner + size[axes] / 2 + self._offset(ref, size)
        centred = shapely.transform(collider, lambda xy: ((xy - natural / 2) * scale)[:, axes] * mirror)
        return self.grid.projection.from_screen(shapes.place(centred, x, y, degrees))

    def _merged_collider(self, ref: TileRef) -> BaseGeometry:
        """The union of a tile's collision shapes, in the pixels of its picture."""
        if ref not in self._colliders:
            items = self._assets.collision_shapes(ref)
            self._collider_corners += sum(map(count_corners, items))
            check_wall_edges(self._collider_corners)
            grid = ref.tileset.grid
            is_isometric = grid.orientation == "isometric" and grid.width and grid.height
            projection = Projection(grid.width / grid.height if is_isometric else None)
            drawn = [projection.place(_outline(item), item.x, item.y, item.rotation) for item in items]
            if is_isometric:  # they are drawn on one isometric cell, at the bottom left of the picture
                top = grid.width / 2, self._size(ref)[1] - grid.height
                drawn = [shapes.place(projection.to_screen(shape), *top) for shape in drawn]
            self._colliders[ref] = merge_areas(shapes.thicken(shape, self.line_width) for shape in drawn)
        return self._colliders[ref]

    def _size(self, ref: TileRef) -> Floats:
        tile, tileset = ref.tile, ref.tileset
        width = tile.width or tile.imagewidth or tileset.tilewidth or self.grid.tile_size[0]
        height = tile.height or tile.imageheight or tileset.tileheight or self.grid.tile_size[1]
        return np.array([width, height], float)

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


def _anchor(alignment: str, orientation: str) -> Floats:
    """The point of a tile object that its x and y refer to, as fractions of its width and height."""
    if alignment in ("", "unspecified"):
        alignment = "bottom" if orientation == "isometric" else "bottomleft"
    x = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    return np.array([x, 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5])
