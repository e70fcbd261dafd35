import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc

from support import tiled

RING = shapely.box(2, 2, 62, 62) - shapely.box(6, 6, 58, 58)


@pytest.mark.parametrize("make_level", [fc.Level.from_shape, tiled])
def test_a_stub_off_a_ring_is_a_dead_end_as_deep_as_it_is_long(make_level):
    terrain = fc.analyze(make_level(RING | shapely.box(60, 30, 90, 34)))
    [end], [junction] = terrain.dead_ends, terrain.junctions
    assert end.depth == pytest.approx(30, abs=1)
    assert end.position == pytest.approx((88, 32))
    assert (junction.position, junction.branches) == (end.entrance, 3)
    assert terrain.in_dead_end([(80, 32), (60, 32), (4, 30), (30, 30)]).tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_a_ring_and_a_room_have_no_dead_end_and_no_junction():
    for floor in (RING, shapely.box(0, 0, 30, 20), shapely.box(0, 0, 9, 9)):
        terrain = fc.analyze(fc.Level.from_shape(floor))
        assert (terrain.dead_ends, terrain.junctions) == ((), ())


@pytest.mark.parametrize("angle", [0, 17, 45])
def test_a_crossroads_is_one_junction_of_four_branches(angle):
    cross = shapely.box(10, 47, 90, 53) | shapely.box(47, 10, 53, 90)
    terrain = fc.analyze(tiled(affinity.rotate(cross, angle)))
    assert [junction.branches for junction in terrain.junctions] == [4]
    assert [end.depth for end in terrain.dead_ends] == pytest.approx([40] * 4, abs=2)


def test_a_passage_off_a_lone_room_is_a_dead_end():
    [end] = fc.analyze(fc.Level.from_shape(shapely.box(0, 0, 20, 20) | shapely.box(20, 9, 60, 11))).dead_ends
    assert (end.entrance, end.depth) == (pytest.approx((10, 10), abs=0.1), pytest.approx(50, abs=0.1))


@pytest.mark.parametrize("seed", range(3))
def test_among_scattered_cells_every_dead_end_and_junction_is_on_the_floor(seed):
    terrain = fc.analyze(fc.Level.from_grid(np.random.default_rng(seed).random((150, 150)) > 0.3))
    places = [feature.position for feature in (*terrain.dead_ends, *terrain.junctions)]
    assert terrain.dead_ends
    assert terrain.junctions
    assert (terrain.clearance(places) >= 0).all()
