"""The intermediate representation (IR): a compiled bot as trees of checked nodes and expressions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING, Any, Self

from fieldcraft.brains.expressions import PLACE_TYPES, Expression, IRQuery, ValueType
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import PLACE_SIZE, RECIPIENT, SELF, SENDER, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import Vocabulary, layout_of

if TYPE_CHECKING:
    from fieldcraft.brains.planner_ir import IRPlanner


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
    planner: "IRPlanner | None" = None  # PLAN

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
        planned = (expression for planner in self.planners for expression in planner.expressions)
        return (*(node.expression for node in self.nodes if node.expression), *planned, *self.python_reads)

    @cached_property
    def planners(self) -> tuple["IRPlanner", ...]:
        """That of each of its PLAN nodes, in order."""
        return tuple(node.planner for node in self.nodes if node.planner)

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
