"""How a ship answers its controls. It turns and pitches but never rolls, and its thrust sets a velocity."""

import math

from fieldcraft.core.geometry import length, rotated, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.space.state import TICK, Rules, Ship
from fieldcraft.games.space.vectors import Vector, along, at_most, minus, scaled, velocity_of

_SLIDE_SPEED = 0.6  # of its speed
_LEAST_LEVEL = 0.05  # the cosine of the steepest climb or dive
_MOST_CLIMB = math.sqrt(1 - _LEAST_LEVEL * _LEAST_LEVEL)


@kernel
def heading_of(me: Ship) -> Vector:
    return me.east * me.level, me.north * me.level, me.climb


@kernel
def starboard_of(me: Ship) -> Vector:
    return me.north, -me.east, 0.0


@kernel
def step_of(me: Ship) -> Vector:
    return me.step_x, me.step_y, me.step_z


@kernel
def fly(rules: Rules, me: Ship) -> None:
    """Turn, and set this tick's step. The ship stays put until collisions have had their say."""
    me.east, me.north = _turned(me.east, me.north, -_limited(me.steer_right) * rules.half_turn)
    me.level, me.climb = _turned(me.level, me.climb, _limited(me.steer_up) * rules.half_turn)
    if me.level < _LEAST_LEVEL:
        me.level, me.climb = _LEAST_LEVEL, _MOST_CLIMB if me.climb > 0 else -_MOST_CLIMB

    top_speed = me.speed * (rules.boost if me.boost else 1.0)
    wanted = scaled(heading_of(me), _limited(me.accelerate) * top_speed)
    wanted = at_most(along(wanted, starboard_of(me), _limited(me.slide) * _SLIDE_SPEED * me.speed), top_speed)
    velocity = along(velocity_of(me), at_most(minus(wanted, velocity_of(me)), rules.acceleration), 1.0)
    me.vx, me.vy, me.vz = velocity
    me.step_x, me.step_y, me.step_z = scaled(velocity, TICK)


@kernel
def steer_toward(rules: Rules, me: Ship, way: Vector) -> None:
    """Set the steering that brings the nose round to `way` soonest."""
    x, y, z = way
    flat = length(x, y)
    me.steer_right = _steering(x * me.north - y * me.east, x * me.east + y * me.north, rules.half_turn)
    me.steer_up = _steering(z * me.level - flat * me.climb, flat * me.level + z * me.climb, rules.half_turn)


@kernel
def _limited(control: float) -> float:
    return min(max(control, -1.0), 1.0)


@kernel
def _turned(x: float, y: float, tangent: float) -> tuple[float, float]:
    """A unit vector, turned by twice the angle that has this tangent. That takes no sine."""
    x, y = rotated(x, y, 1 - tangent * tangent, 2 * tangent)
    return unit(x, y)


@kernel
def _steering(aside: float, ahead: float, half_turn: float) -> float:
    most = half_turn * (length(aside, ahead) + ahead)
    if abs(aside) < most:
        return aside / most
    return -1.0 if aside < 0 else 1.0 if aside > 0 or ahead < 0 else 0.0
