import warnings

import pytest

import fieldcraft as fc

from support import real_file

NEED_NO_OPTIONS = {
    "cotton_town.tmx",
    "taba_town.tmx",
    "multiple_layers_with_colliders.tmx",
    "Typical_TopDown_example.ldtk",
    "Polygons.dia",
    "Monza_map.yaml",
    "depot.yaml",
    "tb3_sandbox.yaml",
}


def test_every_real_map_loads_and_saves_or_is_refused_with_the_option_that_helps(tmp_path):
    patterns = ("*.tmx", "map.json", "*.ldtk", "*.dia", "*.yaml")
    loaded, refusals = set(), []
    for path in (path for pattern in patterns for path in real_file("").rglob(pattern)):
        try:
            with warnings.catch_warnings(action="ignore", category=fc.InputWarning):
                level = fc.load_map(path)
        except fc.InputError as error:
            refusals.append(str(error))
            continue
        fc.save_map(level, tmp_path / "copy.geojson")
        again = fc.load_map(tmp_path / "copy.geojson")
        assert level.floor.is_valid
        assert again.floor.equals(level.floor)
        assert (again.cell_size, len(again.markers)) == (level.cell_size, len(level.markers))
        loaded.add(path.name)
    assert loaded >= NEED_NO_OPTIONS
    assert all("--walls" in message or "--level" in message for message in refusals)


def test_an_unknown_kind_of_file_is_refused_with_the_known_ones(write, refusal):
    assert ".tmx" in refusal(write("level.bsp", "IBSP"))


def test_a_misspelt_name_gets_its_neighbour(write, refusal):
    assert "dungeon.tmx'?" in refusal(write("dungeon.tmx", "").with_name("dungon.tmx"))


@pytest.mark.parametrize("name", ["", "x" * 5000, "a\0b.tmx", "no/such/folder.tmx"], ids=len)
def test_a_name_that_is_no_file_is_refused(name):
    with pytest.raises(fc.InputError):
        fc.load_map(name)


def test_a_tileset_is_told_from_a_map(write, refusal):
    assert "a Tiled tileset, not a map" in refusal(write("stone.json", {"tilewidth": 8, "tilecount": 4}))
