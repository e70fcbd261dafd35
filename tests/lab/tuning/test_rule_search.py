import pytest

import fieldcraft as fc
from fieldcraft.games.registry import find_game
from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import ThreadExecutor
from fieldcraft.lab.tuning.evaluation import Evaluator, Training
from fieldcraft.lab.tuning.rule_parts import find_rule_parts
from fieldcraft.lab.tuning.rule_search import MAX_CONDITIONS, Mutator
from fieldcraft.lab.tuning.source_editor import RuleEditor, SourceEditor

CTF = find_game("ctf")


def parts_for(bot, *, blind):
    arena = ArenaSpec(CTF, fc.load_map("lanes"), CTF.settings())
    training = Training(Evaluator(ThreadExecutor(1)), [arena], [fc.load_bot("rusher")], pairs_left=200, key=0)
    return find_rule_parts(SourceEditor(bot), training, blind=blind)


@pytest.fixture(scope="module")
def parts():
    return parts_for(fc.load_bot("rusher"), blind=False)


def test_thresholds_are_those_that_split_what_the_bot_meets(parts):
    conditions = {condition for family in parts.conditions for condition in family}
    assert {c for c in conditions if c.startswith("index <")} == {f"index < {n}" for n in (1, 2, 3, 4)}
    assert {"width < 7", "distance(flagPoint) >= 20", "width is not open", "NOT justShot"} <= conditions
    assert not [c for c in conditions if "currentPoint" in c or c.endswith("000")]


def test_a_blind_search_has_no_terrain_word_and_none_that_the_bot_hides(parts):
    def words(found):
        conditions = [f"IF {family[0]} THEN Move myBase" for family in found.conditions]
        bot = fc.compile_bot("\n".join([*conditions, *(step for steps in found.steps for step in steps)]))
        return bot.terrain_words, "justShot" in bot.source

    blind = parts_for(fc.compile_bot("PARAM justShot = 1\nAttack flagPoint"), blind=True)
    assert words(blind) == (frozenset(), False)
    assert (len(words(parts)[0]), words(parts)[1]) == (16, True)


def test_every_child_is_a_bot_within_the_limits(parts):
    plan, mutator = RuleEditor(SourceEditor(fc.load_bot("rusher"))), Mutator(parts, key=1)
    family = [plan.rules]
    for _ in range(100):
        family.append(child := mutator.child(family[-3:], limit=4))
        assert len(plan.editor.compile(plan.text(child)).lines) == len(child) <= 4
        assert all(0 < len(rule.conditions) <= MAX_CONDITIONS for rule in child[:-1])
    assert len(set(family)) > 70
