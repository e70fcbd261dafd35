"""The skeleton: the medial axis, pruned of branches that only lead to a corner or a bump in a wall.

Pruning is a grassfire that starts at every leaf and burns inward. Its time of arrival at a point, less the
clearance there, is how far the burnt branch reaches beyond that point's clearance disc (the erosion
thickness). Branches with little reach are removed. Loops never burn, so the topology is kept. The use of a
pruned axis as the skeleton follows Perkins, Jacka, Gain and Marais (2008).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.errors import InputError
from fieldcraft.core.heap import Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, Table, columns, table
from fieldcraft.terrain.geometry import TOO_THIN
from fieldcraft.terrain.graphs import find_root, label_components
from fieldcraft.terrain.medial_axis import MedialAxis, Outline

NO_VERTEX = -1

_MIN_REACH = 1.5  # times `Lattice.min_detail`; a branch must reach this far
_BRANCH_REACH = 0.6  # times the clearance; it must reach this far too. A square room's corner reaches 0.41
_PASSAGE_REACH = 6.0  # times both; a passage this deep is kept however big the hall that it opens on
_MIN_TIP_CLEARANCE = 0.4  # times `Lattice.min_detail`; a branch stops short of the point of a wedge
_MAX_DOOR_RATIO = 0.65  # a room is kept if its door is at most this share of its width
_MIN_RISE = 0.9  # times `Lattice.min_detail`; and if the clearance rises this much beyond the door
_NO_PARENT = -1


@dataclass(frozen=True)
class Skeleton:
    """A graph of short straight edges, in the level's coordinates."""

    points: Floats  # (vertex, xy)
    clearance: Floats  # for each vertex, the distance to the outline
    edges: Ints  # (edge, end): vertices
    components: int

    @property
    def segments(self) -> Floats:
        """The edges, as an array of (edge, end, xy)."""
        return self.points[self.edges]

    @property
    def loops(self) -> int:
        """The number of independent cycles."""
        return len(self.edges) - len(self.points) + self.components


def build_skeleton(outline: Outline, axis: MedialAxis, radius: float) -> tuple[Skeleton, Ints]:
    """The skeleton for an agent of `radius`, and the skeleton vertex for each point of the axis.

    A pruned point gets the vertex at the root of its branch, and a point in a room too small for the agent
    gets NO_VERTEX.
    """
    tails, heads = axis.edges.T
    components = int(label_components(tails, heads, len(axis.points)).max()) + 1
    if (components, len(axis.edges) - len(axis.points) + components) != (outline.components, outline.loops):
        raise InputError(TOO_THIN)

    min_clearance, min_detail = outline.min_clearance(radius), outline.lattice.min_detail
    peaks = _room_centres(axis, min_clearance, min_detail)
    is_kept = _prune(axis, axis.clearance >= min_clearance, peaks, min_detail)
    if not is_kept.any():
        most = axis.clearance.max() * outline.lattice.unit
        raise InputError(f"An agent of radius {radius:g} fits nowhere: the greatest clearance is {most:.3g}.")
    kept = np.flatnonzero(is_kept)
    vertex = np.cumsum(is_kept) - 1
    is_kept_edge = is_kept[tails] & is_kept[heads]
    pruned = np.flatnonzero(~is_kept_edge)
    graph = sparse.csr_array((axis.lengths[pruned], (tails[pruned], heads[pruned])), shape=(len(vertex),) * 2)
    root = csgraph.dijkstra(graph, directed=False, indices=kept, min_only=True, return_predecessors=True)[2]

    edges = vertex[axis.edges.compress(is_kept_edge, axis=0)]
    components = int(label_components(edges[:, 0], edges[:, 1], len(kept)).max()) + 1
    points = outline.lattice.to_level(axis.points.take(kept, axis=0))
    clearance = axis.clearance[kept] * outline.lattice.unit
    skeleton = Skeleton(points, clearance, edges, components)
    return skeleton, np.where(root >= 0, vertex[np.maximum(root, 0)], NO_VERTEX)


def _room_centres(axis: MedialAxis, min_clearance: float, min_detail: float) -> Ints:
    """The widest point of each room that lies behind a door, by a watershed on the clearance."""
    one, other = axis.clearance[axis.edges.T]
    order = np.lexsort((-np.maximum(one, other), -np.minimum(one, other)))
    parent, is_door = np.arange(len(axis.points)), np.zeros(len(order), bool)
    _flood(axis.edges, order, axis.clearance, min_clearance, min_detail, parent, is_door)
    return np.unique(parent[axis.edges[is_door]])


@entry_point
def _flood(
    edges: Ints, order: Ints, clearance: Floats, least: float, min_detail: float, parent: Ints, is_door: Bools
) -> None:
    for edge in order:
        high, low = find_root(parent, edges[edge, 0]), find_root(parent, edges[edge, 1])
        if clearance[high] < clearance[low]:
            high, low = low, high
        saddle = min(clearance[edges[edge, 0]], clearance[edges[edge, 1]])
        min_peak = max(saddle / _MAX_DOOR_RATIO, saddle + _MIN_RISE * min_detail, least)
        if high != low and clearance[low] >= min_peak:
            is_door[edge] = True
        else:
            parent[low] = high
    for point in range(len(parent)):
        parent[point] = find_root(parent, point)


class _GrassfirePoint:
    clearance: float
    degree: int
    unburnt: int  # how many of the point's edges have not burnt
    edge_sum: int  # the sum of their indices, which identifies the last unburnt edge
    time: float  # when the fire arrives
    parent: int  # the point to which the fire goes next
    leads_to_passage: bool
    max_clearance: float  # the greatest clearance from here to the leaves
    kept: bool


def _prune(axis: MedialAxis, is_open: Bools, peaks: Ints, min_detail: float) -> Bools:
    """Which of the open points of the axis to keep. The branch that leads to each of `peaks` is kept."""
    open_edges = np.flatnonzero(is_open[axis.edges[:, 0]] & is_open[axis.edges[:, 1]])
    ends = axis.edges.take(open_edges, axis=0).ravel()
    count = len(axis.points)
    degree = np.bincount(ends, minlength=count)
    points = table(
        _GrassfirePoint,
        count,
        clearance=axis.clearance,
        degree=degree,
        unburnt=degree,
        edge_sum=np.bincount(ends, np.repeat(open_edges, 2), count),
        time=axis.clearance,
        max_clearance=axis.clearance,
        parent=_NO_PARENT,
        kept=is_open,
    )
    columns(points)["leads_to_passage"][peaks] = True
    _grassfire(points, axis.edges, axis.lengths, min_detail, new_heap(count), np.empty(count, np.int64))
    return np.array(columns(points)["kept"])


@kernel
def _reaches(time: float, point: _GrassfirePoint, minimum: float, clearances: float) -> bool:
    return time - point.clearance >= max(minimum, clearances * point.clearance)


@entry_point
def _grassfire(
    points: Table[_GrassfirePoint], edges: Ints, lengths: Floats, min_detail: float, fires: Heap, order: Ints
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
        point.leads_to_passage |= _reaches(point.time, parent, _PASSAGE_REACH * min_detail, _PASSAGE_REACH)
        parent.leads_to_passage |= point.leads_to_passage
        parent.time = max(parent.time, point.time)
        parent.max_clearance = max(parent.max_clearance, point.max_clearance)
        parent.unburnt -= 1
        parent.edge_sum -= edge
        if parent.unburnt == 1:
            burning = push(fires, burning, point.parent, parent.time + lengths[parent.edge_sum])

    for place in range(burnt - 1, -1, -1):
        point = points[order[place]]
        parent = points[point.parent]
        starts_branch = parent.degree > 2 or parent.parent == _NO_PARENT
        is_long = _reaches(point.time, parent, _MIN_REACH * min_detail, _BRANCH_REACH)
        is_tip = point.max_clearance < _MIN_TIP_CLEARANCE * min_detail
        point.kept = parent.kept and not is_tip and (point.leads_to_passage or is_long or not starts_branch)
