import pytest
from shapely import Point, box

import fieldcraft as fc
from fieldcraft.maps.floor_pieces import keep_connected_piece, note_on_outside

from support import grid, real_file

ROOM = "....... .#####. .#...#. .#####. ......."


@pytest.mark.parametrize("markers", [[], [fc.Marker(Point(2.5, 2.5))]])
def test_the_space_round_a_room_is_noted_with_a_point_in_the_room(markers):
    level = grid(ROOM, markers=markers)
    point = note_on_outside(level).rpartition("--inside ")[2].removesuffix(".")
    assert keep_connected_piece(level, point).floor.equals(box(2, 2, 5, 3))


@pytest.mark.parametrize(
    "level",
    [
        grid(ROOM, markers=[fc.Marker(Point(0.5, 0.5))]),
        grid("..#.. ..#..", markers=[fc.Marker(Point(0.5, 0.5))]),
        grid("......... .###.###. .#.#.#.#. .###.###. ........."),
    ],
    ids=["marked yard", "two halves", "streets"],
)
def test_floor_that_is_played_on_is_not_called_the_outside(level):
    assert not note_on_outside(level)


@pytest.mark.parametrize("name", ["ldtk/Typical_TopDown_example.ldtk", "ros/Monza_map.yaml"])
def test_following_the_note_on_a_real_level_leaves_out_the_border(name):
    point = fc.load_map(real_file(name), y_up=True).notes[-1].rpartition("--inside ")[2].removesuffix(".")
    level = fc.load_map(real_file(name), y_up=True, inside=point)
    assert box(*level.bounds).contains_properly(level.floor)
    assert "outside" not in " ".join(level.notes)


def test_floor_dropped_beyond_water_still_lets_sight_through():
    level = fc.Level.from_grid([[1, 0, 1, 0, 0, 1]], see_through=[[0, 1, 0, 0, 1, 0]])
    kept = keep_connected_piece(level, (0.5, 0.5))
    assert kept.floor.equals(box(0, 0, 1, 1))
    assert kept.see_through.equals(box(1, 0, 3, 1))
