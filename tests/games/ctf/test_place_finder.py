from itertools import islice

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.games.ctf.baking import LevelBaker
from fieldcraft.games.ctf.place_finder import PlaceFinder
from fieldcraft.games.ctf.settings import CtfSettings

KEEP = fc.load_map("keep")


@pytest.mark.parametrize(("keep_bases", "keep_flag"), [(False, False), (True, False), (False, True)])
def test_alternatives_differ_keep_what_is_given_and_make_a_like_match(keep_bases, keep_flag):
    baker, terrain = LevelBaker(KEEP, CtfSettings()), fc.analyze(KEEP)
    area, first = baker.area, baker.landmarks
    finder = PlaceFinder(area.grid, area.standable, area.diameter, baker.solver)
    others = list(islice(finder.alternatives(first, keep_bases=keep_bases, keep_flag=keep_flag), 12))
    assert len(others) >= 5
    assert len({frozenset(map(tuple, places)) for places in [first, *others]}) == len(others) + 1

    first_walk = terrain.path(*area.grid.to_level(first[1:])).length
    is_kept = np.array([keep_bases, keep_bases, keep_flag])
    for places in others:
        assert np.array_equal(places[is_kept], first[is_kept])
        one, other, flag = area.grid.to_level(places)
        walk = terrain.path(one, flag).length
        assert terrain.path(other, flag).length == pytest.approx(walk, rel=0.15 if keep_bases else 0.07)
        assert walk > 0.45 * first_walk
        assert terrain.path(one, other).length > 1.3 * walk
