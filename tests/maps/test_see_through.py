"""Ground that blocks walking but not sight, through every reader and writer."""

import json

import numpy as np
import pytest
from PIL import Image
from shapely import Point, box

import fieldcraft as fc
from fieldcraft.maps.file_formats.geojson import make_feature

from support import SAMPLES, real_file

HALL = SAMPLES / "maps" / "hall.tmx"


def test_a_character_is_see_through_only_when_it_is_selected(write_file):
    path = write_file("pond.txt", ".W#\n...")
    assert fc.load_map(path).see_through.is_empty
    level = fc.load_map(path, see_through="W")
    assert level.floor.equals(fc.load_map(path).floor)
    assert level.see_through.equals(box(1, 0, 2, 1))
    assert level.notes[:2] == ("Walls: '#'.", "See-through: 'W'.")
    converted = fc.load_map(HALL, see_through="Mud", units="cells", y_up=True)
    assert converted.see_through.equals(box(0, 1, 2, 2))


def test_a_colour_can_be_see_through(tmp_path):
    Image.fromarray(np.array([[(255, 255, 255), (0, 255, 255)]], np.uint8)).save(tmp_path / "pond.png")
    level = fc.load_map(tmp_path / "pond.png", see_through="cyan")
    assert (level.floor.bounds, level.see_through.bounds) == ((0, 0, 1, 1), (1, 0, 2, 1))


@pytest.mark.parametrize(
    ("name", "selector"),
    [
        ("ros/tb3_sandbox.yaml", "unknown"),
        ("ldtk/AutoLayers_1_basic.ldtk", "walls"),
        ("dia/Polygons.dia", "Polygon"),
    ],
)
def test_see_through_ground_is_chosen_as_walls_are(name, selector):
    walled = fc.load_map(real_file(name), walls=["default", selector])
    level = fc.load_map(real_file(name), see_through=selector)
    assert level.floor.equals(walled.floor)
    as_walls = box(*level.bounds) - fc.load_map(real_file(name), walls=selector).floor
    assert (level.see_through ^ as_walls).area == pytest.approx(0, abs=1e-6)


def test_geojson_keeps_see_through_ground_and_a_grid_warns_that_it_does_not(tmp_path):
    level = fc.Level.from_grid([[1, 1, 0]], see_through=[[0, 1, 0]])
    fc.save_map(level, tmp_path / "pond.geojson")
    again = fc.load_map(tmp_path / "pond.geojson")
    assert (again.floor.bounds, again.see_through.bounds) == ((0, 0, 1, 1), (1, 0, 2, 1))
    with pytest.warns(fc.InputWarning, match="loses the see-through ground"):
        fc.save_map(level, tmp_path / "pond.txt")


def test_in_geojson_a_wall_covers_see_through_ground_which_covers_floor(write_file):
    roles = {"floor": box(0, 0, 4, 1), "see_through": box(2, 0, 6, 1), "wall": box(5, 0, 6, 1)}
    features = [make_feature(shape, role=role) for role, shape in roles.items()]
    level = fc.load_map(write_file("a.json", json.dumps({"type": "FeatureCollection", "features": features})))
    assert level.floor.equals(box(0, 0, 2, 1))
    assert level.see_through.equals(box(2, 0, 5, 1))
    assert level.bounds == (0, 0, 5, 1)


def test_bad_see_through_ground_is_refused(load_error):
    assert "--see-through 'Lake' matches nothing" in load_error(HALL, see_through="Lake")
    assert "--see-through does not apply" in load_error("marsh", see_through="Lake")
    with pytest.raises(fc.InputError, match="the grid's shape"):
        fc.Level.from_grid([[1, 1]], see_through=[[1]])
    for shape, message in ((Point(0, 0), "with an area"), (box(0, 0, 2, 2), "no floor"), ([], "shapely")):
        with pytest.raises(fc.InputError, match=message):
            fc.Level.from_shape(box(0, 0, 1, 1), see_through=shape)
