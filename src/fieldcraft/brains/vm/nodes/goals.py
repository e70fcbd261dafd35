"""Choosing one child by numbers: scored goals (Wulffert 2011, section 4.6), and weighted random choice."""

import math

from fieldcraft.brains.vm.format import AgentMemory
from fieldcraft.brains.vm.node_kinds import ENTERING, FAILURE, RUNNING, SKIPPED, Node, NodeKind, NodeState
from fieldcraft.brains.vm.nodes.control import Next, is_due, switch_to
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Table

_MAX_WEIGHT = 1e300  # so that a sum of weights is finite


@kernel
def enter_goals(memory: AgentMemory, index: int, period: float) -> Next:
    """GOALS, CHOOSE: scores every child and runs one, until that ends or it is time to score them again.

    Children: one or more GOAL nodes, of which the best wins, and the earlier in a tie. Or WEIGHT nodes, of
        which one is drawn at random. A newly chosen child that fails at once gives way to one of the rest.
    Expression: the seconds between scorings; infinite without EVERY.
    State: `child`, the running goal, which is halted when another wins; `deadline`, the next scoring.
    Returns: the status of the chosen goal, or FAILURE if no goal can run.
    Halting: halts the running goal. The goals are scored again next time.
    """
    state = memory.node_states[index]
    if state.running and not is_due(memory, state.deadline):
        return int(state.child) + 1, ENTERING
    if not state.running:
        state.child = 0
    state.deadline = memory.agent[0].clock + period
    is_due(memory, state.deadline)  # asks to think again then
    return index + 1, ENTERING


@kernel
def enter_goal(state: NodeState, index: int, score: float) -> Next:
    """GOAL: entering it only scores it. To run a goal, its parent enters the goal's child.

    Children: one node.
    Expression: the score, which is minus infinity if its WHEN does not hold.
    State: `score`; `finished`, if it cannot be chosen until the next scoring.
    Returns: SKIPPED when it is scored, and the status of its child when it is run.
    Halting: halts its child.
    """
    state.score = score
    state.finished = score == -math.inf
    return index, SKIPPED


@kernel
def enter_weight(state: NodeState, index: int, weight: float) -> Next:
    """WEIGHT: one option of a CHOOSE. As with a GOAL, entering it only scores it.

    Children: one node.
    Expression: its weight. Its chance is in proportion to that, and it is never chosen at 0 or less.
    State: `score`; `finished`, if it cannot be chosen until the next scoring.
    Returns: SKIPPED when it is scored, and the status of its child when it is run.
    Halting: halts its child.
    """
    return enter_goal(state, index, min(weight, _MAX_WEIGHT) if weight > 0 else -math.inf)


@kernel
def resume_goals(nodes: Table[Node], memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Score the next goal, run the best one that is left, or return."""
    if status == SKIPPED and nodes[child].end < nodes[index].end:
        return nodes[child].end, ENTERING
    failed_at_once = status == FAILURE and child != memory.node_states[index].child
    if status == SKIPPED or failed_at_once:
        memory.node_states[child].finished |= failed_at_once
        is_random = nodes[index].kind == NodeKind.CHOOSE
        best = _draw_option(nodes, memory, index) if is_random else _best_goal(nodes, memory, index)
        if best != 0:
            return best + 1, ENTERING
        status = FAILURE
    switch_to(nodes, memory, index, child if status == RUNNING else 0)
    return index, status


@kernel
def _best_goal(nodes: Table[Node], memory: AgentMemory, index: int) -> int:
    best = 0
    goal = index + 1
    while goal < nodes[index].end:
        state = memory.node_states[goal]
        if not state.finished and (best == 0 or state.score > memory.node_states[best].score):
            best = goal
        goal = nodes[goal].end
    return best


@kernel
def _draw_option(nodes: Table[Node], memory: AgentMemory, index: int) -> int:
    """Each option in turn replaces the choice so far, with its share of the weight so far."""
    chosen, total = 0, 0.0
    option = index + 1
    while option < nodes[index].end:
        state = memory.node_states[option]
        if not state.finished:
            total += state.score
            if uniform(memory.agent[0]) * total < state.score:
                chosen = option
        option = nodes[option].end
    return chosen
