import numpy as np
import pytest
import shapely
from shapely import box

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import merge_areas, sample_area


def test_a_polygon_that_crosses_itself_is_repaired_with_a_warning():
    with pytest.warns(fc.InputWarning, match="repaired"):
        assert merge_areas([shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])]).area == 2


def test_samples_fall_evenly_on_an_area():
    points = sample_area(box(0, 0, 1, 1).union(box(2, 0, 5, 1)), 4000)
    assert len(points) == pytest.approx(4000, rel=0.02)
    assert np.mean(points[:, 0] < 1.5) == pytest.approx(0.25, abs=0.01)


def test_a_ring_that_crosses_itself_by_a_rounding_error_keeps_its_area():
    ring = [(2963251.45703125, 133216.3671875), (2870000, -2.9103830456733704e-11), (2870000, 0)]
    ring += [(3328503.8333339556, -1.4551915228366852e-11), (2985194.993804886, 122837.84917559463)]
    with pytest.warns(fc.InputWarning, match="repaired"):
        floor = fc.Level.from_shape(shapely.Polygon(ring)).floor
    assert floor.is_valid
    assert floor.area == pytest.approx(shapely.Polygon(ring).area)
