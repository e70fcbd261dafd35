"""Resolving the names in an expression, and checking its types."""

import math
from collections import defaultdict
from dataclasses import replace

from lark import Token

from fieldcraft.brains.compiler.parser import ParseTree, column_of
from fieldcraft.brains.ir import (
    FALSE,
    PLACE_TYPES,
    SELF_ENTITY,
    TRUE,
    UNKNOWN,
    Expression,
    ValueType,
    all_of,
    any_of,
    conditional,
    constant,
    has_label,
    is_known,
    negated,
    read_slot,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.vm.format import FIRST_SENSE, NONE, SCALE, Op
from fieldcraft.brains.vocabulary import SlotLayout
from fieldcraft.core.errors import suggest

BUILT_IN = ("self", "stateTime", "true", "false")


class SymbolTable:
    """Resolves names, ignoring case. A bot's own names hide the vocabulary's, which hide built-in ones."""

    def __init__(self, layout: SlotLayout) -> None:
        self.layout = layout
        self.defaults = [0.0] * FIRST_SENSE  # the value of each slot in a new agent
        self.defaults[SCALE] = 1.0
        for _ in layout.places:
            self.allocate("point")
        self.defaults += [0.0] * (layout.size - len(self.defaults))
        self.own: dict[str, Expression] = {}  # the bot's own names, in lower case
        self.state_time: int | None = None  # the slot of the innermost machine's stateTime
        self._senses = {name.casefold(): name for name in layout.senses}
        self._kinds_of: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}

    def allocate(self, type: ValueType, value: float = 0.0) -> int:
        """Reserve slots for a value of this type, and return the first. A place starts missing."""
        slot = len(self.defaults)
        self.defaults += [math.inf, 0.0, 0.0, NONE] if type in PLACE_TYPES else [value]
        return slot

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
        return None if name.casefold() in self.own else self._senses.get(name.casefold())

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
        elif not sense and key not in self.own and key in self._spellings:  # it is known only from facts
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
        return replace(value, name=name, senses=frozenset({name}))

    def _everything_that_is(self, kind: str) -> set[str]:
        found, pending = {kind}, [kind]
        while pending:
            new = self._kinds_of.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def _unknown(self, name: Token, wanted: ValueType | None) -> LineError:
        is_target = wanted in PLACE_TYPES
        own = [
            self._spellings[key]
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


FUNCTIONS = {
    "min": "min(a, b, ...)",
    "max": "max(a, b, ...)",
    "abs": "abs(x)",
    "clamp": "clamp(x) or clamp(x, low, high)",
    "chance": "chance(p)",
    "distance": "distance(place) or distance(place, place)",
    "position": "position(entity)",
    "rank": "rank(x)",
}

MAX_PARTS = 300_000  # operations in all of a bot's steps; and, separately, in all its hoisted expressions

_ARITHMETIC = {"+": Op.ADD, "-": Op.SUBTRACT, "*": Op.MULTIPLY, "/": Op.DIVIDE}
_ORDERINGS = {"<": Op.LESS, ">": Op.LESS, "<=": Op.AT_MOST, ">=": Op.AT_MOST}


class TypeChecker:
    """Turns the parse tree of an expression into an Expression, or raises LineError."""

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self.ranks: dict[Expression, int] = {}  # the slot for the expression in each rank(...)
        self._hoisted_parts = 0

    def count_hoisted(self, value: Expression) -> None:
        """Count an expression that is evaluated before the steps: a rank's key, or a LET with a `chance`."""
        self._hoisted_parts += value.size
        if self._hoisted_parts > MAX_PARTS:
            raise LineError(f"Written out, the ranks and chances are over the limit of {MAX_PARTS:,} parts.")

    def condition(self, tree: ParseTree) -> Expression:
        """Compile an expression that must be a fact."""
        return self.typed(tree, "fact")

    def number(self, tree: ParseTree) -> Expression:
        """Compile an expression that must be a number."""
        return self.typed(tree, "number")

    def typed(self, tree: ParseTree, wanted: ValueType) -> Expression:
        """Compile an expression that must have the type `wanted`."""
        return _checked(self.expression(tree, wanted), wanted, tree)

    def expression(self, tree: ParseTree, wanted: ValueType | None = None) -> Expression:
        """Compile an expression of any type. `wanted` only guides how names are resolved."""
        match tree.data, tree.children:
            case "conditional", [test, yes, _, no]:
                first = self.expression(yes, wanted)
                second = self.expression(no, first.type if isinstance(first.type, tuple) else wanted)
                if {first.type, second.type} == {*PLACE_TYPES}:
                    return conditional(self.condition(test), first, second, "point")
                return conditional(self.condition(test), first, _checked(second, first.type, no), first.type)
            case "disjunction", parts:
                return any_of(*map(self.condition, parts))
            case "conjunction", parts:
                return all_of(*map(self.condition, parts))
            case "negated", [_, part]:
                return negated(self.condition(part))
            case "is_label", [subject, negation, label]:
                test = self.symbols.test(subject, label)
                return negated(test) if negation else test
            case "comparison", [left, sign, right]:
                return self._compared(left, sign, right)
            case "sum" | "product", parts:
                operators = tuple(_ARITHMETIC[sign] for sign in parts[1::2])
                return Expression(
                    operators[0], "number", tuple(map(self.number, parts[::2])), operators=operators
                )
            case "negative", [_, part]:
                value = self.number(part)
                is_plain = value.operation == Op.CONSTANT
                return constant(-value.number) if is_plain else Expression(Op.NEGATE, "number", (value,))
            case "number", [digits]:
                return constant(read_number(digits))
            case "call", [name, arguments]:
                return self._call(name, arguments.children)
            case _:
                return self.symbols.value(tree.children[0], wanted)

    def _compared(self, left: ParseTree, sign: str, right: ParseTree) -> Expression:
        if sign in _ORDERINGS:
            operands = self.number(left), self.number(right)
            return Expression(_ORDERINGS[sign], "fact", operands[::-1] if ">" in sign else operands)
        first = self.expression(left)
        if first.type == "point":
            raise LineError("Points cannot be compared. Use the distance between them.", column_of(left))
        operation = Op.IS_SAME if first.type == "entity" else Op.EQUAL
        equality = Expression(operation, "fact", (first, self.typed(right, first.type)))
        return negated(equality) if sign == "!=" else equality

    def _call(self, name: Token, arguments: list[ParseTree]) -> Expression:
        function = name.casefold()
        if function not in FUNCTIONS:
            raise LineError(f"There is no function '{name}'.{suggest(name, FUNCTIONS)}", name.column)
        takes_places = function in ("distance", "position")
        values = tuple(self.typed(argument, "point" if takes_places else "number") for argument in arguments)
        match function, values:
            case "distance", (_,) | (_, _):
                title = f"distance({', '.join(value.name or '...' for value in values)})"
                return Expression(Op.DISTANCE, "number", (SELF_ENTITY, *values)[-2:], name=title)
            case "position", (value,):
                return replace(value, type="point")
            case "min" | "max", (_, _, *_):
                return Expression(Op.MIN if function == "min" else Op.MAX, "number", values)
            case "abs", (_,):
                return Expression(Op.ABS, "number", values)
            case "chance", (_,):
                return Expression(Op.CHANCE, "fact", values)
            case "clamp", (value, *limits) if len(limits) in (0, 2):
                limits = limits or [constant(0), constant(1)]
                return Expression(Op.MAX, "number", (value, *limits), operators=(Op.MAX, Op.MIN))
            case "rank", _ if not self.symbols.layout.has_ranks:
                hint = "A bot learns of its allies only by seeing them, and from messages."
                raise LineError(f"This game has no ranks. {hint}", name.column)
            case "rank", (key,):
                self.count_hoisted(key)
                if key not in self.ranks:
                    self.ranks[key] = self.symbols.allocate("number", math.inf)
                    self.symbols.allocate("number")
                rank = read_slot(self.ranks[key] + 1, "number")
                return replace(rank, name=f"rank({key.name or '...'})", senses=key.senses)
        raise LineError(f"Write this as {FUNCTIONS[function]}.", name.column)


def _checked(value: Expression, wanted: ValueType, tree: ParseTree) -> Expression:
    """Return the value if it has the wanted type. An entity is accepted as a point, and keeps its type."""
    if (
        "unknown" in (value.type, wanted)
        or value.type == wanted
        or (value.type, wanted) == ("entity", "point")
    ):
        return value
    hint = ""
    if value.type in PLACE_TYPES and wanted in ("fact", "number"):
        hint = f" Write '{value.name or 'it'} is known' or 'distance({value.name or 'it'})'."
    elif (value.type, wanted) == ("number", "fact"):
        hint = " Compare it with something."
    raise LineError(
        f"This is {_describe_type(value.type)}, where {_describe_type(wanted)} is needed.{hint}",
        column_of(tree),
    )


def _describe_type(type: ValueType) -> str:
    if isinstance(type, tuple):
        return f"one of {', '.join(type)}"
    return {"fact": "a condition", "entity": "an entity"}.get(type, f"a {type}")


def read_number(digits: Token) -> float:
    """The value of a numeric literal. A time such as `250ms` is converted to seconds."""
    text = digits.lower()
    if math.isinf(value := float(text.rstrip("ms")) / (1000 if text.endswith("ms") else 1)):
        raise LineError("This number is too big.", digits.column)
    return value
