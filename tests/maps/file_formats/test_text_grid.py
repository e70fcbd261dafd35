import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygons_of

from support import MOVING_AI, grid, real_file

ROOM = "type octile\nheight 2\nwidth 3\nmap\n.G@\nTS.\n"


@pytest.mark.parametrize("name", MOVING_AI)
def test_moving_ai_maps_have_their_known_cells_and_components(name):
    floor = fc.load_map(real_file(f"movingai/{name}.map")).floor
    assert (floor.area, len(polygons_of(floor))) == MOVING_AI[name][:2]


def test_another_moving_ai_alphabet_is_refused_by_name(load_error):
    assert "octile-corner" in load_error(real_file("movingai/battleground_octile_corner.map"))


@pytest.mark.parametrize(
    "text",
    [
        ROOM,
        ROOM.replace("\n", "\r\n"),
        ROOM.replace("\n", "  \n") + "\n\n",
        ROOM.encode("utf-8-sig"),
        ROOM.encode("utf-16"),
        ROOM.upper(),
        "..#\n#..",
        "\n..█\n█..\n",
    ],
)
def test_a_grid_reads_the_same_however_it_was_saved(write_file, text):
    assert fc.load_map(write_file("room.map", text)).floor.equals(grid("..# #..").floor)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("..#\n#.\n", ":2: This row is cut short"),
        (ROOM.replace("height 2", "height 3"), ":6: The map is cut short"),
        (ROOM.replace("height 2", "height 1"), ":6: The header promises 1"),
        (ROOM.replace("height 2", "height two"), ":2: The header needs"),
        ("height 0\nwidth 0\nmap\n", "1 or more"),
        ("01\n10", "no floor"),
        (b"..\n.\xff", ":2: This is not Unicode"),
    ],
)
def test_a_bad_grid_is_refused_with_its_line(write_file, load_error, text, message):
    assert message in load_error(write_file("room.map", text))


def test_the_user_can_name_the_characters(write_file):
    path = write_file("room.txt", "01w\n00W")
    assert fc.load_map(path, floor=0).floor.equals(grid(".## ..#").floor)
    assert fc.load_map(path, walls=["1", "W"]).floor.equals(grid(".#. ..#").floor)


def test_a_grid_without_walls_loads_with_a_warning(write_file):
    with pytest.warns(fc.InputWarning, match="no walls"):
        assert fc.load_map(write_file("room.txt", "..\n..")).floor.equals(shapely.box(0, 0, 2, 2))
