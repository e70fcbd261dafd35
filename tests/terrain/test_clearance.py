import numpy as np
import pytest
import shapely
from shapely import affinity, box

import fieldcraft as fc

from support import two_rooms

ROOM = box(0, 0, 10, 10)


@pytest.mark.parametrize("thickness", [1e-15, 1e-10])
def test_a_crack_between_two_walls_does_not_make_floor_of_them(thickness):
    terrain = fc.analyze(fc.Level.from_shape(ROOM - box(2, 2, 5, 6) - box(5 + thickness, 3, 8, 8)))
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


@pytest.mark.parametrize("angle", range(1, 90, 4))
def test_floor_straight_out_from_the_end_of_a_wall_is_floor(angle):
    points = shapely.MultiPoint([(x, y) for x in np.linspace(11, 19.9, 30) for y in (8.5, 11.5)])
    floor, points = (affinity.rotate(shape, angle, origin=(0, 0)) for shape in (two_rooms(), points))
    assert (fc.analyze(fc.Level.from_shape(floor)).clearance(shapely.get_coordinates(points)) > 0).all()
