from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES

SHORT = {"duration": 30, "team_size": 2}


def test_admiral_beats_dragon_with_all_of_its_messages_in_use():
    admiral, result = fc.load_bot("admiral"), fc.compare("admiral", "dragon", pairs=10, seed=41)
    assert result.verdict == "a"
    heeded = [
        count
        for line, count in zip(admiral.lines, result.fired[0], strict=True)
        if any(word in line.code for word in ("claim", "outpost", "ordered"))
    ]
    assert len(heeded) == 6
    assert all(heeded)


@pytest.mark.parametrize("path", GAMES["space"].starters.values(), ids=lambda path: path.stem)
def test_each_starter_is_clean_and_fights(path):
    bot = fc.load_bot(path)
    assert bot.warnings == ()
    assert fc.play(bot, "fsm", settings={"duration": 60}).teams[0]["kills"] > 0


def test_a_python_bot_plays_just_as_the_same_rules_do():
    rules = """GAME space
ALWAYS
  IF enemyAhead THEN Fire
IF collisionAhead THEN Evade
IF nearestEnemy is known THEN Pursue nearestEnemy boost=(IF distance(nearestEnemy) > range THEN 1 ELSE 0)
IF freePoint is known THEN Seek freePoint
ELSE Seek centre"""
    in_python, in_rules = (
        fc.play(bot, "dragon", settings=SHORT)
        for bot in (GAMES["space"].starters["python"], fc.compile_bot(rules))
    )
    assert in_python.digest == in_rules.digest
    assert in_python.costs[0].seconds_per_step > in_python.costs[1].seconds_per_step > 0


def answering(*answers):
    script = iter(answers)

    class Scripted:
        game = "space"

        def decide(self, senses):
            return next(script)

    return Scripted


def test_a_python_bot_can_set_keep_and_stop_each_channel(scene):
    play = scene(
        answering(("Fly", {"accelerate": 0.5}, "Fire"), None, "Fly accelerate=-1", "Fire", ()), "WAIT"
    )
    controls = [play.run().tick.controls for _ in range(5)]
    assert [(tick["accelerate"][0], tick["fire"][0]) for tick in controls] == [
        (0.5, True),
        (0.5, True),
        (-1, False),
        (0, True),
        (0, False),
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("Evade Seek centre", "one action can run on each channel"),
        ("Seek centre bost=0", "no argument 'bost'. Did you mean 'boost'"),
        ("Fly up=nan", "finite number"),
        ("Seek", "no order 'Seek'"),
        (("Fly", {"up": "yes"}), "must return an action"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(scene, answer, cause):
    with pytest.raises(fc.InputError, match=cause):
        scene(answering(answer), "WAIT").run()


def test_each_brain_reports_its_cost_and_teams_that_share_one_count_their_own_lines():
    result = fc.play("dragon", "fsm", "dragon", settings=SHORT)
    dragon, fsm, twin = result.costs
    assert dragon.steps == fsm.steps == 600
    assert dragon.bytes_per_bot == twin.bytes_per_bot > fsm.bytes_per_bot > 0
    assert result.fired[0] != result.fired[2]


def test_squadron_loses_without_its_messages():
    source = (Path(fc.__file__).parent / "games/space/bots/squadron.bot").read_text()
    silent = fc.compile_bot("\n".join(line for line in source.split("\n") if "SAY" not in line))
    assert fc.compare("squadron", silent, pairs=10, seed=41).verdict == "a"


def test_the_mean_lifetime_is_over_all_lives_and_so_within_the_match():
    idler = fc.compile_bot("WAIT", game="space")
    assert fc.play(idler, idler, settings={"duration": 10}).teams[0]["mean_lifetime"] == 10
    team = fc.play("fsm", "fsm", settings={"duration": 60}).teams[0]
    assert team["mean_lifetime"] == pytest.approx(5 * 60 / (5 + team["deaths"]), abs=0.1)
