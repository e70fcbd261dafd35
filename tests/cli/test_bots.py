import json
import re

import pytest

import fieldcraft as fc

from support import ROOT

GUARD = ROOT / "examples" / "05_guard"


@pytest.mark.parametrize("style", ["rules", "states", "tree", "goals", "python"])
def test_a_new_bot_in_each_style_is_clean_and_beats_the_wanderer(run, tmp_path, style):
    assert run("new", tmp_path / "mine", "--style", style).status == 0
    [file] = tmp_path.iterdir()
    assert "no errors, 0 warnings" in run("check", file).out
    assert fc.compare(file, "wanderer", maps=["caves:1", "rooms:1"], pairs=15).verdict == "a"


def test_new_copies_a_bundled_bot_of_either_game(run, tmp_path):
    assert run("new", tmp_path / "my ship", "--from", "dragon").out.endswith("my ship.bot' dragon\n")
    assert fc.load_bot(tmp_path / "my ship.bot").source == fc.load_bot("dragon").source
    assert "Did you mean 'dragon'" in run("new", tmp_path / "other", "--from", "dragn").err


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
def test_a_space_bot_that_names_no_game_is_told_to(text, is_told):
    with pytest.raises(fc.BotError) as raised:
        fc.compile_bot(text)
    assert raised.value.problems[0].message.endswith("Add: GAME space") == is_told


@pytest.mark.parametrize(
    ("command", "warnings"),
    [
        ("match fsm fsm --link lan", 1),
        ("compare fsm dragon --pairs 1 --set packet_loss=0.5", 1),
        ("tournament fsm dragon --pairs 1 --link lan", 1),
        ("compare fsm dragon --pairs 1 --link lan --overlay ideal", 0),
    ],
)
def test_a_network_setting_without_an_overlay_is_warned_of(run, command, warnings):
    outcome = run(*command.split(), "--duration", 0.1)
    assert (outcome.status, outcome.err.count("Without an overlay")) == (0, warnings)


def test_a_match_stores_nothing_if_its_replay_has_nowhere_to_go(run, tmp_path):
    assert run("match", "rusher", "guard", "--out", tmp_path / "run", "--replay", "match.txt").status == 2
    assert not (tmp_path / "run").exists()


def test_new_overwrites_nothing(run, tmp_path):
    (tmp_path / "mine.bot").write_text("precious")
    assert (run("new", tmp_path / "mine").status, (tmp_path / "mine.bot").read_text()) == (2, "precious")


def test_explain_gives_each_change_of_plan_with_its_line_and_values_and_changes_nothing(run):
    out = run("match", "rusher", "guard", "--explain", 0).out
    assert re.search(
        r"0\.0 s  rusher\.bot:9: IF flagPoint is known THEN Attack flagPoint  \[flagPoint = known\]", out
    )
    printed = json.loads(run("match", "rusher", "guard", "--explain", 7, "--json").out)
    assert printed["digest"] == fc.play("rusher", "guard").digest
    [post] = next(
        step["reasons"] for step in printed["decisions"] if "Camp" in step["reasons"][0]["line"]["text"]
    )
    assert post["line"]["file"].endswith("guard.bot")
    assert "There is no bot 10" in run("match", "rusher", "guard", "--explain", 10).err


def test_lines_counts_what_fired_for_each_bot_on_both_sides(run):
    flags = ["compare", "wanderer", "rusher", "--pairs", 3, "--duration", 1, "--lines"]
    fired = json.loads(run(*flags, "--json").out)["fired"]
    assert {row["line"]: row["count"] for row in fired[1]} == {5: 0, 6: 0, 7: 0, 8: 0, 9: 30, 10: 0}
    assert re.search(r"never +5  IF thisBot is carryingFlag THEN Move myBase", run(*flags).out)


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


def test_the_editors_grammar_is_up_to_date_and_knows_each_kind_of_word(run):
    text = (ROOT / "editors" / "vscode" / "bot.tmLanguage.json").read_text()
    assert text == run("list", "--textmate").out, "run `make docs`"
    words = {
        "# x": "comment",
        "GOTO": "keyword.control",
        "2.5s": "constant.numeric",
        "attack": "entity",
        "Pursue": "entity",
        "narrow": "constant.language",
    }
    for word, scope in words.items():
        assert next(
            rule["name"] for rule in json.loads(text)["patterns"] if re.fullmatch(rule["match"], word)
        ).startswith(scope)
