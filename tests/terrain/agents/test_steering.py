"""Steering, judged by SciPy's distances between bodies and Shapely's distances to walls."""

import copy
import math
import pickle
from functools import cache

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist
from shapely import LineString, box

import fieldcraft as fc

from support import grid, random_obstacles, real_file, two_rooms

RADIUS, SPEED = 0.4, 4.0
DOOR = (12, 5.5, 13, 6.5)
WEST_ROOM, EAST_ROOM = box(0, 0, 11, 12), box(21, 0, 32, 12)
BENDS = LineString([(11, 3), (15, 3), (15, 9), (17, 10), (21, 6)]).buffer(0.5, join_style="mitre")
TOWN = "tiled/tuxemon/mods/tuxemon/maps/{}.tmx"
CELLS = """
    ###############
    #....#....#...#
    #.........#...#
    #....#....##.##
    ##.####.####.##
    #....#........#
    #.........#...#
    ###############
"""
LEVELS = {
    "field": lambda: (box(0, 0, 32, 12), RADIUS),
    "door": lambda: (two_rooms(door=1, wall=1, room=12), RADIUS),
    "corridor": lambda: (two_rooms(door=1, wall=8, room=12), RADIUS),
    "exact fit": lambda: (two_rooms(door=1, wall=8, room=12), 0.5),
    "nearly two wide": lambda: (two_rooms(door=1.5, wall=8, room=12), RADIUS),
    "bends": lambda: (box(0, 0, 12, 12) | box(20, 0, 32, 12) | BENDS, RADIUS),
    "dead end": lambda: (box(0, 0, 12, 12) | box(11, 5.5, 20, 6.5), RADIUS),
    "two ways": lambda: (box(0, 0, 32, 12) - box(6, 3, 26, 10), RADIUS),
    "cells": lambda: (grid(CELLS), RADIUS),
    "polygons": lambda: (random_obstacles(3), RADIUS),
    "den312d": lambda: (real_file("movingai/den312d.map"), RADIUS),
    "cotton_town": lambda: (real_file(TOWN.format("cotton_town")), 6.0),
    "taba_town": lambda: (real_file(TOWN.format("taba_town")), 6.0),
}
each_dt = pytest.mark.parametrize("dt", [1 / 60, 0.1], ids=["60 Hz", "10 Hz"])


@cache
def terrain_of(name):
    level, radius = LEVELS[name]()
    return fc.analyze(
        fc.Level.from_shape(level) if isinstance(level, shapely.Geometry) else level, radius=radius
    )


def scatter(name, count, random, area=None):
    """Places in the largest part of a level at which bodies fit without touching."""
    terrain = terrain_of(name)
    free = terrain.level.floor.buffer(-1.01 * terrain.radius)
    free = max(shapely.get_parts(free), key=shapely.area) if area is None else free & area
    tried = random.uniform(free.bounds[:2], free.bounds[2:], (3000, 2))
    places = []
    for place in tried[shapely.contains_xy(free, *tried.T)]:
        if all(math.dist(place, other) > 2.1 * terrain.radius for other in places):
            places.append(place)
        if len(places) == count:
            return np.array(places)
    raise AssertionError("The level is too small")


class Walk:
    """A steering on a level of its own, which records every frame and counts the paths that it asks for."""

    def __init__(self, name, starts, **options):
        self.floor = terrain_of(name).level.floor
        self.map = terrain_of(name).tactical_map()
        self.paths, find = 0, self.map.path

        def counted(*ends, **keywords):
            self.paths += 1
            return find(*ends, **keywords)

        self.map.path = counted
        self.steering = fc.Steering(self.map, starts, **{"speed": 10 * self.map.radius} | options)
        self.everyone = np.arange(len(starts))
        self.frames = [self.steering.positions]

    def step(self, dt):
        self.steering.step(dt)
        self.frames.append(self.steering.positions)

    def run(self, seconds, dt=1 / 60):
        for _ in range(round(seconds / dt)):
            self.step(dt)

    def until_arrived(self, limit, dt=1 / 60, agents=slice(None)):
        """The seconds that it takes. Bodies must have kept clear of walls and of each other."""
        for frame in range(round(limit / dt)):
            if self.steering.arrived[agents].all():
                self.check_bodies()
                return frame * dt
            self.step(dt)
        raise AssertionError(f"Stuck at {self.steering.positions[~self.steering.arrived]}")

    def check_bodies(self):
        radius, frames = self.map.radius, np.array(self.frames)
        if frames.shape[1] > 1:
            assert min(np.nanmin(pdist(frame), initial=math.inf) for frame in frames) >= 2 * radius * (
                1 - 1e-6
            )
        places = frames[np.isfinite(frames[..., 0])]
        assert shapely.contains_xy(self.floor.buffer(-0.998 * radius), *places.T).all()


@pytest.mark.parametrize("dt", [1 / 240, 1 / 60, 0.1, 1.0])
def test_a_lone_agent_follows_its_path_at_its_speed(dt):
    walk = Walk("bends", [(2, 10)])
    path = terrain_of("bends").tactical_map().path((2, 10), (30, 2))
    walk.steering.move_to(0, (30, 2))
    assert walk.until_arrived(20, dt) == pytest.approx(path.length / SPEED, abs=dt + 0.1)
    assert shapely.distance(LineString(path.points), shapely.points(walk.frames)).max() < 0.1
    np.testing.assert_allclose(walk.steering.positions, [(30, 2)], atol=0.01)
    assert walk.paths == 1


@each_dt
@pytest.mark.parametrize("name", ["corridor", "exact fit", "nearly two wide", "bends"])
@pytest.mark.parametrize(("count", "limit"), [(4, 25), (50, 90)])
def test_groups_cross_in_a_corridor_for_one(name, count, limit, dt):
    random, half = np.random.default_rng(count), count // 2
    west, east = (scatter(name, count, random, room) for room in (WEST_ROOM, EAST_ROOM))
    walk = Walk(name, np.vstack([west[:half], east[:half]]))
    walk.steering.move_to(walk.everyone, np.vstack([east[half:], west[half:]]))
    walk.until_arrived(limit, dt)
    assert (walk.steering.positions[:half, 0] > 20).all()
    assert (walk.steering.positions[half:, 0] < 12).all()


@each_dt
@pytest.mark.parametrize("name", ["polygons", "den312d", "cotton_town", "taba_town"])
def test_fifty_agents_reach_goals_all_over_a_level(name, dt):
    random = np.random.default_rng(1)
    starts, goals = scatter(name, 50, random), scatter(name, 50, random)
    walk = Walk(name, starts)
    walk.steering.move_to(walk.everyone, goals)
    walk.until_arrived(15 + walk.map.walk(starts, goals).max() / (10 * walk.map.radius), dt)
    misses = np.hypot(*(np.array(walk.frames) - goals).T).min(axis=1)
    assert np.median(misses) < 0.02 * walk.map.radius
    assert misses.max() < 4.5 * walk.map.radius


def longest_delay(name, seed, dt, seconds):
    """Four soldiers of unequal speeds take new goals and rest. Returns the most that a journey overran."""
    random = np.random.default_rng(seed)
    speeds = random.uniform(6, 12, 4) * terrain_of(name).radius
    walk, goals = Walk(name, scatter(name, 4, random), speed=speeds), scatter(name, 20, random)
    due, rest_until, longest = np.full(4, math.inf), np.zeros(4), 0.0
    for now in np.arange(0, seconds, dt):
        is_done = walk.steering.arrived & np.isfinite(due)
        due[is_done], rest_until[is_done] = math.inf, now + random.uniform(0, 3)
        for row in np.flatnonzero(np.isinf(due) & (rest_until <= now)):
            goal = random.choice(goals)
            due[row] = now + walk.map.walk(walk.steering.positions[row], goal) / speeds[row]
            walk.steering.move_to(row, goal)
        walk.step(dt)
        longest = max(longest, now - due.min())
    walk.check_bodies()
    return longest


@each_dt
@pytest.mark.parametrize("name", ["door", "cells", "den312d", "cotton_town", "taba_town"])
def test_four_busy_soldiers_are_never_stuck(name, dt):
    assert longest_delay(name, 1, dt, seconds=60) < 10


@each_dt
@pytest.mark.parametrize(("name", "post"), [("door", (12.5, 6)), ("bends", (13, 3)), ("field", (12, 6))])
def test_an_agent_makes_way_and_then_goes_back_to_its_post(name, post, dt):
    walk = Walk(name, [post, (3, 6)])
    walk.steering.move_to([0, 1], [post, (24, 6)])
    walk.until_arrived(15, dt)
    walk.run(6, dt)
    np.testing.assert_allclose(walk.steering.positions, [post, (24, 6)], atol=0.01)
    was_pushed = np.ptp(np.array(walk.frames)[:, 0, 0]) > 0.01
    assert was_pushed == (name != "field")


@each_dt
@pytest.mark.parametrize("order", [1, -1])
def test_an_agent_in_a_dead_end_gets_out_past_one_that_is_coming_in(order, dt):
    walk = Walk("dead end", [(11, 6), (18, 6)][::order])
    walk.steering.move_to([0, 1], [(19.5, 6), (2, 2)][::order])
    walk.until_arrived(15, dt)
    np.testing.assert_allclose(walk.steering.positions, [(19.5, 6), (2, 2)][::order], atol=0.01)


def test_agents_that_meet_in_the_open_pass_without_touching_or_slowing():
    walk = Walk("field", [(2, 6), (30, 6)])
    walk.steering.move_to([0, 1], [(30, 6), (2, 6)])
    assert walk.until_arrived(10) < 28 / SPEED + 0.1
    assert min(pdist(frame)[0] for frame in walk.frames) > 2.1 * RADIUS


@each_dt
@pytest.mark.parametrize(("count", "seed"), [(2, 0), (4, 0), (50, 0), (50, 1), (50, 2)])
def test_agents_with_one_goal_all_settle_round_it(count, seed, dt):
    walk = Walk("door", scatter("door", count, np.random.default_rng(seed), WEST_ROOM))
    walk.steering.move_to(walk.everyone, (19, 6))
    walk.until_arrived(45, dt)
    walk.run(3, dt)
    assert not walk.steering.velocities.any()
    assert np.hypot(*(walk.steering.positions - (19, 6)).T).max() < 2 * RADIUS * (1 + math.sqrt(count))


def test_a_group_that_overflows_a_dead_end_settles():
    walk = Walk("dead end", scatter("dead end", 15, np.random.default_rng(0), WEST_ROOM))
    walk.steering.move_to(walk.everyone, (19.5, 6))
    walk.until_arrived(40, 0.1)


def test_a_chaser_arrives_when_it_touches_its_quarry():
    walk = Walk("field", [(2, 2), (6, 6)])
    walk.steering.move_to(1, (30, 6), speed=2)
    while not walk.steering.arrived.any():
        walk.steering.move_to(0, walk.steering.positions[1])
        walk.step(1 / 60)
    assert walk.steering.arrived.tolist() == [True, False]
    assert pdist(walk.steering.positions)[0] < 2.3 * RADIUS


@each_dt
def test_an_agent_that_stopped_beside_a_body_on_its_goal_walks_on_when_the_body_leaves(dt):
    walk = Walk("field", [(2, 6), (8, 6)])
    walk.steering.move_to(0, (8, 6))
    walk.until_arrived(5, dt, agents=0)
    walk.run(2, dt)
    assert math.dist(walk.steering.positions[0], (8, 6)) > RADIUS
    walk.steering.move_to(1, (20, 6))
    walk.run(2, dt)
    assert walk.steering.positions[0] == pytest.approx((8, 6), abs=0.01)
    assert walk.steering.arrived[0]


def test_agents_whose_goals_are_in_the_wrong_order_in_a_dead_end_stop_pushing_each_other():
    walk = Walk("dead end", [(14, 6), (5, 6)])
    walk.steering.move_to([0, 1], [(14, 6), (18.5, 6)])
    walk.run(30, 0.1)
    assert walk.steering.arrived.all()
    assert not np.ptp(walk.frames[-50:], axis=0).any()


def test_repeating_an_order_or_creeping_its_goal_seldom_finds_a_new_path():
    walk = Walk("corridor", [(2, 2)])
    for _ in range(60):
        walk.steering.move_to(0, (22, 10), avoid=(2, 11))
        walk.step(1 / 60)
    assert walk.paths == 1
    for frame in range(600):
        goal = (22 + frame / 100, 10)
        walk.steering.move_to(0, goal, avoid=(2 + frame / 1000, 11))
        walk.step(1 / 60)
    assert walk.paths < 12
    assert walk.steering.arrived[0]
    np.testing.assert_allclose(walk.steering.positions, [goal], atol=0.01)


def test_a_path_keeps_out_of_sight_and_changes_when_the_threat_moves():
    walk = Walk("two ways", [(2, 6)])
    walk.steering.move_to(0, (30, 6), avoid=(16, 1))
    walk.run(0.5)
    assert walk.steering.positions[0, 1] > 7
    walk.steering.move_to(0, (30, 6), avoid=(16, 11))
    walk.until_arrived(15)
    x, y = np.array(walk.frames)[:, 0].T
    assert (y[(x > 7) & (x < 25)] < 3).all()


@pytest.mark.parametrize("door", [box(*DOOR), LineString([(12.5, 5), (12.5, 7)])], ids=["box", "line"])
def test_a_closed_door_stops_an_agent_until_it_opens(door):
    walk = Walk("door", [(9, 6), (11, 6)])
    walk.steering.move_to(0, (20, 6))
    walk.steering.drive(1, (30, 0))
    walk.map.block(door)
    walk.run(1)
    assert walk.steering.no_path.tolist() == [True, False]
    assert shapely.distance(door, shapely.points(walk.frames)).min() > 0.998 * RADIUS
    assert walk.paths == 1
    walk.map.unblock(door)
    walk.until_arrived(5, agents=0)


@pytest.mark.parametrize("x", [11.9, 12.1, 12.5, 12.9])
def test_a_door_that_closes_on_a_body_moves_it_out(x):
    walk = Walk("door", [(x, 6)])
    walk.map.block(DOOR)
    walk.step(0.01)
    place = shapely.Point(walk.steering.positions[0])
    assert 0.998 * RADIUS < box(*DOOR).distance(place) < 1.2 * RADIUS


def test_a_door_that_closes_on_the_way_sends_an_agent_round():
    walk = Walk("two ways", [(2, 2)])
    walk.steering.move_to(0, (30, 2))
    walk.run(2)
    walk.map.block((20, 0, 21, 3))
    walk.until_arrived(20)
    assert np.array(walk.frames)[:, 0, 1].max() > 10


def test_a_goal_in_a_wall_is_reached_at_the_nearest_place_that_fits():
    walk = Walk("field", [(2, 6)])
    walk.steering.move_to(0, (10, -3))
    walk.until_arrived(5)
    np.testing.assert_allclose(walk.steering.positions, [(10, RADIUS)], atol=0.01)


def test_headings_turn_no_faster_than_the_turn_rate():
    steering = Walk("field", [(5, 6), (5, 9)], turn_rate=90).steering
    steering.move_to([0, 1], [(np.nan, np.nan), (5, 1)], facing=[(5, 11), (np.nan, np.nan)], speed=[1, 0.5])
    steering.step(0.5)
    np.testing.assert_allclose(steering.headings, np.array([(1, 1), (1, -1)]) / math.sqrt(2))
    np.testing.assert_allclose(steering.velocities, [(0, 0), (0, -0.5)], atol=1e-9)
    steering.step(0.7)
    np.testing.assert_allclose(steering.headings[0], (0, 1), atol=1e-9)


def test_a_mask_takes_values_for_every_row_and_nan_stops():
    steering = Walk("field", [(5, 2), (5, 6), (5, 10)]).steering
    goals = np.array([(30, 2), (30, 6), (30, 10)])
    steering.move_to([True, False, True], goals, speed=[1, 2, np.nan])
    steering.step(0.1)
    np.testing.assert_allclose(steering.velocities[:, 0], [1, 0, SPEED])
    steering.move_to([2], (np.nan, 0))
    steering.step(0.1)
    np.testing.assert_allclose(steering.velocities[:, 0], [1, 0, 0])
    assert not (steering.arrived | steering.no_path).any()


def test_a_player_is_never_pushed_and_blocks_a_door_until_removed():
    walk = Walk("door", [(12.5, 6), (3, 6), (3, 3)])
    walk.steering.drive(0, (0, 0))
    walk.steering.move_to([1, 2], [(20, 6), (20, 3)])
    walk.run(6)
    assert (np.array(walk.frames)[:, 0] == (12.5, 6)).all()
    assert not walk.steering.arrived.any()
    walk.steering.remove(0)
    walk.steering.move_to(0, (1, 1))
    walk.until_arrived(6, agents=[1, 2])
    assert np.isnan(walk.steering.positions[0]).all()


def test_a_player_slides_along_walls_and_others_make_way():
    walk = Walk("field", [(2, 1), (6, RADIUS)])
    walk.steering.drive(0, (3, -3))
    walk.run(3)
    walk.check_bodies()
    np.testing.assert_allclose(walk.steering.positions[0], (11, RADIUS), atol=0.3)


def test_a_teleported_agent_keeps_its_goal():
    walk = Walk("bends", [(2, 6), (np.nan, np.nan)])
    walk.steering.move_to(0, (5, 6))
    walk.until_arrived(2, agents=0)
    walk.steering.place([0, 1], [(30, 6), (-4, 1)])
    assert not walk.steering.arrived[0]
    np.testing.assert_allclose(walk.steering.positions[1], (RADIUS, 1), atol=1e-3)
    assert walk.until_arrived(15, agents=0) > 25 / SPEED


def test_a_physics_engine_may_take_only_the_velocities():
    bodies, velocities = np.array([(3.0, 3), (22, 9)]), np.zeros((2, 2))
    walk, navigator = Walk("door", bodies), terrain_of("door").navigator()
    walk.steering.move_to([0, 1], bodies[::-1])
    for _ in range(900):
        walk.steering.place([0, 1], bodies)
        walk.step(1 / 60)
        velocities += (walk.steering.velocities - velocities) * 0.5
        bodies = navigator.nearest_floor(bodies + velocities / 60)
    assert walk.steering.arrived.all()
    np.testing.assert_allclose(bodies, [(22, 9), (3, 3)], atol=0.1)
    assert walk.paths < 15


@pytest.mark.parametrize("count", [2, 20])
def test_bodies_that_start_on_one_point_part(count):
    walk = Walk("field", [(6, 6)] * count)
    walk.run(4)
    assert pdist(walk.steering.positions).min() > 1.99 * RADIUS


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_in_mid_journey_goes_on_alike(copier):
    tactical_map = terrain_of("door").tactical_map()
    steering = fc.Steering(tactical_map, [(9, 6), (16, 6)], speed=SPEED)
    tactical_map.block((18, 4, 19, 8))
    steering.move_to([0, 1], [(22, 6), (2, 6)])
    steering.step(1)
    twin = copier(steering)
    for each in (twin, steering):
        each.step(2.5)
    np.testing.assert_equal(twin.positions, steering.positions)


def test_there_may_be_no_agents():
    steering = Walk("field", []).steering
    steering.move_to([], (1, 1))
    steering.step(0.1)
    assert steering.positions.shape == (0, 2)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda each: each.move_to(2, (1, 1)), "rows below 2"),
        (lambda each: each.move_to([True], (1, 1)), "mask of that length"),
        (lambda each: each.move_to([0, 1], np.ones((3, 2))), r"`goals` .* shape \(2, 2\)"),
        (lambda each: each.move_to(0, (1, math.inf)), "`goals` must be finite"),
        (lambda each: each.move_to(0, (1, 1), avoid="player"), "`avoid` must be numbers"),
        (lambda each: each.move_to(0, (1, 1), speed=-1), "`speed` must be finite, and zero or more"),
        (lambda each: each.drive(0, (np.nan, 1)), "cannot be NaN"),
        (lambda each: each.step(-1), "`dt` must be"),
        (lambda each: each.step(1e9), "Is `dt` in seconds"),
        (lambda each: fc.Steering(terrain_of("field"), [], speed=1), r"terrain.tactical_map\(\)"),
        (lambda each: fc.Steering(fc.analyze(grid(CELLS)).tactical_map(), [], speed=1), "radius above 0"),
        (lambda each: Walk("field", [(1, 1)], headings=(0, 0)), "cannot be zero"),
    ],
)
def test_bad_input_is_refused(misuse, message):
    with pytest.raises(fc.InputError, match=message):
        misuse(Walk("field", [(2, 2), (5, 5)]).steering)
