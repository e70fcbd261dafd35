import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import fieldcraft as fc
from fieldcraft.lab.netbench.comparison import read_comparison

from support import ROOT, SAMPLES

TERMS = {
    "peers": 6,
    "seeds": 3,
    "settings": {"duration": 2, "neighbours": 3},
    "sweep": {"network_round": [100, 400]},
}
# It ends as a killed process does, with no cleanup, when the fifth run is stored and the sixth is not.
KILLED = f"""
import os
import fieldcraft as fc
from fieldcraft.lab.store import database

database.COMMIT_SECONDS = 0

def progress(done, total):
    database.COMMIT_SECONDS = 0 if done < 5 else 1e9
    if done == 6:
        os._exit(9)

fc.compare_overlays("server", "psense", out="net", progress=progress, **{TERMS})
"""


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """Charts take most of the time, and test_comparison.py checks them."""
    monkeypatch.setattr("fieldcraft.lab.netbench.report.render_report", lambda plan, conditions: "page")


def compare(*overlays, **terms):
    return fc.compare_overlays(*overlays or ("server", "psense"), **TERMS | terms)


def execute(script):
    with closing(sqlite3.connect("net/overlays.sqlite")) as database:
        database.executescript(script)


@pytest.fixture
def sample(here):
    """A comparison in the first format, which every later version must read."""
    (here / "net").mkdir()
    execute((SAMPLES / "lab" / "overlays-1.sql").read_text(encoding="utf-8"))


def test_a_killed_comparison_resumes_to_the_same_figures(here, run):
    assert subprocess.run([sys.executable, "-c", KILLED], check=False, timeout=600).returncode == 9
    with pytest.warns(fc.InputWarning, match="unfinished"):
        assert read_comparison(here / "net") == compare(seeds=1)
    done = []
    resumed = compare(out="net", resume=True, progress=lambda count, total: done.append(count))
    whole = compare(out="whole", workers=1)
    assert done == list(range(6, 13))
    assert (resumed, resumed.summary) == (whole, whole.summary)
    assert (here / "net" / "results.csv").read_text() == (here / "whole" / "results.csv").read_text()
    assert run("report", "net").out.startswith(whole.summary)


def test_resuming_may_add_seeds_or_use_fewer(here):
    compare(out="net", seeds=2)
    assert compare(out="net", resume=True, seeds=1) == compare(seeds=1)
    assert compare(out="net", resume=True) == compare()


def test_a_comparison_in_the_first_format_is_reported_and_resumed(sample, here, run):
    averages = json.loads(run("report", "net", "--json").out)["averages"]
    assert [(row["overlay"], row["seeds"]) for row in averages] == [("server", 2)] * 2 + [("psense", 2)] * 2
    assert averages[0]["metrics"]["bytes_up"]["mean"] == pytest.approx(76 * 10, rel=0.05)  # 76-byte reports
    done = []
    resumed = compare(out="net", resume=True, progress=lambda count, total: done.append(count))
    assert done == [9, 10, 11, 12]
    with (here / "net" / "results.csv").open() as table:
        rows = [(row["setting_network_round"], float(row["recall"])) for row in csv.DictReader(table)]
    assert rows == [(str(each.settings["network_round"]), each.metrics["recall"]) for each in resumed.runs]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"resume": False}, "Give --resume"),
        ({"seed": 1}, "--seed was 0, not 1"),
        ({"peers": 7}, "the peers were 6, not 7"),
        ({"workload": "crowd"}, "the workload was waypoint"),
        ({"sweep": {"network_round": [100, 300]}}, "network_round was 400, not 300"),
        ({"settings": TERMS["settings"] | {"psense.uplink": 64}}, "the setting uplink was"),
    ],
)
def test_another_comparison_is_not_mixed_with_a_stored_one(sample, change, cause):
    with pytest.raises(fc.InputError, match=cause):
        compare(**{"out": "net", "resume": True} | change)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 2", "Upgrade Fieldcraft"),
        ("UPDATE run SET plan = '{}'", "Cannot read this"),
        ("UPDATE matches SET metrics = '[' WHERE number = 2", "Run 2 is damaged"),
        ("UPDATE matches SET metrics = '{}' WHERE number = 2", "Run 2 is damaged"),
        ("UPDATE matches SET configuration = 9 WHERE number = 3", "Run 3 is damaged"),
        ("DELETE FROM matches WHERE number > 1", "not finished its first seed"),
    ],
)
def test_a_damaged_comparison_is_refused_with_the_cause(sample, run, damage, cause):
    execute(damage)
    outcome = run("report", "net")
    assert outcome.status == 2
    assert cause in outcome.err


def test_after_an_upgrade_a_comparison_resumes_only_if_its_runs_come_out_the_same(here):
    compare(out="net", seeds=1)
    execute("UPDATE run SET plan = json_set(plan, '$.fieldcraft', '0.0.1')")
    compare(out="net", seeds=2, resume=True)
    execute("UPDATE matches SET metrics = json_set(metrics, '$.recall', 0.5) WHERE number = 0")
    with pytest.raises(fc.InputError, match="now come out otherwise"):
        compare(out="net", resume=True)


def test_files_may_move_but_not_change(here):
    sources = {"a.py": ROOT / "examples" / "09_overlay.py", "a.csv": SAMPLES / "traces" / "skirmish-1.csv"}
    for folder in ("first", "second"):
        (here / folder).mkdir()
        for name, source in sources.items():
            shutil.copy(source, here / folder / name)

    def resume(folder):
        return fc.compare_overlays(f"{folder}/a.py", workload=f"{folder}/a.csv", out="net", resume=True)

    assert resume("first").runs == resume("second").runs
    for folder, name, cause in (("first", "a.py", "overlay a.py"), ("second", "a.csv", "trace")):
        with (here / folder / name).open("a") as file:
            file.write("# a comment\n")
        with pytest.raises(fc.InputError, match=f"the {cause} has changed"):
            resume(folder)


def test_other_results_are_never_overwritten(here):
    (here / "results.csv").write_text("mine")
    with pytest.raises(fc.InputError, match="holds other results"):
        compare(out=here)


def test_a_latency_matrix_is_read_once_and_known_by_its_figures(here):
    def resume(file, round_trip):
        (here / file).write_text(f"0,{round_trip},0\n{round_trip},0,50\n0,50,0\n")  # with one gap
        return compare(out="net", resume=True, settings={"duration": 1, "latency_matrix": here / file})

    with pytest.warns(fc.InputWarning, match="not measured") as warned:
        first = resume("a.csv", 30)
    assert len(warned) == 1
    assert "on regional with the round trips of a.csv" in first.summary
    assert first.settings.link_model.round_trip == 50
    with pytest.warns(fc.InputWarning):
        assert resume("b.csv", 30).runs == first.runs
    with pytest.warns(fc.InputWarning), pytest.raises(fc.InputError, match=r"the file a\.csv has changed"):
        resume("a.csv", 31)
