"""Warnings about a program that compiles but is probably wrong, such as rules that can never fire."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from fieldcraft.brains.expressions import (
    EXCLUDED_SCORE,
    PLACE_TYPES,
    SELF_ENTITY,
    TRUE,
    Expression,
    all_of,
    any_of,
    has_label,
    is_known,
    negated,
    read_slot,
)
from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.problems import LineError, ProblemLog
from fieldcraft.brains.vm.format import Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import SlotLayout, layout_of

_Finding = tuple[IRNode, str]


def lint_program(program: Program, log: ProblemLog) -> None:
    """Add the program's warnings to the log."""
    dead_rules = DeadRuleFinder(layout_of(program.vocabulary))
    for root in program.roots:
        findings = list(_unreachable_states(root, 0))
        for node in root.walk():
            findings += dead_rules.among(node)
            findings += _misused_children(node)
        for node, message in findings:
            log.add("warning", node.line, message)


def _unreachable_states(node: IRNode, depth: int) -> Iterator[_Finding]:
    """States that no chain of GOTOs leads to. `depth` is the number of machines around `node`."""
    if node.kind == NodeKind.STATES:

        def exits(part: IRNode) -> set[int]:
            destinations = (step.destination for step in part.walk() if step.destination)
            return {state for machine, state in destinations if machine == depth}

        states = [child for child in node.children if child.kind == NodeKind.STATE]
        pending = {0}.union(*(exits(child) for child in node.children if child.kind != NodeKind.STATE))
        reached: set[int] = set()
        while pending:
            reached |= pending
            pending = set().union(*(exits(states[ordinal]) for ordinal in pending)) - reached
        for ordinal, state in enumerate(states):
            if ordinal not in reached:
                cause = f"no GOTO leads here from {states[0].name}"
                yield state, f"The state {state.name} is unreachable: {cause}."
    for child in node.children:
        yield from _unreachable_states(child, depth + (node.kind == NodeKind.STATES))


def _misused_children(node: IRNode) -> Iterator[_Finding]:
    children = node.children
    if node.kind == NodeKind.REACTIVE_SEQUENCE:
        for child in children[:-1]:
            if child.kind in (NodeKind.ACTION, NodeKind.WAIT):
                yield (
                    child,
                    "A reactive sequence starts this again whenever it ends, which halts the steps after it.",
                )
    if node.kind in (NodeKind.SEQUENCE, NodeKind.MEMORY_SEQUENCE):
        for child, following in pairwise(children):
            if child.kind.traits.never_ends:
                yield following, f"This never runs, because line {child.line.number} never ends."
    if node.kind == NodeKind.PARALLEL:
        first: dict[int, IRNode] = {}
        for child in (child for child in children if child.kind == NodeKind.ACTION):
            if (rival := first.setdefault(child.fields["channel"], child)) is not child:
                yield child, f"This waits for line {rival.line.number}: only one action runs on a channel."


class DeadRuleFinder:
    """Finds the rules, transitions and goals that can never fire, and says why."""

    def __init__(self, layout: SlotLayout) -> None:
        self._layout = layout
        self._solver = Solver(layout)

    def among(self, parent: IRNode) -> list[_Finding]:
        """The dead children of a node. If they are too many to analyse, those found until then."""
        found: list[_Finding] = []
        with suppress(LineError):
            if parent.kind in (NodeKind.RULES, NodeKind.GUARDS):
                found += self._first_match(parent.children)
            elif parent.kind == NodeKind.STATE:
                gotos = (child for child in parent.children[1:] if child.kind == NodeKind.GOTO)
                transitions = (goto for goto in gotos if "trigger" not in goto.fields)
                found += self._first_match(tuple(transitions))
            elif parent.kind in (NodeKind.STATES, NodeKind.GOALS):  # none of these shadows another
                for child in parent.children:
                    test = child.expression
                    if child.kind == NodeKind.GOAL:
                        test = test.operands[0] if test and test.operands[2:] == (EXCLUDED_SCORE,) else None
                    if test and not self._is_satisfiable(test):
                        found.append((child, "This never fires: its condition can never hold."))
        return found

    def _first_match(self, rules: tuple[IRNode, ...]) -> Iterator[_Finding]:
        missed: dict[int, Expression] = {}  # by line: the condition that an earlier rule does not fire
        for rule in rules:
            step = rule.children[0] if rule.children else rule
            test = rule.expression or TRUE
            fires = all_of(test, is_known(step.target)) if step.target else test
            if not self._is_satisfiable(fires):
                cause = "it can never hold"
                if step.target and self._is_satisfiable(test):
                    cause = f"whenever it holds, there is no {step.target.name}"
                yield rule, f"This rule never fires: {cause}."
            elif not self._is_satisfiable(fires, *missed.values()):
                shadowing = dict(missed)
                for line in reversed(missed):  # drop each rule that the shadow does not need
                    rest = {other: miss for other, miss in shadowing.items() if other != line}
                    if not self._is_satisfiable(fires, *rest.values()):
                        shadowing = rest
                lines = f"line{'s' * (len(shadowing) > 1)} {', '.join(map(str, shadowing))}"
                yield rule, f"This rule never fires: it is shadowed by {lines}. Move it up, or remove it."
            elif step.kind in (NodeKind.ACTION, NodeKind.GOTO, NodeKind.LOOP):  # others may fail, giving way
                missed[rule.line.number] = negated(fires)

    def _is_satisfiable(self, *conditions: Expression) -> bool:
        if self._solver.is_exhausted:
            return True
        senses = all_of(*conditions).senses
        givens = [self._when_known(place) for place in self._layout.places if place in senses]
        return self._solver.is_satisfiable(all_of(*conditions, *givens))

    def _when_known(self, place: str) -> Expression:
        """What the vocabulary promises about the place's existence."""
        layout, sense = self._layout, self._layout.senses[place]
        exists = is_known(read_slot(layout.slot(place), "point"))
        if not sense.optional:
            return exists
        if not sense.known_when:
            return TRUE
        indicator, *labels = sense.known_when
        indicated = any_of(
            *(
                has_label(layout.slot(indicator, label), layout.label_index(indicator, label))
                for label in labels
            )
        )
        return any_of(all_of(indicated, exists), all_of(negated(indicated), negated(exists)))


_MAX_STEPS = 300_000  # solver steps for one bot, after which every condition is taken to be satisfiable
_MAX_DEPTH = 150  # levels of formula, and cases within cases

_COMPARISONS = {Op.LESS: operator.lt, Op.AT_MOST: operator.le, Op.EQUAL: operator.eq}


@dataclass(frozen=True, eq=False)
class _Test:
    variable: Hashable
    holds: Callable[[float], bool]
    threshold: float | None = None  # the value at which the answer changes


@dataclass(frozen=True, eq=False)
class _Gate:
    operation: Op  # NOT, AND or OR
    parts: list["_Formula"]


_Formula: TypeAlias = bool | _Test | _Gate


class _TooHardError(Exception):
    """The solver has run out of steps or depth."""


class Solver:
    """Decides whether a condition is satisfiable, by splitting it into cases.

    It knows that a label group has one label at a time, and that a number lies in its range. Any other test,
    such as a comparison of two senses, may come out either way. So it can miss a dead rule, but never
    reports a live one.
    """

    def __init__(self, layout: SlotLayout) -> None:
        self._steps_left = _MAX_STEPS
        self._choices: dict[Hashable, range] = {}
        self._ranges: dict[Hashable, tuple[float, float]] = {}
        for name, sense in layout.senses.items():
            if sense.type == "number":
                self._ranges[layout.slot(name)] = sense.range
            for group in sense.labels:
                self._choices[layout.slot(name, group[0])] = range(len(group))

    @property
    def is_exhausted(self) -> bool:
        """Whether it has used up its steps."""
        return self._steps_left < 0

    def is_satisfiable(self, condition: Expression) -> bool:
        """False only if the condition certainly cannot hold."""
        try:
            return self._search(self._substitute(self._formula(condition, 0), None, 0.0), 0)
        except _TooHardError:
            return True

    def _charge(self, depth: int = 0) -> None:
        self._steps_left -= 1
        if self._steps_left < 0 or depth > _MAX_DEPTH:
            raise _TooHardError

    def _formula(self, condition: Expression, depth: int) -> _Formula:
        self._charge(depth)
        operation, slot, number = condition.operation, condition.slot, condition.number
        if operation in (Op.NOT, Op.AND, Op.OR):
            return _Gate(operation, [self._formula(part, depth + 1) for part in condition.operands])
        if operation == Op.CONSTANT:
            return number != 0
        if operation == Op.HAS_LABEL:
            if condition.subject:
                self._learn_choices(condition.subject)
            return _Test(slot, lambda value: value == number)
        if operation == Op.IS_KNOWN and condition.operands[0].operation == Op.CONSTANT:
            return _Test(self._as_reading(condition.operands[0]).slot, math.isfinite)
        if operation == Op.READ:
            self._learn_choices(condition)
            return _Test(slot, bool)
        if operation in _COMPARISONS:
            compare = _COMPARISONS[operation]
            left, right = map(self._as_reading, condition.operands)
            self._learn_choices(left)
            self._learn_choices(right)
            match left.operation, right.operation:
                case Op.CONSTANT, Op.CONSTANT:
                    return bool(compare(left.number, right.number))
                case Op.READ, Op.CONSTANT:
                    return _Test(left.slot, lambda value: compare(value, right.number), right.number)
                case Op.CONSTANT, Op.READ:
                    return _Test(right.slot, lambda value: compare(left.number, value), left.number)
        # The same test written twice has one answer, unless it is random or asks the tactical map.
        return _Test(("opaque", condition if condition.is_repeatable else id(condition)), bool)

    def _learn_choices(self, value: Expression) -> None:
        """A fact or a label has few values, however it is tested."""
        if value.operation == Op.READ and (value.type == "fact" or isinstance(value.type, tuple)):
            self._choices[value.slot] = range(2 if value.type == "fact" else len(value.type))

    def _as_reading(self, value: Expression) -> Expression:
        """A place stands for its distance, which is infinite just when it is missing."""
        if value.operation == Op.DISTANCE and value.operands[0] == SELF_ENTITY:
            value = value.operands[1] if value.operands[1].operation == Op.CONSTANT else value
        if value.operation != Op.CONSTANT or value.type not in PLACE_TYPES:
            return value
        self._ranges[int(value.number)] = (0.0, math.inf)
        return read_slot(int(value.number), "number")

    def _search(self, formula: _Formula, depth: int) -> bool:
        """Try each value of one variable that the formula can tell apart."""
        if isinstance(formula, bool):
            return formula
        self._charge(depth)
        tests = list(_tests_in(formula))
        variable = tests[0].variable
        points = [test.threshold for test in tests if test.variable == variable]
        cases = self._cases(variable, [point for point in points if point is not None])
        return any(self._search(self._substitute(formula, variable, value), depth + 1) for value in cases)

    def _cases(self, variable: Hashable, thresholds: list[float]) -> Sequence[float]:
        if variable in self._choices:
            return self._choices[variable]
        if variable not in self._ranges and not thresholds:
            return [0.0, 1.0]
        low, high = self._ranges.get(variable, (-math.inf, math.inf))
        points = sorted({low, high, *(point for point in thresholds if low < point < high)})
        return [*points, *(math.nextafter(one, other) for one, other in pairwise(points))]

    def _substitute(self, formula: _Formula, variable: Hashable, value: float) -> _Formula:
        """What is left of the formula once `variable` has `value`."""
        self._charge()
        if isinstance(formula, bool):
            return formula
        if isinstance(formula, _Test):
            return formula.holds(value) if formula.variable == variable else formula
        parts = [self._substitute(part, variable, value) for part in formula.parts]
        if formula.operation == Op.NOT:
            return not parts[0] if isinstance(parts[0], bool) else _Gate(Op.NOT, parts)
        decisive = formula.operation == Op.OR
        if any(part is decisive for part in parts):
            return decisive
        parts = [part for part in parts if not isinstance(part, bool)]
        return _Gate(formula.operation, parts) if parts else not decisive


def _tests_in(formula: _Formula) -> Iterator[_Test]:
    if isinstance(formula, _Test):
        yield formula
    elif isinstance(formula, _Gate):
        for part in formula.parts:
            yield from _tests_in(part)
