import json
import subprocess
import sys

import shapely

import fieldcraft as fc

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
