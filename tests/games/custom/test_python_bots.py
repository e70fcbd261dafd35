"""Python bots in a game of the user's own."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import fieldcraft as fc

from support import ROOT

HILL = ROOT / "examples" / "12_hill" / "hill.py"
RULES = "IF onHill AND distance(rival) < 1.5 THEN Shove\nIF onHill THEN Move rival\nELSE Move hill"
CLASS = """
class Twin:
    def decide(self, senses):
        if not senses.onHill:
            return "Move hill"
        return "Shove" if senses.distance("rival") < 1.5 else ("Move", "rival")
"""


@pytest.fixture
def hill(tmp_path, monkeypatch):
    shutil.copytree(HILL.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("twin.py").write_text(CLASS)


class Errands:
    """The first team's one agent is stepped by itself. Its walk is done in every second tick."""

    vocabulary = fc.Vocabulary(
        {
            "game": "errands",
            "senses": {"shop": "entity", "thief": "entity", "mood": ["calm", "cross"]},
            "actions": {"Walk": {"target": "entity", "arguments": {"pace": 1}}, "Hum": {"channel": "voice"}},
        }
    )
    settings = {"team_size": 1, "duration": 0.6}  # noqa: RUF012

    def __init__(self):
        self.orders = []

    def play(self, setup):
        self.crowd = setup.teams[0]
        for tick in range(6):
            senses = {"position": (0, 0), "shop": (tick, 4), "shop.id": 7, "thief": None, "mood": "cross"}
            self.orders.append(orders := self.crowd[0].step(setup.dt, senses))
            if tick % 2 and (walk := orders.on("movement")):
                self.crowd[0].done(walk)
            yield fc.Snapshot({"x": [0, 0], "y": [0, 0]}, {"score": [0, 0]})


def scripted(*answers):
    class Scripted:
        def __init__(self):
            self.answers = iter(answers)

        def decide(self, senses):
            assert senses.mood == {"cross"}
            return next(self.answers)

    return Scripted


def errands(bot):
    game = Errands()
    fc.play(bot, fc.compile_bot("Hum", game=game), game=game)
    return game


def test_a_class_plays_the_same_matches_as_the_rules_that_it_copies(hill):
    twin, rules = "twin.py:Twin", fc.compile_bot(RULES, game="hill.py")
    for seed in range(4):
        expected = fc.play(rules, "shover", game="hill.py", seed=seed)
        assert expected.teams[0]["score"] > 0
        assert fc.play(twin, "shover", game="hill.py", seed=seed).digest == expected.digest


def test_an_order_whose_target_is_missing_leaves_the_running_order_as_it_was():
    game = errands(scripted(*[()] * 4, "Walk shop pace=2", "Walk thief pace=9"))
    walk = game.orders[-1].on("movement")
    assert (walk.target, walk.arguments, walk.serial) == ("shop", {"pace": 2}, 1)
    assert [reason.line.code for reason in game.crowd[0].explain()] == ["Walk shop"]


def test_a_single_agent_gives_orders_that_follow_their_target_and_end_when_done():
    orders = errands(scripted("Walk shop pace=2 Hum", None, None, "Walk shop", "Walk shop", ())).orders
    assert orders[0].on("movement") == fc.Order("Walk", "shop", (0, 4), 7, {"pace": 2}, "movement", 0, 1)
    assert orders[1].on("movement").position == (1, 4)
    assert [[order.action for order in step.started] for step in orders] == [
        *(["Walk", "Hum"], [], []),
        *(["Walk"], ["Walk"], []),  # an order that is done, and given again, starts again
    ]
    assert [[order.action for order in step.ended] for step in orders] == [
        *([], [], ["Walk"]),
        *(["Hum"], ["Walk"], ["Walk"]),
    ]


def test_its_agent_explains_its_orders_but_cannot_be_saved():
    agent = errands(scripted(*["Walk shop"] * 6)).crowd[0]
    assert list(map(str, agent.explain())) == ["Scripted: Walk shop  [pace = 1]"]
    with pytest.raises(fc.InputError, match="its memory is in its instance"):
        agent.state()


def test_an_exception_names_the_bot_and_its_line_and_not_the_game(hill, run):
    Path("bad.py").write_text("class Bad:\n    def decide(self, senses):\n        return 1 / 0")
    outcome = run("match", "shover", "bad.py", "--game", "hill.py", "--seed", 4)
    assert outcome.status == 2
    assert "bad.py:3: Bad, as bot 3 of team 1 at tick 0 with seed 4, raised ZeroDivisionError" in outcome.err

    findings = fc.tournament(
        "shover", "climber", "bad.py", game="hill.py", pairs=2, forfeit=True, allow_python=True
    )
    assert list(findings.forfeits) == ["Bad"]


def test_a_run_with_one_is_stored_and_replayed(hill, run):
    game = ("--game", "hill.py")
    assert run("compare", "twin.py", "climber", *game, "--pairs", 2, "--out", "run").status == 0
    replay = fc.record_stored("run", 1, python_bots=["twin.py"], game="hill.py")
    assert set(replay.bots) == {"Twin", "climber"}
    assert "Move hill" in str(fc.explain("twin.py", "climber", game="hill.py")[0].reasons[0])


class Careless:
    """It has senses that share their names with methods, and it ignores every exception."""

    vocabulary = fc.Vocabulary({"senses": {"distance": "number", "labels": "fact"}, "actions": {"Run": {}}})

    def play(self, setup):
        for crowd in setup.teams:
            with suppress(Exception):
                crowd.step(setup.dt, {"distance": 3, "labels": False})
        yield fc.Snapshot({"x": [0] * 10, "y": [0] * 10}, {"score": [0, 0]}, "end")


def test_a_games_own_senses_hide_the_methods_of_the_same_name():
    seen = set()
    bot = type("Bot", (), {"decide": lambda self, senses: seen.add((senses.distance, senses.labels))})
    fc.play(bot, bot, game=Careless)
    assert seen == {(3, False)}


def test_a_crash_ends_the_match_even_if_the_game_catches_it():
    bot = type("Bot", (), {"decide": lambda self, senses: 1 / 0})
    with pytest.raises(
        fc.InputError, match="as bot 0 of team 0 at tick 0 with seed 0, raised ZeroDivisionError"
    ):
        fc.play(bot, bot, game=Careless)
