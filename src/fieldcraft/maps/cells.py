"""Grids of numbered cells, such as tile layers and pictures, and the areas that some of their cells cover.

Cells stay in arrays for as long as possible: layers on the same lattice are combined there and traced once.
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
from fieldcraft.core.tables import Bools
from fieldcraft.maps.level import Bounds, area_of, merge_areas, polygons_of
from fieldcraft.maps.limits import check_grid_size, check_total, check_wall_edges, count_edges
from fieldcraft.maps.tracing import trace_cells

BAND = 32  # rows worked on at a time, which keeps temporary arrays small
MAX_KINDS = 100_000  # of cell in one sheet


class Lattice(NamedTuple):
    """Where cells lie: (column, row) starts at `origin + (column, row) * size`."""

    size: tuple[int, int]
    origin: tuple[float, float]
    clip: Bounds | None  # cells end here, if given


class Block(NamedTuple):
    column: int
    row: int
    values: NDArray[Any]  # [row, column]


class Sheet:
    """One layer of cells, in rectangular blocks."""

    def __init__(
        self,
        blocks: Iterable[Block],
        size: tuple[int, int] = (1, 1),
        offset: tuple[float, float] = (0, 0),
        clip: Bounds | None = None,
    ) -> None:
        (columns, x), (rows, y) = divmod(offset[0], size[0]), divmod(offset[1], size[1])
        self.lattice = Lattice(size, (x, y), clip)
        self.blocks = [
            Block(column + int(columns), row + int(rows) + top, values[top : top + BAND])
            for column, row, values in blocks
            for top in range(0, len(values) if values.size else 0, BAND)
        ]

    def values(self) -> list[int]:
        """The different numbers that its cells hold."""
        found: set[int] = set()
        for block in self.blocks:
            ordered = np.sort(block.values.astype(np.uint32), axis=None)  # far quicker than np.unique
            found.update(ordered[:1].tolist(), ordered[1:][ordered[1:] != ordered[:-1]].tolist())
            check_total(len(found), MAX_KINDS, "kinds of cell in one layer")
        return sorted(found)

    def holding(self, values: Sequence[int]) -> Iterator[tuple[Block, Bools]]:
        """Each block, and which of its cells hold one of `values`."""
        wanted = np.array(values, np.uint32)
        method: Any = "sort" if len(values) < 16 else None  # with few values, this just compares with each
        return ((block, np.isin(block.values, wanted, kind=method)) for block in self.blocks)


class Cells(NamedTuple):
    """The cells of a sheet that hold one value; or, with a stamp, that shape at the corner of each."""

    sheet: Sheet
    value: int
    stamp: BaseGeometry | None = None


Shape: TypeAlias = BaseGeometry | Cells
_Wanted: TypeAlias = dict[Sheet, list[int]]


def whole_grid(
    columns: int, rows: int, size: tuple[int, int] = (1, 1), corner: tuple[float, float] = (0, 0)
) -> Cells:
    return Cells(Sheet([Block(0, 0, np.broadcast_to(np.uint8(1), (rows, columns)))], size, corner), 1)


def read_cells(numbers: Any, columns: int, rows: int) -> NDArray[np.uint32]:
    """A grid from a flat list that a file supplied."""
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


def cover(shapes: Iterable[Shape], holes: Iterable[Shape] = ()) -> Polygon | MultiPolygon:
    """The area that `shapes` cover and `holes` do not."""
    (grids, drawn), (hole_grids, drawn_holes) = _sort(shapes), _sort(holes)
    if len(grids) == 1 and not drawn:
        [(lattice, wanted)] = grids.items()
        area = _trace(lattice, wanted, hole_grids.pop(lattice, {}))
        if not hole_grids and not drawn_holes:
            return area
    else:
        area = merge_areas([*drawn, *(_trace(*grid, {}) for grid in grids.items())])
    cut = merge_areas([*drawn_holes, *(_trace(*grid, {}) for grid in hole_grids.items())])
    area = area_of(area.difference(cut).simplify(0))  # seams leave corners that do not turn
    check_wall_edges(count_edges(polygons_of(area)))
    return area


def _sort(shapes: Iterable[Shape]) -> tuple[dict[Lattice, _Wanted], list[BaseGeometry]]:
    grids: dict[Lattice, _Wanted] = defaultdict(lambda: defaultdict(list))
    stamps: dict[Sheet, dict[int, BaseGeometry]] = defaultdict(dict)
    drawn = []
    for shape in shapes:
        if not isinstance(shape, Cells):
            drawn.append(shape)
        elif shape.stamp is None:
            grids[shape.sheet.lattice][shape.sheet].append(shape.value)
        else:
            stamps[shape.sheet][shape.value] = shape.stamp
    return grids, drawn + _stamp(stamps)


def _trace(lattice: Lattice, wanted: _Wanted, unwanted: _Wanted) -> Polygon | MultiPolygon:
    blocks = [block for sheet in (*wanted, *unwanted) for block in sheet.blocks]
    if not blocks:
        return MultiPolygon()
    low = np.min([(block.column, block.row) for block in blocks], axis=0)
    high = np.max([np.add(block[:2], block.values.shape[::-1]) for block in blocks], axis=0)
    check_grid_size(*(high - low).tolist())
    canvas = np.zeros((high - low)[::-1], bool)
    for sheets, is_wanted in ((wanted, True), (unwanted, False)):
        for sheet, values in sheets.items():
            for block, found in sheet.holding(values):
                window = canvas[block.row - low[1] :, block.column - low[0] :][: len(found), : found.shape[1]]
                window[...] = window | found if is_wanted else window & ~found
    area = shapely.transform(trace_cells(canvas, 1), lambda xy: (xy + low) * lattice.size + lattice.origin)
    return area_of(area.intersection(shapely.box(*lattice.clip))) if lattice.clip else area


def _stamp(stamps: dict[Sheet, dict[int, BaseGeometry]]) -> list[BaseGeometry]:
    """A copy of each stamp for each of its cells. They are all counted before any is made."""
    batches, edges = [], 0
    for sheet, by_value in stamps.items():
        values = sorted(by_value)
        originals = np.array([by_value[value] for value in values])
        sizes = np.array([count_edges(polygons_of(original)) for original in originals])
        for block, found in sheet.holding(values):
            kinds = np.searchsorted(values, block.values[found])
            check_wall_edges(edges := edges + int(sizes[kinds].sum()))
            cells = np.argwhere(found)[:, ::-1] + (block.column, block.row)
            batches.append((originals[kinds], cells * sheet.lattice.size + sheet.lattice.origin))
    if not batches:
        return []
    copies, corners = (np.concatenate(column) for column in zip(*batches, strict=True))
    shifts = np.repeat(corners, shapely.get_num_coordinates(copies), axis=0)
    return list(shapely.transform(copies, lambda points: points + shifts))
