"""The commands of docs/engines.md. Each runtime's own tests run its snippet."""

import re
import shlex
import shutil
from pathlib import Path

import fieldcraft as fc

from support import ROOT, SAMPLES

RECORDING = """\
{"recording": 1, "brain": "guard"}
{"spawn": 0, "seed": 1}
{"step": 0, "dt": 1, "senses": {"position": [0,0], "health": 1, "thief": [3,4], "post": [9,9]}, "lines": [2]}
"""


def test_the_commands_run_in_turn(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "maps" / "hall.tmx", "level.tmx")
    Path("bug.jsonl").write_text(RECORDING)
    page = (ROOT / "docs" / "engines.md").read_text(encoding="utf-8")
    for kind, code in re.findall(r"^```(toml|bot|sh)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if kind != "sh":
            Path(code.split()[1]).write_text(code)
        else:
            outcome = run(*shlex.split(code)[1:])
            assert (outcome.status, "warning" in outcome.err.lower()) == (0, False), outcome.err
    assert len(fc.load_tactical_map("level.tactics").spots) > 0
    assert fc.Replay.load("bug.html").bots == ("guard", "others")
    assert "NumberSense" in Path("Manor.cs").read_text()
