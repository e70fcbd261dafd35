"""What Watch, Compare and Play show is true of the files as they now stand, wherever those were changed."""

import json

from playwright.sync_api import expect

import fieldcraft as fc

from studio_page import (
    HALL,
    MINE,
    another_tab,
    come_back,
    compare_pairs,
    edit_bot,
    expect_match,
    holding_back,
    switch_tab,
    type_at_end,
)

PAIRS = 3
USER = 'GAME ctf\nUSE "lib.bot"\nIF thisBot is carryingFlag THEN Move myBase\nELSE DO Fetch\n'
EAGER, IDLE = "TREE Fetch\n  Attack flagPoint\n", "TREE Fetch\n  Camp myBase\n"


def bot_with(library, name, text=USER):
    return fc.compile_bot(text.replace('USE "lib.bot"\n', library), name=name)


def expect_verdict(page, *bots):
    expect(page.locator("#verdict")).to_have_text(str(fc.compare(*bots, pairs=PAIRS, seed=1)))


def expect_row(page, row, *bots):
    summary = str(fc.compare(*bots, pairs=PAIRS, seed=1))
    expect(page.locator(".interval").nth(row)).to_have_attribute("title", summary)


def test_watch_follows_files_that_were_never_opened(studio, visit):
    studio.write("a.bot", MINE)
    rival, library = studio.write("b.bot", USER), studio.write("lib.bot", EAGER)
    page = visit()
    page.expected_errors.append("400")
    page.select_option("#team-1", "b.bot")
    expect_match(page, studio.folder / "a.bot", rival)
    for path, text in ((library, IDLE), (rival, "GAME ctf\nMove flagPoint\n")):
        path.write_text(text)
        come_back(page)
        expect_match(page, studio.folder / "a.bot", rival)

    rival.write_text(USER.replace("lib", "later"))
    come_back(page)
    expect(page.locator("#watch-error")).to_contain_text("later.bot")
    studio.write("later.bot", EAGER)
    come_back(page)
    expect_match(page, studio.folder / "a.bot", rival)

    type_at_end(page, "#")
    expect(page.locator("#change")).to_contain_text("Press Run")


def test_compare_follows_a_used_file_and_the_opponent(studio, visit):
    studio.write("a.bot", USER)
    library, rival = studio.write("lib.bot", EAGER), studio.write("b.bot", MINE)
    page = visit()
    page.select_option("#team-1", "b.bot")
    type_at_end(page, "#")
    compare_pairs(page, PAIRS)
    expect_verdict(page, bot_with(EAGER, "New a"), bot_with(EAGER, "Old a"))

    library.write_text(IDLE)
    come_back(page)
    expect_verdict(page, bot_with(IDLE, "New a"), bot_with(EAGER, "Old a"))
    rival.write_text("GAME ctf\nCamp myBase\n")
    come_back(page)
    expect_row(page, 2, bot_with(EAGER, "Old a"), rival)

    type_at_end(page, "#")
    expect(page.locator("#verdict")).to_have_count(0)
    expect(page.locator("#results h1")).to_have_text("Not compared yet")


def test_the_old_version_is_played_with_the_old_library(studio, visit):
    studio.write("a.bot", USER)
    studio.write("lib.bot", IDLE)
    page = visit()
    page.expected_errors.append("400")  # between two saves, the bot and its library do not fit

    def save(name, text):
        page.select_option("#editing", name)
        expect(page.locator("#source")).to_have_value((studio.folder / name).read_text())
        page.fill("#source", text)
        page.keyboard.press("Control+s")
        expect(page.locator("#revert")).to_be_disabled()

    save("lib.bot", EAGER.replace("Fetch", "Raid"))
    save("a.bot", raider := USER.replace("Fetch", "Raid"))
    compare_pairs(page, PAIRS)
    expect_verdict(page, bot_with(EAGER, "New a"), bot_with(IDLE, "Old a"))
    expect(page.locator("#diff .diff strong")).to_have_text(["a.bot", "lib.bot"])

    page.fill("#source", f"{raider}#")  # the next edit begins from both saved files
    page.click("#compare")
    expect_verdict(page, bot_with(EAGER, "New a"), bot_with(EAGER, "Old a"))
    page.keyboard.press("Control+s")
    expect(page.locator("#revert")).to_be_disabled()

    edit_bot(page, "lib.bot")  # an edit of a library is judged by the bot that uses it
    page.fill("#source", IDLE.replace("Fetch", "Raid"))
    page.keyboard.press("Control+Enter")
    expect_verdict(page, bot_with(IDLE, "New a"), bot_with(EAGER, "Old a"))
    page.select_option("#old-version", index=0)
    expect_verdict(page, bot_with(IDLE, "New a"), bot_with(IDLE, "Old a"))


def test_a_saved_version_with_errors_is_not_taken_as_the_old_one(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    page.expected_errors.append("400")
    for text in ("GAME ctf\nCamp myBas\n", "GAME ctf\nCamp myBase\n"):
        path.write_text(text)
        come_back(page)
        expect(page.locator("#source")).to_have_value(text)
    compare_pairs(page, PAIRS)
    expect_verdict(page, f"New a={path}", fc.compile_bot(MINE, name="Old a"))
    page.select_option("#old-version", index=1)
    expect(page.locator("#compare-error")).to_contain_text("The old version cannot be played")


def test_an_edited_bot_never_goes_by_the_name_of_the_original(visit):
    page = visit()
    idle = "GAME ctf\nCamp myBase\n"
    page.select_option("#team-0", "rusher")
    expect(page.locator("#source")).to_have_value(fc.load_bot("rusher").source)
    page.fill("#source", idle)
    compare_pairs(page, PAIRS)
    expect_row(page, 1, fc.compile_bot(idle, name="New rusher"), "rusher")

    page.select_option("#team-0", "guard")
    expect(page.locator("#source")).to_have_value(fc.load_bot("guard").source)
    type_at_end(page, "#")
    page.click("#compare")
    expect_row(page, 1, "New guard=guard", fc.compile_bot(idle, name="Edited rusher"))
    switch_tab(page, "watch")
    expect(page.locator("#outcome")).to_contain_text("Edited guard")


def test_a_bot_that_is_its_own_opponent_is_compared_again_once_saved(hill, studio_for, visit):
    page = visit(studio_for(hill, hill.parent))
    page.select_option("#team-0", "bots/climber.bot")
    expect(page.locator("#source")).to_have_attribute("aria-label", "The text of bots/climber.bot")
    page.fill("#source", "WAIT")
    compare_pairs(page, PAIRS)
    expect(page.locator(".comparisons .score").nth(2)).to_have_text("50.0%")
    page.keyboard.press("Control+s")
    expect(page.locator(".comparisons .score").nth(2)).to_have_text("100.0%")


def test_an_earlier_edit_of_a_used_file_does_not_make_a_new_match_look_old(studio, visit):
    for name, text in {"a.bot": MINE, "b.bot": USER, "lib.bot": EAGER}.items():
        studio.write(name, text)
    page = visit()
    edit_bot(page, "lib.bot")
    page.fill("#source", IDLE)
    expect(page.locator("#watch-view")).to_have_attribute("aria-busy", "false")
    with holding_back(page, "match"):  # so that the page learns what b.bot uses while its match is played
        page.select_option("#team-1", "b.bot")
        with page.expect_response(lambda answer: "/bot/uses" in answer.url and "b.bot" in answer.text()):
            come_back(page)
    expect_match(page, studio.folder / "a.bot", bot_with(IDLE, "b"))
    expect(page.locator("#change")).to_have_text("")


def test_a_paused_match_says_when_a_bot_is_edited_in_another_tab_or_on_disk(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    other = another_tab(page)
    switch_tab(page, "play")
    for change in (lambda: path.write_text(f"{MINE}#"), lambda: type_at_end(other, "#")):
        page.click("#go")
        page.keyboard.press("Escape")
        expect(page.locator("#changed")).to_be_hidden()
        change()
        come_back(page)
        expect(page.locator("#changed")).to_be_visible()
        page.click("#again")


def test_only_stop_ends_a_comparison_that_began_by_itself(visit, page):
    page.route_web_socket("**/api/compare", lambda _: None)  # with no answer, a comparison never ends
    visit()
    type_at_end(page, "#")
    switch_tab(page, "compare")
    heading = page.locator("#results h1")
    expect(heading).to_have_text("Playing…")
    with holding_back(page, "files") as wait_for_request:  # so that Compare is still pending at Stop
        page.click("#compare")
        wait_for_request()
        assert heading.inner_text() == "Playing…"
        page.get_by_role("button", name="Stop").click()
    for _ in range(3):  # looks at the folder take turns, so the one for Compare is then over
        with page.expect_response("**/api/bot/uses"):
            come_back(page)
    assert heading.inner_text() == "Stopped"
    expect(page.locator("#compare")).to_be_focused()
    page.keyboard.press("Enter")
    expect(heading).to_have_text("Playing…")


def test_play_waits_for_a_maps_version_so_that_it_is_not_taken_for_a_change(studio, visit):
    studio.write("hall.txt", HALL)
    page, asked = visit(), []
    switch_tab(page, "play")
    expect(page.locator("#go")).to_be_visible()
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: asked.append(json.loads(text))))
    page.route("**/api/map/status", lambda _: None)
    with page.expect_response("**/api/bot/uses"):
        page.select_option("#map", "hall.txt")
    page.unroute("**/api/map/status")  # which lets the held requests go on
    page.click("#go")
    page.keyboard.press("Escape")
    expect(page.locator("#card-title")).to_have_text("Paused")
    assert asked[0]["map"]["version"] == studio.ask("map/status", name="hall.txt", version=None)["version"]
    expect(page.locator("#changed")).to_be_hidden()
