"""What a ship makes of its chart: the nearest landmarks, who holds them, and any asteroid in its way."""

import math

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.flight import heading_of
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.rocks import clear_place, first_rock
from fieldcraft.games.space.state import FREE, NOTHING, OURS, SHIP_RADIUS, THEIRS, Field, Rules, Ship
from fieldcraft.games.space.vectors import dot, length, minus, place_of, scaled, squared_gap, velocity_of

ARRIVAL = 100.0  # metres
PROBE_MARGIN = 2 * SHIP_RADIUS

_SURVEY_PERIOD = _PROBE_PERIOD = TICKS_PER_SECOND
_PROBE_LENGTH = 2.0  # seconds of flight: to the next probe, and time to turn
_REDRAW_PERIOD = 30 * TICKS_PER_SECOND
_NEARBY = 4  # times the vision


@kernel
def survey(field: Field, rules: Rules, me: Ship, beliefs: NDArray[np.int8], tick: int) -> None:
    _probe(field, me, tick)
    if tick >= me.survey_at:
        me.survey_at = tick + _SURVEY_PERIOD
        _find_generator(field, me)
        _find_points(field, me, beliefs, rules.vision)
    has_arrived = squared_gap(place_of(me), (me.random_x, me.random_y, me.random_z)) <= ARRIVAL * ARRIVAL
    if has_arrived or tick >= me.redraw_at:
        me.random_x, me.random_y, me.random_z = clear_place(
            field, me, (0.0, 0.0, 0.0), rules.radius, rules.radius
        )
        me.redraw_at = tick + _REDRAW_PERIOD


@kernel
def forget(me: Ship, vision: float, tick: int) -> None:
    """For a new ship. Its probes get a phase of their own, so that a fleet's do not fall in one tick."""
    me.threat, me.probe_at, me.focus = NOTHING, tick + random_index(me, _PROBE_PERIOD), vision
    me.survey_at = me.redraw_at = me.replan_at = 0


@kernel
def _probe(field: Field, me: Ship, tick: int) -> None:
    """A threat lasts until the asteroid is abeam, or the plan would turn straight back into it."""
    here, heading = place_of(me), heading_of(me)
    if me.threat != NOTHING and dot(minus(place_of(field.rocks[me.threat]), here), heading) <= 0:
        me.threat, me.probe_at = NOTHING, tick
    if tick >= me.probe_at:
        me.probe_at = tick + _PROBE_PERIOD
        reach = _PROBE_LENGTH * length(velocity_of(me))
        rock, _ = first_rock(field, here, scaled(heading, reach), PROBE_MARGIN)
        me.threat = rock if rock != NOTHING or reach == 0 else me.threat


@kernel
def _find_generator(field: Field, me: Ship) -> None:
    here, least, reach = place_of(me), math.inf, 1 / field.generator_grid.scale / 2
    me.generator = NOTHING
    while len(field.generators) > 0 and least > reach * reach:
        reach *= 2
        for row in rows(field.generator_grid, here, reach):
            for index in strip(field.generator_grid, row, here, reach):
                gap = squared_gap(place_of(field.generators[index]), here)
                if gap < least:
                    me.generator, least = index, gap


@kernel
def _find_points(field: Field, me: Ship, beliefs: NDArray[np.int8], vision: float) -> None:
    """It learns who holds a point only by seeing it."""
    here, reach = place_of(me), _NEARBY * vision
    to_free = to_own = to_enemy = reach * reach
    me.free_point = me.own_point = me.enemy_point = NOTHING
    for row in rows(field.point_grid, here, reach):
        for index in strip(field.point_grid, row, here, reach):
            point = field.points[index]
            gap = squared_gap(place_of(point), here)
            if gap <= vision * vision:
                beliefs[index] = FREE if point.owner == NOBODY else OURS if point.owner == me.team else THEIRS
            if (beliefs[index] == FREE) & (gap < to_free):
                me.free_point, to_free = index, gap
            if (beliefs[index] == OURS) & (gap < to_own):
                me.own_point, to_own = index, gap
            if (beliefs[index] == THEIRS) & (gap < to_enemy):
                me.enemy_point, to_enemy = index, gap
