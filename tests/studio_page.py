"""Using the studio's page in a browser test."""

from playwright.sync_api import expect

import fieldcraft as fc

MINE = "GAME ctf\nIF thisBot is carryingFlag THEN Move myBase\nELSE Attack flagPoint\n"
HALL = "\n".join(["#" * 62, *["#" + "." * 60 + "#"] * 30, "#" * 62])
MARKUP = "<img src=x onerror=alert(1)>"


def switch_tab(page, view):
    page.click(f"#views [data-view={view}]")


def expect_match(page, *bots, **options):
    expect(page.locator("#watch-view")).to_have_attribute(
        "data-digest", fc.play(*bots, seed=1, **options).digest
    )


def listed_value(page, list_id, label):
    return page.locator(f"#{list_id} div", has_text=label).locator("dd")


def save_as(page, name):
    page.locator("dialog input").fill(name)
    page.keyboard.press("Enter")
