"""Aiming and shooting. Every shot hits, so a fight goes to whoever is ready first."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.games.ctf.sim.combat import apply_damage, fire, hit, is_aimed_at, victim_of_shot
from fieldcraft.games.ctf.sim.grid import living_bots, update_grid
from fieldcraft.games.ctf.sim.state import BotState, World
from fieldcraft.games.ctf.sim.two_flags.senses import make_noise
from fieldcraft.games.ctf.sim.two_flags_state import TwoFlagsRules
from fieldcraft.games.kit.state import NOBODY

_STEADY_COS = 0.985  # a bot whose facing changes by over 10 degrees in a tick is turning


@kernel
def aim_and_shoot(world: World) -> None:
    """Fire all shots before applying any damage, so that two bots can kill each other."""
    update_grid(world)
    hits = world.teams[0].hits + world.teams[1].hits
    for index in living_bots(world).indices:
        _aim(world, world.bots[index])
    if world.teams[0].hits + world.teams[1].hits > hits:
        apply_damage(world)


@kernel
def _aim(world: World, me: BotState) -> None:
    """Count down while an enemy is in the sights. Otherwise, fall a tick at a time to the stance's delay."""
    rules, own = world.two_flags.rules[0], world.two_flags.bots[me.index]
    delay = _aiming_delay(rules, me, own.face_x * me.face_x + own.face_y * me.face_y < _STEADY_COS)
    own.face_x, own.face_y = me.face_x, me.face_y
    own.aim_left = max(own.aim_left - 1, 0)
    was_aiming = own.is_aiming
    own.is_aiming = me.fire_target != NOBODY and is_aimed_at(world.rules[0], me, world.bots[me.fire_target])
    if not own.is_aiming:
        own.aim_left = max(own.aim_left, delay)
        me.ally_in_line = False
    elif not was_aiming and own.aim_left >= rules.aim_standing:  # a bot that stood ready has no spread
        own.aim_left += random_index(me, rules.aim_spread + 1)
    if own.is_aiming and own.aim_left == 0 and world.progress[0].tick >= me.ready_at:
        enemy = world.bots[me.fire_target]
        victim = victim_of_shot(world, me, enemy, length(enemy.x - me.x, enemy.y - me.y))
        if victim != NOBODY:
            fire(world, me, enemy)
            hit(world, me, world.bots[victim])
            make_noise(world, me, world.rules[0].hearing)
            own.aim_left, own.is_aiming = delay, False


@kernel
def _aiming_delay(rules: TwoFlagsRules, me: BotState, is_turning: bool) -> int:
    if me.move_x != 0 or me.move_y != 0:
        return rules.aim_walking if me.walks_ready else rules.aim_running
    return rules.aim_walking if is_turning else rules.aim_standing
