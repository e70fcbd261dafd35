"""Points, angles, random numbers, fields of entities, and arguments that are places or labels."""

import math

import numpy as np
import pytest

import fieldcraft as fc

SQUAD = fc.Vocabulary(
    {
        "senses": {
            "a": "point",
            "b": "point",
            "player": {"type": "entity", "fields": {"health": "number", "stance": ["standing", "crouched"]}},
            "boss": {"type": "entity", "fields": {"health": "number", "isAngry": "fact"}},
        },
        "actions": {
            "Move": {"target": "point", "arguments": {"facing": "point", "speed": 1, "escort": "entity"}},
            "Turn": {"arguments": {"facing": "point"}},
            "Bark": {"arguments": {"line": ["contact", "reloading"]}, "channel": "voice"},
            "Say": {"arguments": {"value": 0}},
        },
    }
)
SENSES = {"position": (1, 2), "a": (4, 6), "b": None, "player": None, "boss": None}


def agent_of(text, **options):
    return fc.compile_bot(text, vocabulary=SQUAD).spawn(**options)


def value_of(expression, **senses):
    [order] = agent_of(f"Say value={expression}").step(0.1, SENSES | senses)
    return order.arguments["value"]


@pytest.mark.parametrize(
    ("place", "position"),
    [
        ("point(3, -4.5)", (3, -4.5)),
        ("offset(a, 1, -2)", (5, 4)),
        ("offset(offset(self, 1, 0), 0, 1)", (2, 3)),
        ("toward(self, a, 2.5)", (2.5, 4)),
        ("toward(self, a, -5)", (-2, -2)),
        ("toward(a, a, 3)", (4, 6)),
        ("offset(b, 1, 1)", None),
        ("toward(a, b, 1)", None),
        ("point(1 / 0, 0)", None),
        ("point(0, -1 / 0)", None),
    ],
)
def test_a_point_is_made_or_is_missing(place, position):
    orders = agent_of(f"Move {place}").step(0.1, SENSES)
    assert [order.position for order in orders] == ([position] if position else [])
    assert all(order.target == place.partition("(")[0] for order in orders)


def test_an_angle_is_what_the_arctangents_say():
    agent, random = agent_of("Say value=angle(self, a, b)"), np.random.default_rng(0)
    for at, a, b in [*random.normal(size=(200, 3, 2)), [(0, 0), (1, 1), (2, 2)], [(0, 0), (1, 1), (-3, -3)]]:
        turn = math.degrees(math.atan2(*np.subtract(a, at)) - math.atan2(*np.subtract(b, at)))
        [order] = agent.step(0.1, {"position": at, "a": a, "b": b})
        assert order.arguments["value"] == pytest.approx(abs((turn + 180) % 360 - 180), abs=1e-5)
    assert value_of("angle(self, a, b)") == value_of("angle(self, self, a)") == 0


def test_random_is_uniform_and_repeats_with_the_seed():
    crowds = [
        fc.compile_bot("Say value=random(1, 3)", vocabulary=SQUAD).spawn_many(4000, seed=5) for _ in "ab"
    ]
    first, again = (crowd.step(0.1, {})["movement"].argument("value") for crowd in crowds)
    assert first.tolist() == again.tolist()
    assert np.histogram(first, 4, (1, 3))[0] == pytest.approx([1000] * 4, abs=100)


def test_a_random_let_has_one_value_in_a_step_and_another_in_the_next():
    agent = agent_of("LET x = random(0, 1)\nMove point(x, x)")
    (x, y), (later, _) = (agent.step(0.1, SENSES)[0].position for _ in range(2))
    assert x == y != later


def test_a_field_is_read_from_its_sense_and_is_not_needed_while_the_entity_is_missing():
    assert value_of("player.health", player=(0, 0), **{"player.health": 0.25}) == 0.25
    assert value_of("player.health") == 0
    assert (
        value_of(
            "(IF player.stance is crouched THEN 1 ELSE 2)", player=(0, 0), **{"player.stance": "crouched"}
        )
        == 1
    )
    with pytest.raises(fc.InputError, match=r"needs the sense 'player\.health': a number"):
        value_of("player.health", player=(0, 0))


def test_a_field_of_a_variable_comes_from_whichever_sense_shows_that_entity():
    agent = agent_of(
        "VAR foe: entity\nALWAYS\n  IF foe is not known THEN SET foe = player\nSay value=foe.health"
    )
    seven = {"player": (0, 0), "player.id": 7, "player.health": 0.7}
    swapped = {
        "player": (1, 1),
        "player.id": 8,
        "player.health": 0.8,
        "boss": (2, 2),
        "boss.id": 7,
        "boss.health": 0.6,
    }
    values = [
        agent.step(0.1, SENSES | each, {7: (5, 5)})[0].arguments["value"] for each in (seven, swapped, {})
    ]
    assert values == [0.7, 0.6, 0]


def test_a_crowd_ignores_the_fields_of_missing_entities():
    crowd = fc.compile_bot("Say value=player.health + 1", vocabulary=SQUAD).spawn_many(2)
    senses = {"player": [(0, 0), (np.nan, np.nan)], "player.health": [0.5, np.nan]}
    assert crowd.step(0.1, senses)["movement"].argument("value").tolist() == [1.5, 1]


def test_an_order_carries_places_and_labels_and_follows_them():
    agent = agent_of("PARALLEL\n  Move a facing=player escort=player\n  Bark reloading")
    move, bark = agent.step(0.1, SENSES | {"player": (8, 9), "player.id": 3})
    assert move.arguments == {"facing": (8, 9), "speed": 1, "escort": (8, 9), "escort.id": 3}
    assert bark.arguments == {"line": "reloading"}
    move, _ = agent.step(0.1, SENSES)
    assert move.arguments == {"facing": None, "speed": 1, "escort": None, "escort.id": None}


@pytest.mark.parametrize("first", ["Move a facing=a", "Turn a"])
def test_a_place_argument_does_not_linger_into_the_next_order(first):
    agent = agent_of(f"{first}\nMove a")
    [order] = agent.step(0.1, SENSES)
    assert order.arguments["facing"] == (4, 6)
    agent.done(order)
    assert agent.step(0.1, SENSES)[0].arguments["facing"] is None


def test_a_crowd_gives_place_arguments_as_positions_and_labels_as_indices():
    text = "PARALLEL\n  Move self escort=player\n  Bark line=(IF player is known THEN reloading ELSE contact)"
    senses = {"position": (0, 0), "player": [(1, 2), (np.nan, np.nan)], "player.id": 4}
    orders = fc.compile_bot(text, vocabulary=SQUAD).spawn_many(2).step(0.1, senses)
    np.testing.assert_equal(orders["movement"].argument("escort"), [(1, 2), (np.nan, np.nan)])
    np.testing.assert_equal(orders["movement"].argument("escort.id"), [4, np.nan])
    assert orders["voice"].argument("line").tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Bark line=reload", "no label 'reload' here. Did you mean 'reloading'"),
        ("Move a facing=3", "a number, where a point is needed"),
        ("Move a escort=a", "a point, where an entity is needed"),
        ("Say value=player.helth", "Did you mean 'player.health'"),
        ("Move offset(a, 1)", r"Write this as offset\(place, x, y\)"),
        ("CHECK abs(1) is known", "only if that is a place"),
        ("Move spot", "belongs in a WHERE or a SCORE"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(fc.BotError, match=message):
        fc.compile_bot(text, vocabulary=SQUAD)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ({"senses": {"a": {"type": "point", "fields": {"x": "number"}}}}, "only an entity has fields"),
        ({"senses": {"a": {"type": "entity", "fields": {"home": "point"}}}}, "a field is a number"),
        (
            {
                "senses": {
                    name: {"type": "entity", "fields": {"x": kind}}
                    for name, kind in (("a", "number"), ("b", "fact"))
                }
            },
            "same type in every entity",
        ),
        (
            {"actions": {"A": {"arguments": {"x": "point"}}, "B": {"arguments": {"x": 1}}}},
            "a place in every action",
        ),
        ({"actions": {"A": {"arguments": {"x": []}}}}, "a default number, 'point', 'entity' or a list"),
        ({"actions": {"A": {"arguments": {"x": "pont"}}}}, "a default number, 'point', 'entity' or a list"),
        ({"tactics": {"enemy_sped": 1}}, "Did you mean 'enemy_speed'"),
    ],
)
def test_a_mistake_in_a_vocabulary_is_named(declaration, message):
    with pytest.raises(fc.InputError, match=message):
        fc.Vocabulary({"actions": {"Rest": {}}} | declaration)
