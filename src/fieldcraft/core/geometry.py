"""Plane vectors for kernels. Only + - * / and sqrt, which give the same bits compiled or not."""

import math

from fieldcraft.core.jit import kernel

_TINY = 1e-300  # keeps a divisor from zero without a branch, which the processor could not predict


@kernel
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@kernel
def unit(x: float, y: float) -> tuple[float, float]:
    """The direction of a vector; zero stays zero."""
    scale = 1 / (length(x, y) + _TINY)
    return x * scale, y * scale


@kernel
def clamp_length(x: float, y: float, limit: float) -> tuple[float, float]:
    """The vector, shortened to `limit` if it is longer."""
    scale = limit / max(length(x, y) + _TINY, limit)
    return x * scale, y * scale


@kernel
def rotated(x: float, y: float, cosine: float, sine: float) -> tuple[float, float]:
    return x * cosine - y * sine, x * sine + y * cosine


@kernel
def project(x: float, y: float, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float]:
    """How far along a segment, from 0 to 1, it is nearest to (x, y), and the squared distance there."""
    run, rise = x1 - x0, y1 - y0
    ahead, span = (x - x0) * run + (y - y0) * rise, run * run + rise * rise
    if ahead >= span:  # measured from the end itself, so that segments which share it tie exactly
        along, dx, dy = 1.0, x - x1, y - y1
    else:
        along = max(ahead, 0.0) / span
        dx, dy = x - x0 - along * run, y - y0 - along * rise
    return along, dx * dx + dy * dy
