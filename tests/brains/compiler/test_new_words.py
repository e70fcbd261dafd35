"""No word is reserved, so a bot or a game may use a word that came later as its own name."""

import pytest

import fieldcraft as fc

LATER_WORDS = [
    "team",
    "role",
    "limit",
    "as",
    "choose",
    "weight",
    "enter",
    "exit",
    "query",
    "over",
    "within",
    "around",
    "where",
    "score",
    "claim",
    "keep",
    "spot",
    "spots",
    "allies",
    "enemies",
    "random",
    "count",
    "angle",
    "offset",
    "toward",
    "sees",
    "walk",
    "overlooks",
    "detour",
    "vantage",
    "width",
    "exposure",
    "belief",
    "sightings",
    "losses",
    "tactics",
    "facing",
    "avoid",
]


def first_order(text, given=None, **vocabulary):
    vocabulary = fc.Vocabulary({"actions": {"Go": {"arguments": {"n": 0}}}} | vocabulary)
    [order] = fc.compile_bot(text, vocabulary=vocabulary).spawn().step(0.1, given or {})
    return order


@pytest.mark.parametrize("word", LATER_WORDS)
def test_a_bot_may_use_a_later_word_as_its_own_name(word):
    for text in (
        f"PARAM {word} = 2\nREPEAT {word} TIMES TIMEOUT {word} Go {word}",
        f"LET {word} = 2\nGOALS EVERY {word}\n  GOAL {word} = {word} WHEN {word} > 1\n    Go n={word}",
        f"VAR {word}: number\nSET {word} = 2\nRETRY {word} TIMES Go n={word}",
        f"TREE {word}\n  Go 2\nSTATES\n  STATE A\n    GOTO {word}\n"
        f"  STATE {word}\n    DO {word}\n    ON DONE GOTO {word}",
        f"VAR mood: {word} | other\nMESSAGE {word}({word}: number)\nSAY {word}(1)\n"
        f"IF mood is {word} THEN Go 2",
    ):
        assert first_order(text).arguments == {"n": 2}, text


@pytest.mark.parametrize("word", LATER_WORDS)
def test_a_game_may_use_a_later_word_as_a_sense_an_action_or_an_argument(word):
    words = {"senses": {word: "point"}, "actions": {word: {"target": "point", "arguments": {word: 0}}}}
    for start in ("", f"IF {word} is known THEN ", "TIMEOUT 2s ", "REPEAT "):
        order = first_order(f"{start}{word} {word} {word}=2", {word: (1, 2)}, **words)
        assert (order.action, order.position, order.arguments) == (word, (1, 2), {word: 2})


def test_a_game_with_an_action_called_score_can_still_have_queries():
    vocabulary = fc.Vocabulary({"actions": {"Score": {"target": "point"}}})
    bot = fc.compile_bot("QUERY Near WITHIN 3\n  SCORE -walk(spot)\nScore Near", vocabulary=vocabulary)
    assert bot.terrain_words == {"QUERY", "walk"}
