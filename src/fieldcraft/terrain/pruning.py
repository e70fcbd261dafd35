"""Which parts of the medial axis are routes, and which only lead to a corner or a bump in a wall.

A fire is lit at every leaf and burns inward. The time at which it reaches a point, less the clearance
there, is how far the burnt branch reaches beyond that point's clearance disc: its erosion thickness. Loops
never burn, so pruning cannot change the topology.
"""

import numpy as np

from fieldcraft.core.heap import Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, columns, table
from fieldcraft.terrain.axis import Axis

_LEAST_REACH = 1.5  # grains
_BRANCH_REACH = 0.6  # clearances; the corner of a square room reaches 0.41
_PASSAGE_REACH = 6.0  # clearances, and grains; a passage this deep is kept however big the hall it opens on
_THINNEST_TIP = 0.4  # grains of clearance; a branch stops short of the point of a wedge

_NONE = -1


class _Point:
    clearance: float
    degree: int
    unburnt: int  # edges
    edge_sum: int  # of the indices of the unburnt edges, which names the last one
    time: float
    parent: int
    leads_to_passage: bool
    roomiest: float  # the greatest clearance from here to the leaves
    kept: bool


def prune(axis: Axis, is_open: Bools, peaks: Ints, grain: float) -> Bools:
    """Which points of the axis to keep, among those that are open. The way to each of `peaks` is kept."""
    open_edges = np.flatnonzero(is_open[axis.edges].all(axis=1))
    ends, count = axis.edges[open_edges].ravel(), len(axis.points)
    degree = np.bincount(ends, minlength=count)
    points = table(
        _Point,
        count,
        clearance=axis.clearance,
        degree=degree,
        unburnt=degree,
        edge_sum=np.bincount(ends, np.repeat(open_edges, 2), count),
        time=axis.clearance,
        roomiest=axis.clearance,
        parent=_NONE,
        kept=is_open,
    )
    columns(points)["leads_to_passage"][peaks] = True
    _burn(points, axis.edges, axis.lengths, grain, new_heap(count), np.empty(count, np.int64))
    return np.array(columns(points)["kept"])


@kernel
def _reaches(time: float, point: _Point, least: float, clearances: float) -> bool:
    return time - point.clearance >= max(least, clearances * point.clearance)


@entry_point
def _burn(
    points: Table[_Point], edges: Ints, lengths: Floats, grain: float, fires: Heap, order: Ints
) -> None:
    burning = 0
    for index in range(len(points)):
        if points[index].degree == 1:
            burning = push(fires, burning, index, points[index].time + lengths[points[index].edge_sum])

    burnt = 0
    while burning > 0:
        index, burning = pop(fires, burning)
        point = points[index]
        if point.unburnt == 0:  # the fires have met: this is the centre of a tree
            continue
        edge = point.edge_sum
        point.parent = edges[edge, 0] + edges[edge, 1] - index
        order[burnt] = index
        burnt += 1

        parent = points[point.parent]
        point.time += lengths[edge]  # from here on, the time of arrival at the parent
        point.leads_to_passage |= _reaches(point.time, parent, _PASSAGE_REACH * grain, _PASSAGE_REACH)
        parent.leads_to_passage |= point.leads_to_passage
        parent.time = max(parent.time, point.time)
        parent.roomiest = max(parent.roomiest, point.roomiest)
        parent.unburnt -= 1
        parent.edge_sum -= edge
        if parent.unburnt == 1:
            burning = push(fires, burning, point.parent, parent.time + lengths[parent.edge_sum])

    for place in range(burnt - 1, -1, -1):
        point = points[order[place]]
        parent = points[point.parent]
        starts_branch = parent.degree > 2 or parent.parent == _NONE
        is_significant = point.leads_to_passage or _reaches(
            point.time, parent, _LEAST_REACH * grain, _BRANCH_REACH
        )
        is_tip = point.roomiest < _THINNEST_TIP * grain
        point.kept = parent.kept and not is_tip and (is_significant or not starts_branch)
