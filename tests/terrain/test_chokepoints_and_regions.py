import math
from functools import partial
from itertools import pairwise, product

import numpy as np
import pytest
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area
from fieldcraft.maps.standard_kinds import STANDARD_KINDS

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


def chokepoint_at(terrain, place, within):
    [gap] = [gap for gap in terrain.chokepoints if math.dist(gap.position, place) <= within]
    return gap


def test_a_pinch_in_a_lane_is_found_though_other_lanes_join_its_sides():
    blocks = [shapely.box(x, y, x + 29, y + 7) for x in (15, 56) for y in (12, 33)]
    pinches = [shapely.box(x - 1, 1, x + 1, 10) for x in (30, 70)]
    terrain = fc.analyze(fc.Level.from_shape(shapely.box(1, 1, 99, 51) - shapely.union_all(blocks + pinches)))
    ranked = sorted(terrain.chokepoints, key=lambda gap: -gap.importance)
    assert sorted((*gap.position, gap.width) for gap in ranked[:2]) == [
        pytest.approx((x, 11, 2), abs=1e-3) for x in (30, 70)
    ]
    assert ranked[1].is_major
    assert ranked[1].importance > ranked[2].importance
    assert_regions_tile_the_floor(terrain)


def test_the_only_door_in_a_ring_has_one_region_on_both_sides():
    ring = shapely.box(0, 0, 60, 60) - shapely.box(10, 10, 50, 50) - shapely.box(29, 0, 31, 8)
    terrain = fc.analyze(fc.Level.from_shape(ring))
    [gap], [region] = terrain.chokepoints, terrain.regions
    assert (gap.width, gap.regions, gap.is_major) == (pytest.approx(2), (0, 0), True)
    assert (region.chokepoints, region.neighbours, region.area) == ((0,), (), pytest.approx(ring.area))


def rooms_with_doors(random, has_other_routes):
    """A grid of rooms, and the middle and width of each door. Without other routes the doors form a comb."""
    wall = random.integers(1, 4)
    xs, ys = (np.cumsum([1, *(random.integers(9, 17, count) + wall)]) for count in random.integers(2, 4, 2))
    shapes, doors = [], []
    for (left, right), (top, bottom) in product(pairwise(xs), pairwise(ys)):
        shapes.append(shapely.box(left, top, right - wall, bottom - wall))
        if right < xs[-1] and (has_other_routes or top == ys[0]):
            width = random.integers(1, 5)
            y = random.integers(top, bottom - wall - width + 1)
            doors.append((shapely.box(right - wall, y, right, y + width), width))
        if bottom < ys[-1]:
            width = random.integers(1, 5)
            x = random.integers(left, right - wall - width + 1)
            doors.append((shapely.box(x, bottom - wall, x + width, bottom), width))
    return shapely.union_all(shapes + [door for door, _ in doors]), doors


def lanes_with_doors(random, has_other_routes):
    """One lane or three between two bases, with a wall and a door across some of them."""
    shapes, walls, doors, top = [], [], [], 1
    for lane in range(3 if has_other_routes else 1):
        across, thickness, x = random.integers(4, 13), random.integers(1, 4), random.integers(30, 50)
        shapes.append(shapely.box(1, top, 81, top + across))
        if lane == 0 or random.random() < 0.5:
            width = random.integers(1, across // 2 + 1)
            y = random.integers(top, top + across - width + 1)
            doors.append((shapely.box(x, y, x + thickness, y + width), width))
            walls.append(shapely.box(x, top, x + thickness, top + across) - doors[-1][0])
        top += across + random.integers(2, 8)
    bases = [shapely.box(x, 1, x + 14, top) for x in (1, 67)]
    return shapely.union_all(shapes + bases) - shapely.union_all(walls), doors


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("has_other_routes", [False, True])
@pytest.mark.parametrize("is_tiled", [False, True])
@pytest.mark.parametrize("build", [rooms_with_doors, lanes_with_doors])
def test_every_door_that_is_cut_is_a_major_chokepoint(build, is_tiled, has_other_routes, seed):
    random = np.random.default_rng(seed)
    floor, doors = build(random, has_other_routes)
    turn = partial(affinity.rotate, angle=0 if is_tiled else random.uniform(0, 360), origin=(0, 0))
    terrain = fc.analyze(tiled(floor) if is_tiled else fc.Level.from_shape(turn(floor)))
    for door, width in doors:
        gap = chokepoint_at(terrain, turn(door).centroid.coords[0], within=0.2)
        assert (gap.width, gap.is_major) == (pytest.approx(width, abs=0.01), True)
    if build is rooms_with_doors:
        assert len(terrain.chokepoints) == len(doors)


@pytest.mark.parametrize(
    "name", ["lanes", *(f"{kind}:{seed}" for kind in STANDARD_KINDS for seed in range(3))]
)
def test_a_symmetric_level_has_symmetric_chokepoints(name):
    terrain = fc.analyze(name)
    _, _, right, bottom = terrain.level.bounds
    assert terrain.chokepoints
    for gap in terrain.chokepoints:
        x, y = gap.position
        twin = chokepoint_at(terrain, (right - x, y if name == "lanes" else bottom - y), within=0.01)
        assert (twin.width, twin.importance) == pytest.approx((gap.width, gap.importance), abs=1e-3)


def test_three_equal_corridors_that_meet_have_a_chokepoint_each():
    rooms = [shapely.box(x - 8, y - 8, x + 8, y + 8) for x, y in ((10, 10), (70, 10), (40, 40))]
    floor = shapely.union_all([*rooms, shapely.box(10, 9, 70, 11), shapely.box(39, 10, 41, 40)])
    terrain = fc.analyze(tiled(floor))
    assert [gap.width for gap in terrain.chokepoints] == pytest.approx([2] * 3)
    assert [len(region.neighbours) for region in terrain.regions] == [1, 1, 1, 3]


def test_a_crack_that_forks_into_two_nooks_is_not_major():
    nooks = [shapely.box(46, y, 49, y + 3) for y in (14, 24)]
    cracks = [shapely.box(41, 20, 47, 21), shapely.box(47, 17, 48, 24)]
    terrain = fc.analyze(tiled(shapely.union_all([shapely.box(1, 1, 41, 41), *nooks, *cracks])))
    assert [gap.is_major for gap in terrain.chokepoints] == [False] * 3


def test_a_grid_of_equal_streets_has_no_chokepoint():
    blocks = [shapely.box(x, y, x + 12, y + 12) for x, y in product(range(4, 60, 16), repeat=2)]
    floor = shapely.box(0, 0, 68, 68) - shapely.union_all(blocks)
    assert fc.analyze(tiled(floor)).chokepoints == fc.analyze(fc.Level.from_shape(floor)).chokepoints == ()


@pytest.mark.parametrize("make_level", [fc.Level.from_shape, tiled])
def test_small_pillars_alone_or_in_a_cluster_make_no_chokepoint(make_level):
    places = [*product((10, 20, 30), (10, 20, 30)), (50, 19), (53, 19), (50, 22), (53, 22)]
    pillars = shapely.union_all([shapely.box(x, y, x + 2, y + 2) for x, y in places])
    terrain = fc.analyze(make_level(shapely.box(1, 1, 75, 41) - pillars))
    assert (terrain.chokepoints, len(terrain.regions)) == ((), 1)


def test_a_post_in_a_gateway_leaves_a_chokepoint_on_each_side_of_it():
    terrain = fc.analyze(fc.Level.from_shape(two_rooms(door=9) - shapely.box(20.5, 9.5, 21.5, 10.5)))
    assert [gap.width for gap in terrain.chokepoints] == pytest.approx([4, 4], abs=0.01)
    assert [gap.regions for gap in terrain.chokepoints] == [(0, 1)] * 2
    assert_regions_tile_the_floor(terrain)


def test_a_row_of_posts_counts_if_the_agent_cannot_pass_it():
    posts = shapely.union_all([shapely.box(19.5, y, 20.5, y + 1) for y in range(3, 18, 4)])
    level = fc.Level.from_shape(shapely.box(0, 0, 40, 19) - posts)
    assert [len(fc.analyze(level, radius=radius).regions) for radius in (1, 2)] == [1, 2]


def test_a_crack_into_a_nook_is_narrower_than_the_door_but_matters_less():
    nook = shapely.box(-4, 3, -1, 6) | shapely.box(-1, 4, 0, 5)
    crack, door = fc.analyze(fc.Level.from_shape(two_rooms() | nook)).chokepoints
    assert (crack.is_major, door.is_major) == (False, True)
    assert 0 < crack.importance < door.importance < 1


def test_both_doors_of_a_small_lobby_between_two_halls_are_major():
    halls = shapely.box(0, 0, 40, 40) | shapely.box(46, 0, 86, 40)
    floor = halls | shapely.box(40, 19, 46, 21) | shapely.box(41, 18, 45, 22)
    assert [gap.is_major for gap in fc.analyze(fc.Level.from_shape(floor)).chokepoints] == [True, True]


def test_tiles_have_the_same_doors_as_the_same_floor_drawn_as_a_polygon():
    level = fc.load_map(real_file("ldtk/Typical_TopDown_example.ldtk"), inside="Player")
    on_tiles, drawn = fc.analyze(level, radius=6), fc.analyze(fc.Level.from_shape(level.floor), radius=6)
    doors = [gap for gap in drawn.chokepoints if gap.width < 2.5 * level.cell_size]
    assert len(doors) >= 11
    for door in doors:
        assert chokepoint_at(on_tiles, door.position, 0.6 * level.cell_size).width == pytest.approx(
            door.width
        )


def test_an_alley_one_tile_wide_between_two_streets_is_major():
    terrain = fc.analyze(real_file("tiled/tuxemon/mods/tuxemon/maps/cotton_town.tmx"))
    assert chokepoint_at(terrain, (312, 248), within=8).is_major


@pytest.mark.parametrize("name", ["Destination", "Icarus"])
def test_major_chokepoints_agree_with_those_of_bwem(name):
    theirs = np.loadtxt(real_file(f"bwem/{name}.csv"), delimiter=",", skiprows=1)
    ours = [gap.position for gap in fc.analyze(real_file(f"bwem/{name}.map")).chokepoints if gap.is_major]
    is_far = cdist(ours, theirs) > 12
    matched = np.count_nonzero(~is_far[linear_sum_assignment(is_far)])
    assert matched >= max(0.75 * len(theirs), 0.7 * len(ours))
