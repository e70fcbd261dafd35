"""The asteroid belt: generating it from a seed, and testing steps and places against its asteroids."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.spatial import KDTree

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import RandomStream, uniform
from fieldcraft.core.tables import Floats, Table, table
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.grid import Grid, filled_grid, items_near, rows_near
from fieldcraft.games.space.sim.state import NOTHING, Asteroid, Belt, Landmark
from fieldcraft.games.space.sim.vectors import Vector, along, distance_sq, minus, place_of

Row = TypeVar("Row")

_SMALLEST_ASTEROID = 30.0  # radius
_ASTEROID_GAP = 120.0  # so that a ship never touches two in one tick, or one and the belt's edge
_ASTEROID_HEIGHT, _LANDMARK_HEIGHT = 150.0, 100.0  # the most above and below the plane
_LANDMARK_REACH, _BASE_REACH = 0.9, 0.7  # as shares of the belt's radius
_GOLDEN_TURN = (3 - math.sqrt(5)) / 2


class BeltSpec(NamedTuple):
    """The size of a belt, and how many objects of each kind it has."""

    radius: float
    asteroids: int  # at most: those that are in the way of something else are left out
    points: int
    generators: int
    teams: int


def generate_belt(spec: BeltSpec, random: np.random.Generator) -> tuple[Belt, Floats]:
    """A random belt, and the teams' bases, which are evenly spaced on a circle."""
    points, generators = (
        _place_landmarks(count, spec.radius, random) for count in (spec.points, spec.generators)
    )
    turns = random.random() + np.arange(spec.teams) / spec.teams
    bases = _polar(np.full(spec.teams, _BASE_REACH * spec.radius), turns, np.zeros(spec.teams))
    asteroids = _place_asteroids(spec, np.vstack([points, generators, bases, np.zeros(3)]), random)
    belt = Belt(
        *sorted_into_grid(Asteroid, asteroids, spec.radius, radius=asteroids[:, 3]),
        *sorted_into_grid(Landmark, points, spec.radius, owner=NOBODY, visitor=NOBODY, claimant=NOBODY),
        *sorted_into_grid(Landmark, generators, spec.radius),
    )
    return belt, bases


def _polar(distances: Floats, turns: Floats, heights: Floats) -> Floats:
    """Places from polar coordinates, rounded because the last bit of a sine differs between platforms."""
    angles = math.tau * turns
    return np.column_stack([distances * np.cos(angles), distances * np.sin(angles), heights]).round(1)


def _place_landmarks(count: int, radius: float, random: np.random.Generator) -> Floats:
    """Places spread evenly over the belt, on a golden-angle spiral."""
    order = np.arange(count)
    distances = _LANDMARK_REACH * radius * np.sqrt((order + 0.5) / max(count, 1))
    heights = _LANDMARK_HEIGHT * (2 * random.random(count) - 1)
    return _polar(distances, random.random() + order * _GOLDEN_TURN, heights)


def _place_asteroids(spec: BeltSpec, landmarks: Floats, random: np.random.Generator) -> Floats:
    """Rows of x, y, z and radius. Of two asteroids that are too close, the later is dropped."""
    distances, turns, heights, sizes = random.random((4, spec.asteroids))
    radii = (_SMALLEST_ASTEROID + (state.LARGEST_ASTEROID - _SMALLEST_ASTEROID) * sizes * sizes).round(1)
    room = spec.radius - radii - _ASTEROID_GAP
    centres = _polar(room * np.sqrt(distances), turns, _ASTEROID_HEIGHT * (2 * heights - 1))
    is_kept = KDTree(landmarks).query(centres)[0] > radii + state.LANDMARK_RANGE
    one, other = (
        KDTree(centres).query_pairs(2 * state.LARGEST_ASTEROID + _ASTEROID_GAP, output_type="ndarray").T
    )
    gaps = np.sqrt(((centres[one] - centres[other]) ** 2).sum(axis=1)) - radii[one] - radii[other]
    is_kept[other[(gaps < _ASTEROID_GAP) & is_kept[one]]] = False
    return np.column_stack([centres[is_kept], radii[is_kept]])


def sorted_into_grid(
    row: type[Row], places: Floats, half_width: float, **values: Floats | int
) -> tuple[Table[Row], Grid]:
    """A table with a row at each place, sorted by cell, and its grid. `values` fill other columns."""
    grid, order = filled_grid(places, half_width)
    x, y, z = places[order, :3].T
    ordered = {name: value if isinstance(value, int) else value[order] for name, value in values.items()}
    return table(row, len(places), x=x, y=y, z=z, **ordered), grid


@kernel
def first_asteroid(belt: Belt, start: Vector, step: Vector, margin: float) -> tuple[int, float]:
    """The first asteroid that a step comes within `margin` of, and when (0 to 1); or NOTHING and NEVER."""
    middle = along(start, step, 0.5)
    reach = max(abs(step[0]), abs(step[1])) / 2 + state.LARGEST_ASTEROID + margin
    first, earliest = NOTHING, vectors.NEVER
    for row in rows_near(belt.asteroid_grid, middle, reach):
        for index in items_near(belt.asteroid_grid, row, middle, reach):
            asteroid = belt.asteroids[index]
            time = vectors.time_of_impact(minus(place_of(asteroid), start), step, asteroid.radius + margin)
            if time < earliest:
                first, earliest = index, time
    return first, earliest


@kernel
def random_free_place(
    belt: Belt, random: RandomStream, middle: Vector, spread: float, radius: float
) -> Vector:
    """A random place within `spread` of `middle` that is inside the belt and outside every asteroid."""
    while True:
        x, y, z = 2 * uniform(random) - 1, 2 * uniform(random) - 1, 2 * uniform(random) - 1
        place = middle[0] + spread * x, middle[1] + spread * y, middle[2] + min(spread, state.CEILING / 2) * z
        is_inside = x * x + y * y <= 1 and place[0] * place[0] + place[1] * place[1] <= radius * radius
        if is_inside and _is_clear(belt, place):
            return place


@kernel
def _is_clear(belt: Belt, place: Vector) -> bool:
    reach = state.LARGEST_ASTEROID + state.SHIP_RADIUS
    for row in rows_near(belt.asteroid_grid, place, reach):
        for index in items_near(belt.asteroid_grid, row, place, reach):
            asteroid = belt.asteroids[index]
            least = asteroid.radius + state.SHIP_RADIUS
            if distance_sq(place_of(asteroid), place) < least * least:
                return False
    return True
