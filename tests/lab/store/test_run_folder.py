import csv
import shutil
import sqlite3
from contextlib import closing

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.store.rebuild import rebuild_match

from support import SAMPLES


def replays_exactly(folder, number, **options):
    match = rebuild_match(folder, number, **options)
    result = match.spec.play()
    return (result.digest, result.fired, result.series) == (
        match.result.digest,
        match.result.fired,
        match.result.series,
    )


def test_a_match_is_rebuilt_after_its_files_are_gone(bot_with_library, here):
    (here / "s.toml").write_text(
        'bots = ["bots/moody.bot", "guard"]\nmaps = "lanes"\npairs = 1\nsweep.moody.keen = [1, 0]'
    )
    fc.run_study("s.toml", hide_source=True, out="run")
    shutil.rmtree("bots")
    assert all(replays_exactly("run", number) for number in (0, 3))
    assert rebuild_match("run", 0).hide_source
    with pytest.raises(fc.InputError, match="There is no match 4"):
        rebuild_match("run", 4)


def test_a_space_match_is_rebuilt_with_its_series(here, run):
    run("match", "dragon", "dragon", "fsm", "--duration", 40, "--seed", 5, "--out", "run")
    assert replays_exactly("run", 0)
    assert (
        rebuild_match("run", 0).result.digest
        == fc.play("dragon", "dragon", "fsm", seed=5, settings={"duration": 40}).digest
    )


def test_a_python_bot_is_rebuilt_only_if_it_is_named_again_unchanged(python_bots, here):
    fc.compare("careful.py", "guard", pairs=1, settings={"duration": 5}, out="run")
    assert b"def decide" not in (here / "run" / "run.sqlite").read_bytes()
    with pytest.raises(fc.InputError, match="Name it again"):
        rebuild_match("run", 0)
    assert replays_exactly("run", 0, python_bots=["careful.py"])
    (here / "careful.py").write_text((here / "careful.py").read_text().replace("Attack", "Move"))
    with pytest.raises(fc.InputError, match="has changed"):
        rebuild_match("run", 0, python_bots=["careful.py"])


def test_after_a_change_of_rules_a_run_goes_on_only_if_its_matches_come_out_the_same(here, monkeypatch):
    result = fc.compare("rusher", "guard", pairs=1, out="run")
    monkeypatch.setattr(GAMES["ctf"], "rules_version", GAMES["ctf"].rules_version + 1)
    assert fc.compare("rusher", "guard", pairs=1, out="run", resume=True).digest == result.digest
    assert replays_exactly("run", 1)

    with closing(sqlite3.connect("run/run.sqlite")) as database:
        database.executescript("UPDATE matches SET digest = '0123456789abcdef' WHERE number = 1")
    assert fc.report("run").matches == 2
    with pytest.raises(fc.InputError, match=r"Cannot resume this run: .* of the game's rules"):
        fc.compare("rusher", "guard", pairs=1, out="run", resume=True)
    with pytest.raises(fc.InputError, match=r"did not come out as it was stored: .* of the game's rules"):
        fc.record_stored("run", 1)


@pytest.fixture
def sample(here):
    """A run in the first format, which every later version must read."""
    (here / "run").mkdir()
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        database.executescript((SAMPLES / "lab" / "run-1.sql").read_text(encoding="utf-8"))
    return here / "run"


def test_a_run_in_the_first_format_gives_its_table_and_its_report(sample):
    findings = fc.report(sample, out=sample)
    with (sample / "results.csv").open() as ours, (SAMPLES / "lab" / "results-1.csv").open() as then:
        assert list(csv.reader(ours)) == list(csv.reader(then))
    assert (findings.matches, findings.finished, list(findings.forfeits)) == (8, True, ["broken"])
    assert "Where bots died" in (sample / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 2", "Upgrade Fieldcraft"),
        ("PRAGMA application_id = 0", "not a Fieldcraft run"),
        ("UPDATE run SET plan = '{}'", "Cannot read this as a run"),
        ("UPDATE matches SET details = '{' WHERE number = 3", "Match 3 is damaged"),
        ("UPDATE matches SET bots = '[0, 9]' WHERE number = 2", "Match 2 is damaged"),
        ("UPDATE maps SET level = x'00ff'", "map is damaged"),
        ("DELETE FROM matches", "no matches yet"),
    ],
)
def test_a_damaged_run_is_refused_with_the_cause(sample, damage, cause):
    with closing(sqlite3.connect(sample / "run.sqlite")) as database:
        database.executescript(damage)
    with pytest.raises(fc.InputError, match=cause):
        fc.report(sample, out="page.html")
