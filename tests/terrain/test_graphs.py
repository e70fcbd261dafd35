import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

from fieldcraft.terrain.graphs import label_components


@pytest.mark.parametrize("edges", [0, 50, 150, 1000])
def test_components_are_labelled_as_scipy_labels_them(edges):
    one, other = np.random.default_rng(edges).integers(200, size=(2, edges))
    links = sparse.csr_array((np.ones(edges), (one, other)), shape=(200, 200))
    assert np.array_equal(label_components(one, other, 200), csgraph.connected_components(links, False)[1])
