import pytest
import shapely

import fieldcraft as fc

from support import two_rooms


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5])
def test_along_a_corridor_traffic_is_the_chance_that_the_ends_lie_on_opposite_sides(share):
    terrain = fc.analyze(fc.Level.from_shape(shapely.box(0, 0, 400, 2)))
    assert terrain.traffic((400 * share, 1)) == pytest.approx(2 * share * (1 - share), abs=0.01)


def test_a_quarter_of_the_routes_round_a_ring_pass_any_point():
    ring = shapely.Point(0, 0).buffer(50, 32).exterior.buffer(1)
    assert fc.analyze(fc.Level.from_shape(ring)).traffic([(50, 0), (0, -50)]) == pytest.approx(0.25, abs=0.01)


def test_twin_lanes_share_the_traffic_equally():
    floor = two_rooms(door=12, wall=30, room=40) - shapely.box(45, 16, 65, 24)
    one, other = fc.analyze(fc.Level.from_shape(floor)).traffic([(55, 15), (55, 25)])
    assert (one, other) == pytest.approx((0.25, 0.25), abs=0.02)


def test_routes_are_counted_only_where_there_are_any():
    floor = shapely.box(0, 0, 400, 2) | shapely.box(0, 5, 400, 7)
    assert fc.analyze(fc.Level.from_shape(floor)).traffic((200, 1)) == pytest.approx(0.25, abs=0.01)
