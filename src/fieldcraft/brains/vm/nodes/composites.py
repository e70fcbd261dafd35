"""Sequences, fallbacks and parallels, as in BehaviorTree.CPP 4; and lists of rules, which are fallbacks."""

from fieldcraft.brains.vm.format import AgentMemory
from fieldcraft.brains.vm.node_kinds import (
    ENTERING,
    FAILURE,
    RUNNING,
    SKIPPED,
    SUCCESS,
    Node,
    NodeKind,
    NodeState,
)
from fieldcraft.brains.vm.nodes.control import Next, halt, switch_to
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

# The `scan` of a list of rules. Saved agents hold these numbers.
_NONE_HELD = 0
_ONE_FAILED = 1
_KEEPING = 2  # no rule won, so the child of the last winner goes on


@kernel
def enter_sequence(state: NodeState, index: int, resumes: bool) -> Next:
    """SEQUENCE, FALLBACK, REACTIVE_SEQUENCE, REACTIVE_FALLBACK, MEMORY_SEQUENCE: runs children in order.

    Children: one or more nodes. A sequence goes on while they succeed, and a fallback while they fail.
    Expression: none.
    State: `child`, at which it resumes. The reactive kinds start from the first child in every step, and
        halt the running child if an earlier one decides. MEMORY_SEQUENCE also resumes a child that failed.
    Returns: the status of the last child that it ran.
    Halting: it starts from the first child next time, except that MEMORY_SEQUENCE keeps its place.
    """
    return int(state.child) if resumes and state.child != 0 else index + 1, ENTERING


@kernel
def resume_sequence(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Go on to the next child of a sequence or fallback, or return."""
    kind = nodes[index].kind
    goes_on = FAILURE if kind == NodeKind.FALLBACK or kind == NodeKind.REACTIVE_FALLBACK else SUCCESS
    if status == goes_on and nodes[child].end < nodes[index].end:
        return nodes[child].end, ENTERING
    keeps_place = status == RUNNING or (status == FAILURE and kind == NodeKind.MEMORY_SEQUENCE)
    switch_to(nodes, memory, index, child if keeps_place else 0)
    return index, status


@kernel
def enter_rule(index: int, holds: bool) -> Next:
    """RULE: one IF, ELSE or INTERRUPT of a list of rules.

    Children: one node.
    Expression: the condition; none for a bare ELSE.
    State: none.
    Returns: SKIPPED if the condition does not hold, and otherwise the status of its child.
    Halting: halts its child.
    """
    return (index + 1, ENTERING) if holds else (index, SKIPPED)


@kernel
def enter_rules(state: NodeState, index: int) -> Next:
    """RULES, GUARDS: in every step, the first rule that holds and whose child does not fail wins.

    Children: one or more RULE nodes.
    Expression: none.
    State: `child`, the running rule, which is halted when another wins; `scan`.
    Returns: the winner's status. With no winner, RULES carries on with the running rule's child, whereas
        GUARDS halts it. With nothing to carry on: FAILURE if a rule failed, else the node's `idle_status`.
    Halting: halts the running rule.
    """
    state.scan = _NONE_HELD
    return index + 1, ENTERING


@kernel
def resume_rules(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Try the next rule, fall back on the running rule, or return."""
    node, state = nodes[index], memory.node_states[index]
    has_failed = status == FAILURE
    if (has_failed or status == SKIPPED) and state.scan != _KEEPING:
        if has_failed:
            state.scan = _ONE_FAILED
        if nodes[child].end < node.end:
            return nodes[child].end, ENTERING
        if node.kind == NodeKind.RULES and state.child != 0 and memory.node_states[state.child].running:
            state.scan = _KEEPING
            return int(state.child) + 1, ENTERING
        status = int(node.idle_status) if state.scan == _NONE_HELD else FAILURE
    switch_to(nodes, memory, index, child if status == RUNNING else 0)
    return index, status


@kernel
def enter_parallel(nodes: Table[Node], memory: AgentMemory, index: int, needed: float) -> Next:
    """PARALLEL: in every step, runs each child that has not yet ended.

    Children: one or more nodes.
    Expression: how many of them must succeed.
    State: `needed`, `successes`, `failures`; and `finished` in each child.
    Returns: SUCCESS once enough have succeeded, or FAILURE once too many have failed, halting the rest.
        Until then, RUNNING.
    Halting: all the children start again next time.
    """
    state = memory.node_states[index]
    if not state.running:
        state.needed = needed
        state.successes = state.failures = 0
        child = index + 1
        while child < nodes[index].end:
            memory.node_states[child].finished = False
            child = nodes[child].end
    return _next_unfinished(nodes, memory, index, index + 1)


@kernel
def resume_parallel(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Count the child's result, and then go on to the next child or return."""
    node, state = nodes[index], memory.node_states[index]
    memory.node_states[child].finished = status != RUNNING
    state.successes += int(status == SUCCESS)
    state.failures += int(status == FAILURE)
    if state.successes >= state.needed or node.child_count - state.failures < state.needed:
        halt(nodes, memory, index + 1, node.end)
        return index, SUCCESS if state.successes >= state.needed else FAILURE
    return _next_unfinished(nodes, memory, index, nodes[child].end)


@kernel
def _next_unfinished(nodes: Table[Node], memory: AgentMemory, index: int, child: int) -> Next:
    while child < nodes[index].end and memory.node_states[child].finished:
        child = nodes[child].end
    return (child, ENTERING) if child < nodes[index].end else (index, RUNNING)
