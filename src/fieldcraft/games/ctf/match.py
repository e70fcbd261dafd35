"""One match of capture the flag, as Python sees it."""

import hashlib
from collections.abc import Sequence

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.core.tables import Bools, as_dicts, columns
from fieldcraft.games.ctf.camera import CtfCamera
from fieldcraft.games.ctf.engine import advance
from fieldcraft.games.ctf.seat import CtfSeat
from fieldcraft.games.ctf.state import CAPTURED, TIME_UP, WIPEOUT, World
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.events import EventLog, EventNames
from fieldcraft.games.kit.match import CompiledMatch
from fieldcraft.games.kit.recording import Recorder, RecordOptions
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.protocol import Columns, Event, MatchResult
from fieldcraft.terrain.nav_grid import NavGrid

_ENDINGS = {PLAYING: "unfinished", CAPTURED: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so the end state answers for all of it
_EVENTS = EventNames(("shot", "hit", "death", "drop", "pickup", "capture"), causes=("enemy_fire",))


class CtfMatch(CompiledMatch[World]):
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
        super().__init__(
            world, advance, progress, controllers, EventLog(world.events, progress, _EVENTS), began
        )

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        return (
            self.controllers.explain(index) if self.world.bots[self.controllers.check(index)].alive else None
        )

    def human_controller(self, index: int, *, y_up: bool) -> CtfSeat:
        return self.controllers.assign(
            index, CtfSeat(self.world, self._grid, self.controllers.check(index), y_up)
        )

    def recorders(self, options: RecordOptions) -> list[Recorder]:
        self._events.restart()
        recorders: list[Recorder] = [CtfCamera(self.world, self._grid, options), self._events]
        if not (options.hide_source or options.is_live):
            recorders.append(DecisionRecorder(self._bots, range(len(self._bots)), self._linked, self.world))
        return recorders

    def result(self) -> MatchResult:
        (progress,), teams = as_dicts(self.world.progress), as_dicts(self.world.teams)
        winner, ending, ticks = progress["winner"], progress["ending"], progress["tick"]
        deaths = [team["end"] - team["first"] - team["alive"] for team in teams]
        tallies = tuple(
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
            teams=tallies,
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
        stride = self._grid.cell_size * TICKS_PER_SECOND
        return {
            "team": bots["team"].copy(),
            "alive": bots["alive"].copy(),
            "x": x,
            "y": y,
            "vx": bots["step_x"] * stride * bots["alive"],
            "vy": bots["step_y"] * stride * bots["alive"],
            "heading_x": bots["face_x"].copy(),
            "heading_y": bots["face_y"].copy(),
            "health": bots["health"].copy(),
            "has_flag": bots["index"] == self.world.progress[0].carrier,
        }

    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        bots, has_fired = columns(self.world.bots), np.zeros_like(was_alive)
        has_fired[[event.bot for event in events if event.kind == "shot"]] = True
        steering = {"move_x": "way_x", "move_y": "way_y", "look_x": "look_x", "look_y": "look_y"}
        return {name: bots[column] * was_alive for name, column in steering.items()} | {"fire": has_fired}

    def _deaths(self) -> tuple[tuple[int, float, float], ...]:
        """The team and place of each death. The dead lie where they fell."""
        (left, top), cell = self._grid.origin.tolist(), self._grid.cell_size
        rows = columns(self.world.bots)[["alive", "team", "x", "y"]].tolist()
        return tuple((team, left + x * cell, top + y * cell) for alive, team, x, y in rows if not alive)
