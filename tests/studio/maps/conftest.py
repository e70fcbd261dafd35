import pytest
from playwright.sync_api import expect

from studio_page import WAIT_SECONDS, listed_value, switch_tab


class MapEditor:
    """Uses the Map tab of one page. Points are in the coordinates of a map with y down, from 0, 0."""

    def __init__(self, page, size=(62, 32)):
        self.page, self.size = page, size
        self.notes, self.error = page.locator("#map-notes"), page.locator("#map-error")

    def open(self, name):
        self.page.select_option("#map", name)
        switch_tab(self.page, "map")
        self.settle()
        return self

    def settle(self):
        expect(self.page.locator("#map-view")).to_have_attribute("aria-busy", "false")

    def expect_area(self, area):
        expect(listed_value(self.page, "counts", "Floor area")).to_have_text(f"{area:,}")

    def pixel(self, x, y):
        box = self.page.locator("#map-canvas").bounding_box()
        side = 10 if box["width"] < 500 else 36
        width, height = self.size
        scale = min((box["width"] - 2 * side) / width, (box["height"] - 72) / height)
        return (
            box["x"] + box["width"] / 2 + (x - width / 2) * scale,
            box["y"] + box["height"] / 2 + (y - height / 2) * scale,
        )

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end))
        self.page.mouse.up()

    def box(self, start, end, tool="Draw wall"):
        """Fill the cells from one corner cell to the other, and wait for the result."""
        self.page.click(f"text={tool}")
        self.page.select_option("[name=shape]", "box")
        self.drag(*([x + 0.5, y + 0.5] for x, y in (start, end)))
        self.settle()

    def has_piece_at(self, x, y):
        self.page.mouse.move(*self.pixel(x, y))
        return self.page.locator("#map-canvas").evaluate("canvas => canvas.style.cursor") == "grab"


@pytest.fixture
def edit(studio, page):
    """Opens a map in the Map tab, of the test's page or of another browser tab.

    Watch is refused its matches, which take most of a page's time, until a test removes that route.
    """
    expect.set_options(timeout=WAIT_SECONDS * 1000)
    page.expected_errors += ["400", "409"]

    def edit(name, *, tab=page, viewport=(1000, 600), size=(62, 32)):
        tab.set_viewport_size(dict(zip(("width", "height"), viewport, strict=True)))
        tab.emulate_media(reduced_motion="reduce")
        tab.on("dialog", lambda warning: warning.accept())  # of leaving with unsaved edits
        tab.route("**/api/match", lambda route: route.fulfill(status=400, json={"error": "Not wanted."}))
        tab.goto(studio.address)
        expect(tab.locator("#watch-view")).to_have_attribute("aria-busy", "false")
        return MapEditor(tab, size).open(name)

    return edit
