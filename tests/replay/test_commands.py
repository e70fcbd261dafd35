"""Replays from the command line, of new matches and of stored ones, and those that reports link to."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.replay.format import ReplayReader

SHORT = ("--duration", 5)
CAREFUL = (
    "class Careful:\n    aware = False\n    def decide(self, senses):\n        return 'Attack', 'flagPoint'\n"
)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def links(page):
    return re.findall(r'<a href="([^"#]+\.html)"', Path(page).read_text())


def has_source(file):
    return "brains" in ReplayReader(fc.Replay.load(file).data).about["facts"]


def test_match_writes_the_replay_of_the_match_that_it_prints(run):
    printed = json.loads(run("match", "rusher", "guard", "--seed", 4, "--replay", "m.html", "--json").out)
    assert (
        fc.Replay.load("m.html").result.digest
        == printed["digest"]
        == fc.play("rusher", "guard", seed=4).digest
    )
    assert (
        json.loads(run("replay", "m.html", "--out", "again.html", "--json").out)["digest"]
        == printed["digest"]
    )
    assert Path("again.html").read_bytes() == Path("m.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("match", "rusher", "guard", "--replay", "mine.bot"), "ends in .html"),
        (("match", "rusher", "guard", "--replay", "nowhere/m.html"), "no folder nowhere"),
        (("match", "rusher", "guard", "--hide-source"), "Add --replay"),
        (("replay", "."), "Say which match"),
        (("replay", ".", 0), "There is no run here"),
        (("replay", "gone.html"), "gone.html: Cannot read it"),
        (("replay", "gone.html", "--hide-source"), "record the match again"),
    ],
)
def test_bad_input_gets_a_message(run, arguments, message):
    status, _, err = run(*arguments)
    assert (status, message in err, list(Path().iterdir())) == (2, True, [])


def test_a_report_links_to_a_typical_win_loss_and_draw_and_any_match_can_be_replayed(run, lanes):
    fc.compare("tactician", "rusher", maps=[lanes], pairs=30, settings={"duration": 36}, out="run")
    rows = list(csv.DictReader(Path("run/results.csv").read_text().splitlines()))
    assert links("run/report.html") == [f"replays/typical-{word}.html" for word in ("win", "loss", "draw")]
    for link, winner in zip(links("run/report.html"), ("tactician", "rusher", None), strict=True):
        alike = [row for row in rows if row.get(f"bot_{row['winner']}") == winner]
        result = fc.Replay.load(f"run/{link}").result
        assert result.digest in [row["digest"] for row in alike]
        assert result.ticks == sorted(int(row["ticks"]) for row in alike)[len(alike) // 2]

    assert run("replay", "run", 17).status == 0
    assert fc.Replay.load("run/match-17.html").result.digest == rows[17]["digest"]


def test_a_match_that_comes_out_otherwise_is_refused(run):
    run("match", "rusher", "guard", *SHORT, "--out", "run")
    with closing(sqlite3.connect("run/run.sqlite")) as database, database:
        database.execute("UPDATE matches SET seed = 99")
    status, _, err = run("replay", "run", 0)
    assert (status, "did not come out as it was stored" in err) == (2, True)
    assert not Path("run/match-0.html").exists()


def test_a_run_that_hides_its_source_hides_it_in_every_replay(run):
    run("match", "rusher", "guard", *SHORT, "--out", "run", "--hide-source")
    run("replay", "run", 0)
    assert [has_source(file) for file in ("run/match-0.html", "run/replays/match.html")] == [False, False]


def test_a_report_that_hides_source_replaces_its_replays_or_else_removes_them(run, monkeypatch):
    run("match", "rusher", "guard", *SHORT, "--out", "run")
    run("report", "run", "--hide-source", "--out", "for class.html")
    assert links("for class.html") == ["for%20class-replays/match.html"]
    assert [has_source(f"{folder}/match.html") for folder in ("for class-replays", "run/replays")] == [
        False,
        True,
    ]

    monkeypatch.setattr("fieldcraft.games.ctf.arena._key_of", lambda seed: 1)  # as if the rules had changed
    run("report", "run")
    assert links("run/report.html") == ["replays/match.html"]  # a replay outlives the rules
    run("report", "run", "--hide-source")
    assert (links("run/report.html"), list(Path("run/replays").iterdir())) == ([], [])


def test_a_stored_run_runs_no_python_until_it_is_named_again(run):
    Path("careful.py").write_text(CAREFUL + "open('ran', 'w').close()\n")
    run("match", "careful.py", "guard", *SHORT, "--out", "run")
    assert links("run/report.html") == ["replays/match.html"]
    Path("ran").unlink()
    run("report", "run", "--out", "later.html")
    assert "fieldcraft replay RUN 0" in Path("later.html").read_text()
    assert "Name it again" in run("replay", "run", 0).err
    assert not Path("ran").exists()
    assert run("replay", "run", 0, "--bot", "careful.py").status == 0


def test_an_overlay_in_python_is_run_again_only_if_it_is_named_again(run):
    Path("mute.py").write_text(
        "import fieldcraft as fc\nclass Mute(fc.Peer): pass\nopen('ran', 'w').close()\n"
    )
    assert run("match", "fsm", "fsm", "--duration", 1, "--set", "overlay=mute.py", "--out", "run").status == 0
    Path("ran").unlink()
    run("report", "run", "--out", "later.html")
    assert "--overlay mute.py" in run("replay", "run", 0).err
    assert not Path("ran").exists()
    assert run("replay", "run", 0, "--overlay", "mute.py").status == 0


def test_a_report_that_hides_source_names_the_files_beside_it_that_still_hold_it(run):
    run("match", "rusher", "guard", *SHORT, "--out", "run")
    run("replay", "run", 0)
    run("replay", "run", 0, "--hide-source", "--out", "run/safe.html")
    run("report", "run", "--out", "run/first.html")
    run("match", "sentry", "sentry", *SHORT, "--replay", "unrelated.html")
    named = re.findall(r"run/[\w/.-]+\w", run("report", "run", "--hide-source").err)
    assert named == ["run/first-replays/match.html", "run/first.html", "run/match-0.html", "run/run.sqlite"]
    assert run("report", "run", "--hide-source", "--out", "public.html").err == ""
