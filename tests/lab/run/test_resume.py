import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import fieldcraft as fc
from fieldcraft.lab.store import database as match_database
from fieldcraft.lab.store.run_folder import StoredRun


def count_stored(folder):
    with suppress(fc.InputError), StoredRun(folder) as run:
        return run.count()
    return 0


@pytest.mark.parametrize("options", [{"generate": 2, "pairs": 3}, {"stop_early": True}])
def test_an_interrupted_run_reports_and_then_resumes_to_the_same_result(here, interrupt_at, options):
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
        while not count_stored("run") and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert 0 < count_stored("run") < 1400
    resumed = fc.compare("rusher", "guard", pairs=700, out="run", resume=True)
    assert resumed.digest == fc.compare("rusher", "guard", pairs=700).digest


def test_a_second_writer_is_refused_and_a_reader_is_not(here, monkeypatch):
    monkeypatch.setattr(match_database, "COMMIT_SECONDS", 0)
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
    monkeypatch.setattr(match_database, "COMMIT_SECONDS", 0.01)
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
