"""Saving and restoring an agent's memory as plain data. Names, not numbers, let it outlast compiler changes.

A node is named by its kind, the words of its line and how many like it come before. So a saved agent also
outlasts new comments. After any other edit to the bot, only the variables and messages are kept.
"""

import hashlib
import json
import math
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.host.planners import damaged_plan, outline_of
from fieldcraft.brains.ir import Program, Variable
from fieldcraft.brains.vm.format import ARRIVED, ASKED_AT, CLAIMED_AT, ID, NOW, SELF, AgentMemory
from fieldcraft.brains.vm.interpreter import memory_of, reset_agent
from fieldcraft.brains.vm.node_kinds import FAILURE, RUNNING, SUCCESS, Node, NodeKind
from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats, Table, columns

FORMAT = 1

_PLAIN_FIELDS = ("time", "amount", "count", "running", "finished", "mark")  # saved as they are stored

_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Time = Annotated[float, Field(allow_inf_nan=False)]
_Value = bool | float | str | tuple[float, float, float, float]


class _SavedNode(BaseModel):
    """The saved state of one node. An infinity is saved as the text "inf", which JSON can hold."""

    time: float
    amount: float
    count: _Count
    failures: _Count
    child: str | None
    cause: str | None
    running: bool
    finished: bool
    mark: Annotated[int, Field(ge=0, le=127)]
    scratch: list[float] = []  # left out unless the node reserves scratch memory


class _SavedMessage(BaseModel):
    arrived: float
    parts: dict[str, _Value]


class _SavedAgent(BaseModel):
    format: Literal[1]
    plan: str
    time: _Time
    plan_time: _Time
    interrupted: bool
    id: _Time
    dice: tuple[Annotated[int, Field(ge=0, lt=2**63)], Annotated[int, Field(ge=0, lt=2**62)]]
    variables: dict[str, _Value]
    messages: dict[str, _SavedMessage]
    nodes: dict[str, _SavedNode]
    rank_keys: list[float] = []
    queries: list[tuple[float, float, float, float, float, _Count]] = []  # the slots of each before ASKED_AT
    claim: tuple[float, float, float, float, float, float] | None = None


def variable_value(variable: Variable, values: Floats, program: Program) -> Any:
    """A variable's value as a Python value. A place is its position, or None if it is missing."""
    value = float(values[variable.slot])
    if variable.type in PLACE_TYPES:
        position = values[variable.slot : variable.slot + program.vocabulary.dimensions]
        return tuple(position.tolist()) if value < math.inf else None
    if isinstance(variable.type, tuple):
        return variable.type[int(value)]
    return bool(value) if variable.type == "fact" else value


def save(program: Program, memory: AgentMemory) -> dict[str, Any]:
    """The agent's memory as data that JSON can hold. This implements `Agent.state`."""
    agent, values = memory.agent[0], memory.values

    def saved(variables: tuple[Variable, ...]) -> dict[str, Any]:
        return {
            part.name: values[part.slot : part.end].tolist()
            if part.type in PLACE_TYPES
            else variable_value(part, values, program)
            for part in variables
        }

    state = {
        "format": FORMAT,
        "plan": fingerprint(program),
        "time": float(values[NOW]),
        "plan_time": float(agent.plan_clock),
        "interrupted": bool(agent.interrupted),
        "id": float(values[SELF + ID]),
        "dice": [str(agent.key), int(agent.draws)],  # as text, since JavaScript would round it
        "variables": saved(program.variables),
        "messages": {
            message.name: {"arrived": float(values[message.inbox + ARRIVED]), "parts": saved(message.parts)}
            for message in program.messages
        },
        "nodes": _saved_nodes(program, memory),
        "rank_keys": [float(values[slot]) for _, slot in program.ranks],
    }
    if program.queries and program.tactical_words:  # a query in an unused definition is never asked
        state["queries"] = [values[query.slot : query.slot + ASKED_AT].tolist() for query in program.queries]
    if program.claim is not None:
        state["claim"] = values[program.claim : program.claim + CLAIMED_AT + 1].tolist()
    return dict(with_text_infinities(state))


def restore(program: Program, linked: LinkedPrograms, memory: AgentMemory, given: Mapping[str, Any]) -> None:
    """Load what `save` returned into `memory`. Nothing is changed unless all of it can be read."""
    state = _parse(given)
    draft = memory_of(linked.new_pool(1), 0)
    values = draft.values
    reset_agent(linked.bytecode, draft, 0)
    values[NOW] = state.time
    values[SELF + ID] = state.id
    is_complete = _write(program.variables, state.variables, values)
    for message in program.messages:
        if (heard := state.messages.get(message.name)) and _write(message.parts, heard.parts, values):
            values[message.inbox + ARRIVED] = heard.arrived
    if state.plan == fingerprint(program):
        _write_nodes(program, linked.bytecode.nodes, draft, state.nodes)
        if (damaged := damaged_plan(linked, draft)) is not None:
            raise InputError(f"This state is damaged at '{node_names(program)[damaged]}'.")
        for (_, slot), key in zip(program.ranks, state.rank_keys, strict=False):
            values[slot] = key
        _write_queries(program, state, values)
    else:
        is_complete = False
    if not is_complete:
        cause = "The bot has changed since this agent was saved."
        warnings.warn(
            f"{cause} It keeps what it can, and may start its plan anew.", InputWarning, stacklevel=5
        )

    reset_agent(linked.bytecode, memory, 0)
    agent = memory.agent[0]
    agent.key, agent.draws = state.dice
    agent.plan_clock = state.plan_time
    agent.interrupted = state.interrupted
    memory.values[:] = values
    columns(memory.node_states)[:] = draft.node_states


def _saved_nodes(program: Program, memory: AgentMemory) -> dict[str, Any]:
    """The storage of each node that differs from a new agent's, so any kind is saved without special code."""
    names, nodes = node_names(program), {}
    for name, ir_node, slots, storage in zip(
        names, program.nodes, program.scratch_slots, memory.node_states, strict=True
    ):
        reserved = memory.values[slots.start : slots.stop].tolist() if slots else []
        if storage.running or storage.finished or storage.child or storage.time > -math.inf or any(reserved):
            is_machine = ir_node.kind == NodeKind.STATES  # its `other` is a node, and so is saved by name
            nodes[name] = {
                **{key: getattr(storage, key).item() for key in _PLAIN_FIELDS},
                "failures": 0 if is_machine else int(storage.other),
                "child": names[storage.child] if storage.child else None,
                "cause": names[storage.other] if is_machine and storage.other else None,
                **({"scratch": reserved} if slots else {}),
            }
    return nodes


def _parse(given: Mapping[str, Any]) -> _SavedAgent:
    if not isinstance(given, Mapping):
        raise InputError(f"An agent's state is the dict that `state()` gave, not a {type(given).__name__}.")
    if isinstance(version := given.get("format"), int) and version > FORMAT:
        raise InputError(f"This state has format {version}, newer than {FORMAT}. Upgrade Fieldcraft.")
    try:
        return _SavedAgent.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"This is not an agent's state: {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from None


def _write(variables: tuple[Variable, ...], saved: Mapping[str, _Value], values: Floats) -> bool:
    """Write saved variables into `values`. Returns whether every one was there, with the right type."""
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


def _write_queries(program: Program, state: _SavedAgent, values: Floats) -> None:
    """An answer that does not suit the query or the map any more is dropped by the query's next search."""
    blocks: list[tuple[int, tuple[float, ...]]] = [
        (query.slot, saved) for query, saved in zip(program.queries, state.queries, strict=False)
    ]
    if program.claim is not None and state.claim:
        blocks.append((program.claim, state.claim))
    for slot, saved in blocks:
        if any(map(math.isnan, saved)) or not (saved[0] == math.inf or math.isfinite(saved[0] + saved[1])):
            raise InputError("This state is damaged at 'queries'.")
        values[slot : slot + len(saved)] = saved


def _write_nodes(
    program: Program, nodes: Table[Node], memory: AgentMemory, saved: Mapping[str, _SavedNode]
) -> None:
    """Kernels trust what they find, so each link and status is checked first."""
    rows = {name: index for index, name in enumerate(node_names(program))}
    for name, node in saved.items():
        index, child, cause = rows.get(name), rows.get(node.child or ""), rows.get(node.cause or "")
        if (
            index is None
            or len(node.scratch) != len(slots := program.scratch_slots[index])
            or not _is_sound(program.nodes[index].kind, nodes, index, child, cause, node)
        ):
            raise InputError(f"This state is damaged at '{name}'.")
        storage = memory.node_states[index]
        for key in _PLAIN_FIELDS:
            setattr(storage, key, getattr(node, key))
        storage.child = child or 0
        storage.other = cause or node.failures
        memory.values[slots.start : slots.stop] = node.scratch


def _is_sound(
    kind: NodeKind, nodes: Table[Node], index: int, child: int | None, cause: int | None, node: _SavedNode
) -> bool:
    if any(map(math.isnan, (node.time, node.amount, *node.scratch))):
        return False
    if (node.running and kind.traits.needs_child) if child is None else nodes[child].parent != index:
        return False
    if kind == NodeKind.STATES:
        is_in_state = child is None or nodes[child].kind == NodeKind.STATE
        return is_in_state and not node.failures and (cause is None or nodes[cause].kind == NodeKind.GOTO)
    has_outcome = kind in (NodeKind.ACTION, NodeKind.STATE) and node.running
    if cause is not None or (has_outcome and node.count not in (RUNNING, SUCCESS, FAILURE)):
        return False
    if kind == NodeKind.STATE and node.mark:  # it must have a transition to defer
        return bool(nodes[index].child_count > 1 and nodes[nodes[index + 1].end].kind == NodeKind.GOTO)
    return not (kind == NodeKind.ON_EXIT and (node.failures or node.running))


def node_names(program: Program) -> list[str]:
    """The name under which each node is saved."""
    names, seen = [], Counter[str]()
    for ir_node in program.nodes:
        name = f"{ir_node.kind.name.lower()}: {ir_node.line.code.casefold()}"
        seen[name] += 1
        names.append(f"{name} #{seen[name]}")
    return names


def fingerprint(program: Program) -> str:
    """A hash of the program's nodes, their nesting, their scratch memory and their planners."""
    shape = [
        (name, len(ir_node.children), *([len(slots)] if slots else []))
        for name, ir_node, slots in zip(
            node_names(program), program.nodes, program.scratch_slots, strict=True
        )
    ]
    plans = [outline_of(planner) for planner in program.planners]
    return hashlib.blake2b(json.dumps([*shape, *plans]).encode(), digest_size=8).hexdigest()


def with_text_infinities(value: Any) -> Any:
    """The same data with "inf" and "-inf" in place of infinities, which JSON cannot hold."""
    if isinstance(value, dict):
        return {key: with_text_infinities(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_text_infinities(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value
