import subprocess
import sys

import pytest

import fieldcraft as fc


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


def test_escape_codes_in_names_do_not_reach_the_terminal(run):
    out = run("match", "\x1b[2J[bold]x=rusher", "wanderer").out
    assert "\x1b" not in out
    assert out.startswith("?[2J[bold]x (team 0) wins")


def test_help_loads_nothing_heavy():
    script = (
        "import sys, fieldcraft.cli.app; print(*sorted({'numpy', 'numba', 'pydantic'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )


def test_every_public_name_can_be_imported():
    assert all(getattr(fc, name).__name__ == name for name in fc.__all__)
