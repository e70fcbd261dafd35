"""Flight and collisions. A ship yaws and pitches but never rolls, and its thrust sets a target velocity.

Steps are swept against ships and asteroids, so a fast ship cannot pass through either.
"""

import math

from fieldcraft.core import geometry
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.belt import first_asteroid
from fieldcraft.games.space.sim.combat import add_damage
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.state import Belt, Broadphase, Rules, Ship, heading_of, starboard_of, step_of
from fieldcraft.games.space.sim.vectors import Vector, along, dot, minus, place_of, scaled, unit, velocity_of

_SLIDE_SPEED = 0.6  # as a share of the ship's speed
_LEAST_LEVEL = 0.05  # the cosine of the steepest climb or dive
_MOST_CLIMB = math.sqrt(1 - _LEAST_LEVEL * _LEAST_LEVEL)

_BOUNCE = 1.5  # restitution + 1: 1 would only stop the approach, and 2 would be elastic


@kernel
def fly(rules: Rules, me: Ship) -> None:
    """Turn a ship and set its velocity and step. The engine moves it only after collisions are resolved."""
    me.east, me.north = _turned(me.east, me.north, -_limited(me.steer_right) * rules.half_turn)
    me.level, me.climb = _turned(me.level, me.climb, _limited(me.steer_up) * rules.half_turn)
    if me.level < _LEAST_LEVEL:
        me.level, me.climb = _LEAST_LEVEL, _MOST_CLIMB if me.climb > 0 else -_MOST_CLIMB

    top_speed = me.speed * (rules.boost if me.boost else 1.0)
    wanted = scaled(heading_of(me), _limited(me.accelerate) * top_speed)
    wanted = along(wanted, starboard_of(me), _limited(me.slide) * _SLIDE_SPEED * me.speed)
    change = minus(vectors.clamped(wanted, top_speed), velocity_of(me))
    velocity = along(velocity_of(me), vectors.clamped(change, rules.acceleration), 1.0)
    me.vx, me.vy, me.vz = velocity
    me.step_x, me.step_y, me.step_z = scaled(velocity, state.TICK)


@kernel
def steer_toward(rules: Rules, me: Ship, way: Vector) -> None:
    """Set the steering that brings the nose round to the direction `way` soonest."""
    x, y, z = way
    flat = geometry.length(x, y)
    me.steer_right = _steering(x * me.north - y * me.east, x * me.east + y * me.north, rules.half_turn)
    me.steer_up = _steering(z * me.level - flat * me.climb, flat * me.level + z * me.climb, rules.half_turn)


@kernel
def _limited(control: float) -> float:
    return min(max(control, -1.0), 1.0)


@kernel
def _turned(x: float, y: float, tangent: float) -> tuple[float, float]:
    """A unit vector, turned by twice the angle that has this tangent. This needs no sine or cosine."""
    x, y = geometry.rotated(x, y, 1 - tangent * tangent, 2 * tangent)
    return geometry.unit(x, y)


@kernel
def _steering(aside: float, ahead: float, half_turn: float) -> float:
    most = half_turn * (geometry.length(aside, ahead) + ahead)
    if abs(aside) < most:
        return aside / most
    return -1.0 if aside < 0 else 1.0 if aside > 0 or ahead < 0 else 0.0


@kernel
def collide(broadphase: Broadphase, belt: Belt, rules: Rules, ships: Table[Ship], tick: int) -> None:
    """Resolve collisions. Each ship is tested against the others' intended steps, so order is irrelevant."""
    for index in range(broadphase.grid.starts[-1]):
        snapshot = broadphase.snapshots[index]
        snapshot.vx, snapshot.vy, snapshot.vz = velocity_of(ships[snapshot.ship])
    for index in range(broadphase.grid.starts[-1]):
        me = ships[broadphase.snapshots[index].ship]
        if tick >= me.safe_until:  # new ships pass through others, or they would jam the spawn area
            _bounce_off_ships(broadphase, rules, ships, me, tick)
        _bounce_off_asteroid(belt, rules, me, tick)
        _keep_inside(rules, me)


@kernel
def _bounce_off_ships(broadphase: Broadphase, rules: Rules, ships: Table[Ship], me: Ship, tick: int) -> None:
    here, velocity = place_of(me), velocity_of(me)
    reach = 2 * (state.SHIP_RADIUS + rules.top_speed * state.TICK)
    for row in rows_near(broadphase.grid, here, reach):
        for index in items_near(broadphase.grid, row, here, reach):
            other = broadphase.snapshots[index]
            offset, closing = minus(place_of(other), here), minus(velocity, velocity_of(other))
            time = vectors.time_of_impact(offset, scaled(closing, state.TICK), 2 * state.SHIP_RADIUS)
            if time < vectors.NEVER and tick >= ships[other.ship].safe_until:
                inward = unit(along(offset, closing, -time * state.TICK))
                impact = dot(closing, inward) / 2  # each ship takes half
                _bounce(me, inward, impact, time)
                add_damage(me, impact * rules.crash_damage, state.COLLISION, other.ship)
    me.vx, me.vy, me.vz = vectors.clamped(velocity_of(me), rules.top_speed)
    me.step_x, me.step_y, me.step_z = vectors.clamped(step_of(me), rules.top_speed * state.TICK)


@kernel
def _bounce_off_asteroid(belt: Belt, rules: Rules, me: Ship, tick: int) -> None:
    asteroid, time = first_asteroid(belt, place_of(me), step_of(me), state.SHIP_RADIUS)
    if asteroid != state.NOTHING:
        inward = unit(minus(place_of(belt.asteroids[asteroid]), along(place_of(me), step_of(me), time)))
        impact = dot(step_of(me), inward) / state.TICK
        _bounce(me, inward, impact, time)
        if tick >= me.safe_until:
            add_damage(me, impact * rules.crash_damage, state.ASTEROID, NOBODY)


@kernel
def _bounce(me: Ship, inward: Vector, impact: float, time: float) -> None:
    """Make a ship slide along a surface for the rest of this step, and rebound in the next."""
    me.step_x, me.step_y, me.step_z = along(step_of(me), inward, -impact * (1 - time) * state.TICK)
    me.vx, me.vy, me.vz = along(velocity_of(me), inward, -_BOUNCE * impact)


@kernel
def _keep_inside(rules: Rules, me: Ship) -> None:
    """Stop a ship at the edge of the belt, without damage."""
    x, y, z = along(place_of(me), step_of(me), 1.0)
    if x * x + y * y > rules.radius * rules.radius or abs(z) > state.CEILING:
        x, y = geometry.clamp_length(x, y, rules.radius)
        z = min(max(z, -state.CEILING), state.CEILING)
        me.step_x, me.step_y, me.step_z = minus((x, y, z), place_of(me))
        me.vx, me.vy, me.vz = scaled(step_of(me), 1 / state.TICK)
