"""A whole game in one class. Try: fieldcraft compare shover climber --game hill.py --pairs 20 --out run"""

from typing import ClassVar

import numpy as np

import fieldcraft as fc


class Hill:
    """King of the hill: each bot on the hill scores, and a shove sends the nearest rival flying."""

    vocabulary = fc.Vocabulary(
        {
            "game": "hill",
            "senses": {"onHill": "fact", "hill": "point", "rival": "point"},
            "actions": {"Move": {"target": "point"}, "Shove": {}},
        }
    )
    settings: ClassVar = {"team_size": 3, "duration": 10, "radius": 3.0}

    def play(self, setup):
        places = setup.random.uniform(-10, 10, (2, setup.settings["team_size"], 2))  # [team, bot, axis]
        scores = np.zeros(2)
        while True:
            on_hill = np.linalg.norm(places, axis=2) < setup.settings["radius"]
            steps = np.zeros_like(places)
            for team, crowd in enumerate(setup.teams):
                here, rivals = places[team], places[1 - team]
                gaps = np.linalg.norm(rivals - here[:, None], axis=2)
                nearest = gaps.argmin(axis=1)
                senses = {"position": here, "onHill": on_hill[team], "hill": (0, 0), "rival": rivals[nearest]}
                orders = crowd.step(setup.dt, senses)["movement"]

                way = np.nan_to_num(orders.position - here)
                steps[team] += 4 * setup.dt * way / np.linalg.norm(way, axis=1, keepdims=True).clip(min=1)
                shoving = (orders.action == self.vocabulary.actions.index("Shove")) & (gaps.min(axis=1) < 1.5)
                steps[1 - team, nearest[shoving]] += setup.random.normal(0, 2, (shoving.sum(), 2))
            places += steps
            scores += on_hill.sum(axis=1) * setup.dt
            yield fc.Snapshot(
                bots={"x": places[..., 0], "y": places[..., 1]}, teams={"score": scores.round(1)}
            )


if __name__ == "__main__":
    print(fc.compare("shover", "climber", game=Hill, pairs=15))
