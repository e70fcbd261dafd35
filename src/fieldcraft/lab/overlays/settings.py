"""The settings of the overlay benchmark."""

from collections.abc import Mapping

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.settings import setting
from fieldcraft.net.settings import NetworkSettings

_WALKS = ("waypoint", "poi", "crowd")
_READ_BY = {"neighbours": _WALKS, "pace": _WALKS, "flat": _WALKS, "hot_spots": ("poi",)}  # of the workloads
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


class BenchmarkSettings(NetworkSettings):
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
    """A setting that the workload would not read is refused. With bots, the rest are left to their game."""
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
