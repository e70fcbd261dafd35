"""The terrain analysis of a level, as JSON for the map editor to draw."""

import math
import threading
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.settings import Settings
from fieldcraft.core.tables import Floats
from fieldcraft.games.protocol import Game, HasSpawnLayout
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.studio.maps.layout import describe_layout
from fieldcraft.terrain.analysis import Terrain

MEASURES = ("width", "clearance", "curvature", "exposure", "traffic")

_SAMPLES = 200  # of a heat map, along its longer side

_terrain_of = lru_cache(maxsize=4)(Terrain)
_terrain_lock = threading.Lock()  # a Terrain works things out lazily, and is for one thread at a time


def analysis(level: Level) -> dict[str, Any]:
    """The level's outline, skeleton and chokepoints, and counts of its features."""
    with _terrain_lock:
        terrain = _terrain_of(level)
        return {
            "bounds": level.bounds,
            "yUp": level.y_up,
            "cellSize": level.cell_size,
            "floor": _rings(level.floor),
            "seeThrough": _rings(level.see_through),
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


def heat_map(level: Level, measure: str) -> dict[str, Any]:
    """A measure, sampled row by row at the centres of square cells. It is None inside walls."""
    step, points = _sample_points(level)
    with _terrain_lock:
        values = getattr(_terrain_of(level), measure)(points)
    return {"step": step, "columns": points.shape[1], "values": list(map(_number, values.ravel().tolist()))}


def probe(level: Level, point: tuple[float, float]) -> dict[str, Any]:
    """Every measure at one point, and the area that is visible from there."""
    with _terrain_lock:
        terrain = _terrain_of(level)
        return {
            "values": {measure: _number(getattr(terrain, measure)(point)) for measure in MEASURES},
            "view": _rings(terrain.visibility(point)),
        }


@lru_cache(maxsize=16)
def markers(game: Game, level: Level, settings: Settings) -> dict[str, Any]:
    """How the game sets itself out on a level, as the type Layout in web/map/types.js."""
    if not isinstance(game, HasSpawnLayout):
        return {"markers": [], "botSize": None, "reach": None, "warnings": []}
    return describe_layout(game, level, settings, _sample_points(level)[1])


def _sample_points(level: Level) -> tuple[float, Floats]:
    """The side of a heat map's cells, and their centres, indexed by row and column."""
    left, top, right, bottom = level.bounds
    step = max(right - left, bottom - top) / _SAMPLES
    x, y = (np.arange(low + step / 2, high + step / 2, step) for low, high in ((left, right), (top, bottom)))
    return step, np.stack(np.meshgrid(x, y), axis=-1)


def _rings(area: BaseGeometry) -> list[list[float]]:
    """An area's rings, each as x, y, x, y... They fill the area by the even-odd rule."""
    return [shapely.get_coordinates(ring).ravel().tolist() for ring in shapely.get_rings(polygons_of(area))]


def _number(value: float) -> float | None:
    return float(f"{value:.4g}") if math.isfinite(value) else None
