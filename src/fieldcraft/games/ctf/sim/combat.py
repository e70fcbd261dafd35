"""Shooting, damage and death."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf.sim.perception import ALERT_TICKS, hear_shot
from fieldcraft.games.ctf.sim.state import DEATH, HIT, SHOT, BotState, Rules, World
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.nav_grid import grid_line_of_sight

_AIM_COS = 0.94  # a bot fires within 20 degrees of where it faces
_DEAD = 1e-9  # the health at which a bot dies; ten hits of 0.1 do not quite add up to 1


@kernel
def resolve_shots(world: World) -> None:
    """Fire all shots before applying any damage, so that two bots can kill each other."""
    progress, has_casualties = world.progress[0], False
    for me in world.bots:
        if me.alive & (me.fire_target != NOBODY) & (progress.tick >= me.ready_at):
            _shoot(world, me, world.bots[me.fire_target])
    for me in world.bots:
        if me.pending_damage > 0:
            me.health -= me.pending_damage
            me.pending_damage = 0.0
            me.triggered = True
            log_event(world.events, progress, HIT, me.index, NOBODY, 0)
            has_casualties |= me.health <= _DEAD
    for index in range(len(world.bots) if has_casualties else 0):
        me = world.bots[index]
        if me.alive and me.health <= _DEAD:
            me.health, me.alive = 0.0, False
            progress.force_decisions = True
            world.teams[me.team].alive -= 1
            log_event(world.events, progress, DEATH, me.index, NOBODY, 0)


@kernel
def _hit_chance(rules: Rules, distance: float, own_speed: float, victim_speed: float) -> float:
    chance = rules.accuracy * (1 - rules.range_penalty * distance / rules.weapon_range)
    chance *= 1 - rules.moving_penalty * min(own_speed / rules.speed, 1.0)
    return chance * (1 - rules.dodging_penalty * min(victim_speed / rules.speed, 1.0))


@kernel
def _shoot(world: World, me: BotState, enemy: BotState) -> None:
    rules, tick = world.rules[0], world.progress[0].tick
    dx, dy = enemy.x - me.x, enemy.y - me.y
    distance = length(dx, dy)
    me.ally_in_line = False
    if distance > rules.weapon_range or dx * me.face_x + dy * me.face_y < _AIM_COS * distance:
        return
    victim = _first_in_line(world.bots, me, enemy, rules.diameter / 2)
    me.ally_in_line = victim.team == me.team
    if me.ally_in_line or not grid_line_of_sight(world.level.sight, me.x, me.y, victim.x, victim.y):
        return

    world.teams[me.team].shots += 1
    log_event(world.events, world.progress[0], SHOT, me.index, enemy.index, 0)
    me.ready_at = tick + rules.reload
    me.flash_until = tick + 1 + ALERT_TICKS
    hear_shot(world, me)

    distance = length(victim.x - me.x, victim.y - me.y)
    own_speed, victim_speed = length(me.step_x, me.step_y), length(victim.step_x, victim.step_y)
    if uniform(me) < _hit_chance(rules, distance, own_speed, victim_speed):
        world.teams[me.team].hits += 1
        victim.pending_damage += rules.damage
        victim.hurt_until = me.flash_until
        victim.threat_x, victim.threat_y = me.x, me.y


@kernel
def _first_in_line(bots: Table[BotState], me: BotState, enemy: BotState, radius: float) -> BotState:
    """The first body that a shot at `enemy` would meet."""
    dx, dy = enemy.x - me.x, enemy.y - me.y
    squared = dx * dx + dy * dy
    first, least = enemy.index, squared
    for other in bots:
        ahead = (other.x - me.x) * dx + (other.y - me.y) * dy
        aside = (other.x - me.x) * dy - (other.y - me.y) * dx
        if other.alive & (ahead > 0) & (ahead < least) & (aside * aside < radius * radius * squared):
            first, least = other.index, ahead
    return bots[first]
