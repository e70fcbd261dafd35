"""What every kind of node must have, and the scratch memory that a kind may reserve."""

import ast
import importlib
import inspect
import json
import pkgutil
import re
from dataclasses import replace
from typing import get_type_hints

import pytest

import fieldcraft as fc
from fieldcraft.brains.compiler.linker import link
from fieldcraft.brains.vm import interpreter, nodes
from fieldcraft.brains.vm.format import Op
from fieldcraft.brains.vm.node_kinds import NodeKind, NodeState, node_state_dtype
from fieldcraft.core.jit import entry_point

from support import SAMPLES

SECTIONS = ["Children", "Expression", "State", "Returns", "Halting"]
RELEASED_KINDS = """ACTION CHECK WAIT WAIT_UNTIL GOTO RULE GOAL SEQUENCE FALLBACK REACTIVE_SEQUENCE
    REACTIVE_FALLBACK MEMORY_SEQUENCE RULES GUARDS PARALLEL STATES STATE GOALS LOOP INVERT FORCE REPEAT RETRY
    TIMEOUT COOLDOWN EVERY"""
RELEASED_OPERATIONS = """CONSTANT READ HAS_LABEL AND OR UNLESS JUMP NOT NEGATE ABS CHANCE IS_KNOWN AIM STORE
    STORE_POINT STORE_ENTITY LESS AT_MOST EQUAL MIN MAX ADD SUBTRACT MULTIPLY DIVIDE DISTANCE IS_SAME"""
EVERY_KIND = pytest.mark.parametrize("kind", NodeKind, ids=lambda kind: kind.name)


def cases_for(kind, dispatcher):
    """The source of each `case` of the dispatcher that names the kind."""
    cases = (part for part in ast.walk(ast.parse(inspect.getsource(dispatcher))) if hasattr(part, "pattern"))
    return [
        ast.unparse(case.body)
        for case in cases
        if isinstance(case, ast.match_case) and f"NodeKind.{kind.name}" in ast.unparse(case.pattern).split()
    ]


def contracts_of(kind):
    """The docstring of each `enter_` kernel that opens with the kind's name, by `module.kernel`."""
    return {
        f"{found.name}.{name}": inspect.getdoc(function)
        for found in pkgutil.iter_modules(nodes.__path__)
        for name, function in vars(importlib.import_module(f"{nodes.__name__}.{found.name}")).items()
        if name.startswith("enter_")
        and function.__module__.endswith(found.name)
        and kind.name in (function.__doc__ or "").partition(":")[0].split(", ")
    }


@EVERY_KIND
def test_a_kind_is_entered_by_the_kernel_that_states_its_contract(kind):
    [case] = cases_for(kind, interpreter._enter)
    [(kernel, contract)] = contracts_of(kind).items()
    assert f"{kernel}(" in case
    assert re.findall(r"(?m)^(\w+): \S", contract.partition("\n")[2]) == SECTIONS


@EVERY_KIND
def test_a_kind_can_be_resumed_exactly_if_it_has_children(kind):
    assert len(cases_for(kind, interpreter._resume)) == (kind.traits.syntax != "leaf")


@EVERY_KIND
def test_the_state_in_a_contract_does_not_overlap_itself(kind):
    [contract] = contracts_of(kind).values()
    section = contract.partition("\nState:")[2].partition("\nReturns:")[0]
    names = set(re.findall(r"`(\w+)`", section)) & set(get_type_hints(NodeState))
    assert len({node_state_dtype().fields[name][1] for name in names}) == len(names)


@pytest.mark.parametrize(("numbers", "names"), [(NodeKind, RELEASED_KINDS), (Op, RELEASED_OPERATIONS)])
def test_the_numbers_never_change(numbers, names):
    assert [numbers(number).name for number in range(len(names.split()))] == names.split()


def test_an_agent_keeps_32_bytes_for_a_node():
    assert node_state_dtype().itemsize == 32


@pytest.mark.parametrize("number", [-1, len(NodeKind)])
@pytest.mark.parametrize(("table", "column"), [("nodes", "kind"), ("code", "operation")])
def test_an_unknown_kind_or_operation_is_an_error(compile_text, table, column, number):
    bot = compile_text("INVERT CHECK 1 < 2")
    getattr(bot._linked.bytecode, table)[column][1] = number if column == "kind" or number < 0 else len(Op)
    with pytest.raises(ValueError, match=r"kind of node|unknown operation"):
        bot.spawn().step(0, {})


def with_scratch(bot, size):
    """The bot, as if each of its WAITs reserved scratch memory."""

    def reserve(node):
        children = tuple(map(reserve, node.children))
        return replace(node, children=children, scratch_size=size if node.kind == NodeKind.WAIT else None)

    return replace(bot, _program=replace(bot._program, plan=reserve(bot._program.plan)))


def scratch(agent):
    """A view of the scratch memory of each node that has any."""
    values = agent._memory.values
    views = (values[node.scratch_start : node.scratch_end] for node in agent._group.linked.bytecode.nodes)
    return [view for view in views if len(view)]


@entry_point
def count_in_scratch(nodes, memory):
    for node in nodes:
        values = memory.values[node.scratch_start : node.scratch_end]
        for index in range(len(values)):
            values[index] += node.end + index / 2


WAITS = "VAR n: number\nSET n = n + (1 + (2 + 3))\nWAIT 1s\nWAIT 2s"


def test_scratch_memory_costs_only_what_is_reserved(compile_text):
    bot = compile_text(WAITS)
    assert not any(compile_text((SAMPLES / "brains" / "everything.bot").read_text())._program.scratch_slots)
    plain, reserving = (link([each._program]).bytes_per_agent for each in (bot, with_scratch(bot, 3)))
    assert reserving - plain == 2 * 3 * 8


def test_scratch_memory_belongs_to_one_node_of_one_agent_and_lasts_until_it_is_removed(compile_text):
    crowd = with_scratch(compile_text(WAITS), 2).spawn_many(2)
    count_in_scratch(crowd._group.linked.bytecode.nodes, crowd[0]._memory)
    crowd.step(0.1, {})
    assert [view.tolist() for view in scratch(crowd[0])] == [[4, 4.5], [5, 5.5]]
    assert crowd[0].variables == crowd[1].variables == {"n": 6}
    crowd.remove(0)
    crowd.add()
    assert not any(view.any() for row in (0, 1) for view in scratch(crowd[row]))


def test_scratch_memory_is_saved_and_checked(compile_text):
    bot = with_scratch(compile_text(WAITS), 2)
    agent = bot.spawn()
    scratch(agent)[1][:] = 7, float("inf")
    state = json.loads(json.dumps(agent.state(), allow_nan=False))
    assert [view.tolist() for view in scratch(bot.spawn(state=state))] == [[0, 0], [7, float("inf")]]
    with pytest.warns(fc.InputWarning, match="has changed"):
        with_scratch(bot, 3).spawn(state=state)
    for damage in ([7], [7, "nan"]):
        state["nodes"]["wait: wait 2s #1"]["scratch"] = damage
        with pytest.raises(fc.InputError, match="damaged"):
            bot.spawn(state=state)
