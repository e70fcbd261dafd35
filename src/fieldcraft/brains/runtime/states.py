"""State machines. A machine's children are its ANY transitions and then its states; a state's are its
behaviour and then its own transitions. A machine changes state at most once in a step, so it cannot hang.
"""

from fieldcraft.brains.runtime.model import ENTERING, FAILURE, RUNNING, SKIPPED, Kind, Memory, Node
from fieldcraft.brains.runtime.moves import Move, halt, wake_at_once
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

_STAYING, _LEAVING, MOVED = range(3)  # the mark of a machine, in this step
_DETAINED = 1  # the mark of a state: a transition holds, but must wait for the next step


@kernel
def enter_machine(nodes: Table[Node], memory: Memory, index: int) -> Move:
    cell = memory.cells[index]
    if not cell.running:
        state = index + 1
        while nodes[state].kind != Kind.STATE:
            state = nodes[state].end
        cell.child, cell.other, cell.time = state, 0, memory.mind[0].clock
    cell.mark = _STAYING
    memory.values[nodes[index].number] = memory.mind[0].clock - cell.time
    return index + 1 if nodes[index + 1].kind == Kind.GOTO else int(cell.child), ENTERING


@kernel
def continue_machine(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    cell = memory.cells[index]
    if cell.mark == _LEAVING:
        halt(nodes, memory, index + 1, nodes[index].end)
        cell.mark, cell.child, cell.time = MOVED, nodes[cell.other].number, memory.mind[0].clock
        cell.amount, memory.values[nodes[index].number] = memory.values[nodes[index].number], 0.0
    elif nodes[child].kind == Kind.STATE:
        return index, RUNNING
    elif status == FAILURE and nodes[child + 1].kind == Kind.GOTO:
        return child + 1, ENTERING
    return int(cell.child), ENTERING


@kernel
def go_to(nodes: Table[Node], memory: Memory, index: int, holds: bool) -> Move:
    """A transition that waits for RUNNING is an ON DONE: it takes any status but that.

    A machine that has just started does not start its first state over until the next step. Otherwise each
    level of nested machines could double the work of a step.
    """
    node = nodes[index]
    owner = nodes[node.number].parent
    machine, ended = memory.cells[owner], memory.cells[node.parent].count
    if node.status != ENTERING:
        holds = ended != RUNNING if node.status == RUNNING else ended == node.status
    if not holds:
        return index, FAILURE
    if node.parent == owner and node.number == machine.child:  # an ANY: it outranks those below it
        return index, SKIPPED
    if machine.mark == _STAYING and (machine.running or node.number != machine.child):
        machine.mark, machine.other = _LEAVING, index
        return index, RUNNING
    wake_at_once(memory)
    return index, RUNNING if nodes[node.parent].kind != Kind.STATE or index == node.parent + 1 else SKIPPED


@kernel
def enter_state(nodes: Table[Node], memory: Memory, index: int) -> Move:
    """A behaviour that ended while the state was detained is not run again."""
    cell = memory.cells[index]
    has_ended = cell.running and cell.mark == _DETAINED and cell.count != RUNNING
    cell.resumed, cell.mark = memory.cells[index + 1].running or has_ended, 0
    return nodes[index + 1].end if has_ended else index + 1, ENTERING


@kernel
def continue_state(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    cell = memory.cells[index]
    if child == index + 1:
        cell.count = status
    elif status != FAILURE:
        cell.mark = _DETAINED
        return index, RUNNING
    if nodes[child].end < nodes[index].end:
        return nodes[child].end, ENTERING
    starts_again, cell.resumed = cell.resumed and cell.count != RUNNING, False
    return (index + 1, ENTERING) if starts_again else (index, RUNNING)
