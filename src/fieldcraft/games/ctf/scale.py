"""How big bots are on a level, and the grid on which they walk it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.nav_grid import NavGrid, cell_centres, choose_cell_size

WALL_MARGIN = 0.4  # cells, at most

_SMALL = 2 * WALL_MARGIN  # cells across: the biggest bot that fits a one-cell gap
_LARGE = _SMALL + 2  # and a three-cell gap; bigger bots get bigger cells
_WORTH_GROWING = 1.6  # tiles; for less, a bot stays small and keeps every gap open

# By default, a bot is small enough that this many fit across the median width, across the narrowest
# tenth of the floor, and across the side of a square with the floor's area.
_ABREAST, _ABREAST_IN_NARROWS, _ACROSS_LEVEL = 10, 3, 50
_REACHABLE = 0.9  # of the places where it fits, and it shrinks until it can walk to this share of them
_MOST_SHRINKS = 4


@dataclass(frozen=True)
class Footing:
    grid: NavGrid
    diameter: float  # cells
    standable: Bools  # the connected cells that play is confined to
    share: float  # of the cells where a bot fits


def find_footing(terrain: Terrain, bot_size: float | None, places: Sequence[Floats]) -> Footing:
    """The footing for bots of `bot_size`, or of a size that suits the level. It holds all of `places`."""
    if bot_size is not None:
        return _footing(terrain, bot_size, places)
    smallest = _SMALL * (terrain.level.cell_size or 0)
    size = _natural_size(terrain)
    for _ in range(_MOST_SHRINKS):
        if size <= smallest:
            break
        try:
            if (footing := _footing(terrain, size, places)).share >= _REACHABLE:
                return footing
        except InputError:
            pass  # a smaller bot may fit; if not, the last try says why
        size = _for_tiles(size / 2, terrain.level.cell_size)
    return _footing(terrain, size, places)


def nearest_standable(grid: NavGrid, standable: Bools, place: Floats) -> Floats:
    """`place`, in the level's coordinates, as grid coordinates on the nearest of the `standable` cells."""
    point = grid.to_grid(place)
    if standable[int(point[1]), int(point[0])]:
        return point
    centres = cell_centres(standable)
    return np.asarray(centres[np.argmin(((centres - point) ** 2).sum(axis=1))])


def _natural_size(terrain: Terrain) -> float:
    floor = max(polygons_of(terrain.level.floor), key=lambda piece: piece.area)
    narrows, median = np.quantile(terrain.width(sample_area(floor)), [0.1, 0.5])
    size = min(median / _ABREAST, narrows / _ABREAST_IN_NARROWS, math.sqrt(floor.area) / _ACROSS_LEVEL)
    return _for_tiles(float(f"{size:.2g}"), terrain.level.cell_size)


def _for_tiles(size: float, tile: float | None) -> float:
    """Keep to sizes whose grid is the tiles themselves, so that walls stay exact."""
    if tile is None:
        return size
    return _SMALL * tile if size < _WORTH_GROWING * tile else min(size, _LARGE * tile)


def _footing(terrain: Terrain, size: float, places: Sequence[Floats]) -> Footing:
    level = terrain.level
    wanted = np.clip(level.cell_size or 0, size / _LARGE, size / WALL_MARGIN)
    grid = NavGrid.sample(level, terrain.clearance, choose_cell_size(level, float(wanted)))
    diameter = size / grid.cell_size
    fits = grid.fits(math.ceil(diameter / 2 - WALL_MARGIN - 1e-9) + 0.5)
    if not fits.any():
        raise InputError(f"A bot of size {size:g} fits nowhere on this map. Set a smaller bot_size.")

    pieces, _ = ndimage.label(fits)
    areas = np.bincount(pieces[fits])
    spots = [nearest_standable(grid, fits, place).astype(int) for place in places]
    named = {pieces[y, x] for x, y in spots}
    if len(named) > 1:
        raise InputError(
            f"A bot of size {size:g} cannot walk between the bases and the flag. Move them, or set bot_size."
        )
    piece = named.pop() if named else np.argmax(areas)

    # Judge by the one polygon of floor that this piece is on: islands are out of reach at any size.
    islands, _ = ndimage.label(grid.fits(0))
    island = islands == islands[pieces == piece][0]
    return Footing(grid, diameter, pieces == piece, areas[piece] / (fits & island).sum())
