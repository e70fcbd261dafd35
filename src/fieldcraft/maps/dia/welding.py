"""Closing the hairline cracks that rounding leaves between shapes drawn edge to edge."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry


def weld(shapes: Sequence[BaseGeometry], tolerance: float) -> list[BaseGeometry]:
    """Corners within `tolerance` become one, and an edge bends to meet any corner as near as that."""
    points, uses = np.unique(shapely.get_coordinates(shapes), axis=0, return_inverse=True)
    corners = np.asarray(shapely.points(points))
    corner, neighbour = shapely.STRtree(corners).query_nearest(corners, tolerance, exclusive=True)
    leader = np.arange(len(points))
    np.minimum.at(leader, corner, neighbour)
    np.minimum.at(leader, neighbour, corner)
    while (leader[leader] != leader).any():
        leader = leader[leader]
    welded: Any = shapely.transform(np.array(shapes), lambda _: points[leader[uses.ravel()]])

    corners = corners[np.unique(leader)]
    areas = np.flatnonzero(shapely.get_dimensions(welded) == 2)
    if len(areas):
        area, corner = shapely.STRtree(corners).query(shapely.boundary(welded[areas]), "dwithin", tolerance)
        welded[areas] = shapely.snap(
            welded[areas], shapely.multipoints(corners[corner], indices=area), tolerance
        )
    pairs = zip(welded, shapes, strict=True)
    return [shape if shape.is_valid else original for shape, original in pairs]
