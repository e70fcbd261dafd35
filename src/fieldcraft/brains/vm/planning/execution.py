"""Carrying out a plan: running its steps, checking the rest of it, and deciding when to plan again."""

import math

from fieldcraft.brains.vm.format import NONE, NOW, AgentMemory
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.brains.vm.node_kinds import ENTERING, FAILURE, RUNNING, SUCCESS
from fieldcraft.brains.vm.nodes.control import is_due, switch_to, wake_at_once
from fieldcraft.brains.vm.planning import goap, htn
from fieldcraft.brains.vm.planning.format import (
    BLOCKER,
    CAUSE,
    CAUSE_CONDITION,
    CAUSE_OPERATOR,
    CHOICES,
    COST,
    FIRST_ROW,
    FIRST_WATCHED,
    IS_CURRENT,
    LENGTH,
    NEEDED_BY,
    OUTCOME,
    PENDING,
    POSITION,
    PROBLEM,
    REVIEW_AT,
    SEARCHES,
    STANDING,
    STATES,
    Cause,
    Outcome,
    Planner,
    Problem,
    Standing,
)
from fieldcraft.brains.vm.planning.workspace import (
    Planning,
    avoided_until,
    copy_values,
    cost_of,
    first_unmet,
    holds,
    list_at,
    load_slots,
    save_slots,
    value_of,
)
from fieldcraft.core.jit import entry_point, kernel, subroutine
from fieldcraft.core.tables import Floats

MAP_PERIOD = 1.0  # seconds after which a search that asked the tactical map may end differently


@entry_point
def run_planner(planning: Planning, row: int, index: int, status: int) -> float:
    """Go on with an agent's PLAN node, which is being entered or whose child has returned `status`.

    Returns the child to enter, or else the node's own status, negated.
    """
    memory, node = memory_of(planning.pool, row), planning.bytecode.nodes[index]
    planner, state = planning.tables.planners[node.destination], memory.node_states[index]
    plan = memory.values[node.scratch_start : node.scratch_end]
    if status == ENTERING:
        state.ran_at, state.has_started_step = memory.values[NOW], False
        if not state.running:
            state.child = 0
            had_none = plan[CAUSE] == Cause.UNBLOCKED.value and plan[LENGTH] == 0
            _drop(plan, Cause.UNBLOCKED.value if had_none else Cause.STARTED.value, NONE, NONE)
        elif state.child != 0:
            return float(_load_step(planning, row, planner, plan, int(plan[POSITION])))
    elif status == RUNNING and memory.node_states[state.child].finished and state.has_started_step:
        is_due(memory, state.deadline)  # asks to think again then
        return -float(RUNNING)
    elif status != RUNNING:
        _end_step(planning, row, index, status)

    if is_due(memory, state.deadline):
        state.deadline = math.inf
        for number in range(planner.first_problem, planner.end_problem):
            plan[planning.tables.problems[number].record + IS_CURRENT] = 0.0
    if planning.tables.problems[planner.first_problem].root == NONE:
        verdict = _choose_want(planning, row, index, plan)
    else:
        verdict = _follow_task(planning, row, index, plan)
        standing = Standing.ACHIEVED.value if verdict == SUCCESS else Standing.WANTED.value
        plan[planning.tables.problems[planner.first_problem].record + STANDING] = standing
    if verdict == RUNNING:
        return float(_start_step(planning, row, index, plan))
    switch_to(planning.bytecode.nodes, memory, index, 0)
    _drop(plan, Cause.UNBLOCKED.value if verdict == FAILURE else Cause.STARTED.value, NONE, NONE)
    return -float(verdict)


@kernel
def _planner_of(planning: Planning, index: int) -> Planner:
    return planning.tables.planners[planning.bytecode.nodes[index].destination]


@kernel
def _drop(plan: Floats, cause: int, condition: int, operator: int) -> None:
    """Forget the plan, and note why."""
    plan[LENGTH] = plan[POSITION] = plan[PENDING] = 0.0
    plan[CAUSE], plan[CAUSE_CONDITION], plan[CAUSE_OPERATOR] = cause, condition, operator


@kernel
def _operator_at(planner: Planner, plan: Floats, step: int) -> int:
    return int(plan[FIRST_ROW + step * (1 + planner.width)])


@kernel
def _load_step(planning: Planning, row: int, planner: Planner, plan: Floats, step: int) -> int:
    """Give a step's arguments to its operator, and return the operator's node."""
    start = FIRST_ROW + step * (1 + planner.width)
    copy_values(plan, start + 1, planning.pool.values[row], planner.parameters, planner.width)
    return planning.tables.operators[int(plan[start])].node


@kernel
def _end_step(planning: Planning, row: int, index: int, status: int) -> None:
    """An operator that fails is avoided, unless one of its needs has stopped holding, which explains it."""
    memory, node, planner = (
        memory_of(planning.pool, row),
        planning.bytecode.nodes[index],
        _planner_of(planning, index),
    )
    plan, state = memory.values[node.scratch_start : node.scratch_end], memory.node_states[index]
    if status == SUCCESS:
        plan[POSITION] += 1
    else:
        operator = _operator_at(planner, plan, int(plan[POSITION]))
        broken = first_unmet(planning, row, planning.tables.operators[operator].needs)
        if broken == NONE:
            memory.node_states[state.child].deadline = memory.agent[0].clock + planner.avoid
        _drop(plan, Cause.FAILED.value if broken == NONE else Cause.BROKEN.value, broken, operator)
    state.child = 0


@kernel
def _start_step(planning: Planning, row: int, index: int, plan: Floats) -> int:
    """The child to enter for the plan's next step; or RUNNING, negated, if it runs already or must wait.

    Each child starts at most once each time that the node is entered, so no plan can hang.
    """
    memory, nodes = memory_of(planning.pool, row), planning.bytecode.nodes
    state = memory.node_states[index]
    child = _load_step(planning, row, _planner_of(planning, index), plan, int(plan[POSITION]))
    if child == state.child:
        return -RUNNING
    other = index + 1
    while other < nodes[index].end and not state.has_started_step:
        memory.node_states[other].finished = False
        other = nodes[other].end
    state.has_started_step = True
    if memory.node_states[child].finished:
        switch_to(nodes, memory, index, 0)
        wake_at_once(memory)
        return -RUNNING
    memory.node_states[child].finished = True
    switch_to(nodes, memory, index, child)
    return child


@kernel
def _choose_want(planning: Planning, row: int, index: int, plan: Floats) -> int:
    """GOAP: keep or make a plan for the first WANT that needs one and has one. Returns the node's status."""
    planner, verdict, current = _planner_of(planning, index), SUCCESS, int(plan[PROBLEM])
    for number in range(planner.first_problem, planner.end_problem):
        problem, has_plan = planning.tables.problems[number], plan[LENGTH] > 0
        standing = Standing.UNWANTED.value
        if value_of(planning, row, problem.when) != 0:
            value_of(planning, row, problem.prelude)
            is_so = first_unmet(planning, row, problem.goal) == NONE
            standing = Standing.ACHIEVED.value if is_so else Standing.WANTED.value
        plan[problem.record + STANDING] = standing
        if has_plan and number == current:
            if standing != Standing.WANTED:
                is_wanted = standing == Standing.ACHIEVED
                _drop(plan, Cause.ACHIEVED.value if is_wanted else Cause.UNWANTED.value, NONE, NONE)
            elif plan[POSITION] == plan[LENGTH]:
                _drop(plan, Cause.FELL_SHORT.value, first_unmet(planning, row, problem.goal), NONE)
            elif _still_works(planning, row, index, problem, plan):
                if is_due(memory_of(planning.pool, row), plan[REVIEW_AT]):
                    _review(planning, row, index, number, plan)
                return RUNNING
        if standing == Standing.WANTED:
            verdict = FAILURE
            _watch(planning, row, problem, plan)
            if not _has_no_plan(problem, plan) and _search(planning, row, index, number, False):
                if plan[LENGTH] > 0:
                    _drop(plan, Cause.OUTRANKED.value, NONE, NONE)
                _adopt(planning, row, index, number, plan)
                return RUNNING
    plan[PROBLEM] = planner.end_problem - 1
    return verdict


@kernel
def _review(planning: Planning, row: int, index: int, number: int, plan: Floats) -> None:
    """Search again for the running plan's WANT, and take the cheapest plan if that is another."""
    planner = _planner_of(planning, index)
    _watch(planning, row, planning.tables.problems[number], plan)
    if _search(planning, row, index, number, False) and not _is_the_rest(planning, planner, plan):
        _drop(plan, Cause.REVIEWED.value, NONE, NONE)
        _adopt(planning, row, index, number, plan)
    _schedule_review(memory_of(planning.pool, row), planner, plan)


@kernel
def _schedule_review(memory: AgentMemory, planner: Planner, plan: Floats) -> None:
    plan[REVIEW_AT] = memory.agent[0].clock + planner.every
    is_due(memory, plan[REVIEW_AT])  # asks to think again then


@kernel
def _follow_task(planning: Planning, row: int, index: int, plan: Floats) -> int:
    """HTN: keep, replace, continue or make the plan. Returns the node's status."""
    planner = _planner_of(planning, index)
    number = planner.first_problem
    problem = planning.tables.problems[number]
    plan[PROBLEM] = number
    if plan[LENGTH] > 0 and plan[POSITION] == plan[LENGTH] and plan[PENDING] == 0:
        return SUCCESS
    value_of(planning, row, problem.prelude)
    _watch(planning, row, problem, plan)
    has_plan = plan[LENGTH] > 0 and _still_works(planning, row, index, problem, plan)
    has_changed = has_plan and plan[problem.record + IS_CURRENT] == 0
    if (
        has_changed
        and _search(planning, row, index, number, False)
        and _chose_earlier(planning, planner, plan)
    ):
        if not _is_the_rest(planning, planner, plan):
            _drop(plan, Cause.OUTRANKED.value, NONE, NONE)
            _adopt(planning, row, index, number, plan)
        _record_choices(planning, planner, plan)
    elif has_plan and plan[POSITION] == plan[LENGTH]:
        has_plan = _search(planning, row, index, number, True)
        if has_plan:
            _drop(plan, Cause.CONTINUED.value, NONE, NONE)
            _adopt(planning, row, index, number, plan)
        else:
            _drop(plan, Cause.STRANDED.value, planning.result[0].blocker, NONE)
    if not has_plan:
        if _has_no_plan(problem, plan) or not _search(planning, row, index, number, False):
            return FAILURE
        _adopt(planning, row, index, number, plan)
        _record_choices(planning, planner, plan)
    return RUNNING if plan[LENGTH] > 0 else SUCCESS


@subroutine
def _still_works(planning: Planning, row: int, index: int, problem: Problem, plan: Floats) -> bool:
    """Check the rest of the plan, and its goal. If a condition fails, drop the plan.

    Between two steps, the rest is imagined from the real state. While a step runs, its effect may be half
    done. So then only the conditions that neither it nor a step before theirs touches are checked.
    """
    planner, values, touched = _planner_of(planning, index), planning.pool.values[row], planning.marks
    is_between, written = (
        planning.pool.node_states[row][index].child == 0,
        list_at(planning, problem.written).items,
    )
    is_imagining = is_between or planner.width > 0
    if is_imagining:
        save_slots(values, written, planning.real, 0)
    for condition in range(problem.first_condition, problem.end_condition):
        touched[condition] = False
    broken = needed_by = NONE
    for step in range(int(plan[POSITION]), int(plan[LENGTH])):
        _load_step(planning, row, planner, plan, step)
        operator = planning.tables.operators[_operator_at(planner, plan, step)]
        is_running = step == plan[POSITION] and not is_between
        if is_running:
            _mark(planning, operator.touches)
        broken = _first_broken(planning, row, operator.needs)
        if broken != NONE or (
            is_between and cost_of(planning, row, _operator_at(planner, plan, step)) == math.inf
        ):
            needed_by = _operator_at(planner, plan, step)
            break
        if is_between:
            value_of(planning, row, operator.effect)
        elif not is_running:
            _mark(planning, operator.touches)
    if needed_by == NONE:
        broken = _first_broken(planning, row, problem.goal)
    if is_imagining:
        load_slots(values, written, planning.real, 0)
    if broken == NONE and needed_by == NONE:
        return True
    _drop(plan, Cause.BROKEN.value, broken, needed_by)
    return False


@kernel
def _mark(planning: Planning, conditions: int) -> None:
    for condition in list_at(planning, conditions).items:
        planning.marks[condition] = True


@kernel
def _first_broken(planning: Planning, row: int, conditions: int) -> int:
    """The first in a list of conditions that is not marked and does not hold, or NONE."""
    for condition in list_at(planning, conditions).items:
        if not (planning.marks[condition] or holds(planning, row, condition)):
            return int(condition)
    return NONE


@kernel
def _watch(planning: Planning, row: int, problem: Problem, plan: Floats) -> None:
    """Note the values that a problem depends on. If one has changed, its last search is not current."""
    offset = problem.record + FIRST_WATCHED
    for expression in list_at(planning, problem.watches).items:
        value = value_of(planning, row, expression)
        if value != plan[offset]:
            plan[offset], plan[problem.record + IS_CURRENT] = value, 0.0
        offset += 1


@kernel
def _has_no_plan(problem: Problem, plan: Floats) -> bool:
    """Whether the last search found nothing, and another would not either."""
    return bool(
        plan[problem.record + IS_CURRENT] != 0 and plan[problem.record + OUTCOME] != Outcome.FOUND.value
    )


@subroutine
def _search(planning: Planning, row: int, index: int, number: int, resumes: bool) -> bool:
    """Search for a problem's plan, and note how that ended. `resumes` is as in `htn.search`."""
    memory, node = memory_of(planning.pool, row), planning.bytecode.nodes[index]
    planner, problem, result = (
        _planner_of(planning, index),
        planning.tables.problems[number],
        planning.result[0],
    )
    plan, written = (
        memory.values[node.scratch_start : node.scratch_end],
        list_at(planning, problem.written).items,
    )
    result.length = result.pending = result.choices = result.states = 0
    result.blocker = result.needed_by = NONE
    result.cost = 0.0
    save_slots(memory.values, written, planning.real, 0)
    if problem.root == NONE:
        outcome = goap.search(planning, row, planner, problem)
    else:
        outcome = htn.search(planning, row, planner, problem, plan, resumes)
    load_slots(memory.values, written, planning.real, 0)
    plan[SEARCHES] += 1
    plan[STATES] = result.states
    if not resumes:
        record, state = plan[problem.record :], memory.node_states[index]
        record[OUTCOME], record[BLOCKER], record[NEEDED_BY] = outcome, result.blocker, result.needed_by
        record[IS_CURRENT] = 1.0
        if problem.asks_map:
            state.deadline = min(state.deadline, memory.agent[0].clock + MAP_PERIOD)
        for operator in range(problem.first_operator, problem.end_operator):
            state.deadline = min(state.deadline, avoided_until(planning, row, operator))
        is_due(memory, state.deadline)  # asks to think again then
    return outcome == Outcome.FOUND.value


@subroutine
def _adopt(planning: Planning, row: int, index: int, number: int, plan: Floats) -> None:
    """Take the plan that has just been found. A running step goes on only if that plan starts with it."""
    planner, result, memory = _planner_of(planning, index), planning.result[0], memory_of(planning.pool, row)
    for argument in range(planner.width if result.length > 0 else 0):
        if planning.rows[1 + argument] != memory.values[planner.parameters + argument]:
            switch_to(planning.bytecode.nodes, memory, index, 0)
    plan[PROBLEM], plan[COST] = number, result.cost
    _schedule_review(memory, planner, plan)
    plan[LENGTH], plan[POSITION], plan[PENDING] = result.length, 0.0, result.pending
    copy_values(planning.rows, 0, plan, FIRST_ROW, (result.length + result.pending) * (1 + planner.width))


@kernel
def _chose_earlier(planning: Planning, planner: Planner, plan: Floats) -> bool:
    """Whether the plan just found chose an earlier method than the running plan, where they first differ."""
    for index in range(min(planning.result[0].choices, int(plan[CHOICES]))):
        if planning.choices[index] != plan[planner.first_choice + index]:
            return bool(planning.choices[index] < plan[planner.first_choice + index])
    return False


@kernel
def _record_choices(planning: Planning, planner: Planner, plan: Floats) -> None:
    plan[CHOICES] = planning.result[0].choices
    for index in range(planning.result[0].choices):
        plan[planner.first_choice + index] = planning.choices[index]


@kernel
def _is_the_rest(planning: Planning, planner: Planner, plan: Floats) -> bool:
    """Whether the plan that has just been found is what is left of the running plan."""
    result, start = planning.result[0], FIRST_ROW + int(plan[POSITION]) * (1 + planner.width)
    is_same = result.length == plan[LENGTH] - plan[POSITION] and result.pending == plan[PENDING]
    for index in range((result.length + result.pending) * (1 + planner.width) if is_same else 0):
        is_same &= planning.rows[index] == plan[start + index]
    return bool(is_same)
