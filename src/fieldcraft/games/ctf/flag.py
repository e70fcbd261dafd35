"""The flag, and how a match ends."""

from fieldcraft.core.chance import pick
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import CAPTURE, NOBODY, TIME_UP, WIPEOUT, Fighter, World
from fieldcraft.terrain.grid import is_clear

GRASP = 1.0  # diameters from the flag at which a bot takes it
BASE_RADIUS = 2.0  # diameters


@kernel
def settle_flag(world: World) -> None:
    progress = world.progress[0]
    if progress.carrier != NOBODY:
        carrier = world.bots[progress.carrier]
        progress.flag_x, progress.flag_y = carrier.x, carrier.y
        if not carrier.alive:
            progress.carrier = NOBODY
        return

    # If several reach it in the same tick, each is as likely to get it.
    claimants = 0
    for me in world.bots:
        if _touches(world, me, progress.flag_x, progress.flag_y, GRASP) and me.alive:
            claimants += 1
            if pick(progress, claimants) == 0:
                progress.carrier = me.index
    if claimants > 0:
        carrier = world.bots[progress.carrier]
        progress.flag_x, progress.flag_y = carrier.x, carrier.y
        progress.flag_moved = progress.upheaval = True


@kernel
def judge(world: World) -> None:
    progress, teams = world.progress[0], world.teams
    progress.tick += 1
    if teams[0].alive == 0 or teams[1].alive == 0:
        progress.ending = WIPEOUT
        if teams[0].alive != teams[1].alive:
            progress.winner = 0 if teams[0].alive > 0 else 1
        return
    if progress.carrier != NOBODY:
        carrier = world.bots[progress.carrier]
        if _touches(world, carrier, teams[carrier.team].base_x, teams[carrier.team].base_y, BASE_RADIUS):
            progress.ending, progress.winner = CAPTURE, carrier.team
            return
    if progress.tick >= world.rules[0].time_limit:
        progress.ending = TIME_UP


@kernel
def _touches(world: World, me: Fighter, x: float, y: float, diameters: float) -> bool:
    reach = diameters * world.rules[0].diameter
    is_near = (x - me.x) * (x - me.x) + (y - me.y) * (y - me.y) <= reach * reach
    return is_near and is_clear(world.board.sight, me.x, me.y, x, y)
