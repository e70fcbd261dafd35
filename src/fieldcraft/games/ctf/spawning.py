"""Setting a match up."""

from fieldcraft.brains.vm.format import ID, NONE, SCALE, SELF
from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index, split_key, uniform
from fieldcraft.games.ctf.behaviours import IDLE
from fieldcraft.games.ctf.state import NOWHERE, Fighter, Team, World
from fieldcraft.games.ctf.targets import draw_point
from fieldcraft.games.kit.state import NOBODY

_TRIES = 50  # to find a bot a place of its own; bodies that still overlap part when play begins
_SCATTER = 0.1  # cells from the centre of a cell, which keeps within any wall margin


@kernel
def set_up(world: World) -> None:
    """Fill in a world whose tables are zero but for the teams and the match's key."""
    progress, rules = world.progress[0], world.rules[0]
    progress.begun = True
    progress.flag_x, progress.flag_y = rules.flag_x, rules.flag_y
    progress.carrier, progress.winner, progress.waiting_for, progress.upheaval = NOBODY, NOBODY, NOBODY, True
    for number in range(2):
        team = world.teams[number]
        team.alive, team.knows_flag = team.end - team.first, rules.flag_known
        for index in range(team.first, team.end):
            me = world.bots[index]
            me.index, me.team, me.key = index, number, split_key(progress.key, index)
            world.by_x[index] = index
            _enlist(me)
            _place(world, team, me)
            draw_point(world.board, me)
            memory = memory_of(world.pool, index)
            reset_agent(world.bytecode, memory, number)
            memory.agent[0].key = split_key(me.key, 0)
            memory.values[SCALE], memory.values[SELF + ID] = 1 / rules.diameter, index


@kernel
def _enlist(me: Fighter) -> None:
    me.alive, me.health, me.handedness = True, 1.0, 1.0 if uniform(me) < 0.5 else -1.0
    me.rule, me.behaviour, me.target = NONE, IDLE, NONE
    me.cell = me.landmark = me.post = NOWHERE
    me.foe = me.quarry = me.nearest_enemy = me.nearest_ally = me.random_enemy = me.random_ally = NOBODY


@kernel
def _place(world: World, team: Team, me: Fighter) -> None:
    """Somewhere near the base, facing the other one."""
    spawns = world.board.spawns
    for _ in range(_TRIES):
        row, column = divmod(spawns[me.team, random_index(me, spawns.shape[1])], world.board.legroom.shape[1])
        me.x = column + 0.5 + _SCATTER * (2 * uniform(me) - 1)
        me.y = row + 0.5 + _SCATTER * (2 * uniform(me) - 1)
        is_free = True
        for index in range(team.first, me.index):
            is_free &= (
                length(world.bots[index].x - me.x, world.bots[index].y - me.y) >= world.rules[0].diameter
            )
        if is_free:
            break
    enemies = world.teams[1 - me.team]
    me.face_x, me.face_y = unit(enemies.base_x - me.x, enemies.base_y - me.y)
