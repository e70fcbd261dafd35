"""Nodes with one child.

A child that ends is started again within the same step only if it began in an earlier step. So there is
no idle step between two actions, and no loop can hang.
"""

from fieldcraft.brains.vm.format import AgentMemory
from fieldcraft.brains.vm.node_kinds import ENTERING, FAILURE, RUNNING, SUCCESS, Node, NodeKind, NodeState
from fieldcraft.brains.vm.nodes.control import Next, halt, is_due, wake_at_once
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table


@kernel
def enter_decorator(memory: AgentMemory, index: int, value: float) -> Next:
    """LOOP, INVERT, FORCE, TIMEOUT: runs its child, and changes what happens when that ends or takes long.

    Children: one node.
    Expression: for TIMEOUT, the seconds allowed, as they stand when it starts; otherwise none.
    State: `resumed`; `deadline` for TIMEOUT; `last_status` for LOOP. Every kind here also sets `limit`,
        `repeats` and the deadline as it starts, and saved agents hold them.
    Returns: RUNNING while the child runs, except that TIMEOUT halts it at the deadline and fails. When the
        child ends, LOOP starts it again, INVERT returns the opposite status, FORCE returns the node's
        `forced_status`, and TIMEOUT returns the child's status.
    Halting: halts the child. The next TIMEOUT has its full time.
    """
    state = memory.node_states[index]
    state.resumed = memory.node_states[index + 1].running
    if not state.running:
        state.repeats = 0
        state.limit = value
        state.deadline = memory.agent[0].clock + value
    return index + 1, ENTERING


@kernel
def resume_loop(state: NodeState, index: int, status: int) -> Next:
    """Start the child again whenever it ends."""
    if status == RUNNING:
        return index, RUNNING
    state.last_status = status
    return _restart_child(state, index)


@kernel
def resume_with(index: int, status: int, result: int) -> Next:
    """Return `result` in place of the status of a child that has ended, for INVERT and FORCE."""
    return index, RUNNING if status == RUNNING else result


@kernel
def resume_timeout(nodes: Table[Node], memory: AgentMemory, index: int, status: int) -> Next:
    """Halt a child that is still running at the deadline."""
    if status == RUNNING and is_due(memory, memory.node_states[index].deadline):
        halt(nodes, memory, index + 1, nodes[index].end)
        return index, FAILURE
    return index, status


@kernel
def enter_repeat(node: Node, memory: AgentMemory, index: int, limit: float) -> Next:
    """REPEAT, RETRY: runs its child again while that succeeds (REPEAT) or fails (RETRY).

    Children: one node.
    Expression: the most times to run the child, as it stands at the start; may be infinite.
    State: `limit`, `repeats`, `resumed`.
    Returns: RUNNING until the child ends the other way or the limit is reached, and then the child's status.
        With a limit under 1 the child never runs: REPEAT succeeds and RETRY fails.
    Halting: halts the child. The count starts from 0 next time.
    """
    into_child = enter_decorator(memory, index, limit)
    if limit < 1 and not memory.node_states[index].running:
        return index, SUCCESS if node.kind == NodeKind.REPEAT else FAILURE
    return into_child


@kernel
def resume_repeat(node: Node, memory: AgentMemory, index: int, status: int) -> Next:
    """Count a run of the child, and start another unless that was the last."""
    state = memory.node_states[index]
    if status == (SUCCESS if node.kind == NodeKind.REPEAT else FAILURE):
        state.repeats += 1
        if state.repeats + 1 <= state.limit:
            if not state.resumed:
                wake_at_once(memory)
            return _restart_child(state, index)
    return index, status


@kernel
def enter_cooldown(node: Node, memory: AgentMemory, index: int, seconds: float) -> Next:
    """COOLDOWN, EVERY: blocks its child for a time after that last ran (COOLDOWN) or started (EVERY).

    Children: one node. A child that fails in the step in which it starts is not blocked.
    Expression: the seconds for which to block it.
    State: `deadline`, `period`, `resumed`.
    Returns: while the child is blocked, FAILURE from COOLDOWN and the node's `idle_status` from EVERY.
        Otherwise the child's status.
    Halting: halts the child. The deadline stands.
    """
    state = memory.node_states[index]
    state.resumed = memory.node_states[index + 1].running
    if not (state.running or is_due(memory, state.deadline)):
        return index, FAILURE if node.kind == NodeKind.COOLDOWN else int(node.idle_status)
    state.period = seconds
    return index + 1, ENTERING


@kernel
def resume_cooldown(node: Node, memory: AgentMemory, index: int, status: int) -> Next:
    """Set the time until which the child is blocked."""
    state = memory.node_states[index]
    has_started = not state.resumed and status != FAILURE
    if has_started or (state.resumed and node.kind == NodeKind.COOLDOWN):
        state.deadline = memory.agent[0].clock + state.period
        is_due(memory, state.deadline)  # asks to think again then
    return index, status


@kernel
def enter_role(index: int, has_role: bool) -> Next:
    """AS_ROLE: runs its child as the holder of a role. `teams.share` tells the allies, after the step.

    Children: one node.
    Expression: takes the role if it is free, and is whether the agent now holds it.
    State: none. The agent keeps the role while this node, or another of the same role, is running.
    Returns: FAILURE if the role is not free, and otherwise the status of its child.
    Halting: halts the child, which frees the role.
    """
    return (index + 1, ENTERING) if has_role else (index, FAILURE)


@kernel
def _restart_child(state: NodeState, index: int) -> Next:
    at_once = state.resumed
    state.resumed = False
    return (index + 1, ENTERING) if at_once else (index, RUNNING)
