"""Fitting the game to a level: the size of a bot, the walkable area, and where bases and flag stand."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Bools, Floats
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

_BASE_DEPTH = 0.85  # of the way from the flag to the ends of the level
_FARTHEST_BASE = 150  # diameters from the flag, which keeps matches on huge levels short
_WANTED_CLEARANCE = 4  # diameters of free space round a base or the flag, beyond which more is no better
_CLEARANCE_WEIGHT = 6  # how many cells of walking a cell of that clearance is worth
_LEAST_APART = 4  # diameters between any two of the bases and the flag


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
    """The area that holds all `places`, for bots of `bot_size` or else of a size that suits the level."""
    if bot_size is not None:
        return _area_for_size(terrain, bot_size, places)
    smallest = _SMALL * (terrain.level.cell_size or 0)
    size = _natural_size(terrain)
    for _ in range(_MOST_SHRINKS):
        if size <= smallest:
            break
        try:
            if (area := _area_for_size(terrain, size, places)).share >= _REACHABLE:
                return area
        except InputError:
            pass  # a smaller bot may fit; if none does, the last try raises the error
        size = _for_tiles(size / 2, terrain.level.cell_size)
    return _area_for_size(terrain, size, places)


def _nearest_standable(grid: NavGrid, standable: Bools, place: Floats) -> Floats:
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
    """Adjust a bot's size so that the grid's cells are the level's tiles, which keeps walls exact."""
    if tile is None:
        return size
    return _SMALL * tile if size < _WORTH_GROWING * tile else min(size, _LARGE * tile)


def _area_for_size(terrain: Terrain, size: float, places: Sequence[Floats]) -> WalkableArea:
    level = terrain.level
    wanted = np.clip(level.cell_size or 0, size / _LARGE, size / WALL_MARGIN)
    grid = NavGrid.sample(level, terrain.clearance, choose_cell_size(level, float(wanted)))
    diameter = size / grid.cell_size
    fits = grid.fits(math.ceil(diameter / 2 - WALL_MARGIN - 1e-9) + 0.5)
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
            warnings.warn(f"{cause} {cure}", InputWarning, stacklevel=2)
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
    """The two bases and the flag, in grid coordinates. Any not given go at fair walking distances."""
    bases, flag = (
        [_nearest_standable(area.grid, area.standable, place) for place in group]
        for group in (given.bases, given.flag)
    )
    finder = _PlaceFinder(area, solver)
    if not bases and not flag and (mirrored := finder.symmetric_places()):
        places = mirrored
    else:
        flag = flag or [finder.halfway(*(bases or finder.ends()))]
        places = [*(bases or finder.bases_round(flag[0])), *flag]

    for one, other in ((0, 1), (0, 2), (1, 2)):
        if finder.walk(places[one])[finder.index_of(places[other])] < _LEAST_APART * area.diameter:
            is_given = bases or given.flag
            cure = "Move them apart" if is_given else "The map is too small for these bots: use a bigger one"
            cause = f"The bases and the flag must be {_LEAST_APART} bot diameters apart."
            raise InputError(f"{cause} {cure}, or set a smaller bot_size.")
    return np.array(places)


class _PlaceFinder:
    """Chooses places by walking distance. Each of its arrays has a value for each standable cell."""

    def __init__(self, area: WalkableArea, solver: FlowFieldSolver) -> None:
        self._area, self._solver = area, solver
        self._cells = np.flatnonzero(area.standable)
        self._centres = cell_centres(area.standable)
        clearance = np.minimum(area.grid.clearance.flat[self._cells], _WANTED_CLEARANCE * area.diameter)
        self._clearance_score = _CLEARANCE_WEIGHT * clearance
        self._walks: dict[tuple[float, ...], Floats] = {}

    def walk(self, place: Floats) -> Floats:
        if (key := tuple(place)) not in self._walks:
            self._walks[key] = self._solver.cost_map(*key).flat[self._cells]
        return self._walks[key]

    def index_of(self, place: Floats) -> int:
        return int(np.searchsorted(self._cells, int(place[1]) * self._solver.shape[1] + int(place[0])))

    def ends(self) -> list[Floats]:
        """Two places about as far apart as any, by a double sweep."""
        one = self._best(self.walk(self._best(self._clearance_score)))
        return [one, self._best(self.walk(one))]

    def halfway(self, one: Floats, other: Floats) -> Floats:
        unfairness = np.abs(self.walk(one) - self.walk(other))
        is_fair = unfairness <= max(unfairness.min(), 1.0)
        return self._best(self._clearance_score - self.walk(one) - self.walk(other), is_fair)

    def bases_round(self, flag: Floats) -> list[Floats]:
        """Two places equally far from the flag, and as far from each other as can be."""
        ends = self.ends()
        depths = [self.walk(flag)[self.index_of(end)] for end in ends]
        ring = self._ring(flag, max(min(depths), max(depths) / 2))
        one = self._best(self._clearance_score - self.walk(ends[0]), ring)
        return [one, self._best(self._clearance_score + self.walk(one), ring)]

    def symmetric_places(self) -> list[Floats] | None:
        """On a symmetric level: the flag on the axis, and one base the image of the other."""
        size = np.array(self._solver.shape[::-1], float)
        for axes in symmetries(self._area):
            is_flipped = np.array([1 in axes, 0 in axes])
            images = np.where(is_flipped, size - self._centres, self._centres)
            on_axis = (np.abs(images - self._centres) <= 1).all(axis=1)
            if on_axis.any():
                off_centre = np.abs(self._centres - size / 2).sum(axis=1)
                flag = np.where(is_flipped, size / 2, self._best(self._clearance_score - off_centre, on_axis))
                apart = np.sqrt(((images - self._centres) ** 2).sum(axis=1))
                depth = self.walk(flag)[np.argmax(apart - np.abs(self._centres - flag) @ ~is_flipped)]
                base = self._best(self._clearance_score + apart, self._ring(flag, depth))
                return [base, np.where(is_flipped, size - base, base), flag]
        return None

    def _ring(self, flag: Floats, depth: float) -> Bools:
        error = np.abs(self.walk(flag) - min(_BASE_DEPTH * depth, _FARTHEST_BASE * self._area.diameter))
        return np.asarray(error <= max(error.min(), 0.5))

    def _best(self, score: Floats, among: Any = True) -> Floats:
        # Rounding lets the first of equals win, whatever the last bits of the scores are.
        return np.asarray(self._centres[np.argmax(np.where(among, np.round(score, 6), -np.inf))])
