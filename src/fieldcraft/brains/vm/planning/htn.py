"""HTN: decomposing a task into operators, in total order, depth first and with backtracking.

Methods are tried in the order in which they are written, so the plan that is found is the one whose choices
of method come first in dictionary order. Each call of a task makes a frame, which is also the point to come
back to: when something fails, the latest frame tries its next method, or else is dropped.
"""

import math

from fieldcraft.brains.vm.format import NONE
from fieldcraft.brains.vm.planning.format import (
    FIRST_ROW,
    LENGTH,
    PENDING,
    Outcome,
    Planner,
    Problem,
    SubtaskKind,
)
from fieldcraft.brains.vm.planning.workspace import (
    Planning,
    copy_values,
    cost_of,
    first_unmet,
    is_avoided,
    list_at,
    load_slots,
    save_slots,
    value_of,
)
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats


@kernel
def search(
    planning: Planning, row: int, planner: Planner, problem: Problem, plan: Floats, resumes: bool
) -> int:
    """Decompose the problem's task or, if `resumes`, what `plan` has left for later. Returns the Outcome.

    It leaves imagined values in the agent's `written` slots. If there is no plan, the blocker is from the
    attempt that had come farthest, and from the last of several such.
    """
    result, tables, frames = planning.result[0], planning.tables, planning.frames
    values, written, width = (
        planning.pool.values[row],
        list_at(planning, problem.written).items,
        planner.width,
    )
    frame, position = _first_frames(planning, planner, problem, plan, resumes)
    base = top = frame  # the latest frame that has no choice of method, and the latest of all
    farthest, outcome = NONE, Outcome.UNMET.value
    needs_method = False  # the frame `top` is new, or its method has failed
    while True:
        blocker, failure = NONE, Outcome.FOUND.value
        if needs_method:
            frame, latest = top, frames[top]
            if top == base:
                return outcome
            if result.length > latest.length:
                result.length = latest.length
                load_slots(values, written, planning.numbers, result.length * len(written))
            if latest.method + 1 == tables.subtasks[latest.call].end:
                top -= 1
                continue
            latest.method += 1
            copy_values(planning.frame_arguments, frame * width, values, planner.parameters, width)
            blocker = first_unmet(planning, row, tables.methods[latest.method].needs)
            position = latest.call if blocker != NONE else tables.methods[latest.method].first_subtask
        else:
            subtask = tables.subtasks[position]
            if subtask.kind == SubtaskKind.END:
                if frames[frame].caller == NONE:
                    return _finish(planning, planner, base, top)
                frame, position = frames[frame].caller, frames[frame].call + 1
                continue
            if subtask.kind == SubtaskKind.LATER:
                position += 1
                if result.length > 0:  # otherwise it has been reached already
                    _leave_for_later(planning, planner, frame, position)
                    return _finish(planning, planner, base, top)
                continue
            copy_values(planning.frame_arguments, frame * width, values, planner.parameters, width)
            for index in range(width):
                values[planner.arguments + index] = 0.0
            value_of(planning, row, subtask.binding)
            if subtask.kind == SubtaskKind.TASK:
                if frames[frame].depth == planner.depth:
                    result.needed_by = position
                    return Outcome.TOO_DEEP.value
                top += 1
                new = frames[top]
                new.caller, new.call, new.depth = frame, position, frames[frame].depth + 1
                new.method, new.length = subtask.index - 1, result.length
                copy_values(values, planner.arguments, planning.frame_arguments, top * width, width)
                needs_method = True
                continue
            failure, blocker = _add_step(planning, row, planner, problem, subtask.index)
            if failure == Outcome.TOO_LONG:
                return failure
            position += int(failure == Outcome.FOUND)

        if result.states == planner.budget:
            return Outcome.OVER_BUDGET.value
        result.states += 1
        needs_method = blocker != NONE or failure != Outcome.FOUND
        if needs_method and top + result.length >= farthest:
            farthest, result.blocker, result.needed_by = top + result.length, blocker, position
            outcome = Outcome.UNMET.value if blocker != NONE else failure


@kernel
def _first_frames(
    planning: Planning, planner: Planner, problem: Problem, plan: Floats, resumes: bool
) -> tuple[int, int]:
    """Make the frames that a search starts from. Returns the innermost, and the subtask to start at."""
    count, position = int(plan[PENDING]) if resumes else 1, problem.root
    for index in range(count):
        frame = planning.frames[index]
        frame.caller, frame.call, frame.depth = index - 1, position - 1, index
        if resumes:
            start = FIRST_ROW + (int(plan[LENGTH]) + count - 1 - index) * (1 + planner.width)
            position, frame.depth = int(plan[start]), min(index + 1, planner.depth)
            copy_values(plan, start + 1, planning.frame_arguments, index * planner.width, planner.width)
    return count - 1, position


@kernel
def _add_step(
    planning: Planning, row: int, planner: Planner, problem: Problem, index: int
) -> tuple[int, int]:
    """Add an operator to the plan, and imagine its effect. Returns an Outcome, and the need that is unmet."""
    result, values, operator = planning.result[0], planning.pool.values[row], planning.tables.operators[index]
    copy_values(values, planner.arguments, values, planner.parameters, planner.width)
    blocker = first_unmet(planning, row, operator.needs)
    if blocker != NONE:
        return Outcome.UNMET.value, blocker
    if is_avoided(planning, row, index):
        return Outcome.AVOIDED.value, NONE
    cost = cost_of(planning, row, index)
    if cost == math.inf:
        return Outcome.INFINITE_COST.value, NONE
    if result.length == planner.limit:
        return Outcome.TOO_LONG.value, NONE
    start, written = result.length * (1 + planner.width), list_at(planning, problem.written).items
    planning.rows[start] = index
    copy_values(values, planner.parameters, planning.rows, start + 1, planner.width)
    save_slots(values, written, planning.numbers, result.length * len(written))
    value_of(planning, row, operator.effect)
    planning.step_costs[result.length] = cost
    result.length += 1
    return Outcome.FOUND.value, NONE


@kernel
def _leave_for_later(planning: Planning, planner: Planner, frame: int, position: int) -> None:
    """Add a row for the rest of a frame's method, and of each caller's. Those with no rest take no row."""
    result, width = planning.result[0], planner.width
    while frame != NONE:
        if planning.tables.subtasks[position].kind != SubtaskKind.END:
            if result.length + result.pending < planner.limit:
                start = (result.length + result.pending) * (1 + width)
                planning.rows[start] = position
                copy_values(planning.frame_arguments, frame * width, planning.rows, start + 1, width)
            result.pending += 1
        frame, position = planning.frames[frame].caller, planning.frames[frame].call + 1


@kernel
def _finish(planning: Planning, planner: Planner, base: int, top: int) -> int:
    """Add up the plan's cost, and record the method of each task that had several."""
    result = planning.result[0]
    for step in range(result.length):
        result.cost += planning.step_costs[step]
    for index in range(base + 1, top + 1):
        frame = planning.frames[index]
        if result.choices < planner.limit:
            call = planning.tables.subtasks[frame.call]
            planning.choices[result.choices] = frame.method
            result.choices += int(call.end - call.index > 1)
    return Outcome.FOUND.value if result.length + result.pending <= planner.limit else Outcome.TOO_LONG.value
