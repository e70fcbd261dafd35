"""The flag, and how a match ends."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.games.ctf.state import CAPTURE, CAPTURED, DROP, PICKUP, TIME_UP, WIPEOUT, Fighter, World
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.visibility import grid_line_of_sight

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
            log_event(world.events, progress, DROP, carrier.index, NOBODY, 0)
        return

    # If several reach it in the same tick, each is as likely to get it.
    claimants = 0
    for me in world.bots:
        if _touches(world, me, progress.flag_x, progress.flag_y, GRASP) and me.alive:
            claimants += 1
            if random_index(progress, claimants) == 0:
                progress.carrier = me.index
    if claimants > 0:
        carrier = world.bots[progress.carrier]
        progress.flag_x, progress.flag_y = carrier.x, carrier.y
        progress.flag_moved = progress.upheaval = True
        log_event(world.events, progress, PICKUP, carrier.index, NOBODY, 0)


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
            progress.ending, progress.winner = CAPTURED, carrier.team
            log_event(world.events, progress, CAPTURE, carrier.index, NOBODY, 0)
            return
    if progress.tick >= world.rules[0].time_limit:
        progress.ending = TIME_UP


@kernel
def _touches(world: World, me: Fighter, x: float, y: float, diameters: float) -> bool:
    reach = diameters * world.rules[0].diameter
    is_near = (x - me.x) * (x - me.x) + (y - me.y) * (y - me.y) <= reach * reach
    return is_near and grid_line_of_sight(world.board.sight, me.x, me.y, x, y)
