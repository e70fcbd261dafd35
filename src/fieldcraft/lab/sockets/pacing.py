"""What the experiments in real time share: their limit by the wall clock, and their figures on lateness."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fieldcraft.net.sockets.real_time import Pacer

MAX_LATE_SHARE = 0.01  # of the ticks; with more, the machine did not keep up

_SLOWEST = 2  # times its duration, which a run may take by the wall clock
_GRACE = 5  # seconds more


def is_out_of_time(pacer: Pacer, duration: float) -> bool:
    return pacer.seconds > _SLOWEST * duration + _GRACE


def tick_metrics(pacer: Pacer) -> dict[str, float]:
    return {
        "ticks": len(pacer.lags),
        "late_ticks": pacer.late_ticks,
        "tick_lag_p99": float(np.quantile(pacer.lags, 0.99)),
        "tick_lag_max": max(pacer.lags),
    }


@contextmanager
def short_collections() -> Iterator[None]:
    """Hide the objects that exist now from the garbage collector, which needs a tick to go through them."""
    was_frozen = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()
