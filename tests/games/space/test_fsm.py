"""Every transition of Wulffert's state machine, in the game itself."""

import pytest

IN_SIGHT, IN_RANGE, OUT_OF_SIGHT = (900, 0, 0), (400, 0, 0), (2500, 0, 0)
GENERATOR = (0, 600, 0)


def enemy_at(place):
    return lambda play: play.put(1, place)


def own(**fields):
    return lambda play: play.put(0, **fields)


def kill(play):
    """The enemy respawns in place, and so is a new entity."""
    play.ships[1].life += 1


CHASING = [enemy_at(IN_SIGHT)]
SHOOTING = [*CHASING, enemy_at(IN_RANGE)]
RESTING = [*SHOOTING, own(energy=0.01)]
HURT = own(shield=0.29)


@pytest.mark.parametrize(
    ("changes", "before", "after"),
    [
        (CHASING, "NewTarget", "GoToTarget"),
        (SHOOTING, "GoToTarget", "Shooting"),
        ([*CHASING, enemy_at(OUT_OF_SIGHT)], "GoToTarget", "NewTarget"),
        ([*CHASING, kill], "GoToTarget", "NewTarget"),
        ([*SHOOTING, enemy_at(OUT_OF_SIGHT)], "Shooting", "NewTarget"),
        ([*SHOOTING, kill], "Shooting", "NewTarget"),
        (RESTING, "Shooting", "Rest"),
        ([*RESTING, own(energy=0.9)], "Rest", "Rest"),
        ([*RESTING, own(energy=1)], "Rest", "Shooting"),
        ([*RESTING, enemy_at(OUT_OF_SIGHT)], "Rest", "NewTarget"),
        ([*RESTING, kill], "Rest", "NewTarget"),
        ([own(shield=0.31)], "NewTarget", "NewTarget"),
        ([HURT], "NewTarget", "GoToShield"),
        ([*CHASING, HURT], "GoToTarget", "GoToShield"),
        ([*SHOOTING, own(shield=0.29, energy=0)], "Shooting", "GoToShield"),
        ([*RESTING, HURT], "Rest", "GoToShield"),
        ([HURT, own(shield=0.99)], "GoToShield", "GoToShield"),
        ([HURT, own(shield=1)], "GoToShield", "NewTarget"),
    ],
)
def test_each_transition(scene, changes, before, after):
    play = scene("fsm", "WAIT", ships=[(0, 0, 0), OUT_OF_SIGHT], generators=[GENERATOR]).run()
    states = [play.doing(0, "STATE")]
    for change in changes:
        states.append((change(play), play.run().doing(0, "STATE"))[1])
    assert states[-2:] == [before, after]


def test_it_hunts_down_a_sitting_enemy_resting_once_on_the_way(scene):
    play, states = scene("fsm", "WAIT", ships=[(0, 0, 0), (0, 900, 100)]), []
    while not play.run().happened("death"):
        states += [state] if [state := play.doing(0, "STATE")] != states[-1:] else []
    assert states == ["GoToTarget", "Shooting", "Rest", "Shooting"]
    assert (play.teams[0].kills, play.teams[0].hits) == (1, 50)


def test_it_heads_for_the_centre_with_no_enemy_and_for_a_generator_when_hurt(scene):
    play = scene("fsm", "WAIT", ships=[(-1500, 0, 0), OUT_OF_SIGHT], generators=[GENERATOR]).run(15)
    assert abs(play.place(0)).max() < 100
    play.put(0, shield=0.1).run(8)
    assert abs(play.place(0) - GENERATOR).max() < 150
    assert play.ships[0].shield == 1
