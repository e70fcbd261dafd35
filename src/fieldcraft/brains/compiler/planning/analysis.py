"""Working out what matters to a problem: which operators, which parts of the state, and which changes."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TypeAlias

from fieldcraft.brains.expressions import (
    PLACE_TYPES,
    TRUE,
    Expression,
    all_of,
    conditional,
    constant,
    copy_value,
    is_known,
    read_slot,
)
from fieldcraft.brains.planner_ir import (
    Effect,
    Influence,
    IRCondition,
    IROperator,
    IRProblem,
    IRSubtask,
    IRTask,
)
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import PLACE_SIZE, Op, TacticalFunction

_COMPARISONS = {Op.LESS: operator.lt, Op.AT_MOST: operator.le, Op.EQUAL: operator.eq}
_STORES = {Op.STORE: 1, Op.AIM: 1, Op.STORE_POINT: PLACE_SIZE, Op.STORE_ENTITY: PLACE_SIZE}  # and their sizes

# A test of one slot: the slot; the test of its value; and 1 if a rise can only help, -1 if a fall, else 0.
Atom: TypeAlias = tuple[int, Callable[[float], bool], int]


def slots_read(value: Expression) -> frozenset[int]:
    """The slots that an expression's value depends on. Those that it writes for its own use are left out."""
    read: set[int] = set()
    stored: set[int] = set()
    places: set[int] = set()
    pending = [value]
    while pending:
        part = pending.pop()
        if part.operation in (Op.READ, Op.HAS_LABEL):
            read.add(part.slot)
        elif part.operation == Op.IS_KNOWN and part.operands[0].operation == Op.CONSTANT:
            read.add(int(part.operands[0].number))
        elif part.operation == Op.CONSTANT and part.type in PLACE_TYPES:
            places.add(int(part.number))
        else:
            stored.update(range(part.slot, part.slot + _STORES.get(part.operation, 0)))
            is_vantage = part.operation == Op.CALL and part.slot == TacticalFunction.VANTAGE
            pending += part.operands[:-1] if is_vantage else part.operands
    read.update(place + part for place in places - stored for part in range(PLACE_SIZE))
    return frozenset(read - stored)


def atom_of(test: Expression) -> Atom | None:
    """A condition as a test of one slot against a constant, if that is all that it is."""
    operations = [part.operation for part in test.operands]
    if test.operation == Op.NOT and (atom := atom_of(test.operands[0])):
        return atom[0], lambda value: not atom[1](value), -atom[2]
    if test.operation == Op.READ:
        return test.slot, bool, 0
    if test.operation == Op.HAS_LABEL:
        return test.slot, lambda value: value == test.number, 0
    if test.operation == Op.IS_KNOWN and operations == [Op.CONSTANT]:
        return int(test.operands[0].number), lambda value: value < math.inf, 0
    if test.operation in _COMPARISONS:
        compare, (left, right), rises = (
            _COMPARISONS[test.operation],
            test.operands,
            test.operation != Op.EQUAL,
        )
        if operations == [Op.READ, Op.CONSTANT]:
            return left.slot, lambda value: compare(value, right.number), -rises
        if operations == [Op.CONSTANT, Op.READ]:
            return right.slot, lambda value: compare(left.number, value), rises
    return None


def _influence(effects: Sequence[Effect], test: Expression) -> Influence:
    """What some effects, in order, do to a test that reads a slot which one of them writes."""
    if not (atom := atom_of(test)):
        return Influence.MAY_MEET
    slot, holds, direction = atom
    writers = [effect for effect in effects if slot in effect.slots]
    if writers[-1].constant is not None:
        return Influence.MEETS if holds(writers[-1].constant) else Influence.BREAKS
    only_harms = all(effect.change * direction < 0 for effect in writers)
    return Influence.MAY_ONLY_BREAK if only_harms else Influence.MAY_MEET


class ProblemAnalysis:
    """Makes the problems of one PLAN. `queries` has the slot for the answer of each query that it asks."""

    def __init__(
        self,
        operators: Sequence[IROperator],
        queries: Mapping[Expression, int],
        charge: Callable[[int], None],
    ) -> None:
        self._operators = operators
        self._queries = queries
        self._charge = charge  # counts work against the limit on a bot's size
        self._writers: defaultdict[int, dict[IROperator, None]] = defaultdict(dict)
        self._influences: dict[IRCondition, dict[IROperator, Influence]] = {}
        for each in operators:
            for slot in (slot for effect in each.effects for slot in effect.slots):
                self._writers[slot][each] = None

    def for_goal(self, line: Line, goal: Sequence[IRCondition], when: Expression) -> IRProblem:
        """The problem of a WANT. An operator that cannot help is left out, since it only adds states."""
        relevant: set[IROperator] = set()
        conditions, slots = list(goal), list[int]()  # that a plan may have to meet; whose values may matter
        seen: set[IRCondition | int] = set()
        while conditions or slots:
            if (item := conditions.pop() if conditions else slots.pop()) in seen:
                continue
            seen.add(item)
            if isinstance(item, int):
                helpers, read = list(self._writers[item]), {item}
            else:
                helpers = [each for each, influence in self._influences_on(item).items() if influence.helps]
                read = set(slots_read(item.test))
            self._charge(1 + len(helpers))
            for each in helpers:
                slots += _sources(each.effects, read)
                if each not in relevant:
                    relevant.add(each)
                    conditions += each.needs
                    slots += slots_read(each.cost)
        operators = [each for each in self._operators if each in relevant]
        return self._problem(line, when, tuple(dict.fromkeys(goal)), None, (), operators, range(0), 0)

    def for_task(
        self, line: Line, root: IRSubtask, tasks: Sequence[IRTask], parameters: range, arguments: int
    ) -> IRProblem:
        """The problem of a PLAN that names a task. Arguments are copied from `arguments` to `parameters`."""
        return self._problem(line, TRUE, (), root, tuple(tasks), self._operators, parameters, arguments)

    def _influences_on(self, condition: IRCondition) -> dict[IROperator, Influence]:
        if condition not in self._influences:
            writers = {each: None for slot in slots_read(condition.test) for each in self._writers[slot]}
            self._influences[condition] = {each: _influence(each.effects, condition.test) for each in writers}
        return self._influences[condition]

    def _problem(
        self,
        line: Line,
        when: Expression,
        goal: tuple[IRCondition, ...],
        root: IRSubtask | None,
        tasks: tuple[IRTask, ...],
        operators: Sequence[IROperator],
        parameters: range,
        arguments: int,
    ) -> IRProblem:
        methods = [method for task in tasks for method in task.methods]
        needs = [*(each.needs for each in operators), *(each.needs for each in methods)]
        conditions = tuple(dict.fromkeys(chain(goal, *needs)))
        influences: dict[IROperator, dict[IRCondition, Influence]] = {each: {} for each in operators}
        tracked, tested = set(), []
        for condition in conditions:
            kinds = {
                each: kind for each, kind in self._influences_on(condition).items() if each in influences
            }
            self._charge(condition.test.size + len(self._influences_on(condition)))
            for each, kind in kinds.items():
                influences[each][condition] = kind
            if kinds and {*kinds.values()} <= {Influence.MEETS, Influence.BREAKS}:
                tracked.add(condition)
            elif kinds or not slots_read(condition.test).isdisjoint(parameters):
                tested.append(condition.test)

        effects = [effect for each in operators for effect in each.effects]
        written = frozenset(slot for effect in effects for slot in effect.slots).union(parameters)
        shift = parameters.start - arguments
        for subtask in [*([root] if root else []), *(each for method in methods for each in method.subtasks)]:
            for each_effect in subtask.binding:
                slots = range(each_effect.slots.start + shift, each_effect.slots.stop + shift)
                effects.append(Effect(slots, each_effect.code, each_effect.value))
        costs = [each.cost for each in operators if each.cost.operation != Op.CONSTANT]
        self._charge(sum(effect.code.size for effect in effects) + sum(cost.size for cost in costs))
        deciding, searched = _with_sources(tested, effects), _with_sources([*tested, *costs], effects)

        watches = [each.test for each in conditions if slots_read(each.test).isdisjoint(parameters)]
        finite = (Expression(Op.LESS, "fact", (cost, constant(math.inf))) for cost in costs)
        watches += [each for each in finite if slots_read(each).isdisjoint(parameters)]
        watches += [part for value in deciding for part in _inputs(value, written, parameters)]
        values = [
            *(each.test for each in conditions),
            *costs,
            *(each.value for each in effects if each.value),
        ]
        read = frozenset[int]().union(*map(slots_read, values))
        asked = [copy_value(slot, query.type, query) for query, slot in self._queries.items() if slot in read]
        return IRProblem(
            line,
            when,
            all_of(*asked),
            goal,
            root,
            tasks,
            influences,
            conditions,
            frozenset() if root else frozenset(tracked),
            written,
            frozenset() if root else written & frozenset[int]().union(*map(slots_read, searched)),
            tuple(dict.fromkeys(each for each in watches if each.operation != Op.CONSTANT)),
            any(Op.CALL in value.operations for value in searched),
        )


def _sources(effects: Iterable[Effect], slots: set[int]) -> set[int]:
    """The slots that some effects, in order, read to work out what they write to `slots`."""
    sources: set[int] = set()
    for effect in reversed(list(effects)):
        if effect.value and not (slots.isdisjoint(effect.slots) and sources.isdisjoint(effect.slots)):
            sources |= slots_read(effect.value)
    return sources


def _with_sources(values: Sequence[Expression], effects: Sequence[Effect]) -> list[Expression]:
    """Some expressions, and the value of each effect that can change them, directly or not."""
    writers = defaultdict(list)
    for effect in effects:
        for slot in effect.slots if effect.value else ():
            writers[slot].append(effect.value)
    found, seen = list(values), set(values)
    for value in found:
        for source in (source for slot in sorted(slots_read(value)) for source in writers.pop(slot, [])):
            if source and source not in seen:
                seen.add(source)
                found.append(source)
    return found


def _inputs(value: Expression, written: frozenset[int], parameters: range) -> Iterator[Expression]:
    """The real values that decide an expression in every imagined state.

    A part that no plan changes is watched as a whole, so `health < 0.3` counts as a change only as it flips.
    """
    read = slots_read(value)
    if value.type not in PLACE_TYPES and read.isdisjoint(written):
        yield value
    elif (
        value.operands and value.operation != Op.IS_KNOWN and value.operations.isdisjoint([*_STORES, Op.CALL])
    ):
        for part in value.operands:
            yield from _inputs(part, written, parameters)
    elif value.operation == Op.IS_KNOWN and read.isdisjoint(parameters) and atom_of(value):
        yield value
    else:
        places = {
            int(place.number) + part: place for place in _places_in(value) for part in range(1, PLACE_SIZE)
        }
        for slot in sorted(read.difference(parameters)):
            number = read_slot(slot, "number")  # only the x of a missing place means anything
            yield (
                conditional(is_known(places[slot]), number, constant(0), "number")
                if slot in places
                else number
            )


def _places_in(value: Expression) -> Iterator[Expression]:
    if value.operation == Op.CONSTANT and value.type in PLACE_TYPES:
        yield value
    for part in value.operands:
        yield from _places_in(part)
