"""What an agent tells its game to do."""

from collections.abc import Mapping
from typing import NamedTuple


class Order(NamedTuple):
    """An action to carry out. While it runs, it comes again in every step, with its values up to date."""

    action: str
    target: str | None  # the name of the sense, variable or field that it is aimed at
    position: tuple[float, ...] | None  # of the target
    entity: int | None  # the target's id, if it has one
    arguments: Mapping[str, float]
    channel: str
    line: int  # of the bot file
    serial: int  # the same for as long as this action runs; no other on its channel has it


class Orders(tuple[Order, ...]):
    """The orders that run, at most one on each channel.

    Each is in `started` once and, in a later step, in `ended` once. Deal with `ended` first.
    """

    started: tuple[Order, ...] = ()
    ended: tuple[Order, ...] = ()

    def on(self, channel: str) -> Order | None:
        return next((order for order in self if order.channel == channel), None)


def with_changes(running: Orders, earlier: Orders) -> Orders:
    """A copy of `running` that says what has started and ended since `earlier`."""
    orders = Orders(running)
    orders.started = tuple([order for order in running if not _is_among(order, earlier)])
    orders.ended = tuple([order for order in earlier if not _is_among(order, running)])
    return orders


def _is_among(order: Order, orders: Orders) -> bool:
    return (order.serial, order.channel) in [(other.serial, other.channel) for other in orders]
