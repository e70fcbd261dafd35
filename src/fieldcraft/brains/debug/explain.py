"""Why an agent does what it does. It is read from memory afterwards, so it costs nothing until asked."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.compiler.linker import LinkedPrograms, instruction_table
from fieldcraft.brains.compiler.symbols import RECORDED_FACT
from fieldcraft.brains.debug.plans import Plan, plans_of
from fieldcraft.brains.expressions import PLACE_TYPES, Code, Expression
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.evaluator import evaluate, is_known
from fieldcraft.brains.vm.format import NONE, AgentMemory, AgentState, Instruction, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vm.nodes.state_machines import CHANGED_STATE
from fieldcraft.core.callback import Callback
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Floats, Ints, Table, table


@dataclass(frozen=True)
class Candidate:
    """A place that a query considered. `Reason.candidates` lists them."""

    position: tuple[float, float]  # its x and y, in the level's coordinates
    entity: int | None  # its id, in a query over allies or enemies
    score: float  # the sum of `scores`
    scores: tuple[float, ...]  # one for each SCORE line
    rejection: str | None  # the first WHERE line that it fails, "claimed by an ally" or "no score"; else None
    is_answer: bool  # the query's answer, which may be one that it has kept and not the best


@dataclass(frozen=True)
class Reason:
    """One line behind an agent's current orders, and the values that the line read in the last step."""

    line: Line  # its `file`, `number` and `text`
    values: Mapping[str, float | bool | str]  # by name; text for a label, a place, infinity or a plan
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)  # of a QUERY line, the best first

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {format_value(value)}" for name, value in self.values.items())
        place = f"{Path(self.line.file).name}:{self.line.number}".removesuffix(":0")
        return f"{place}: {self.line.code}" + f"  [{values}]" * bool(values)


def running_nodes(linked: LinkedPrograms, memory: AgentMemory) -> list[int]:
    """The nodes that are running, parents first. An interrupted plan is left out."""
    nodes, header = linked.bytecode.nodes, linked.bytecode.headers[memory.agent[0].program]
    roots = (header.always, header.interrupts, NONE if memory.agent[0].interrupted else header.plan)
    spans = (range(root, nodes[root].end) for root in roots if root != NONE)
    return [index for span in spans for index in span if memory.node_states[index].running]


def active_names(linked: LinkedPrograms, memory: AgentMemory) -> tuple[str, ...]:
    """The names of the states, goals and named trees that the agent is in, outermost first."""
    ir_nodes = (linked.ir_nodes[index] for index in running_nodes(linked, memory))
    return tuple(ir_node.name for ir_node in ir_nodes if ir_node.name and ir_node.kind.traits.shows_name)


def plan_nodes(
    linked: LinkedPrograms, memory: AgentMemory, plans: Mapping[int, Plan]
) -> Iterator[tuple[int, bool]]:
    """Each node behind the current orders, and whether it is running or only led to them.

    The second sort includes each of `plans` that has failed for lack of a plan.
    """
    always = linked.bytecode.headers[memory.agent[0].program].always
    failed = (index for index, plan in plans.items() if plan.failures)
    for index in sorted({*running_nodes(linked, memory), *failed}):
        ir_node, state = linked.ir_nodes[index], memory.node_states[index]
        if ir_node.is_implicit or index == always:
            continue
        yield index, bool(state.running)
        if ir_node.kind == NodeKind.STATES and state.last_transition:
            yield int(state.last_transition), False
        elif ir_node.kind in (NodeKind.SEQUENCE, NodeKind.REACTIVE_SEQUENCE):
            for child in _children(linked, index):
                if child < state.child and _is_test(linked.ir_nodes[child]):
                    yield child, False


def explain(linked: LinkedPrograms, memory: AgentMemory) -> tuple[Reason, ...]:
    """A Reason for each line behind the agent's current orders, outermost first."""
    values: dict[Line, dict[str, Any]] = {}

    def note(ir_node: IRNode) -> dict[str, Any]:
        shown = values.setdefault(ir_node.line, {})
        for part in explainable_parts(ir_node.expression):
            value = _value_of(part, linked, memory)
            if value == "":  # the step did not read it
                continue
            earlier = format_value(shown.setdefault(part.name, value))
            if format_value(value) not in (earlier, *earlier.split(" ")):  # a sense with labels has several
                shown[part.name] = f"{earlier} {format_value(value)}"
        return shown

    plans = plans_of(linked, memory)
    for index, is_running in plan_nodes(linked, memory, plans):
        ir_node = linked.ir_nodes[index]
        for line, notes in plans[index].notes().items() if index in plans else ():
            values.setdefault(line, {}).update(notes)
        if ir_node.kind == NodeKind.GOTO and not is_running:
            nodes, cause = linked.bytecode.nodes, values.setdefault(ir_node.line, {})
            machine = memory.node_states[nodes[nodes[index].destination].parent]
            if machine.phase == CHANGED_STATE and "stateTime" in note(ir_node):  # only just after it fired
                cause["stateTime"] = float(machine.last_state_time)
            continue
        shown = note(ir_node)
        if ir_node.kind == NodeKind.GOALS:
            for goal in _children(linked, index):
                score = float(memory.node_states[goal].score)
                shown[linked.ir_nodes[goal].name] = _finite(score) if score > -np.inf else "out"
    return tuple(Reason(line, shown) for line, shown in values.items())


def _children(linked: LinkedPrograms, index: int) -> Iterator[int]:
    nodes, child = linked.bytecode.nodes, index + 1
    while child < nodes[index].end:
        yield child
        child = int(nodes[child].end)


def _is_test(ir_node: IRNode) -> bool:
    return ir_node.kind == NodeKind.CHECK and not ir_node.is_implicit


def explainable_parts(expression: Expression | None) -> Iterator[Expression]:
    """The named parts of an expression that are worth showing, and can safely be evaluated again."""
    if expression is None:
        return
    varies = expression.operation != Op.CONSTANT or expression.type in PLACE_TYPES
    if expression.record:
        yield expression.record
        expression = expression.operands[1].operands[0]  # the value that is recorded
    elif expression.name and varies and expression.is_repeatable:
        yield expression
    if expression.operation not in (Op.DISTANCE, Op.AIM, Op.CALL):
        for part in (*expression.operands, expression.subject):
            yield from explainable_parts(part)


def _value_of(part: Expression, linked: LinkedPrograms, memory: AgentMemory) -> float | bool | str:
    code, values = part.code(), memory.values.copy()
    stack = int(linked.bytecode.headers[memory.agent[0].program].stack)
    value = evaluate(instruction_table(code), 0, len(code), values, stack, memory.agent[0], Callback())
    if math.isnan(value):
        return ""
    if part.type == RECORDED_FACT:
        return (False, True, "")[int(value)]
    if isinstance(part.type, tuple):
        return part.type[int(value)]
    if part.type in PLACE_TYPES:
        return "known" if is_known(values, int(value)) else "missing"
    return bool(value) if part.type == "fact" else _finite(value)


def _finite(value: float) -> float | str:
    return value if np.isfinite(value) else f"{'minus ' * (value < 0)}infinite"


def format_value(value: float | bool | str) -> str:
    """A value as explanations print it."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.3g}"


@dataclass(frozen=True)
class Readout:
    """A value that a replay shows: a sense, LET, variable, distance or goal's score (-inf if excluded)."""

    name: str
    kind: Literal["number", "label", "goal"]
    labels: tuple[str, ...] = ()


class Readouts:
    """All the readouts of one linked program, to be measured for many steps at once. Goals come last."""

    def __init__(self, linked: LinkedPrograms, program: int) -> None:
        header, nodes = linked.bytecode.headers[program], linked.bytecode.nodes
        roots = [root for root in (header.always, header.interrupts, header.plan) if root != NONE]
        ir_nodes = {row: linked.ir_nodes[row] for root in roots for row in range(root, nodes[root].end)}
        parts: dict[Readout, Expression] = {}
        for expression in linked.programs[program].expressions:
            parts = _parts_of(expression) | parts
        self._numbers = {readout: number for number, readout in enumerate(sorted(parts, key=_by_name))}
        self.goals = [row for row, node in ir_nodes.items() if node.kind == NodeKind.GOAL]
        self.all = [*self._numbers, *(Readout(ir_nodes[row].name, "goal") for row in self.goals)]

        codes = [_code_of(parts[readout]) for readout in self._numbers]
        self._code = instruction_table([step for code in codes for step in code])
        self._ends = np.cumsum([len(code) for code in codes], dtype=np.int64)
        self._stack = int(header.stack)

    def read_by(self, ir_node: IRNode) -> list[int]:
        """The indices of the readouts that a node's expression reads."""
        return [self._numbers[readout] for readout in _parts_of(ir_node.expression)]

    def of_goal(self, node: int) -> int:
        """The index of the readout for a GOAL node's score."""
        return len(self._numbers) + self.goals.index(node)

    def measure(self, values: Floats, node_states: NDArray[Any]) -> Floats:
        """The table [step, readout], from copies of an agent's rows. Overwrites the stacks in `values`."""
        readings = np.empty((len(values), len(self.all)))
        _evaluate_all(self._code, self._ends, values, self._stack, table(AgentState, 1), readings)
        readings[:, len(self._ends) :] = node_states["score"][:, self.goals]
        return readings


def _by_name(readout: Readout) -> tuple[str, tuple[str, ...]]:
    return readout.name.casefold(), readout.labels


def _parts_of(expression: Expression | None) -> dict[Readout, Expression]:
    return {_readout(part): part for part in explainable_parts(expression)}


def _readout(part: Expression) -> Readout:
    if isinstance(part.type, tuple):
        return Readout(str(part.name), "label", part.type)
    if part.type in PLACE_TYPES:
        return Readout(str(part.name), "label", ("missing", "known"))
    labels = ("false", "true") if part.type == "fact" else ()
    return Readout(str(part.name), "label" if labels else "number", labels)


def _code_of(part: Expression) -> Code:
    return [*part.code(), (Op.IS_KNOWN, 0, 0.0)] if part.type in PLACE_TYPES else part.code()


@entry_point
def _evaluate_all(
    code: Table[Instruction],
    ends: Ints,
    values: Floats,
    stack: int,
    random: Table[AgentState],
    readings: Floats,
) -> None:
    for row in range(len(values)):
        start = 0
        for column in range(len(ends)):
            readings[row, column] = evaluate(
                code, start, ends[column], values[row], stack, random[0], Callback(0, 0)
            )
            start = ends[column]
