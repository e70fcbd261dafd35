"""Each ship in turn looks, thinks and sets its controls. Nothing moves until all have."""

from fieldcraft.brains.vm.format import AgentMemory
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.core.jit import kernel, nanoseconds, prefetch
from fieldcraft.core.tables import Floats
from fieldcraft.games.kit.commands import HUMAN, pauses_for, run_controller
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.chat import post_letters
from fieldcraft.games.space.piloting import lock_on, obey
from fieldcraft.games.space.senses import follow_entities, sense_field, sense_self, sense_ships
from fieldcraft.games.space.state import Ship, Team, World
from fieldcraft.games.space.surveying import survey
from fieldcraft.games.space.views import look

_TIMING_PERIOD = 17  # ticks; a prime, so as to keep step with no bot's timers
_INTERRUPTED = 200_000  # nanoseconds; the system must have run something else during a step this long


@kernel
def decide(world: World) -> bool:
    """Returns False if it has stopped to let a Python bot choose; then call it again."""
    progress, radar = world.ledger.progress[0], world.radar
    living = radar.grid.starts[-1]
    for turn in range(progress.turn, living):  # neighbours in turn find each other in the cache
        index, following = radar.blips[turn].ship, radar.blips[min(turn + 1, living - 1)].ship
        prefetch(world.pool.node_states, index)
        me = world.ships[index]
        team, own = world.ledger.teams[me.team], memory_of(world.pool, index)
        memory = AgentMemory(own.agent, own.values, own.node_states, own.channels, world.fired[me.team])
        if progress.waiting_for != index:
            _brief(world, me, team, memory.values)
        if pauses_for(progress, me.controller, index):
            progress.turn = turn
            return False
        prefetch(world.ships, following)
        prefetch(world.pool.values, following)
        prefetch(world.pool.agents, following)
        prefetch(world.pool.channels, following)
        if me.controller != HUMAN:
            _think(world, me, memory, team, progress.tick)
            post_letters(world, me, memory.values)
            obey(world, me, memory)
        lock_on(world.rules[0], me, world.in_view)
    progress.turn = 0
    return True


@kernel
def _brief(world: World, me: Ship, team: Team, values: Floats) -> None:
    rules, tick = world.rules[0], world.ledger.progress[0].tick
    look(world, me)
    survey(world.field, rules, me, world.beliefs[me.index], tick)
    sense_self(values, rules, me, team, tick)
    sense_field(values, world.field, me, team)
    sense_ships(values, rules, me, team, world.in_view)
    follow_entities(values, world.bytecode, team.program, me, world.in_view)
    team.ship_ticks += 1
    team.sightings += me.seen


@kernel
def _think(world: World, me: Ship, memory: AgentMemory, team: Team, tick: int) -> None:
    """Now and then it is timed, less the time that reading the clock takes."""
    is_timed = tick % _TIMING_PERIOD == 0
    before, began = (nanoseconds(), nanoseconds()) if is_timed else (0, 0)
    run_controller(me.controller, world.bytecode, memory, world.commands[me.index], tick / TICKS_PER_SECOND)
    team.steps += 1
    if is_timed:
        ended = nanoseconds()
        if ended - before < _INTERRUPTED:
            team.timed_steps += 1
            team.timed_nanoseconds += ended - began - (began - before)
