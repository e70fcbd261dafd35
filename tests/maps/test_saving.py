import numpy as np
import pytest
from PIL import Image

import fieldcraft as fc

from support import SAMPLES, grid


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
    level = fc.load_map(SAMPLES / "maps" / "hall.tmx", walls=["Mud", 3, "chest"], y_up=True)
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
