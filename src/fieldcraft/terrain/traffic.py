"""Traffic: of the shortest routes along the skeleton between two points of the floor, the share that pass
each node. This is betweenness, by Brandes's accumulation, with nodes weighted by the floor that maps to them.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.heap import Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.boxes import spatial_order
from fieldcraft.terrain.graphs import group_by, label_pieces
from fieldcraft.terrain.skeleton import Skeleton
from fieldcraft.terrain.walls import norm

_WORK = 4_000_000  # nodes visited; this sets how many starting points are sampled
_FEWEST_STARTS, _MOST_STARTS = 48, 1000
_TIE = 1e-6  # relative; routes this nearly equal share the traffic, as twin lanes should


class _Node:
    area: float
    traffic: float
    distance: float
    rank: int  # in order of distance
    routes: float  # how many shortest ones lead here
    flow: float  # the area that is reached through here


class _Graph(NamedTuple):
    nodes: Table[_Node]
    first: Ints  # node n has the arcs first[n] to first[n + 1] - 1
    heads: Ints
    lengths: Floats
    frontier: Heap
    order: Ints


def measure_traffic(skeleton: Skeleton, areas: Floats) -> Floats:
    """`areas` and the answer have a value for each node."""
    count, tails, heads = len(areas), skeleton.edges.ravel(), skeleton.edges[:, ::-1].ravel()
    first, arcs = group_by(tails, count)
    lengths = norm(skeleton.points[heads] - skeleton.points[tails])
    nodes = table(_Node, count, area=areas, distance=math.inf, rank=count)
    graph = _Graph(nodes, first, heads[arcs], lengths[arcs], new_heap(count), np.empty(count, np.int64))

    # Starts at even steps of area, through the nodes in an order that keeps neighbours together.
    nearby, samples = (
        spatial_order(skeleton.points),
        int(np.clip(_WORK // count, _FEWEST_STARTS, _MOST_STARTS)),
    )
    covered = np.cumsum(areas[nearby])
    picks = nearby[np.searchsorted(covered, (np.arange(samples) + 0.5) * covered[-1] / samples)]
    _send(graph, *np.unique(picks, return_counts=True))
    piece = label_pieces(tails, heads, count)
    return np.asarray(columns(nodes)["traffic"] / np.bincount(piece, areas)[piece[picks]].sum()).clip(0, 1)


@kernel
def _leads_to(graph: _Graph, arc: int, node: _Node) -> bool:
    """Whether a shortest route to `node` arrives by the reverse of its `arc`."""
    before = graph.nodes[graph.heads[arc]]
    return before.rank < node.rank and before.distance + graph.lengths[arc] <= node.distance * (1 + _TIE)


@kernel
def _search(graph: _Graph, start: int) -> int:
    """List the nodes in order of distance from `start`, and count the routes to each. Returns how many."""
    graph.nodes[start].distance = 0.0
    waiting, count = push(graph.frontier, 0, start, 0.0), 0
    while waiting > 0:
        index, waiting = pop(graph.frontier, waiting)
        node = graph.nodes[index]
        graph.order[count], node.rank, node.routes, node.flow = index, count, int(count == 0), node.area
        count += 1
        for arc in range(graph.first[index], graph.first[index + 1]):
            other, distance = graph.nodes[graph.heads[arc]], node.distance + graph.lengths[arc]
            if _leads_to(graph, arc, node):
                node.routes += other.routes
            elif distance < other.distance:
                other.distance = distance
                waiting = push(graph.frontier, waiting, graph.heads[arc], distance)
    return count


@entry_point
def _send(graph: _Graph, starts: Ints, weights: Ints) -> None:
    for sample in range(len(starts)):
        for place in range(_search(graph, starts[sample]) - 1, -1, -1):
            index = graph.order[place]
            node = graph.nodes[index]
            node.traffic += weights[sample] * node.flow
            for arc in range(graph.first[index], graph.first[index + 1]):
                if _leads_to(graph, arc, node):
                    before = graph.nodes[graph.heads[arc]]
                    before.flow += node.flow * before.routes / node.routes
            node.distance, node.rank = math.inf, len(graph.nodes)
