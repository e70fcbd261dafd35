"""The network's settings and link presets. A game's settings may inherit `NetworkSettings`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo, model_validator

from fieldcraft.core.errors import suggest
from fieldcraft.core.settings import Settings, setting
from fieldcraft.net.latency_matrix import LatencyMatrix, read_latency_matrix

OVERLAYS = ("ideal", "server", "psense", "bubblestorm")
PYTHON_OVERLAY = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE)  # file.py or file.py:Class
OWN_PREFIX = "overlay_"  # of the settings and the metrics that an overlay in Python declares
FAST_HOST_FACTOR = 4  # times the link's bandwidth

_DAY = 86400  # seconds
_SHARE = "share"
_SLOW_PAIRS = 0.99  # the quantile of a latency matrix that timeouts allow for


class LinkModel(NamedTuple):
    round_trip: float  # milliseconds: the median between two peers
    packet_loss: float  # the share of packets lost
    loss_burst: float  # the mean number of packets lost in a row
    uplink: float  # kbit/s
    downlink: float  # kbit/s


# The presets are our own figures, not measurements.
LINKS = {
    "lan": LinkModel(1, 0, 1, 100_000, 100_000),
    "regional": LinkModel(40, 0.002, 2, 10_000, 50_000),
    "global-2011": LinkModel(160, 0.01, 2, 1_000, 8_000),
    "dsl-2008": LinkModel(160, 0.02, 2, 128, 1_000),
    "bad-wifi": LinkModel(100, 0.05, 5, 2_000, 10_000),
}


def _as_matrix(value: object, info: ValidationInfo) -> LatencyMatrix | None:
    if value is None or isinstance(value, LatencyMatrix):
        return value
    if isinstance(value, Mapping):
        return LatencyMatrix.from_json(value)
    if not isinstance(value, str | os.PathLike):
        raise ValueError("it should be the name of a file")
    return read_latency_matrix(Path(value), info.data.get("latency_unit")) if value else None


def _dump_matrix(matrix: LatencyMatrix | None, info: SerializationInfo) -> object:
    return matrix.to_json() if matrix and info.mode_is_json() else matrix


# The user names a file, and the settings hold its figures, so they are stored and sent with the settings.
_MatrixFile = Annotated[
    LatencyMatrix | None,
    PlainValidator(_as_matrix, json_schema_input_type=str),
    PlainSerializer(_dump_matrix),
]


class NetworkSettings(Settings):
    """The overlay, the links, the faults and how they are measured."""

    model_config = Settings.model_config | {"extra": "allow"}  # for a Python overlay's own settings

    overlay: str = setting("ideal", f"How players learn of each other: {', '.join(OVERLAYS)} or a .py file")
    link: Literal["lan", "regional", "global-2011", "dsl-2008", "bad-wifi"] = setting(
        "regional", "The preset for round_trip, packet_loss, loss_burst, uplink and downlink"
    )
    round_trip: float | None = setting(None, "The median round trip between two peers", "ms", ge=0, le=5000)
    latency_unit: Literal["ms", "s", "us"] | None = setting(
        None, "The unit of latency_matrix; by default ms, if that is plausible"
    )
    latency_matrix: _MatrixFile = setting(
        None, "A file of measured round trips between hosts, in place of round_trip; by default, none"
    )
    packet_loss: float | None = setting(None, "The share of packets that are lost", _SHARE, ge=0, le=1)
    loss_burst: float | None = setting(None, "The mean length of a run of losses", "packets", ge=1, le=1000)
    uplink: float | None = setting(None, "How fast a peer sends", "kbit/s", ge=1, le=1e8)
    downlink: float | None = setting(None, "How fast a peer receives", "kbit/s", ge=1, le=1e8)
    jitter: float = setting(0.1, "The standard deviation of the logarithm of a delay", ge=0, le=1)
    mtu: int = setting(1500, "The largest packet that is not split into fragments", "bytes", ge=68, le=65535)
    fast_hosts: float = setting(
        0, f"The share of peers with {FAST_HOST_FACTOR} times the usual bandwidth", _SHARE, ge=0, le=1
    )
    server_bandwidth: float = setting(1e6, "How fast the server sends, and receives", "kbit/s", ge=1, le=1e9)

    network_round: int = setting(200, "The time between a peer's updates", "ms", ge=20, le=2000)
    update_bytes: int = setting(32, "The payload size of one state update", "bytes", ge=16, le=1000)
    dead_reckoning: bool = setting(False, "Whether peers extrapolate other players from their last updates")
    update_threshold: float = setting(
        0,
        "The error in others' prediction of a player at which it sends an update; 0 for every round",
        "V",
        ge=0,
        le=1,
    )
    heartbeat: int = setting(
        1000, "With an update_threshold, the longest time between a peer's updates", "ms", ge=20, le=60_000
    )
    max_contacts: int = setting(96, "The most players that one peer keeps track of", ge=32, le=1000)
    byte_cap: float = setting(
        0.9, "The share of a peer's bandwidth that pSense or the server will use", _SHARE, ge=0.01, le=1
    )
    psense_hops: int = setting(3, "How many times pSense may forward an update", "hops", ge=0, le=16)
    bubble_degree: int = setting(16, "BubbleStorm's links for each peer", ge=16, le=64, multiple_of=2)
    bubble_certainty: float = setting(
        4, "BubbleStorm's lambda: two bubblecasts fail to meet with chance exp(-lambda)", ge=0.1, le=16
    )
    bubble_period: float = setting(
        2, "How often a BubbleStorm peer asks for news of its surroundings", "s", ge=0.2, le=60
    )

    churn: bool = setting(False, "Whether players leave and are replaced")
    churn_scale: float = setting(
        1200, "The scale of the Weibull distribution of play times", "s", ge=1, le=1e6
    )
    churn_shape: float = setting(0.5, "The shape of the Weibull distribution of play times", ge=0.1, le=10)
    churn_crashes: float = setting(0.1, "The share of leavers who crash without notice", _SHARE, ge=0, le=1)
    churn_gap: float = setting(1, "The time until a leaver is replaced", "s", ge=0.1, le=_DAY)
    crash_at: float | None = setting(
        None, "When crash_share of the peers crash for good; by default, never", "s", ge=0, le=_DAY
    )
    crash_share: float = setting(0.5, "The share of peers that crash at crash_at", _SHARE, ge=0, le=1)
    partition_at: float | None = setting(
        None, "When the network splits in two; by default, never", "s", ge=0, le=_DAY
    )
    partition_for: float = setting(20, "How long a partition lasts", "s", ge=0.1, le=_DAY)
    partition_share: float = setting(
        0.5, "The share of peers that a partition cuts off from the rest and the server", _SHARE, ge=0, le=1
    )

    network_warm_up: float = setting(20, "The time before the network is measured", "s", ge=0, le=_DAY)
    network_observers: int = setting(200, "The most peers whose knowledge is measured", ge=1, le=2000)

    @property
    def link_model(self) -> LinkModel:
        """The `link` preset, overridden by any of its five settings that were given."""
        given = {name: value for name in LinkModel._fields if (value := getattr(self, name)) is not None}
        if self.latency_matrix:
            given["round_trip"] = self.latency_matrix.quantile(0.5)
        return LINKS[self.link]._replace(**given)

    @property
    def slow_round_trip(self) -> float:
        """The round trip that timeouts allow for, in ms. Measured round trips have a long tail."""
        return (
            self.latency_matrix.quantile(_SLOW_PAIRS) if self.latency_matrix else self.link_model.round_trip
        )

    @model_validator(mode="after")
    def _latency_has_one_source(self) -> Self:
        if self.latency_matrix and self.round_trip is not None:
            raise ValueError("A latency_matrix gives every round trip. Leave out round_trip, or the matrix.")
        return self

    @model_validator(mode="after")
    def _extras_are_the_overlays(self) -> Self:
        """The overlay checks its own settings when it is loaded, since reading settings must run no code."""
        if unknown := [name for name in self.model_extra or () if not name.startswith(OWN_PREFIX)]:
            faults = ({"loc": (name,), "type": "extra_forbidden"} for name in unknown)
            raise ValueError("\n".join(map(self._explain, faults)))
        return self

    @model_validator(mode="after")
    def _overlay_exists(self) -> Self:
        if self.overlay not in OVERLAYS and not PYTHON_OVERLAY.fullmatch(self.overlay):
            raise ValueError(f"There is no overlay '{self.overlay}'.{suggest(self.overlay, OVERLAYS)}")
        return self
