import json
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image, ImageColor

import fieldcraft as fc
from fieldcraft.maps.drawing import FLOOR, SEE_THROUGH
from fieldcraft.terrain.export.picture import LAYERS

from support import grid, tiled, two_rooms


@pytest.fixture(scope="module")
def terrain():
    return fc.analyze(tiled(two_rooms(door=4) | shapely.box(8, 20, 10, 40)))


def test_geojson_holds_every_feature_and_reads_back_as_the_level(terrain, tmp_path):
    terrain.save(tmp_path / "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    lists = {
        "region": "regions",
        "chokepoint": "chokepoints",
        "dead_end": "dead_ends",
        "junction": "junctions",
    }
    lists |= {"cover": "cover_spots", "ambush": "ambush_spots"}
    roles = Counter(feature["properties"]["role"] for feature in features)
    assert all(roles[role] == len(getattr(terrain, name)) for role, name in lists.items())
    lines = [feature for feature in features if feature["properties"]["role"] == "skeleton"]
    assert sum(len(line["properties"]["width"]) - 1 for line in lines) == len(terrain.skeleton)
    assert fc.load_map(tmp_path / "out.geojson").floor.equals(terrain.level.floor)


def test_geojson_lists_the_major_features_first_and_keeps_their_indices(tmp_path):
    terrain = fc.analyze("caves:1")
    terrain.save(tmp_path / "out.geojson")
    facts = [each["properties"] for each in json.loads((tmp_path / "out.geojson").read_text())["features"]]
    for role in ("cover", "ambush", "chokepoint"):
        own = [fact for fact in facts if fact["role"] == role]
        flags = [fact["is_major"] for fact in own]
        assert flags == sorted(flags, reverse=True)
        assert flags[0]
    assert [fact["importance"] for fact in own] == [terrain.chokepoints[f["index"]].importance for f in own]


def test_see_through_ground_has_a_colour_of_its_own(tmp_path):
    level = replace(fc.Level.from_shape(two_rooms()), see_through=shapely.box(0, 20, 42, 30))
    fc.analyze(level).save(tmp_path / "out.png", show="skeleton")
    with Image.open(tmp_path / "out.png") as image:
        pixels = np.asarray(image.convert("RGB"))
    water, floor = (
        (pixels == ImageColor.getrgb(colour)).all(axis=2).sum() for colour in (SEE_THROUGH, FLOOR)
    )
    assert 0.5 < (water / 420) / (floor / level.floor.area) <= 1  # dots cover some of the water


def test_grids_hold_the_value_at_the_centre_of_each_cell(terrain, tmp_path):
    terrain.save(tmp_path / "out.npz", resolution=0.5)
    with np.load(tmp_path / "out.npz", allow_pickle=False) as grids:
        assert grids["walkable"].sum() == 4 * terrain.level.floor.area
        point = grids["origin"] + grids["resolution"] * np.array([50.5, 7.5])
        for name in ("clearance", "width", "curvature", "bend", "traffic", "exposure"):
            assert grids[name][7, 50] == pytest.approx(getattr(terrain, name)(point))
            assert np.array_equal(np.isfinite(grids[name]), grids["walkable"])
        assert grids["region"][7, 50] == terrain.region_at(point) == 1


def test_a_big_grid_has_exposure_exact_by_the_walls_and_close_in_the_open(terrain, tmp_path, monkeypatch):
    def export():
        terrain.save(tmp_path / "out.npz", show="clearance,exposure", resolution=0.25)
        with np.load(tmp_path / "out.npz") as grids:
            return grids["exposure"], grids["clearance"] < 1

    exact, is_by_wall = export()
    monkeypatch.setattr("fieldcraft.terrain.export.grids._EXACT_CELLS", int(4 * terrain.level.floor.area))
    sampled, _ = export()
    assert np.array_equal(np.isnan(sampled), np.isnan(exact))
    assert np.array_equal(sampled[is_by_wall], exact[is_by_wall])
    assert 0 < np.nanmax(np.abs(sampled - exact)) < 0.02


def test_the_heightmap_is_darker_where_walls_are_and_reads_back_as_the_floor(terrain, tmp_path):
    terrain.save(tmp_path / "out.heightmap.png")
    with Image.open(tmp_path / "out.heightmap.png") as image:
        assert image.getpixel((5, 5)) == 255 > image.getpixel((20, 3)) > image.getpixel((30, 35)) == 0
    assert fc.load_map(tmp_path / "out.heightmap.png").floor.equals(terrain.level.floor)


def test_the_faces_of_both_meshes_add_up_to_the_floor(terrain, tmp_path):
    terrain.save(tmp_path / "out.off")
    terrain.save(tmp_path / "out.obj")
    magic, (count, faces, _), *rows = map(str.split, (tmp_path / "out.off").read_text().splitlines())
    assert (magic, len(rows)) == (["OFF"], int(count) + int(faces))
    points = np.array(rows[: int(count)], float)
    rings = [points[list(map(int, row[1 : 1 + int(row[0])])), :2] for row in rows[int(count) :]]
    assert sum(shapely.Polygon(ring).area for ring in rings) == pytest.approx(terrain.level.floor.area)

    rows = list(map(str.split, (tmp_path / "out.obj").read_text().splitlines()))
    points, faces = (np.array([row[1:] for row in rows if row[0] == kind], float) for kind in "vf")
    assert shapely.union_all(shapely.polygons(points[faces.astype(int) - 1, :2])).equals(terrain.level.floor)


def test_the_picture_has_a_panel_or_a_key_for_all_that_is_shown(terrain, tmp_path):
    terrain.save(tmp_path / "out.svg")
    terrain.save(tmp_path / "all.svg", show=LAYERS)
    usual, everything = ((tmp_path / name).read_text() for name in ("out.svg", "all.svg"))
    assert all(word in usual for word in ("Width", "Regions (2)", "skeleton", "major chokepoint (1)"))
    assert all(
        word in everything and word not in usual for word in ("Exposure", "Traffic", "ambush", "dead end")
    )


@pytest.mark.parametrize("picture", [".", "." * 300, ".#. ### .#."])
def test_odd_levels_with_odd_names_are_drawn(picture, tmp_path):
    terrain = fc.analyze(grid(picture, name="<b>$x^$ -- 地図"))
    terrain.save(tmp_path / "out.svg", show=LAYERS)
    assert ElementTree.parse(tmp_path / "out.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("out.jpg", {}, "must end in"),
        ("missing/out.png", {}, "there is no folder"),
        ("out.png", {"show": "width,exposur"}, "Did you mean 'exposure'"),
        ("out.npz", {"resolution": 0}, "positive"),
        ("out.npz", {"resolution": 1e-9}, "over the limit"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(terrain, tmp_path, name, options, cause):
    with pytest.raises(fc.InputError, match=cause):
        terrain.save(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_an_agent_one_cell_wide_can_walk_on_every_floor_cell(tmp_path):
    cells = np.random.default_rng(0).random((20, 20)) > 0.3
    fc.analyze(fc.Level.from_grid(cells, cell_size=0.05), radius=0.025).save(tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as grids:
        assert np.array_equal(grids["walkable"], cells)
