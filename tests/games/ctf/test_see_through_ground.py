"""Ground that blocks walking but not sight: `LevelTables.sight` is open there, and `walls` is not."""

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.games.ctf.recording import CtfRecorder
from fieldcraft.games.kit.recording import RecordOptions
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.nav_grid import wall_distances

STAND, CAMPER = "ELSE Move currentPoint", "ELSE Camp currentPoint"


def divided():
    cells = np.ones((40, 100), bool)
    cells[10:30, 50] = False
    return fc.Level.from_grid(cells)


@pytest.fixture
def across(scene):
    """A scene on a level with a strip at x = 50 that nobody can walk on."""

    def make(first, second, is_water, flag=(50, 35.5), **settings):
        play = scene(first, second, divided(), bases=((5.5, 20.5), (94.5, 20.5)), flag=flag, **settings)
        if is_water:
            sight = play.match.world.level.sight
            is_clear = sight > 0
            is_clear[5:-5, 5:-5] = True
            sight[:] = wall_distances(is_clear)
        return play

    return make


@pytest.mark.parametrize("is_water", [False, True])
def test_a_bot_sees_and_shoots_across_water_but_not_a_wall(across, is_water):
    play = across(CAMPER, STAND, is_water).put(0, 47, 20).put(1, 54, 20)
    assert (play.play(1).teams[0]["shots"] == 1) == is_water


@pytest.mark.parametrize("is_water", [False, True])
def test_a_bot_sees_an_ally_and_the_flag_across_water_but_not_a_wall(across, is_water):
    bot = "IF alliesInView > 0 THEN Camp currentPoint\nELSE Move currentPoint"
    play = across(bot, STAND, is_water, flag=(55, 22), team_size=2, flag_known=False)
    result = play.put(0, 47, 20).put(1, 58, 20).play(1)
    assert (result.fired[0][0] == 1, play.teams[0].knows_flag) == (is_water, is_water)


@pytest.mark.parametrize("is_water", [False, True])
def test_a_person_aims_across_water_but_not_a_wall(across, is_water):
    play = across(STAND, STAND, is_water).put(0, 47, 20).put(1, 54, 20)
    assert (play.match.human_controller(0, y_up=False).hud().target == 1) == is_water


def test_a_bot_does_not_arrive_across_water(across):
    play = across("ELSE Defend flagPoint", STAND, True, flag=(51.5, 20.5)).put(0, 49.5, 20.5)
    play.play(1)
    assert not play.bots[0].arrived
    assert play.flag.carrier == NOBODY


def test_the_view_cones_of_a_replay_cross_water(across):
    play = across(STAND, STAND, True)
    world = play.match.world
    recorder = CtfRecorder(world, None, play.arena.baked.grid, RecordOptions(level=divided(), is_live=True))
    is_clear = recorder.static_data().sheets["clear"].columns["value"]
    assert np.count_nonzero(is_clear) == np.count_nonzero(world.level.walls) + 20
