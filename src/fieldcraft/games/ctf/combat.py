"""Shots. All are fired before any wound tells, so two bots can kill each other."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf.perception import MEMORY
from fieldcraft.games.ctf.state import DEATH, HIT, SHOT, Fighter, Rules, World
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.visibility import grid_line_of_sight

_AIM_COS = 0.94  # a bot fires within 20 degrees of where it faces
_DEAD = 1e-9  # health; ten wounds of 0.1 do not quite add up to 1


@kernel
def resolve_shots(world: World) -> None:
    progress, has_casualties = world.progress[0], False
    for me in world.bots:
        if me.alive & (me.foe != NOBODY) & (progress.tick >= me.ready_at):
            _shoot(world, me, world.bots[me.foe])
    for me in world.bots:
        if me.wounds > 0:
            me.health, me.wounds, me.triggered = me.health - me.wounds, 0.0, True
            log_event(world.events, progress, HIT, me.index, NOBODY, 0)
            has_casualties |= me.health <= _DEAD
    for index in range(len(world.bots) if has_casualties else 0):
        me = world.bots[index]
        if me.alive and me.health <= _DEAD:
            me.health, me.alive, progress.upheaval = 0.0, False, True
            world.teams[me.team].alive -= 1
            log_event(world.events, progress, DEATH, me.index, NOBODY, 0)


@kernel
def hit_chance(rules: Rules, distance: float, own_speed: float, victim_speed: float) -> float:
    chance = rules.accuracy * (1 - rules.range_penalty * distance / rules.weapon_range)
    chance *= 1 - rules.moving_penalty * min(own_speed / rules.speed, 1.0)
    return chance * (1 - rules.dodging_penalty * min(victim_speed / rules.speed, 1.0))


@kernel
def _shoot(world: World, me: Fighter, foe: Fighter) -> None:
    rules, tick = world.rules[0], world.progress[0].tick
    dx, dy = foe.x - me.x, foe.y - me.y
    distance = length(dx, dy)
    me.masked = False
    if distance > rules.weapon_range or dx * me.face_x + dy * me.face_y < _AIM_COS * distance:
        return
    victim = _first_in_line(world.bots, me, foe, rules.diameter / 2)
    me.masked = victim.team == me.team
    if me.masked or not grid_line_of_sight(world.board.sight, me.x, me.y, victim.x, victim.y):
        return

    world.teams[me.team].shots += 1
    log_event(world.events, world.progress[0], SHOT, me.index, foe.index, 0)
    me.ready_at, me.flash_until = tick + rules.reload, tick + 1 + MEMORY
    enemies = world.teams[1 - me.team]
    for index in range(enemies.first, enemies.end):
        listener = world.bots[index]
        dx, dy = listener.x - me.x, listener.y - me.y
        is_heard = dx * dx + dy * dy <= rules.hearing * rules.hearing
        listener.alert_until = max(listener.alert_until, me.flash_until * int(is_heard))

    distance = length(victim.x - me.x, victim.y - me.y)
    if uniform(me) < hit_chance(
        rules, distance, length(me.step_x, me.step_y), length(victim.step_x, victim.step_y)
    ):
        world.teams[me.team].hits += 1
        victim.wounds += rules.damage
        victim.hurt_until = me.flash_until
        victim.threat_x, victim.threat_y = me.x, me.y


@kernel
def _first_in_line(bots: Table[Fighter], me: Fighter, foe: Fighter, radius: float) -> Fighter:
    """The first body that a shot at `foe` would meet."""
    dx, dy = foe.x - me.x, foe.y - me.y
    squared = dx * dx + dy * dy
    first, least = foe.index, squared
    for other in bots:
        ahead = (other.x - me.x) * dx + (other.y - me.y) * dy
        aside = (other.x - me.x) * dy - (other.y - me.y) * dx
        if other.alive & (ahead > 0) & (ahead < least) & (aside * aside < radius * radius * squared):
            first, least = other.index, ahead
    return bots[first]
