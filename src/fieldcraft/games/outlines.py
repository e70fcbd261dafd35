"""A level's shapes, as sheets for a viewer to draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.games.filming import Scenery, Sheet
from fieldcraft.maps.level import Level

_STEPS_ACROSS = 2**18  # of a level


def step_for(level: Level) -> float:
    """How finely places are kept: a power of two, so that the corners of cells stay exact."""
    left, top, right, bottom = level.floor.bounds
    return float(2 ** np.floor(np.log2(max(right - left, bottom - top) / _STEPS_ACROSS)))


def level_scenery(level: Level) -> Scenery:
    facts: dict[str, Any] = {"name": level.name, "bounds": level.floor.bounds, "y_up": level.y_up}
    rough = [region.geometry for region in level.costs if region.cost > 1]
    step = step_for(level)
    return Scenery({"level": facts}, {"floor": _rings([level.floor], step), "rough": _rings(rough, step)})


def _rings(areas: Sequence[BaseGeometry], step: float) -> Sheet:
    """Each ring ends where it began, and has its area on the side to which x turns into y."""
    polygons = shapely.orient_polygons(shapely.get_parts(np.array(areas, object)))
    points, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    return Sheet({"ring": ring, "x": points[:, 0], "y": points[:, 1]}, steps={"x": step, "y": step})
