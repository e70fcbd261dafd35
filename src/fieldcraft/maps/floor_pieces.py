"""The separate pieces of a level's floor: keeping one (`--inside`), and noticing one that is the outside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.maps.geometry.polygons import merge_areas, polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.maps.wall_selection import format_list

_MAX_PIECES_LISTED = 5  # in the error for a bad `inside`
_NOTABLE_SHARE = 0.1  # of the floor; a smaller piece is not worth a note


def keep_connected_piece(level: Level, inside: str | int | Sequence[float]) -> Level:
    """Keep the piece of floor that holds a point or a marker. Markers only on other pieces are dropped."""
    inside = str(inside) if isinstance(inside, int) else inside
    pieces = polygons_of(level.floor)
    tree = shapely.STRtree(pieces)
    found = np.unique(tree.query(_resolve_inside(level, inside), "intersects")[1])
    if len(found) != 1:
        cause = f"touches {len(found)} separate pieces of floor" if len(found) else "is not on the floor"
        largest = sorted(pieces, key=lambda piece: -piece.area)[:_MAX_PIECES_LISTED]
        points = "; ".join(f"{_point_in(piece)} ({piece.area / level.floor.area:.1%})" for piece in largest)
        given = inside if isinstance(inside, str) else ",".join(map(str, inside))
        raise InputError(f"--inside '{given}' {cause}. The largest pieces hold these points: {points}.")

    kept = found[0]
    touched = ((marker, tree.query(marker.geometry, "intersects")) for marker in level.markers)
    markers = tuple(marker for marker, indices in touched if kept in indices or not len(indices))
    note = f"Kept 1 of {len(pieces):,} pieces of floor: {pieces[kept].area / level.floor.area:.1%} of it."
    see_through = _see_through_around(level, pieces[kept])
    notes = (*level.notes, note)
    return replace(level, floor=pieces[kept], markers=markers, notes=notes, see_through=see_through)


def _see_through_around(level: Level, kept: Polygon) -> Polygon | MultiPolygon:
    """The see-through ground that adjoins `kept`. Floor that lay beyond it must not come to block sight."""
    if level.see_through.is_empty:
        return level.see_through
    others = [piece for piece in polygons_of(level.floor) if not piece.equals_exact(kept, 0)]
    areas = polygons_of(merge_areas([level.see_through, *others]))
    regions = polygons_of(level.sight_area)
    in_sight = merge_areas(regions[shapely.intersects(regions, kept.point_on_surface())])
    shapely.prepare(in_sight)
    return merge_areas(areas[shapely.intersects(in_sight, shapely.point_on_surface(areas))])


def note_on_outside(level: Level) -> str:
    """A note if a piece of floor looks like the unpainted space round the level, or else an empty string."""
    pieces = polygons_of(level.floor)
    if len(pieces) < 2:
        return ""
    shares = shapely.area(pieces) / level.floor.area
    sides_reached = (shapely.bounds(pieces) == level.bounds).sum(axis=1)
    places = np.array([marker.geometry for marker in level.markers], object)
    markers = np.bincount(shapely.STRtree(pieces).query(places, "intersects")[1], minlength=len(pieces))
    suspects = np.flatnonzero((sides_reached >= 2) & (shares >= _NOTABLE_SHARE) & (markers == 0))
    if not len(suspects):
        return ""
    outside = suspects[shares[suspects].argmax()]
    if markers.any():
        evidence = "reaches the border and holds no marker"
        marked = markers.argmax()
        main = pieces[marked] if sides_reached[marked] < sides_reached[outside] else None
    else:
        evidence = "surrounds other floor"
        main = _enclosed_level(pieces[outside], pieces) if sides_reached[outside] == 4 else None
    if main is None:
        return ""
    cause = f"A piece with {shares[outside]:.0%} of the floor looks like the outside: it {evidence}."
    return f"{cause} To leave it out, add --inside {_point_in(main)}."


def _enclosed_level(outer: Polygon, pieces: Any) -> Polygon | None:
    """The widest piece within the main hole of `outer`. A piece with many like holes is a level itself."""
    holes: Any = shapely.polygons(shapely.get_rings(outer)[1:])
    sizes = shapely.area(holes)
    if not len(holes) or sizes.max() <= sizes.sum() / 2:
        return None
    hole = holes[sizes.argmax()]
    shapely.prepare(hole)
    enclosed = pieces[shapely.intersects(hole, shapely.point_on_surface(pieces))]
    if shapely.area(enclosed).sum() < _NOTABLE_SHARE * hole.area:
        return None
    widest: Polygon = enclosed[shapely.area(shapely.envelope(enclosed)).argmax()]
    return widest


def _resolve_inside(level: Level, inside: str | Sequence[float]) -> list[BaseGeometry]:
    """The point that `inside` gives, or the geometry of every marker with that name, class or id."""
    try:
        x, y = map(float, inside.strip("()[] ").split(",") if isinstance(inside, str) else inside)
        return [shapely.Point(x, y)]
    except (TypeError, ValueError):
        if not isinstance(inside, str):
            raise InputError(f"inside must be a point (x, y) or a marker's name, not {inside!r}.") from None
    places = []
    for marker in level.markers:
        labels = (marker.name, marker.class_name, "" if marker.id is None else str(marker.id))
        if inside.casefold() in (label.casefold() for label in labels if label):
            places.append(marker.geometry)
    if not places:
        names = (name for marker in level.markers for name in (marker.name, marker.class_name))
        known = format_list(f"'{name}'" for name in names if name)
        cure = f"The markers are {known}." if known else "The map has no named markers."
        raise InputError(f"--inside '{inside}' is neither a point X,Y nor a marker. {cure}")
    return places


def _point_in(piece: BaseGeometry) -> str:
    """A point inside a piece of floor, written as "x,y" with no more digits than it needs."""
    point = piece.representative_point()
    spots = ((round(point.x, digits), round(point.y, digits)) for digits in range(12))
    x, y = next((spot for spot in spots if shapely.contains_xy(piece, *spot)), (point.x, point.y))
    return f"{x:.15g},{y:.15g}"
