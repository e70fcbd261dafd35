"""Linking the spots, and adding spots wherever straight links alone would miss a way through.

The sides of the navigation mesh's triangles make a finer graph, which is connected exactly where the floor
is. Each of its nodes belongs to its nearest spot. Where the nodes of two spots meet, there is a way between
those spots; if the links offer nothing nearly as short, the corners of that way become spots too.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.core.tactics.spaces import is_clear
from fieldcraft.core.tactics.tables import Space
from fieldcraft.terrain.bvh import new_stack
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.navmesh import NavMesh, locate_point

_LINK_REACH = 2.3  # spacings; it takes in a knight's move, so a walk on open ground is at most 2.8% too long
_MAX_NEIGHBOURS = 32  # of a spot, among which its links are chosen
_SLACK = 1.02  # a link is left out if other links make a way that is at most this many times as long
_BRIDGE_SLACK = 1.25  # the same, for a way that needs new spots
_END = -1  # of a linked list


class _Graph(NamedTuple):
    """A graph that grows, with the scratch to search it. Link i's reverse is link i ^ 1."""

    points: Floats  # (node, xy)
    latest: Ints  # for each node, its newest link, or _END
    earlier: Ints  # for each link, the link of the same node that came before it, or _END
    heads: Ints  # for each link, the node that it leads to
    size: Ints  # one number: how many links there are
    distances: Floats  # for each node; infinite between searches
    reached: Ints  # the nodes whose distance a search has set
    heap: Heap


def link_spots(free: FreeSpace, body: Space, spots: Floats, spacing: float) -> tuple[Floats, Ints]:
    """The spots with any new ones after them, and the links as an array of (link, end), each listed once."""
    points, parents, meetings = _ways_between(free, spots)
    nearby = _nearby_pairs(spots, spacing)
    graph = _new_graph(points, len(nearby) + len(meetings) + len(points))
    _add_links(body, graph, nearby)
    _add_bridges(body, graph, parents, meetings, np.empty(len(points), np.int64))

    is_spot = (graph.latest != _END) | (np.arange(len(points)) < len(spots))
    links = (np.cumsum(is_spot) - 1)[graph.heads[: graph.size[0]].reshape(-1, 2)]
    if is_spot.sum() == len(spots):
        return spots, links
    spots = points[is_spot]
    pairs = _shortest_first(spots, np.concatenate([links, _nearby_pairs(spots, spacing)]))
    graph = _new_graph(spots, len(pairs))
    _add_links(body, graph, pairs)
    return spots, graph.heads[: graph.size[0]].reshape(-1, 2)


def _new_graph(points: Floats, pairs: int) -> _Graph:
    count = len(points)
    earlier, heads = np.empty((2, 2 * pairs), np.int64)
    scratch = np.full(count, math.inf), np.empty(count, np.int64), new_heap(count)
    return _Graph(points, np.full(count, _END), earlier, heads, np.zeros(1, np.int64), *scratch)


def _nearby_pairs(spots: Floats, spacing: float) -> Ints:
    tree = spatial.KDTree(spots)
    others = np.asarray(tree.query(spots, _MAX_NEIGHBOURS + 1, distance_upper_bound=_LINK_REACH * spacing)[1])
    one, place = np.nonzero(others < len(spots))
    return _shortest_first(spots, np.column_stack([one, others[one, place]]))


def _shortest_first(points: Floats, pairs: Ints) -> Ints:
    """Each pair of different points once, by rising distance."""
    keys = np.sort(np.minimum(*pairs.T) * len(points) + np.maximum(*pairs.T))
    pairs = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(points)))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return np.take(pairs, np.argsort(norm(points[pairs[:, 0]] - points[pairs[:, 1]]), kind="stable"), axis=0)


def _ways_between(free: FreeSpace, spots: Floats) -> tuple[Floats, Ints, Ints]:
    """Search the finer graph from all the spots at once.

    Returns its nodes, of which the spots are the first; each node's parent on the way to its spot, which is
    negative for a spot; and for each two spots whose nodes meet, the two nodes on the shortest way.
    """
    edges = columns(free.mesh.edges)
    starts = np.column_stack([edges["x"], edges["y"]])
    portals = np.flatnonzero(edges["twin"] > np.arange(len(edges)))
    node = np.full(len(edges), NO_EDGE)
    node[portals] = node[edges["twin"][portals]] = len(spots) + np.arange(len(portals))
    middles = free.lattice.to_level((starts[portals] + starts[edges["following"][portals]]) / 2)
    points = np.concatenate([spots, middles])

    triangle = np.empty(len(spots), np.int64)
    found = np.empty(len(edges), np.int64)
    _locate(free.mesh, new_stack(), found, free.lattice.rounded(spots), triangle)
    located = np.flatnonzero(triangle != NO_EDGE)
    located = located[np.argsort(triangle[located], kind="stable")]
    pairs = np.concatenate(
        [
            np.column_stack([node, node[edges["following"]]]),
            np.column_stack([located.repeat(3), node.reshape(-1, 3)[triangle[located]].ravel()]),
            np.column_stack([located[:-1], located[1:]])[np.diff(triangle[located]) == 0],
        ]
    )
    pairs = pairs[(pairs != NO_EDGE).all(axis=1)]
    lengths = norm(points[pairs[:, 0]] - points[pairs[:, 1]]) + free.lattice.unit  # SciPy drops zeros
    graph = sparse.csr_array((lengths, tuple(pairs.T)), shape=(len(points),) * 2)
    distances, parents, owners = csgraph.dijkstra(
        graph, directed=False, indices=np.arange(len(spots)), min_only=True, return_predecessors=True
    )
    order = np.argsort(lengths + distances[pairs].sum(axis=1), kind="stable")
    ends = np.sort(owners[pairs[order]].astype(np.int64), axis=1)
    firsts = np.sort(np.unique(ends[:, 0] * len(spots) + ends[:, 1], return_index=True)[1])
    firsts = firsts[ends[firsts, 0] != ends[firsts, 1]]
    return points, parents.astype(np.int64), pairs[order[firsts]]


@entry_point
def _locate(mesh: NavMesh, stack: Ints, found: Ints, points: Floats, triangles: Ints) -> None:
    for index in range(len(points)):
        count = locate_point(mesh, stack, points[index, 0], points[index, 1], found)
        triangles[index] = found[0] if count > 0 else NO_EDGE


@entry_point
def _add_links(body: Space, graph: _Graph, pairs: Ints) -> None:
    """Link each pair that the body can walk between, unless earlier links already do nearly as well."""
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        limit = _SLACK * _distance(graph, one, other)
        if _can_walk(body, graph, one, other) and not _has_way(graph, one, other, limit):
            _link(graph, one, other)


@entry_point
def _add_bridges(body: Space, graph: _Graph, parents: Ints, meetings: Ints, way: Ints) -> None:
    """Link the corners of the way through each meeting, unless the links already do nearly as well."""
    for meeting in range(len(meetings)):
        count = _trace_way(parents, meetings[meeting, 0], meetings[meeting, 1], way)
        kept = 1
        total = 0.0
        place = 0
        while place < count - 1:  # go straight to the farthest node that the body can reach
            farthest = count - 1
            while farthest > place + 1 and not _can_walk(body, graph, way[place], way[farthest]):
                farthest = min(farthest - 1, place + _MAX_NEIGHBOURS)
            total += _distance(graph, way[place], way[farthest])
            way[kept] = way[farthest]
            kept += 1
            place = farthest
        if not _has_way(graph, way[0], way[kept - 1], _BRIDGE_SLACK * total):
            for place in range(1, kept):
                one, other = way[place - 1], way[place]
                has_room = graph.size[0] < len(graph.heads)
                if has_room and not _has_way(graph, one, other, _SLACK * _distance(graph, one, other)):
                    _link(graph, one, other)


@kernel
def _trace_way(parents: Ints, one: int, other: int, way: Ints) -> int:
    """Write the nodes from `one`'s spot, through `one` and `other`, to `other`'s spot. Returns how many."""
    count = 0
    while one >= 0:
        way[count] = one
        count += 1
        one = parents[one]
    for place in range(count // 2):
        way[place], way[count - 1 - place] = way[count - 1 - place], way[place]
    while other >= 0:
        way[count] = other
        count += 1
        other = parents[other]
    return count


@kernel
def _has_way(graph: _Graph, start: int, goal: int, limit: float) -> bool:
    """Whether the links make a way of at most `limit` between two nodes, by A*."""
    distances, heap = graph.distances, graph.heap
    distances[start] = 0.0
    graph.reached[0] = start
    count = 1
    waiting = push(heap, 0, start, 0.0)
    while waiting > 0 and distances[goal] == math.inf:
        node, waiting = pop(heap, waiting)
        link = graph.latest[node]
        while link != _END:
            head = graph.heads[link]
            distance = distances[node] + _distance(graph, node, head)
            if distance < distances[head] and distance + _distance(graph, head, goal) <= limit:
                if distances[head] == math.inf:
                    graph.reached[count] = head
                    count += 1
                distances[head] = distance
                waiting = push(heap, waiting, head, distance + _distance(graph, head, goal))
            link = graph.earlier[link]
    is_found = bool(distances[goal] < math.inf)
    for place in range(count):
        distances[graph.reached[place]] = math.inf
        heap.places[graph.reached[place]] = ABSENT
    return is_found


@kernel
def _link(graph: _Graph, one: int, other: int) -> None:
    for tail, head in ((one, other), (other, one)):
        link = graph.size[0]
        graph.heads[link] = head
        graph.earlier[link] = graph.latest[tail]
        graph.latest[tail] = link
        graph.size[0] += 1


@kernel
def _distance(graph: _Graph, one: int, other: int) -> float:
    points = graph.points
    return length(points[other, 0] - points[one, 0], points[other, 1] - points[one, 1])


@kernel
def _can_walk(body: Space, graph: _Graph, one: int, other: int) -> bool:
    points = graph.points
    return is_clear(body, points[one, 0], points[one, 1], points[other, 0], points[other, 1])
