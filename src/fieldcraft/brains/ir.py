"""The intermediate representation (IR): a compiled bot as trees of checked nodes and expressions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Any, Literal, Self, TypeAlias

from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import PLACE_SIZE, RECIPIENT, SELF, SENDER, Candidates, Op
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
class IRNode:
    """A node of a program as the compiler builds it. The linker flattens it into a Node."""

    kind: NodeKind
    line: Line
    children: tuple["IRNode", ...] = ()
    expression: Expression | None = None  # its meaning is in the contract of the node's kind
    fields: Mapping[str, int] = field(default_factory=dict)  # fields of its Node that belong to its kind
    name: str = ""  # the name of its action, state, goal, tree or role, or the state that a GOTO leads to
    target: Expression | None = None  # ACTION: the place that it is aimed at
    destination: tuple[int, int] | None = None  # GOTO: the machine's depth of nesting, and the state's index
    is_implicit: bool = False  # the compiler added it; the author did not write it
    scratch_size: int | None = None  # values of scratch memory to reserve, if not its kind's usual number
    role: int | None = None  # AS_ROLE: the first slot of the role

    def walk(self) -> Iterator["IRNode"]:
        """The node and its descendants, in pre-order."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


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
    is_shared: bool = False  # it is a TEAM VAR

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
    ranks: tuple[tuple[Expression, int], ...]  # the expression in each rank(...) or count(...), and its slot
    queries: tuple[IRQuery, ...] = ()
    made_places: Mapping[int, str] = field(
        default_factory=dict
    )  # by slot: the function or query that makes each
    frame: int | None = None  # the first slot of the frame, if it makes a point from coordinates
    claim: int | None = None  # the first slot of its claim, if a query has a CLAIM
    terrain_arguments: frozenset[str] = frozenset()  # the terrain-aware arguments that it gives to actions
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
        names |= {variable.slot: variable.name for variable in self.variables} | dict(self.made_places)
        return names | {
            part.slot: f"{message.name}.{part.name}" for message in self.messages for part in message.parts
        }

    @cached_property
    def slots_read(self) -> frozenset[int]:
        """The slots of the numbers, facts and labels that it reads; and SELF, if it uses its position."""
        senders = {message.inbox + SENDER for message in self.messages}
        addresses = {message.outbox + part for message in self.messages for part in (SENDER, RECIPIENT)}
        pending = [*self.expressions, *(key for key, _ in self.ranks)]
        is_located = self.tactical_words or any(message.prefers_nearest for message in self.messages)
        slots = {SELF} if is_located else set()
        while pending:
            part = pending.pop()
            pending += part.query.expressions if part.query else ()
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

    @cached_property
    def tactical_words(self) -> frozenset[str]:
        """The words that it uses which need a tactical map."""
        expressions = (*self.expressions, *(key for key, _ in self.ranks))
        return frozenset().union(*(expression.tactics for expression in expressions))

    @cached_property
    def roles(self) -> dict[int, str]:
        """The name of each role that it can take, by the role's first slot."""
        return {node.role: node.name for node in self.nodes if node.role is not None}

    @property
    def needs_allies(self) -> bool:
        """Whether its game must keep `AgentState.next_ally`, and call `teams.share` after each step."""
        return bool(self.roles or self.tactical_words) or any(
            variable.is_shared for variable in self.variables
        )
