"""Five thousand sheep in one call a frame: they graze, and run from a dog."""

import numpy as np

import fieldcraft as fc

vocabulary = fc.Vocabulary(
    {
        "senses": {"dog": "point", "hunger": "number"},
        "actions": {"Run": {"target": "point", "arguments": {"speed": 3}}, "Graze": {}, "Rest": {}},
    }
)
sheep = fc.compile_bot(
    """
    GOALS EVERY 0.25s
      GOAL Escape = 8 / distance(dog)
        Run dog speed=clamp(20 / distance(dog), 1, 5)
      GOAL Eat = hunger
        Graze
      GOAL Doze = 0.4
        Rest
    """,
    vocabulary=vocabulary,
)

random = np.random.default_rng(0)
positions, hunger = random.uniform(0, 100, (5000, 2)), random.random(5000)
flock = sheep.spawn_many(len(positions), seed=1)
RUN, GRAZE, REST = map(vocabulary.actions.index, ("Run", "Graze", "Rest"))

for frame in range(100):
    senses = {"position": positions, "dog": (frame, 50), "hunger": hunger}
    orders = flock.step(0.1, senses)["movement"]
    running = orders.action == RUN
    away = positions[running] - orders.position[running]
    positions[running] += 0.1 * orders.argument("speed")[running, None] * away / np.hypot(*away.T)[:, None]
    hunger += np.where(orders.action == GRAZE, -0.01, 0.004)

for action, name in enumerate(vocabulary.actions):
    print(f"{name}: {(orders.action == action).sum()} sheep")
print(*flock[0].explain(), sep="\n")
