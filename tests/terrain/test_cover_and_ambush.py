import numpy as np
import pytest
import shapely

import fieldcraft as fc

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
