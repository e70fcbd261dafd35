"""The decisions of a game that has no recorder of its own."""

import fieldcraft as fc
from fieldcraft.replay.default_recorder import DecisionLog

WORDS = fc.Vocabulary({"senses": {"ready": "fact"}, "actions": {"Go": {}, "Shout": {"channel": "voice"}}})


def logged(source):
    bot = fc.compile_bot(source, vocabulary=WORDS)
    agent, log = bot.spawn(), DecisionLog(bot)
    agent.step(0.1, {"ready": False})
    log.add(0, 0, agent.explain())
    return log


def test_a_plan_with_no_plan_is_not_taken_for_the_order():
    stuck = "VAR done: fact\nACTION Try\n  NEEDS ready\n  GIVES done\n  Go\nPLAN\n  WANT done\n"
    for more, orders, roles in (
        ("", [], ["leads", "blocked"]),
        ("ALWAYS\n  Shout", ["Shout"], ["acts", "leads", "blocked"]),
    ):
        [plan] = logged(stuck + more).describe()["plans"]
        assert (plan["actions"], [line["role"] for line in plan["lines"]]) == (orders, roles)


def test_a_name_with_two_values_keeps_both():
    log = logged(
        "TREE Inner(n: number)\n  IF n > 0 THEN Go\n"
        "TREE Outer(n: number)\n  IF n > 0 THEN DO Inner(one + one)\n"
        "VAR one: number = 1\nDO Outer(one * one)"
    )
    brain, columns = log.describe(), log.sheet(1).columns
    values = {
        line["number"]: brain["readouts"][read]["labels"][columns[str(read)][0]]
        for line in brain["plans"][0]["lines"]
        for read in line["reads"]
        if brain["readouts"][read]["name"] == "n" and read == line["reads"][0]
    }
    assert values == {4: "1", 2: "2"}
