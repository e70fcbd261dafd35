"""Using the studio's page in a browser test."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect

import fieldcraft as fc

WAIT_SECONDS = int(os.environ.get("FIELDCRAFT_TEST_WAIT", "300"))  # a game may have to be compiled

MINE = "GAME ctf\nIF thisBot is carryingFlag THEN Move myBase\nELSE Attack flagPoint\n"
HALL = "\n".join(["#" * 62, *["#" + "." * 60 + "#"] * 30, "#" * 62])
MARKUP = "<img src=x onerror=alert(1)>"


def switch_tab(page, view):
    page.click(f"#views [data-view={view}]")


def expect_match(page, *bots, seed=1, **options):
    expect(page.locator("#watch-view")).to_have_attribute(
        "data-digest", fc.play(*bots, seed=seed, **options).digest
    )


def listed_value(page, list_id, label):
    return page.locator(f"#{list_id} div", has_text=label).locator("dd")


def save_as(page, name):
    page.locator("dialog input").fill(name)
    page.keyboard.press("Enter")


def another_tab(page):
    """The same studio in a second tab of the same browser, once its first match and bot are shown."""
    other = page.context.new_page()
    other.set_viewport_size(page.viewport_size)
    other.emulate_media(reduced_motion="reduce")
    other.goto(page.url)
    expect(other.locator("#watch-view")).to_have_attribute("aria-busy", "false")
    expect(other.locator("#source")).to_be_editable()
    return other


def come_back(page):
    """Return to the page from another program, so that it looks at the folder before its next poll."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def edit_bot(page, name):
    page.select_option("#editing", name)
    expect(page.locator("#source")).to_have_attribute("aria-label", f"The text of {name}")


def type_at_end(page, text):
    page.focus("#source")
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def type_completing(page, keys):
    """Type, where a tab waits for the list of completions and takes the first."""
    for key in keys:
        if key == "\t":
            expect(page.locator("#completions")).to_be_visible()
        page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))


def compare_pairs(page, pairs):
    switch_tab(page, "compare")
    page.fill("#pairs", str(pairs))
    page.keyboard.press("Enter")


@contextmanager
def holding_back(page, route):
    """Keep the page's next request to `route` from the server. Gives a function that waits for it."""
    held = []

    def wait():
        for _ in range(WAIT_SECONDS * 20):
            if held:
                return
            page.wait_for_timeout(50)
        raise AssertionError(f"The page made no request to {route}.")

    page.route(f"**/api/{route}", lambda request: held.append(request), times=1)
    yield wait
    wait()
    held[0].continue_()
