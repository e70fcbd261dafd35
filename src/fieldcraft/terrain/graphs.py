"""Graphs and groups that are stored as flat arrays of indices."""

import numpy as np

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints


def label_components(one: Ints, other: Ints, count: int) -> Ints:
    """The connected component of each of `count` vertices. Edge i joins `one[i]` and `other[i]`.

    Components are numbered in the order of their first vertices. SciPy does the same, but on a small level
    spends many times longer checking its arguments than searching.
    """
    labels = np.arange(count, dtype=np.int64)
    _label(np.array(one, np.int64), np.array(other, np.int64), labels)
    return labels


@kernel
def find_root(parent: Ints, item: int) -> int:
    """The root of an item's tree in a union-find forest. The path to it is halved on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@entry_point
def _label(one: Ints, other: Ints, parent: Ints) -> None:
    for edge in range(len(one)):
        a, b = find_root(parent, one[edge]), find_root(parent, other[edge])
        parent[max(a, b)] = min(a, b)
    count = 0
    for vertex in range(len(parent)):  # a parent comes before its child, and so already holds its label
        is_root = parent[vertex] == vertex
        parent[vertex] = count if is_root else parent[parent[vertex]]
        count += is_root


def group_by(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Returns `first` and `order`, such that the items with key k are `order[first[k]:first[k + 1]]`."""
    return np.cumsum(np.bincount(keys + 1, minlength=count + 1)), np.argsort(keys, kind="stable")


def enumerate_groups(sizes: Ints) -> tuple[Ints, Ints]:
    """For consecutive groups of these sizes, each item's group and its index in the group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]
