"""Where exactly to draw the line across each gap between two basins."""

from dataclasses import dataclass

import numpy as np

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.axis import Axis, feet
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.outline import ROUNDING, Outline
from fieldcraft.terrain.skeleton import Skeleton
from fieldcraft.terrain.walls import WallIndex, Walls, cross, dot, norm

_LEVEL = 0.01  # of the clearance: a passage no wider than this beyond its narrowest is all equally narrow
_LEVEL_ON_TILES = 0.25  # cells of clearance


@dataclass(frozen=True)
class Gaps:
    """Lines from wall to wall, each end both as a point and as a place along a wall."""

    ends: Floats  # (gap, end, xy)
    wall: Ints  # (gap, end)
    along: Floats
    is_passable: Bools


def place_gaps(
    outline: Outline,
    axis: Axis,
    skeleton: Skeleton,
    edges: Ints,
    walls: Walls,
    index: WallIndex,
    *,
    radius: float,
    is_tiled: bool,
) -> Gaps:
    """`edges` are the axis's at the gaps. `walls` and `index` are the level's own, not the outline's."""
    lengths, slack = axis.lengths, _LEVEL_ON_TILES * outline.lattice.grain * is_tiled
    neighbours = _Neighbours(axis, skeleton.axis_edges)
    is_passable = np.isin(edges, skeleton.axis_edges)
    sites, middles = np.empty((len(edges), 2), np.int64), np.empty((len(edges), 2))
    for gap, edge in enumerate(edges.tolist()):
        saddle = int(axis.edges[edge, np.argmin(axis.clearance[axis.edges[edge]])])
        sites[gap], middles[gap] = axis.sites[edge], axis.points[saddle]
        limit = axis.clearance[saddle] * (1 + _LEVEL) + slack
        if is_passable[gap] and (passage := neighbours.passage(saddle, edge, limit)):
            walked = np.cumsum([lengths[step] for step, _, _ in passage])
            place = int(np.searchsorted(walked, walked[-1] / 2))
            step, tail, head = passage[place]
            share = (walked[place] - walked[-1] / 2) / max(lengths[step], 1e-9)
            sites[gap] = axis.sites[step]
            middles[gap] = axis.points[head] + share * (axis.points[tail] - axis.points[head])

    middles = np.repeat(middles, 2, axis=0)
    ends, middles = map(outline.lattice.to_level, (feet(outline.walls, sites.ravel(), middles), middles))
    wall, _, _ = index.nearest(ends)
    # Smoothing can sink an end so deep into a thin wall that the far face is nearer. Step back from those.
    is_sunk = cross(walls.vectors[wall], middles - walls.starts[wall]) < 0
    wall, along, _ = index.nearest(np.where(is_sunk[:, None] & is_tiled, (ends + middles) / 2, ends))
    starts, vectors = walls.starts[wall], walls.vectors[wall]
    for side in (0, 1) * is_tiled:  # smoothing leaves the line askew: slide each end along its wall
        opposite = walls.at(wall, along)[1 - side :: 2]
        along[side::2] = (
            dot(opposite - starts[side::2], vectors[side::2]) / norm(vectors[side::2]) ** 2
        ).clip(0, 1)

    # A place at either end of a wall becomes the very start of one.
    hair = ROUNDING * outline.lattice.unit / norm(vectors)
    wall = np.where(along >= 1 - hair, walls.following[wall], wall)
    along[(along >= 1 - hair) | (along <= hair)] = 0
    ends = walls.at(wall, along).reshape(-1, 2, 2)
    # The smoothed outline may have let the agent through where the true walls do not.
    is_passable &= norm(ends[:, 1] - ends[:, 0]) / outline.lattice.unit >= 2 * outline.least_clearance(radius)
    return Gaps(ends, wall.reshape(-1, 2), along.reshape(-1, 2), is_passable)


class _Neighbours:
    """The edges of the skeleton at each point of the axis."""

    def __init__(self, axis: Axis, kept: Ints) -> None:
        self._axis = axis
        self._first, order = group_by(axis.edges[kept].ravel(), len(axis.points))
        self._edges = kept[order // 2]

    def passage(self, saddle: int, edge: int, limit: float) -> list[tuple[int, int, int]]:
        """The unbranched run through a saddle whose clearance is within `limit`, as (edge, tail, head)."""
        back = self._walk(saddle, self._onward(saddle, edge), limit)
        return [(step, head, tail) for step, tail, head in back[::-1]] + self._walk(saddle, edge, limit)

    def _walk(self, point: int, edge: int | None, limit: float) -> list[tuple[int, int, int]]:
        steps = []
        while (
            edge is not None
            and self._axis.clearance[ahead := int(self._axis.edges[edge].sum()) - point] <= limit
        ):
            steps.append((edge, point, ahead))
            point, edge = ahead, self._onward(ahead, edge)
        return steps

    def _onward(self, point: int, edge: int) -> int | None:
        edges = self._edges[self._first[point] : self._first[point + 1]]
        return int(edges.sum()) - edge if len(edges) == 2 else None
