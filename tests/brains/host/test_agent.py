import json
import math
import random
from contextlib import nullcontext

import numpy as np
import pytest

import fieldcraft as fc

from support import SAMPLES

EVERYTHING = (SAMPLES / "brains" / "everything.bot").read_text()


def test_an_order_carries_its_target_and_arguments_and_keeps_them_up_to_date(driver):
    bot = driver("# chase\nMove player speed=2 * health")
    bot(player=(1, 2), player_id=7)
    assert bot.orders == (fc.Order("Move", "player", (1, 2), 7, {"speed": 2}, "movement", 2, 1),)
    bot(player=np.array([5.0, 6.0]), health=0.25)
    assert (bot.orders[0].position, bot.orders[0].arguments, bot.orders.started) == (
        (5, 6),
        {"speed": 0.5},
        (),
    )


def test_done_is_ignored_for_an_order_that_has_been_replaced(driver):
    bot = driver("IF a THEN Hide\nELSE Eat")
    bot()
    [old] = bot.orders
    bot(a=True)
    bot.agent.done(old)
    assert (bot(), bot.orders.ended) == ("Hide", ())


def test_an_entity_in_a_variable_is_followed_by_its_id(driver):
    bot = driver("VAR foe: entity\nSET foe = player\nFollow foe")
    bot(player=(1, 1), player_id=7)
    bot(player=(2, 2))
    assert bot.orders[0].position == (2, 2)
    bot(player=(9, 9), player_id=8, entities={7: (3, 3)})
    assert (bot.orders[0].entity, bot.orders[0].position) == (7, (3, 3))
    bot()
    assert ([order.entity for order in bot.orders.ended], bot.orders[0].entity) == ([7], 8)


def squad(driver, text, size):
    leader = driver(text)
    return [leader, *(driver(leader.bot, ally=leader.agent) for _ in range(size - 1))]


def test_a_message_reaches_allies_but_not_its_sender_and_expires(driver):
    text = """
        MESSAGE call(at: point) EXPIRES 2s
        ALWAYS
          IF a THEN SAY call(home)
        REACTIVE FALLBACK
          Move call.at
          Eat
        """
    (caller, ally), stranger = squad(driver, text, 2), driver(text)
    assert [caller(a=True, home=(8, 9)), caller(a=False), ally(), stranger()] == ["Eat", "Eat", "Move", "Eat"]
    assert (ally.orders[0].target, ally.orders[0].position) == ("call.at", (8, 9))
    assert [ally(1.9), ally(0.1)] == ["Move", "Eat"]


@pytest.mark.parametrize(("policy", "heard"), [("", (9, 0)), ("FROM NEAREST", (2, 0))])
def test_of_two_messages_the_later_or_the_nearer_is_kept(driver, policy, heard):
    me, near, far = squad(driver, f"MESSAGE call {policy}\nIF a THEN SAY call\nELSE Move call.sender", 3)
    near(a=True, position=(2, 0)), far(a=True, position=(9, 0)), me()
    assert me.orders[0].position == heard


def test_a_message_can_be_for_one_ally(driver):
    boss, *others = squad(driver, "MESSAGE go\nIF a THEN SAY go TO player\nIF go is known THEN Eat", 3)
    boss(a=True, player=(0, 0), player_id=2)
    assert [other() for other in others] == ["", "Eat"]


def test_a_role_outlives_its_holder(driver):
    team = squad(driver, "IF rank(-health) == 0 THEN Look\nELSE Hide", 3)
    for _ in range(2):
        roles = [member(health=health) for member, health in zip(team, (0.5, 0.9, 0.5), strict=True)]
    assert roles == ["Hide", "Look", "Hide"]
    assert [order.action for order in team[1].agent.remove()] == ["Look"]
    assert [team[0](), team[2]()] == ["Look", "Hide"]
    with pytest.raises(fc.InputError, match="removed"):
        team[1]()


def run_randomly(bot, seed, steps):
    rng, actions = random.Random(seed), []
    for _ in range(steps):
        actions.append(
            bot(
                rng.random(),
                a=rng.random() < 0.5,
                b=rng.random() < 0.1,
                player=rng.choice([None] * 4 + [(1, 1)]),
            )
        )
        if bot.orders and rng.random() < 0.3:
            bot.agent.done(bot.orders[0], ok=rng.random() < 0.8)
    return actions


@pytest.mark.parametrize("steps", range(0, 60, 3))
def test_a_restored_agent_goes_on_as_the_saved_one_would(driver, steps):
    saved = driver(EVERYTHING, seed=5)
    run_randomly(saved, 0, steps)
    loaded = driver(
        "# now with a comment\n" + EVERYTHING,
        state=json.loads(json.dumps(saved.agent.state(), allow_nan=False)),
    )
    assert run_randomly(loaded, 1, 40) == run_randomly(saved, 1, 40)
    assert loaded.agent.state() == saved.agent.state()


def test_a_state_of_format_1_still_opens(driver):
    bot = driver(EVERYTHING, state=json.loads((SAMPLES / "brains" / "everything-1.json").read_text()))
    assert bot.agent.variables == {"count": 2, "mood": "calm", "foe": None, "far": math.inf}
    assert [bot(1), len(bot.orders.started), bot(0.8), bot(0.2)] == ["Reload", 1, "Reload", "Eat"]


def test_after_an_edit_the_variables_are_kept_and_the_plan_starts_again(driver):
    bot = driver("VAR n: number\nSET n = n + 1\nEat\nHide")
    bot(), bot.done()
    with pytest.warns(fc.InputWarning, match="has changed"):
        edited = driver("VAR n: number\nSET n = n + 1\nEat\nLook", state=bot.agent.state())
    assert (edited(), edited.agent.variables) == ("Eat", {"n": 2})


def test_an_agent_explains_itself_and_counts_what_fired(driver):
    bot = driver(
        "LET hurt = health < 0.5\nIF a THEN Eat\nIF hurt AND light is dark AND distance(home) > 1 THEN Hide"
    )
    bot(health=0.25, light="dark"), bot()
    [reason] = bot.agent.explain()
    assert (reason.line.number, reason.values) == (
        3,
        {"hurt": True, "health": 0.25, "light": "dark", "distance(home)": 5},
    )
    assert {line.number: count for line, count in bot.agent.fired.items()} == {2: 0, 3: 1}


def test_a_transition_is_explained_by_the_values_that_caused_it(driver):
    bot = driver("STATES\n  STATE A\n    IF stateTime > 1 THEN GOTO B\n  STATE B\n    Eat")
    bot(0), bot(2)
    assert [reason.values for reason in bot.agent.explain() if reason.line.number == 3] == [{"stateTime": 2}]
    bot()
    assert [reason.values for reason in bot.agent.explain() if reason.line.number == 3] == [{}]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"health": "full"}, "'health' must be a number.*, not 'full'"),
        ({"health": math.nan}, "'health' must be a number"),
        ({"a": "no"}, "true or false"),
        ({"light": "drak"}, "a label from dark, dim, bright"),
        ({"home": (1, 2, 3)}, r"\(x, y\), or (None|NaN) if missing"),
        ({"position": None}, r"'position' must be \(x, y\)"),
        ({"player": (1, 1), "player.id": "bob"}, "'player.id' must be a whole number"),
    ],
)
def test_a_bad_sense_is_named_for_one_agent_and_for_many(compile_text, default_senses, changes, cause):
    bot = compile_text("IF a AND health > 0 AND light is dim AND distance(home) < 9 THEN Follow player")
    for stepper in (bot.spawn(), bot.spawn_many(2)):
        with pytest.raises(fc.InputError, match=cause):
            stepper.step(0.1, default_senses | changes)


def test_only_the_senses_that_a_bot_uses_are_needed(compile_text):
    agent = compile_text("IF health > 0 THEN Eat").spawn()
    assert agent.step(0, {"health": 1})[0].action == "Eat"
    with pytest.raises(fc.InputError, match=r"needs the sense 'health'.*Did you mean 'helth'"):
        agent.step(0, {"helth": 1})
    with pytest.raises(fc.InputError, match="dt is"):
        agent.step(-1, {"health": 1})


@pytest.mark.parametrize(
    ("text", "is_needed"),
    [
        ("VAR post: point\nSET post = position(self)", True),
        ("MESSAGE help(at: point)\nSAY help(self)", True),
        ("MESSAGE help\nALWAYS\n  SAY help\nMove help.sender", True),
        ("MESSAGE help\nIF help is known THEN SAY help TO help.sender\nELSE SAY help", False),
        ("Move (IF a THEN home ELSE player)", False),
        ("IF player == self THEN Eat", False),
    ],
)
def test_the_position_is_needed_just_when_the_bot_uses_it(compile_text, default_senses, text, is_needed):
    agent = compile_text(text).spawn()
    del default_senses["position"]
    with pytest.raises(fc.InputError, match="'position'") if is_needed else nullcontext():
        agent.step(0.1, default_senses)


def test_explaining_changes_nothing(driver):
    bot = driver("IF distance(IF chance(0.5) THEN home ELSE self) < 9 THEN Eat")
    bot()
    before = bot.agent.state()
    bot.agent.explain()
    assert bot.agent.state() == before


def test_a_restored_team_keeps_its_ranks(driver):
    strong = driver("IF rank(health) == 0 THEN Hide\nELSE Eat")
    weak = driver(strong.bot, ally=strong.agent)
    assert [weak(health=0.1), strong()] == ["Hide", "Eat"]
    loaded = driver(strong.bot, state=strong.agent.state())
    strong.bot.spawn(ally=loaded.agent, state=json.loads(json.dumps(weak.agent.state())))
    assert loaded() == "Eat"


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda bot: bot.spawn().step(0.1, None), "senses are a dict"),
        (lambda bot: bot.spawn_many(2).step(0.1, [(1, 1)]), "senses are a dict"),
        (lambda bot: bot.spawn_many(2).step(0.1, {"home": [(1, 1), None]}), "NaN if missing"),
        (lambda bot: bot.spawn(ally=bot), "living agent"),
        (lambda bot: bot.spawn(state=json.dumps(bot.spawn().state())), "not a str"),
    ],
)
def test_a_value_of_the_wrong_sort_is_refused_with_a_hint(compile_text, call, hint):
    with pytest.raises(fc.InputError, match=hint):
        call(compile_text("Move home"))


def test_a_text_may_end_its_lines_as_a_file_may(compile_text):
    assert [line.code for line in compile_text("Eat\rHide\r\nLook").lines] == ["Eat", "Hide", "Look"]


def test_a_recruit_does_not_take_the_id_of_a_restored_ally(compile_text):
    bot = compile_text("Eat")
    survivor = bot.spawn(state=bot.spawn(ally=bot.spawn()).state())
    recruit = bot.spawn(ally=survivor)
    assert survivor.state()["id"] == 1 != recruit.state()["id"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda bot, words: (agent := bot.spawn()).done(agent.step(0, {})), "one of the orders"),
        (lambda bot, words: fc.load_bot(bot, vocabulary=words), "loaded from a file"),
        (lambda bot, words: fc.load_bot("mine.bot", game=words), "give it as `vocabulary=`"),
        (lambda bot, words: fc.load_bot(["rusher", "guard"]), "an argument of its own"),
        (lambda bot, words: fc.compile_bot(None), "`load_bot` reads a file"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_told_what_is_wanted(mistake, message):
    words = fc.Vocabulary({"actions": {"Rest": {}}})
    with pytest.raises(fc.InputError, match=message):
        mistake(fc.compile_bot("Rest", vocabulary=words), words)


@pytest.mark.parametrize("before", [[], [1]], ids=["as it starts", "as it runs"])
@pytest.mark.parametrize("health", [math.inf, -math.inf])
def test_an_infinite_argument_is_refused_until_it_is_finite_again(driver, before, health):
    bot = driver("IF a THEN Eat\nELSE Move home speed=health")
    for value in before:
        bot(health=value)
    for _ in range(2):
        with pytest.raises(fc.InputError, match=r"<bot>:2: The argument 'speed' of Move is infinite.*clamp"):
            bot(health=health)
    assert bot(health=2) == "Move"
    assert (bot.orders[0].arguments, len(bot.orders.started)) == ({"speed": 2}, 0 if before else 1)


def test_an_infinite_sense_may_be_compared_and_limited(driver):
    bot = driver("IF health > 9 THEN Move home speed=clamp(health, 1, 5)")
    bot(health=math.inf)
    assert bot.orders[0].arguments == {"speed": 5}


def test_each_channel_counts_its_own_serials(driver):
    bot = driver("ALWAYS\n  Fire\nIF a THEN Eat\nELSE Hide")
    bot()
    assert [order.serial for order in bot.orders] == [1, 1]
    bot(a=True)
    assert [order.serial for order in bot.orders] == [2, 1]


def test_an_agent_inherits_nothing_from_a_removed_ally(driver):
    text = "PARALLEL\n  CHECK true\n  REPEAT 3 TIMES Eat"
    first = driver(text)
    gone = driver(first.bot, ally=first.agent)
    gone(), gone.done()
    gone.agent.remove()
    heir = driver(first.bot, ally=first.agent)
    assert heir.agent.state()["nodes"] == {}
    assert (heir(), heir.orders[0].serial) == ("Eat", 1)
