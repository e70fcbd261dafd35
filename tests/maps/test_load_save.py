import warnings

import numpy as np
import pytest
import shapely
from PIL import Image
from shapely import box

import fieldcraft as fc
from fieldcraft.maps.load_save import BUNDLED_MAPS

from support import SAMPLES, grid, real_file

HALL = SAMPLES / "maps" / "hall.tmx"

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


def test_an_unknown_kind_of_file_is_refused_with_the_known_ones(write_file, load_error):
    assert ".tmx" in load_error(write_file("level.bsp", "IBSP"))


def test_a_misspelt_name_gets_a_suggestion(write_file, load_error):
    assert "dungeon.tmx'?" in load_error(write_file("dungeon.tmx", "").with_name("dungon.tmx"))


@pytest.mark.parametrize("name", ["", "x" * 5000, "a\0b.tmx", "no/such/folder.tmx"], ids=len)
def test_a_name_that_is_no_file_is_refused(name):
    with pytest.raises(fc.InputError):
        fc.load_map(name)


def test_a_tileset_is_told_from_a_map(write_file, load_error):
    assert "a Tiled tileset, not a map" in load_error(
        write_file("stone.json", {"tilewidth": 8, "tilecount": 4})
    )


@pytest.mark.parametrize("inside", ["chest", "2", 2])
def test_markers_go_with_the_pieces_that_are_left_out(inside):
    assert [marker.name for marker in fc.load_map(HALL, inside=inside).markers] == ["chest"]


def test_inside_is_in_the_coordinates_asked_for():
    level = fc.load_map(HALL, units="cells", y_up=True, inside=(1, 1))
    assert level.floor.equals(box(0, 0, 2, 3))
    assert (level.cell_size, level.y_up, level.markers[0].geometry) == (1, True, shapely.Point(0.5, 2.5))


def test_drawn_geometry_has_no_cells_to_measure_in(load_error):
    assert "no cells" in load_error("marsh", units="cells")


@pytest.mark.parametrize("name", BUNDLED_MAPS)
def test_a_bundled_map_loads_in_one_piece(name):
    assert fc.load_map(name).floor.geom_type == "Polygon"


@pytest.mark.parametrize("suffix", [".txt", ".map", ".png", ".geojson"])
def test_a_grid_reads_back_the_same_floor(tmp_path, suffix):
    level = fc.Level.from_grid(np.random.default_rng(1).random((40, 51)) < 0.6)
    fc.save_map(level, tmp_path / f"map{suffix}")
    again = fc.load_map(tmp_path / f"map{suffix}")
    assert again.floor.equals(level.floor)
    assert (again.bounds, again.cell_size) == (level.bounds, 1)


def test_the_files_are_what_other_tools_expect(tmp_path):
    for name in ("map.map", "map.png"):
        fc.save_map(grid("#.. ..#"), tmp_path / name)
    assert (tmp_path / "map.map").read_text() == "type octile\nheight 2\nwidth 3\nmap\n@..\n..@\n"
    with Image.open(tmp_path / "map.png") as picture:
        assert np.asarray(picture.convert("L")).tolist() == [[0, 255, 255], [255, 255, 0]]


def test_a_warning_says_what_a_grid_file_loses(tmp_path):
    level = fc.load_map(HALL, walls=["Mud", 3, "chest"], y_up=True)
    with pytest.warns(fc.InputWarning, match="off the grid.*coordinates.*markers"):
        fc.save_map(level, tmp_path / "hall.txt")
    assert (tmp_path / "hall.txt").read_text().split()[1:] == ["##...", "...#."]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.png", "drawn geometry"), ("a.tmx", "End the name"), ("no/a.geojson", "Cannot write")],
)
def test_what_cannot_be_saved_is_refused_and_leaves_nothing(tmp_path, name, message):
    with pytest.raises(fc.InputError, match=message):
        fc.save_map(fc.load_map("marsh"), tmp_path / name)
    assert not list(tmp_path.iterdir())
