"""Exact shortest paths at any angle: A* on the visibility graph of the navigation mesh's reflex corners.

Two corners are linked if they see each other and the line between them is tangent at both. The corners of
doors, the start and the goal join the graph as *extra* vertices. Closing a door removes no links: a link is
tested against the doors when a search uses it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.clearance import WallIndex, intersects_wall
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.navmesh import TOLERANCE, Corner, NavMesh, nudge_inside, triangles_around
from fieldcraft.terrain.visibility import (
    SightBuffers,
    expand_view,
    has_line_of_sight,
    locate_viewpoint,
    new_sight_buffers,
)

LinkedCorners = tuple[Table[Corner], list[Ints]]  # extra corners, and the mesh's corners that each links to

# Among many pillars, links grow as the square of the corners. Only this many links are stored; the links of
# the remaining corners are found whenever a search reaches them.
_LINKS_PER_CORNER, _BASE_LINKS = 48, 2_000_000
_EPSILON = 1e-3  # lattice units; a smaller saving, or a smaller bend, is only rounding


class VisibilityGraph(NamedTuple):
    """The links from each corner. Corners beyond the end of `first` have no links stored."""

    first: Ints  # corner c is linked to others[first[c]:first[c + 1]]
    others: NDArray[np.int32]


def build_visibility_graph(mesh: NavMesh) -> VisibilityGraph:
    """Link the corners of a mesh, as far as the budget for links allows."""
    count = len(mesh.corners)
    budget = _LINKS_PER_CORNER * count + _BASE_LINKS
    links = VisibilityGraph(np.zeros(count + 1, np.int64), np.empty(budget, np.int32))
    done = _link_corners(mesh, new_sight_buffers(mesh), links)
    return VisibilityGraph(links.first[: done + 1], links.others[: links.first[done]].copy())


def link_extra_corners(mesh: NavMesh, extras: Table[Corner]) -> list[Ints | None]:
    """For each of `extras`, the mesh's corners that it links to, or None if it is inside a wall."""
    buffers = new_sight_buffers(mesh)
    counts = (_link_extra_corner(mesh, buffers, extras, index) for index in range(len(extras)))
    return [None if count < 0 else np.unique(buffers.corners[:count]) for count in counts]


@kernel
def _is_tangent(corner: Corner, x: float, y: float) -> bool:
    """Whether the line to (x, y) has both of the corner's walls on one side."""
    back = corner.back_x * (y - corner.y) - corner.back_y * (x - corner.x)
    on = corner.on_x * (y - corner.y) - corner.on_y * (x - corner.x)
    return (min(back, on) >= -TOLERANCE) | (max(back, on) <= TOLERANCE)


@kernel
def _find_links(mesh: NavMesh, buffers: SightBuffers, seeds: int, corner: Corner) -> int:
    """Put in `buffers.corners` the corners that `corner` links to. Returns how many."""
    seen, _ = expand_view(mesh, buffers, seeds, corner.x, corner.y)
    count = 0
    for place in range(seen):
        other = mesh.corners[buffers.corners[place]]
        buffers.corners[count] = buffers.corners[place]
        is_taut = _is_tangent(corner, other.x, other.y) & _is_tangent(other, corner.x, corner.y)
        count += int(other.is_reflex & is_taut)
    return count


@entry_point
def _link_corners(mesh: NavMesh, buffers: SightBuffers, links: VisibilityGraph) -> int:
    """Fill `links`, and return the number of corners whose links fitted."""
    for index in range(len(mesh.corners)):
        corner = mesh.corners[index]
        used = links.first[index]
        count = 0
        if corner.is_reflex:
            count = _find_links(mesh, buffers, triangles_around(mesh, corner, buffers.triangles), corner)
        if used + count > len(links.others):
            return index
        for place in range(count):
            if buffers.corners[place] != index:
                links.others[used] = buffers.corners[place]
                used += 1
        links.first[index + 1] = used
    return len(mesh.corners)


@entry_point
def _link_extra_corner(mesh: NavMesh, buffers: SightBuffers, extras: Table[Corner], index: int) -> int:
    seeds = locate_viewpoint(mesh, buffers, extras[index].x, extras[index].y)
    return _find_links(mesh, buffers, seeds, extras[index]) if seeds > 0 else -1


class _Visit:
    query: int  # `distance` and `parent` are valid only if this is the current query
    distance: float
    parent: int
    sees_goal: int  # the last query in which the vertex was linked to the goal


class _AStar(NamedTuple):
    mesh: NavMesh
    buffers: SightBuffers
    vertices: Table[Corner]  # the mesh's corners, then the doors', then the start and the goal
    links: VisibilityGraph
    door_links: VisibilityGraph  # from the mesh's corners to the doors'
    doors: WallIndex
    visits: Table[_Visit]
    frontier: Heap


class AnyAnglePlanner:
    """Finds shortest paths among one set of closed doors. For one thread at a time."""

    def __init__(
        self, space: FreeSpace, links: VisibilityGraph, door_corners: list[LinkedCorners], doors: WallIndex
    ) -> None:
        mesh, lattice = space.mesh, space.lattice
        parts = [mesh.corners, *(corners for corners, _ in door_corners), table(Corner, 2)]
        row_type = columns(mesh.corners).dtype
        vertices = np.concatenate([columns(part).view(np.uint8) for part in parts]).view(row_type)

        neighbours = [corners for _, linked in door_corners for corners in linked]
        extra = len(mesh.corners) + np.repeat(np.arange(len(neighbours)), list(map(len, neighbours)))
        first, order = group_by(np.concatenate([np.empty(0, np.int64), *neighbours]), len(mesh.corners))
        door_links = VisibilityGraph(first, extra[order].astype(np.int32))
        scratch = table(_Visit, len(vertices)), new_heap(len(vertices))
        self._search = _AStar(mesh, new_sight_buffers(mesh), vertices, links, door_links, doors, *scratch)
        added = vertices[len(mesh.corners) :]
        self._places = np.vstack([space.corners, lattice.to_level(np.column_stack([added["x"], added["y"]]))])
        self._lattice = lattice
        self._route = np.empty(len(vertices), np.int64)
        self._queries = 0

    def path(self, ends: Floats) -> Floats | None:
        """The points of the shortest path between two `ends` outside all doors, or None."""
        self._queries += 1
        count = _find_path(self._search, self._queries, self._lattice.rounded(ends), self._route)
        self._places[-2:] = ends
        return self._places[self._route[count - 1 :: -1]] if count else None


@kernel
def _distance(one: Corner, other: Corner) -> float:
    return length(other.x - one.x, other.y - one.y)


@kernel
def _is_shorter(search: _AStar, query: int, source: int, target: int) -> bool:
    distance = search.visits[source].distance + _distance(search.vertices[source], search.vertices[target])
    return search.visits[target].query != query or distance < search.visits[target].distance - _EPSILON


@kernel
def _relax(search: _AStar, query: int, waiting: int, source: int, target: int) -> int:
    """Relax the link from `source` to `target`, unless a door blocks it. Returns the frontier's size."""
    one, other, visit = search.vertices[source], search.vertices[target], search.visits[target]
    if not _is_shorter(search, query, source, target):
        return waiting
    if intersects_wall(search.doors, search.buffers.stack, one.x, one.y, other.x, other.y):
        return waiting
    visit.query, visit.parent = query, source
    visit.distance = search.visits[source].distance + _distance(one, other)
    return push(search.frontier, waiting, target, visit.distance + _distance(other, search.vertices[-1]))


@kernel
def _expand(search: _AStar, query: int, waiting: int, index: int) -> int:
    mesh, buffers, vertex, links = search.mesh, search.buffers, search.vertices[index], search.links
    is_extra = index >= len(mesh.corners)
    if index + 1 < len(links.first):
        for place in range(links.first[index], links.first[index + 1]):
            waiting = _relax(search, query, waiting, index, int(links.others[place]))
    else:
        if is_extra:
            seeds = locate_viewpoint(mesh, buffers, vertex.x, vertex.y)
        else:
            seeds = triangles_around(mesh, vertex, buffers.triangles)
        for place in range(_find_links(mesh, buffers, seeds, vertex)):
            waiting = _relax(search, query, waiting, index, buffers.corners[place])
        for extra in range(len(mesh.corners), len(search.vertices) if is_extra else 0):
            other = search.vertices[extra]
            if (
                _is_tangent(vertex, other.x, other.y)
                and _is_tangent(other, vertex.x, vertex.y)
                and _is_shorter(search, query, index, extra)
                and has_line_of_sight(mesh, buffers, seeds, vertex.x, vertex.y, other.x, other.y)
            ):
                waiting = _relax(search, query, waiting, index, extra)
    if not is_extra:
        for place in range(search.door_links.first[index], search.door_links.first[index + 1]):
            waiting = _relax(search, query, waiting, index, int(search.door_links.others[place]))
        if search.visits[index].sees_goal == query:
            waiting = _relax(search, query, waiting, index, len(search.vertices) - 1)
    return waiting


@kernel
def _mark_goal(search: _AStar, query: int, start: Corner, goal: Corner) -> bool:
    """Mark the corners linked to the goal. Returns whether the start is in the goal's component."""
    mesh, buffers = search.mesh, search.buffers
    starting = locate_viewpoint(mesh, buffers, start.x, start.y)
    for place in range(starting):
        buffers.pending[place] = mesh.components[buffers.triangles[place]]
    seeds = locate_viewpoint(mesh, buffers, goal.x, goal.y)
    is_connected = False
    for place in range(seeds * starting):
        component = mesh.components[buffers.triangles[place // starting]]
        is_connected |= component == buffers.pending[place % starting]
    for place in range(_find_links(mesh, buffers, seeds if is_connected else 0, goal)):
        search.visits[buffers.corners[place]].sees_goal = query
    return is_connected


@kernel
def _reconstruct_path(search: _AStar, route: Ints) -> int:
    """List the vertices at which the path bends, from the goal back to the start. Returns how many."""
    start = len(search.vertices) - 2
    index = search.visits[-1].parent
    route[0] = start + 1
    count = 1
    while index != start:
        parent = search.visits[index].parent
        here = search.vertices[index]
        after, before = search.vertices[route[count - 1]], search.vertices[parent]
        area = (after.x - here.x) * (before.y - here.y) - (after.y - here.y) * (before.x - here.x)
        if abs(area) > _EPSILON * _distance(before, after):
            route[count] = index
            count += 1
        index = parent
    route[count] = start
    return count + 1


@entry_point
def _find_path(search: _AStar, query: int, ends: Floats, route: Ints) -> int:
    """Run A*. Returns how many vertices were put in `route`, or 0 if there is no path."""
    start, goal, frontier = len(search.vertices) - 2, len(search.vertices) - 1, search.frontier
    for end in range(2):
        vertex, x, y = search.vertices[start + end], ends[end, 0], ends[end, 1]
        seeds = locate_viewpoint(search.mesh, search.buffers, x, y)
        vertex.x, vertex.y = nudge_inside(search.mesh, search.buffers.triangles, seeds, x, y)
    if not _mark_goal(search, query, search.vertices[start], search.vertices[goal]):
        return 0
    search.visits[start].query, search.visits[start].distance = query, 0.0
    index = start
    waiting = 0
    while index != goal:
        waiting = _expand(search, query, waiting, index)
        if waiting == 0:
            return 0
        index, waiting = pop(frontier, waiting)
    for place in range(waiting):
        frontier.places[frontier.items[place]] = ABSENT
    return _reconstruct_path(search, route)
