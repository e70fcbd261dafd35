"""The Map tab never loses work: across browser tabs, saves and changes on disk."""

import json

import pytest
import shapely
from playwright.sync_api import expect

import fieldcraft as fc

from studio_page import HALL, expect_match, holding_back, save_as, switch_tab

BASES_AND_FLAG = (("base", 6, 16), ("base", 56, 16), ("flag", 31, 16))


@pytest.fixture
def hall(studio):
    """A file that the studio may rewrite. Its markers spare the game a search for fair places."""
    markers = [fc.Marker(shapely.Point(x, y), word) for word, x, y in BASES_AND_FLAG]
    cells = [[cell == "." for cell in row] for row in HALL.split()]
    fc.save_map(fc.Level.from_grid(cells, markers=markers), path := studio.folder / "hall.geojson")
    return path


def narrow(path):
    """Take a column of 30 cells off the floor, as another program might."""
    path.write_text(path.read_text().replace("[61.0,", "[60.0,"))


def rename(path):
    path.rename(path.with_stem("renamed"))


def test_browser_tabs_share_their_edits_and_each_undoes_only_its_own(edit, page, hall):
    one, two = edit(hall.name), edit(hall.name, tab=page.context.new_page())
    one.box((10, 3), (10, 3))
    two.box((20, 3), (21, 3))
    page.reload()
    one.open(hall.name).expect_area(1797)
    page.click("#undo")
    two.expect_area(1798)
    page.click("#undo")
    expect(one.error).to_contain_text("another browser tab")
    page.click("#redo")
    two.expect_area(1797)

    two.page.click("#save-map")
    expect(page.locator("#revert-map")).to_be_disabled()
    assert fc.load_map(hall).floor.area == 1797
    one.box((10, 8), (13, 8))
    two.expect_area(1793)
    two.page.click("#revert-map")
    two.page.click("dialog .primary")
    one.expect_area(1797)

    two.box((10, 8), (17, 8))
    one.expect_area(1789)
    lock = two.page.evaluate("async () => (await import('./studio/web/open-tabs.js')).thisTab")
    two.page.close()
    page.evaluate("id => navigator.locks.request(id, { signal: AbortSignal.timeout(60000) }, () => {})", lock)
    page.click("#undo")
    one.expect_area(1797)


def test_a_released_draft_opens_and_full_storage_is_reported(studio, edit, page, hall):
    stroke = {"kind": "wall", "points": [[10.5, 3.5]], "width": None, "mirror": "none"}
    draft = {"edits": [stroke], "undone": [], "stamp": studio.ask("map/open", name=hall.name)}
    key = f"fieldcraft\n{studio.folder.as_uri()}\nmap\n{hall.name}"
    page.add_init_script(f"localStorage.setItem({json.dumps(key)}, {json.dumps(json.dumps(draft))})")
    editor = edit(hall.name)
    editor.expect_area(1799)
    page.click("#undo")
    editor.expect_area(1800)
    page.click("#redo")
    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2)
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    editor.box((20, 3), (21, 3))
    expect(editor.error).to_contain_text("storage is full")
    page.click("#save-map")
    expect(editor.error).to_be_hidden()
    assert fc.load_map(hall).floor.area == 1797


def test_saving_does_not_drop_a_files_analysis(studio, edit, page, hall):
    fc.analyze(hall).save(path := studio.folder / "analysed.geojson")
    before = path.read_bytes()
    edit(path.name).box((10, 3), (10, 3))
    page.click("#save-map")
    expect(page.locator("dialog")).to_contain_text("would lose its analysis")
    save_as(page, "mine")
    expect(page.locator("#map")).to_have_value("mine.geojson")
    assert (path.read_bytes(), fc.load_map(studio.folder / "mine.geojson").floor.area) == (before, 1799)


@pytest.mark.parametrize("change", [narrow, rename])
def test_edits_are_saved_on_the_map_that_was_shown_whatever_became_of_its_file(
    studio, edit, page, hall, change
):
    editor = edit(hall.name)
    editor.box((10, 3), (10, 3))
    change(hall)
    others = {path: path.read_bytes() for path in studio.folder.iterdir()}
    page.click("#save-map")
    expect(page.locator("dialog")).to_be_visible()
    notes = editor.notes.all_inner_texts()
    save_as(page, "mine")
    expect(page.locator("#map")).to_have_value("mine.geojson")
    assert fc.load_map(studio.folder / "mine.geojson").floor.area == 1799
    assert {path: path.read_bytes() for path in others} == others
    assert "You see your edits on the map as it was" in notes[0]


def test_a_stroke_made_while_another_map_loads_does_not_land_on_it(edit, page, hall):
    editor = edit(hall.name)
    page.click("text=Draw wall")
    with holding_back(page, "map/analysis") as wait_for_request:
        page.select_option("#map", "lanes")
        wait_for_request()
        editor.drag((10, 3), (20, 3))
    editor.settle()
    assert "●" not in page.locator("#map").inner_text()


def test_map_and_watch_follow_the_file_on_disk(edit, page, hall):
    page.clock.install()
    editor = edit(hall.name)
    original = hall.read_text()
    narrow(hall)
    page.clock.fast_forward(2000)
    editor.expect_area(1770)

    page.unroute("**/api/match")
    switch_tab(page, "watch")
    expect_match(page, "tactician", "rusher", map=hall)
    hall.write_text(original.replace("[31.0, 16.0]", "[25.0, 8.0]"))
    page.clock.fast_forward(2000)
    expect_match(page, "tactician", "rusher", map=hall)

    editor.open(hall.name).box((10, 3), (10, 3))
    narrow(hall)
    page.clock.fast_forward(2000)
    page.click("text=Keep my edits on the new one")
    editor.expect_area(1769)


def test_a_blank_map_of_a_chosen_size_is_drawn_on_and_saved_as_another(studio, edit, page, hall):
    editor = edit(hall.name, size=(40, 22))
    page.click("#new-map")
    for label, text in (("Width", "40"), ("Height", "22"), ("File name", "blank")):
        page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    editor.expect_area(38 * 20)
    editor.box((19, 2), (20, 2))
    page.click("#save-map-as")
    save_as(page, "copy")
    expect(page.locator("#map")).to_have_value("copy.geojson")
    areas = [fc.load_map(studio.folder / f"{name}.geojson").floor.area for name in ("blank", "copy")]
    assert (areas, "●" in page.locator("#map").inner_text()) == ([760, 758], False)


def test_a_stroke_just_after_a_save_lands_on_the_saved_map(edit, page, hall):
    editor = edit(hall.name)
    page.click("text=Draw wall")
    with holding_back(page, "map/heatmap") as wait_for_request:
        page.select_option("[name=measure]", "clearance")  # which keeps the shown map from being renewed
        wait_for_request()
        page.select_option("[name=shape]", "box")
        editor.drag((10.5, 3.5), (10.5, 3.5))
        page.keyboard.press("Control+s")
        expect(page.locator("#revert-map")).to_be_disabled()
        editor.drag((20.5, 3.5), (21.5, 3.5))
    editor.expect_area(1797)
