"""Width, curvature and bend at every node of a skeleton (Morris 2009, section 4.2.6).

Each is measured over a stretch of skeleton that scales with the local width, so none has a threshold to
tune. A stretch carries on through a junction by the straightest way, and slides back from a dead end.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Floats, Ints, Table, table
from fieldcraft.terrain.skeleton import Skeleton
from fieldcraft.terrain.walls import cross, directions, dot, norm

_SAMPLES = 5  # along a stretch, as in Morris's figure 4.4
_WIDTH_STRETCH = 0.2  # widths; over more, a room would read as narrow as its doors
_RIPPLE = 3  # cells; but a stretch this long is needed to smooth out tiles
_SWELL = 8  # cells; and this long to smooth out their ripple in its course
_DEAD_END = -1
_MOST_STEPS = 1000  # in one walk; only a loop of no length could need more


@dataclass(frozen=True)
class Features:
    """One value for each node."""

    raw_width: Floats
    width: Floats
    curvature: Floats
    bend: Floats


def measure_features(skeleton: Skeleton, cell_size: float | None) -> Features:
    raw_width = 2 * skeleton.clearance  # the walls on the two sides of a skeleton are equally far
    if len(skeleton.edges) == 0:
        return Features(raw_width, raw_width, np.zeros_like(raw_width), np.zeros_like(raw_width))
    stretches = _Stretches(skeleton)

    def averaged(values: Floats, length: Floats) -> Floats:
        return np.asarray(
            np.mean([stretches.read(values, place) for place in stretches.sample(length)], axis=0)
        )

    width = averaged(raw_width, np.clip(_RIPPLE * (cell_size or 0), _WIDTH_STRETCH * raw_width, raw_width))
    x, y = np.ascontiguousarray(skeleton.points.T)
    if cell_size:  # tiles leave a ripple in the skeleton
        x, y = (averaged(values, np.minimum(_SWELL * cell_size, width)) for values in (x, y))
    points = [
        np.column_stack([stretches.read(x, at), stretches.read(y, at)]) for at in stretches.sample(2 * width)
    ]
    back, middle, front = points[0], points[_SAMPLES // 2], points[-1]
    sides = norm(middle - back) * norm(front - middle) * norm(front - back)
    # Over a stretch shorter than it is wide, any turn says more about bumps in the walls than about the room.
    is_long = (norm(middle - back) + norm(front - middle) >= width) & (sides > 0)
    curvature = np.divide(
        2 * np.abs(cross(middle - back, front - back)), sides, np.zeros(len(x)), where=is_long
    )

    if cell_size:
        curvature = averaged(curvature, raw_width)

    headings = [directions(step) for step in np.diff(points, axis=0)]  # they turn just as the normals do
    bend = np.mean([1 - dot(a, b) for a, b in pairwise(headings)], axis=0)
    return Features(raw_width, width, curvature, np.where(is_long, np.maximum(bend, 0), 0))


class _Arc:
    """One direction of an edge. Arcs 2i and 2i + 1 are each other's reverse."""

    length: float
    onward: int


@dataclass(frozen=True)
class _Places:
    """For each node, a place on the skeleton."""

    arc: Ints
    share: Floats
    walked: Floats


class _Stretches:
    """The line that runs through each node, both ways."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._tails, self._heads = skeleton.edges.ravel(), skeleton.edges[:, ::-1].ravel()
        self._lengths = norm(skeleton.points[self._heads] - skeleton.points[self._tails])
        self._nodes = np.arange(len(skeleton.points))
        arcs = np.arange(len(self._tails))
        degree = np.bincount(self._tails, minlength=len(self._nodes))

        # Every way through a node, as a pair of different arcs that leave it.
        by_tail, ways = np.argsort(self._tails, kind="stable"), degree[self._tails]
        one = np.repeat(arcs, ways)
        ordinal = np.arange(len(one)) - (np.cumsum(ways) - ways)[one]
        other = by_tail[(np.cumsum(degree) - degree)[self._tails[one]] + ordinal]
        one, other = one[one != other], other[one != other]

        # A branch's heading is taken one width along it, past the wobble that a junction has.
        onward = np.full(len(arcs), _DEAD_END)
        is_plain = ways[one] == 2
        onward[one[is_plain] ^ 1] = other[is_plain]
        self._arcs = table(_Arc, len(arcs), length=self._lengths, onward=onward)
        ahead = self._walk(arcs, 2 * skeleton.clearance[self._tails])
        ends = np.column_stack([self._between(axis, ahead) for axis in skeleton.points.T])
        headings = directions(ends - skeleton.points[self._tails])

        # The straightest ways are written last, so they are the ones that stay.
        order = np.argsort(-dot(headings[one], headings[other]), kind="stable")
        one, other = one[order], other[order]
        onward[one ^ 1] = other
        self._arcs = table(_Arc, len(arcs), length=self._lengths, onward=onward)
        self._forward: Ints = np.full(len(self._nodes), _DEAD_END)
        self._backward = self._forward.copy()
        self._forward[self._tails] = arcs
        self._forward[self._tails[one]], self._backward[self._tails[one]] = one, other

    def sample(self, length: Floats) -> list[_Places]:
        """Evenly spaced places on a stretch of `length` round each node, or on as much as there is."""
        behind, ahead = self._walk(self._backward, length).walked, self._walk(self._forward, length).walked
        length = np.minimum(length, behind + ahead)
        start = np.clip(-length / 2, -behind, ahead - length)
        offsets = [start + length * share for share in np.linspace(0, 1, _SAMPLES)]
        return [self._walk(np.where(at < 0, self._backward, self._forward), np.abs(at)) for at in offsets]

    def read(self, values: Floats, places: _Places) -> Floats:
        """Interpolate node `values` at each node's place. A node with no edge stays where it is."""
        return np.where(places.arc == _DEAD_END, values, self._between(values, places))

    def _between(self, values: Floats, places: _Places) -> Floats:
        tail, head = values[self._tails[places.arc]], values[self._heads[places.arc]]
        return tail + (head - tail) * places.share

    def _walk(self, arcs: Ints, distances: Floats) -> _Places:
        places = _Places(arcs.copy(), np.zeros(len(arcs)), np.zeros(len(arcs)))
        _walk(self._arcs, distances, places.arc, places.share, places.walked)
        return places


@entry_point
def _walk(arcs: Table[_Arc], distances: Floats, current: Ints, share: Floats, walked: Floats) -> None:
    """Move each walker from the tail of its arc by its distance, or as far as it can go."""
    for walker in range(len(current)):
        if current[walker] == _DEAD_END:
            continue
        left = distances[walker]
        arc = arcs[current[walker]]
        for _ in range(_MOST_STEPS):
            if left <= arc.length or arc.onward == _DEAD_END:
                break
            left -= arc.length
            current[walker] = arc.onward
            arc = arcs[arc.onward]
        share[walker] = left / arc.length if left < arc.length else 1.0
        walked[walker] = distances[walker] - max(left - arc.length, 0.0)
