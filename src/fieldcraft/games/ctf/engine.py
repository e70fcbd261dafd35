"""The loop of the game."""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.games.ctf.behaviours import steer
from fieldcraft.games.ctf.combat import resolve_shots
from fieldcraft.games.ctf.decisions import decide
from fieldcraft.games.ctf.flag import judge, settle_flag
from fieldcraft.games.ctf.motion import move
from fieldcraft.games.ctf.perception import perceive
from fieldcraft.games.ctf.spawning import set_up
from fieldcraft.games.ctf.state import PLAYING, World


@kernel
def tick(world: World) -> None:
    """All sense, then all decide, then all effects resolve together, so order gives no advantage."""
    perceive(world)
    decide(world)
    steer(world)
    move(world)
    resolve_shots(world)
    settle_flag(world)
    judge(world)


@entry_point
def advance(world: World, ticks: int) -> bool:
    """Play up to `ticks` ticks, setting up first if need be. Returns whether the match goes on."""
    progress = world.progress[0]
    if not progress.begun:
        set_up(world)
    for _ in range(ticks):
        if progress.ending != PLAYING:
            break
        progress.bot_ticks += world.teams[0].alive + world.teams[1].alive
        tick(world)
    return progress.ending == PLAYING
