"""A* round the asteroids, over a small visibility graph that is built afresh for each search.

Each asteroid near the straight line to the goal adds a ring of waypoints. A ship keeps only the first
waypoint of its route, and plans again each second, so it can follow a goal that moves.
"""

import math

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.belt import first_asteroid
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.state import NOTHING, Belt, Ship, Waypoint, starboard_of
from fieldcraft.games.space.sim.vectors import Vector, along, clamped, cross, length, minus, place_of, unit

MOST_WAYPOINTS = 128
CLEARANCE = 2.5 * state.SHIP_RADIUS  # more than PROBE_MARGIN, so following a route does not trigger the probe

_HORIZON = 1500.0  # metres ahead that a route is planned
_CORRIDOR = state.LARGEST_ASTEROID + 2 * CLEARANCE  # asteroids this near the straight line add waypoints
_REACHED = 60.0  # metres from a waypoint
_RING = ((1.0, 0.0), (0.5, 0.866), (-0.5, 0.866), (-1.0, 0.0), (-0.5, -0.866), (0.5, -0.866))
_RING_SCALE = 1.3  # a line to a waypoint that lay on the sphere itself would cut it
_START, _GOAL = range(2)


@kernel
def next_waypoint(
    belt: Belt, graph: Table[Waypoint], me: Ship, goal: Vector, order: int, tick: int
) -> Vector:
    """Where to steer now in order to reach `goal`. `order` is the serial of the bot's running order."""
    here, detour = place_of(me), (me.detour_x, me.detour_y, me.detour_z)
    has_reached = me.has_detour and length(minus(detour, here)) < _REACHED
    if tick >= me.replan_at or order != me.planned_for or has_reached:
        me.replan_at, me.planned_for = tick + TICKS_PER_SECOND, order
        horizon = along(here, clamped(minus(goal, here), _HORIZON), 1.0)
        count = build_graph(belt, graph, here, horizon, starboard_of(me))
        first = search(belt, graph, count)
        me.has_detour, detour = first != _GOAL, place_of(graph[first])
        me.detour_x, me.detour_y, me.detour_z = detour
    return detour if me.has_detour else goal


@kernel
def build_graph(belt: Belt, waypoints: Table[Waypoint], start: Vector, goal: Vector, aside: Vector) -> int:
    """Fill in the start, the goal and the rings, and return their count. `aside` only orients the rings."""
    way, count = minus(goal, start), 2
    _init_waypoint(waypoints[_START], start)
    _init_waypoint(waypoints[_GOAL], goal)
    up = unit(cross(aside, way))
    right = unit(cross(way, up))
    middle, reach = along(start, way, 0.5), length(way) / 2 + state.LARGEST_ASTEROID + _CORRIDOR
    for row in rows_near(belt.asteroid_grid, middle, reach):
        for index in items_near(belt.asteroid_grid, row, middle, reach):
            asteroid = belt.asteroids[index]
            offset = minus(place_of(asteroid), start)
            if vectors.time_of_impact(offset, way, asteroid.radius + _CORRIDOR) == vectors.NEVER:
                continue
            ring = _RING_SCALE * (asteroid.radius + CLEARANCE)
            for sideways, upward in _RING:
                place = along(along(place_of(asteroid), right, ring * sideways), up, ring * upward)
                if count < len(waypoints) and abs(place[2]) < state.CEILING:
                    _init_waypoint(waypoints[count], place)
                    count += 1
    return count


@kernel
def search(belt: Belt, waypoints: Table[Waypoint], count: int) -> int:
    """The first waypoint of the shortest route to the goal, or the goal itself if there is no route."""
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
            if is_better and first_asteroid(belt, place_of(here), leg, CLEARANCE)[0] == NOTHING:
                there.cost, there.estimate = cost, estimate
                there.first = index if current == _START else here.first
        current, least = NOTHING, math.inf
        for index in range(_GOAL, count):
            if waypoints[index].estimate < least:
                current, least = index, waypoints[index].estimate
    return goal.first


@kernel
def _init_waypoint(waypoint: Waypoint, place: Vector) -> None:
    waypoint.x, waypoint.y, waypoint.z = place
    waypoint.cost, waypoint.estimate, waypoint.first = math.inf, math.inf, _GOAL
