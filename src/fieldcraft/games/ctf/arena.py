"""The arena: a baked level, on which matches are started one by one or played in batches."""

import threading
import time
from collections.abc import Sequence
from copy import copy
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.brains.bot import Bot, compile_text, program_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.core.jit import compile_in_background
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.games.ctf.baked_level import BakedLevel, empty_tables
from fieldcraft.games.ctf.results import read_results, result_tables
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.sim.allocation import new_world
from fieldcraft.games.ctf.sim.engine import advance
from fieldcraft.games.ctf.sim.senses import COSTLY_WORDS
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.ctf.vocabulary import VOCABULARY
from fieldcraft.games.kit.batches import Batch
from fieldcraft.games.protocol import MatchResult

if TYPE_CHECKING:
    from fieldcraft.games.ctf.match import CtfMatch
    from fieldcraft.games.ctf.tactics import TacticalBinding

_BOT_TICKS_BETWEEN_STOP_CHECKS = 400_000  # about a tenth of a second
_SHARED = (
    "rules",
    "needs",
    "bytecode",
    "level",
    "tactical_phase",
)  # the fields of a World that no match changes


class CtfArena:
    """The `Arena` of capture the flag, which is a `BatchArena` too."""

    def __init__(self, baked: BakedLevel, settings: CtfSettings) -> None:
        self.baked = baked
        size = settings.team_size
        base_x, base_y = baked.landmarks[:2].T
        self._teams = table(
            state.Team, 2, first=(0, size), end=(size, 2 * size), base_x=base_x, base_y=base_y
        )
        self._teams[1].flips_x, self._teams[1].flips_y = 1 in baked.mirror, 0 in baked.mirror

    def start(self, bots: Sequence[Bot], seed: int) -> "CtfMatch":
        from fieldcraft.games.ctf.match import CtfMatch  # no batch needs its controllers and recorders

        self.prepare_for(bots)
        linked, began = _link(*bots)[0], time.thread_time()
        world, tactical = self._new_world(bots)
        world.progress[0].key = _key_of(seed)
        return CtfMatch(world, tactical, self.baked.grid, linked, bots, seed, began)

    def prepare_for(self, bots: Sequence[Bot]) -> None:
        for bot in bots:
            self.baked.bake_words(bot.terrain_words)
        if _are_tactical(bots) and "tactical" not in self.baked.extras:
            from fieldcraft.games.ctf.tactics import bake_tactical_tables

            self.baked.extras["tactical"] = bake_tactical_tables(self.baked)

    def play_batch(
        self, bots: Sequence[Bot], seeds: Sequence[int], stop: threading.Event | None = None
    ) -> list[MatchResult]:
        self.prepare_for(bots)
        world, tactical = self._new_world(bots)
        changing = [tables for name, tables in world._asdict().items() if name not in _SHARED]
        changing += tactical.changing if tactical else []
        batch = Batch(advance, world, [_key_of(seed) for seed in seeds], changing, result_tables(world))
        began = time.thread_time()  # after any compiling
        saved = batch.play(_BOT_TICKS_BETWEEN_STOP_CHECKS // len(world.bots), stop)
        return read_results(saved, self.baked.grid, _link(*bots)[0], bots, time.thread_time() - began)

    def _new_world(self, bots: Sequence[Bot]) -> "tuple[World, TacticalBinding | None]":
        world = new_world(self.baked.tables, self.baked.rules, copy(self._teams), *_link(*bots))
        columns(world.teams)["is_aware"] = [bot.aware for bot in bots]
        if not _are_tactical(bots):
            return world, None
        from fieldcraft.games.ctf.tactics import bind_world

        tactical = bind_world(world, self.baked.extras["tactical"], list(map(program_of, bots)))
        return tactical.world, tactical


def _are_tactical(bots: Sequence[Bot]) -> bool:
    """Whether any bot needs the tactical map: for a query, a function or `avoid`."""
    return any(program.tactical_words or program.terrain_arguments for program in map(program_of, bots))


@cache
def compile_engine_in_background() -> None:
    """If the engine is not cached, have it compiled on another core while the first level is baked."""
    idler = compile_text("ELSE Camp currentPoint", VOCABULARY, name="idler", file="idler")
    teams = table(state.Team, 2, first=(0, 1), end=(1, 2))
    world = new_world(empty_tables(), table(state.Rules, 1), teams, *_link(idler, idler))
    compile_in_background(advance, world, 0)


def _key_of(seed: int) -> int:
    return derive_key("ctf", seed)


@lru_cache(maxsize=64)
def _link(*bots: Bot) -> tuple[LinkedPrograms, Bools]:
    """The linked programs of the two teams, and `World.needs` for them."""
    programs = [program_of(bot) for bot in bots]
    needs = [[word in program.senses for word in COSTLY_WORDS] for program in programs]
    return link(programs), np.array(needs)
