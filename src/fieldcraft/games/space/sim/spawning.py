"""Spawning and respawning ships, with their upgrades, and removing the ships that leave the match."""

from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.core import geometry
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index, uniform
from fieldcraft.games.kit.commands import PROGRAM, clear_commands
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.sim import state
from fieldcraft.games.space.sim.belt import random_free_place
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.perception import reset_perception
from fieldcraft.games.space.sim.state import NOTHING, Belt, Broadphase, Rules, Ship, Team, World, add_event
from fieldcraft.games.space.sim.vectors import Vector, is_within, place_of
from fieldcraft.games.space.vocabulary import LAYOUT

SPEED_PER_POINT = 0.01

_SENSE_SLOTS = LAYOUT.first_order
_SHIELD_PER_POINT = _ENERGY_PER_POINT = 0.05  # Wulffert, section 2.1.2


@kernel
def update_spawns(world: World) -> None:
    """Spawn the ships that are due, and remove those whose team is out or whose peer is offline."""
    rules, tick = world.rules[0], world.status.progress[0].tick
    for me in world.ships:
        team = world.status.teams[me.team]
        is_wanted = not team.is_out and (not rules.is_networked or world.interface.online[me.index])
        if me.alive and not is_wanted:
            me.alive = False
            add_event(world.status, state.LEAVE, me.index, NOBODY, 0)
        elif is_wanted and not me.alive and tick >= me.spawn_at:
            middle, spread = _spawn_area(world.belt, world.broadphase, rules, team, me)
            place = random_free_place(world.belt, me, middle, spread, rules.radius)
            _spawn_ship(rules, team, me, place, tick)
            # A learner has yet to read the senses of its last life, so they are kept.
            kept = _SENSE_SLOTS if me.controller != PROGRAM and me.life > 1 else 0
            reset_agent(world.bytecode, memory_of(world.pool, me.index), team.program, kept)
            clear_commands(world.commands[me.index])
            add_event(world.status, state.SPAWN, me.index, NOBODY, 0)


@kernel
def _spawn_ship(rules: Rules, team: Team, me: Ship, place: Vector, tick: int) -> None:
    upgrades = rules.upgrade * team.points
    me.alive, me.life, me.safe_until, me.shot_until = True, me.life + 1, tick + rules.invulnerability, 0
    me.credit_until = 0
    team.spawns += 1
    me.shield = me.full_shield = 1 + _SHIELD_PER_POINT * upgrades
    me.energy = me.full_energy = 1 + _ENERGY_PER_POINT * upgrades
    me.speed = rules.speed * (1 + SPEED_PER_POINT * upgrades)
    me.x, me.y, me.z = place
    me.vx = me.vy = me.vz = 0.0
    me.east, me.north = geometry.unit(uniform(me) - 0.5, uniform(me) - 0.5)
    me.level, me.climb = 1.0, 0.0
    reset_perception(me, rules.vision, tick)


@kernel
def _spawn_area(
    belt: Belt, broadphase: Broadphase, rules: Rules, team: Team, me: Ship
) -> tuple[Vector, float]:
    if rules.respawn == state.AT_CENTRE:
        return (0.0, 0.0, 0.0), rules.spawn_radius
    if rules.respawn == state.AT_POINT and team.points > 0:
        point = _safe_point(belt, broadphase, me, rules.weapon_range + state.LANDMARK_RANGE)
        if point != NOTHING:
            return place_of(belt.points[point]), state.LANDMARK_RANGE
    return place_of(team), rules.base_radius


@kernel
def _safe_point(belt: Belt, broadphase: Broadphase, me: Ship, reach: float) -> int:
    """A random point of the ship's team that has no enemy within `reach`, or NOTHING."""
    start = random_index(me, len(belt.points))
    for turn in range(len(belt.points)):
        index = (start + turn) % len(belt.points)
        point = belt.points[index]
        if point.owner == me.team and not _is_attacked(broadphase, place_of(point), me.team, reach):
            return index
    return NOTHING


@kernel
def _is_attacked(broadphase: Broadphase, place: Vector, team: int, reach: float) -> bool:
    for row in rows_near(broadphase.grid, place, reach):
        for index in items_near(broadphase.grid, row, place, reach):
            snapshot = broadphase.snapshots[index]
            if snapshot.team != team and is_within(place_of(snapshot), place, reach):
                return True
    return False
