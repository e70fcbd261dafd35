"""The same orders mean the same, whoever gives them."""

import pytest

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.core.errors import BotCrashError


def python_bot(decide, game="ctf"):
    return type("Bot", (), {"decide": decide, "game": game})


def test_a_class_with_two_channels_and_arguments_plays_as_the_rules_that_it_copies():
    rules = (
        "ALWAYS\n  IF enemyAhead THEN Fire\n"
        "IF nearestEnemy is known THEN Pursue nearestEnemy gap=50\nELSE Seek centre"
    )

    def decide(self, senses):
        move = "Pursue nearestEnemy gap=50" if senses.nearestEnemy else "Seek centre"
        return [move, "Fire"] if senses.enemyAhead else move

    bots = fc.compile_bot(rules, game="space"), python_bot(decide, "space")
    results = [fc.play(bot, "fsm", settings={"duration": 40}, seed=2) for bot in bots]
    assert results[0].teams[0]["hits"] > 0
    assert results[0].digest == results[1].digest


def test_a_python_bot_has_no_nodes_for_the_interpreter_to_run():
    bot = fc.load_bot(python_bot(lambda self, senses: None))
    assert program_of(bot).roots == ()
    assert program_of(bot).variables == ()
    assert bot.aware


def test_a_crash_says_which_team_crashed_even_if_both_have_the_same_name():
    calm, crashing = python_bot(lambda self, senses: None), python_bot(lambda self, senses: 1 / 0)
    with pytest.raises(BotCrashError) as crash:
        fc.play(calm, crashing)
    assert crash.value.team == 1
