import hashlib

import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.standard_kinds import STANDARD_KINDS
from fieldcraft.maps.varied_kinds import VARIED_KINDS

# A name is permanent: stored runs and published results refer to it. Never update these.
DIGESTS = {
    "rooms:7": "5c67e02f4ca8",
    "caves:7": "8cd2a66a9ab1",
    "arena:7": "563811f7641e",
    "winding:7": "27cc26227408",
    "town:0": "befda7519992",
    "town:15": "939cf85b4281",
    "town:12": "36a6222c1b42",
    "dungeon:4": "c59a014604ee",
    "dungeon:16": "5a9309efb2bf",
    "field:2": "02c20b5e22d6",
    "field:11": "d68707cff448",
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", STANDARD_KINDS)
def test_a_generated_map_is_connected_and_point_symmetric_with_more_than_one_route(kind, seed):
    level = fc.generate_map(kind, seed=seed)
    centre = (level.bounds[2] / 2, level.bounds[3] / 2)
    assert level.floor.geom_type == "Polygon"
    assert level.floor.interiors
    assert level.floor.equals(affinity.scale(level.floor, -1, -1, origin=centre))
    assert [marker.name for marker in level.markers] == ["base", "base", "flag"]
    assert all(level.floor.contains(marker.geometry.buffer(2)) for marker in level.markers)


@pytest.mark.parametrize("kind", STANDARD_KINDS)
def test_a_name_always_means_the_same_map_and_another_seed_another(kind):
    assert fc.load_map(f"{kind}:7").floor == fc.generate_map(kind, seed=7).floor
    assert not fc.load_map(f"{kind}:7").floor.equals(fc.load_map(f"{kind}:8").floor)


def test_a_misspelt_or_seedless_name_gets_a_hint(load_error):
    assert "Did you mean 'caves'?" in load_error("cave:1")
    assert "caves:1" in load_error("caves")
    assert "Did you mean 'lanes'?" in load_error("lane")


@pytest.mark.parametrize("name", DIGESTS)
def test_a_name_keeps_its_cells_and_markers(name):
    level = fc.load_map(name)
    y, x = np.mgrid[: int(level.bounds[3]), : int(level.bounds[2])] + 0.5
    cells = shapely.contains_xy(level.floor, x, y).tolist()
    text = repr((cells, [marker.geometry.coords[0] for marker in level.markers]))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == DIGESTS[name]


@pytest.mark.parametrize("kind", VARIED_KINDS)
def test_varied_maps_are_connected_and_symmetric_and_differ_widely(kind):
    measures = []
    for seed in range(40):
        level = fc.generate_map(kind, seed=seed)
        one, other, flag = (marker.geometry for marker in level.markers)
        assert level.floor.geom_type == "Polygon"
        assert level.floor.equals(affinity.scale(level.floor, -1, -1, origin=flag))
        assert other.equals(affinity.scale(one, -1, -1, origin=flag))
        assert all(level.floor.contains(place.buffer(2)) for place in (one, flag))
        assert one.distance(other) >= 20
        measures.append((level.floor.area, one.distance(other), level.floor.area / level.floor.length))
    assert (np.max(measures, axis=0) / np.min(measures, axis=0) > (6, 3, 1.5)).all()


def test_the_name_varied_takes_each_kind_in_turn():
    levels = [fc.load_map(f"varied:{seed}") for seed in range(4)]
    assert [level.name for level in levels] == ["town:0", "dungeon:1", "field:2", "town:3"]
    assert all(level.floor == fc.load_map(level.name).floor for level in levels)
