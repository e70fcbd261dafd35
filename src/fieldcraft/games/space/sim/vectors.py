"""3D vectors as tuples. They use only + - * / and sqrt, which give the same bits compiled or not."""

import math
from typing import Protocol, TypeAlias

from fieldcraft.core.jit import kernel

Vector: TypeAlias = tuple[float, float, float]

NEVER = math.inf

_TINY = 1e-300  # keeps a divisor from zero


class HasPosition(Protocol):
    x: float
    y: float
    z: float


class HasVelocity(Protocol):
    vx: float
    vy: float
    vz: float


@kernel
def place_of(row: HasPosition) -> Vector:
    return row.x, row.y, row.z


@kernel
def velocity_of(row: HasVelocity) -> Vector:
    return row.vx, row.vy, row.vz


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def along(start: Vector, way: Vector, times: float) -> Vector:
    """start + way * times."""
    return start[0] + way[0] * times, start[1] + way[1] * times, start[2] + way[2] * times


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@kernel
def distance_sq(a: Vector, b: Vector) -> float:
    gap = minus(a, b)
    return dot(gap, gap)


@kernel
def is_within(a: Vector, b: Vector, reach: float) -> bool:
    return distance_sq(a, b) <= reach * reach


@kernel
def unit(a: Vector) -> Vector:
    """The vector of length 1 in the same direction. A zero vector stays zero."""
    return scaled(a, 1 / (length(a) + _TINY))


@kernel
def clamped(a: Vector, limit: float) -> Vector:
    """The vector, shortened to `limit` if it is longer."""
    return a if dot(a, a) <= limit * limit else scaled(a, limit / length(a))


@kernel
def time_of_impact(offset: Vector, step: Vector, radius: float) -> float:
    """When, from 0 to 1, a point that moves by `step` enters the sphere at `offset` from it; or NEVER.

    A point that is already inside hits at time 0, unless it is on its way out.
    """
    closing, outside = dot(offset, step), dot(offset, offset) - radius * radius
    discriminant = closing * closing - dot(step, step) * outside
    if min(discriminant, closing - _TINY) < 0:  # one test, which nearly always holds, is quicker than two
        return NEVER
    time = max(outside, 0.0) / (closing + math.sqrt(discriminant))
    return time if time <= 1 else NEVER
