"""Operations on shapely polygons: union, repair, edges and sampling."""

import warnings
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.seams import close_seams
from fieldcraft.maps.limits import MAX_COORDINATE, MAX_WALL_EDGES, check_wall_edges

Bounds: TypeAlias = tuple[float, float, float, float]  # min x, min y, max x, max y

_EDGE_PAIRS_PER_BATCH = 1 << 20


def merge_areas(shapes: Iterable[BaseGeometry]) -> Polygon | MultiPolygon:
    """The valid union of the polygons among `shapes`, which may overlap, touch or cross themselves.

    Polygons that miss each other only by a rounding error are joined. A single polygon has no seam: a slit
    in it, however thin, was drawn on purpose.
    """
    whole = shapely.GeometryCollection(list(shapes))
    union = exact_union([whole])
    return close_seams(union) if len(polygons_of(whole)) > 1 else union


def exact_union(shapes: Iterable[BaseGeometry]) -> Polygon | MultiPolygon:
    """`merge_areas` without closing seams, for a caller that closes them once, in its final result."""
    polygons = polygons_of(shapely.GeometryCollection(list(shapes)))
    check_wall_edges(count_edges(polygons))
    if not (np.abs(shapely.get_coordinates(polygons)) <= MAX_COORDINATE).all():
        raise InputError(f"Coordinates must be finite numbers within {MAX_COORDINATE:g} of zero.")
    check_crossings(polygons)
    for index in np.flatnonzero(~shapely.is_valid(polygons)):
        reason = shapely.is_valid_reason(polygons[index])
        warnings.warn(f"A polygon was repaired: {reason}.", InputWarning, stacklevel=2)
        polygons[index] = repair_polygon(polygons[index])
    return polygonal_part(shapely.union_all(shapely.force_2d(polygons)))


def repair_polygon(polygon: Polygon) -> Polygon | MultiPolygon:
    """Make a polygon valid: fill each ring by the even-odd rule, then subtract the holes from the outer ring.

    GEOS's own "structure" repair can lose the whole of a polygon that has two nearly equal vertices.
    """
    outer, *holes = (polygonal_part(shapely.make_valid(Polygon(ring))) for ring in shapely.get_rings(polygon))
    return polygonal_part(outer - shapely.union_all(holes)) if holes else outer


def polygonal_part(shape: BaseGeometry) -> Polygon | MultiPolygon:
    """The polygons of a valid geometry as one geometry, without any points or lines."""
    parts = polygons_of(shape)
    return parts[0] if len(parts) == 1 else MultiPolygon(list(parts))


def polygons_of(shape: BaseGeometry) -> Any:
    """An array of the polygons in a geometry, however deeply they are nested."""
    parts = shapely.get_parts(shape)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def sample_area(shape: Polygon | MultiPolygon, count: int = 20_000) -> Floats:
    """About `count` points (at least one) spread evenly over a polygon, as an array of (x, y) rows."""
    left, top, right, bottom = shape.bounds
    tries = int(min(count * (right - left) * (bottom - top) / shape.area, 50 * count))
    # Roberts's additive sequence: unlike a grid, it cannot fall into step with a pattern of tiles.
    fractions = np.arange(1, tries + 1)[:, None] * np.array([0.7548776662466927, 0.5698402909980532]) % 1
    points = (left, top) + fractions * (right - left, bottom - top)
    inside = shapely.contains_xy(shape, points[:, 0], points[:, 1])
    return np.vstack([points[inside], shape.representative_point().coords])


def count_edges(polygons: Any) -> int:
    """The total number of edges in an array of polygons, holes included."""
    return int((shapely.get_num_coordinates(polygons) - shapely.get_num_interior_rings(polygons) - 1).sum())


def edges_of(polygons: Any) -> Floats:
    """The edges of an array of polygons, as an array indexed by [edge, end, axis]."""
    points, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    return np.asarray(np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]])


def check_crossings(polygons: Any) -> None:
    """Raise `InputError` if `polygons` cross so often that their union would have too many edges."""
    count = count_edges(polygons)
    if count**2 <= 2 * MAX_WALL_EDGES or (len(polygons) == 1 and shapely.is_valid(polygons[0])):
        return
    edges = edges_of(polygons)
    lines = np.asarray(shapely.linestrings(edges))
    tree = shapely.STRtree(lines)
    ends = edges @ (1, 1j)
    batch = max(_EDGE_PAIRS_PER_BATCH // count, 16)
    crossings = 0  # a few thousand long edges can cross millions of times
    for first in range(0, count, batch):
        near, other = tree.query(lines[first : first + batch])
        is_new = near + first < other
        one, two = ends[near[is_new] + first], ends[other[is_new]]
        crossings += int(np.count_nonzero(_straddles(one, two) & _straddles(two, one)))
        if crossings > MAX_WALL_EDGES:
            cause = f"The map's shapes cross so often that they pass the limit of {MAX_WALL_EDGES:,}"
            raise InputError(f"{cause} wall edges. Simplify them.")


def _straddles(edges: Any, lines: Any) -> Any:
    """Whether each edge has an end on either side of its line. Both are pairs of complex numbers."""
    sides = ((edges - lines[:, :1]) * np.diff(lines).conj()).imag
    return sides[:, 0] * sides[:, 1] < 0
