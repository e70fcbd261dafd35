"""No command's output replaces a file of stored results, or one of the command's own inputs."""

import shlex
import shutil
from pathlib import Path

import pytest

import fieldcraft as fc

from support import SAMPLES

MATCH = "match rusher guard --duration 2"
NET = "net --overlay ideal --peers 4 --duration 2"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A folder with a run, a comparison of overlays, an experiment, a replay and a trace."""
    folder = tmp_path_factory.mktemp("results")
    fc.compare("rusher", "guard", pairs=1, settings={"duration": 2}, out=folder / "run")
    fc.compare_overlays(
        "ideal", peers=4, settings={"duration": 2}, out=folder / "net", save_trace=folder / "trace.csv"
    )
    shutil.copytree(SAMPLES / "lab" / "awareness-1", folder / "experiment")
    shutil.copy(SAMPLES / "replays" / "ctf-1.html", folder / "old.html")
    (folder / "experiment" / "report.html").write_text("The experiment's report")
    (folder / "link").symlink_to("run")
    (folder / "empty").mkdir()
    (folder / "rtt.csv").write_text("0,10\n10,0\n")
    (folder / "rtt.toml").write_text('latency_matrix = "rtt.csv"')
    return folder


@pytest.fixture(autouse=True)
def here(results, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(results, tmp_path / "copy", symlinks=True))


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("replay run 1 --out run/report.html", "belongs to the run"),
        ("replay run 1 --out link/replays/../REPORT.html", "belongs to the run"),
        ("replay run 1 --out run/replays/typical-draw.html", "belongs to the run"),
        ("replay old.html --out net/report.html", "belongs to the comparison of overlays"),
        (f"{MATCH} --replay experiment/report.html", "belongs to the experiment"),
        (f"{MATCH} --out empty --replay empty/report.html", "belongs to the results that --out stores"),
        ("replay run/report.jsonl --bot guard", "belongs to the run"),
        ("report run --out net", "belongs to the comparison of overlays"),
        ("report run --out experiment", "belongs to the experiment"),
        ("report run --out run/replays/typical-draw.html", "belongs to the run"),
        ("report net --out run", "belongs to the run"),
        ("analyze lanes --out run/report.html", "belongs to the run"),
        (f"{NET} --out run/report.html", "belongs to the run"),
        (f"{NET} --save-trace run/results.csv", "belongs to the run"),
        (f"{NET} --workload trace.csv --save-trace ./trace.csv", "reads that file"),
        (f"{NET} --set latency_matrix=rtt.csv --save-trace rtt.csv", "reads that file"),
        (f"{NET} --settings rtt.toml --save-trace rtt.csv", "reads that file"),
    ],
)
def test_an_output_that_would_destroy_something_is_refused(run, command, cause):
    before = contents()
    status, _, err = run(*shlex.split(command))
    assert (status, cause in err, contents() == before) == (2, True, True)


def test_other_names_in_a_run_and_its_own_report_may_be_written_again(run):
    for command in ["replay run 1 --out run/mine.html"] * 2 + ["report link --out run"]:
        assert run(*command.split()).status == 0


def test_a_replay_is_upgraded_in_place_but_a_report_is_not_taken_for_one(run):
    data, report = fc.Replay.load("old.html").data, Path("run/report.html").read_bytes()
    assert run("replay", "old.html", "--out", "old.html").status == 0
    assert fc.Replay.load("old.html").data == data
    assert run("replay", "run/report.html", "--out", "run/report.html").status == 2
    assert Path("run/report.html").read_bytes() == report


def test_a_copy_of_a_database_leaves_the_table_of_the_run_beside_it_alone(run):
    shutil.copy("run/run.sqlite", "net/copy.sqlite")
    table = Path("net/results.csv").read_bytes()
    assert run("report", "net/copy.sqlite", "--out", "net/copy.html").status == 0
    assert Path("net/results.csv").read_bytes() == table
