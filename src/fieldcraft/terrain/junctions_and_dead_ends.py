"""Junctions and dead ends, found by tracing the skeleton as lines from fork to fork."""

from dataclasses import dataclass

import numpy as np

from fieldcraft.core.tables import Ints
from fieldcraft.terrain.geometry import Point, as_tuples, norm
from fieldcraft.terrain.graphs import label_components
from fieldcraft.terrain.skeleton import Skeleton

_NEAR_MAXIMUM = 0.99  # share of a line's greatest clearance, from which a vertex counts as widest


@dataclass(frozen=True)
class Junction:
    """A place where three or more routes meet."""

    position: Point  # on the skeleton
    branches: int  # how many routes meet here


@dataclass(frozen=True)
class DeadEnd:
    """A branch of the skeleton that leads nowhere."""

    position: Point  # the tip of the branch
    entrance: Point  # the fork at which the branch starts
    depth: float  # the distance along the branch, from the entrance to the far wall


class Branches:
    """A skeleton's lines from fork to fork, and the junctions and dead ends among them."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._degree = np.bincount(skeleton.edges.ravel(), minlength=len(skeleton.points))
        self.lines = _trace_lines(skeleton.edges, self._degree)  # vertices; a ring ends at its start
        self.junctions = self._find_junctions()

        dead_ends = [branch for line in self.lines for branch in self._dead_ends_on(line)]
        dead_ends = sorted(dead_ends, key=self._depth)[::-1]
        self.dead_ends = tuple(map(self._dead_end, dead_ends))
        self.in_dead_end = np.zeros(len(skeleton.points), bool)  # for each vertex
        for branch in dead_ends:
            from_entrance = norm(skeleton.points[branch] - skeleton.points[branch[0]])
            self.in_dead_end[branch] |= from_entrance > skeleton.clearance[branch[0]]

    def _length(self, line: Ints) -> float:
        return float(norm(np.diff(self._skeleton.points[line], axis=0)).sum())

    def _depth(self, branch: Ints) -> float:
        return self._length(branch) + float(self._skeleton.clearance[branch[-1]])

    def _dead_end(self, branch: Ints) -> DeadEnd:
        entrance, tip = as_tuples(self._skeleton.points[branch[[0, -1]]])
        return DeadEnd(tip, entrance, self._depth(branch))

    def _find_junctions(self) -> tuple[Junction, ...]:
        """Forks that lie within each other's clearance are one junction, as at a crossroads."""
        points, clearance, degree = self._skeleton.points, self._skeleton.clearance, self._degree
        inner = [
            line[[0, -1]]
            for line in self.lines
            if degree[line[[0, -1]]].min() > 2 and self._length(line) < clearance[line[[0, -1]]].min()
        ]
        one, other = np.reshape(inner, (-1, 2)).astype(np.int64).T
        forks = np.flatnonzero(degree > 2)
        component = label_components(one, other, len(points))
        exits = np.bincount(component[forks], degree[forks], len(points))
        exits = (exits - 2 * np.bincount(component[one], None, len(points))).astype(int)
        forks = forks[np.argsort(-clearance[forks], kind="stable")]
        centres = forks[np.sort(np.unique(component[forks], return_index=True)[1])]
        return tuple(map(Junction, as_tuples(points[centres]), exits[component[centres]].tolist()))

    def _dead_ends_on(self, line: Ints) -> list[Ints]:
        """The dead ends on a line, each from entrance to tip."""
        is_tip = self._degree[line[[0, -1]]] == 1
        if not is_tip.all():
            return [line[::-1]] if is_tip[0] else [line] if is_tip[1] else []
        # With no fork to start from, dead ends start at the widest place, and must be one width long.
        clearance = self._skeleton.clearance[line]
        widest = np.flatnonzero(clearance >= _NEAR_MAXIMUM * clearance.max())
        middle = (widest[0] + widest[-1]) // 2
        halves = line[middle::-1], line[middle:]
        return [half for half in halves if self._length(half) >= 2 * np.mean(self._skeleton.clearance[half])]


def _trace_lines(edges: Ints, degree: Ints) -> list[Ints]:
    """Chain edges into lines between forks and tips. Arc 2i runs along edge i, and arc 2i + 1 back."""
    tails = edges.ravel()
    sums = np.bincount(tails, np.arange(len(tails)), len(degree)).astype(np.int64)
    backward = np.arange(len(tails)) ^ 1
    heads = tails[backward]
    onward = np.where(degree[heads] == 2, sums[heads] - backward, -1).tolist()

    lines = []
    is_traced = bytearray(len(edges))
    for arc in np.argsort(degree[tails] == 2, kind="stable").tolist():  # the arcs left to last form rings
        arcs = []
        while arc >= 0 and not is_traced[arc >> 1]:
            is_traced[arc >> 1] = True
            arcs.append(arc)
            arc = onward[arc]
        if arcs:
            lines.append(tails[[*arcs, arcs[-1] ^ 1]])
    return lines
