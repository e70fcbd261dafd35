"""Checks of the arguments that `Perception` and `Steering` take, and the copying of their tables."""

import math
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.terrain.geometry import as_floats, as_points
from fieldcraft.terrain.tactical.tactical_map import TacticalMap

Row = TypeVar("Row")

_LARGEST = 1e100  # of a coordinate or an amount; the square of a larger one could overflow


def checked_map(tactical_map: object) -> TacticalMap:
    if not isinstance(tactical_map, TacticalMap):
        kind = type(tactical_map).__name__
        raise InputError(f"Give a TacticalMap, not a {kind}. Make one with terrain.tactical_map().")
    return tactical_map


def checked_number(name: str, value: object, most: float = math.inf) -> float:
    """One number, from zero to `most`."""
    if not (isinstance(value, Real) and 0 <= float(value) <= most):
        limits = "zero or more" if most == math.inf else f"from 0 to {most:g}"
        raise InputError(f"`{name}` must be a number, {limits}, not {value!r}.")
    return float(value)


def checked_dt(dt: object) -> float:
    if not (isinstance(dt, Real) and 0 <= float(dt) < math.inf):
        raise InputError(f"`dt` must be the game seconds since the last step, zero or more, not {dt!r}.")
    return float(dt)


def amounts_for(name: str, values: ArrayLike, count: int) -> Floats:
    """`count` finite numbers, zero or more, from one for all or one for each."""
    amounts = np.empty(count)
    try:
        amounts[:] = as_floats(values)
    except (TypeError, ValueError):
        raise InputError(f"Give `{name}` as one number, or as {count:,} numbers.") from None
    if not ((amounts >= 0) & (amounts < _LARGEST)).all():
        raise InputError(f"`{name}` must be finite, and zero or more.")
    return amounts


def points_for(name: str, values: ArrayLike | None, count: int) -> Floats:
    """`count` points, from one for all or one for each. A missing point is NaN in both coordinates."""
    points = np.full((count, 2), math.nan)
    if values is None:
        return points
    try:
        points[:] = as_points(values)
    except ValueError:
        raise InputError(f"Give `{name}` as one (x, y), or as an array of shape ({count}, 2).") from None
    if not (np.abs(points) < _LARGEST).all():
        if (np.abs(points) >= _LARGEST).any():
            raise InputError(f"`{name}` must be finite. Use NaN for a missing one.")
        points[np.isnan(points).any(axis=1)] = math.nan
    return points


def directions_for(name: str, values: ArrayLike, count: int) -> Floats:
    """`count` unit vectors, from vectors of any length. One that is zero or missing is NaN."""
    vectors = points_for(name, values, count)
    lengths = np.hypot(vectors[:, :1], vectors[:, 1:])
    return vectors / np.where(lengths > 0, lengths, math.nan)


class Selection:
    """Some of `count` agents, given as rows or as a mask, and the values that go with them."""

    def __init__(self, agents: ArrayLike, count: int) -> None:
        given = np.atleast_1d(np.asarray(None if np.ma.is_masked(agents) else agents))
        self._mask_length = count if given.dtype.kind == "b" else None
        are_rows = given.ndim == 1 and (given.dtype.kind in "iu" or given.size == 0)
        if given.dtype.kind == "b" and given.shape == (count,):
            self.rows: Ints = given.nonzero()[0].astype(np.int64)
        elif are_rows and ((given >= 0) & (given < count)).all():
            self.rows = given.astype(np.int64)
        else:
            raise InputError(f"Give the agents as rows below {count:,}, or as a mask of that length.")

    def points(self, name: str, values: ArrayLike | None) -> Floats:
        """A point for each of `rows`."""
        return points_for(name, None if values is None else self._chosen(name, values, 2), len(self.rows))

    def amounts(self, name: str, values: ArrayLike, *, missing: Floats) -> Floats:
        """A number for each of `rows`, which is taken from `missing` where `values` has NaN."""
        given = self._chosen(name, values, 1)
        if given.shape in ((), missing.shape):
            given = np.where(np.isnan(given), missing, given)
        return amounts_for(name, given, len(self.rows))

    def _chosen(self, name: str, values: ArrayLike, axes: int) -> Floats:
        """Of values for every row, which have this many `axes`, those that the mask selects."""
        try:
            given = as_floats(values)
        except (TypeError, ValueError):
            raise InputError(f"`{name}` must be numbers, or an array of them.") from None
        return given[self.rows] if given.ndim == axes and len(given) == self._mask_length else given


def plain_columns(rows: Table[Any]) -> dict[str, NDArray[Any]]:
    """A table's columns by name. Unlike the table, they can be pickled."""
    return {name: columns(rows)[name].copy() for name in columns(rows).dtype.names or ()}


def from_plain_columns(row: type[Row], values: dict[str, NDArray[Any]]) -> Table[Row]:
    return table(row, len(next(iter(values.values()))), **values)
