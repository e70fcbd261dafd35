"""Where the bases and the flag stand: where they are told to, or else at fair walking distances."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf.scale import Footing, nearest_standable
from fieldcraft.games.ctf.settings import CtfSettings, Point
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.maps.wall_selection import split_words
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.nav_grid import cell_centres
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver

_BASE_DEPTH = 0.85  # of the way from the flag to the ends of the level
_FARTHEST_BASE = 150  # diameters from the flag, which keeps matches on huge levels short
_ELBOW_ROOM = 4  # diameters of clearance that a place would like
_ROOM_WEIGHT = 6  # how many cells of walking a cell of that clearance is worth
_LEAST_APART = 4  # diameters between any two places


@dataclass(frozen=True)
class Named:
    """The places that the user or the level's markers give, in the level's coordinates."""

    bases: list[Floats]
    flag: list[Floats]


def named_places(terrain: Terrain, settings: CtfSettings) -> Named:
    """The user's places must be usable. A map's markers were perhaps meant for another game, so need not."""
    places = {"base": list(settings.bases or ()), "flag": [settings.flag] if settings.flag else []}
    for word, given in places.items():
        for x, y in given:
            if np.isnan(terrain.clearance((x, y))):
                raise InputError(f"The {word} at {x:g},{y:g} is not on the floor. Move it with --{word} X,Y.")

    for word, count in (("base", 2), ("flag", 1)):
        if places[word] or not (marked := _marked(terrain.level, word)):
            continue
        if fault := _fault(terrain.level, marked, count, [*places["base"], *places["flag"]]):
            cause = f"{terrain.level.name}: markers named '{word}' are ignored, because {fault}."
            cure = f"The game chooses instead, unless you give --{word} X,Y."
            warnings.warn(f"{cause} {cure}", InputWarning, stacklevel=2)
        else:
            places[word] = marked
    return Named(*([np.array(place) for place in group] for group in places.values()))


def _marked(level: Level, word: str) -> list[Point]:
    """The markers with `word` in their name or class, as in "base", "red_base" or "BlueBase2"."""
    spots = [
        marker.geometry.representative_point()
        for marker in level.markers
        if word in split_words(f"{marker.name} {marker.class_name}") and not marker.geometry.is_empty
    ]
    return [(spot.x, spot.y) for spot in spots]


def _fault(level: Level, marked: list[Point], count: int, settled: list[Point]) -> str:
    """Why markers cannot join the places that are already settled, or else nothing."""
    if len(marked) != count:
        return f"the game needs {count} and the map has {len(marked)}"
    holds = shapely.intersects(polygons_of(level.floor)[:, None], shapely.points([*marked, *settled]))
    if not holds[:, :count].any(axis=0).all():
        return "one is not on the floor"
    return "" if holds.all(axis=1).any() else "no way would lead between the bases and the flag"


def symmetries(footing: Footing) -> Iterator[tuple[int, ...]]:
    """The flips, as array axes, that leave the ground as it is: a half-turn, and the two mirrors."""
    ground = np.where(footing.standable, footing.grid.cost, 0)
    return (axes for axes in ((0, 1), (1,), (0,)) if np.array_equal(ground, np.flip(ground, axes)))


def place_landmarks(footing: Footing, solver: FlowFieldSolver, named: Named) -> Floats:
    """The two bases and the flag, in grid coordinates."""
    bases, flag = (
        [nearest_standable(footing.grid, footing.standable, place) for place in group]
        for group in (named.bases, named.flag)
    )
    survey = _Survey(footing, solver)
    if not bases and not flag and (mirrored := survey.symmetric_places()):
        places = mirrored
    else:
        flag = flag or [survey.halfway(*(bases or survey.ends()))]
        places = [*(bases or survey.bases_round(flag[0])), *flag]

    for one, other in ((0, 1), (0, 2), (1, 2)):
        if survey.walk(places[one])[survey.index_of(places[other])] < _LEAST_APART * footing.diameter:
            cure = (
                "Move them apart"
                if bases or named.flag
                else "The map is too small for these bots: use a bigger one"
            )
            cause = f"The bases and the flag must be {_LEAST_APART} bot diameters apart."
            raise InputError(f"{cause} {cure}, or set a smaller bot_size.")
    return np.array(places)


class _Survey:
    """Walking distances over the standable cells, each as one flat array."""

    def __init__(self, footing: Footing, solver: FlowFieldSolver) -> None:
        self._footing, self._solver = footing, solver
        self._cells = np.flatnonzero(footing.standable)
        self._centres = cell_centres(footing.standable)
        self._room = _ROOM_WEIGHT * np.minimum(
            footing.grid.clearance.flat[self._cells], _ELBOW_ROOM * footing.diameter
        )
        self._walks: dict[tuple[float, ...], Floats] = {}

    def walk(self, place: Floats) -> Floats:
        if (key := tuple(place)) not in self._walks:
            self._walks[key] = self._solver.cost_map(*key).flat[self._cells]
        return self._walks[key]

    def index_of(self, place: Floats) -> int:
        return int(np.searchsorted(self._cells, int(place[1]) * self._solver.shape[1] + int(place[0])))

    def ends(self) -> list[Floats]:
        """Two places about as far apart as any, by a double sweep."""
        one = self._best(self.walk(self._best(self._room)))
        return [one, self._best(self.walk(one))]

    def halfway(self, one: Floats, other: Floats) -> Floats:
        unfairness = np.abs(self.walk(one) - self.walk(other))
        is_fair = unfairness <= max(unfairness.min(), 1.0)
        return self._best(self._room - self.walk(one) - self.walk(other), is_fair)

    def bases_round(self, flag: Floats) -> list[Floats]:
        """Two places equally far from the flag, and as far from each other as can be."""
        ends = self.ends()
        depths = [self.walk(flag)[self.index_of(end)] for end in ends]
        ring = self._ring(flag, max(min(depths), max(depths) / 2))
        one = self._best(self._room - self.walk(ends[0]), ring)
        return [one, self._best(self._room + self.walk(one), ring)]

    def symmetric_places(self) -> list[Floats] | None:
        """On a symmetric level: the flag on the axis, and one base the image of the other."""
        size = np.array(self._solver.shape[::-1], float)
        for axes in symmetries(self._footing):
            is_flipped = np.array([1 in axes, 0 in axes])
            images = np.where(is_flipped, size - self._centres, self._centres)
            on_axis = (np.abs(images - self._centres) <= 1).all(axis=1)
            if on_axis.any():
                flag = self._best(self._room - np.abs(self._centres - size / 2).sum(axis=1), on_axis)
                flag = np.where(is_flipped, size / 2, flag)
                apart = np.sqrt(((images - self._centres) ** 2).sum(axis=1))
                depth = self.walk(flag)[np.argmax(apart - np.abs(self._centres - flag) @ ~is_flipped)]
                base = self._best(self._room + apart, self._ring(flag, depth))
                return [base, np.where(is_flipped, size - base, base), flag]
        return None

    def _ring(self, flag: Floats, depth: float) -> NDArray[np.bool_]:
        error = np.abs(self.walk(flag) - min(_BASE_DEPTH * depth, _FARTHEST_BASE * self._footing.diameter))
        return np.asarray(error <= max(error.min(), 0.5))

    def _best(self, score: Floats, among: Any = True) -> Floats:
        # Rounding lets the first of equals win, whatever the last bits of the scores are.
        return np.asarray(self._centres[np.argmax(np.where(among, np.round(score, 6), -np.inf))])
