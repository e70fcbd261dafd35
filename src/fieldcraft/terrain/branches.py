"""The skeleton as lines from fork to fork, and the junctions and dead ends among them."""

from dataclasses import dataclass

import numpy as np

from fieldcraft.core.tables import Ints
from fieldcraft.terrain.graphs import label_pieces
from fieldcraft.terrain.points import Point, as_tuples
from fieldcraft.terrain.skeleton import Skeleton
from fieldcraft.terrain.walls import norm

_ROOMIEST = 0.99  # of the greatest clearance


@dataclass(frozen=True)
class Junction:
    """A place where three or more routes meet."""

    position: Point
    branches: int


@dataclass(frozen=True)
class DeadEnd:
    """A branch of the skeleton that leads nowhere."""

    position: Point  # of its tip
    entrance: Point
    depth: float  # from the entrance to the far wall


class Branches:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._degree = np.bincount(skeleton.edges.ravel(), minlength=len(skeleton.points))
        self.lines = _trace(skeleton.edges, self._degree)  # of nodes; a ring ends where it starts
        self.junctions = self._find_junctions()

        blind = sorted((way for line in self.lines for way in self._blind_ways(line)), key=self._depth)[::-1]
        self.dead_ends = tuple(map(self._dead_end, blind))
        self.is_blind = np.zeros(len(skeleton.points), bool)  # of each node: it is well inside a dead end
        for way in blind:
            self.is_blind[way] |= (
                norm(skeleton.points[way] - skeleton.points[way[0]]) > skeleton.clearance[way[0]]
            )

    def _length(self, line: Ints) -> float:
        return float(norm(np.diff(self._skeleton.points[line], axis=0)).sum())

    def _depth(self, way: Ints) -> float:
        return self._length(way) + float(self._skeleton.clearance[way[-1]])

    def _dead_end(self, way: Ints) -> DeadEnd:
        entrance, tip = as_tuples(self._skeleton.points[way[[0, -1]]])
        return DeadEnd(tip, entrance, self._depth(way))

    def _find_junctions(self) -> tuple[Junction, ...]:
        """Forks that lie within each other's clearance are one junction, as at a crossroads."""
        points, clearance, degree = self._skeleton.points, self._skeleton.clearance, self._degree
        inner = [
            line[[0, -1]]
            for line in self.lines
            if degree[line[[0, -1]]].min() > 2 and self._length(line) < clearance[line[[0, -1]]].min()
        ]
        one, other = np.reshape(inner, (-1, 2)).astype(np.int64).T
        forks, piece = np.flatnonzero(degree > 2), label_pieces(one, other, len(points))
        ways = np.bincount(piece[forks], degree[forks], len(points)) - 2 * np.bincount(
            piece[one], None, len(points)
        )
        forks = forks[np.argsort(-clearance[forks], kind="stable")]
        chiefs = forks[np.sort(np.unique(piece[forks], return_index=True)[1])]
        return tuple(map(Junction, as_tuples(points[chiefs]), ways[piece[chiefs]].astype(int).tolist()))

    def _blind_ways(self, line: Ints) -> list[Ints]:
        """The dead ends on a line, each from entrance to tip."""
        is_tip = self._degree[line[[0, -1]]] == 1
        if not is_tip.all():
            return [line[::-1]] if is_tip[0] else [line] if is_tip[1] else []
        # With no fork to start from, they start at the roomiest place, and must reach a width beyond it.
        clearance = self._skeleton.clearance[line]
        roomiest = np.flatnonzero(clearance >= _ROOMIEST * clearance.max())
        middle = (roomiest[0] + roomiest[-1]) // 2
        ways = line[middle::-1], line[middle:]
        return [way for way in ways if self._length(way) >= 2 * np.mean(self._skeleton.clearance[way])]


def _trace(edges: Ints, degree: Ints) -> list[Ints]:
    """Arc 2i runs along edge i, and arc 2i + 1 back."""
    tails = edges.ravel()
    sums = np.bincount(tails, np.arange(len(tails)), len(degree)).astype(np.int64)
    backward = np.arange(len(tails)) ^ 1
    heads = tails[backward]
    onward = np.where(degree[heads] == 2, sums[heads] - backward, -1).tolist()

    lines, is_traced = [], bytearray(len(edges))
    for arc in np.argsort(degree[tails] == 2, kind="stable").tolist():  # what is left at the end is rings
        arcs = []
        while arc >= 0 and not is_traced[arc >> 1]:
            is_traced[arc >> 1] = True
            arcs.append(arc)
            arc = onward[arc]
        if arcs:
            lines.append(tails[[*arcs, arcs[-1] ^ 1]])
    return lines
