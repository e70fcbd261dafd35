import pytest

from fieldcraft.games.kit.human import HumanInput

from support import grid

RUNNER, STILL = "ELSE Move flagPoint", "ELSE Move currentPoint"


def hold(play, human, ticks, *commands, aim=None):
    for _ in range(ticks):
        human.apply_input(HumanInput(frozenset(commands), aim=aim))
        play.match.advance(1)


def test_a_bot_under_human_control_ignores_its_brain_and_its_allies_do_not(scene):
    play = scene(RUNNER, STILL, team_size=2).put(0, 10, 5).put(1, 10, 20)
    hold(play, play.match.human_controller(0, y_up=False), 20)
    assert play.where(0).x == pytest.approx(10)
    assert play.where(1).x > 14


def test_a_person_walks_as_fast_as_a_bot(scene):
    play = scene(RUNNER, STILL, team_size=2).put(0, 10, 5).put(1, 10, 20.5)
    hold(play, play.match.human_controller(0, y_up=False), 20, "right")
    assert play.where(0).x == pytest.approx(10 + 2 * 3.5 * 0.8)
    assert play.where(0).x == pytest.approx(play.where(1).x, abs=0.05)


@pytest.mark.parametrize("y_up", [False, True])
def test_up_is_up_on_the_screen(scene, y_up):
    play = scene(STILL, STILL).put(0, 10, 20)
    hold(play, play.match.human_controller(0, y_up=y_up), 10, "up")
    assert (play.where(0).y - 20) * (1 if y_up else -1) > 2


def test_a_person_shoots_only_while_firing_and_only_where_they_aim(scene):
    play = scene(STILL, STILL, accuracy=1, range_penalty=0).put(0, 10, 20).put(1, 16, 20)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 10, aim=(16, 20))
    assert human.hud().target == 1
    hold(play, human, 5, aim=(10, 30))
    hold(play, human, 10, "fire", aim=(10, 30))
    assert play.teams[0].shots == 0
    hold(play, human, 50, "fire", aim=(16, 20))
    assert (play.match.result().winner, play.teams[0].shots) == (0, 5)


def test_an_enemy_behind_a_wall_is_neither_shown_nor_shot(scene):
    level = grid("\n".join(["." * 20 + "#" + "." * 19] * 15 + ["." * 40] * 5))
    play = scene(STILL, STILL, level).put(0, 17, 5).put(1, 24, 5)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 10, "fire", aim=(24, 5))
    assert (human.hud().hidden, human.hud().target, play.teams[0].shots) == ((1,), None, 0)
    play.put(1, 19, 5)
    hold(play, human, 4, aim=(24, 5))
    assert human.hud().hidden == ()


def test_a_person_carries_the_flag_home_at_a_carriers_pace(scene):
    play = scene(STILL, STILL).put(0, 50, 20.5, facing=(-1, 0))
    human = play.match.human_controller(0, y_up=False)
    assert human.hud().waypoint == ("Flag", (50, 20.5))
    hold(play, human, 1)
    assert human.hud().waypoint == ("Base", (5.5, 20.5))
    assert "You have the flag" in human.hud().notice
    hold(play, human, 10, "left")
    assert play.where(0).x == pytest.approx(50 - 0.75 * 3.5 * 0.8)
    hold(play, human, 220, "left")
    assert (play.match.result().winner, play.match.result().ending) == (0, "capture")


def test_a_person_who_is_out_watches_an_ally(scene):
    play = scene(STILL, "ELSE Camp currentPoint", team_size=2, damage=1).put(0, 90, 5).put(2, 86, 5)
    human = play.match.human_controller(0, y_up=False)
    assert human.hud().stand_in is None
    hold(play, human, 50)
    assert (human.hud().alive, human.hud().stand_in) == (False, 1)
