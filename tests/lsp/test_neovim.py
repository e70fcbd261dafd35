"""Neovim as the client, configured as the manual says."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from support import ROOT


def test_a_session_in_neovim(tmp_path):
    if not shutil.which("nvim"):
        (pytest.fail if os.environ.get("FIELDCRAFT_NEEDS_EDITORS") else pytest.skip)("needs nvim")
    [configuration] = re.findall(
        r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"), re.DOTALL
    )
    (tmp_path / "init.lua").write_text(configuration)
    (tmp_path / "common.bot").write_bytes("\ufeff# Runs home.\r\nTREE GoHome\r\n  Move myBase\r\n".encode())
    bot = 'USE "common.bot"\nPARAM 𠀀 = 0.3\nIF 𠀀 > helth THEN Move myBase\n'
    (tmp_path / "mine.bot").write_text(bot, encoding="utf-8")

    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    script = Path(__file__).with_name("session.lua")
    subprocess.run(
        ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-S", script],
        cwd=tmp_path,
        env=os.environ | folders | {"PATH": path},
        stdin=subprocess.DEVNULL,
        timeout=120,
        check=True,
    )
    assert json.loads((tmp_path / "seen.json").read_text()) == {
        "opened": [[2, len("IF 𠀀 > ".encode()), "There is no sense 'helth'. Did you mean 'health'?"]],
        "completed": "ELSE DO GoHome",
        "help": ["GoHome", "Runs home.", "(tree: TREE GoHome)"],
        "definition": ["common.bot", 2, "GoHome"],
        "renamed": [[3, len("ELSE DO "), "There is no tree 'GoHome'. Choose from: Leave."]],
    }
