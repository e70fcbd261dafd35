import numpy as np
import pytest

import fieldcraft as fc

from support import SAMPLES


def test_a_crowd_does_what_its_agents_would_do_alone(compile_text, vocabulary):
    text = (SAMPLES / "brains" / "everything.bot").read_text().replace("chance(0.5)", "light is dark")
    bot, random, count = compile_text(text), np.random.default_rng(0), 30
    crowd, agents = bot.spawn_many(count, team=np.arange(count)), [bot.spawn() for _ in range(count)]
    for _ in range(60):
        senses = {
            "a": random.random(count) < 0.5,
            "b": random.random(count) < 0.1,
            "light": random.choice(["dark", "dim"], count),
            "position": random.random((count, 2)),
            "home": random.random((count, 2)),
            "player": np.where(random.random((count, 1)) < 0.2, random.random((count, 2)), np.nan),
            "player.id": random.integers(3, size=count),
        }
        entities, is_done = random.random((2, 2)), random.random(count) < 0.3
        channels = crowd.step(0.4, senses, entities)
        crowd.done(is_done)
        for row, agent in enumerate(agents):
            orders = agent.step(
                0.4, {name: values[row] for name, values in senses.items()}, dict(enumerate(entities))
            )
            for name, many in channels.items():
                order = orders.on(name)
                assert many.action[row] == (vocabulary.actions.index(order.action) if order else -1)
                assert many.started[row] == (order in orders.started)
                assert many.ended[row] == any(old.channel == name for old in orders.ended)
                assert np.array_equal(
                    many.position[row], (order and order.position) or [np.nan] * 2, equal_nan=True
                )
                assert many.entity[row] == (-1 if not order or order.entity is None else order.entity)
                seconds = order.arguments.get("seconds", np.nan) if order else np.nan
                assert np.array_equal(many.argument("seconds")[row], seconds, equal_nan=True)
            if is_done[row] and orders.on("movement"):
                agent.done(orders.on("movement"))


def test_ranks_and_messages_stay_within_a_team(compile_text, vocabulary):
    bot = compile_text(
        """
        MESSAGE hi
        IF rank(health) == 0 AND a THEN SAY hi
        IF hi is known THEN Eat
        IF rank(health) == 0 THEN Hide
        """
    )
    crowd, senses = (
        bot.spawn_many(5, team=[7, 7, 7, 2, 2]),
        {"health": [0.3, 0.1, 0.3, 0.9, 0.8], "a": [1, 1, 1, 0, 0]},
    )
    crowd.step(0.1, senses)
    eat, hide = map(vocabulary.actions.index, ("Eat", "Hide"))
    assert crowd.step(0.1, senses)["movement"].action.tolist() == [eat, -1, eat, -1, hide]


def test_agents_come_and_go_and_a_newcomer_remembers_nothing(compile_text):
    crowd = compile_text("VAR n: number\nSET n = n + 1\nEat").spawn_many(3)
    crowd.step(0, {})
    crowd.done([0, 1, 2])
    crowd.step(0, {})
    crowd.remove([1])
    orders = crowd.step(0, {})["movement"]
    assert (orders.ended.tolist(), orders.action[1], crowd.alive.tolist()) == (
        [False, True, False],
        -1,
        [True, False, True],
    )
    assert crowd.add(2).tolist() == [1, 3]
    assert crowd.step(0, {})["movement"].started.tolist() == [False, True, False, True]
    assert [crowd[row].variables["n"] for row in range(4)] == [2, 1, 2, 1]
    crowd[3].restore(crowd[0].state())
    assert crowd[3].variables["n"] == 2


def test_each_agent_has_its_own_random_numbers_which_repeat_with_the_seed(compile_text):
    bot = compile_text("IF chance(0.5) THEN Eat")
    first, again, other = (
        bot.spawn_many(1000, seed=seed).step(0, {})["movement"].started for seed in (1, 1, 2)
    )
    assert (first.mean(), (first == other).mean()) == pytest.approx((0.5, 0.5), abs=0.06)
    assert np.array_equal(first, again)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda crowd: crowd.step(0, {"health": [1, 1]}), "for each of 3"),
        (lambda crowd: crowd.done([3]), "rows of living agents"),
        (lambda crowd: crowd.done([-1]), "rows of living agents"),
        (lambda crowd: crowd.done([0], channel="wepon"), "Did you mean 'weapon'"),
        (lambda crowd: crowd.add(10**9), "over the limit"),
        (lambda crowd: crowd.add(2, team=[1, 2, 3]), "one for each"),
    ],
)
def test_a_bad_call_is_explained(compile_text, call, cause):
    with pytest.raises(fc.InputError, match=cause):
        call(compile_text("IF health > 0 THEN Eat").spawn_many(3))


@pytest.mark.parametrize("identity", [-2, 1.5, np.nan])
def test_only_an_entity_that_is_there_needs_a_proper_id(compile_text, identity):
    crowd, players = compile_text("Follow player").spawn_many(2), [(1, 1), (np.nan, np.nan)]
    orders = crowd.step(0.1, {"player": players, "player.id": [7, identity]})["movement"]
    assert orders.entity.tolist() == [7, -1]
    with pytest.raises(fc.InputError, match="must be a whole number"):
        crowd.step(0.1, {"player": players, "player.id": [identity, 7]})


def test_an_ally_of_a_member_joins_the_crowd(compile_text):
    bot = compile_text("Eat")
    crowd = bot.spawn_many(2)
    bot.spawn(ally=crowd[0])
    assert crowd.step(0.1, {})["movement"].started.tolist() == [True] * 3


@pytest.mark.parametrize("row", [-1, 1, 2, [0], [False, False]])
def test_an_agent_is_found_only_by_its_own_row(compile_text, row):
    crowd = compile_text("Eat").spawn_many(2)
    crowd.remove(1)
    with pytest.raises(fc.InputError, match="living agent"):
        crowd[row]


def test_outcomes_may_be_as_long_as_the_mask(compile_text, vocabulary):
    crowd = compile_text("SEQUENCE\n  Eat\n  Hide").spawn_many(3)
    crowd.step(0.1, {})
    crowd.done([False, True, True], ok=[True, False, True])
    orders = crowd.step(0.1, {})["movement"]
    assert [vocabulary.actions[action] for action in orders.action] == ["Eat", "Eat", "Hide"]
    assert orders.started.tolist() == [False, True, True]


@pytest.mark.parametrize("remove", [lambda crowd: crowd.remove([0]), lambda crowd: crowd[0].remove()])
def test_a_removed_agent_never_stands_for_the_next_in_its_row(remove):
    crowd = fc.compile_bot("Rest", vocabulary=fc.Vocabulary({"actions": {"Rest": {}}})).spawn_many(2)
    gone, other = crowd[0], crowd[1]
    remove(crowd)
    assert crowd.add().tolist() == [0]
    with pytest.raises(fc.InputError, match="has been removed"):
        gone.state()
    gone.remove()
    assert crowd.alive.all()
    assert crowd[1] is other
    assert [crowd[0].step(0.1, {})[0].action for _ in range(2)] == ["Rest", "Rest"]


def test_a_masked_place_is_missing(compile_text, vocabulary):
    crowd = compile_text(
        "VAR foe: entity\nALWAYS\n  SET foe = player\nIF true THEN Follow foe\nELSE Eat"
    ).spawn_many(2)
    places = np.ma.array([[1, 2], [3, 4]], mask=[[0, 0], [1, 1]])
    orders = crowd.step(0.1, {"player": places, "player.id": np.ma.masked_equal([1, 9], 9)})["movement"]
    assert [vocabulary.actions[action] for action in orders.action] == ["Follow", "Eat"]
    assert crowd.step(0.1, {"player": None}, places.data)["movement"].position[0].tolist() == [3, 4]
    assert vocabulary.actions[crowd.step(0.1, {"player": None}, places)["movement"].action[0]] == "Eat"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("health", [1, 0]),
        ("a", [True, False]),
        ("light", ["dim", "dark"]),
        ("light", [1, 0]),
        ("player.id", [1, 2]),
    ],
)
def test_any_other_masked_sense_is_refused(compile_text, default_senses, name, values):
    bot = compile_text("IF health > 0 AND a AND light is dim THEN Follow player")
    senses = default_senses | {"player": (1, 1)}
    bot.spawn_many(2).step(0.1, senses | {name: np.ma.array(values, mask=False)})
    with pytest.raises(fc.InputError, match=f"'{name}' has masked values"):
        bot.spawn_many(2).step(0.1, senses | {name: np.ma.array(values, mask=[0, 1])})
    with pytest.raises(fc.InputError, match=f"'{name}' has masked values"):
        bot.spawn().step(0.1, senses | {name: np.ma.masked})


def test_masked_rows_outcomes_and_teams_are_refused(compile_text):
    crowd, masked = compile_text("Eat").spawn_many(2), np.ma.masked_equal([0, 1], 1)
    for call in (
        crowd.remove,
        crowd.done,
        lambda ok: crowd.done([0, 1], ok),
        lambda team: crowd.add(2, team=team),
    ):
        with pytest.raises(fc.InputError, match="has masked values"):
            call(masked)


def test_an_infinite_argument_is_refused(compile_text):
    crowd = compile_text("IF health > 5 THEN Look health\nELSE Move home speed=health").spawn_many(2)
    orders = crowd.step(0.1, {"health": [1, np.inf], "home": (0, 0)})["movement"]
    assert orders.argument("speed")[0] == 1
    with pytest.raises(fc.InputError, match="'seconds' of Look is infinite"):
        orders.argument("seconds")
