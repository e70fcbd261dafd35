import numpy as np
import pytest
import shapely
from scipy import ndimage
from shapely import box

from fieldcraft.maps.geometry import grids
from fieldcraft.maps.geometry.polygons import polygons_of


@pytest.mark.parametrize("seed", range(6))
def test_a_traced_grid_covers_exactly_its_cells_in_as_many_pieces_as_scipy_finds(seed):
    cells = np.random.default_rng(seed).random((17, 23)) < 0.3 + seed / 10
    area = grids.cells_to_polygons(cells, 2.0)
    assert area.is_valid
    assert area.equals(
        shapely.union_all([box(2 * x, 2 * y, 2 * x + 2, 2 * y + 2) for y, x in np.argwhere(cells)])
    )
    assert len(polygons_of(area)) == ndimage.label(cells)[1]


@pytest.mark.parametrize("rows", [1, 127, 128, 129, 256])
def test_the_edges_counted_before_tracing_are_the_edges_traced(rows, monkeypatch):
    counts = []
    monkeypatch.setattr(grids, "check_wall_edges", counts.append)
    area = grids.cells_to_polygons(np.random.default_rng(rows).random((rows, 9)) < 0.6, 1)
    assert counts == [sum(len(ring.coords) - 1 for ring in shapely.get_rings(polygons_of(area)))]


def test_filled_cells_are_those_whose_centres_shapely_finds_inside():
    area = shapely.Point(9.1, 7.3).buffer(8).difference(shapely.Point(8, 8.2).buffer(3.1))
    y, x = np.mgrid[:12, :20] + 0.5
    assert np.array_equal(grids.polygons_to_cells(area, 20, 12), shapely.contains_xy(area, x, y))
