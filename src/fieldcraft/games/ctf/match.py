"""A match of capture the flag as Python sees it, and the arena that starts matches on one level."""

import hashlib
import time
from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, as_dicts, columns, table
from fieldcraft.games.ctf.baking import BakedLevel, bake
from fieldcraft.games.ctf.human import CtfHumanController
from fieldcraft.games.ctf.recording import CtfRecorder
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.sim.allocation import new_world
from fieldcraft.games.ctf.sim.engine import advance
from fieldcraft.games.ctf.sim.senses import COSTLY_WORDS
from fieldcraft.games.ctf.sim.state import CAPTURED, TIME_UP, WIPEOUT, World
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.events import EventLog, EventNames
from fieldcraft.games.kit.match import CompiledMatch
from fieldcraft.games.kit.recording import Recorder, RecordOptions
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.protocol import Columns, Event, MatchResult
from fieldcraft.maps.level import Level
from fieldcraft.terrain.nav_grid import NavGrid

_ENDINGS = {PLAYING: "unfinished", CAPTURED: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so any difference in a match shows in its final state
_EVENTS = EventNames(("shot", "hit", "death", "drop", "pickup", "capture"), causes=("enemy_fire",))


class CtfMatch(CompiledMatch[World]):
    """One match. `CtfArena.start` makes it."""

    min_ticks = 1

    def __init__(
        self,
        world: World,
        grid: NavGrid,
        linked: LinkedPrograms,
        bots: Sequence[Bot],
        seed: int,
        began: float,
    ) -> None:
        self._grid, self._linked, self._bots = grid, linked, bots
        progress = world.progress[0]
        controllers = Controllers(bots, linked, world, columns(world.bots)["controller"], progress, seed)
        events = EventLog(world.events, progress, _EVENTS)
        super().__init__(world, advance, progress, controllers, events, began)

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        is_alive = self.world.bots[self.controllers.check(index)].alive
        return self.controllers.explain(index) if is_alive else None

    def human_controller(self, index: int, *, y_up: bool) -> CtfHumanController:
        human = CtfHumanController(self.world, self._grid, self.controllers.check(index), y_up)
        return self.controllers.assign(index, human)

    def recorders(self, options: RecordOptions) -> list[Recorder]:
        self._events.restart()
        recorders: list[Recorder] = [CtfRecorder(self.world, self._grid, options), self._events]
        if not (options.hide_source or options.is_live):
            recorders.append(DecisionRecorder(self._bots, range(len(self._bots)), self._linked, self.world))
        return recorders

    def result(self) -> MatchResult:
        (progress,), teams = as_dicts(self.world.progress), as_dicts(self.world.teams)
        winner, ending, ticks = progress["winner"], progress["ending"], progress["tick"]
        deaths = [team["end"] - team["first"] - team["alive"] for team in teams]
        totals = tuple(
            {
                "kills": deaths[1 - number],
                "deaths": deaths[number],
                "alive": team["alive"],
                "shots": team["shots"],
                "hits": team["hits"],
                "morris_score": deaths[1 - number] + team["alive"] + _WIN_BONUS * (number == winner),
            }
            for number, team in enumerate(teams)
        )
        digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
        for name in _DIGESTED:
            digest.update(columns(self.world.bots)[name].tobytes())
        fired = self.world.pool.fired.tolist()
        return MatchResult(
            winner=None if winner == NOBODY else winner,
            ending=_ENDINGS[ending],
            ticks=ticks,
            game_seconds=ticks / TICKS_PER_SECOND,
            teams=totals,
            fired=tuple(
                tuple(fired[span][: len(bot.lines)])
                for bot, span in zip(self._bots, self._linked.counters, strict=True)
            ),
            bot_ticks=progress["bot_ticks"],
            sim_seconds=self._cpu_seconds,
            digest=digest.hexdigest(),
            deaths_at=self._deaths(),
        )

    def _alive(self) -> Bools:
        return columns(self.world.bots)["alive"]

    def _states(self) -> Columns:
        bots = columns(self.world.bots)
        x, y = self._grid.to_level(np.column_stack([bots["x"], bots["y"]])).T
        speed_scale = self._grid.cell_size * TICKS_PER_SECOND
        return {
            "team": bots["team"].copy(),
            "alive": bots["alive"].copy(),
            "x": x,
            "y": y,
            "vx": bots["step_x"] * speed_scale * bots["alive"],
            "vy": bots["step_y"] * speed_scale * bots["alive"],
            "heading_x": bots["face_x"].copy(),
            "heading_y": bots["face_y"].copy(),
            "health": bots["health"].copy(),
            "has_flag": bots["index"] == self.world.progress[0].carrier,
        }

    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        bots, has_fired = columns(self.world.bots), np.zeros_like(was_alive)
        has_fired[[event.bot for event in events if event.kind == "shot"]] = True
        steering = ("move_x", "move_y", "look_x", "look_y")
        return {name: bots[name] * was_alive for name in steering} | {"fire": has_fired}

    def _deaths(self) -> tuple[tuple[int, float, float], ...]:
        """The team and position of each dead bot, which stays where it died."""
        (left, top), cell = self._grid.origin.tolist(), self._grid.cell_size
        rows = columns(self.world.bots)[["alive", "team", "x", "y"]].tolist()
        return tuple((team, left + x * cell, top + y * cell) for alive, team, x, y in rows if not alive)


class CtfArena:
    """A baked level, on which any number of matches can be started."""

    def __init__(self, level: Level | BakedLevel, settings: CtfSettings) -> None:
        self.baked = level if isinstance(level, BakedLevel) else bake(level, settings)
        size = settings.team_size
        base_x, base_y = self.baked.landmarks[:2].T
        self._teams = table(
            state.Team, 2, first=(0, size), end=(size, 2 * size), base_x=base_x, base_y=base_y
        )
        self._teams[1].flips_x, self._teams[1].flips_y = 1 in self.baked.mirror, 0 in self.baked.mirror

    def start(self, bots: Sequence[Bot], seed: int) -> CtfMatch:
        """A new match at tick 0, with one of `bots` for each team."""
        for bot in bots:
            self.baked.terrain_baker.bake_words(bot.terrain_words)
        linked, needs = _link(*bots)
        began = time.thread_time()
        world = new_world(self.baked.tables, self.baked.rules, copy(self._teams), linked, needs)
        world.progress[0].key = derive_key("ctf", seed)
        columns(world.teams)["is_aware"] = [bot.aware for bot in bots]
        return CtfMatch(world, self.baked.grid, linked, bots, seed, began)


@lru_cache(maxsize=64)
def _link(*bots: Bot) -> tuple[LinkedPrograms, Bools]:
    """The linked programs of the two teams, and `World.needs` for them."""
    programs = [program_of(bot) for bot in bots]
    needs = [[word in program.senses for word in COSTLY_WORDS] for program in programs]
    return link(programs), np.array(needs)
