from dataclasses import replace

import numpy as np
import pytest
from shapely import box

import fieldcraft as fc
from fieldcraft.terrain.report import findings

from support import two_rooms

NOTHING = ["Nothing that this report measures has changed."]
PLACES = ("red base", 5, 4), ("blue base", 37, 4), ("flag", 21, 10)


@pytest.fixture(autouse=True)
def _every_chokepoint_is_major(monkeypatch):
    monkeypatch.setattr(
        findings, "rank_chokepoints", lambda gaps: tuple(replace(g, is_major=True) for g in gaps)
    )


def test_markers_that_moved_half_a_cell_and_swapped_places_in_the_file_are_no_change(report, marked):
    random = np.random.default_rng(0)
    places = [("base", 7, 30), ("base", 94, 30), ("flag", 50.5, 30), ("flag", 50.5, 50)]
    moved = [(name, *np.add((x, y), random.uniform(-0.35, 0.35, 2))) for name, x, y in places[::-1]]
    lanes = fc.load_map("lanes")
    assert (
        report(marked(lanes, *moved), radius=0.4, since=marked(lanes, *places))["answers"]["changes"]
        == NOTHING
    )


def test_a_cell_cut_from_a_wall_changes_only_the_floor(report):
    keep = fc.load_map("keep")
    changes = report(replace(keep, floor=keep.floor | box(40, 0, 41, 1)), since=keep)["changes"]
    assert {name: value for name, value in changes.items() if value} == {
        "floor_added": [{"position": (40.5, 0.5), "area": 1}]
    }


def test_a_new_door_changes_distance_sight_chokepoints_and_the_meeting(report, marked):
    old, new = marked(two_rooms(), *PLACES), marked(two_rooms() | box(20, 3, 22, 5), *PLACES)
    changes = report(new, since=old)["changes"]
    was = 2 * np.hypot(15, 4.5) + 2
    assert changes["distances"] == [{"start": "red", "goal": "blue", "old": pytest.approx(was), "new": 32}]
    assert changes["sight_opened"] == [{"spawns": ("red base", "blue base"), "distance": 32}]
    assert changes["chokepoints"] == [{"old": None, "new": {"position": pytest.approx((21, 4)), "width": 2}}]
    assert changes["meeting"] == {"old": pytest.approx((21, 8.5)), "new": (21, 4)}
    undone = report(old, since=new)["answers"]["changes"]
    assert "The major chokepoint at (21, 4), 2 wide, is gone." in undone
    assert "'red base' and 'blue base' no longer see each other." in undone


def test_a_door_that_narrows_is_one_change(report, marked):
    said = report(marked(two_rooms(door=2)), since=marked(two_rooms(door=4)))["answers"]["changes"]
    assert said[1:] == ["The chokepoint at (21, 10) narrowed from 4 to 2."]


def test_a_thin_wall_that_shuts_a_door_cuts_off_floor_and_paths(report, marked):
    places = ("spawn", 5, 10), ("exit", 35, 10)
    found = report(marked(two_rooms() - box(21, 0, 21.05, 20), *places), since=marked(two_rooms(), *places))
    assert [patch["area"] for patch in found["changes"]["floor_cut_off"]] == [pytest.approx(402.85)]
    assert "There is no longer a path from 'spawn' to 'exit', which was 30." in found["answers"]["changes"]


def test_places_that_are_moved_added_removed_or_renamed(report, marked):
    hall = box(0, 0, 100, 10)
    old = marked(hall, ("red base", 10, 5), ("blue base", 90, 5), ("flag", 50, 5), ("exit", 50, 1))
    new = marked(hall, ("red home base", 10, 5), ("blue base", 90, 5), ("flag", 30, 5), ("hill", 50, 9))
    assert report(new, since=old)["answers"]["changes"] == [
        "Fairness went from fair to a lead of 66.7% for 'red'.",
        "'flag' moved from (50, 5) to (30, 5).",
        "The objective 'hill' at (50, 9) is new.",
        "The objective 'exit' at (50, 1) is gone.",
        "The distance from 'red home base' to 'flag' fell from 40 to 20.",
        "The distance from 'blue base' to 'flag' rose from 40 to 60.",
    ]
