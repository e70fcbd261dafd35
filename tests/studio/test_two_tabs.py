"""Random edits, switches, undos, saves, reloads and outside changes in two browser tabs, against a model.

FIELDCRAFT_SESSIONS sets how many seeds are tried.
"""

import json
import os
import random
import re
from dataclasses import dataclass, field
from itertools import count, groupby

import pytest
from playwright.sync_api import expect

from studio_page import another_tab, come_back, compare_pairs, edit_bot, save_as

STEPS, PAIRS = 60, 4
FILES = {  # each line that is added goes between the head and the last line
    "a.bot": ['GAME ctf\nUSE "lib.bot"\nIF thisBot is carryingFlag THEN Move myBase\n', "ELSE DO Fetch\n"],
    "b.bot": ["GAME ctf\nIF thisBot is carryingFlag THEN Move myBase\n", "ELSE Attack flagPoint\n"],
    "lib.bot": ["TREE Fetch\n  IF health < 0 THEN Flee myBase\n", "  ELSE Attack flagPoint\n"],
}
ORDERS = ("Flee myBase", "Move flagPoint", "Attack flagPoint", "Camp currentPoint")


@dataclass
class File:
    """What one file should hold: on disk, and in both tabs."""

    on_disk: str
    text: str
    began_from: str
    ever_on_disk: list[str] = field(default_factory=list)

    def write(self, text):
        self.ever_on_disk.append(self.on_disk)
        self.on_disk = text
        self.show(self.text)

    def show(self, text):
        """A file with no unsaved edits follows the disk."""
        if text == self.began_from:
            text = self.began_from = self.on_disk
        self.text = text


class Session:
    def __init__(self, seed, studio, visit, run, scratch):
        self.random, self.folder, self.run, self.scratch = random.Random(seed), studio.folder, run, scratch
        self.files = {name: File(*["".join(parts)] * 3) for name, parts in FILES.items()}
        for name, file in self.files.items():
            studio.write(name, file.text)
        self.serials, self.verdicts, self.undone = count(), {}, 0
        first = visit()
        first.expected_errors.append("409")
        first.select_option("#team-1", "b.bot")
        self.tabs = [first, another_tab(first)]
        self.shown = dict.fromkeys(self.tabs, "a.bot")
        for tab in self.tabs:
            tab.on("dialog", lambda dialog: dialog.accept())
            compare_pairs(tab, PAIRS)

    def step(self):
        weights = {
            self.add_line: 6,
            self.delete_line: 1,
            self.switch: 3,
            self.undo: 4,
            self.redo: 1,
            self.save: 2,
            self.reload: 0.5,
            self.change_outside: 1.5,
            self.compare: 3,
        }
        (action,) = self.random.choices([*weights], weights.values())
        tab = self.random.choice(self.tabs)
        print(action.__name__, "in tab", self.tabs.index(tab), "on", self.shown[tab])
        action(tab, self.shown[tab], self.files[self.shown[tab]])
        for each in self.tabs:
            come_back(each)
        for each in self.tabs:
            expect(each.locator("#source")).to_have_value(self.files[self.shown[each]].text)
            self.check_verdict(each)
        for name, file in self.files.items():
            assert (self.folder / name).read_text() == file.on_disk

    def new_line(self, name, text, author):
        """A rule that is marked with its file and author, and a place for it in the text."""
        head, tail = FILES[name]
        rule = f"IF health < {self.random.choice([0.5, 0.9, 2])} THEN {self.random.choice(ORDERS)}"
        starts = [found.end() for found in re.finditer("\n", text)]
        offset = self.random.choice([at for at in starts if len(head) <= at <= len(text) - len(tail)])
        return offset, f"{'  ' * (name == 'lib.bot')}{rule}  # {name} {author} {next(self.serials)}\n"

    def author(self, tab):
        return f"tab{self.tabs.index(tab)}"

    def select(self, tab, start, end):
        tab.focus("#source")
        tab.eval_on_selector("#source", "(source, range) => source.setSelectionRange(...range)", [start, end])

    def add_line(self, tab, name, file):
        offset, line = self.new_line(name, file.text, self.author(tab))
        self.select(tab, offset, offset)
        tab.keyboard.insert_text(line)
        file.show(file.text[:offset] + line + file.text[offset:])

    def delete_line(self, tab, name, file):
        if own := [*re.finditer(f".* {self.author(tab)} .*\n", file.text)]:
            line = self.random.choice(own)
            self.select(tab, *line.span())
            tab.keyboard.press("Delete")
            file.show(file.text.replace(line[0], ""))

    def switch(self, tab, *_):
        self.shown[tab] = self.random.choice([*FILES])
        edit_bot(tab, self.shown[tab])

    def undo(self, tab, name, file, keys="Control+z"):
        """Whatever it takes back, whole lines of this file are left, with all that the other tab typed."""
        tab.focus("#source")
        tab.keyboard.press(keys)
        text = tab.input_value("#source")
        head, tail = FILES[name]
        assert re.fullmatch(rf"{head}( *IF health < [\d.]+ THEN \w+ \w+  # {name} \w+ \d+\n)*{tail}", text)
        other = self.author(self.tabs[tab is self.tabs[0]])
        assert {*re.findall(f"{other} .*", file.text)} <= {*re.findall(f"{other} .*", text)}
        self.undone += text != file.text
        file.show(file.began_from if text == file.on_disk != file.text else text)

    def redo(self, tab, name, file):
        self.undo(tab, name, file, "Control+Shift+z")

    def save(self, tab, name, file):
        tab.keyboard.press("Control+s")
        if file.began_from == file.on_disk:
            file.began_from = file.text
            file.write(file.text)
        else:
            save_as(tab, copy := f"copy-{next(self.serials)}.bot")
            expect(tab.locator("#editing")).to_have_value(copy)
            assert (self.folder / copy).read_text() == file.text
            file.show(file.began_from)
            self.choose_again(tab)
        expect(tab.locator("#revert")).to_be_disabled()

    def reload(self, tab, *_):
        tab.reload()
        expect(tab.locator("#watch-view")).to_have_attribute("aria-busy", "false")
        self.choose_again(tab)
        compare_pairs(tab, PAIRS)

    def choose_again(self, tab):
        tab.select_option("#team-0", "a.bot")
        tab.select_option("#team-1", "b.bot")
        edit_bot(tab, self.shown[tab])

    def change_outside(self, *_):
        name, file = self.random.choice([*self.files.items()])
        offset, line = self.new_line(name, file.on_disk, "outside")
        file.write(file.on_disk[:offset] + line + file.on_disk[offset:])
        (draft := self.scratch / name).write_text(file.on_disk)
        draft.replace(self.folder / name)

    def compare(self, tab, *_):
        tab.press("#pairs", "Enter")
        expect(tab.locator("#results h1")).not_to_have_text(re.compile("Not compared|Playing"))

    def check_verdict(self, tab):
        """A verdict may linger until the page has looked at the folder, which it has been told to do."""
        for _ in range(100):
            rows, diffs = tab.evaluate(READ_COMPARISON)
            if not rows or rows == self.by_the_command(self.shown[tab], diffs):
                return
            tab.wait_for_timeout(100)
        assert rows == self.by_the_command(self.shown[tab], diffs)

    def by_the_command(self, shown, diffs):
        """What `fieldcraft compare` says of the files in the editor, and of those with the diffs undone."""
        new = {name: file.text for name, file in self.files.items()}
        old = new | {name: undo_diff(new[name], rows) for name, rows in diffs}
        if any(
            old[name] not in [*self.files[name].ever_on_disk, self.files[name].on_disk] for name, _ in diffs
        ):
            return "an old version that was never saved"
        bot, rival = "ba" if shown == "b.bot" else "ab"
        used = [f"{rival}.bot", *["lib.bot"] * (rival == "a")]
        label = "Edited " * any(self.files[name].text != self.files[name].began_from for name in used)
        if (key := repr((bot, label, new, old))) not in self.verdicts:
            folder = self.scratch / f"run-{len(self.verdicts)}"
            for version, texts in {"New": new, "Old": old}.items():
                (folder / version).mkdir(parents=True)
                for name, text in texts.items():
                    (folder / version / name).write_text(text)
            new_bot, old_bot = (f"{version} {bot}={folder / version / bot}.bot" for version in ("New", "Old"))
            opponent = f"{label}{rival}={folder / 'New' / rival}.bot"
            pairings = [(new_bot, old_bot), (new_bot, opponent), (old_bot, opponent)]
            options = ("--pairs", PAIRS, "--seed", 1, "--json", "--out")
            runs = [self.run("compare", *bots, *options, folder / str(n)) for n, bots in enumerate(pairings)]
            self.verdicts[key] = [json.loads(each.out)["summary"] for each in runs]
        return self.verdicts[key]


READ_COMPARISON = """() => [
    [...document.querySelectorAll("#results .interval")].map((row) => row.title),
    [...document.querySelectorAll("#diff .diff")].map((diff) => [
        diff.querySelector("strong").textContent,
        [...diff.querySelectorAll("div")].map((row) => [row.className, row.textContent]),
    ]),
]"""


def undo_diff(text, rows):
    for is_gap, hunk in groupby(rows, lambda row: row[1] == "⋯"):
        hunk = [*hunk]
        new, old = ("\n".join(line for kind, line in hunk if kind != other) for other in ("removed", "added"))
        text = text if is_gap else text.replace(new, old)
    return text


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIELDCRAFT_SESSIONS", 1))))
def test_no_text_is_lost_or_misplaced_and_every_verdict_is_the_commands(seed, studio, visit, run, tmp_path):
    session = Session(seed, studio, visit, run, tmp_path)
    for _ in range(STEPS):
        session.step()
    for tab in session.tabs:
        session.reload(tab)
        for name, file in session.files.items():
            edit_bot(tab, name)
            expect(tab.locator("#source")).to_have_value(file.text)
    assert session.undone
    assert len({tuple(rows) for rows in session.verdicts.values()}) > 1
