"""Every example is run. The squad is a program of several modules, which test_squad_example.py runs."""

import re
import runpy
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from support import ROOT

EXPECTED = {
    "01_first_bot.py": "interceptor is better than wanderer",
    "02_terrain.py": r"5\.0 at 33\.0, 26\.5: 6\d\.\d",
    "03_why.py": "STATE Advance",
    "04_python_bot.py": "Flanker",
    "05_guard/game.py": "(?s)Patrol.*Chase.*the door slams.*Search.*Return.*Patrol",
    "06_crowd.py": r"Run: [1-9]\d+ sheep",
    "07_space.py": r"(?s)shoots down.*fsm: \d+ kills",
    "08_learning.py": "Learned is better than rusher",
    "09_overlay.py": "psense",
    "10_tournament.py": r"dash \d+ leads the 6 bots.*\n(dash .*\n){4}guard .*\nwanderer +-\d+",
    "11_tuning.py": "Tuning made timid better",
    "12_hill/hill.py": "shover is better than climber",
    "14_heist/heist.py": r"mastermind.* scores \d+",
    "17_game_server/client.py": r"(?s)20 bots against.*Replies not decoded +0\n.*Recall +(1|0\.[5-9])",
}
SCRIPTS = [path for path in sorted((ROOT / "examples").rglob("*.py")) if path.parent.name != "13_squad"]
SCRIPTS.remove(ROOT / "examples" / "17_game_server" / "server.py")  # its client starts it


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.name)
def test_an_example_prints_what_it_promises(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert re.search(EXPECTED[path.relative_to(ROOT / "examples").as_posix()], capsys.readouterr().out)


def test_the_index_links_to_every_example():
    links = re.findall(r"(?m)^\| \[.*?\]\((.*?)\)", (ROOT / "examples" / "README.md").read_text("utf-8"))
    others = ["13_squad/main.py", "15_depot/README.md", "16_coin_raid/README.md", "18_notebook.ipynb"]
    assert links == sorted([*EXPECTED, *others])


def test_the_notebook_runs_from_top_to_bottom_and_each_cell_shows_one_thing(tmp_path, monkeypatch):
    for folder in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):  # not the user's own kernels
        monkeypatch.setenv(folder, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "18_notebook.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)

    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)

    assert [[output.output_type for output in cell.outputs] for cell in cells] == [["execute_result"]] * len(
        cells
    )
    shown = "".join(cell.outputs[0].data["text/html"] for cell in cells)
    promised = (
        "image/png",
        "dataframe",
        "interceptor is better than wanderer",
        "Rating",
        "<iframe",
        "image/svg",
    )
    assert re.search(".*?".join(promised), shown, re.DOTALL)


def kernels_loaded_after(warm_up, game):
    script = f"""
import os, runpy, sys
import fieldcraft as fc
from numba.core.dispatcher import Dispatcher

def loaded():
    modules = [module for name, module in sys.modules.items() if name.startswith("fieldcraft.")]
    values = [value for module in modules for value in vars(module).values()]
    return sum(len(value.overloads) for value in values if isinstance(value, Dispatcher))

{warm_up}
before = loaded()
os.chdir({str(ROOT / "examples")!r})
{game}
print(before > 0, loaded() - before, "fieldcraft.games" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1]


def test_after_warming_up_the_guards_game_loads_no_kernel_and_no_bundled_game():
    game = """
runpy.run_path("05_guard/game.py")["main"](False)
runpy.run_path("06_crowd.py")
runpy.run_path("02_terrain.py")"""
    assert kernels_loaded_after("fc.warm_up()", game) == "True 0 False"


def test_after_warming_up_tactics_the_squads_game_loads_no_kernel():
    game = """
sys.path.insert(0, "13_squad")
from game import Game
from players import PLAYERS
game = Game(100)
for _, controls in zip(range(1200), PLAYERS["raider"](game)):
    game.step(controls)"""
    assert kernels_loaded_after("fc.warm_up(tactics=True)", game) == "True 0 False"
