"""Counting the dead, and bringing them back at their bases in timed waves."""

from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.brains.vm.teams import rejoin_team
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.sim.grid import list_living
from fieldcraft.games.ctf.sim.movement import list_for_sweep
from fieldcraft.games.ctf.sim.spawning import spawn
from fieldcraft.games.ctf.sim.state import SPAWN, BotState, World
from fieldcraft.games.kit.commands import clear_commands
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY


@kernel
def note_deaths(world: World) -> None:
    """Record each bot that has died in this tick."""
    if not world.progress[0].force_decisions:  # which every death sets
        return
    for me in world.bots:
        own, team = world.two_flags.bots[me.index], world.two_flags.teams[me.team]
        if not (me.alive or own.is_death_noted):
            own.is_death_noted = True
            own.spotted_until = own.noise_until = 0
            death = world.two_flags.deaths[me.team, team.deaths]
            death.x, death.y = me.x, me.y
            team.deaths += 1
            team.last_fallen = me.index


@kernel
def return_the_dead(world: World) -> None:
    """When a wave is due, every dead bot of both teams comes back."""
    if world.progress[0].tick % world.rules[0].wave_period == 0:
        for me in world.bots:
            if not me.alive:
                _return(world, me)
        list_living(world)
        list_for_sweep(world)


@kernel
def _return(world: World, me: BotState) -> None:
    """The bot starts its plan again, and keeps its variables."""
    team, memory = world.teams[me.team], memory_of(world.pool, me.index)
    ally = world.two_flags.teams[me.team].last_fallen
    for index in range(team.first, team.end):
        ally = index if world.bots[index].alive else ally
    reset_agent(world.bytecode, memory, me.team, len(memory.values))
    rejoin_team(world.bytecode, world.pool, me.index, ally, team.alive > 0)
    clear_commands(world.commands[me.index])
    spawn(world, team, me)
    team.alive += 1
    own = world.two_flags.bots[me.index]
    own.is_death_noted = own.is_aiming = False
    own.aim_left = world.two_flags.rules[0].aim_running
    world.progress[0].force_decisions = True
    log_event(world.events, world.progress[0], SPAWN, me.index, NOBODY, 0)
