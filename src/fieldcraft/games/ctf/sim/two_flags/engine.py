"""The game loop of two flags: the order of the steps in a tick."""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.games.ctf.sim.actions import run_actions
from fieldcraft.games.ctf.sim.decisions import decide, run_tactical_phase
from fieldcraft.games.ctf.sim.grid import update_grid
from fieldcraft.games.ctf.sim.movement import move
from fieldcraft.games.ctf.sim.perception import perceive
from fieldcraft.games.ctf.sim.spawning import set_up
from fieldcraft.games.ctf.sim.state import OBSERVE, STEER, World
from fieldcraft.games.ctf.sim.two_flags.combat import aim_and_shoot
from fieldcraft.games.ctf.sim.two_flags.flags import end_tick, update_flags
from fieldcraft.games.ctf.sim.two_flags.senses import listen_and_share, write_senses
from fieldcraft.games.ctf.sim.two_flags.waves import note_deaths, return_the_dead
from fieldcraft.games.kit.state import NOBODY, PLAYING


@kernel
def tick(world: World) -> bool:
    """Play one tick. All bots sense, then all decide, then all effects resolve, so their order is fair.

    Returns False if it has paused to ask a Python controller. The next call resumes the same tick.
    """
    if world.progress[0].waiting_for == NOBODY:
        return_the_dead(world)
        update_grid(world)
        perceive(world)
        listen_and_share(world)
        run_tactical_phase(world, OBSERVE)
    if not decide(world, write_senses):
        return False
    world.progress[0].bot_ticks += world.teams[0].alive + world.teams[1].alive
    run_tactical_phase(world, STEER)
    run_actions(world)
    move(world)
    aim_and_shoot(world)
    note_deaths(world)
    update_flags(world)
    end_tick(world)
    return True


@entry_point
def advance(world: World, until: int) -> int:
    """Play until tick `until` or the end. Returns the bot whose controller must be asked, or NOBODY."""
    progress = world.progress[0]
    if not progress.begun:
        set_up(world)
    while progress.tick < until and progress.ending == PLAYING and tick(world):
        pass
    return progress.waiting_for
