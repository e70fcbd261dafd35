import json
import subprocess
import sys

import pytest

import fieldcraft as fc

from support import ROOT, real_file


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


@pytest.mark.parametrize("command", [["check"], ["compare", "rusher"], ["match", "rusher"]])
def test_a_misspelt_word_gets_its_line_and_a_suggestion(run, tmp_path, command):
    (tmp_path / "my.bot").write_text("# mine\nIF widht is narrow THEN Camp currentPoint\n")
    status, out, err = run(*command, tmp_path / "my.bot")
    assert (status, out) == (2, "")
    assert "my.bot:2:4: error: There is no sense 'widht'. Did you mean 'width'?" in err


def test_a_truncated_map_gets_its_cause(run, tmp_path):
    (tmp_path / "cut.map").write_text("type octile\nheight 9\nwidth 4\nmap\n@@@@\n@..@\n@.")
    status, out, err = run("compare", "rusher", "guard", "--map", tmp_path / "cut.map")
    assert (status, out) == (2, "")
    assert "cut.map:7: The map is cut short" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "rushr", "guard"], "Did you mean 'rusher'?"),
        (["compare", "rusher", "guard", "--map", "lane"], "Did you mean 'lanes'?"),
        (["compare", "rusher", "guard", "--set", "sped=2"], "Did you mean 'speed'?"),
        (["compare", "rusher", "guard", "--game", "chess"], "There is no game 'chess'"),
        (["match", "rusher"], "takes 2 bots"),
        (["match", "rusher", "guard", "--flag", "3"], "--flag takes X,Y"),
        (["match", "rusher", "guard", "--base", "3,3"], "Give --base twice"),
        (["list", "bot"], "Did you mean 'bots'?"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_names_cannot_command_the_terminal(run):
    assert "\x1b" not in run("match", "\x1b[2J[bold]x=rusher", "wanderer").out


def test_the_bundled_bots_are_clean_and_only_the_tactician_is_aware(run):
    printed = json.loads(run("check", "rusher", "guard", "tactician", "wanderer", "--json").out)
    assert printed["problems"] == []
    assert [bot["name"] for bot in printed["bots"] if bot["aware"]] == ["tactician"]


def test_the_reference_page_is_up_to_date(run):
    page = (ROOT / "docs" / "ctf-reference.md").read_text(encoding="utf-8")
    assert page == run("list", "words", "settings", "--markdown").out, "run `make docs`"


def test_help_loads_nothing_heavy():
    script = (
        "import sys, fieldcraft.cli.app; print(*sorted({'numpy', 'numba', 'pydantic'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )


def test_every_public_name_can_be_imported():
    assert all(getattr(fc, name).__name__ == name for name in fc.__all__)
