"""How long a walk and how large a bubble must be. There is no exp or log, so that the bits never vary."""

import math

from fieldcraft.core.jit import kernel

_MOST_COPIES = 8192.0  # in one bubble
_HALVINGS = 12


@kernel
def walk_length(population: float) -> int:
    """4 ln(200 n) / ln 4, rounded up: enough hops to forget where the walk began."""
    hops, reach = 0, 1.0
    while reach < 200 * max(population, 1.0):
        hops, reach = hops + 1, reach * math.sqrt(2.0)
    return hops


@kernel
def _saturation(x: float) -> float:
    """1 - exp(-x), from a series for a small part of x, doubled up again."""
    x /= 1 << _HALVINGS
    value = x * (1 - x / 2 * (1 - x / 3))
    for _ in range(_HALVINGS):
        value *= 2 - value
    return value


@kernel
def bubble_sizes(degrees: float, squares: float, largest: float, certainty: float) -> tuple[int, int]:
    """The unstored and the stored size that meet with a chance of at least 1 - exp(-certainty).

    `degrees` and `squares` are the sums, over all peers, of the degrees and of their squares.
    """
    needed = math.sqrt(_saturation(certainty * largest * largest / squares))
    low, high = 0.0, _MOST_COPIES
    while high - low > 1e-6:
        middle = (low + high) / 2
        if _saturation(middle * largest / degrees) < needed:
            low = middle
        else:
            high = middle
    # Copies travel along links, so they are not independent. The correction is held to 2 on a broken graph.
    return math.ceil(high), math.ceil(high * squares / max(squares - 2 * degrees, squares / 2))
