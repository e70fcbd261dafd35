"""A level and its analysis, as the map editor draws them."""

import math
import threading
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.settings import Settings
from fieldcraft.games.pieces import Furnishing
from fieldcraft.games.protocol import Game
from fieldcraft.maps.level import Level, polygons_of
from fieldcraft.studio.cautions import gathering_cautions
from fieldcraft.terrain.analysis import Terrain

MEASURES = ("width", "clearance", "curvature", "exposure", "traffic")

_SAMPLES = 200  # of a shading, along the longer side

_terrain_of = lru_cache(maxsize=4)(Terrain)
_analysing = threading.Lock()  # a Terrain works things out lazily, and is for one thread at a time


def survey(level: Level) -> dict[str, Any]:
    with _analysing:
        terrain = _terrain_of(level)
        return {
            "bounds": level.bounds,
            "yUp": level.y_up,
            "cellSize": level.cell_size,
            "floor": _rings(level.floor),
            "costs": [ring for region in level.costs for ring in _rings(region.geometry)],
            "skeleton": terrain.skeleton.ravel().tolist(),
            "chokepoints": [[*choke.ends[0], *choke.ends[1]] for choke in terrain.chokepoints],
            "counts": {
                "Floor area": level.floor.area,
                "Separate pieces": terrain.components,
                "Loops": terrain.loops,
                "Chokepoints": len(terrain.chokepoints),
                "Regions": len(terrain.regions),
                "Dead ends": len(terrain.dead_ends),
            },
        }


def shading(level: Level, measure: str) -> dict[str, Any]:
    """A measure at the centres of square cells from the level's corner, row by row; None in walls."""
    left, top, right, bottom = level.bounds
    step = max(right - left, bottom - top) / _SAMPLES
    x, y = (np.arange(low + step / 2, high + step / 2, step) for low, high in ((left, right), (top, bottom)))
    with _analysing:
        values = getattr(_terrain_of(level), measure)(np.stack(np.meshgrid(x, y), axis=-1))
    return {"step": step, "columns": len(x), "values": list(map(_number, values.ravel().tolist()))}


def probe(level: Level, point: tuple[float, float]) -> dict[str, Any]:
    """Every measure at one point, and what is seen from it."""
    with _analysing:
        terrain = _terrain_of(level)
        return {
            "values": {measure: _number(getattr(terrain, measure)(point)) for measure in MEASURES},
            "view": _rings(terrain.visibility(point)),
        }


@lru_cache(maxsize=16)
def furnishing(game: Game, level: Level, settings: Settings) -> dict[str, Any]:
    """The game's pieces, and whatever it has against this level. An unplayable one can still be edited."""
    nothing: dict[str, Any] = {"pieces": [], "botSize": None, "faults": []}
    if not isinstance(game, Furnishing):
        return nothing
    try:
        with gathering_cautions() as cautions:
            found = game.arrangement(level, settings)
    except InputError as error:
        return nothing | {"faults": [error.cause]}
    return {"pieces": list(map(asdict, found.pieces)), "botSize": found.bot_size, "faults": cautions}


def _rings(area: BaseGeometry) -> list[list[float]]:
    """Each as x, y, x, y... They fill the area by the even-odd rule."""
    return [shapely.get_coordinates(ring).ravel().tolist() for ring in shapely.get_rings(polygons_of(area))]


def _number(value: float) -> float | None:
    return float(f"{value:.4g}") if math.isfinite(value) else None
