"""What kinds of node are built from: passing control, halting and timers."""

from typing import TypeAlias

from fieldcraft.brains.vm.format import NOW, AgentMemory
from fieldcraft.brains.vm.node_kinds import Node
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

# What a node's kernel returns: (a descendant, ENTERING) to enter that node, or (itself, its status).
Next: TypeAlias = tuple[int, int]

TIME_TOLERANCE = 1e-9  # seconds; ten steps of 0.1 do not quite add up to 1


@kernel
def halt(nodes: Table[Node], memory: AgentMemory, index: int, end: int) -> None:
    """Stop every running node from `index` up to `end`."""
    while index < end:
        if memory.node_states[index].running:
            memory.node_states[index].running = False
            index += 1
        else:
            index = nodes[index].end


@kernel
def switch_to(nodes: Table[Node], memory: AgentMemory, index: int, child: int) -> None:
    """Record `child`, or 0 for none, as a node's running child, and halt the child that ran before."""
    before = int(memory.node_states[index].child)
    if before != child and before != 0:
        halt(nodes, memory, before, nodes[before].end)
    memory.node_states[index].child = child


@kernel
def is_due(memory: AgentMemory, deadline: float) -> bool:
    """Whether the agent's clock has reached `deadline`. If not, the agent asks to think again by then."""
    wait = deadline - memory.agent[0].clock
    if wait > TIME_TOLERANCE:
        memory.agent[0].wake_at = min(memory.agent[0].wake_at, memory.values[NOW] + wait - TIME_TOLERANCE)
    return wait <= TIME_TOLERANCE


@kernel
def wake_at_once(memory: AgentMemory) -> None:
    """Ask to think in the next tick, even if no sense changes."""
    memory.agent[0].wake_at = memory.values[NOW]
