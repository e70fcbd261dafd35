"""The symbol table: what each name in a bot means, and which slots the bot has reserved."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Protocol, Self

from lark import Token

from fieldcraft.brains.compiler.parser import ParseTree
from fieldcraft.brains.expressions import (
    FALSE,
    PLACE_TYPES,
    SELF_ENTITY,
    TRUE,
    UNKNOWN,
    Expression,
    IRQuery,
    ValueType,
    any_of,
    conditional,
    constant,
    has_label,
    is_known,
    read_slot,
    store_value,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.vm.format import FIRST_SENSE, NONE, NOW, SCALE, Op
from fieldcraft.brains.vocabulary import SlotLayout
from fieldcraft.core.errors import suggest

BUILT_IN = ("self", "stateTime", "true", "false")
MAX_PARTS = 300_000  # operations in all of a bot's steps; and, separately, in all its hoisted expressions

# The labels by which explanations show a recorded fact or place. The last is for a step that did not read it.
RECORDED_FACT = ("false", "true", "")
RECORDED_PLACE = ("missing", "known", "")


class CallableQuery(Protocol):
    """A QUERY, as far as expressions need it. queries.py implements it."""

    name: str

    def call(self, name: Token, given: list[ParseTree]) -> Expression: ...


class SymbolTable:
    """Resolves names, ignoring case. A bot's own names hide the vocabulary's, which hide built-in ones."""

    def __init__(self, layout: SlotLayout) -> None:
        self.layout = layout
        self.defaults = [0.0] * FIRST_SENSE  # the value of each slot in a new agent
        self.defaults[SCALE] = 1.0
        for _ in layout.places:
            self.allocate("point")
        self.defaults += [0.0] * (layout.size - len(self.defaults))
        for channel in range(len(layout.channels)):
            for offset in layout.place_offsets.values():
                self.defaults[layout.order_slot(channel) + offset] = math.inf
        self.own: dict[str, Expression] = {}  # the bot's own names, in lower case
        self.state_time: int | None = None  # the slot of the innermost machine's stateTime
        self.parameters: Mapping[str, Expression] = {}  # of the tree or query that is being compiled
        self.candidate: Expression | None = None  # the `spot` of the query that is being compiled
        self.query_definitions: dict[str, CallableQuery] = {}  # by name in lower case
        self.queries: list[IRQuery] = []
        self.ranks: dict[Expression, int] = {}  # the slot for the expression in each rank(...) or count(...)
        self.roles: dict[Expression, int] = {}  # the first slot of each role, by the fact of holding it
        self.made_places: dict[int, str] = {}
        self.blocks: dict[str, int] = {}  # the first slot of each block that has been reserved
        self._hoisted_parts = 0
        self._senses = {name.casefold(): name for name in layout.senses}
        self._kinds_of: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}

    def allocate(self, type: ValueType, value: float = 0.0) -> int:
        """Reserve slots for a value of this type, and return the first. A place starts missing."""
        slot = len(self.defaults)
        self.defaults += [math.inf, 0.0, 0.0, NONE] if type in PLACE_TYPES else [value]
        return slot

    def reserve(self, block: str, *defaults: float) -> int:
        """The first slot of a block that the whole bot shares. It is allocated when it is first needed."""
        if block not in self.blocks:
            self.blocks[block] = len(self.defaults)
            self.defaults += defaults
        return self.blocks[block]

    def missing(self, type: ValueType) -> Expression:
        """A place that is always missing."""
        return read_slot(self.reserve("missing", math.inf, 0.0, 0.0, NONE), type)

    def count_hoisted(self, value: Expression) -> None:
        """Count an expression that belongs to no step: a rank's key, a random LET or a line of a query."""
        self._hoisted_parts += value.size
        if self._hoisted_parts > MAX_PARTS:
            raise LineError(
                f"Written out, the ranks, chances and queries are over the limit of {MAX_PARTS:,} parts."
            )

    def need_allies(self, what: str, column: int | None) -> None:
        """Refuse `what` in a game whose agents may not know about their allies."""
        if not self.layout.has_ranks:
            hint = "A bot learns of its allies only by seeing them, and from messages."
            raise LineError(f"This game has no {what}. {hint}", column)

    def need_floor(self, what: str, column: int | None) -> None:
        """Refuse `what` in a game that has no tactical map."""
        if self.layout.tactics is None:
            raise LineError(
                f"{what} needs a tactical map, and this game has no floor to make one from.", column
            )

    def named(self, value: Expression, name: str) -> Expression:
        """A value that explanations show under `name`.

        They cannot ask the tactical map again, so an expression that asks it records its value and the time.
        """
        if Op.CALL not in value.operations or self.candidate:
            return value.named(name)
        slot, time = self.allocate("number"), self.allocate("number", -math.inf)
        now, last = read_slot(NOW, "number"), Expression(Op.READ, value.type, slot=slot)
        labels: ValueType = RECORDED_FACT
        if value.type in PLACE_TYPES:
            last, labels = is_known(last), RECORDED_PLACE
        elif value.type != "fact":
            labels = (*value.type, "") if isinstance(value.type, tuple) else "number"
        is_fresh = Expression(Op.EQUAL, "fact", (read_slot(time, "number"), now))
        unread = constant(len(labels) - 1 if isinstance(labels, tuple) else math.nan)
        recording = Expression(Op.AIM, value.type, (value,), slot=slot)
        timed = conditional(store_value(time, "number", now), recording, constant(0), value.type)
        return replace(timed, name=name, record=conditional(is_fresh, last, unread, labels).named(name))

    @contextmanager
    def scope(self, parameters: Mapping[str, Expression], outer: Mapping[str, Expression]) -> Iterator[None]:
        """Within the block, the bot's own names are `parameters` and, unless those hide them, `outer`."""
        before = self.own, self.parameters
        self.own, self.parameters = {**outer, **parameters}, parameters
        try:
            yield
        finally:
            self.own, self.parameters = before

    def draft(self) -> Self:
        """A copy in which a definition can be checked without reserving any slot in the bot."""
        draft = copy(self)
        for name in ("defaults", "queries", "ranks", "made_places", "blocks"):
            setattr(draft, name, copy(getattr(self, name)))
        return draft

    def define(self, name: str, value: Expression) -> None:
        """Add a name of the bot's own."""
        self.own[name.casefold()] = value
        self._spellings[name.casefold()] = str(name)

    def add_fact(self, subject: Token, kind: Token) -> None:
        """Record the fact that `subject is kind`."""
        self._kinds_of[kind.casefold()].add(subject.casefold())
        self._spellings |= {subject.casefold(): str(subject), kind.casefold(): str(kind)}

    def sense_named(self, name: str) -> str | None:
        """The vocabulary's spelling of a sense; None if there is none, or the bot's own name hides it."""
        key = name.casefold()
        return None if key.partition(".")[0] in self.own else self._senses.get(key)

    def value(self, name: Token, wanted: ValueType | None = None) -> Expression:
        """Resolve a name. If a label group is `wanted`, the name may be a label or a sense of that group."""
        key, sense = name.casefold(), self.sense_named(name)
        group = [label.casefold() for label in wanted] if isinstance(wanted, tuple) else []
        if wanted and key in group:
            return Expression(Op.CONSTANT, wanted, number=group.index(key))
        if key in self.own:
            return self.own[key]
        if self.own.get(key.partition(".")[0]) is UNKNOWN:
            return UNKNOWN
        if sense:
            return self._sense(sense, name, wanted)
        if key in self.query_definitions:
            return self.query_definitions[key].call(name, [])
        if "." in key and (field := self._field(name)):
            return field
        if key == "statetime":
            if self.state_time is None:
                raise LineError("stateTime can be used only inside STATES.", name.column)
            return read_slot(self.state_time, "number").named("stateTime")
        if key in ("self", "true", "false"):
            return {"self": SELF_ENTITY, "true": TRUE, "false": FALSE}[key]
        if isinstance(wanted, tuple):
            raise LineError(f"There is no label '{name}' here.{suggest(name, wanted)}", name.column)
        raise self._unknown(name, wanted)

    def test(self, subject: Token, label: Token) -> Expression:
        """Compile `subject is label`. `is` is transitive through FACTs (Morris 2009, example 4.1)."""
        key, kinds = subject.casefold(), self._everything_that_is(label.casefold())
        sense = self.sense_named(subject)
        if sense and self.layout.senses[sense].labels:
            groups = [self._sense(sense, subject, group) for group in self.layout.senses[sense].labels]
        elif (
            not sense and key not in (*self.own, *self.query_definitions) and key in self._spellings
        ):  # only in facts
            groups = []
        else:
            groups = [self.value(subject)]
        if key in kinds or UNKNOWN in groups:
            return TRUE
        if groups and groups[0].type in PLACE_TYPES:
            if "known" not in kinds:
                raise LineError(f"'{subject}' can only be 'known', not '{label}'.", label.column)
            return is_known(groups[0])
        if groups and not isinstance(groups[0].type, tuple):
            hint = "Use it alone" if groups[0].type == "fact" else "Compare it with <, > or =="
            raise LineError(f"'{subject}' has no labels. {hint}.", subject.column)

        labels = [(group, index, name) for group in groups for index, name in enumerate(group.type)]
        tests = [_has(group, index) for group, index, name in labels if name.casefold() in kinds]
        if tests or (not groups and label.casefold() in self._spellings):
            return any_of(*tests)
        others = (self._spellings[kind] for kind in self._kinds_of if kind != label.casefold())
        hint = suggest(label, [*(name for _, _, name in labels), *others])
        raise LineError(f"'{subject}' is never '{label}'.{hint}", label.column)

    def sense_values(self, name: str) -> list[Expression]:
        """All the values of a sense: its number, fact or place if it has one, and each group of labels."""
        sense, written = self.layout.senses[name], Token("NAME", name)
        return [self._sense(name, written, group) for group in [*[None] * bool(sense.type), *sense.labels]]

    def _field(self, name: Token) -> Expression | None:
        """A field of a variable or a parameter. It is the field of whichever sense shows the same entity."""
        subject, _, part = name.casefold().partition(".")
        entity = self.own.get(subject)
        senses = [sense for key, sense in self._senses.items() if key.partition(".")[2] == part]
        if not (entity and entity.type == "entity" and senses):
            return None
        value = None
        for sense in reversed(senses):
            [field], [owner] = self.sense_values(sense), self.sense_values(sense.partition(".")[0])
            is_owner = Expression(Op.IS_SAME, "fact", (entity, owner.named("")))
            value = conditional(is_owner, field.named(""), value or constant(0), field.type)
        return value and self.named(value, str(name))

    def _sense(self, name: str, written: Token, wanted: ValueType | None) -> Expression:
        sense = self.layout.senses[name]
        if isinstance(wanted, tuple) and wanted in sense.labels:
            value = read_slot(self.layout.slot(name, wanted[0]), wanted)
        elif sense.type:
            value = read_slot(self.layout.slot(name), sense.type)
        else:
            raise LineError(
                f"'{written}' has only labels. Write '{written} is {sense.labels[0][0]}'.", written.column
            )
        return replace(value, name=name, senses=frozenset({name, name.partition(".")[0]}))

    def _everything_that_is(self, kind: str) -> set[str]:
        found, pending = {kind}, [kind]
        while pending:
            new = self._kinds_of.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def _unknown(self, name: Token, wanted: ValueType | None) -> LineError:
        is_target = wanted in PLACE_TYPES
        if name.casefold() == "spot":
            return LineError(
                "`spot` is a query's candidate, so it belongs in a WHERE or a SCORE.", name.column
            )
        own = [
            self._spellings.get(key, key)
            for key, value in self.own.items()
            if value.type in PLACE_TYPES or not is_target
        ]
        hint = suggest(
            name, [*self.layout.places, *own] if is_target else [*self.layout.senses, *own, *BUILT_IN]
        )
        for owner, sense in self.layout.senses.items():
            if any(name.casefold() == label.casefold() for group in sense.labels for label in group):
                hint = hint if is_target else f" Did you mean '{owner} is {name}'?"
                break
        hint = hint or " `fieldcraft list words` shows them all; a definition can use only those above it."
        return LineError(f"There is no {'target' if is_target else 'sense'} '{name}'.{hint}", name.column)


def _has(group: Expression, index: int) -> Expression:
    if group.operation == Op.READ:
        return replace(has_label(group.slot, index), senses=group.senses, subject=group)
    return Expression(Op.EQUAL, "fact", (group, Expression(Op.CONSTANT, "number", number=index)))
