import pytest

import fieldcraft as fc
from fieldcraft.maps.wall_selection import is_wall_name

from support import SAMPLES, grid

HALL = SAMPLES / "maps" / "hall.tmx"


@pytest.mark.parametrize(
    ("options", "picture"),
    [
        ({}, "..#.. ..#.. ..#.."),
        ({"walls": "mud"}, "..... ##... ....."),
        ({"walls": ["default", "Mud"]}, "..#.. ###.. ..#.."),
        ({"walls": 3}, "..... ..... ...#."),
        ({"walls": range(2, 4)}, "..... ##... ...#."),
        ({"walls": "2-3,4"}, "..#.. ###.. ..##."),
        ({"walls": "stone:2"}, "..... ..... ...#."),
        ({"walls": "Ground:2-9"}, "..... ##... ...#."),
        ({"walls": "cost"}, "..... ##... ....."),
        ({"walls": "cost=2.5"}, "..... ##... ....."),
        ({"floor": "Ground"}, "..#.. ..#.. ..#.#"),
        ({"floor": "Walls"}, "##.## ##.## ##.##"),
        ({"floor": "Ground", "walls": "Mud"}, "..... ##... ....#"),
        ({"inside": (70, 20)}, "###.. ###.. ###.."),
        ({"inside": "70, 20"}, "###.. ###.. ###.."),
        ({"inside": "entrée"}, "..### ..### ..###"),
        ({"inside": "spawn"}, "..### ..### ..###"),
    ],
    ids=str,
)
def test_the_user_chooses_the_walls_and_the_floor(options, picture):
    assert fc.load_map(HALL, **options).floor.equals(grid(picture, cell_size=16).floor)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"walls": "Water"}, "layers 'Ground', 'Walls', 'Things'"),
        ({"floor": "1,9"}, "ids 1-4"),
        ({"walls": "cost=3"}, "'cost=2.5'"),
        ({"walls": ""}, "matches nothing"),
        ({"walls": "Spawn"}, "matches nothing"),
        ({"walls": "Ground", "floor": "Mud"}, "no floor"),
        ({"level": "cellar"}, "--level does not apply to a Tiled map"),
        ({"heightmap": 4}, "--heightmap does not apply"),
        ({"inside": "exit"}, "The markers are 'entrée', 'Spawn', 'chest'"),
        ({"inside": (40, 8)}, "is not on the floor. The largest pieces hold these points: "),
        ({"inside": (1, 2, 3)}, "must be a point"),
    ],
    ids=str,
)
def test_a_choice_that_cannot_be_honoured_is_refused_with_the_candidates(load_error, options, message):
    assert message in load_error(HALL, **options)


@pytest.mark.parametrize("source", ["caves:1", "marsh"])
def test_maps_with_nothing_to_name_refuse_a_choice_of_walls(load_error, source):
    assert "--walls does not apply" in load_error(source, walls="rock")


def test_the_notes_say_what_was_a_wall_and_what_was_not():
    assert fc.load_map(HALL).notes == (
        "Walls: layer 'Walls'.",
        "Not walls: layer 'Ground', layer 'Things'.",
        "Travel costs: 2.5.",
    )
    assert "layer 'Walls'" in fc.load_map(HALL, walls="Mud").notes[1]


def test_a_wall_name_is_recognised_by_whole_words():
    assert all(map(is_wall_name, ["Collisions", "COLLIDERS", "outer_walls", "SolidTiles2", "collisionmap"]))
    assert not any(map(is_wall_name, ["Wallpaper", "Swallow", "non-solid", "NoCollision", "Wall decor"]))
