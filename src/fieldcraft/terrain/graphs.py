"""Graphs and groups that are stored as flat arrays of indices."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.tables import Ints


def label_components(one: Ints, other: Ints, count: int) -> Ints:
    """The connected component of each of `count` vertices. Edge i joins `one[i]` and `other[i]`."""
    links = sparse.csr_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def group_by(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Returns `first` and `order`, such that the items with key k are `order[first[k]:first[k + 1]]`."""
    return np.cumsum(np.bincount(keys + 1, minlength=count + 1)), np.argsort(keys, kind="stable")


def enumerate_groups(sizes: Ints) -> tuple[Ints, Ints]:
    """For consecutive groups of these sizes, each item's group and its index in the group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]
