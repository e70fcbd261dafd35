"""Choosing the piece of floor on which to play, in a level whose floor is in several pieces.

The largest piece is often the wrong one: a room that is drawn as a ring of walls leaves all the unpainted
space around it as floor too. The level's markers show where its author meant things to happen.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from fieldcraft.core.errors import warn_or_hold
from fieldcraft.core.tables import Ints
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level

_LEAST_TILES = 40  # a smaller piece has no room for two teams of the default size and a flag between them
_LEAST_SHARE = 0.01  # of the largest piece's area: the same limit for a level that has no tiles
_RIVAL_SHARE = 0.5  # of the largest piece's area: a piece this big could as well be the one that was meant


def choose_floor_piece(level: Level) -> shapely.Polygon | None:
    """The piece of floor that holds the most markers, or None if the largest piece is to be played on.

    Pieces that are too small for a match do not count. An `InputWarning` tells of a choice that is in doubt.
    """
    pieces = polygons_of(level.floor)
    pieces = pieces[np.argsort(-shapely.area(pieces), kind="stable")]
    least = _LEAST_TILES * level.cell_size**2 if level.cell_size else _LEAST_SHARE * pieces[0].area
    pieces = pieces[shapely.area(pieces) >= least]
    if len(pieces) < 2:
        return None

    largest, second = pieces[:2]
    counts = _count_markers(level, pieces)
    if (most := int(np.argmax(counts))) > 0:
        choice = f"the piece of floor that holds the most markers ({counts[most]} of {len(level.markers)})"
        _warn(level, f"{choice}, and not on the largest piece", largest)
        return shapely.Polygon(pieces[most])
    if counts[0] == counts[1:].max():
        if largest.covers(shapely.box(*level.bounds).boundary):
            _warn(level, "the largest piece of floor, which may be only the space outside the walls", second)
        elif second.area >= _RIVAL_SHARE * largest.area:
            share = second.area / largest.area
            _warn(level, f"the largest piece of floor, though another has {share:.0%} of its area", second)
    return None


def _count_markers(level: Level, pieces: NDArray[np.object_]) -> Ints:
    """How many of the level's markers stand on each of `pieces`."""
    positions = [marker.position for marker in level.markers if not marker.geometry.is_empty]
    markers = shapely.STRtree([shapely.Point(position) for position in positions])
    holders, _ = markers.query(pieces, predicate="intersects")
    return np.bincount(holders, minlength=len(pieces))


def _warn(level: Level, choice: str, other: shapely.Polygon) -> None:
    point = other.point_on_surface()
    cure = f"To play on that other piece, give --inside {point.x:g},{point.y:g}."
    warn_or_hold(f"{level.name}: the match is played on {choice}. {cure}")
