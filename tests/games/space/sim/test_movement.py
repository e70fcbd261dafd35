"""Controls, collisions and getting round asteroids."""

import itertools

import numpy as np
import pytest

from fieldcraft.core.tables import table
from fieldcraft.games.space.sim import pathfinding
from fieldcraft.games.space.sim.belt import first_asteroid
from fieldcraft.games.space.sim.state import CEILING, NOTHING, SHIP_RADIUS, Waypoint

ORIGIN = (0, 0, 0)


def velocity(play):
    return [play.tick.states[name][0] for name in ("vx", "vy", "vz")]


@pytest.mark.parametrize(
    ("controls", "wanted"),
    [
        ({"accelerate": 1}, (120, 0, 0)),
        ({"accelerate": 7}, (120, 0, 0)),
        ({"accelerate": -0.5}, (-60, 0, 0)),
        ({"accelerate": 1, "boost": True}, (240, 0, 0)),
        ({"slide": 1}, (0, -72, 0)),
    ],
)
def test_thrust_sets_the_velocity(scene, controls, wanted):
    assert velocity(scene("WAIT", "WAIT", ships=[ORIGIN]).drive(0, **controls).run(1)) == pytest.approx(
        wanted
    )


def test_a_ship_turns_at_its_rate_and_cannot_loop(scene):
    states = scene("Fly 0 right=1", "Fly 0 up=1", ships=[ORIGIN]).run(0.5).tick.states
    assert (states["heading_x"][0], states["heading_y"][0]) == pytest.approx((0.5, -np.sin(np.pi / 3)))
    assert states["heading_z"][1] == pytest.approx(np.sin(np.pi / 3))
    states = scene("Fly 0 up=1", "WAIT").run(5).tick.states
    assert 0 < states["heading_x"][0] < 0.1


def test_lock_on_takes_the_steering_and_leads_a_moving_target(scene):
    play = scene("WAIT", "Fly", ships=[ORIGIN, (-300, 300, 100)]).drive(0, lock=1, steer_right=1).run(1.5)
    play.drive(0, fire=True).run(2).drive(0, fire=False).run(0.5)
    assert play.teams[0].shots == play.teams[0].hits == 10


def test_a_ship_cannot_lock_on_what_it_cannot_see(scene):
    play = scene("WAIT", "WAIT", ships=[ORIGIN, (0, 1001, 0)]).drive(0, lock=1).run()
    assert (play.tick.controls["lock"][0], play.tick.states["heading_x"][0]) == (-1, 1)


@pytest.mark.parametrize(("boost", "damage"), [(False, 0.3), (True, 0.6)])
def test_an_asteroid_hurts_by_the_speed_of_impact(scene, boost, damage):
    play = scene("WAIT", "WAIT", ships=[ORIGIN], asteroids=[(600, 0, 0, 100)]).drive(
        0, accelerate=1, boost=boost
    )
    while play.run().ships[0].shield == 1:
        pass
    assert (play.ships[0].shield, play.place(0)[0]) == pytest.approx((1 - damage, 500 - SHIP_RADIUS))
    assert velocity(play)[0] < 0


def test_ships_that_meet_head_on_suffer_alike_and_do_not_pass_through(scene):
    play = scene("Fly boost=1", "Fly boost=1", ships=[ORIGIN, (800, 0, 0)]).put(1, east=-1)
    while not play.run().happened("death"):
        assert play.place(1)[0] - play.place(0)[0] >= 2 * SHIP_RADIUS - 1e-6
    assert [(event.bot, event.other, event.detail) for event in play.happened("death")] == [
        (0, 1, "collision"),
        (1, 0, "collision"),
    ]
    assert play.teams[0].kills == play.teams[1].kills == 0


def test_the_edge_holds_a_ship_in_and_does_no_harm(scene):
    play = scene("Fly boost=1", "WAIT", ships=[(2500, 0, 0)]).put(0, level=0.8, climb=0.6).run(10)
    assert (*play.place(0), play.ships[0].shield) == pytest.approx((3000, 0, CEILING, 1))


@pytest.mark.parametrize("offset", [0, 40, -90])
@pytest.mark.parametrize("bot", ["fsm", "dragon"])
def test_both_of_the_theses_bots_evade_an_asteroid_and_resume(scene, bot, offset):
    play, lines = (
        scene(bot, "WAIT", ships=[(-2000, 0, 0), (2800, 0, 0)], asteroids=[(-1000, offset, 0, 120)]),
        set(),
    )
    while np.linalg.norm(play.run().place(0)) > 150:
        lines |= {reason.line.code for reason in play.match.explain(0)}
        assert play.tick.game_seconds < 25
    assert "Evade" in lines
    assert play.ships[0].shield == 1


WALL = [(x, y, z, 100) for x, y in ((-1400, 0), (-1000, 170), (-1000, -170), (-600, 0)) for z in (0, 330)]


def test_navigate_gets_through_where_seek_crashes(scene):
    straight, routed = (
        scene(f"{verb} centre", "WAIT", ships=[(-2000, 5, 0)], asteroids=WALL).run(14)
        for verb in ("Seek", "Navigate")
    )
    assert straight.ships[0].shield < 1 or straight.happened("death")
    assert (routed.ships[0].shield, routed.happened("death")) == (1, [])
    assert np.linalg.norm(routed.place(0)) < 150


@pytest.mark.parametrize("seed", range(8))
def test_a_star_finds_the_shortest_route_in_its_graph(scene, seed):
    from scipy.sparse.csgraph import dijkstra

    random = np.random.default_rng(seed)
    asteroids = [(x, *random.uniform(-120, 120, 2), random.uniform(60, 130)) for x in (300, 700, 1100)]
    belt, waypoints = scene("WAIT", "WAIT", asteroids=asteroids).match.world.belt, table(Waypoint, 128)
    count = pathfinding.build_graph(belt, waypoints, (0.0, 0.0, 0.0), (1500.0, 0.0, 0.0), (0.0, -1.0, 0.0))
    first = pathfinding.search(belt, waypoints, count)

    places = np.array([(row.x, row.y, row.z) for row in waypoints[:count]])
    lengths = np.zeros((count, count))
    for a, b in itertools.permutations(range(count), 2):
        if (
            first_asteroid(belt, tuple(places[a]), tuple(places[b] - places[a]), pathfinding.CLEARANCE)[0]
            == NOTHING
        ):
            lengths[a, b] = np.linalg.norm(places[b] - places[a])
    assert waypoints[1].cost == pytest.approx(dijkstra(lengths, indices=0)[1])
    assert waypoints[1].cost == pytest.approx(lengths[0, first] + dijkstra(lengths, indices=first)[1])
