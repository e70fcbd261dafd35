"""The orders that a Python bot or a policy can give in a game, and reading them from text."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, cast

import numpy as np

from fieldcraft.brains.vm.format import NONE
from fieldcraft.brains.vocabulary import Action, Sense, SlotLayout
from fieldcraft.core.errors import suggest
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.games.kit.commands import ActionTable, Command, OrderRow

NO_ACTION = -1  # a policy's action before its first choice: every channel is idle
MOST_ACTIONS = 500

_ARGUMENT_DECIMALS = 6  # to which the arguments of a policy's actions are kept


@dataclass(frozen=True)
class ParsedOrder:
    """One order of a controller, checked against the vocabulary."""

    text: str  # its action and target, such as "Move myBase"
    channel: int
    row: OrderRow
    arguments: dict[str, float]  # all of the action's numbers and labels, in order; a label is its index
    places: dict[str, str]  # for each place argument that it gives, the name of the sense


class OrderParser:
    """Reads what a Python bot's `decide` returns. A bot that is not `aware` has no terrain targets."""

    def __init__(self, layout: SlotLayout, *, is_aware: bool) -> None:
        self._layout = layout
        self.senses = {name: sense for name, sense in layout.senses.items() if is_aware or not sense.terrain}
        pairs = [
            (name, target)
            for name, action in layout.actions.items()
            for target in (self._targets(action) if action.target else [""])
        ]
        rows = table(
            OrderRow,
            len(pairs),
            number=range(len(pairs)),
            action=[list(layout.actions).index(name) for name, _ in pairs],
            target=[layout.slot(target) if target else NONE for _, target in pairs],
            argument_count=[len(layout.offsets[name].keys() - layout.place_offsets) for name, _ in pairs],
        )
        self._rows = {" ".join(pair).strip(): row for pair, row in zip(pairs, rows, strict=True)}

    def parse(self, answer: object) -> list[ParsedOrder]:
        """An answer is words, loose or in strings. Arguments are written name=value, or given as a dict."""
        phrases: list[list[str]] = []
        for word in _words(answer):
            if word in self._layout.actions or not phrases:
                phrases.append([])
            phrases[-1].append(word)
        orders = list(map(self._order, phrases))
        if len({order.channel for order in orders}) < len(orders):
            raise ValueError(f"Only one action can run on each channel, but {answer!r} asks for more.")
        return orders

    def _targets(self, action: Action) -> list[str]:
        return [name for name, sense in self.senses.items() if sense.is_place and _accepts(action, sense)]

    def _order(self, words: list[str]) -> ParsedOrder:
        text = " ".join(word for word in words if "=" not in word)
        if text not in self._rows:
            raise ValueError(f"There is no order '{text}'.{suggest(text, self._rows)}")
        action = self._layout.actions[text.split()[0]]
        arguments = {name: each.default for name, each in action.arguments.items() if not each.is_place}
        places = {}
        for name, _, value in (word.partition("=") for word in words if "=" in word):
            if name not in action.arguments:
                raise ValueError(f"'{text}' has no argument '{name}'.{suggest(name, action.arguments)}")
            argument = action.arguments[name]
            if argument.is_place:
                suitable = [
                    key for key, sense in self.senses.items() if sense.type in ("entity", argument.type)
                ]
                places[name] = _one_of(suitable, name, value)
            elif argument.labels:
                arguments[name] = argument.labels.index(_one_of(argument.labels, name, value))
            else:
                arguments[name] = float(value)
                if not math.isfinite(arguments[name]):
                    raise ValueError(f"The argument {name} must be a finite number, not {value}.")
        return ParsedOrder(
            text, self._layout.channels.index(action.channel), self._rows[text], arguments, places
        )


@lru_cache(maxsize=8)
def order_parser(layout: SlotLayout, is_aware: bool) -> OrderParser:
    return OrderParser(layout, is_aware=is_aware)


class ActionSpace:
    """A policy's numbered actions, each written as a Python bot's answer. Raises ValueError for a bad one."""

    def __init__(self, layout: SlotLayout, answers: Sequence[str], *, is_aware: bool) -> None:
        parser = order_parser(layout, is_aware)
        self.orders = [parser.parse(answer) for answer in [*answers, ""]]  # the last is NO_ACTION
        shape = len(self.orders), len(layout.channels)
        rows = cast("Table[Table[OrderRow]]", table(OrderRow, shape, number=NONE))
        self.table = ActionTable(rows, np.zeros((*shape, layout.order_size)), _places(layout, self.orders))
        numbers: dict[Any, int] = {}  # to a policy, the same order with other arguments is another order
        for action, orders in enumerate(self.orders):
            for order in orders:
                arguments = [round(value, _ARGUMENT_DECIMALS) for value in order.arguments.values()]
                self.table.arguments[action, order.channel, : len(arguments)] = arguments
                rows[action][order.channel] = order.row
                rows[action][order.channel].number = numbers.setdefault(
                    (order.text, *arguments, *order.places.items()), len(numbers)
                )


def _places(layout: SlotLayout, actions: Sequence[Sequence[ParsedOrder]]) -> Ints:
    """`ActionTable.places`, with a row for each place argument that any of the actions gives."""
    names = sorted({name for orders in actions for order in orders for name in order.places})
    places = np.full((len(actions), len(layout.channels), len(names), 2), NONE)
    for channel in range(len(layout.channels)):
        places[:, channel, :, 0] = [layout.order_slot(channel) + layout.place_offsets[name] for name in names]
    for action, orders in enumerate(actions):
        for order in orders:
            for name, sense in order.places.items():
                if layout.actions[order.text.split()[0]].arguments[name].terrain:
                    raise ValueError(f"A policy has no tactical map, so '{order.text}' cannot give {name}.")
                places[action, order.channel, names.index(name), 1] = layout.slot(sense)
    return places


def new_commands(layout: SlotLayout, bots: int) -> Table[Table[Command]]:
    """An idle command for each channel of each bot."""
    return cast("Table[Table[Command]]", _idle_commands(layout).repeat(bots, axis=0))


@lru_cache(maxsize=8)
def _idle_commands(layout: SlotLayout) -> Any:
    slots = [layout.order_slot(channel) for channel in range(len(layout.channels))]
    return table(
        Command, (1, len(slots)), order_slot=slots, number=NONE, running_number=NONE, running_target=NONE
    )


def _one_of(choices: Sequence[str], argument: str, value: str) -> str:
    if value not in choices:
        raise ValueError(f"The argument {argument} cannot be '{value}'.{suggest(value, choices)}")
    return value


def _accepts(action: Action, target: Sense) -> bool:
    """Whether a bot file could aim the action at this target, if perhaps with a warning."""
    return target.type == "entity" or action.target != ("entity",)


def _words(answer: object) -> Iterator[str]:
    for part in answer if isinstance(answer, tuple | list) else [answer]:
        if isinstance(part, str):
            yield from part.split()
        elif isinstance(part, Mapping) and all(isinstance(value, Real) for value in part.values()):
            yield from (f"{name}={float(value)!r}" for name, value in part.items())
        else:
            raise TypeError(
                f"decide must return an action and a target, such as ('Move', 'myBase'), not {answer!r}"
            )
