import os
import subprocess
import sys
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.cli.terminal import print_table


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


def run_into(output, *arguments, buffered=True):
    command = [sys.executable, "-m", "fieldcraft", *arguments]
    environment = os.environ | {"PYTHONUNBUFFERED": "" if buffered else "1"}
    ending = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, env=environment)
    return ending.returncode, ending.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("buffered", [True, False])
@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["list", "words", "settings", "--json"]])
def test_a_full_standard_output_gets_one_message(arguments, buffered):
    with Path("/dev/full").open("w") as full:
        status, err = run_into(full, *arguments, buffered=buffered)
    assert (status, len(err.splitlines())) == (2, 1)
    assert err.startswith("Cannot write to standard output: No space left on device.")


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("buffered", [True, False])
def test_a_reader_that_has_gone_ends_the_command_quietly(buffered):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert run_into(pipe, "--version", buffered=buffered) == (141, "")


def test_wide_and_combining_characters_keep_a_table_aligned(capsys):
    print_table([("忍者", "一"), ("e\u0301", 1), ("abcde", 100)], right_from=1)
    assert capsys.readouterr().out.splitlines() == ["  忍者    一", "  e\u0301        1", "  abcde  100"]


def test_an_error_points_at_its_word_after_wide_characters():
    with pytest.raises(fc.BotError) as raised:
        fc.compile_bot("PARAM 忍者 = 1\nIF 忍者 > helth THEN Move myBase")
    assert str(raised.value).splitlines()[-1] == "    " + " " * len("IF xxxx > ") + "^"
