"""The game, the commands and the sample lines of docs/external-games.md."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.games.external.answers import read_result
from fieldcraft.games.external.frames import read_frames

from support import ROOT

PAGE = (ROOT / "docs" / "external-games.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.mark.skipif(not shutil.which("node"), reason="the page's game needs Node")
def test_the_first_game_plays_as_the_page_says(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text, name in re.findall(r"`(\{.*?\})` in `(\w+\.json)`", PAGE):
        Path(name).write_text(text)
    printed = ""
    for kind, code in BLOCKS:
        if kind in ("toml", "js"):
            Path(code.split()[1]).write_text(code)
        elif kind == "sh":
            outcomes = [run(*shlex.split(line)[1:]) for line in code.splitlines()]
            assert {(outcome.status, outcome.err) for outcome in outcomes} == {(0, "")}
            printed = "".join(outcome.out for outcome in outcomes)
        elif kind == "text":
            assert code in printed
        elif kind == "python":
            exec(code, {})
    assert fc.Replay.load("run/match-3.html").states()["x"].shape == (100, 2)


def test_the_sample_lines_follow_the_protocol():
    _, short, full, _, frame = (
        json.loads(line) for kind, code in BLOCKS if kind == "jsonl" for line in code.splitlines()
    )
    words = fc.Vocabulary({"actions": {"Rest": {}}})
    bots = [fc.compile_bot("SEQUENCE\n  Rest\n  Rest", vocabulary=words)] * 2
    assert read_result(short, bots, 0, 0.0).winner == 0
    result = read_result(full, bots, 0, 0.0)
    assert (result.fired[0], result.teams[1]["kills"]) == ((120, 0, 33), 2)
    assert read_frames([frame], result).events == [(fc.Event("shot", 0, 1),)]
