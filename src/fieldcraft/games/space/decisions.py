"""Each ship in turn looks, thinks and sets its controls. Nothing moves until all have."""

from fieldcraft.brains.runtime.model import Brains, Memory
from fieldcraft.brains.runtime.thinking import memory_of, think
from fieldcraft.core.jit import kernel, nanoseconds, prefetch
from fieldcraft.core.tables import Floats
from fieldcraft.games.space.chat import post_letters
from fieldcraft.games.space.piloting import lock_on, obey
from fieldcraft.games.space.senses import follow_entities, sense_field, sense_self, sense_ships
from fieldcraft.games.space.state import NOBODY, TICKS_PER_SECOND, Ship, Team, World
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
        prefetch(world.minds.cells, index)
        me = world.ships[index]
        team, own = world.ledger.teams[me.team], memory_of(world.minds, index)
        memory = Memory(own.mind, own.values, own.cells, own.channels, world.fired[me.team])
        if progress.asking != index:
            _brief(world, me, team, memory.values)
            if team.is_python and not (me.is_manual or memory.mind[0].is_told):
                progress.turn, progress.asking = turn, index
                return False
        progress.asking = NOBODY
        prefetch(world.ships, following)
        prefetch(world.minds.values, following)
        prefetch(world.minds.minds, following)
        prefetch(world.minds.channels, following)
        if not me.is_manual:
            _think(world.brains, memory, team, progress.tick)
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
    follow_entities(values, world.brains, team.program, me, world.in_view)
    team.ship_ticks += 1
    team.sightings += me.seen


@kernel
def _think(brains: Brains, memory: Memory, team: Team, tick: int) -> None:
    """Now and then it is timed, less the time that reading the clock takes."""
    is_timed = tick % _TIMING_PERIOD == 0
    before, began = (nanoseconds(), nanoseconds()) if is_timed else (0, 0)
    think(brains, memory, tick / TICKS_PER_SECOND)
    team.steps += 1
    if is_timed:
        ended = nanoseconds()
        if ended - before < _INTERRUPTED:
            team.timed_steps += 1
            team.timed_nanoseconds += ended - began - (began - before)
