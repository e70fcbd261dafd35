"""Perception and steering beside plain NumPy, for ever more agents at the same density.

python benchmarks/perception.py [perception] [hearing] [steering]
"""

import math
from collections.abc import Callable
from copy import copy
from functools import cache

import numpy as np

import fieldcraft as fc
from fieldcraft.core.tables import Floats

from measuring import figure, run_parts, seconds_each

COUNTS = (4, 100, 1000, 10_000)
MOST_FOR_NUMPY = 1000  # agents; the peers compare every pair
ROOM = 10  # cells along a room's side, its wall included
AGENTS_IN_A_ROOM = 4
RADIUS, SPEED, SIGHT, REACH = 0.4, 4.0, 12.0, 15.0
DT, FRAMES = 1 / 60, 30


@cache
def scene(count: int) -> tuple[fc.Terrain, fc.TacticalMap, Floats, Floats]:
    """Square rooms with a door in each wall, a place for each agent, and another place near to that."""
    side = ROOM * max(round(math.sqrt(count / AGENTS_IN_A_ROOM)), 2)
    is_open = np.isin(np.arange(side) % ROOM, (4, 5))
    is_inside = np.arange(side) % ROOM > 0
    floor = (is_inside[:, None] & is_inside) | is_open[:, None] | is_open
    terrain, random = fc.analyze(fc.Level.from_grid(floor), radius=RADIUS), np.random.default_rng(0)
    places = random.permutation(np.argwhere(floor))[:count] + 0.5
    others = terrain.navigator().nearest_floor(places + random.uniform(-ROOM, ROOM, places.shape))
    return terrain, terrain.tactical_map(), places, others


def compare(
    job: str, count: int, ours: Callable[[], object], theirs: Callable[[], object], peer: str
) -> None:
    """Each job runs FRAMES frames."""
    jobs = (ours, theirs) if count <= MOST_FOR_NUMPY else (ours,)
    times = [seconds / FRAMES * 1e6 for seconds in seconds_each(*jobs)]
    figure(job, times[0], "µs a frame", *((peer, times[1]) if times[1:] else ("", 0)))


def _perception(count: int) -> None:
    terrain, tactical_map, eyes, targets = scene(count)
    headings = np.tile([1.0, 0.0], (count, 1))
    senses = fc.Perception(tactical_map, count, count, sight=SIGHT)

    def ours() -> None:
        for _ in range(FRAMES):
            senses.step(DT, eyes, headings, targets)
            _ = senses.nearest

    def theirs() -> None:
        awareness = np.zeros((count, count))
        for _ in range(FRAMES):
            dx, dy = targets[:, 0] - eyes[:, :1], targets[:, 1] - eyes[:, 1:]
            distance = np.sqrt(dx * dx + dy * dy)
            in_view = (distance <= SIGHT) & (dx * headings[:, :1] + dy * headings[:, 1:] >= distance / 2)
            observer, target = in_view.nonzero()
            in_view[observer, target] = terrain.line_of_sight(eyes[observer], targets[target])
            awareness = (awareness + np.where(in_view, DT * SIGHT / (distance + 1e-9), -DT / 3)).clip(0, 1)
            _ = targets[np.where(in_view & (awareness == 1), distance, np.inf).argmin(axis=1)]

    job = f"Perception, {count:,} observers of {count:,} targets"
    compare(job, count, ours, theirs, "NumPy with `terrain.line_of_sight`, no memory")


def _hearing(count: int) -> None:
    _, tactical_map, ears, places = scene(count)
    senses, noises = fc.Perception(tactical_map, count, 0, sight=SIGHT), places[: max(count // 100, 1)]

    def ours() -> None:
        for _ in range(FRAMES):
            senses.report_noise(noises, REACH)
            senses.step(DT, ears, (1, 0), [])

    def theirs() -> None:
        for _ in range(FRAMES):
            distance = np.linalg.norm(noises - ears[:, None], axis=-1)
            _ = np.where(distance.min(axis=1)[:, None] <= REACH, noises[distance.argmin(axis=1)], np.nan)

    job = f"Hearing, {count:,} observers, noises a frame: {len(noises)}"
    compare(job, count, ours, theirs, "NumPy, ignoring walls")


def _steering(count: int) -> None:
    _, tactical_map, starts, goals = scene(count)
    walking, everyone = fc.Steering(tactical_map, starts, speed=SPEED), np.arange(count)
    walking.move_to(everyone, goals)
    walking.step(0.5)
    copies = [copy(walking) for _ in range(10)]  # so that every round times the same half second

    def ours() -> None:
        bodies = copies.pop()
        for _ in range(FRAMES):
            bodies.move_to(everyone, goals)
            bodies.step(DT)

    def theirs() -> None:
        places = starts.copy()
        for _ in range(FRAMES):
            ways = goals - places
            places += ways * np.minimum(SPEED * DT / (np.hypot(*ways.T)[:, None] + 1e-9), 1)
            dx, dy = places[:, :1] - places[:, 0], places[:, 1:] - places[:, 1]
            push = np.maximum(RADIUS / (np.sqrt(dx * dx + dy * dy) + 1e-9) - 0.5, 0)
            places += np.column_stack([(push * dx).sum(axis=1), (push * dy).sum(axis=1)])

    job = f"Steering, {count:,} agents, ordered again in every frame"
    compare(job, count, ours, theirs, "NumPy seek and separation, no walls or paths")

    def set_out() -> None:
        walking.move_to(everyone, None)
        walking.move_to(everyone, goals)
        walking.step(0)

    if count >= 100:
        figure(
            f"Steering, a new path for each of {count:,}", seconds_each(set_out)[0] / count * 1e6, "µs each"
        )


def perception() -> None:
    for count in COUNTS:
        _perception(count)


def hearing() -> None:
    for count in COUNTS:
        _hearing(count)


def steering() -> None:
    for count in COUNTS:
        _steering(count)


if __name__ == "__main__":
    run_parts(perception, hearing, steering)
