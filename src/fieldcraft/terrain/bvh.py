"""A balanced bounding volume hierarchy, stored like a heap: box 1 is the root of boxes 2 and 3."""

import math

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table, table

LEAF_SIZE = 4  # items in a leaf


class AABB:
    """An axis-aligned bounding box. `top` is its least y."""

    left: float
    top: float
    right: float
    bottom: float


def build_bvh(lows: Floats, highs: Floats) -> tuple[Table[AABB], Ints]:
    """The boxes over items with these bounds, and the items in leaf order, padded with repeats."""
    order = spatial_order(lows + highs)

    def extremes(outermost: np.ufunc, corners: Floats) -> Floats:
        levels = [outermost.reduce(corners.take(order.reshape(-1, LEAF_SIZE).T, axis=0))]
        while len(levels[0]) > 1:
            levels.insert(0, outermost(levels[0][::2], levels[0][1::2]))
        return np.vstack([np.zeros(2), *levels])

    (left, top), (right, bottom) = extremes(np.minimum, lows).T, extremes(np.maximum, highs).T
    return table(AABB, len(left), left=left, top=top, right=right, bottom=bottom), order


def spatial_order(points: Floats) -> Ints:
    """Indices of `points` in k-d tree order, in which neighbours are close. Some are repeated."""
    depth = max(math.ceil(math.log2(len(points) / LEAF_SIZE)), 0)
    order = np.arange(LEAF_SIZE << depth) * len(points) // (LEAF_SIZE << depth)
    x, y = points[:, 0][order], points[:, 1][order]
    for level in range(depth):
        size = len(order) >> level
        starts = np.arange(0, len(order), size)
        across, down = (np.maximum.reduceat(at, starts) - np.minimum.reduceat(at, starts) for at in (x, y))
        keys = np.where((across > down)[:, None], x.reshape(-1, size), y.reshape(-1, size))
        moves = (keys.argsort(axis=1, kind="stable") + starts[:, None]).ravel()
        order, x, y = order[moves], x[moves], y[moves]
    return order


def z_order(points: Floats) -> Ints:
    """Indices of `points` along a Morton curve. It is quicker than `spatial_order`, with some long jumps."""
    low = points.min()
    bits = ((points - low) * (0xFFFF / (points.max() - low))).astype(np.int64)
    for shift, mask in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        bits = (bits | bits << shift) & mask
    return np.argsort(bits[:, 0] | bits[:, 1] << 1, kind="stable")


def new_stack() -> Ints:
    """A scratch stack for traversing a hierarchy."""
    return np.empty(64, np.int64)


@kernel
def push_children(boxes: Table[AABB], stack: Ints, height: int, box: int) -> tuple[int, int, int]:
    """Push a box's children. Returns the stack's height and the range of items, empty unless a leaf."""
    first = (box - len(boxes) // 2) * LEAF_SIZE
    if first >= 0:
        return height, first, first + LEAF_SIZE
    stack[height], stack[height + 1] = 2 * box, 2 * box + 1
    return height + 2, 0, 0


@kernel
def squared_distance(box: AABB, x: float, y: float) -> float:
    """The squared distance from a point to a box, or 0 inside the box."""
    dx = max(box.left - x, x - box.right, 0.0)
    dy = max(box.top - y, y - box.bottom, 0.0)
    return dx * dx + dy * dy


@kernel
def meets_segment(box: AABB, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment touches a box. Rounding errs towards True."""
    if min(x0, x1) > box.right or max(x0, x1) < box.left or min(y0, y1) > box.bottom or max(y0, y1) < box.top:
        return False
    run, rise = x1 - x0, y1 - y0
    aside = run * (box.top + box.bottom - 2 * y0) - rise * (box.left + box.right - 2 * x0)
    return abs(aside) <= (abs(run) * (box.bottom - box.top) + abs(rise) * (box.right - box.left)) * (1 + 1e-9)
