import numpy as np
import pytest

from fieldcraft.core.tables import columns
from fieldcraft.games.kit.human import HumanInput
from fieldcraft.games.space.vocabulary import LAYOUT


def hold(play, human, ticks, *commands, aim=None):
    for tick in range(ticks):
        human.apply_input(HumanInput(frozenset(commands), frozenset(commands if tick == 0 else ()), aim))
        play.run()


def gauges(human):
    return {gauge.label: gauge.value for gauge in human.hud().gauges}


@pytest.mark.parametrize(
    ("commands", "velocity"),
    [
        ((), (0, 0)),
        (("forward",), (120, 0)),
        (("back",), (-120, 0)),
        (("forward", "boost"), (240, 0)),
        (("left",), (0, 72)),
        (("right",), (0, -72)),
    ],
)
def test_the_keys_fly_the_ship_and_its_brain_does_not(scene, commands, velocity):
    play = scene("dragon", "WAIT", ships=[(0, 0, 0)])
    hold(play, play.match.human_controller(0, y_up=False), 10, *commands)
    assert (play.ships[0].vx, play.ships[0].vy) == pytest.approx(velocity)


def test_the_stick_turns_the_nose_its_way_and_has_a_dead_zone(scene):
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0)])
    human, me = play.match.human_controller(0, y_up=False), play.ships[0]
    hold(play, human, 3, aim=(0.02, -0.02))
    assert (me.north, me.climb) == (0, 0)
    hold(play, human, 3, aim=(5, 0.5))
    assert np.degrees(np.arctan2(me.north, me.east)) == pytest.approx(-36)
    assert me.climb > 0


def test_firing_spends_the_energy_that_the_hud_shows(scene):
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0)])
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 10, "fire")
    assert gauges(human) == pytest.approx({"Health": 1, "Energy": 1 - 5 * 0.04})


def test_the_lock_key_takes_the_enemy_most_nearly_ahead_and_then_lets_go(scene):
    ships = [(0, 0, 0), (300, 0, 0), (0, 200, 0), (400, 200, 0)]
    play = scene("WAIT", "WAIT", ships=ships, team_size=2)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 10, "lock", aim=(1, 0))
    assert human.hud().target == 3
    assert play.ships[0].north / play.ships[0].east == pytest.approx(0.5)
    hold(play, human, 1, "lock")
    assert human.hud().target is None


def test_a_lock_ends_with_its_targets_life(scene):
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0), (200, 0, 0)], damage=1, spawn_radius=400)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 1, "lock")
    hold(play, human, 1, "fire")
    hold(play, human, 5)
    assert (play.teams[0].kills, human.hud().target, human.hud().hidden) == (1, None, ())


def test_an_enemy_beyond_vision_is_neither_shown_nor_locked_on(scene):
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0), (1500, 0, 0)])
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 2, "lock")
    assert (human.hud().target, human.hud().hidden) == (None, (1,))


def test_upgrades_show_from_the_next_ship_on(scene):
    points = [(900, 0, 0), (0, 900, 0)]
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0)], points=points).give(points[0], 0).give(points[1], 0)
    human = play.match.human_controller(0, y_up=False)
    assert {("Upgrades", "+0%"), ("Points held", "2 of 2")} <= {*human.hud().facts}
    hold(play.put(0, alive=False), human, 2)
    assert ("Upgrades", "+10%") in human.hud().facts


def test_an_enemy_that_the_peer_never_heard_of_is_not_shown_counted_or_pointed_to(scene):
    play = scene("WAIT", "Fire", ships=[(0, 0, 0), (300, 0, 0)], overlay="psense", packet_loss=1)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 20)
    human.apply_input(HumanInput(pressed=frozenset({"lock"})))
    hud = human.hud()
    assert (hud.hidden, hud.target, dict(hud.facts)["Enemies near"]) == ((1,), None, "0")
    assert hud.pointers == ()
    assert len(hud.hidden_bullets) == play.match.world.status.progress[0].bullets > 0


def test_an_enemy_is_shown_where_a_bot_in_the_same_seat_senses_it(scene):
    play = scene(
        "WAIT", "Fly", ships=[(0, 0, 0), (-500, 300, 0)], overlay="psense", link="lan", round_trip=800
    )
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 80)
    hud, true_x = human.hud(), play.place(1)[0]
    hold(play, human, 1)
    sensed_x = play.match.world.pool.values[0, LAYOUT.slot("nearestEnemy")]
    assert hud.beliefs[1]["x"] == pytest.approx(sensed_x)
    assert true_x - sensed_x > 30


def test_pointers_give_the_nearest_enemies_in_vision_and_else_a_point_to_take(scene):
    ships = [(0, 0, 0), (100, 0, 0), (0, 2500, 0), (0, -700, 0), (-300, 0, 0), (1500, 0, 0)]
    play = scene("WAIT", "WAIT", ships=ships, points=[(0, 900, 0)], team_size=3)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 1)
    assert (human.hud().pointers, human.hud().waypoint) == ((("300 m", 4), ("700 m", 3)), None)
    hold(play.put(3, (0, -2000, 0)).put(4, (-2000, 0, 0)), human, 1)
    assert (human.hud().pointers, human.hud().waypoint) == ((), ("Point", (0, 900, 0)))


@pytest.mark.parametrize(
    ("settings", "first_fact"),
    [
        ({}, ("Kills", "3 to 1")),
        ({"death_penalty": 0.5}, ("Score", "2 to -0.5")),
        ({"victory": "points"}, ("Point-seconds", "2 to 1")),
        ({"victory": "knockout"}, ("Points held", "2 to 1")),
    ],
)
def test_the_first_fact_is_what_decides_the_match(scene, settings, first_fact):
    points = [(900, 0, 0), (0, 900, 0), (-900, 0, 0)]
    play = scene("WAIT", "WAIT", ships=[(0, 0, 0)], points=points, **settings)
    columns(play.teams)["points"] = 0  # in a knockout, each team begins with one
    play.give(points[0], 0).give(points[1], 0).give(points[2], 1)
    columns(play.teams)["kills"], columns(play.teams)["deaths"] = (3, 1), (2, 3)
    human = play.match.human_controller(0, y_up=False)
    hold(play, human, 10)
    assert human.hud().facts[0] == first_fact
