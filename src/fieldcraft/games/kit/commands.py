"""The kernels through which an engine asks any kind of controller what a bot is to do.

Whoever controls a bot, the engine reads the answer from the bot's channels. For a bot file, the interpreter
fills them in. Any other controller leaves a `Command` for each channel, which `run_commands` turns into the
same.
"""

import math
from typing import NamedTuple

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import (
    FIRST_ARGUMENT,
    NONE,
    NOW,
    PLACE_SIZE,
    SOURCE,
    TARGET,
    AgentMemory,
    Bytecode,
)
from fieldcraft.brains.vm.interpreter import think
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Int32, Ints, Table
from fieldcraft.games.kit.state import NOBODY, Progress

# The kinds of controller, as an engine tells them apart.
PROGRAM = 0  # a bot file, which the interpreter runs
PYTHON = 1  # a Python class: the engine pauses for it whenever a bot file would think
POLICY = 2  # a trained policy: the engine pauses for it in every tick
LEARNER = 3  # an agent in training, whose commands are written before every tick
HUMAN = 4  # a person, who sets the body's controls directly and gives no orders


class OrderRow:
    """An order that a controller can give on one channel."""

    number: Int32  # tells it from the controller's other orders; NONE leaves the channel idle
    action: Int32  # an index of `Vocabulary.actions`
    target: Int32  # the slot of the place that it is aimed at, or NONE
    argument_count: Int32


class ActionTable(NamedTuple):
    """The orders behind a policy's numbered actions."""

    orders: Table[Table[OrderRow]]  # [action, channel]
    arguments: Floats  # [action, channel, argument]
    places: Ints  # [action, channel, i, 2]: the slot of a place argument, and that of its sense or NONE


class Command:
    """What a controller wants on one channel of one bot, and what is running there."""

    order_slot: Int32  # where the game reads this channel's target and arguments
    number: Int32  # these three are the wanted order's, as in an OrderRow
    action: Int32
    target: Int32
    running_number: Int32  # these two are the running order's, while the channel has an action
    running_target: Int32
    may_carry_on: bool  # if no order is wanted, or its target is missing, the running order carries on
    is_pending: bool  # it has been given, and the engine has not yet run it


@kernel
def pauses_for(progress: Progress, controller: int, bot: int) -> bool:
    """Whether the engine must return now, so that Python can ask this bot's controller.

    Call it once the bot's senses are written. When the engine is entered again, `progress.waiting_for` says
    at which bot to resume, and this second call returns False.
    """
    must_ask = controller in (PYTHON, POLICY) and progress.waiting_for != bot
    progress.waiting_for = bot if must_ask else NOBODY
    return must_ask


@kernel
def run_controller(
    controller: int, brains: Bytecode, agent: AgentMemory, commands: Table[Command], now: float
) -> None:
    """Fill in a bot's channels at the game time `now`."""
    if controller == PROGRAM:
        think(brains, agent, now)
    else:
        run_commands(agent, commands, now)
        agent.agent[0].wake_at = math.inf if controller == PYTHON else now


@kernel
def give_order(command: Command, values: Floats, order: OrderRow, arguments: Floats) -> None:
    """Make `order` the one that is wanted on a channel. `values` are the bot's."""
    command.number = order.number
    command.action = order.action
    command.target = order.target
    command.is_pending = True
    for index in range(order.argument_count):
        values[command.order_slot + FIRST_ARGUMENT + index] = arguments[index]


@kernel
def give_action(commands: Table[Command], values: Floats, actions: ActionTable, action: int) -> None:
    """Give the orders of one of a policy's actions, on every channel."""
    for channel in range(len(commands)):
        give_order(
            commands[channel], values, actions.orders[action][channel], actions.arguments[action, channel]
        )
        for index in range(actions.places.shape[2]):
            argument = actions.places[action, channel, index, 0]
            sense = actions.places[action, channel, index, 1]
            for part in range(PLACE_SIZE):
                values[argument + part] = math.inf if sense == NONE else values[sense + part]


@kernel
def run_commands(agent: AgentMemory, commands: Table[Command], now: float) -> None:
    """Start, keep or stop the action on each channel. A wanted order that has ended starts again."""
    values = agent.values
    values[NOW] = now
    for index in range(len(commands)):
        command, channel = commands[index], agent.channels[index]
        command.is_pending = False
        is_running = channel.action != NONE and not channel.has_ended
        if command.number != NONE and can_aim(values, command.target):
            if not (is_running and command.number == command.running_number):
                channel.action = command.action
                channel.has_ended = False
                channel.serial += 1
                command.running_number = command.number
                command.running_target = command.target
        elif not (is_running and command.may_carry_on and can_aim(values, command.running_target)):
            channel.action = NONE
            command.running_number = command.running_target = NONE
        if command.running_target != NONE:
            values[command.order_slot + SOURCE] = command.running_target
            for part in range(PLACE_SIZE):
                values[command.order_slot + TARGET + part] = values[command.running_target + part]


@kernel
def clear_commands(commands: Table[Command]) -> None:
    """For a bot that respawns: forget the orders that were wanted in its last life."""
    for command in commands:
        command.number = command.running_number = NONE


@kernel
def can_aim(values: Floats, target: int) -> bool:
    """Whether an order needs no target, or its target is known."""
    return target == NONE or is_known(values, target)
