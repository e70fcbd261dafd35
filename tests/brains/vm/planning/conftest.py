from textwrap import dedent

import pytest

import fieldcraft as fc

VOCABULARY = fc.Vocabulary(
    {
        "senses": {
            "health": "number",
            "ammo": "number",
            "enemyAlive": "fact",
            "safe": "fact",
            "open": "fact",
            "alarm": "fact",
            "light": ["dark", "dim", "bright"],
            "crate": "point",
            "door": "point",
            "enemy": {"type": "entity", "fields": {"health": "number"}},
        },
        "actions": {
            **{name: {} for name in ("Reload", "Fire", "Punch", "Hide", "Push", "Look")},
            "Move": {"target": "point"},
            "Count": {"arguments": {"n": 0}},
        },
    }
)
SENSES = {
    "position": (0, 0),
    "health": 1,
    "ammo": 1,
    "enemyAlive": True,
    "safe": False,
    "open": False,
    "alarm": False,
    "light": "dim",
    "crate": (3, 4),
    "door": (30, 40),
    "enemy": (6, 8),
    "enemy.health": 3,
}


class Soldier:
    """An agent whose senses stay as they are until a step changes them."""

    def __init__(self, text, **options):
        self.bot = compile_soldier(text) if isinstance(text, str) else text
        self.agent, self.senses = self.bot.spawn(**options), dict(SENSES)

    def __call__(self, dt=0.1, **changes):
        """Step, and give the action that runs."""
        self.senses |= {name.replace("_", "."): value for name, value in changes.items()}
        self.orders = self.agent.step(dt, self.senses)
        return " ".join(order.action for order in self.orders)

    def done(self, ok=True, **changes):
        self.agent.done(self.orders[0], ok)
        return self(**changes)

    @property
    def plan(self):
        return self.agent.plans[0]

    @property
    def steps(self):
        return " ".join(self.plan.steps)

    @property
    def failure(self):
        [(_, reason)] = self.plan.failures
        return reason


def compile_soldier(text):
    return fc.compile_bot(dedent(text).lstrip("\n"), vocabulary=VOCABULARY)


@pytest.fixture
def soldier():
    return Soldier


@pytest.fixture(name="compile_soldier")
def _compile_soldier():
    return compile_soldier
