"""Checked expressions: what the compiler makes of a value, and the code that computes it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from fieldcraft.brains.problems import LineError
from fieldcraft.brains.runtime import model

# A label's type is its group. "unknown" stands for a name whose definition has an error, and suits anything.
Type: TypeAlias = Literal["number", "fact", "point", "entity", "unknown"] | tuple[str, ...]
Code: TypeAlias = list[tuple[int, int, float]]

PLACES = ("point", "entity")

_MOST_PARTS, _DEEPEST = 10_000, 100  # of one expression, with the names in it written out


@dataclass(frozen=True)
class Expression:
    """An operation of the runtime on the values of `operands`. A fact's value is 1 or 0."""

    operation: int
    type: Type
    operands: tuple["Expression", ...] = ()
    slot: int = 0
    number: float = 0.0
    joints: tuple[int, ...] = ()  # of a chain such as a - b + c, which stays flat however long it is
    name: str = field(default="", compare=False)  # under which an explanation shows its value
    subject: "Expression | None" = field(default=None, compare=False)  # whose label a test is of
    senses: frozenset[str] = field(default=frozenset(), compare=False)  # that it depends on

    def __post_init__(self) -> None:
        object.__setattr__(self, "senses", self.senses.union(*(part.senses for part in self.operands)))
        if self.size > _MOST_PARTS or self.depth > _DEEPEST:
            raise LineError(
                f"Written out, this is over the limit of {_MOST_PARTS:,} parts or {_DEEPEST} levels."
            )

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.operands)

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.operands), default=0)

    @cached_property
    def operations(self) -> frozenset[int]:
        return frozenset({self.operation}).union(*(part.operations for part in self.operands))

    def named(self, name: str) -> "Expression":
        return replace(self, name=name)

    def code(self) -> Code:
        """Postfix. A binary operation folds any number of operands from the left."""
        parts = [operand.code() for operand in self.operands]
        if self.operation == model.UNLESS:
            test, yes, no = parts
            return [*test, (model.UNLESS, len(yes) + 1, 0), *yes, (model.JUMP, len(no), 0), *no]
        if self.operation in (model.AND, model.OR):
            code, left = parts[0], sum(len(part) + 1 for part in parts[1:])
            for part in parts[1:]:
                code += [(self.operation, left - 1, 0), *part]
                left -= len(part) + 1
            return code
        if self.operation < model.FIRST_BINARY:
            return [*(step for part in parts for step in part), (self.operation, self.slot, self.number)]
        joints = self.joints or (self.operation,) * (len(parts) - 1)
        return parts[0] + [
            step for part, joint in zip(parts[1:], joints, strict=True) for step in (*part, (joint, 0, 0))
        ]


def constant(value: float, type: Type = "number") -> Expression:
    return Expression(model.CONSTANT, type, number=value)


def reading(slot: int, type: Type) -> Expression:
    return constant(slot, type) if type in PLACES else Expression(model.READ, type, slot=slot)


def storing(slot: int, type: Type, value: Expression) -> Expression:
    """Holds unless the value is a missing place, which is not stored."""
    operations: dict[Type, int] = {"point": model.STORE_POINT, "entity": model.STORE_ENTITY}
    return Expression(operations.get(type, model.STORE), "fact", (value,), slot=slot)


def has_label(slot: int, index: int) -> Expression:
    return Expression(model.HAS_LABEL, "fact", slot=slot, number=index)


def is_known(place: Expression) -> Expression:
    return Expression(model.IS_KNOWN, "fact", (place,))


def negated(condition: Expression) -> Expression:
    return Expression(model.NOT, "fact", (condition,))


def either(condition: Expression, yes: Expression, no: Expression, type: Type) -> Expression:
    return Expression(model.UNLESS, type, (condition, yes, no))


def all_of(*conditions: Expression) -> Expression:
    return _joined(model.AND, conditions) if conditions else TRUE


def any_of(*conditions: Expression) -> Expression:
    return _joined(model.OR, conditions) if conditions else FALSE


def _joined(operation: int, conditions: tuple[Expression, ...]) -> Expression:
    return conditions[0] if len(conditions) == 1 else Expression(operation, "fact", conditions)


def describe(type: Type) -> str:
    if isinstance(type, tuple):
        return f"one of {', '.join(type)}"
    return {"fact": "a condition", "entity": "an entity"}.get(type, f"a {type}")


TRUE, FALSE, UNKNOWN = constant(1, "fact"), constant(0, "fact"), constant(0, "unknown")
OUT_OF_THE_RUNNING = constant(-math.inf)  # the score of a goal whose WHEN does not hold
