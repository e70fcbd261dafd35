"""Each goal of Wulffert's second bot wins with the desirability of its formula, in the game itself."""

import numpy as np
import pytest

import fieldcraft as fc

ORIGIN, AWAY = (0, 0, 0), (-2800, 0, 0)


def chosen(play, index=0):
    goal = play.doing(index, "GOAL")
    return goal, pytest.approx(play.read(index, goal))


def test_get_shield_wants_a_near_generator_and_a_far_enemy(scene):
    play = scene("dragon", "WAIT", ships=[ORIGIN, (900, 0, 0)], generators=[(0, 800, 0)]).put(0, shield=0.4)
    assert chosen(play.run()) == ("GetShield", (1 - 0.4) * 1000 / 800 * 900 / 1000)
    assert play.read(0, "Attack") == pytest.approx(0.9 * 0.4 * 1000 / 900)


def test_it_stays_at_the_generator_until_it_is_whole(scene):
    play = scene("dragon", "WAIT", ships=[ORIGIN, AWAY], generators=[(50, 0, 0)]).put(0, shield=0.2)
    assert play.run(3.1).doing(0, "GOAL") == "GetShield"
    assert (play.run(0.3).doing(0, "GOAL"), play.ships[0].shield) == ("Explore", 1)


@pytest.mark.parametrize(("shield", "gap", "score"), [(0.6, 750, 0.9 * 0.6 * 1000 / 750), (1, 300, 0.9)])
def test_attack_wants_a_near_enemy_and_wins_a_tie_with_capture(scene, shield, gap, score):
    play = scene("dragon", "WAIT", ships=[ORIGIN, (0, gap, 0)], points=[(500, 0, 0)]).put(0, shield=shield)
    assert chosen(play.run()) == ("Attack", score)
    assert play.tick.controls["lock"][0] == 1


@pytest.mark.parametrize(
    ("theirs", "ours", "score", "side"),
    [
        ((0, 900, 0), [], 0.9 * 500 / 900, 1),
        ((0, 1100, 0), [], 0.9 * 500 / 800, -1),
        ((0, 1100, 0), [(0, 0, 200)], 0.45 * 500 / 800, -1),
    ],
    ids=["an enemy's in sight", "else a free one", "halved with enough"],
)
def test_capture_prefers_an_enemys_point(scene, theirs, ours, score, side):
    play = scene("dragon", "WAIT", ships=[ORIGIN, AWAY], points=[theirs, (0, -800, 0), *ours]).give(theirs, 1)
    for point in ours:
        play.give(point, 0)
    assert chosen(play.run()) == ("Capture", score)
    assert np.sign(play.run(2).place(0)[1]) == side
    assert play.tick.controls["lock"][0] == -1


def helping(scene, **settings):
    """Two allies report enemies just as the first ship arrives, and so chooses afresh."""
    ships = [ORIGIN, (2000, 0, 0), (0, 2200, 0), (2800, 0, 0), (0, 2900, 0), AWAY]
    play = scene("dragon", "WAIT", ships=ships, team_size=3, **settings)
    return (
        play.put(0, random_x=0, random_y=-50, random_z=0, redraw_at=999, x=0, y=-200)
        .run()
        .put(0, ORIGIN)
        .run(0.2)
    )


def test_help_goes_to_what_the_nearest_ally_reported(scene):
    play = helping(scene)
    assert play.doing(0, "GOAL") == "Help"
    assert play.read(0, "Help") == pytest.approx(0.5 * 1000 / 2000, rel=1e-3)
    x, y, _ = play.run(3).place(0)
    assert x > 10 * abs(y)


def test_a_report_is_repeated_every_two_seconds_and_expires_after_five(scene):
    listener = "MESSAGE contact(at: point) EXPIRES 5s\nIF contact is known THEN Fire\nELSE WAIT"
    play = scene("dragon", "WAIT", ships=[ORIGIN, (0, 900, 0)], speed=10).run(6.5)
    assert [event.detail for event in play.happened("chat")] == ["squad"] * 4
    play = scene(
        f"ALWAYS\n  IF seat == 1 AND time == 0 THEN SAY contact(self)\n{listener}", "WAIT", team_size=2
    )
    assert [play.run().tick.controls["fire"][0] for _ in range(53)] == [False] + [True] * 50 + [False] * 2


def test_with_chat_off_help_never_fires(scene):
    assert helping(scene, chat=False).doing(0, "GOAL") == "Explore"
    lines = fc.load_bot("dragon").lines
    seeking = [number for number, line in enumerate(lines) if "contact.at" in line.code]
    counts = [
        sum(
            fc.play("dragon", "dragon", seed=seed, settings={"chat": chat}).fired[0][seeking[0]]
            for seed in range(3)
        )
        for chat in (True, False)
    ]
    assert counts[0] > 0 == counts[1]


def test_explore_returns_to_the_centre_from_afar_and_otherwise_roams(scene):
    play = scene("dragon", "WAIT", ships=[(1500, 0, 0), AWAY])
    assert chosen(play.run()) == ("Explore", 0.0001)
    gaps = [np.linalg.norm(play.run(0.5).place(0)) for _ in range(30)]
    assert min(gaps) < 150 < gaps[-1]


def test_it_hunts_by_range_until_its_foe_escapes(scene):
    play, seen = scene("dragon", "WAIT"), []
    for gap in (900, 400, 100):
        controls = play.put(0, ORIGIN).put(1, (gap, 0, 0)).run().tick.controls
        seen.append((controls["boost"][0], controls["fire"][0], controls["slide"][0]))
    assert seen == [(True, False, 0), (False, True, 0), (False, True, 1)]
    assert play.put(1, AWAY).run().doing(0, "GOAL") == "Explore"


def test_it_fires_at_an_enemy_ahead_without_leaving_its_goal(scene):
    play = scene("dragon", "WAIT", ships=[ORIGIN, AWAY], points=[(2000, 0, 0)]).run()
    controls = play.put(1, (400, 20, 0)).run().tick.controls
    assert (play.doing(0, "GOAL"), controls["fire"][0], controls["lock"][0]) == ("Capture", True, -1)


def test_two_dragons_do_not_circle_each_other_for_ever(scene):
    assert scene("dragon", "dragon", ships=[ORIGIN, (600, 50, 0)]).run(40).happened("death")
