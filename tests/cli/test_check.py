import json
import re
import subprocess
import sys

import pytest

import fieldcraft as fc

from support import ROOT

GUARD = ROOT / "examples" / "05_guard"


def test_only_a_game_with_terrain_has_blind_bots(run):
    assert run("check", "rusher", "dragon").out.splitlines() == [
        "rusher: no errors, 0 warnings; a ctf bot, blind to terrain.",
        "dragon: no errors, 0 warnings; a space bot.",
    ]


@pytest.mark.parametrize(
    ("text", "is_told"),
    [
        ("IF shield < 0.3 THEN Seek nearestGenerator", True),
        ("GAME ctf\nIF shield < 0.3 THEN Seek nearestGenerator", False),
        ("IF shield < 0.3 THEN Move myBase  # Seek nearestGenerator", False),
    ],
)
def test_a_space_bot_that_names_no_game_is_told_to_add_one(text, is_told):
    with pytest.raises(fc.BotError) as raised:
        fc.compile_bot(text)
    assert raised.value.problems[0].message.endswith("Add: GAME space") == is_told


def test_check_and_list_take_a_vocabulary_of_your_own(run):
    assert "a manor bot" in run("check", GUARD / "guard.bot", "--vocabulary", GUARD / "manor.toml").out
    assert "give its vocabulary" in run("check", GUARD / "guard.bot").err
    assert "speed=2" in run("list", "--vocabulary", GUARD / "manor.toml").out


def test_the_diagram_has_each_state_and_each_transition(run):
    diagram = run("check", GUARD / "guard.bot", "--vocabulary", GUARD / "manor.toml", "--diagram").out
    states = dict(re.findall(r'(n\d+)\("STATE (\w+)"\)', diagram))
    arrows = {
        (states.get(a), label, states[b])
        for a, label, b in re.findall(r'(n\d+) -\.->\|"(.*)"\| (n\d+)', diagram)
    }
    assert arrows == {
        (None, "ANY IF thief is known", "Chase"),
        ("Chase", "IF thief is not known", "Search"),
        ("Search", "ON DONE", "Return"),
        ("Return", "ON DONE", "Patrol"),
    }
    assert "<" not in fc.compile_bot("IF health < 1 THEN Move myBase", name='"<script>').diagram()


def arrows_of(source):
    """The arrows of a bot's diagram, each as the text of a box, a label and the text of another box."""
    diagram = fc.compile_bot(source).diagram()
    boxes = dict(re.findall(r'(?m)^  (n\d+)\W+?"(.*)"', re.sub(r".*-->.*", "", diagram)))
    assert len(set(boxes.values())) == len(boxes)  # nothing is drawn twice
    arrows = re.findall(r'(n\d+) -->(?:\|"(.*)"\|)? (n\d+)', diagram)
    return {(boxes[start], label, boxes[end]) for start, label, end in arrows if start != "n0"}


def test_the_diagram_leads_from_each_want_to_the_actions_that_help_it():
    source = """
VAR a: fact
VAR b: fact
ACTION A
  GIVES a
ACTION B
  NEEDS a
  GIVES b
PLAN
  WANT a
  WANT b
"""
    assert arrows_of(source) == {
        ("PLAN", "", "WANT a"),
        ("PLAN", "", "WANT b"),
        ("WANT a", "", "ACTION A"),
        ("WANT b", "", "ACTION A"),
        ("WANT b", "", "ACTION B"),
    }


def test_the_diagram_has_each_task_once_with_its_methods_and_subtasks_in_order():
    source = """
TASK Loop(laps: number)
  METHOD WHEN justShot
    Move myBase
    LATER
    DO Loop(laps - 1)
  METHOD
PLAN Loop(3)
"""
    assert arrows_of(source) == {
        ("PLAN Loop(3)", "", "TASK Loop"),
        ("TASK Loop", "try 1", "METHOD WHEN justShot"),
        ("TASK Loop", "try 2", "METHOD"),
        ("METHOD WHEN justShot", "1", "Move myBase"),
        ("METHOD WHEN justShot", "2", "LATER"),
        ("METHOD WHEN justShot", "3 Loop(laps - 1)", "TASK Loop"),
    }


def test_the_bundled_bots_are_clean_and_only_the_tactician_is_aware(run):
    printed = json.loads(run("check", "rusher", "guard", "tactician", "veteran", "wanderer", "--json").out)
    assert printed["problems"] == []
    assert [bot["name"] for bot in printed["bots"] if bot["aware"]] == ["tactician"]


def test_a_file_of_definitions_passes_as_one_but_cannot_be_played(run, tmp_path):
    (file := tmp_path / "common.bot").write_text("PARAM low = 0.3\nTREE Home\n  Move myBase\n")
    assert run("check", file).out.endswith(
        "no errors, 0 warnings; a file of definitions for ctf bots to USE.\n"
    )
    assert json.loads(run("check", file, "--json").out) == {
        "problems": [],
        "bots": [],
        "definitions": [{"file": str(file), "game": "ctf"}],
    }
    assert "is a file of definitions" in run("match", file, "rusher").err
    file.write_text("TREE Home\n  Move myBsae\n")
    assert "common.bot:2:8: error: There is no target 'myBsae'" in run("check", file).err


def test_checking_a_bot_without_a_planner_imports_no_planner_linker_or_geometry():
    command = [sys.executable, "-X", "importtime", "-m", "fieldcraft", "check", "rusher"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "fieldcraft.brains.compiler.steps" in imported
    assert re.findall(r"fieldcraft\S*(?:plann|linker|editing)\S*|shapely", imported) == []
