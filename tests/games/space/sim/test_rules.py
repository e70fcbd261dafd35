"""Weapons, landmarks, respawning and the ways to win."""

import numpy as np
import pytest

import fieldcraft as fc

ORIGIN, AHEAD, AWAY = (0, 0, 0), (300, 0, 0), (-2800, 0, 0)


def test_a_shot_costs_energy_which_returns_only_while_neither_firing_nor_boosting(scene):
    play = scene("WAIT", "WAIT", ships=[ORIGIN])
    energies = [
        play.drive(0, fire=fire, boost=boost).run(1).ships[0].energy
        for fire, boost in ((True, False), (True, False), (False, True), (False, False))
    ]
    assert energies == pytest.approx([0.8, 0.6, 0.6, 0.8])


@pytest.mark.parametrize(("gap", "hits"), [(514, 1), (516, 0)])
def test_a_bullet_takes_time_and_has_a_range(scene, gap, hits):
    play = scene("Fire", "WAIT", ships=[ORIGIN, (gap, 0, 0)], reload=60)
    assert (play.run(0.4).teams[0].hits, play.run(1).teams[0].hits) == (0, hits)


@pytest.mark.parametrize("speed", [1000, 7777, 100_000])
def test_no_bullet_is_too_fast_for_a_ship_or_an_asteroid(scene, speed):
    for gap in (40, 133, 271, 499):
        play = scene("Fire", "WAIT", ships=[ORIGIN, (gap, 14, 0)], bullet_speed=speed, reload=60).run(1)
        assert play.teams[0].hits == 1
    play = scene("Fire", "WAIT", ships=[ORIGIN, AHEAD], asteroids=[(150, 29, 0, 30)], bullet_speed=speed).run(
        1
    )
    assert (play.teams[0].shots, play.teams[0].hits) == (5, 0)


def test_a_bullet_hits_a_ship_that_crosses_its_path_between_two_ticks(scene):
    play = scene("Fire", "Fly boost=1", ships=[ORIGIN, (50, -37.5, 0)], reload=60, speed=250, boost=3)
    assert play.put(1, east=0, north=1, vy=750).run().teams[0].hits == 1
    assert play.place(1)[1] == pytest.approx(37.5)


def test_killing_an_ally_is_a_death_but_no_kill(scene):
    play = scene(
        "IF seat == 0 THEN Fire", "WAIT", ships=[ORIGIN, AHEAD, (400, 0, 0)], team_size=2, damage=1, reload=60
    )
    assert play.run(1).happened("death") == [fc.Event("death", 1, 0, "friendly_fire")]
    team = play.match.result().teams[0]
    assert (team["kills"], team["hits"], team["deaths"], team["deaths_by_friendly_fire"]) == (0, 0, 1, 1)


def test_two_ships_can_kill_each_other(scene):
    play = scene("Fire", "Fire", ships=[ORIGIN, AHEAD], damage=1, reload=60).put(1, east=-1).run(1)
    assert play.teams[0].kills == play.teams[1].kills == 1


def test_a_shared_kill_goes_to_either_by_the_seed(scene):
    def killer(seed):
        play = scene(
            "Fire", "WAIT", "Fire", ships=[ORIGIN, AHEAD, (600, 0, 0)], damage=0.5, reload=60, seed=seed
        )
        return play.put(2, east=-1).run(0.3).happened("death")[0].other

    assert 70 < [killer(seed) for seed in range(200)].count(0) < 130


def test_a_new_ship_is_safe_for_two_seconds(scene):
    play = scene("Fire", "WAIT", ships=[ORIGIN, AHEAD], invulnerability=2)
    assert (play.run(2).ships[1].shield, play.run(1).ships[1].shield) == pytest.approx((1, 0.9))


def test_a_generator_repairs_only_a_near_ship_that_is_not_under_fire(scene):
    play = scene("WAIT", "WAIT", "WAIT", ships=[ORIGIN, AHEAD, (0, 151, 0)], generators=[(0, 0, 0)])
    play.put(0, shield=0.5).put(2, shield=0.5).run(1)
    assert (play.ships[0].shield, play.ships[2].shield) == pytest.approx((0.75, 0.5))
    shield = play.drive(1, east=-1, fire=True).run(0.3).ships[0].shield
    assert play.run(1).ships[0].shield == pytest.approx(shield - 0.1)


def test_a_point_goes_to_a_team_that_is_alone_there_for_five_seconds(scene):
    play = scene("WAIT", "WAIT", ships=[(100, 0, 0), AWAY], points=[ORIGIN])
    assert play.run(3).put(1, (-100, 0, 0)).run(10).teams[0].points == 0
    assert (play.put(1, AWAY).run(1.9).teams[0].points, play.run().teams[0].points) == (0, 1)
    play.put(0, AWAY).put(1, ORIGIN).run(5)
    assert [team.points for team in play.teams] == [0, 1]
    assert [event.bot for event in play.happened("capture")] == [0, 1]


def test_a_ship_learns_who_holds_a_point_only_by_seeing_it(scene):
    play = scene("IF enemyPoint is known THEN Fire\nELSE WAIT", "WAIT", ships=[(1100, 0, 0)], points=[ORIGIN])
    play.give(ORIGIN, 1)
    knows = [play.put(0, (x, 0, 0)).run(1).tick.controls["fire"][0] for x in (1100, 900, 2000)]
    assert knows == [False, True, True]


POINTS = [(x, 2000, 0) for x in (-1500, -500, 500, 1500)]


@pytest.mark.parametrize(("upgrades", "full", "speed"), [(True, 1.15, 123.6), (False, 1, 120)])
def test_points_improve_a_ship_from_its_next_respawn(scene, upgrades, full, speed):
    play = scene("WAIT", "WAIT", points=POINTS, upgrades=upgrades)
    for point in POINTS[:3]:
        play.give(point, 0)
    assert play.run().ships[0].full_shield == 1
    ship = play.put(0, shield=0).run().ships[0]
    assert (ship.life, ship.shield, ship.energy, ship.speed) == pytest.approx((2, full, full, speed))


def respawns(play):
    return np.array([play.put(0, shield=0).run().place(0) for _ in range(30)])


def test_each_respawn_rule_puts_a_ship_where_it_says(scene):
    def gaps(middle, **settings):
        play = scene("WAIT", "WAIT", **settings)
        base = play.teams[0].x, play.teams[0].y
        return np.hypot(*(respawns(play)[:, :2] - (middle or base)).T)

    assert gaps((0, 0)).max() <= 1250 < 2000 < gaps((0, 0), respawn="scattered").max()
    assert gaps(None, respawn="base").max() <= 150
    assert gaps(None, respawn="point").max() <= 150


def test_a_ship_respawns_only_at_a_held_point_that_is_not_under_attack(scene):
    play = scene("WAIT", "WAIT", ships=[ORIGIN, (-1500, 1600, 0)], points=POINTS, respawn="point")
    play.give(POINTS[0], 0).give(POINTS[2], 0).give(POINTS[3], 1)
    assert np.hypot(*(respawns(play) - POINTS[2])[:, :2].T).max() <= 150


def test_a_delay_keeps_a_dead_ship_out(scene):
    play = scene("WAIT", "WAIT", respawn_delay=1).put(0, shield=0)
    assert [play.run().tick.states["alive"][0] for _ in range(11)] == [False] * 10 + [True]


def test_ships_can_join_one_by_one_and_the_teams_take_turns():
    ticks = list(fc.simulate(["fsm"] * 3, settings={"team_size": 2, "join_interval": 3, "duration": 16}))
    assert [ticks[second * 10].states["alive"].sum() for second in range(1, 16, 3)] == [1, 2, 3, 4, 5]
    assert sorted(ticks[70].states["team"][ticks[70].states["alive"]]) == [0, 1, 2]


@pytest.mark.parametrize(("penalty", "winner"), [(0, 0), (0.5, None), (1, 1)])
def test_a_death_penalty_can_turn_a_result(scene, penalty, winner):
    play = scene(
        "Fire", "WAIT", ships=[ORIGIN, AHEAD], damage=1, reload=60, duration=2, death_penalty=penalty
    ).run(1)
    for _ in range(3):
        play.put(0, shield=0, cause=3).run()
    assert play.run(1).tick.result.winner == winner


def test_holding_points_for_longest_wins_and_holding_all_ends_the_match(scene):
    play = scene("WAIT", "WAIT", points=POINTS, victory="points", duration=3).give(POINTS[0], 0).run(2)
    result = play.give(POINTS[1], 1).give(POINTS[2], 1).run(1).tick.result
    assert (result.winner, [team["score"] for team in result.teams]) == (0, [3, 2])
    result = scene("WAIT", "WAIT", ships=[AWAY, ORIGIN], points=[ORIGIN], victory="points").run(9).tick.result
    assert (result.winner, result.ending, result.game_seconds) == (1, "conquest", 5)


def test_a_team_that_loses_its_last_point_is_out(scene):
    play = scene("WAIT", "WAIT", "WAIT", ships=[POINTS[1], ORIGIN, AWAY], points=POINTS, victory="knockout")
    for team in range(3):
        play.teams[team].points = 0
        play.give(POINTS[team], team)
    assert play.run(6).tick.states["alive"].tolist() == [True, False, True]
    assert (play.happened("leave"), play.match.explain(1)) == ([fc.Event("leave", 1)], None)
    result = play.put(0, POINTS[2]).run(6).tick.result
    assert (result.winner, result.ending) == (0, "knockout")


def test_a_knockout_starts_each_team_with_one_point():
    result = fc.play(*["fsm"] * 5, settings={"victory": "knockout", "points": 5, "duration": 0.1})
    assert [team["points"] for team in result.teams] == [1] * 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"map": "lanes"}, "takes no map"),
        ({"settings": {"victory": "points", "points": 0}}, "needs upgrade points"),
        ({"settings": {"victory": "knockout", "points": 2}}, "each of the 3 teams"),
        ({"settings": {"victory": "points", "death_penalty": 1}}, "ignores"),
        ({"settings": {"bullet_speed": 100, "weapon_range": 5000}}, "may fly for 10 s"),
        ({"settings": {"team_size": 40_000}}, "over the limit of 100,000"),
        ({"settings": {"flag": [1, 2]}}, "no setting 'flag'"),
    ],
)
def test_a_match_that_cannot_be_is_refused_with_its_cause(options, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.play("fsm", "fsm", "fsm", **options)
