import json
import re

import pytest

import fieldcraft as fc

from support import real_file


def test_compare_opens_with_its_verdict(run):
    status, out, _ = run("compare", "rusher", "wanderer", "--pairs", 10)
    assert status == 0
    assert out.startswith("rusher is better than wanderer on lanes: it scores")


def test_compare_prints_as_json_what_the_library_returns(run):
    flags = ["--map", "keep", "--pairs", 4, "--seed", 2, "--team-size", 3, "--set", "flocking=none"]
    printed = json.loads(run("compare", "rusher", "guard", *flags, "--json").out)
    result = fc.compare(
        "rusher", "guard", maps="keep", pairs=4, seed=2, settings={"team_size": 3, "flocking": "none"}
    )
    for key in ("matches", "score", "verdict", "draws", "bot_ticks", "digest"):
        assert printed[key] == getattr(result, key)
    assert (printed["interval"], printed["side_wins"]) == (list(result.interval), list(result.side_wins))
    assert printed["sim_seconds"] > 0


def test_match_reports_both_teams(run):
    printed = json.loads(run("match", "me=rusher", "wanderer", "--json").out)
    assert (printed["bots"], printed["winner"]) == (["me", "wanderer"], 0)
    assert printed["teams"][0]["kills"] == printed["teams"][1]["deaths"]
    assert run("match", "me=rusher", "wanderer").out.startswith("me (team 0) wins")


def test_flags_override_set_which_overrides_the_settings_file(run, tmp_path):
    (tmp_path / "s.toml").write_text("duration = 1\nteam_size = 2\n")
    flags = ["match", "rusher", "rusher", "--json", "--settings", tmp_path / "s.toml"]
    extras = [[], ["--set", "duration=2"], ["--duration", 3, "--set", "duration=2"]]
    assert [json.loads(run(*flags, *extra).out)["bot_ticks"] for extra in extras] == [40, 80, 120]


def test_morriss_rules_play_unchanged_with_a_warning_for_the_shadowed_one(run):
    status, out, err = run("match", real_file("morris/rules1.rules"), "rusher", "--json")
    assert status == 0
    assert json.loads(out)["teams"][0]["shots"] > 0
    assert "shadowed" in err


@pytest.mark.parametrize(
    ("command", "warnings"),
    [
        ("match fsm fsm --link lan", 1),
        ("compare fsm dragon --pairs 1 --set packet_loss=0.5", 1),
        ("tournament fsm dragon --pairs 1 --link lan", 1),
        ("compare fsm dragon --pairs 1 --link lan --overlay ideal", 0),
    ],
)
def test_a_network_setting_without_an_overlay_is_warned_of(run, command, warnings):
    outcome = run(*command.split(), "--duration", 0.1)
    assert (outcome.status, outcome.err.count("Without an overlay")) == (0, warnings)


def test_a_match_stores_nothing_if_its_replay_has_nowhere_to_go(run, tmp_path):
    assert run("match", "rusher", "guard", "--out", tmp_path / "run", "--replay", "match.txt").status == 2
    assert not (tmp_path / "run").exists()


def test_explain_gives_each_change_of_plan_with_its_line_and_values_and_changes_nothing(run):
    out = run("match", "rusher", "guard", "--explain", 0).out
    assert re.search(
        r"0\.0 s  rusher\.bot:9: IF flagPoint is known THEN Attack flagPoint  \[flagPoint = known\]", out
    )
    printed = json.loads(run("match", "rusher", "guard", "--explain", 7, "--json").out)
    assert printed["digest"] == fc.play("rusher", "guard").digest
    [post] = next(
        step["reasons"] for step in printed["decisions"] if "Camp" in step["reasons"][0]["line"]["text"]
    )
    assert post["line"]["file"].endswith("guard.bot")
    assert "There is no bot 10" in run("match", "rusher", "guard", "--explain", 10).err


def test_lines_counts_what_fired_for_each_bot_on_both_sides(run):
    flags = ["compare", "wanderer", "rusher", "--pairs", 3, "--duration", 1, "--lines"]
    fired = json.loads(run(*flags, "--json").out)["fired"]
    assert {row["line"]: row["count"] for row in fired[1]} == {5: 0, 6: 0, 7: 0, 8: 0, 9: 30, 10: 0}
    assert re.search(r"never +5  IF thisBot is carryingFlag THEN Move myBase", run(*flags).out)
