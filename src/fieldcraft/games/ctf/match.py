"""A match of capture the flag as Python sees it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.planners import PlannerBinding
from fieldcraft.core.tables import Bools, columns
from fieldcraft.games.ctf.human import CtfHumanController
from fieldcraft.games.ctf.results import read_results, result_tables
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.events import EventLog, EventNames
from fieldcraft.games.kit.match import CompiledMatch
from fieldcraft.games.kit.recording import Recorder, RecordOptions
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.results import Columns, Event, MatchResult
from fieldcraft.terrain.nav_grid import NavGrid

if TYPE_CHECKING:
    from fieldcraft.games.ctf.tactics import TacticalBinding

_EVENTS = EventNames(("shot", "hit", "death", "drop", "pickup", "capture", "spawn"), causes=("enemy_fire",))


class CtfMatch(CompiledMatch[World]):
    """One match. `CtfArena.start` makes it."""

    min_ticks = 1

    def __init__(
        self,
        world: World,
        engine: Callable[[World, int], int],
        tactical: "TacticalBinding | None",
        planners: PlannerBinding,
        grid: NavGrid,
        linked: LinkedPrograms,
        bots: Sequence[Bot],
        seed: int,
        began: float,
    ) -> None:
        self._grid, self._linked, self._bots = grid, linked, bots
        self.engine, self.tactical = engine, tactical
        self._planners = planners  # which the world points at
        progress = world.progress[0]
        controllers = Controllers(bots, linked, world, columns(world.bots)["controller"], progress, seed)
        events = EventLog(world.events, progress, _EVENTS)
        super().__init__(world, engine, progress, controllers, events, began)

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        if self.world.bots[self.controllers.check(index)].alive:
            return *self.controllers.explain(index), *self.explain_queries(index)
        return () if len(self.world.flags) == 2 else None  # with two flags, the dead return

    def explain_queries(self, index: int) -> list[Reason]:
        """The queries that a bot asked when it last thought, with candidates in the level's coordinates."""
        if not self.tactical:
            return []
        from fieldcraft.brains.debug.candidates import explain_queries

        program = self._linked.programs[self.world.bots[index].team]
        return list(explain_queries(program, self.tactical.brains, index, self._grid.to_level))

    def human_controller(self, index: int, *, y_up: bool) -> CtfHumanController:
        human = CtfHumanController(self.world, self._grid, self.controllers.check(index), y_up)
        return self.controllers.assign(index, human)

    def recorders(self, options: RecordOptions) -> list[Recorder]:
        from fieldcraft.games.ctf import recording  # it imports the analysis, which is slow to load

        self._events.restart()
        phases = self.tactical.phases.value if self.tactical else None
        scene = recording.CtfRecorder(self.world, phases, self._grid, options)
        recorders: list[Recorder] = [scene, self._events]
        if not (options.hide_source or options.is_live):
            teams = range(len(self._bots))
            recorders.append(DecisionRecorder(self._bots, teams, self._linked, self.world.pool))
            recorders.append(recording.CtfPlaceRecorder(self._bots, self.world, self._grid))
            if self.tactical and any(program.queries for program in self._linked.programs):
                recorders.append(self._query_recorder(self.tactical, options))
        return recorders

    def result(self) -> MatchResult:
        tables = [table[None] for table in result_tables(self.world)]
        return read_results(tables, self._grid, self._linked, self._bots, self._cpu_seconds)[0]

    def _query_recorder(self, tactical: "TacticalBinding", options: RecordOptions) -> Recorder:
        from fieldcraft.games.kit.query_trace import Asker, QueryLog, QueryRecorder

        is_alive = self._alive()

        def find(bot: int) -> Asker | None:
            return (tactical.brains, bot) if is_alive[bot] and self._progress.tick else None

        log = QueryLog(self._bots, columns(self.world.bots)["team"].tolist(), options)
        return QueryRecorder(log, find, self._grid.to_level, 1 / TICKS_PER_SECOND)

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
            "has_flag": np.isin(bots["index"], columns(self.world.flags)["carrier"]),
        }

    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        bots, has_fired = columns(self.world.bots), np.zeros_like(was_alive)
        has_fired[[event.bot for event in events if event.kind == "shot"]] = True
        steering = ("move_x", "move_y", "look_x", "look_y")
        return {name: bots[name] * was_alive for name in steering} | {"fire": has_fired}
