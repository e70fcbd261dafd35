"""Where a Godot level ends. A scene has no border, so that has to be judged from its tiles and walls."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.maps.geometry.grids import covered_area
from fieldcraft.maps.geometry.polygons import merge_areas, polygonal_part, polygons_of
from fieldcraft.maps.wall_selection import MapPart, WallSelection

# Tiles and walls that enclose less than this share of their rectangle's free space are scattered over the
# level, and do not outline it. An isometric room fills half of its rectangle, and corridors fill less.
_LEAST_ENCLOSED_SHARE = 0.1
_MARGIN = 1e-3  # pixels by which rounding may move a piece of floor out of the cells that hold it


def find_ground(
    painted: BaseGeometry, parts: Sequence[MapPart], selection: WallSelection
) -> tuple[BaseGeometry, list[str]]:
    """The area that is floor wherever no wall stands, and notes that say how it was chosen.

    That is what the `painted` cells and the walls cover or enclose. But if the floor is only a picture or the
    background colour, they are islands in it. Then they enclose little, or most markers stand outside them,
    and the ground is their whole rectangle.
    """
    passable = set(selection.others)
    blocking = [part for part in parts if part not in passable]
    if not blocking:
        raise selection.error("No walls were found: there is no static body, and no tile that collides.")
    walls = covered_area(part.shape if part.collider is None else part.collider for part in blocking)
    if painted.is_empty and math.isclose(walls.area, walls.convex_hull.area):
        raise InputError("The scene holds one obstacle, and no floor. Open a level that instances it.")
    covered = merge_areas([painted, walls])
    rectangle = covered.envelope
    enclosed = merge_areas(shapely.polygons(shapely.get_exterior_ring(polygons_of(covered))))
    pieces = polygons_of(enclosed - walls)
    places: Any = shapely.points(
        np.reshape([part.marker.position for part in passable if part.marker], (-1, 2))
    )

    shapely.prepare(enclosed)
    holds_markers = (
        2 * shapely.intersects(enclosed, places).sum() >= shapely.intersects(rectangle, places).sum()
    )
    is_roomy = shapely.area(pieces).max(initial=0) >= _LEAST_ENCLOSED_SHARE * (rectangle.area - walls.area)
    if not (holds_markers and is_roomy):
        return rectangle, ["Ground: the whole rectangle around the tiles and walls, which do not enclose it."]
    notes = ["Ground: what the tiles and walls cover or enclose."]
    if scraps := _scraps(list(pieces), blocking, shapely.MultiPoint(list(places))):
        notes.append(
            f"Pieces of floor left out, since they are sealed off within wall tiles: {len(scraps):,}."
        )
        return polygonal_part(enclosed - shapely.MultiPolygon(scraps)), notes
    return enclosed, notes


def _scraps(
    pieces: list[shapely.Polygon], blocking: list[MapPart], places: BaseGeometry
) -> list[shapely.Polygon]:
    """The pieces of floor, other than the largest or one with a marker, that lie wholly in wall tiles' cells.

    A tall wall's tile collides only at its foot, which would leave a strip of floor along its top.
    """
    partly_solid = [part.shape for part in blocking if part.collider is not None]
    if len(pieces) < 2 or not partly_solid:
        return []
    cells = covered_area(partly_solid).buffer(_MARGIN, join_style="mitre")
    shapely.prepare([cells, places])
    smaller = sorted(pieces, key=lambda piece: piece.area)[:-1]
    return [piece for piece in smaller if cells.covers(piece) and not places.intersects(piece)]
