"""Nodes without children: actions, checks and waits. GOTO is in state_machines.py."""

from fieldcraft.brains.vm.format import NONE, AgentMemory
from fieldcraft.brains.vm.node_kinds import FAILURE, RUNNING, SUCCESS, Node
from fieldcraft.brains.vm.nodes.control import Next, is_due
from fieldcraft.core.jit import kernel


@kernel
def prepare_action(node: Node, memory: AgentMemory, index: int) -> bool:
    """Start an action unless it is running. Returns whether it may evaluate its expression and go on."""
    state = memory.node_states[index]
    if not state.running:
        state.outcome = RUNNING
        state.is_new = True
    rival = memory.channels[node.channel].bidder
    return state.outcome == RUNNING and not (
        rival != NONE and rival != index and memory.node_states[rival].running
    )


@kernel
def enter_action(node: Node, memory: AgentMemory, index: int, has_target: bool) -> Next:
    """ACTION: bids for its channel, which the interpreter awards at the end of the step.

    Children: none.
    Expression: writes the order, and is 0 if the target is missing. `prepare_action` may skip it.
    State: `outcome`, which the game sets with `finish_action`; `is_new`.
    Returns: the outcome once the game has ended the action; FAILURE if the target is missing; otherwise
        RUNNING, also while it waits for an action that bid for the channel earlier in the step.
    Halting: its order ends with the step.
    """
    memory.channels[node.channel].bidder = index if has_target else NONE
    return index, RUNNING if has_target else FAILURE


@kernel
def enter_check(index: int, holds: bool, otherwise: int) -> Next:
    """CHECK, WAIT_UNTIL: tests a condition. SET, FORGET and SAY are CHECKs whose expressions store values.

    Children: none.
    Expression: the condition.
    State: none.
    Returns: SUCCESS if the condition holds. Otherwise FAILURE from CHECK, and RUNNING from WAIT_UNTIL.
    Halting: no effect.
    """
    return index, SUCCESS if holds else otherwise


@kernel
def enter_wait(memory: AgentMemory, index: int, seconds: float) -> Next:
    """WAIT: lets time pass.

    Children: none.
    Expression: the seconds to wait, as they stand when the wait starts.
    State: `deadline`.
    Returns: RUNNING until the deadline, and then SUCCESS.
    Halting: the next wait starts from the beginning.
    """
    state = memory.node_states[index]
    if not state.running:
        state.deadline = memory.agent[0].clock + seconds
    return index, SUCCESS if is_due(memory, state.deadline) else RUNNING
