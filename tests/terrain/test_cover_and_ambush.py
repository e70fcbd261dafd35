from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist, pdist

import fieldcraft as fc
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.pipeline import Pipeline

from support import two_rooms

STREET = shapely.box(0, 0, 120, 10)
ALCOVE = shapely.box(58, 10, 61, 16)
FAR_NOOK = shapely.box(3, 10, 6, 16)


@pytest.mark.parametrize(
    "floor", [STREET, shapely.Point(0, 0).buffer(9), STREET | shapely.box(50, 11, 56, 17)]
)
def test_a_convex_room_has_no_cover(floor):
    terrain = fc.analyze(fc.Level.from_shape(floor))
    assert (terrain.cover_spots, terrain.ambush_spots) == ((), ())


def test_both_alcoves_are_cover_and_the_one_by_the_busy_middle_is_the_best_ambush():
    terrain = fc.analyze(fc.Level.from_shape(STREET | ALCOVE | FAR_NOOK))

    def alcoves(spots):
        return [
            [shape.contains(shapely.Point(spot.position)) for shape in (ALCOVE, FAR_NOOK)] for spot in spots
        ]

    assert sorted(alcoves(terrain.cover_spots)) == [[False, True], [True, False]]
    assert alcoves(terrain.ambush_spots)[0] == [True, False]
    spot = terrain.ambush_spots[0]
    assert spot.exposure == pytest.approx(terrain.exposure(spot.position))
    assert spot.traffic == pytest.approx(0.5, abs=0.06)


def test_spots_are_only_where_the_agent_fits():
    level = fc.Level.from_shape(STREET | ALCOVE | two_rooms())
    assert any(ALCOVE.contains(shapely.Point(spot.position)) for spot in fc.analyze(level).cover_spots)
    terrain = fc.analyze(level, radius=2)
    assert terrain.cover_spots
    assert (
        terrain.clearance(np.reshape([spot.position for spot in terrain.cover_spots], (-1, 2))) >= 2
    ).all()


@pytest.mark.parametrize("kind", ["cover_spots", "ambush_spots"])
def test_spots_are_ranked_and_the_major_ones_are_few_and_far_apart(kind):
    terrain = fc.analyze("caves:1")
    spots = getattr(terrain, kind)
    importance = [spot.importance for spot in spots]
    assert importance == sorted(importance, reverse=True)
    assert 0 < importance[-1] < importance[0] <= 1
    major = [spot.position for spot in spots if spot.is_major]
    assert spots[0].is_major
    assert 2 <= len(major) <= len(spots) / 2
    assert pdist(major).min() > 2 * pdist([spot.position for spot in spots]).min()


def test_a_symmetric_level_has_symmetric_cover():
    terrain = fc.analyze("rooms:1")
    places = np.array([spot.position for spot in terrain.cover_spots])
    assert cdist(places, terrain.level.bounds[2:] - places).min(axis=1).max() < 1e-6


def test_an_alcove_that_is_open_to_view_across_water_is_no_cover():
    water = shapely.box(0, 10, 120, 16) - ALCOVE
    level = replace(fc.Level.from_shape(STREET | ALCOVE | shapely.box(3, -6, 6, 0)), see_through=water)
    pipeline = Pipeline(level, 0.0)
    pipeline.navigation.sight_space = FreeSpace(fc.Level.from_shape(level.sight_area), 0.0)
    [spot] = pipeline.spots["cover"]
    assert spot.position[1] < 0
    assert all(level.floor.contains(shapely.Point(spot.position)) for spot in pipeline.spots["ambush"])
