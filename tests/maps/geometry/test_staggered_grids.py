from itertools import product

import numpy as np
import pytest
import shapely

from fieldcraft.maps.geometry.staggered_grids import Stagger


@pytest.mark.parametrize(("shifts_columns", "parity", "side"), list(product((False, True), (0, 1), (0, 5))))
def test_the_traced_outline_is_the_union_of_the_cells(shifts_columns, parity, side):
    stagger = Stagger(shifts_columns, parity, half_width=7, tip=3, side=side)
    random = np.random.default_rng(0)
    for share in (0, 0.3, 0.6, 0.8, 1):
        cells, first = random.random((9, 12)) < share, random.integers(-5, 5, 2)
        corners = stagger.corners(np.argwhere(cells)[:, ::-1] + first)
        union = shapely.union_all([shapely.Polygon(stagger.outline + corner) for corner in corners])
        traced = stagger.trace(cells, first)
        assert traced.is_valid
        assert traced.area == cells.sum() * 14 * (3 + side)
        assert traced.equals(union)
