"""What every kind of node can do. It answers with a *move*: a child to enter, or itself and its status."""

from typing import TypeAlias

from fieldcraft.brains.runtime.model import NOW, Memory, Node
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

Move: TypeAlias = tuple[int, int]

_ROUNDING = 1e-9  # seconds; ten steps of 0.1 do not quite add up to 1


@kernel
def halt(nodes: Table[Node], memory: Memory, index: int, end: int) -> None:
    """Stop whatever runs among the nodes from `index` to `end`."""
    while index < end:
        if memory.cells[index].running:
            memory.cells[index].running = False
            index += 1
        else:
            index = nodes[index].end


@kernel
def switch_to(nodes: Table[Node], memory: Memory, index: int, child: int) -> None:
    """Make `child`, which may be 0 for none, the only one of a node's children that runs."""
    before = int(memory.cells[index].child)
    if before != child and before != 0:
        halt(nodes, memory, before, nodes[before].end)
    memory.cells[index].child = child


@kernel
def is_due(memory: Memory, deadline: float) -> bool:
    """If it is not, the agent asks to be woken when it is."""
    wait = deadline - memory.mind[0].clock
    if wait > _ROUNDING:
        memory.mind[0].wake_at = min(memory.mind[0].wake_at, memory.values[NOW] + wait - _ROUNDING)
    return wait <= _ROUNDING


@kernel
def wake_at_once(memory: Memory) -> None:
    memory.mind[0].wake_at = memory.values[NOW]
