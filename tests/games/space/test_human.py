import numpy as np
import pytest

from fieldcraft.games.kit.human import HumanInput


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
