from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import sample_area

from support import tiled, two_rooms

FLOOR = two_rooms(door=4) | shapely.box(19, 0, 23, 2)
DOOR, BACK_DOOR = (20, 8, 22, 12), shapely.LineString([(21, 0), (21, 2)])
WEST, EAST = (10, 10), (32, 10)


@pytest.mark.parametrize("method", ["shortest", "field"])
@pytest.mark.parametrize("radius", [0, 0.4])
@pytest.mark.parametrize("make_level", [fc.Level.from_shape, tiled])
def test_doors_close_and_open(make_level, radius, method):
    terrain = fc.analyze(make_level(FLOOR), radius=radius)
    navigator = terrain.navigator()
    assert navigator.path(WEST, EAST, method=method).length == pytest.approx(22)
    navigator.block(DOOR)
    assert navigator.path(WEST, EAST, method=method).length == pytest.approx(
        2 + 2 * np.hypot(10, 8), rel=0.03
    )
    assert terrain.path(WEST, EAST, method=method).length == pytest.approx(22)
    navigator.block(BACK_DOOR)
    assert navigator.path(WEST, EAST, method=method) is None
    navigator.unblock(shapely.box(*DOOR))
    assert navigator.path(WEST, EAST, method=method).length == pytest.approx(22)


def test_a_line_is_a_door_to_the_field_too():
    navigator = fc.analyze(tiled(FLOOR)).navigator()
    navigator.block(shapely.LineString([(21, 8), (21, 12)]))
    assert navigator.path(WEST, EAST, method="field").length > 27


def test_after_any_changes_a_repaired_path_is_the_path_of_a_new_navigator():
    terrain, random = fc.analyze("arena:2"), np.random.default_rng(0)
    kept, changes = terrain.navigator(), []
    for start in sample_area(terrain.level.floor, 25):
        x, y = random.uniform(20, 70), random.uniform(0, 55)
        changes.append(
            ("set_cost", (x, y, x + 9, y + 9), 3) if len(changes) % 2 else ("block", (x, y, x + 1, y + 9))
        )
        if len(changes) % 5 == 0:
            changes.append(("unblock", next(area for verb, area, *_ in changes[::-1] if verb == "block")))
            getattr(kept, changes[-2][0])(*changes[-2][1:])
        getattr(kept, changes[-1][0])(*changes[-1][1:])
        fresh = terrain.navigator()
        for verb, *arguments in changes:
            getattr(fresh, verb)(*arguments)
        paths = [navigator.path(start, (88, 32), method="field", snap=True) for navigator in (kept, fresh)]
        assert paths[0].cost == pytest.approx(paths[1].cost, rel=1e-9)


def test_the_last_cost_set_holds_and_turns_the_default_method_to_field():
    navigator = fc.analyze(tiled(FLOOR)).navigator()
    navigator.set_cost(DOOR, 2)
    assert (navigator.path(WEST, EAST).length, navigator.path(WEST, EAST).cost) == pytest.approx((22, 24))
    navigator.set_cost(DOOR, 50)
    assert navigator.path(WEST, EAST).cost == pytest.approx(27.6, rel=0.02)
    navigator.set_cost((0, 0, 50, 50), 1)
    assert navigator.path(WEST, EAST).cost == pytest.approx(22)


def test_a_door_blocks_sight_whatever_the_radius():
    navigator = fc.analyze(tiled(FLOOR), radius=3).navigator()
    assert navigator.line_of_sight(WEST, [EAST, (32, 19)]).tolist() == [True, False]
    navigator.block(fc.Marker(shapely.box(*DOOR), "door"))
    assert navigator.line_of_sight(WEST, EAST) is False
    assert navigator.line_of_sight((21, 9), (21, 11)) is False


def test_the_nearest_floor_is_clear_of_walls_and_doors():
    navigator = fc.analyze(tiled(FLOOR), radius=0.5).navigator()
    assert navigator.nearest_floor([WEST, (-7, 4)]) == pytest.approx(np.array([WEST, (0.5, 4)]), abs=1e-6)
    navigator.block(DOOR)
    outside = navigator.nearest_floor((20.5, 10))
    assert outside == pytest.approx((19.5, 10), abs=0.03)
    assert navigator.path(outside, WEST) is not None
    assert navigator.path((20.5, 10), WEST) is None
    navigator.block((-1, -1, 50, 50))
    assert np.isnan(navigator.nearest_floor(WEST)).all()
    assert navigator.path(WEST, EAST, snap=True) is None


def test_threads_can_share_a_terrain():
    terrain = fc.analyze("caves:1")
    starts, goals = sample_area(terrain.level.floor, 500)[:400].reshape(2, -1, 2)
    with ThreadPoolExecutor(4) as pool:
        threaded = [path.length for path in pool.map(terrain.path, starts, goals)]
    assert threaded == [path.length for path in terrain.path(starts, goals)]


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("block", ["door"], "An area is"),
        ("block", [(0, 0, np.inf, 1)], "finite"),
        ("unblock", [(20, 8, 22, 11)], "Unblock the same area"),
        ("set_cost", [DOOR, 0.5], "from 1"),
        ("set_cost", [BACK_DOOR, 2], "with an area"),
    ],
)
def test_bad_changes_are_explained(verb, arguments, cause):
    navigator = fc.analyze(tiled(FLOOR)).navigator()
    navigator.block(DOOR)
    with pytest.raises(fc.InputError, match=cause):
        getattr(navigator, verb)(*arguments)


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9, 1e12, 1e18, 1e160, 1.7e308])
def test_the_nearest_floor_to_a_far_point(far):
    navigator = fc.analyze(fc.Level.from_shape(FLOOR), radius=0.5).navigator()
    points = [(far, 7), (-far, 7), (5, far), (30, -far), (far, far), (-far, far / 2), (far, 60), WEST]
    nearest = [(41.5, 7), (0.5, 7), (5, 19.5), (30, 0.5), (41.5, 19.5), (0.5, 19.5), (41.5, 19.5), WEST]
    assert navigator.nearest_floor(points) == pytest.approx(np.array(nearest), abs=1e-5)
    assert navigator.path((-far, 10), (far, 10), snap=True).length == pytest.approx(41)
    navigator.block((40, -1, 43, 21))
    assert navigator.nearest_floor((far, 7)) == pytest.approx([39.5, 7], abs=0.03)
    navigator.block((-1, -1, 43, 21))
    assert np.isnan(navigator.nearest_floor((far, 7))).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_floor_from_afar_is_shapelys(seed):
    random = np.random.default_rng(seed)
    floor = shapely.MultiPoint(random.uniform(0, 40, (12, 2))).convex_hull
    points = random.normal(0, 2000, (200, 2))
    expected = shapely.get_coordinates(shapely.shortest_line(floor, shapely.points(points)))[::2]
    found = fc.analyze(fc.Level.from_shape(floor)).navigator().nearest_floor(points)
    assert found == pytest.approx(expected, abs=1e-3)
