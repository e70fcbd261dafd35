"""State machines. A machine changes state at most once in a step, so it cannot hang."""

import math

from fieldcraft.brains.vm.format import NONE, AgentMemory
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
from fieldcraft.brains.vm.nodes.control import Next, halt, wake_at_once
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table

# The `phase` of a machine in this step. Saved agents hold these numbers.
_STAYING = 0
_LEAVING = 1  # a GOTO has been taken, and control is on its way up to the machine
CHANGED_STATE = 2


@kernel
def enter_machine(nodes: Table[Node], memory: AgentMemory, index: int) -> Next:
    """STATES: tests its ANY transitions and runs its current state. A new state runs in the same step.

    Children: a GOTO for each ANY, and then one or more STATE nodes.
    Expression: none.
    State: `child`, the current state; `entered_at`, `last_state_time`, `last_transition`, `phase`. It also
        writes the time in the current state to the node's `state_time_slot`.
    Returns: always RUNNING.
    Halting: it starts in its first state next time.
    """
    machine = memory.node_states[index]
    if not machine.running:
        first = index + 1
        while nodes[first].kind != NodeKind.STATE:
            first = nodes[first].end
        machine.child = first
        machine.last_transition = 0
        machine.entered_at = memory.agent[0].clock
    machine.phase = _STAYING
    memory.values[nodes[index].state_time_slot] = memory.agent[0].clock - machine.entered_at
    return index + 1 if nodes[index + 1].kind == NodeKind.GOTO else int(machine.child), ENTERING


@kernel
def resume_machine(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Carry out a transition, test the next ANY, run the current state, or return."""
    node, machine = nodes[index], memory.node_states[index]
    if machine.phase == _LEAVING:
        halt(nodes, memory, index + 1, node.end)
        machine.phase = CHANGED_STATE
        machine.child = nodes[machine.last_transition].destination
        machine.entered_at = memory.agent[0].clock
        machine.last_state_time = memory.values[node.state_time_slot]
        memory.values[node.state_time_slot] = 0.0
    elif nodes[child].kind == NodeKind.STATE:
        return index, RUNNING
    elif status == FAILURE and nodes[child + 1].kind == NodeKind.GOTO:
        return child + 1, ENTERING
    return int(machine.child), ENTERING


@kernel
def enter_goto(nodes: Table[Node], memory: AgentMemory, index: int, holds: bool) -> Next:
    """GOTO: asks the machine that owns the node's `destination` to change to that state.

    Children: none.
    Expression: the condition, if it has one. An ON line compares its `trigger` with its state's outcome.
    State: none of its own. It sets its machine's `phase` and `last_transition`.
    Returns: FAILURE if it does not hold, and RUNNING if it is taken. SKIPPED for an ANY that leads to the
        current state, which outranks the ANYs below it. If it must wait for the next step, SKIPPED for a
        state's own transition and RUNNING for any other.
    Halting: no effect.
    """
    node = nodes[index]
    owner = nodes[node.destination].parent
    machine = memory.node_states[owner]
    if node.trigger != 0:
        outcome = memory.node_states[node.parent].outcome
        holds = outcome != RUNNING if node.trigger == RUNNING else outcome == node.trigger
    if not holds:
        return index, FAILURE
    if node.parent == owner and node.destination == machine.child:
        return index, SKIPPED
    # A machine that has just started may not re-enter its first state until the next step. Otherwise each
    # level of nested machines could double the work of a step.
    if machine.phase == _STAYING and (machine.running or node.destination != machine.child):
        machine.phase = _LEAVING
        machine.last_transition = index
        return index, RUNNING
    wake_at_once(memory)
    is_own_transition = nodes[node.parent].kind == NodeKind.STATE and index != node.parent + 1
    return index, SKIPPED if is_own_transition else RUNNING


@kernel
def enter_state(nodes: Table[Node], memory: AgentMemory, index: int, exits: int) -> Next:
    """STATE: runs its behaviour and then tests its transitions. If none holds, an ended behaviour restarts.

    Children: its behaviour; a GOTO for each of its own transitions; and its ON_ENTER and ON_EXIT, if any.
        Before it starts, it runs the ON_EXIT of every state that has been left, by the list `exits`.
    Expression: none.
    State: `outcome`, `resumed`; `is_deferred`, which keeps a behaviour that has ended from running again.
    Returns: always RUNNING.
    Halting: halts its behaviour and its ON_ENTER.
    """
    on_enter, is_new = int(nodes[index].on_enter), not memory.node_states[index].running
    due = due_exit(nodes, memory, exits) if is_new else NONE
    if due != NONE:
        memory.node_states[due].return_to = index
        return due, ENTERING
    if on_enter != 0 and (is_new or memory.node_states[on_enter].running):
        return on_enter, ENTERING
    return _run_behaviour(nodes, memory, index)


@kernel
def _run_behaviour(nodes: Table[Node], memory: AgentMemory, index: int) -> Next:
    state = memory.node_states[index]
    has_ended = state.running and state.is_deferred and state.outcome != RUNNING
    state.resumed = memory.node_states[index + 1].running or has_ended
    state.is_deferred = False
    return nodes[index + 1].end if has_ended else index + 1, ENTERING


@kernel
def resume_state(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Go on to the behaviour, test the next transition, restart the behaviour, or return."""
    node, state = nodes[index], memory.node_states[index]
    if child == index + 1:
        state.outcome = status
        if node.on_exit != 0:
            memory.node_states[node.on_exit].armed_at = memory.agent[0].clock
    elif child == node.on_enter:
        return _run_behaviour(nodes, memory, index)
    elif status != FAILURE:
        state.is_deferred = True
        return index, RUNNING
    if nodes[child].end < node.end and nodes[nodes[child].end].kind == NodeKind.GOTO:
        return nodes[child].end, ENTERING
    starts_again = state.resumed and state.outcome != RUNNING
    state.resumed = False
    return (index + 1, ENTERING) if starts_again else (index, RUNNING)


@kernel
def enter_handler(state: NodeState, index: int) -> Next:
    """ON_ENTER, ON_EXIT: runs its child once, when its state starts or has been left.

    Children: one node. That of an ON_ENTER runs beside the behaviour; that of an ON_EXIT takes no time.
    Expression: none.
    State: for ON_EXIT, `armed_at`, which its state sets; and `return_to`.
    Returns: ON_ENTER returns its child's status, which its state ignores. ON_EXIT hands control back to the
        state that is about to start, or succeeds if the interpreter has run it at the end of the step.
    Halting: halts its child.
    """
    state.armed_at = -math.inf
    return index + 1, ENTERING


@kernel
def resume_exit(node: Node, memory: AgentMemory, index: int) -> Next:
    """Hand control back to the state that is about to start, if there is one."""
    state = memory.node_states[index]
    waiting = int(state.return_to)
    state.return_to = 0
    memory.fired[node.counter] += int(waiting != 0)  # the interpreter counts only a node that returns
    return (waiting, ENTERING) if waiting != 0 else (index, SUCCESS)


@kernel
def due_exit(nodes: Table[Node], memory: AgentMemory, first: int) -> int:
    """The first ON_EXIT whose state has been left since it last ran, or NONE. Inner states come first."""
    while first != NONE:
        if (
            memory.node_states[first].armed_at > -math.inf
            and not memory.node_states[nodes[first].parent].running
        ):
            break
        first = int(nodes[first].destination)
    return first
