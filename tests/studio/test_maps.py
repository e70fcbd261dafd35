import json

import pytest

import fieldcraft as fc

HALL = "\n".join(["." * 60] * 30)
PILLAR = {"kind": "wall", "points": [[20, 10], [24, 19]]}
PLACES = [["base", [5.5, 5.5]], ["base", [50.5, 25.5]], ["flag", [30.5, 4.5]]]
EDITED = {"name": "hall.txt", "edits": [PILLAR, {"kind": "place", "pieces": PLACES}]}


@pytest.fixture(autouse=True)
def hall(studio):
    return studio.write("hall.txt", HALL)


def test_the_analysis_follows_the_edits(studio):
    before, after = (studio.ask("map/survey", **draft)["counts"] for draft in ({"name": "hall.txt"}, EDITED))
    assert studio.ask("map/survey", name="hall.txt")["cautions"] == ["hall has no walls, only its border."]
    assert (before["Floor area"], before["Loops"]) == (1800, 0)
    assert (after["Floor area"], after["Loops"]) == (1750, 1)
    assert studio.ask("map/probe", map=EDITED, point=[17, 15])["values"]["clearance"] == 3
    assert studio.ask("map/probe", map=EDITED, point=[22, 15]) == {
        "values": dict.fromkeys(["width", "clearance", "curvature", "exposure", "traffic"]),
        "view": [],
    }


def test_shading_runs_row_by_row_from_the_corner(studio):
    shading = studio.ask("map/shading", map=EDITED, measure="clearance")

    def at(x, y):
        return shading["values"][int(y / shading["step"]) * shading["columns"] + int(x / shading["step"])]

    assert (at(22, 15), at(40, 3)) == (None, pytest.approx(3, abs=shading["step"]))


def test_a_saved_map_plays_outside_the_studio_as_its_draft_did_inside(studio, hall):
    pieces = studio.ask("map/pieces", game="ctf", map=EDITED)["pieces"]
    assert [[piece["word"], [piece["x"], piece["y"]]] for piece in pieces] == PLACES
    inside = studio.ask("match", game="ctf", bots=["rusher", "guard"], map=EDITED, seed=4)
    studio.ask("map/save", name="mine.geojson", map=EDITED, stamp=None)
    assert fc.play("rusher", "guard", map=studio.folder / "mine.geojson", seed=4).digest == inside["digest"]
    assert hall.read_text() == HALL


def test_a_map_is_written_in_place_only_if_it_is_ours_and_has_not_changed(studio):
    stamp = studio.ask("map/save", name="mine.geojson", map={"name": "hall.txt"}, stamp=None)
    draft, path = {"name": "mine.geojson", "edits": [PILLAR]}, studio.folder / "mine.geojson"
    assert studio.ask("map/open", name="mine.geojson") == stamp
    studio.ask("map/save", name="mine.geojson", map=draft, stamp=stamp)
    assert "changed on disk" in studio.refusal("map/save", name="mine.geojson", map=EDITED, stamp=stamp)
    assert (fc.load_map(path).floor.area, fc.load_map(path).markers) == (1750, ())

    path.write_text(json.dumps(json.loads(path.read_text()), indent=1))
    assert studio.ask("map/open", name="mine.geojson") is None
    assert "end in .geojson" in studio.refusal("map/save", name="hall.txt", map=EDITED, stamp=None)


def test_the_game_says_what_it_has_against_a_map(studio):
    buried = {"name": "hall.txt", "edits": [*EDITED["edits"], {"kind": "wall", "points": [[29, 3], [31, 5]]}]}
    (fault,) = studio.ask("map/pieces", game="ctf", map=buried)["faults"]
    assert "'flag' are ignored" in fault
    studio.write("cupboard.txt", "...\n...")
    cramped = studio.ask("map/pieces", game="ctf", map={"name": "cupboard.txt"})
    assert (cramped["pieces"], "too small" in cramped["faults"][0]) == ([], True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.txt", "no such file"),
        ("bad.txt", "bad.txt:2: This row"),
        ("cavs:1", "caves"),
        ("../hall.txt", "folder"),
    ],
)
def test_a_map_that_cannot_be_read_says_why(studio, name, cause):
    studio.write("bad.txt", "...\n..")
    studio.write("../hall.txt", HALL)
    error = studio.refusal("map/survey", name=name)
    assert (cause in error, str(studio.folder) in error) == (True, False)
