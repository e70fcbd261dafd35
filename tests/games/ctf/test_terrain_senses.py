import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.sim.state import NOWHERE
from fieldcraft.games.ctf.vocabulary import CAMP
from fieldcraft.maps.standard_kinds import STANDARD_KINDS

from support import real_file, tiled, two_rooms

STAND = "ELSE Move currentPoint"
ROOMS = tiled(two_rooms(door=4) | shapely.box(19, 0, 23, 2) | shapely.box(8, 20, 10, 40))
PLACES = {"bases": ((3, 3), (39, 17)), "flag": (30, 3)}


@pytest.mark.parametrize(
    ("condition", "holds_at", "fails_at"),
    [
        ("width is narrow", (9, 30), (10, 10)),
        ("width > 15 AND width < 26", (32, 10), (9, 30)),
        ("atChokepoint", (21, 10), (10, 10)),
        ("inDeadEnd", (9, 35), (21, 10)),
        ("exposure < 0.2", (9, 38), (10, 10)),
        ("traffic > 0.3", (21, 10), (9, 38)),
    ],
)
def test_a_terrain_sense_follows_the_ground(scene, condition, holds_at, fails_at):
    play = scene(f"IF {condition} THEN Camp currentPoint\n{STAND}", STAND, ROOMS, team_size=2, **PLACES)
    play.put(0, *holds_at).put(1, *fails_at).play(1)
    assert [play.bots[index].action == CAMP for index in (0, 1)] == [True, False]


@pytest.mark.parametrize(("target", "places"), [("nearestChoke", [10, 10, 10]), ("freeChoke", [10, 1, 16])])
def test_allies_share_the_nearest_spot_or_take_one_each(scene, target, places):
    play = scene(f"ELSE Move {target}", STAND, ROOMS, team_size=3, **PLACES)
    play.put(0, 14, 12).put(1, 14, 14).put(2, 14, 16).play(150)
    assert [play.where(index).y for index in range(3)] == pytest.approx(places, abs=2.5)


@pytest.mark.parametrize(("target", "share"), [("nearestCover", 0.8), ("ambushPoint", 0.9)])
def test_cover_is_less_exposed_than_where_the_bot_came_from(scene, target, share):
    play = scene(f"ELSE Move {target}", STAND, ROOMS, **PLACES).put(0, 10, 16)
    play.play(150)
    terrain = fc.analyze(ROOMS)
    assert terrain.exposure(play.where(0).coords[0]) < share * terrain.exposure((10, 16))


def test_a_rule_aimed_at_a_spot_that_the_level_lacks_does_not_fire(scene):
    play = scene("IF time >= 0 THEN Move nearestChoke\nELSE Camp currentPoint", STAND)
    play.play(1)
    assert (play.bots[0].action, play.bots[0].spot) == (CAMP, NOWHERE)


@pytest.mark.parametrize(
    ("lane", "y"), [("narrowLane", 5), ("flagPoint", 20), ("wideLane", 48), ("sideLane", 44)]
)
def test_each_lane_leads_to_the_flag_its_own_way(scene, lane, y):
    play = scene(f"ELSE Move {lane}", STAND, fc.load_map("lanes"))
    while play.where(0).x < 28:
        play.play(1)
    assert play.where(0).y == pytest.approx(y, abs=5)
    play.play(400)
    assert play.flag.carrier == 0


@pytest.mark.parametrize(
    "name", ["lanes", "marsh", *(f"{kind}:4" for kind in STANDARD_KINDS), "den520d.map", "lak303d.map"]
)
def test_routes_to_anywhere_average_within_a_tenth_of_the_shortest(scene, name):
    level = fc.load_map(real_file(f"movingai/{name}") if name.endswith(".map") else name)
    play = scene("ELSE Move randomPoint", STAND, level, bot_size=None, duration=2000)
    grid, ratios = play.arena.baked.grid, []
    terrain = fc.analyze(level, radius=0.39 * grid.cell_size)
    for seed in range(12):
        play.restart(seed).play(1)
        me, bots = play.bots[0], columns(play.bots)
        start, goal, walked = *grid.to_level(np.array([(me.x, me.y), (me.goal_x, me.goal_y)])), 0.0
        while not me.arrived and play.match.advance(1):
            walked += np.hypot(bots["step_x"][0], bots["step_y"][0]) * grid.cell_size / me.pace
        assert me.arrived
        if np.array_equal(goal, grid.to_level(np.array([me.goal_x, me.goal_y]))):  # it may change its mind
            ratios.append(walked / terrain.path(start, goal, snap=True).cost)
    assert len(ratios) > 6
    assert np.mean(ratios) < 1.1
