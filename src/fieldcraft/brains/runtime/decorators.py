"""Nodes with one child.

A child that ends is started again within the same step only if it began in an earlier one. So there is
no idle step between two actions, and no loop can hang.
"""

from fieldcraft.brains.runtime.model import ENTERING, FAILURE, RUNNING, SUCCESS, Kind, Memory, Node
from fieldcraft.brains.runtime.moves import Move, halt, is_due, wake_at_once
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table


@kernel
def enter_decorator(node: Node, memory: Memory, index: int, amount: float) -> Move:
    cell = memory.cells[index]
    cell.resumed = memory.cells[index + 1].running
    if node.kind >= Kind.COOLDOWN:
        if not (cell.running or is_due(memory, cell.time)):
            return index, node.status
        cell.amount = amount
    elif not cell.running:
        cell.count, cell.amount, cell.time = 0, amount, memory.mind[0].clock + amount
        if amount < 1 and (node.kind == Kind.REPEAT or node.kind == Kind.RETRY):
            return index, SUCCESS if node.kind == Kind.REPEAT else FAILURE
    return index + 1, ENTERING


@kernel
def continue_decorator(nodes: Table[Node], memory: Memory, index: int, status: int) -> Move:
    node, cell = nodes[index], memory.cells[index]
    kind = node.kind
    if kind >= Kind.COOLDOWN:
        # A cooldown runs from the child's end, and EVERY from its start; neither if it failed at once.
        if (status != FAILURE and not cell.resumed) or (cell.resumed and kind == Kind.COOLDOWN):
            cell.time = memory.mind[0].clock + cell.amount
            is_due(memory, cell.time)
    elif status == RUNNING:
        if kind == Kind.TIMEOUT and is_due(memory, cell.time):
            halt(nodes, memory, index + 1, node.end)
            return index, FAILURE
    elif kind == Kind.INVERT:
        return index, SUCCESS + FAILURE - status
    elif kind == Kind.FORCE:
        return index, node.status
    elif kind == Kind.LOOP:
        cell.mark = status
        return _again(memory, index)
    elif kind == (Kind.REPEAT if status == SUCCESS else Kind.RETRY):
        cell.count += 1
        if cell.count + 1 <= cell.amount:
            if not cell.resumed:
                wake_at_once(memory)
            return _again(memory, index)
    return index, status


@kernel
def _again(memory: Memory, index: int) -> Move:
    cell = memory.cells[index]
    at_once, cell.resumed = cell.resumed, False
    return (index + 1, ENTERING) if at_once else (index, RUNNING)
