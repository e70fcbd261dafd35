"""The game loop of the classic mode: the order of the steps in a tick."""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.games.ctf.sim.actions import run_actions
from fieldcraft.games.ctf.sim.combat import resolve_shots
from fieldcraft.games.ctf.sim.decisions import decide, run_tactical_phase
from fieldcraft.games.ctf.sim.flag import end_tick, update_flag
from fieldcraft.games.ctf.sim.grid import EITHER_TEAM, update_grid
from fieldcraft.games.ctf.sim.movement import move
from fieldcraft.games.ctf.sim.perception import perceive
from fieldcraft.games.ctf.sim.senses import write_senses
from fieldcraft.games.ctf.sim.spawning import set_up
from fieldcraft.games.ctf.sim.state import OBSERVE, STEER, World
from fieldcraft.games.kit.state import NOBODY, PLAYING


@kernel
def tick(world: World) -> bool:
    """Play one tick. All bots sense, then all decide, then all effects resolve, so their order is fair.

    Returns False if it has paused to ask a Python controller. The next call resumes the same tick.
    """
    if world.progress[0].waiting_for == NOBODY:
        update_grid(world)
        perceive(world)
        run_tactical_phase(world, OBSERVE)
    if not decide(world, write_senses):
        return False
    world.progress[0].bot_ticks += world.teams[0].alive + world.teams[1].alive
    run_tactical_phase(world, STEER)
    run_actions(world)
    move(world)
    resolve_shots(world)
    update_flag(world, world.flags[0], EITHER_TEAM)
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
