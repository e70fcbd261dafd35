"""The placebo: for each cell, the wrong place whose terrain a bot senses there.

The floor is slid across itself, wrapping round, and then matched with itself cell for cell. So every value
is as common as before, the senses still agree with each other, and neighbours mostly stay neighbours. A plain
shuffle would flicker at every step, and a bot would lose by dithering and not by being misled.
"""

import numpy as np

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.games.ctf.state import FLAG_HOME

_SLIDES = 12  # that are tried


def wrong_places(standable: Bools, flips: list[tuple[int, ...]], landmarks: Floats, width: Floats) -> Ints:
    """The cell that each cell is mistaken for. Cells that `flips` exchange are mistaken alike, for fairness.

    Slides are drawn from the floor's shape, so that no mistake can be learnt on one level for the next. The
    one is kept that says least about the true width and the distance from the flag: a reading that was
    reliably the opposite of the truth would be as good as the truth.
    """
    originals = _originals(standable.shape, flips, landmarks[0])
    cells = np.unique(originals[standable.ravel()])
    places = np.column_stack(np.divmod(cells, standable.shape[1]))
    truths = np.column_stack([width[cells], np.linalg.norm(places[:, ::-1] - landmarks[FLAG_HOME], axis=1)])
    truths = (truths - truths.mean(axis=0)) / np.maximum(truths.std(axis=0), np.finfo(float).eps)

    places -= places.min(axis=0)
    extent, here = places.max(axis=0) + 1, _bisection_order(places)
    random = np.random.RandomState(derive_key("placebo", np.packbits(standable).tobytes().hex()) % 2**32)
    there = min(
        (_bisection_order((places + slide) % extent) for slide in random.randint(extent, size=(_SLIDES, 2))),
        key=lambda there: float(np.abs((truths[here] * truths[there]).mean(axis=0)).sum().round(6)),
    )
    sources = np.arange(standable.size)
    sources[cells[here]] = cells[there]
    return np.asarray(sources[originals])


def _originals(shape: tuple[int, ...], flips: list[tuple[int, ...]], base: Floats) -> Ints:
    """For each cell, whichever of its images is nearest to a base. The seam then lies across the way."""
    rows, columns = np.indices(shape) + 0.5
    by_distance = np.argsort((columns - base[0]) ** 2 + (rows - base[1]) ** 2, axis=None, kind="stable")
    ranks = np.argsort(by_distance).reshape(shape)
    return np.asarray(by_distance[np.min([ranks, *(np.flip(ranks, axes) for axes in flips)], axis=0).ravel()])


def _bisection_order(places: Ints) -> Ints:
    """The order of the leaves of a k-d tree. Equal ranks in two such orders pair like parts of two shapes."""
    count = len(places)
    order, ranks = np.arange(count), np.arange(count)
    for depth in range(count.bit_length()):
        along, across = places[order, (depth + 1) % 2], places[order, depth % 2]
        order = order[np.lexsort((across, along, (ranks << depth) // count))]
    return order
