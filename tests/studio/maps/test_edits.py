from dataclasses import replace

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.load_save import is_grid_aligned, level_to_grid
from fieldcraft.studio.maps.edits import apply_edit
from fieldcraft.studio.maps.messages import MarkerPlacement, Stroke

from support import grid

ROOM = grid("....... ....... ....... ....... .......")


def picture(level):
    return " ".join("".join(".#"[not cell] for cell in row) for row in level_to_grid(level)[0])


@pytest.mark.parametrize(
    ("stroke", "expected"),
    [
        ({"points": [(1.9, 1.1)], "width": 1}, "....... .#..... ....... ....... ......."),
        ({"points": [(1.9, 1.1)], "width": 2}, ".##.... .##.... ....... ....... ......."),
        ({"points": [(1.2, 1.2), (9, 1.7)], "width": 1}, "....... .###### ....... ....... ......."),
        ({"points": [(2.5, 3.5), (1.5, 2.5)]}, "....... ....... .##.... .##.... ......."),
        ({"points": [(0, 1)], "mirror": "turn"}, "....... #...... ....... ......# ......."),
        ({"points": [(0, 1)], "mirror": "across"}, "....... #.....# ....... ....... ......."),
        ({"points": [(0, 1)], "mirror": "down"}, "....... #...... ....... #...... ......."),
        ({"points": [(-9, -9)], "width": 1}, "....... ....... ....... ....... ......."),
    ],
)
def test_a_level_of_cells_is_painted_in_whole_cells(stroke, expected):
    level = apply_edit(ROOM, Stroke(kind="wall", **stroke))
    assert (picture(level), level.floor.area) == (expected, expected.count("."))


def test_erasing_undoes_drawing_without_slivers_where_cells_are_not_round_numbers():
    level = grid("..... ..#.. .....").transformed((0.05, -0.05), (-10.37, 3.11))
    random = np.random.default_rng(0)
    for _ in range(20):
        points = [(x, y) for x, y in random.uniform(level.bounds[:2], level.bounds[2:], (2, 2)).tolist()]
        for kind in ("wall", "floor"):
            level = apply_edit(level, Stroke(kind=kind, points=points, width=0.05))
    level = apply_edit(level, Stroke(kind="floor", points=[(-99, -99), (99, 99)]))
    assert (len(shapely.get_coordinates(level.floor)), is_grid_aligned(level)) == (5, True)
    assert level.floor.area == pytest.approx(15 * 0.05**2)


def test_drawn_geometry_is_painted_exactly():
    level = fc.Level.from_shape(shapely.box(0, 0, 10, 10))
    assert apply_edit(level, Stroke(kind="wall", points=[(1.5, 1), (4, 2.2)])).floor.area == pytest.approx(97)
    assert apply_edit(
        level, Stroke(kind="wall", points=[(-5, 5), (15, 5)], width=0.3)
    ).floor.area == pytest.approx(97)


def test_a_moved_marker_keeps_its_name_shape_and_properties():
    base = fc.Marker(shapely.box(0, 0, 1, 1), "RedBase", "spawn", 7, {"lives": 3})
    level = apply_edit(
        grid("... ...", markers=[base]), MarkerPlacement(kind="place", pieces=[("base", (2.5, 1.5))])
    )
    assert level.markers == (replace(base, geometry=shapely.box(2, 1, 3, 2)),)


def test_placing_replaces_markers_that_are_too_many_for_the_pieces_and_keeps_the_rest():
    markers = [fc.Marker(shapely.Point(1, 1), name) for name in ("RedBase", "door", "BlueBase")]
    level = apply_edit(
        grid("... ...", markers=markers), MarkerPlacement(kind="place", pieces=[("base", (2, 1))])
    )
    assert [(marker.name, marker.geometry.x) for marker in level.markers] == [("door", 1), ("base", 2)]


def test_an_edit_that_cannot_be_made_is_refused():
    with pytest.raises(fc.InputError, match="no floor"):
        apply_edit(ROOM, Stroke(kind="wall", points=[(3, 3)], width=99))
    with pytest.raises(fc.InputError, match="flag must stand on the floor"):
        apply_edit(grid("#.."), MarkerPlacement(kind="place", pieces=[("flag", (0.5, 0.5))]))


@pytest.mark.parametrize(("kind", "floor_area"), [("wall", 1), ("floor", 2)])
def test_a_stroke_replaces_only_the_see_through_ground_under_it(kind, floor_area):
    pond = fc.Level.from_grid([[1, 0, 0]], see_through=[[0, 1, 1]])
    level = apply_edit(pond, Stroke(kind=kind, points=[(1.5, 0.5)]))
    assert (level.floor.area, level.see_through.bounds) == (floor_area, (2, 0, 3, 1))
