"""Baking the grids that answer for straight lines: a `Space` for each outline, and the travel costs."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Bools, Floats, Ints, Table, columns, table
from fieldcraft.core.tactics.tables import (
    PROBE_X,
    PROBE_Y,
    CostCell,
    DoorBox,
    DoorEdge,
    EdgeCell,
    Grid,
    Space,
    Vertex,
)
from fieldcraft.maps.level import Level
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Walls, cross
from fieldcraft.terrain.graphs import enumerate_groups, group_by

_MAX_EDGE_CELLS = 90_000  # in the grid over an outline
_CELLS_PER_EDGE = 64  # at most, since an outline with few edges gains nothing from a fine grid
_MARGIN = 4.0  # lattice units; a cell lists the edges this near, which covers the kernels' tolerance
_MARGIN_SHARE = 1e-5  # of a cell's side, added to that for the kernels' overshoot
_MAX_COST_CELLS = 270_000  # enough for each tile of a level of 512 x 512
_MAX_SKIP = 2**15 - 1  # cells


def bake_space(free: FreeSpace) -> tuple[Space, NDArray[np.int32]]:
    """The tables for lines within a free space, with no doors, and the indices of its reflex vertices."""
    edges, corners = columns(free.mesh.edges), columns(free.mesh.corners)
    following = edges["corner"][edges["following"][corners["edge"]]]
    stored, places = np.empty(3 * len(corners), np.int64), np.full(len(corners), -1)
    stored = stored[: _store_rings(np.ascontiguousarray(following), stored, places)]
    points = np.column_stack([corners["x"], corners["y"]])[stored]
    starts, ends = points[places], points[places + 1]

    grid = _edge_grid(points.max(axis=0), len(starts), free.lattice.min_detail)
    edge, cell = _cells_of_edges(grid, starts, ends)
    first, order = group_by(cell, grid.columns * grid.rows)
    has_edges = np.diff(first) > 0
    is_inside = shapely.contains_xy(free.shape, *_cell_points(grid, PROBE_X, PROBE_Y))
    skip, is_inside = np.append(_distances_to(has_edges, grid) - 1, 0).clip(0), np.append(is_inside, False)
    space = Space(
        origin_x=float(free.lattice.origin[0]),
        origin_y=float(free.lattice.origin[1]),
        unit=float(free.lattice.unit),
        vertices=table(Vertex, len(points), x=points[:, 0], y=points[:, 1]),
        grid=grid,
        cells=table(EdgeCell, len(first), first_edge=first, skip=skip, is_inside=is_inside),
        edges=places[edge[order]].astype(np.int32),
        doors=table(DoorBox, 0),
        door_edges=table(DoorEdge, 0),
    )
    is_reflex = cross(starts - points[places - 1], ends - starts) < 0
    return space, np.sort(places[is_reflex]).astype(np.int32)


def with_doors(space: Space, outlines: Sequence[Walls]) -> Space:
    """The same space with some doors closed. There must be at least one, in lattice units."""
    walls = Walls.concatenate(outlines)
    (x0, y0), (x1, y1) = walls.starts.T, walls.starts[walls.following].T
    left, top = np.transpose([outline.starts.min(axis=0) for outline in outlines])
    right, bottom = np.transpose([outline.starts.max(axis=0) for outline in outlines])
    firsts = np.cumsum([0, *(len(outline.starts) for outline in outlines)])
    box = {"left": left, "top": top, "right": right, "bottom": bottom}
    return space._replace(
        doors=table(DoorBox, len(outlines), **box, first_edge=firsts[:-1], end_edge=firsts[1:]),
        door_edges=table(DoorEdge, len(x0), x0=x0, y0=y0, x1=x1, y1=y1, preceding=walls.preceding),
    )


def bake_costs(level: Level) -> tuple[Grid, Table[CostCell]]:
    """The travel cost at the centre of each cell of a grid. The cells line up with any tiles."""
    left, top, right, bottom = level.floor.bounds
    side = math.sqrt((right - left) * (bottom - top) / _MAX_COST_CELLS)
    if level.cell_size:
        side = level.cell_size * 2.0 ** math.ceil(math.log2(side / level.cell_size))
    grid = Grid(left - side, top - side, side, int((right - left) / side) + 3, int((bottom - top) / side) + 3)
    regions = [region for region in level.costs if region.cost > 1]
    if not regions:
        return grid, table(CostCell, 0)
    x, y = _cell_points(grid, 0.5, 0.5)
    cost = np.ones(len(x))
    for region in regions:
        inside = shapely.intersects_xy(region.geometry, x, y)
        cost[inside] = np.maximum(cost[inside], region.cost)
    image = cost.reshape(grid.rows, grid.columns)
    is_border = ndimage.maximum_filter(image, 3) != ndimage.minimum_filter(image, 3)
    return grid, table(CostCell, len(cost), cost=cost, skip=_distances_to(is_border.ravel(), grid))


def _edge_grid(extent: Floats, edges: int, detail: float) -> Grid:
    """A grid whose cells are a power of two across, shifted so that the walls of tiles miss their borders."""
    area = float(extent[0] * extent[1])
    wanted = max(math.sqrt(area / min(_MAX_EDGE_CELLS, _CELLS_PER_EDGE * edges)), extent.max() / _MAX_SKIP)
    side = 2.0 ** math.ceil(math.log2(max(wanted, detail)))
    shift = min(side, max(detail, side / 8)) / 2
    count = ((extent + shift) / side).astype(int) + 2
    return Grid(-shift - side, -shift - side, side, int(count[0]) + 1, int(count[1]) + 1)


def _cells_of_edges(grid: Grid, starts: Floats, ends: Floats) -> tuple[Ints, Ints]:
    """Each pair of an edge and a cell that it touches. An edge is cut into columns, and those into cells."""
    margin = _MARGIN / grid.side + _MARGIN_SHARE
    starts, ends = (starts - grid[:2]) / grid.side, (ends - grid[:2]) / grid.side
    low, high = np.minimum(starts[:, 0], ends[:, 0]), np.maximum(starts[:, 0], ends[:, 0])
    edge, column = _whole_numbers_over(low - margin, high + margin)
    (x, y), (run, rise) = starts[edge].T, (ends - starts)[edge].T
    sides = np.stack([column - margin, column + 1 + margin])
    shares = np.where(run == 0, [[0], [1]], (sides - x) / np.where(run == 0, 1, run)).clip(0, 1)
    heights = y + shares * rise
    piece, row = _whole_numbers_over(heights.min(axis=0) - margin, heights.max(axis=0) + margin)
    return edge[piece], row * grid.columns + column[piece]


def _whole_numbers_over(low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """Each pair of an interval's index and the whole part of a number in that interval."""
    first = low.astype(np.int64)
    interval, offset = enumerate_groups(high.astype(np.int64) - first + 1)
    return interval, first[interval] + offset


def _cell_points(grid: Grid, across: float, down: float) -> tuple[Floats, Floats]:
    """The x and the y of one point in each cell, at these shares of its side."""
    row, column = np.divmod(np.arange(grid.rows * grid.columns), grid.columns)
    return grid.left + (column + across) * grid.side, grid.top + (row + down) * grid.side


def _distances_to(is_marked: Bools, grid: Grid) -> Ints:
    """For each cell, how many columns or rows away the nearest marked cell is."""
    distances = ndimage.distance_transform_cdt(~is_marked.reshape(grid.rows, grid.columns), "chessboard")
    return np.asarray(np.where(distances < 0, _MAX_SKIP, distances)).ravel().clip(max=_MAX_SKIP)


@entry_point
def _store_rings(following: Ints, stored: Ints, places: Ints) -> int:
    """List the corners as `Space.vertices` has them, and note each one's place. Returns the length."""
    count = 0
    for first in range(len(following)):
        if places[first] >= 0:
            continue
        start = count
        count += 1
        corner = first
        while places[corner] < 0:
            stored[count] = corner
            places[corner] = count
            count += 1
            corner = following[corner]
        stored[start] = stored[count - 1]
        stored[count] = first
        count += 1
    return count
