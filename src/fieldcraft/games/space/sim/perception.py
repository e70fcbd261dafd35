"""What a ship perceives: other ships, the nearest landmarks, and any asteroid in its way.

A ship's bot and its lock-on read other ships only through the view that is built here.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.belt import first_asteroid, random_free_place
from fieldcraft.games.space.sim.grid import cell_of, items_near, rows_near
from fieldcraft.games.space.sim.state import Belt, Broadphase, Rules, Ship, ShipSnapshot, World, heading_of
from fieldcraft.games.space.sim.vectors import distance_sq, dot, length, minus, place_of, scaled, velocity_of
from fieldcraft.net.game_interface import GameInterface

_NARROWING, _WIDENING = 0.8, 1.05  # factors on the view radius
_LEAST_VIEW_RADIUS = 1.0  # metres
_WIDEN_BELOW = state.VIEW_SIZE * 3 // 4  # ships in view

ARRIVAL = 100.0  # metres from a goal at which a ship has arrived
PROBE_MARGIN = 2 * state.SHIP_RADIUS

_SCAN_PERIOD = _PROBE_PERIOD = TICKS_PER_SECOND
_PROBE_LENGTH = 2.0  # seconds of flight: to the next probe, and time to turn
_REDRAW_PERIOD = 30 * TICKS_PER_SECOND
_NEARBY = 4  # points are searched for within this multiple of the vision


@kernel
def update_broadphase(broadphase: Broadphase, ships: Table[Ship]) -> None:
    """Take a snapshot of each living ship, in order of grid cell, with a counting sort."""
    grid, starts = broadphase.grid, broadphase.grid.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for me in ships:
        starts[cell_of(grid, place_of(me))] += int(me.alive)
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for me in ships:
        if me.alive:
            cell = cell_of(grid, place_of(me))
            starts[cell] -= 1
            snapshot = broadphase.snapshots[starts[cell]]
            snapshot.x, snapshot.y, snapshot.z = place_of(me)
            snapshot.vx, snapshot.vy, snapshot.vz = velocity_of(me)
            snapshot.health = me.shield / me.full_shield
            snapshot.ship, snapshot.life, snapshot.team = me.index, me.life, me.team


@kernel
def update_view(world: World, me: Ship) -> None:
    """Fill `world.in_view` for a ship. If too many ships are in sight, its view radius shrinks."""
    rules = world.rules[0]
    if me.seen < _WIDEN_BELOW:
        me.view_radius = min(me.view_radius * _WIDENING, rules.vision)
    while True:
        if rules.is_networked:
            me.seen = _view_from_network(world.interface, world.ships, me, world.in_view)
        else:
            me.seen = _view_from_truth(world.broadphase, me, world.in_view)
        if me.seen <= state.VIEW_SIZE or me.view_radius < _LEAST_VIEW_RADIUS:
            break
        me.view_radius *= _NARROWING
    me.seen = min(me.seen, state.VIEW_SIZE)


@kernel
def find_ship(view: Table[ShipSnapshot], count: int, ship: int) -> int:
    """The row of a ship among the first `count` of the view, or NOTHING."""
    for index in range(count):
        if view[index].ship == ship:
            return index
    return state.NOTHING


@kernel
def _view_from_truth(broadphase: Broadphase, me: Ship, view: Table[ShipSnapshot]) -> int:
    """Fill the view when there is no network. Returns the count, which is VIEW_SIZE + 1 on overflow."""
    here, picks, count = place_of(me), broadphase.picks, 0
    for row in rows_near(broadphase.grid, here, me.view_radius):
        for index in items_near(broadphase.grid, row, here, me.view_radius):
            snapshot, picks[count] = broadphase.snapshots[index], index  # branch-free, for speed
            is_near = vectors.is_within(place_of(snapshot), here, me.view_radius)
            count += int(is_near & (snapshot.ship != me.index))
            if count > state.VIEW_SIZE:
                return count
    for index in range(count):
        view[index] = broadphase.snapshots[picks[index]]
    return count


@kernel
def _view_from_network(
    interface: GameInterface, ships: Table[Ship], me: Ship, view: Table[ShipSnapshot]
) -> int:
    """Like `_view_from_truth`, from the updates that the ship's peer has received, however stale."""
    count = 0
    for index in range(interface.known_counts[me.index]):
        update, seen = interface.known[me.index][index], view[count]
        seen.x, seen.y, seen.z = update.x, update.y, update.z
        seen.vx, seen.vy, seen.vz = update.vx, update.vy, update.vz
        seen.health, seen.ship, seen.life = update.health, update.player, update.life
        is_near = vectors.is_within(place_of(seen), place_of(me), me.view_radius)
        if is_near and seen.health > 0 and seen.ship != me.index:
            seen.team = ships[seen.ship].team
            count += 1
            if count > state.VIEW_SIZE:
                break
    return count


@kernel
def scan_belt(belt: Belt, rules: Rules, me: Ship, owners: NDArray[np.int8], tick: int) -> None:
    """Update a ship's obstacle, its nearest landmarks and its random point, each when it is due."""
    _probe(belt, me, tick)
    if tick >= me.scan_at:
        me.scan_at = tick + _SCAN_PERIOD
        _find_generator(belt, me)
        _find_points(belt, me, owners, rules.vision)
    has_arrived = vectors.is_within(place_of(me), (me.random_x, me.random_y, me.random_z), ARRIVAL)
    if has_arrived or tick >= me.redraw_at:
        place = random_free_place(belt, me, (0.0, 0.0, 0.0), rules.radius, rules.radius)
        me.random_x, me.random_y, me.random_z = place
        me.redraw_at = tick + _REDRAW_PERIOD


@kernel
def reset_perception(me: Ship, vision: float, tick: int) -> None:
    """Reset a new ship. Its probe gets a random phase, so that a fleet's probes spread over the ticks."""
    me.obstacle, me.probe_at, me.view_radius = state.NOTHING, tick + random_index(me, _PROBE_PERIOD), vision
    me.scan_at = me.redraw_at = me.replan_at = 0


@kernel
def _probe(belt: Belt, me: Ship, tick: int) -> None:
    """Look ahead for an asteroid. It stays the obstacle until abeam, or the bot would turn back into it."""
    here, heading = place_of(me), heading_of(me)
    if me.obstacle != state.NOTHING and dot(minus(place_of(belt.asteroids[me.obstacle]), here), heading) <= 0:
        me.obstacle, me.probe_at = state.NOTHING, tick
    if tick >= me.probe_at:
        me.probe_at = tick + _PROBE_PERIOD
        reach = _PROBE_LENGTH * length(velocity_of(me))
        asteroid, _ = first_asteroid(belt, here, scaled(heading, reach), PROBE_MARGIN)
        me.obstacle = asteroid if asteroid != state.NOTHING or reach == 0 else me.obstacle


@kernel
def _find_generator(belt: Belt, me: Ship) -> None:
    here, least, reach = place_of(me), math.inf, 1 / belt.generator_grid.scale / 2
    me.generator = state.NOTHING
    while len(belt.generators) > 0 and least > reach * reach:
        reach *= 2
        for row in rows_near(belt.generator_grid, here, reach):
            for index in items_near(belt.generator_grid, row, here, reach):
                gap = distance_sq(place_of(belt.generators[index]), here)
                if gap < least:
                    me.generator, least = index, gap


@kernel
def _find_points(belt: Belt, me: Ship, owners: NDArray[np.int8], vision: float) -> None:
    """Find the nearest free, own and enemy points. A ship learns a point's owner only by seeing it."""
    here, reach = place_of(me), _NEARBY * vision
    to_free = to_own = to_enemy = reach * reach
    me.free_point = me.own_point = me.enemy_point = state.NOTHING
    for row in rows_near(belt.point_grid, here, reach):
        for index in items_near(belt.point_grid, row, here, reach):
            point = belt.points[index]
            gap = distance_sq(place_of(point), here)
            if gap <= vision * vision:
                holder = state.OWN_TEAM if point.owner == me.team else state.ENEMY_TEAM
                owners[index] = state.UNOWNED if point.owner == NOBODY else holder
            if (owners[index] == state.UNOWNED) & (gap < to_free):
                me.free_point, to_free = index, gap
            if (owners[index] == state.OWN_TEAM) & (gap < to_own):
                me.own_point, to_own = index, gap
            if (owners[index] == state.ENEMY_TEAM) & (gap < to_enemy):
                me.enemy_point, to_enemy = index, gap
