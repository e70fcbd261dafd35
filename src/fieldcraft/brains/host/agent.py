"""One agent that is stepped from a dict of senses, and the orders that it gives."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from fieldcraft.brains.agents.roster import GONE, Roster, checked_time
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason, active_names, explain
from fieldcraft.brains.host import saving
from fieldcraft.brains.ir import Program
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import FIRST_ARGUMENT, ID, NONE, SOURCE, TARGET, AgentMemory
from fieldcraft.brains.vm.interpreter import finish_action
from fieldcraft.brains.vm.nodes.kinds import FAILURE, RUNNING, SUCCESS
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import columns


class Order(NamedTuple):
    """An action for the game to carry out. Each step returns it, with current values, while it runs."""

    action: str  # its name in the vocabulary
    target: str | None  # the name of the sense, variable or message field that it is aimed at
    position: tuple[float, ...] | None  # the target's position
    entity: int | None  # the target's id, if it has one
    arguments: Mapping[str, float]  # every argument of the action, with defaults filled in
    channel: str  # the channel that it runs on
    line: int  # the number of the line that gave it
    serial: int  # identifies this run of the action among all of the agent's orders on the channel


class Orders(tuple[Order, ...]):
    """A tuple of an agent's running orders, at most one on each channel.

    Each order is in `started` once and, in a later step, in `ended` once. Handle `ended` first.
    """

    started: tuple[Order, ...] = ()  # the orders that began in this step
    ended: tuple[Order, ...] = ()  # the orders that ended or were replaced in this step

    def on(self, channel: str) -> Order | None:
        """The order that is running on a channel, or None."""
        return next((order for order in self if order.channel == channel), None)


def _with_changes(running: Orders, earlier: Orders) -> Orders:
    """A copy of `running` that says what has started and ended since `earlier`."""
    orders = Orders(running)
    orders.started = tuple([order for order in running if not _is_among(order, earlier)])
    orders.ended = tuple([order for order in earlier if not _is_among(order, running)])
    return orders


def _is_among(order: Order, orders: Orders) -> bool:
    return (order.serial, order.channel) in [(other.serial, other.channel) for other in orders]


_STATUSES: dict[int, Literal["running", "success", "failure"]] = {
    RUNNING: "running",
    SUCCESS: "success",
    FAILURE: "failure",
}


class Agent:
    """One running instance of a bot, with its own memory. Make one with `Bot.spawn`.

    Only one thread may use an agent at a time.
    """

    def __init__(self, roster: Roster, row: int) -> None:
        self._roster = roster
        self._row = row
        self._rows = np.array([row])
        self._base = row * roster.minds.values.shape[1]  # where its values start in `roster.flat`
        self._orders = Orders()
        self._is_restored = False
        self._spans: list[tuple[int, int]] = []  # where the values of those orders are in `roster.flat`
        self._written: list[Any] = []  # those values, as they were when the orders were read
        roster.handles[row] = self

    def step(self, dt: float, senses: Mapping[str, Any], entities: Mapping[int, Any] | None = None) -> Orders:
        """Think once, and return the orders that are running.

        `dt` is the game seconds since the last step. `senses` has a value for each sense that the bot uses.
        `entities` maps ids to positions, for remembered entities that no sense shows.
        """
        roster = self._roster
        if self._row == GONE:
            raise InputError("This agent has been removed. Spawn another.")
        dt = checked_time(dt)
        roster.inputs.write_one(roster.flat, self._base, senses, entities)
        if roster.is_social:
            is_changed = roster.step(self._rows, dt)
        else:
            is_changed = roster.step_quietly(
                roster.linked.brains, roster.minds, self._rows, roster.places, dt
            )
        if is_changed or self._is_restored:
            earlier, self._orders = self._orders, self._read_orders()
            self._is_restored = False
            return _with_changes(self._orders, earlier)
        if self._spans and self._written != [roster.flat[start:end].tolist() for start, end in self._spans]:
            self._orders = self._read_orders()
        return self._orders

    def done(self, order: Order, ok: bool = True) -> None:
        """Report that an order has succeeded or, with `ok=False`, failed. An ended order is ignored."""
        if not isinstance(order, Order):
            raise InputError(f"`done` takes one of the orders that `step` gave, not {type(order).__name__}.")
        if self._row != GONE:
            channel, memory = self._roster.layout.channels.index(order.channel), self._memory
            if memory.channels[channel].serial == order.serial:
                finish_action(memory, channel, ok)

    def remove(self) -> tuple[Order, ...]:
        """Remove the agent for good, so that it is no longer ranked. Returns the orders that this ends."""
        if self._row != GONE:
            self._roster.dismiss(self._rows)
        ended, self._orders = tuple(self._orders), Orders()
        return ended

    @property
    def status(self) -> Literal["running", "success", "failure"]:
        """How the plan ended in the last step, or "running". A plan that ends starts again."""
        return _STATUSES[int(self._memory.mind[0].status)]

    @property
    def active(self) -> tuple[str, ...]:
        """The names of the states, goals and named trees that the agent is in, outermost first."""
        return active_names(self._roster.linked, self._memory)

    @property
    def variables(self) -> dict[str, Any]:
        """The value of each VAR, by name. A place is given as its position, or None if it is missing."""
        program, values = self._roster.program, self._memory.values
        return {
            variable.name: saving.variable_value(variable, values, program) for variable in program.variables
        }

    @property
    def fired(self) -> dict[Line, int]:
        """How often each line has fired, in this agent and its allies together."""
        return self._roster.firings()

    def explain(self) -> tuple[Reason, ...]:
        """The lines behind the current orders, outermost first, with the values that they read."""
        return explain(self._roster.linked, self._memory)

    def state(self) -> dict[str, Any]:
        """The agent's whole memory, as plain data that JSON can hold."""
        return saving.save(self._roster.program, self._memory)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Carry on from what `state()` returned. The next step reports the running orders as started."""
        saving.restore(self._roster.program, self._roster.linked, self._memory, state)
        self._is_restored = True

    @property
    def _memory(self) -> AgentMemory:
        if self._row == GONE:
            raise InputError("This agent has been removed. Spawn another.")
        return self._roster.memory(self._row)

    def _read_orders(self) -> Orders:
        roster, orders = self._roster, []
        self._spans, self._written = [], []
        channels = columns(roster.minds.channels)[self._row]
        serials = channels["serial"].tolist()
        for channel, node in enumerate(channels["node"].tolist()):
            if node == NONE:
                continue
            ir_node = roster.linked.branches[node]
            target = position = entity = None
            arguments: dict[str, float] = {}
            if ir_node.expression:
                start = self._base + roster.layout.order_slot(channel)
                self._spans.append((start, start + roster.layout.order_size))
                self._written.append(values := roster.flat[start : start + roster.layout.order_size].tolist())
                names = roster.layout.actions[ir_node.name].arguments
                arguments = dict(zip(names, values[FIRST_ARGUMENT:], strict=False))
                if ir_node.target:
                    target = roster.program.place_names[int(values[SOURCE])]
                    position = tuple(values[TARGET : TARGET + roster.program.vocabulary.dimensions])
                    entity = int(values[TARGET + ID]) if values[TARGET + ID] >= 0 else None
            name, line = roster.layout.channels[channel], ir_node.line.number
            orders.append(
                Order(ir_node.name, target, position, entity, arguments, name, line, serials[channel])
            )
        return Orders(orders)


def spawn(
    program: Program, linked: LinkedPrograms, seed: int, ally: Agent | None, state: Mapping[str, Any] | None
) -> Agent:
    """Make an agent, on the team of `ally` or on a new team. This implements `Bot.spawn`."""
    if ally is not None and (
        not isinstance(ally, Agent) or ally._roster.program is not program or ally._row == GONE
    ):
        raise InputError("An ally must be a living agent of the same bot.")
    roster = ally._roster if ally else Roster(program, linked)
    team = roster.teams[ally._rows] if ally else np.zeros(1, np.int64)
    agent = Agent(roster, int(roster.enrol(team, np.array([derive_key("agent", seed, roster.enrolled)]))[0]))
    if state is not None:
        try:
            agent.restore(state)
        except InputError:
            agent.remove()
            raise
    return agent
