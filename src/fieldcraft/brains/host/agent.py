"""One agent that is stepped from a dict of senses, and the orders that it gives."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason, active_names
from fieldcraft.brains.debug.plans import Plan, plans_of
from fieldcraft.brains.host import saving
from fieldcraft.brains.host.agent_group import EMPTY, AgentGroup, checked_time, infinite_argument
from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import FIRST_ARGUMENT, HOLDS, ID, NONE, SOURCE, TARGET, AgentMemory
from fieldcraft.brains.vm.interpreter import finish_action
from fieldcraft.brains.vm.node_kinds import FAILURE, RUNNING, SUCCESS
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import columns

if TYPE_CHECKING:
    from fieldcraft.brains.host.tactics import HasTables


class Order(NamedTuple):
    """An action for the game to carry out. Each step returns it, with current values, while it runs."""

    action: str  # its name in the vocabulary
    target: str | None  # the name of the sense, variable, message field or query that it is aimed at
    position: tuple[float, ...] | None  # the target's position
    entity: int | None  # the target's id, if it has one
    arguments: Mapping[str, Any]  # every argument of the action: a number, a label, or a position or None
    channel: str  # the channel that it runs on
    line: int  # the number of the line that gave it, or 0 if a Python bot did
    serial: int  # counts the agent's orders on this channel; orders on two channels may have the same serial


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

    def __init__(self, group: AgentGroup, row: int) -> None:
        self._group = group
        self._row = row
        self._rows = np.array([row])
        self._base = row * group.pool.values.shape[1]  # where its values start in `group.flat`
        self._orders = Orders()
        self._is_stale = False  # the next step must read the orders, even if it changes none
        self._spans: list[tuple[int, int]] = []  # where the values of those orders are in `group.flat`
        self._written: list[Any] = []  # those values, as they were when the orders were read
        group.handles[row] = self

    def step(self, dt: float, senses: Mapping[str, Any], entities: Mapping[int, Any] | None = None) -> Orders:
        """Think once, and return the orders that are running.

        `dt` is the game seconds since the last step. `senses` has a value for each sense that the bot uses.
        `entities` maps ids to positions, for remembered entities that no sense shows.
        """
        group = self._group
        if self._row == EMPTY:
            raise InputError("This agent has been removed. Spawn another.")
        dt = checked_time(dt)
        group.sense_writer.write_one(group.flat, self._base, senses, entities)
        if not group.only_thinks:
            group.observe(self._rows, dt, senses, is_one=True)
            is_changed = group.step(self._rows, dt)
        else:
            is_changed = group.think(group.bytecode, group.pool, self._rows, group.place_count, dt)
        if is_changed or self._is_stale:
            earlier, self._orders = self._orders, self._read_orders()
            self._is_stale = False
            return _with_changes(self._orders, earlier)
        if self._spans and self._written != [group.flat[start:end].tolist() for start, end in self._spans]:
            self._orders = self._read_orders()
        return self._orders

    def done(self, order: Order, ok: bool = True) -> None:
        """Report that an order has succeeded or, with `ok=False`, failed. An ended order is ignored."""
        if not isinstance(order, Order):
            raise InputError(f"`done` takes one of the orders that `step` gave, not {type(order).__name__}.")
        if self._row != EMPTY:
            channel, memory = self._group.layout.channels.index(order.channel), self._memory
            if memory.channels[channel].serial == order.serial:
                finish_action(memory, channel, ok)

    def remove(self) -> tuple[Order, ...]:
        """Remove the agent for good, so that it is no longer ranked. Returns the orders that this ends."""
        if self._row != EMPTY:
            self._group.remove(self._rows)
        ended, self._orders = tuple(self._orders), Orders()
        return ended

    @property
    def status(self) -> Literal["running", "success", "failure"]:
        """How the plan ended in the last step, or "running". A plan that ends starts again."""
        return _STATUSES[int(self._memory.agent[0].status)]

    @property
    def active(self) -> tuple[str, ...]:
        """The names of the states, goals, trees, actions and roles that the agent is in, outermost first."""
        return active_names(self._group.linked, self._memory)

    @property
    def plans(self) -> tuple[Plan, ...]:
        """What each PLAN that the last step reached is doing and why, or why it has no plan."""
        return tuple(plans_of(self._group.linked, self._memory).values())

    @property
    def roles(self) -> tuple[str, ...]:
        """The names of the roles that the agent holds."""
        values = self._memory.values
        return tuple(name for slot, name in self._group.program.roles.items() if values[slot + HOLDS])

    @property
    def variables(self) -> dict[str, Any]:
        """The value of each VAR, by name. A place is given as its position, or None if it is missing."""
        program, values = self._group.program, self._memory.values
        return {
            variable.name: saving.variable_value(variable, values, program) for variable in program.variables
        }

    @property
    def fired(self) -> dict[Line, int]:
        """How often each line has fired, in this agent and its allies together."""
        return self._group.firings()

    def explain(self) -> tuple[Reason, ...]:
        """The lines behind the current orders, outermost first, with the values that they read.

        After them comes each query that the last step asked, with its candidates.
        """
        return self._group.explain(self._living_row)

    def belief(self, xy: ArrayLike) -> Any:
        """How likely a lost enemy is to be at a point, or at each of an array of points, from 0 to 1."""
        return self._group.recall(self._living_row, "belief", xy)

    def sightings(self, xy: ArrayLike) -> Any:
        """How recently an enemy was seen near a point, or near each of an array of points, from 0 to 1."""
        return self._group.recall(self._living_row, "sightings", xy)

    def losses(self, xy: ArrayLike) -> Any:
        """How recently an ally died near a point, or near each of an array of points, from 0 to 1."""
        return self._group.recall(self._living_row, "losses", xy)

    def state(self) -> dict[str, Any]:
        """The agent's whole memory, as plain data that JSON can hold."""
        return self._group.save(self._living_row)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Carry on from what `state()` returned. The next step reports the running orders as started."""
        self._group.restore(self._living_row, state)
        self._is_stale = True

    @property
    def _living_row(self) -> int:
        if self._row == EMPTY:
            raise InputError("This agent has been removed. Spawn another.")
        return self._row

    @property
    def _memory(self) -> AgentMemory:
        return self._group.memory(self._living_row)

    def _read_orders(self) -> Orders:
        group, orders = self._group, []
        self._spans, self._written = [], []
        channels = columns(group.pool.channels)[self._row]
        for channel, (node, _, number, serial, _) in enumerate(channels.tolist()):
            if number == NONE:
                continue
            name, action = group.actions[number]
            target = position = entity = None
            arguments: dict[str, Any] = {}
            if action.target or action.arguments:
                start = self._base + group.layout.order_slot(channel)
                end = start + group.layout.order_size
                self._spans.append((start, end))
                self._written.append(values := group.flat[start:end].tolist())
                arguments = dict(zip(action.arguments, values[FIRST_ARGUMENT:]))  # noqa: B905 - quicker
                if name in group.has_other_arguments:
                    arguments = read_arguments(group.program.vocabulary, name, values)
                if name in group.has_other_arguments or not math.isfinite(sum(arguments.values())):
                    self._check_arguments(group.linked.ir_nodes[node], arguments)
                if action.target:
                    target = group.program.place_names[int(values[SOURCE])]
                    position = tuple(values[TARGET : TARGET + group.program.vocabulary.dimensions])
                    entity = int(values[TARGET + ID]) if values[TARGET + ID] >= 0 else None
            line = 0 if node == NONE else group.linked.ir_nodes[node].line.number
            orders.append(Order(name, target, position, entity, arguments, action.channel, line, serial))
        return Orders(orders)

    def _check_arguments(self, node: IRNode, arguments: Mapping[str, Any]) -> None:
        for name, value in arguments.items():
            if value in (math.inf, -math.inf):
                self._is_stale = True
                raise infinite_argument(node.name, name, file=node.line.file, line=node.line.number)


def read_arguments(vocabulary: Vocabulary, action: str, order: Sequence[float]) -> dict[str, Any]:
    """An action's arguments, from the slots of its order. The id of an entity `x` has the key "x.id"."""
    layout = layout_of(vocabulary)
    arguments: dict[str, Any] = {}
    for name, argument in layout.actions[action].arguments.items():
        value = order[offset := layout.offsets[action][name]]
        if argument.is_place:
            arguments[name] = (
                tuple(order[offset : offset + vocabulary.dimensions]) if value < math.inf else None
            )
        else:
            arguments[name] = argument.labels[int(value)] if argument.labels else value
        if argument.type == "entity":
            arguments[f"{name}.id"] = (
                int(order[offset + ID]) if value < math.inf and order[offset + ID] >= 0 else None
            )
    return arguments


def spawn(
    program: Program,
    linked: LinkedPrograms,
    seed: int,
    ally: Agent | None,
    state: Mapping[str, Any] | None,
    tactical_map: "HasTables | None",
) -> Agent:
    """Make an agent, on the team of `ally` or on a new team. This implements `Bot.spawn`."""
    if ally is not None and (
        not isinstance(ally, Agent) or ally._group.program is not program or ally._row == EMPTY
    ):
        raise InputError("An ally must be a living agent of the same bot.")
    if ally and ally._group.tactics and tactical_map not in (None, ally._group.tactics.map):
        raise InputError("Allies share one tactical map. Give the same one as the ally has, or none.")
    group = ally._group if ally else AgentGroup(program, linked, tactical_map)
    team = group.teams[ally._rows] if ally else np.zeros(1, np.int64)
    agent = Agent(group, int(group.add(team, np.array([derive_key("agent", seed, group.added)]))[0]))
    columns(group.pool.channels)["serial"][agent._row] = 0  # a crowd needs those of a row to go on rising
    if state is not None:
        try:
            agent.restore(state)
        except InputError:
            agent.remove()
            raise
    return agent
