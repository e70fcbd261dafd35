"""Thousands of agents that are stepped together, from arrays of senses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.brains.host.agent import Agent
from fieldcraft.brains.host.agent_group import EMPTY, AgentGroup, checked_time, infinite_argument
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import ID, NONE, TARGET
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, Floats, Ints, columns


@dataclass(frozen=True, eq=False)
class CrowdOrders:
    """A crowd's orders on one channel, with a row for each agent. Handle `ended` before `started`."""

    action: Ints  # the running action, as an index of `Vocabulary.actions`; -1 for none
    started: Bools  # whether that action began in this step
    ended: Bools  # whether the action of the step before has ended or been replaced
    _values: Floats = field(repr=False)
    _vocabulary: Vocabulary = field(repr=False)

    @cached_property
    def position(self) -> Floats:
        """The position of each order's target; NaN where there is none."""
        places = self._values[:, TARGET : TARGET + self._vocabulary.dimensions]
        return np.where(self._has_target[:, None], places, np.nan)

    @cached_property
    def entity(self) -> Ints:
        """The id of each order's target; -1 where there is none."""
        return np.where(self._has_target, self._values[:, TARGET + ID], NONE).clip(min=NONE).astype(np.int64)

    def argument(self, name: str) -> Floats:
        """The value of the argument `name` in each order; NaN where the action has no such argument.

        A label is its index in the argument's list. A place is a position, which is NaN if the place is
        missing. For the id of an entity, add ".id" to the name.
        """
        layout, (key, _, part) = layout_of(self._vocabulary), name.partition(".")
        declared = [action.arguments[key] for action in layout.actions.values() if key in action.arguments]
        if not declared or part not in ("", "id" if declared[0].type == "entity" else ""):
            names = (name for offsets in layout.offsets.values() for name in offsets)
            raise InputError(f"No action has an argument '{name}'.{suggest(name, names)}")
        column = np.array([offsets.get(key, NONE) for offsets in [*layout.offsets.values(), {}]])[self.action]
        values = np.where(column == NONE, np.nan, self._values[np.arange(len(column)), column])
        if declared[0].is_place:
            place = self._values[:, layout.place_offsets[key] :]
            if part:
                return np.where(np.isfinite(values) & (place[:, ID] >= 0), place[:, ID], np.nan)
            return np.where(np.isfinite(values)[:, None], place[:, : self._vocabulary.dimensions], np.nan)
        if (is_infinite := np.isinf(values)).any():
            raise infinite_argument(self._vocabulary.actions[self.action[is_infinite.argmax()]], name)
        return values

    @property
    def _has_target(self) -> Bools:
        aims = [bool(action.target) for action in layout_of(self._vocabulary).actions.values()]
        return np.asarray(np.array([*aims, False])[self.action])


class Crowd:
    """Many agents of one bot, each in a row of the arrays. Make one with `Bot.spawn_many`.

    An agent keeps its row until it is removed. A new agent may then take that row.
    """

    def __init__(self, group: AgentGroup, seed: int) -> None:
        self._group = group
        self._random = np.random.RandomState(derive_key("crowd", seed) % 2**32)
        self._running = np.empty(
            (0, len(group.layout.channels)), np.int64
        )  # [row, channel]: the last serial, or 0

    def __len__(self) -> int:
        """The number of rows, empty ones included, which is how long arrays of senses must be."""
        return len(self._group.teams)

    __iter__ = None  # some rows are empty, so iterate over the rows that are `alive`

    def __getitem__(self, row: int) -> Agent:
        """The agent in a row, to explain it, read its variables, or save and restore it."""
        if not (isinstance(row, Integral) and 0 <= row < len(self) and self._group.teams[row] != EMPTY):
            raise InputError(f"There is no living agent in row {row!r}.")
        return self._group.handles.get(int(row)) or Agent(self._group, int(row))

    @property
    def alive(self) -> Bools:
        """Whether each row holds an agent."""
        return np.asarray(self._group.teams != EMPTY)

    @property
    def fired(self) -> dict[Line, int]:
        """How often each line has fired, in all the agents together."""
        return self._group.firings()

    def add(self, count: int = 1, *, team: ArrayLike = 0) -> Ints:
        """Add agents, and return their rows. `team` is one number for all of them, or one for each."""
        teams = np.asarray(_without_mask("team", team))
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"The count must be a whole number, 0 or more, not {count!r}.")
        if teams.dtype.kind not in "iu" or teams.shape not in ((), (count,)) or (teams < 0).any():
            raise InputError(
                "A team is a whole number, 0 or more. Give one for all the agents, or one for each."
            )
        self._group.check_room(count)
        keys = self._random.randint(2**63 - 1, size=count, dtype=np.int64)
        return self._group.add(np.broadcast_to(teams, count), keys)

    def remove(self, agents: ArrayLike) -> None:
        """Remove agents, given as rows or as a mask. The next step reports their orders as ended."""
        self._group.remove(self._checked(agents))

    def step(
        self, dt: float, senses: Mapping[str, ArrayLike | None], entities: ArrayLike | None = None
    ) -> dict[str, CrowdOrders]:
        """Let every agent think once, and return the orders by the name of their channel.

        `dt` is the game seconds since the last step. Each sense is one value for all, or has a row for each
        agent. `entities[id]` is the position of a remembered entity that no sense shows, or NaN.
        """
        group, dt = self._group, checked_time(dt)
        group.sense_writer.write_many(group.pool.values, senses, entities)
        group.observe(rows := np.flatnonzero(self.alive), dt, senses, is_one=False)
        group.step(rows, dt)

        if added := len(self) - len(self._running):
            self._running = np.pad(self._running, ((0, added), (0, 0)))
        channels = columns(group.pool.channels)
        action = channels["action"].copy()
        before, self._running = self._running, channels["serial"] * (action != NONE)
        is_changed = before != self._running
        started, ended = is_changed & (action != NONE), is_changed & (before != 0)
        orders, vocabulary = {}, group.program.vocabulary
        for index, name in enumerate(group.layout.channels):
            start = group.layout.order_slot(index)
            values = group.pool.values[:, start : start + group.layout.order_size].copy()
            orders[name] = CrowdOrders(
                action[:, index], started[:, index], ended[:, index], values, vocabulary
            )
        return orders

    def done(self, agents: ArrayLike, ok: ArrayLike = True, *, channel: str | None = None) -> None:
        """Report that the orders of some agents, given as rows or as a mask, have succeeded or failed.

        `ok` is one value, or one for each of these agents. If `agents` is a mask, `ok` may also have one
        value for each row of the crowd. `channel`
        defaults to the vocabulary's first.
        """
        channels, rows = self._group.layout.channels, self._checked(agents)
        if channel is not None and channel not in channels:
            raise InputError(f"There is no channel '{channel}'.{suggest(channel, channels)}")
        outcomes: Any = np.asarray(_without_mask("ok", ok), bool)
        if outcomes.shape == (len(self),) and np.asarray(agents).dtype.kind == "b":
            outcomes = outcomes[rows]
        if outcomes.shape not in ((), rows.shape):
            raise InputError(f"Give one value of `ok`, or one for each of these {len(rows):,} agents.")
        index = channels.index(channel) if channel else 0
        self._group.finish_actions(rows, index, np.array(np.broadcast_to(outcomes, len(rows))))

    def _checked(self, agents: ArrayLike) -> Ints:
        given = np.atleast_1d(_without_mask("agents", agents))
        if given.dtype.kind == "b" and given.shape == (len(self),):
            return np.flatnonzero(given & self.alive)
        if given.ndim == 1 and (given.dtype.kind in "iu" or given.size == 0):
            rows = given.astype(np.int64)
            if ((rows >= 0) & (rows < len(self))).all() and (self._group.teams[rows] != EMPTY).all():
                return rows
        raise InputError(f"Give the rows of living agents, or a mask of length {len(self):,}.")


def _without_mask(name: str, values: ArrayLike) -> ArrayLike:
    if np.ma.is_masked(values):
        raise InputError(f"`{name}` has masked values, which mean nothing here. Replace them with .filled().")
    return values
