"""Ships' comings and goings."""

from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.core import geometry
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index, uniform
from fieldcraft.games.kit.commands import PROGRAM, clear_commands
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.ledger import note
from fieldcraft.games.space.rocks import clear_place
from fieldcraft.games.space.state import (
    AT_CENTRE,
    AT_POINT,
    AURA,
    LEAVE,
    NOTHING,
    SPAWN,
    Field,
    Radar,
    Rules,
    Ship,
    Team,
    World,
)
from fieldcraft.games.space.surveying import forget
from fieldcraft.games.space.vectors import Vector, place_of, squared_gap
from fieldcraft.games.space.vocabulary import LAYOUT

SPEED_PER_POINT = 0.01

_SENSE_SLOTS = LAYOUT.first_order
_SHIELD_PER_POINT = _ENERGY_PER_POINT = 0.05  # Wulffert, section 2.1.2


@kernel
def muster(world: World) -> None:
    """Bring in the ships that are due, and take out those whose team is beaten or whose peer has gone."""
    rules, tick = world.rules[0], world.ledger.progress[0].tick
    for me in world.ships:
        team = world.ledger.teams[me.team]
        is_wanted = not team.is_out and (not rules.is_networked or world.interface.online[me.index])
        if me.alive and not is_wanted:
            me.alive = False
            note(world.ledger, LEAVE, me.index, NOBODY, 0)
        elif is_wanted and not me.alive and tick >= me.spawn_at:
            middle, spread = _spawn_area(world.field, world.radar, rules, team, me)
            _launch(rules, team, me, clear_place(world.field, me, middle, spread, rules.radius), tick)
            kept = (
                _SENSE_SLOTS if me.controller != PROGRAM and me.life > 1 else 0
            )  # a learner has yet to read them
            reset_agent(world.bytecode, memory_of(world.pool, me.index), team.program, kept)
            clear_commands(world.commands[me.index])
            note(world.ledger, SPAWN, me.index, NOBODY, 0)


@kernel
def _launch(rules: Rules, team: Team, me: Ship, place: Vector, tick: int) -> None:
    upgrades = rules.upgrade * team.points
    me.alive, me.life, me.safe_until, me.shot_until = True, me.life + 1, tick + rules.invulnerability, 0
    me.shield = me.full_shield = 1 + _SHIELD_PER_POINT * upgrades
    me.energy = me.full_energy = 1 + _ENERGY_PER_POINT * upgrades
    me.speed = rules.speed * (1 + SPEED_PER_POINT * upgrades)
    me.x, me.y, me.z = place
    me.vx = me.vy = me.vz = 0.0
    me.east, me.north = geometry.unit(uniform(me) - 0.5, uniform(me) - 0.5)
    me.level, me.climb = 1.0, 0.0
    forget(me, rules.vision, tick)


@kernel
def _spawn_area(field: Field, radar: Radar, rules: Rules, team: Team, me: Ship) -> tuple[Vector, float]:
    if rules.respawn == AT_CENTRE:
        return (0.0, 0.0, 0.0), rules.spawn_radius
    if rules.respawn == AT_POINT and team.points > 0:
        point = _safe_point(field, radar, me, rules.weapon_range + AURA)
        if point != NOTHING:
            return place_of(field.points[point]), AURA
    return place_of(team), rules.base_radius


@kernel
def _safe_point(field: Field, radar: Radar, me: Ship, reach: float) -> int:
    """One of its team's points that has no enemy within `reach`."""
    start = random_index(me, len(field.points))
    for turn in range(len(field.points)):
        index = (start + turn) % len(field.points)
        point = field.points[index]
        if point.owner == me.team and not _is_attacked(radar, place_of(point), me.team, reach):
            return index
    return NOTHING


@kernel
def _is_attacked(radar: Radar, place: Vector, team: int, reach: float) -> bool:
    for row in rows(radar.grid, place, reach):
        for index in strip(radar.grid, row, place, reach):
            blip = radar.blips[index]
            if blip.team != team and squared_gap(place_of(blip), place) <= reach * reach:
                return True
    return False
