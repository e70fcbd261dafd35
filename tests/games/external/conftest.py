import json
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from fieldcraft.brains.bot import program_of

VOCABULARY = """
[senses]
ready = "fact"
[actions.Rest]
[actions.Strike]
"""


class Duel:
    """The game duel.py in the folder `game`, and what it has noted. The current folder is the one above."""

    file = "game/duel.toml"

    def __init__(self, root):
        self.folder = root / "game"
        self.folder.mkdir()
        self.scratch = root / "scratch"
        self.scratch.mkdir()
        shutil.copy(Path(__file__).with_name("duel.py"), self.folder)
        for name, skill in (("strong", 0.4), ("weak", 0.0), ("twin", 0.0)):
            (root / f"{name}.json").write_text(json.dumps({"skill": skill}))
        (root / "aimer.bot").write_text("PARAM aim = 0.1 IN 0..1\nIF aim > 0 THEN Rest\n")
        self.declare()

    def declare(self, fault="", *, run="", words=False):
        command = json.dumps([sys.executable, "-S", "duel.py", fault])
        text = f'game = "duel"\n{VOCABULARY * words}\n[run]\ncommand = {command}\n{run}\n'
        (self.folder / "duel.toml").write_text(text)
        return self.file

    def noted(self, name):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def requests(self):
        return self.noted("requests.jsonl")

    @property
    def pids(self):
        return self.noted("pids.txt")

    @property
    def survivors(self):
        return [pid for pid in self.pids + self.noted("supervisors.txt") if _is_running(pid)]


def _is_running(pid):
    if sys.platform == "win32":  # where `os.kill` cannot merely ask
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    with suppress(OSError):  # in a container, nothing may ever reap an orphan
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return True


@pytest.fixture
def duel(tmp_path, monkeypatch):
    """Every test that uses it also shows that no process and no temporary file is left."""
    monkeypatch.chdir(tmp_path)
    duel = Duel(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(duel.scratch))
    yield duel
    assert duel.survivors == []
    assert list(duel.scratch.iterdir()) == []


@pytest.fixture
def readable_brains(monkeypatch):
    """Export brains as JSON, so that duel.py needs no runtime. Gives the programs that were exported."""
    exported = []

    def as_json(bot):
        exported.append(program := program_of(bot))
        parameters = {name: parameter.value for name, parameter in program.parameters.items()}
        return json.dumps({"parameters": parameters, "lines": [line.code for line in program.lines]}).encode()

    monkeypatch.setattr("fieldcraft.games.external.session.exported", as_json)
    return exported


@pytest.fixture
def no_reports(monkeypatch):
    """For tests of stored runs that never read the report, whose charts and replays take most of the time."""
    monkeypatch.setattr("fieldcraft.lab.run.runner._write_results", lambda *_: None)
