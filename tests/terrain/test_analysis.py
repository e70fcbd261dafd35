import math

import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.level import polygons_of, sample_area

from support import MOVING_AI, grid, random_obstacles, real_file, tiled, two_rooms

ANGLES = [0, 7, 20, 33, 45, 61, 90]


def corridor(width, angle, length=160):
    """The floor, and points along its centre line away from the ends."""
    heading = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    centre = np.array([20.3, 20.1]) + np.linspace(0, length, 101)[:, None] * heading
    return shapely.LineString(centre[[0, -1]]).buffer(width / 2, cap_style="flat"), centre[20:-20]


def ring(radius, width):
    line = shapely.Point(radius + width, radius + width).buffer(radius, 64).exterior
    return line.buffer(width / 2, 64), shapely.get_coordinates(line)


@pytest.mark.parametrize("name", MOVING_AI)
def test_the_skeleton_of_a_real_map_has_its_components_and_loops(name):
    terrain = fc.analyze(real_file(f"movingai/{name}.map"))
    assert (terrain.level.floor.area, terrain.components, terrain.loops) == MOVING_AI[name]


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
def test_so_has_a_tiled_ring(radius):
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


def test_walls_give_nan_and_queries_keep_their_shape():
    terrain = fc.analyze(grid("..... ..#.. ....."))
    assert math.isnan(terrain.width((2.5, 1.5)))
    assert np.isnan(terrain.clearance([(-1, 0), (math.nan, 1), (math.inf, 1)])).all()
    assert terrain.curvature(np.ones((4, 3, 2))).shape == (4, 3)
    assert terrain.width(np.empty((0, 2))).shape == (0,)
    with pytest.raises(fc.InputError, match=r"\(x, y\)"):
        terrain.width([1, 2, 3])


@pytest.mark.parametrize(
    ("picture", "components", "loops"),
    [
        (".", 1, 0),
        (".# #.", 2, 0),
        (".#. ### .#.", 4, 0),
        ("... .#. ...", 1, 1),
        ("#.. .#. ...", 1, 0),
        (".... .#.. ..#. ....", 1, 1),
    ],
)
def test_cells_that_touch_at_a_corner_are_not_connected(picture, components, loops):
    terrain = fc.analyze(grid(picture))
    assert (terrain.components, terrain.loops) == (components, loops)
    assert np.isfinite(terrain.width(sample_area(terrain.level.floor, 200))).all()


def test_a_hole_that_touches_the_outer_wall_makes_no_loop():
    floor = shapely.Polygon([(0, 0), (10, 0), (10, 0), (10, 10), (0, 10)], [[(5, 0), (3, 4), (7, 4)]])
    assert fc.analyze(fc.Level.from_shape(floor)).loops == 0


@pytest.mark.parametrize("seed", range(30))
def test_every_point_among_overlapping_and_touching_obstacles_has_a_width(seed):
    level = random_obstacles(seed)
    terrain = fc.analyze(level)
    corners = shapely.get_coordinates(level.floor)
    points = np.vstack([sample_area(level.floor, 1000), corners])
    assert (terrain.width(points) >= 0).all()
    assert np.isfinite(terrain.curvature(points)).all()
    walls = shapely.distance(level.floor.boundary, shapely.points(points))
    assert terrain.clearance(points) == pytest.approx(walls, abs=1e-9)
    assert terrain.components >= len(polygons_of(level.floor))


def test_a_gap_too_narrow_for_the_agent_is_closed():
    pillar = shapely.box(20, 1, 30, 14)
    level = fc.Level.from_shape(shapely.box(0, 0, 50, 20) - pillar)
    assert [fc.analyze(level, radius=radius).loops for radius in (0, 0.49, 0.51)] == [1, 1, 0]
    assert fc.analyze(level, radius=3.1).components == 2
    with pytest.raises(fc.InputError, match="fits nowhere"):
        fc.analyze(level, radius=11)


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


def test_a_point_reads_the_same_alone_and_among_a_hundred_thousand():
    terrain = fc.analyze("caves:3")
    points = np.random.default_rng(0).uniform(-2, 100, (100_000, 2))
    alone = [terrain.width(point) for point in points[:200]]
    assert terrain.width(points)[:200] == pytest.approx(alone, nan_ok=True)
    assert (np.isfinite(terrain.width(points)) == shapely.intersects_xy(terrain.level.floor, *points.T)).all()


@pytest.mark.parametrize("angle", range(1, 90, 4))
def test_floor_straight_out_from_the_end_of_a_wall_is_floor(angle):
    points = shapely.MultiPoint([(x, y) for x in np.linspace(11, 19.9, 30) for y in (8.5, 11.5)])
    floor, points = (affinity.rotate(shape, angle, origin=(0, 0)) for shape in (two_rooms(), points))
    assert (fc.analyze(fc.Level.from_shape(floor)).clearance(shapely.get_coordinates(points)) > 0).all()


@pytest.mark.parametrize("angle", ANGLES)
def test_a_needle_of_wall_that_touches_another_parts_the_floor(angle):
    needle = shapely.Polygon([(0, 15), (40, 14.8), (40, 15.2)])
    halves = [
        affinity.rotate(half, angle, (0, 0)) for half in polygons_of(shapely.box(0, 0, 40, 30) - needle)
    ]
    terrain = fc.analyze(fc.Level.from_shape(shapely.MultiPolygon(halves)))
    assert (terrain.components, terrain.loops) == (2, 0)
    assert terrain.width([half.centroid.coords[0] for half in halves]) == pytest.approx([14.9] * 2, rel=0.01)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (shapely.box(0, 0, 1, 1), "Level.from_shape"),
        (np.ones((3, 3)), "Level.from_grid"),
        (fc.Level.from_shape(shapely.box(0, 0, 1e8, 1)), "nowhere wider than a millionth"),
    ],
)
def test_what_cannot_be_analysed_is_explained(source, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.analyze(source)


def test_one_jog_in_a_tiled_wall_does_not_tilt_it():
    terrain = fc.analyze(tiled(shapely.box(0, 0, 80, 2) | shapely.box(0, 0, 40, 3)))
    assert terrain.width([(10, 1), (34, 1), (46, 1), (70, 1)]) == pytest.approx([3, 3, 2, 2])
