"""Shooting, damage and death."""

from fieldcraft.brains.vm.teams import leave_team
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.games.ctf.sim.grid import (
    EITHER_TEAM,
    bots_near,
    has_grid,
    list_living,
    living_bots,
    update_grid,
)
from fieldcraft.games.ctf.sim.perception import ALERT_TICKS, hear_shot
from fieldcraft.games.ctf.sim.state import DEATH, HIT, NOWHERE, SHOT, BotState, Rules, World
from fieldcraft.games.ctf.sim.targets import set_spot
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.nav_grid import grid_line_of_sight

_AIM_COS = 0.94  # a bot fires within 20 degrees of where it faces
_FIRST_STRETCH = 2.0  # diameters of a line of fire that are searched first
_DEAD = 1e-9  # the health at which a bot dies; ten hits of 0.1 do not quite add up to 1


@kernel
def resolve_shots(world: World) -> None:
    """Fire all shots before applying any damage, so that two bots can kill each other."""
    update_grid(world)
    hits = world.teams[0].hits + world.teams[1].hits
    for index in living_bots(world).indices:
        me = world.bots[index]
        if (me.fire_target != NOBODY) & (world.progress[0].tick >= me.ready_at):
            _shoot(world, me, world.bots[me.fire_target])
    if world.teams[0].hits + world.teams[1].hits > hits:
        apply_damage(world)


@kernel
def apply_damage(world: World) -> None:
    """Subtract this tick's hits from each bot's health, and remove the dead."""
    progress, has_casualties = world.progress[0], False
    for me in world.bots:
        if me.pending_damage > 0:
            me.health -= me.pending_damage
            me.pending_damage = 0.0
            me.triggered = True
            log_event(world.events, progress, HIT, me.index, NOBODY, 0)
            has_casualties |= me.health <= _DEAD
    if not has_casualties:
        return
    for me in world.bots:
        if me.alive and me.health <= _DEAD:
            me.health, me.alive = 0.0, False
            set_spot(world, me, NOWHERE)
            leave_team(world.bytecode, world.pool, me.index)
            progress.force_decisions = True
            world.teams[me.team].alive -= 1
            log_event(world.events, progress, DEATH, me.index, NOBODY, 0)
    list_living(world)


@kernel
def _hit_chance(rules: Rules, distance: float, own_speed: float, victim_speed: float) -> float:
    chance = rules.accuracy * (1 - rules.range_penalty * distance / rules.weapon_range)
    chance *= 1 - rules.moving_penalty * min(own_speed / rules.speed, 1.0)
    return chance * (1 - rules.dodging_penalty * min(victim_speed / rules.speed, 1.0))


@kernel
def _shoot(world: World, me: BotState, enemy: BotState) -> None:
    me.ally_in_line = False
    if not is_aimed_at(world.rules[0], me, enemy):
        return
    index = victim_of_shot(world, me, enemy, length(enemy.x - me.x, enemy.y - me.y))
    if index != NOBODY:
        fire(world, me, enemy)
        victim = world.bots[index]
        distance = length(victim.x - me.x, victim.y - me.y)
        own_speed, victim_speed = length(me.step_x, me.step_y), length(victim.step_x, victim.step_y)
        if uniform(me) < _hit_chance(world.rules[0], distance, own_speed, victim_speed):
            hit(world, me, victim)


@kernel
def is_aimed_at(rules: Rules, me: BotState, enemy: BotState) -> bool:
    """Whether an enemy is in range and in front of the bot."""
    dx, dy = enemy.x - me.x, enemy.y - me.y
    distance = length(dx, dy)
    return distance <= rules.weapon_range and dx * me.face_x + dy * me.face_y >= _AIM_COS * distance


@kernel
def victim_of_shot(world: World, me: BotState, enemy: BotState, distance: float) -> int:
    """The enemy that a shot at `enemy` would meet first, or NOBODY if an ally or a wall is in the way."""
    if has_grid(world) and _is_still_blocked(world, me, enemy, distance):
        me.ally_in_line = True
        return NOBODY
    victim = _first_in_line(world, me, enemy, distance)
    me.blocker = victim.index
    me.ally_in_line = victim.team == me.team
    if me.ally_in_line or not grid_line_of_sight(world.level.sight, me.x, me.y, victim.x, victim.y):
        return NOBODY
    return victim.index


@kernel
def fire(world: World, me: BotState, enemy: BotState) -> None:
    """Count a shot, start reloading, and alert the enemies who hear it."""
    tick = world.progress[0].tick
    world.teams[me.team].shots += 1
    log_event(world.events, world.progress[0], SHOT, me.index, enemy.index, 0)
    me.ready_at = tick + world.rules[0].reload
    me.flash_until = tick + 1 + ALERT_TICKS
    hear_shot(world, me)


@kernel
def hit(world: World, me: BotState, victim: BotState) -> None:
    """Record that the shot which `me` has just fired hits. `apply_damage` makes it count."""
    world.teams[me.team].hits += 1
    victim.pending_damage += world.rules[0].damage
    victim.hurt_until = me.flash_until
    victim.threat_x, victim.threat_y = me.x, me.y


@kernel
def _is_still_blocked(world: World, me: BotState, enemy: BotState, distance: float) -> bool:
    """Whether the ally that blocked the last shot is still in line, with no enemy as near."""
    ally, radius = world.bots[me.blocker], world.rules[0].diameter / 2
    dx, dy = enemy.x - me.x, enemy.y - me.y
    ahead, aside = (ally.x - me.x) * dx + (ally.y - me.y) * dy, (ally.x - me.x) * dy - (ally.y - me.y) * dx
    squared = dx * dx + dy * dy
    if not (
        ally.alive
        and ally.team == me.team
        and 0 < ahead < squared
        and aside * aside < radius * radius * squared
    ):
        return False
    return len(bots_near(world, 1 - me.team, me.x, me.y, length(ahead / distance, radius)).indices) == 0


@kernel
def _first_in_line(world: World, me: BotState, enemy: BotState, distance: float) -> BotState:
    """The first body that a shot at `enemy` would meet. The search works outwards from the shooter."""
    diameter, dx, dy = world.rules[0].diameter, enemy.x - me.x, enemy.y - me.y
    radius, squared = diameter / 2, dx * dx + dy * dy
    first, least = enemy.index, squared
    stretch = _FIRST_STRETCH * diameter
    start, end = 0.0, stretch / max(distance, stretch) if has_grid(world) else 1.0  # as shares of the line
    while True:
        middle, reach = (start + end) / 2, length((end - start) / 2 * distance, radius)
        for index in bots_near(world, EITHER_TEAM, me.x + middle * dx, me.y + middle * dy, reach).indices:
            other = world.bots[index]
            ahead = (other.x - me.x) * dx + (other.y - me.y) * dy
            aside = (other.x - me.x) * dy - (other.y - me.y) * dx
            is_in_line = (ahead > 0) & (ahead <= end * squared) & (aside * aside < radius * radius * squared)
            if is_in_line & (ahead < least):
                first, least = other.index, ahead
        if least <= end * squared:
            return world.bots[first]
        start, end = end, min(2 * end, 1.0)
