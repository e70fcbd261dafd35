"""A balanced tree of boxes round items, stored like a heap: box 1 is the root, n holds 2n and 2n + 1."""

import math

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table, table

LEAF = 4  # items in a leaf


class Box:
    left: float
    top: float
    right: float
    bottom: float


def build_tree(lows: Floats, highs: Floats) -> tuple[Table[Box], Ints]:
    """The boxes, and the items in the order of the leaves. Repeats fill the leaves up."""
    order = spatial_order(lows + highs)

    def extremes(outermost: np.ufunc, corners: Floats) -> Floats:
        levels = [outermost.reduce(corners[order].reshape(-1, LEAF, 2), axis=1)]
        while len(levels[0]) > 1:
            levels.insert(0, outermost(levels[0][::2], levels[0][1::2]))
        return np.vstack([np.zeros(2), *levels])

    (left, top), (right, bottom) = extremes(np.minimum, lows).T, extremes(np.maximum, highs).T
    return table(Box, len(left), left=left, top=top, right=right, bottom=bottom), order


def spatial_order(points: Floats) -> Ints:
    """Halve the points again and again, each time across the longer side of their box."""
    depth = max(math.ceil(math.log2(len(points) / LEAF)), 0)
    order = np.arange(LEAF << depth) * len(points) // (LEAF << depth)
    for level in range(depth):
        groups = order.reshape(1 << level, -1)
        x, y = points[groups, 0], points[groups, 1]
        keys = np.where((np.ptp(x, axis=1) > np.ptp(y, axis=1))[:, None], x, y)
        order = np.take_along_axis(groups, np.argsort(keys, axis=1, kind="stable"), axis=1).ravel()
    return order


def new_stack() -> Ints:
    """Scratch for a walk through a tree."""
    return np.empty(64, np.int64)


@kernel
def open_box(boxes: Table[Box], stack: Ints, height: int, node: int) -> tuple[int, int, int]:
    """Stack a box's children. Returns the new height, and the span of its items, which only a leaf has."""
    first = (node - len(boxes) // 2) * LEAF
    if first >= 0:
        return height, first, first + LEAF
    stack[height], stack[height + 1] = 2 * node, 2 * node + 1
    return height + 2, 0, 0


@kernel
def squared_gap(box: Box, x: float, y: float) -> float:
    dx = max(box.left - x, x - box.right, 0.0)
    dy = max(box.top - y, y - box.bottom, 0.0)
    return dx * dx + dy * dy


@kernel
def meets_segment(box: Box, x0: float, y0: float, x1: float, y1: float) -> bool:
    if min(x0, x1) > box.right or max(x0, x1) < box.left or min(y0, y1) > box.bottom or max(y0, y1) < box.top:
        return False
    run, rise = x1 - x0, y1 - y0
    aside = run * (box.top + box.bottom - 2 * y0) - rise * (box.left + box.right - 2 * x0)
    return abs(aside) <= (abs(run) * (box.bottom - box.top) + abs(rise) * (box.right - box.left)) * (1 + 1e-9)
