"""A* round the asteroids, over a small graph that is built afresh along the way to each goal.

Every asteroid near the straight line gives a ring of waypoints. A ship keeps only the first of its route, and
plans again each second, so it can follow a goal that moves.
"""

import math

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.flight import starboard_of
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.rocks import first_rock
from fieldcraft.games.space.state import CEILING, LARGEST_ROCK, NOTHING, SHIP_RADIUS, Field, Ship, Waypoint
from fieldcraft.games.space.vectors import (
    NEVER,
    Vector,
    along,
    at_most,
    cross,
    length,
    minus,
    place_of,
    time_of_impact,
    unit,
)

MOST_WAYPOINTS = 128
CLEARANCE = 2.5 * SHIP_RADIUS  # more than the probe's, which therefore leaves a route alone

_HORIZON = 1500.0  # metres
_CORRIDOR = LARGEST_ROCK + 2 * CLEARANCE  # asteroids as near as this to the straight line are considered
_REACHED = 60.0
_RING = ((1.0, 0.0), (0.5, 0.866), (-0.5, 0.866), (-1.0, 0.0), (-0.5, -0.866), (0.5, -0.866))
_RING_SCALE = 1.3  # a line to a waypoint that lay on the sphere itself would cut it
_START, _GOAL = range(2)


@kernel
def next_waypoint(
    field: Field, scratch: Table[Waypoint], me: Ship, goal: Vector, order: int, tick: int
) -> Vector:
    here, detour = place_of(me), (me.detour_x, me.detour_y, me.detour_z)
    if (
        tick >= me.replan_at
        or order != me.planned_for
        or (me.has_detour and length(minus(detour, here)) < _REACHED)
    ):
        me.replan_at, me.planned_for = tick + TICKS_PER_SECOND, order
        count = lay_waypoints(
            field, scratch, here, along(here, at_most(minus(goal, here), _HORIZON), 1.0), starboard_of(me)
        )
        first = search(field, scratch, count)
        me.has_detour, detour = first != _GOAL, place_of(scratch[first])
        me.detour_x, me.detour_y, me.detour_z = detour
    return detour if me.has_detour else goal


@kernel
def lay_waypoints(
    field: Field, waypoints: Table[Waypoint], start: Vector, goal: Vector, aside: Vector
) -> int:
    """Returns how many. `aside` only settles how the rings are turned."""
    way, count = minus(goal, start), 2
    _put(waypoints[_START], start)
    _put(waypoints[_GOAL], goal)
    up = unit(cross(aside, way))
    right = unit(cross(way, up))
    middle, reach = along(start, way, 0.5), length(way) / 2 + LARGEST_ROCK + _CORRIDOR
    for row in rows(field.rock_grid, middle, reach):
        for index in strip(field.rock_grid, row, middle, reach):
            rock = field.rocks[index]
            if time_of_impact(minus(place_of(rock), start), way, rock.radius + _CORRIDOR) == NEVER:
                continue
            ring = _RING_SCALE * (rock.radius + CLEARANCE)
            for sideways, upward in _RING:
                place = along(along(place_of(rock), right, ring * sideways), up, ring * upward)
                if count < len(waypoints) and abs(place[2]) < CEILING:
                    _put(waypoints[count], place)
                    count += 1
    return count


@kernel
def search(field: Field, waypoints: Table[Waypoint], count: int) -> int:
    """The first waypoint of the shortest route to the goal; or the goal itself, if there is none."""
    goal, current = waypoints[_GOAL], _START
    waypoints[_START].cost = 0.0
    while current != _GOAL and current != NOTHING:
        here = waypoints[current]
        here.estimate = math.inf
        for index in range(_GOAL, count):  # the goal first: once it is reached, few others are worth a look
            there = waypoints[index]
            leg = minus(place_of(there), place_of(here))
            cost = here.cost + length(leg)
            estimate = cost + length(minus(place_of(goal), place_of(there)))
            is_better = cost < there.cost and estimate < goal.cost
            if is_better and first_rock(field, place_of(here), leg, CLEARANCE)[0] == NOTHING:
                there.cost, there.estimate, there.first = (
                    cost,
                    estimate,
                    index if current == _START else here.first,
                )
        current, least = NOTHING, math.inf
        for index in range(_GOAL, count):
            if waypoints[index].estimate < least:
                current, least = index, waypoints[index].estimate
    return goal.first


@kernel
def _put(waypoint: Waypoint, place: Vector) -> None:
    waypoint.x, waypoint.y, waypoint.z = place
    waypoint.cost, waypoint.estimate, waypoint.first = math.inf, math.inf, _GOAL
