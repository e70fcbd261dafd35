import json

import pytest

import fieldcraft as fc
from fieldcraft.core.report.summary import WIDTH


@pytest.mark.parametrize(
    ("bots", "status"), [(("wanderer", "rusher"), 1), (("rusher", "wanderer"), 0), (("rusher", "rusher"), 0)]
)
def test_the_gate_fails_only_a_bot_that_is_surely_worse(run, bots, status):
    outcome = run("compare", *bots, "--pairs", 20, "--stop-early", "--fail-if-worse", "--json")
    assert (outcome.status, json.loads(outcome.out)["verdict"] == "b") == (status, bool(status))


def test_a_tournament_and_its_report_print_the_same(run, tmp_path):
    command = [
        "tournament",
        "rusher",
        "guard",
        "wanderer",
        "--pairs",
        3,
        "--team-size",
        2,
        "--group",
        "still=guard",
    ]
    first = run(*command, "--out", tmp_path)
    assert "ANOVA" in first.out
    assert run("report", tmp_path).out == first.out
    printed = json.loads(run(*command, "--json").out)
    expected = fc.tournament("rusher", "guard", "wanderer", pairs=3, settings={"team_size": 2})
    assert (printed["matches"], printed["digest"]) == (18, expected.digest)
    assert [rank["name"] for rank in printed["ranking"]] == [rank.name for rank in expected.ranking]


def test_the_report_of_one_match_has_that_matchs_digest(run, tmp_path):
    played = run("match", "rusher", "guard", "--duration", 1, "--out", tmp_path, "--json")
    assert fc.report(tmp_path).digest == json.loads(played.out)["digest"]


def test_run_prints_each_case_and_the_changes_between_them(run, tmp_path):
    (study := tmp_path / "s.toml").write_text('bots = ["rusher", "guard"]\nsweep.rusher.dash = [0, 40]')
    out = run("run", study, "--pairs", 2).out
    assert out.startswith("Of 2 cases on lanes, 2 are undecided.")
    assert "Changes of score" in out


def test_a_match_of_many_teams_fits_the_terminal(run):
    out = run("match", *["a_long_name=fsm"] * 12, "--duration", 5, "--team-size", 1).out
    assert max(map(len, out.splitlines())) <= WIDTH
    assert out.count("a_long_name ") + out.count("a_long_name\n") >= 12
    assert "deaths by asteroid" in out
    assert "microseconds per step" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "nowhere.csv"], "Cannot read it"),
        (["report", "x" * 300], "too long"),
        (["report", "."], "There is no run here"),
        (["report", "x.csv", "--group", "aware"], "NAME=PATTERN"),
        (["compare", "rusher", "guard", "--overlay", "psense"], "no setting 'overlay'"),
        (["compare", "rusher", "guard", "--link", "dsl"], "no setting 'link'"),
        (["tournament", "rusher", "guard", "--workers", 2, "--cluster", "tcp://127.0.0.1:0"], "not both"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err
