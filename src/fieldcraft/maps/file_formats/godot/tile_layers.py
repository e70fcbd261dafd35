"""Tile map layers: decoding their cells, and laying the cells out in the level."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.file_formats.godot import schema
from fieldcraft.maps.file_formats.godot.project import Resource
from fieldcraft.maps.file_formats.godot.shapes import Transform
from fieldcraft.maps.file_formats.godot.text_format import SAVE_AGAIN
from fieldcraft.maps.file_formats.godot.tile_sets import TileGrid, TileId, TileShape, numbered
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet, Shape, covered_area
from fieldcraft.maps.geometry.polygons import merge_areas, polygons_of
from fieldcraft.maps.limits import MAX_CELL_VALUES, MAX_CELLS, MAX_ELEMENTS, check_grid_size, check_total

_CELL = np.dtype([("place", "<i2", 2), ("tile", "<u8")])  # `tile` is the four 16-bit numbers of a `TileId`
_TILE_MAP_FORMAT = 2  # a TileMap's `format` in Godot 4
_LAYER_HEADER = b"\0\0"  # the version of a TileMapLayer's data
_NO_SOURCE = 0xFFFF  # in a cell that was erased


def layers_of(node: Resource) -> Iterator[schema.TileMapLayer]:
    """A TileMapLayer node's one layer, or each layer of a TileMap node."""
    if node.type == "TileMapLayer":
        yield node.read(schema.TileMapLayer)
        return
    if str(node.properties.get("format", _TILE_MAP_FORMAT)) != str(_TILE_MAP_FORMAT):
        raise node.error(f"This TileMap stores its cells as Godot 3 did. {SAVE_AGAIN}")
    for number, layer in numbered(node.properties, "layer_").items():
        shared = {"name": f"Layer{number}", "tile_set": node.properties.get("tile_set")}
        yield replace(node, properties=shared | layer).read(schema.TileMapLayer)


def decode_cells(layer: schema.TileMapLayer, node: Resource) -> dict[TileId, Ints]:
    """The cells that hold each tile, as arrays of (x, y) rows."""
    if len(layer.tile_map_data):
        data = layer.tile_map_data.clip(0, 255).astype(np.uint8).tobytes()
        if not data.startswith(_LAYER_HEADER):
            raise node.error(f"This layer's tile_map_data is of an unknown version. {SAVE_AGAIN}")
        data = data.removeprefix(_LAYER_HEADER)
    else:
        data = np.asarray(layer.tile_data, np.int64).astype("<i4").tobytes()
    if len(data) % _CELL.itemsize:
        raise node.error("This layer's tile data ends in the middle of a cell. Restore the file.")
    cells = np.frombuffer(data, _CELL)[::-1]
    cells = cells[np.unique(cells["place"].copy().view("<u4"), return_index=True)[1]]  # the last entry holds
    cells = cells[np.argsort(cells["tile"], kind="stable")]
    tiles, starts = np.unique(cells["tile"], return_index=True)
    check_total(len(tiles), MAX_CELL_VALUES, "kinds of cell in one layer")
    ids = (TileId(*numbers) for numbers in tiles.view("<u2").reshape(-1, 4).tolist())
    places = np.split(cells["place"].astype(np.int64), starts[1:])
    return {id: place for id, place in zip(ids, places, strict=False) if id.source != _NO_SOURCE}


class GeometryBudget:
    """Counts what a level's layers and shapes take, since instances can repeat each of them many times."""

    def __init__(self) -> None:
        self._cells = 0
        self._corners = 0
        self._kinds = 0

    def add_kinds(self, count: int) -> None:
        self._kinds += count
        check_total(self._kinds, MAX_CELL_VALUES, "kinds of tile, counted in each layer")

    def add_cells(self, count: int) -> None:
        self._cells += count
        check_total(self._cells, MAX_CELLS, "tiles in all its layers")

    def add_corners(self, count: int) -> None:
        self._corners += count
        check_total(self._corners, MAX_ELEMENTS, "corners in its shapes and its tiles off the square grid")


class PlacedLayer:
    """A layer's cells in the level. Upright squares of whole pixels stay a grid; others are polygons."""

    def __init__(
        self, cells: dict[TileId, Ints], grid: TileGrid, transform: Transform, budget: GeometryBudget
    ) -> None:
        self._cells = cells
        self._grid = grid
        self._transform = transform
        self._budget = budget
        self._values = {id: value for value, id in enumerate(cells, 1)}
        self._outline = shapely.Polygon(grid.corners())
        every = np.concatenate(list(cells.values()))
        low = every.min(axis=0)
        columns, rows = (every.max(axis=0) - low + 1).tolist()
        check_grid_size(columns, rows)
        budget.add_cells(columns * rows)
        budget.add_kinds(len(cells))

        self.squares: CellLayer | None = None  # the cells, if they stay in a grid
        width, height = grid.size[0] * transform.xx, grid.size[1] * transform.yy
        is_upright = transform.xy == transform.yx == 0 and min(width, height) > 0
        if grid.shape == TileShape.SQUARE and is_upright and width % 1 == height % 1 == 0:
            values = np.zeros((rows, columns), np.uint32)
            for id, places in cells.items():
                values[places[:, 1] - low[1], places[:, 0] - low[0]] = self._values[id]
            block = CellBlock(int(low[0]), int(low[1]), values)
            self.squares = CellLayer([block], (int(width), int(height)), (transform.x, transform.y))

    def shape(self, id: TileId, area: BaseGeometry | None = None) -> Shape:
        """The cells that hold a tile, or else a copy in each of `area`, which is given about their centre."""
        if area is not None and area.equals(self._outline):
            area = None
        if self.squares is None:
            copies = self._copies(
                self._outline if area is None else area, self._grid.centres(self._cells[id])
            )
            return shapely.GeometryCollection(list(self._transform.of(copies)))
        if area is None:
            return CellSet(self.squares, self._values[id])
        width, height = self.squares.layout.size
        return CellSet(
            self.squares, self._values[id], self._transform._replace(x=width / 2, y=height / 2).of(area)
        )

    def painted(self) -> BaseGeometry:
        """The area of all the cells."""
        if self.squares:
            return covered_area(CellSet(self.squares, value) for value in self._values.values())
        centres = self._grid.centres(np.concatenate(list(self._cells.values())))
        # Before the transform, neighbours share their corners exactly, which allows the quick union.
        area = shapely.coverage_union_all(shapely.polygons(centres[:, None] + self._grid.corners()))
        valid = area if area.is_valid else shapely.make_valid(area)  # diamonds may meet only at a corner
        return merge_areas([self._transform.of(valid.simplify(0))])

    def _copies(self, area: BaseGeometry, centres: Floats) -> Any:
        originals = polygons_of(area)
        corners = int(shapely.get_num_coordinates(originals).sum())
        self._budget.add_corners(corners * len(centres))
        shifts = np.repeat(centres, corners, axis=0)
        return shapely.transform(np.tile(originals, len(centres)), lambda points: points + shifts)
