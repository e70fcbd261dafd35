"""Geometry on whole arrays: users' points, plane vectors, rings of walls, and the integer lattice.

Rows of (n, 2) arrays are gathered with `take` where speed matters. It is several times quicker than indexing.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.geometry.polygons import Bounds, polygons_of
from fieldcraft.maps.level import Level

Point = tuple[float, float]

TOO_THIN = "The floor has slivers too thin to trace. Snap its vertices to a coarser grid."

_BATCH_SIZE = 1 << 16  # points
_DETAILS_ACROSS = 1024  # a level without cells is this many of its smallest details across


def as_floats(numbers: ArrayLike) -> Floats:
    """A user's numbers as an array. A masked number becomes NaN, rather than whatever lies under the mask."""
    if isinstance(numbers, np.ma.MaskedArray):
        numbers = np.ma.filled(numbers.astype(np.float64), np.nan)
    return np.asarray(numbers, np.float64)


def as_points(xy: ArrayLike, *, finite: bool = False) -> Floats:
    """Check and convert a user's point, or array of points, to an array of shape (..., 2)."""
    try:
        points = as_floats(xy)
    except (TypeError, ValueError):
        points = np.empty(1)
    if points.shape == (0,):  # an empty list of points
        points = points.reshape(0, 2)
    if points.shape[-1:] != (2,):
        raise InputError("Give a point as (x, y), or several as an array of shape (n, 2).")
    if finite and not np.isfinite(points).all():
        raise InputError("A point's coordinates must be finite numbers, and not masked.")
    return points


def as_point_pairs(starts: ArrayLike, ends: ArrayLike) -> Floats:
    """Pair up users' points, as an array of (..., end, xy). A single point pairs with each of many."""
    one, other = as_points(starts, finite=True), as_points(ends, finite=True)
    if one.ndim == other.ndim == 1:
        return np.array([one, other])
    try:
        return np.stack(np.broadcast_arrays(one, other), axis=-2)
    except ValueError:
        cause = f"Arrays of points of shapes {one.shape} and {other.shape} do not pair up."
        raise InputError(cause) from None


def reshape_result(results: NDArray[Any], shape: tuple[int, ...]) -> Any:
    """Give flat `results` the `shape` of the query. A single point gets a plain Python value."""
    return results.reshape(shape) if shape else results.item()


def are_within(points: Floats, bounds: Bounds) -> Bools:
    """Whether each of (n, 2) points is inside `bounds`, or on their edge. NaN is not."""
    (left, top, right, bottom), (x, y) = bounds, points.T
    return np.asarray((x >= left) & (x <= right) & (y >= top) & (y <= bottom))


def query_in_batches(xy: ArrayLike, bounds: Bounds, read: Callable[[Floats], Floats]) -> Any:
    """Apply `read` to a user's points. Points outside `bounds` give NaN.

    Batches limit the memory used, and sorting neighbours together makes spatial indices several times faster.
    """
    left, top, right, bottom = bounds
    xy = as_points(xy)
    points = xy.reshape(-1, 2)
    x, y = points.T
    results = np.full(len(points), np.nan)
    order = np.flatnonzero(are_within(points, bounds))
    if len(order) > _BATCH_SIZE // 16:
        column, row = (x[order] - left) * (255 / (right - left)), (y[order] - top) * (255 / (bottom - top))
        order = order[np.argsort(row.astype(np.uint16) << 8 | column.astype(np.uint16), kind="stable")]
    for start in range(0, len(order), _BATCH_SIZE):
        batch = order[start : start + _BATCH_SIZE]
        results[batch] = read(points.take(batch, axis=0))
    return reshape_result(results, xy.shape[:-1])


def weighted_median(values: Floats, weights: Floats) -> float:
    """The least of `values` up to which lies half of the weight."""
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])


def as_tuples(points: Floats) -> list[Point]:
    """An (n, 2) array as a list of (x, y) tuples of Python floats."""
    return list(zip(points[:, 0].tolist(), points[:, 1].tolist(), strict=True))


@dataclass(frozen=True)
class Walls:
    """The boundary of a floor: directed segments in closed rings, with the floor on their left."""

    starts: Floats  # (wall, xy)
    ring: Ints  # for each wall, the number of its ring
    following: Ints  # for each wall, the next wall in its ring
    preceding: Ints  # for each wall, the previous wall in its ring

    @classmethod
    def around(cls, floor: BaseGeometry) -> Self:
        """The walls of a polygon or of several, without any of zero length."""
        rings = shapely.get_rings(shapely.orient_polygons(polygons_of(floor)))
        points, ring = shapely.get_coordinates(rings, return_index=True)
        is_start = np.append((ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1), False)
        return cls.from_rings(points[is_start], ring[is_start])

    @classmethod
    def from_rings(cls, points: Floats, ring: Ints) -> Self:
        """Join each ring's points in order, and the last to the first."""
        following, preceding = np.arange(1, len(ring) + 1), np.arange(-1, len(ring) - 1)
        is_first = np.ones(len(ring), bool)
        is_first[1:] = ring[1:] != ring[:-1]
        firsts = np.flatnonzero(is_first)
        lasts = np.append(firsts, len(ring))[1:] - 1
        following[lasts], preceding[firsts] = firsts, lasts
        return cls(points, ring, following, preceding)

    @classmethod
    def concatenate(cls, parts: Sequence["Walls"]) -> Self:
        """All the rings of `parts`, as one set of walls."""
        offsets = np.cumsum([0, *(part.ring[-1] + 1 for part in parts[:-1])])
        rings = [part.ring + offset for part, offset in zip(parts, offsets, strict=True)]
        return cls.from_rings(np.concatenate([part.starts for part in parts]), np.concatenate(rings))

    @cached_property
    def vectors(self) -> Floats:
        """For each wall, the vector from its start to its end."""
        return self.starts.take(self.following, axis=0) - self.starts

    @cached_property
    def turns(self) -> Floats:
        """At each wall's start: 1 for a room's corner, -1 for a reflex corner, 0 for no turn."""
        return np.sign(cross(self.vectors.take(self.preceding, axis=0), self.vectors))

    @cached_property
    def headings(self) -> Floats:
        """For each wall, the unit vector along it."""
        return directions(self.vectors)

    @property
    def are_axis_aligned(self) -> bool:
        """Whether every wall is horizontal or vertical."""
        return not (self.vectors[:, 0] * self.vectors[:, 1]).any()

    @property
    def are_holes(self) -> Bools:
        """For each ring, whether it goes round an obstacle rather than round a piece of floor."""
        from_first = self.starts - self.starts.take(np.searchsorted(self.ring, self.ring), axis=0)
        return np.asarray(np.bincount(self.ring, cross(from_first, self.vectors)) < 0)

    def at(self, wall: Ints, along: Floats) -> Floats:
        """The point that is a share of the way `along` each wall."""
        return np.asarray(self.starts.take(wall, axis=0) + self.vectors.take(wall, axis=0) * along[:, None])

    def nearest_from_afar(self, point: Floats) -> Floats:
        """The place on any wall that is nearest to one point, however far away. It tries every wall.

        Squared distances from afar round to the same number. So this compares only what each adds to the
        squared distance of the walls' bounding box.
        """
        entry = np.clip(point, self.starts.min(axis=0), self.starts.max(axis=0))  # the box's nearest point
        away, starts, vectors = point - entry, self.starts - entry, self.vectors
        along = np.clip((vectors @ away - dot(starts, vectors)) / dot(vectors, vectors), 0, 1)
        places = starts + vectors * along[:, None]
        return np.asarray(entry + places[np.argmin(dot(places, places) - 2 * places @ away)])


def cross(a: Floats, b: Floats) -> Floats:
    """The cross product of each pair of rows of two (n, 2) arrays."""
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def dot(a: Floats, b: Floats) -> Floats:
    """The dot product of each pair of rows of two (n, 2) arrays."""
    return a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1]


def norm(vectors: Floats) -> Floats:
    """The length of each vector."""
    return np.sqrt(dot(vectors, vectors))


def directions(vectors: Floats) -> Floats:
    """Each vector scaled to unit length. A zero vector stays zero."""
    return vectors / np.maximum(norm(vectors), np.finfo(float).tiny)[:, None]


@dataclass(frozen=True)
class Lattice:
    """Integer coordinates laid over a level, in which geometric tests are exact."""

    origin: Floats  # in level coordinates
    unit: float  # the length of one lattice unit in the level
    min_detail: float  # lattice units; the smallest meaningful detail, which on a tiled level is one cell

    @classmethod
    def over(cls, level: Level, bits: int) -> Self:
        """A lattice at most 2 ** `bits` across, on which cell corners or whole numbers fall exactly."""
        origin = np.array(level.floor.bounds[:2])
        extent = float(np.max(level.floor.bounds[2:] - origin))
        step = level.cell_size or 1.0
        unit = step / 2.0 ** math.floor(math.log2(2**bits * step / extent))
        return cls(origin, unit, (level.cell_size or extent / _DETAILS_ACROSS) / unit)

    def to_lattice(self, points: Floats) -> Floats:
        """Convert level coordinates to lattice coordinates, without rounding."""
        return (points - self.origin) / self.unit

    def rounded(self, points: Floats) -> Floats:
        """Convert to lattice coordinates, rounding as GEOS does so that corners match exactly."""
        return np.ascontiguousarray(np.floor(self.to_lattice(points) + 0.5))

    def to_level(self, points: Floats) -> Floats:
        """Convert lattice coordinates to level coordinates."""
        return points * self.unit + self.origin

    def scaled(self, shape: BaseGeometry) -> BaseGeometry:
        """Convert a Shapely geometry to lattice coordinates, without rounding."""
        return shapely.transform(shape, self.to_lattice)
