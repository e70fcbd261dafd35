"""From a grid of cells to the exact polygons that they cover."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon

from fieldcraft.core.tables import Bools, Ints
from fieldcraft.maps.limits import check_wall_edges


def trace_cells(cells: Bools, cell_size: float) -> Polygon | MultiPolygon:
    """The area of the true cells. Cells that touch only at a corner are not joined."""
    padded = np.pad(cells, 1).view(np.int8)
    check_wall_edges(_count_corners(padded))
    edges = np.concatenate([_level_edges(padded), _level_edges(padded.T)[:, :, ::-1]])
    faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(edges))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(np.int64).T
    parts: Any = shapely.transform(faces[cells[y, x]], lambda points: points * cell_size)
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def _count_corners(padded: NDArray[np.int8]) -> int:
    """As many as there are edges. Where two cells touch diagonally, the mixed difference is 2."""
    twist = np.diff(np.diff(padded, axis=0), axis=1)
    return int(np.abs(twist, out=twist).sum(dtype=np.int64))


def _level_edges(padded: NDArray[np.int8]) -> Ints:
    """The longest level runs of boundary that keep the floor on one side, as (edge, end, xy)."""
    side = np.diff(padded, axis=0)
    y, x = np.nonzero(np.diff(side, axis=1))
    starts = np.flatnonzero(side[y, x + 1])
    corners = np.column_stack([x, y])
    return np.stack([corners[starts], corners[starts + 1]], axis=1)
