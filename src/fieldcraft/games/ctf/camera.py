"""Filming capture the flag, in the level's own coordinates."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.behaviours import IDLE
from fieldcraft.games.ctf.foresight import foresee
from fieldcraft.games.ctf.layers import terrain_layers
from fieldcraft.games.ctf.state import World
from fieldcraft.games.ctf.vocabulary import VOCABULARY
from fieldcraft.games.kit.recording import RecordOptions, Sheet, StaticData, TableHistory, level_outline
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.terrain.nav_grid import NavGrid

_STEPS_PER_CELL, _ROUTE_STEPS_PER_CELL = 256, 4
_ROUTES_PER_SECOND = 20  # about so many are drawn afresh, though their bots' plans have not changed
_FINE = 1 / 256


class CtfCamera:
    def __init__(self, world: World, grid: NavGrid, options: RecordOptions) -> None:
        self._world, self._grid, self._options = world, grid, options
        self._bots, self._progress = TableHistory(world.bots), TableHistory(world.progress)
        self._last = columns(world.bots).copy()
        self._step = 2.0 ** math.floor(math.log2(grid.cell_size / _STEPS_PER_CELL))

    def capture(self) -> None:
        self._bots.capture()
        self._progress.capture()

    def collect(self) -> Mapping[str, Sheet]:
        bots, progress = self._bots.stacked(), self._progress.stacked()
        last, self._last = self._last, bots[-1]
        is_walking = bots["alive"] & ~bots["arrived"] & (bots["behaviour"] != IDLE)
        sheets = {
            "bots": self._bodies(bots, is_walking),
            "flag": self._placed(progress["flag_x"], progress["flag_y"], {"carrier": progress["carrier"]}),
            "teams": _teams(bots),
        }
        if not self._options.is_live:
            plan = ("rule", "target", "quarry", "arrived")
            changes = [bots[name] != np.concatenate([last[name][None], bots[name][:-1]]) for name in plan]
            period = TICKS_PER_SECOND * math.ceil(bots.shape[1] / _ROUTES_PER_SECOND)
            is_due = np.any(changes, axis=0) | ((progress["tick"] + bots["index"]) % period == 0)
            sheets["routes"] = self._routes(bots, is_walking & is_due)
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
            "grid": {"left": left, "top": top, "cell": grid.cell_size, "columns": world.board.sight.shape[1]},
        }
        shapes, layers = (
            level_outline(level),
            StaticData() if self._options.is_live else terrain_layers(level),
        )
        return StaticData(
            {**facts, **shapes.facts, **layers.facts},
            {"clear": Sheet({"value": world.board.sight > 0}), **shapes.sheets, **layers.sheets},
        )

    def _bodies(self, bots: NDArray[Any], is_walking: NDArray[Any]) -> Sheet:
        others = {name: bots[name] for name in ("team", "alive", "health")} | {
            "heading_x": bots["face_x"],
            "heading_y": bots["face_y"],
            "action": bots["behaviour"] - IDLE,
            "walking": is_walking,
        }
        steps = {"heading_x": _FINE, "heading_y": _FINE, "health": 0.001}
        return self._placed(bots["x"], bots["y"], others, steps, labels={"action": ("", *VOCABULARY.actions)})

    def _placed(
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

    def _routes(self, bots: NDArray[Any], is_due: NDArray[Any]) -> Sheet:
        frame, bot = is_due.nonzero()
        corners, counts = foresee(self._world, bots[frame, bot])
        x, y = self._grid.to_level(corners).T
        steps = dict.fromkeys("xy", self._step * _STEPS_PER_CELL / _ROUTE_STEPS_PER_CELL)
        rows = {"bot": np.repeat(bot, counts), "x": x, "y": y}
        return Sheet.sparse(len(bots), np.repeat(frame, counts), rows, steps=steps)


def _teams(bots: NDArray[Any]) -> Sheet:
    frames = len(bots)
    alive, health = (bots[name].reshape(frames, 2, -1).sum(axis=2) for name in ("alive", "health"))
    deaths = bots.shape[1] // 2 - alive
    figures = {"alive": alive, "kills": deaths[:, ::-1], "deaths": deaths, "health": health}
    return Sheet.dense(figures, steps={"health": 0.001})
