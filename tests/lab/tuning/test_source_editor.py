import pytest

import fieldcraft as fc
from fieldcraft.games.registry import find_game
from fieldcraft.lab.tuning.parameter_search import tunable_ranges
from fieldcraft.lab.tuning.source_editor import Rule, RuleEditor, SourceEditor

CTF = find_game("ctf")
AWKWARD = """\
# A header.
PARAM far = 20 IN 1..40
\tif(health<0.5 or justShot)and enemyBot is visible then Flee myBase  # THEN AND OR
# About the next rule.
else IF (IF index > 1 THEN far ELSE 5) > distance(flagPoint) OR time > 20 THEN TIMEOUT 2s
\t\tCamp currentPoint

\t\tAttack flagPoint
ALWAYS
  IF seenByEnemy THEN SET spotted = true
VAR spotted: fact
ELSE Attack flagPoint
"""


@pytest.mark.parametrize(
    ("line", "value", "expected"),
    [
        ("PARAM x = 10 IN 3..25     # = 10", 4.5, "PARAM x = 4.5 IN 3..25    # = 10"),
        ("PARAM x = 10 IN 3..25  # tight", 12.25, "PARAM x = 12.25 IN 3..25  # tight"),
        ("  param x=4S in 0..20#c", 0.1 + 0.2, "  param x=0.3S in 0..20#c"),
        ("PARAM x = 250ms IN 0..2s", 0.07, "PARAM x = 70ms IN 0..2s"),
        ("PARAM x = - 1e-3 IN -1..1", 0.00001, "PARAM x = 0.00001 IN -1..1"),
        ("PARAM x = .5 IN -1..1", -0.25, "PARAM x = -0.25 IN -1..1"),
        ("PARAM x = .50 IN -1..1", 0.5, "PARAM x = .50 IN -1..1"),
    ],
)
def test_only_the_value_of_a_param_changes(line, value, expected):
    frame = "# PARAM x = 1\n\n{}\nIF time > x THEN  Move myBase   # x = 1\n"
    editor = SourceEditor(fc.compile_bot(frame.format(line)))
    text = editor.with_values({"x": value})
    assert text == frame.format(expected)
    assert editor.compile(text).parameters["x"].value == pytest.approx(value)


def test_a_shared_file_is_left_alone_and_is_still_found_from_another_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "a.bot").write_text("PARAM shared = 1 IN 0..2\nTREE Go\n  Move myBase\n")
    (tmp_path / "b.bot").write_text('USE "a.bot"  # ours\nPARAM own = 1 IN 0..2\nPARAM fixed = 3\nDO Go\n')
    editor = SourceEditor(fc.load_bot(tmp_path / "b.bot"))
    assert tunable_ranges(editor) == {"own": (0, 2)}
    copy = tmp_path / "out" / "c.bot"
    copy.write_text(editor.relocated(editor.with_values({"own": 2}), copy))
    assert copy.read_text().startswith('USE "../a.bot"  # ours\n')
    assert [each.value for each in fc.load_bot(copy).parameters.values()] == [1, 2, 3]


@pytest.mark.parametrize("name", [*CTF.bundled_bots, "awkward"])
def test_a_bot_that_is_taken_apart_and_written_out_plays_the_same_match(name):
    bot = fc.compile_bot(AWKWARD) if name == "awkward" else fc.load_bot(name)
    plan = RuleEditor(SourceEditor(bot))
    again = plan.editor.compile(plan.text(plan.rules))
    options = {"seed": 3, "settings": {"mode": "two_flags"} if name in ("brawler", "vanguard") else {}}
    assert fc.play(again, "rusher", **options).digest == fc.play(bot, "rusher", **options).digest
    lines = again.source.split("\n")
    starts = [lines[number - 1] for number in plan.line_numbers(plan.rules)]
    assert starts == [str(rule).split("\n")[0] for rule in plan.rules]
    assert RuleEditor(SourceEditor(again)).text(plan.rules) == again.source


def test_conditions_are_split_only_at_an_outermost_and():
    first, second, last = RuleEditor(SourceEditor(fc.compile_bot(AWKWARD))).rules
    assert first == Rule(("(health<0.5 or justShot)", "enemyBot is visible"), "Flee myBase")
    assert second.conditions == ("((IF index > 1 THEN far ELSE 5) > distance(flagPoint) OR time > 20)",)
    assert last == Rule((), "Attack flagPoint")


def test_new_rules_say_that_the_opening_comment_is_of_the_starting_bot():
    def rewritten(bot):
        return RuleEditor(SourceEditor(bot)).text((Rule(("width < 3",), "Camp myBase"),))

    text = rewritten(fc.load_bot("veteran"))
    assert "It uses no terrain word." in text
    assert text.count("The opening comment describes the bot that it started from.") == 1
    assert rewritten(fc.compile_bot(text)) == text
    assert "opening comment" not in rewritten(fc.compile_bot("Move flagPoint"))
