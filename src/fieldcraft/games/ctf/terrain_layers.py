"""A level's terrain as a replay draws it. Lengths are in the level's own units."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.games.kit import recording
from fieldcraft.games.kit.recording import Sheet, StaticData
from fieldcraft.maps.level import Level
from fieldcraft.terrain.analysis import analyze

_SAMPLES, _EXPOSURE_SAMPLES = 30_000, 5_000  # points on the floor; each exposure costs a visibility polygon
_MOST_PIXELS = 500_000  # in a terrain raster, walls included
_SHADES = 63  # steps of a raster's colour scale
_OUTLIERS = 0.02  # the share of the floor that may be beyond the top of a scale


@lru_cache(maxsize=2)
def terrain_layers(level: Level) -> StaticData:
    """The viewer's terrain overlays: skeleton, chokepoints, and rasters of width, curvature and exposure."""
    terrain, step = analyze(level), recording.position_step(level)
    gaps = np.reshape([gap.ends for gap in terrain.chokepoints], (-1, 2, 2))
    sheets = {"skeleton": _segments(terrain.skeleton, step), "chokepoints": _segments(gaps, step)}
    rasters = {}
    for name, samples in (("width", _SAMPLES), ("curvature", _SAMPLES), ("exposure", _EXPOSURE_SAMPLES)):
        rasters[name], sheets[name] = _raster(level, getattr(terrain, name), samples)
    return StaticData({"rasters": rasters}, sheets)


def _segments(ends: Floats, step: float) -> Sheet:
    values = dict(zip(("x0", "y0", "x1", "y1"), ends.reshape(-1, 4).T, strict=True))
    return Sheet(values, steps=dict.fromkeys(values, step * 16))


def _raster(level: Level, measure: Callable[[Floats], Floats], samples: int) -> tuple[dict[str, Any], Sheet]:
    """Sample a measure. Walls take the value of the nearest floor, so that smoothing leaves no fringe."""
    left, top, right, bottom = level.floor.bounds
    cell = math.sqrt(max(level.floor.area / samples, (right - left) * (bottom - top) / _MOST_PIXELS))
    y, x = np.indices((math.ceil((bottom - top) / cell), math.ceil((right - left) / cell))) + 0.5
    values = measure(np.stack([left + x * cell, top + y * cell], axis=-1))
    is_wall = ~np.isfinite(values)
    most = 0.0 if is_wall.all() else float(np.quantile(values[~is_wall], 1 - _OUTLIERS))
    nearest = ndimage.distance_transform_edt(is_wall, return_distances=False, return_indices=True)
    filled = np.nan_to_num(values[tuple(np.asarray(nearest))]).clip(0, most)
    facts = {"left": left, "top": top, "cell": cell, "columns": x.shape[1], "most": most}
    return facts, Sheet({"value": filled}, steps={"value": most / _SHADES or 1.0})
