"""Running a bot's controller when a trigger fires, applying its order, and sharing ranks and messages."""

from collections.abc import Callable
from typing import TypeAlias

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import FIRST_SENSE, ID, NONE, NOW, PLACE_SIZE, SOURCE, TARGET, AgentMemory
from fieldcraft.brains.vm.interpreter import finish_action, memory_of
from fieldcraft.brains.vm.teams import broadcast, measure_rank_keys, rank_one, share, shares_anything
from fieldcraft.core.jit import kernel
from fieldcraft.core.pointers import call_back
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.ctf import vocabulary as words
from fieldcraft.games.ctf.sim import targets
from fieldcraft.games.ctf.sim.grid import living_bots
from fieldcraft.games.ctf.sim.perception import LOOK_EVERY
from fieldcraft.games.ctf.sim.state import NOWHERE, BotState, World
from fieldcraft.games.kit.commands import HUMAN, LEARNER, POLICY, PROGRAM, pauses_for, run_controller
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

_NEW_POINT_CHANCE = 0.3  # the chance that a trigger moves randomPoint (Morris, section 4.3.2)
_ORDER = words.LAYOUT.order_slot(0)
# In the order of their slots. The places of two flags come after these, and count as OWN_TARGET.
_TARGET_OF_PLACE = tuple(map(words.TARGETS.index, words.LAYOUT.places[: words.TARGET_COUNT]))

WriteSenses: TypeAlias = Callable[[World, BotState, Floats], None]  # the mode's kernel


@kernel
def decide(world: World, write_senses: WriteSenses) -> bool:
    """Run the controller of each bot that is due. Returns False if it has paused for a Python controller."""
    progress = world.progress[0]
    now = progress.tick / TICKS_PER_SECOND
    for index in living_bots(world).indices:
        me = world.bots[index]
        if me.index < progress.waiting_for:  # it decided before the pause
            continue
        if _is_due(world, me, now) & (me.controller != HUMAN):
            memory = memory_of(world.pool, me.index)
            if progress.waiting_for != me.index:
                _write_inputs(world, me, memory, write_senses)
            if pauses_for(progress, me.controller, me.index):
                return False
            run_controller(me.controller, world.bytecode, memory, world.commands[index], now)
            if shares_anything(world.bytecode.headers[me.team]):
                share(world.bytecode, world.pool, me.index)
            _apply_order(world, me, memory)
            me.triggered = me.extra_trigger = False
    _pass_messages(world, now)
    return True


@kernel
def run_tactical_phase(world: World, phase: int) -> None:
    """Run OBSERVE or STEER of tactical.py, if any bot is tactical."""
    if world.tactical_phase.function != 0:
        call_back(world.tactical_phase, phase, 0, 0)


@kernel
def _is_due(world: World, me: BotState, now: float) -> bool:
    rules, tick = world.rules[0], world.progress[0].tick
    if rules.thinks_periodically:  # a policy is asked in every tick, and keeps a rate of its own
        return tick % LOOK_EVERY == 0 or me.controller in (POLICY, LEARNER)
    has_extra_trigger = rules.all_triggers & (me.extra_trigger | (tick % TICKS_PER_SECOND == 0))
    return me.triggered | has_extra_trigger | (now >= world.pool.agents[me.index][0].wake_at)


@kernel
def _write_inputs(world: World, me: BotState, memory: AgentMemory, write_senses: WriteSenses) -> None:
    """Report a finished action, and write the bot's senses. Ranking needs the whole team's senses."""
    is_done = me.action != words.ATTACK or (me.target_bot == NOBODY and me.nearest_enemy == NOBODY)
    if me.arrived and is_done and me.action != words.CAMP and me.action != words.DEFEND:
        finish_action(memory, 0, True)
    _refresh_targets(world, me)
    team, is_ranking = world.teams[me.team], _needs_ranking(world, me.team)
    for index in range(team.first if is_ranking else me.index, team.end if is_ranking else me.index + 1):
        if world.bots[index].alive:
            write_senses(world, world.bots[index], world.pool.values[index])
    _update_ranks(world, me, is_ranking)


@kernel
def _refresh_targets(world: World, me: BotState) -> None:
    """Pick new random targets, except for the one that the bot is heading for."""
    needs = world.needs
    if me.target == words.RANDOM_POINT and (me.arrived or (me.triggered and uniform(me) < _NEW_POINT_CHANCE)):
        targets.pick_random_point(world.level, me)
        me.goal_x, me.goal_y = me.random_x, me.random_y
        me.arrived, me.replan_at = False, 0
    if needs[me.team, words.RANDOM_ENEMY] and (
        me.target != words.RANDOM_ENEMY or targets.resolve_bot(world, me, words.RANDOM_ENEMY) == NOBODY
    ):
        me.random_enemy = targets.pick_random_bot(world, 1 - me.team, me)
    if needs[me.team, words.RANDOM_ALLY] and (
        me.target != words.RANDOM_ALLY or targets.resolve_bot(world, me, words.RANDOM_ALLY) == NOBODY
    ):
        me.random_ally = targets.pick_random_bot(world, me.team, me)


@kernel
def _apply_order(world: World, me: BotState, memory: AgentMemory) -> None:
    """Adopt the controller's order. With no order, a bot stands still and keeps its last action."""
    channel, values = memory.channels[0], memory.values
    node = channel.node if me.controller == PROGRAM else int(world.commands[me.index][0].running_number)
    target = words.CURRENT_POINT
    me.is_facing = node != NONE and is_known(values, words.FACING)
    if node != NONE:
        me.action, target = channel.action, _target_of_order(memory)
    if node == me.order and target == me.target == words.CURRENT_POINT:
        return
    if node != me.order and target == me.target:  # a different rule picks its own random bot
        if target == words.RANDOM_ENEMY:
            me.random_enemy = targets.pick_random_bot(world, 1 - me.team, me)
        elif target == words.RANDOM_ALLY:
            me.random_ally = targets.pick_random_bot(world, me.team, me)

    if target == words.OWN_TARGET:
        target_bot, landmark = int(values[_ORDER + TARGET + ID]), NOWHERE
        x, y = targets.nearest_standable(world.level, values[_ORDER + TARGET], values[_ORDER + TARGET + 1])
    else:
        target_bot = targets.resolve_bot(world, me, target)
        x, y, landmark = targets.resolve_target(world, me, target)
    has_moved = target == words.OWN_TARGET and target_bot == NOBODY and (x != me.goal_x or y != me.goal_y)
    if target_bot != me.target_bot or target != me.target or has_moved:
        me.arrived, me.replan_at = False, 0
        me.sees_target = target_bot != NOBODY and target_bot == me.nearest_enemy
    targets.set_spot(world, me, targets.resolve_spot(world, me, target))
    me.order = node
    me.target, me.target_bot = target, target_bot
    me.goal_x, me.goal_y, me.landmark = x, y, landmark


@kernel
def _target_of_order(memory: AgentMemory) -> int:
    """The target that an order names, or OWN_TARGET for any other place, like `position(nearestEnemy)`."""
    source = int(memory.values[_ORDER + SOURCE])
    if source < FIRST_SENSE:
        return words.CURRENT_POINT
    is_whole = memory.values[_ORDER + TARGET + ID] == memory.values[source + ID]
    place = (source - FIRST_SENSE) // PLACE_SIZE
    return _TARGET_OF_PLACE[place] if is_whole and place < words.TARGET_COUNT else words.OWN_TARGET


@kernel
def _needs_ranking(world: World, team: int) -> bool:
    """Whether a team uses ranks, and its rank keys have not yet been measured in this tick."""
    header = world.bytecode.headers[team]
    return header.first_rank < header.end_rank and world.teams[team].ranked_until <= world.progress[0].tick


@kernel
def _update_ranks(world: World, me: BotState, is_measuring: bool) -> None:
    team = world.teams[me.team]
    if is_measuring:
        team.ranked_until = world.progress[0].tick + 1
        for index in range(team.first, team.end):
            measure_rank_keys(world.bytecode, memory_of(world.pool, index))
    rank_one(world.bytecode, world.pool, me.index, team.first, team.end, _is_alive, world.bots)


@kernel
def _is_alive(bots: Table[BotState], index: int) -> bool:
    return bots[index].alive


@kernel
def _pass_messages(world: World, now: float) -> None:
    """Deliver messages to allies at any distance. It runs after all decisions, so they take one tick."""
    for number in range(2):
        header, team = world.bytecode.headers[number], world.teams[number]
        for speaker in range(team.first, team.end if header.first_mailbox < header.end_mailbox else 0):
            if world.pool.values[speaker, NOW] == now:  # the bot has decided in this tick
                broadcast(world.bytecode, world.pool, speaker, range(team.first, team.end), now)
