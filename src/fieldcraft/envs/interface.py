"""What a policy observes and which actions it has: the same in training, and later as a bot."""

import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import InitVar, astuple, dataclass, field
from operator import index
from typing import Any, ClassVar, SupportsIndex

import numpy as np

from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import columns
from fieldcraft.games.kit.action_space import MOST_ACTIONS, NO_ACTION, ActionSpace
from fieldcraft.games.kit.controllers import PolicyBot, Turn
from fieldcraft.games.kit.observations import Features, Observations, features_of, observe_one
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import GAMES, GameLike, as_game, custom_class_of, env_of

Policy = Callable[[Observations], SupportsIndex]

_MOST_TICKS_PER_STEP = 10_000


@dataclass(frozen=True)
class Interface:
    """All that a trained policy depends on: the layout of its observations, and the meaning of its actions.

    Keep `dataclasses.asdict(interface)` with the policy's weights. `Interface(**saved)` makes it again. For a
    game of your own, name the game too, because saved data never runs code: `Interface(**saved,
    custom_game=Hill)`.
    """

    game: str = "ctf"  # the game's name
    version: int = 1  # of the observation and default orders; for a game of your own, a checksum
    terrain: bool = True  # whether terrain senses are observed, and terrain targets can be aimed at
    ticks_per_step: int = 1  # for how many ticks each action is kept
    orders: Sequence[str] | None = field(default=None, repr=False)  # the meaning of each action's number
    custom_game: InitVar[GameLike | None] = None  # a game of your own; `asdict` leaves it out

    def __post_init__(self, custom_game: GameLike | None) -> None:
        spaces = Spaces(self, _game_named(self.game, custom_game))
        # As plain Python values, whatever NumPy's were given, so that `asdict` of it suits JSON.
        vars(self).update(version=spaces.version, terrain=bool(self.terrain), ticks_per_step=spaces.ticks)
        vars(self).update(orders=spaces.orders, _spaces=spaces, custom_game=custom_game)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Interface, (*astuple(self), vars(self)["custom_game"])

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each number in an observation."""
        return spaces_of(self).feature_names

    def bot(self, policy: Policy | type[Policy], name: str = "Policy") -> type:
        """A Python bot that observes and acts just as in training. `policy` maps an observation to an action.

        If `policy` is a class, each agent gets a new instance of it for each match, in which to remember
        things.
        """
        if not callable(policy):
            raise InputError(f"A policy is a function from an observation to an action, not {policy!r}.")
        module = sys._getframe(1).f_globals.get("__name__")  # a stored run identifies the bot by this file
        return spaces_of(self).bot_class(_TrainedBot, name, policy=staticmethod(policy), __module__=module)


class Spaces:
    """The observation space and the action space of an `Interface`, checked and turned into tables."""

    def __init__(self, interface: Interface, game: Game) -> None:
        self.game, self.env = game, env_of(game)
        self.ticks = whole_number(
            "ticks_per_step", interface.ticks_per_step, least=1, most=_MOST_TICKS_PER_STEP
        )
        versions = self.env.versions
        is_custom = custom_class_of(game) is not None
        latest = None if is_custom else max(versions)
        self.version = whole_number("version", interface.version, least=1, most=latest)
        version = versions[1 if is_custom else self.version]
        if interface.terrain not in (True, False):
            raise InputError(f"terrain must be True or False, not {interface.terrain!r}.")
        layout = layout_of(game.vocabulary)
        hidden = {name for name, sense in layout.senses.items() if sense.terrain and not interface.terrain}
        self._senses = [name for name in version.senses if name not in hidden]
        self.feature_names, self.features = features_of(layout, version, self._senses)
        if is_custom:
            self.version = _checked_checksum(interface, self.feature_names, self.features)

        default = [order for order in version.orders if hidden.isdisjoint(order.split())]
        orders = default if interface.orders is None else interface.orders
        if interface.orders is None and len(default) > MOST_ACTIONS:
            raise InputError(
                f"This game has over {MOST_ACTIONS} combinations of orders. Choose some as `orders`."
            )
        if not any(default):
            raise InputError(
                "This game has no order to give: none of its actions has a target that suits it."
            )
        is_listed = isinstance(orders, list | tuple) and all(isinstance(order, str) for order in orders)
        if not (is_listed and any(map(str.strip, orders)) and len(orders) <= MOST_ACTIONS):
            example = default[:3][-1]
            raise InputError(f"orders must be a list of 1 to {MOST_ACTIONS} texts, such as {example!r}.")
        self.orders = tuple(orders)
        try:
            self.actions = ActionSpace(layout, self.orders, is_aware=not hidden)
        except ValueError as error:
            raise InputError(f"{error}{' Terrain targets need terrain=True.' * bool(hidden)}") from None

    def bot_class(self, base: type[PolicyBot], name: str, **attributes: Any) -> type:
        """A subclass of `base` that uses these spaces."""
        targets = (
            word
            for orders in self.actions.orders
            for order in orders
            for word in (*order.text.split()[1:], *order.places.values())
        )
        own = {
            "game": self.game.vocabulary.game,
            "action_space": self.actions,
            "spaces": self,
            "_policy_game": self.game,
        }
        return type(name, (base,), own | {"_senses_used": {*self._senses, *targets}} | attributes)


class _TrainedBot(PolicyBot):
    """It acts one tick after it observes, as a learner does."""

    spaces: ClassVar[Spaces]
    policy: ClassVar[Any]

    def __init__(self) -> None:
        self._policy: Policy = self.policy() if isinstance(self.policy, type) else self.policy
        self._action = NO_ACTION

    def act(self, turn: Turn) -> int:
        spaces, earlier = self.spaces, self._action
        if turn.tick % spaces.ticks == 0:
            observation = np.empty(len(spaces.feature_names), np.float32)
            given = spaces.features, turn.memory.values, observation
            specialised(observe_one, *given)(*given)
            action = _as_integer(self._policy(observation))
            self._action = whole_number("An action", action, least=0, most=len(spaces.orders) - 1)
        return earlier


def spaces_of(interface: Interface) -> Spaces:
    """The tables behind an interface. They are not part of the public API."""
    spaces: Spaces = vars(interface)["_spaces"]
    return spaces


def _game_named(name: str, custom_game: GameLike | None) -> Game:
    if custom_game is None and isinstance(name, str) and name in GAMES:
        return GAMES[name]
    if custom_game is None:
        cure = f"Choose from: {', '.join(GAMES)}. For a game of your own, give its class as `custom_game`."
        raise InputError(f"There is no environment for the game {name!r}. {cure}")
    if (game := as_game(custom_game)).vocabulary.game != name:
        raise InputError(f"This interface is for the game {name!r}, not for {game.vocabulary.game!r}.")
    return game


def _checked_checksum(interface: Interface, names: Sequence[str], features: Features) -> int:
    """A custom game's version: a checksum of its features, which a saved interface must still match."""
    scales = [row[1:] for rows in features for row in columns(rows).tolist()]  # all but the slots
    checksum = zlib.crc32(repr((tuple(names), scales)).encode()) + 2  # 1 asks for the game as it is now
    if interface.version not in (1, checksum):
        raise InputError(
            f"The senses of {interface.game!r}, or their ranges or typical sizes, have changed since this "
            "interface was saved. Its policy would misread its observations: train it again."
        )
    return checksum


def _as_integer(action: SupportsIndex) -> object:
    """The int in an array or a tensor of no dimensions. Anything else is returned as it is."""
    try:
        return index(action)
    except TypeError:
        return action
