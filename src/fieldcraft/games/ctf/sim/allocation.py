"""Allocating the tables of a match, which kernels cannot do."""

import numpy as np

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.core.callback import Callback
from fieldcraft.core.tables import Bools, Table, table
from fieldcraft.games.ctf.sim.grid import new_grid
from fieldcraft.games.ctf.sim.movement import NEIGHBOURS_PER_BOT
from fieldcraft.games.ctf.sim.state import (
    BotState,
    Contact,
    CtfProgress,
    LevelTables,
    NeighbourPair,
    Rules,
    SweepEntry,
    TakenSpot,
    Team,
    World,
)
from fieldcraft.games.ctf.vocabulary import LAYOUT
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.events import EventRow

_EVENTS_PER_BOT = 3  # the most in a tick: a shot, a hit and a death
_FLAG_EVENTS = 2  # in a tick: a pickup and a capture


def new_world(
    level: LevelTables, rules: Table[Rules], teams: Table[Team], linked: LinkedPrograms, needs: Bools
) -> World:
    """Allocate the tables of a match. `advance` sets them up, from the random key in `progress`."""
    count = int(teams[1].end)
    pairs = count * min(count // 2, NEIGHBOURS_PER_BOT)
    return World(
        bots=table(BotState, count),
        teams=teams,
        progress=table(CtfProgress, 1),
        rules=rules,
        neighbours=table(NeighbourPair, pairs),
        contacts=table(Contact, pairs),
        by_x=table(SweepEntry, count),
        living=np.zeros(count, np.uint32),
        grid=new_grid(count, max(level.clearance.shape), rules[0].diameter),
        taken_spots=table(TakenSpot, (2, count // 2)),
        needs=needs,
        bytecode=linked.bytecode,
        pool=linked.new_pool(count),
        commands=new_commands(LAYOUT, count),
        events=table(EventRow, count * _EVENTS_PER_BOT + _FLAG_EVENTS),
        level=level,
        tactical_phase=Callback(),
    )
