"""Checked expressions: what the compiler makes of a condition or a number, and the code that computes it."""

from collections.abc import Iterator
from dataclasses import dataclass

from fieldcraft.brains import runtime


@dataclass(frozen=True)
class Expression:
    """An operation of the runtime on the values of `operands`. A condition's value is 1 or 0."""

    operation: int
    is_condition: bool
    operands: tuple["Expression", ...] = ()
    slot: int = 0
    number: float = 0.0
    joints: tuple[int, ...] = ()  # of a chain such as a - b + c, which stays flat however long it is

    def instructions(self) -> Iterator[tuple[int, int, float]]:
        """Postfix code. A binary operation folds any number of operands from the left."""
        is_binary = self.operation >= runtime.FIRST_BINARY
        for index, operand in enumerate(self.operands):
            yield from operand.instructions()
            if is_binary and index > 0:
                yield (self.joints[index - 1] if self.joints else self.operation), 0, 0.0
        if not is_binary:
            yield self.operation, self.slot, self.number


def constant(value: float) -> Expression:
    return Expression(runtime.CONSTANT, False, number=value)


def reading(slot: int, *, is_condition: bool = False) -> Expression:
    return Expression(runtime.READ, is_condition, slot=slot)


def has_label(slot: int, index: int) -> Expression:
    return Expression(runtime.HAS_LABEL, True, slot=slot, number=index)


def is_known(slot: int) -> Expression:
    return Expression(runtime.IS_KNOWN, True, slot=slot)


def negated(condition: Expression) -> Expression:
    return Expression(runtime.NOT, True, (condition,))


def all_of(*conditions: Expression) -> Expression:
    return _joined(runtime.AND, conditions) if conditions else ALWAYS


def any_of(*conditions: Expression) -> Expression:
    return _joined(runtime.OR, conditions) if conditions else negated(ALWAYS)


def _joined(operation: int, conditions: tuple[Expression, ...]) -> Expression:
    return conditions[0] if len(conditions) == 1 else Expression(operation, True, conditions)


ALWAYS = Expression(runtime.CONSTANT, True, number=1.0)
