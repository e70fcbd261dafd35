import json

import pytest
import shapely
from shapely import box
from shapely.geometry import mapping

import fieldcraft as fc
from fieldcraft.maps.file_formats.geojson import ANALYSIS_ROLES, make_feature, write_geojson

from support import SAMPLES

YARD = SAMPLES / "maps" / "yard.geojson"


def test_a_file_of_format_1_still_reads():
    level = fc.load_map(YARD)
    assert level.floor.equals(box(0, 0, 20, 10) - box(8, 4, 12, 6.5))
    assert (level.name, level.bounds, level.cell_size, level.y_up) == ("yard", (-1, -1, 21, 11), None, True)
    assert [(region.geometry.bounds, region.cost) for region in level.costs] == [((8, 0, 12, 4), 2.5)]
    assert level.markers == (fc.Marker(shapely.Point(2, 5), "gate", "Door", 7, {"locked": True}),)


@pytest.mark.parametrize("source", [YARD, SAMPLES / "maps" / "hall.tmx", "marsh", "caves:3"], ids=str)
def test_a_level_reads_back_the_same_even_with_its_analysis(write_file, source):
    level = fc.load_map(source)
    extra = [make_feature(box(-9, -9, 99, 99), role=role) for role in ANALYSIS_ROLES]
    again = fc.load_map(write_file("copy.geojson", write_geojson(level, extra)))
    assert again.floor.equals(level.floor)
    for name in ("name", "bounds", "cell_size", "y_up"):
        assert getattr(again, name) == getattr(level, name)
    for one, other in zip((*again.markers, *again.costs), (*level.markers, *level.costs), strict=True):
        assert one.geometry.equals(other.geometry)
        assert vars(one) | {"geometry": None} == vars(other) | {"geometry": None}


@pytest.mark.parametrize("clockwise", [False, True])
def test_a_bare_polygon_of_either_winding_is_a_floor(write_file, clockwise):
    ring = shapely.orient_polygons(box(0, 0, 4, 4) - box(1, 1, 2, 2), exterior_cw=clockwise)
    assert fc.load_map(write_file("ring.json", mapping(ring))).floor.area == 15


def test_other_tools_flat_properties_reach_the_marker(write_file):
    features = [make_feature(box(0, 0, 4, 4)), make_feature(shapely.Point(1, 1), name="inn", beds=3)]
    [marker] = fc.load_map(
        write_file("town.geojson", {"type": "FeatureCollection", "features": features})
    ).markers
    assert (marker.name, marker.properties) == ("inn", {"beds": 3})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"wall"', '"wal"', "Feature 2: There is no role 'wal'. Did you mean 'wall'?"),
        ('"format": 1', '"format": 2', "Upgrade"),
        ("2.5", '"slow"', "Feature 3: Its 'cost' must be a number"),
        ("[2, 5]", "[2, NaN]", "finite"),
        ("[2, 5]", "[2]", "malformed"),
        ('"marker"', '"floor"', "must be a polygon"),
        ('"floor"', '"wall"', "no floor"),
        ("2.5", "2,5", ":4: This is not valid JSON"),
        ("\n]}", "", "cut short"),
        ("FeatureCollection", "Topology", "not GeoJSON"),
    ],
)
def test_an_error_says_what_is_wrong_with_the_file(write_file, load_error, old, new, message):
    assert message in load_error(write_file("yard.geojson", YARD.read_text().replace(old, new)))


def test_outer_rings_are_written_anticlockwise_as_the_standard_asks():
    document = json.loads(write_geojson(fc.Level.from_shape(box(0, 0, 1, 1, ccw=False))))
    assert shapely.LinearRing(document["features"][0]["geometry"]["coordinates"][0]).is_ccw


@pytest.mark.parametrize(
    ("bounds", "members"),
    [
        ((0, 0, 0.4, 0.4), {}),
        ((10, 60, 30, 80), {}),
        ((500, 9, 500.1, 9.1), {}),
        ((9, 9, 9.1, 9.1), {"fieldcraft": {}}),
    ],
)
def test_a_small_planar_map_is_not_taken_for_degrees(write_file, bounds, members):
    assert len(fc.load_map(write_file("a.geojson", mapping(box(*bounds)) | members)).notes) == 1
