"""Points as users give them: one, or an array of any shape (..., 2)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Bounds

Point = tuple[float, float]

_BATCH = 1 << 16


def as_points(xy: ArrayLike, *, finite: bool = False) -> Floats:
    try:
        points = np.asarray(xy, dtype=np.float64)
    except (TypeError, ValueError):
        points = np.empty(1)
    if points.shape == (0,):  # an empty list of points
        points = points.reshape(0, 2)
    if points.shape[-1:] != (2,):
        raise InputError("Give a point as (x, y), or several as an array of shape (n, 2).")
    if finite and not np.isfinite(points).all():
        raise InputError("A point's coordinates must be finite numbers.")
    return points


def paired(starts: ArrayLike, ends: ArrayLike) -> Floats:
    """An array of shape (..., end, xy). One point pairs with each of many."""
    one, other = as_points(starts, finite=True), as_points(ends, finite=True)
    if one.ndim == other.ndim == 1:
        return np.array([one, other])
    try:
        return np.stack(np.broadcast_arrays(one, other), axis=-2)
    except ValueError:
        raise InputError(
            f"Arrays of points of shapes {one.shape} and {other.shape} do not pair up."
        ) from None


def shaped(answers: NDArray[Any], shape: tuple[int, ...]) -> Any:
    """Answers in the shape of the question: for one point, a plain Python value."""
    return answers.reshape(shape) if shape else answers.item()


def in_batches(points: Floats, bounds: Bounds, read: Callable[[Floats], Floats]) -> Floats:
    """`read` the points that are within `bounds`; the rest give NaN.

    Batches bound the memory, and putting neighbours together makes the indices several times quicker.
    """
    left, top, right, bottom = bounds
    (x, y), answers = points.T, np.full(len(points), np.nan)
    order = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
    if len(order) > _BATCH // 16:
        column, row = (x[order] - left) * (255 / (right - left)), (y[order] - top) * (255 / (bottom - top))
        order = order[np.argsort(row.astype(np.uint16) << 8 | column.astype(np.uint16), kind="stable")]
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        answers[batch] = read(points[batch])
    return answers


def as_tuples(points: Floats) -> list[Point]:
    return [(x, y) for x, y in points.tolist()]
