"""Wulffert's two bots, on scripted senses."""

import pytest

import fieldcraft as fc

from support import ROOT

FOLDER = ROOT / "examples" / "07_spaceships"
QUIET = {"position": (0, 0, 0), "shield": 1, "energy": 1, "vision": 100, "range": 50, "pointsHeld": 0}
QUIET |= {"collisionAhead": False, "enemyAhead": False, "centre": (0, 0, 10), "randomPoint": (7, 7, 7)}
QUIET |= dict.fromkeys(("nearestEnemy", "nearestGenerator", "enemyPoint", "freePoint"))
FAR, NEAR = {"nearestEnemy": (80, 0, 0)}, {"nearestEnemy": (30, 0, 0)}


@pytest.fixture
def ship(script):
    vocabulary = fc.Vocabulary.load(FOLDER / "space.toml")
    bots = {name: fc.load_bot(FOLDER / f"{name}.bot", vocabulary=vocabulary) for name in ("fsm", "dragon")}

    def make(name, **options):
        made = script(bots[name], **options)
        made.senses = dict(QUIET)
        return made

    return make


@pytest.mark.parametrize(
    ("scenes", "state", "actions"),
    [
        ([{}], "NewTarget", "Seek"),
        ([FAR], "GoToTarget", "Pursue"),
        ([FAR, {"nearestEnemy": None}], "NewTarget", "Seek"),
        ([FAR, NEAR], "Shooting", "Pursue Fire"),
        ([FAR, NEAR, {"nearestEnemy": None}], "NewTarget", "Seek"),
        ([FAR, NEAR, {"energy": 0}, {"energy": 0.9}], "Rest", "Pursue"),
        ([FAR, NEAR, {"energy": 0}, {"energy": 1}], "Shooting", "Pursue Fire"),
        ([FAR, NEAR, {"energy": 0}, {"nearestEnemy": None}], "NewTarget", "Seek"),
        (
            [FAR, NEAR, {"shield": 0.29, "energy": 0, "nearestGenerator": (0, 9, 0)}, {"shield": 0.9}],
            "GoToShield",
            "Seek",
        ),
        ([{"shield": 0.2}, {"shield": 1}], "NewTarget", "Seek"),
        ([FAR, NEAR, {"collisionAhead": True}], None, "Evade"),
        ([FAR, NEAR, {"collisionAhead": True}, {"collisionAhead": False}], "Shooting", "Pursue Fire"),
    ],
)
def test_fsm_takes_each_transition(ship, scenes, state, actions):
    fsm = ship("fsm")
    assert [fsm(**scene) for scene in scenes][-1] == actions
    assert fsm.agent.active == ((state,) if state else ())


def scores(dragon):
    return next(reason.values for reason in dragon.agent.explain() if reason.line.code == "GOALS")


@pytest.mark.parametrize(
    ("scene", "goal", "score", "aim"),
    [
        (
            {"shield": 0.4, "nearestGenerator": (0, 80, 0), "nearestEnemy": (90, 0, 0)},
            "GetShield",
            0.6 * 100 / 80 * 0.9,
            (0, 80, 0),
        ),
        ({"shield": 0.6, "nearestEnemy": (150, 0, 0)}, "Attack", 0.9 * 0.6 * 100 / 150, (150, 0, 0)),
        ({"enemyPoint": (0, 0, 90), "freePoint": (0, 5, 0)}, "Capture", 0.9 * 50 / 90, (0, 0, 90)),
        (
            {"enemyPoint": (0, 0, 101), "freePoint": (0, 200, 0), "pointsHeld": 8},
            "Capture",
            0.45 * 50 / 200,
            (0, 200, 0),
        ),
        ({"nearestEnemy": (200, 0, 0), "freePoint": (400, 0, 0)}, "Explore", 0.0001, (7, 7, 7)),
        ({"position": (0, 0, 150)}, "Explore", 0.0001, (0, 0, 10)),
        ({"nearestEnemy": (9, 0, 0), "freePoint": (0, 9, 0)}, "Attack", 0.9, (9, 0, 0)),
    ],
)
def test_dragon_chooses_by_the_formulas(ship, scene, goal, score, aim):
    dragon = ship("dragon")
    dragon(**scene)
    assert (dragon.agent.active[0], scores(dragon)[goal], dragon.orders[0].position) == (
        goal,
        pytest.approx(score),
        aim,
    )


def test_dragon_helps_the_nearest_ally_that_has_reported_in_the_last_five_seconds(ship):
    dragon = ship("dragon")
    near, far = (ship("dragon", ally=dragon.agent) for _ in range(2))
    near(position=(200, 0, 0), nearestEnemy=(250, 0, 0)), far(position=(0, 300, 0), nearestEnemy=(0, 350, 0))
    dragon()
    assert (dragon.agent.active[0], scores(dragon)["Help"], dragon.orders[0].position) == (
        "Help",
        0.25,
        (250, 0, 0),
    )
    dragon.done(dt=5)
    assert dragon.agent.active[0] == "Explore"


def test_dragon_reports_every_two_seconds_and_fires_whatever_its_goal(ship):
    dragon = ship("dragon")
    dragon()
    assert [dragon(0.5, enemyAhead=True, **NEAR) for _ in range(9)] == ["Seek Fire"] * 9
    assert [count for line, count in dragon.agent.fired.items() if "SAY" in line.text] == [3]


def test_dragon_hunts_by_range_until_its_foe_escapes(ship):
    dragon, seen = ship("dragon"), []
    for gap in (150, 30, 5):
        dragon(nearestEnemy=(gap, 0, 0))
        seen.append(tuple(dragon.orders[0].arguments.values()))
    assert seen == [(1, 0), (0, 0), (0, 1)]
    assert (dragon(nearestEnemy=(201, 0, 0)), dragon.agent.active[0]) == ("Seek", "Explore")


def test_dragon_waits_at_a_generator_until_its_shield_is_full(ship):
    dragon = ship("dragon")
    assert [dragon(shield=0.2, nearestGenerator=(9, 0, 0)), dragon.done(), dragon(shield=0.99)] == [
        "Seek",
        "",
        "",
    ]
    assert (dragon(shield=1), dragon.agent.active[0]) == ("Seek", "Explore")
