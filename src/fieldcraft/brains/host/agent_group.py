"""The memory of all the agents behind one `Crowd`, or one `Agent` and its allies; and stepping them."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason, explain
from fieldcraft.brains.host import saving
from fieldcraft.brains.host.planners import PlannerBinding, bind_planners
from fieldcraft.brains.host.senses import SenseWriter
from fieldcraft.brains.ir import Program
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import (
    ANNOUNCED,
    FIRST_SENSE,
    HOLDS,
    ID,
    NOW,
    PLACE_SIZE,
    SELF,
    AgentMemory,
    AgentPool,
    Bytecode,
)
from fieldcraft.brains.vm.interpreter import finish_action, memory_of, reset_agent, think
from fieldcraft.brains.vm.teams import (
    Position,
    broadcast,
    count_all,
    measure_rank_keys,
    rank_all,
    share,
    shares_anything,
    update_entities,
)
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Bools, Floats, Ints, columns

if TYPE_CHECKING:
    from fieldcraft.brains.host.tactics import GroupTactics, HasTables
    from fieldcraft.brains.vm.tactics.state import Tactics
    from fieldcraft.core.pointers import Pinned

EMPTY = -1  # the team of a row that holds no agent
MAX_AGENTS = 1_000_000

_NOT_PICKLED = ("_store", "flat", "think", "bytecode", "_planning")


class AgentGroup:
    """Agents that run one program, with a row each. A row that is emptied is given to the next new agent."""

    def __init__(
        self, program: Program, linked: LinkedPrograms, tactical_map: "HasTables | None" = None
    ) -> None:
        self.tactics = _tactics_for(program, tactical_map)
        self.program, self.linked, self.layout = program, linked, layout_of(program.vocabulary)
        self.teams = np.empty(0, np.int64)  # for each row
        self.pool = self._store = linked.new_pool(0)
        self.place_count = len(self.layout.places)
        self.actions = list(self.layout.actions.items())  # each one's name and declaration, by number
        self.has_other_arguments = {  # the actions with an argument that is not a number
            name
            for name, action in self.actions
            if any(each.type != "number" for each in action.arguments.values())
        }
        self.sense_writer = SenseWriter(program)
        self.added = 0  # how many agents it has ever had
        self.handles: dict[int, Any] = {}  # by row: the one Agent, if any, that stands for it
        self.only_thinks = not (
            program.ranks or program.messages or self.tactics
        )  # so `think` stands in for `step`
        self._planning: PlannerBinding = None
        self._resize(0)
        self.think = specialised(_think_all, linked.bytecode, self.pool, self.teams, 0, 0.0)

    def __getstate__(self) -> dict[str, Any]:
        """Typed tables cannot be pickled, so the pool goes as bytes. Views and machine code stay behind."""
        state = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return state | {"pool": [np.asarray(rows).tobytes() for rows in self.pool]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self._store = self.linked.new_pool(len(self.teams))
        for rows, data in zip(map(np.asarray, self._store), state["pool"], strict=True):
            rows[:] = np.frombuffer(data, rows.dtype).reshape(rows.shape)
        self._planning = None
        self._resize(len(self.teams))
        self.think = specialised(_think_all, self.linked.bytecode, self.pool, self.teams, 0, 0.0)

    def check_room(self, count: int) -> None:
        if (size := int((self.teams != EMPTY).sum()) + count) > MAX_AGENTS:
            raise InputError(f"That makes {size:,} agents, over the limit of {MAX_AGENTS:,}.")

    def add(self, teams: Ints, keys: Ints) -> Ints:
        """Add agents with these teams and keys for their random numbers. Returns their rows."""
        rows = np.flatnonzero(self.teams == EMPTY)[: len(teams)]
        size = len(self.teams) + len(teams) - len(rows)
        self.added += len(teams)
        rows = np.concatenate([rows, np.arange(len(self.teams), size)])
        self._resize(size)
        columns(self.pool.node_states).view(np.uint8)[rows] = 0  # a reset keeps what a row's last agent left
        _reset_all(self.linked.bytecode, self.pool, rows)
        self.pool.values[rows, SELF + ID] = self._free_ids(rows)
        self.teams[rows] = teams
        states = columns(self.pool.agents)[:, 0]
        states["key"][rows], states["draws"][rows] = keys, 0
        if self.tactics:
            self.tactics.add(rows, teams, size)
        if self.program.needs_allies:
            self._copy_team_variables(np.setdiff1d(np.flatnonzero(self.teams != EMPTY), rows), rows)
            self._link_allies()
        return rows

    def remove(self, rows: Ints) -> None:
        if self.tactics:
            self.tactics.note_losses(self._pinned, rows[self.pool.values[rows, NOW] > 0])
        _reset_all(self.linked.bytecode, self.pool, rows)
        self.teams[rows] = EMPTY
        if self.program.needs_allies:
            self._link_allies()
        for row in self.handles.keys() & rows.tolist() if self.handles else ():
            self.handles.pop(row)._row = EMPTY  # or it would stand for the row's next agent

    def observe(self, rows: Ints, dt: float, senses: Mapping[str, Any], *, is_one: bool) -> None:
        """Before a step, tell the teams what their agents see, if the bot uses their memory of enemies."""
        if self.tactics:
            self.tactics.observe(self._pinned, rows, dt, senses, is_one)

    def step(self, rows: Ints, dt: float) -> bool:
        """Rank, think and pass messages. Returns whether any action started or ended.

        Allies that are not among `rows` are ranked by the keys of their own last step.
        """
        if self.tactics and (tactical := self._pinned.value.bytecode).tactics != self.bytecode.tactics:
            self._bind(tactical)
        bytecode = self.bytecode
        if self.program.ranks:
            _measure_all(bytecode, self.pool, rows, self.place_count)
            for key, slot in self.program.ranks:
                (count_all if key.type == "fact" else rank_all)(self.pool.values, slot, self.teams)
        is_changed = self.think(bytecode, self.pool, rows, self.place_count, dt)
        if self.program.messages:
            outboxes = [message.outbox for message in self.program.messages]
            if len(speakers := rows[self.pool.values[rows[:, None], outboxes].any(axis=1)]):
                by_team = np.argsort(self.teams, kind="stable")
                spans = np.searchsorted(self.teams[by_team], self.teams[speakers, None] + (0, 1))
                _broadcast_all(bytecode, self.pool, speakers, by_team, spans)
        return is_changed

    def finish_actions(self, rows: Ints, channel: int, is_ok: Bools) -> None:
        _finish_all(self.pool, rows, channel, is_ok)

    def memory(self, row: int) -> AgentMemory:
        return memory_of(self.pool, row)

    def explain(self, row: int) -> tuple[Reason, ...]:
        reasons = explain(self.linked, self.memory(row))
        return (*reasons, *self.tactics.explain(self._pinned, row)) if self.tactics else reasons

    def recall(self, row: int, word: str, xy: object) -> Any:
        if not self.tactics:
            raise InputError(f"A team keeps its {word} only if its bot uses {word}(...).")
        return self.tactics.recall(self._pinned, row, word, xy)

    def save(self, row: int) -> dict[str, Any]:
        state = saving.save(self.program, self.memory(row))
        if self.tactics and (team := self.tactics.save(row)):
            state["team"] = saving.with_text_infinities(team)
        return state

    def restore(self, row: int, state: Mapping[str, Any]) -> None:
        """What the agent shares with its team is restored for the whole team."""
        team = (
            self.tactics.read_saved(state.get("team"))
            if self.tactics and isinstance(state, Mapping)
            else None
        )
        saving.restore(self.program, self.linked, self.memory(row), state)
        if self.tactics:
            self.tactics.restore(row, team, self.pool)
        for node, node_state in zip(self.program.nodes, self.pool.node_states[row], strict=True):
            if node.role is not None and node_state.running:
                self.pool.values[row, node.role + HOLDS] = 1.0
        if self.program.needs_allies:
            self._copy_team_variables(np.array([row]), np.flatnonzero(self.teams == self.teams[row]))
            self._link_allies()

    def firings(self) -> dict[Line, int]:
        """How often each line has fired, in all the agents together."""
        return dict(zip(self.program.lines, self.pool.fired[self.linked.counters[0]].tolist(), strict=True))

    @property
    def _pinned(self) -> "Pinned[Tactics]":
        assert self.tactics
        return self.tactics.bound(self.linked.bytecode, self.pool)

    def _copy_team_variables(self, sources: Ints, targets: Ints) -> None:
        """Give each of `targets` the team variables of one of `sources` on its team, if there is one."""
        source_of = dict(zip(self.teams[sources].tolist(), sources.tolist(), strict=True))
        rows = [
            source_of.get(team, row)
            for team, row in zip(self.teams[targets].tolist(), targets.tolist(), strict=True)
        ]
        for variable in self.program.variables:
            if variable.is_shared:
                self.pool.values[targets, variable.slot : variable.end] = self.pool.values[
                    rows, variable.slot : variable.end
                ]

    def _link_allies(self) -> None:
        """Join the agents of each team in a ring, and count the holders of each role."""
        order = np.argsort(self.teams, kind="stable")
        teams = self.teams[order]
        following = np.where(
            np.append(teams[1:], EMPTY - 1) == teams, np.arange(len(teams)) + 1, np.searchsorted(teams, teams)
        )
        columns(self.pool.agents)["next_ally"][order, 0] = order[following]
        for role in self.program.roles:
            count_all(self.pool.values, role + HOLDS, self.teams)
            self.pool.values[:, role + ANNOUNCED] = self.pool.values[:, role + HOLDS]

    def _free_ids(self, rows: Ints) -> Ints:
        """An agent's id is its row, unless an agent that was restored in another row already has that id."""
        held = self.pool.values[self.teams != EMPTY, SELF + ID].astype(np.int64)
        return np.where(np.isin(rows, held), held.max(initial=len(self.teams)) + 1 + rows, rows)

    def _resize(self, size: int) -> None:
        """The store doubles, so that adding agents one by one does not take quadratic time."""
        if size > len(self._store.values):
            grown = self.linked.new_pool(max(size, 2 * len(self._store.values)))
            for old, new in zip(self._store, grown, strict=True):
                columns(new)[: len(old)] = old
            self._store = grown
        states, values, nodes, channels, fired = self._store
        self.pool = AgentPool(
            columns(states)[:size], values[:size], columns(nodes)[:size], columns(channels)[:size], fired
        )
        self.teams = np.append(self.teams, np.full(size - len(self.teams), EMPTY))
        self.flat = values.reshape(-1).data  # many times quicker than NumPy for one number
        self._bind(self.linked.bytecode)

    def _bind(self, bytecode: Bytecode) -> None:
        """Think with `bytecode` from now on, with its planners bound to the pool as it now is."""
        self.bytecode, self._planning = bind_planners(self.linked, bytecode, self.pool, self._planning)


def _tactics_for(program: Program, tactical_map: "HasTables | None") -> "GroupTactics | None":
    if not program.tactical_words:
        return None
    from fieldcraft.brains.host.tactics import GroupTactics  # other bots need none of its kernels

    return GroupTactics(program, tactical_map)


def checked_time(dt: float) -> float:
    try:
        if 0 <= dt < math.inf:
            return float(dt)
    except (TypeError, ValueError):
        pass
    raise InputError(f"dt is the game seconds since the last step: zero or more, not {dt!r}.")


def infinite_argument(
    action: str, name: str, *, file: str | None = None, line: int | None = None
) -> InputError:
    """The error for an order that would pass infinity on to the game."""
    return InputError(
        f"The argument '{name}' of {action} is infinite. That comes from an infinite sense, the distance to "
        "a missing place or a division by zero. Limit it in the bot, with clamp(x, low, high).",
        file=file,
        line=line,
    )


@kernel
def _locate(place_count: int, values: Floats, slot: int) -> Position:
    """A remembered entity is wherever a sense shows it, and otherwise where the game said, or missing."""
    found = slot
    for sense in range(FIRST_SENSE, FIRST_SENSE + PLACE_SIZE * place_count, PLACE_SIZE):
        if values[sense + ID] == values[slot + ID] and is_known(values, sense):
            found = sense
    return values[found], values[found + 1], values[found + 2]


@entry_point
def _think_all(bytecode: Bytecode, pool: AgentPool, rows: Ints, place_count: int, dt: float) -> bool:
    is_changed = False
    for row in rows:
        memory = memory_of(pool, row)
        update_entities(bytecode, 0, memory.values, _locate, place_count, False)
        think(bytecode, memory, memory.values[NOW] + dt)
        if shares_anything(bytecode.headers[0]):
            share(bytecode, pool, row)
        is_changed |= memory.agent[0].changed
    return is_changed


@entry_point
def _measure_all(bytecode: Bytecode, pool: AgentPool, rows: Ints, place_count: int) -> None:
    for row in rows:
        update_entities(bytecode, 0, pool.values[row], _locate, place_count, False)
        measure_rank_keys(bytecode, memory_of(pool, row))


@entry_point
def _broadcast_all(bytecode: Bytecode, pool: AgentPool, speakers: Ints, rows: Ints, spans: Ints) -> None:
    """The team of `speakers[i]` is `rows[spans[i, 0]:spans[i, 1]]`."""
    for index in range(len(speakers)):
        broadcast(bytecode, pool, speakers[index], rows[spans[index, 0] : spans[index, 1]], -math.inf)


@entry_point
def _reset_all(bytecode: Bytecode, pool: AgentPool, rows: Ints) -> None:
    for row in rows:
        reset_agent(bytecode, memory_of(pool, row), 0)


@entry_point
def _finish_all(pool: AgentPool, rows: Ints, channel: int, is_ok: Bools) -> None:
    for index in range(len(rows)):
        finish_action(memory_of(pool, rows[index]), channel, is_ok[index])
