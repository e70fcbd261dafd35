"""Senses that count or watch other bots, in scenes whose answers are known."""

import pytest
import shapely

from fieldcraft.games.ctf.sim import combat

from support import tiled

# A hall with a wall across the middle of its upper half.
WALLED = tiled(shapely.box(0, 0, 100, 40) - shapely.box(48, 0, 50, 15))
PLACES = {"bases": ((5.5, 30.5), (94.5, 30.5)), "flag": (50.0, 30.5)}
WEST = (-1, 0)


def watcher(condition):
    """A bot that stands still and never shoots. Its explanation shows the senses in `condition`."""
    return f"IF {condition} THEN Move currentPoint"


def reading(play, index, name):
    [reason] = play.match.explain(index)
    return reason.values[name]


def test_allies_in_view_are_those_ahead_within_sight_and_not_behind_a_wall(scene):
    play = scene(watcher("alliesInView >= 0"), "WAIT", WALLED, team_size=6, **PLACES)
    play.put(0, 40, 10)
    play.put(1, 45, 10).put(2, 46, 20)  # in view
    play.put(3, 35, 10).put(4, 55, 10).put(5, 58, 38)  # behind it, behind the wall, and too far
    play.play(1)
    assert reading(play, 0, "alliesInView") == 2
    assert reading(play, 5, "alliesInView") == 0


def test_enemies_in_view_are_those_ahead_within_sight_and_not_behind_a_wall(scene):
    play = scene(watcher("enemiesInView >= 0"), "WAIT", WALLED, team_size=5, **PLACES)
    play.put(0, 40, 10)
    play.put(5, 45, 10).put(6, 46, 20).put(7, 35, 10).put(8, 55, 10).put(9, 58, 38)
    play.play(1)
    assert [reading(play, index, "enemiesInView") for index in (0, 1)] == [2, 0]


def test_enemies_alive_counts_unseen_enemies_and_falls_with_each_death(scene):
    play = scene(watcher("enemiesAlive >= 0 AND alliesAlive >= 0"), "WAIT", team_size=3)
    play.play(1)
    assert (reading(play, 0, "enemiesAlive"), reading(play, 0, "alliesAlive")) == (3, 2)
    play.bots[4].pending_damage = 1.0
    combat.apply_damage(play.match.world)
    play.play(2)
    assert (reading(play, 0, "enemiesAlive"), reading(play, 0, "alliesAlive")) == (2, 2)


@pytest.mark.parametrize(("facing", "label"), [((1, 0), "visible"), (WEST, "notVisible")])
def test_the_flag_bot_is_visible_to_itself_and_to_those_who_face_it(scene, facing, label):
    bot = watcher("flagBot is visible OR true")
    play = scene(bot, bot).put(0, 40, 20.5, facing).put(1, 52, 20.5, WEST)
    play.play(1)
    assert [reading(play, index, "flagBot") for index in (0, 1)] == ["notVisible"] * 2  # nobody has the flag
    play.put(1, 50, 20.5).play(2)
    assert play.flag.carrier == 1
    assert [reading(play, index, "flagBot") for index in (0, 1)] == [label, "visible"]
