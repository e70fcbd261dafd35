"""The example game in C#."""

import re
import subprocess

import pytest

import fieldcraft as fc
from fieldcraft.brains.export.names import names_source

from support import ROOT

FOLDER = ROOT / "examples" / "16_coin_raid"
GAME, RAIDER = FOLDER / "game.toml", FOLDER / "bots" / "raider.bot"


@pytest.fixture(scope="module")
def raid(dotnet_build):
    return dotnet_build(FOLDER / "CoinRaid.csproj")


def test_the_names_are_those_of_the_vocabulary():
    path = FOLDER / "Names.cs"
    assert path.read_text(encoding="utf-8") == names_source(fc.Vocabulary.load(GAME), path)


def test_a_match_is_played_in_the_terminal(raid, tmp_path):
    fc.load_bot(RAIDER, vocabulary=fc.Vocabulary.load(GAME)).export(brain := tmp_path / "raider.brain")
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 60}
    screen = subprocess.run([*raid, "play", brain], check=True, **options).stdout
    assert re.match(r"Blue [1-9]\d* +Red [1-9]\d* +0 s left +Arrows", screen)
    assert re.search(r"^B: (IF|ELSE) ", screen, re.MULTILINE)
    refused = subprocess.run([*raid, "watch", RAIDER], check=False, **options)
    assert (refused.returncode, refused.stderr.strip()) == (2, "This is not a .brain file.")


@pytest.mark.usefixtures("raid")
def test_compare_judges_it_and_replays_it(run, tmp_path):
    outcome = run("compare", "raider", "miser", "--game", GAME, "--pairs", 10, "--lines", "--workers", 1)
    assert "raider is better than miser" in outcome.out
    assert re.search(r"[1-9]\d* +9 +IF distance\(threat\)", outcome.out)
    assert "warning" not in outcome.err.lower()
    assert run("match", "raider", "miser", "--game", GAME, "--replay", tmp_path / "raid.html").status == 0
    assert fc.Replay.load(tmp_path / "raid.html").bots == ("raider", "miser")


@pytest.mark.usefixtures("raid")
def test_tune_runs_and_what_it_found_for_the_readme_is_better():
    assert fc.tune(RAIDER, game=GAME, against="raider", budget=200, pairs=5, workers=1).bot
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    values = re.search(r"^\| Tuned against `raider` \| (.*?) \|", readme, re.MULTILINE)[1].split(", ")
    raider = fc.load_bot(RAIDER, vocabulary=fc.Vocabulary.load(GAME))
    tuned = raider.with_parameters(dict(zip(raider.parameters, map(float, values), strict=True)))
    assert fc.compare(tuned, raider, game=GAME, pairs=40, workers=1).interval[0] > 0.5
