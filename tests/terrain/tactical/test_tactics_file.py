"""Saving and loading tactical maps. tests/runtimes/test_tactical_maps.py has the ports, and damaged files."""

import copy
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.terrain.tactical.baking import MEASURES
from fieldcraft.terrain.tactical.file_format import read_tactics, write_tactics

from support import SAMPLES, two_rooms
from tactics_files import SAMPLE

DOOR = (20.5, 8, 21.5, 12)  # of `two_rooms`
WEST, EAST = (5, 10), (35, 10)
MARKERS = (
    fc.Marker(shapely.box(20.5, 8, 21.5, 10), "Gate", "Door", 1),
    fc.Marker(shapely.box(20.5, 10, 21.5, 12), "Gate", "Door", 2),  # the other leaf
    fc.Marker(shapely.LineString([(10, 0), (10, 20)]), "", "Door", 3),
    fc.Marker(shapely.Point(3, 3), "a=b"),
)


@pytest.fixture(scope="module")
def rooms():
    mud = fc.CostRegion(shapely.box(25, 0, 30, 15), 2)
    return fc.analyze(replace(fc.Level.from_shape(two_rooms()), markers=MARKERS, costs=(mud,)), radius=0.5)


@pytest.fixture
def saved(rooms, tmp_path):
    """A function that saves the rooms with some doors, and loads them."""

    def saved(doors):
        rooms.save(tmp_path / "rooms.tactics", spacing=2, doors=doors)
        return fc.load_tactical_map(tmp_path / "rooms.tactics")

    return saved


def answers(tactical):
    a, b, c = np.random.default_rng(0).uniform((-1, -1), (43, 21), (3, 300, 2))
    measures = [getattr(tactical, name)(a) for name in MEASURES]
    of_two = tactical.sees(a, b), tactical.walk(a, b), tactical.vantage(a, b)
    return tactical.spots, tactical.spacing, tactical.radius, measures, of_two, tactical.overlooks(a, b, c)


def test_a_loaded_map_answers_as_the_saved_one_does(rooms, saved):
    original, loaded = rooms.tactical_map(2), saved({"vault": DOOR})
    assert isinstance(loaded, fc.TacticalMap)
    assert (original.doors, loaded.doors) == ((), ("vault",))
    for change, is_open in (("unblock", True), ("block", False), ("block", False), ("unblock", True)):
        getattr(original, change)(DOOR)
        getattr(loaded, change)("vault")
        assert loaded.sees(WEST, EAST) == (loaded.path(WEST, EAST) is not None) == is_open
        np.testing.assert_equal(answers(loaded), answers(original))


def test_the_sample_still_loads():
    tactical = fc.load_tactical_map(SAMPLE)
    assert (tactical.radius, tactical.spacing, tactical.doors) == (0.3, 2, ("north", "süd"))
    assert tactical.sees((2, 4.5), (11, 4.5))  # across the see-through ground
    assert not tactical.sees((2, 4.5), (15, 4.5))
    assert tactical.walk((2.2, 6.1), (4.2, 6.1)) == pytest.approx(6)  # in the mud
    assert tactical.path((6, 1.5), (11, 1.5)).points.tolist() == [[6, 1.5], [11, 1.5]]
    tactical.block("north")
    assert tactical.path((6, 1.5), (11, 1.5)).points[:, 1].max() > 7
    tactical.block("süd")
    assert tactical.walk((6, 1.5), (11, 1.5)) == math.inf


def test_a_loaded_map_saves_the_same_bytes(tmp_path):
    tactical = fc.load_tactical_map(SAMPLE)
    tactical.block("north")
    tactical.save(tmp_path / "again.tactics")
    assert (tmp_path / "again.tactics").read_bytes() == SAMPLE.read_bytes()


def test_a_loaded_maps_paths_are_nearly_the_shortest_and_keep_out_of_sight(rooms, saved):
    loaded, start, goal, threat = saved(()), (2, 18), (24, 18), (38, 10)
    path, shortest = loaded.path(start, goal), rooms.path(start, goal, method="shortest")
    assert shortest.length <= path.length < 1.05 * shortest.length
    assert rooms.level.floor.buffer(-0.499).covers(shapely.LineString(path.points))
    through_mud = loaded.path((24, 2), (31, 2))
    assert (through_mud.length, through_mud.cost) == pytest.approx((7, 12), rel=0.02)

    def seen(path):
        along = shapely.line_interpolate_point(
            shapely.LineString(path.points), np.arange(0, path.length, 0.1)
        )
        return rooms.line_of_sight(threat, shapely.get_coordinates(along)).sum()

    assert seen(loaded.path((2, 6), (18, 14), avoid=[threat])) < 0.8 * seen(loaded.path((2, 6), (18, 14)))


def test_agents_do_the_same_on_a_loaded_map(rooms, saved):
    vocabulary = fc.Vocabulary({"senses": {"threat": "point"}, "actions": {"Move": {"target": "point"}}})
    source = "QUERY Cover\n  WHERE NOT sees(threat, spot)\n  SCORE -walk(spot)\nMove Cover"
    bot = fc.compile_bot(source, vocabulary=vocabulary)

    def cover(tactical):
        [order] = bot.spawn(tactical_map=tactical).step(0.1, {"position": WEST, "threat": EAST})
        return order.position

    original, loaded = rooms.tactical_map(2), saved({"vault": DOOR})
    in_the_open = cover(loaded)
    assert in_the_open == cover(original)
    original.block(DOOR)
    loaded.block("vault")
    assert in_the_open != cover(loaded) == cover(original)


def test_perception_follows_a_loaded_maps_doors():
    tactical = fc.load_tactical_map(SAMPLE)
    eyes = fc.Perception(tactical, observers=1, targets=1, sight=10, notice_time=0)
    for change, is_seen in ((tactical.unblock, True), (tactical.block, False)):
        change("north")
        eyes.step(0.1, [(6, 1.5)], [(1, 0)], [(11, 1.5)])
        assert np.isfinite(eyes.sightings).all() == is_seen


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_has_doors_of_its_own(copier):
    tactical, north, south = fc.load_tactical_map(SAMPLE), [(6, 1.5), (11, 1.5)], [(6, 7.5), (11, 7.5)]
    tactical.block("north")
    twin = copier(tactical)
    assert (twin.sees(*north), twin.sees(*south)) == (False, True)
    twin.unblock("north")
    twin.block("süd")
    assert (twin.sees(*north), twin.sees(*south)) == (True, False)
    assert (tactical.sees(*north), tactical.sees(*south)) == (False, True)


@pytest.mark.parametrize(
    ("doors", "names"),
    [
        ("gate", ("Gate",)),
        (["Door"], ("Gate", "3")),
        (["all=do*"], ("all",)),
        (["left=1", "left = 2", "a=b"], ("left", "a=b")),
        (["box=20.5,8,21.5,12"], ("box",)),
    ],
)
def test_doors_are_chosen_among_the_markers(saved, doors, names):
    tactical = saved(doors)
    assert tactical.doors == names
    tactical.block(names[0])
    assert tactical.walk(WEST, EAST) == math.inf


@pytest.mark.parametrize(
    ("doors", "message"),
    [
        ("gaet", "neither a marker nor a box.*Did you mean 'Gate'"),
        ("1,2,3,4", "needs a name, as in 'gate=1,2,3,4'"),
        ("a=1,2,3,nan", "must be finite"),
        ([DOOR], "a dict from names to areas"),
        ({"": DOOR}, "a line of text"),
        ({1: DOOR}, "a line of text"),
        ({"a": (0, 0, 1e200, 1)}, "must lie within"),
        ({"a": "Gate"}, "An area is"),
    ],
)
def test_bad_doors_are_refused(saved, doors, message):
    with pytest.raises(fc.InputError, match=message):
        saved(doors)


def test_what_needs_the_level_is_refused(rooms, saved, tmp_path):
    tactical = fc.load_tactical_map(SAMPLE)
    for mistake, message in (
        (lambda: tactical.block("nroth"), "no door 'nroth'. Did you mean 'north'"),
        (lambda: tactical.unblock(DOOR), "takes a door's name"),
        (lambda: saved(()).block("gate"), "saved without doors"),
        (lambda: rooms.tactical_map(2).block("gate"), "Only a map from a file"),
        (lambda: tactical.save(tmp_path / "a.tactics", doors={"a": DOOR}), "cannot get new doors"),
        (lambda: fc.Steering(tactical, [(2, 2)], speed=1), "Steering needs the level"),
        (lambda: rooms.save(tmp_path / "a.png", spacing=2), "End its name in .tactics"),
        (
            lambda: fc.load_tactical_map(SAMPLES / "maps" / "hall.tmx"),
            "hall.tmx: This is not a .tactics file",
        ),
        (lambda: fc.load_tactical_map(tmp_path / "none.tactics"), "none.tactics"),
    ):
        with pytest.raises(fc.InputError, match=message):
            mistake()


def test_two_links_to_one_spot_are_refused():
    """A search would settle a spot twice, and write past the end of its list."""
    contents = read_tactics(SAMPLE.read_bytes())
    heads = columns(contents.tables.links)["spot"]
    heads[1] = heads[0]
    with pytest.raises(fc.InputError, match="its links are not valid"):
        read_tactics(write_tactics(contents))


def test_the_command_writes_a_file(run, tmp_path):
    hall, out = SAMPLES / "maps" / "hall.tmx", tmp_path / "hall.tactics"
    outcome = run("analyze", hall, "--radius", 3, "--spacing", 12, "--door", "chest", "--out", out)
    assert (outcome.status, outcome.out.splitlines()[-1].split()[0]) == (0, "Wrote")
    tactical = fc.load_tactical_map(out)
    assert (tactical.radius, tactical.spacing, tactical.doors) == (3, 12, ("chest",))
    for flags, message in (
        (("--door", "chest"), "Name one with --out level.tactics"),
        (("--spacing", -1, "--out", out), "must be a positive number"),
        (("--out", tmp_path / "none" / "a.tactics"), "there is no folder"),
    ):
        outcome = run("analyze", hall, *flags)
        assert outcome.status == 2
        assert message in " ".join(outcome.err.split())
