"""Picking with the mouse, the keys, and the player on a phone."""

import math

import numpy as np
import pytest

from replay_page import DRAWN, press, screen_position, seek, texts

# The controls that cannot be scrolled into the player and then hit, or that are too small for a finger.
OUT_OF_REACH = """() => [...document.querySelectorAll("button, select, input")].flatMap((control) => {
    if (control.closest(".help")) return [];
    const scroller = control.closest(".layers, .panels");
    if (scroller) control.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const isHit = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    const isFine = isHit && Math.min(width, height) >= 28 && player.element.scrollLeft === 0;
    return isFine || width === 0 ? [] : [control.title || control.ariaLabel || control.textContent];
})"""


def selected(page):
    return page.evaluate("player.state().selected")


def test_a_click_on_a_bots_top_picks_that_bot_in_2_5d(page, show, recorded):
    page.set_viewport_size({"width": 1000, "height": 500})
    show(recorded("ctf"), "t=0.5&bot=2")
    press(page, "v", "f", *"++++")
    press(page, "f")
    diameter = page.evaluate("player.header.facts.diameter")
    places = [page.evaluate("(bot) => player.replay.positionOf(bot, 5)", bot) for bot in range(5)]
    feet = np.array([screen_position(page, bot) for bot in range(5)])
    floor = np.array([(place["x"], place["y"], 1) for place in places])
    height = diameter * np.linalg.norm(
        np.linalg.lstsq(floor, feet)[0][:2, 0]
    )  # pixels; as tall as it is wide
    tops = feet - (0, height)
    nearest_foot = np.linalg.norm(tops[:, None] - feet, axis=2).argmin(axis=1)
    assert (nearest_foot != range(5)).any()
    for bot, top in enumerate(tops):
        page.mouse.click(*top)
        assert selected(page) == bot


def test_the_keys_work_after_a_click_on_anything_in_the_player(page, show, recorded):
    page.set_viewport_size({"width": 1000, "height": 700})
    show(recorded("networked"))
    dead = []
    for bot, control in [
        (None, ".roster button"),
        (None, ".events .entry"),
        (None, ".chat .entry"),
        (None, "summary"),
        (0, ".changes .entry >> nth=-1"),
        (0, ".source"),
        (7, ".network button"),
        (0, ".help button"),
        (0, "select"),
    ]:
        page.evaluate("(bot) => (player.select(bot), player.seek(14), player.element.focus())", bot)
        press(page, *"?" * ("help" in control))
        page.locator(control).first.click() if control != "select" else page.locator(control).focus()
        page.evaluate(DRAWN)
        press(page, "Home", "l")
        dead += [control] * (page.evaluate("player.seconds") != pytest.approx(5))
    assert dead == []


def test_the_player_leaves_the_keys_alone_once_the_user_has_clicked_elsewhere(page, show, recorded):
    show(recorded("ctf"), "t=1")
    page.evaluate("player.element.style.width = '600px'")
    page.mouse.click(900, 300)
    press(page, "l")
    assert page.evaluate("player.seconds") == pytest.approx(1)
    page.locator(".scores").click()
    press(page, "l")
    assert page.evaluate("player.seconds") == pytest.approx(6)


@pytest.mark.parametrize("name", ["ctf", "two_flags", "networked", "default"])
def test_everything_is_in_reach_in_a_container_as_narrow_as_a_phone(
    name, page, show, recorded, recorded_bare
):
    page.set_viewport_size({"width": 1000, "height": 700})
    show(recorded_bare("ctf") if name == "default" else recorded(name))
    page.evaluate("player.element.style.width = '390px'")
    for bot in (None, 0):
        seek(page, 14, bot)
        assert page.evaluate(OUT_OF_REACH) == []
        scene, panel, timeline = (
            page.locator(part).bounding_box() for part in (".scene", "aside", ".timeline")
        )
        assert min(scene["width"], panel["width"], timeline["width"]) > 340
        assert min(scene["height"], panel["height"]) > 240
        assert page.locator(".scores").evaluate("(bar) => bar.scrollWidth <= bar.clientWidth")


@pytest.mark.parametrize("name", ["ctf", "space"])
def test_fingers_select_drag_pinch_scrub_and_scroll(name, page, show, recorded):
    page.set_viewport_size({"width": 390, "height": 760})
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})

    def touch(*moments):
        """Each moment has a pixel for each finger."""
        for number, fingers in enumerate([*moments, []]):
            kind = "touchStart" if number == 0 else "touchMove" if fingers else "touchEnd"
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(fingers)]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.evaluate(DRAWN)

    show(recorded(name), "t=10&bot=1")
    press(page, *"v" * (name == "space"))
    x, y = screen_position(page, 0)
    touch([(x, y)], [(x + 6, y)])  # a finger is never quite still
    page.wait_for_function("() => player.state().selected === 0")

    touch([(100, 300)], [(115, 300)], [(130, 310)])
    assert screen_position(page, 0) == pytest.approx((x + 30, y + 10), abs=4)
    touch([(100, 300), (200, 300)], [(85, 300), (185, 300)], [(70, 290), (170, 290)])
    assert screen_position(page, 0) == pytest.approx((x, y), abs=6)
    apart = math.dist(screen_position(page, 0), screen_position(page, 9))
    touch([(150, 300), (230, 300)], [(130, 300), (250, 300)], [(110, 300), (270, 300)])
    assert math.dist(screen_position(page, 0), screen_position(page, 9)) == pytest.approx(2 * apart, rel=0.15)
    assert selected(page) == 0

    box = page.locator(".timeline").bounding_box()
    touch(*([(box["x"] + share * box["width"], box["y"] + 25)] for share in (0.2, 0.5, 0.75)))
    assert page.evaluate("player.seconds / player.duration") == pytest.approx(0.75, abs=0.02)
    page.locator(".changes .entry").last.scroll_into_view_if_needed()
    box, clock = page.locator(".changes .entry").last.bounding_box(), texts(page, ".clock time")
    touch(*([(100, box["y"] + 10 + down)] for down in (0, 20, 40)))
    assert texts(page, ".clock time") == clock
