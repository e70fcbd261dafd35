import math
import random

import pytest


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2", 5),
        ("-(1 + 2) * -health", 3),
        ("min(3, 1, 2) + max(4, 5) + abs(-1)", 7),
        ("clamp(7) + clamp(7, 2, 4)", 5),
        ("1.5s + 250ms + .5e1", 6.75),
        ("1 / 0", math.inf),
        ("0 / 0", 0),
        ("0 * distance(player)", 0),
        ("distance(player) - distance(player)", 0),
        ("distance(home) + distance(home, self)", 10),
        ("IF a THEN 1 ELSE IF light is dim THEN 2 ELSE 3", 2),
        pytest.param(
            "".join(f"IF health * 35 < {n} THEN {n} ELSE " for n in range(40)) + "0", 36, id="chain"
        ),
        ("1 + (IF a OR NOT b THEN 1 ELSE 5) * 2", 3),
        ("distance(IF a THEN player ELSE home)", 5),
    ],
)
def test_a_number_has_its_value(driver, expression, value):
    bot = driver(f"VAR x: number\nSET x = {expression}")
    bot()
    assert bot.agent.variables["x"] == value


def test_random_conditions_agree_with_python(driver):
    rng = random.Random(0)

    def condition(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(["a", "b", f"health {rng.choice(['<', '<=', '>', '>=', '==', '!='])} 0.5"])
        parts = [rng.choice(["", "not "]) + f"({condition(depth - 1)})" for _ in range(rng.randint(2, 3))]
        return parts[0] + "".join(rng.choice([" and ", " or "]) + part for part in parts[1:])

    for text in (condition(3) for _ in range(100)):
        bot = driver(f"IF {text} THEN Eat\nELSE Hide")
        for a, b, health in (
            (a, b, health) for a in (False, True) for b in (False, True) for health in (0, 0.5, 1)
        ):
            assert (bot(a=a, b=b, health=health) == "Eat") == eval(text, {"a": a, "b": b, "health": health})


def test_is_follows_facts_through_any_number_of_steps(driver):
    bot = driver(
        """
        IF light is scary THEN Hide
        ELSE Eat
        FACT gloomy is scary
        FACT dark is gloomy
        FACT scary is gloomy
        """
    )
    assert [bot(), bot(light="dark")] == ["Eat", "Hide"]


def test_a_chance_comes_up_as_often_as_it_says_and_a_let_rolls_it_once(driver):
    bot = driver("LET lucky = chance(0.3)\nIF lucky AND lucky THEN Eat\nIF NOT lucky THEN Hide\nELSE Look")
    actions = [bot() for _ in range(2000)]
    assert (actions.count("Eat") / 2000, actions.count("Look")) == (pytest.approx(0.3, abs=0.04), 0)


def test_a_let_sees_a_variable_as_it_is_now(driver):
    assert driver("VAR n: number\nLET big = n > 1\nSET n = 2\nCHECK big\nEat")() == "Eat"


def test_variables_of_every_type_are_set_and_forgotten(driver):
    bot = driver(
        """
        VAR n: number = -2
        VAR f: fact
        VAR mood: calm | angry
        VAR sky: dark | dim | bright
        VAR p: point
        IF a THEN
          SET n = n + 5
          SET f = mood is calm
          SET mood = IF f THEN angry ELSE calm
          SET sky = light
          SET p = home
        ELSE
          FORGET n
          FORGET p
        """
    )
    bot(a=True)
    assert bot.agent.variables == {"n": 3, "f": True, "mood": "angry", "sky": "dim", "p": (3, 4)}
    bot(a=False)
    assert (bot.agent.variables["n"], bot.agent.variables["p"]) == (-2, None)


def test_a_bots_own_names_shadow_senses_and_keywords_are_free_elsewhere(driver):
    assert (
        driver(
            """
            LET health = health * 10
            PARAM goal = 5
            VAR timeout: fact
            IF health > goal AND NOT timeout THEN Eat
            """
        )()
        == "Eat"
    )
