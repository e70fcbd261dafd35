"""The shortest path at any angle, exactly: A* over the links between corners.

The corners of doors, the start and the goal join the graph as *guests*. Doors remove no links; a link is
tested against them when a search wants it.
"""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import length
from fieldcraft.core.heap import ABSENT, Heap, new_heap, pop, push
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.mesh import TOLERANCE, Corner, Mesh, fan, step_inside
from fieldcraft.terrain.paths.corners import Links, find_links, is_tangent
from fieldcraft.terrain.paths.doors import Doors
from fieldcraft.terrain.sight import Eye, new_eye, sees, stand
from fieldcraft.terrain.walls import WallIndex, crosses


class _Visit:
    search: int  # the rest holds only if this is the current search
    distance: float
    parent: int
    sees_goal: int  # the last search in which it did


class _Search(NamedTuple):
    mesh: Mesh
    eye: Eye
    nodes: Table[Corner]  # the mesh's corners, then the doors', then the start and the goal
    links: Links
    door_links: Links  # from the mesh's corners to the doors'
    doors: WallIndex
    visits: Table[_Visit]
    frontier: Heap


class ShortestPlanner:
    """For one set of closed doors, and one thread at a time."""

    def __init__(self, doors: Doors, links: Links) -> None:
        mesh, lattice = doors.space.mesh, doors.space.lattice
        guests = [door.corners for door in doors.closed]
        parts = [mesh.corners, *(corners for corners, _ in guests), table(Corner, 2)]
        nodes = np.concatenate([columns(part).view(np.uint8) for part in parts]).view(columns(parts[0]).dtype)

        hosts = [corners for _, linked in guests for corners in linked]
        host = np.concatenate([np.empty(0, np.int64), *hosts])
        guest = len(mesh.corners) + np.repeat(np.arange(len(hosts)), list(map(len, hosts)))
        first, order = group_by(host, len(mesh.corners))
        door_links = Links(first, guest[order].astype(np.int32))
        visits = table(_Visit, len(nodes))
        self._search = _Search(
            mesh, new_eye(mesh), nodes, links, door_links, doors.index, visits, new_heap(len(nodes))
        )
        added = nodes[len(mesh.corners) :]
        self._places = np.vstack(
            [doors.space.corners, lattice.to_level(np.column_stack([added["x"], added["y"]]))]
        )
        self._lattice, self._route, self._searches = lattice, np.empty(len(nodes), np.int64), 0

    def path(self, ends: Floats) -> Floats | None:
        """The points of the path between `ends`, neither of which is inside a door."""
        self._searches += 1
        count = _find_path(self._search, self._searches, self._lattice.rounded(ends), self._route)
        self._places[-2:] = ends
        return self._places[self._route[count - 1 :: -1]] if count else None


@kernel
def _distance(one: Corner, other: Corner) -> float:
    return length(other.x - one.x, other.y - one.y)


@kernel
def _is_shorter(search: _Search, number: int, source: int, target: int) -> bool:
    distance = search.visits[source].distance + _distance(search.nodes[source], search.nodes[target])
    return search.visits[target].search != number or distance < search.visits[target].distance - 1e-3


@kernel
def _offer(search: _Search, number: int, waiting: int, source: int, target: int) -> int:
    """Go on to a target that no wall hides, if that is the shortest way yet. Returns the frontier's size."""
    one, other, visit = search.nodes[source], search.nodes[target], search.visits[target]
    if not _is_shorter(search, number, source, target) or crosses(
        search.doors, search.eye.stack, one.x, one.y, other.x, other.y
    ):
        return waiting
    visit.search, visit.parent = number, source
    visit.distance = search.visits[source].distance + _distance(one, other)
    return push(search.frontier, waiting, target, visit.distance + _distance(other, search.nodes[-1]))


@kernel
def _expand(search: _Search, number: int, waiting: int, index: int) -> int:
    mesh, eye, node, links = search.mesh, search.eye, search.nodes[index], search.links
    is_guest = index >= len(mesh.corners)
    if index + 1 < len(links.first):
        for place in range(links.first[index], links.first[index + 1]):
            waiting = _offer(search, number, waiting, index, int(links.others[place]))
    else:
        standing = stand(mesh, eye, node.x, node.y) if is_guest else fan(mesh, node, eye.triangles)
        for place in range(find_links(mesh, eye, standing, node)):
            waiting = _offer(search, number, waiting, index, eye.corners[place])
        for guest in range(len(mesh.corners), len(search.nodes) if is_guest else 0):
            other = search.nodes[guest]
            if (
                is_tangent(node, other.x, other.y)
                and is_tangent(other, node.x, node.y)
                and _is_shorter(search, number, index, guest)
                and sees(mesh, eye, standing, node.x, node.y, other.x, other.y)
            ):
                waiting = _offer(search, number, waiting, index, guest)
    if not is_guest:
        for place in range(search.door_links.first[index], search.door_links.first[index + 1]):
            waiting = _offer(search, number, waiting, index, int(search.door_links.others[place]))
        if search.visits[index].sees_goal == number:
            waiting = _offer(search, number, waiting, index, len(search.nodes) - 1)
    return waiting


@kernel
def _mark_goal(search: _Search, number: int, start: Corner, goal: Corner) -> bool:
    """Mark the corners that see the goal. Returns whether it is on the same piece of floor as the start."""
    mesh, eye = search.mesh, search.eye
    starting = stand(mesh, eye, start.x, start.y)
    for place in range(starting):
        eye.trail[place] = mesh.pieces[eye.triangles[place]]
    standing = stand(mesh, eye, goal.x, goal.y)
    is_connected = False
    for place in range(standing * starting):
        is_connected |= mesh.pieces[eye.triangles[place // starting]] == eye.trail[place % starting]
    for place in range(find_links(mesh, eye, standing if is_connected else 0, goal)):
        search.visits[eye.corners[place]].sees_goal = number
    return is_connected


@kernel
def _trace(search: _Search, route: Ints) -> int:
    """List the nodes from the goal back to the start, less those at which the path does not bend."""
    start, index = len(search.nodes) - 2, search.visits[-1].parent
    route[0] = start + 1
    count = 1
    while index != start:
        parent = search.visits[index].parent
        after, here, before = search.nodes[route[count - 1]], search.nodes[index], search.nodes[parent]
        area = (after.x - here.x) * (before.y - here.y) - (after.y - here.y) * (before.x - here.x)
        if abs(area) > 1e-3 * TOLERANCE * _distance(before, after):
            route[count] = index
            count += 1
        index = parent
    route[count] = start
    return count + 1


@entry_point
def _find_path(search: _Search, number: int, ends: Floats, route: Ints) -> int:
    """Returns how many nodes the route has, or 0 if there is none."""
    start, goal, frontier = len(search.nodes) - 2, len(search.nodes) - 1, search.frontier
    for end in range(2):
        node, x, y = search.nodes[start + end], ends[end, 0], ends[end, 1]
        standing = stand(search.mesh, search.eye, x, y)
        node.x, node.y = step_inside(search.mesh, search.eye.triangles, standing, x, y)
    if not _mark_goal(search, number, search.nodes[start], search.nodes[goal]):
        return 0
    search.visits[start].search, search.visits[start].distance = number, 0.0
    index, waiting = start, 0
    while index != goal:
        waiting = _expand(search, number, waiting, index)
        if waiting == 0:
            return 0
        index, waiting = pop(frontier, waiting)
    for place in range(waiting):
        frontier.places[frontier.items[place]] = ABSENT
    return _trace(search, route)
