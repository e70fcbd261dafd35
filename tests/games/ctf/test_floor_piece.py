import re
import warnings

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings

from support import real_file

ROOM = shapely.box(9, 7, 21, 15)
IN_THE_ROOM = [(10.6, 10.6), (18.7, 8.1), (18.7, 13.7)]


def markers_at(*spots):
    return [fc.Marker(shapely.Point(spot), "chest") for spot in spots]


def walled_room(*spots):
    """A ring of walls on an unpainted canvas, which leaves more floor outside than inside."""
    cells = np.ones((22, 30), bool)
    cells[6:16, 8:22] = False
    cells[7:15, 9:21] = True
    return fc.Level.from_grid(cells, markers=markers_at(*spots))


def two_halls(wall, *spots):
    """A hall that is 60 by 10, which a wall parts at x = `wall`."""
    return fc.Level.from_grid(np.tile(np.arange(60) != wall, (10, 1)), markers=markers_at(*spots))


def places(level, **settings):
    baked = bake(level, CtfSettings.parse(settings))
    return shapely.MultiPoint(baked.grid.to_level(baked.landmarks))


@pytest.mark.parametrize("settings", [{}, {"bot_size": 0.5}])
def test_the_match_is_played_where_the_markers_are_and_that_is_said(settings):
    with pytest.warns(fc.InputWarning, match=r"most markers \(3 of 5\), and not on the largest"):
        assert ROOM.contains(places(walled_room(*IN_THE_ROOM, (2, 2), (8.5, 6.5)), **settings))


def test_bots_are_sized_for_the_piece_that_they_play_on():
    room, field = shapely.box(0, 0, 30, 20), shapely.box(40, 0, 240, 100)
    with pytest.warns(fc.InputWarning, match="most markers"):
        both = bake(fc.Level.from_shape(room | field, markers=markers_at((5, 5))), CtfSettings())
    alone = bake(fc.Level.from_shape(room), CtfSettings())
    sizes = [baked.rules[0].diameter * baked.grid.cell_size for baked in (both, alone)]
    assert sizes[0] == pytest.approx(sizes[1])


def test_a_given_place_outranks_the_markers():
    assert ROOM.disjoint(places(walled_room(*IN_THE_ROOM), flag=(3, 3)))


@pytest.mark.parametrize(
    ("level", "doubt"),
    [(walled_room(), "only the space outside the walls"), (two_halls(34), "another has 74% of its area")],
)
def test_a_doubtful_choice_is_said_with_a_cure_that_works(level, doubt, tmp_path):
    with pytest.warns(fc.InputWarning, match=doubt) as caught:
        played = places(level)
    point = re.search(r"--inside ([\d.]+),([\d.]+)\.$", str(caught[0].message)).groups()
    fc.save_map(level, tmp_path / "level.geojson")
    other = fc.load_map(tmp_path / "level.geojson", inside=tuple(map(float, point)))
    assert other.floor.disjoint(played)
    assert other.floor.contains(places(other))


@pytest.mark.parametrize(
    "level",
    [two_halls(34, (5, 5)), two_halls(50), two_halls(56, (58, 2), (58, 8))],
    ids=["markers on the largest piece", "no rival", "markers in a closet"],
)
def test_a_clear_choice_of_the_largest_piece_is_silent(level):
    with warnings.catch_warnings(action="error"):
        assert max(level.floor.geoms, key=lambda piece: piece.area).contains(places(level))


def test_ldtks_example_is_played_in_its_dungeon():
    path = real_file("ldtk/Typical_TopDown_example.ldtk")
    with pytest.warns(fc.InputWarning, match="most markers"):
        assert fc.load_map(path, inside="Player").floor.contains(places(fc.load_map(path)))
