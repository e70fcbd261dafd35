"""The game loop: spawning the bots, and the order of the steps in a tick."""

from fieldcraft.brains.vm.format import ID, NONE, ORIGIN_X, ORIGIN_Y, PER_UNIT, SCALE, SELF
from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.pointers import call_back
from fieldcraft.core.random_numbers import random_index, split_key, uniform
from fieldcraft.games.ctf.sim.actions import IDLE, run_actions
from fieldcraft.games.ctf.sim.combat import resolve_shots
from fieldcraft.games.ctf.sim.decisions import decide
from fieldcraft.games.ctf.sim.flag import end_tick, update_flag
from fieldcraft.games.ctf.sim.grid import list_living, update_grid
from fieldcraft.games.ctf.sim.movement import move
from fieldcraft.games.ctf.sim.perception import perceive
from fieldcraft.games.ctf.sim.state import NOWHERE, OBSERVE, STEER, BotState, Team, World
from fieldcraft.games.ctf.sim.targets import pick_random_point
from fieldcraft.games.kit.state import NOBODY, PLAYING

_SPAWN_TRIES = 50  # to find a free place; bots that still overlap separate when play begins
_SPAWN_SCATTER = 0.1  # cells from the centre of a cell, which keeps within any wall margin


@kernel
def tick(world: World) -> bool:
    """Play one tick. All bots sense, then all decide, then all effects resolve, so their order is fair.

    Returns False if it has paused to ask a Python controller. The next call resumes the same tick.
    """
    if world.progress[0].waiting_for == NOBODY:
        update_grid(world)
        perceive(world)
        _run_tactical_phase(world, OBSERVE)
    if not decide(world):
        return False
    world.progress[0].bot_ticks += world.teams[0].alive + world.teams[1].alive
    _run_tactical_phase(world, STEER)
    run_actions(world)
    move(world)
    resolve_shots(world)
    update_flag(world)
    end_tick(world)
    return True


@entry_point
def advance(world: World, until: int) -> int:
    """Play until tick `until` or the end. Returns the bot whose controller must be asked, or NOBODY."""
    progress = world.progress[0]
    if not progress.begun:
        _set_up(world)
    while progress.tick < until and progress.ending == PLAYING and tick(world):
        pass
    return progress.waiting_for


@kernel
def _set_up(world: World) -> None:
    """Initialize a world whose tables are all zero, except for the teams and the match's random key."""
    progress, rules = world.progress[0], world.rules[0]
    progress.begun = True
    progress.flag_x, progress.flag_y = rules.flag_x, rules.flag_y
    progress.carrier = progress.winner = progress.waiting_for = NOBODY
    progress.force_decisions = True
    for number in range(2):
        team = world.teams[number]
        team.alive, team.knows_flag = team.end - team.first, rules.flag_known
        for index in range(team.first, team.end):
            me = world.bots[index]
            me.index, me.team, me.key = index, number, split_key(progress.key, index)
            world.by_x[index].bot = index
            _reset_bot(me)
            _spawn(world, team, me)
            pick_random_point(world.level, me)
            _start_brain(world, team, me)
    progress.swept = len(world.bots)
    list_living(world)


@kernel
def _run_tactical_phase(world: World, phase: int) -> None:
    if world.tactical_phase.function != 0:
        call_back(world.tactical_phase, phase, 0, 0)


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


@kernel
def _reset_bot(me: BotState) -> None:
    me.alive, me.health = True, 1.0
    me.handedness = 1.0 if uniform(me) < 0.5 else -1.0
    me.order, me.action, me.target = NONE, IDLE, NONE
    me.cell = me.landmark = me.spot = NOWHERE
    me.fire_target = me.target_bot = NOBODY
    me.nearest_enemy = me.nearest_ally = me.random_enemy = me.random_ally = NOBODY


@kernel
def _spawn(world: World, team: Team, me: BotState) -> None:
    """Put a bot at a random free place near its base, facing the enemy's base."""
    spawns, width = world.level.spawns, world.level.clearance.shape[1]
    for _ in range(_SPAWN_TRIES):
        row, column = divmod(spawns[me.team, random_index(me, spawns.shape[1])], width)
        me.x = column + 0.5 + _SPAWN_SCATTER * (2 * uniform(me) - 1)
        me.y = row + 0.5 + _SPAWN_SCATTER * (2 * uniform(me) - 1)
        is_free = True
        for index in range(team.first, me.index):
            ally = world.bots[index]
            is_free &= length(ally.x - me.x, ally.y - me.y) >= world.rules[0].diameter
        if is_free:
            break
    enemies = world.teams[1 - me.team]
    me.face_x, me.face_y = unit(enemies.base_x - me.x, enemies.base_y - me.y)
