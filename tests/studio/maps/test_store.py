import json

import pytest
from PIL import Image, ImageOps

import fieldcraft as fc

HALL = "\n".join(["." * 60] * 30)
PILLAR = {"kind": "wall", "points": [[20, 10], [24, 19]]}
PLACES = [["base", [5.5, 5.5]], ["base", [50.5, 25.5]], ["flag", [30.5, 4.5]]]
EDITED = {"name": "hall.txt", "edits": [PILLAR, {"kind": "place", "pieces": PLACES}]}
TMX = '<map width="2" height="2" tilewidth="8" tileheight="8">{}</map>'
ROS = "image: {}\nresolution: 0.05\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
TEMPLATED = TMX.format('<group><objectgroup><object id="1" template="{}"/></objectgroup></group>')


@pytest.fixture(autouse=True)
def hall(studio):
    return studio.write("hall.txt", HALL)


def test_the_analysis_follows_the_edits(studio):
    before, after = (
        studio.ask("map/analysis", **draft)["counts"] for draft in ({"name": "hall.txt"}, EDITED)
    )
    assert studio.ask("map/analysis", name="hall.txt")["warnings"] == ["hall has no walls, only its border."]
    assert (before["Floor area"], before["Loops"]) == (1800, 0)
    assert (after["Floor area"], after["Loops"]) == (1750, 1)
    assert studio.ask("map/probe", map=EDITED, point=[17, 15])["values"]["clearance"] == 3
    assert studio.ask("map/probe", map=EDITED, point=[22, 15]) == {
        "values": dict.fromkeys(["width", "clearance", "curvature", "exposure", "traffic"]),
        "view": [],
    }


def test_a_heat_map_runs_row_by_row_from_the_corner(studio):
    heat_map = studio.ask("map/heatmap", map=EDITED, measure="clearance")

    def at(x, y):
        return heat_map["values"][int(y / heat_map["step"]) * heat_map["columns"] + int(x / heat_map["step"])]

    assert (at(22, 15), at(40, 3)) == (None, pytest.approx(3, abs=heat_map["step"]))


def test_a_saved_map_plays_outside_the_studio_as_its_draft_did_inside(studio, hall):
    pieces = studio.ask("map/markers", game="ctf", map=EDITED)["markers"]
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
    assert "changed on disk" in studio.error_of("map/save", name="mine.geojson", map=EDITED, stamp=stamp)
    assert (fc.load_map(path).floor.area, fc.load_map(path).markers) == (1750, ())

    path.write_text(json.dumps(json.loads(path.read_text()), indent=1))
    assert studio.ask("map/open", name="mine.geojson") is None
    assert "end in .geojson" in studio.error_of("map/save", name="hall.txt", map=EDITED, stamp=None)


def test_the_game_says_what_it_has_against_a_map(studio):
    buried = {"name": "hall.txt", "edits": [*EDITED["edits"], {"kind": "wall", "points": [[29, 3], [31, 5]]}]}
    (fault,) = studio.ask("map/markers", game="ctf", map=buried)["warnings"]
    assert "'flag' are ignored" in fault
    studio.write("cupboard.txt", "...\n...")
    cramped = studio.ask("map/markers", game="ctf", map={"name": "cupboard.txt"})
    assert (cramped["markers"], "too small" in cramped["warnings"][0]) == ([], True)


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
    error = studio.error_of("map/analysis", name=name)
    assert (cause in error, str(studio.folder) in error) == (True, False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tmx", TMX.format('<tileset firstgid="1" source="../out"/>')),
        ("a.tmx", TMX.format('<tileset firstgid="1" source="..\\out"/>')),
        ("a.tmx", TMX.format('<tileset firstgid="1" source="link"/>')),
        ("a.tmx", TEMPLATED.format("../out")),
        ("a.tmx", TEMPLATED.format("inner.tx")),
        ("a.tmj", json.dumps({"tilesets": [{"source": "../out"}]})),
        ("a.geojson", json.dumps({"tilewidth": 8, "tilesets": [{"source": "../out"}]})),
        ("a.ldtk", json.dumps({"worlds": [{"levels": [{"externalRelPath": "../out"}]}]})),
        ("a.yaml", ROS.format("../out")),
    ],
)
def test_a_map_cannot_lead_to_a_file_outside(studio, name, text):
    (studio.folder / "link").symlink_to(studio.write("../out", "secret"))
    studio.write("inner.tx", '<template><tileset firstgid="1" source="../out"/><object/></template>')
    studio.write(name, text)
    assert "outside the studio's folder" in studio.error_of("map/analysis", name=name)


def test_a_map_is_read_again_when_a_file_that_it_needs_changes(studio):
    studio.write("a.yaml", ROS.format("floor.png"))
    for side in (20, 40):
        ImageOps.expand(Image.new("L", (side, side), 255), 2).save(studio.folder / "floor.png")
        assert studio.ask("map/analysis", name="a.yaml")["counts"]["Floor area"] == pytest.approx(
            (side / 20) ** 2
        )
