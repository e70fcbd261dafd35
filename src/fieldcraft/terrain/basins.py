"""The open places of a floor and the gaps between them, by a watershed on the clearance of the medial axis.

Edges are joined from the roomiest down. Two basins that meet become one, unless both are markedly roomier
than the saddle at which they meet. That is judged by ratio, so it needs no tuning to a map or its scale.
"""

from dataclasses import dataclass

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.axis import Axis

_RATIO = 0.65  # a gap is at most this share of the width on each side of it
_LEAST_RISE = 0.9  # grains of clearance; less may be no more than a bump in a wall


@dataclass(frozen=True)
class Basins:
    peaks: Ints  # the roomiest point of each basin that has a gap
    gaps: Ints  # edges of the axis; each has its narrower end at a saddle


def find_basins(axis: Axis, radius: float, grain: float) -> Basins:
    """An agent of `radius` fits in every basin. Gaps that are too narrow for it are included."""
    ends = axis.clearance[axis.edges]
    order = np.lexsort((-ends.max(axis=1), -ends.min(axis=1)))
    parent, is_gap = np.arange(len(axis.points)), np.zeros(len(order), bool)
    _flood(axis.edges, order, axis.clearance, radius, grain, parent, is_gap)
    return Basins(np.unique(parent[axis.edges[is_gap]]), np.flatnonzero(is_gap))


@kernel
def _peak(parent: Ints, point: int) -> int:
    while parent[point] != point:
        parent[point] = parent[parent[point]]
        point = parent[point]
    return point


@entry_point
def _flood(
    edges: Ints, order: Ints, clearance: Floats, radius: float, grain: float, parent: Ints, is_gap: Bools
) -> None:
    for edge in order:
        high, low = _peak(parent, edges[edge, 0]), _peak(parent, edges[edge, 1])
        if clearance[high] < clearance[low]:
            high, low = low, high
        saddle = min(clearance[edges[edge, 0]], clearance[edges[edge, 1]])
        is_pronounced = clearance[low] >= max(saddle / _RATIO, saddle + _LEAST_RISE * grain, radius)
        if high != low and is_pronounced:
            is_gap[edge] = True
        else:
            parent[low] = high
    for point in range(len(parent)):
        parent[point] = _peak(parent, point)
