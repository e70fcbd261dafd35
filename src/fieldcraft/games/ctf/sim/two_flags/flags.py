"""Taking, dropping, returning and capturing the two flags, and the end of the match."""

from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.sim.flag import has_reached_base, update_flag
from fieldcraft.games.ctf.sim.state import CAPTURE, TIME_UP, Flag, World
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY


@kernel
def update_flags(world: World) -> None:
    """A flag goes home when it is captured, or when it has lain on the ground for long enough."""
    progress = world.progress[0]
    for team in range(2):
        flag = world.flags[world.teams[team].flag]
        if flag.carrier != NOBODY:
            flag.returns_at = progress.tick + world.two_flags.rules[0].flag_return
        update_flag(world, flag, team)
        if has_reached_base(world, flag):
            world.two_flags.teams[team].captures += 1
            log_event(world.events, progress, CAPTURE, flag.carrier, NOBODY, 0)
            _send_home(flag)
        elif flag.has_moved and flag.carrier == NOBODY and progress.tick >= flag.returns_at:
            _send_home(flag)


@kernel
def end_tick(world: World) -> None:
    """Count the tick. At the time limit, the team with more captures wins."""
    progress, teams = world.progress[0], world.two_flags.teams
    progress.tick += 1
    if progress.tick >= world.rules[0].time_limit:
        progress.ending = TIME_UP
        if teams[0].captures != teams[1].captures:
            progress.winner = 0 if teams[0].captures > teams[1].captures else 1


@kernel
def _send_home(flag: Flag) -> None:
    flag.x, flag.y = flag.home_x, flag.home_y
    flag.carrier = NOBODY
    flag.has_moved = False
