"""Trees with parameters, CHOOSE, and a state's ON ENTER and ON EXIT."""

import json

import numpy as np
import pytest

import fieldcraft as fc


def test_a_parameter_stands_for_its_argument_and_stays_current(driver):
    step = driver("""
        TREE Approach(who: entity, pace: number)
          DO Go(who, pace * 2)
        TREE Go(at: point, pace: number)
          IF at is known THEN Move at speed=pace
        DO Approach(player, health)
    """)
    step(player=(1, 1), player_id=4, health=0.5)
    assert [(o.target, o.position, o.entity, o.arguments) for o in step.orders] == [
        ("player", (1, 1), 4, {"speed": 1})
    ]
    step(player=(2, 2), health=0.25)
    assert [(order.position, order.arguments) for order in step.orders] == [((2, 2), {"speed": 0.5})]


def test_a_tree_does_not_see_the_parameters_of_its_caller(driver):
    step = driver("TREE Inner\n  Look health\nTREE Outer(health: number)\n  DO Inner\nDO Outer(9)")
    step(health=0.5)
    assert step.orders[0].arguments == {"seconds": 0.5}


def test_a_random_argument_is_drawn_when_the_tree_starts(driver):
    step = driver("TREE Stare(time: number)\n  Look time\nDO Stare(random(1, 3))")
    seen = [step() and step.orders[0].arguments["seconds"] for _ in range(2)]
    step.done()
    assert seen[0] == seen[1] != step.orders[0].arguments["seconds"]


def test_choose_picks_in_proportion_to_the_weights_among_the_steps_that_can_start(compile_text, vocabulary):
    bot = compile_text("""
        CHOOSE
          WEIGHT 3 Eat
          WEIGHT 50 Follow player
          Hide
          WEIGHT (health * 4)
            Look
          WEIGHT 0 Fire
    """)
    actions = bot.spawn_many(6000).step(0.1, {"health": 0.5, "player": None})["movement"].action
    counts = dict(
        zip(vocabulary.actions, np.bincount(actions, minlength=len(vocabulary.actions)), strict=True)
    )
    assert {name: count for name, count in counts.items() if count} == pytest.approx(
        {"Eat": 3000, "Hide": 1000, "Look": 2000}, abs=130
    )


def test_choose_keeps_its_step_until_that_ends_and_fails_if_none_can_start(driver):
    step = driver("CHOOSE\n  Eat\n  Hide")
    assert len({step() for _ in range(20)}) == 1
    assert {step.done() for _ in range(20)} == {"Eat", "Hide"}
    assert driver("FALLBACK\n  CHOOSE\n    Follow player\n    WEIGHT (-1) Hide\n  Eat")() == "Eat"


LOGGED = """
    VAR log: number
    IF b THEN Hide
    ELSE STATES
      STATE Outer
        ON ENTER SET log = log * 10 + 1
        ON EXIT SET log = log * 10 + 2
        STATES
          STATE Inner
            ON EXIT
              IF health > 0 THEN SET log = log * 10 + 4
            ON ENTER SET log = log * 10 + 3
            Eat
        IF a THEN GOTO Other
      STATE Other
        ON ENTER SET log = log * 10 + 5
        Look
        IF NOT a THEN GOTO Outer
"""


def test_handlers_run_once_with_inner_exits_first_and_every_exit_before_the_next_entry(driver):
    step, logs = driver(LOGGED), []
    for changes in ({}, {}, {"a": True}, {}, {"a": False}):
        step(**changes)
        logs.append(step.agent.variables["log"])
    assert logs == [13, 13, 13425, 13425, 1342513]


def test_a_state_that_is_halted_from_outside_exits_in_that_step_even_after_a_restore(driver):
    first = driver(LOGGED)
    first()
    step = driver(first.bot, state=json.loads(json.dumps(first.agent.state())))
    assert (step(b=True), step.agent.variables["log"]) == ("Hide", 1342)
    assert (step(), step.agent.variables["log"]) == ("Hide", 1342)


def test_an_interrupt_leaves_no_state_and_a_goto_to_the_same_state_does(driver):
    step = driver("""
        VAR exits: number
        INTERRUPT WHILE b
          Hide
        STATES
          STATE Only
            ON EXIT SET exits = exits + 1
            Eat
            IF a THEN GOTO Only
    """)
    counts = [
        step(**changes) and step.agent.variables["exits"]
        for changes in ({}, {"b": True}, {"b": False}, {"a": True})
    ]
    assert counts == [0, 0, 0, 1]


def test_an_action_on_entry_runs_beside_the_behaviour_and_is_not_repeated_with_it(driver):
    step = driver("STATES\n  STATE Only\n    ON ENTER Reload\n    Eat")
    assert [step(), step.done(), step.done(channel="weapon"), step.done()] == ["Eat Reload"] * 2 + ["Eat"] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("STATES\n  STATE A\n    ON EXIT Eat", "only steps that take no time"),
        ("STATES\n  STATE A\n    ON ENTER Eat\n    ON ENTER Hide", "has one of these already, on line 3"),
        ("ON ENTER Eat", "belongs directly under a STATE"),
        ("WEIGHT 2 Eat", "belongs directly under CHOOSE"),
        ("CHOOSE", "Indent at least one step"),
        ("TREE Go(at: point)\n  Move at\nDO Go", r"Write this as Go\(at\)"),
        ("TREE Go(at: point)\n  Move at\nDO Go(3)", "a number, where a point is needed"),
        ("VAR at: point\nTREE Go(at: point)\n  SET at = home\nDO Go(home)", "is a parameter, and only"),
        ("TREE Go(at: point, AT: point)\n  Move at\nEat", "cannot be the name of this parameter"),
    ],
)
def test_a_mistake_is_named(compile_text, text, message):
    with pytest.raises(fc.BotError, match=message):
        compile_text(text)


def test_an_exit_with_a_block_is_counted_when_the_next_state_runs_it(driver):
    bot = driver(
        "VAR n: fact\nSTATES\n STATE A\n  ON EXIT\n   SET n = a\n  IF a THEN GOTO B\n STATE B\n  Hide"
    )
    bot(), bot(a=True)
    assert [count for line, count in bot.agent.fired.items() if line.number in (4, 5)] == [1, 1]
