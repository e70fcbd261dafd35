"""Team variables, counts and roles."""

import copy
import json

import numpy as np
import pytest

import fieldcraft as fc

ATTACKERS = "ROLE attacker LIMIT 2\nIF a THEN AS attacker Eat\nELSE Look count(attacker)"


def holders(orders, vocabulary):
    return np.flatnonzero(orders["movement"].action == vocabulary.actions.index("Eat")).tolist()


def test_a_team_variable_reaches_allies_at_once_and_no_other_team(compile_text):
    bot = compile_text(
        "TEAM VAR alarm: point\nALWAYS\n  IF a THEN SET alarm = home\n  IF b THEN FORGET alarm\nMove alarm"
    )
    crowd = bot.spawn_many(4, team=[0, 0, 0, 1])

    def moving(**senses):
        orders = crowd.step(0.1, {"a": False, "b": False, "home": (3, 4)} | senses)["movement"]
        return np.flatnonzero(orders.action >= 0).tolist()

    assert moving(a=[0, 1, 0, 0]) == [1, 2]  # the first had thought already
    assert moving() == [0, 1, 2]
    crowd.add(2, team=[1, 0])
    assert moving() == [0, 1, 2, 5]
    assert moving(b=[1, 0, 0, 0, 0, 0]) == []


def test_allies_add_to_one_team_variable_in_turn(compile_text):
    crowd = compile_text("TEAM VAR n: number = 1\nSET n = n + 1\nEat").spawn_many(5)
    crowd.step(0.1, {})
    assert [crowd[row].variables["n"] for row in range(5)] == [6] * 5


def test_count_is_of_living_allies_other_than_the_agent(compile_text):
    crowd = compile_text("Look count(health < 0.5)").spawn_many(5, team=[0, 0, 0, 0, 7])
    senses = {"health": [0.1, 0.2, 0.3, 1, 0.1]}
    assert crowd.step(0.1, senses)["movement"].argument("seconds").tolist() == [2, 2, 2, 3, 0]
    crowd.remove(0)
    assert crowd.step(0.1, senses)["movement"].argument("seconds")[1:].tolist() == [1, 1, 2, 0]


def test_a_role_is_held_against_later_comers_and_passed_on_when_it_is_dropped(compile_text, vocabulary):
    crowd = compile_text(ATTACKERS).spawn_many(5, team=[0, 0, 0, 0, 1])
    assert holders(crowd.step(0.1, {"a": [0, 0, 1, 1, 1]}), vocabulary) == [2, 3, 4]
    orders = crowd.step(0.1, {"a": True})
    assert holders(orders, vocabulary) == [2, 3, 4]
    assert orders["movement"].argument("seconds")[:2].tolist() == [2, 2]
    assert (crowd[2].roles, crowd[0].roles) == (("attacker",), ())
    crowd.step(0.1, {"a": [1, 1, 0, 1, 1]})
    assert holders(crowd.step(0.1, {"a": True}), vocabulary) == [0, 3, 4]
    crowd.remove(3)
    assert holders(crowd.step(0.1, {"a": True}), vocabulary) == [0, 1, 4]


def test_a_role_never_has_too_many_holders_and_is_never_left_free_for_long(compile_text, vocabulary):
    crowd, random = compile_text(ATTACKERS).spawn_many(8), np.random.default_rng(1)
    for _ in range(100):
        crowd.remove(random.choice(np.flatnonzero(crowd.alive)))
        crowd.add()
        wanting = random.random(8) < 0.4
        assert len(holders(crowd.step(0.1, {"a": wanting}), vocabulary)) <= 2
        assert len(holders(crowd.step(0.1, {"a": wanting}), vocabulary)) == min(wanting.sum(), 2)


def test_a_step_that_fails_at_once_does_not_keep_the_role(driver):
    first = driver("ROLE lead\nIF true THEN AS lead Follow player\nELSE Hide")
    second = driver(first.bot, ally=first.agent)
    assert [first(), second(player=(1, 1)), first(player=(1, 1))] == ["Hide", "Follow", "Hide"]


def test_roles_and_team_variables_survive_saving_and_copying(driver):
    first = driver("TEAM VAR n: number\nROLE lead\nIF a THEN AS lead\n  SET n = 5\n  Eat\nELSE Look n")
    second = driver(first.bot, ally=first.agent)
    assert [second(a=True), first(a=True)] == ["Eat", "Look"]
    saved = [json.loads(json.dumps(each.agent.state())) for each in (first, second)]
    again = driver(first.bot, state=saved[0])
    other = driver(first.bot, state=saved[1], ally=again.agent)
    for one, two in ((again, other), copy.deepcopy((first, second))):
        assert [one(a=True), two(a=True)] == ["Look", "Eat"]
        assert one.orders[0].arguments == {"seconds": 5}


@pytest.mark.parametrize("text", ["TEAM VAR n: number", "ROLE lead", "CHECK count(true) > 0"])
def test_a_game_without_ranks_refuses_them(text):
    with pytest.raises(fc.BotError, match="A bot learns of its allies only by seeing them"):
        fc.compile_bot(f"{text}\nWAIT", game="space")


def test_an_unknown_role_is_named(compile_text):
    with pytest.raises(fc.BotError, match=r"no role 'led'\. Did you mean 'lead'"):
        compile_text("ROLE lead\nAS led Eat")
