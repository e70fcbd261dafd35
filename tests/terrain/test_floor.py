import numpy as np
import pytest
import shapely
from shapely import box

import fieldcraft as fc

ROOM = box(0, 0, 10, 10)


@pytest.mark.parametrize("hair", [1e-15, 1e-10])
def test_a_crack_between_two_walls_does_not_make_floor_of_them(hair):
    terrain = fc.analyze(fc.Level.from_shape(ROOM - box(2, 2, 5, 6) - box(5 + hair, 3, 8, 8)))
    in_walls = [(4, 4), (6, 5)]
    assert np.isnan([terrain.clearance(in_walls), terrain.width(in_walls)]).all()
    assert terrain.region_at(in_walls).tolist() == [-1, -1]
    assert sum(region.area for region in terrain.regions) == pytest.approx(73)


def test_a_wall_of_no_thickness_has_floor_on_both_sides():
    terrain = fc.analyze(fc.Level.from_shape(ROOM - box(5, 2, 5 + 1e-10, 8)))
    assert terrain.clearance([(4, 5), (6, 5)]) == pytest.approx([1, 1])


def test_a_point_that_rounding_puts_beyond_the_outermost_wall_is_on_it():
    terrain, point = fc.analyze(fc.Level.from_shape(ROOM)), (np.nextafter(10, 11), 5)
    assert (terrain.clearance(point), terrain.region_at(point)) == (0, 0)
    assert terrain.width(point) == pytest.approx(10)
    assert np.isnan(terrain.clearance((10 + 1e-6, 5)))


def test_no_points_get_no_answers():
    terrain = fc.analyze(fc.Level.from_shape(ROOM))
    assert (terrain.width([]).shape, terrain.path([], (1, 1))) == ((0,), [])
    with pytest.raises(fc.InputError, match="Give a point"):
        terrain.width(shapely.Point(1, 1))
