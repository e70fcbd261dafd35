import json
import os
from hashlib import sha256

import pytest
import shapely
from PIL import Image, ImageOps

import fieldcraft as fc
from fieldcraft.studio.maps.messages import MAX_EDITS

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
    versions = set()
    for side in (20, 40):
        ImageOps.expand(Image.new("L", (side, side), 255), 2).save(studio.folder / "floor.png")
        assert studio.ask("map/analysis", name="a.yaml")["counts"]["Floor area"] == pytest.approx(
            (side / 20) ** 2
        )
        versions.add(studio.ask("map/status", name="a.yaml")["version"])
    assert len(versions) == 2


def test_a_map_is_read_again_when_its_file_keeps_its_size_and_time(studio, hall):
    before = hall.stat()
    studio.ask("map/analysis", name="hall.txt")
    hall.write_text(f"#{HALL[1:]}")
    os.utime(hall, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert studio.ask("map/analysis", name="hall.txt")["counts"]["Floor area"] == 1799


POINT = '{"type": "Point", "coordinates": [3, 3]}'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"role": "floor"', '"role": "floor", "author": "me"'),
        ('"format": 1', '"format": 1, "licence": "CC0"'),
        ('"features"', '"title": "Hall", "features"'),
        ("[\n", '[{"type": "Feature", "properties": {"todo": "more cover"}, "geometry": null},\n'),
        ("[\n", f'[{{"type": "Feature", "properties": {{"role": "cover"}}, "geometry": {POINT}}},\n'),
        (".0]", ".0, 2.5]"),
    ],
    ids=["property", "header", "member", "feature", "analysis", "heights"],
)
def test_a_file_with_more_than_the_studio_writes_is_not_replaced(studio, old, new):
    studio.ask("map/save", name="mine.geojson", map={"name": "hall.txt"}, stamp=None)
    path = studio.folder / "mine.geojson"
    opening, features = path.read_text().split('"y_up"')
    if old in opening and old != ".0]":
        opening = opening.replace(old, new)
    path.write_text(text := f'{opening}"y_up"{features.replace(old, new)}')
    save = {"name": "mine.geojson", "map": {"name": "mine.geojson", "edits": [PILLAR]}}
    assert "would lose" in studio.error_of("map/save", **save, stamp=sha256(path.read_bytes()).hexdigest())
    assert (path.read_text(), studio.ask("map/open", name="mine.geojson")) == (text, None)


def test_saving_in_place_keeps_the_maps_name_and_never_drops_a_marker(studio):
    markers = [fc.Marker(shapely.Point(x, 5), f"base {x}") for x in (5, 30, 55)]
    level = fc.Level.from_shape(shapely.box(0, 0, 60, 30), markers=markers, name="The Great Hall")
    fc.save_map(level, path := studio.folder / "mine.geojson")
    stamp = studio.ask("map/open", name=path.name)
    stamp = studio.ask("map/save", name=path.name, map={"name": path.name, "edits": [PILLAR]}, stamp=stamp)
    assert fc.load_map(path).name == "The Great Hall"
    placed = EDITED | {"name": path.name}
    assert "the marker 'base 5'" in studio.error_of("map/save", name=path.name, map=placed, stamp=stamp)


def test_a_version_outlives_its_file_and_the_studio(studio, studio_for, hall):
    version = studio.ask("map/status", name="hall.txt")["version"]
    hall.unlink()
    restarted = studio_for(None, studio.folder)
    restarted.ask("map/save", name="mine.geojson", map=EDITED | {"version": version}, stamp=None)
    assert fc.load_map(studio.folder / "mine.geojson").floor.area == 1750
    assert restarted.ask("map/status", name="hall.txt", version="0")["lostVersion"] == "0"
    assert "changed on disk" in restarted.error_of("map/analysis", name="mine.geojson", version="0")


def test_an_edit_that_cannot_be_made_is_left_out_and_blocks_nothing(studio):
    in_pillar = {"kind": "place", "pieces": [["flag", [22, 15]]]}
    nothing = {"kind": "place", "pieces": []}
    edits = [PILLAR, in_pillar, *[nothing] * (MAX_EDITS - 1)]
    analysis = studio.ask("map/analysis", name="hall.txt", edits=edits)
    assert (analysis["counts"]["Floor area"], [*dict(analysis["refused"])]) == (1750, [1, MAX_EDITS])


def test_two_flags_shows_the_neutral_flag_only_while_it_is_in_the_way(studio):
    def pieces(flag):
        draft = {"name": "hall.txt", "edits": [{"kind": "place", "pieces": [*PLACES[:2], ["flag", flag]]}]}
        layout = studio.ask("map/markers", game="ctf", map=draft, settings={"mode": "two_flags"})
        return [piece["word"] for piece in layout["markers"]]

    assert (pieces([6.5, 5.5]), pieces([30.5, 4.5])) == (["base", "base", "flag"], ["base", "base"])


def test_a_blank_map_of_the_least_size_can_be_played_and_replaces_no_file(studio):
    studio.ask("map/new", name="new.geojson", width=16, height=16)
    assert studio.ask("map/markers", game="ctf", map={"name": "new.geojson"})["warnings"] == []
    assert "exists" in studio.error_of("map/new", name="new.geojson", width=20, height=20)
    assert "width" in studio.error_of("map/new", name="other.geojson", width=15, height=20)
