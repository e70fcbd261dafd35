"""The rules of mode=two_flags. Bots are 0.8 cells across, so the weapon reaches 16 cells and sight 20.8."""

import math
from collections import Counter

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.games.kit.human import HumanInput
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.store.results_csv import read_results_csv

TWO_FLAGS = {"mode": "two_flags"}
STAND = "Camp currentPoint facing=enemyBase"
LOOK_AWAY = "Camp currentPoint facing=myBase"
WALK, RUN = "Attack enemyBase", "Move enemyBase"
FETCH = "IF thisBot is carryingFlag THEN Move myBase\nELSE Move flagPoint"
WEST = (-1, 0)


def divided_hall():
    """100 by 40 cells. A wall along x = 50 has a gap at the bottom."""
    cells = np.ones((40, 100), bool)
    cells[:34, 50] = False
    return fc.Level.from_grid(cells)


DIVIDED = {"level": divided_hall(), "bases": ((5.5, 20.5), (94.5, 20.5)), "flag": (50.5, 37.5)}


@pytest.fixture
def game(scene):
    return lambda first, second, **settings: scene(first, second, **TWO_FLAGS | settings)


def deaths(play, ticks):
    return [team["deaths"] for team in play.play(ticks).teams]


@pytest.mark.parametrize("offset", np.linspace(0, 0.9, 4))  # so that no result rests on the phase of a look
@pytest.mark.parametrize(
    ("winner", "loser"),
    [(STAND, WALK), (STAND, RUN), (WALK, RUN), (RUN, LOOK_AWAY), (WALK, LOOK_AWAY)],
    ids=["standing-walking", "standing-running", "walking-running", "running-away", "walking-away"],
)
def test_who_wins_a_duel_on_either_side(game, winner, loser, offset):
    for bots, expected in (((winner, loser), [0, 1]), ((loser, winner), [1, 0])):
        play = game(*bots).put(0, 35 + offset, 20.5).put(1, 65, 20.5, WEST)
        for index, text in enumerate(bots):
            if text == LOOK_AWAY:
                play.bots[index].face_x *= -1
        assert deaths(play, 140) == expected


def test_two_attackers_beat_one_defender_and_lose_one(game):
    play = game(WALK, STAND, team_size=2).put(0, 35, 19.5).put(1, 35, 21.5).put(2, 65, 20.5, WEST)
    play.put(3, 98, 2)
    assert deaths(play, 140) == [1, 1]


def test_chance_decides_between_equal_stances_and_favours_neither_side(game):
    play = game(WALK, WALK)
    outcomes = Counter(
        tuple(deaths(play.restart(seed).put(0, 35, 20.5).put(1, 65, 20.5, WEST), 140)) for seed in range(300)
    )
    assert set(outcomes) == {(0, 1), (1, 0), (1, 1)}
    assert all(70 < count < 130 for count in outcomes.values())


def test_defenders_who_stand_abreast_spend_their_shots_on_one_attacker(game):
    play = game(WALK, STAND, team_size=2).put(0, 35, 20.5).put(1, 2, 2)
    result = play.put(2, 65, 19.5, WEST).put(3, 65, 21.5, WEST).play(140)
    assert (result.teams[1]["shots"], result.teams[1]["kills"]) == (2, 1)


def test_a_runner_that_meets_an_enemy_is_not_ready_just_because_it_stops(game):
    stopper = f"IF distance(nearestEnemy) < 20 THEN {STAND}\nELSE {RUN}"
    assert deaths(game(stopper, WALK).put(0, 35, 20.5).put(1, 65, 20.5, WEST), 140) == [1, 0]


def test_with_two_hits_to_kill_the_first_only_wounds(game):
    play = game(STAND, "Sneak currentPoint", hits_to_kill=2).put(0, 40, 20.5).put(1, 48, 20.5)
    play.play(20)
    assert play.bots[1].health == 0.5
    assert deaths(play, 30) == [0, 1]


def test_a_capture_scores_and_sends_the_flag_home_and_more_captures_win(game):
    play = game(FETCH, "Sneak point(50, 2)\nWAIT", weapon_range=1, duration=160)
    result = play.play()
    assert ([team["captures"] for team in result.teams], result.winner) == ([2, 0], 0)
    assert (result.ending, result.game_seconds) == ("score", 160)


def test_a_wipeout_wins_nothing_and_the_dead_return_together_at_their_base(game):
    play = game(STAND, RUN, team_size=2, duration=25, wave_period=20)
    play.put(0, 40, 19.5).put(1, 40, 21.5).put(2, 62, 19.5, WEST).put(3, 72, 21.5, WEST)
    assert deaths(play, 200) == [0, 2]
    assert play.teams[1].alive == 0
    assert [event.bot for event in play.match.step().events if event.kind == "spawn"] == [2, 3]
    assert max(math.dist(play.where(index).coords[0], (94.5, 20.5)) for index in (2, 3)) < 3
    result = play.play()
    assert (result.winner, [team for team, _, _ in result.deaths_at]) == (None, [1, 1])


def test_a_dropped_flag_goes_home_after_its_time_and_its_owners_cannot_move_it(game):
    play = game(
        FETCH,
        f"IF myFlag is dropped THEN Move myFlagPoint\nIF time > 4 THEN {LOOK_AWAY}",
        wave_period=99,
        flag_return=10,
    )
    flag = play.put(0, 93, 20.5).put(1, 20, 2).match.world.flags[1]
    play.play(40)
    assert flag.carrier == 0
    play.put(1, 70, 20.5)
    while play.bots[0].alive:
        play.play(1)
    play.play(98)
    assert (flag.carrier, flag.has_moved) == (NOBODY, True)
    assert math.dist((play.bots[1].x, play.bots[1].y), (flag.x, flag.y)) < 1.5
    play.play(3)
    assert (flag.x, flag.y, flag.has_moved) == (flag.home_x, flag.home_y, False)


@pytest.mark.parametrize(("action", "is_heard"), [("Move", True), ("Attack", False), ("Sneak", False)])
def test_only_running_is_heard_and_through_walls(game, action, is_heard):
    play = game("IF noise is known THEN Camp currentPoint facing=noise", f"{action} point(53, 2)", **DIVIDED)
    play.put(0, 48, 10, WEST).put(1, 53, 10).play(12)
    assert (play.bots[0].face_x > 0.5) == is_heard


def test_a_shot_is_heard_with_its_position(game):
    play = game("IF index == 0 THEN Move noise\nELSE Sneak currentPoint", STAND, team_size=2, **DIVIDED)
    play.put(0, 45, 10).put(1, 54, 10).put(2, 60, 10, WEST).put(3, 98, 2).play(24)
    goal = play.arena.baked.grid.to_level(np.array([play.bots[0].goal_x, play.bots[0].goal_y]))
    assert goal == pytest.approx((60, 10))


def test_a_team_shares_what_it_sees_and_knows_nothing_else(game):
    text = """
VAR foe: entity
ALWAYS
  IF nearestEnemy is known THEN SET foe = nearestEnemy
IF foe is known OR randomEnemy is known THEN Sneak currentPoint facing=enemyBase
IF spottedEnemy is known THEN Defend currentPoint facing=enemyBase
ELSE Camp currentPoint facing=enemyBase
"""
    play = game(text, "Sneak currentPoint", team_size=2, sneak_visibility=1, weapon_range=1, **DIVIDED)

    def actions_after(ticks):
        play.play(ticks)
        return {GAMES["ctf"].vocabulary.actions[me.action] for me in play.bots[:2]}

    play.put(0, 10, 10).put(1, 55, 10).put(2, 98, 2).put(3, 98, 38)
    assert actions_after(4) == {"Camp"}
    play.put(2, 65, 10)
    assert actions_after(4) == {"Sneak"}
    play.put(2, 98, 2)
    assert actions_after(4) == {"Defend"}
    assert actions_after(50) == {"Camp"}


def test_a_stolen_flag_is_known_to_be_gone_but_not_where_it_is(game):
    play = game(FETCH, "IF myFlag is carried THEN Sneak myFlagPoint\nELSE WAIT", **DIVIDED)
    play.put(0, 93, 20.5).put(1, 55, 2, WEST).play(30)
    flag, owner = play.match.world.flags[1], play.bots[1]
    assert (flag.carrier, flag.x < flag.home_x - 3) == (0, True)
    assert (owner.goal_x, owner.goal_y) == (flag.home_x, flag.home_y)


def test_a_bot_that_returns_starts_its_plan_again_with_its_variables_its_teams_and_their_roles(game):
    text = """
VAR lives: number
TEAM VAR clock: number
ROLE bait
ALWAYS
  IF index == 1 AND time < 15 THEN SET clock = time
SEQUENCE
  SET lives = lives + 1
  REACTIVE FALLBACK
    IF time > 15 AND lives == 2 AND clock > 14 THEN Defend currentPoint
    AS bait Move enemyBase
    Camp currentPoint
"""
    play = game(text, STAND, team_size=2, wave_period=20)
    play.put(0, 60, 20.5).put(1, 5, 2).play(205)
    assert GAMES["ctf"].vocabulary.actions[play.bots[0].action] == "Defend"


@pytest.mark.parametrize("settings", [TWO_FLAGS, {"triggers": "periodic"}])
def test_a_timer_does_not_make_a_bot_think_more_often(settings):
    source = fc.load_bot("guard").source
    timed = fc.compile_bot(f"VAR t: number\nALWAYS\n  EVERY 0.1s SET t = time\n{source}")
    for seed in range(3):
        digests = {fc.play(bot, "raider", settings=settings, seed=seed).digest for bot in (timed, "guard")}
        assert len(digests) == 1
    assert fc.play(timed, "raider").digest != fc.play("guard", "raider").digest


def test_a_batch_plays_the_same_matches_as_one_by_one():
    game, bots = GAMES["ctf"], [fc.load_bot("sentry"), fc.compile_bot(FETCH)]
    alone = [fc.play(*bots, seed=seed, settings=TWO_FLAGS) for seed in range(4)]
    batch = game.prepare(fc.load_map("lanes"), game.settings(**TWO_FLAGS)).play_batch(bots, range(4))
    for name in ("digest", "teams", "deaths_at"):
        assert [getattr(result, name) for result in batch] == [getattr(result, name) for result in alone]
    assert len({result.digest for result in alone}) == 4


def test_each_teams_lanes_lead_to_the_enemys_flag():
    for lane in ("narrowLane", "wideLane", "sideLane"):
        runner = fc.compile_bot(f"IF thisBot is carryingFlag THEN Move myBase\nELSE Move {lane}")
        result = fc.play(runner, runner, settings=TWO_FLAGS | {"team_size": 1, "weapon_range": 1})
        assert min(team["captures"] for team in result.teams) >= 1


def test_a_word_or_a_setting_of_the_other_mode_is_refused():
    with pytest.raises(fc.InputError, match="uses noise, which exists only with two flags"):
        fc.play(fc.compile_bot("Move noise"), "rusher")
    with pytest.raises(fc.InputError, match="damage would have no effect with mode=two_flags"):
        fc.play("rusher", "rusher", settings=TWO_FLAGS | {"damage": 0.5})
    with pytest.raises(fc.InputError, match="wave_period would have no effect with mode=classic"):
        fc.play("rusher", "rusher", settings={"wave_period": 5})


def test_a_classic_bot_may_use_the_new_words_as_its_own_names():
    text = "VAR noise: point\nLET lead = 2\nSET noise = flagPoint\nIF lead > 1 THEN Attack noise"
    renamed = text.replace("noise", "goal").replace("lead", "two")
    assert len({fc.play(fc.compile_bot(each), "rusher").digest for each in (text, renamed)}) == 1


def test_a_learner_faces_where_its_action_says_and_comes_back_to_life():
    env = envs.ctf_env(
        "rusher", settings=TWO_FLAGS | {"duration": 100, "wave_period": 20, "team_size": 1}, version=2
    )
    features, orders = env.interface.features, env.interface.orders
    env.reset(seed=0)
    lives = []
    while env.agents:
        observations, *_ = env.step({"red_0": orders.index("Move enemyBase")})
        lives.append(observations["red_0"][features.index("alive")])
    assert np.diff(lives).tolist().count(1) >= 1
    assert {"myFlag is carried", "noise is known", "lead"} <= set(features)

    def kills(order):
        interface = envs.Interface(version=2, orders=[order])
        result = fc.play(interface.bot(lambda _: 0), "rusher", settings=TWO_FLAGS | {"team_size": 1})
        return result.teams[0]["kills"]

    assert kills("Camp currentPoint facing=enemyBase") > kills("Camp currentPoint facing=myBase")


def test_a_person_walks_or_runs_and_is_told_when_it_returns(game):
    play = game("WAIT", STAND, wave_period=20).put(0, 30, 20.5).put(1, 65, 20.5, WEST)
    person, steps = play.match.human_controller(0, y_up=False), []
    for held in ({"right", "walk"}, {"right"}):
        person.apply_input(HumanInput(held=frozenset(held)))
        play.play(1)
        steps.append(play.bots[0].step_x)
    assert steps[0] == pytest.approx(0.7 * steps[1])
    play.play(148)
    assert (person.hud().notice, person.hud().facts[0]) == ("You return in 5 s.", ("Captures", "0 to 0"))


def test_the_table_of_a_study_that_sweeps_the_mode_reads_back_with_each_modes_own_figures(tmp_path):
    study = 'bots = ["rusher", "guard"]\npairs = 2\n[sweep]\nmode = ["classic", "two_flags"]\n'
    (tmp_path / "modes.toml").write_text(study)
    fc.run_study(tmp_path / "modes.toml", settings={"duration": 20}, out=tmp_path / "run")
    figures = {
        match.case: set(match.teams[0]) for match in read_results_csv(tmp_path / "run" / "results.csv", 5)
    }
    assert figures["mode=classic"] - figures["mode=two_flags"] == {"morris_score"}
    assert figures["mode=two_flags"] - figures["mode=classic"] == {"captures"}
