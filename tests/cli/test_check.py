import json
import re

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


def test_the_bundled_bots_are_clean_and_only_the_tactician_is_aware(run):
    printed = json.loads(run("check", "rusher", "guard", "tactician", "veteran", "wanderer", "--json").out)
    assert printed["problems"] == []
    assert [bot["name"] for bot in printed["bots"] if bot["aware"]] == ["tactician"]
