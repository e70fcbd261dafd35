"""Perception, against a dense reference that uses angles and `Terrain.line_of_sight`."""

import copy
import math
import pickle
from functools import cache

import numpy as np
import pytest
from shapely import box

import fieldcraft as fc

from support import random_obstacles, two_rooms

DOOR = (20, 8.5, 22, 11.5)
EAST, NOWHERE = (1, 0), (np.nan, np.nan)


@cache
def rooms():
    return fc.analyze(fc.Level.from_shape(two_rooms()), radius=0.4)


def guard(targets=1, **options):
    return fc.Perception(rooms().tactical_map(), 1, targets, **{"sight": 10} | options)


def watch(perception, seconds, targets, dt=0.05, **options):
    for _ in range(round(seconds / dt)):
        perception.step(dt, (5, 10), EAST, targets, **options)


@pytest.mark.parametrize("seed", range(4))
def test_every_result_agrees_with_a_dense_reference(seed):
    random, terrain = np.random.default_rng(seed), fc.analyze(random_obstacles(seed), radius=0.4)
    sight, cone = random.uniform(3, 25, (30, 1)), random.uniform(20, 360, (30, 1))
    settings = {"close_range": 2, "notice_time": 0.7, "fade_time": 0.9, "memory": 1.5}
    perception = fc.Perception(
        terrain.tactical_map(), 30, 40, sight=sight[:, 0], field_of_view=cone[:, 0], **settings
    )
    eyes, targets = (random.uniform((0, 0), (40, 30), (count, 2)) for count in (30, 40))
    angles, visibility = random.uniform(0, math.tau, 30), random.choice([0, 0.5, 1, 1.5], 40)
    awareness, is_noticed = np.zeros((30, 40)), np.zeros((30, 40), bool)
    last_seen, age, perceived = np.full((30, 40, 2), np.nan), np.full((30, 40), np.inf), 0
    for dt in random.uniform(0.02, 0.3, 50):
        targets += random.normal(0, 0.5, targets.shape)
        angles += random.normal(0, 0.4, 30)
        headings = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
        perception.step(dt, eyes, headings, targets, visibility=visibility)

        offsets = (targets - eyes[:, None]) @ (1, 1j)
        distance, off_axis = abs(offsets), abs(np.angle(offsets / np.exp(1j * angles)[:, None], deg=True))
        in_view = (distance <= sight * visibility) & ((off_axis <= cone / 2) | (distance < 2))
        in_view &= terrain.line_of_sight(eyes[:, None], targets)
        change = np.where(in_view, dt / 0.7 * sight * visibility / distance, -dt / 0.9)
        awareness = (awareness + change).clip(0, 1)
        is_noticed = (is_noticed | (awareness == 1)) & (awareness > 0)
        is_seen = is_noticed & in_view
        age = np.where(is_seen, 0, np.where(age + dt > 1.5, np.inf, age + dt))
        last_seen = np.where(
            is_seen[..., None], targets, np.where(age[..., None] < np.inf, last_seen, np.nan)
        )
        nearest = np.where(is_seen.any(axis=1), np.where(is_seen, distance, np.inf).argmin(axis=1), -1)
        perceived += is_seen.sum()

        np.testing.assert_allclose(perception.awareness, awareness, atol=1e-9)
        np.testing.assert_equal(perception.sightings, np.where(is_seen[..., None], targets, np.nan))
        np.testing.assert_equal(perception.last_seen, last_seen)
        np.testing.assert_equal(perception.last_seen_age, age)
        np.testing.assert_equal(perception.nearest_id, nearest)
        np.testing.assert_equal(perception.nearest, np.vstack([targets, NOWHERE])[nearest])
    assert perceived > 300


@pytest.mark.parametrize("dt", [1 / 60, 0.1])
@pytest.mark.parametrize(("distance", "seconds"), [(10, 1.0), (5, 0.5), (2, 0.2)])
def test_a_nearer_target_is_noticed_sooner_at_any_dt(distance, seconds, dt):
    perception = guard()
    watch(perception, seconds - dt, (5 + distance, 10), dt)
    assert perception.nearest_id[0] == -1
    watch(perception, dt, (5 + distance, 10), dt)
    assert perception.nearest_id[0] == 0


def test_behind_an_observer_only_the_close_range_is_sensed():
    perception = guard(3)
    watch(perception, 2, [(4, 10), (3.5, 10), (5, 10)])
    assert perception.awareness.tolist() == [[1, 0, 1]]


def test_a_closed_door_hides_a_target_which_is_then_remembered_and_forgotten():
    tactical_map = rooms().tactical_map()
    perception = fc.Perception(tactical_map, 1, 1, sight=30, memory=2)
    watch(perception, 1, (25, 10))
    tactical_map.block(DOOR)
    watch(perception, 1.5, (26, 10))
    assert np.isnan(perception.sightings).all()
    assert perception.last_seen.tolist() == [[[25, 10]]]
    assert perception.last_seen_age[0, 0] == pytest.approx(1.5)
    watch(perception, 1, (26, 10))
    assert np.isnan(perception.last_seen).all()


def hears(tactical_map, listener, place, reach, **options):
    perception = fc.Perception(tactical_map, 1, 0, sight=1, **options)
    perception.report_noise(place, reach)
    perception.step(0.1, listener, EAST, [])
    return perception.heard.tolist() == [list(place)]


def test_sound_goes_round_corners_and_is_muffled_by_walls_and_doors():
    tactical_map, listener, noise = rooms().tactical_map(), (18, 2), (24, 2)
    way_round = rooms().path(listener, noise).length
    assert [hears(tactical_map, listener, (10, 2), reach) for reach in (7.9, 8.1)] == [False, True]
    assert [hears(tactical_map, listener, noise, way_round * share) for share in (0.95, 1.2)] == [False, True]
    tactical_map.block(DOOR)
    assert [hears(tactical_map, listener, noise, reach) for reach in (23.9, 24.1)] == [False, True]
    assert not hears(tactical_map, listener, noise, 1000, through_walls=0)
    assert hears(tactical_map, listener, noise, 6.1, through_walls=1)


def test_sound_crosses_see_through_ground():
    level = fc.Level.from_shape(box(0, 0, 5, 5) | box(9, 0, 14, 5), see_through=box(5, 0, 9, 5))
    assert hears(fc.analyze(level, radius=0.4).tactical_map(), (2, 2), (12, 2), 10.5)


def test_each_observer_keeps_the_loudest_of_the_latest_noises_for_a_time():
    perception = fc.Perception(rooms().tactical_map(), 4, 0, sight=1, memory=1)
    listeners = [NOWHERE, (2, 2), (18, 2), (40, 18)]
    perception.report_noise([(6, 2), NOWHERE], 14)
    perception.report_noise((16, 2), 15)
    perception.step(0.1, listeners, EAST, [])
    np.testing.assert_equal(perception.heard, [NOWHERE, (6, 2), (16, 2), NOWHERE])
    perception.report_noise((2, 3), 2)
    perception.report_noise((40, 2), 1)
    perception.step(0.6, listeners, EAST, [])
    assert perception.heard_age.tolist() == [math.inf, 0, 0.6, math.inf]
    perception.report_noise((40, 2), 1)
    perception.step(0.6, listeners, EAST, [])
    np.testing.assert_equal(perception.heard, [NOWHERE, (2, 3), NOWHERE, NOWHERE])


def test_a_missing_target_is_remembered_until_forgotten_and_a_missing_observer_forgets():
    perception = guard(2)
    watch(perception, 1, [(8, 10), (9, 10)])
    watch(perception, 1, [NOWHERE, NOWHERE])
    perception.forget(targets=[0])
    np.testing.assert_equal(perception.last_seen, [[NOWHERE, (9, 10)]])
    perception.step(0.1, NOWHERE, NOWHERE, (8, 10))
    assert np.isnan(perception.last_seen).all()


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_has_a_memory_of_its_own(copier):
    perception = guard()
    watch(perception, 1, (8, 10))
    twin = copier(perception)
    perception.forget(observers=0)
    for each in (twin, perception):
        watch(each, 1, NOWHERE)
    np.testing.assert_equal([twin.last_seen[0, 0], perception.last_seen[0, 0]], [(8, 10), NOWHERE])


def test_the_results_are_senses_for_a_crowd():
    vocabulary = fc.Vocabulary({"senses": {"enemy": "entity"}, "actions": {"Shoot": {"target": "entity"}}})
    crowd = fc.compile_bot("Shoot enemy", vocabulary=vocabulary).spawn_many(2)
    perception = fc.Perception(rooms().tactical_map(), 2, 2, sight=10, notice_time=0)
    perception.step(0.1, (5, 10), [EAST, (-1, 0)], [(12, 10), (9, 10)])
    orders = crowd.step(0.1, {"enemy": perception.nearest, "enemy.id": perception.nearest_id})["movement"]
    assert orders.entity.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: guard(-1), "targets must be a whole number"),
        (lambda: guard(sight=[1, 2]), "`sight` as one number"),
        (lambda: guard(field_of_view=400), "0 to 360 degrees"),
        (lambda: guard(memory=math.nan), "`memory` must be a number"),
        (lambda: guard(through_walls=2), "from 0 to 1"),
        (lambda: guard().step(0.1, (1, 1), (0, 0), (2, 2)), "cannot be zero"),
        (lambda: guard().step(0.1, (1, 1), EAST, np.ones((2, 2))), r"`targets` .* shape \(1, 2\)"),
        (lambda: guard().step(0.1, (1, 1), EAST, (2, 2), visibility=-1), "`visibility` must be"),
        (lambda: guard().step(math.inf, (1, 1), EAST, (2, 2)), "`dt` must be"),
        (lambda: guard().report_noise((1, 1), math.inf), "`reach` must be finite"),
        (lambda: guard().forget(targets=[1]), "rows below 1"),
    ],
)
def test_bad_input_is_refused(misuse, message):
    with pytest.raises(fc.InputError, match=message):
        misuse()
