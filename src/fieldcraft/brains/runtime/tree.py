"""One pass through a tree, without recursion: down into children, and back up with their statuses."""

from fieldcraft.brains.runtime.composites import (
    continue_chain,
    continue_parallel,
    continue_rules,
    enter_chain,
    enter_parallel,
)
from fieldcraft.brains.runtime.decorators import continue_decorator, enter_decorator
from fieldcraft.brains.runtime.evaluation import evaluate
from fieldcraft.brains.runtime.goals import continue_goals, enter_goals, score_goal
from fieldcraft.brains.runtime.model import (
    ENTERING,
    FAILURE,
    NONE,
    RUNNING,
    SKIPPED,
    SUCCESS,
    Brains,
    Kind,
    Memory,
    Node,
)
from fieldcraft.brains.runtime.moves import Move, is_due
from fieldcraft.brains.runtime.states import (
    continue_machine,
    continue_state,
    enter_machine,
    enter_state,
    go_to,
)
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

UNANNOUNCED = 1  # the mark of an action that has started, and has not yet been given its channel


@kernel
def run(brains: Brains, memory: Memory, root: int, stack: int) -> int:
    """Returns the root's status."""
    nodes = brains.nodes
    index, status = root, ENTERING
    while True:
        while status == ENTERING:
            index, status = _enter(brains, memory, index, stack)
        if status != SKIPPED:
            cell = memory.cells[index]
            memory.fired[nodes[index].counter] += int((status != FAILURE) & (not cell.running))
            cell.running = status == RUNNING
        if index == root:
            return status
        index, status = _continue(nodes, memory, nodes[index].parent, index, status)


@kernel
def _enter(brains: Brains, memory: Memory, index: int, stack: int) -> Move:
    nodes, node, cell = brains.nodes, brains.nodes[index], memory.cells[index]
    kind = node.kind
    if Kind.SEQUENCE <= kind <= Kind.GUARDS:
        return enter_chain(node, memory, index)
    if kind == Kind.ACTION:
        if not cell.running:
            cell.count, cell.mark = RUNNING, UNANNOUNCED
        rival = memory.channels[node.channel].bidder
        if cell.count != RUNNING or (rival != NONE and rival != index and memory.cells[rival].running):
            return index, int(cell.count)  # the game has ended it, or it waits for its channel

    value = evaluate(brains.code, node.code_start, node.code_end, memory.values, stack, memory.mind[0])
    if kind == Kind.RULE:
        return (index + 1, ENTERING) if value != 0 else (index, SKIPPED)
    if kind == Kind.CHECK:
        return index, SUCCESS if value != 0 else FAILURE
    if kind == Kind.ACTION:  # its code writes the order, and fails if the target is missing
        memory.channels[node.channel].bidder = index if value != 0 else NONE
        return index, RUNNING if value != 0 else FAILURE
    if kind >= Kind.LOOP:
        return enter_decorator(node, memory, index, value)
    if kind == Kind.WAIT:
        if not cell.running:
            cell.time = memory.mind[0].clock + value
        return index, SUCCESS if is_due(memory, cell.time) else RUNNING
    if kind == Kind.WAIT_UNTIL:
        return index, SUCCESS if value != 0 else RUNNING
    if kind == Kind.GOTO:
        return go_to(nodes, memory, index, value != 0)
    if kind == Kind.STATE:
        return enter_state(nodes, memory, index)
    if kind == Kind.STATES:
        return enter_machine(nodes, memory, index)
    if kind == Kind.GOAL:
        return score_goal(memory, index, value)
    if kind == Kind.GOALS:
        return enter_goals(memory, index, value)
    return enter_parallel(nodes, memory, index, value)


@kernel
def _continue(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    kind = nodes[index].kind
    if kind <= Kind.GOAL:
        return index, status
    if kind <= Kind.MEMORY_SEQUENCE:
        return continue_chain(nodes, memory, index, child, status)
    if kind <= Kind.GUARDS:
        return continue_rules(nodes, memory, index, child, status)
    if kind >= Kind.LOOP:
        return continue_decorator(nodes, memory, index, status)
    if kind == Kind.STATE:
        return continue_state(nodes, memory, index, child, status)
    if kind == Kind.STATES:
        return continue_machine(nodes, memory, index, child, status)
    if kind == Kind.GOALS:
        return continue_goals(nodes, memory, index, child, status)
    return continue_parallel(nodes, memory, index, child, status)
