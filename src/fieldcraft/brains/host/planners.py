"""What a host does for planners: it gives a pool of agents a workspace, and checks the plans in a save."""

import math
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.plans import plan_nodes_in
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.planner_ir import IRPlanner
from fieldcraft.brains.vm.format import ID, NONE, AgentMemory, AgentPool, Bytecode
from fieldcraft.brains.vm.node_kinds import NodeState
from fieldcraft.brains.vm.planning import format as layout
from fieldcraft.brains.vm.planning.format import Cause, Outcome
from fieldcraft.core.tables import Floats

if TYPE_CHECKING:
    from fieldcraft.brains.vm.planning.workspace import Planning
    from fieldcraft.core.pointers import Pinned

PlannerBinding: TypeAlias = "Pinned[Planning] | None"  # None if no program has a PLAN


def bind_planners(
    linked: LinkedPrograms, bytecode: Bytecode, pool: AgentPool, earlier: PlannerBinding = None
) -> tuple[Bytecode, PlannerBinding]:
    """The bytecode for a pool's agents to think with, and the workspace, which must be kept while they do.

    `bytecode` is that of `linked`, bound to a tactical map if it needs one. An `earlier` workspace is reused.
    """
    if not linked.planners:
        return bytecode, None
    from fieldcraft.brains.vm.planning.execution import run_planner  # other bots need none of its kernels
    from fieldcraft.brains.vm.planning.workspace import new_planning
    from fieldcraft.core.pointers import Pinned

    pinned = earlier or Pinned(new_planning(bytecode, pool, linked.planners.tables))
    pinned.replace(pinned.value._replace(bytecode=bytecode, pool=pool))
    return bytecode._replace(planner=pinned.callback(run_planner)), pinned


def outline_of(planner: IRPlanner) -> list[object]:
    """All that the numbers in a saved plan refer to. A plan is restored only if this is the same."""
    return [
        [
            [condition.text.casefold() for condition in problem.conditions],
            [planner.operators.index(operator) for operator in problem.operators],
            [[len(method.subtasks) for method in task.methods] for task in problem.tasks],
            [subtask.line.code.casefold() for subtask in problem.subtasks],
        ]
        for problem in planner.problems
    ]


def damaged_plan(linked: LinkedPrograms, memory: AgentMemory) -> int | None:
    """The first PLAN node of a restored agent whose scratch memory the kernels could not trust, or None."""
    for index in plan_nodes_in(linked, 0):
        node, state = linked.bytecode.nodes[index], memory.node_states[index]
        plan = memory.values[node.scratch_start : node.scratch_end]
        has_run = state.running or state.deadline > -math.inf or plan.any()
        if has_run and not (
            _are_rows_sound(linked, index, plan, state) and _are_notes_sound(linked, index, plan)
        ):
            return index
    return None


def _are_rows_sound(linked: LinkedPrograms, index: int, plan: Floats, state: NodeState) -> bool:
    """Whether the plan's steps, pending methods and arguments are the planner's own."""
    assert linked.planners
    tables, ir_planner = linked.planners.tables, linked.ir_nodes[index].planner
    assert ir_planner
    planner = tables.planners[linked.bytecode.nodes[index].destination]
    counts = plan[[layout.LENGTH, layout.POSITION, layout.PENDING, layout.CHOICES]]
    if not _are_in(counts, 0, planner.limit + 1) or not _are_in(
        plan[[layout.PROBLEM]], planner.first_problem, planner.end_problem
    ):
        return False
    length, position, pending, _ = map(int, counts)
    if length + pending > planner.limit or position + state.running > length:
        return False
    problem, size = tables.problems[int(plan[layout.PROBLEM])], 1 + planner.width
    rows = plan[layout.FIRST_ROW :][: (length + pending) * size].reshape(-1, size)
    for passed in ir_planner.passed:
        if passed.type in PLACE_TYPES and not np.isfinite(rows[:, 2 + passed.offset :][:, :ID]).all():
            return False
        choices = 2 if passed.type == "fact" else len(passed.type) if isinstance(passed.type, tuple) else 0
        if choices and not _are_in(rows[:, 1 + passed.offset], 0, choices):
            return False
    return (
        _are_in(rows[:length, 0], problem.first_operator, problem.end_operator)
        and _are_in(rows[length:, 0], problem.first_subtask, problem.root)
        and (not state.running or state.child in (0, tables.operators[int(rows[position, 0])].node))
    )


def _are_notes_sound(linked: LinkedPrograms, index: int, plan: Floats) -> bool:
    """Whether all that explanations read of the plan is in range."""
    assert linked.planners
    tables = linked.planners.tables
    planner = tables.planners[linked.bytecode.nodes[index].destination]
    is_sound = (
        _are_in(plan[[layout.CAUSE]], 0, len(Cause))
        and _are_in(plan[[layout.CAUSE_CONDITION]], NONE, len(tables.conditions))
        and _are_in(plan[[layout.CAUSE_OPERATOR]], NONE, len(tables.operators))
        and _are_in(
            plan[planner.first_choice :][: int(plan[layout.CHOICES])],
            0,
            len(tables.methods) * bool(planner.depth),
        )
        and _are_in(plan[[layout.SEARCHES, layout.STATES]], 0, math.inf)
    )
    for number in range(planner.first_problem, planner.end_problem):
        problem = tables.problems[number]
        record, needed_by = plan[problem.record :], plan[[problem.record + layout.NEEDED_BY]]
        owners = (problem.first_subtask, problem.root + 1) if planner.depth else (0, len(tables.operators))
        is_sound &= _are_in(record[[layout.OUTCOME]], 0, len(Outcome))
        is_sound &= _are_in(record[[layout.BLOCKER]], NONE, max(len(tables.conditions), 1))
        is_sound &= needed_by[0] in (NONE, 0) or _are_in(needed_by, *owners)
    return is_sound


def _are_in(values: Floats, start: int, end: float) -> bool:
    """Whether all are whole numbers from `start` up to `end`."""
    return bool(((start <= values) & (values < end) & (np.floor(values) == values)).all())
