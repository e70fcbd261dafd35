"""An agent's memory as plain data. Things are named, not numbered, to outlast changes to the compiler.

A node is named by its kind, the words of its line and how many like it come before. So a state also outlasts
new comments; after any other edit, only the variables and messages are kept.
"""

import hashlib
import json
import math
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from fieldcraft.brains.agents.roster import Roster
from fieldcraft.brains.language.expressions import PLACES
from fieldcraft.brains.program import Program, Variable
from fieldcraft.brains.runtime.model import ARRIVED, FAILURE, ID, NOW, RUNNING, SELF, Kind, Memory, Node
from fieldcraft.brains.runtime.thinking import memory_of, reset
from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats, Table, columns

FORMAT = 1

_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Time = Annotated[float, Field(allow_inf_nan=False)]
_Value = bool | float | str | tuple[float, float, float, float]


class _Node(BaseModel):
    """Infinities are saved as the text "inf", which JSON can hold and pydantic reads."""

    time: float
    amount: float
    count: _Count
    failures: _Count
    child: str | None
    cause: str | None
    running: bool
    finished: bool
    mark: Annotated[int, Field(ge=0, le=127)]


class _Message(BaseModel):
    arrived: float
    parts: dict[str, _Value]


class _State(BaseModel):
    format: Literal[1]
    plan: str
    time: _Time
    plan_time: _Time
    interrupted: bool
    id: _Time
    dice: tuple[Annotated[int, Field(ge=0, lt=2**63)], Annotated[int, Field(ge=0, lt=2**62)]]
    variables: dict[str, _Value]
    messages: dict[str, _Message]
    nodes: dict[str, _Node]
    rank_keys: list[float] = []


def shown(variable: Variable, values: Floats, program: Program) -> Any:
    value = float(values[variable.slot])
    if variable.type in PLACES:
        position = values[variable.slot : variable.slot + program.vocabulary.dimensions]
        return tuple(position.tolist()) if value < math.inf else None
    if isinstance(variable.type, tuple):
        return variable.type[int(value)]
    return bool(value) if variable.type == "fact" else value


def save(roster: Roster, memory: Memory) -> dict[str, Any]:
    program, mind, values, names = roster.program, memory.mind[0], memory.values, _node_names(roster.program)

    def saved(variables: tuple[Variable, ...]) -> dict[str, Any]:
        return {
            part.name: values[part.slot : part.end].tolist()
            if part.type in PLACES
            else shown(part, values, program)
            for part in variables
        }

    nodes = {}
    for name, branch, cell in zip(names, program.branches, memory.cells, strict=True):
        if cell.running or cell.finished or cell.child or cell.time > -math.inf:
            is_machine = branch.kind == Kind.STATES
            nodes[name] = {
                key: getattr(cell, key).item()
                for key in ("time", "amount", "count", "running", "finished", "mark")
            }
            nodes[name] |= {
                "failures": 0 if is_machine else int(cell.other),
                "child": names[cell.child] if cell.child else None,
                "cause": names[cell.other] if is_machine and cell.other else None,
            }
    state = {
        "format": FORMAT,
        "plan": _fingerprint(program),
        "time": float(values[NOW]),
        "plan_time": float(mind.plan_clock),
        "interrupted": bool(mind.interrupted),
        "id": float(values[SELF + ID]),
        "dice": [str(mind.key), int(mind.draws)],  # as text, since JavaScript would round it
        "variables": saved(program.variables),
        "messages": {
            message.name: {"arrived": float(values[message.inbox + ARRIVED]), "parts": saved(message.parts)}
            for message in program.messages
        },
        "nodes": nodes,
        "rank_keys": [float(values[slot]) for _, slot in program.ranks],
    }
    return dict(_finite(state))


def restore(roster: Roster, memory: Memory, given: Mapping[str, Any]) -> None:
    """Nothing is changed unless all of it can be read."""
    program, state = roster.program, _parse(given)
    scratch = memory_of(roster.linked.new_minds(1), 0)
    values, names = scratch.values, {name: index for index, name in enumerate(_node_names(program))}
    reset(roster.linked.brains, scratch, 0)
    values[NOW], values[SELF + ID] = state.time, state.id
    is_whole = _write(program.variables, state.variables, values)
    for message in program.messages:
        if (heard := state.messages.get(message.name)) and _write(message.parts, heard.parts, values):
            values[message.inbox + ARRIVED] = heard.arrived
    if state.plan == _fingerprint(program):
        _write_nodes(roster, scratch, state.nodes, names)
        for (_, slot), key in zip(program.ranks, state.rank_keys, strict=False):
            values[slot] = key
    else:
        is_whole = False
    if not is_whole:
        cause = "The bot has changed since this agent was saved."
        warnings.warn(
            f"{cause} It keeps what it can, and may start its plan anew.", InputWarning, stacklevel=4
        )

    reset(roster.linked.brains, memory, 0)
    mind = memory.mind[0]
    (mind.key, mind.draws), mind.plan_clock, mind.interrupted = state.dice, state.plan_time, state.interrupted
    memory.values[:], columns(memory.cells)[:] = values, scratch.cells


def _parse(given: Mapping[str, Any]) -> _State:
    if not isinstance(given, Mapping):
        raise InputError(f"An agent's state is the dict that `state()` gave, not a {type(given).__name__}.")
    if isinstance(version := given.get("format"), int) and version > FORMAT:
        raise InputError(f"This state has format {version}, newer than {FORMAT}. Upgrade Fieldcraft.")
    try:
        return _State.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"This is not an agent's state: {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None


def _write(variables: tuple[Variable, ...], saved: Mapping[str, _Value], values: Floats) -> bool:
    """Returns whether each was there, with its type."""
    count = 0
    for variable in variables:
        match variable.type, saved.get(variable.name):
            case "point" | "entity", tuple(place) if not math.isnan(sum(map(abs, place))):
                values[variable.slot : variable.end] = place
            case "fact", bool(value):
                values[variable.slot] = value
            case "number", float() | "inf" | "-inf" as number if not math.isnan(float(number)):
                values[variable.slot] = float(number)
            case tuple(labels), str(label) if label in labels:
                values[variable.slot] = labels.index(label)
            case _:
                continue
        count += 1
    return count == len(variables)


def _write_nodes(
    roster: Roster, memory: Memory, saved: Mapping[str, _Node], names: Mapping[str, int]
) -> None:
    """Kernels trust what they find, so each link and status is checked."""
    nodes = roster.linked.brains.nodes
    for name, node in saved.items():
        index, child, cause = names.get(name), names.get(node.child or ""), names.get(node.cause or "")
        if index is None or not _is_sound(nodes, index, child, cause, node):
            raise InputError(f"This state is damaged at '{name}'.")
        cell = memory.cells[index]
        cell.time, cell.amount, cell.count, cell.mark = node.time, node.amount, node.count, node.mark
        cell.running, cell.finished, cell.child, cell.other = (
            node.running,
            node.finished,
            child or 0,
            cause or node.failures,
        )


def _is_sound(nodes: Table[Node], index: int, child: int | None, cause: int | None, node: _Node) -> bool:
    kind = nodes[index].kind
    needs_child = node.running and kind in (Kind.STATES, Kind.GOALS)
    has_transitions = nodes[index].end > index + 1 and nodes[index + 1].end < nodes[index].end
    return not (
        math.isnan(node.time)
        or math.isnan(node.amount)
        or (needs_child if child is None else nodes[child].parent != index)
        or (
            kind == Kind.STATES and (node.failures or (child is not None and nodes[child].kind != Kind.STATE))
        )
        or (cause is not None and (kind != Kind.STATES or nodes[cause].kind != Kind.GOTO))
        or (kind in (Kind.ACTION, Kind.STATE) and node.running and not RUNNING <= node.count <= FAILURE)
        or (kind == Kind.STATE and node.mark and not has_transitions)
    )


def _node_names(program: Program) -> list[str]:
    names, seen = [], Counter[str]()
    for branch in program.branches:
        name = f"{branch.kind.name.lower()}: {branch.line.code.casefold()}"
        seen[name] += 1
        names.append(f"{name} #{seen[name]}")
    return names


def _fingerprint(program: Program) -> str:
    """Of the nodes and how they nest."""
    shape = [
        (name, len(branch.children))
        for name, branch in zip(_node_names(program), program.branches, strict=True)
    ]
    return hashlib.blake2b(json.dumps(shape).encode(), digest_size=8).hexdigest()


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value
