"""The skeleton: the pruned medial axis of the floor (Perkins, Jacka, Gain and Marais 2008)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.terrain.axis import Axis
from fieldcraft.terrain.graphs import label_pieces
from fieldcraft.terrain.outline import Outline
from fieldcraft.terrain.pruning import prune

NO_NODE = -1


@dataclass(frozen=True)
class Skeleton:
    """A graph of short straight edges, in the level's coordinates."""

    points: Floats
    clearance: Floats  # of each node, from the outline
    edges: Ints  # (edge, end): nodes
    axis_edges: Ints  # the edge of the axis that each is
    components: int

    @property
    def loops(self) -> int:
        return len(self.edges) - len(self.points) + self.components


def build_skeleton(outline: Outline, axis: Axis, radius: float, peaks: Ints) -> tuple[Skeleton, Ints]:
    """The skeleton for an agent of `radius`, and the node that stands for each point of the axis.

    It reaches each of `peaks`. A pruned point is stood for by the root of its branch; one in a room too
    small for the agent by NO_NODE.
    """
    graph = sparse.csr_array((axis.lengths, tuple(axis.edges.T)), shape=(len(axis.points),) * 2)
    pieces, _ = csgraph.connected_components(graph, directed=False)
    if (pieces, len(axis.edges) - len(axis.points) + pieces) != (outline.components, outline.loops):
        raise InputError("The floor has slivers too thin to trace. Snap its vertices to a coarser grid.")

    is_kept = prune(axis, axis.clearance >= outline.least_clearance(radius), peaks, outline.lattice.grain)
    if not is_kept.any():
        most = axis.clearance.max() * outline.lattice.unit
        raise InputError(f"An agent of radius {radius:g} fits nowhere: the greatest clearance is {most:.3g}.")
    kept = np.flatnonzero(is_kept)
    node = np.cumsum(is_kept) - 1
    _, _, root = csgraph.dijkstra(
        graph, directed=False, indices=kept, min_only=True, return_predecessors=True
    )

    kept_edges = np.flatnonzero(is_kept[axis.edges].all(axis=1))
    edges = node[axis.edges[kept_edges]]
    components = int(label_pieces(edges[:, 0], edges[:, 1], len(kept)).max()) + 1
    points, clearance = (
        outline.lattice.to_level(axis.points[kept]),
        axis.clearance[kept] * outline.lattice.unit,
    )
    skeleton = Skeleton(points, clearance, edges, kept_edges, components)
    return skeleton, np.where(root >= 0, node[np.maximum(root, 0)], NO_NODE)
