import pytest


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("IF a THEN Eat\nIF a AND b THEN Hide", 2, "shadowed by line 1"),
        (
            "IF health < 0.5 THEN Eat\nIF b THEN Look\nIF health >= 0.5 THEN Eat\nELSE Hide",
            4,
            "shadowed by lines 1, 3",
        ),
        ("IF light is dark AND light is dim THEN Eat", 1, "can never hold"),
        ("IF health > 1 THEN Eat", 1, "can never hold"),
        ("IF home is not known THEN Eat", 1, "can never hold"),
        ("IF player is not known THEN Follow player", 1, "there is no player"),
        ("IF distance(player) < 3 THEN Eat\nIF distance(player) < 2 THEN Hide", 2, "shadowed"),
        (
            "STATES\n  STATE A\n  STATE B\n    GOTO C\n    ON DONE GOTO A\n  STATE C\n  ANY IF a THEN GOTO C",
            3,
            "B is unreachable",
        ),
        ("STATES\n  STATE A\n    IF a THEN GOTO A\n    IF a AND b THEN GOTO A", 4, "shadowed by line 3"),
        ("GOALS\n  GOAL A = 1 WHEN a AND NOT a\n    Eat", 2, "can never hold"),
        ("PARALLEL\n  Eat\n  Hide", 3, "only one action runs on a channel"),
        ("REACTIVE SEQUENCE\n  Eat\n  Hide", 2, "starts this again"),
        ("STATES\n  STATE A\nEat", 3, "never runs"),
        ("IF a THEN Eat\n  Hide", 2, "takes no block"),
        ("IF a THEN Eat\n  IF b THEN Hide", 2, "takes no block"),
        ("IF a THEN\n  Eat\n  ELSE Hide", 3, "follows no rule"),
        ("IF a THEN Eat\nLook\nELSE IF b THEN Hide", 3, "follows no rule"),
        ("TREE T\n  Eat\nHide", 1, "never used"),
        ("VAR p: point\nMove p", 1, "never SET"),
    ],
)
def test_a_likely_mistake_gets_a_warning(compile_text, text, line, cause):
    [warning] = compile_text(text).warnings
    assert (warning.line, cause in warning.message) == (line, True)


@pytest.mark.parametrize(
    "text",
    [
        "IF chance(0.5) THEN Eat\nIF chance(0.5) THEN Hide\nELSE Look",
        "IF a THEN Follow player\nIF a THEN Eat",
        "IF a == true THEN Eat\nIF NOT a THEN Hide",
        "VAR m: x | y\nIF m is x THEN Eat\nIF m == y THEN SET m = x",
        "IF a THEN COOLDOWN 2s Eat\nIF a THEN Hide",
        "VAR m: x | y | z\nIF m is x THEN Eat\nIF m is y THEN Eat\nELSE SET m = x",
    ],
)
def test_a_rule_that_can_fire_gets_no_warning(compile_text, text):
    assert compile_text(text).warnings == ()
