"""Graphs given as arrays of edges."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.core.tables import Ints


def label_pieces(one: Ints, other: Ints, count: int) -> Ints:
    """For each of `count` nodes, the number of its connected piece. Edge i joins `one[i]` and `other[i]`."""
    links = sparse.csr_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def group_by(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """`first` and `order`, such that the items whose key is k are `order[first[k]:first[k + 1]]`."""
    return np.cumsum(np.bincount(keys + 1, minlength=count + 1)), np.argsort(keys, kind="stable")
