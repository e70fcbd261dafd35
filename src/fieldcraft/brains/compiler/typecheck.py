"""Compiling an expression, and checking its types."""

import math
from typing import TypeAlias

from lark import Token

from fieldcraft.brains.compiler.functions import FUNCTIONS, FunctionCompiler
from fieldcraft.brains.compiler.parser import ParseTree, column_of
from fieldcraft.brains.compiler.symbols import SymbolTable
from fieldcraft.brains.expressions import (
    PLACE_TYPES,
    UNKNOWN,
    Expression,
    ValueType,
    all_of,
    any_of,
    conditional,
    constant,
    is_known,
    negated,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.vm.format import Op
from fieldcraft.brains.vocabulary import RESERVED
from fieldcraft.core.errors import suggest

Declared: TypeAlias = list[tuple[str, ValueType]]  # the name and type of each parameter or field

_TYPES: dict[str, ValueType] = {"number": "number", "fact": "fact", "point": "point", "entity": "entity"}
_ARITHMETIC = {"+": Op.ADD, "-": Op.SUBTRACT, "*": Op.MULTIPLY, "/": Op.DIVIDE}
_ORDERINGS = {"<": Op.LESS, ">": Op.LESS, "<=": Op.AT_MOST, ">=": Op.AT_MOST}


class TypeChecker:
    """Turns the parse tree of an expression into an Expression, or raises LineError."""

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self._functions = FunctionCompiler(symbols)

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
            case "call_is", [name, arguments, negation, label]:
                place = self._call(name, arguments.children)
                if place.type not in (*PLACE_TYPES, "unknown") or label.casefold() != "known":
                    raise LineError(
                        f"Only 'is known' can follow {name}(...), and only if that is a place.", label.column
                    )
                return negated(is_known(place)) if negation else is_known(place)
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

    def arguments(self, name: Token, given: list[ParseTree], declared: Declared) -> dict[str, Expression]:
        """The arguments of a tree or a query, by the names of its parameters in lower case."""
        if len(given) != len(declared):
            usage = f"{name}({', '.join(key for key, _ in declared)})" if declared else name
            raise LineError(f"Write this as {usage}.", name.column)
        return {
            key.casefold(): self.typed(tree, type) for tree, (key, type) in zip(given, declared, strict=True)
        }

    def _call(self, name: Token, arguments: list[ParseTree]) -> Expression:
        key, queries = name.casefold(), self.symbols.query_definitions
        if key in queries:
            return queries[key].call(name, arguments)
        if key not in FUNCTIONS:
            if self.symbols.own.get(key) is UNKNOWN:
                return UNKNOWN
            hint = suggest(name, [*FUNCTIONS, *(query.name for query in queries.values())])
            raise LineError(f"There is no function '{name}'.{hint}", name.column)
        types = FUNCTIONS[key].types
        values = (self.typed(tree, types[min(index, len(types) - 1)]) for index, tree in enumerate(arguments))
        return self._functions.call(name, tuple(values))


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


def typed_name(field: ParseTree) -> tuple[str, ValueType]:
    """The two parts of `name: type`."""
    name, *words = field.children
    if len({word.casefold() for word in words}) < len(words):
        raise LineError("A label is there twice.", words[0].column)
    if len(words) > 1:
        return str(name), tuple(map(str, words))
    if words[0].casefold() not in _TYPES:
        hint = suggest(words[0], _TYPES)
        raise LineError(
            f"There is no type '{words[0]}'.{hint} Labels are written calm | angry.", words[0].column
        )
    return str(name), _TYPES[words[0].casefold()]


def parameters_of(fields: ParseTree, *taken: str) -> Declared:
    """The parameters in the head of a tree or a query. `taken` are names that none may have."""
    seen = {*RESERVED, *taken}
    for name, *_ in (field.children for field in fields.children):
        if "." in name or name.casefold() in seen:
            raise LineError(f"'{name}' cannot be the name of this parameter. Choose another.", name.column)
        seen.add(name.casefold())
    return [typed_name(field) for field in fields.children]


def read_number(digits: Token) -> float:
    """The value of a numeric literal. A time such as `250ms` is converted to seconds."""
    text = digits.lower()
    if math.isinf(value := float(text.rstrip("ms")) / (1000 if text.endswith("ms") else 1)):
        raise LineError("This number is too big.", digits.column)
    return value
