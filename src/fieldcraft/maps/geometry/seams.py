"""Closing the hairline gaps that rounded coordinates leave between shapes which were meant to meet."""

from itertools import product
from typing import Any

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from fieldcraft.core.tables import Floats, Ints

_SIX_DECIMALS = 2e-6  # the most that rounding to six decimals can move a vertex and an edge apart
_FLOAT32 = 2.5e-7  # the same for 32-bit floats, as a fraction of the largest coordinate
_WIDEST_SEAM = 1e-5  # as a fraction of the area's extent, which protects tiny and far-off maps
_SECOND_REACH = 4  # seam widths


def close_seams(area: Polygon | MultiPolygon, width: float = 0.0) -> Polygon | MultiPolygon:
    """Close the cracks in a valid area, and drop its slivers, where they are only rounding errors.

    That is where they are narrower than six decimals or 32-bit floats can resolve, or than `width`.
    An area that has none is returned as it is, with its exact vertices.
    """
    if area.is_empty:
        return area
    width = max(width, _rounding_error(area))
    if (closed := _weld(area, width)) is area:
        return area
    # Merging two vertices can widen a seam that ends at one of them, so a second pass reaches further.
    return _weld(closed, _SECOND_REACH * width)


def _weld(area: Polygon | MultiPolygon, width: float) -> Polygon | MultiPolygon:
    """Join the vertices and edges that lie within `width`. Returns `area` itself if that closes nothing."""
    if _is_on_lattice(area, width) or shapely.minimum_clearance(area) > width:
        return area
    rings, owners = shapely.get_rings(shapely.get_parts(area), return_index=True)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    points, ring_of = _split_edges_at_vertices(points, ring_of, width)
    points = _merge_vertices(points, width)
    welded: Any = shapely.polygons(np.asarray(shapely.linearrings(points, indices=ring_of)), indices=owners)
    if shapely.is_valid(whole := shapely.multipolygons(welded)):
        return area
    # The two sides of each seam now coincide, in opposite directions, so the repair cancels them.
    closed: Any = shapely.make_valid(whole, method="structure", keep_collapsed=False)
    if closed.is_empty:
        return area
    parts = shapely.get_parts(closed)
    has_same_rings = (len(parts), len(shapely.get_rings(parts))) == (len(welded), len(rings))
    if has_same_rings and area.length - closed.length < 10 * width:
        return area  # it only has a very short edge, which is no seam
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def _rounding_error(area: Polygon | MultiPolygon) -> float:
    low, high = corners = np.reshape(area.bounds, (2, 2))
    error = max(_SIX_DECIMALS, _FLOAT32 * np.abs(corners).max())
    return float(min(error, _WIDEST_SEAM * (high - low).max()))


def _is_on_lattice(area: Polygon | MultiPolygon, width: float) -> bool:
    """A quick test that tile maps pass: all edges follow the axes, on lines that are over `width` apart."""
    points, ring_of = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    if np.diff(points, axis=0)[np.diff(ring_of) == 0].all(axis=1).any():
        return False
    gaps = np.diff(np.sort(points, axis=0), axis=0)
    return not ((gaps > 0) & (gaps <= width)).any()


def _merge_vertices(points: Floats, width: float) -> Floats:
    """Move each cluster of points that is under `width` across onto one of its points.

    Such a cluster lies within one cell of at least one of four grids, each shifted by half a cell. Unlike
    joining neighbours, this cannot pull a long chain of close points into one.
    """
    for shift in product((0.0, 0.5), repeat=2):
        cells = np.floor(points / (2 * width) + shift) @ (1, 1j)
        _, first, cell_of = np.unique(cells, return_index=True, return_inverse=True)
        points = points[first[cell_of]]
    return points


def _split_edges_at_vertices(points: Floats, ring_of: Ints, width: float) -> tuple[Floats, Ints]:
    """Bend each edge of some rings through the vertices that lie within `width` of it: the T-junctions."""
    starts = np.flatnonzero((np.diff(ring_of) == 0) & np.diff(points, axis=0).any(axis=1))
    edges = np.asarray(shapely.linestrings(np.stack([points[starts], points[starts + 1]], axis=1)))
    vertices = np.unique(points, axis=0)
    edge, near = shapely.STRtree(np.asarray(shapely.points(vertices))).query(edges, "dwithin", width)
    start, found = starts[edge], vertices[near]
    run = points[start + 1] - points[start]
    along = ((found - points[start]) * run).sum(axis=1) / (run * run).sum(axis=1)
    between = np.flatnonzero((along > 0) & (along < 1))
    added = between[np.lexsort((along[between], start[between]))]
    places = start[added] + 1
    return np.insert(points, places, found[added], axis=0), np.insert(ring_of, places, ring_of[places])
