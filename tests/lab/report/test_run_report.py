from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

import fieldcraft as fc

HOSTILE = '<script>alert("x")</script>$\\bad$'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts, self._tag = [], [], {}, None
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(text for tag, texts in self.texts.items() if tag != "style" for text in texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._tag = tag
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        if text.strip():
            self.texts.setdefault(self._tag, []).append(text.strip())


def test_a_report_opens_with_its_verdict_loads_nothing_and_keeps_names_as_text(here):
    bot = fc.compile_bot("ELSE Attack flagPoint", name=HOSTILE)
    yard = fc.Level.from_grid([[1] * 30] * 12, name=HOSTILE)
    findings = fc.tournament(
        bot, "rusher", "guard", maps=[yard, "lanes"], pairs=12, groups={HOSTILE: "guard"}, out="run"
    )
    page = Page("run/report.html")
    assert page.texts["h1"] == [str(findings)]
    assert page.texts["h2"] == [
        "Ratings",
        "Who beats whom",
        "By map and by side",
        "Watch",
        "What the teams did",
        "Groups: Morris's analysis",
        "Where bots died",
        "Which lines fired",
    ]
    assert "script" not in page.tags
    assert f"{HOSTILE} on {HOSTILE}" in page.texts["figcaption"]
    assert any(address.startswith("replays/") for address in page.addresses)
    assert all(address.startswith(("#", "data:", "replays/")) for address in page.addresses)


def test_hidden_sources_stay_out_of_the_report_and_the_findings(bot_with_library, here):
    (here / "broken.bot").write_text("IF cunning THEN Move myBase")
    for hide in (False, True):
        findings = fc.tournament(
            bot_with_library, "guard", "broken.bot", pairs=1, forfeit=True, hide_source=hide, out=str(hide)
        )
        shown = (here / str(hide) / "report.html").read_text(encoding="utf-8") + repr(findings)
        assert [word in shown for word in ("carryingFlag", "keen", "cunning")] == [not hide] * 3
    fc.report("False", hide_source=True, out="public.html")
    assert "carryingFlag" not in Page("public.html").text


def test_a_space_report_has_its_series_and_speaks_of_no_map(here):
    hostile = replace(fc.load_bot("fsm"), name=HOSTILE)
    fc.compare(
        "dragon", hostile, pairs=2, settings={"duration": 60, "team_size": 2}, hide_source=True, out="run"
    )
    page = Page("run/report.html")
    assert {"Kills", "Points", "dragon", HOSTILE} <= set(page.texts["text"])
    assert "map" not in page.text.casefold()


def test_a_report_never_overwrites_the_report_of_another_run(here):
    fc.compare("rusher", "guard", pairs=1, out="one")
    with pytest.raises(fc.InputError, match="belongs to the run in 'one'"):
        fc.report("one/results.csv", out="one")
