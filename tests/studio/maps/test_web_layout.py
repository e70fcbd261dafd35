"""The Map tab shows where the game's pieces stand and its bots can go, by mouse and by touch."""

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

import fieldcraft as fc


def write_map(studio, pieces=(), cells=None):
    """Write a hall of 62 x 32 cells, or these cells, with markers for two bases and a flag."""
    cells = np.pad(np.ones((30, 60)), 1) if cells is None else cells
    words = ("base", "base", "flag")
    markers = [fc.Marker(shapely.Point(point), word) for word, point in zip(words, pieces, strict=False)]
    fc.save_map(fc.Level.from_grid(cells, markers=markers), studio.folder / "hall.geojson")
    return "hall.geojson"


def saved_places(studio, editor):
    editor.settle()
    editor.page.click("#save-map")
    expect(editor.page.locator("#revert-map")).to_be_disabled()
    editor.settle()
    return np.array([marker.position for marker in fc.load_map(studio.folder / "hall.geojson").markers])


def near(*places):
    return pytest.approx(np.array(places), abs=0.2)


def test_pieces_that_are_too_near_are_shown_and_can_be_moved_apart(studio, edit):
    editor = edit(write_map(studio, [(30, 16), (56, 16), (32.5, 16)]))
    assert editor.has_piece_at(30, 16)
    expect(editor.notes).to_contain_text("Move them apart")
    editor.drag((30, 16), (6, 16))
    expect(editor.notes).to_be_hidden()
    assert saved_places(studio, editor) == near((6, 16), (56, 16), (32.5, 16))


def test_nudging_the_flag_leaves_a_sealed_base_where_it_is(studio, edit):
    editor = edit(write_map(studio, [(3, 4), (56, 16), (31, 16)]))
    editor.box((7, 1), (7, 30))
    notes = editor.notes.all_inner_texts()
    editor.drag((31, 16), (34, 16))
    assert saved_places(studio, editor) == near((3, 4), (56, 16), (34, 16))
    assert "Dashed rings show where matches put base 0" in notes[0]


def test_the_editor_says_when_the_game_moves_its_pieces(studio, edit, page):
    editor = edit(name := write_map(studio))
    before = [
        (at["x"], at["y"]) for at in studio.ask("map/markers", game="ctf", map={"name": name})["markers"]
    ]
    editor.box((20, 1), (20, 30))
    expect(editor.notes).to_contain_text("The game has moved base 0, base 1 and the flag")
    page.click("text=Put back")
    expect(editor.notes).to_contain_text("no way would lead between the bases and the flag")
    assert saved_places(studio, editor) == near(*before)


def test_the_editor_says_when_a_slit_shrinks_the_bots(studio, edit):
    cells = np.pad(np.ones((98, 158)), 1)
    cells[:, 100] = 0
    cells[30:70, 100] = 1
    editor = edit(write_map(studio, [(20, 50), (140, 50), (70, 50)], cells), size=(160, 100))
    editor.box((100, 31), (100, 69))
    expect(editor.notes).to_contain_text("All bots have shrunk from 2.5 to 0.8 across")


def test_mirror_moves_the_other_base_and_keeps_the_flag_on_its_axis(studio, edit, page):
    editor = edit(write_map(studio, [(6, 16), (56, 16), (31, 16)]))
    page.select_option("[name=mirror]", "turn")
    editor.drag((6, 16), (10, 6))
    page.select_option("[name=mirror]", "across")
    editor.drag((31, 16), (36, 25))
    assert saved_places(studio, editor) == near((10, 6), (52, 26), (31, 25))


def test_colours_span_only_the_floor_that_bots_can_reach(studio, edit, page):
    cells = np.zeros((32, 62))
    cells[1:5, 1:61] = cells[7:31, 1:61] = 1  # a corridor, and a yard that is sealed off from it
    edit(write_map(studio, [(4, 3), (58, 3), (31, 3)], cells))
    expect(page.locator("#most")).to_have_text("4")
    expect(page.locator("#unreached")).to_be_visible()
    page.select_option("[name=measure]", "clearance")
    expect(page.locator("#most")).not_to_have_text("4")
    assert 1.5 < float(page.locator("#most").inner_text()) <= 2


def test_a_phone_draws_drags_probes_and_pinches(studio, edit, page):
    editor = edit(write_map(studio, [(6, 16), (56, 16), (31, 16)]), viewport=(390, 844))
    assert page.locator("#map-canvas").bounding_box()["width"] == 390
    save = page.locator("#save-map").bounding_box()
    assert save["x"] + save["width"] <= 390
    screen = page.context.new_cdp_session(page)

    def touch(*moments):
        """Put fingers on the points of the first moment, move them through the others, and lift them."""
        for number, points in enumerate([*moments, []]):
            kind = "touchStart" if number == 0 else "touchMove" if points else "touchEnd"
            fingers = [dict(zip("xy", editor.pixel(*point), strict=True)) for point in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def probed(point):
        page.click("#tools >> text=Look")
        touch([point])
        expect(page.locator("#probe")).to_be_visible()
        return [float(number) for number in page.locator("#probe td").first.inner_text()[3:].split(",")]

    page.click("text=Draw wall")
    page.select_option("[name=shape]", "box")
    touch([(20.5, 3.5)], [(24.5, 6.5)])
    editor.expect_area(1780)
    touch([(6, 16)], [(10, 25)])
    touch([(26, 26), (36, 26)], [(21, 26), (41, 26)])
    assert probed((51, 26)) == pytest.approx([41, 26], abs=0.3)
    assert saved_places(studio, editor) == near((10, 25), (56, 16), (31, 16))
    editor.expect_area(1780)
