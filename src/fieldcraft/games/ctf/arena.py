"""A level made ready for capture the flag."""

import time
from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.crowd import NEIGHBOURS_PER_BOT
from fieldcraft.games.ctf.match import CtfMatch
from fieldcraft.games.ctf.senses import COSTLY_WORDS
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.state import CtfProgress, Fighter, Neighbours, Team, World
from fieldcraft.games.ctf.vocabulary import LAYOUT
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.events import EventRow
from fieldcraft.maps.level import Level

_EVENTS_PER_BOT = 3  # in a tick: a shot, a hit and a death
_FLAG_EVENTS = 2  # in a tick: a pickup and a capture


class CtfArena:
    def __init__(self, level: Level, settings: CtfSettings) -> None:
        self.baked = bake(level, settings)
        self._team_size = size = settings.team_size
        base_x, base_y = self.baked.landmarks[:2].T
        self._teams = table(Team, 2, first=(0, size), end=(size, 2 * size), base_x=base_x, base_y=base_y)
        self._teams[1].flips_x, self._teams[1].flips_y = 1 in self.baked.mirror, 0 in self.baked.mirror

    def start(self, bots: Sequence[Bot], seed: int) -> CtfMatch:
        for bot in bots:
            self.baked.surveyor.provide(bot.terrain_words)
        linked, needs = _link(*bots)
        began, size = time.thread_time(), self._team_size
        pairs = 2 * size * min(size, NEIGHBOURS_PER_BOT)
        world = World(
            bots=table(Fighter, 2 * size),
            teams=copy(self._teams),
            progress=table(CtfProgress, 1, key=derive_key("ctf", seed)),
            rules=self.baked.rules,
            neighbours=table(Neighbours, pairs),
            contacts=np.empty(pairs, np.int64),
            by_x=np.empty(2 * size, np.int64),
            needs=needs,
            bytecode=linked.bytecode,
            pool=linked.new_pool(2 * size),
            commands=new_commands(LAYOUT, 2 * size),
            events=table(EventRow, 2 * size * _EVENTS_PER_BOT + _FLAG_EVENTS),
            board=self.baked.board,
        )
        columns(world.teams)["is_aware"] = [bot.aware for bot in bots]
        return CtfMatch(world, self.baked.grid, linked, bots, seed, began)


@lru_cache(maxsize=64)
def _link(*bots: Bot) -> tuple[LinkedPrograms, Bools]:
    programs = [program_of(bot) for bot in bots]
    return link(programs), np.array(
        [[word in program.senses for word in COSTLY_WORDS] for program in programs]
    )
