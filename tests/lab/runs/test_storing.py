import csv
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.matches import play_all
from fieldcraft.lab.runs import writing
from fieldcraft.lab.runs.rebuilding import rebuild_match
from fieldcraft.lab.runs.store import StoredRun

from support import SAMPLES


def interrupt_at(count):
    def progress(done, _):
        if done == count:
            raise KeyboardInterrupt

    return progress


def stored(folder):
    with suppress(fc.InputError), StoredRun(folder) as run:
        return run.count()
    return 0


def replays_exactly(folder, number, **options):
    match = rebuild_match(folder, number, **options)
    (result,) = play_all([match.fixture], 1)
    return (result.digest, result.fired, result.series) == (
        match.result.digest,
        match.result.fired,
        match.result.series,
    )


@pytest.mark.parametrize("options", [{"generate": 2, "pairs": 3}, {"stop_early": True}])
def test_an_interrupted_run_reports_and_then_resumes_to_the_same_result(here, options):
    with pytest.raises(KeyboardInterrupt):
        fc.compare("rusher", "wanderer", out="run", progress=interrupt_at(7), **options)
    assert (fc.report("run").matches, fc.report("run").finished) == (7, False)
    resumed = fc.compare("rusher", "wanderer", out="run", resume=True, **options)
    undisturbed = fc.compare("rusher", "wanderer", **options)
    assert (resumed.digest, resumed.fired, str(resumed)) == (
        undisturbed.digest,
        undisturbed.fired,
        str(undisturbed),
    )
    assert (str(fc.report("run")), fc.report("run").finished) == (str(undisturbed), True)
    assert sorted(os.listdir("run")) == ["replays", "report.html", "results.csv", "run.sqlite"]  # noqa: PTH208


def test_a_killed_run_resumes_to_the_digest_of_an_undisturbed_one(here):
    """benchmarks/lab.py kills one twenty times."""
    command = [sys.executable, "-m", "fieldcraft", "compare", "rusher", "guard", "--pairs=700", "--out=run"]
    with subprocess.Popen([*command, "--workers=1"]) as process:
        while not stored("run") and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert 0 < stored("run") < 1400
    resumed = fc.compare("rusher", "guard", pairs=700, out="run", resume=True)
    assert resumed.digest == fc.compare("rusher", "guard", pairs=700).digest


def test_a_second_writer_is_refused_and_a_reader_is_not(here, monkeypatch):
    monkeypatch.setattr(writing, "COMMIT_SECONDS", 0)
    seen = []

    def intrude(done, _):
        if done == 4:
            with pytest.raises(fc.InputError, match="Another process is writing"):
                fc.compare("rusher", "guard", pairs=3, out="run", resume=True)
            seen.append(fc.report("run").matches)

    assert (
        fc.compare("rusher", "guard", pairs=3, out="run", progress=intrude).digest == fc.report("run").digest
    )
    assert seen == [4]


def test_a_full_disk_gets_a_clear_error_and_leaves_the_run_readable(here, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(writing, "COMMIT_SECONDS", 0.01)
    undisturbed = fc.compare("rusher", "guard", pairs=100)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (80_000, limits[1]))
    try:
        with pytest.raises(fc.InputError, match="Make room on the disk"):
            fc.compare("rusher", "guard", pairs=100, out="run")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert 0 < fc.report("run").matches < 200
    assert fc.compare("rusher", "guard", pairs=100, out="run", resume=True).digest == undisturbed.digest


def test_nothing_is_overwritten_and_only_the_same_run_resumes(bot_with_library, here):
    def compare(**changes):
        return fc.compare(bot_with_library, "guard", **{"pairs": 1, "out": "run", "resume": True} | changes)

    compare()
    before = (here / "run" / "run.sqlite").read_bytes()
    (here / "results.csv").write_text("mine")
    for changes, cause in [
        ({"resume": False}, "holds a run already"),
        ({"out": "."}, "would overwrite"),
        ({"out": "results.csv"}, "This is a file"),
        ({"seed": 1}, "--seed was 0, not 1"),
        ({"settings": {"speed": 2}}, "the setting speed was 3.5, not 2"),
        ({"maps": "keep"}, "the maps were lanes"),
        ({"maps": fc.load_map("lanes").transformed((2, 2))}, "the map lanes has changed"),
    ]:
        with pytest.raises(fc.InputError, match=cause):
            compare(**changes)
    with (here / "bots/shared/mood.bot").open("a") as library:
        library.write("PARAM more = 1\n")
    with pytest.raises(fc.InputError, match="the bot moody has changed"):
        compare()
    assert ((here / "run" / "run.sqlite").read_bytes(), (here / "results.csv").read_text()) == (
        before,
        "mine",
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


def test_after_a_change_of_rules_a_run_reports_but_does_not_play(here, monkeypatch):
    result = fc.compare("rusher", "guard", pairs=1, out="run")
    monkeypatch.setattr(GAMES["ctf"], "rules_version", GAMES["ctf"].rules_version + 1)
    assert fc.report("run").digest == result.digest
    with pytest.raises(fc.InputError, match=r"Cannot resume this run: .* of the rules"):
        fc.compare("rusher", "guard", pairs=1, out="run", resume=True)
    with pytest.raises(fc.InputError, match=r"Cannot play a match .* of the rules"):
        rebuild_match("run", 0)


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
