from textwrap import dedent

import pytest

import fieldcraft as fc

VOCABULARY = fc.Vocabulary(
    {
        "senses": {
            "health": {"type": "number", "range": [0, 1]},
            "a": "fact",
            "b": "fact",
            "light": ["dark", "dim", "bright"],
            "home": {"type": "point", "optional": False},
            "player": "entity",
        },
        "actions": {
            "Move": {"target": "point", "arguments": {"speed": 1}},
            "Follow": {"target": "entity"},
            "Look": {"arguments": {"seconds": 2}},
            "Eat": {},
            "Hide": {},
            "Fire": {"channel": "weapon"},
            "Reload": {"channel": "weapon"},
        },
    }
)
DEFAULT_SENSES = {
    "health": 1,
    "a": False,
    "b": False,
    "light": "dim",
    "home": (3, 4),
    "player": None,
    "position": (0, 0),
}


def compile_dedented(text):
    return fc.compile_bot(dedent(text).lstrip("\n"), vocabulary=VOCABULARY)


class Driver:
    """An agent whose senses stay as they are until a step changes them."""

    def __init__(self, text, **options):
        self.bot = compile_dedented(text) if isinstance(text, str) else text
        self.agent, self.senses, self.orders = self.bot.spawn(**options), dict(DEFAULT_SENSES), fc.Orders()

    def __call__(self, dt=0.1, entities=None, **changes):
        """Step, and give the actions that run, as text."""
        self.senses |= {name.replace("_", "."): value for name, value in changes.items()}
        self.orders = self.agent.step(dt, self.senses, entities)
        return " ".join(order.action for order in self.orders)

    def done(self, ok=True, channel="movement", **changes):
        self.agent.done(self.orders.on(channel), ok)
        return self(**changes)


@pytest.fixture
def driver():
    return Driver


@pytest.fixture
def compile_text():
    return compile_dedented


@pytest.fixture
def default_senses():
    return dict(DEFAULT_SENSES)


@pytest.fixture
def vocabulary():
    return VOCABULARY
