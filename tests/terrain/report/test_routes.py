import numpy as np
import pytest
import shapely
from shapely import box

import fieldcraft as fc
from fieldcraft.terrain.report.distances import Distances
from fieldcraft.terrain.report.routes import RouteFinder


def routes(floor, start, goal, gaps=(), radius=0.0):
    """`gaps` are the ends of major chokepoints."""
    level = floor if isinstance(floor, fc.Level) else fc.Level.from_shape(floor)
    chokepoints = [
        fc.Chokepoint(tuple(np.mean(ends, axis=0)), shapely.LineString(ends).length, ends, (0, 1), 1.0, True)
        for ends in gaps
    ]
    finder = RouteFinder(Distances(fc.analyze(level, radius=radius)._pipeline.navigation), chokepoints)
    return finder.between(np.array(start, float), np.array(goal, float))


@pytest.mark.parametrize("radius", [0, 0.4])
def test_the_three_lanes_of_the_bundled_map_are_its_routes(radius):
    lanes = [((30, 6), (30, 9)), ((27, 17), (27, 23)), ((28, 45), (28, 58))]
    lanes += [tuple((101 - x, y) for x, y in ends) for ends in lanes]
    found = routes(fc.load_map("lanes"), (7, 30), (94, 30), lanes, radius)
    assert [route.chokepoints for route in found] == [(1, 4), (2, 5), (0, 3)]
    assert found[1].path.points[:, 1].max() == pytest.approx(45 + radius)  # straight past the pillars


def test_a_block_makes_two_routes_and_a_pillar_does_not():
    room = box(0, 0, 100, 60)
    found = routes(room - box(30, 10, 70, 40), (0, 30), (100, 30))
    lengths = [2 * np.hypot(30, 10) + 40, 2 * np.hypot(30, 20) + 40]
    assert [route.path.length for route in found] == pytest.approx(lengths)
    sides = [((50, 0), (50, 29)), ((50, 32), (50, 60))]
    assert len(routes(room - box(49, 29, 52, 32), (0, 30), (100, 30), sides)) == 1


def test_each_door_between_two_rooms_is_a_route():
    doors = [((50, y), (50, y + 2)) for y in (22, 30, 39)]
    floor = (
        box(0, 0, 49, 60) | box(51, 0, 100, 60) | shapely.MultiLineString(doors).buffer(2, cap_style="flat")
    )
    assert [route.chokepoints for route in routes(floor, (0, 31), (100, 31), doors)] == [(1,), (0,), (2,)]


def test_a_walk_into_a_side_room_and_round_its_pillar_is_no_route():
    floor = (box(0, 0, 100, 6) | box(46, 0, 54, 20) | box(35, 15, 65, 35)) - box(47, 24, 53, 28)
    assert len(routes(floor, (0, 3), (100, 3))) == 1


def test_a_route_that_brushes_a_doorway_does_not_pass_through_it():
    floor = box(0, 0, 30, 10) | box(12, 10, 18, 20)
    [route] = routes(floor, (1, 10), (29, 10), [((12, 10), (18, 10)), ((5, 0), (5, 10))])
    assert route.chokepoints == (1,)
