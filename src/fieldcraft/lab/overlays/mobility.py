"""Players who walk from waypoint to waypoint: at random, between points of interest, or into one crowd."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from fieldcraft.core.chance import derive_key
from fieldcraft.core.tables import Bools, Floats, columns, table
from fieldcraft.lab.overlays.settings import BenchmarkSettings
from fieldcraft.lab.overlays.workload import STEP, Frame
from fieldcraft.net.building import Population
from fieldcraft.net.port import Player

_VISION = 100.0  # unless it is set
_SQUAD_SIZE = 20
_LEGS_TRIED = 16  # for each that is kept, in drawing a start
_PROBES, _PARTNERS = 10_000, 100  # players drawn to size a world, and the others that each is paired with
_LINGERING = 0.8  # the chance that a player's next waypoint is at the same point of interest


class Waypoints:
    """Random waypoint, at one speed and with no pause. It starts as it goes on, thicker in the middle."""

    def __init__(self, settings: BenchmarkSettings, peers: int, seed: int) -> None:
        radius, squads = settings.vision or _VISION, np.arange(peers) // _SQUAD_SIZE
        self.population = Population(squads % 2, squads, radius, settings.pace * radius, settings.flat)
        self._settings, self._key = settings, derive_key("workload", seed)
        self._axes = _axes(settings.flat)
        in_range = min(settings.neighbours / max(peers - 1, 1), 1)  # of all pairs
        self._side = radius / _pair_distances(settings.flat)[round(in_range * (_PROBES * _PARTNERS - 1))]

    def frames(self, steps: int) -> Iterator[Frame]:
        random, speed = np.random.default_rng(self._key), self.population.top_speed
        positions, goals = self._start(random)
        players = table(Player, len(positions), present=True, health=1, life=1)
        for step in range(steps):
            distances = np.linalg.norm(goals - positions, axis=1)
            arrived = self._turning(step, distances <= speed * STEP / 1000)
            goals[arrived] = self._next_goals(random, goals[arrived], step)
            headings = goals - positions
            velocities = headings * (speed / np.linalg.norm(headings, axis=1, keepdims=True))
            positions += velocities * (STEP / 1000)
            for axis, name in enumerate("xyz"):
                columns(players)[name], columns(players)[f"v{name}"] = positions[:, axis], velocities[:, axis]
            yield Frame(players)

    def _start(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        positions, goals = _steady_state(random, len(self.population), self.population.is_flat)
        return self._side * positions, self._side * goals

    def _turning(self, step: int, arrived: Bools) -> Bools:
        return arrived

    def _next_goals(self, random: np.random.Generator, reached: Floats, step: int) -> Floats:
        return random.uniform(0, self._side * self._axes, reached.shape)

    def _around(self, random: np.random.Generator, centres: Floats) -> Floats:
        """Points scattered about these, most of them within V."""
        return random.normal(centres, self._axes * self.population.radius / 2)


class PointsOfInterest(Waypoints):
    """In a world of the same size, players mill about a few spots, of which the kth draws 1/k as many."""

    def __init__(self, settings: BenchmarkSettings, peers: int, seed: int) -> None:
        super().__init__(settings, peers, seed)
        random = np.random.default_rng(derive_key("spots", seed))
        self._spots = self._side * self._axes * random.random((settings.hot_spots, 3))
        self._appeal = 1 / np.arange(1, settings.hot_spots + 1)

    def _start(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        positions, goals = super()._start(random)
        return positions, self._around(random, self._draw_spots(random, len(goals)))

    def _next_goals(self, random: np.random.Generator, reached: Floats, step: int) -> Floats:
        nearest = np.linalg.norm(reached[:, None] - self._spots, axis=2).argmin(axis=1)
        lingers = random.random((len(reached), 1)) < _LINGERING
        return self._around(
            random, np.where(lingers, self._spots[nearest], self._draw_spots(random, len(reached)))
        )

    def _draw_spots(self, random: np.random.Generator, count: int) -> Floats:
        return random.choice(self._spots, count, p=self._appeal / self._appeal.sum())


class FlashCrowd(Waypoints):
    """When the warm-up ends, everyone makes for the middle, and stays about there."""

    @property
    def _alarm(self) -> int:
        return round(self._settings.network_warm_up * 1000 / STEP)

    def _turning(self, step: int, arrived: Bools) -> Bools:
        return arrived | (step == self._alarm)

    def _next_goals(self, random: np.random.Generator, reached: Floats, step: int) -> Floats:
        if step < self._alarm:
            return super()._next_goals(random, reached, step)
        return self._around(random, np.broadcast_to(self._side * self._axes / 2, reached.shape))


def _axes(is_flat: bool) -> Floats:
    return np.array([1.0, 1.0, 0.0 if is_flat else 1.0])


def _steady_state(random: np.random.Generator, count: int, is_flat: bool) -> tuple[Floats, Floats]:
    """Positions and goals in a world of side 1. A player is likelier to be found on a long leg."""
    starts, goals = _axes(is_flat) * random.random((2, _LEGS_TRIED * count, 3))
    lengths = np.linalg.norm(goals - starts, axis=1)
    legs = random.choice(len(lengths), count, replace=False, p=lengths / lengths.sum())
    return starts[legs] + random.random((count, 1)) * (goals - starts)[legs], goals[legs]


@cache
def _pair_distances(is_flat: bool) -> Floats:
    """A sorted sample of them, in a world of side 1."""
    positions, _ = _steady_state(np.random.default_rng(0), _PROBES, is_flat)
    offsets = [positions - np.roll(positions, 1 + shift, axis=0) for shift in range(_PARTNERS)]
    return np.sort(np.linalg.norm(offsets, axis=2), axis=None)


MOBILITY: dict[str, type[Waypoints]] = {"waypoint": Waypoints, "poi": PointsOfInterest, "crowd": FlashCrowd}
