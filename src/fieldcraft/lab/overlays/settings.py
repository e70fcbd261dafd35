"""The settings of the overlay benchmark."""

from fieldcraft.core.settings import setting
from fieldcraft.net.settings import NetworkSettings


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
