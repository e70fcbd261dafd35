"""Width, curvature and bend at every vertex of a skeleton (Morris 2009, section 4.2.6).

Each is measured over a *window*: a window of skeleton that scales with the local width, so there is no
threshold to tune. A window crosses a junction by the straightest way, and slides back from a dead end.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.geometry import cross, directions, dot, norm
from fieldcraft.terrain.graphs import enumerate_groups
from fieldcraft.terrain.skeleton import Skeleton

_SAMPLES = 5  # along a window, as in Morris's figure 4.4
_WIDTH_WINDOW = 0.2  # widths; over a longer window, a room would read as narrow as its doors
_TILED_WINDOW = 3  # cells; on a tiled level, the window must be this long to smooth the width
_TILED_POSITION_WINDOW = 8  # cells; and this long to smooth the skeleton's own course
_DEAD_END = -1
_MAX_STEPS = 1000  # in one walk; only a loop of no length could need more


@dataclass(frozen=True)
class SkeletonMeasures:
    """The measures at each vertex of a skeleton. `Terrain` defines each of them."""

    raw_width: Floats
    width: Floats
    curvature: Floats
    bend: Floats


def measure_skeleton(skeleton: Skeleton, cell_size: float | None) -> SkeletonMeasures:
    """Measure every vertex. `cell_size` is the side of a tile, or None on a level without tiles."""
    raw_width = 2 * skeleton.clearance  # the walls on the two sides of a skeleton are equally far
    if len(skeleton.edges) == 0:
        return SkeletonMeasures(raw_width, raw_width, np.zeros_like(raw_width), np.zeros_like(raw_width))
    windows = _Windows(skeleton)

    def averaged(values: Floats, window: list[_ArcPositions]) -> Floats:
        return np.asarray(sum(place.read(values) for place in window) / _SAMPLES)

    width = averaged(
        raw_width,
        windows.sample(np.clip(_TILED_WINDOW * (cell_size or 0), _WIDTH_WINDOW * raw_width, raw_width)),
    )
    x, y = np.ascontiguousarray(skeleton.points.T)
    if cell_size:  # tiles leave a ripple in the skeleton
        window = windows.sample(np.minimum(_TILED_POSITION_WINDOW * cell_size, width))
        x, y = averaged(x, window), averaged(y, window)
    points = [np.column_stack([at.read(x), at.read(y)]) for at in windows.sample(2 * width)]
    back, middle, front = points[0], points[_SAMPLES // 2], points[-1]
    sides = norm(middle - back) * norm(front - middle) * norm(front - back)
    # Over a window shorter than it is wide, any turn says more about bumps in the walls than about the room.
    is_long = (norm(middle - back) + norm(front - middle) >= width) & (sides > 0)
    twice_area = np.abs(cross(middle - back, front - back))
    curvature = np.divide(2 * twice_area, sides, np.zeros(len(x)), where=is_long)

    if cell_size:
        curvature = averaged(curvature, windows.sample(raw_width))

    headings = [
        directions(step) for step in map(np.subtract, points[1:], points)
    ]  # they turn just as the normals do
    bend = np.mean([1 - dot(a, b) for a, b in pairwise(headings)], axis=0)
    return SkeletonMeasures(raw_width, width, curvature, np.where(is_long, np.maximum(bend, 0), 0))


class _Arc:
    """One direction of an edge. Arcs 2i and 2i + 1 are each other's reverse."""

    length: float
    tail: int
    head: int
    onward: int  # the arc by which a window continues, or _DEAD_END


class _ArcPositions(NamedTuple):
    """For each vertex, a place on the skeleton: a `share` of the way from a `tail` vertex to a `head`."""

    tail: Ints
    head: Ints
    share: Floats
    walked: Floats  # the distance from the vertex

    def read(self, values: Floats) -> Floats:
        """Interpolate the vertices' `values` at these places."""
        tail = values[self.tail]
        return tail + (values[self.head] - tail) * self.share


class _Windows:
    """For each vertex, the straightest line of skeleton that runs through it in both directions."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._tails, self._heads = skeleton.edges.ravel(), skeleton.edges[:, ::-1].ravel()
        self._lengths = np.repeat(norm(np.subtract(*skeleton.points.take(skeleton.edges.T, axis=0))), 2)
        self._vertices = np.arange(len(skeleton.points))
        arcs = np.arange(len(self._tails))
        degree = np.bincount(self._tails, minlength=len(self._vertices))

        # Every way through a vertex, as a pair of different arcs that leave it.
        by_tail = np.argsort(self._tails, kind="stable")
        ways = degree[self._tails]
        one, ordinal = enumerate_groups(ways)
        other = by_tail[(np.cumsum(degree) - degree)[self._tails[one]] + ordinal]
        one, other = one[one != other], other[one != other]

        # A branch's heading is taken one width along it, past the wobble that a junction has.
        onward = np.full(len(arcs), _DEAD_END)
        is_plain = ways[one] == 2
        onward[one[is_plain] ^ 1] = other[is_plain]
        self._arcs = table(
            _Arc, len(arcs), length=self._lengths, tail=self._tails, head=self._heads, onward=onward
        )
        branches = np.flatnonzero(ways > 2)
        forks = self._tails[branches]
        ahead = self._walk(forks, branches, 2 * skeleton.clearance[forks])
        headings = np.zeros((len(arcs), 2))
        headings[branches] = directions(
            np.column_stack([ahead.read(axis) - axis[forks] for axis in skeleton.points.T])
        )

        # Sort so that the straightest way through each vertex is written last, and overwrites the others.
        order = np.argsort(-dot(headings.take(one, axis=0), headings.take(other, axis=0)), kind="stable")
        one, other = one[order], other[order]
        onward[one ^ 1] = other
        columns(self._arcs)["onward"] = onward
        self._forward: Ints = np.full(len(self._vertices), _DEAD_END)
        self._backward = self._forward.copy()
        self._forward[self._tails] = arcs
        self._forward[self._tails[one]], self._backward[self._tails[one]] = one, other

    def sample(self, length: Floats) -> list[_ArcPositions]:
        """Evenly spaced places on a window of `length` round each vertex, or on as much as there is."""
        walk = partial(self._walk, self._vertices)
        behind, ahead = walk(self._backward, length).walked, walk(self._forward, length).walked
        length = np.minimum(length, behind + ahead)
        start = np.clip(-length / 2, -behind, ahead - length)
        offsets = [start + length * share for share in np.linspace(0, 1, _SAMPLES)]
        return [walk(np.where(at < 0, self._backward, self._forward), np.abs(at)) for at in offsets]

    def _walk(self, vertices: Ints, arcs: Ints, distances: Floats) -> _ArcPositions:
        """Leave each vertex by an arc. With no arc, stay at the vertex."""
        places = _ArcPositions(vertices.copy(), vertices.copy(), np.zeros(len(arcs)), np.zeros(len(arcs)))
        _walk(self._arcs, arcs, distances, places)
        return places


@entry_point
def _walk(arcs: Table[_Arc], first: Ints, distances: Floats, places: _ArcPositions) -> None:
    """Move each walker from the tail of its `first` arc by its distance, or as far as it can go."""
    for walker in range(len(first)):
        if first[walker] == _DEAD_END:
            continue
        remaining = distances[walker]
        arc = arcs[first[walker]]
        for _ in range(_MAX_STEPS):
            if remaining <= arc.length or arc.onward == _DEAD_END:
                break
            remaining -= arc.length
            arc = arcs[arc.onward]
        places.tail[walker] = arc.tail
        places.head[walker] = arc.head
        places.share[walker] = remaining / arc.length if remaining < arc.length else 1.0
        places.walked[walker] = distances[walker] - max(remaining - arc.length, 0.0)
