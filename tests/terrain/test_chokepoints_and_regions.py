import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area

from support import random_obstacles, real_file, tiled, two_rooms

ANGLES = [0, 11, 30, 45, 58, 90, 133]


def rotated(shape, angle):
    shape = affinity.rotate(shape, angle, origin=(0, 0))
    return affinity.translate(shape, 2.3 - shape.bounds[0], 2.6 - shape.bounds[1])


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
@pytest.mark.parametrize(("door", "wall"), [(3, 2), (0.5, 0.05), (10, 1), (4, 30)])
def test_a_door_between_two_drawn_rooms_is_one_chokepoint_of_its_width(door, wall, scale, angle):
    floor = affinity.scale(rotated(two_rooms(door, wall), angle), scale, scale, origin=(0, 0))
    terrain = fc.analyze(fc.Level.from_shape(floor))
    [gap] = terrain.chokepoints
    assert gap.width == pytest.approx(door * scale, rel=0.02)
    assert gap.position == pytest.approx(floor.centroid.coords[0], abs=0.02 * door * scale)
    assert [region.area for region in terrain.regions] == pytest.approx([floor.area / 2] * 2, rel=1e-3)
    assert [(region.chokepoints, region.neighbours) for region in terrain.regions] == [
        ((0,), (1,)),
        ((0,), (0,)),
    ]


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize(
    ("door", "wall", "room"), [(3, 2, 12), (3, 8, 20), (5, 2, 20), (8, 3, 30), (60, 9, 200)]
)
def test_a_door_between_two_tiled_rooms_is_one_chokepoint(door, wall, room, angle):
    terrain = fc.analyze(tiled(rotated(two_rooms(door, wall, room), angle)))
    assert [gap.width for gap in terrain.chokepoints] == pytest.approx([door], abs=1.5)
    assert len(terrain.regions) == 2


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("make_level", [fc.Level.from_shape, tiled])
@pytest.mark.parametrize("size", [(90, 2), (90, 3), (90, 8), (30, 30), (40, 25)])
def test_a_plain_corridor_or_an_empty_room_has_no_chokepoint(size, make_level, angle):
    terrain = fc.analyze(make_level(rotated(shapely.box(0, 0, *size), angle)))
    assert (terrain.chokepoints, len(terrain.regions)) == ((), 1)


def test_two_doors_between_the_same_rooms_are_both_found_unless_the_agent_is_too_big():
    level = fc.Level.from_shape(two_rooms() | shapely.box(19, 2, 23, 3))
    assert [gap.width for gap in fc.analyze(level).chokepoints] == pytest.approx([1, 3])
    for radius, widths in ((1, [3]), (2, [])):
        terrain = fc.analyze(level, radius=radius)
        assert [gap.width for gap in terrain.chokepoints] == pytest.approx(widths)
        assert len(terrain.regions) == 2


def test_the_gap_behind_a_pillar_parts_no_regions():
    assert (
        fc.analyze(fc.Level.from_shape(shapely.box(0, 0, 30, 30) - shapely.box(14, 1, 16, 3))).chokepoints
        == ()
    )


def test_a_closet_off_a_great_hall_is_a_region_that_the_skeleton_reaches():
    floor = shapely.box(0, 0, 200, 200) | shapely.box(201, 98, 205, 102) | shapely.box(199, 99, 202, 101)
    terrain = fc.analyze(fc.Level.from_shape(floor))
    assert [gap.width for gap in terrain.chokepoints] == pytest.approx([2])
    assert terrain.width((203, 100)) < 5
    assert terrain.region_at([(5, 5), (203, 100), (203, 5), (np.nan, 0)]).tolist() == [0, 1, -1, -1]


def assert_regions_tile_the_floor(terrain):
    floor, shapes = terrain.level.floor, [region.geometry for region in terrain.regions]
    assert shapely.is_valid(shapes).all()
    assert sum(region.area for region in terrain.regions) == pytest.approx(floor.area, rel=1e-9)
    assert shapely.union_all(shapes).symmetric_difference(floor).area < 1e-9 * floor.area
    assert (terrain.region_at(sample_area(floor, 500)) >= 0).all()
    for gap in terrain.chokepoints:
        assert shapely.distance(floor.boundary, shapely.points(gap.ends)).max() < 1e-9
        assert all(shapes[side].distance(shapely.Point(gap.position)) < 1e-9 for side in gap.regions)
    # Each piece of floor hangs together through its chokepoints, so no region is a stray sliver.
    piece = list(range(len(shapes)))
    for one, other in (gap.regions for gap in terrain.chokepoints):
        piece = [piece[one] if label == piece[other] else label for label in piece]
    assert len(set(piece)) == len(polygons_of(floor))


@pytest.mark.parametrize("seed", range(40))
def test_regions_tile_a_random_floor(seed):
    assert_regions_tile_the_floor(fc.analyze(random_obstacles(seed)))
    assert_regions_tile_the_floor(
        fc.analyze(fc.Level.from_grid(np.random.default_rng(seed).random((40, 40)) > 0.15))
    )


@pytest.mark.parametrize("name", ["den520d", "lak303d", "Berlin_0_256", "32room_000", "Aftershock"])
def test_regions_tile_a_real_floor(name):
    assert_regions_tile_the_floor(fc.analyze(real_file(f"movingai/{name}.map")))


@pytest.mark.parametrize("angle", [0, 30])
@pytest.mark.parametrize("scale", [0.1, 0.3, 1.1])
def test_a_door_exactly_as_wide_as_the_agent_is_open_to_the_skeleton_as_to_paths(scale, angle):
    level = fc.Level.from_shape(rotated(affinity.scale(two_rooms(door=3), scale, scale), angle))
    terrain = fc.analyze(level, radius=1.5 * scale)
    assert (terrain.components, len(terrain.chokepoints)) == (1, 1)
    assert terrain.path(*(region.geometry.centroid.coords[0] for region in terrain.regions))


def test_a_point_on_a_slanting_wall_is_in_a_region():
    terrain = fc.analyze(fc.Level.from_shape(rotated(two_rooms(), 30)))
    points = shapely.get_coordinates(terrain.level.floor.segmentize(0.37))
    regions = terrain.region_at(points)
    assert regions.min() == 0
    assert shapely.dwithin(
        [terrain.regions[at].geometry for at in regions], shapely.points(points), 1e-9
    ).all()
    assert terrain.region_at([(np.nan, 0), (np.inf, 0), (1e300, 0)]).tolist() == [-1] * 3


@pytest.mark.parametrize("seed", range(4))
def test_among_scattered_cells_no_chokepoint_runs_through_a_wall(seed):
    level = fc.Level.from_grid(np.random.default_rng(seed).random((150, 150)) > 0.2)
    lines = shapely.linestrings([gap.ends for gap in fc.analyze(level).chokepoints])
    shapely.prepare(level.floor)
    assert len(lines) > 0
    assert shapely.covers(level.floor, lines).all()


@pytest.mark.parametrize("radius", [0.6, 0.75, 1])
def test_among_scattered_cells_the_agent_fits_through_every_chokepoint(radius):
    level = fc.Level.from_grid(np.random.default_rng(0).random((150, 150)) > 0.2)
    assert fc.analyze(level, radius=radius).chokepoints[0].width >= 2 * radius


def test_a_room_is_a_region_though_a_wall_runs_almost_exactly_along_its_middle():
    room = shapely.Polygon([(0, 0), (10, 0), (10, 5), (10, 5 + 1e-7), (1, 5 + 1e-7), (1, 10), (0, 10)])
    terrain = fc.analyze(fc.Level.from_shape(affinity.translate(room, 1e6, 1e6)))
    assert sum(region.area for region in terrain.regions) == pytest.approx(55)


@pytest.mark.parametrize("jamb", ["#", "##"])
@pytest.mark.parametrize("door", [1, 2, 3])
def test_jambs_one_tile_long_make_a_door(jamb, door):
    rows = [f"......{jamb}......", *["." * (12 + len(jamb))] * door, f"......{jamb}......"]
    terrain = fc.analyze(fc.Level.from_grid([[cell == "." for cell in row] for row in rows]))
    assert [gap.width for gap in terrain.chokepoints] == pytest.approx([door])
    assert terrain.width(terrain.chokepoints[0].position, raw=True) == pytest.approx(door)
