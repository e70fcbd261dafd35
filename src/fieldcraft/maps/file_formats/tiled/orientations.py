"""Where the cells of an orthogonal, isometric, staggered or hexagonal map lie, and how Tiled draws them.

A level is in the coordinates of Tiled's objects. Those are pixels on the screen, except in an isometric map.
There they run along the two axes of the grid, and a cell is a square whose side is the height of a tile.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.tiled.schema import TiledMap
from fieldcraft.maps.geometry import shapes
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet
from fieldcraft.maps.geometry.polygons import Bounds
from fieldcraft.maps.geometry.staggered_grids import Stagger

_ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal")


class Projection(NamedTuple):
    """The linear map between object coordinates and the screen."""

    aspect: float | None = None  # an isometric tile's width over its height; None if the two are the same

    def to_screen(self, shape: BaseGeometry) -> BaseGeometry:
        if self.aspect is None:
            return shape
        matrix = np.array([[self.aspect, 1], [-self.aspect, 1]]) / 2
        return shapely.transform(shape, lambda points: points @ matrix)

    def from_screen(self, shape: BaseGeometry) -> BaseGeometry:
        return shape if self.aspect is None else shapely.transform(shape, self.points_from_screen)

    def points_from_screen(self, points: ArrayLike) -> Floats:
        screen = np.asarray(points, float)
        return screen if self.aspect is None else screen / (self.aspect, 1) @ np.array([[1, -1], [1, 1]])

    def place(self, shape: BaseGeometry, x: float, y: float, degrees: float) -> BaseGeometry:
        """Rotate a shape about (0, 0), which Tiled does on the screen, then move it by (x, y)."""
        if self.aspect is None or not degrees:
            return shapes.place(shape, x, y, degrees)
        return shapes.place(self.from_screen(shapes.place(self.to_screen(shape), 0, 0, degrees)), x, y)


class CellRange(NamedTuple):
    """A rectangle of columns and rows."""

    left: int
    top: int
    columns: int
    rows: int


class TiledGrid:
    """The cells of one map."""

    def __init__(self, document: TiledMap) -> None:
        self.orientation = document.orientation
        if self.orientation not in _ORIENTATIONS:
            cause = f"Fieldcraft cannot read Tiled maps of the orientation '{self.orientation}'."
            raise InputError(f"{cause}{suggest(self.orientation, _ORIENTATIONS)}")
        self.tile_size = width, height = document.tilewidth, document.tileheight  # on the screen
        self.projection = Projection(width / height if self.orientation == "isometric" else None)
        self.stagger = _stagger_of(document) if self.orientation in ("staggered", "hexagonal") else None
        self.cell_shape: BaseGeometry  # of the cell whose corner is at (0, 0)
        if self.stagger:
            self.pitch = self.stagger.pitch
            self.cell_shape = shapely.Polygon(self.stagger.outline).simplify(0)
        else:
            self.pitch = (height, height) if self.orientation == "isometric" else (width, height)
            self.cell_shape = shapely.box(0, 0, *self.pitch)
        self.cell_on_screen = self.projection.to_screen(self.cell_shape)

    def offset_in_level(self, offset: tuple[float, float]) -> tuple[float, float]:
        """Convert a layer's offset, which is on the screen."""
        x, y = self.projection.points_from_screen(offset).tolist()
        return x, y

    def layer(self, blocks: Iterable[CellBlock], offset: tuple[float, float] = (0, 0)) -> CellLayer:
        return CellLayer(blocks, self.pitch, offset, stagger=self.stagger)

    def all_cells(self, cells: CellRange) -> CellSet:
        ones = np.broadcast_to(np.uint8(1), (cells.rows, cells.columns))
        return CellSet(self.layer([CellBlock(cells.left, cells.top, ones)]), 1)

    def bounds(self, cells: CellRange) -> Bounds:
        first = np.array([cells.left, cells.top])
        last = np.add(first, (cells.columns - 1, cells.rows - 1))
        if self.stagger and cells.columns and cells.rows:
            # Only every other line is shifted, so the two outermost lines on each side are needed.
            extremes = np.array([first, first + 1, last - 1, last]).clip(first, last)
            corners = self.stagger.corners(extremes)
            low, high = corners.min(axis=0), corners.max(axis=0) + self.stagger.outline.max(axis=0)
        else:
            low, high = first * self.pitch, (last + 1) * self.pitch
        left, top, right, bottom = map(int, (*low, *high))
        return left, top, right, bottom


def _stagger_of(document: TiledMap) -> Stagger:
    """Tiled keeps a cell's corners on whole pixels, so a tile of an odd size may lose a pixel."""
    shifts_columns = document.staggeraxis == "x"
    size = document.tilewidth, document.tileheight
    along, across = size[::-1] if shifts_columns else size
    side = document.hexsidelength if document.orientation == "hexagonal" else 0
    if min(size) < 2 or not 0 <= side <= across:
        tiles = f"Tiles of {size[0]} x {size[1]} pixels, with a side of {side},"
        cause = f"{tiles} make no {document.orientation} grid."
        raise InputError(f"{cause} Correct the sizes in the map's properties.")
    return Stagger(
        shifts_columns, int(document.staggerindex != "even"), along // 2, (across - side) // 2, side
    )
