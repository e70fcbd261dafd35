"""Checking the types in an expression as it is written."""

import math
from dataclasses import replace

from lark import Token

from fieldcraft.brains.language.expressions import (
    PLACES,
    Expression,
    Type,
    all_of,
    any_of,
    constant,
    describe,
    either,
    negated,
    reading,
)
from fieldcraft.brains.language.names import SELF, Names
from fieldcraft.brains.language.syntax import Syntax, column_of
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.runtime import model
from fieldcraft.core.errors import suggest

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

MAX_PARTS = 300_000  # of all the expressions in a bot's steps, written out; and of all those set aside

_ARITHMETIC = {"+": model.ADD, "-": model.SUBTRACT, "*": model.MULTIPLY, "/": model.DIVIDE}
_ORDERINGS = {"<": model.LESS, ">": model.LESS, "<=": model.AT_MOST, ">=": model.AT_MOST}


class Scope:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.ranks: dict[Expression, int] = {}  # the slot of each key
        self._parts_aside = 0

    def set_aside(self, value: Expression) -> None:
        """Count an expression that is worked out before the steps: a rank's key, or a roll of the dice."""
        self._parts_aside += value.size
        if self._parts_aside > MAX_PARTS:
            raise LineError(f"Written out, the ranks and chances are over the limit of {MAX_PARTS:,} parts.")

    def condition(self, tree: Syntax) -> Expression:
        return self.typed(tree, "fact")

    def number(self, tree: Syntax) -> Expression:
        return self.typed(tree, "number")

    def typed(self, tree: Syntax, wanted: Type) -> Expression:
        return _checked(self.expression(tree, wanted), wanted, tree)

    def expression(self, tree: Syntax, wanted: Type | None = None) -> Expression:
        match tree.data, tree.children:
            case "conditional", [test, yes, _, no]:
                first = self.expression(yes, wanted)
                second = self.expression(no, first.type if isinstance(first.type, tuple) else wanted)
                if {first.type, second.type} == {*PLACES}:
                    return either(self.condition(test), first, second, "point")
                return either(self.condition(test), first, _checked(second, first.type, no), first.type)
            case "disjunction", parts:
                return any_of(*map(self.condition, parts))
            case "conjunction", parts:
                return all_of(*map(self.condition, parts))
            case "negated", [_, part]:
                return negated(self.condition(part))
            case "is_label", [subject, negation, label]:
                test = self.names.test(subject, label)
                return negated(test) if negation else test
            case "comparison", [left, sign, right]:
                return self._compared(left, sign, right)
            case "sum" | "product", parts:
                joints = tuple(_ARITHMETIC[sign] for sign in parts[1::2])
                return Expression(joints[0], "number", tuple(map(self.number, parts[::2])), joints=joints)
            case "negative", [_, part]:
                value = self.number(part)
                is_plain = value.operation == model.CONSTANT
                return constant(-value.number) if is_plain else Expression(model.NEGATE, "number", (value,))
            case "number", [digits]:
                return constant(read_number(digits))
            case "call", [name, arguments]:
                return self._call(name, arguments.children)
            case _:
                return self.names.value(tree.children[0], wanted)

    def _compared(self, left: Syntax, sign: str, right: Syntax) -> Expression:
        if sign in _ORDERINGS:
            operands = self.number(left), self.number(right)
            return Expression(_ORDERINGS[sign], "fact", operands[::-1] if ">" in sign else operands)
        first = self.expression(left)
        if first.type == "point":
            raise LineError("Points cannot be compared. Use the distance between them.", column_of(left))
        operation = model.IS_SAME if first.type == "entity" else model.EQUAL
        equality = Expression(operation, "fact", (first, self.typed(right, first.type)))
        return negated(equality) if sign == "!=" else equality

    def _call(self, name: Token, arguments: list[Syntax]) -> Expression:
        function = name.casefold()
        if function not in FUNCTIONS:
            raise LineError(f"There is no function '{name}'.{suggest(name, FUNCTIONS)}", name.column)
        takes_places = function in ("distance", "position")
        values = tuple(self.typed(argument, "point" if takes_places else "number") for argument in arguments)
        match function, values:
            case "distance", (_,) | (_, _):
                title = f"distance({', '.join(value.name or '...' for value in values)})"
                return Expression(model.DISTANCE, "number", (SELF, *values)[-2:], name=title)
            case "position", (value,):
                return replace(value, type="point")
            case "min" | "max", (_, _, *_):
                return Expression(model.MIN if function == "min" else model.MAX, "number", values)
            case "abs", (_,):
                return Expression(model.ABS, "number", values)
            case "chance", (_,):
                return Expression(model.CHANCE, "fact", values)
            case "clamp", (value, *limits) if len(limits) in (0, 2):
                limits = limits or [constant(0), constant(1)]
                return Expression(model.MAX, "number", (value, *limits), joints=(model.MAX, model.MIN))
            case "rank", _ if not self.names.layout.has_ranks:
                cure = "A bot learns of its allies only by seeing them, and from messages."
                raise LineError(f"This game has no ranks. {cure}", name.column)
            case "rank", (key,):
                self.set_aside(key)
                if key not in self.ranks:
                    self.ranks[key] = self.names.allot("number", math.inf)
                    self.names.allot("number")
                rank = reading(self.ranks[key] + 1, "number")
                return replace(rank, name=f"rank({key.name or '...'})", senses=key.senses)
        raise LineError(f"Write this as {FUNCTIONS[function]}.", name.column)


def _checked(value: Expression, wanted: Type, tree: Syntax) -> Expression:
    """An entity will do for a point, and keeps its type."""
    if (
        "unknown" in (value.type, wanted)
        or value.type == wanted
        or (value.type, wanted) == ("entity", "point")
    ):
        return value
    cure = ""
    if value.type in PLACES and wanted in ("fact", "number"):
        cure = f" Write '{value.name or 'it'} is known' or 'distance({value.name or 'it'})'."
    elif (value.type, wanted) == ("number", "fact"):
        cure = " Compare it with something."
    raise LineError(
        f"This is {describe(value.type)}, where {describe(wanted)} is needed.{cure}", column_of(tree)
    )


def read_number(digits: Token) -> float:
    """A time is a number of seconds."""
    text = digits.lower()
    if math.isinf(value := float(text.rstrip("ms")) / (1000 if text.endswith("ms") else 1)):
        raise LineError("This number is too big.", digits.column)
    return value
