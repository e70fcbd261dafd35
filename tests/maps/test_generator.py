import pytest
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.standard_kinds import STANDARD_KINDS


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
