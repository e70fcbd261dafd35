"""Matplotlib paths made from geometry, and the colours that pictures of levels share with reports."""

from collections.abc import Iterable

import numpy as np
import shapely
from matplotlib.path import Path
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.polygons import polygons_of

WALL, FLOOR, INK, PAPER = "#3a404c", "#f6f3ec", "#16181d", "#ffffff"
SEE_THROUGH = "#7fa9c9"  # ground that blocks walking but not sight


def rings_of(shape: BaseGeometry) -> list[Floats]:
    """The corners of each ring of a shape's polygons, with the inside on the left."""
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.orient_polygons(polygons_of(shape))))
    return [ring[:-1][(ring[:-1] != ring[1:]).any(axis=1)] for ring in rings]


def filled_path(rings: Iterable[Floats]) -> Path:
    """A path for filling the area that `rings` enclose."""
    return Path.make_compound_path(*(Path(np.vstack([ring, ring[:1]]), closed=True) for ring in rings))


def line_path(lines: Floats) -> Path:
    """A path for drawing `lines`, an array of (line, point, xy)."""
    codes = [Path.MOVETO] + [Path.LINETO] * (lines.shape[1] - 1)
    return Path(lines.reshape(-1, 2), np.tile(codes, len(lines)))


def scaled_size(count: int, largest: float) -> float:
    """A line width or marker size of at most `largest`, which shrinks as the `count` drawn grows."""
    return largest * float(np.clip(np.sqrt(40 / (count + 1)), 0.2, 1))
