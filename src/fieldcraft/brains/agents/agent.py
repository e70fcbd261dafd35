"""One agent, stepped from a dict."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from fieldcraft.brains.agents import saving
from fieldcraft.brains.agents.orders import Order, Orders, with_changes
from fieldcraft.brains.agents.roster import GONE, Roster, checked_time
from fieldcraft.brains.explaining import Reason, active_names, explain
from fieldcraft.brains.linking import Linked
from fieldcraft.brains.problems import Line
from fieldcraft.brains.program import Program
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.model import ID, NONE, SOURCE, TARGET, Memory
from fieldcraft.brains.runtime.thinking import finish
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import columns

_STATUSES: dict[int, Literal["running", "success", "failure"]] = {
    model.RUNNING: "running",
    model.SUCCESS: "success",
    model.FAILURE: "failure",
}


class Agent:
    """A bot at work, with a memory of its own. Make one with `Bot.spawn`. One thread may use it at a time."""

    def __init__(self, roster: Roster, row: int) -> None:
        self._roster, self._row, self._rows = roster, row, np.array([row])
        self._base = row * roster.minds.values.shape[1]
        self._orders, self._is_restored = Orders(), False
        self._spans: list[tuple[int, int]] = []  # of the values in those orders
        self._written: list[Any] = []
        roster.handles[row] = self

    def step(self, dt: float, senses: Mapping[str, Any], entities: Mapping[int, Any] | None = None) -> Orders:
        """Think, `dt` game seconds after the last step. `entities` gives the positions of some ids."""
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
            earlier, self._orders, self._is_restored = self._orders, self._read_orders(), False
            return with_changes(self._orders, earlier)
        if self._spans and self._written != [roster.flat[start:end].tolist() for start, end in self._spans]:
            self._orders = self._read_orders()
        return self._orders

    def done(self, order: Order, ok: bool = True) -> None:
        """Say that an order has succeeded, or failed. One that has already ended is ignored."""
        if not isinstance(order, Order):
            raise InputError(f"`done` takes one of the orders that `step` gave, not {type(order).__name__}.")
        if self._row != GONE:
            channel, memory = self._roster.layout.channels.index(order.channel), self._memory
            if memory.channels[channel].serial == order.serial:
                finish(memory, channel, ok)

    def remove(self) -> tuple[Order, ...]:
        """Leave the team, so that its ranks close up. Returns the orders that this ends."""
        if self._row != GONE:
            self._roster.dismiss(self._rows)
        ended, self._orders = tuple(self._orders), Orders()
        return ended

    @property
    def status(self) -> Literal["running", "success", "failure"]:
        """How the plan ended in the last step, if it did. It then starts again."""
        return _STATUSES[int(self._memory.mind[0].status)]

    @property
    def active(self) -> tuple[str, ...]:
        """The names of the states, goals and trees that it is in, outermost first."""
        return active_names(self._roster.linked, self._memory)

    @property
    def variables(self) -> dict[str, Any]:
        """A place is given as its position, or None."""
        program, values = self._roster.program, self._memory.values
        return {variable.name: saving.shown(variable, values, program) for variable in program.variables}

    @property
    def fired(self) -> dict[Line, int]:
        """How often each line has fired, in this agent and its allies."""
        return self._roster.firings()

    def explain(self) -> tuple[Reason, ...]:
        """The lines behind its orders, outermost first."""
        return explain(self._roster.linked, self._memory)

    def state(self) -> dict[str, Any]:
        """All that it remembers, as plain data that JSON can hold."""
        return saving.save(self._roster, self._memory)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Carry on from `state()`. The next step starts the running orders again, as a loaded game needs."""
        saving.restore(self._roster, self._memory, state)
        self._is_restored = True

    @property
    def _memory(self) -> Memory:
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
            branch = roster.linked.branches[node]
            target = position = entity = None
            arguments: dict[str, float] = {}
            if branch.expression:
                start = self._base + roster.layout.order_slot(channel)
                self._spans.append((start, start + roster.layout.order_size))
                self._written.append(values := roster.flat[start : start + roster.layout.order_size].tolist())
                names = roster.layout.actions[branch.name].arguments
                arguments = dict(zip(names, values[model.FIRST_ARGUMENT :], strict=False))
                if branch.target:
                    target = roster.program.place_names[int(values[SOURCE])]
                    position = tuple(values[TARGET : TARGET + roster.program.vocabulary.dimensions])
                    entity = int(values[TARGET + ID]) if values[TARGET + ID] >= 0 else None
            channel_name = roster.layout.channels[channel]
            orders.append(
                Order(
                    branch.name,
                    target,
                    position,
                    entity,
                    arguments,
                    channel_name,
                    branch.line.number,
                    serials[channel],
                )
            )
        return Orders(orders)


def spawn(
    program: Program, linked: Linked, seed: int, ally: Agent | None, state: Mapping[str, Any] | None
) -> Agent:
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
