"""The intermediate representation (IR): a compiled bot as trees of checked nodes and expressions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Any, Literal, Self, TypeAlias

from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import PLACE_SIZE, RECIPIENT, SELF, SENDER, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import Vocabulary, layout_of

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

    def __post_init__(self) -> None:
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
        """The number of its levels, which bounds the stack that it needs."""
        return 1 + max((part.depth for part in self.operands), default=0)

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
class IRNode:
    """A node of a program as the compiler builds it. The linker flattens it into a Node."""

    kind: NodeKind
    line: Line
    children: tuple["IRNode", ...] = ()
    expression: Expression | None = None  # its meaning is in the contract of the node's kind
    fields: Mapping[str, int] = field(default_factory=dict)  # fields of its Node that belong to its kind
    name: str = ""  # the name of its action, state, goal or tree, or of the state that a GOTO leads to
    target: Expression | None = None  # ACTION: the place that it is aimed at
    destination: tuple[int, int] | None = None  # GOTO: the machine's depth of nesting, and the state's index
    is_implicit: bool = False  # the compiler added it; the author did not write it
    scratch_size: int | None = None  # values of scratch memory to reserve, if not its kind's usual number

    def walk(self) -> Iterator["IRNode"]:
        """The node and its descendants, in pre-order."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


@dataclass(frozen=True)
class Parameter:
    """A number that a bot declares with PARAM, and the range in which it may be tuned."""

    value: float  # as declared, unless `Bot.with_parameters` has changed it
    limits: tuple[float, float] | None  # the range after IN, if there is one


@dataclass(frozen=True)
class Variable:
    """A VAR, or one part of a message."""

    name: str
    slot: int
    type: ValueType

    @property
    def end(self) -> int:
        """The slot after its last."""
        return self.slot + (PLACE_SIZE if self.type in PLACE_TYPES else 1)


@dataclass(frozen=True)
class MessageType:
    """A declared MESSAGE. The fields that it shares with a Mailbox mean the same."""

    name: str
    inbox: int
    outbox: int
    parts: tuple[Variable, ...]  # in the inbox: the sender, and then the fields
    lifetime: float
    prefers_nearest: bool

    @property
    def extent(self) -> int:
        """The number of slots in its inbox, and in its outbox."""
        return self.outbox - self.inbox


@dataclass(frozen=True, eq=False)
class Program:
    """A compiled bot: up to three trees of nodes, and what it declares."""

    vocabulary: Vocabulary
    always: IRNode | None
    interrupts: IRNode | None
    plan: IRNode | None
    defaults: tuple[float, ...]  # the values of a new agent, up to its scratch memory
    parameters: Mapping[str, Parameter]
    variables: tuple[Variable, ...]
    messages: tuple[MessageType, ...]
    ranks: tuple[tuple[Expression, int], ...]  # the expression in each rank(...), and its slot
    # A Python bot has no trees. These are the senses that it may read.
    python_reads: tuple[Expression, ...] = ()

    def __deepcopy__(self, memo: object) -> Self:
        """A program never changes, so copies of a bot or an agent share it."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Children are pickled before their parents, or a deep tree would exceed the recursion limit."""
        return {"leaves_first": self.nodes[::-1]} | vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name != "leaves_first"})

    @property
    def roots(self) -> tuple[IRNode, ...]:
        """The trees that it has, in the order in which they run."""
        return tuple(root for root in (self.always, self.interrupts, self.plan) if root)

    @cached_property
    def nodes(self) -> tuple[IRNode, ...]:
        """All its nodes, in the order of their rows once linked."""
        return tuple(node for root in self.roots for node in root.walk())

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        """All that it evaluates or reads, apart from the keys of its ranks."""
        return (*(node.expression for node in self.nodes if node.expression), *self.python_reads)

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The lines that can fire, in order."""
        return tuple(sorted({node.line for node in self.nodes if not node.is_implicit}))

    @cached_property
    def scratch_slots(self) -> tuple[range, ...]:
        """The slots that each node has as scratch memory. They follow the program's other slots."""
        sizes = (
            node.kind.traits.scratch_size if node.scratch_size is None else node.scratch_size
            for node in self.nodes
        )
        return tuple(starmap(range, pairwise(accumulate(sizes, initial=len(self.defaults)))))

    @cached_property
    def place_names(self) -> dict[int, str]:
        """The name of each place that an action can be aimed at, by slot."""
        layout = layout_of(self.vocabulary)
        names = {SELF: "self"} | {layout.slot(place): place for place in layout.places}
        names |= {variable.slot: variable.name for variable in self.variables}
        return names | {
            part.slot: f"{message.name}.{part.name}" for message in self.messages for part in message.parts
        }

    @cached_property
    def slots_read(self) -> frozenset[int]:
        """The slots of the numbers, facts and labels that it reads; and SELF, if it uses its position."""
        senders = {message.inbox + SENDER for message in self.messages}
        addresses = {message.outbox + part for message in self.messages for part in (SENDER, RECIPIENT)}
        pending = [*self.expressions, *(key for key, _ in self.ranks)]
        slots = {SELF} if any(message.prefers_nearest for message in self.messages) else set()
        while pending:
            part = pending.pop()
            is_address = part.operation == Op.STORE_ENTITY and part.slot in addresses
            asks_only_who = is_address or part.operation in (Op.IS_KNOWN, Op.IS_SAME)
            pending += [
                inner for inner in part.operands if inner.operation != Op.CONSTANT or not asks_only_who
            ]
            if part.operation in (Op.READ, Op.HAS_LABEL):
                slots.add(part.slot)
            elif (
                part.operation == Op.CONSTANT and part.type in PLACE_TYPES and part.number in (SELF, *senders)
            ):
                slots.add(SELF)
        return frozenset(slots)

    @cached_property
    def senses(self) -> frozenset[str]:
        """The names of the senses that it uses."""
        return frozenset().union(*(expression.senses for expression in self.expressions))
