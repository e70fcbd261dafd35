"""Finding places for the bases and the flag by walking distance. `fairness.py` judges them by play."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np

from fieldcraft.core.tables import Bools, Floats
from fieldcraft.terrain.nav_grid import NavGrid, cell_centres
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver

LEAST_APART = 4  # diameters between any two of the bases and the flag

_BASE_DEPTH = 0.85  # of the way from the flag to the ends of the level
_FARTHEST_BASE = 150  # diameters from the flag, which keeps matches on huge levels short
_WANTED_CLEARANCE = 4  # diameters of free space round a base or the flag, beyond which more is no better
_CLEARANCE_WEIGHT = 6  # how many cells of walking a cell of that clearance is worth
_KEPT_WALKS = 4  # arrays of walking distances, each as big as the floor

# The alternatives to the first places.
_CELL_BUDGET = 30_000_000  # the alternatives that are looked at, times the floor's cells, which each searches
_FLAGS = 20  # places for the flag, when the bases move with it
_FLAG_SPACING = 0.1  # between those, as a share of the first walk from a base to the flag
_LEAST_FLAG_SPACING = 1.5  # diameters
_DEPTH_SHARES = (1, 0.85, 0.7, 0.925, 0.775, 0.625)  # of the usual walk from a base to the flag
_DIRECTIONS = 4  # far corners of the level, towards each of which the first base is tried
_LEAST_DEPTH = 0.5  # of the first walk from a base to the flag
_LEAST_OPPOSITION = 0.75  # of the first places' `_opposition`
_MOST_UNEQUAL = 1.1  # when the bases are given: the ratio of their walks to the flag
_MOST_DETOUR = 1.5  # when the bases are given: the longer of those walks, over that to the first flag


class PlaceFinder:
    """Chooses places, in grid coordinates. Each of its arrays has a value for each standable cell."""

    def __init__(self, grid: NavGrid, standable: Bools, diameter: float, solver: FlowFieldSolver) -> None:
        self._diameter, self._solver = diameter, solver
        self._cells = np.flatnonzero(standable)
        self._centres = cell_centres(standable)
        clearance = np.minimum(grid.clearance.flat[self._cells], _WANTED_CLEARANCE * diameter)
        self._clearance_score = _CLEARANCE_WEIGHT * clearance
        self._walks: dict[tuple[float, ...], Floats] = {}  # the most recently used is last

    @cached_property
    def ends(self) -> list[Floats]:
        """Two places about as far apart as any, by a double sweep."""
        one = self._best(self._walk(self._best(self._clearance_score)))
        return [one, self._best(self._walk(one))]

    def are_apart(self, places: Sequence[Floats]) -> bool:
        """Whether two bases and a flag are far enough from each other for a match."""
        one, other, flag = places
        walks = self._between(one, other), self._between(one, flag), self._between(other, flag)
        return min(walks) >= LEAST_APART * self._diameter

    def halfway(self, one: Floats, other: Floats) -> Floats:
        """A roomy place that is the same short walk from both places."""
        difference = np.abs(self._walk(one) - self._walk(other))
        is_equal = difference <= max(difference.min(), 1.0)
        return self._best(self._clearance_score - self._walk(one) - self._walk(other), is_equal)

    def bases_round(self, flag: Floats) -> list[Floats]:
        """Two places equally far from the flag, and as far from each other as can be."""
        return self._bases_on_ring(flag, 1, self._walk(self.ends[0]))

    def symmetric_places(self, symmetries: Iterable[tuple[int, ...]]) -> list[Floats] | None:
        """On a symmetric level: the flag on the axis, and one base the image of the other."""
        size = np.array(self._solver.shape[::-1], float)
        for axes in symmetries:
            is_flipped = np.array([1 in axes, 0 in axes])
            images = np.where(is_flipped, size - self._centres, self._centres)
            on_axis = (np.abs(images - self._centres) <= 1).all(axis=1)
            if on_axis.any():
                off_centre = np.abs(self._centres - size / 2).sum(axis=1)
                flag = np.where(is_flipped, size / 2, self._best(self._clearance_score - off_centre, on_axis))
                apart = np.sqrt(((images - self._centres) ** 2).sum(axis=1))
                depth = self._walk(flag)[np.argmax(apart - np.abs(self._centres - flag) @ ~is_flipped)]
                base = self._best(self._clearance_score + apart, self._ring(flag, depth))
                return [base, np.where(is_flipped, size - base, base), flag]
        return None

    def alternatives(self, first: Floats, *, keep_bases: bool, keep_flag: bool) -> Iterator[Floats]:
        """Other places for the two bases and the flag than `first`, the most natural ones first.

        Each must still make a match like the first: the flag is not much nearer to the bases, and the teams
        still come at it from different sides.
        """
        least_depth = _LEAST_DEPTH * self._depth(list(first))
        least_opposition = _LEAST_OPPOSITION * self._opposition(list(first))
        seen = {frozenset(map(tuple, first))}
        moved = self._move_flag(first) if keep_bases else self._move_bases(first, keep_flag)
        for places in islice(moved, _CELL_BUDGET // len(self._cells)):
            is_new = (key := frozenset(map(tuple, places))) not in seen
            seen.add(key)
            is_alike = self._depth(places) >= least_depth and self._opposition(places) >= least_opposition
            if is_new and is_alike and self.are_apart(places):
                yield np.array(places)

    def _move_flag(self, first: Floats) -> Iterator[list[Floats]]:
        """The first bases, with flags that are about the same walk from both."""
        one, other, _ = first
        nearer, farther = np.sort([self._walk(one), self._walk(other)], axis=0)
        is_between = farther <= np.minimum(_MOST_UNEQUAL * nearer, _MOST_DETOUR * self._depth(list(first)))
        spacing = _LEAST_FLAG_SPACING * self._diameter
        for flag in self._spread(self._clearance_score - farther, is_between, spacing):
            yield [one, other, flag]

    def _move_bases(self, first: Floats, keep_flag: bool) -> Iterator[list[Floats]]:
        """Bases in several directions and at several distances from the first flag, or from other flags."""
        flags = [first[2]]
        if not keep_flag:
            score = self._clearance_score - np.maximum(*map(self._walk, self.ends))
            spacing = max(_FLAG_SPACING * self._depth(list(first)), _LEAST_FLAG_SPACING * self._diameter)
            flags = list(islice(self._spread(score, True, spacing), _FLAGS))
        to_corners = [self._walk(end) for end in self.ends]
        while len(to_corners) < _DIRECTIONS:
            to_corners.append(self._walk(self._best(np.min(to_corners, axis=0))))
        # Similar places are unfair in the same way, so both flag and direction change from each to the next.
        for depth_share, turn, (number, flag) in product(_DEPTH_SHARES, range(_DIRECTIONS), enumerate(flags)):
            yield [*self._bases_on_ring(flag, depth_share, to_corners[(number + turn) % _DIRECTIONS]), flag]

    def _bases_on_ring(self, flag: Floats, depth_share: float, to_corner: Floats) -> list[Floats]:
        """Two places equally far from the flag: one near a corner of the level, and one far from that one."""
        depths = [self._between(flag, end) for end in self.ends]
        ring = self._ring(flag, max(min(depths), max(depths) / 2), depth_share)
        one = self._best(self._clearance_score - to_corner, ring)
        return [one, self._best(self._clearance_score + self._walk(one), ring)]

    def _spread(self, score: Floats, among: Any, spacing: float) -> Iterator[Floats]:
        """Places in order of score, leaving out those within a walk of `spacing` of an earlier one."""
        is_left = np.ones(len(score), bool) & among
        while is_left.any():
            yield (place := self._best(score, is_left))
            is_left[np.searchsorted(self._cells, self._solver.solve(*place, limit=spacing).cells)] = False

    def _depth(self, places: Sequence[Floats]) -> float:
        """The longer of the walks from the bases to the flag."""
        one, other, flag = places
        return max(self._between(flag, one), self._between(flag, other))

    def _opposition(self, places: Sequence[Floats]) -> float:
        """1 if the flag is halfway along the shortest way between the bases, and 0 if they coincide."""
        return self._between(places[0], places[1]) / (2 * self._depth(places))

    def _walk(self, place: Floats) -> Floats:
        """The walk from each cell to `place`."""
        if (walk := self._walks.pop(key := tuple(place), None)) is None:
            walk = self._solver.cost_map(*key).flat[self._cells]
        self._walks[key] = walk
        if len(self._walks) > _KEPT_WALKS:
            del self._walks[next(iter(self._walks))]
        return walk

    def _between(self, goal: Floats, start: Floats) -> float:
        cell = int(start[1]) * self._solver.shape[1] + int(start[0])
        return float(self._walk(goal)[np.searchsorted(self._cells, cell)])

    def _ring(self, flag: Floats, depth: float, share: float = 1) -> Bools:
        """The cells where a base may stand, in a level whose ends are a walk of `depth` from the flag."""
        error = np.abs(self._walk(flag) - share * min(_BASE_DEPTH * depth, _FARTHEST_BASE * self._diameter))
        return np.asarray(error <= max(error.min(), 0.5))

    def _best(self, score: Floats, among: Any = True) -> Floats:
        # Rounding lets the first of equals win, whatever the last bits of the scores are.
        return np.asarray(self._centres[np.argmax(np.where(among, np.round(score, 6), -np.inf))])
