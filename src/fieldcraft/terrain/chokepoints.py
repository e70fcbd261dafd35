"""Finding chokepoints: a watershed on the clearance of the medial axis, then a line across each gap.

Edges of the axis are joined in order of falling clearance. Two basins that meet are merged, unless both are
markedly wider than the saddle between them. The saddle is then a *gap*. The test is a ratio, so it needs no
tuning to a map or its scale. `regions.py` keeps as chokepoints the passable gaps that separate two regions.
"""

from dataclasses import dataclass

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.geometry import Point, cross, dot, norm
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.medial_axis import OUTLINE_ROUNDING, MedialAxis, Outline, foot_points
from fieldcraft.terrain.skeleton import Skeleton

_MAX_WIDTH_RATIO = 0.65  # a gap is at most this share of the width on each side of it
_MIN_RISE = 0.9  # times `Lattice.min_detail`; a smaller rise in clearance may be just a bump in a wall
_PLATEAU = 0.01  # share of a saddle's clearance; a passage that widens by less counts as equally narrow
_PLATEAU_ON_TILES = 0.25  # cells of clearance that are allowed as well, on a tiled level


@dataclass(frozen=True)
class Chokepoint:
    """A gap that is markedly narrower than the ground on both sides of it."""

    position: Point  # the middle of the line across the gap
    width: float  # the length of that line
    ends: tuple[Point, Point]  # the ends of that line, on the walls
    regions: tuple[int, int]  # the region on each side, as indices of `Terrain.regions`
    importance: float = 0.0  # from 0 to 1; higher for a gap that squeezes more ground through less room
    is_major: bool = False  # whether the gap is one of the level's main ways between large areas


@dataclass(frozen=True)
class Watershed:
    """The basins of a medial axis, and the gaps between them."""

    peaks: Ints  # for each basin that has a gap, its axis point of greatest clearance
    gaps: Ints  # edges of the axis, each with its narrower end at a saddle


def watershed(axis: MedialAxis, radius: float, min_detail: float) -> Watershed:
    """Find the basins in which an agent of `radius` fits, and all gaps, even those too narrow for it."""
    ends = axis.clearance[axis.edges]
    order = np.lexsort((-ends.max(axis=1), -ends.min(axis=1)))
    parent = np.arange(len(axis.points))
    is_gap = np.zeros(len(order), bool)
    _flood(axis.edges, order, axis.clearance, radius, min_detail, parent, is_gap)
    return Watershed(np.unique(parent[axis.edges[is_gap]]), np.flatnonzero(is_gap))


@kernel
def _find_peak(parent: Ints, point: int) -> int:  # union-find, with path halving
    while parent[point] != point:
        parent[point] = parent[parent[point]]
        point = parent[point]
    return point


@entry_point
def _flood(
    edges: Ints, order: Ints, clearance: Floats, radius: float, min_detail: float, parent: Ints, is_gap: Bools
) -> None:
    for edge in order:
        high, low = _find_peak(parent, edges[edge, 0]), _find_peak(parent, edges[edge, 1])
        if clearance[high] < clearance[low]:
            high, low = low, high
        saddle = min(clearance[edges[edge, 0]], clearance[edges[edge, 1]])
        min_peak = max(saddle / _MAX_WIDTH_RATIO, saddle + _MIN_RISE * min_detail, radius)
        if high != low and clearance[low] >= min_peak:
            is_gap[edge] = True
        else:
            parent[low] = high
    for point in range(len(parent)):
        parent[point] = _find_peak(parent, point)


@dataclass(frozen=True)
class GapLines:
    """A line from wall to wall across each gap. Each end is given as a point and as a place on a wall."""

    ends: Floats  # (gap, end, xy)
    wall: Ints  # (gap, end): an index of the floor's walls
    along: Floats  # (gap, end): from 0 at the wall's start to 1 at its end
    is_passable: Bools  # whether the agent fits through


def place_gap_lines(
    outline: Outline, axis: MedialAxis, skeleton: Skeleton, edges: Ints, floor: Floor, radius: float
) -> GapLines:
    """Draw a line at each of the watershed's gap `edges`, midway along the narrowest stretch."""
    walls, index, is_tiled = floor.walls, floor.index, outline.is_tiled
    lengths = axis.lengths
    slack = _PLATEAU_ON_TILES * outline.lattice.min_detail * is_tiled
    passages = _PassageFinder(axis, skeleton.axis_edges)
    is_passable = np.isin(edges, skeleton.axis_edges)
    sites, middles = np.empty((len(edges), 2), np.int64), np.empty((len(edges), 2))
    for gap, edge in enumerate(edges.tolist()):
        saddle = int(axis.edges[edge, np.argmin(axis.clearance[axis.edges[edge]])])
        sites[gap], middles[gap] = axis.sites[edge], axis.points[saddle]
        limit = axis.clearance[saddle] * (1 + _PLATEAU) + slack
        if is_passable[gap] and (passage := passages.passage(saddle, edge, limit)):
            walked = np.cumsum([lengths[step] for step, _, _ in passage])
            place = int(np.searchsorted(walked, walked[-1] / 2))
            step, tail, head = passage[place]
            share = (walked[place] - walked[-1] / 2) / max(lengths[step], 1e-9)
            sites[gap] = axis.sites[step]
            middles[gap] = axis.points[head] + share * (axis.points[tail] - axis.points[head])

    middles = np.repeat(middles, 2, axis=0)
    ends = outline.lattice.to_level(foot_points(outline.walls, sites.ravel(), middles))
    middles = outline.lattice.to_level(middles)
    wall, _, _ = index.nearest(ends)
    # Smoothing can put an end so deep in a thin wall that the far face is nearer. Pull such ends back.
    is_sunk = cross(walls.vectors[wall], middles - walls.starts[wall]) < 0
    wall, along, _ = index.nearest(np.where(is_sunk[:, None] & is_tiled, (ends + middles) / 2, ends))
    starts, vectors = walls.starts[wall], walls.vectors[wall]
    for side in (0, 1) * is_tiled:  # smoothing leaves the line askew: slide each end along its wall
        opposite = walls.at(wall, along)[1 - side :: 2]
        projected = dot(opposite - starts[side::2], vectors[side::2]) / norm(vectors[side::2]) ** 2
        along[side::2] = projected.clip(0, 1)

    # Snap an end that is very near a corner to the start of that corner's wall.
    tolerance = OUTLINE_ROUNDING * outline.lattice.unit / norm(vectors)
    wall = np.where(along >= 1 - tolerance, walls.following[wall], wall)
    along[(along >= 1 - tolerance) | (along <= tolerance)] = 0
    ends = walls.at(wall, along).reshape(-1, 2, 2)
    # The smoothed outline may have let the agent through where the true walls do not.
    is_passable &= norm(ends[:, 1] - ends[:, 0]) / outline.lattice.unit >= 2 * outline.min_clearance(radius)
    return GapLines(ends, wall.reshape(-1, 2), along.reshape(-1, 2), is_passable)


class _PassageFinder:
    """Follows the skeleton both ways from a saddle, to find how far the passage stays narrow."""

    def __init__(self, axis: MedialAxis, kept: Ints) -> None:
        self._axis = axis
        self._first, order = group_by(axis.edges[kept].ravel(), len(axis.points))
        self._edges = kept[order // 2]

    def passage(self, saddle: int, edge: int, limit: float) -> list[tuple[int, int, int]]:
        """The unbranched run through a saddle whose clearance is within `limit`, as (edge, tail, head)."""
        back = self._walk(saddle, self._onward(saddle, edge), limit)
        return [(step, head, tail) for step, tail, head in back[::-1]] + self._walk(saddle, edge, limit)

    def _walk(self, point: int, edge: int | None, limit: float) -> list[tuple[int, int, int]]:
        steps = []
        while edge is not None:
            ahead = int(self._axis.edges[edge].sum()) - point
            if self._axis.clearance[ahead] > limit:
                break
            steps.append((edge, point, ahead))
            point, edge = ahead, self._onward(ahead, edge)
        return steps

    def _onward(self, point: int, edge: int) -> int | None:
        edges = self._edges[self._first[point] : self._first[point + 1]]
        return int(edges.sum()) - edge if len(edges) == 2 else None
