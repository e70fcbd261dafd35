"""Workloads: players that move, chat and shoot whatever the network does; and the benchmark's settings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.settings import setting
from fieldcraft.core.tables import Ints, Table, columns, table
from fieldcraft.net.game_interface import OutgoingChat, Population, TrueState
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.settings import NetworkSettings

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


class WorkloadFrame(NamedTuple):
    """The state at the end of one tick. The next frame may overwrite its tables."""

    players: Table[TrueState]
    chats: Table[OutgoingChat] = table(OutgoingChat, 0)
    shooters: Ints = np.zeros(0, np.int64)


class Workload(Protocol):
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
    if workload == "bots":
        shared = {*NetworkSettings.model_fields, "duration"}
        return BenchmarkSettings.parse({name: values[name] for name in values if name in shared})
    for name in values:
        if name not in BenchmarkSettings.model_fields:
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
    interface = network.port
    players = columns(interface.players)
    truth = columns(frame.players)
    for name in ("x", "y", "z", "vx", "vy", "vz", "health", "life", "present"):
        players[name] = truth[name]
    said = min(len(frame.chats), len(interface.said))
    columns(interface.said)[:said] = columns(frame.chats)[:said]
    interface.tally[0].said, interface.tally[0].heard = said, 0
