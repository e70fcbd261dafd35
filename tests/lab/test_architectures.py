"""The study of Wulffert's table 1."""

import json

import pytest

import fieldcraft as fc
from fieldcraft.lab.architectures import STUDY, Edit, edit, workspace_bytes
from fieldcraft.lab.plan.study_file import STUDIES_FOLDER


def test_an_edit_counts_code_and_not_comments_or_blank_lines():
    old = "# Old.\nIF a >= 0.5 THEN X\nIF b THEN Y\nELSE Z\n"
    new = "# New.\nLET c = f(a)\n\nIF a >= 0.5 THEN X  # why\nIF b THEN Y\nELSE W\n"
    assert edit(old, new) == Edit(places=2, lines=3, tokens=7 + 2 + 2)


def test_the_workspace_grows_with_the_budget_and_only_planners_have_one():
    source = "VAR a: fact\nACTION A\n  GIVES a\nPLAN BUDGET {}\n  WANT a"
    small, large = (workspace_bytes(fc.compile_bot(source.format(budget))) for budget in (100, 10_000))
    assert workspace_bytes(fc.load_bot("rusher")) == 0 < 50 * small < large


def test_the_study_gives_each_bots_own_figures(run):
    flags = ("run", STUDY, "--pairs", "2", "--duration", "60", "--workers", "1")
    result = json.loads(run(*flags, "--json").out)
    scores = {rank["name"]: rank["score"] for rank in result["ranking"]}
    assert [row["name"] for row in result["architectures"]] == ["rules", "states", "tree", "goap", "htn"]
    for row in result["architectures"]:
        for name, bot in ((row["name"], row["before"]), (f"{row['name']}2", row["after"])):
            assert bot["score"] == pytest.approx(scores[name])
            assert bot["agent_bytes"] == result["cases"][0]["columns"][name]["bytes_per_bot"]["mean"]
        assert row["edit"]["lines"] == row["after"]["lines"] - row["before"]["lines"] > 0
    assert "The edit that adds the ability" in run(*flags).out


@pytest.mark.parametrize("name", ["rules", "states", "tree", "goap", "htn"])
def test_only_the_second_version_sets_out_to_capture(name):
    old, new = (fc.load_bot(STUDIES_FOLDER / STUDY / f"{name}{version}.bot") for version in ("", "2"))
    assert old.warnings == new.warnings == ()
    before, after = (team["captures"] for team in fc.play(old, new, settings={"duration": 120}).teams)
    assert after > 5 * max(before, 1)
