import math

import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import sample_area

from support import real_file, tiled, two_rooms

ANGLES = [0, 7, 20, 33, 45, 61, 90]


def corridor(width, angle, length=160):
    """The floor, and points along its centre line away from the ends."""
    heading = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    centre = np.array([20.3, 20.1]) + np.linspace(0, length, 101)[:, None] * heading
    return shapely.LineString(centre[[0, -1]]).buffer(width / 2, cap_style="flat"), centre[20:-20]


def ring(radius, width):
    line = shapely.Point(radius + width, radius + width).buffer(radius, 64).exterior
    return line.buffer(width / 2, 64), shapely.get_coordinates(line)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("width", [0.5, 8])
def test_a_drawn_corridor_has_its_width_from_wall_to_wall_and_no_curvature(width, angle):
    floor, centre = corridor(width, angle)
    terrain = fc.analyze(fc.Level.from_shape(floor))
    assert terrain.width(sample_area(floor & shapely.LineString(centre).buffer(width), 300)) == pytest.approx(
        width, rel=0.02
    )
    assert terrain.clearance(centre) == pytest.approx(width / 2)
    assert terrain.curvature(centre).max() < 1e-3
    assert terrain.bend(centre).max() < 1e-3


@pytest.mark.parametrize("angle", ANGLES)
def test_a_tiled_corridor_reads_alike_at_any_angle(angle):
    floor, centre = corridor(8, angle)
    terrain = fc.analyze(tiled(floor))
    assert np.median(terrain.width(centre)) == pytest.approx(8, rel=0.1)
    assert np.median(terrain.curvature(centre)) < 0.005
    assert np.median(terrain.bend(centre)) < 0.005


@pytest.mark.parametrize(("radius", "width"), [(30, 8), (15, 8), (60, 8), (2, 0.1)])
def test_a_drawn_ring_has_the_curvature_of_its_centre_line(radius, width):
    floor, _ = ring(radius, width)
    terrain, points = fc.analyze(fc.Level.from_shape(floor)), sample_area(floor, 500)
    assert terrain.curvature(points) == pytest.approx(1 / radius, rel=0.05)
    assert terrain.width(points) == pytest.approx(width, rel=0.02)


@pytest.mark.parametrize("radius", [15, 20.5, 30, 45, 60])
def test_a_tiled_ring_has_the_curvature_of_its_centre_line(radius):
    floor, centre = ring(radius, 8)
    terrain = fc.analyze(tiled(floor))
    assert np.median(terrain.curvature(centre)) == pytest.approx(1 / radius, rel=0.1)
    assert np.median(terrain.width(centre)) == pytest.approx(8, rel=0.1)


def test_bend_is_one_less_the_cosine_of_the_turn_over_half_a_width():
    floor, centre = ring(30, 8)
    assert fc.analyze(fc.Level.from_shape(floor)).bend(centre) == pytest.approx(1 - math.cos(4 / 30), rel=0.1)


def test_averaging_widens_a_pinch_and_the_raw_width_does_not():
    floor = shapely.box(0, 0, 60, 8) - shapely.Polygon([(29, 0), (30, 4), (31, 0)])
    terrain = fc.analyze(fc.Level.from_shape(floor))
    assert terrain.width((30, 6), raw=True) == pytest.approx(4, rel=0.01)
    assert 4.005 < terrain.width((30, 6)) < 4.5


def test_a_room_reads_nearly_as_wide_as_it_is_whatever_its_doors():
    terrain = fc.analyze(fc.Level.from_shape(two_rooms()))
    assert terrain.width([(10, 10), (2, 2), (40, 18)]) == pytest.approx([20] * 3, rel=0.2)


def test_a_point_is_never_mapped_through_a_wall():
    hall, alley = shapely.box(0, 0, 100, 30), shapely.box(0, 30.1, 100, 32.1)
    terrain = fc.analyze(fc.Level.from_shape(hall | alley))
    assert terrain.width([(50, 29.9), (50, 30.2)]) == pytest.approx([30, 2], rel=0.01)


def test_far_from_the_origin_and_at_any_scale_the_answers_are_the_same():
    floor, centre = ring(30, 8)
    for scale, shift in ((1e-4, 0), (1e5, 0), (1, 5e6)):
        moved = affinity.affine_transform(floor, [scale, 0, 0, scale, shift, shift])
        width = fc.analyze(fc.Level.from_shape(moved)).width(centre * scale + shift)
        assert width == pytest.approx(8 * scale, rel=0.01)


def test_monzas_track_is_as_wide_as_a_distance_transform_says():
    centre = np.loadtxt(real_file("ros/Monza_centerline.csv"), delimiter=",")[:, :2]
    terrain = fc.analyze(fc.load_map(real_file("ros/Monza_map.yaml"), inside=centre[0]))
    assert np.median(terrain.width(centre)) == pytest.approx(1.94, rel=0.1)
    assert (terrain.loops, terrain.chokepoints) == (1, ())


def test_one_jog_in_a_tiled_wall_does_not_tilt_it():
    terrain = fc.analyze(tiled(shapely.box(0, 0, 80, 2) | shapely.box(0, 0, 40, 3)))
    assert terrain.width([(10, 1), (34, 1), (46, 1), (70, 1)]) == pytest.approx([3, 3, 2, 2])
