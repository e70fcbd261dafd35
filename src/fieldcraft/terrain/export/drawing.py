"""Matplotlib paths from geometry, and the colours that every part of the picture shares."""

from collections.abc import Iterable

import numpy as np
from matplotlib.path import Path
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import polygons_of
from fieldcraft.terrain.walls import Walls

WALL, FLOOR, INK, PAPER = "#3a404c", "#f6f3ec", "#16181d", "#ffffff"


def rings_of(shape: BaseGeometry) -> list[Floats]:
    if len(polygons_of(shape)) == 0:
        return []
    walls = Walls.around(shape)
    return np.split(walls.starts, np.flatnonzero(np.diff(walls.ring)) + 1)


def filled(rings: Iterable[Floats]) -> Path:
    return Path.make_compound_path(*(Path(np.vstack([ring, ring[:1]]), closed=True) for ring in rings))


def strokes(lines: Floats) -> Path:
    """`lines` is (line, point, xy)."""
    codes = [Path.MOVETO] + [Path.LINETO] * (lines.shape[1] - 1)
    return Path(lines.reshape(-1, 2), np.tile(codes, len(lines)))


def weight(count: int, most: float) -> float:
    """A line width or marker size that shrinks as a panel fills up."""
    return most * float(np.clip(np.sqrt(40 / (count + 1)), 0.2, 1))
