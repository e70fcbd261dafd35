"""The two bots of Wulffert's thesis, asked what they would do in one situation."""

from pathlib import Path

import fieldcraft as fc

HERE = Path(__file__).parent
SITUATION = {
    "position": (0, 0, 0),
    "shield": 0.4,
    "energy": 1,
    "vision": 100,
    "range": 50,
    "pointsHeld": 0,
    "collisionAhead": False,
    "enemyAhead": False,
    "nearestEnemy": (120, 0, 0),
    "nearestGenerator": (0, 90, 0),
    "enemyPoint": None,
    "freePoint": (0, 0, 60),
    "centre": (0, 0, 0),
    "randomPoint": (30, 30, 30),
}

vocabulary = fc.Vocabulary.load(HERE / "space.toml")
for name in ("fsm", "dragon"):
    ship = fc.load_bot(HERE / f"{name}.bot", vocabulary=vocabulary).spawn()
    [order] = ship.step(0.1, SITUATION)
    print(f"{name} would {order.action} {order.position}, because", *ship.explain(), sep="\n    ")
