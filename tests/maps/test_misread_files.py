"""Small files that each show one way in which a real file can be misread."""

from pathlib import Path

import pytest
import shapely

import fieldcraft as fc

FOLDER = Path(__file__).with_name("misread")


@pytest.mark.parametrize(
    ("name", "options", "area", "pieces", "note"),
    [
        ("art-layer-named-walls/map.tmx", {}, 23_552, 1, "Taken for art"),
        ("art-layer-named-walls/map.tmx", {"walls": ["default", "Walls"]}, 23_040, 2, "Walls: 'Walls'"),
        ("spawns-in-obstacle-layer/map.tmx", {}, 23_296, 1, "names: 'monster', 'hero'"),
        ("template-collision-shape/map.tmx", {}, 20_480, 2, "collision shapes"),
        ("class-default-solid/map.tmx", {}, 20_480, 2, "game.tiled-project"),
        ("sensor-shape/map.tmx", {}, 23_040, 1, "Sensors"),
        ("isometric/map.tmx", {}, 4096, 1, "Isometric"),
        ("ldtk-ladder-is-wall/map.ldtk", {}, 2816, 1, "Not walls: value 'ladder'"),
        ("ldtk-one-depth/map.ldtk", {"level": "depth=0"}, 2560, 1, "Levels: West, East."),
        ("ldtk-one-depth/map.ldtk", {"level": ["West", "East"]}, 2560, 1, "Levels: West, East."),
        ("hairline-seam/map.geojson", {}, 200, 1, "Walls"),
        ("pictures/ramp16_rgb_600.png", {"heightmap": 600}, 128 * 16, 1, "only the border"),
        ("ros/mask.yaml", {}, 2, 1, "occupied cells"),
        ("ros/alpha.yaml", {}, 2, 1, "unknown cells"),
        ("played-outside-the-walls/map.tmx", {}, 157_696, 2, "looks like the outside"),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:.*has no walls")
def test_the_floor_is_what_the_author_meant(name, options, area, pieces, note):
    level = fc.load_map(FOLDER / name, **options)
    assert (level.floor.area, shapely.get_num_geometries(level.floor)) == (pytest.approx(area), pieces)
    assert note in " ".join(level.notes)


@pytest.mark.parametrize("options", [{}, {"walls": "collides"}, {"see_through": "collides=true"}])
def test_a_property_that_chooses_the_walls_is_not_listed_as_ignored(options):
    notes = " ".join(fc.load_map(FOLDER / "note-contradicts/map.tmx", **options).notes)
    assert notes.count("collides") == 1


def test_a_picture_is_turned_as_its_orientation_says():
    assert fc.load_map(FOLDER / "pictures/exif6.png").bounds == (0, 0, 40, 80)


def test_longitude_and_latitude_earn_a_warning_with_the_utm_zone():
    with pytest.warns(fc.InputWarning, match="taken as planar.*EPSG:32632"):  # Oslo is in zone 32 north
        fc.load_map(FOLDER / "longitude/map.geojson")
