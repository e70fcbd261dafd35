"""Allocating the tables of a match, which kernels cannot do."""

from copy import copy
from typing import NamedTuple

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
    Flag,
    LevelTables,
    NeighbourPair,
    Rules,
    SweepEntry,
    TakenSpot,
    Team,
    World,
)
from fieldcraft.games.ctf.sim.two_flags_state import (
    Death,
    TwoFlagsBot,
    TwoFlagsRules,
    TwoFlagsTables,
    TwoFlagsTeam,
)
from fieldcraft.games.ctf.vocabulary import LAYOUT
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.events import EventRow

_EVENTS_PER_BOT = 3  # the most in a tick: a shot or a return, a hit and a death
_EVENTS_PER_FLAG = 2  # in a tick: a pickup and a capture
_NO_TWO_FLAGS = TwoFlagsTables(
    table(TwoFlagsRules, 0), table(TwoFlagsBot, 0), table(TwoFlagsTeam, 0), table(Death, (2, 0))
)


class Setup(NamedTuple):
    """How a match starts, whoever plays it."""

    level: LevelTables
    rules: Table[Rules]
    teams: Table[Team]
    flags: Table[Flag]
    two_flags_rules: Table[TwoFlagsRules]  # one row, or none in the classic mode


def new_world(setup: Setup, linked: LinkedPrograms, needs: Bools) -> World:
    """Allocate the tables of a match. `advance` sets them up, from the random key in `progress`."""
    level, rules, count = setup.level, setup.rules, int(setup.teams[1].end)
    pairs = count * min(count // 2, NEIGHBOURS_PER_BOT)
    return World(
        bots=table(BotState, count),
        teams=copy(setup.teams),
        flags=copy(setup.flags),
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
        events=table(EventRow, count * _EVENTS_PER_BOT + len(setup.flags) * _EVENTS_PER_FLAG),
        level=level,
        two_flags=_two_flags_tables(setup, count) if len(setup.two_flags_rules) else _NO_TWO_FLAGS,
        tactical_phase=Callback(),
    )


def _two_flags_tables(setup: Setup, count: int) -> TwoFlagsTables:
    rules = setup.two_flags_rules
    lives = setup.rules[0].time_limit // setup.rules[0].wave_period + 1
    bots = table(TwoFlagsBot, count, aim_left=rules[0].aim_running)
    return TwoFlagsTables(rules, bots, table(TwoFlagsTeam, 2), table(Death, (2, count // 2 * lives)))
