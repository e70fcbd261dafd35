import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES

LIBRARY = "LET hurt = health < 0.5\n"
USER = 'USE "../shared.bot"\nIF hurt THEN Flee myBase\nELSE Attack flagPoint\n'


def test_problems_are_those_that_the_checker_finds(studio):
    text = "GAME ctf\nIF helth < 1 THEN Flee myBase\nELSE Attack nowhere\n"
    with pytest.raises(fc.BotError) as raised:
        fc.compile_bot(text)
    found = studio.ask("bot/check", game="ctf", name="a.bot", drafts={"a.bot": text})
    assert [(p["line"], p["column"], p["message"]) for p in found] == [
        (p.line, p.column, p.message) for p in raised.value.problems
    ]


def test_a_used_file_comes_from_its_draft_or_else_from_the_folder(studio):
    studio.write("shared.bot", LIBRARY)
    studio.write("team/user.bot", USER)
    assert studio.ask("bot/check", game="ctf", name="team/user.bot") == []
    found = studio.ask(
        "bot/check", game="ctf", name="team/user.bot", drafts={"shared.bot": "LET hurt = helth < 1"}
    )
    assert (found[0]["file"], "helth" in found[0]["message"]) == ("shared.bot", True)


@pytest.mark.parametrize("name", GAMES)
def test_every_bot_and_starter_on_offer_opens_and_has_no_problem(studio, name):
    game = next(game for game in studio.ask("catalogue")["games"] if game["name"] == name)
    assert len(game["starters"]) == 6
    for bot in [*game["starters"], *game["bots"]]:
        assert studio.ask("bot/open", name=bot)["stamp"] is None
        assert studio.ask("bot/check", game=name, name=bot) == []


def test_a_bot_over_the_limit_is_told_so(studio):
    text = "#" * (1 << 20) + "\nWAIT"
    assert "1 MB" in studio.ask("bot/check", game="ctf", name="a.bot", drafts={"a.bot": text})[0]["message"]
    assert "1 MB" in studio.error_of("bot/save", name="a.bot", text=text, stamp=None)
