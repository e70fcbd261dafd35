"""What a policy sees and does: the same in training, and as a bot."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from operator import index
from typing import Any, ClassVar, SupportsIndex

import numpy as np

from fieldcraft.brains.pilots import Senses, values_of
from fieldcraft.brains.shortlist import NO_CHOICE, Shortlist
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.jit import specialised
from fieldcraft.games.observations import Observations, features_of, observe_one
from fieldcraft.games.registry import find_game, find_learning

Policy = Callable[[Observations], SupportsIndex]

_MOST_ORDERS, _MOST_TICKS = 500, 10_000


@dataclass(frozen=True)
class Interface:
    """Keep `dataclasses.asdict` of it with a policy's weights; `Interface(**saved)` makes it again."""

    game: str = "ctf"
    version: int = 1  # of the observation and of the usual orders
    terrain: bool = True  # whether terrain senses are observed, and terrain targets can be aimed at
    ticks_per_step: int = 1
    orders: Sequence[str] | None = field(default=None, repr=False)  # by default, those of the version

    def __post_init__(self) -> None:
        dialect = Dialect(self)
        # As plain Python values, whatever NumPy's were given, so that `asdict` of it suits JSON.
        vars(self).update(version=int(self.version), terrain=bool(self.terrain), ticks_per_step=dialect.ticks)
        vars(self).update(orders=dialect.orders, _dialect=dialect)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Interface, astuple(self)

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each number in an observation."""
        return dialect_of(self).names

    def bot(self, policy: Policy | type[Policy], name: str = "Policy") -> type:
        """A Python bot that observes and acts just as in training. `policy` maps observation to action.

        If it is a class, each agent gets an instance of its own for each match, in which to remember things.
        """
        if not callable(policy):
            raise InputError(f"A policy is a function from an observation to an action, not {policy!r}.")
        home = sys._getframe(1).f_globals.get("__name__")  # whose file a stored run knows the bot by
        return dialect_of(self).subclass(_Trained, name, policy=staticmethod(policy), __module__=home)


class Dialect:
    """An interface, checked and turned into tables."""

    def __init__(self, interface: Interface) -> None:
        self.learning, self.game = find_learning(interface.game), find_game(interface.game)
        self.ticks = whole_number("ticks_per_step", interface.ticks_per_step, least=1, most=_MOST_TICKS)
        editions = self.learning.editions
        edition = editions[whole_number("version", interface.version, least=1, most=max(editions))]
        if interface.terrain not in (True, False):
            raise InputError(f"terrain must be True or False, not {interface.terrain!r}.")
        layout = layout_of(self.game.vocabulary)
        hidden = {name for name, sense in layout.senses.items() if sense.terrain and not interface.terrain}
        senses = {name: typical for name, typical in edition.senses.items() if name not in hidden}
        self.names, self.features = features_of(layout, senses)
        self.time = layout.slot("time")

        usual = [order for order in edition.orders if hidden.isdisjoint(order.split())]
        orders = usual if interface.orders is None else interface.orders
        is_listed = isinstance(orders, list | tuple) and all(isinstance(order, str) for order in orders)
        if not (is_listed and any(map(str.strip, orders)) and len(orders) <= _MOST_ORDERS):
            raise InputError(f"orders must be a list of 1 to {_MOST_ORDERS} texts, such as {usual[2]!r}.")
        self.orders = tuple(orders)
        try:
            self.shortlist = Shortlist(self.game.vocabulary, self.orders, senses, is_aware=not hidden)
        except ValueError as error:
            raise InputError(f"{error}{' Terrain targets need terrain=True.' * bool(hidden)}") from None

    def subclass(self, base: type["Learner"], name: str, **attributes: Any) -> type:
        own = {"game": self.game.vocabulary.game, "shortlist": self.shortlist, "dialect": self}
        return type(name, (base,), own | attributes)


class Learner:
    """A Python bot that gives the number of an action in every tick."""

    dialect: ClassVar[Dialect]

    def tick(self, senses: Senses) -> int:
        return round(float(values_of(senses)[self.dialect.time]) * self.dialect.learning.ticks_per_second)


class _Trained(Learner):
    policy: ClassVar[Any]

    def __init__(self) -> None:
        self._act: Policy = self.policy() if isinstance(self.policy, type) else self.policy
        self._choice = NO_CHOICE

    def decide(self, senses: Senses) -> int:
        dialect, earlier = self.dialect, self._choice
        if self.tick(senses) % dialect.ticks == 0:
            observation = np.empty(len(dialect.names), np.float32)
            given = dialect.features, values_of(senses), observation
            specialised(observe_one, *given)(*given)
            action = _number(self._act(observation))
            self._choice = whole_number("An action", action, least=0, most=len(dialect.orders) - 1)
        return earlier


def dialect_of(interface: Interface) -> Dialect:
    """It is no part of the public API."""
    dialect: Dialect = vars(interface)["_dialect"]
    return dialect


def _number(action: SupportsIndex) -> object:
    """An array or a tensor of no dimensions will do."""
    try:
        return index(action)
    except TypeError:
        return action
