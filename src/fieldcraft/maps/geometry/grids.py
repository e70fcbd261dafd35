"""Grids of cells, such as tile layers and images, and conversion between cells and polygons.

Cells stay in arrays for as long as possible: layers with the same layout are combined, then traced once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.geometry.polygons import (
    Bounds,
    count_edges,
    edges_of,
    exact_union,
    polygonal_part,
    polygons_of,
)
from fieldcraft.maps.geometry.seams import close_seams
from fieldcraft.maps.geometry.staggered_grids import Stagger
from fieldcraft.maps.limits import MAX_CELL_VALUES, check_grid_size, check_total, check_wall_edges

ROWS_PER_BLOCK = 32  # rows worked on at a time, which keeps temporary arrays small
_ROWS_PER_COUNT = 128  # rows whose edges are counted at a time, so that counting never copies the grid


class GridLayout(NamedTuple):
    """Where a grid lies in the level: cell (column, row) starts at `origin + (column, row) * size`."""

    size: tuple[int, int]  # the width and height of a cell
    origin: tuple[float, float]  # less than one cell from (0, 0), so that aligned layers have equal layouts
    clip: Bounds | None  # if given, cells are cut off at these bounds
    stagger: Stagger | None = None  # if given, the cells are diamonds or hexagons, which this places

    def corners(self, cells: Ints) -> Floats:
        """The top left of the box round each of `cells`, which are (column, row) pairs."""
        return np.add(self.stagger.corners(cells) if self.stagger else cells * self.size, self.origin)


class CellBlock(NamedTuple):
    """A rectangle of cell values whose top left cell is at (column, row)."""

    column: int
    row: int
    values: NDArray[Any]  # [row, column]


class CellLayer:
    """A grid with a number in each cell, such as a tile id. Its blocks need not be next to each other."""

    def __init__(
        self,
        blocks: Iterable[CellBlock],
        size: tuple[int, int] = (1, 1),
        offset: tuple[float, float] = (0, 0),
        clip: Bounds | None = None,
        stagger: Stagger | None = None,
    ) -> None:
        (columns, x), (rows, y) = divmod(offset[0], size[0]), divmod(offset[1], size[1])
        if stagger:  # moving its cells to other rows or columns would change which of them are shifted
            columns, rows = 0, 0
            x, y = offset
        self.layout = GridLayout(size, (x, y), clip, stagger)
        self.blocks = [
            CellBlock(column + int(columns), row + int(rows) + top, values[top : top + ROWS_PER_BLOCK])
            for column, row, values in blocks
            for top in range(0, len(values) if values.size else 0, ROWS_PER_BLOCK)
        ]

    def distinct_values(self) -> list[int]:
        """The distinct numbers in the layer's cells, in ascending order."""
        found: set[int] = set()
        for block in self.blocks:
            ordered = np.sort(block.values.astype(np.uint32), axis=None)  # far quicker than np.unique
            found.update(ordered[:1].tolist(), ordered[1:][ordered[1:] != ordered[:-1]].tolist())
            check_total(len(found), MAX_CELL_VALUES, "kinds of cell in one layer")
        return sorted(found)

    def find(self, values: Sequence[int]) -> Iterator[tuple[CellBlock, Bools]]:
        """Yield each block with a mask of its cells that hold one of `values`."""
        wanted = np.array(values, np.uint32)
        method: Any = "sort" if len(values) < 16 else None  # with few values, this just compares with each
        return ((block, np.isin(block.values, wanted, kind=method)) for block in self.blocks)


class CellSet(NamedTuple):
    """The cells of a layer that hold one value."""

    layer: CellLayer
    value: int
    collider: BaseGeometry | None = None  # if given, each cell covers only this shape, placed at its corner


Shape: TypeAlias = BaseGeometry | CellSet
_ValuesByLayer: TypeAlias = dict[CellLayer, list[int]]


def full_grid(
    columns: int, rows: int, size: tuple[int, int] = (1, 1), corner: tuple[float, float] = (0, 0)
) -> CellSet:
    """The set of all the cells in a grid whose top left is at `corner`."""
    ones = np.broadcast_to(np.uint8(1), (rows, columns))
    return CellSet(CellLayer([CellBlock(0, 0, ones)], size, corner), 1)


def cells_from_list(numbers: Any, columns: int, rows: int) -> NDArray[np.uint32]:
    """Check a file's flat list of cell values, and reshape it to [row, column]."""
    if len(numbers) != columns * rows:
        cause = f"It holds {len(numbers):,} cells, but its size is {columns} x {rows}."
        raise InputError(f"{cause} Correct one or the other.")
    try:
        values = np.asarray(numbers)
    except ValueError:
        values = np.array([None])
    is_whole = values.ndim == 1 and (
        values.dtype.kind in "iu" or (values.dtype == float and (values == np.trunc(values)).all())
    )
    if values.size and not (is_whole and values.min() >= 0 and values.max() < 2**32):
        raise InputError(f"Its cells must be whole numbers from 0 to {2**32 - 1}.")
    return values.astype(np.uint32, copy=False).reshape(rows, columns)


def covered_area(
    shapes: Iterable[Shape], holes: Iterable[Shape] = (), seam_width: float = 0.0
) -> Polygon | MultiPolygon:
    """The area that `shapes` cover and `holes` do not, less any crack or sliver under `seam_width` wide."""
    grids, drawn = _split_shapes(shapes)
    hole_grids, drawn_holes = _split_shapes(holes)
    if len(grids) == 1 and not drawn:
        [(layout, wanted)] = grids.items()
        area = _trace_layers(layout, wanted, hole_grids.pop(layout, {}))
        if not hole_grids and not drawn_holes:
            return area
    else:
        area = exact_union([*drawn, *(_trace_layers(*grid, {}) for grid in grids.items())])
    cut = exact_union([*drawn_holes, *(_trace_layers(*grid, {}) for grid in hole_grids.items())])
    area = polygonal_part(area.difference(cut).simplify(0))  # drops the collinear vertices at seams
    check_wall_edges(count_edges(polygons_of(area)))
    return close_seams(area, seam_width)


def _split_shapes(shapes: Iterable[Shape]) -> tuple[dict[GridLayout, _ValuesByLayer], list[BaseGeometry]]:
    """Separate whole cells, grouped by layout, from the shapes that must be merged as polygons."""
    grids: dict[GridLayout, _ValuesByLayer] = defaultdict(lambda: defaultdict(list))
    colliders: dict[CellLayer, dict[int, BaseGeometry]] = defaultdict(dict)
    drawn = []
    for shape in shapes:
        if not isinstance(shape, CellSet):
            drawn.append(shape)
        elif shape.collider is None:
            grids[shape.layer.layout][shape.layer].append(shape.value)
        else:
            colliders[shape.layer][shape.value] = shape.collider
    return grids, drawn + _place_colliders(colliders)


def _trace_layers(
    layout: GridLayout, wanted: _ValuesByLayer, unwanted: _ValuesByLayer
) -> Polygon | MultiPolygon:
    """The area of the cells that hold a `wanted` value in some layer, and no `unwanted` value in any."""
    blocks = [block for layer in (*wanted, *unwanted) for block in layer.blocks]
    if not blocks:
        return MultiPolygon()
    low = np.min([(block.column, block.row) for block in blocks], axis=0)
    high = np.max([np.add(block[:2], block.values.shape[::-1]) for block in blocks], axis=0)
    check_grid_size(*(high - low).tolist())
    mask = np.zeros((high - low)[::-1], bool)
    for layers, is_wanted in ((wanted, True), (unwanted, False)):
        for layer, values in layers.items():
            for block, found in layer.find(values):
                window = mask[block.row - low[1] :, block.column - low[0] :][: len(found), : found.shape[1]]
                window[...] = window | found if is_wanted else window & ~found
    if layout.stagger:
        return shapely.transform(layout.stagger.trace(mask, low), lambda xy: xy + layout.origin)
    area = shapely.transform(cells_to_polygons(mask, 1), lambda xy: (xy + low) * layout.size + layout.origin)
    return polygonal_part(area.intersection(shapely.box(*layout.clip))) if layout.clip else area


def _place_colliders(colliders: dict[CellLayer, dict[int, BaseGeometry]]) -> list[BaseGeometry]:
    """Copy each collider to every cell that holds its value. Edges are counted before any copy is made."""
    batches = []
    edges = 0
    for layer, by_value in colliders.items():
        values = sorted(by_value)
        originals = np.array([by_value[value] for value in values])
        sizes = np.array([count_edges(polygons_of(original)) for original in originals])
        for block, found in layer.find(values):
            kinds = np.searchsorted(values, block.values[found])
            check_wall_edges(edges := edges + int(sizes[kinds].sum()))
            cells = np.argwhere(found)[:, ::-1] + (block.column, block.row)
            batches.append((originals[kinds], layer.layout.corners(cells)))
    if not batches:
        return []
    copies, corners = (np.concatenate(column) for column in zip(*batches, strict=True))
    shifts = np.repeat(corners, shapely.get_num_coordinates(copies), axis=0)
    return list(shapely.transform(copies, lambda points: points + shifts))


def cells_to_polygons(cells: Bools, cell_size: float) -> Polygon | MultiPolygon:
    """Trace the exact outline of the true cells. Cells that touch only at a corner are not joined."""
    check_wall_edges(_count_corners(cells))
    if not cells.any():
        return MultiPolygon()
    padded = np.pad(cells, 1).view(np.int8)
    edges = np.concatenate([_horizontal_edges(padded), _horizontal_edges(padded.T)[:, :, ::-1]])
    faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(edges))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(np.int64).T
    parts: Any = shapely.transform(faces[cells[y, x]], lambda points: points * cell_size)
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def polygons_to_cells(area: Polygon | MultiPolygon, columns: int, rows: int) -> Bools:
    """Rasterize an area by scanlines: a mask of the unit cells whose centres lie inside the area."""
    starts, ends = edges_of(shapely.get_parts(area)).transpose(1, 0, 2)
    first, last = np.sort(np.ceil([starts[:, 1] - 0.5, ends[:, 1] - 0.5]).clip(0, rows), axis=0).astype(int)
    edge = np.repeat(np.arange(len(first)), last - first)
    y = first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge)
    start, run = starts[edge], (ends - starts)[edge]
    x = start[:, 0] + (y + 0.5 - start[:, 1]) * run[:, 0] / run[:, 1]
    crossings = np.zeros((rows, columns + 1), bool)
    np.logical_xor.at(crossings, (y, np.ceil(x - 0.5).clip(0, columns).astype(int)), True)
    return np.logical_xor.accumulate(crossings, axis=1)[:, :-1]


def _count_corners(cells: Bools) -> int:
    """Count the corners, and so the edges, of the cells' outline. A diagonal contact counts as two."""
    count = 0
    for top in range(0, len(cells) + 1, _ROWS_PER_COUNT):
        margins = (int(top == 0), int(top + _ROWS_PER_COUNT > len(cells))), (1, 1)
        strip = np.pad(cells[max(top - 1, 0) : top + _ROWS_PER_COUNT], margins).view(np.int8)
        count += int(np.abs(np.diff(np.diff(strip, axis=0), axis=1)).sum(dtype=np.int32))
    return count


def _horizontal_edges(padded: NDArray[np.int8]) -> Ints:
    """The longest horizontal runs of outline that keep the floor on one side, as [edge, end, axis]."""
    side = np.diff(padded, axis=0)
    y, x = np.nonzero(np.diff(side, axis=1))
    starts = np.flatnonzero(side[y, x + 1])
    corners = np.column_stack([x, y])
    return np.stack([corners[starts], corners[starts + 1]], axis=1)


def dimensions_of(shape: Shape) -> int:
    """0 for a point, 1 for a line, and 2 for an area or a set of cells."""
    return 2 if isinstance(shape, CellSet) else int(shapely.get_dimensions(shape))
