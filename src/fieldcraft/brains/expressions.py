"""Type-checked expressions, as the compiler builds them; and the queries that they ask."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import SELF, Candidates, Op

# A label's type is its group. "unknown" is the type of a name whose definition has an error, and fits all.
ValueType: TypeAlias = Literal["number", "fact", "point", "entity", "unknown"] | tuple[str, ...]
Code: TypeAlias = list[tuple[int, int, float]]  # the fields of each Instruction

PLACE_TYPES = ("point", "entity")

# Limits on one expression, with its LETs written out.
_MAX_SIZE = 10_000
_MAX_DEPTH = 100

# Binary operations that may have any number of operands, which they fold from the left.
_FOLDING = {Op.MIN, Op.MAX, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE}


@dataclass(frozen=True)
class Expression:
    """A type-checked expression: an operation on the values of `operands`. A fact's value is 1 or 0."""

    operation: Op
    type: ValueType
    operands: tuple["Expression", ...] = ()
    slot: int = 0  # as in an Instruction
    number: float = 0.0
    operators: tuple[Op, ...] = ()  # between the operands of a chain such as a - b + c, which stays flat
    name: str = field(default="", compare=False)  # explanations show the value under this name
    subject: "Expression | None" = field(default=None, compare=False)  # HAS_LABEL: the value that is tested
    senses: frozenset[str] = field(default=frozenset(), compare=False)  # the senses that it depends on
    # The words in it that need a tactical map, such as "sees". Any query counts as "QUERY".
    tactics: frozenset[str] = field(default=frozenset(), compare=False)
    query: "IRQuery | None" = field(default=None, compare=False)  # CALL: the query that it asks
    record: "Expression | None" = field(default=None, compare=False)  # explanations read this in its place

    def __post_init__(self) -> None:
        object.__setattr__(self, "tactics", self.tactics.union(*(part.tactics for part in self.operands)))
        object.__setattr__(self, "senses", self.senses.union(*(part.senses for part in self.operands)))
        if self.size > _MAX_SIZE or self.depth > _MAX_DEPTH:
            limits = f"{_MAX_SIZE:,} parts or {_MAX_DEPTH} levels"
            raise LineError(f"Written out, this is over the limit of {limits}.")

    @cached_property
    def size(self) -> int:
        """The number of operations in it."""
        return 1 + sum(part.size for part in self.operands)

    @cached_property
    def depth(self) -> int:
        """The number of its levels."""
        return 1 + max((part.depth for part in self.operands), default=0)

    @cached_property
    def stack_size(self) -> int:
        """A bound on the slots of stack that it needs. A query's lines run above the operands of its CALL."""
        inner = [*self.operands, *(self.query.expressions if self.query else ())]
        held = len(self.operands) + 1 if self.operation == Op.CALL else 1
        return held + max((part.stack_size for part in inner), default=0)

    @property
    def is_random(self) -> bool:
        """Whether it draws a random number each time that it is evaluated."""
        return not self.operations.isdisjoint((Op.CHANCE, Op.RANDOM))

    @property
    def is_repeatable(self) -> bool:
        """Whether the agent's values alone decide it, so that it can be evaluated again to explain it."""
        return not (self.is_random or Op.CALL in self.operations)

    @cached_property
    def operations(self) -> frozenset[Op]:
        """Every operation that occurs in it."""
        return frozenset({self.operation}).union(*(part.operations for part in self.operands))

    def named(self, name: str) -> "Expression":
        """A copy that explanations show under `name`."""
        return replace(self, name=name)

    def code(self) -> Code:
        """Its instructions, in postfix order."""
        parts = [operand.code() for operand in self.operands]
        if self.operation == Op.UNLESS:
            test, yes, no = parts
            return [*test, (Op.UNLESS, len(yes) + 1, 0), *yes, (Op.JUMP, len(no), 0), *no]
        if self.operation in (Op.AND, Op.OR):
            code, left = parts[0], sum(len(part) + 1 for part in parts[1:])
            for part in parts[1:]:
                code += [(self.operation, left - 1, 0), *part]
                left -= len(part) + 1
            return code
        if self.operation not in _FOLDING:
            return [*(step for part in parts for step in part), (self.operation, self.slot, self.number)]
        operators = self.operators or (self.operation,) * (len(parts) - 1)
        return parts[0] + [
            step
            for part, operator in zip(parts[1:], operators, strict=True)
            for step in (*part, (operator, 0, 0))
        ]


def constant(value: float, type: ValueType = "number") -> Expression:
    """A fixed value."""
    return Expression(Op.CONSTANT, type, number=value)


def read_slot(slot: int, type: ValueType) -> Expression:
    """The value at a slot. A place is passed by reference, as the number of its slot."""
    return constant(slot, type) if type in PLACE_TYPES else Expression(Op.READ, type, slot=slot)


def store_value(slot: int, type: ValueType, value: Expression) -> Expression:
    """Store a value at a slot. The result is true, unless the value is a missing place and not stored."""
    operations: dict[ValueType, Op] = {"point": Op.STORE_POINT, "entity": Op.STORE_ENTITY}
    return Expression(operations.get(type, Op.STORE), "fact", (value,), slot=slot)


def copy_value(slot: int, type: ValueType, value: Expression) -> Expression:
    """Like `store_value`, but a missing place is stored too, so the result is always true."""
    stored = store_value(slot, type, value)
    return any_of(stored, store_value(slot, "number", constant(math.inf))) if type in PLACE_TYPES else stored


def arithmetic(first: Expression, *steps: tuple[Op, Expression]) -> Expression:
    """`first`, with each operation and its right-hand operand applied to the result so far."""
    operators, operands = zip(*steps, strict=True)
    return Expression(operators[0], "number", (first, *operands), operators=operators)


def has_label(slot: int, index: int) -> Expression:
    """Whether the label group at a slot holds the label with this index."""
    return Expression(Op.HAS_LABEL, "fact", slot=slot, number=index)


def is_known(place: Expression) -> Expression:
    """Whether a place is not missing."""
    return Expression(Op.IS_KNOWN, "fact", (place,))


def negated(condition: Expression) -> Expression:
    """NOT condition."""
    return Expression(Op.NOT, "fact", (condition,))


def conditional(condition: Expression, yes: Expression, no: Expression, type: ValueType) -> Expression:
    """IF condition THEN yes ELSE no."""
    return Expression(Op.UNLESS, type, (condition, yes, no))


def all_of(*conditions: Expression) -> Expression:
    """The conditions joined by AND, which stops at the first that is false."""
    return _joined(Op.AND, conditions) if conditions else TRUE


def any_of(*conditions: Expression) -> Expression:
    """The conditions joined by OR, which stops at the first that is true."""
    return _joined(Op.OR, conditions) if conditions else FALSE


def _joined(operation: Op, conditions: tuple[Expression, ...]) -> Expression:
    return conditions[0] if len(conditions) == 1 else Expression(operation, "fact", conditions)


TRUE, FALSE, UNKNOWN = constant(1, "fact"), constant(0, "fact"), constant(0, "unknown")
SELF_ENTITY = read_slot(SELF, "entity")
EXCLUDED_SCORE = constant(-math.inf)  # the score of a goal whose WHEN does not hold


@dataclass(frozen=True, eq=False)
class IRQuery:
    """One use of a QUERY. Uses with the same arguments are one, and share their answer."""

    name: str  # as explanations show it, such as "Cover(player)"
    line: Line  # of the definition
    slot: int  # the first of its slots
    candidates: Candidates
    scores: tuple[tuple[Line, Expression], ...]
    filters: tuple[tuple[Line, Expression], ...]
    prefers_nearest: bool  # as in a Query

    @property
    def expressions(self) -> tuple[Expression, ...]:
        """Its scores, and then its filters."""
        return tuple(expression for _, expression in (*self.scores, *self.filters))
