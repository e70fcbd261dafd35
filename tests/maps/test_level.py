import numpy as np
import pytest
import shapely
from shapely import box

import fieldcraft as fc

from support import grid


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


def test_a_grid_with_masked_cells_is_refused():
    with pytest.raises(fc.InputError, match=r"masked cells.*filled"):
        fc.Level.from_grid(np.ma.masked_equal([[1, -1]], -1))
    assert fc.Level.from_grid(np.ma.masked_equal([[1, 0]], -1)).floor.area == 1
