"""Applying the map editor's edits to a level. A grid level is edited in whole cells, so it stays a grid."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.grids import cells_to_polygons
from fieldcraft.maps.geometry.polygons import polygonal_part
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.limits import check_grid_size
from fieldcraft.maps.wall_selection import split_words
from fieldcraft.studio.maps.messages import MAX_EDITS, MarkerPlacement, Stroke

_FLIPS = {"turn": (True, True), "across": (True, False), "down": (False, True)}  # mirror x, and mirror y
_ARC_SEGMENTS = 3  # in a quarter of a round brush
_ON_GRID = 1e-6  # cells; a point this near a grid line is snapped to it


@lru_cache(maxsize=MAX_EDITS + 1)  # so that one more edit costs only itself, and undoing costs nothing
def apply_edit(level: Level, edit: Stroke | MarkerPlacement) -> Level:
    return _apply_stroke(level, edit) if isinstance(edit, Stroke) else _place_markers(level, edit)


def _place_markers(level: Level, placement: MarkerPlacement) -> Level:
    for word, point in placement.pieces:
        if not shapely.intersects_xy(level.floor, *point):
            raise InputError(f"A {word} must stand on the floor.")
    words = {word for word, _ in placement.pieces}
    kept = (old for old in level.markers if words.isdisjoint(split_words(f"{old.name} {old.class_name}")))
    placed = (Marker(shapely.Point(point), word) for word, point in placement.pieces)
    return replace(level, markers=(*kept, *placed))


def _apply_stroke(level: Level, stroke: Stroke) -> Level:
    """Add or remove wall. This works in cells from the level's corner, so that grid lines meet exactly."""
    corner, far_corner = np.reshape(level.bounds, (2, 2))
    unit = level.cell_size or 1.0
    is_tiled = level.cell_size is not None

    def to_cells(points: Floats) -> Floats:
        cells: Floats = (points - corner) / unit
        return np.where(is_tiled & (np.abs(cells - cells.round()) < _ON_GRID), cells.round(), cells)

    size = to_cells(far_corner)
    shape = _shape_of(to_cells(np.array(stroke.points)), stroke.width and stroke.width / unit, is_tiled)
    shape = polygonal_part(shape & shapely.box(0, 0, *size))
    if is_tiled and not shape.is_empty:
        shape = _whole_cells(shape)
    if flips := _FLIPS.get(stroke.mirror):
        shape |= shapely.transform(shape, lambda points: np.where(flips, size - points, points))

    before = shapely.transform(level.floor, to_cells)
    after = polygonal_part((before - shape if stroke.kind == "wall" else before | shape).simplify(0))
    if after.is_empty:
        raise InputError("That would leave no floor.")
    see_through = polygonal_part(shapely.transform(level.see_through, to_cells) - shape)  # painted over
    floor, see_through = (
        shapely.transform(area, lambda xy: xy * unit + corner) for area in (after, see_through)
    )
    return replace(level, floor=floor, see_through=see_through)


def _shape_of(points: Floats, width: float | None, is_tiled: bool) -> BaseGeometry:
    if width is None:
        low, high = points.min(axis=0), points.max(axis=0)
        corners = (*np.floor(low), *np.floor(high) + 1) if is_tiled else (*low, *high)
        return shapely.MultiPoint(np.reshape(corners, (2, 2))).envelope
    if is_tiled:  # a brush of an odd width is centred on a cell, and one of an even width on a corner
        points = np.floor(points) + 0.5 if round(width) % 2 else points.round()
    line = shapely.LineString([points[0], *points])
    return line.simplify(width / 8).buffer(width / 2, quad_segs=_ARC_SEGMENTS)


def _whole_cells(shape: BaseGeometry) -> BaseGeometry:
    """The cells whose centres a shape covers."""
    left, top = np.floor(shape.bounds[:2]).astype(int).tolist()
    right, bottom = np.ceil(shape.bounds[2:]).astype(int).tolist()
    check_grid_size(right - left, bottom - top)
    shapely.prepare(shape)
    y, x = np.ogrid[top:bottom, left:right]
    cells = cells_to_polygons(shapely.intersects_xy(shape, x + 0.5, y + 0.5), 1.0)
    return shapely.transform(cells, lambda points: points + np.array([left, top]))
