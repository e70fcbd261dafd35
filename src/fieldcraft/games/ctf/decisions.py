"""Consulting a bot's brain when a trigger fires, and taking up the order that it gives."""

from fieldcraft.brains.vm.format import FIRST_SENSE, ID, NONE, PLACE_SIZE, SOURCE, TARGET, AgentMemory
from fieldcraft.brains.vm.interpreter import finish_action, memory_of
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.games.ctf.senses import read_senses
from fieldcraft.games.ctf.state import NOWHERE, Fighter, World
from fieldcraft.games.ctf.targets import (
    bot_meant,
    draw_bot,
    draw_point,
    place_meant,
    post_meant,
)
from fieldcraft.games.ctf.teamwork import needs_ranking, pass_messages, take_ranks
from fieldcraft.games.ctf.vocabulary import (
    ATTACK,
    CAMP,
    CURRENT_POINT,
    DEFEND,
    LAYOUT,
    OWN_TARGET,
    RANDOM_ALLY,
    RANDOM_ENEMY,
    RANDOM_POINT,
    TARGET_COUNT,
    TARGETS,
)
from fieldcraft.games.kit.commands import HUMAN, PROGRAM, pauses_for, run_controller
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

_CHANGE_OF_MIND = 0.3  # the chance that a trigger moves randomPoint (Morris, section 4.3.2)
_ORDER = LAYOUT.order_slot(0)
_TARGET_OF_PLACE = tuple(map(TARGETS.index, LAYOUT.places))  # in the order of their slots


@kernel
def decide(world: World) -> bool:
    """Returns False if it has stopped to let a Python bot choose; then call it again."""
    progress = world.progress[0]
    now, is_time = progress.tick / TICKS_PER_SECOND, progress.tick % TICKS_PER_SECOND == 0
    for index in range(max(progress.waiting_for, 0), len(world.bots)):
        me = world.bots[index]
        is_prompted = world.rules[0].all_triggers & (me.prompted | is_time)
        is_due = me.triggered | is_prompted | (now >= world.pool.agents[index][0].wake_at)
        if me.alive & is_due & (me.controller != HUMAN):
            memory = memory_of(world.pool, index)
            if progress.waiting_for != index:
                _brief(world, me, memory)
            if pauses_for(progress, me.controller, index):
                return False
            run_controller(me.controller, world.bytecode, memory, world.commands[index], now)
            _adopt(world, me, memory)
        me.triggered = me.prompted = False
    pass_messages(world, now)
    return True


@kernel
def _brief(world: World, me: Fighter, memory: AgentMemory) -> None:
    """Tell the brain how its order went, and what the bot knows. Ranks need all of its team's senses."""
    is_done = me.behaviour != ATTACK or (me.quarry == NOBODY and me.nearest_enemy == NOBODY)
    if me.arrived and is_done and me.behaviour != CAMP and me.behaviour != DEFEND:
        finish_action(memory, 0, True)
    _refresh_targets(world, me)
    team, is_ranking = world.teams[me.team], needs_ranking(world, me.team)
    for index in range(team.first if is_ranking else me.index, team.end if is_ranking else me.index + 1):
        if world.bots[index].alive:
            read_senses(world, world.bots[index], world.pool.values[index])
    take_ranks(world, me, is_ranking)


@kernel
def _refresh_targets(world: World, me: Fighter) -> None:
    """Random targets that are in use stay as they are; the rest are drawn afresh."""
    allies, needs = world.teams[me.team], world.needs
    if me.target == RANDOM_POINT and (me.arrived or (me.triggered and uniform(me) < _CHANGE_OF_MIND)):
        draw_point(world.board, me)
        me.goal_x, me.goal_y, me.arrived, me.reaim_at = me.random_x, me.random_y, False, 0
    if needs[me.team, RANDOM_ENEMY] and (
        me.target != RANDOM_ENEMY or bot_meant(world, me, RANDOM_ENEMY) == NOBODY
    ):
        me.random_enemy = draw_bot(world.bots, world.teams[1 - me.team], me)
    if needs[me.team, RANDOM_ALLY] and (
        me.target != RANDOM_ALLY or bot_meant(world, me, RANDOM_ALLY) == NOBODY
    ):
        me.random_ally = draw_bot(world.bots, allies, me)


@kernel
def _adopt(world: World, me: Fighter, memory: AgentMemory) -> None:
    """With no order, a bot stays where it is, and fights or not as it did before."""
    channel, values = memory.channels[0], memory.values
    node = channel.node if me.controller == PROGRAM else int(world.commands[me.index][0].running_number)
    target = CURRENT_POINT
    if node != NONE:
        me.behaviour, target = channel.action, _target_named(memory)
    if node == me.rule and target == me.target == CURRENT_POINT:
        return
    if node != me.rule and target == me.target:  # a different rule makes a choice of its own
        if target == RANDOM_ENEMY:
            me.random_enemy = draw_bot(world.bots, world.teams[1 - me.team], me)
        elif target == RANDOM_ALLY:
            me.random_ally = draw_bot(world.bots, world.teams[me.team], me)

    if target == OWN_TARGET:
        quarry, landmark = int(values[_ORDER + TARGET + ID]), NOWHERE
        x, y = values[_ORDER + TARGET], values[_ORDER + TARGET + 1]
    else:
        quarry = bot_meant(world, me, target)
        x, y, landmark = place_meant(world, me, target)
    has_moved = target == OWN_TARGET and quarry == NOBODY and (x != me.goal_x or y != me.goal_y)
    if quarry != me.quarry or target != me.target or has_moved:
        me.arrived, me.reaim_at = False, 0
        me.sees_quarry = quarry != NOBODY and quarry == me.nearest_enemy
    me.post = post_meant(world, me, target)
    me.rule, me.target, me.quarry, me.goal_x, me.goal_y, me.landmark = node, target, quarry, x, y, landmark


@kernel
def _target_named(memory: AgentMemory) -> int:
    """Which of the game's targets an order is aimed at. `position(nearestEnemy)` is none of them."""
    source = int(memory.values[_ORDER + SOURCE])
    if source < FIRST_SENSE:
        return CURRENT_POINT
    is_whole = memory.values[_ORDER + TARGET + ID] == memory.values[source + ID]
    place = (source - FIRST_SENSE) // PLACE_SIZE
    return _TARGET_OF_PLACE[place] if is_whole and place < TARGET_COUNT else OWN_TARGET
