"""What a bot hears, what its team shares, and the senses that exist only with two flags."""

import math

from fieldcraft.brains.vm.teams import write_place
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf.sim import senses
from fieldcraft.games.ctf.sim.grid import bots_near, living_bots
from fieldcraft.games.ctf.sim.perception import LOOK_EVERY, faces_bot
from fieldcraft.games.ctf.sim.state import BotState, World
from fieldcraft.games.ctf.vocabulary import SNEAK, VOCABULARY
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

_NOISE_TICKS = 3 * TICKS_PER_SECOND  # for which a bot remembers a noise
_SPOTTED_TICKS = 5 * TICKS_PER_SECOND  # for which a team remembers where it saw an enemy

_bindings = Bindings(VOCABULARY)
_MY_FLAG = _bindings.labels("myFlag", "atBase", "carried", "dropped")
_MY_FLAG_POINT = _bindings.sense("myFlagPoint")
_SPOTTED_ENEMY = _bindings.sense("spottedEnemy")
_NOISE = _bindings.sense("noise")
_LEAD = _bindings.sense("lead")
_TIME_LEFT = _bindings.sense("timeLeft")
_NEXT_WAVE = _bindings.sense("nextWave")
_SEEN_BY_ENEMY = _bindings.sense("seenByEnemy")

_AT_BASE, _CARRIED, _DROPPED = range(3)
_MISSING = (math.inf, 0.0, 0.0)


@kernel
def listen_and_share(world: World) -> None:
    """Whenever bots look, they also hear enemies who run, and tell their team whom they see."""
    tick, tables = world.progress[0].tick, world.two_flags
    if tick % LOOK_EVERY != 0:
        return
    for index in living_bots(world).indices:
        me, own = world.bots[index], tables.bots[index]
        if (me.move_x != 0 or me.move_y != 0) and not me.walks_ready and me.action != SNEAK:
            make_noise(world, me, tables.rules[0].footsteps)
        if me.is_seen:
            own.spotted_x, own.spotted_y = me.x, me.y
            own.spotted_until = tick + _SPOTTED_TICKS
    for team in range(2):
        flag = world.flags[team]
        if flag.carrier == NOBODY or world.bots[flag.carrier].is_seen:
            tables.teams[team].flag_x, tables.teams[team].flag_y = flag.x, flag.y


@kernel
def make_noise(world: World, source: BotState, reach: float) -> None:
    """Enemies within `reach` hear where a bot is, through walls too. Of noises in one tick, the nearest."""
    until = world.progress[0].tick + _NOISE_TICKS
    for index in bots_near(world, 1 - source.team, source.x, source.y, reach).indices:
        me, own = world.bots[index], world.two_flags.bots[index]
        dx, dy = source.x - me.x, source.y - me.y
        if dx * dx + dy * dy <= reach * reach and (
            own.noise_until < until or length(dx, dy) < length(own.noise_x - me.x, own.noise_y - me.y)
        ):
            own.noise_x, own.noise_y = source.x, source.y
            own.noise_until = until


@kernel
def write_senses(world: World, me: BotState, values: Floats) -> None:
    """Write the senses of the classic mode, and then those of this one."""
    senses.write_senses(world, me, values)
    tick, tables, flag = world.progress[0].tick, world.two_flags, world.flags[me.team]
    own, team, period = tables.bots[me.index], tables.teams[me.team], world.rules[0].wave_period
    values[_MY_FLAG] = _CARRIED if flag.carrier != NOBODY else _DROPPED if flag.has_moved else _AT_BASE
    write_place(values, _MY_FLAG_POINT, (team.flag_x, team.flag_y, 0.0), NOBODY)
    write_place(
        values, _NOISE, (own.noise_x if tick < own.noise_until else math.inf, own.noise_y, 0.0), NOBODY
    )
    write_place(values, _SPOTTED_ENEMY, _nearest_spotted(world, me), NOBODY)
    values[_LEAD] = team.captures - tables.teams[1 - me.team].captures
    values[_TIME_LEFT] = (world.rules[0].time_limit - tick) / TICKS_PER_SECOND
    values[_NEXT_WAVE] = (period - tick % period) / TICKS_PER_SECOND
    # A bot cannot know that an unseen enemy sees it.
    values[_SEEN_BY_ENEMY] = me.nearest_enemy != NOBODY and faces_bot(
        world.rules[0], world.bots[me.nearest_enemy], me
    )


@kernel
def _nearest_spotted(world: World, me: BotState) -> tuple[float, float, float]:
    nearest, least = _MISSING, math.inf
    for index in living_bots(world, 1 - me.team).indices:
        enemy = world.two_flags.bots[index]
        dx, dy = enemy.spotted_x - me.x, enemy.spotted_y - me.y
        if world.progress[0].tick < enemy.spotted_until and dx * dx + dy * dy < least:
            nearest, least = (enemy.spotted_x, enemy.spotted_y, 0.0), dx * dx + dy * dy
    return nearest
