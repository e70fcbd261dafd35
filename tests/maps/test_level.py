import numpy as np
import pytest
import shapely
from scipy import ndimage
from shapely import box

import fieldcraft as fc
from fieldcraft.maps import tracing
from fieldcraft.maps.level import merge_areas, polygons_of, sample_area

from support import grid


@pytest.mark.parametrize("seed", range(6))
def test_a_traced_grid_covers_exactly_its_cells_in_as_many_pieces_as_scipy_finds(seed):
    cells = np.random.default_rng(seed).random((17, 23)) < 0.3 + seed / 10
    area = tracing.trace_cells(cells, 2.0)
    assert area.is_valid
    assert area.equals(
        shapely.union_all([box(2 * x, 2 * y, 2 * x + 2, 2 * y + 2) for y, x in np.argwhere(cells)])
    )
    assert len(polygons_of(area)) == ndimage.label(cells)[1]


@pytest.mark.parametrize("rows", [1, 127, 128, 129, 256])
def test_the_edges_counted_before_tracing_are_the_edges_traced(rows, monkeypatch):
    counts = []
    monkeypatch.setattr(tracing, "check_wall_edges", counts.append)
    area = tracing.trace_cells(np.random.default_rng(rows).random((rows, 9)) < 0.6, 1)
    assert counts == [sum(len(ring.coords) - 1 for ring in shapely.get_rings(polygons_of(area)))]


def test_filled_cells_are_those_whose_centres_shapely_finds_inside():
    area = shapely.Point(9.1, 7.3).buffer(8).difference(shapely.Point(8, 8.2).buffer(3.1))
    y, x = np.mgrid[:12, :20] + 0.5
    assert np.array_equal(tracing.fill_cells(area, 20, 12), shapely.contains_xy(area, x, y))


def test_a_grid_has_y_down_and_its_walls_within_its_bounds():
    level = grid("#. ## ##", cell_size=4)
    assert level.floor.equals(box(4, 0, 8, 4))
    assert (level.bounds, level.cell_size, level.y_up) == ((0, 0, 8, 12), 4, False)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([[1, 1], [1]], "equally long"),
        ([1, 1], "2D"),
        ([["."]], "2D"),
        ([[0]], "no floor"),
        (np.ones((1, 8193)), "8192"),
    ],
)
def test_a_bad_grid_is_refused(cells, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.Level.from_grid(cells)


def test_overlapping_shapes_become_one_floor():
    level = fc.Level.from_shape(shapely.MultiPolygon([box(0, 0, 2, 2), box(1, 1, 3, 3)]))
    assert (level.floor.geom_type, level.floor.area, level.cell_size) == ("Polygon", 7, None)


def test_a_polygon_that_crosses_itself_is_repaired_with_a_warning():
    with pytest.warns(fc.InputWarning, match="repaired"):
        assert merge_areas([shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])]).area == 2


@pytest.mark.parametrize("shape", [shapely.LineString([(0, 0), (1, 1)]), box(0, 0, 1e13, 1), "square"])
def test_a_shape_that_is_no_floor_is_refused(shape):
    with pytest.raises(fc.InputError):
        fc.Level.from_shape(shape)


@pytest.mark.parametrize("cost", [0.5, 1001, float("nan")])
def test_a_cost_out_of_range_is_refused(cost):
    with pytest.raises(fc.InputError, match="from 1"):
        fc.CostRegion(box(0, 0, 1, 1), cost)


def test_a_transformation_moves_markers_and_costs_with_the_floor():
    level = grid(".. ##", markers=[fc.Marker(shapely.Point(1, 0))], costs=[fc.CostRegion(box(0, 0, 1, 1), 2)])
    moved = level.transformed((3, -3), (0, 6))
    assert moved.floor.equals(box(0, 3, 6, 6))
    assert moved.costs[0].geometry.equals(box(0, 3, 3, 6))
    assert (moved.markers[0].geometry, moved.cell_size, moved.y_up) == (shapely.Point(3, 6), 3, True)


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


@pytest.mark.parametrize(
    ("geometry", "position"),
    [
        (shapely.Point(1, 2), (1, 2)),
        (box(0, 0, 4, 2), (2, 1)),
        (shapely.LineString([(0, 0), (4, 2)]), (2, 1)),
    ],
)
def test_a_marker_has_a_position_and_can_be_a_key(geometry, position):
    marker = fc.Marker(geometry, properties={"keys": ["red"]})
    assert {marker: marker.position}[marker] == position


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fc.Marker((1, 2)), "shapely.Point"),
        (lambda: grid("..", markers=[shapely.Point(1, 0)]), "A Marker is needed"),
        (lambda: grid("..", costs=[(box(0, 0, 1, 1), 2)]), "A CostRegion is needed"),
        (lambda: fc.Level.from_grid([[1, np.nan]]), "NaN"),
        (lambda: grid("..").transformed((2, 3)), "scale"),
        (lambda: grid("..").transformed((0, 0)), "scale"),
        (lambda: grid("..").transformed(2), "scale"),
        (lambda: grid("..").transformed((2, 2), (np.inf, 0)), "shift"),
    ],
)
def test_what_would_make_a_wrong_level_is_refused_at_once(make, message):
    with pytest.raises(fc.InputError, match=message):
        make()
