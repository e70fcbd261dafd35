"""From a grid of cells to the exact polygons that they cover, and back."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon

from fieldcraft.core.tables import Bools, Ints
from fieldcraft.maps.limits import check_wall_edges, edges_of

_BAND = 128  # rows counted at a time, so that a grid with too many edges is refused without being copied


def trace_cells(cells: Bools, cell_size: float) -> Polygon | MultiPolygon:
    """The area of the true cells. Cells that touch only at a corner are not joined."""
    check_wall_edges(_count_corners(cells))
    if not cells.any():
        return MultiPolygon()
    padded = np.pad(cells, 1).view(np.int8)
    edges = np.concatenate([_level_edges(padded), _level_edges(padded.T)[:, :, ::-1]])
    faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(edges))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(np.int64).T
    parts: Any = shapely.transform(faces[cells[y, x]], lambda points: points * cell_size)
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def fill_cells(area: Polygon | MultiPolygon, columns: int, rows: int) -> Bools:
    """The unit cells whose centres lie in an area, by counting the edges that each row crosses."""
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
    """As many as there are edges. Where two cells touch diagonally, the mixed difference is 2."""
    count = 0
    for top in range(0, len(cells) + 1, _BAND):
        margins = (int(top == 0), int(top + _BAND > len(cells))), (1, 1)
        band = np.pad(cells[max(top - 1, 0) : top + _BAND], margins).view(np.int8)
        count += int(np.abs(np.diff(np.diff(band, axis=0), axis=1)).sum(dtype=np.int32))
    return count


def _level_edges(padded: NDArray[np.int8]) -> Ints:
    """The longest level runs of boundary that keep the floor on one side, as (edge, end, xy)."""
    side = np.diff(padded, axis=0)
    y, x = np.nonzero(np.diff(side, axis=1))
    starts = np.flatnonzero(side[y, x + 1])
    corners = np.column_stack([x, y])
    return np.stack([corners[starts], corners[starts + 1]], axis=1)
