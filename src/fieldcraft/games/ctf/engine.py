"""The loop of the game."""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.games.ctf.behaviours import steer
from fieldcraft.games.ctf.combat import resolve_shots
from fieldcraft.games.ctf.decisions import decide
from fieldcraft.games.ctf.flag import judge, settle_flag
from fieldcraft.games.ctf.motion import move
from fieldcraft.games.ctf.perception import perceive
from fieldcraft.games.ctf.spawning import set_up
from fieldcraft.games.ctf.state import World
from fieldcraft.games.kit.state import NOBODY, PLAYING


@kernel
def tick(world: World) -> bool:
    """All sense, then all decide, then all effects resolve together, so order gives no advantage.

    Returns False if it has stopped halfway to ask a Python bot, and then carries on when it is next called.
    """
    if world.progress[0].waiting_for == NOBODY:
        perceive(world)
    if not decide(world):
        return False
    world.progress[0].bot_ticks += world.teams[0].alive + world.teams[1].alive
    steer(world)
    move(world)
    resolve_shots(world)
    settle_flag(world)
    judge(world)
    return True


@entry_point
def advance(world: World, until: int) -> int:
    """Play until a tick or the end, setting up first if need be. Returns the Python bot to ask, or NOBODY."""
    progress = world.progress[0]
    if not progress.begun:
        set_up(world)
    while progress.tick < until and progress.ending == PLAYING and tick(world):
        pass
    return progress.waiting_for
