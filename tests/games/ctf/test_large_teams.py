"""Large teams find each other through a spatial grid, which must change nothing but the time taken.

The digests were pinned from an engine that compared every bot with every other, in the order of their rows.
"""

import pytest

import fieldcraft as fc

FIELD = fc.Level.from_grid(
    [[not (x % 24 in (10, 11) and y % 16 < 5) for x in range(144)] for y in range(80)]  # with short walls
)
PLACES = {"bases": ((20.5, 40.5), (123.5, 40.5)), "flag": (72.0, 72.5), "bot_size": 0.8}

BOTS = {
    "charger": "IF nearestEnemy is known THEN Attack nearestEnemy\nELSE Attack enemyBase",
    "hunter": "IF index < 40 THEN Sneak randomEnemy\nELSE Attack randomEnemy",
    "herd": """
IF alliesInView > 12 AND enemyBot is notShooting THEN Attack enemyBase
IF distance(nearestAlly) > 2 THEN Defend nearestAlly
IF health < 0.5 THEN Defend randomAlly
ELSE Attack flagPoint
""",
    "camper": """
IF enemyBot is shooting AND distance(freeCover) < 20 THEN Camp freeCover
IF enemyBot is visible THEN Camp freeAmbush
ELSE Attack enemyBase
""",
    "leader": """
MESSAGE spotted(who: entity)
ALWAYS
  IF nearestEnemy is known THEN SAY spotted(nearestEnemy)
IF rank(distance(enemyBase)) < 20 THEN Attack enemyBase
IF rank(health) < 10 THEN Attack flagPoint
IF spotted.who is known THEN Attack spotted.who
ELSE Defend randomAlly
""",
}

MATCHES = [
    ("charger", "hunter", {"team_size": 200}, "f3c893fd5513a0c5"),
    ("herd", "charger", {"team_size": 150, "field_of_view": 360}, "cfb6de9139211de6"),
    (
        "hunter",
        "herd",
        {"team_size": 70, "sight": 9, "hearing": 4, "flocking": "particles"},
        "175f28000c13f1be",
    ),
    (
        "leader",
        "charger",
        {"team_size": 100, "weapon_range": 60, "sight": 300, "hearing": 0},
        "14c47dbb8e1e890a",
    ),
    ("charger", "leader", {"team_size": 65, "speed": 5, "damage": 1}, "00c06f82ad382124"),
    ("camper", "camper", {"team_size": 90}, "87b0d5d723d4f5bc"),
]


def digest_of(first, second, settings):
    bots = fc.compile_bot(BOTS[first]), fc.compile_bot(BOTS[second])
    result = fc.play(*bots, map=FIELD, settings=PLACES | {"duration": 45} | settings)
    assert min(team["hits"] for team in result.teams) > 10
    return result.digest


@pytest.mark.parametrize(("first", "second", "settings", "digest"), MATCHES)
def test_a_large_match_is_the_same_as_without_a_grid(first, second, settings, digest):
    assert digest_of(first, second, settings) == digest
