"""Ships against each other, asteroids and the belt's edge. Steps are swept, so nothing passes through."""

from fieldcraft.core import geometry
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.damage import wound
from fieldcraft.games.space.flight import step_of
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.rocks import first_rock
from fieldcraft.games.space.state import (
    ASTEROID,
    CEILING,
    COLLISION,
    NOTHING,
    SHIP_RADIUS,
    TICK,
    Field,
    Radar,
    Rules,
    Ship,
)
from fieldcraft.games.space.vectors import (
    NEVER,
    Vector,
    along,
    at_most,
    dot,
    minus,
    place_of,
    scaled,
    time_of_impact,
    unit,
    velocity_of,
)

_BOUNCE = 1.5  # 1 would only stop the approach, and 2 would be elastic


@kernel
def collide(radar: Radar, field: Field, rules: Rules, ships: Table[Ship], tick: int) -> None:
    """Each ship meets the others as they all meant to fly, so their order makes no difference."""
    for index in range(radar.grid.starts[-1]):
        blip = radar.blips[index]
        blip.vx, blip.vy, blip.vz = velocity_of(ships[blip.ship])
    for index in range(radar.grid.starts[-1]):
        me = ships[radar.blips[index].ship]
        if tick >= me.safe_until:  # new ships are ghosts, or they would jam the spawn
            _meet_ships(radar, rules, ships, me, tick)
        _meet_rock(field, rules, me, tick)
        _keep_inside(rules, me)


@kernel
def _meet_ships(radar: Radar, rules: Rules, ships: Table[Ship], me: Ship, tick: int) -> None:
    here, velocity, reach = place_of(me), velocity_of(me), 2 * (SHIP_RADIUS + rules.top_speed * TICK)
    for row in rows(radar.grid, here, reach):
        for index in strip(radar.grid, row, here, reach):
            other = radar.blips[index]
            offset, closing = minus(place_of(other), here), minus(velocity, velocity_of(other))
            time = time_of_impact(offset, scaled(closing, TICK), 2 * SHIP_RADIUS)
            if time < NEVER and tick >= ships[other.ship].safe_until:
                inward = unit(along(offset, closing, -time * TICK))
                impact = dot(closing, inward) / 2  # the other takes the other half
                _bounce(me, inward, impact, time)
                wound(me, impact * rules.crash_damage, COLLISION, other.ship)
    me.vx, me.vy, me.vz = at_most(velocity_of(me), rules.top_speed)
    me.step_x, me.step_y, me.step_z = at_most(step_of(me), rules.top_speed * TICK)


@kernel
def _meet_rock(field: Field, rules: Rules, me: Ship, tick: int) -> None:
    rock, time = first_rock(field, place_of(me), step_of(me), SHIP_RADIUS)
    if rock != NOTHING:
        inward = unit(minus(place_of(field.rocks[rock]), along(place_of(me), step_of(me), time)))
        impact = dot(step_of(me), inward) / TICK
        _bounce(me, inward, impact, time)
        if tick >= me.safe_until:
            wound(me, impact * rules.crash_damage, ASTEROID, NOBODY)


@kernel
def _bounce(me: Ship, inward: Vector, impact: float, time: float) -> None:
    """It slides for the rest of this step, and rebounds in the next."""
    me.step_x, me.step_y, me.step_z = along(step_of(me), inward, -impact * (1 - time) * TICK)
    me.vx, me.vy, me.vz = along(velocity_of(me), inward, -_BOUNCE * impact)


@kernel
def _keep_inside(rules: Rules, me: Ship) -> None:
    """The edge does no harm."""
    x, y, z = along(place_of(me), step_of(me), 1.0)
    if x * x + y * y > rules.radius * rules.radius or abs(z) > CEILING:
        x, y = geometry.clamp_length(x, y, rules.radius)
        me.step_x, me.step_y, me.step_z = minus((x, y, min(max(z, -CEILING), CEILING)), place_of(me))
        me.vx, me.vy, me.vz = scaled(step_of(me), 1 / TICK)
