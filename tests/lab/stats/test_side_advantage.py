import json
from pathlib import Path

import pytest
from scipy import stats

import fieldcraft as fc
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings

from support import real_file


def write_mirror_pairs(first_side_wins, label="pair"):
    """100 pairs on each map. In each pair, the same side wins both matches."""
    rows = [
        f"{name},{bots},{int(pair >= wins)},9,{pair}"
        for name, wins in first_side_wins.items()
        for pair in range(100)
        for bots in ("a,b", "b,a")
    ]
    Path("t.csv").write_text("\n".join([f"map,bot_0,bot_1,winner,ticks,{label}", *rows]))


@pytest.mark.parametrize("label", ["pair", "note"])
def test_a_mirror_pair_counts_as_one_match(here, label):
    write_mirror_pairs({"hill": 25}, label)
    (side,) = fc.report("t.csv").cases[0].side_advantage
    assert (side.map, side.pairs, side.score, side.verdict) == ("hill", 100, 0.25, "b")
    assert side.interval == pytest.approx(stats.binomtest(25, 100).proportion_ci(method="wilson"), abs=0.01)

    write_mirror_pairs({"hill": 42}, label)  # 84 of 200 independent matches would be significant
    assert fc.report("t.csv").cases[0].side_advantage[0].verdict == "undecided"


def test_maps_that_favour_opposite_sides_do_not_cancel(here, run):
    write_mirror_pairs({"east": 80, "flat": 50, "west": 20, "yard": 39})  # yard is only significant by itself
    sides = fc.report("t.csv").cases[0].side_advantage
    assert [side.verdict for side in sides] == ["a", "undecided", "b", "undecided"]
    for text in (run("report", "t.csv", "--out", "t.html").out, Path("t.html").read_text(encoding="utf-8")):
        assert "The map east is lopsided: the first side scores 80.0% (95% interval 71.4% to 87.4%)." in text
        assert "The map west is lopsided: the second side scores 80.0% (95% interval 71.4% to 87.4%)." in text
        assert "yard is lopsided" not in text


def test_many_lopsided_maps_are_counted(here, run):
    write_mirror_pairs({f"m{wins}": wins for wins in range(20)})
    out = run("report", "t.csv", "--out", "t.html").out
    assert "The map m0 is lopsided" in out
    assert "17 more maps are lopsided." in out
    assert "12 of 20 maps" in Path("t.html").read_text(encoding="utf-8")


def test_a_better_bot_does_not_make_a_map_lopsided():
    (side,) = fc.compare("rusher", "wanderer", pairs=30).side_advantage
    assert (side.map, side.pairs, side.verdict) == ("lanes", 30, "undecided")


def test_compare_reports_a_real_lopsided_map(run):
    """The places are at equal walks from the flag, but no trial matches have checked them."""
    baked = bake(fc.load_map(file := real_file("movingai/lak303d.map")), CtfSettings())
    one, other, flag = (f"{x},{y}" for x, y in baked.grid.to_level(baked.landmarks))
    places = "--base", one, "--base", other, "--flag", flag
    command = "compare", "rusher", "rusher", "--map", file, *places, "--pairs", 100
    assert "The map lak303d is lopsided: the second side scores" in run(*command).out
    printed = json.loads(run(*command, "--json").out)
    (side,) = printed["side_advantage"]
    assert side["score"] == (printed["side_wins"][0] + printed["draws"] / 2) / 200
