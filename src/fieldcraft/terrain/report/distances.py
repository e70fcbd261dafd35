"""Walking distances between many places at once, by Dijkstra's algorithm on the visibility graph."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.terrain.delaunay import NO_EDGE
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.navmesh import corner_table, nudge_inside
from fieldcraft.terrain.paths.any_angle import link_extra_corners
from fieldcraft.terrain.paths.navigator import NavigationData, Navigator, Path
from fieldcraft.terrain.visibility import locate_viewpoint, new_sight_buffers

_ROUNDING = 1e-9  # relative
_HEADINGS = 1 << 22  # in a full turn; links with the same heading are in line


class PathTree(NamedTuple):
    """The shortest paths from one point to every corner at which a path can bend."""

    points: Floats  # the corners, and last of all the root
    lengths: Floats  # for each point, the length of its path; infinite if it has none
    parents: Ints  # for each point, the one before it on its path; negative if there is none

    def path_to(self, corner: int) -> Floats:
        """The points of the path from the root to a corner."""
        chain = [corner]
        while self.parents[chain[-1]] >= 0:
            chain.append(int(self.parents[chain[-1]]))
        return self.points[chain[::-1]]


class Distances:
    """Paths and distances for one agent. Each point is one at which the agent fits, or else NaN."""

    def __init__(self, navigation: NavigationData) -> None:
        self.navigation = navigation
        self.has_costs = any(region.cost > 1 for region in navigation.level.costs)
        self._navigator = Navigator(navigation)
        self._space = space = navigation.agent_space
        self._buffers = new_sight_buffers(space.mesh)

        first, others = navigation.visibility_graph
        count = len(space.corners)
        self._has_every_link = len(first) == count + 1
        sources = np.repeat(np.arange(len(first) - 1), np.diff(first))
        links = sparse.csr_array((np.ones(len(others), bool), (sources, others)), shape=(count, count))
        one, other = (links + links.T).nonzero()  # each link once in each direction, however it was listed
        self.links: tuple[Ints, Ints] = one.astype(np.int64), other.astype(np.int64)
        lengths = norm(space.corners[one] - space.corners[other])
        self._graph = sparse.csr_array((lengths, (one, other)), shape=(count, count))

    @cached_property
    def onward_links(self) -> Ints:
        """For each of `links`, the link that goes straight on from its end, or -1."""
        sources, targets = self.links
        x, y = (self._space.corners[targets] - self._space.corners[sources]).T
        headings = np.rint(np.arctan2(y, x) / (2 * np.pi) * _HEADINGS).astype(np.int64) % _HEADINGS
        keys, wanted = sources * _HEADINGS + headings, targets * _HEADINGS + headings
        order = np.argsort(keys)
        found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, found, -1)

    def shortest(self, start: Floats, goal: Floats) -> Path | None:
        """The shortest path, whatever its ground costs."""
        path: Path | None = self._navigator.path(start, goal, method="shortest")
        return path

    def quickest(self, start: Floats, goal: Floats) -> Path | None:
        """The path of least travel cost. A shortest path that is all on plain ground cannot be beaten."""
        path = self.shortest(start, goal)
        if path is None or path.cost <= path.length * (1 + _ROUNDING):
            return path
        return min(path, self._navigator.path(start, goal, method="field"), key=lambda found: found.cost)

    def costs(self, starts: Floats, goals: Floats) -> Floats:
        """The least travel cost from each start to each goal, as [start, goal]. Infinite without a path."""
        costs = self.lengths(starts, goals)
        if self.has_costs or not self._has_every_link:
            is_sought = np.isfinite(starts[:, :1] + goals[:, 0])
            for goal, start in np.argwhere(is_sought.T).tolist():  # goal by goal, so Field D* keeps its plan
                path = self.quickest(starts[start], goals[goal])
                costs[start, goal] = np.inf if path is None else path.cost
        return costs

    def lengths(self, starts: Floats, goals: Floats) -> Floats:
        """The shortest length on the visibility graph from each start to each goal, as [start, goal]."""
        if len(goals) < len(starts):
            return self.lengths(goals, starts).T
        lengths = np.full((len(starts), len(goals)), np.inf)
        usable = np.flatnonzero(np.isfinite(goals[:, 0]))
        if len(starts) == 0 or len(usable) == 0:
            return lengths
        linked = [self._corners_in_view(goal) for goal in goals[usable]]
        corners, goal_of = np.concatenate(linked), np.repeat(usable, list(map(len, linked)))
        last_legs = norm(self._space.corners[corners] - goals[goal_of])
        for start, row in zip(starts, lengths, strict=True):
            if np.isfinite(start[0]):
                in_view = usable[self._space.line_of_sight(np.tile(start, (len(usable), 1)), goals[usable])]
                row[in_view] = norm(goals[in_view] - start)
                np.minimum.at(row, goal_of, self.tree(start).lengths[corners] + last_legs)
        return lengths

    def tree(self, root: Floats) -> PathTree:
        """The shortest paths from one point."""
        corners, graph = self._space.corners, self._graph
        linked = self._corners_in_view(root)
        lengths = np.concatenate([graph.data, norm(corners[linked] - root)])
        rows = np.append(graph.indptr, len(lengths))
        size = len(corners) + 1
        rooted = sparse.csr_array((lengths, np.append(graph.indices, linked), rows), shape=(size, size))
        reached, parents = csgraph.dijkstra(rooted, indices=[size - 1], return_predecessors=True)
        return PathTree(np.vstack([corners, root]), reached[0], parents[0].astype(np.int64))

    def wall_directions(self) -> tuple[Floats, Floats]:
        """For each corner of a `PathTree`, the unit vectors along its two walls."""
        corners = columns(self._space.mesh.corners)
        back, on = (np.column_stack([corners[f"{wall}_x"], corners[f"{wall}_y"]]) for wall in ("back", "on"))
        return back, on

    def _corners_in_view(self, point: Floats) -> Ints:
        """The corners at which a path from `point` can first bend."""
        mesh = self._space.mesh
        x, y = self._space.lattice.rounded(point).tolist()
        seeds = locate_viewpoint(mesh, self._buffers, x, y)
        inside = np.array([nudge_inside(mesh, self._buffers.triangles, seeds, x, y)])
        [linked] = link_extra_corners(mesh, corner_table(inside, np.zeros((1, 2)), np.zeros((1, 2)), NO_EDGE))
        return np.empty(0, np.int64) if linked is None else linked
