"""Consulting a bot's brain when a trigger fires, and taking up the order that it gives."""

from fieldcraft.brains.runtime.model import FIRST_SENSE, ID, NONE, PLACE_SIZE, SOURCE, TARGET, Memory
from fieldcraft.brains.runtime.thinking import finish, memory_of, think
from fieldcraft.core.chance import uniform
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.senses import read_senses
from fieldcraft.games.ctf.state import NOBODY, NOWHERE, TICKS_PER_SECOND, Fighter, World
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
)

_CHANGE_OF_MIND = 0.3  # the chance that a trigger moves randomPoint (Morris, section 4.3.2)
_ORDER = LAYOUT.order_slot(0)


@kernel
def decide(world: World) -> bool:
    """Returns False if it has stopped to let a Python bot choose; then call it again."""
    progress = world.progress[0]
    now, is_time = progress.tick / TICKS_PER_SECOND, progress.tick % TICKS_PER_SECOND == 0
    for index in range(progress.asking if progress.asking != NOBODY else 0, len(world.bots)):
        me = world.bots[index]
        is_prompted = world.rules[0].all_triggers & (me.prompted | is_time)
        is_due = me.triggered | is_prompted | (now >= world.minds.minds[index][0].wake_at)
        if me.alive & is_due & (not me.is_manual):
            memory = memory_of(world.minds, index)
            if progress.asking != index:
                _brief(world, me, memory)
                if world.teams[me.team].is_python and not memory.mind[0].is_told:
                    progress.asking = index
                    return False
            progress.asking = NOBODY
            think(world.brains, memory, now)
            _adopt(world, me, memory)
        me.triggered = me.prompted = False
    pass_messages(world, now)
    return True


@kernel
def _brief(world: World, me: Fighter, memory: Memory) -> None:
    """Tell the brain how its order went, and what the bot knows. Ranks need all of its team's senses."""
    is_done = me.behaviour != ATTACK or (me.quarry == NOBODY and me.nearest_enemy == NOBODY)
    if me.arrived and is_done and me.behaviour != CAMP and me.behaviour != DEFEND:
        finish(memory, 0, True)
    _refresh_targets(world, me)
    team, is_ranking = world.teams[me.team], needs_ranking(world, me.team)
    for index in range(team.first if is_ranking else me.index, team.end if is_ranking else me.index + 1):
        if world.bots[index].alive:
            read_senses(world, world.bots[index], world.minds.values[index])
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
def _adopt(world: World, me: Fighter, memory: Memory) -> None:
    """With no order, a bot stays where it is, and fights or not as it did before."""
    channel, values = memory.channels[0], memory.values
    node, target = channel.node, CURRENT_POINT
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
def _target_named(memory: Memory) -> int:
    """Which of the game's targets an order is aimed at. `position(nearestEnemy)` is none of them."""
    source = int(memory.values[_ORDER + SOURCE])
    if source < FIRST_SENSE:
        return CURRENT_POINT
    is_whole = memory.values[_ORDER + TARGET + ID] == memory.values[source + ID]
    return min((source - FIRST_SENSE) // PLACE_SIZE, TARGET_COUNT) if is_whole else OWN_TARGET
