"""A program: what the compiler makes of a bot, as trees of checked parts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from fieldcraft.brains.language.expressions import PLACES, Expression, Type
from fieldcraft.brains.problems import Line
from fieldcraft.brains.runtime.model import (
    CONSTANT,
    HAS_LABEL,
    IS_KNOWN,
    IS_SAME,
    PLACE_SIZE,
    READ,
    RECIPIENT,
    SELF,
    SENDER,
    STORE_ENTITY,
    Kind,
)
from fieldcraft.brains.vocabulary import Vocabulary, layout_of


@dataclass(frozen=True, eq=False)
class Branch:
    """A node before it is flattened. `status`, `number` and `channel` are as in a Node."""

    kind: Kind
    line: Line
    children: tuple["Branch", ...] = ()
    expression: Expression | None = None
    status: int = 0
    number: int = 0
    channel: int = 0
    name: str = ""  # of an action, state, goal or tree, or of where a GOTO leads
    target: Expression | None = None  # of an action
    destination: tuple[int, int] | None = None  # of a GOTO: the machine, from the outermost, and its state
    is_hidden: bool = False  # the compiler added it

    def walk(self) -> Iterator["Branch"]:
        waiting = [self]
        while waiting:
            yield (branch := waiting.pop())
            waiting += reversed(branch.children)


@dataclass(frozen=True)
class Parameter:
    """A number that a bot declares with PARAM, and the range that it may be tuned in."""

    value: float
    limits: tuple[float, float] | None


@dataclass(frozen=True)
class Variable:
    name: str
    slot: int
    type: Type

    @property
    def end(self) -> int:
        return self.slot + (PLACE_SIZE if self.type in PLACES else 1)


@dataclass(frozen=True)
class Message:
    name: str
    inbox: int
    outbox: int
    parts: tuple[Variable, ...]  # in the inbox: the sender, and then the fields
    lifetime: float
    prefers_nearest: bool


@dataclass(frozen=True, eq=False)
class Program:
    vocabulary: Vocabulary
    always: Branch | None
    interrupts: Branch | None
    plan: Branch | None
    blank: tuple[float, ...]  # the values of a new agent
    parameters: Mapping[str, Parameter]
    variables: tuple[Variable, ...]
    messages: tuple[Message, ...]
    ranks: tuple[tuple[Expression, int], ...]  # each key, and its slot

    @property
    def roots(self) -> tuple[Branch, ...]:
        return tuple(root for root in (self.always, self.interrupts, self.plan) if root)

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """In the order of their nodes."""
        return tuple(branch for root in self.roots for branch in root.walk())

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """Those that can fire."""
        return tuple(sorted({branch.line for branch in self.branches if not branch.is_hidden}))

    @cached_property
    def place_names(self) -> dict[int, str]:
        """By slot."""
        layout = layout_of(self.vocabulary)
        names = {SELF: "self"} | {layout.slot(place): place for place in layout.places}
        names |= {variable.slot: variable.name for variable in self.variables}
        return names | {
            part.slot: f"{message.name}.{part.name}" for message in self.messages for part in message.parts
        }

    @cached_property
    def slots_read(self) -> frozenset[int]:
        """Those of numbers, facts and labels; and the agent's own place, if where it is matters."""
        senders = {message.inbox + SENDER for message in self.messages}
        addresses = {message.outbox + part for message in self.messages for part in (SENDER, RECIPIENT)}
        waiting = [*(branch.expression for branch in self.branches), *(key for key, _ in self.ranks)]
        slots = {SELF} if any(message.prefers_nearest for message in self.messages) else set()
        while waiting:
            if part := waiting.pop():
                is_address = part.operation == STORE_ENTITY and part.slot in addresses
                asks_only_who = is_address or part.operation in (IS_KNOWN, IS_SAME)
                waiting += [
                    inner for inner in part.operands if inner.operation != CONSTANT or not asks_only_who
                ]
                if part.operation in (READ, HAS_LABEL):
                    slots.add(part.slot)
                elif part.operation == CONSTANT and part.type in PLACES and part.number in (SELF, *senders):
                    slots.add(SELF)
        return frozenset(slots)

    @cached_property
    def senses(self) -> frozenset[str]:
        return frozenset().union(*(branch.expression.senses for branch in self.branches if branch.expression))
