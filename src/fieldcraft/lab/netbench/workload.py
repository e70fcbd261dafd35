"""Workloads and their settings. The mobility models: random waypoint, points of interest, flash crowd."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.settings import setting
from fieldcraft.core.tables import Bools, Floats, Ints, Table, columns, table
from fieldcraft.net.game_interface import OutgoingChat, Population, TrueState
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.settings import OWN_PREFIX, NetworkSettings

TICK_MS = 100  # the length of a workload's tick
MAX_PEERS = 100_000
CHAT_PAYLOAD = 30  # bytes, if a trace does not give the size

_MODELS = ("waypoint", "poi", "crowd")
# The workloads that read each of these settings.
_READ_BY = {"neighbours": _MODELS, "pace": _MODELS, "flat": _MODELS, "hot_spots": ("poi",)}
_SYNONYMS = {
    "loss": "packet_loss",
    "latency": "round_trip",
    "delay": "round_trip",
    "rtt": "round_trip",
    "bandwidth": "uplink",
    "radius": "vision",
    "speed": "pace",
    "warm_up": "network_warm_up",
}

_DEFAULT_VISION = 100.0  # world units
_SQUAD_SIZE = 20
_LEGS_TRIED = 16  # candidate legs for each player, in sampling the steady state
_PROBES = 10_000  # players sampled to choose the world's size
_PARTNERS = 100  # the other players with which each of them is paired
_STAY_CHANCE = 0.8  # the chance that a player's next waypoint is at the same point of interest


class WorkloadFrame(NamedTuple):
    """The state at the end of one tick. The next frame may overwrite its tables."""

    players: Table[TrueState]
    chats: Table[OutgoingChat] = table(OutgoingChat, 0)
    shooters: Ints = np.zeros(0, np.int64)


class Workload(Protocol):
    """Players that move, chat and shoot in the same way whatever the network does."""

    @property
    def population(self) -> Population: ...

    def frames(self, ticks: int) -> Iterator[WorkloadFrame]:
        """The first `ticks` frames, which are the same on every call."""


class BenchmarkSettings(NetworkSettings):
    """The network's settings, with the run's duration and those of the mobility models."""

    duration: float | None = setting(
        None,
        "How long a run lasts, with the warm-up; by default a minute, or a whole trace",
        "s",
        ge=0.1,
        le=86400,
    )
    vision: float | None = setting(None, "V, the radius of vision; a trace may give its own", ge=1e-3, le=1e6)
    neighbours: float = setting(20, "The mean number within V, which sets the world's size", ge=0.1, le=1000)
    pace: float = setting(0.1, "How fast players move", "V/s", ge=0, le=10)
    flat: bool = setting(True, "Whether the world is a square, not a cube")
    hot_spots: int = setting(8, "The points of interest of the workload poi", ge=1, le=10000)


def benchmark_settings(values: Mapping[str, object], workload: str) -> BenchmarkSettings:
    """Parse settings, and refuse any that `workload` would not read. With bots, the game checks the rest."""
    for name in values:
        if workload not in (readers := _READ_BY.get(name, (workload,))):
            raise InputError(f"The setting {name} shapes only these workloads: {', '.join(readers)}.")
    own = [name for name in values if name.startswith(OWN_PREFIX)]
    if workload == "bots":
        shared = {*NetworkSettings.model_fields, "duration", *own}
        return BenchmarkSettings.parse({name: values[name] for name in values if name in shared})
    for name in values:
        if name not in BenchmarkSettings.model_fields and name not in own:
            cure = suggest(_SYNONYMS.get(name, name), BenchmarkSettings.model_fields) or (
                " `fieldcraft list settings --game space` shows the network's; "
                f"a workload also has vision, {', '.join(_READ_BY)}."
            )
            raise InputError(f"There is no setting '{name}'.{cure}")
    return BenchmarkSettings.parse(values)


def new_network(
    workload: Workload, settings: NetworkSettings, seed: int, overlay: OverlayFactory | None = None
) -> Network:
    return Network(settings, **vars(workload.population), seed=seed, overlay=overlay)


def feed_frame(network: Network, frame: WorkloadFrame) -> None:
    """Write a frame to the network's interface, as a game does before each tick."""
    interface = network.interface
    players = columns(interface.players)
    truth = columns(frame.players)
    for name in ("x", "y", "z", "vx", "vy", "vz", "health", "life", "present"):
        players[name] = truth[name]
    said = min(len(frame.chats), len(interface.said))
    columns(interface.said)[:said] = columns(frame.chats)[:said]
    interface.chat_counts[0].said, interface.chat_counts[0].heard = said, 0


class RandomWaypoint:
    """Random waypoint with one speed and no pauses. It starts in its steady state, denser in the middle."""

    def __init__(self, settings: BenchmarkSettings, peers: int, seed: int) -> None:
        radius = settings.vision or _DEFAULT_VISION
        squads = np.arange(peers) // _SQUAD_SIZE
        self.population = Population(squads % 2, squads, radius, settings.pace * radius, settings.flat)
        self._settings = settings
        self._key = derive_key("workload", seed)
        self._axes = _axes(settings.flat)
        in_range = min(settings.neighbours / max(peers - 1, 1), 1)  # the share of all pairs
        self._side = radius / _pair_distances(settings.flat)[round(in_range * (_PROBES * _PARTNERS - 1))]

    def frames(self, ticks: int) -> Iterator[WorkloadFrame]:
        random = np.random.default_rng(self._key)
        speed = self.population.top_speed
        positions, goals = self._start(random)
        players = table(TrueState, len(positions), present=True, health=1, life=1)
        for tick in range(ticks):
            distances = np.linalg.norm(goals - positions, axis=1)
            arrived = self._needs_new_goal(tick, distances <= speed * TICK_MS / 1000)
            goals[arrived] = self._next_goals(random, goals[arrived], tick)
            headings = goals - positions
            velocities = headings * (speed / np.linalg.norm(headings, axis=1, keepdims=True))
            positions += velocities * (TICK_MS / 1000)
            for axis, name in enumerate("xyz"):
                columns(players)[name], columns(players)[f"v{name}"] = positions[:, axis], velocities[:, axis]
            yield WorkloadFrame(players)

    def _start(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        positions, goals = _steady_state(random, len(self.population), self.population.is_flat)
        return self._side * positions, self._side * goals

    def _needs_new_goal(self, tick: int, arrived: Bools) -> Bools:
        return arrived

    def _next_goals(self, random: np.random.Generator, reached: Floats, tick: int) -> Floats:
        return random.uniform(0, self._side * self._axes, reached.shape)

    def _around(self, random: np.random.Generator, centres: Floats) -> Floats:
        """A random point near each centre, most often within the radius of vision."""
        return random.normal(centres, self._axes * self.population.radius / 2)


class PointsOfInterest(RandomWaypoint):
    """Players gather at a few points of interest. The kth point attracts 1/k as many as the first."""

    def __init__(self, settings: BenchmarkSettings, peers: int, seed: int) -> None:
        super().__init__(settings, peers, seed)
        random = np.random.default_rng(derive_key("spots", seed))
        self._spots = self._side * self._axes * random.random((settings.hot_spots, 3))
        self._popularity = 1 / np.arange(1, settings.hot_spots + 1)

    def _start(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        positions, goals = super()._start(random)
        return positions, self._around(random, self._draw_spots(random, len(goals)))

    def _next_goals(self, random: np.random.Generator, reached: Floats, tick: int) -> Floats:
        nearest = np.linalg.norm(reached[:, None] - self._spots, axis=2).argmin(axis=1)
        stays = random.random((len(reached), 1)) < _STAY_CHANCE
        return self._around(
            random, np.where(stays, self._spots[nearest], self._draw_spots(random, len(reached)))
        )

    def _draw_spots(self, random: np.random.Generator, count: int) -> Floats:
        return random.choice(self._spots, count, p=self._popularity / self._popularity.sum())


class FlashCrowd(RandomWaypoint):
    """Random waypoint until the warm-up ends. Then everyone heads for the middle, and stays near it."""

    @property
    def _crowd_tick(self) -> int:
        return round(self._settings.network_warm_up * 1000 / TICK_MS)

    def _needs_new_goal(self, tick: int, arrived: Bools) -> Bools:
        return arrived | (tick == self._crowd_tick)

    def _next_goals(self, random: np.random.Generator, reached: Floats, tick: int) -> Floats:
        if tick < self._crowd_tick:
            return super()._next_goals(random, reached, tick)
        return self._around(random, np.broadcast_to(self._side * self._axes / 2, reached.shape))


def _axes(is_flat: bool) -> Floats:
    return np.array([1.0, 1.0, 0.0 if is_flat else 1.0])


def _steady_state(random: np.random.Generator, count: int, is_flat: bool) -> tuple[Floats, Floats]:
    """Positions and goals in a world of side 1. A leg is chosen with a chance proportional to its length."""
    starts, goals = _axes(is_flat) * random.random((2, _LEGS_TRIED * count, 3))
    lengths = np.linalg.norm(goals - starts, axis=1)
    legs = random.choice(len(lengths), count, replace=False, p=lengths / lengths.sum())
    return starts[legs] + random.random((count, 1)) * (goals - starts)[legs], goals[legs]


@cache
def _pair_distances(is_flat: bool) -> Floats:
    """A sorted sample of the distances between two players, in a world of side 1."""
    positions, _ = _steady_state(np.random.default_rng(0), _PROBES, is_flat)
    offsets = [positions - np.roll(positions, 1 + shift, axis=0) for shift in range(_PARTNERS)]
    return np.sort(np.linalg.norm(offsets, axis=2), axis=None)


MOBILITY_MODELS = {"waypoint": RandomWaypoint, "poi": PointsOfInterest, "crowd": FlashCrowd}
