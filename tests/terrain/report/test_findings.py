import numpy as np
import pytest
from shapely import Point, box

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import sample_area
from fieldcraft.terrain.report.distances import Distances

from support import random_obstacles, two_rooms

HALL = box(0, 0, 100, 10)


@pytest.mark.parametrize(("seed", "radius"), [(0, 0), (1, 0.4), (2, 0), (3, 0.7), (79, 0)])
def test_distances_between_many_places_are_those_of_single_paths(seed, radius):
    terrain = fc.analyze(random_obstacles(seed), radius=radius)
    corners = terrain.triangles[::9, 0][:6]
    points = terrain.navigator().nearest_floor(np.vstack([sample_area(terrain.level.floor, 8), corners]))
    paths = [terrain.path(start, points) for start in points]
    expected = [[path.length if path else np.inf for path in row] for row in paths]
    found = Distances(terrain._pipeline.navigation).costs(points, points)
    assert found == pytest.approx(np.array(expected), abs=1e-5)


def test_distances_are_exact_when_the_graph_stores_few_links(monkeypatch):
    level = random_obstacles(4)
    points = sample_area(level.floor, 6)
    expected = Distances(fc.analyze(level)._pipeline.navigation).costs(points, points)
    monkeypatch.setattr("fieldcraft.terrain.paths.any_angle._LINKS_PER_CORNER", 0)
    monkeypatch.setattr("fieldcraft.terrain.paths.any_angle._BASE_LINKS", 10)
    assert Distances(fc.analyze(level)._pipeline.navigation).costs(points, points) == pytest.approx(expected)


def test_the_side_nearer_to_the_flag_has_a_lead(report, marked):
    found = report(marked(HALL, ("red base", 10, 5), ("blue base", 90, 5), ("flag", 40, 5)))
    assert found["distances"] == [[30], [50]]
    assert (found["fairness"]["is_fair"], found["fairness"]["lead"]) == (False, 0.4)
    assert found["headline"] == "The level favours 'red'. Opposing spawns see each other."


def test_a_flag_at_each_home_is_fair_even_if_one_is_a_step_farther(report, marked):
    bases = ("red base", 10, 5), ("blue base", 90, 5)
    assert report(marked(HALL, *bases, ("flag", 12, 5), ("flag", 87, 5)))["fairness"]["is_fair"]
    assert not report(marked(HALL, *bases, ("flag", 12, 5), ("hill", 88, 5)))["fairness"]["is_fair"]


def test_a_team_is_as_near_as_its_nearest_spawn_and_its_own_spawns_are_no_sightline(report, marked):
    spawns = ("red spawn", 1, 5), ("red spawn", 20, 5), ("blue spawn", 80, 5)
    found = report(marked(HALL, *spawns, ("flag", 50, 5)))
    assert found["fairness"]["lead"] == 0
    assert [line["distance"] for line in found["sightlines"]] == [60, 79]
    assert (found["connections"][0]["start"], found["connections"][0]["goal"]) == (
        "red spawn 2",
        "blue spawn",
    )


def test_slow_ground_makes_a_walk_longer_and_draws_the_meeting_towards_it(report, marked):
    mud = (fc.CostRegion(box(20, 0, 30, 10), 3),)
    found = report(marked(HALL, ("red base", 10, 5), ("blue base", 90, 5), ("flag", 50, 5), costs=mud))
    assert found["distances"] == [[pytest.approx(60, rel=0.01)], [40]]
    meeting = found["connections"][0]["routes"][0]["meeting"]
    assert (meeting["position"][0], meeting["walked"]) == pytest.approx((40, 50), rel=0.01)


def test_sides_see_each_other_across_water_that_keeps_them_apart(report, marked):
    banks = box(0, 0, 10, 10) | box(20, 0, 30, 10)
    level = marked(banks, ("red base", 5, 5), ("blue base", 25, 5), ("flag", 8, 5))
    assert report(level)["sightlines"] == []
    found = report(marked(level, ("red base", 5, 5), ("blue base", 25, 5), see_through=box(10, 0, 20, 10)))
    assert found["sightlines"] == [{"spawns": ("red base", "blue base"), "distance": 20}]
    assert found["unreachable"]["sides"] == (("red", "blue"),)
    assert report(level)["fairness"]["longer"] == {"side": "blue", "objective": "flag", "distance": None}


def test_sides_in_a_bent_corridor_meet_at_the_bend_and_see_each_other_shortly_before(report, marked):
    found = report(
        marked(box(0, 0, 50, 4) | box(0, 0, 4, 50), ("red base", 45, 3), ("blue base", 3, 45)), radius=1
    )
    meeting = found["connections"][0]["routes"][0]["meeting"]
    assert meeting["position"] == pytest.approx((4 - 0.5**0.5,) * 2, abs=0.03)
    # Each walks a line 1 from the inner wall. The line between them clears the corner at (4, 4) from 5 on.
    assert np.array(meeting["sighting"]) == pytest.approx(np.array([(5, 3), (3, 5)]), abs=0.2)
    assert meeting["walked_to_sighting"] == pytest.approx(40, abs=0.2)


def test_what_is_unreachable_has_its_cause(report, marked):
    floor = two_rooms(door=1) | box(60, 0, 70, 10)
    places = (
        ("spawn", 5, 5),
        ("flag", 30, 5),
        ("exit", 65, 5),
        ("sign", 5, 20.2),
        ("bat", 50, 5),
        ("rat", 21, 10),
    )
    found = report(marked(floor, *places), radius=0.1)["unreachable"]
    assert [(patch["area"], patch["cause"]) for patch in found["floor"]] == [(100, "disconnected")]
    assert {lost["name"]: lost["cause"] for lost in found["markers"]} == {
        "exit": "no path",
        "bat": "off the floor",
    }

    found = report(marked(floor, *places[:2]), radius=2)
    assert [patch["cause"] for patch in found["unreachable"]["floor"]] == ["too narrow", "disconnected"]
    assert found["unreachable"]["floor"][0]["area"] == pytest.approx(402, abs=0.5)
    assert found["headline"] == "Nobody can get to 'flag'."


def test_a_marker_is_not_moved_through_a_wall_to_where_the_agent_fits(report, marked):
    level = marked(box(0, 0, 20, 20) | box(20.1, 0, 20.5, 20), ("spawn", 5, 5), ("flag", 20.2, 5))
    assert report(level, radius=2)["distances"] == [[None]]


def test_a_zone_is_reached_where_it_lies_on_the_floor(report):
    markers = fc.Marker(Point(10, 5), "spawn"), fc.Marker(box(90, 0, 150, 10), "exit")
    [[distance]] = report(fc.Level.from_shape(HALL, markers=markers))["distances"]
    assert 80 <= distance <= 91


def test_without_markers_routes_join_the_far_ends_of_the_largest_piece(report, marked):
    found = report(marked(box(0, 0, 60, 4) | box(0, 0, 4, 60) | box(20, 20, 30, 30)))
    [connection] = found["connections"]
    assert connection["kind"] == "ends"
    assert connection["routes"][0]["distance"] == pytest.approx(108, abs=4)
    assert [patch["area"] for patch in found["unreachable"]["floor"]] == [100]
    assert "No marker's name suggests a spawn." in found["answers"]["places"]
