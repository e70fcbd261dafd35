"""Drawing a belt from a seed: its asteroids, upgrade points, generators and bases."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.spatial import KDTree

from fieldcraft.core.tables import Floats, Table, table
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.grid import Grid, filled_grid
from fieldcraft.games.space.state import AURA, LARGEST_ROCK, Field, Landmark, Rock

Row = TypeVar("Row")

_SMALLEST_ROCK = 30.0  # radius
_ROCK_GAP = 120.0  # so that a ship never touches two in one tick, or one and the belt's edge
_ROCK_HEIGHT, _LANDMARK_HEIGHT = 150.0, 100.0  # the most above and below the plane
_LANDMARK_REACH, _BASE_REACH = 0.9, 0.7  # of the radius
_GOLDEN_TURN = (3 - math.sqrt(5)) / 2


class Plan(NamedTuple):
    """How much there is of everything."""

    radius: float
    rocks: int  # at most: those that are in the way of something else are left out
    points: int
    generators: int
    teams: int


def draw_field(plan: Plan, random: np.random.Generator) -> tuple[Field, Floats]:
    """The field, and the bases, which are evenly spaced round it from a random start."""
    points, generators = (_spread(count, plan.radius, random) for count in (plan.points, plan.generators))
    turns = random.random() + np.arange(plan.teams) / plan.teams
    bases = _polar(np.full(plan.teams, _BASE_REACH * plan.radius), turns, np.zeros(plan.teams))
    rocks = _strew(plan, np.vstack([points, generators, bases, np.zeros(3)]), random)
    field = Field(
        *filed(Rock, rocks, plan.radius, radius=rocks[:, 3]),
        *filed(Landmark, points, plan.radius, owner=NOBODY, visitor=NOBODY, claimant=NOBODY),
        *filed(Landmark, generators, plan.radius),
    )
    return field, bases


def _polar(distances: Floats, turns: Floats, heights: Floats) -> Floats:
    """Rounded, because the last bit of a sine differs from one platform to another."""
    angles = math.tau * turns
    return np.column_stack([distances * np.cos(angles), distances * np.sin(angles), heights]).round(1)


def _spread(count: int, radius: float, random: np.random.Generator) -> Floats:
    """Evenly, like a sunflower's seeds."""
    order = np.arange(count)
    distances = _LANDMARK_REACH * radius * np.sqrt((order + 0.5) / max(count, 1))
    heights = _LANDMARK_HEIGHT * (2 * random.random(count) - 1)
    return _polar(distances, random.random() + order * _GOLDEN_TURN, heights)


def _strew(plan: Plan, landmarks: Floats, random: np.random.Generator) -> Floats:
    """Rows of x, y, z and radius. Of two asteroids that are too close, the later goes."""
    distances, turns, heights, sizes = random.random((4, plan.rocks))
    radii = (_SMALLEST_ROCK + (LARGEST_ROCK - _SMALLEST_ROCK) * sizes * sizes).round(1)
    room = plan.radius - radii - _ROCK_GAP
    centres = _polar(room * np.sqrt(distances), turns, _ROCK_HEIGHT * (2 * heights - 1))
    is_kept = KDTree(landmarks).query(centres)[0] > radii + AURA
    one, other = KDTree(centres).query_pairs(2 * LARGEST_ROCK + _ROCK_GAP, output_type="ndarray").T
    gaps = np.sqrt(((centres[one] - centres[other]) ** 2).sum(axis=1)) - radii[one] - radii[other]
    is_kept[other[(gaps < _ROCK_GAP) & is_kept[one]]] = False
    return np.column_stack([centres[is_kept], radii[is_kept]])


def filed(
    row: type[Row], places: Floats, half_width: float, **values: Floats | int
) -> tuple[Table[Row], Grid]:
    grid, order = filled_grid(places, half_width)
    x, y, z = places[order, :3].T
    ordered = {name: value if isinstance(value, int) else value[order] for name, value in values.items()}
    return table(row, len(places), x=x, y=y, z=z, **ordered), grid
