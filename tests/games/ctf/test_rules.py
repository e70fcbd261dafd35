"""Scripted scenes, one for each rule of the game."""

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.games.ctf.vocabulary import CAMP, MOVE
from fieldcraft.games.kit.state import NOBODY

STAND, CAMPER = "ELSE Move currentPoint", "ELSE Camp currentPoint"
RUNNER = "IF thisBot is carryingFlag THEN Move myBase\nELSE Move flagPoint"
DEADLY = {"accuracy": 1, "range_penalty": 0, "moving_penalty": 0, "dodging_penalty": 0, "damage": 1}
WEST = (-1, 0)
PLACES = {"bases": ((5.5, 20.5), (94.5, 20.5)), "flag": (50, 35.5)}


def walled():
    cells = np.ones((40, 100), bool)
    cells[10:30, 50] = False
    return fc.Level.from_grid(cells)


def test_carrying_the_flag_home_wins(scene):
    result = scene(RUNNER, STAND).play()
    assert (result.winner, result.ending) == (0, "capture")
    assert [team["morris_score"] for team in result.teams] == [6, 1]


def test_killing_every_enemy_wins(scene):
    result = scene(STAND, CAMPER, **DEADLY).put(0, 40, 10).put(1, 45, 10, WEST).play()
    assert (result.winner, result.ending, result.teams[1]["kills"]) == (1, "wipeout", 1)
    assert [team["morris_score"] for team in result.teams] == [0, 7]


def test_the_time_limit_is_a_draw(scene):
    result = scene(STAND, STAND, duration=3).play()
    assert (result.winner, result.ending, result.ticks, result.bot_ticks) == (None, "time", 30, 60)


def test_two_bots_can_kill_each_other(scene):
    result = scene(CAMPER, CAMPER, **DEADLY).put(0, 40, 10).put(1, 45, 10, WEST).play()
    assert (result.winner, result.ending, result.ticks) == (None, "wipeout", 1)


def test_a_dead_carrier_drops_the_flag_where_it_fell(scene):
    play = scene(RUNNER, CAMPER, team_size=2, weapon_range=5, **DEADLY).put(0, 50, 20.5).put(2, 40, 22)
    while play.bots[0].alive:
        play.play(1)
    assert play.flag.carrier == NOBODY
    assert (play.flag.x, play.flag.y) == (play.bots[0].x, play.bots[0].y)
    assert 36 < play.where(0).x < 46


def test_a_tie_for_the_flag_favours_nobody(scene):
    play, carriers = scene(STAND, STAND), []
    for seed in range(400):
        play.restart(seed).put(0, 49.5, 20.5).put(1, 50.5, 20.5).play(1)
        carriers.append(play.flag.carrier)
    assert set(carriers) == {0, 1}
    assert np.mean(carriers) == pytest.approx(0.5, abs=0.08)


def test_bots_that_meet_head_on_step_round_each_other(scene):
    play = (
        scene("ELSE Move enemyBase", "ELSE Move enemyBase", flag=(50, 5))
        .put(0, 45, 20.5)
        .put(1, 55, 20.5, WEST)
    )
    gaps = []
    for _ in range(50):
        play.play(1)
        gaps.append(play.where(0).distance(play.where(1)))
    assert min(gaps) == pytest.approx(0.9, abs=0.1001)
    assert play.where(0).x > play.where(1).x + 5


def test_a_wall_blocks_sight_and_shots(scene):
    play = scene(CAMPER, CAMPER, walled(), **PLACES, **DEADLY).put(0, 48, 20).put(1, 53, 20, WEST)
    assert play.play(50).teams[0]["shots"] == 0
    assert play.bots[0].nearest_enemy == NOBODY


@pytest.mark.parametrize(
    ("x", "y", "enemy", "is_seen"),
    [
        (55, 10, STAND, True),
        (35, 10, STAND, False),
        (41, 20, STAND, False),
        (62, 10, STAND, False),
        (55, 10, "ELSE Sneak currentPoint", False),
        (48, 10, "ELSE Sneak currentPoint", True),
    ],
)
def test_sight_has_a_range_and_an_angle_and_sneaking_shortens_it(scene, x, y, enemy, is_seen):
    play = scene(STAND, enemy).put(0, 40, 10).put(1, x, y)
    play.play(5)
    assert (play.bots[0].nearest_enemy == 1) == is_seen


def test_an_enemy_body_takes_the_shot_meant_for_another_and_an_ally_in_line_prevents_it(scene):
    play = scene(CAMPER, STAND, team_size=2, **DEADLY).put(0, 40, 10).put(1, 38, 10)
    result = play.put(2, 44, 10).put(3, 48, 10).play(1)
    assert result.teams[0]["shots"] == 1
    assert [me.alive for me in play.bots] == [True, True, False, True]


@pytest.mark.parametrize(("distance", "chance"), [(2, 0.725), (15, 0.2375)])
def test_accuracy_falls_with_range(scene, distance, chance):
    play = scene(CAMPER, STAND, damage=0, reload=0.1, duration=400).put(0, 40, 10).put(1, 40 + distance, 10)
    team = play.play().teams[0]
    assert team["hits"] / team["shots"] == pytest.approx(chance, abs=0.03)


def test_a_shot_is_heard_behind_a_wall(scene):
    listener = "IF enemyBot is shooting THEN Camp currentPoint\nELSE Move currentPoint"
    play = scene(CAMPER, listener, walled(), team_size=2, damage=0, **PLACES)
    play.put(0, 45, 20, WEST).put(2, 40, 20, WEST).put(3, 53, 20).play(1)
    assert play.bots[3].action == MOVE
    play.play(1)
    assert play.bots[3].action == CAMP


def test_costly_ground_slows_a_bot(scene):
    mud = fc.CostRegion(shapely.box(0, 0, 100, 40), 2.0)
    walked = []
    for costs in ((), (mud,)):
        level = fc.Level.from_grid(np.ones((40, 100)), costs=costs)
        play = scene("ELSE Move enemyBase", STAND, level, **PLACES).put(0, 10, 20.5)
        play.play(100)
        walked.append(play.where(0).x - 10)
    assert walked == pytest.approx([28, 14], rel=0.01)


def test_a_fleeing_bot_walks_backwards_and_keeps_shooting(scene):
    play = (
        scene("ELSE Flee myBase", "ELSE Move randomEnemy", damage=0).put(0, 40, 20.5).put(1, 50, 20.5, WEST)
    )
    assert play.play(40).teams[0]["shots"] >= 4
    assert play.where(0).x < 33
    assert play.bots[0].face_x > 0.9


def test_a_camper_finds_an_enemy_behind_it(scene):
    assert scene(CAMPER, STAND, **DEADLY).put(0, 40, 10).put(1, 35, 10).play(30).winner == 0


def test_an_attacker_hunts_down_an_enemy_that_it_cannot_see(scene):
    assert scene("ELSE Attack randomEnemy", STAND, walled(), **PLACES).play().ending == "wipeout"


def test_a_defender_keeps_close_to_its_ally(scene):
    play = scene("IF index == 0 THEN Sneak enemyBase\nELSE Defend nearestAlly", STAND, team_size=2)
    play.play(200)
    assert play.where(0).x > 35
    assert play.where(0).distance(play.where(1)) < 5


def test_a_hidden_flag_is_known_once_it_is_seen(scene):
    play = scene("IF flagPoint is known THEN Camp currentPoint\nELSE Move enemyBase", STAND, flag_known=False)
    play.play(200)
    assert play.where(0).distance(shapely.Point(50, 20.5)) == pytest.approx(26 * 0.8, abs=1)
    assert [team.knows_flag for team in play.teams] == [True, False]


@pytest.mark.parametrize(("triggers", "action"), [("all", CAMP), ("morris", MOVE)])
def test_the_timer_is_not_one_of_morriss_triggers(scene, triggers, action):
    play = scene("IF time > 2 THEN Camp currentPoint\nELSE Move currentPoint", STAND, triggers=triggers)
    play.play(40)
    assert play.bots[0].action == action


def test_a_bot_keeps_its_plan_while_no_rule_holds(scene):
    play = scene("IF time < 1 THEN Move enemyBase", STAND)
    play.play(200)
    assert play.where(0).x > 50
