"""Consulting a bot's rules when a trigger fires, and taking up the plan that they give."""

from fieldcraft.brains.runtime import NONE, choose
from fieldcraft.core.chance import uniform
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.senses import read_senses
from fieldcraft.games.ctf.state import NOBODY, TICKS_PER_SECOND, Fighter, World
from fieldcraft.games.ctf.targets import (
    bot_meant,
    draw_bot,
    draw_point,
    find_nearest_ally,
    place_meant,
    post_meant,
)
from fieldcraft.games.ctf.vocabulary import (
    CURRENT_POINT,
    NEAREST_ALLY,
    RANDOM_ALLY,
    RANDOM_ENEMY,
    RANDOM_POINT,
)

_CHANGE_OF_MIND = 0.3  # the chance that a trigger moves randomPoint (Morris, section 4.3.2)


@kernel
def decide(world: World) -> None:
    is_time = world.progress[0].tick % TICKS_PER_SECOND == 0
    for me in world.bots:
        if me.alive and (me.triggered or (world.rules[0].all_triggers and (me.prompted or is_time))):
            _refresh_targets(world, me)
            read_senses(world, me)
            rule = choose(world.brains, world.teams[me.team].root, world.readings, me)
            if rule != NONE:
                _adopt(world, me, rule)
        me.triggered = me.prompted = False


@kernel
def _refresh_targets(world: World, me: Fighter) -> None:
    """Random targets that are in use stay as they are; the rest are drawn afresh."""
    allies, needs = world.teams[me.team], world.needs
    if me.target == RANDOM_POINT and (me.arrived or (me.triggered and uniform(me) < _CHANGE_OF_MIND)):
        draw_point(world.board, me)
        me.goal_x, me.goal_y, me.arrived, me.reaim_at = me.random_x, me.random_y, False, 0
    if needs[me.team, NEAREST_ALLY]:
        me.nearest_ally = find_nearest_ally(world.bots, allies, me)
    if needs[me.team, RANDOM_ENEMY] and (
        me.target != RANDOM_ENEMY or bot_meant(world, me, RANDOM_ENEMY) == NOBODY
    ):
        me.random_enemy = draw_bot(world.bots, world.teams[1 - me.team], me)
    if needs[me.team, RANDOM_ALLY] and (
        me.target != RANDOM_ALLY or bot_meant(world, me, RANDOM_ALLY) == NOBODY
    ):
        me.random_ally = draw_bot(world.bots, allies, me)


@kernel
def _adopt(world: World, me: Fighter, rule: int) -> None:
    node = world.brains.nodes[rule]
    if rule == me.rule and node.target == CURRENT_POINT:
        return
    if rule != me.rule and node.target == me.target:  # a different rule makes a choice of its own
        if node.target == RANDOM_ENEMY:
            me.random_enemy = draw_bot(world.bots, world.teams[1 - me.team], me)
        elif node.target == RANDOM_ALLY:
            me.random_ally = draw_bot(world.bots, world.teams[me.team], me)

    quarry = bot_meant(world, me, node.target)
    if quarry != me.quarry or node.target != me.target:
        me.arrived, me.reaim_at = False, 0
        me.sees_quarry = quarry != NOBODY and quarry == me.nearest_enemy
    me.post = post_meant(world, me, node.target)
    me.rule, me.behaviour, me.target, me.quarry = rule, node.action, node.target, quarry
    me.goal_x, me.goal_y, me.landmark = place_meant(world, me, node.target)
