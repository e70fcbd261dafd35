import pickle
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import box

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygonal_part, sample_area

from support import random_obstacles

WEST, EAST = (5, 5), (25, 5)


@pytest.fixture(scope="module")
def river():
    """Two banks of 10 x 10 and 5 x 10, a river between them, and a bridge of 12 x 1 along one edge."""
    floor = box(0, 0, 10, 10) | box(22, 0, 27, 10) | box(10, 0, 22, 1)
    return fc.analyze(replace(fc.Level.from_shape(floor), see_through=box(10, 1, 22, 10)))


def test_sight_crosses_water_and_paths_go_round_it(river):
    assert river.line_of_sight(WEST, EAST)
    assert river.visibility(WEST).area == pytest.approx(270)
    assert river.path(WEST, EAST).length == pytest.approx(np.hypot(5, 4) + 12 + np.hypot(3, 4))
    assert river.path(WEST, (15, 5)) is None
    assert shapely.area(shapely.polygons(river.triangles)).sum() == pytest.approx(162)


def test_a_closed_door_blocks_sight_over_water(river):
    navigator = river.navigator()
    navigator.block(shapely.LineString([(15, 4), (15, 6)]))
    for copy in (navigator, pickle.loads(pickle.dumps(navigator))):
        assert copy.line_of_sight(WEST, [EAST, (25, 9)]).tolist() == [False, True]


def test_exposure_counts_the_far_bank_but_not_the_water():
    level = fc.Level.from_shape(box(0, 0, 10, 10) | box(20, 0, 30, 10) | box(40, 0, 60, 10))
    terrain = fc.analyze(replace(level, see_through=box(10, 0, 20, 10) | box(-50, 0, 0, 10)))
    on_shores = [(10, 5), (10, 0), (20, 10), (0, 5)]
    assert terrain.exposure([(5, 5), *on_shores, (50, 5)]) == pytest.approx(0.5)
    assert np.isnan(terrain.exposure((15, 5)))


@pytest.mark.parametrize("seed", range(8))
def test_exposure_is_the_floor_that_shapely_finds_in_the_view(seed):
    level = random_obstacles(seed)
    water = polygonal_part(shapely.Point(15, 12).buffer(20, quad_segs=3) - level.floor)
    terrain = fc.analyze(replace(level, see_through=water))
    points = sample_area(level.floor, 12)
    seen = [terrain.visibility(point).intersection(level.floor).area / level.floor.area for point in points]
    assert terrain.exposure(points) == pytest.approx(seen, abs=1e-6)
    assert (terrain.exposure(points) > fc.analyze(level).exposure(points) + 0.01).any()


def test_see_through_ground_under_the_floor_changes_nothing():
    level = fc.Level.from_shape(box(0, 0, 10, 10) - box(4, 4, 6, 6))
    covered = fc.analyze(replace(level, see_through=box(1, 1, 2, 2)))
    assert covered.exposure((1, 5)) == fc.analyze(level).exposure((1, 5))


def test_a_level_without_see_through_ground_builds_one_mesh():
    navigation = fc.analyze(random_obstacles(0))._pipeline.navigation
    assert navigation.sight_space is navigation.floor_space is navigation.agent_space
