"""Recording a match for a replay. Lengths are in the level's own units."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.vm.format import NONE
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.games.ctf.sim.actions import IDLE
from fieldcraft.games.ctf.sim.navigation import preview_paths
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.ctf.terrain_layers import terrain_layers
from fieldcraft.games.ctf.vocabulary import VOCABULARY
from fieldcraft.games.kit import recording
from fieldcraft.games.kit.place_trace import PlaceRecorder
from fieldcraft.games.kit.recording import RecordOptions, Sheet, StaticData, TableHistory
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.terrain.nav_grid import NavGrid

if TYPE_CHECKING:
    from fieldcraft.games.ctf.sim.tactical import TacticalWorld

_STEPS_PER_CELL, _ROUTE_STEPS_PER_CELL = 256, 4  # the precision of stored positions, and of stored paths
_TARGET_STEPS_PER_CELL = 16  # the precision of stored targets and variables
_ROUTES_PER_SECOND = 20  # about this many paths are recorded again although their bots' orders are unchanged
_HEADING_STEP = 1 / 256  # the precision of stored headings


class CtfRecorder:
    """The `Recorder` of the sheets "bots", "flag", "teams" and "routes", and with two flags "senses"."""

    def __init__(
        self, world: World, tactical: "TacticalWorld | None", grid: NavGrid, options: RecordOptions
    ) -> None:
        self._hidden_paths = _HiddenPaths(tactical) if tactical and not options.is_live else None
        self._world, self._grid, self._options = world, grid, options
        self._bots, self._progress = TableHistory(world.bots), TableHistory(world.progress)
        self._flags = TableHistory(world.flags)
        self._has_two_flags = len(world.flags) == 2
        self._two_flags_bots = TableHistory(world.two_flags.bots)
        self._two_flags_teams = TableHistory(world.two_flags.teams)
        self._last = columns(world.bots).copy()
        self._step = 2.0 ** math.floor(math.log2(grid.cell_size / _STEPS_PER_CELL))

    def capture(self) -> None:
        self._bots.capture()
        self._progress.capture()
        self._flags.capture()
        if self._has_two_flags:
            self._two_flags_bots.capture()
            self._two_flags_teams.capture()
        if self._hidden_paths:
            self._hidden_paths.capture()

    def collect(self) -> Mapping[str, Sheet]:
        bots, progress = self._bots.stacked(), self._progress.stacked()
        last, self._last = self._last, bots[-1]
        is_walking = bots["alive"] & ~bots["arrived"] & (bots["action"] != IDLE)
        flags = self._flags.stacked()
        sheets = {
            "bots": self._bots_sheet(bots, is_walking),
            "flag": self._position_sheet(flags["x"], flags["y"], {"carrier": flags["carrier"]}),
            "teams": _teams_sheet(bots, self._two_flags_teams.stacked() if self._has_two_flags else None),
        }
        if self._has_two_flags:
            sheets["senses"] = self._senses_sheet(bots, self._two_flags_bots.stacked(), progress["tick"])
        if not self._options.is_live:
            plan = ("order", "target", "target_bot", "arrived")
            changes = [bots[name] != np.concatenate([last[name][None], bots[name][:-1]]) for name in plan]
            period = TICKS_PER_SECOND * math.ceil(bots.shape[1] / _ROUTES_PER_SECOND)
            is_due = np.any(changes, axis=0) | ((progress["tick"] + bots["index"]) % period == 0)
            if self._hidden_paths:
                is_due |= self._hidden_paths.collect(bots)
            sheets["routes"] = self._routes_sheet(bots, is_walking & is_due)
        return sheets

    def static_data(self) -> StaticData:
        world, grid, level = self._world, self._grid, self._options.level
        assert level is not None
        rules, teams, (left, top) = world.rules[0], columns(world.teams), grid.origin.tolist()
        facts = {
            "diameter": float(rules.diameter * grid.cell_size),
            "sight": float(rules.sight * grid.cell_size),
            "field_of_view": 2 * math.acos(rules.view_cos),
            "bases": grid.to_level(np.column_stack([teams["base_x"], teams["base_y"]])).tolist(),
            "grid": {"left": left, "top": top, "cell": grid.cell_size, "columns": world.level.sight.shape[1]},
        }
        if self._has_two_flags:
            longest_aim = world.two_flags.rules[0].aim_running + world.two_flags.rules[0].aim_spread
            facts["two_flags"] = {"wave_frames": int(rules.wave_period), "longest_aim": int(longest_aim)}
        shapes = recording.level_outline(level)
        layers = StaticData() if self._options.is_live else terrain_layers(level)
        return StaticData(
            {**facts, **shapes.facts, **layers.facts},
            {"clear": Sheet({"value": world.level.sight > 0}), **shapes.sheets, **layers.sheets},
        )

    def _bots_sheet(self, bots: NDArray[Any], is_walking: NDArray[Any]) -> Sheet:
        others = {name: bots[name] for name in ("team", "alive", "health")} | {
            "heading_x": bots["face_x"],
            "heading_y": bots["face_y"],
            "action": bots["action"] - IDLE,
            "walking": is_walking,
        }
        steps = {"heading_x": _HEADING_STEP, "heading_y": _HEADING_STEP, "health": 0.001}
        labels = {"action": ("", *VOCABULARY.actions)}
        return self._position_sheet(bots["x"], bots["y"], others, steps, labels=labels)

    def _senses_sheet(self, bots: NDArray[Any], own: NDArray[Any], ticks: Ints) -> Sheet:
        """For each bot: whom it aims at, the noise that it remembers, and where its enemies last saw it."""
        values = {
            "aim_target": np.where(own["is_aiming"] & bots["alive"], bots["fire_target"], NOBODY),
            "aim_left": own["aim_left"],
        }
        steps = {}
        for name in ("noise", "spotted"):
            values[name] = ticks < own[f"{name}_until"]
            for axis, origin in zip("xy", self._grid.origin, strict=True):
                values[f"{name}_{axis}"] = origin + own[f"{name}_{axis}"] * self._grid.cell_size
                steps[f"{name}_{axis}"] = self._step * _STEPS_PER_CELL / _ROUTE_STEPS_PER_CELL
        return Sheet.dense(values, steps=steps)

    def _position_sheet(
        self,
        x: NDArray[Any],
        y: NDArray[Any],
        others: Mapping[str, NDArray[Any]],
        steps: Mapping[str, float] = {},
        **details: Any,
    ) -> Sheet:
        (left, top), cell = self._grid.origin, self._grid.cell_size
        places = {"x": left + x * cell, "y": top + y * cell}
        return Sheet.dense({**places, **others}, steps={"x": self._step, "y": self._step, **steps}, **details)

    def _routes_sheet(self, bots: NDArray[Any], is_due: NDArray[Any]) -> Sheet:
        frame, bot = is_due.nonzero()
        if self._hidden_paths:
            corners, counts = self._hidden_paths.preview(self._world, bots[frame, bot], frame)
        else:
            corners, counts = preview_paths(self._world, bots[frame, bot])
        x, y = self._grid.to_level(corners).T
        steps = dict.fromkeys("xy", self._step * _STEPS_PER_CELL / _ROUTE_STEPS_PER_CELL)
        rows = {"bot": np.repeat(bot, counts), "x": x, "y": y}
        return Sheet.sparse(len(bots), np.repeat(frame, counts), rows, steps=steps)


class CtfPlaceRecorder(PlaceRecorder):
    """Records targets and variables. Targets are the engine's, which updates them between decisions."""

    ids_are_bots = True

    def __init__(self, bots: Sequence[Bot], world: World, grid: NavGrid) -> None:
        super().__init__(
            bots, world.pool, 2.0 ** math.floor(math.log2(grid.cell_size / _TARGET_STEPS_PER_CELL))
        )
        self._grid = grid
        self._bots = TableHistory(world.bots)

    def capture(self) -> None:
        super().capture()
        self._bots.capture()

    def convert(self, x: Floats, y: Floats, ids: Floats) -> None:
        bots = self._bots.stacked()
        x[..., 0], y[..., 0], ids[..., 0] = bots["goal_x"], bots["goal_y"], bots["target_bot"]
        for axis, origin in zip((x, y), self._grid.origin, strict=True):
            axis[:] = origin + axis * self._grid.cell_size


class _HiddenPaths:
    """The paths of the bots whose orders have `avoid`, frame by frame."""

    def __init__(self, tactical: "TacticalWorld") -> None:
        self._paths = tactical.paths
        self._history = TableHistory(tactical.extras)
        self._copies: list[Floats] = []
        self._last_plans = np.full(len(tactical.paths), NONE)

    def capture(self) -> None:
        self._history.capture()
        self._copies.append(self._paths.copy())

    def collect(self, bots: NDArray[Any]) -> NDArray[Any]:
        """Take the new frames. Returns [frame, bot] of whether a path began, changed or ended."""
        self._extras = self._history.stacked()
        self._frames = self._copies
        self._copies = []
        plans = np.vstack([self._last_plans, np.where(bots["is_hiding"], self._extras["replan_at"], NONE)])
        self._last_plans = plans[-1]
        return np.asarray(plans[1:] != plans[:-1])

    def preview(self, world: World, walkers: NDArray[Any], frames: Ints) -> tuple[Floats, Ints]:
        """Like `preview_paths`, for rows from the collected frames. The usual route follows a hidden path."""
        hidden = [np.empty((0, 2))] * len(walkers)
        for row in walkers["is_hiding"].nonzero()[0]:
            frame, bot = frames[row], walkers["index"][row]
            ahead = slice(self._extras["next_corner"][frame, bot], self._extras["corners"][frame, bot])
            path = np.vstack([(walkers["x"][row], walkers["y"][row]), self._frames[frame][bot, ahead]])
            hidden[row] = path[:-1]
            walkers["x"][row], walkers["y"][row] = path[-1]
        corners, counts = preview_paths(world, walkers)
        usual = np.split(corners, counts.cumsum())
        parts = [part for pair in zip(hidden, usual, strict=False) for part in pair]
        return np.vstack([corners[:0], *parts]), counts + np.array(list(map(len, hidden)), np.int64)


def _teams_sheet(bots: NDArray[Any], two_flags_teams: NDArray[Any] | None) -> Sheet:
    alive, health = (bots[name].reshape(len(bots), 2, -1).sum(axis=2) for name in ("alive", "health"))
    deaths = bots.shape[1] // 2 - alive if two_flags_teams is None else two_flags_teams["deaths"]
    figures = {"alive": alive, "kills": deaths[:, ::-1], "deaths": deaths, "health": health}
    if two_flags_teams is not None:
        figures["captures"] = two_flags_teams["captures"]
    return Sheet.dense(figures, steps={"health": 0.001})
