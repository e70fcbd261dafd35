import html
import json
import subprocess
import sys
from types import SimpleNamespace

import shapely

import fieldcraft as fc
from fieldcraft.terrain.pipeline import Pipeline

from support import two_rooms


def test_the_summary_counts_what_the_library_finds(run, tmp_path):
    fc.save_map(fc.Level.from_shape(two_rooms()), tmp_path / "rooms.geojson")
    printed = json.loads(run("analyze", tmp_path / "rooms.geojson", "--json").out)
    counts = {"walkable_area": 806, "components": 1, "loops": 0, "chokepoints": 1, "regions": 2}
    assert {key: printed[key] for key in counts} == counts
    assert (
        json.loads(run("analyze", tmp_path / "rooms.geojson", "--json", "--radius", 2).out)["components"] == 2
    )
    assert "Walls: outside the floor polygons." in run("analyze", tmp_path / "rooms.geojson").out


def test_several_files_are_written_at_once(run, tmp_path):
    assert run("analyze", "keep", "--out", tmp_path / "a.png", "--out", tmp_path / "a.geojson").status == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert shapely.equals(fc.load_map(tmp_path / "a.geojson").floor, fc.load_map("keep").floor)


def test_a_picture_never_replaces_the_map_that_it_shows(run, tmp_path):
    fc.save_map(fc.Level.from_grid([[True, False]]), tmp_path / "map.png")
    before = (tmp_path / "map.png").read_bytes()
    status, _, err = run("analyze", tmp_path / "map.png", "--out", tmp_path / "map.png")
    assert (status, (tmp_path / "map.png").read_bytes()) == (2, before)
    assert "That is the map itself" in err


def test_show_without_a_file_says_what_is_missing(run):
    status, _, err = run("analyze", "keep", "--show", "traffic")
    assert status == 2
    assert "Name one with --out" in err


def test_a_bad_map_is_refused_before_the_slow_imports(tmp_path):
    (tmp_path / "vast.pgm").write_text("P5 9000 9000 255\n")
    script = "from fieldcraft.cli.app import main; main(['analyze', 'vast.pgm', '--out', 'a.png'])"
    command = [sys.executable, "-X", "importtime", "-c", script]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    assert "over the limit" in said
    assert not {"numba", "matplotlib"} & set(said.split())


def test_the_major_chokepoints_come_first_in_the_text_and_in_the_json(run, monkeypatch):
    gaps = [
        fc.Chokepoint((x, 5.0), 2.0, ((x, 4.0), (x, 6.0)), (0, 1), importance, is_major)
        for x, importance, is_major in ((1.0, 0.1, False), (2.0, 0.4, True), (3.0, 0.9, True))
    ]
    monkeypatch.setattr(Pipeline, "partition", SimpleNamespace(chokepoints=tuple(gaps), regions=()))
    printed = json.loads(run("analyze", "keep", "--json").out)
    listed = [(gap["name"], gap["importance"], gap["is_major"]) for gap in printed["chokepoint_list"]]
    assert listed == [("C1", 0.9, True), ("C2", 0.4, True), ("C3", 0.1, False)]
    assert (printed["chokepoints"], printed["major_chokepoints"], "report" in printed) == (3, 2, False)
    rows = [line.split() for line in run("analyze", "keep").out.splitlines() if line.startswith("  ")]
    assert rows[1:4] == [
        ["C1", "3", "5", "2", "0.90"],
        ["C2", "2", "5", "2", "0.40"],
        ["Walkable", "area", "3,677"],
    ]


def test_the_terminal_the_json_and_the_page_give_the_same_answers(run, tmp_path):
    for name, door in (("old", 6), ("new", 3)):
        fc.save_map(fc.Level.from_shape(two_rooms(door)), tmp_path / f"{name}.geojson")
    command = ["analyze", tmp_path / "new.geojson", "--since", tmp_path / "old.geojson"]
    command += ["--spawn", "red=5,10", "--spawn", "blue=37,10", "--objective", "flag=25,10"]
    report = json.loads(run(*command, "--json").out)["report"]
    assert report["distances"] == [[20], [12]]
    text = " ".join(run(*command, "--out", tmp_path / "a.html").out.split())
    page = html.unescape((tmp_path / "a.html").read_text("utf-8"))
    for topic, sentences in report["answers"].items():
        assert all(
            sentence in page and (sentence in text or topic == "chokepoints") for sentence in sentences
        )

    status, _, err = run(*command, "--out", tmp_path / "old.geojson")
    assert (status, "That is the map itself" in err) == (2, True)
