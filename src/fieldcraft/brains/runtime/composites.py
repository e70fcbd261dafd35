"""Nodes with several children, as in BehaviorTree.CPP 4; and rules, which are a kind of fallback."""

from fieldcraft.brains.runtime.model import ENTERING, FAILURE, RUNNING, SKIPPED, SUCCESS, Kind, Memory, Node
from fieldcraft.brains.runtime.moves import Move, halt, switch_to
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

_NONE_HELD, _ONE_FAILED, _KEEPING = range(3)  # the mark of rules


@kernel
def enter_chain(node: Node, memory: Memory, index: int) -> Move:
    cell = memory.cells[index]
    resumes = node.kind == Kind.MEMORY_SEQUENCE or (cell.running and node.kind <= Kind.FALLBACK)
    cell.mark = _NONE_HELD
    return int(cell.child) if resumes and cell.child != 0 else index + 1, ENTERING


@kernel
def continue_chain(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    kind = nodes[index].kind
    goes_on = FAILURE if kind == Kind.FALLBACK or kind == Kind.REACTIVE_FALLBACK else SUCCESS
    if status == goes_on and nodes[child].end < nodes[index].end:
        return nodes[child].end, ENTERING
    keeps_place = status == RUNNING or (status == FAILURE and kind == Kind.MEMORY_SEQUENCE)
    switch_to(nodes, memory, index, child if keeps_place else 0)
    return index, status


@kernel
def continue_rules(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    """The first rule that holds, and whose step does not fail, wins."""
    node, cell = nodes[index], memory.cells[index]
    if status >= FAILURE and cell.mark != _KEEPING:
        if status != SKIPPED:
            cell.mark = _ONE_FAILED
        if nodes[child].end < node.end:
            return nodes[child].end, ENTERING
        if node.kind == Kind.RULES and cell.child != 0 and memory.cells[cell.child].running:
            cell.mark = _KEEPING
            return int(cell.child) + 1, ENTERING
        status = node.status if cell.mark == _NONE_HELD else FAILURE
    switch_to(nodes, memory, index, child if status == RUNNING else 0)
    return index, status


@kernel
def enter_parallel(nodes: Table[Node], memory: Memory, index: int, needed: float) -> Move:
    cell = memory.cells[index]
    if not cell.running:
        cell.amount, cell.count, cell.other = needed, 0, 0
        child = index + 1
        while child < nodes[index].end:
            memory.cells[child].finished = False
            child = nodes[child].end
    return _next_unfinished(nodes, memory, index, index + 1)


@kernel
def continue_parallel(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    node, cell = nodes[index], memory.cells[index]
    memory.cells[child].finished = status != RUNNING
    cell.count += int(status == SUCCESS)
    cell.other += int(status == FAILURE)
    if cell.count >= cell.amount or node.number - cell.other < cell.amount:
        halt(nodes, memory, index + 1, node.end)
        return index, SUCCESS if cell.count >= cell.amount else FAILURE
    return _next_unfinished(nodes, memory, index, nodes[child].end)


@kernel
def _next_unfinished(nodes: Table[Node], memory: Memory, index: int, child: int) -> Move:
    while child < nodes[index].end and memory.cells[child].finished:
        child = nodes[child].end
    return (child, ENTERING) if child < nodes[index].end else (index, RUNNING)
