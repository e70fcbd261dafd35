"""The editor and the Watch and Compare tabs, in a browser."""

from playwright.sync_api import expect

import fieldcraft as fc
from fieldcraft.games.registry import GAMES

from studio_page import MARKUP, MINE, expect_match, save_as, switch_tab, type_completing


def test_in_an_empty_folder_a_bundled_bot_is_edited_rerun_compared_and_saved(studio, visit):
    page = visit()
    expect_match(page, "tactician", "rusher")
    expect(page.locator("#lines .entity-name").first).to_have_text("Move")

    page.fill("#source", MINE.replace("Attack flagPoint\n", ""))
    page.keyboard.type("Move flagP")
    expect(page.locator("#problems")).to_contain_text("error in line 3 There is no target 'flagP'")
    expect(page.locator("#lines .error")).to_have_text("flagP")
    type_completing(page, "\t")
    expect(page.locator("#problems")).to_have_text("No problems")
    text = MINE.replace("Attack flagPoint\n", "Move flagPoint")
    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    expect(page.locator("#change")).to_contain_text("Before: ")
    (_, fired), _ = fc.play(fc.compile_bot(text), "rusher", seed=1).fired
    expect(page.locator("#lines > div").nth(2)).to_have_attribute("data-fired", str(fired))
    assert not [*studio.folder.iterdir()]
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator("#lines .active")).to_have_text("ELSE Move flagPoint")

    switch_tab(page, "compare")
    page.fill("#pairs", "10")
    page.keyboard.press("Enter")
    versions = fc.compile_bot(text, name="New tactician"), "Old tactician=tactician"
    expect(page.locator("#verdict")).to_have_text(str(fc.compare(*versions, pairs=10, seed=1)))
    expect(page.locator("#diff .added")).to_have_text(["ELSE Move flagPoint"])

    switch_tab(page, "watch")
    page.click("#save")
    save_as(page, "mine")
    expect(page.locator("#team-0")).to_have_value("mine.bot")
    assert (studio.folder / "mine.bot").read_text() == text
    page.fill("#source", MINE)
    page.keyboard.press("Control+s")
    expect_match(page, fc.compile_bot(MINE), "rusher")
    expect(page.locator("#revert")).to_be_disabled()
    assert (studio.folder / "mine.bot").read_text() == MINE

    page.click("#new-bot")
    page.select_option("dialog select", "ctf:states")
    save_as(page, "second")
    expect(page.locator("#team-0")).to_have_value("second.bot")
    assert (studio.folder / "second.bot").read_text() == GAMES["ctf"].starters["states"].read_text()


def test_a_planner_is_completed_coloured_and_run(studio, visit):
    page = visit()
    page.fill("#source", "GAME ctf\nACTION Fetch(what: point)\n    Move what\n")
    type_completing(page, "TAS\t Play\nMETH\t\nDO Fet\tflagPoint)")
    expect(page.locator("#lines .keyword-control")).to_contain_text(["ACTION", "TASK", "METHOD"])
    text = page.input_value("#source")
    assert text.endswith("TASK Play\n    METHOD\n        DO Fetch(flagPoint)")

    page.fill("#source", text := f"{text}\nPLAN Play")
    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    page.locator(".replay").press("l")
    page.locator(".replay").press("n")
    expect(page.locator(".planning")).to_contain_text("[Fetch(flagPoint)]")


def test_a_tactical_bot_is_completed_coloured_run_and_watched(studio, visit):
    page = visit()
    page.fill("#source", 'GAME ctf\nUSE "tactics"\n')
    for typed in ("QUE\t Near WITHI\t 9\n", "WHER\t deto\tspo\t, self, myBase) < 9\n"):
        type_completing(page, typed)
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("IF Near is known THEN Move Overw")
    expect(page.locator("#completions li")).to_have_text(["OverwatchOverwatch(from, to, reach, room)"])
    page.keyboard.press("Tab")
    page.keyboard.type("myBase, ")
    expect(page.locator("#word-help")).to_contain_text("Overwatch(from, to, reach, room): The fullest view")
    page.keyboard.type("flagPoint, 9, 2)")
    text = (
        'GAME ctf\nUSE "tactics"\nQUERY Near WITHIN 9\n    WHERE detour(spot, self, myBase) < 9\n'
        "IF Near is known THEN Move Overwatch(myBase, flagPoint, 9, 2)"
    )
    expect(page.locator("#source")).to_have_value(text)
    expect(page.locator("#lines .support-function")).to_have_text(["Near", "detour", "Near", "Overwatch"])
    expect(page.locator("#lines .keyword-control")).to_contain_text(["QUERY", "WITHIN", "WHERE"])

    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator(".query-key strong")).to_have_text("Overwatch(myBase, flagPoint, 9, 2)")
    expect(page.locator("#lines .active")).to_have_text(text.splitlines()[-1])

    page.fill("#source", "GAME ctf\nMove ")  # without USE, the library's queries are not offered
    page.keyboard.type("Overw")
    expect(page.locator("#completions")).to_be_hidden()


def test_neither_an_edit_here_nor_one_on_disk_is_lost(studio, visit):
    path, theirs, yours = studio.write("mine.bot", MINE), MINE.replace("Attack", "Camp"), f"{MINE}# yours\n"
    page, warned = visit(), []
    page.expected_errors.append("409")
    path.write_text(theirs)
    expect(page.locator("#source")).to_have_value(theirs)  # there was no edit here to lose
    expect_match(page, path, "rusher")

    page.click("#source")
    page.fill("#source", yours)
    page.select_option("#editing", "guard")
    page.select_option("#editing", "mine.bot")
    path.write_text(MINE)
    page.on("dialog", lambda dialog: (warned.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.locator("#source")).to_have_value(yours)
    assert warned == ["beforeunload"]

    page.click("#save")
    expect(page.locator("dialog")).to_contain_text("changed on disk")
    save_as(page, "mine.bot")
    expect(page.locator("dialog .error-text")).to_contain_text("changed on disk")
    save_as(page, "copy")
    expect(page.locator("#editing")).to_have_value("copy.bot")
    assert (path.read_text(), (studio.folder / "copy.bot").read_text()) == (MINE, yours)


def test_names_with_markup_stay_text(studio, visit):
    studio.write(f"{MARKUP}.bot", f"{MINE}# {MARKUP}")
    studio.write(f"{MARKUP}.txt", "\n".join(["." * 60] * 30))
    page = visit()
    expect(page.locator("#outcome")).to_be_visible()
    page.select_option("#team-1", f"{MARKUP}.bot")
    expect(page.locator("#outcome")).to_contain_text(MARKUP)
    page.fill("#source", f'USE "{MARKUP}x.bot"\n{MINE}')
    expect(page.locator("#problems")).to_contain_text(MARKUP)
    page.click("#revert")
    expect(page.locator("dialog h1")).to_contain_text(MARKUP)
    page.click("dialog .primary")
    switch_tab(page, "map")
    page.select_option("#map", f"{MARKUP}.txt")
    expect(page.locator("#map-error")).to_contain_text(MARKUP)
    switch_tab(page, "play")
    expect(page.locator("#card-title")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 1  # the logo


def test_a_custom_game_is_edited_watched_and_compared(hill, studio_for, visit):
    page = visit(studio_for(hill, hill.parent))
    expect_match(page, "shover", "climber", game=hill)
    expect(page.locator("#game option")).to_have_text(["hill"])
    expect(page.locator("#lines .entity-name")).to_have_text(["Shove", "Move"])
    for tab, reason in (("map", "no map"), ("play", "cannot play")):
        expect(page.locator(f"#views [data-view={tab}]")).to_be_disabled()
        assert reason in page.get_attribute(f"#views [data-view={tab}]", "title")
    page.click("#words summary")
    for word in ("onHill", "rival", "Shove"):
        expect(page.locator("#word-list").get_by_role("button", name=word, exact=True)).to_be_visible()

    page.fill("#source", "")
    page.keyboard.type("Move riv")
    expect(page.locator("#problems")).to_contain_text("There is no target 'riv'")
    type_completing(page, "\t")
    expect(page.locator("#problems")).to_have_text("No problems")
    page.click("#settings")
    page.fill("dialog [name=radius]", "5")
    page.keyboard.press("Enter")
    chaser, options = fc.compile_bot("Move rival", name="New shover", game=hill), {"settings": {"radius": 5}}
    expect_match(page, chaser, "climber", game=hill, **options)
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator("#lines .active")).to_have_text("Move rival")

    switch_tab(page, "compare")
    page.fill("#pairs", "3")
    page.keyboard.press("Enter")
    expected = fc.compare(chaser, "Old shover=shover", game=hill, pairs=3, seed=1, **options)
    expect(page.locator("#verdict")).to_have_text(str(expected))
    page.click("#save")
    expect(page.locator("#revert")).to_be_disabled()
    assert (hill.parent / "bots" / "shover.bot").read_text() == "Move rival"


def test_on_a_phone_every_tab_fits_and_choosing_a_bot_leaves_the_match_in_view(visit, page):
    page.set_viewport_size({"width": 390, "height": 700})
    visit()
    expect(page.locator("#problems")).to_have_text("No problems")
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator("#lines .active").first).to_be_attached()
    assert page.locator("main").evaluate("main => main.scrollTop") == 0
    for tab in ("watch", "compare", "map", "play"):
        switch_tab(page, tab)
        assert (
            page.evaluate("[document.body, document.querySelector('main')].map((e) => e.scrollWidth)")
            == [390] * 2
        )
