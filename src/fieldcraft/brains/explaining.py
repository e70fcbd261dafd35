"""Why an agent is doing what it does, read afterwards from its memory. So it costs nothing until asked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fieldcraft.brains.language.expressions import PLACES, Expression
from fieldcraft.brains.linking import Linked, as_table
from fieldcraft.brains.problems import Line
from fieldcraft.brains.program import Branch
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.evaluation import evaluate, is_known
from fieldcraft.brains.runtime.model import NONE, Kind, Memory
from fieldcraft.brains.runtime.states import MOVED

_NAMED = (Kind.STATE, Kind.GOAL, Kind.SEQUENCE)


@dataclass(frozen=True)
class Reason:
    """A line that has a part in the present plan, and the values that it read in the last step."""

    line: Line
    values: Mapping[
        str, float | bool | str
    ]  # a place is "known" or "missing", and its distance may be "infinite"

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {as_text(value)}" for name, value in self.values.items())
        place = f"{Path(self.line.file).name}:{self.line.number}".removesuffix(":0")
        return f"{place}: {self.line.code}" + f"  [{values}]" * bool(values)


def running_nodes(linked: Linked, memory: Memory) -> list[int]:
    """Those that the last step ran, parents first. An interrupted plan is left out."""
    nodes, header = linked.brains.nodes, linked.brains.headers[memory.mind[0].program]
    roots = (header.always, header.interrupts, NONE if memory.mind[0].interrupted else header.plan)
    spans = (range(root, nodes[root].end) for root in roots if root != NONE)
    return [index for span in spans for index in span if memory.cells[index].running]


def active_names(linked: Linked, memory: Memory) -> tuple[str, ...]:
    branches = (linked.branches[index] for index in running_nodes(linked, memory))
    return tuple(branch.name for branch in branches if branch.name and branch.kind in _NAMED)


def plan_nodes(linked: Linked, memory: Memory) -> Iterator[tuple[int, bool]]:
    """Those that have a part in the present plan, and whether each runs or only led to it."""
    always = linked.brains.headers[memory.mind[0].program].always
    for index in running_nodes(linked, memory):
        branch, cell = linked.branches[index], memory.cells[index]
        if branch.is_hidden or index == always:
            continue
        yield index, True
        if branch.kind == Kind.STATES and cell.other:
            yield int(cell.other), False
        elif branch.kind in (Kind.SEQUENCE, Kind.REACTIVE_SEQUENCE):
            for child in _children(linked, index):
                if child < cell.child and _is_test(linked.branches[child]):
                    yield child, False


def explain(linked: Linked, memory: Memory) -> tuple[Reason, ...]:
    values: dict[Line, dict[str, Any]] = {}

    def note(branch: Branch) -> dict[str, Any]:
        own = values.setdefault(branch.line, {})
        for part in named_parts(branch.expression):
            value = _value_of(part, linked, memory)
            # A sense may have several groups of labels, and a number.
            is_another = part.name in own and as_text(value) not in as_text(own[part.name]).split(" ")
            own[part.name] = (
                f"{as_text(own[part.name])} {as_text(value)}" if is_another else own.get(part.name, value)
            )
        return own

    for index, is_running in plan_nodes(linked, memory):
        branch = linked.branches[index]
        if branch.kind == Kind.GOTO and not is_running:
            nodes, cause = linked.brains.nodes, values.setdefault(branch.line, {})
            machine = memory.cells[nodes[nodes[index].number].parent]
            if machine.mark == MOVED and "stateTime" in note(branch):  # later, its values would mislead
                cause["stateTime"] = float(machine.amount)
            continue
        own = note(branch)
        if branch.kind == Kind.GOALS:
            for goal in _children(linked, index):
                score = float(memory.cells[goal].amount)
                own[linked.branches[goal].name] = _finite(score) if score > -np.inf else "out"
    return tuple(Reason(line, own) for line, own in values.items())


def _children(linked: Linked, index: int) -> Iterator[int]:
    nodes, child = linked.brains.nodes, index + 1
    while child < nodes[index].end:
        yield child
        child = int(nodes[child].end)


def _is_test(branch: Branch) -> bool:
    return branch.kind == Kind.CHECK and not branch.is_hidden


def named_parts(expression: Expression | None) -> Iterator[Expression]:
    """Those whose values are worth showing, and can be worked out again."""
    if expression is None:
        return
    varies = expression.operation != model.CONSTANT or expression.type in PLACES
    if expression.name and varies and model.CHANCE not in expression.operations:  # that would roll the dice
        yield expression
    if expression.operation not in (model.DISTANCE, model.AIM):
        for part in (*expression.operands, expression.subject):
            yield from named_parts(part)


def _value_of(part: Expression, linked: Linked, memory: Memory) -> float | bool | str:
    code, values = part.code(), memory.values.copy()
    stack = int(linked.brains.headers[memory.mind[0].program].stack)
    value = evaluate(as_table(code), 0, len(code), values, stack, memory.mind[0])
    if isinstance(part.type, tuple):
        return part.type[int(value)]
    if part.type in PLACES:
        return "known" if is_known(values, int(value)) else "missing"
    return bool(value) if part.type == "fact" else _finite(value)


def _finite(value: float) -> float | str:
    return value if np.isfinite(value) else f"{'minus ' * (value < 0)}infinite"


def as_text(value: float | bool | str) -> str:
    return (
        value if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else f"{value:.3g}"
    )
