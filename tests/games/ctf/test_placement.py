import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings

from support import grid, real_file

ROOM = np.ones((40, 80), bool)


def places(level, **settings):
    baked = bake(level, CtfSettings.parse(settings))
    return baked.grid.to_level(baked.landmarks)


@pytest.mark.parametrize("name", ["arena", "den312d", "den520d", "Berlin_0_256"])
def test_the_bases_are_about_equally_far_from_the_flag(name):
    terrain = fc.analyze(real_file(f"movingai/{name}.map"))
    one, other, flag = places(terrain.level)
    assert terrain.path(one, flag).length == pytest.approx(terrain.path(other, flag).length, rel=0.05)


def test_on_a_symmetric_level_each_base_is_the_image_of_the_other():
    one, other, flag = places(fc.Level.from_grid(ROOM))
    assert (one + other) / 2 == pytest.approx(flag)
    assert flag == pytest.approx((40, 20))


def test_markers_name_the_places_and_the_user_overrides_them():
    named = {"red_base": (5, 5), "BlueBase": (70, 30), "CTFFlag": (30, 10), "baseball": (9, 9)}
    level = fc.Level.from_grid(
        ROOM, markers=[fc.Marker(shapely.Point(at), name) for name, at in named.items()]
    )
    assert places(level).tolist() == [[5, 5], [70, 30], [30, 10]]
    assert places(level, flag=(44, 22))[2].tolist() == [44, 22]


@pytest.mark.parametrize("scale", [0.01, 32])
def test_the_levels_units_change_nothing(scale):
    level = fc.load_map("keep")
    scaled = level.transformed((scale, scale))
    assert places(scaled) == pytest.approx(places(level) * scale)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"flag": (-3, 2)}, "flag at -3,2 is not on the floor"),
        ({"bases": ((5, 5), (6, 5))}, "diameters apart"),
        ({"bot_size": 90}, "fits nowhere"),
        ({"team_size": 1000, "bot_size": 2}, "do not fit"),
    ],
)
def test_places_that_cannot_be_played_are_explained(settings, cause):
    with pytest.raises(fc.InputError, match=cause):
        places(fc.Level.from_grid(ROOM), **settings)


def test_bases_in_separate_rooms_are_refused():
    with pytest.raises(fc.InputError, match="cannot walk between"):
        places(grid("........#........ " * 8), bases=((2, 2), (14, 2)))


@pytest.mark.parametrize(
    ("name", "spots", "cause"),
    [
        ("base", [(5, 5)], "needs 2 and the map has 1"),
        ("flag", [(5, 5), (9, 9), (20, 9)], "needs 1 and the map has 3"),
        ("flag", [(70.5, 5)], "not on the floor"),
        ("base", [(5, 5), (75, 5)], "no way would lead"),
    ],
)
def test_markers_that_do_not_suit_the_game_are_ignored_with_a_warning(name, spots, cause):
    rooms = ROOM & (np.arange(80) != 70)
    level = fc.Level.from_grid(rooms, markers=[fc.Marker(shapely.Point(at), name) for at in spots])
    with pytest.warns(fc.InputWarning, match=cause):
        assert np.array_equal(places(level), places(fc.Level.from_grid(rooms)))


def test_a_good_flag_is_kept_when_the_bases_are_ignored():
    markers = [fc.Marker(shapely.Point(30, 10), "flag"), fc.Marker(shapely.Point(5, 5), "base")]
    with pytest.warns(fc.InputWarning, match="named 'base' are ignored"):
        assert places(fc.Level.from_grid(ROOM, markers=markers))[2].tolist() == [30, 10]


def test_a_hall_that_is_symmetric_only_across_its_width_is_played_along_its_length():
    hall = np.ones((10, 34), bool)
    hall[4:6, 0] = False
    one, other, _ = places(fc.Level.from_grid(hall))
    assert abs(one[0] - other[0]) > 20
