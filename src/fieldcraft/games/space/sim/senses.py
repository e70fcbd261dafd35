"""The senses of the vocabulary: writing what a ship perceives into its bot's values."""

import math

from fieldcraft.brains.vm.format import ID, NONE, SCALE, SELF, Bytecode
from fieldcraft.brains.vm.teams import update_entities, write_place
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.combat import is_drained
from fieldcraft.games.space.sim.perception import find_ship
from fieldcraft.games.space.sim.state import (
    NOTHING,
    Belt,
    Landmark,
    Rules,
    Ship,
    ShipSnapshot,
    Team,
    heading_of,
)
from fieldcraft.games.space.sim.vectors import along, dot, length, minus, place_of, scaled, velocity_of
from fieldcraft.games.space.vocabulary import VOCABULARY, WHOLE_AREA, WHOLE_TEAM

# These take a pass of their own over the view, so they are worked out only for a bot that uses them.
SIGHT_WORDS, OTHER_WORDS = ("enemyInSights", "allyInSights"), ("nearestAlly", "weakestEnemy")

_EXCLUDED = 1e30  # added to a distance, in place of a branch that could not be predicted
_AHEAD = 0.933  # the square of the cosine of 15 degrees
_NEAR_MISS = 2 * state.SHIP_RADIUS
_MISSING = (math.inf, 0.0, 0.0)

_bindings = Bindings(VOCABULARY)
_SHIELD, _ENERGY, _SPEED, _DRAINED, _INVULNERABLE, _JUST_SHOT, _COLLISION_AHEAD = map(
    _bindings.sense, ("shield", "energy", "speed", "drained", "invulnerable", "justShot", "collisionAhead")
)
_ENEMY_AHEAD, _ENEMY_IN_SIGHTS, _ALLY_IN_SIGHTS, _ENEMIES, _ALLIES = map(
    _bindings.sense, ("enemyAhead", "enemyInSights", "allyInSights", "enemiesInView", "alliesInView")
)
_POINTS_HELD, _POINT_SHARE, _TEAM, _SQUAD, _SEAT, _TIME, _VISION, _RANGE = map(
    _bindings.sense, ("pointsHeld", "pointShare", "team", "squad", "seat", "time", "vision", "range")
)
_NEAREST_ENEMY, _WEAKEST_ENEMY, _NEAREST_ALLY, _MY_TEAM, _EVERYONE_NEAR = map(
    _bindings.sense, ("nearestEnemy", "weakestEnemy", "nearestAlly", "myTeam", "everyoneNear")
)
_GENERATOR, _ENEMY_POINT, _FREE_POINT, _MY_POINT, _MY_BASE, _CENTRE, _RANDOM_POINT = map(
    _bindings.sense,
    ("nearestGenerator", "enemyPoint", "freePoint", "myPoint", "myBase", "centre", "randomPoint"),
)
_bindings.check_complete()

LIFE_STRIDE = 1 << 17  # an entity's id is index + LIFE_STRIDE * life, so a respawn is a new entity


@kernel
def sense_self(values: Floats, rules: Rules, me: Ship, team: Team, tick: int) -> None:
    """Write the senses about the ship itself, its team and the clock."""
    write_place(values, SELF, place_of(me), me.index + LIFE_STRIDE * me.life)
    write_place(values, _MY_TEAM, place_of(me), WHOLE_TEAM)
    write_place(values, _EVERYONE_NEAR, place_of(me), WHOLE_AREA)
    values[_SHIELD], values[_ENERGY] = me.shield / me.full_shield, me.energy / me.full_energy
    values[_SPEED], values[_DRAINED] = length(velocity_of(me)), is_drained(rules, me)
    values[_INVULNERABLE], values[_JUST_SHOT] = tick < me.safe_until, tick < me.shot_until
    values[_TEAM], values[_SQUAD], values[_SEAT] = me.team, me.squad, me.index - me.squad_start
    values[_TIME], values[_POINTS_HELD] = tick / TICKS_PER_SECOND, team.points
    values[SCALE], values[_VISION], values[_RANGE] = 1.0, rules.vision, rules.weapon_range


@kernel
def sense_belt(values: Floats, belt: Belt, me: Ship, team: Team) -> None:
    """Write the senses about asteroids, landmarks and other fixed places."""
    values[_COLLISION_AHEAD] = me.obstacle != NOTHING
    values[_POINT_SHARE] = team.points / max(len(belt.points), 1)
    _write_landmark(values, _GENERATOR, belt.generators, me.generator)
    _write_landmark(values, _ENEMY_POINT, belt.points, me.enemy_point)
    _write_landmark(values, _FREE_POINT, belt.points, me.free_point)
    _write_landmark(values, _MY_POINT, belt.points, me.own_point)
    write_place(values, _MY_BASE, place_of(team), NONE)
    write_place(values, _CENTRE, (0.0, 0.0, 0.0), NONE)
    write_place(values, _RANDOM_POINT, (me.random_x, me.random_y, me.random_z), NONE)


@kernel
def sense_ships(values: Floats, rules: Rules, me: Ship, team: Team, view: Table[ShipSnapshot]) -> None:
    """Write the senses about the ships in view."""
    here, heading, squared_range = place_of(me), heading_of(me), rules.weapon_range * rules.weapon_range
    nearest, least, enemies, is_ahead = NOTHING, math.inf, 0, False
    for index in range(me.seen):
        offset, is_enemy = minus(place_of(view[index]), here), view[index].team != me.team
        gap, ahead = dot(offset, offset), dot(offset, heading)
        enemies += int(is_enemy)
        is_ahead |= is_enemy & (gap <= squared_range) & (ahead * abs(ahead) >= _AHEAD * gap)
        gap += _EXCLUDED * (1 - int(is_enemy))
        nearest, least = index if gap < least else nearest, min(gap, least)
    values[_ENEMIES], values[_ALLIES], values[_ENEMY_AHEAD] = enemies, me.seen - enemies, is_ahead
    _write_ship(values, _NEAREST_ENEMY, view, nearest if enemies > 0 else NOTHING)
    if team.reads_others:
        _sense_others(values, me, view)
    if team.reads_sights:
        _sense_sights(values, rules, me, view)


@kernel
def _sense_others(values: Floats, me: Ship, view: Table[ShipSnapshot]) -> None:
    """Write nearestAlly and weakestEnemy. Among equally weak enemies, the nearest is chosen."""
    ally = weakest = NOTHING
    to_ally = to_weakest = least_health = math.inf
    for index in range(me.seen):
        snapshot = view[index]
        gap = vectors.distance_sq(place_of(snapshot), place_of(me))
        if (snapshot.team == me.team) & (gap < to_ally):
            ally, to_ally = index, gap
        is_weaker = (snapshot.health < least_health) | (snapshot.health == least_health) & (gap < to_weakest)
        if (snapshot.team != me.team) & is_weaker:
            weakest, to_weakest, least_health = index, gap, snapshot.health
    _write_ship(values, _NEAREST_ALLY, view, ally)
    _write_ship(values, _WEAKEST_ENEMY, view, weakest)


@kernel
def _sense_sights(values: Floats, rules: Rules, me: Ship, view: Table[ShipSnapshot]) -> None:
    shot, flight = scaled(heading_of(me), rules.weapon_range), rules.weapon_range / rules.bullet_speed
    enemy_hit = ally_hit = vectors.NEVER
    for index in range(me.seen):
        snapshot = view[index]
        time = vectors.time_of_impact(
            minus(place_of(snapshot), place_of(me)), along(shot, velocity_of(snapshot), -flight), _NEAR_MISS
        )
        if time < vectors.NEVER and snapshot.team == me.team:
            ally_hit = min(ally_hit, time)
        elif time < vectors.NEVER:
            enemy_hit = min(enemy_hit, time)
    values[_ENEMY_IN_SIGHTS], values[_ALLY_IN_SIGHTS] = enemy_hit < vectors.NEVER, ally_hit < enemy_hit


@kernel
def follow_entities(
    values: Floats, code: Bytecode, program: int, me: Ship, view: Table[ShipSnapshot]
) -> None:
    """Update the ships that the bot holds in variables. Each is known only while it is in view."""
    update_entities(code, program, values, _locate, (view, me.seen), False)


@kernel
def _locate(seen: tuple[Table[ShipSnapshot], int], values: Floats, slot: int) -> vectors.Vector:
    (view, count), entity = seen, int(values[slot + ID])
    if entity < 0:  # an audience, such as myTeam
        return values[slot], values[slot + 1], values[slot + 2]
    found = find_entity(view, count, entity)
    if found != NOTHING:
        return place_of(view[found])
    return (values[SELF], values[SELF + 1], values[SELF + 2]) if entity == values[SELF + ID] else _MISSING


@kernel
def find_entity(view: Table[ShipSnapshot], count: int, entity: int) -> int:
    """The row of an entity among the first `count` of the view, or NOTHING."""
    seen = find_ship(view, count, entity % LIFE_STRIDE)
    return seen if seen != NOTHING and view[seen].life == entity // LIFE_STRIDE else NOTHING


@kernel
def _write_landmark(values: Floats, slot: int, landmarks: Table[Landmark], index: int) -> None:
    write_place(values, slot, _MISSING if index == NOTHING else place_of(landmarks[index]), NONE)


@kernel
def _write_ship(values: Floats, slot: int, view: Table[ShipSnapshot], index: int) -> None:
    if index == NOTHING:
        write_place(values, slot, _MISSING, NONE)
    else:
        write_place(values, slot, place_of(view[index]), view[index].ship + LIFE_STRIDE * view[index].life)
