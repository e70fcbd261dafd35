"""The memory in which searches run, which all the agents of a pool share; and what both planners do in it."""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.brains.vm.evaluator import evaluate
from fieldcraft.brains.vm.format import NONE, AgentPool, Bytecode, Op
from fieldcraft.brains.vm.nodes.control import TIME_TOLERANCE
from fieldcraft.brains.vm.planning.format import PlannerTables
from fieldcraft.core.jit import kernel, subroutine
from fieldcraft.core.tables import Bools, Floats, Int32, Ints, Table, columns, table


class Result:
    """What the latest search found. Its plan is in `Planning.rows`, and its methods in `Planning.choices`."""

    length: int
    pending: int
    cost: float
    choices: int
    states: int  # how much of the budget it used
    blocker: int
    needed_by: int
    stamp: int  # counts the searches, so that the hash table need not be cleared for each


class SearchState:
    """GOAP: a state that has been reached. Its bits and numbers are in the same row of two other tables."""

    cost: float  # of the cheapest way here that is known
    estimate: float  # of the cost from here to the goal; never too high
    parent: Int32  # the state before it on that way, or NONE
    operator: Int32  # the operator that leads from there to here
    place: Int32  # in the heap; NONE once it has been expanded
    is_goal: bool


class OpenState:
    """GOAP: an entry of the heap. Its costs are the bits of floats, which are quicker to compare."""

    total: int  # the state's cost plus its estimate
    estimate: int
    state: int


class Frame:
    """HTN: a task that has been called. Its arguments are in the same row of `frame_arguments`."""

    caller: int  # the frame of the task that called it, or NONE
    call: int  # the subtask that did so. The caller carries on from the next
    method: int  # the method that is being tried
    depth: int
    length: int  # of the plan when it was called


class Planning(NamedTuple):
    """All that planners read and write, for the agents of one pool. What follows `tables` is scratch."""

    bytecode: Bytecode
    pool: AgentPool
    tables: PlannerTables
    result: Table[Result]  # one row
    rows: Floats  # a plan, laid out as in a PLAN's scratch memory
    choices: Ints
    step_costs: Floats
    real: Floats  # the real value of each of a problem's `written` slots, while others are imagined
    marks: Bools  # for each condition
    blamed: Bools  # for each condition
    shares: Floats  # GOAP, for each condition of the goal: what it adds to an estimate while it is unmet
    costs: Floats  # GOAP, for each operator: its cost if that is fixed, and otherwise 0
    usable: Ints  # GOAP: operators
    needs_set: Ints  # for each of those, from the first word of its Masks
    needs_clear: Ints  # likewise
    applicable: Ints  # GOAP: operators
    states: Table[SearchState]
    bits: Ints  # GOAP: [state, word]
    numbers: Floats  # GOAP: [state, number]. HTN: [step, slot], the `written` slots before that step
    number_bits: Ints  # the same memory, for hashing
    heap: Table[OpenState]
    buckets: Ints  # GOAP: a hash table, each entry of which is a search's stamp and a state
    frames: Table[Frame]
    frame_arguments: Floats


def new_planning(bytecode: Bytecode, pool: AgentPool, tables: PlannerTables) -> Planning:
    """Scratch memory for the largest search of any of the planners."""
    planners, problems, lists = map(columns, (tables.planners, tables.problems, tables.lists))
    sizes = lists["end"] - lists["start"]
    owners = np.repeat(planners, planners["end_problem"] - planners["first_problem"])
    is_htn = problems["root"] != NONE
    limit, width = int(planners["limit"].max()), int(planners["width"].max())
    states = int(owners["budget"][~is_htn].max(initial=0)) + 1  # and one for the successor being made
    frames = int((owners["budget"] + limit + 2)[is_htn].max(initial=0))
    numbers = np.where(
        is_htn, (limit + 1) * sizes[problems["written"]], (owners["budget"] + 1) * sizes[problems["numbers"]]
    )
    conditions, operators = len(tables.conditions), len(tables.operators)
    values = np.empty(int(numbers.max()))
    return Planning(
        bytecode,
        pool,
        tables,
        result=table(Result, 1),
        rows=np.empty(limit * (1 + width)),
        choices=np.empty(limit, np.int64),
        step_costs=np.empty(limit),
        real=np.empty(int(sizes[problems["written"]].max())),
        marks=np.empty(conditions, bool),
        blamed=np.empty(conditions, bool),
        shares=np.empty(conditions),
        costs=np.empty(operators),
        usable=np.empty(operators, np.int64),
        needs_set=np.empty(operators, np.int64),
        needs_clear=np.empty(operators, np.int64),
        applicable=np.empty(operators, np.int64),
        states=table(SearchState, states),
        bits=np.empty(int(((owners["budget"] + 1) * problems["words"]).max()), np.int64),
        numbers=values,
        number_bits=values.view(np.int64),
        heap=table(OpenState, states),
        buckets=np.zeros(1 << (2 * states).bit_length(), np.int64),
        frames=table(Frame, frames),
        frame_arguments=np.empty(frames * width),
    )


class IndexList(NamedTuple):
    """One of `PlannerTables.lists`. It is a tuple because a kernel cannot return an array."""

    items: Ints


@kernel
def list_at(planning: Planning, number: int) -> IndexList:
    """The list with this number."""
    span = planning.tables.lists[number]
    return IndexList(planning.tables.items[span.start : span.end])


@kernel
def value_of(planning: Planning, row: int, expression: int) -> float:
    """Evaluate an expression on an agent's values as they stand, whether real or imagined."""
    span = planning.tables.expressions[expression]
    if span.end - span.start == 1:  # most are one fact or constant, which is not worth a call
        only = planning.bytecode.code[span.start]
        if only.operation == Op.READ:
            return float(planning.pool.values[row, only.slot])
        if only.operation == Op.CONSTANT:
            return float(only.number)
    return _evaluate(planning, row, expression)


@subroutine
def _evaluate(planning: Planning, row: int, expression: int) -> float:
    bytecode, agent, code = (
        planning.bytecode,
        planning.pool.agents[row][0],
        planning.tables.expressions[expression],
    )
    values, stack = planning.pool.values[row], bytecode.headers[agent.program].stack
    return evaluate(bytecode.code, code.start, code.end, values, stack, agent, bytecode.tactics)


@kernel
def holds(planning: Planning, row: int, condition: int) -> bool:
    """Whether a condition holds on an agent's values as they stand."""
    return value_of(planning, row, planning.tables.conditions[condition].test) != 0


@kernel
def first_unmet(planning: Planning, row: int, conditions: int) -> int:
    """The first in a list of conditions that does not hold, or NONE."""
    for condition in list_at(planning, conditions).items:
        if not holds(planning, row, condition):
            return int(condition)
    return NONE


@kernel
def cost_of(planning: Planning, row: int, operator: int) -> float:
    """An operator's cost on an agent's values as they stand. A negative cost counts as 0."""
    return max(value_of(planning, row, planning.tables.operators[operator].cost), 0.0)


@kernel
def avoided_until(planning: Planning, row: int, operator: int) -> float:
    """When an operator that has failed may be used again, by the agent's clock; infinite if it may be now."""
    deadline = float(planning.pool.node_states[row][planning.tables.operators[operator].node].deadline)
    return deadline if deadline - planning.pool.agents[row][0].clock > TIME_TOLERANCE else math.inf


@kernel
def is_avoided(planning: Planning, row: int, operator: int) -> bool:
    """Whether an operator has failed lately."""
    return avoided_until(planning, row, operator) < math.inf


@kernel
def save_slots(values: Floats, slots: Ints, copy: Floats, start: int) -> None:
    """Copy some of an agent's values to `copy`, from the index `start` on."""
    for index in range(len(slots)):
        copy[start + index] = values[slots[index]]


@kernel
def load_slots(values: Floats, slots: Ints, copy: Floats, start: int) -> None:
    """Undo `save_slots`."""
    for index in range(len(slots)):
        values[slots[index]] = copy[start + index]


@kernel
def copy_values(source: Floats, start: int, target: Floats, target_start: int, count: int) -> None:
    """Copy `count` consecutive values."""
    for index in range(count):
        target[target_start + index] = source[start + index]
