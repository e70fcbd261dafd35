"""Every style of brain, and Python, in the game."""

import pytest

import fieldcraft as fc
from fieldcraft.games.ctf.vocabulary import CAMP, MOVE

STAND = "ELSE Move currentPoint"
STRATEGY = [
    ("thisBot is carryingFlag", "Move myBase"),
    ("health < 0.3 AND chance(0.5)", "Flee freeCover"),
    ("teamWithFlag is otherTeam", "Attack flagCarrier"),
    ("width is narrow AND enemyBot is shooting", "Camp currentPoint"),
    ("index == 0", "Attack randomEnemy"),
    ("index == 1", "Sneak randomPoint"),
    ("index == 2", "Attack nearestEnemy"),
    ("true", "Defend flagCarrier"),
    ("true", "Attack flagPoint"),
]


@pytest.mark.parametrize("triggers", ["all", "morris"])
def test_rules_and_a_reactive_tree_play_identical_matches(triggers):
    rules = "\n".join(f"IF {test} THEN {order}" for test, order in STRATEGY)
    tree = "REACTIVE FALLBACK" + "".join(
        f"\n REACTIVE SEQUENCE\n  CHECK {test}\n  {order}" for test, order in STRATEGY
    )
    terms, fired = {"generate": 4, "pairs": 10, "settings": {"triggers": triggers}}, []
    for opponent in ("rusher", "wanderer"):
        one, other = (fc.compare(fc.compile_bot(text), opponent, **terms) for text in (rules, tree))
        assert one.digest == other.digest
        fired.append(one.fired[0])
    assert all(map(any, zip(*fired, strict=True)))  # every rule had its turn


@pytest.mark.parametrize("name", ["sentry", "raider", "opportunist"])
def test_the_bot_in_each_style_beats_the_wanderer(name):
    assert fc.compare(name, "wanderer", generate=8, pairs=10).verdict == "a"


@pytest.mark.parametrize(("family", "least"), [("standard", 0.85), ("varied", 0.75)])
def test_the_veteran_outclasses_the_tactician(family, least):
    assert fc.compare("veteran", "tactician", generate=12, family=family, pairs=10).score >= least


@pytest.mark.parametrize("triggers", ["all", "morris"])
def test_a_sequence_moves_on_at_arrival_and_a_wait_ends_on_time(scene, triggers):
    play = scene(
        "VAR start: point\nSET start = self\nMove myBase\nWAIT 0.5s\nMove start\nCamp self",
        STAND,
        triggers=triggers,
    )
    play.put(0, 15, 20.5, (-1, 0))
    xs = [play.play(1) and play.where(0).x for _ in range(100)]
    assert xs.count(min(xs)) == pytest.approx(7, abs=1)
    assert (min(xs), xs[-1], play.bots[0].action) == (
        pytest.approx(5.5, abs=0.5),
        pytest.approx(15, abs=0.5),
        CAMP,
    )


def test_a_message_is_heard_in_the_next_tick(scene):
    text = """
        MESSAGE here
        IF index == 0 THEN EVERY 99s SAY here
        IF here is known THEN Move here.sender
        ELSE Camp self
        """
    play = scene(text, STAND, team_size=2).put(0, 30, 10)
    assert [play.play(1) and play.bots[1].action for _ in range(2)] == [CAMP, MOVE]
    play.play(150)
    assert play.where(1).distance(play.where(0)) < 2


def test_a_rank_passes_on_when_its_holder_dies(scene):
    text = "IF rank(distance(enemyBase)) == 0 THEN Camp self\nELSE Move self"
    play = scene(text, "ELSE Camp self", team_size=2, damage=1).put(0, 10, 5).put(1, 85, 20, (-1, 0))
    play.play(1)
    assert [play.bots[index].action for index in (0, 1)] == [MOVE, CAMP]
    while play.bots[1].alive:
        play.play(1)
    play.play(1)
    assert play.bots[0].action == CAMP


class Runner:
    def decide(self, senses):
        if "carryingFlag" in senses.thisBot:
            return "Move myBase"
        if (
            senses.nearestEnemy
            and senses.distance("nearestEnemy") < 9
            and "narrow" not in senses.labels("width")
        ):
            return "Attack", "nearestEnemy"
        return ("Defend", "flagCarrier") if senses.flagCarrier else ("Move", "flagPoint")


def test_a_python_bot_plays_as_the_same_rules_do():
    rules = fc.compile_bot(
        """
        IF thisBot is carryingFlag THEN Move myBase
        IF distance(nearestEnemy) < 9 AND width is not narrow THEN Attack nearestEnemy
        IF true THEN Defend flagCarrier
        IF randomEnemy == randomAlly THEN WAIT  # never; but as in Python, both are drawn
        ELSE Move flagPoint
        """
    )
    assert fc.compare(Runner, "rusher", pairs=5).digest == fc.compare(rules, "rusher", pairs=5).digest


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            "1 / (senses.time < 2) and None",
            r"my\.py:4: Mine, as bot 5 of team 1 at tick 20 with seed 7, raised ZeroDivisionError",
        ),
        ("senses.helth", "Did you mean 'health'"),
        ("senses.width", "says that it is not aware"),
        ("'Mov', 'myBase'", "Did you mean 'Move myBase'"),
        ("5", "must return an action and a target"),
        ("__import__('sys').exit()", "SystemExit"),
        ("(", r"my\.py:4: Running it raised SyntaxError"),
    ],
)
def test_a_fault_in_a_python_bot_names_the_bot_the_tick_and_the_seed(tmp_path, body, cause):
    (tmp_path / "my.py").write_text(
        f"class Mine:\n    aware = False\n    def decide(self, senses):\n        return {body}\n"
    )
    with pytest.raises(fc.InputError, match=cause):
        fc.play("rusher", f"{tmp_path / 'my.py'}:Mine", seed=7)
