import math

import numpy as np
import pytest
import shapely
from scipy.sparse import csgraph
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import sample_area
from fieldcraft.terrain.paths import any_angle

from support import grid, random_obstacles, real_file, two_rooms

METHODS = ["shortest", "field"]


def brute_force_lengths(floor, starts, goals):
    """Dijkstra over every pair of vertices that see each other, with walls that touch made to overlap."""
    floor = floor.buffer(-1e-6, join_style="mitre", mitre_limit=50)
    points = np.vstack([starts, goals, shapely.get_coordinates(floor)])
    one, other = np.triu_indices(len(points), 1)
    lines = shapely.linestrings(np.stack([points[one], points[other]], axis=1))
    shapely.prepare(floor)
    graph = np.zeros((len(points),) * 2)
    graph[one, other] = shapely.length(lines) * shapely.covers(floor, lines)
    ends = np.arange(len(starts))
    return csgraph.dijkstra(graph, directed=False, indices=ends)[ends, len(starts) + ends]


def lengths(paths):
    return np.array([math.inf if path is None else path.length for path in paths])


@pytest.mark.parametrize("name", ["arena", "den312d", "den520d", "Aftershock"])
def test_lengths_match_polyanya_and_field_d_star_comes_close(name):
    terrain = fc.analyze(real_file(f"movingai/{name}.map"))
    queries = np.loadtxt(real_file(f"anyangle/{name}.csv"), delimiter=",", skiprows=1)
    assert lengths(terrain.path(queries[:, :2], queries[:, 2:4])) == pytest.approx(queries[:, 4], abs=0.001)
    some = queries[queries[:, 4] > 0][::10]
    ratios = lengths(terrain.path(some[:, :2], some[:, 2:4], method="field")) / some[:, 4]
    assert ratios.min() > 1 - 1e-6
    assert ratios.mean() < 1.02


@pytest.mark.parametrize("seed", range(25))
def test_among_overlapping_and_touching_obstacles_paths_are_shortest_and_cross_no_wall(seed):
    level = random_obstacles(seed)
    terrain, points = fc.analyze(level), sample_area(level.floor, 100)
    starts, goals = points[:12], points[12:24]
    expected = brute_force_lengths(level.floor, starts, goals)
    assert lengths(terrain.path(starts, goals)) == pytest.approx(expected, abs=1e-3)
    cheap = terrain.path(starts, goals, method="field")
    assert (lengths(cheap) >= expected - 1e-3).all()
    assert (np.isinf(lengths(cheap)) == np.isinf(expected)).all()
    lines = [shapely.LineString(path.points) for path in [*cheap, *terrain.path(starts, goals)] if path]
    assert shapely.covers(level.floor.buffer(1e-7), lines).all()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("method", METHODS)
def test_an_agent_keeps_its_radius_from_every_wall(seed, method):
    level = random_obstacles(seed)
    terrain, points = fc.analyze(level, radius=0.7), sample_area(level.floor, 100)
    paths = [path for path in terrain.path(points[:15], points[15:30], method=method, snap=True) if path]
    assert len(paths) > 3
    assert min(level.floor.boundary.distance(shapely.LineString(path.points)) for path in paths) > 0.7 - 1e-6


@pytest.mark.parametrize("seed", range(12))
def test_doors_are_as_good_as_walls(seed):
    level, random = random_obstacles(seed), np.random.default_rng(seed)
    doors = [shapely.box(x, y, x + 1, y + 9) for x, y in random.integers((40, 25), size=(6, 2))]
    floor, navigator = level.floor - shapely.union_all(doors), fc.analyze(level).navigator()
    for door in doors:
        navigator.block(door)
    starts, goals = sample_area(floor, 100)[:24].reshape(2, 12, 2)
    expected = brute_force_lengths(floor, starts, goals)
    assert lengths(navigator.path(starts, goals)) == pytest.approx(expected, abs=1e-3)
    lines = [
        shapely.LineString(path.points) for path in navigator.path(starts, goals, method="field") if path
    ]
    assert shapely.covers(floor.buffer(1e-7), lines).all()


def test_the_way_round_a_pillar_is_two_tangents_and_an_arc():
    level = fc.Level.from_shape(
        shapely.box(-20, -20, 20, 20) - shapely.Polygon([(-1e-3, -20), (0, 0), (1e-3, -20)])
    )
    exact = 2 * math.sqrt(10**2 - 2**2) + 2 * 2 * math.asin(2 / 10)
    assert fc.analyze(level, radius=2).path((-10, 0), (10, 0)).length == pytest.approx(exact, rel=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_gap_exactly_as_wide_as_the_agent_is_open_and_a_narrower_one_is_not(method):
    level = fc.Level.from_shape(two_rooms(door=3))
    assert fc.analyze(level, radius=1.5).path((5, 5), (35, 5), method=method) is not None
    assert fc.analyze(level, radius=1.501).path((5, 5), (35, 5), method=method) is None
    maze = fc.analyze(grid("... ##. ..."), radius=0.5)
    assert maze.path((0.5, 0.5), (0.5, 2.5), method=method).length == pytest.approx(4 + math.pi / 2, rel=0.08)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("picture", [".# #.", ".#. .#. .#.", "..#. .#.. #..."])
def test_nothing_slips_between_walls_that_touch_or_behind_one_flush_with_the_border(picture, method):
    level = grid(picture)
    assert fc.analyze(level).path((0.5, 0.5), np.subtract(level.bounds[2:], 0.5), method=method) is None


@pytest.mark.parametrize("method", METHODS)
def test_an_end_too_near_a_wall_has_no_path_unless_it_is_snapped(method):
    terrain = fc.analyze(fc.Level.from_shape(two_rooms()), radius=1)
    assert terrain.path((0.5, 5), (9, 5), method=method) is None
    assert terrain.path((0.5, 5), (9, -4), method=method, snap=True).points == pytest.approx(
        np.array([[1, 5], [9, 1]]), abs=1e-6
    )
    assert terrain.path((5, 5), (5, 5), method=method).length == 0


def test_corners_past_the_budget_for_links_are_linked_as_they_are_reached(monkeypatch):
    level = fc.load_map("caves:5")
    starts, goals = sample_area(level.floor, 100)[:60].reshape(2, 30, 2)
    expected = lengths(fc.analyze(level).path(starts, goals))
    monkeypatch.setattr(any_angle, "_LINKS_PER_CORNER", 1)
    monkeypatch.setattr(any_angle, "_BASE_LINKS", 0)
    assert lengths(fc.analyze(level).path(starts, goals)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("start", "options", "cause"),
    [
        ((1, math.nan), {}, "finite"),
        ((1, 2, 3), {}, r"\(x, y\)"),
        (np.ones((3, 2)), {}, "do not pair up"),
        ((1, 1), {"method": "feild"}, "Did you mean 'field'"),
    ],
)
def test_bad_queries_are_explained(start, options, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.analyze(grid("... ...")).path(start, np.ones((2, 2)), **options)


@pytest.mark.parametrize("seed", range(12))
def test_an_end_snapped_to_a_slanting_wall_has_the_path_of_a_point_just_off_it(seed):
    level = fc.Level.from_shape(affinity.rotate(random_obstacles(seed).floor, 17 + 31 * seed))
    terrain = fc.analyze(level, radius=0.5)
    points = sample_area(level.floor.envelope.difference(level.floor), 600)
    on = terrain.navigator().nearest_floor(points)
    off = on + 1e-5 * (on - points) / np.linalg.norm(on - points, axis=1, keepdims=True)
    for snapped, free in zip(terrain.path(on, on[::-1]), terrain.path(off, off[::-1]), strict=True):
        assert free is None or snapped.length == pytest.approx(free.length, abs=1e-3)
