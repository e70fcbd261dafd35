"""How big a map may be. Readers check before they spend the memory."""

from typing import Any

import numpy as np
import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats

MAX_SIDE = 8192  # cells
MAX_WALL_EDGES = 500_000
MAX_CELLS = MAX_SIDE**2  # in all layers together; at four bytes a tile, this is the limit on a file's size
MAX_ELEMENTS = 3_000_000  # XML tags, or JSON lists and objects: each swells to 100 bytes or more
MAX_NESTING = 100

_PAIRS_AT_A_TIME = 1 << 20


def check_grid_size(columns: int, rows: int) -> None:
    if max(columns, rows) > MAX_SIDE:
        raise InputError(
            f"The map is {columns} x {rows} cells, over the limit of {MAX_SIDE} x {MAX_SIDE}. "
            "Crop it or scale it down."
        )


def check_wall_edges(count: int) -> None:
    if count > MAX_WALL_EDGES:
        raise InputError(
            f"The map has {count:,} wall edges, over the limit of {MAX_WALL_EDGES:,}. Crop or simplify it."
        )


def check_total(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The map has {count:,} {things}, over the limit of {limit:,}. Crop or split it.")


def check_crossings(polygons: Any) -> None:
    """A few thousand long edges can cross millions of times, and each crossing may become a corner."""
    count = count_edges(polygons)
    if count**2 <= 2 * MAX_WALL_EDGES or (len(polygons) == 1 and shapely.is_valid(polygons[0])):
        return
    edges = edges_of(polygons)
    lines = np.asarray(shapely.linestrings(edges))
    tree, ends = shapely.STRtree(lines), edges @ (1, 1j)
    batch, crossings = max(_PAIRS_AT_A_TIME // count, 16), 0
    for first in range(0, count, batch):
        near, other = tree.query(lines[first : first + batch])
        is_new = near + first < other
        one, two = ends[near[is_new] + first], ends[other[is_new]]
        crossings += int(np.count_nonzero(_straddles(one, two) & _straddles(two, one)))
        if crossings > MAX_WALL_EDGES:
            cause = f"The map's shapes cross so often that they pass the limit of {MAX_WALL_EDGES:,}"
            raise InputError(f"{cause} wall edges. Simplify them.")


def count_edges(polygons: Any) -> int:
    return int((shapely.get_num_coordinates(polygons) - shapely.get_num_interior_rings(polygons) - 1).sum())


def edges_of(polygons: Any) -> Floats:
    """The edges of an array of polygons, as (edge, end, xy)."""
    points, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    return np.asarray(np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]])


def _straddles(edges: Any, lines: Any) -> Any:
    """Whether each edge ends on both sides of its line. Both are pairs of complex numbers."""
    sides = ((edges - lines[:, :1]) * np.diff(lines).conj()).imag
    return sides[:, 0] * sides[:, 1] < 0
