"""Setting a match up, and putting a bot at its base."""

from fieldcraft.brains.vm.format import ID, NONE, ORIGIN_X, ORIGIN_Y, PER_UNIT, SCALE, SELF
from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index, split_key, uniform
from fieldcraft.games.ctf.sim.actions import IDLE
from fieldcraft.games.ctf.sim.grid import list_living
from fieldcraft.games.ctf.sim.movement import list_for_sweep
from fieldcraft.games.ctf.sim.state import NOWHERE, BotState, Team, World
from fieldcraft.games.ctf.sim.targets import pick_random_point
from fieldcraft.games.kit.state import NOBODY

_SPAWN_TRIES = 50  # to find a free place; bots that still overlap separate when play begins
_SPAWN_SCATTER = 0.1  # cells from the centre of a cell, which keeps within any wall margin


@kernel
def set_up(world: World) -> None:
    """Initialize a world whose tables are all zero, except for the teams, the flags and the random key."""
    progress = world.progress[0]
    progress.begun = True
    progress.winner = progress.waiting_for = NOBODY
    progress.force_decisions = True
    for number in range(2):
        team = world.teams[number]
        team.alive, team.knows_flag = team.end - team.first, world.rules[0].flag_known
        for index in range(team.first, team.end):
            me = world.bots[index]
            me.index, me.team, me.key = index, number, split_key(progress.key, index)
            spawn(world, team, me)
            _start_brain(world, team, me)
    list_living(world)
    list_for_sweep(world)


@kernel
def spawn(world: World, team: Team, me: BotState) -> None:
    """Bring a bot to life near its base, with no order, facing the enemy's base."""
    me.handedness = 1.0 if uniform(me) < 0.5 else -1.0
    me.order, me.action, me.target = NONE, IDLE, NONE
    me.cell = me.landmark = me.spot = NOWHERE
    me.fire_target = me.target_bot = NOBODY
    me.nearest_enemy = me.nearest_ally = me.random_enemy = me.random_ally = NOBODY
    me.move_x = me.move_y = me.look_x = me.look_y = me.step_x = me.step_y = 0.0
    me.ready_at = me.hurt_until = me.alert_until = me.flash_until = me.blocked_ticks = 0
    me.arrived = False
    _find_free_place(world, team, me)
    enemies = world.teams[1 - me.team]
    me.face_x, me.face_y = unit(enemies.base_x - me.x, enemies.base_y - me.y)
    me.alive, me.health = True, 1.0
    pick_random_point(world.level, me)


@kernel
def _find_free_place(world: World, team: Team, me: BotState) -> None:
    spawns, width = world.level.spawns, world.level.clearance.shape[1]
    end = team.end if world.progress[0].tick > 0 else me.index  # at the start, the rest have yet to spawn
    for _ in range(_SPAWN_TRIES):
        row, column = divmod(spawns[me.team, random_index(me, spawns.shape[1])], width)
        me.x = column + 0.5 + _SPAWN_SCATTER * (2 * uniform(me) - 1)
        me.y = row + 0.5 + _SPAWN_SCATTER * (2 * uniform(me) - 1)
        is_free = True
        for index in range(team.first, end):
            ally = world.bots[index]
            is_free &= (length(ally.x - me.x, ally.y - me.y) >= world.rules[0].diameter) | (not ally.alive)
        if is_free:
            break


@kernel
def _start_brain(world: World, team: Team, me: BotState) -> None:
    rules, memory = world.rules[0], memory_of(world.pool, me.index)
    reset_agent(world.bytecode, memory, me.team)
    memory.agent[0].key = split_key(me.key, 0)
    memory.agent[0].next_ally = me.index + 1 if me.index + 1 < team.end else team.first
    memory.values[SCALE], memory.values[SELF + ID] = 1 / rules.diameter, me.index
    frame = world.bytecode.headers[me.team].frame
    if frame != NONE:
        memory.values[frame + ORIGIN_X], memory.values[frame + ORIGIN_Y] = rules.origin_x, rules.origin_y
        memory.values[frame + PER_UNIT] = 1 / rules.cell_size
