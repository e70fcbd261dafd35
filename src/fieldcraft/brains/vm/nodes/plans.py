"""The PLAN node. Its work is done in vm/planning, behind a callback, so that other bots do not compile it."""

from fieldcraft.brains.vm.format import AgentState
from fieldcraft.brains.vm.node_kinds import ENTERING
from fieldcraft.brains.vm.nodes.control import Next
from fieldcraft.core.callback import Callback
from fieldcraft.core.jit import kernel
from fieldcraft.core.pointers import call_back


@kernel
def enter_plan(planner: Callback, agent: AgentState, index: int) -> Next:
    """PLAN: makes a plan by GOAP or HTN, and runs its steps. Whenever one returns, it reconsiders the plan.

    Children: a SEQUENCE for each ACTION that it may use, with given arguments. That runs the action's steps,
        and then applies what the action gives to variables.
    Expression: none.
    State: `child`, the running step; `ran_at`; `has_started_step`; `deadline`, until which its searches stay
        current. In each child: `finished`, and `deadline`, until which it is avoided. The plan is in scratch
        memory, as planning/format.py lays it out.
    Returns: RUNNING while it has a plan. SUCCESS when nothing is wanted, or the task is done. FAILURE when
        there is no plan.
    Halting: halts the running step, which then gives nothing. It plans anew next time.
    """
    return resume_plan(planner, agent, index, ENTERING)


@kernel
def resume_plan(planner: Callback, agent: AgentState, index: int, status: int) -> Next:
    """Go on to the step that the planner names, or return."""
    if planner.function == 0:
        raise ValueError("The bytecode is bound to no planner.")
    answer = int(call_back(planner, agent.pool_row, index, status))
    return (answer, ENTERING) if answer > 0 else (index, -answer)
