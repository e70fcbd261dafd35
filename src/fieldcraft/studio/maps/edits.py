"""Applying the map editor's edits to a level. A grid level is edited in whole cells, so it stays a grid."""

from collections import Counter
from collections.abc import Iterable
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


def apply_edits(level: Level, edits: Iterable[Stroke | MarkerPlacement]) -> tuple[Level, dict[int, str]]:
    """The edited level, and by index the cause of each edit that could not be made and was left out.

    One such edit must not block the rest: an undo in one browser tab can take the floor from under a piece
    that was moved in another.
    """
    refused = {}
    for index, edit in enumerate(edits):
        try:
            if index >= MAX_EDITS:
                raise InputError(f"A map is limited to {MAX_EDITS} unsaved edits. Save it, and go on.")
            level = apply_edit(level, edit)
        except InputError as error:
            refused[index] = error.cause
    return level, refused


@lru_cache(maxsize=MAX_EDITS + 1)  # so that one more edit costs only itself, and undoing costs nothing
def apply_edit(level: Level, edit: Stroke | MarkerPlacement) -> Level:
    return _apply_stroke(level, edit) if isinstance(edit, Stroke) else _place_markers(level, edit)


def marked_places(level: Level, word: str) -> dict[int, tuple[float, float]]:
    """Where each marker with `word` in its name or class stands, by its index in `level.markers`."""
    points = {
        index: marker.geometry.representative_point()
        for index, marker in enumerate(level.markers)
        if word in split_words(f"{marker.name} {marker.class_name}") and not marker.geometry.is_empty
    }
    return {index: (point.x, point.y) for index, point in points.items()}


def _place_markers(level: Level, placement: MarkerPlacement) -> Level:
    """Move the markers of the moved pieces, which keep their names, shapes and properties.

    If a word has more or fewer markers than pieces, the game cannot use them, and they are replaced.
    """
    pieces = placement.pieces
    moved = range(len(pieces)) if placement.moved is None else placement.moved
    for number, (word, point) in enumerate(pieces):
        if number in moved and not shapely.intersects_xy(level.floor, *point):
            raise InputError(f"A {word} must stand on the floor.")

    marked = {word: marked_places(level, word) for word, _ in pieces}
    uses = Counter(index for places in marked.values() for index in places)
    markers = dict(enumerate(level.markers))
    added = []
    for word, places in marked.items():
        targets = {number: point for number, (name, point) in enumerate(pieces) if name == word}
        if len(places) != len(targets) or any(uses[index] > 1 for index in places):
            markers = {index: marker for index, marker in markers.items() if index not in places}
            added += [Marker(shapely.Point(point), word) for point in targets.values()]
            continue
        for (index, place), (number, target) in zip(places.items(), targets.items(), strict=True):
            if number in moved:
                markers[index] = _moved(markers[index], place, target)
    return replace(level, markers=(*markers.values(), *added))


def _moved(marker: Marker, start: tuple[float, float], end: tuple[float, float]) -> Marker:
    return replace(marker, geometry=shapely.transform(marker.geometry, lambda points: points - start + end))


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
