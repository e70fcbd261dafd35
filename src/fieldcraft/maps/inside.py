"""Keeping one connected piece of a level's floor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.maps.choice import listed
from fieldcraft.maps.level import Level, polygons_of

_MOST_PIECES_LISTED = 5


def keep_piece(level: Level, inside: str | int | Sequence[float]) -> Level:
    """The piece that holds a point or a marker. Markers that lie only on other pieces go with them."""
    inside = str(inside) if isinstance(inside, int) else inside
    pieces = polygons_of(level.floor)
    tree = shapely.STRtree(pieces)
    found = np.unique(tree.query(_places(level, inside), "intersects")[1])
    if len(found) != 1:
        cause = f"touches {len(found)} separate pieces of floor" if len(found) else "is not on the floor"
        largest = sorted(pieces, key=lambda piece: -piece.area)[:_MOST_PIECES_LISTED]
        spots = [f"{_spot(piece)} ({piece.area / level.floor.area:.1%})" for piece in largest]
        word = inside if isinstance(inside, str) else ",".join(map(str, inside))
        raise InputError(
            f"--inside '{word}' {cause}. The largest pieces hold these points: {'; '.join(spots)}."
        )

    touched = (tree.query(marker.geometry, "intersects") for marker in level.markers)
    markers = [
        marker for marker, on in zip(level.markers, touched, strict=True) if found[0] in on or not len(on)
    ]
    note = f"Kept 1 of {len(pieces):,} pieces of floor: {pieces[found[0]].area / level.floor.area:.1%} of it."
    return replace(level, floor=pieces[found[0]], markers=tuple(markers), notes=(*level.notes, note))


def _places(level: Level, inside: str | Sequence[float]) -> list[BaseGeometry]:
    try:
        x, y = map(float, inside.strip("()[] ").split(",") if isinstance(inside, str) else inside)
        return [shapely.Point(x, y)]
    except (TypeError, ValueError):
        if not isinstance(inside, str):
            raise InputError(f"inside must be a point (x, y) or a marker's name, not {inside!r}.") from None
    labels = [
        (marker, (marker.name, marker.class_name, "" if marker.id is None else str(marker.id)))
        for marker in level.markers
    ]
    places = [
        marker.geometry
        for marker, names in labels
        if inside.casefold() in map(str.casefold, filter(None, names))
    ]
    if not places:
        known = listed(f"'{name}'" for _, names in labels for name in names[:2] if name)
        cure = f"The markers are {known}." if known else "The map has no named markers."
        raise InputError(f"--inside '{inside}' is neither a point X,Y nor a marker. {cure}")
    return places


def _spot(piece: BaseGeometry) -> str:
    """A point in the piece, with no more digits than it needs."""
    point = piece.representative_point()
    spots = ((round(point.x, digits), round(point.y, digits)) for digits in range(12))
    x, y = next((spot for spot in spots if shapely.contains_xy(piece, *spot)), (point.x, point.y))
    return f"{x:.15g},{y:.15g}"
