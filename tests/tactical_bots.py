"""Bots with queries, and a custom game for them, for the tests of replays."""

from typing import ClassVar

import numpy as np

import fieldcraft as fc

SQUAD = """GAME ctf
USE "tactics"
ROLE flanker LIMIT 2
TEAM VAR contact: point

QUERY Nowhere WITHIN 4
  WHERE walk(spot) < 0

ALWAYS
  IF nearestEnemy is known THEN SET contact = nearestEnemy

IF Nowhere is known THEN Move Nowhere
IF thisBot is carryingFlag THEN Move myBase avoid=contact
IF health < 0.6 AND walk(contact) < 30 THEN Flee Cover(contact, 10, 1.5)
IF nearestEnemy is known THEN Attack nearestEnemy
IF contact is known THEN AS flanker Attack Flank(contact, myBase, 8, 2) avoid=contact facing=contact
ELSE CHOOSE
  WEIGHT 3 Attack flagPoint
  Attack Overwatch(myBase, flagPoint, 14, 3)
"""

HIDER = """USE "tactics"
QUERY Buddy OVER allies
  SCORE -distance(spot)

IF Buddy is known AND walk(seeker) < 1000 THEN Move Cover(seeker, 12, 2)
ELSE Move seeker
"""


class Hide:
    """Bots walk straight to their orders' places, while a seeker circles the level."""

    vocabulary = fc.Vocabulary(
        {"game": "hide", "senses": {"seeker": "point"}, "actions": {"Move": {"target": "point"}}}
    )
    settings: ClassVar = {"team_size": 3, "duration": 6}
    default_map = "keep"
    agent_radius = 0.4

    def play(self, setup):
        places = setup.random.uniform((29.5, 25.5), (31.5, 27.5), (2, setup.settings["team_size"], 2))
        turn = 0.0
        while True:
            turn += 0.3 * setup.dt
            seeker = (32 + 3 * np.cos(turn), 27 + 2 * np.sin(turn))
            for here, crowd in zip(places, setup.teams, strict=True):
                orders = crowd.step(setup.dt, {"position": here, "seeker": seeker})["movement"]
                way = np.nan_to_num(orders.position - here)
                here += setup.dt * way / np.linalg.norm(way, axis=1, keepdims=True).clip(min=1)
            yield fc.Snapshot(bots={"x": places[..., 0], "y": places[..., 1]}, teams={"score": np.zeros(2)})
