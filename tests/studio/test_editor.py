"""The bot editor, in a browser: undo, indents, the keyboard's focus, and saving."""

import pytest
from playwright.sync_api import expect

from studio_page import (
    MINE,
    another_tab,
    come_back,
    edit_bot,
    expect_match,
    holding_back,
    save_as,
    type_at_end,
    type_completing,
)

OTHER = "GAME ctf\nMove flagPoint\n"
TREE = "GAME ctf\n   # a remark\nSEQUENCE\n  Move flagPoint\n  Move myBase\n"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_each_file_has_its_own_history(studio, visit):
    studio.write("a.bot", MINE)
    studio.write("b.bot", OTHER)
    page = visit()
    source = page.locator("#source")
    source.focus()
    press(page, "Control+Home", "Shift+ArrowDown", "Delete")
    shorter = MINE.removeprefix("GAME ctf\n")
    expect(source).to_have_value(shorter)

    page.select_option("#editing", "b.bot")
    expect(source).to_have_value(OTHER)
    source.focus()
    press(page, "Control+z")
    page.evaluate("document.execCommand('undo')")  # as the browser's own menu does
    expect(source).to_have_value(OTHER)

    page.select_option("#editing", "a.bot")
    expect(source).to_have_value(shorter)
    page.focus("#editing")
    press(page, "Control+z")
    expect(source).to_have_value(MINE)
    expect(page.locator("#revert")).to_be_disabled()
    press(page, "Control+Shift+z")
    expect(source).to_have_value(shorter)


def test_undo_takes_back_a_word_a_run_of_deletions_a_revert_or_a_change_on_disk(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    source = page.locator("#source")
    type_at_end(page, "# all three words")
    press(page, *["Backspace"] * 3)
    for text in ("# all three words", "# all three ", "# all ", "# ", ""):
        press(page, "Control+z")
        expect(source).to_have_value(MINE + text)
    press(page, "Control+y", "Control+y")
    page.click("#revert")
    page.click("dialog .primary")
    expect(source).to_have_value(MINE)
    path.write_text(OTHER)
    come_back(page)
    expect(source).to_have_value(OTHER)
    for text in (MINE, f"{MINE}# all "):
        press(page, "Control+z")
        expect(source).to_have_value(text)


def test_undoing_in_one_tab_keeps_what_was_typed_in_another(studio, visit):
    studio.write("a.bot", MINE)
    first = visit()
    second = another_tab(first)
    second.focus("#source")
    press(second, "Control+Home", "#", "Enter")
    type_at_end(first, "# kept")
    second.bring_to_front()
    press(second, *["Control+z"] * 5)
    for page in (first, second):
        expect(page.locator("#source")).to_have_value(f"{MINE}# kept")
    first.on("dialog", lambda dialog: dialog.accept())
    first.reload()
    expect(first.locator("#source")).to_have_value(f"{MINE}# kept")


def test_edits_that_the_first_release_left_in_the_browser_are_restored(studio, visit):
    studio.write("a.bot", MINE)
    stamp = studio.ask("bot/open", name="a.bot")["stamp"]
    page = visit()
    key = "\n".join(["fieldcraft", studio.folder.as_uri(), "bot", "a.bot"])
    draft = {"text": OTHER, "saved": MINE, "stamp": stamp, "earlier": "WAIT"}
    page.evaluate("([key, draft]) => localStorage.setItem(key, JSON.stringify(draft))", [key, draft])
    page.reload()
    expect(page.locator("#source")).to_have_value(OTHER)
    press(page, "Control+s")
    expect(page.locator("#revert")).to_be_disabled()
    assert (studio.folder / "a.bot").read_text() == OTHER


def test_a_file_that_is_not_utf_8_is_flagged_and_not_damaged(studio, visit):
    path, data = studio.folder / "a.bot", f"{MINE}# café\n".encode("cp1252")
    path.write_bytes(data)
    page = visit()
    page.expected_errors.append("400")
    expect(page.locator("#problems")).to_contain_text("warning in line 4 The file is not UTF-8")
    type_at_end(page, "#")
    press(page, "Control+s")
    expect(page.locator("dialog")).to_contain_text("not UTF-8")
    assert path.read_bytes() == data

    press(page, "Escape")
    page.fill("#source", f"{MINE}# café\n")
    press(page, "Control+s")
    expect(page.locator("#revert")).to_be_disabled()
    expect(page.locator("#problems")).to_have_text("No problems")
    assert path.read_bytes() == f"{MINE}# café\n".encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_save_keeps_the_encoding_and_line_endings(studio, encoding):
    text = "# café \ufffd\nWAIT\n"
    (path := studio.folder / "a.bot").write_text(text, encoding, newline="\r\n")
    opened = studio.ask("bot/open", name="a.bot")
    studio.ask("bot/save", name="a.bot", text=f"{opened['text']}#\n", stamp=opened["stamp"])
    assert path.read_bytes() == f"{text}#\n".replace("\n", "\r\n").encode(encoding)


def test_the_editor_says_when_a_file_has_changed_or_gone_and_no_save_replaces_its_edits(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    type_at_end(page, "# kept")
    path.write_text(OTHER)
    come_back(page)
    expect(page.locator("#bot-note")).to_contain_text("changed on disk")
    path.unlink()
    come_back(page)
    expect(page.locator("#bot-note")).to_contain_text("no longer on disk")

    edit_bot(page, "guard")
    page.click("#save")
    save_as(page, "a")
    expect(page.locator("dialog .error-text")).to_contain_text("unsaved edits")
    press(page, "Escape")
    edit_bot(page, "a.bot")
    page.click("#save")
    expect(page.locator("#revert")).to_be_disabled()
    assert path.read_text() == f"{MINE}# kept"


def test_nothing_can_be_typed_before_the_first_bot_is_open(studio, page):
    page.route("**/api/bot/open", lambda _: None)  # which is never answered
    with page.expect_request("**/api/bot/open"):
        page.goto(studio.address)
    page.click("#source")
    page.keyboard.type("# would be replaced")
    assert page.input_value("#source") == ""


def test_save_is_of_the_bot_that_is_shown_while_another_is_being_opened(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    type_at_end(page, "# mine")
    page.route("**/api/bot/open", lambda _: None)  # which is never answered
    page.select_option("#editing", "guard")
    press(page, "Control+s")
    expect(page.locator("#revert")).to_be_disabled()
    assert path.read_text() == f"{MINE}# mine"


def test_tab_indents_as_the_file_does_and_shift_tab_works_anywhere_in_a_line(studio, visit):
    studio.write("a.bot", TREE)
    page = visit()
    source = page.locator("#source")
    source.focus()
    press(page, "Control+End", "ArrowUp", "Tab")
    expect(source).to_have_value(TREE.replace("  Move myBase", "    Move myBase"))
    press(page, "Home", "Shift+Tab")
    expect(source).to_have_value(TREE)
    press(page, "ArrowUp", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+Tab")
    expect(source).to_have_value(TREE.replace("  Move", "Move"))


def test_the_keyboard_can_pass_through_the_editor_both_ways(studio, visit):
    studio.write("a.bot", TREE)
    page = visit()
    source = page.locator("#source")
    source.focus()
    press(page, "Control+Home", "Shift+Tab")  # there is no indent to remove
    expect(page.locator("#save")).to_be_focused()
    press(page, "Tab", "Control+End", "ArrowUp", "Escape", "Shift+Tab")
    expect(source).to_be_focused()
    press(page, "Shift+Tab")
    expect(page.locator("#save")).to_be_focused()
    press(page, "Tab", "Tab")
    expect(source).not_to_be_focused()
    expect(source).to_have_value(TREE)


def test_a_seed_that_is_typed_is_the_one_that_ctrl_enter_plays(visit):
    page = visit()
    page.focus("#seed")
    press(page, "Control+a", "7", "Control+Enter")
    expect_match(page, "tactician", "rusher", seed=7)
    press(page, "Control+a", "Delete")
    page.click("#run")
    expect(page.locator("#seed")).to_have_value("7")


def test_a_bots_own_names_are_completed_explained_and_found(studio, visit):
    studio.write("a.bot", head := 'GAME ctf\nUSE "lib.bot"\nPARAM bravery = 0.5\nWAIT\n')
    studio.write("lib.bot", "\n# Too weak to fight.\nLET wounded = health < 0.3\n")
    page = visit()
    page.expected_errors.append("400")  # the match is played with a line that is half typed
    type_at_end(page, "")
    type_completing(page, "IF health > brav\t AND NOT woun\t")
    expect(page.locator("#source")).to_have_value(f"{head}IF health > bravery AND NOT wounded")
    expect(page.locator("#word-help")).to_have_text("wounded: Too weak to fight.")

    page.locator("#source").dispatch_event("click", {"ctrlKey": True})
    expect(page.locator("#editing")).to_have_value("lib.bot")
    expect(page.locator("#word-help")).to_have_text("wounded: Too weak to fight.")
    expect(page.locator("#source")).to_have_js_property("selectionStart", 26)


def test_a_file_of_definitions_is_not_taken_for_a_broken_bot(studio, visit):
    studio.write("a-library.bot", "LET wounded = health < 0.3\n")
    studio.write("b.bot", MINE)
    page = visit()
    expect(page.locator("#team-0 [label='In this folder'] option")).to_have_text(["b.bot"])
    edit_bot(page, "a-library.bot")
    expect(page.locator("#bot-note")).to_contain_text("a file of definitions")
    type_at_end(page, "LET lost = helth < 0.1")
    expect(page.locator("#problems")).to_contain_text("error in line 2")
    press(page, *["Control+z"] * 6)
    expect(page.locator("#problems")).to_have_text("No problems")


def test_edits_that_were_undone_outlive_a_reload_from_disk(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    type_at_end(page, "# kept")
    path.write_text(OTHER)
    press(page, "Control+z", "Control+z")
    come_back(page)
    expect(page.locator("#source")).to_have_value(OTHER)
    for text in (MINE, f"{MINE}# ", f"{MINE}# kept", f"{MINE}# ", MINE):
        press(page, "Control+z")
        expect(page.locator("#source")).to_have_value(text)


def test_a_text_that_storage_refuses_is_flagged_and_outlives_another_tabs_edit(studio, visit):
    studio.write("a.bot", MINE)
    first = visit()
    second = another_tab(first)
    first.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    type_at_end(first, "#first")
    expect(first.locator("#bot-note")).to_contain_text("cannot keep your edits")
    type_at_end(second, "#")
    expect(first.locator("#source")).to_have_value(f"{MINE}#")
    press(first, "Control+z")
    expect(first.locator("#source")).to_have_value(f"{MINE}#first")


def test_a_copy_is_of_the_bot_that_was_being_saved_whichever_is_open_by_then(studio, visit):
    path = studio.write("a.bot", MINE)
    page = visit()
    page.expected_errors.append("409")
    type_at_end(page, "# mine")
    path.write_text(OTHER)
    with holding_back(page, "bot/save"):
        press(page, "Control+s")
        edit_bot(page, "guard")
    save_as(page, "copy")
    expect(page.locator("#editing")).to_have_value("copy.bot")
    assert (studio.folder / "copy.bot").read_text() == f"{MINE}# mine"


def test_a_copy_with_unreadable_characters_is_still_flagged(studio):
    studio.write("a.bot", "WAIT\n# caf\ufffd\n")
    (problem,) = studio.ask("bot/check", game="ctf", name="a.bot")
    assert (problem["severity"], problem["line"]) == ("warning", 2)
