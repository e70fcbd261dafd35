import pytest

import fieldcraft as fc
from fieldcraft.games.registry import find_game
from fieldcraft.lab.matches import arrange
from fieldcraft.lab.tuning.manuscript import Manuscript
from fieldcraft.lab.tuning.mutation import MOST_CONDITIONS, Mutator
from fieldcraft.lab.tuning.parameters import tunable
from fieldcraft.lab.tuning.phrases import gather_phrases
from fieldcraft.lab.tuning.rules import Rule, RuleSheet
from fieldcraft.lab.tuning.trials import Practice, Referee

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
    manuscript = Manuscript(fc.compile_bot(frame.format(line)))
    text = manuscript.with_values({"x": value})
    assert text == frame.format(expected)
    assert manuscript.compile(text).parameters["x"].value == pytest.approx(value)


def test_a_shared_file_is_left_alone_and_is_still_found_from_another_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "a.bot").write_text("PARAM shared = 1 IN 0..2\nTREE Go\n  Move myBase\n")
    (tmp_path / "b.bot").write_text('USE "a.bot"  # ours\nPARAM own = 1 IN 0..2\nPARAM fixed = 3\nDO Go\n')
    manuscript = Manuscript(fc.load_bot(tmp_path / "b.bot"))
    assert tunable(manuscript) == {"own": (0, 2)}
    copy = tmp_path / "out" / "c.bot"
    copy.write_text(manuscript.moved(manuscript.with_values({"own": 2}), copy))
    assert copy.read_text().startswith('USE "../a.bot"  # ours\n')
    assert [each.value for each in fc.load_bot(copy).parameters.values()] == [1, 2, 3]


@pytest.mark.parametrize("name", [*CTF.bundled_bots, "awkward"])
def test_a_bot_that_is_taken_apart_and_written_out_plays_the_same_match(name):
    bot = fc.compile_bot(AWKWARD) if name == "awkward" else fc.load_bot(name)
    sheet = RuleSheet(Manuscript(bot))
    again = sheet.manuscript.compile(sheet.text(sheet.rules))
    assert fc.play(again, "rusher", seed=3).digest == fc.play(bot, "rusher", seed=3).digest
    lines = again.source.split("\n")
    starts = [lines[number - 1] for number in sheet.line_numbers(sheet.rules)]
    assert starts == [str(rule).split("\n")[0] for rule in sheet.rules]
    assert RuleSheet(Manuscript(again)).text(sheet.rules) == again.source


def test_conditions_are_split_only_at_an_outermost_and():
    first, second, last = RuleSheet(Manuscript(fc.compile_bot(AWKWARD))).rules
    assert first == Rule(("(health<0.5 or justShot)", "enemyBot is visible"), "Flee myBase")
    assert second.conditions == ("((IF index > 1 THEN far ELSE 5) > distance(flagPoint) OR time > 20)",)
    assert last == Rule((), "Attack flagPoint")


def phrases_for(bot, *, blind):
    contest = arrange([bot, "rusher"], None, None)
    practice = Practice(Referee(0, 1, None), [contest.arena(fc.load_map("lanes"))], contest.bots[1:], 400, 0)
    return gather_phrases(Manuscript(bot), practice, blind=blind)


@pytest.fixture(scope="module")
def phrases():
    return phrases_for(fc.load_bot("rusher"), blind=False)


def test_thresholds_are_those_that_split_what_the_bot_meets(phrases):
    conditions = {condition for topic in phrases.topics for condition in topic}
    assert {c for c in conditions if c.startswith("index <")} == {f"index < {n}" for n in (1, 2, 3, 4)}
    assert {"width < 7", "distance(flagPoint) >= 20", "width is not open", "NOT justShot"} <= conditions
    assert not [c for c in conditions if "currentPoint" in c or c.endswith("000")]


def test_a_blind_search_has_no_terrain_word_and_none_that_the_bot_hides(phrases):
    def words(book):
        conditions = [f"IF {topic[0]} THEN Move myBase" for topic in book.topics]
        bot = fc.compile_bot("\n".join([*conditions, *(step for steps in book.steps for step in steps)]))
        return bot.terrain_words, "justShot" in bot.source

    blind = phrases_for(fc.compile_bot("PARAM justShot = 1\nAttack flagPoint"), blind=True)
    assert words(blind) == (frozenset(), False)
    assert (len(words(phrases)[0]), words(phrases)[1]) == (16, True)


def test_every_child_is_a_bot_within_the_limits(phrases):
    sheet, mutator = RuleSheet(Manuscript(fc.load_bot("rusher"))), Mutator(phrases, key=1)
    family = [sheet.rules]
    for _ in range(100):
        family.append(child := mutator.child(family[-3:], limit=4))
        assert len(sheet.manuscript.compile(sheet.text(child)).lines) == len(child) <= 4
        assert all(0 < len(rule.conditions) <= MOST_CONDITIONS for rule in child[:-1])
    assert len(set(family)) > 70
