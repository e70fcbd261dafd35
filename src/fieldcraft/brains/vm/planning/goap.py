"""GOAP: the cheapest sequence of operators that meets a goal, by A* forwards from the real state.

A state is a bit for each tracked condition, and the values of the problem's `numbers`. So a problem that is
all facts and labels is searched without evaluating any expression.

The estimate adds up a share for each unmet condition of the goal. An operator's fixed cost is divided
equally among the goal's conditions that it may meet, and a condition's share is the least that any operator
gives it. No operator lowers the estimate by more than it costs, so the first plan found is the cheapest.
"""

import math

import numpy as np

from fieldcraft.brains.vm.format import NONE
from fieldcraft.brains.vm.planning.format import BITS_PER_WORD, Condition, Outcome, Planner, Problem
from fieldcraft.brains.vm.planning.workspace import (
    OpenState,
    Planning,
    SearchState,
    cost_of,
    first_unmet,
    holds,
    is_avoided,
    list_at,
    load_slots,
    value_of,
)
from fieldcraft.core.jit import kernel, trailing_zeros
from fieldcraft.core.tables import Floats, Ints, Table

_LOW_31 = 0x7FFFFFFF
_AFTER_ALL = (1 << 63) - 1  # a total in the heap that is greater than the bits of any float
_STATE_BITS = 24  # of an entry in the hash table; the stamp is above them


@kernel
def search(planning: Planning, row: int, planner: Planner, problem: Problem) -> int:
    """Search for a plan, and return the Outcome. It leaves imagined values in the agent's `written` slots."""
    result = planning.result[0]
    count = _list_usable(planning, row, problem)
    if _first_unmarked(planning, problem.goal) == NONE:
        _share_costs(planning, problem, count)
        words, width = problem.words, len(list_at(planning, problem.numbers).items)
        if words == 1 and width == 0:  # the same search, compiled without its loops over a state
            found = _cheapest_goal(planning, row, problem, planner.budget, count, 1, 0)
        else:
            found = _cheapest_goal(planning, row, problem, planner.budget, count, words, width)
        if found != NONE:
            return _write_plan(planning, planner, found)
        if result.states > planner.budget:
            result.states = planner.budget
            return Outcome.OVER_BUDGET.value
        _mark_reached(planning, row, problem)
    return _find_blocker(planning, row, problem)


@kernel
def _list_usable(planning: Planning, row: int, problem: Problem) -> int:
    """Write the real state as state 0. Then list the operators that might ever apply, and count them.

    An operator might apply if each of its needs holds now, or may be met by an operator that might. Those
    conditions are marked. This ignores that operators also undo conditions, and so takes no search.
    """
    tables, marks, costs = planning.tables, planning.marks, planning.costs
    for word in range(problem.words):
        planning.bits[word] = 0
    for index in range(problem.first_condition, problem.end_condition):
        condition = tables.conditions[index]
        marks[index] = holds(planning, row, index)
        if condition.bit != NONE and marks[index] != condition.is_negated:
            planning.bits[condition.bit // BITS_PER_WORD] |= 1 << (condition.bit % BITS_PER_WORD)
    _store_numbers(planning.pool.values[row], list_at(planning, problem.numbers).items, planning.numbers, 0)

    waiting, left = planning.applicable, 0
    for index in range(problem.first_operator, problem.end_operator):
        costs[index] = cost_of(planning, row, index) if tables.operators[index].has_fixed_cost else 0.0
        if costs[index] < math.inf and not is_avoided(planning, row, index):
            waiting[left] = index
            left += 1
        else:
            costs[index] = math.inf
    before = left + 1
    while left < before:
        before, left = left, 0
        for index in waiting[:before]:
            if _first_unmarked(planning, tables.operators[index].needs) == NONE:
                for met in list_at(planning, tables.operators[index].meets).items:
                    marks[met] = True
            else:
                waiting[left] = index
                left += 1
    for index in waiting[:left]:
        costs[index] = math.inf

    count = 0
    for index in range(problem.first_operator, problem.end_operator):
        planning.usable[count] = index
        planning.needs_set[count] = tables.masks[index, 0].needs_set
        planning.needs_clear[count] = tables.masks[index, 0].needs_clear
        count += int(costs[index] < math.inf)
    return count


@kernel
def _first_unmarked(planning: Planning, conditions: int) -> int:
    for condition in list_at(planning, conditions).items:
        if not planning.marks[condition]:
            return int(condition)
    return NONE


@kernel
def _share_costs(planning: Planning, problem: Problem, count: int) -> None:
    """A condition that no operator meets has no share. States that lose it for good are searched too, so
    that `_find_blocker` can tell a conflict from a condition that is out of reach.
    """
    shares = planning.shares
    for condition in list_at(planning, problem.goal).items:
        shares[condition] = math.inf
    for operator in planning.usable[:count]:
        goals = list_at(planning, planning.tables.operators[operator].goals).items
        for condition in goals:
            shares[condition] = min(shares[condition], planning.costs[operator] / len(goals))
    for condition in list_at(planning, problem.goal).items:
        if shares[condition] == math.inf:
            shares[condition] = 0.0


@kernel
def _cheapest_goal(
    planning: Planning, row: int, problem: Problem, budget: int, count: int, words: int, width: int
) -> int:
    """A* with `count` usable operators, on states of `words` words and `width` numbers.

    Returns the goal state, or NONE. `Result.states` is then over the budget if that ran out.
    """
    result, operators, masks = planning.result[0], planning.tables.operators, planning.tables.masks
    states, heap, bits, numbers = planning.states, planning.heap, planning.bits, planning.numbers
    values, slots, costs = planning.pool.values[row], list_at(planning, problem.numbers).items, planning.costs
    result.stamp += 1
    _find_or_add(planning, 0, words, width)
    _estimate(planning, row, problem, 0, words, width)
    states[0].cost, states[0].parent = 0.0, NONE
    _sift_up(heap, states, 0, 0)
    size, new, found = 1, 1, NONE  # `new` is the row in which the next successor is made
    while size > 0 and new <= budget:
        current = _pop(heap, states, size)
        size -= 1
        if states[current].is_goal:
            found = current
            break
        if width > 0:
            load_slots(values, slots, numbers, current * width)
        for index in planning.applicable[: _list_applicable(planning, count, current, words)]:
            operator, cost = operators[index], costs[index]
            if width > 0:
                if first_unmet(planning, row, operator.tests) != NONE:
                    continue
                cost = cost if operator.has_fixed_cost else cost_of(planning, row, index)
                if cost == math.inf:
                    continue
                if operator.writes_numbers:
                    value_of(planning, row, operator.effect)
                _store_numbers(values, slots, numbers, new * width)
            for word in range(words):
                change = masks[index, word]
                bits[new * words + word] = bits[current * words + word] & ~change.clears | change.sets
            cost += states[current].cost
            reached = _find_or_add(planning, new, words, width)
            state, is_new = states[reached], reached == new
            if is_new:
                _estimate(planning, row, problem, new, words, width)
                state.place = size
                size += 1
                new += 1
                if new > budget:
                    break
            if is_new | ((cost < state.cost) & (state.place != NONE)):
                state.cost, state.parent, state.operator = cost, current, index
                _sift_up(heap, states, int(state.place), reached)
            if width > 0 and operator.writes_numbers:
                load_slots(values, slots, numbers, current * width)
    result.states = new
    return found


@kernel
def _store_numbers(values: Floats, slots: Ints, numbers: Floats, start: int) -> None:
    for index in range(len(slots)):
        numbers[start + index] = values[slots[index]] + 0.0  # which turns -0 into 0, so that they hash alike


@kernel
def _list_applicable(planning: Planning, count: int, state: int, words: int) -> int:
    """List the usable operators whose tracked needs hold in a state, and count them."""
    applicable, bits = planning.applicable, planning.bits
    first, found = bits[state * words], 0
    for start in range(0, count, BITS_PER_WORD):
        needs_set, needs_clear = planning.needs_set[start:], planning.needs_clear[start:]
        passed = 0  # a bit for each operator, so that the processor can test several at once
        for index in range(min(count - start, BITS_PER_WORD)):
            passed |= int(needs_set[index] & ~first | needs_clear[index] & first == 0) << index
        while passed:
            applicable[found] = planning.usable[start + trailing_zeros(passed)]
            found += 1
            passed &= passed - 1
    for word in range(1, words):
        others, listed, found = bits[state * words + word], found, 0
        for operator in applicable[:listed]:
            mask = planning.tables.masks[operator, word]
            applicable[found] = operator
            found += int(mask.needs_set & ~others | mask.needs_clear & others == 0)
    return found


@kernel
def _find_or_add(planning: Planning, new: int, words: int, width: int) -> int:
    """The earlier state that equals the state `new`; or else `new`, which is added to the hash table."""
    bits, numbers, buckets, stamp = (
        planning.bits,
        planning.number_bits,
        planning.buckets,
        planning.result[0].stamp,
    )
    key = 0
    for index in range(words):
        key = _mix(key, bits[new * words + index])
    for index in range(width):
        key = _mix(key, numbers[new * width + index])
    while True:
        key &= len(buckets) - 1
        if buckets[key] >> _STATE_BITS != stamp:
            buckets[key] = stamp << _STATE_BITS | new
            return new
        old, difference = int(buckets[key] & ((1 << _STATE_BITS) - 1)), 0
        for index in range(words):
            difference |= bits[old * words + index] ^ bits[new * words + index]
        for index in range(width):
            difference |= numbers[old * width + index] ^ numbers[new * width + index]
        if difference == 0:
            return old
        key += 1


@kernel
def _mix(key: int, word: int) -> int:
    mixed = ((word ^ key) & _LOW_31) * 0x61C88647 + (word >> 31 & _LOW_31) * 0x5BD1E995
    return (mixed ^ mixed >> 29) & _LOW_31


@kernel
def _estimate(planning: Planning, row: int, problem: Problem, state: int, words: int, width: int) -> None:
    """Estimate a new state, whose numbers are in the agent's values."""
    estimate, is_goal, conditions, shares = 0.0, True, planning.tables.conditions, planning.shares
    for index in list_at(planning, problem.goal).items:
        if conditions[index].bit != NONE:
            is_met = _is_set(planning.bits, state, words, conditions[index])
        else:
            is_met = width == 0 or conditions[index].is_fixed or holds(planning, row, index)
        estimate += shares[index] * (not is_met)
        is_goal &= is_met
    planning.states[state].estimate = estimate
    planning.states[state].is_goal = is_goal


@kernel
def _is_set(bits: Ints, state: int, words: int, condition: Condition) -> bool:
    word, bit = (0, condition.bit) if words == 1 else divmod(condition.bit, BITS_PER_WORD)
    return bool((bits[state * words + word] >> bit & 1) != condition.is_negated)


@kernel
def _comes_before(total: int, estimate: int, state: int, other: OpenState) -> bool:
    """Order by total, then estimate, then state, so that every runtime expands the same states.

    For whole numbers, a < b + 1 means a <= b. So winning a tie adds 1 to the other side, without a branch.
    """
    wins_tie = estimate < other.estimate + int(state < other.state)
    return total < other.total + int(wins_tie)


@kernel
def _sift_up(heap: Table[OpenState], states: Table[SearchState], place: int, state: int) -> None:
    """Put a state that is new, or has become cheaper, at `place` in the heap or above it."""
    estimate = _bits_of(states[state].estimate)
    total = _bits_of(states[state].cost + states[state].estimate)
    while place > 0 and _comes_before(total, estimate, state, heap[(place - 1) >> 1]):
        heap[place] = heap[(place - 1) >> 1]
        states[heap[place].state].place = place
        place = (place - 1) >> 1
    entry = heap[place]
    entry.total = total
    entry.estimate = estimate
    entry.state = state
    states[state].place = place


@kernel
def _bits_of(number: float) -> int:
    """Floats that are not negative have the same order as their bits."""
    return int(np.float64(number).view(np.int64))


@kernel
def _pop(heap: Table[OpenState], states: Table[SearchState], size: int) -> int:
    """Remove the first state. Its hole sinks to a leaf, where the last entry fills it."""
    first, place, last = heap[0].state, 0, size - 1
    heap[last].total = _AFTER_ALL  # so that it stays where it is meanwhile
    while 2 * place + 1 < last:
        child = (2 * place + 1) & _LOW_31  # which tells the compiler that no index is negative
        right = heap[child + 1]
        child += int(_comes_before(right.total, right.estimate, right.state, heap[child]))
        heap[place] = heap[child]
        states[heap[place].state].place = place
        place = child
    if last > 0:
        _sift_up(heap, states, place, heap[last].state)
    states[first].place = NONE
    return first


@kernel
def _write_plan(planning: Planning, planner: Planner, goal: int) -> int:
    result, states, state = planning.result[0], planning.states, goal
    while state != 0:
        result.length += 1
        state = int(states[state].parent)
    if result.length > planner.limit:
        return Outcome.TOO_LONG.value
    result.cost, state = states[goal].cost, goal
    for step in range(result.length - 1, -1, -1):
        planning.rows[step] = states[state].operator
        state = int(states[state].parent)
    return Outcome.FOUND.value


@kernel
def _mark_reached(planning: Planning, row: int, problem: Problem) -> None:
    """After a search that reached every state, mark just the conditions that held in one of them."""
    values, slots = planning.pool.values[row], list_at(planning, problem.numbers).items
    for index in range(problem.first_condition, problem.end_condition):
        condition = planning.tables.conditions[index]
        for state in range(0 if condition.is_fixed else planning.result[0].states):
            if condition.bit != NONE:
                planning.marks[index] = _is_set(planning.bits, state, problem.words, condition)
            else:
                load_slots(values, slots, planning.numbers, state * len(slots))
                planning.marks[index] = holds(planning, row, index)
            if planning.marks[index]:
                break
    load_slots(values, slots, planning.numbers, 0)


@kernel
def _find_blocker(planning: Planning, row: int, problem: Problem) -> int:
    """Follow the unmarked conditions back from the goal, through the operators that may meet them."""
    result, operators, blamed = planning.result[0], planning.tables.operators, planning.blamed
    for index in range(problem.first_condition, problem.end_condition):
        blamed[index] = False
    condition, needed_by = _first_unmarked(planning, problem.goal), NONE
    while condition != NONE:
        result.blocker, result.needed_by = condition, needed_by
        blamed[condition] = True
        condition = NONE
        for index in range(problem.first_operator, problem.end_operator):
            if not _contains(list_at(planning, operators[index].meets).items, result.blocker):
                continue
            need = _first_unmarked(planning, operators[index].needs)
            is_left_out = is_avoided(planning, row, index)
            if need == NONE and (is_left_out or cost_of(planning, row, index) == math.inf):
                result.needed_by = index
                return Outcome.AVOIDED.value if is_left_out else Outcome.INFINITE_COST.value
            if condition == NONE and need != NONE and not blamed[need]:
                condition, needed_by = need, index
    return Outcome.CONFLICT.value if result.blocker == NONE else Outcome.UNMET.value


@kernel
def _contains(items: Ints, wanted: int) -> bool:
    is_found = False
    for item in items:
        is_found |= item == wanted
    return is_found
