"""Picking up, dropping and capturing the flag, and the ways in which a classic match ends."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.games.ctf.sim.grid import living_bots
from fieldcraft.games.ctf.sim.state import (
    CAPTURE,
    CAPTURED,
    DROP,
    PICKUP,
    TIME_UP,
    WIPEOUT,
    BotState,
    Flag,
    World,
)
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.nav_grid import grid_line_of_sight

_PICKUP_RADIUS = 1.0  # diameters from the flag
_CAPTURE_RADIUS = 2.0  # diameters from the carrier's base


@kernel
def update_flag(world: World, flag: Flag, team: int) -> None:
    """Move a flag with its carrier, drop it if the carrier has died, or let a bot of `team` pick it up."""
    progress = world.progress[0]
    if flag.carrier != NOBODY:
        carrier = world.bots[flag.carrier]
        flag.x, flag.y = carrier.x, carrier.y
        if not carrier.alive:
            flag.carrier = NOBODY
            log_event(world.events, progress, DROP, carrier.index, NOBODY, 0)
        return

    # If several bots reach the flag in the same tick, each is equally likely to get it.
    candidates = 0
    for index in living_bots(world, team).indices:
        me = world.bots[index]
        if _touches(world, me, flag.x, flag.y, _PICKUP_RADIUS):
            candidates += 1
            if random_index(progress, candidates) == 0:
                flag.carrier = me.index
    if candidates > 0:
        carrier = world.bots[flag.carrier]
        flag.x, flag.y = carrier.x, carrier.y
        flag.has_moved = progress.force_decisions = True
        log_event(world.events, progress, PICKUP, carrier.index, NOBODY, 0)


@kernel
def has_reached_base(world: World, flag: Flag) -> bool:
    """Whether a bot has carried the flag to its own base."""
    if flag.carrier == NOBODY:
        return False
    carrier = world.bots[flag.carrier]
    team = world.teams[carrier.team]
    return _touches(world, carrier, team.base_x, team.base_y, _CAPTURE_RADIUS)


@kernel
def end_tick(world: World) -> None:
    """Count the tick, and end a classic match on a wipeout, a capture or the time limit, in that order."""
    progress, teams = world.progress[0], world.teams
    progress.tick += 1
    if teams[0].alive == 0 or teams[1].alive == 0:
        progress.ending = WIPEOUT
        if teams[0].alive != teams[1].alive:
            progress.winner = 0 if teams[0].alive > 0 else 1
        return
    if has_reached_base(world, world.flags[0]):
        carrier = world.bots[world.flags[0].carrier]
        progress.ending, progress.winner = CAPTURED, carrier.team
        log_event(world.events, progress, CAPTURE, carrier.index, NOBODY, 0)
    elif progress.tick >= world.rules[0].time_limit:
        progress.ending = TIME_UP


@kernel
def _touches(world: World, me: BotState, x: float, y: float, diameters: float) -> bool:
    reach = diameters * world.rules[0].diameter
    is_near = (x - me.x) * (x - me.x) + (y - me.y) * (y - me.y) <= reach * reach
    return is_near and grid_line_of_sight(world.level.walls, me.x, me.y, x, y)
