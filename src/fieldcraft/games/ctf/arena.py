"""The arena: a baked level, on which matches are started one by one or played in batches."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.brains.bot import Bot, compile_text, program_of, python_class_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.brains.host.planners import PlannerBinding, bind_planners
from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import compile_in_background
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.games.ctf.baked_level import BakedLevel, empty_tables, flag_homes
from fieldcraft.games.ctf.results import read_results, result_tables
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.sim.allocation import Setup, new_world
from fieldcraft.games.ctf.sim.engine import advance
from fieldcraft.games.ctf.sim.senses import COSTLY_WORDS
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.ctf.sim.two_flags_state import TwoFlagsRules
from fieldcraft.games.ctf.vocabulary import LANES, TWO_FLAGS_WORDS, VOCABULARY
from fieldcraft.games.kit.batches import Batch
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.results import MatchResult

if TYPE_CHECKING:
    from fieldcraft.games.ctf.match import CtfMatch
    from fieldcraft.games.ctf.tactics import TacticalBinding

_BOT_TICKS_BETWEEN_STOP_CHECKS = 400_000  # about a tenth of a second
_SHARED = ("rules", "needs", "bytecode", "level", "tactical_phase")  # parts of a World that no match changes


class CtfArena:
    """The `Arena` of capture the flag, which is a `BatchArena` too."""

    def __init__(self, baked: BakedLevel, settings: CtfSettings) -> None:
        self.baked, self._settings = baked, settings
        self._setup = _setup_of(baked, settings)

    def start(self, bots: Sequence[Bot], seed: int) -> "CtfMatch":
        from fieldcraft.games.ctf.match import CtfMatch  # no batch needs its controllers and recorders

        self.prepare_for(bots)
        linked, began = _link(*bots)[0], time.thread_time()
        world, tactical, planners = self._new_world(bots)
        world.progress[0].key = _key_of(seed)
        engine = _engine(self._settings.mode)
        return CtfMatch(world, engine, tactical, planners, self.baked.grid, linked, bots, seed, began)

    def prepare_for(self, bots: Sequence[Bot]) -> None:
        for bot in bots:
            _check_words(bot, self._settings)
            self.baked.bake_words(bot.terrain_words)
        if _are_tactical(bots) and "tactical" not in self.baked.extras:
            from fieldcraft.games.ctf.tactics import bake_tactical_tables

            self.baked.extras["tactical"] = bake_tactical_tables(self.baked, self._settings.placebo)

    def play_batch(
        self, bots: Sequence[Bot], seeds: Sequence[int], stop: threading.Event | None = None
    ) -> list[MatchResult]:
        self.prepare_for(bots)
        world, tactical, _kept = self._new_world(bots)
        changing = [tables for name, tables in world._asdict().items() if name not in _SHARED]
        changing += tactical.changing if tactical else []
        keys = [_key_of(seed) for seed in seeds]
        batch = Batch(_engine(self._settings.mode), world, keys, changing, result_tables(world))
        began = time.thread_time()  # after any compiling
        saved = batch.play(_BOT_TICKS_BETWEEN_STOP_CHECKS // len(world.bots), stop)
        return read_results(saved, self.baked.grid, _link(*bots)[0], bots, time.thread_time() - began)

    def _new_world(self, bots: Sequence[Bot]) -> "tuple[World, TacticalBinding | None, PlannerBinding]":
        """A world, and what its callbacks point at."""
        world, tactical = new_world(self._setup, *_link(*bots)), None
        columns(world.teams)["is_aware"] = [bot.aware for bot in bots]
        if _are_tactical(bots):
            from fieldcraft.games.ctf.tactics import bind_world

            tactical = bind_world(world, self.baked.extras["tactical"], list(map(program_of, bots)))
            world = tactical.world
        bytecode, planners = bind_planners(_link(*bots)[0], world.bytecode, world.pool)
        return world._replace(bytecode=bytecode), tactical, planners


def _setup_of(baked: BakedLevel, settings: CtfSettings) -> Setup:
    size, homes = settings.team_size, flag_homes(settings)
    base_x, base_y = baked.landmarks[:2].T
    teams = table(state.Team, 2, first=(0, size), end=(size, 2 * size), base_x=base_x, base_y=base_y)
    teams[0].flag = len(homes) - 1
    teams[1].flips_x, teams[1].flips_y = 1 in baked.mirror, 0 in baked.mirror
    x, y = baked.landmarks[list(homes)].T
    lanes = state.FIRST_LANE + len(LANES) * np.arange(len(homes))
    flags = table(
        state.Flag, len(homes), x=x, y=y, home_x=x, home_y=y, home=homes, first_lane=lanes, carrier=NOBODY
    )
    times = ("aim_standing", "aim_walking", "aim_running", "aim_spread", "flag_return")
    two_flags_rules = table(
        TwoFlagsRules,
        int(settings.mode == "two_flags"),
        footsteps=settings.footsteps * baked.rules[0].diameter,
        **{name: round(getattr(settings, name) * TICKS_PER_SECOND) for name in times},
    )
    return Setup(baked.tables, baked.rules, teams, flags, two_flags_rules)


def _engine(mode: str) -> Callable[[World, int], int]:
    """Each mode has an engine of its own, so that nobody waits for the other to compile."""
    if mode == "classic":
        return advance
    from fieldcraft.games.ctf.sim.two_flags import engine

    return engine.advance


def _check_words(bot: Bot, settings: CtfSettings) -> None:
    """A Python class may read any sense. In the classic mode, those of two flags are missing or 0."""
    words = program_of(bot).senses & TWO_FLAGS_WORDS
    if words and settings.mode == "classic" and not python_class_of(bot):
        cure = "Play it with the setting mode=two_flags."
        raise InputError(f"{bot.name} uses {min(words)}, which exists only with two flags. {cure}")


def _are_tactical(bots: Sequence[Bot]) -> bool:
    """Whether any bot needs the tactical map: for a query, a function or `avoid`."""
    return any(program.tactical_words or program.terrain_arguments for program in map(program_of, bots))


@cache
def compile_engine_in_background(mode: str) -> None:
    """If the engine is not cached, have it compiled on another core while the first level is baked."""
    idler = compile_text("ELSE Camp currentPoint", VOCABULARY, name="idler", file="idler")
    teams = table(state.Team, 2, first=(0, 1), end=(1, 2))
    setup = Setup(empty_tables(), table(state.Rules, 1), teams, table(state.Flag, 0), table(TwoFlagsRules, 0))
    compile_in_background(_engine(mode), new_world(setup, *_link(idler, idler)), 0)


def _key_of(seed: int) -> int:
    return derive_key("ctf", seed)


@lru_cache(maxsize=64)
def _link(*bots: Bot) -> tuple[LinkedPrograms, Bools]:
    """The linked programs of the two teams, and `World.needs` for them."""
    programs = [program_of(bot) for bot in bots]
    needs = [[word in program.senses for word in COSTLY_WORDS] for program in programs]
    return link(programs), np.array(needs)
