"""Fitting the game to a level: the size of a bot, the walkable area, and where bases and flag stand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from fieldcraft.core.errors import InputError, warn_or_hold
from fieldcraft.core.tables import Bools, Floats
from fieldcraft.games.ctf.floor_piece import choose_floor_piece
from fieldcraft.games.ctf.place_finder import LEAST_APART, PlaceFinder
from fieldcraft.games.ctf.settings import CtfSettings, Point
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area
from fieldcraft.maps.level import Level
from fieldcraft.maps.wall_selection import split_words
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.nav_grid import NavGrid, cell_centres, choose_cell_size
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver

WALL_MARGIN = 0.4  # cells: the most that a bot's centre must keep from a blocked cell

_SMALL = 2 * WALL_MARGIN  # cells across: the biggest bot that fits a one-cell gap
_LARGE = _SMALL + 2  # the biggest that fits a three-cell gap; bigger bots get bigger cells
_WORTH_GROWING = 1.6  # tiles; a bot that would be smaller than this shrinks to fit every one-tile gap

# By default, a bot is small enough that this many fit across the median width, across the narrowest
# tenth of the floor, and across the side of a square with the floor's area.
_ABREAST, _ABREAST_IN_NARROWS, _ACROSS_LEVEL = 10, 3, 50
_REACHABLE = 0.9  # a bot is halved in size until it can walk to this share of the cells where it fits
_MOST_SHRINKS = 4


@dataclass(frozen=True)
class WalkableArea:
    """The grid on which bots of one size play, and the part of it that they can reach."""

    grid: NavGrid
    diameter: float  # of a bot, in cells
    standable: Bools  # the connected cells that play is confined to
    share: float  # the share of the cells where a bot fits that are in `standable`

    @property
    def weights(self) -> Floats:
        """The cost of crossing each cell, which is infinite outside the area."""
        return np.where(self.standable, self.grid.cost, math.inf)


def find_walkable_area(terrain: Terrain, bot_size: float | None, places: Sequence[Floats]) -> WalkableArea:
    """The area for bots of `bot_size`, or else of a size that suits the level.

    It holds all `places`. If there are none, it is on the piece of floor that the level's markers point to.
    """
    marked = None if places else choose_floor_piece(terrain.level)
    if bot_size is not None:
        return _area_for_size(terrain, bot_size, places, marked)
    smallest = _SMALL * (terrain.level.cell_size or 0)
    size = _natural_size(terrain, marked)
    for _ in range(_MOST_SHRINKS):
        if size <= smallest:
            break
        try:
            if (area := _area_for_size(terrain, size, places, marked)).share >= _REACHABLE:
                return area
        except InputError:
            pass  # a smaller bot may fit; if none does, the last try raises the error
        size = _for_tiles(size / 2, terrain.level.cell_size)
    return _area_for_size(terrain, size, places, marked)


def _nearest_standable(grid: NavGrid, standable: Bools, place: Floats) -> Floats:
    """`place`, in the level's coordinates, as grid coordinates on the nearest of the `standable` cells."""
    point = grid.to_grid(place)
    if standable[int(point[1]), int(point[0])]:
        return point
    centres = cell_centres(standable)
    return np.asarray(centres[np.argmin(((centres - point) ** 2).sum(axis=1))])


def _natural_size(terrain: Terrain, marked: shapely.Polygon | None) -> float:
    floor = marked or max(polygons_of(terrain.level.floor), key=lambda piece: piece.area)
    narrows, median = np.quantile(terrain.width(sample_area(floor)), [0.1, 0.5])
    size = min(median / _ABREAST, narrows / _ABREAST_IN_NARROWS, math.sqrt(floor.area) / _ACROSS_LEVEL)
    return _for_tiles(float(f"{size:.2g}"), terrain.level.cell_size)


def _for_tiles(size: float, tile: float | None) -> float:
    """Adjust a bot's size so that the grid's cells are the level's tiles, which keeps walls exact."""
    if tile is None:
        return size
    return _SMALL * tile if size < _WORTH_GROWING * tile else min(size, _LARGE * tile)


def _area_for_size(
    terrain: Terrain, size: float, places: Sequence[Floats], marked: shapely.Polygon | None
) -> WalkableArea:
    level = terrain.level
    wanted = np.clip(level.cell_size or 0, size / _LARGE, size / WALL_MARGIN)
    grid = NavGrid.sample(level, terrain.clearance, choose_cell_size(level, float(wanted)))
    diameter = size / grid.cell_size
    fits = grid.fits(math.ceil(diameter / 2 - WALL_MARGIN - 1e-9) + 0.5)
    if marked is not None:
        fits[fits] = shapely.intersects_xy(marked, *grid.to_level(cell_centres(fits)).T)
    if not fits.any():
        raise InputError(f"A bot of size {size:g} fits nowhere on this map. Set a smaller bot_size.")

    pieces, _ = ndimage.label(fits)
    areas = np.bincount(pieces[fits])
    points = [_nearest_standable(grid, fits, place).astype(int) for place in places]
    named = {pieces[y, x] for x, y in points}
    if len(named) > 1:
        raise InputError(
            f"A bot of size {size:g} cannot walk between the bases and the flag. Move them, or set bot_size."
        )
    piece = named.pop() if named else np.argmax(areas)

    # Judge by the one polygon of floor that this piece is on: islands are out of reach at any size.
    islands, _ = ndimage.label(grid.fits(0))
    island = islands == islands[pieces == piece][0]
    return WalkableArea(grid, diameter, pieces == piece, areas[piece] / (fits & island).sum())


@dataclass(frozen=True)
class GivenPlaces:
    """The places that the user or the level's markers give, in the level's coordinates."""

    bases: list[Floats]
    flag: list[Floats]


def given_places(terrain: Terrain, settings: CtfSettings) -> GivenPlaces:
    """Read the settings, then the level's markers. A bad setting is an error; bad markers are a warning."""
    places = {"base": list(settings.bases or ()), "flag": [settings.flag] if settings.flag else []}
    for word, given in places.items():
        for x, y in given:
            if np.isnan(terrain.clearance((x, y))):
                raise InputError(f"The {word} at {x:g},{y:g} is not on the floor. Move it with --{word} X,Y.")

    for word, count in (("base", 2), ("flag", 1)):
        if places[word] or not (marked := _marker_positions(terrain.level, word)):
            continue
        if problem := _marker_problem(terrain.level, marked, count, [*places["base"], *places["flag"]]):
            cause = f"{terrain.level.name}: markers named '{word}' are ignored, because {problem}."
            cure = f"The game chooses instead, unless you give --{word} X,Y."
            warn_or_hold(f"{cause} {cure}")
        else:
            places[word] = marked
    return GivenPlaces(*([np.array(place) for place in group] for group in places.values()))


def _marker_positions(level: Level, word: str) -> list[Point]:
    """The markers with `word` in their name or class, as in "base", "red_base" or "BlueBase2"."""
    points = [
        marker.geometry.representative_point()
        for marker in level.markers
        if word in split_words(f"{marker.name} {marker.class_name}") and not marker.geometry.is_empty
    ]
    return [(point.x, point.y) for point in points]


def _marker_problem(level: Level, marked: list[Point], count: int, settled: list[Point]) -> str:
    """Why the marked places cannot be used with those already settled, or "" if they can."""
    if len(marked) != count:
        return f"the game needs {count} and the map has {len(marked)}"
    holds = shapely.intersects(polygons_of(level.floor)[:, None], shapely.points([*marked, *settled]))
    if not holds[:, :count].any(axis=0).all():
        return "one is not on the floor"
    return "" if holds.all(axis=1).any() else "no way would lead between the bases and the flag"


def symmetries(area: WalkableArea) -> Iterator[tuple[int, ...]]:
    """The flips, as array axes, that leave the ground as it is: a half-turn, and the two mirrors."""
    ground = np.where(area.standable, area.grid.cost, 0)
    return (axes for axes in ((0, 1), (1,), (0,)) if np.array_equal(ground, np.flip(ground, axes)))


def place_landmarks(area: WalkableArea, solver: FlowFieldSolver, given: GivenPlaces) -> Floats:
    """The two bases and the flag, in grid coordinates. Any not given go at equal walking distances."""
    bases, flag = (
        [_nearest_standable(area.grid, area.standable, place) for place in group]
        for group in (given.bases, given.flag)
    )
    finder = PlaceFinder(area.grid, area.standable, area.diameter, solver)
    mirrored = None if bases or flag else finder.symmetric_places(symmetries(area))
    if mirrored and finder.are_apart(mirrored):  # they are not if the axis runs along a narrow level
        places = mirrored
    else:
        flag = flag or [finder.halfway(*(bases or finder.ends))]
        places = [*(bases or finder.bases_round(flag[0])), *flag]

    if not finder.are_apart(places):
        is_given = bases or given.flag
        cure = "Move them apart" if is_given else "The map is too small for these bots: use a bigger one"
        cause = f"The bases and the flag must be {LEAST_APART} bot diameters apart."
        raise InputError(f"{cause} {cure}, or set a smaller bot_size.")
    return np.array(places)


def are_mirrored(area: WalkableArea, landmarks: Floats) -> bool:
    """Whether a symmetry of the ground swaps the bases and leaves the flag where it is."""
    images = (
        np.where([1 in axes, 0 in axes], area.standable.shape[::-1] - landmarks, landmarks)
        for axes in symmetries(area)
    )
    return any(np.allclose(image, landmarks[[1, 0, 2]]) for image in images)
