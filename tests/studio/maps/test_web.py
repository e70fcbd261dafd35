"""The Map tab, in a browser."""

import pytest
import shapely
from playwright.sync_api import expect

import fieldcraft as fc
from fieldcraft.maps.load_save import save_map

from studio_page import HALL, expect_match, listed_value, save_as, switch_tab


def test_the_map_editor_draws_see_through_ground_unlike_wall(studio, visit):
    floor = shapely.box(0, 0, 60, 30) - shapely.box(5, 5, 25, 25)
    pond = fc.Level.from_shape(floor, see_through=shapely.box(35, 5, 55, 25))
    save_map(pond, studio.folder / "pond.geojson")
    page = visit()
    switch_tab(page, "map")
    page.select_option("#map", "pond.geojson")
    expect(listed_value(page, "counts", "Floor area")).to_have_text("1,000")
    has_colour = """([share, colours]) => {
        const canvas = document.querySelector("#map-canvas");
        const { data } = canvas.getContext("2d").getImageData(canvas.width * share, canvas.height / 2, 1, 1);
        return colours.includes(data.slice(0, 3).join());
    }"""
    page.wait_for_function(has_colour, arg=[0.72, ["20,52,77", "59,111,150"]])
    assert page.evaluate(has_colour, [0.28, ["57,70,91"]])


def test_a_map_is_probed_drawn_on_erased_rearranged_and_saved(studio, visit):
    studio.write("hall.txt", HALL)
    page = visit()
    page.expected_errors.append("400")
    switch_tab(page, "map")
    page.select_option("#map", "hall.txt")
    area, loops = listed_value(page, "counts", "Floor area"), listed_value(page, "counts", "Loops")
    expect(area).to_have_text("1,800")
    box = page.locator("#map-canvas").bounding_box()
    scale = (box["width"] - 2 * 36) / 62

    def move(x, y):
        page.mouse.move(
            box["x"] + box["width"] / 2 + (x - 31) * scale, box["y"] + box["height"] / 2 + (y - 16) * scale
        )

    def drag(start, end):
        expect(page.locator("#map-view")).to_have_attribute("aria-busy", "false")
        move(*start)
        page.mouse.down()
        move(*end)
        page.mouse.up()

    expect(page.locator("#map-view")).to_have_attribute("aria-busy", "false")
    move(20, 5)
    _, clearance, sensed = page.locator("#probe tr", has_text="clearance").inner_text().split()
    assert (float(clearance), float(sensed)) == pytest.approx((4, 4 / 0.8), abs=0.1)

    page.click("text=Draw wall")
    page.select_option("[name=shape]", "box")
    drag((20.5, 5.5), (24.5, 14.5))
    expect(area).to_have_text("1,750")
    expect(loops).to_have_text("1")
    page.click("text=Erase wall")
    drag((19.5, 9.5), (25.5, 10.5))
    expect(loops).to_have_text("2")
    page.keyboard.press("Control+z")
    expect(loops).to_have_text("1")

    wall = {"kind": "wall", "points": [[20.5, 5.5], [24.5, 14.5]]}
    *_, flag = studio.ask("map/markers", game="ctf", map={"name": "hall.txt", "edits": [wall]})["markers"]
    drag((flag["x"], flag["y"]), (22, 8))
    expect(page.locator("#map-error")).to_have_text("A flag must stand on the floor.")
    drag((flag["x"], flag["y"]), (35, 25))
    page.keyboard.press("Control+s")
    save_as(page, "pillar")
    expect(page.locator("#map")).to_have_value("pillar.geojson")
    saved = fc.load_map(studio.folder / "pillar.geojson")
    assert saved.floor.equals(shapely.box(1, 1, 61, 31) - shapely.box(20, 5, 25, 15))
    assert [marker.name for marker in saved.markers] == ["base", "base", "flag"]
    assert saved.markers[2].geometry.distance(shapely.Point(35, 25)) < 0.1
    switch_tab(page, "watch")
    expect_match(page, "tactician", "rusher", map=saved)


def test_the_map_zooms_about_the_pointer_and_pans_with_it(studio, visit):
    studio.write("hall.txt", HALL)
    page = visit()
    switch_tab(page, "map")
    page.select_option("#map", "hall.txt")
    expect(listed_value(page, "counts", "Floor area")).to_have_text("1,800")
    box, heading = page.locator("#map-canvas").bounding_box(), page.locator("#probe td").first

    def point_at(x, y):
        """The map's point under a pixel, as the probe gives it."""
        page.mouse.move(0, 0)
        expect(heading).to_be_hidden()
        page.mouse.move(x, y)
        expect(heading).to_be_visible()
        return [float(number) for number in heading.inner_text().removeprefix("At ").split(",")]

    x, y = round(box["x"] + 200), round(box["y"] + box["height"] / 2 - 50)
    beside, anchor = point_at(x + 100, y), point_at(x, y)
    page.mouse.wheel(0, -400)
    assert point_at(x, y) == pytest.approx(anchor, abs=0.02)
    assert 0 < point_at(x + 100, y)[0] - anchor[0] < 0.7 * (beside[0] - anchor[0])
    page.mouse.move(x, y)
    page.mouse.down(button="right")
    page.mouse.move(x + 80, y + 60)
    page.mouse.up(button="right")
    assert point_at(x + 80, y + 60) == pytest.approx(anchor, abs=0.02)
