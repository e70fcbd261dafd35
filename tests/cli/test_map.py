import json

import pytest

import fieldcraft as fc

from support import ROOT, SAMPLES

HALL = SAMPLES / "maps" / "hall.tmx"


def test_a_generated_map_is_written_in_each_format_asked_for(run, tmp_path):
    paths = [tmp_path / name for name in ("cave.geojson", "cave.png")]
    status, _, err = run("map", "caves:7", "--out", paths[0], "--out", paths[1])
    assert status == 0
    assert "cave.png loses the markers" in err
    assert all(fc.load_map(path).floor.equals(fc.generate_map("caves", seed=7).floor) for path in paths)


def test_without_out_it_shows_how_the_map_was_read(run):
    out = run("map", HALL).out
    assert "Floor of area 3,072 in 2 pieces; 2 markers." in out
    assert "Walls: layer 'Walls'." in out


def test_the_flags_choose_as_load_map_does(run):
    facts = json.loads(
        run(
            "map", HALL, "--walls", "Walls", "--walls", "3", "--floor", "Ground", "--inside", "70,8", "--json"
        ).out
    )
    assert (facts["walkable_area"], facts["components"]) == (4 * 16 * 16, 1)


@pytest.mark.parametrize(
    "command", [["map"], ["match", "rusher", "rusher", "--map"], ["compare", "rusher", "guard", "--map"]]
)
@pytest.mark.parametrize(
    "flag", ["--walls", "--floor", "--inside", "--level", "--heightmap", "--see-through"]
)
def test_every_command_hands_every_flag_to_the_reader(run, command, flag):
    status, out, err = run(*command, HALL, flag, "77")
    assert (status, out) == (2, "")
    assert f"hall.tmx: {flag}" in err


def test_see_through_ground_is_reported_and_its_flag_is_spelt_with_a_hyphen(run):
    assert "See-through ground of area 512." in run("map", HALL, "--see-through", "Mud").out
    assert "--see-through says" in run("compare", "rusher", "guard", "--see-through", "Mud").err


def test_every_level_that_is_named_is_loaded(run):
    project = ROOT / "tests" / "maps" / "misread" / "ldtk-one-depth" / "map.ldtk"
    assert "area 2,560 in 1 piece" in run("map", project, "--level", "West", "--level", "East").out


def test_a_flag_without_a_map_is_refused(run):
    status, _, err = run("compare", "rusher", "guard", "--generate", "2", "--walls", "rock")
    assert status == 2
    assert "Name one with --map" in err


@pytest.mark.parametrize("command", ["map", "analyze"])
@pytest.mark.parametrize("name", ["a.yaml", "a.tmx", "a.tmj"])
def test_a_picture_that_a_map_names_is_never_written_over(run, tmp_path, command, name):
    tiles = {"width": 2, "height": 1, "tilewidth": 8, "tileheight": 8}
    layer = {"type": "tilelayer", "name": "Walls", "width": 2, "height": 1, "data": [1, 0]}
    files = {
        "a.yaml": "image: a.png\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.1",
        "a.tmx": '<map width="2" height="1" tilewidth="8" tileheight="8">'
        '<tileset firstgid="1" source="a.tsx"/>'
        '<layer name="Walls" width="2" height="1"><data encoding="csv">1,0</data></layer></map>',
        "a.tsx": '<tileset name="a" tilewidth="8" tileheight="8"><image source="a.png"/></tileset>',
        "a.tmj": json.dumps(tiles | {"layers": [layer], "tilesets": [{"firstgid": 1, "image": "a.png"}]}),
    }
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    fc.save_map(fc.Level.from_grid([[True, False]]), picture := tmp_path / "a.png")
    before = picture.read_bytes()
    assert "a part of the map" in run(command, tmp_path / name, "--out", picture).err
    assert picture.read_bytes() == before

    (other := tmp_path / "a.geojson").touch()
    assert run(command, tmp_path / name, "--out", other).status == 0


def test_a_map_is_never_converted_onto_itself(run, tmp_path):
    (path := tmp_path / "room.txt").write_text("T.")
    assert run("map", path, "--out", path).status == 2
    assert path.read_text() == "T."
