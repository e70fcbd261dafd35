"""Traffic: the share of shortest routes across the floor that pass each vertex of the skeleton.

This is betweenness centrality, by Brandes's algorithm, with vertices weighted by the area that maps to them.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.heap import Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.bvh import spatial_order
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.graphs import group_by, label_components
from fieldcraft.terrain.skeleton import Skeleton

_VISIT_BUDGET = 4_000_000  # vertices visited; this sets how many starting points are sampled
_MIN_STARTS, _MAX_STARTS = 48, 1000
_TIE = 1e-6  # relative; routes this nearly equal share the traffic, as twin lanes should


class _TrafficVertex:
    area: float
    traffic: float
    distance: float
    rank: int  # the vertex's place in order of distance from the start
    routes: float  # how many shortest routes lead here
    flow: float  # the area that is reached through here


class _TrafficGraph(NamedTuple):
    vertices: Table[_TrafficVertex]
    first: Ints  # vertex n has the arcs first[n] to first[n + 1] - 1
    heads: Ints
    lengths: Floats
    frontier: Heap
    order: Ints


def measure_traffic(skeleton: Skeleton, areas: Floats, max_starts: int = _MAX_STARTS) -> Floats:
    """The traffic at each vertex, from 0 to 1. `areas` is the area of floor that maps to each vertex."""
    count, tails, heads = len(areas), skeleton.edges.ravel(), skeleton.edges[:, ::-1].ravel()
    first, arcs = group_by(tails, count)
    lengths = norm(skeleton.points[heads] - skeleton.points[tails])
    vertices = table(_TrafficVertex, count, area=areas, distance=math.inf, rank=count)
    order = np.empty(count, np.int64)
    graph = _TrafficGraph(vertices, first, heads[arcs], lengths[arcs], new_heap(count), order)

    # Pick starts at even steps of area, going through the vertices in an order that keeps neighbours close.
    nearby = spatial_order(skeleton.points)
    samples = int(np.clip(_VISIT_BUDGET // count, _MIN_STARTS, max_starts))
    covered = np.cumsum(areas[nearby])
    picks = nearby[np.searchsorted(covered, (np.arange(samples) + 0.5) * covered[-1] / samples)]
    _accumulate(graph, *np.unique(picks, return_counts=True))
    component = label_components(tails, heads, count)
    reachable = np.bincount(component, areas)[component[picks]].sum()
    return np.asarray(columns(vertices)["traffic"] / reachable).clip(0, 1)


@kernel
def _is_predecessor(graph: _TrafficGraph, arc: int, vertex: _TrafficVertex) -> bool:
    """Whether a shortest route to `vertex` arrives by the reverse of its `arc`."""
    before = graph.vertices[graph.heads[arc]]
    return before.rank < vertex.rank and before.distance + graph.lengths[arc] <= vertex.distance * (1 + _TIE)


@kernel
def _dijkstra(graph: _TrafficGraph, start: int) -> int:
    """List the vertices in order of distance from `start`, and count the routes to each. Returns how many."""
    graph.vertices[start].distance = 0.0
    waiting = push(graph.frontier, 0, start, 0.0)
    count = 0
    while waiting > 0:
        index, waiting = pop(graph.frontier, waiting)
        vertex = graph.vertices[index]
        graph.order[count] = index
        vertex.rank = count
        vertex.routes = int(count == 0)
        vertex.flow = vertex.area
        count += 1
        for arc in range(graph.first[index], graph.first[index + 1]):
            other, distance = graph.vertices[graph.heads[arc]], vertex.distance + graph.lengths[arc]
            if _is_predecessor(graph, arc, vertex):
                vertex.routes += other.routes
            elif distance < other.distance:
                other.distance = distance
                waiting = push(graph.frontier, waiting, graph.heads[arc], distance)
    return count


@entry_point
def _accumulate(graph: _TrafficGraph, starts: Ints, weights: Ints) -> None:
    for sample in range(len(starts)):
        for place in range(_dijkstra(graph, starts[sample]) - 1, -1, -1):
            index = graph.order[place]
            vertex = graph.vertices[index]
            vertex.traffic += weights[sample] * vertex.flow
            for arc in range(graph.first[index], graph.first[index + 1]):
                if _is_predecessor(graph, arc, vertex):
                    before = graph.vertices[graph.heads[arc]]
                    before.flow += vertex.flow * before.routes / vertex.routes
            vertex.distance, vertex.rank = math.inf, len(graph.vertices)
