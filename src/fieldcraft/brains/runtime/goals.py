"""Scored goals: the highest score wins, and the earlier wins a tie (Wulffert 2011, section 4.6).

To score a goal is to enter it; to run it is to enter its plan.
"""

import math

from fieldcraft.brains.runtime.model import ENTERING, FAILURE, RUNNING, SKIPPED, Memory, Node
from fieldcraft.brains.runtime.moves import Move, is_due, switch_to
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table


@kernel
def enter_goals(memory: Memory, index: int, period: float) -> Move:
    cell = memory.cells[index]
    if cell.running and not is_due(memory, cell.time):
        return int(cell.child) + 1, ENTERING
    if not cell.running:
        cell.child = 0
    cell.time = memory.mind[0].clock + period
    is_due(memory, cell.time)
    return index + 1, ENTERING


@kernel
def score_goal(memory: Memory, index: int, score: float) -> Move:
    """A goal whose WHEN does not hold scores minus infinity, and is out of the running."""
    memory.cells[index].amount, memory.cells[index].finished = score, score == -math.inf
    return index, SKIPPED


@kernel
def continue_goals(nodes: Table[Node], memory: Memory, index: int, child: int, status: int) -> Move:
    cell = memory.cells[index]
    if status == SKIPPED and nodes[child].end < nodes[index].end:
        return nodes[child].end, ENTERING
    if status == SKIPPED or (
        status == FAILURE and child != cell.child
    ):  # it failed at once: try the next best
        memory.cells[child].finished |= status == FAILURE
        best = _best(nodes, memory, index)
        if best != 0:
            return best + 1, ENTERING
        status = FAILURE
    switch_to(nodes, memory, index, child if status == RUNNING else 0)
    return index, status


@kernel
def _best(nodes: Table[Node], memory: Memory, index: int) -> int:
    best, goal = 0, index + 1
    while goal < nodes[index].end:
        cell = memory.cells[goal]
        if not cell.finished and (best == 0 or cell.amount > memory.cells[best].amount):
            best = goal
        goal = nodes[goal].end
    return best
