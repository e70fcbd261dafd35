"""Where the floors of a mesh lie above each other, and the ranges of height that take them apart.

Triangles are arrays indexed by [triangle, corner, axis], with y up. The *plan* is the top view: (x, z).
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.limits import MAX_WALL_EDGES, check_total

_HAIRLINE = 1e-6  # of a mesh's extent: an overlap or a gap that is narrower is a rounding error
_LEAST_STEP = 1e-4  # of a mesh's extent: surfaces that are closer in height are the same surface
_PAIRS_PER_BATCH = 1 << 20
_MOST_NEARBY_PAIRS = 100 * MAX_WALL_EDGES  # of triangles whose boxes meet, in plan
_CUTS_TRIED = 64  # heights, between one floor and the next


def plan_of(triangles: Floats) -> Any:
    """The triangles as seen from above, as an array of shapely polygons."""
    return shapely.polygons(triangles[:, :, ::2])


def normals_of(triangles: Floats) -> Floats:
    """Each triangle's normal, as long as the triangle's area. So its y is the area in plan, or minus that."""
    return np.asarray(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2)


def between(triangles: Floats, low: float, high: float) -> Floats:
    """The part of a mesh between two heights. A triangle that crosses either is cut there."""
    heights = triangles[:, :, 1]
    slack = _HAIRLINE * np.abs(heights).max()  # 3.2 is a little more than that as a 32-bit float
    is_inside = (heights.min(axis=1) >= low - slack) & (heights.max(axis=1) <= high + slack)
    is_cut = ~is_inside & (heights.max(axis=1) > low) & (heights.min(axis=1) < high)
    rings = (_cut_ring(triangle, low, high) for triangle in triangles[is_cut].tolist())
    pieces = [(ring[0], ring[k], ring[k + 1]) for ring in rings for k in range(1, len(ring) - 1)]
    return np.concatenate([triangles[is_inside], np.reshape(pieces, (-1, 3, 3))])


def _cut_ring(corners: list[list[float]], low: float, high: float) -> list[list[float]]:
    ring = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        if low <= start[1] <= high:
            ring.append(start)
        # Measured from the lower end, so that both triangles on an edge are cut at exactly the same point.
        (x, y, z), (top_x, top_y, top_z) = (start, end) if start[1] < end[1] else (end, start)
        for height in (low, high) if start[1] < end[1] else (high, low):
            if y < height < top_y:
                share = (height - y) / (top_y - y)
                ring.append([x + share * (top_x - x), height, z + share * (top_z - z)])
    return ring


class Overlaps:
    """The places where one triangle of a mesh lies above another. No triangle may be vertical."""

    def __init__(self, triangles: Floats) -> None:
        self._triangles = triangles
        self._extent = float(np.ptp(triangles.reshape(-1, 3), axis=0).max())
        self._step = _LEAST_STEP * self._extent
        self._plan = plan_of(triangles)
        # The heights of the lower and of the upper surface around each overlap, as [edge, end].
        self._lower, self._upper = (
            self._find() if np.ptp(triangles[:, :, 1]) > self._step else np.empty((2, 0, 2))
        )

    def __bool__(self) -> bool:
        return bool(len(self._lower))

    def bands(self) -> Iterator[tuple[float, float]]:
        """Ranges of height that together hold the mesh, from the bottom up. None holds a floor above another.

        Each range reaches as far towards the next floor as it can, and ends where it cuts the fewest slopes.
        """
        heights = self._triangles[:, :, 1]
        digits = 1 - math.floor(math.log10(self._step * 10))
        low = round(math.floor(heights.min() * 10**digits) / 10**digits, digits)
        while math.isfinite(ceiling := self._ceiling(low)):
            below = self._lower[self._lower < ceiling].max(initial=low)
            first = math.floor(max(below, low) * 10**digits) + 1
            last = math.ceil(ceiling * 10**digits) - 1
            steps = np.unique(np.linspace(min(first, last), last, _CUTS_TRIED).round())
            cuts = [
                max(round(step / 10**digits, digits), round(low + 10**-digits, digits))
                for step in steps.tolist()
            ]
            middle = (cuts[0] + cuts[-1]) / 2
            high = min(cuts, key=lambda cut: (self._crossings(cut), abs(cut - middle)))
            yield low, high
            low = high
        yield low, round(math.ceil(heights.max() * 10**digits) / 10**digits, digits)

    def highest_ledge(self) -> tuple[float, float, float] | None:
        """The (drop, x, z) of the highest edge that touches, in plan, a surface at another height."""
        corners = np.stack([self._triangles, np.roll(self._triangles, 1, axis=1)]).reshape(2, -1, 3)
        middles, uses = np.unique(corners.sum(axis=0) / 2, axis=0, return_counts=True)
        middles = middles[uses == 1]  # of the edges that no two triangles share
        points = np.asarray(shapely.points(middles[:, ::2]))
        point, triangle = shapely.STRtree(self._plan).query(points, "dwithin", _HAIRLINE * self._extent)
        drops = np.abs(middles[point, 1] - self._heights_at(triangle, middles[point, ::2]))
        if drops.max(initial=0) <= self._step:
            return None
        x, _, z = middles[point[drops.argmax()]].tolist()
        return float(drops.max()), x, z

    def _crossings(self, height: float) -> int:
        heights = self._triangles[:, :, 1]
        return int(np.count_nonzero((heights.min(axis=1) <= height) & (heights.max(axis=1) >= height)))

    def _ceiling(self, low: float) -> float:
        """The least height of any surface that is above another, which is itself at `low` or higher."""
        lower, upper = self._lower, self._upper
        crosses = (lower.min(axis=1) < low) & (lower.max(axis=1) > low)
        share = (low - lower[crosses, 0]) / (lower[crosses, 1] - lower[crosses, 0])
        at_low = upper[crosses, 0] + share * (upper[crosses, 1] - upper[crosses, 0])
        return float(min(upper[lower >= low].min(initial=math.inf), at_low.min(initial=math.inf)))

    def _find(self) -> Floats:
        one, other = self._overlapping_pairs()
        shared = shapely.intersection(self._plan[one], self._plan[other])
        points, pair = shapely.get_coordinates(shared, return_index=True)
        heights = np.sort(
            [self._heights_at(one[pair], points), self._heights_at(other[pair], points)], axis=0
        )
        is_stacked = np.isin(pair, pair[heights[1] - heights[0] > self._step])
        starts = np.flatnonzero((pair[:-1] == pair[1:]) & is_stacked[1:])
        return np.stack([heights[:, starts], heights[:, starts + 1]], axis=-1)

    def _overlapping_pairs(self) -> tuple[Ints, Ints]:
        """The pairs of triangles that overlap in plan by more than a hairline."""
        tree = shapely.STRtree(self._plan)
        corners = self._triangles[:, :, ::2] @ np.array([1, 1j])
        batch = max(_PAIRS_PER_BATCH // len(corners), 16)
        pairs = []
        nearby = overlapping = 0
        for first in range(0, len(corners), batch):
            one, other = tree.query(self._plan[first : first + batch])
            check_total(
                nearby := nearby + len(one), _MOST_NEARBY_PAIRS, "pairs of nearby triangles", "Simplify it."
            )
            one, other = (one + first)[one + first < other], other[one + first < other]
            depth = np.minimum(_reach(corners[one], corners[other]), _reach(corners[other], corners[one]))
            pairs.append(np.stack([one, other])[:, depth > _HAIRLINE * self._extent])
            overlapping += pairs[-1].shape[1]
            check_total(overlapping, MAX_WALL_EDGES, "pairs of triangles that overlap", "Simplify it.")
        one, other = np.hstack(pairs)
        return one, other

    def _heights_at(self, indices: Ints, points: Floats) -> Floats:
        """The height of each of some triangles at a point (x, z) on it."""
        triangles = self._triangles[indices]
        normals = normals_of(triangles)
        rise = -((points - triangles[:, 0, ::2]) * normals[:, ::2]).sum(axis=1) / normals[:, 1]
        heights = triangles[:, :, 1]
        return np.asarray(np.clip(heights[:, 0] + rise, heights.min(axis=1), heights.max(axis=1)))


def _reach(triangles: Any, others: Any) -> Floats:
    """How far each other triangle reaches past every edge of its triangle. Corners are complex numbers.

    Two triangles overlap if each reaches past every edge of the other: the separating axis theorem.
    """
    edges = np.roll(triangles, -1, axis=1) - triangles
    winding = np.sign((edges[:, :1].conj() * edges[:, 1:2]).imag)
    turn = winding * edges.conj() / np.abs(edges)
    inwards = ((others[:, None, :] - triangles[:, :, None]) * turn[:, :, None]).imag
    return np.asarray(inwards.max(axis=2).min(axis=1))
