"""Whether conditions can hold together, for the warnings about rules that never fire.

It knows that a label group has one label at a time and that a number lies in its range. Any other test,
such as a comparison of two senses, may come out either way. So it can miss a dead rule, but never
condemns a live one.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from fieldcraft.brains.language.expressions import PLACES, Expression, reading
from fieldcraft.brains.language.names import SELF
from fieldcraft.brains.runtime import model
from fieldcraft.brains.vocabulary import Layout

_EFFORT = 300_000  # steps for one bot, after which everything is presumed possible
_DEEPEST = 150  # levels of formula, and cases within cases

_COMPARISONS = {model.LESS: operator.lt, model.AT_MOST: operator.le, model.EQUAL: operator.eq}


@dataclass(frozen=True, eq=False)
class _Test:
    variable: Hashable
    holds: Callable[[float], bool]
    turning_point: float | None = None


@dataclass(frozen=True, eq=False)
class _Gate:
    operation: int  # NOT, AND or OR
    parts: list["_Formula"]


_Formula: TypeAlias = bool | _Test | _Gate


class _TooHardError(Exception):
    pass


class Reasoner:
    def __init__(self, layout: Layout) -> None:
        self._effort = _EFFORT
        self._choices: dict[Hashable, range] = {}
        self._ranges: dict[Hashable, tuple[float, float]] = {}
        for name, sense in layout.senses.items():
            if sense.type == "number":
                self._ranges[layout.slot(name)] = sense.range
            for group in sense.labels:
                self._choices[layout.slot(name, group[0])] = range(len(group))

    @property
    def is_exhausted(self) -> bool:
        return self._effort < 0

    def is_possible(self, condition: Expression) -> bool:
        try:
            return self._search(self._substitute(self._formula(condition, 0), None, 0.0), 0)
        except _TooHardError:
            return True

    def _spend(self, depth: int = 0) -> None:
        self._effort -= 1
        if self._effort < 0 or depth > _DEEPEST:
            raise _TooHardError

    def _formula(self, condition: Expression, depth: int) -> _Formula:
        self._spend(depth)
        operation, slot, number = condition.operation, condition.slot, condition.number
        if operation in (model.NOT, model.AND, model.OR):
            return _Gate(operation, [self._formula(part, depth + 1) for part in condition.operands])
        if operation == model.CONSTANT:
            return number != 0
        if operation == model.HAS_LABEL:
            if condition.subject:
                self._learn_choices(condition.subject)
            return _Test(slot, lambda value: value == number)
        if operation == model.IS_KNOWN and condition.operands[0].operation == model.CONSTANT:
            return _Test(self._as_reading(condition.operands[0]).slot, math.isfinite)
        if operation == model.READ:
            self._learn_choices(condition)
            return _Test(slot, bool)
        if operation in _COMPARISONS:
            compare = _COMPARISONS[operation]
            left, right = map(self._as_reading, condition.operands)
            self._learn_choices(left)
            self._learn_choices(right)
            match left.operation, right.operation:
                case model.CONSTANT, model.CONSTANT:
                    return bool(compare(left.number, right.number))
                case model.READ, model.CONSTANT:
                    return _Test(left.slot, lambda value: compare(value, right.number), right.number)
                case model.CONSTANT, model.READ:
                    return _Test(right.slot, lambda value: compare(left.number, value), left.number)
        # The same test written twice has one answer, unless it rolls the dice.
        is_random = model.CHANCE in condition.operations
        return _Test(("opaque", id(condition) if is_random else condition), bool)

    def _learn_choices(self, value: Expression) -> None:
        """A fact or a label has few values, however it is tested."""
        if value.operation == model.READ and (value.type == "fact" or isinstance(value.type, tuple)):
            self._choices[value.slot] = range(2 if value.type == "fact" else len(value.type))

    def _as_reading(self, value: Expression) -> Expression:
        """A place stands for its distance, which is infinite just when it is missing."""
        if value.operation == model.DISTANCE and value.operands[0] == SELF:
            value = value.operands[1] if value.operands[1].operation == model.CONSTANT else value
        if value.operation != model.CONSTANT or value.type not in PLACES:
            return value
        self._ranges[int(value.number)] = (0.0, math.inf)
        return reading(int(value.number), "number")

    def _search(self, formula: _Formula, depth: int) -> bool:
        """Try each value of one variable that the formula can tell apart."""
        if isinstance(formula, bool):
            return formula
        self._spend(depth)
        tests = list(_tests_in(formula))
        variable = tests[0].variable
        points = [test.turning_point for test in tests if test.variable == variable]
        cases = self._cases(variable, [point for point in points if point is not None])
        return any(self._search(self._substitute(formula, variable, value), depth + 1) for value in cases)

    def _cases(self, variable: Hashable, turning_points: list[float]) -> Sequence[float]:
        if variable in self._choices:
            return self._choices[variable]
        if variable not in self._ranges and not turning_points:
            return [0.0, 1.0]
        low, high = self._ranges.get(variable, (-math.inf, math.inf))
        points = sorted({low, high, *(point for point in turning_points if low < point < high)})
        return [*points, *(math.nextafter(one, other) for one, other in pairwise(points))]

    def _substitute(self, formula: _Formula, variable: Hashable, value: float) -> _Formula:
        """What is left of the formula once `variable` has `value`."""
        self._spend()
        if isinstance(formula, bool):
            return formula
        if isinstance(formula, _Test):
            return formula.holds(value) if formula.variable == variable else formula
        parts = [self._substitute(part, variable, value) for part in formula.parts]
        if formula.operation == model.NOT:
            return not parts[0] if isinstance(parts[0], bool) else _Gate(model.NOT, parts)
        decisive = formula.operation == model.OR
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
